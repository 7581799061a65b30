"""Mistakes that leave a pattern between the expected tensor and the actual one."""

from collections.abc import Callable
from functools import partial
from itertools import combinations, permutations

import torch

from tensortutor.checks.causes import Diagnosis
from tensortutor.checks.compare import plain, same_values, tensors_in, wrong_elements
from tensortutor.checks.diagnosis.evidence import Evidence, Pair

_LAST_STEPS: list[tuple[Callable[[torch.Tensor], torch.Tensor], str]] = [
    (torch.log, "The right values are the logarithms of yours."),
    (torch.exp, "Your values are the logarithms of the right ones."),
    (lambda x: 1 - x, "Yours is 1 minus the right result: you measured the other share."),
]


def size_one_dimensions(evidence: Evidence) -> Diagnosis | None:
    if not evidence.always(
        lambda pair: same_values(pair.expected.squeeze(), pair.actual.squeeze())
    ):
        return None
    shown = _shown(evidence)
    only_sometimes = any(not pair.trial.problem for pair in evidence.pairs)
    if shown.actual.dim() < shown.expected.dim():
        return Diagnosis(
            "missing-dimension",
            "The values are right, but a dimension vanishes whenever its size happens to be 1. "
            "`squeeze()` with no argument does that, even to a batch of one."
            if only_sometimes
            else "The values are right, but a dimension of size 1 is missing. An integer index "
            "drops one, and so does a reduction without `keepdim=True`; `None` and `unsqueeze` "
            "add one.",
        )
    if shown.actual.dim() > shown.expected.dim():
        return Diagnosis(
            "extra-dimension",
            "The values are right, but there is a dimension of size 1 too many. A slice, a list "
            "of indices and `keepdim=True` all keep theirs; `squeeze(dim)` removes one.",
        )
    if shown.actual.shape != shown.expected.shape:
        return Diagnosis(
            "wrong-dimension", "The values are right, but the dimension of size 1 is misplaced."
        )
    return None


def transposed(evidence: Evidence) -> Diagnosis | None:
    rank = _shown(evidence).expected.dim()
    if not 2 <= rank <= 5 or not _varied(evidence):
        return None
    for order in list(permutations(range(rank)))[1:]:
        if evidence.always(partial(_is_permuted, order)):
            moved = [str(dim) for dim in range(rank) if order[dim] != dim]
            what = (
                "rows and columns are swapped"
                if rank == 2
                else f"dimensions {' and '.join(moved)} are swapped"
                if len(moved) == 2
                else "the dimensions are in the wrong order"
            )
            return Diagnosis("transposed", f"All the values are there, but {what}.")
    return None


def rearranged(evidence: Evidence) -> Diagnosis | None:
    if not _varied(evidence):
        return None
    if evidence.always(lambda pair: same_values(pair.expected.flatten(), pair.actual.flatten())):
        if _shown(evidence).actual.shape == _shown(evidence).expected.shape:
            return None
        return Diagnosis(
            "wrong-grouping", "Read row by row, the values are right; only the sizes are not."
        )
    if evidence.always(lambda pair: _same_elements(pair) and _in_input_order(pair)):
        if not evidence.always(lambda pair: pair.actual.shape == pair.expected.shape):
            return None
        return Diagnosis(
            "reshaped-not-permuted",
            "The shape is right, but the values are still in the input's order. `view` and "
            "`reshape` only regroup; to move a dimension, use `permute` or `transpose`.",
        )
    return None


def wrong_order(evidence: Evidence) -> Diagnosis | None:
    if _varied(evidence) and evidence.always(
        lambda pair: pair.actual.shape == pair.expected.shape and _same_elements(pair)
    ):
        return Diagnosis(
            "wrong-order", "Every value is there, in another place. Follow one marked value back."
        )
    return None


def off_by_one(evidence: Evidence) -> Diagnosis | None:
    shown = _shown(evidence)
    if not shown.expected.is_floating_point() and shown.expected.dtype != torch.bool:
        for step, word in ((1, "high"), (-1, "low")):
            if evidence.always(partial(_is_offset, step)):
                return Diagnosis("off-by-one", f"Every value is 1 too {word}.")
    for dim in range(shown.expected.dim()):
        for surplus, amount in (
            (1, "too long. Check where it should start and stop."),
            (-1, "too short. A range or a slice stops before its end."),
        ):
            if evidence.always(partial(_differs_by_an_end, dim, surplus)):
                return Diagnosis("off-by-one", f"Dimension {dim} is 1 {amount}")
    return None


def every_pair(evidence: Evidence) -> Diagnosis | None:
    for first, second in combinations(range(_shown(evidence).actual.dim()), 2):
        if evidence.always(partial(_holds_on_diagonal, first, second)):
            return Diagnosis(
                "accidental-broadcast",
                "The right values lie on the diagonal of your result: each item was combined "
                "with every other, and not only with its partner.",
            )
    return None


def negated(evidence: Evidence) -> Diagnosis | None:
    if _shown(evidence).expected.dtype == torch.bool:
        if evidence.always(lambda pair: same_values(~pair.expected, pair.actual)):
            return Diagnosis("inverted-mask", "Yours is True exactly where it should be False.")
    elif evidence.always(lambda pair: same_values(-pair.expected, pair.actual)):
        return Diagnosis("wrong-sign", "Every value is the negative of the right one.")
    return None


def wrong_scale(evidence: Evidence) -> Diagnosis | None:
    if not evidence.always(lambda pair: _factor(pair) is not None):
        return None
    factors = {round(_factor(pair) or 1, 3) for pair in evidence.pairs if pair.trial.problem}
    # Any one number is a multiple of any other, so single values must share their factor.
    if len(factors) > 1 and not _varied(evidence):
        return None
    return Diagnosis(
        "wrong-scale",
        f"Here each of your values is {_factor(_shown(evidence)):.4g} times the right one. "
        "Check what you divide or multiply by.",
    )


def rows_scaled(evidence: Evidence) -> Diagnosis | None:
    # Short rows are multiples of each other by luck, so a long one must be among the wrong ones.
    if evidence.always(_rows_are_multiples) and any(
        pair.trial.problem and pair.expected.size(-1) >= 3 for pair in evidence.pairs
    ):
        return Diagnosis(
            "wrong-scale",
            "Each of your rows is the right one times a factor of its own. Check what each row "
            "is divided by, and which positions that sum or count takes in.",
        )
    return None


def wrong_fill(evidence: Evidence) -> Diagnosis | None:
    shown = _shown(evidence)
    if shown.expected.shape != shown.actual.shape or not _varied(evidence):
        return None
    wrong = wrong_elements(shown.expected, shown.actual)
    right, yours = shown.expected[wrong][0].item(), shown.actual[wrong][0].item()
    if evidence.always(
        lambda pair: same_values(
            pair.expected.masked_fill(pair.expected == right, yours), pair.actual
        )
    ):
        return Diagnosis(
            "wrong-fill", f"Yours holds {yours:g} wherever {right:g} belongs. The rest is right."
        )
    return None


def one_step_away(evidence: Evidence) -> Diagnosis | None:
    for step, text in _LAST_STEPS if _shown(evidence).expected.is_floating_point() else ():
        if evidence.always(partial(_is_right_after, step)):
            return Diagnosis("wrong-operation", text)
    return None


def _is_right_after(step: Callable[[torch.Tensor], torch.Tensor], pair: Pair) -> bool:
    return same_values(pair.expected, step(pair.actual))


def _rows_are_multiples(pair: Pair) -> bool:
    expected, actual = pair.expected, pair.actual
    if expected.shape != actual.shape or expected.dim() < 2 or not expected.is_floating_point():
        return False
    factors = (expected * actual).sum(-1, keepdim=True) / expected.square().sum(-1, keepdim=True)
    factors = factors.nan_to_num(1)  # a row of zeros is any multiple of itself
    return bool((factors > 0).all()) and same_values(actual, expected * factors)


def _shown(evidence: Evidence) -> Pair:
    return [pair for pair in evidence.pairs if pair.trial is evidence.shown][0]  # noqa: RUF015


def _varied(evidence: Evidence) -> bool:
    """Whether some failure has enough distinct values that a match cannot be luck."""
    return any(
        pair.trial.problem
        and (pair.expected.unique().numel() >= 3 or pair.expected.numel() >= 9)
        and pair.expected.unique().numel() > 1
        for pair in evidence.pairs
    )


def _is_permuted(order: tuple[int, ...], pair: Pair) -> bool:
    return pair.expected.dim() == len(order) and same_values(
        pair.expected.permute(order), pair.actual
    )


def _is_offset(step: int, pair: Pair) -> bool:
    return same_values(pair.expected + step, pair.actual)


def _same_elements(pair: Pair) -> bool:
    return same_values(pair.expected.flatten().sort().values, pair.actual.flatten().sort().values)


def _in_input_order(pair: Pair) -> bool:
    return any(
        same_values(plain(tensor).flatten(), pair.actual.flatten())
        for tensor in tensors_in(pair.arguments)
    )


def _differs_by_an_end(dim: int, surplus: int, pair: Pair) -> bool:
    long, short = (pair.actual, pair.expected) if surplus > 0 else (pair.expected, pair.actual)
    if long.dim() != short.dim() or long.size(dim) != short.size(dim) + 1:
        return False
    return any(same_values(short, long.narrow(dim, start, short.size(dim))) for start in (0, 1))


def _holds_on_diagonal(first: int, second: int, pair: Pair) -> bool:
    if pair.actual.dim() <= second or pair.actual.size(first) != pair.actual.size(second):
        return False
    diagonal = pair.actual.diagonal(dim1=first, dim2=second).movedim(-1, first)
    return same_values(pair.expected.squeeze(), diagonal.squeeze())


def _factor(pair: Pair) -> float | None:
    expected, actual = pair.expected.double(), pair.actual.double()
    if expected.shape != actual.shape or not pair.expected.is_floating_point():
        return None
    if not pair.trial.problem:
        return 1.0
    factor = float((expected * actual).sum() / expected.square().sum())
    return factor if factor and same_values(pair.actual, expected * factor) else None
