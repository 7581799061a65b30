"""What the tutor adds: its import beside torch's, and the time of a passing check."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from grader.authoring.parallel import for_each_chapter
from grader.authoring.source import chapter_sources, read_chapter

IMPORTS = """
from time import perf_counter as now
start = now()
import torch
with_torch = now()
import tensortutor
bare = now()
from tensortutor import check, describe, explain, explore, show, tabulate
print(with_torch - start, bare - with_torch, now() - with_torch)
"""


def import_seconds() -> list[float]:
    runs = [subprocess.check_output([sys.executable, "-c", IMPORTS]).split() for _ in range(7)]
    return [statistics.median(map(float, column)) for column in zip(*runs, strict=True)]


def check_seconds(source: Path) -> list[float]:
    """The first run of each Python exercise's answer and public check."""
    from grader.authoring.workbench import Workbench

    chapter = read_chapter(source)
    workbench, seconds = Workbench(chapter), []
    for exercise in chapter.exercises:
        if exercise.answer.is_python:
            start = time.perf_counter()
            if failure := workbench.attempt(
                exercise, exercise.answer.source, exercise.public_check
            ):
                raise failure
            seconds.append(time.perf_counter() - start)
    return seconds


def main() -> None:
    torch, bare, names = import_seconds()
    checks = sorted(
        seconds
        for chapter in for_each_chapter(check_seconds, chapter_sources(), "Checks")
        for seconds in chapter
    )
    rows = {
        "`import torch`": torch,
        "then `import tensortutor`": bare,
        "then every name that a chapter imports": names,
        f"A passing check, median of {len(checks)}": statistics.median(checks),
        "95th percentile": checks[int(0.95 * len(checks))],
        "Slowest": checks[-1],
    }
    print("| | Seconds | Against `import torch` |\n| --- | ---: | ---: |")
    for label, seconds in rows.items():
        print(f"| {label} | {seconds:.3f} | {seconds / torch:.1%} |")


if __name__ == "__main__":
    main()
