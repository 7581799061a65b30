"""Finding Python loops: work in Python that grows with the input, however it is spelt."""

import sys
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

import torch

from tensortutor.checks.cases import Case
from tensortutor.checks.isolation import capturing
from tensortutor.checks.task import Task
from tensortutor.checks.trial import call_answer
from tensortutor.checks.watch import Watcher

_LEAVES_TORCH = {"tolist", "numpy", "array", "apply_", "map_"}
_READS_PYTHON = {"tensor", "as_tensor", "asarray", "new_tensor"}


class _Meter(Watcher):
    """Counts the answer's lines run, its torch calls, and the elements that pass through Python."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.steps = 0
        self.elements = 0

    def intercept(
        self, name: str, caller: FrameType, function: Callable[..., Any], args: Any, kwargs: Any
    ) -> Any:
        result = function(*args, **kwargs)
        self.steps += 1
        if name in _LEAVES_TORCH:
            self.elements += args[0].numel()
        elif name in _READS_PYTHON and args and isinstance(args[-1], list | tuple | range):
            self.elements += result.numel()
        return result

    def trace(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "call" and not self.is_learners(frame.f_code):
            return None
        self.steps += 1
        return self.trace


def find_loop(task: Task, growing: list[Case]) -> str | None:
    """What shows that the answer loops, judged on three inputs of growing size."""
    small, medium, large = (_measure(task, case) for case in growing)
    if small.steps < medium.steps < large.steps:
        return (
            f"The result is right, but Python did more work as the input grew: {small.steps} "
            f"steps, then {medium.steps}, then {large.steps}. Work on the whole tensor at once."
        )
    if small.elements < medium.elements < large.elements:
        return (
            "The result is right, but the elements pass through a Python list or NumPy. "
            "Keep them in tensors from start to end."
        )
    return None


def _measure(task: Task, case: Case) -> _Meter:
    meter, arguments, debugger = _Meter(task), case.arguments(), sys.gettrace()
    torch.default_generator.manual_seed(case.seed)
    # Whether the answer is right was settled on the other cases.
    with capturing(), suppress(Exception), meter:
        sys.settrace(meter.trace)
        try:
            call_answer(task, arguments)
        finally:
            sys.settrace(debugger)
    return meter
