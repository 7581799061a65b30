"""PyTorch's errors in plain words."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tensortutor.errors.rule import Explanation

__all__ = ["diagnose", "explain", "message_of"]


def explain(error: BaseException) -> str | None:
    """Return the cause and the fix of a PyTorch exception, or None if it is not a known one.

    Runs none of the code that failed, and never raises.
    """
    explanation = diagnose(error)
    return None if explanation is None else str(explanation)


def message_of(error: BaseException) -> str:
    """`str(error)`, in the wording that rules and fingerprints know from the pinned torch."""
    from tensortutor.errors.failure import Failure

    return Failure(error).text if type(error) is TypeError else str(error)


def diagnose(error: BaseException) -> "Explanation | None":
    """Like `explain`, but with the parts kept apart: kind, cause, fix and operands."""
    if not isinstance(error, Exception):
        return None
    from tensortutor.errors.failure import Failure
    from tensortutor.errors.rules import RULES

    try:
        failure = Failure(error)
    except Exception:
        return None
    if failure.in_cpp and not failure.message.startswith("CppException"):
        return None  # The compiler's and the memory check's messages carry their own advice.
    for rule in RULES:
        try:
            explanation = rule.apply(failure)
        except Exception:
            # A fault in one rule must not bury the learner's own error under a second one.
            continue
        if explanation is not None:
            return explanation
    return None
