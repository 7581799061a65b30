"""The least that grading can cost: importing torch once, and calling the students' answers."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from grader.authoring.exercise_runner import ExerciseRunner
from grader.authoring.source import read_chapter
from grader.kernels import core_count
from grader.notebook.reading import read_notebook
from grader.paths import SOLUTIONS


def floor_seconds(course: Path, name: str) -> tuple[float, float]:
    """For the import, and for every answer on every public and hidden input, shared by the cores.

    Drawing the inputs, comparing the results and storing the marks are not counted.
    """
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import os, torch; os._exit(0)"], check=True)
    importing, answering = time.perf_counter() - started, 0.0
    chapter = read_chapter(SOLUTIONS / name)
    runner = ExerciseRunner(chapter)
    paths = course.glob(f"submitted/*/{name}/{name}.ipynb")
    submissions = [{c.grade_id: c.source for c in read_notebook(path).cells} for path in paths]
    for exercise in chapter.exercises:
        runs = runner.observe(exercise, exercise.answer.source, exercise.check.source)
        for cells in submissions:
            names = runner.answered(exercise, "")
            calls = [(run.task.probe, case.arguments()) for run in runs for case in run.cases]
            started = time.perf_counter()
            with suppress(Exception):
                exec(cells[f"{exercise.name}-answer"], names)
            answer = names.get(exercise.name)
            for probe, arguments in calls:
                with suppress(Exception):
                    probe(answer, *arguments) if probe else answer(*arguments)
            answering += time.perf_counter() - started
    return importing, answering / core_count()
