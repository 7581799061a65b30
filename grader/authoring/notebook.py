"""Laying a chapter out as an nbgrader source notebook, with ids that never change."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from nbformat import NotebookNode, from_dict

from grader.authoring.cells import Cell
from grader.authoring.exercise import Exercise, Question
from grader.authoring.navigation import footer, header, neighbour
from grader.authoring.rules import in_words
from grader.authoring.source import Chapter
from grader.authoring.stub import stub_for

FORMAT = 1
Placed = tuple[NotebookNode, int]  # a cell, and the line of its marker in the source


def lay_out(chapter: Chapter) -> tuple[NotebookNode, list[int]]:
    """The unexecuted notebook, and the source line of each of its cells."""
    cells, lines = zip(*_cells(chapter), strict=True)
    seen: Counter[str] = Counter()
    for cell in cells:
        seen[cell.id] += 1
        if seen[cell.id] > 1:
            cell.id += f"-{seen[cell.id]}"
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
        "tensortutor": {
            "format": FORMAT,
            "chapter": chapter.id,
            "title": chapter.title,
            "minutes": chapter.minutes,
            "needs": list(chapter.needs),
        },
    }
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": list(cells)}
    return from_dict(notebook), list(lines)


def _cells(chapter: Chapter) -> Iterator[Placed]:
    yield _text("header", header(chapter), tags=["navigation"]), 1
    for part in chapter.parts:
        if isinstance(part, Exercise):
            yield from _exercise(part, chapter.exercises.index(part) + 1)
        elif isinstance(part, Question):
            yield _text(f"{part.name}-prompt", _prompt(part, "Question", [])), part.line
            grading = _grading(f"{part.name}-answer", solution=True, points=part.points)
            yield _text(f"{part.name}-answer", part.answer.source, nbgrader=grading), part.line
        else:
            yield _lesson(part, chapter.grade_lessons), part.line
    yield _text("progress-title", "## Your progress"), 1
    yield _code("progress", _progress_call(chapter), tags=["progress"]), chapter.setup.line
    yield _text("footer", footer(chapter), tags=["navigation"]), 1


def _lesson(cell: Cell, graded: bool) -> NotebookNode:
    if cell.kind == "setup":
        return _code("setup", cell.source, nbgrader=_grading("setup"))
    cell_id = "lesson-" + hashlib.sha256(cell.source.encode()).hexdigest()[:8]
    if cell.is_markdown:
        return _text(cell_id, cell.source)
    tags = {"raises": ["raises-exception"], "varies": ["nbval-ignore-output"]}.get(cell.kind, [])
    return _code(
        cell_id,
        cell.source,
        tags=tags if graded else [*tags, "not-graded"],
        tensortutor={"varies": cell.detail} if cell.kind == "varies" else None,
    )


def _exercise(exercise: Exercise, number: int) -> Iterator[Placed]:
    name = exercise.name
    prompt = _prompt(exercise, f"Exercise {number}", in_words(exercise.rules))
    yield _text(f"{name}-prompt", prompt), exercise.line
    if given := exercise.given:
        yield _code(f"{name}-given", given.source, nbgrader=_grading(f"{name}-given")), given.line
    answer = _code(
        f"{name}-answer",
        exercise.answer.source,
        nbgrader=_grading(f"{name}-answer", solution=True),
        tensortutor={"stub": stub_for(exercise)},
    )
    yield answer, exercise.answer.line
    grading = _grading(f"{name}-check", points=exercise.points)
    yield _code(f"{name}-check", exercise.check.source, nbgrader=grading), exercise.check.line


def _prompt(question: Question, label: str, rules: list[str]) -> str:
    points = f"{question.points} point{'s' * (question.points > 1)}"
    terms = f"**Rules:** {'; '.join(rules)}. " if rules else ""
    worth = f"*{points}.*"
    if not isinstance(question, Exercise):
        worth = f"*{points}, marked by hand. Double-click the cell below to write your answer.*"
    hints = [
        f"<details><summary>Hint {number}</summary>\n\n{hint}\n\n</details>"
        for number, hint in enumerate(question.hints, 1)
    ]
    return "\n\n".join([f"### {label}: {question.title}", question.task, terms + worth, *hints])


def _progress_call(chapter: Chapter) -> str:
    arguments = [f'"{exercise.name}"' for exercise in chapter.exercises]
    if following := neighbour(chapter, +1):
        arguments.append(f'then="{following}"')
    lines = "".join(f"    {argument},\n" for argument in arguments)
    return f"from tensortutor import progress\n\nprogress(\n{lines})"


def _grading(grade_id: str, solution: bool = False, points: int | None = None) -> dict[str, Any]:
    return {
        "schema_version": 3,
        "grade_id": grade_id,
        "grade": points is not None,
        "solution": solution,
        "locked": not solution,
        "task": False,
        **({} if points is None else {"points": points}),
    }


def _text(cell_id: str, source: str, **metadata: Any) -> NotebookNode:
    metadata = {key: value for key, value in metadata.items() if value}
    return from_dict(
        {"cell_type": "markdown", "id": cell_id, "source": source, "metadata": metadata}
    )


def _code(cell_id: str, source: str, **metadata: Any) -> NotebookNode:
    cell = _text(cell_id, source, **metadata)
    cell.update(cell_type="code", outputs=[], execution_count=None)
    return cell
