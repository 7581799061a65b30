"""Showing a failed check: the smallest failing input, expected beside actual, and the cause."""

import linecache
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from tensortutor.checks.causes import CAUSES, Diagnosis
from tensortutor.checks.compare import Mismatch, tensors_in, wrong_elements
from tensortutor.checks.diagnosis import diagnose
from tensortutor.checks.diagnosis.evidence import Evidence
from tensortutor.checks.failures import CheckFailed
from tensortutor.checks.task import Task, Trial
from tensortutor.checks.watch import learner_frames
from tensortutor.checks.wording import brief
from tensortutor.errors import explain
from tensortutor.pictures import Picture, side_by_side, stacked, tensor_picture, text_picture
from tensortutor.pictures.picture import escape, in_kernel, note

_CARD = "border-left:4px solid #d55e00;padding:4px 12px"


def report(task: Task, trials: list[Trial], hidden: str | None) -> CheckFailed:
    """Display the failure, and return the exception that stands for it."""
    shown = _smallest_failure(trials)
    diagnosis = _name_the_mistake(Evidence(task, trials, shown))
    if diagnosis is None and (raised := _mostly_raised(trials)):
        # The few cases that ran did so by luck, and the error may say what the values cannot.
        error = _smallest_failure(raised)
        if explained := _explained(error):
            shown, diagnosis = error, explained
    cause = diagnosis.cause if diagnosis else None
    title = f"✗ {task.name}"
    if diagnosis:
        title += f": {CAUSES[diagnosis.cause]}"
    lines = [f"A hidden test failed, on {hidden}."] if hidden else []
    lines += [_where(task, shown) + shown.problem, diagnosis.text if diagnosis else ""]
    words = [note(line) for line in lines if line]
    drawings = [] if hidden else _draw_case(task, shown)
    body = stacked([Picture(f"<b>{escape(title)}</b>", title), *words, *drawings])
    if in_kernel():
        Picture(f'<div style="{_CARD}">{body.html}</div>', body.text).display()
    return CheckFailed(body.text, task.name, cause, hidden)


def _smallest_failure(trials: list[Trial]) -> Trial:
    def rank(trial: Trial) -> tuple[bool, bool, bool, int]:
        tensors = list(tensors_in([trial.case.arguments(), trial.case.expected]))
        size = sum(t.numel() for t in tensors) or len(brief(trial.case.arguments()))
        # Wrong values come before behaviour and errors. One element, or none, shows no pattern.
        counts = [t.numel() for t in tensors]
        shows_little = 0 in counts or max(counts, default=2) < 2
        return trial.cause is not None, trial.error is not None, shows_little, size

    return min((trial for trial in trials if trial.problem), key=rank)


def _name_the_mistake(evidence: Evidence) -> Diagnosis | None:
    shown = evidence.shown
    if shown.cause is not None:
        return Diagnosis(shown.cause, "")
    return diagnose(evidence) or _explained(shown)


def _explained(trial: Trial) -> Diagnosis | None:
    explanation = explain(trial.error) if trial.error is not None else None
    return Diagnosis("explained-error", explanation) if explanation else None


def _mostly_raised(trials: list[Trial]) -> list[Trial]:
    raised = [trial for trial in trials if trial.error is not None]
    return raised if 2 * len(raised) > len(trials) else []


def _where(task: Task, trial: Trial) -> str:
    """The line of the answer that raised. Never a line of the check, which may be hidden."""
    answer_file = getattr(getattr(task.answer, "__code__", None), "co_filename", None)
    frames = learner_frames(trial.error) if trial.error else ()
    for frame, number in reversed(list(frames)):
        if frame.f_code.co_filename == answer_file:
            line = linecache.getline(frame.f_code.co_filename, number).strip()
            return f"`{line}` raised " if line else ""
    return ""


def _draw_case(task: Task, trial: Trial) -> list[Picture]:
    if trial.cause in ("python-loop", "forbidden-function"):
        return []
    arguments = trial.case.arguments()
    names = task.argument_names(len(arguments))
    drawings = []
    if arguments:
        inputs = [_draw(value, name) for name, value in zip(names, arguments, strict=True)]
        drawings += [note("The smallest input that shows it:"), side_by_side(inputs)]
    if trial.mismatch and not task.prediction:
        drawings.append(_draw_mismatch(task, trial.mismatch))
    if trial.printed:
        drawings.append(text_picture(trial.printed.rstrip(), "your answer printed"))
    return drawings


def _draw_mismatch(task: Task, mismatch: Mismatch) -> Picture:
    expected, actual = mismatch.expected, mismatch.actual
    if not (mismatch.kind == "values" and isinstance(expected, torch.Tensor)):
        return side_by_side([_draw(expected, "expected"), _draw(actual, "yours")])
    wrong = wrong_elements(expected, actual, task.tolerance)
    # Show enough digits that a marked element does not look like the right one.
    digits = None if wrong_elements(expected, actual, (1e-2, 1e-2)).equal(wrong) else 9
    return side_by_side(
        [
            tensor_picture(expected, "expected", digits=digits),
            tensor_picture(actual, "yours", marked=wrong, digits=digits),
        ]
    )


def _draw(value: Any, title: str) -> Picture:
    if isinstance(value, torch.Tensor):
        strided = value.layout == torch.strided and not value.is_contiguous()
        is_input = title not in ("expected", "yours")
        return tensor_picture(value, f"{title} (not contiguous)" if strided and is_input else title)
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return tensor_picture(value, f"{title} (NumPy)")
    if isinstance(value, list | tuple | Mapping) and len(value) <= 8:
        items = value.items() if isinstance(value, Mapping) else enumerate(value)
        if next(tensors_in(value), None) is not None:
            return side_by_side(_draw(item, f"{title}[{key!r}]") for key, item in items)
    return text_picture(brief(value), title)
