"""Finding the one torch call that, done slightly differently, makes the answer pass every case."""

import linecache
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

from tensortutor.checks.causes import Diagnosis
from tensortutor.checks.diagnosis.evidence import Evidence
from tensortutor.checks.diagnosis.repairs import REPAIRS
from tensortutor.checks.diagnosis.repairs.call import Call, Repair
from tensortutor.checks.task import Task
from tensortutor.checks.trial import run_trial
from tensortutor.checks.watch import Watcher

Site = tuple[CodeType, int, str]

# The search stops after this many torch calls, so a slow or endless answer cannot stall it.
_CALL_BUDGET = 20_000


class _OutOfBudget(Exception):
    pass


class _Editor(Watcher):
    """Records each call site, and applies a repair at one of them."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.calls: dict[Site, tuple[Call, int]] = {}
        self.edit: tuple[Site, Repair] | None = None
        self.budget = _CALL_BUDGET

    def intercept(
        self, name: str, caller: FrameType, function: Callable[..., Any], args: Any, kwargs: Any
    ) -> Any:
        self.budget -= 1
        if self.budget < 0:
            raise _OutOfBudget
        site, call = (caller.f_code, caller.f_lasti, name), Call(name, function, args, kwargs)
        if self.edit is None:
            self.calls.setdefault(site, (call, caller.f_lineno))
        elif self.edit[0] == site:
            return self.edit[1].apply(call)
        return call.run()


def one_call_away(evidence: Evidence) -> Diagnosis | None:
    task, shown = evidence.task, evidence.shown
    if task.prediction or any(trial.slow for trial in evidence.trials):
        return None
    editor = _Editor(task)
    if not run_trial(task, shown.case, editor).problem:
        return None  # only the gradients are wrong, so any change that keeps the values would do
    cases = [trial.case for trial in sorted(evidence.trials, key=lambda t: not t.problem)]
    for repairs in REPAIRS:
        for site, (call, line) in editor.calls.items():
            for repair in repairs(call):
                editor.edit = site, repair
                if not any(run_trial(task, case, editor).problem for case in cases):
                    return Diagnosis(repair.cause, _place(site[0], line) + repair.text)
                if editor.budget < 0:
                    return None
    return None


def _place(code: CodeType, line: int) -> str:
    source = linecache.getline(code.co_filename, line).strip()
    return f"In `{source}`: " if source and "`" not in source else ""
