"""`with watch():`, `%%watch` and the command, and what watching must leave alone."""

import gc
import subprocess
import sys
import threading
import weakref

import pytest
import torch
from IPython.core.interactiveshell import InteractiveShell
from torch import nn
from torch.optim import optimizer
from torch.overrides import TorchFunctionMode, _get_current_function_mode_stack
from watching_support import CLASSIFIER, GAN, REGRESSION, SEQUENCES, edited, watched

from tensortutor import watch
from tensortutor.devices import simulate
from tensortutor.watching import watcher as engine

WRONG = edited(CLASSIFIER, "cross_entropy -> nll_loss")
ENCODER = """\
model = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), 2).eval()
padding = torch.arange(5) > torch.arange(3)[:, None]
with torch.no_grad():
    out = model(torch.randn(3, 5, 8), src_key_padding_mask=padding)
"""


@pytest.fixture
def sampling(monkeypatch):
    """The first look ends after its steps, and the rest after a later look never does."""
    monkeypatch.setattr(engine, "FIRST_SECONDS", 0)
    monkeypatch.setattr(engine, "REST", 1e9)


def tensors(variables):
    found = [x for x in variables.values() if isinstance(x, torch.Tensor)]
    for model in (x for x in variables.values() if isinstance(x, nn.Module)):
        found += model.state_dict().values()
    return [*found, torch.get_rng_state()]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("program", [CLASSIFIER, SEQUENCES, GAN, ENCODER], ids=range(4))
def test_results_and_random_state_are_the_same_to_the_bit(program, tmp_path):
    exec(edited(program), plain := {})
    expected = tensors(plain)
    got = tensors(watched(tmp_path, edited(program))[1])
    assert all(a.equal(b) for a, b in zip(expected, got, strict=True))


@pytest.mark.parametrize("ending", ["", "model(torch.ones(1))"])
def test_nothing_stays_behind(ending, sampling):
    def hooks():
        kept = {**vars(nn.modules.module), **vars(optimizer)}
        sizes = {name: len(x) for name, x in kept.items() if name.startswith("_global_") and x}
        return sizes, _get_current_function_mode_stack()

    before = hooks()
    try:
        with watch():
            exec(edited(CLASSIFIER + ending), {})
    except RuntimeError:
        assert ending
    assert hooks() == before


def test_no_tensor_is_kept_alive_and_the_records_do_not_grow():
    sizes = []
    with watch(every_step=True) as watcher:
        model = nn.Linear(3, 1)
        opt = torch.optim.SGD(model.parameters(), 0.1)
        for _ in range(60):
            out = model(torch.randn(4, 3)[torch.randperm(4)]).exp()
            opt.zero_grad(), out.sum().backward(), opt.step()
            run = watcher.run
            sizes.append([len(x) for x in (run.traces, run.notes, run.hooks, run.cleared)])
        out.softmax(0)  # A rule looks up its name.
        last = weakref.ref(out)
        del out
        gc.collect()
        assert last() is None
    assert sizes[-1] == sizes[20]


def test_a_long_run_is_sampled_and_a_new_line_is_looked_at(sampling, tmp_path):
    seen = "    seen.append(len(torch.overrides._get_current_function_mode_stack()))\n"
    program = "seen = []\n" + REGRESSION + seen + "F.l1_loss(model(X), Y)"
    with pytest.warns(UserWarning):
        findings, variables = watched(tmp_path, edited(program, "range(24) -> range(600)"))
    assert all(variables["seen"][:10]) and not any(variables["seen"][-100:])
    assert [finding.kind for finding in findings] == ["accidental-broadcast"]


def test_sampling_leaves_the_programs_own_modes_in_order(sampling):
    class Own(TorchFunctionMode):
        def __torch_function__(self, func, types, args=(), kwargs=None):
            return func(*args, **kwargs or {})

    with watch(), torch.device("cpu"), Own() as own:
        exec(edited(CLASSIFIER + "model(X)"), {})
        watcher, _device, last = _get_current_function_mode_stack()
        assert isinstance(watcher, engine.Watcher) and last is own
    assert not _get_current_function_mode_stack()


@pytest.mark.parametrize("watch_first", [True, False])
def test_the_simulator_counts_the_same_and_the_bug_is_found(watch_first):
    program = WRONG.replace("Net()", "Net().cuda()").replace(
        "model = ", "X, Y = X.cuda(), Y.cuda()\nmodel = "
    )
    with simulate() as plain:
        exec(program, {})
    watcher, gpu = watch(), simulate()
    with watcher if watch_first else gpu, gpu if watch_first else watcher:
        exec(program, {})
    assert [finding.kind for finding in watcher.findings] == ["logits-for-probabilities"]
    assert (gpu.transfers, gpu.syncs) == (plain.transfers, plain.syncs)
    assert not watcher.run.faults


def test_a_watch_inside_a_watch_and_other_threads_add_nothing(capsys):
    with watch() as outer, watch() as inner:
        exec(WRONG, {})
        thread = threading.Thread(target=exec, args=(edited(REGRESSION), {}))
        thread.start(), thread.join()
    assert len(outer.findings) == len(inner.findings) == 1
    assert capsys.readouterr().err.count("Silent bug") == 1


def test_the_magic_names_the_cells_line_and_behaves_as_a_cell(capsys):
    shell = InteractiveShell.instance()
    try:
        shell.run_cell("%load_ext tensortutor\nimport torch")
        cell = "%%watch\nx = torch.tensor([250], dtype=torch.uint8)\ny = x + 9\ny.item()"
        assert shell.run_cell(cell, store_history=True).result == 3 == shell.user_ns["y"]
        assert "Cell In[1], line 3: `y = x + 9`" in capsys.readouterr().err
        assert isinstance(shell.run_cell("%%watch\n1 / 0").error_in_exec, ZeroDivisionError)
        printed = capsys.readouterr()
        assert "no silent bug before the code stopped" in printed.err
        assert "ZeroDivisionError" in printed.out and "tensortutor" not in printed.out
    finally:
        InteractiveShell.clear_instance()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "status", "said"),
    [
        ("sys.exit(7)", 7, "no silent bug"),
        ("torch.ones(2) @ torch.ones(3)", 1, "Fix: "),
        ("torch.tensor([200]).char()", 1, "train.py, line 3: `torch.tensor([200]).char()`"),
    ],
)
def test_the_command_passes_arguments_output_and_status_through(ending, status, said, tmp_path):
    (tmp_path / "helper.py").write_text("")
    (tmp_path / "train.py").write_text(
        f"import helper, sys, torch\nprint(__name__, *sys.argv[1:])\n{ending}\n"
    )
    command = [sys.executable, "-c", "from grader.cli import main; main()", "watch"]
    done = subprocess.run(
        [*command, tmp_path / "train.py", "--help", "-x", "é"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (status, "__main__ --help -x é\n")
    assert said in done.stderr and "runpy" not in done.stderr
