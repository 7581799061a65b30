"""Both ways of running ranks: they agree, they say what failed, and they leave nothing behind."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import nullcontext

import psutil
import pytest
import torch
import torch.distributed as dist
from torch import nn

from tensortutor.devices import simulate
from tensortutor.ranks import run_in_processes, run_in_threads, torchrun


def tour():
    """A function that uses every collective. It is local, as a notebook's is: not importable."""

    def visit(start):
        rank, size, seen = dist.get_rank(), dist.get_world_size(), {}
        start += 10 * rank
        for name in ("SUM", "MAX", "MIN", "PRODUCT"):
            seen[name] = start.clone()
            dist.all_reduce(seen[name], getattr(dist.ReduceOp, name))
        dist.broadcast(seen.setdefault("broadcast", start.clone()), src=1)
        dist.all_gather(seen.setdefault("all", [torch.zeros(2) for _ in range(size)]), start)
        dist.reduce_scatter(seen.setdefault("piece", torch.zeros(1)), list(start.chunk(size)))
        dist.reduce(total := start.clone(), dst=0)
        seen["reduce"] = total * (rank == 0)
        torch.manual_seed(rank)
        dist.barrier()
        model = nn.parallel.DistributedDataParallel(nn.Linear(2, 1))
        for _ in range(2):
            model(start * torch.rand(2)).sum().backward()
        print("rank", rank)
        return seen, [(p.detach(), p.grad) for p in model.parameters()]

    return visit


@pytest.mark.slow
def test_threads_give_what_gloo_gives(capsys):
    start = torch.tensor([1.0, 2.0])
    real = run_in_processes(tour(), start)
    assert real[1][0]["SUM"].tolist() == [12, 14] and capsys.readouterr().out == "rank 0\nrank 1\n"
    for session in (nullcontext(), simulate(cards=2)):
        with session:
            torch.testing.assert_close(run_in_threads(tour(), start), real)
    assert start.tolist() == [1, 2]


def endless():
    while dist.get_rank():
        pass


@pytest.mark.parametrize(
    ("function", "kind", "words"),
    [
        (lambda: dist.get_rank() or dist.barrier(), RuntimeError, "barrier, but rank 1 has ret"),
        (lambda: dist.get_rank() and dist.barrier(), RuntimeError, "returned, but rank 1 waits"),
        (lambda: dist.all_reduce(torch.ones(dist.get_rank())), RuntimeError, r"\[0\], .* \[1\]"),
        (lambda: dist.all_gather([torch.ones(1)], torch.ones(1)), RuntimeError, "needs room"),
        (lambda: dist.send(torch.ones(1), 1), RuntimeError, "only these collectives"),
        (lambda: (1 / (1 - dist.get_rank()), dist.barrier()), ZeroDivisionError, "zero"),
        (lambda: signal.raise_signal(signal.SIGINT), KeyboardInterrupt, None),
        (endless, TimeoutError, "Rank 1 was still running"),
    ],
)
def test_a_failure_among_threads_is_named_and_ends_them_all(function, kind, words):
    before = threading.enumerate()
    with pytest.raises(kind, match=words):
        run_in_threads(function, world_size=3, timeout=0.1 if function is endless else 60)
    assert threading.enumerate() == before and not dist.is_initialized()


@pytest.mark.parametrize("run", [run_in_threads, run_in_processes, torchrun])
@pytest.mark.parametrize("options", [{"world_size": 0}, {"world_size": 99}, {"timeout": None}])
def test_senseless_options_are_refused(run, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        run(print, **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "timeout", "kind", "words"),
    [
        (lambda: (1 / (1 - dist.get_rank()), dist.barrier()), 120, RuntimeError, "1 raised Zero"),
        (lambda: dist.get_rank() and input(), 120, RuntimeError, "1 raised EOFError"),
        (lambda: dist.get_rank() and os._exit(3), 120, RuntimeError, "1 ended with exit status 3"),
        (lambda: dist.get_rank() and dist.barrier(), 1, TimeoutError, "Still running: .*rank 1"),
    ],
)
def test_a_failure_among_processes_is_named_and_ends_them_all(function, timeout, kind, words):
    before = psutil.Process().children(recursive=True)
    with pytest.raises(kind, match=words):
        run_in_processes(function, timeout=timeout)
    assert psutil.Process().children(recursive=True) == before


WAITING = """
import os, pathlib, time
pathlib.Path(f"ready-{os.getpid()}").touch()
time.sleep(600)
"""
JOIN = """
import os, torch.distributed as dist
rank = int(os.environ["RANK"])
dist.init_process_group("gloo", os.environ["INIT_METHOD"], rank=rank, world_size=2)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("call", "ending"),
    [
        (f"run_in_processes(exec, {WAITING!r})", signal.SIGINT),
        (f"torchrun({JOIN + WAITING!r})", signal.SIGKILL),
    ],
    ids=["interrupt", "kill"],
)
def test_ranks_listen_only_on_this_machine_and_end_with_their_caller(tmp_path, call, ending):
    (tmp_path := tmp_path / "Łucja Müller").mkdir()
    code = f"import signal; signal.signal(2, signal.default_int_handler)\n{call}"
    command = [sys.executable, "-c", f"from tensortutor.ranks import *; {code}"]
    caller = psutil.Popen(
        command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)}, stderr=subprocess.DEVNULL
    )
    try:
        while len(list(tmp_path.glob("ready-*"))) < 2:
            assert caller.poll() is None
            time.sleep(0.05)
        family = caller.children(recursive=True)
        addresses = {link.laddr.ip for each in family for link in each.net_connections()}
        assert addresses and addresses <= {"127.0.0.1", "::1"}
    finally:
        caller.send_signal(ending)
        caller.wait(60)
    alive = psutil.wait_procs(family, timeout=10)[1]
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
    assert not list(tmp_path.glob("tensortutor-ranks-*"))
