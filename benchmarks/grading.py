"""`tensortutor course grade` beside stock `nbgrader autograde`, on the same submissions."""

import json
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click
import psutil

from benchmarks.grading_floor import floor_seconds
from grader.authoring.source import read_chapter
from grader.course.store.folder import open_course
from grader.paths import NOTEBOOKS, SOLUTIONS

CHAPTER, CPP_CHAPTER = "02_indexing", "09_libtorch"
OURS = [sys.executable, "-m", "grader", "course"]
STOCK = [sys.executable, "-m", "nbgrader", "autograde"]


class Timing(NamedTuple):
    seconds: float
    peak_mb: float


def make_class(course: Path, chapter: str, size: int) -> list[str]:
    """A course in which no two submissions are alike: right, wrong and blank answers, mixed."""
    subprocess.run([*OURS, "init", course, "--chapters", chapter], check=True, capture_output=True)
    released = (course / "release" / chapter / f"{chapter}.ipynb").read_text("utf-8")
    exercises = {f"{e.name}-answer": e for e in read_chapter(SOLUTIONS / chapter).exercises}
    students = [f"s{number:04}" for number in range(size)]
    for student in students:
        draw, notebook = random.Random(student), json.loads(released)
        for cell in notebook["cells"]:
            exercise = exercises.get(cell["metadata"].get("nbgrader", {}).get("grade_id"))
            if exercise and (luck := draw.random()) > 0.05:
                options = [exercise.answer, *exercise.twins] if luck > 0.25 else exercise.wrongs
                lines = draw.choice(options).source.split("\n")
                lines = [line for line in lines if not line.endswith(" SOLUTION")]
                # A comment of its own, so that no cache of compiled cells has the answer.
                comment = f"{'#' if exercise.answer.is_python else '//'} {student} {course}"
                # In C++ it counts only inside the function.
                lines.insert(len(lines) if exercise.answer.is_python else -1, comment)
                cell["source"] = "\n".join(lines)
        folder = course / "submitted" / student / chapter
        folder.mkdir(parents=True)
        (folder / f"{chapter}.ipynb").write_text(json.dumps(notebook, indent=1), "utf-8")
    return students


def timed(course: Path, *commands: list[str]) -> Timing:
    """Run commands side by side. Memory is that of all their processes, shared pages once."""
    with tempfile.TemporaryFile() as log:
        started, peak, due = time.perf_counter(), 0, 0.0
        running = [psutil.Popen(line, cwd=course, stdout=log, stderr=log) for line in commands]
        while any(process.poll() is None for process in running):
            if time.perf_counter() > due:
                peak, due = max(peak, _memory(running)), time.perf_counter() + 1
            time.sleep(0.05)
        seconds = time.perf_counter() - started
        if any(process.returncode for process in running):
            log.seek(0)
            raise click.ClickException(log.read().decode(errors="replace")[-2000:])
    return Timing(seconds, peak / 2**20)


def _memory(roots: list[psutil.Popen]) -> int:
    total = 0
    for root in roots:
        with suppress(psutil.Error):
            for process in [root, *root.children(recursive=True)]:
                with suppress(psutil.Error):
                    memory = process.memory_full_info()
                    total += getattr(memory, "pss", memory.rss)
    return total


def marks(course: Path, chapter: str) -> dict[tuple[str, str], float | None]:
    with open_course(course).gradebook() as gradebook:
        return {
            (submission.student_id, grade.name): grade.auto_score
            for submission in gradebook.assignment_submissions(chapter)
            for notebook in submission.notebooks
            for grade in notebook.grades
        }


Row = tuple[str, int, Timing]
_GRADE = "tensortutor course grade"


def compare(scratch: Path, chapter: str, size: int, peers: int) -> list[Row]:
    """Grade one class with ours, and then with stock nbgrader in up to `peers` processes."""
    rows, found = [], []
    for processes in range(peers + 1):
        students = make_class(course := scratch / f"{chapter}-{size}-{processes}", chapter, size)
        name, commands = _GRADE, [[*OURS, "grade", ".", chapter]]
        if processes:
            name = "nbgrader autograde" + ", two processes" * (processes > 1)
            others = [set(students) - set(students[n::processes]) for n in range(processes)]
            option = "--CourseDirectory.student_id_exclude="
            commands = [[*STOCK, chapter, option + ",".join(each)] for each in others]
        rows.append((name, size, timed(course, *commands)))
        found.append(marks(course, chapter))
        if found[-1] != found[0]:
            raise click.ClickException(f"On {chapter}, the marks of {name} differ from ours.")
    return rows


@click.command()
@click.option("--submissions", default=60, show_default=True, help="The class that both grade.")
@click.option("--large", default=600, show_default=True, help="A class for ours alone; 0 for none.")
@click.option("--cpp", default=20, show_default=True, help="A class in C++; 0 for none.")
@click.option("--peers", default=2, type=click.IntRange(0, 2), help="Most stock processes to try.")
def main(submissions: int, large: int, cpp: int, peers: int) -> None:
    print("| Chapter | Grader | Submissions | Wall time | Each | Times ours | Peak memory |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        rows = compare(scratch, CHAPTER, submissions, peers)
        show(CHAPTER, rows + (compare(scratch, CHAPTER, large, 0) if large else []))
        floor = floor_seconds(scratch / f"{CHAPTER}-{submissions}-0", CHAPTER)
        if cpp:
            # Neither is to pay for the headers, or for compiling the lessons.
            lessons = NOTEBOOKS / f"{CPP_CHAPTER}.ipynb"
            subprocess.run([*OURS[:-1], "validate", lessons], check=True, capture_output=True)
            show(CPP_CHAPTER, compare(scratch, CPP_CHAPTER, cpp, min(peers, 1)))
    print(
        f"\nThe floor for chapter {CHAPTER[:2]} is {floor[0]:.1f} s to import torch and "
        f"{floor[1]:.2f} s for the answers. Ours takes {rows[0][2].seconds / sum(floor):.1f} times "
        "their sum."
    )


def show(chapter: str, rows: list[Row]) -> None:
    ours = rows[0][2].seconds / rows[0][1]
    for name, count, (seconds, peak) in rows:
        each = seconds / count
        times = f"{seconds:.1f} s | {each:.2f} s | {each / ours:.1f}"
        print(f"| {chapter[:2]} | `{name}` | {count} | {times} | {peak:.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
