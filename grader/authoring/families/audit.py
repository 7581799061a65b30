"""Proving a family: each sampled variant as an exercise, and that their answers really differ."""

import random
from collections.abc import Iterator
from pathlib import Path

from grader.authoring.audit import Audit, Auditor
from grader.authoring.cells import SOLUTION, region
from grader.authoring.exercise import ExerciseSource
from grader.authoring.exercise_runner import ExerciseRunner
from grader.authoring.families.family import Family, read_family
from grader.authoring.families.making import TaskMaker
from grader.authoring.families.practice import built_file, is_built, released
from grader.errors import UserError
from grader.notebook.choosing import chapters
from grader.notebook.excerpts import section_headings
from grader.notebook.exercises import exercise_in, packed_in
from grader.notebook.tasks import PRACTICE_VARIANTS, TASK_SETUP, practice_tasks

_FEWEST_VARIANTS = 50
_MOST_SHARED = 0.1  # Of the other variants, the share that one variant's answer may pass.


def audit_family(source: Path, strict: bool, seeds: int, sample: int | None) -> Audit:
    """With no `sample`, every variant is proved."""
    family = read_family(source)
    maker, audit = TaskMaker(family), Audit(family.name, 0)
    exercises = [family.variant(number).exercises[0] for number in range(family.about.count)]
    stored = practice_tasks(built_file(source)) if is_built(source) else []
    for number in _sampled(family, sample):
        label = f"\n{family.label(number)}"
        try:
            exercise, task = maker.made(number, with_tutor=True)
            # A stored task is what a class gets, so it is the one to prove.
            public = stored[number] if number < len(stored) else released(task)
            record, whole = packed_in(public["check"]), exercise_in(task["check"], TASK_SETUP)
            assert record and whole
            auditor = Auditor(maker.runner, record, whole, seeds, audit, label)
            auditor.run(exercise, {cell.id or "": cell.source for cell in public.values()}, strict)
            for problem in _shared(maker.runner, exercises, number):
                auditor.complain(exercise, exercise.answer.line, problem)
        except UserError as error:
            audit.problems.append(error.message.removesuffix(label) + label)
        audit.exercises += 1
    if strict:
        audit.problems += [f"{source}:1: {problem}" for problem in _shortfalls(family, exercises)]
    return audit


def _sampled(family: Family, sample: int | None) -> list[int]:
    """One that a class practises on, and then those of exams. The same ones in each run."""
    numbers = list(range(family.about.count))
    random.Random(family.name).shuffle(numbers)
    first = next(number for number in numbers if number < PRACTICE_VARIANTS)
    return sorted(numbers, key=lambda n: (n != first, n < PRACTICE_VARIANTS))[:sample]


def _shared(runner: ExerciseRunner, exercises: list[ExerciseSource], number: int) -> Iterator[str]:
    answer = exercises[number].answer.source
    passed = [
        other
        for other, exercise in enumerate(exercises)
        if other != number and runner.passes(exercise, answer)
    ]
    if len(passed) > _MOST_SHARED * (len(exercises) - 1):
        yield f"this answer also passes the variants {passed}, so students could share it."


def _shortfalls(family: Family, exercises: list[ExerciseSource]) -> Iterator[str]:
    answers = {"".join(region(each.answer, SOLUTION).inside) for each in exercises}
    if len(answers) < max(_FEWEST_VARIANTS, len(exercises)):
        yield (
            f"A family needs {_FEWEST_VARIANTS} variants or more, each with an answer of its own. "
            f"This one has {len(exercises)}, with {len(answers)} answers."
        )
    chapter = chapters().get(family.about.chapter)
    known = section_headings(chapter.cells) if chapter else []
    if not family.about.lessons or not {*family.about.lessons} <= {*known}:
        yield f"Write `# %% family CHAPTER`, and `Lesson:` lines that name its sections: {known}."
    if "_" not in family.name:
        yield "Its name needs two words, so that no word of the prompt is taken for it."
