"""Giving each student a paper of their own, and writing it as they get it."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from grader.authoring.families.exams import exam_tasks
from grader.authoring.families.family import read_family
from grader.authoring.rules import with_worth_line
from grader.course.store.folder import Course
from grader.course.store.papers import family_copy, load_papers, released_sample, save_papers
from grader.course.store.students import load_people
from grader.errors import UserError
from grader.grading.assignment import Assignment
from grader.notebook.ids import with_checksum
from grader.notebook.papers import OWNER_ID, SAMPLE, Papers
from grader.notebook.reading import Notebook, read_notebook


def with_papers_for_all(
    course: Course, exam: str, families: Mapping[str, Path], papers: Papers
) -> Papers:
    """`papers`, and a new one for each student who has none. Nothing is written."""
    new = [s for s in [SAMPLE, *sorted(load_people(course).enrolled())] if s not in papers.variants]
    variants = {student: dict[str, int]() for student in new} | papers.variants
    for name, path in families.items() if new else ():
        about = read_family(path).about
        # The sample is the first variant. A class may have practised on the next ones too.
        count, first = about.count, max(about.handed_out, 1)
        uses = Counter(own[name] for own in papers.variants.values())
        for student in new:
            choices = range(1) if student == SAMPLE else range(min(first, count - 1), count)
            fewest = min(uses[number] for number in choices)
            seed = ascii((course.hidden_seed, exam, student, name)).encode()
            drawn = int.from_bytes(hashlib.sha256(seed).digest())
            least_used = [number for number in choices if uses[number] == fewest]
            variants[student][name] = least_used[drawn % len(least_used)]
            uses[variants[student][name]] += 1
    lacking = {
        path: sorted({own[name] for own in variants.values()} - papers.tasks.get(name, {}).keys())
        for name, path in families.items()
    }
    made = exam_tasks(lacking)
    tasks = {name: papers.tasks.get(name, {}) | made[path] for name, path in families.items()}
    return Papers(tasks, variants)


def add_papers(course: Course, exam: str) -> list[str]:
    """Returns the students who got one now."""
    before = load_papers(course, exam)
    families = {name: family_copy(course, exam, name) for name in before.tasks}
    if not (new := sorted(set(load_people(course).enrolled()) - before.variants.keys())):
        return []
    if lost := next((path for path in families.values() if not path.is_file()), None):
        raise UserError(f"{lost} is missing, so {new[0]} can get no paper. Restore it.")
    save_papers(course, exam, with_papers_for_all(course, exam, families, before))
    return new


def released_papers(
    course: Course, assignment: Assignment, students: list[str]
) -> dict[str, Notebook]:
    """The released sample, with each student's own tasks in the place of its own."""
    assert assignment.papers is not None
    sample = read_notebook(released_sample(course, assignment.name))
    return {student: _released(sample, assignment, student) for student in students}


def _released(sample: Notebook, assignment: Assignment, student: str) -> Notebook:
    assert assignment.papers is not None
    slots = {slot.cell.id: slot for slot in assignment.of(student).references[0].slots}
    cells = []
    for cell in sample.cells:
        name, _, part = (cell.id or "").rpartition("-")
        if cell.id == OWNER_ID or name in assignment.papers.tasks:
            cell = replace(cell, source=slots[cell.id].released)
            if part == "prompt" and (check := slots.get(f"{name}-check")):
                cell.source = with_worth_line(cell.source, check.points or 0, check.cell.source)
            cell = with_checksum(cell)
        cells.append(cell)
    return replace(sample, cells=cells)
