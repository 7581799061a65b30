"""The order in which a repaired notebook's cells run, with second tries for late definitions."""

import builtins
from collections.abc import Container
from dataclasses import dataclass

from grader.notebook.code import (
    Names,
    names_in,
    union,
)
from grader.notebook.ids import is_lesson
from grader.notebook.reference import Reference
from grader.notebook.repair import Part


@dataclass
class Step:
    part: int  # Its index in the repaired notebook.
    # A second try, made at the end of the notebook only if this test has not passed.
    retry_for: int | None = None
    redefined: bool = False  # Otherwise it is made only for want of a name.
    hidden_of: int | None = None  # It runs the hidden checks of that step, a judged test.


def plan_steps(
    reference: Reference, parts: list[Part], judged: Container[int | None]
) -> list[Step]:
    """Hidden checks come last, so that nothing a student sees is written after their inputs are."""
    steps = [Step(index) for index, part in enumerate(parts) if part.runs]
    for index, part in enumerate(parts):
        if part.role == "test" and part.runs:
            steps += _second_try(reference, parts, index)
    tests = [(number, step) for number, step in enumerate(steps) if parts[step.part].slot in judged]
    return steps + [Step(s.part, hidden_of=n) for n, s in tests if parts[s.part].role == "test"]


def meant_names(reference: Reference, parts: list[Part]) -> Names:
    """What the student is meant to bind and change. All else that is given is kept from them.

    The model answers say so. For a test without one, the student's own cells above it do.
    """
    own: list[str] = []
    stand_ins: list[str] = []
    for part in parts:
        if part.role == "test":
            stand_ins += own * reference.slots[part.slot or 0].open_ended
            own = []
        elif part.own_text and part.runs:
            own.append(part.cell.source)
    stubs = union(s.released for s in reference.slots if s.is_open and not is_lesson(s.cell))
    theirs, model = union(stand_ins), reference.answer_names
    written = union(part.cell.source for part in parts if part.own_text and part.runs)
    return Names(
        bound=model.bound | (theirs.bound | stubs.defined & written.bound) - reference.helpers,
        mentioned=model.mentioned | theirs.mentioned,
        patched=model.patched | stubs.patched | theirs.patched & reference.methods,
    )


def _second_try(reference: Reference, parts: list[Part], index: int) -> list[Step]:
    """People define a helper, or a better answer, further down and then run the test again."""
    test = reference.slots[parts[index].slot or 0]
    above = [part for part in parts[:index] if part.runs and not part.unanswered]
    below = [part for part in parts[index + 1 :] if part.runs and part.own_text]
    later_slots = reference.slots[(parts[index].slot or 0) + 1 :]
    examined = set().union(*(reference.slots[n].names.bound for n in test.answers))
    # Where the assignment itself reuses a name, its last value is not this test's to see.
    if test.open_ended or any(
        slot.names.bound & examined & test.names.mentioned for slot in later_slots
    ):
        return []
    needed = set(test.names.mentioned)
    for part in reversed(above):
        if part.own_text and (names := names_in(part.cell.source)).bound & needed:
            needed |= names.mentioned
    missing = needed.difference(vars(builtins), *(names_in(p.cell.source).bound for p in above))
    supplied = redefined = False
    for part in below:
        names = names_in(part.cell.source)
        expected = reference.slots[part.slot].names.bound if part.slot is not None else set()
        supplied = supplied or bool(names.bound & missing)
        redefined = redefined or bool(names.defined & needed - expected)
    if not (supplied or redefined):
        return []
    answers = [n for n, part in enumerate(parts) if part.slot in test.answers and part.runs]
    return [Step(n, retry_for=index, redefined=redefined) for n in [*answers, index]]
