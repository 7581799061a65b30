"""The commands and notebook calls that have no benchmark of their own, small and large."""

import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
from IPython.utils.capture import capture_output

from grader.paths import SOLUTIONS, chapter_notebooks

ROOT = Path(__file__).parent.parent
# In order, since later ones use what earlier ones wrote. Each has a small and a large form.
COMMANDS = {
    "`--help`; `doctor`": ("--help", "doctor"),
    "`start`: a full folder; a new one": ("start solved", "start work"),
    "`start --portable`: a new folder; a full one": (
        "start hosted --portable",
        "start hosted --portable",
    ),
    "`update`: nothing to do; 13 solved chapters": ("update work", "update solved"),
    "`score`: one solved chapter; 13": ("score solved/02_indexing.ipynb", "score solved"),
    "`reset`: one exercise; a chapter": (
        "reset solved/02_indexing.ipynb last_column",
        "reset solved/07_autograd.ipynb",
    ),
    "`practice`: 3 tasks; 30": (
        "practice work --chapters 3 --count 3",
        "practice work --chapters 1-8 --count 30",
    ),
    "`practice --placement`; `watch`, one line": ("practice work --placement", "watch one_line.py"),
    "`build --check`: one chapter; all": ("build --check 02", "build --check"),
    "`course init`: one chapter; all": ("course init small --chapters 2", "course init large"),
    "`course handout`: one chapter; all": (
        "course handout small --out small.zip",
        "course handout large --out large.zip",
    ),
    "`course exam --draw`: 3 exercises; 30": (
        "course exam small quiz --draw 3 --chapters 2",
        "course exam large final --draw 30 --chapters 1-8",
    ),
    "`course gradescope`; `submit`": (
        "course gradescope small 02 --out gradescope.zip",
        "submit solved/03_views.ipynb --student ann --out upload",
    ),
}
SET_UP = """
import torch
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
small, large = torch.randn(3, 4), torch.randn(2000, 5000)
layers = lambda count: torch.nn.Sequential(*(torch.nn.Linear(4, 4) for _ in range(count)))
few, many = layers(3), layers(1000)
def error_of(x):
    try: x @ x
    except RuntimeError as error: return error
"""
CALLS = {
    "`%load_ext tensortutor`; the imports of a chapter": (
        "shell.run_line_magic('load_ext', 'tensortutor')",
        "from tensortutor import check, describe, explain, explore, show, watch",
    ),
    "`describe`: 12 values; 10 million": ("describe(small)", "describe(large)"),
    "`describe`: 3 layers; 1,000": ("describe(few, small)", "describe(many, small)"),
    "`show`: 12 values; 10 million": ("show(small)", "show(large)"),
    "`show.index`: 12 values; 10 million": ("show.index(small)[:, 1]", "show.index(large)[:, 1]"),
    "`show.reduce`: 12 values; 10 million": ("show.reduce(small, 1)", "show.reduce(large, 1)"),
    "`explain`: 12 values; 10 million": ("explain(error_of(small))", "explain(error_of(large))"),
    "`watch`: 3 layers; 1,000": ("with watch(): few(small)", "with watch(): many(small)"),
    "`simulate`: 12 values; 10 million": (
        "from tensortutor.devices import simulate\nwith simulate(): small.cuda().sum().item()",
        "with simulate(): large.cuda().sum().item()",
    ),
}


def clock() -> float:
    return time.perf_counter()


def command_seconds(folder: Path, *arguments: str) -> float:
    started = clock()
    home = ROOT if "build" in arguments else folder
    done = subprocess.run([sys.executable, *arguments], cwd=home, capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(f"{shlex.join(arguments)} failed:\n{done.stdout}{done.stderr}")
    return clock() - started


def time_commands(folder: Path) -> dict[str, list[float]]:
    (folder / "one_line.py").write_text("import torch; torch.ones(3).sum()")
    command_seconds(folder, "-m", "grader", "start", "solved")
    for path in chapter_notebooks(SOLUTIONS):
        # These compile, or download and train.
        if path.name[:2] not in ("09", "10", "12", "15"):
            shutil.copy(path, folder / "solved")
    return {
        label: [command_seconds(folder, "-m", "grader", *line.split()) for line in lines]
        for label, lines in COMMANDS.items()
    }


def time_calls() -> dict[str, list[float]]:
    """The first call of each, as in a new kernel."""
    names: dict[str, object] = {}
    exec(SET_UP, names)

    def seconds(code: str) -> float:
        started = clock()
        with capture_output():
            exec(code, names)
        return clock() - started

    return {label: [seconds(code) for code in pair] for label, pair in CALLS.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        torch = min(command_seconds(Path(name), "-c", "import torch") for _ in range(3))
        times = time_commands(Path(name)) | time_calls()
    print(f"Starting Python and importing torch takes {torch:.2f} s.\n")
    print("| Wait | Seconds | Times that import |\n| --- | ---: | ---: |")
    for label, pair in times.items():
        seconds, ratios = (f"{each:.2f}" for each in pair), (f"{each / torch:.1f}" for each in pair)
        print(f"| {label} | {'; '.join(seconds)} | {'; '.join(ratios)} |")


if __name__ == "__main__":
    main()
