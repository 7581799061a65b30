"""Mistakes that can be read straight off the result."""

import re
from functools import partial
from typing import Any

import torch

from tensortutor.checks.causes import Diagnosis
from tensortutor.checks.compare import compare, same_values
from tensortutor.checks.diagnosis.evidence import Evidence, Pair


def wrong_kind(evidence: Evidence) -> Diagnosis | None:
    mismatch = evidence.mismatch
    if mismatch is None or mismatch.kind not in ("type", "device"):
        return None
    expected, actual = mismatch.expected, mismatch.actual
    if mismatch.kind == "device":
        return Diagnosis("wrong-device", "`to` returns the moved tensor; make sure to keep it.")
    if actual is None:
        if mismatch.path or evidence.task.probe:
            return None
        printing = " Printing a value does not return it." if evidence.shown.printed else ""
        return Diagnosis("none-returned", f"Is a `return` missing?{printing}")
    if actual is ...:
        return None
    if type(actual).__module__ == "torch.return_types":
        fields = " or ".join(f"`.{field}`" for field in actual.__match_args__)
        return Diagnosis("values-and-indices", f"That function returns both. Pick {fields}.")
    if callable(actual) and hasattr(actual, "__self__"):
        return Diagnosis(
            "not-called", f"You returned the method itself. Write `{actual.__name__}()`."
        )
    if isinstance(actual, torch.Tensor) and isinstance(expected, int | float) and not actual.dim():
        return Diagnosis("wrong-type", "`.item()` turns a one-element tensor into a Python number.")
    if isinstance(expected, torch.Tensor) and isinstance(actual, int | float):
        return Diagnosis("wrong-type", "Keep it a tensor: `.item()` and `float()` leave torch.")
    if isinstance(expected, torch.Tensor) and isinstance(actual, list):
        same = compare(expected.tolist(), actual) is None
        return Diagnosis("wrong-type", "`torch.tensor` turns a list into a tensor." if same else "")
    if isinstance(actual, str) and evidence.task.prediction:
        # A plain word, such as "error", may be meant as it stands.
        is_code = actual in evidence.names or re.search(r"\W|\d", actual)
        return Diagnosis("wrong-type", "Write it as Python, without quotes.") if is_code else None
    if isinstance(expected, str) and not evidence.task.prediction:
        return Diagnosis("wrong-type", "")
    if isinstance(actual, torch.Tensor) and isinstance(expected, list):
        same = compare(expected, actual.tolist()) is None
        return Diagnosis("wrong-type", "`.tolist()` turns a tensor into lists." if same else "")
    return None if mismatch.path else Diagnosis("wrong-type", "")


def prediction(evidence: Evidence) -> Diagnosis | None:
    mismatch = evidence.mismatch
    if not evidence.task.prediction or mismatch is None:
        return None
    expected, actual = mismatch.expected, mismatch.actual
    if isinstance(expected, torch.dtype) and mismatch.kind == "values":
        return Diagnosis("wrong-dtype", "")
    if not isinstance(expected, torch.Size) or mismatch.kind != "length":
        return None
    if compare(_not_one(expected), _not_one(actual)):
        return None
    if len(actual) < len(expected):
        return Diagnosis("missing-dimension", "A dimension of size 1 is still a dimension.")
    return Diagnosis("extra-dimension", "You kept a dimension that is removed.")


def _not_one(shape: Any) -> list[Any]:
    return [size for size in shape if size != 1]


def write_lost(evidence: Evidence) -> Diagnosis | None:
    if evidence.task.in_place and evidence.always(lambda p: same_values(p.arguments[0], p.actual)):
        name = evidence.names[0]
        return Diagnosis(
            "write-lost",
            f"`{name}` never changed, so the write went to another tensor. `{name} = ...` only "
            "moves the name, a method without `_` returns a new tensor, and indexing with a mask "
            "or a list makes a copy.",
        )
    return None


def wrong_dtype_alone(evidence: Evidence) -> Diagnosis | None:
    mismatch = evidence.mismatch
    if mismatch and mismatch.kind == "dtype" and same_values(mismatch.expected, mismatch.actual):
        return wrong_dtype(evidence)
    return None


def wrong_dtype(evidence: Evidence) -> Diagnosis | None:
    if evidence.mismatch is None or evidence.mismatch.kind != "dtype":
        return None
    return Diagnosis(
        "wrong-dtype",
        "Look at where the dtype is decided: a factory's default, an operand of another dtype, "
        "or a conversion whose result is not kept.",
    )


def nothing_done(evidence: Evidence) -> Diagnosis | None:
    for place, name in enumerate(evidence.names):
        if evidence.always(lambda pair, i=place: same_values(pair.arguments[i], pair.actual)):  # type: ignore[misc]
            return Diagnosis(
                "nothing-done",
                f"Your result equals `{name}`. Most operations return a new tensor, and a write "
                "into a copy is lost: check that each step's result is kept.",
            )
    return None


def misread_bytes(evidence: Evidence) -> Diagnosis | None:
    def is_misread(held: torch.dtype, pair: Pair) -> bool:
        raw = pair.expected.flatten().to(held).contiguous().view(torch.uint8)
        read = pair.actual.flatten().contiguous().view(torch.uint8)
        return pair.expected.shape == pair.actual.shape and raw[: len(read)].equal(read)

    for held in (torch.float64, torch.int64, torch.int32, torch.float32):
        if evidence.always(partial(is_misread, held)):
            return Diagnosis(
                "misread-bytes",
                f"Your result is the bytes of the right values, stored as {held} but read as "
                "another type. Describe memory by the type that it holds, and convert afterwards.",
            )
    return None


def not_finite(evidence: Evidence) -> Diagnosis | None:
    failures = [pair for pair in evidence.pairs if pair.trial.problem]
    if any(pair.trial is evidence.shown for pair in failures) and all(
        pair.expected.isfinite().all() and not pair.actual.isfinite().all() for pair in failures
    ):
        return Diagnosis(
            "not-finite",
            "The right result is finite. Look for an overflow (`exp` of a large number, a small "
            "dtype), a division by zero, the `log` or `sqrt` of zero or less, or a NaN in the "
            "input that spreads.",
        )
    return None
