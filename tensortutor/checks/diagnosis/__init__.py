"""Naming the mistake behind a failed check. No rule here knows any exercise.

A rule speaks only if it accounts for every case that was tried: silence beats a wrong guess.
"""

from collections.abc import Callable

from tensortutor.checks.causes import Diagnosis
from tensortutor.checks.diagnosis import facts, items, patterns, reruns, variations
from tensortutor.checks.diagnosis.evidence import Evidence
from tensortutor.checks.diagnosis.search import one_call_away

# From the surest and most specific to the most general.
_RULES: list[Callable[[Evidence], Diagnosis | None]] = [
    facts.wrong_kind,
    facts.prediction,
    facts.write_lost,
    facts.wrong_dtype_alone,
    one_call_away,
    patterns.transposed,
    patterns.size_one_dimensions,
    patterns.rearranged,
    facts.nothing_done,
    facts.wrong_dtype,
    facts.misread_bytes,
    facts.not_finite,
    reruns.integer_overflow,
    reruns.assumes_contiguous,
    variations.wrong_dimension,
    variations.swapped_arguments,
    variations.inverted_mask,
    variations.off_by_one,
    patterns.off_by_one,
    patterns.every_pair,
    patterns.negated,
    patterns.wrong_scale,
    patterns.wrong_order,
    variations.ignored_argument,
    patterns.rows_scaled,
    items.reordered,
    items.lost_or_extra,
    patterns.wrong_fill,
    patterns.one_step_away,
]


def diagnose(evidence: Evidence) -> Diagnosis | None:
    for rule in _RULES:
        try:
            diagnosis = rule(evidence)
        except (RuntimeError, TypeError, IndexError, ValueError, OverflowError):
            continue  # an exotic result that this rule cannot handle says nothing about the rest
        if diagnosis is not None:
            return diagnosis
    return None
