"""The waits before a learner's first tick: after `make lab`, and on opening a chapter."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click
import nbformat
from playwright.sync_api import Browser, Page

from tests.browser_support import Notebook, chromium, jupyter_lab

ROOT = Path(__file__).parent.parent
RELEASE_2 = "b39066d"
_MAKE_LAB = ("-c", 'exec make lab ARGS="$*"', "sh")


def first_tick(page: Page, solved: Path) -> None:
    """Do the first exercise of the open chapter, as in its `solved` notebook."""
    cells = json.loads(solved.read_bytes())["cells"]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    answer = next(cell for cell in code if cell["id"].endswith("-answer"))
    name, notebook = answer["id"].removesuffix("-answer"), Notebook(page)
    notebook.run(code[0]["id"])
    if any(cell["id"] == f"{name}-given" for cell in code):
        notebook.run(f"{name}-given")
    notebook.type_into(answer["id"], "".join(answer["source"]))
    notebook.run(answer["id"])
    notebook.run(f"{name}-check").get_by_text("✓").first.wait_for()


def torch_imported(page: Page) -> None:
    Notebook(page).run("only").get_by_text("tensor(").wait_for()


def new_page(browser: Browser) -> Page:
    page = browser.new_context(viewport={"width": 1280, "height": 1000}).new_page()
    page.set_default_timeout(120_000)
    return page


def from_a_clone(browser: Browser, commit: str) -> tuple[float, float]:
    """Seconds until JupyterLab answers, and until the first tick. No download is cached here."""
    with tempfile.TemporaryDirectory() as folder:
        clone = Path(folder, "clone")
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, clone], check=True)
        subprocess.run(["git", "checkout", "--quiet", commit], cwd=clone, check=True)
        fresh = {"XDG_CACHE_HOME": f"{folder}/cache", "PYTHON": sys._base_executable}
        page, started = new_page(browser), time.perf_counter()
        with jupyter_lab(clone, _MAKE_LAB, fresh, python="sh") as url:
            answering = time.perf_counter() - started
            page.goto(url("lab/tree/01_tensors.ipynb"))
            first_tick(page, clone / "solutions" / "01_tensors.ipynb")
            seconds = time.perf_counter() - started
            page.context.close()
    return answering, seconds


def opening(browser: Browser, address: str, work: Callable[[Page], None]) -> float:
    """Seconds from asking for a notebook's address until `work` is done there, in a new kernel."""
    page, started = new_page(browser), time.perf_counter()
    page.goto(f"{address}&reset")
    work(page)
    seconds = time.perf_counter() - started
    page.evaluate("() => window.jupyterapp.serviceManager.sessions.shutdownAll()")
    page.context.close()
    return seconds


def longest_chapters() -> list[Path]:
    """The one with the most cells, and the largest file."""
    chapters = list((ROOT / "notebooks").glob("[0-9]*.ipynb"))
    most_cells = max(chapters, key=lambda path: len(json.loads(path.read_bytes())["cells"]))
    return sorted({most_cells, max(chapters, key=lambda path: path.stat().st_size)})


def compare_chapters(browser: Browser, runs: int) -> None:
    works: dict[str, Callable[[Page], None]] = {"empty.ipynb": torch_imported}
    for path in longest_chapters():
        solved = ROOT / "solutions" / path.name
        works[path.name] = lambda page, solved=solved: first_tick(page, solved)
    times: dict[str, list[float]] = {name: [] for name in works}
    with (
        tempfile.TemporaryDirectory() as folder,
        jupyter_lab(folder, ("-m", "grader", "lab", "work")) as url,
    ):
        cell = nbformat.v4.new_code_cell("import torch\ntorch.zeros(1)", id="only")
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        empty = nbformat.v4.new_notebook(cells=[cell], metadata=kernel)
        nbformat.write(empty, Path(folder, "work", "empty.ipynb"))
        for _ in range(runs):
            for name, work in works.items():
                times[name].append(opening(browser, url(f"lab/tree/{name}"), work))
    print("| Notebook | Seconds | Times the empty one |\n| --- | ---: | ---: |")
    medians = {name: statistics.median(each) for name, each in times.items()}
    for name, seconds in medians.items():
        print(f"| {name} | {seconds:.1f} | {seconds / medians['empty.ipynb']:.2f} |", flush=True)


def compare_clones(browser: Browser) -> None:
    head = subprocess.check_output(["git", "rev-parse", "--short", "HEAD"], cwd=ROOT, text=True)
    times = {commit: from_a_clone(browser, commit) for commit in (head.strip(), RELEASE_2)}
    print("\n| Commit | JupyterLab answers, s | First tick, s | Share of release 2 |")
    print("| --- | ---: | ---: | ---: |")
    for commit, (answering, seconds) in times.items():
        share = seconds / times[RELEASE_2][1]
        print(f"| `{commit}` | {answering:.1f} | {seconds:.1f} | {share:.2f} |")


@click.command()
@click.option("--runs", default=5, show_default=True, help="How often each notebook is opened.")
@click.option("--clones/--no-clones", default=True, help="Also install this commit and release 2.")
def main(runs: int, clones: bool) -> None:
    with chromium() as browser:
        if runs:
            compare_chapters(browser, runs)
        if clones:
            compare_clones(browser)


if __name__ == "__main__":
    main()
