"""Tasks as a learner gets them, and the built file that holds a family's first few."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import nbformat

from grader.authoring.families.family import family_name, read_family
from grader.authoring.release import learner_copy
from grader.errors import UserError
from grader.files import write_atomically
from grader.notebook.ids import SETUP
from grader.notebook.reading import Cell, Notebook, parse_notebook
from grader.notebook.tasks import (
    PRACTICE_VARIANTS,
    TASK_SETUP,
    Task,
    practice_file,
    practice_heading,
    practice_text,
)
from grader.notebook.writing import notebook_text
from grader.paths import FAMILIES, learner_folder


def released(task: Task) -> Task:
    metadata = {"kernelspec": {"name": "python3", "display_name": "", "language": "python"}}
    notebook = Notebook([Cell("code", TASK_SETUP, SETUP), *task.values()], metadata)
    copy = learner_copy(nbformat.v4.reads(notebook_text(notebook)))[0]
    return dict(zip(task, parse_notebook(nbformat.v4.writes(copy).encode()).cells[1:], strict=True))


def learners_tasks(wanted: Iterable[tuple[Path, int]]) -> list[tuple[Task, str]]:
    """For each family's file and variant, the task and its worked answer."""
    from grader.authoring.families.making import TaskMaker

    maker = cache(lambda path: TaskMaker(read_family(path)))
    tasks = [maker(path).task(number, with_tutor=True) for path, number in wanted]
    return [(released(task), task["answer"].worked_answer) for task in tasks]


def built_file(source: Path) -> Path:
    return practice_file(learner_folder(source.resolve().parent), family_name(source))


def is_built(source: Path) -> bool:
    path = built_file(source)
    return path.is_file() and practice_heading(path)["digest"] == _digest(source)


def write_practice_tasks(source: Path) -> None:
    from grader.authoring.families.making import TaskMaker

    if source.resolve().parent.parts[-2:] != FAMILIES.parts[-2:]:
        raise UserError(f"{source} needs no build. Test it with `tensortutor audit`.")
    family = read_family(source)
    maker, numbers = TaskMaker(family), range(min(PRACTICE_VARIANTS, family.about.count))
    tasks = [released(maker.task(number, with_tutor=True)) for number in numbers]
    write_atomically(built_file(source), practice_text(family.about, _digest(source), tasks))


def _digest(source: Path) -> str:
    return hashlib.sha256(source.read_text(encoding="utf-8-sig").encode()).hexdigest()[:16]
