"""Real ranks: a process for each, joined by gloo, that never outlives the call."""

import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import psutil
import torch.distributed as dist

from tensortutor.process_tree import kill_tree
from tensortutor.ranks.arguments import require_sensible

_WORKER = "from tensortutor.ranks.worker import main; main()"


def run_in_processes(
    function: Callable[..., Any], *arguments: Any, world_size: int = 2, timeout: float = 120
) -> list[Any]:
    """Call `function(*arguments)` in `world_size` new processes, which form a group over gloo.

    Returns what each rank returned. What they printed is printed at the end, in the order of the
    ranks. Raises if a rank fails, or if they need more than `timeout` seconds.
    """
    require_sensible(world_size, timeout)
    job = partial(_in_group, partial(function, *arguments), world_size, timeout)
    return _run({f"Rank {rank}": partial(job, rank) for rank in range(world_size)}, timeout)


def torchrun(script: str, *, world_size: int = 2, timeout: float = 120) -> None:
    """Run the text `script` as `torchrun --nproc-per-node=WORLD_SIZE` would run a file of it.

    torchrun's usual meeting place is a port that other machines can reach. Here it is a file,
    whose address the script finds in the variable `INIT_METHOD`.
    """
    require_sensible(world_size, timeout)
    _run({"torchrun": partial(_under_torchrun, script, world_size)}, timeout)


def _in_group(call: Callable[[], Any], size: int, timeout: float, rank: int, folder: Path) -> Any:
    store = dist.FileStore(str(folder / "store"), size)
    patience = timedelta(seconds=2 * timeout)  # the caller's own time-out says more
    dist.init_process_group("gloo", store=store, rank=rank, world_size=size, timeout=patience)
    return call()


def _under_torchrun(script: str, size: int, folder: Path) -> None:
    from torch.distributed.run import main

    (folder / "train.py").write_text(script, encoding="utf-8")
    os.environ["INIT_METHOD"] = unquote((folder / "store").as_uri())  # torch takes %20 literally
    os.environ["TORCH_DISABLE_SHARE_RDZV_TCP_STORE"] = "1"
    options = f"--nproc-per-node={size} --local-addr=127.0.0.1 --rdzv-backend=c10d".split()
    options += ["--rdzv-conf=store_type=file", f"--rdzv-endpoint={folder / 'rendezvous'}"]
    main([*options, f"--log-dir={folder / 'logs'}", str(folder / "train.py")])


def _run(jobs: dict[str, Callable[[Path], Any]], timeout: float) -> list[Any]:
    import cloudpickle  # pickle itself cannot send a function that a notebook defined

    with _temporary_folder() as name, ExitStack() as stack:
        workers = {}
        for label, job in jobs.items():
            stem = Path(name, label)
            stem.with_suffix(".job").write_bytes(cloudpickle.dumps(job))
            workers[stem] = _start(stem, stack)
        try:
            return _results(workers, timeout)
        finally:
            for stem in workers:
                print(_without_greetings(_written(stem, ".out")), end="")


def _temporary_folder() -> tempfile.TemporaryDirectory[str]:
    """On Windows, torch cannot open a store below the home of a user such as Łucja or José."""
    parent = tempfile.gettempdir()
    if sys.platform == "win32" and not parent.isascii():
        parent = os.path.expandvars(r"%SYSTEMROOT%\Temp")
    return tempfile.TemporaryDirectory(prefix="tensortutor-ranks-", dir=parent)


def _start(stem: Path, stack: ExitStack) -> subprocess.Popen[bytes]:
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "PYTHONUNBUFFERED": "1",
        "PYTHONIOENCODING": "utf-8",
        "OMP_NUM_THREADS": "1",
    }
    # gloo would otherwise listen on the address that the machine's name stands for.
    for interface, addresses in psutil.net_if_addrs().items():
        if any(each.address == "127.0.0.1" for each in addresses):
            environment["GLOO_SOCKET_IFNAME"] = interface
    with stem.with_suffix(".out").open("wb") as out, stem.with_suffix(".err").open("wb") as err:
        worker = subprocess.Popen(
            [sys.executable, "-P", "-c", _WORKER, stem],
            stdin=subprocess.PIPE,
            stdout=out,
            stderr=err,
            env=environment,
            start_new_session=True,  # an interrupt reaches only the caller, which ends them all
        )
    stack.enter_context(worker)
    # Once it has ended, its number may belong to another process.
    stack.callback(lambda: kill_tree(worker.pid) if worker.poll() is None else None)
    return worker


def _results(workers: dict[Path, subprocess.Popen[bytes]], timeout: float) -> list[Any]:
    results: dict[Path, Any] = {}
    deadline = time.monotonic() + timeout
    while waiting := [stem for stem in workers if stem not in results]:
        if time.monotonic() > deadline:
            raise TimeoutError(
                f"Stopped after {timeout:g} seconds. Still running: "
                f"{', '.join(stem.name.lower() for stem in waiting)}. Does every rank call the "
                "same collectives, in the same order? If the work is just long, raise `timeout`."
            )
        time.sleep(0.02)
        for stem in waiting:
            if stem.with_suffix(".result").exists():
                problem, results[stem] = pickle.loads(stem.with_suffix(".result").read_bytes())
            elif (status := workers[stem].poll()) is not None:
                problem = f"ended with exit status {status}, and gave no result."
            else:
                continue
            if problem:
                error = RuntimeError(f"{stem.name} {problem}")
                error.add_note(_written(stem, ".err")[-6000:])
                raise error
    return [results[stem] for stem in workers]


def _without_greetings(printed: str) -> str:
    """On torch 2.10, gloo prints a line for each rank. Under `torchrun` these get mixed."""
    kept, unfinished = [], 0
    for line in printed.splitlines(keepends=True):
        unfinished += line.count("[Gloo] Rank ")
        if unfinished:
            unfinished -= 1
        else:
            kept.append(line)
    return "".join(kept)


def _written(stem: Path, suffix: str) -> str:
    return stem.with_suffix(suffix).read_text(encoding="utf-8", errors="replace")
