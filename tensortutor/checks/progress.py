"""What has passed in this kernel, and what comes next."""

import sys
from typing import Any, NamedTuple


class _Verdict(NamedTuple):
    answer: Any
    state: str


PASSED, FAILED, NOT_ATTEMPTED = "passed", "not right yet", "not attempted"
_MARKS = {PASSED: "✓", FAILED: "✗"}
_verdicts: dict[str, _Verdict] = {}


def record(name: str, answer: Any, state: str) -> None:
    _verdicts[name] = _Verdict(answer, state)


def progress(*exercises: str, then: str | None = None) -> None:
    """Print how each exercise stood when its check last ran, and what to do next."""
    namespace = sys._getframe(1).f_globals
    states = {name: _state(name, namespace) for name in exercises}
    open_exercises = [name for name, state in states.items() if state != PASSED]
    print(f"{len(states) - len(open_exercises)} of {len(states)} exercises pass.\n")
    width = max(map(len, states), default=0)
    for name, state in states.items():
        print(f"  {_MARKS.get(state, '·')} {name:<{width}}  {state}")
    if open_exercises:
        print(f"\nNext: {open_exercises[0]}")
    else:
        print(f"\nNext: the chapter {then}" if then else "\nThat completes the course.")


def _state(name: str, namespace: dict[str, Any]) -> str:
    verdict = _verdicts.get(name)
    if verdict is None:
        return "not checked yet"
    if namespace.get(name, verdict.answer) is not verdict.answer:
        return "changed since its check last ran"
    return verdict.state
