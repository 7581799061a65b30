"""The student's process: set up once, then run the cells that the grader sends, one at a time.

It gets a test only when that test is due, and is told nothing about points. The judge is a process
of the same kind that is sent only the instructor's cells.
"""

import gc
import os
import random
import signal
import sys
import tempfile
import threading
import time
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import psutil

from grader.sandbox.kernel.cells import Cells
from grader.sandbox.kernel.channel import Channel, Outputs
from grader.sandbox.kernel.shell import make_shell
from grader.sandbox.messages import (
    Done,
    JudgeReply,
    NextInput,
    PrepareTest,
    Ready,
    RunCell,
    RunHidden,
    Start,
)
from grader.sandbox.usage import RAW_OUTPUT
from tensortutor import limits
from tensortutor.process_tree import kill_tree

_LEAST_SECONDS = 0.05  # Between two `NextInput` messages, each of which wakes the grader.


class Kernel:
    def __init__(self) -> None:
        self.shell = make_shell()
        self.tried: set[str] = set()

    def preload(self, modules: list[str]) -> None:
        for module in [name for name in modules if name not in self.tried]:
            self.tried.add(module)
            # A module that fails here fails again in the cell that imports it, where it counts.
            with suppress(Exception):
                if module.endswith(".*"):
                    _import_package(module.removesuffix(".*"))
                else:
                    import_module(module)

    def serve(self, reading: int, writing: int) -> NoReturn:
        channel = Channel(reading, writing)
        start = channel.receive()
        assert isinstance(start, Start)
        self.preload(start.modules)
        box = Path(start.box)
        _settle_in(box, start)
        outputs = self.shell.outputs = Outputs(channel, box / RAW_OUTPUT, start.output_bytes)
        sys.stdout, sys.stderr = outputs.stdout, outputs.stderr
        self.shell.execution_count = 0
        cells = Cells(self.shell, outputs, start)
        gc.enable()
        channel.send(Ready())
        if start.is_judge:
            _judge(cells, channel)
        _report_each_input(channel)
        while True:
            match channel.receive():
                case RunCell() as step:
                    channel.send(cells.run(step))
                case RunHidden() as hidden:
                    outputs.begin_cell()
                    cells.answering.answer_hidden(hidden)
                    channel.send(Done(hidden.token))


def _judge(cells: Cells, channel: Channel) -> NoReturn:
    from grader.sandbox.kernel.judge.judging import Judging

    judging = Judging(cells.shell.user_ns)
    while True:
        cells.outputs.begin_cell()
        match channel.receive():
            case RunCell() as step:
                channel.send(cells.run(step))
            case PrepareTest() as test:
                channel.send(judging.prepare(test))
            case JudgeReply() as reply:
                channel.send(judging.rule(reply))


def _report_each_input(channel: Channel) -> None:
    last = time.monotonic()

    def report() -> None:
        nonlocal last
        if (now := time.monotonic()) > last + _LEAST_SECONDS:
            last = now
            channel.send(NextInput())

    limits.before_each_input.append(report)


def _import_package(name: str) -> None:
    package = import_module(name)
    folder = Path(package.__path__[0])
    for file in sorted(folder.rglob("*.py")):
        parts = file.relative_to(folder).with_suffix("").parts
        if parts[-1] != "__main__":
            import_module(".".join([name, *parts]).removesuffix(".__init__"))


def _settle_in(box: Path, start: Start) -> None:
    os.environ.update(dict.fromkeys(["HOME", "USERPROFILE"], str(box / "home")))
    os.environ.update(dict.fromkeys(["TMPDIR", "TEMP"], str(box / "tmp")))
    os.environ["MPLCONFIGDIR"] = str(box / "home" / "matplotlib")
    os.environ.update(start.environment)
    tempfile.tempdir = None
    os.chdir(start.work)
    sys.argv = ["ipykernel_launcher.py"]
    sys.dont_write_bytecode = True
    # As in ipykernel: after the standard library, before installed packages.
    installed = [n for n, entry in enumerate(sys.path) if entry.endswith("-packages")]
    sys.path.insert(min(installed, default=0), "")
    warnings.filterwarnings("default", category=DeprecationWarning, module="__main__")
    # The same work earns the same mark every time, even from a test that draws random inputs.
    seed = start.seed
    random.seed(seed)
    if numpy := sys.modules.get("numpy.random"):
        numpy.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


def _end_with_the_grader(grader: int) -> None:
    """Without Linux's guards, nothing else stops an endless cell once the grader is killed."""
    if sys.platform == "win32":  # There, `getppid` still gives a parent that has ended.
        with suppress(psutil.NoSuchProcess):
            psutil.Process(grader).wait()
        kill_tree(os.getpid())
    else:
        while os.getppid() == grader:
            time.sleep(0.5)
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_grader, args=[int(sys.argv[1])], daemon=True).start()
    requests, replies = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    Kernel().serve(requests, replies)
