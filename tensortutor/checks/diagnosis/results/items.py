"""Mistakes in a result that is a collection: a list, a tuple, a dict or a 1-D tensor."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import torch

from tensortutor.checks.causes import Diagnosis
from tensortutor.checks.compare import compare
from tensortutor.checks.diagnosis.results.evidence import Evidence
from tensortutor.checks.task import Trial
from tensortutor.checks.wording import brief

# Matching items up is quadratic, so longer results go undiagnosed.
_MOST_ITEMS = 200


class _Items(NamedTuple):
    expected: list[Any]
    actual: list[Any]


def reordered(evidence: Evidence) -> Diagnosis | None:
    failures = _failures(evidence)
    if not failures or not isinstance(evidence.shown.actual, list | tuple):
        return None
    if all(len(right) == len(yours) and not _unmatched(right, yours) for right, yours in failures):
        return Diagnosis("wrong-order", "Every item is there, but in another order.")
    return None


def cut_elsewhere(evidence: Evidence) -> Diagnosis | None:
    """Pieces that make up the right whole."""
    failures = [(t.case.expected, t.actual) for t in evidence.trials if t.problem]
    right, yours = evidence.shown.case.expected, evidence.shown.actual
    if not all(isinstance(x, list | tuple) and len(x) for pair in failures for x in pair):
        return None
    if not all(_same(torch.cat([*one]), torch.cat([*other])) for one, other in failures):
        return None
    lengths = [[len(piece) for piece in pieces] for pieces in (yours, right)]
    text = "Your pieces hold all the right elements in the right order, but the cuts are in the "
    text += f"wrong places: the lengths are {lengths[0]}, and should be {lengths[1]}."
    if all(sorted(map(len, one)) == sorted(map(len, other)) for one, other in failures):
        text += " So the longer pieces and the shorter ones have traded places."
    return Diagnosis("wrong-boundary", text)


def lost_or_extra(evidence: Evidence) -> Diagnosis | None:
    failures = _failures(evidence)
    in_order = not isinstance(evidence.shown.actual, Mapping)
    # A few numbers are part of another few by luck, so tensors need more to show for it.
    enough = 2 if isinstance(evidence.shown.actual, torch.Tensor) else 1
    if len(failures) < enough or all(min(map(len, items)) < enough for items in failures):
        return None
    for cause, verb, pairs in (
        ("items-lost", "lacks", [(right, yours) for right, yours in failures]),
        ("extra-items", "also holds", [(yours, right) for right, yours in failures]),
    ):
        if all(_is_part(short, long, in_order) for long, short in pairs):
            surplus = _unmatched(*pairs[0])
            listed = brief(surplus if in_order else dict(surplus))
            place = _at_one_end(pairs) if in_order else ""
            return Diagnosis(cause, f"Yours {verb} {listed}{place}. The rest is right.")
    return None


def _failures(evidence: Evidence) -> list[_Items]:
    """The items of every failed trial, the shown one first. Empty if any is of another kind."""
    others = [t for t in evidence.trials if t.problem and t is not evidence.shown]
    found = [_items(trial) for trial in (evidence.shown, *others)]
    complete = [items for items in found if items is not None]
    return complete if len(complete) == len(found) and not evidence.task.prediction else []


def _items(trial: Trial) -> _Items | None:
    both = trial.case.expected, trial.actual
    if trial.mismatch is None:
        return None
    if all(isinstance(x, Mapping) and len(x) <= _MOST_ITEMS for x in both):
        return _Items(*(list(x.items()) for x in both))
    if all(isinstance(x, list | tuple) and len(x) <= _MOST_ITEMS for x in both):
        return _Items(*map(list, both))
    if all(torch.is_tensor(x) and x.dim() == 1 and len(x) <= _MOST_ITEMS for x in both):
        return _Items(*(x.tolist() for x in both))
    return None


def _same(first: Any, second: Any) -> bool:
    return compare(first, second) is None and compare(second, first) is None


def _unmatched(items: list[Any], others: list[Any]) -> list[Any]:
    """The items that are left once each of the others has taken one equal to itself."""
    left = list(items)
    for other in others:
        place = next((i for i, item in enumerate(left) if _same(item, other)), None)
        if place is not None:
            del left[place]
    return left


def _is_part(short: list[Any], long: list[Any], in_order: bool) -> bool:
    if len(short) >= len(long):
        return False
    if not in_order:
        return not _unmatched(short, long)
    rest: Iterator[Any] = iter(long)
    return all(any(_same(item, other) for other in rest) for item in short)


def _at_one_end(pairs: list[tuple[list[Any], list[Any]]]) -> str:
    at_end = all(_same(long[: len(short)], short) for long, short in pairs)
    at_start = all(_same(long[len(long) - len(short) :], short) for long, short in pairs)
    return "" if at_end == at_start else ", at the end" if at_end else ", at the start"
