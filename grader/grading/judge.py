"""The grader's handle on the judge: a process that holds the tests, and runs no student code."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any
from weakref import finalize

from grader.grading.assignment import Assignment
from grader.grading.box import Box
from grader.grading.lessons import is_given_lesson
from grader.notebook.judged import SplitTest, split_test
from grader.notebook.reference import Reference
from grader.notebook.repair import as_solved
from grader.sandbox.process import MachineFault, Process
from grader.sandbox.runner import Runner

_MOST_REMEMBERED = 5000
_PREPARATION = 10  # Drawing a test's cases may take this many times a cell's limit.


@dataclass
class Verdict:
    right: bool = False
    feedback: str = "The test got no result from the answer."
    cause: str | None = None
    line: str = ""  # That raised, on the student's own word.
    behaviour: str = ""  # Of a public check alone, as results on hidden inputs could spell them.


@dataclass
class JudgedTest:
    source: str  # What the student's process runs.
    requests: list[str]  # For each check, its inputs.
    kinds: list[str | None]  # None for a public check.
    cases: int
    proves: bool  # Otherwise all that it checks is watched inside the student's process.

    def asked(self, hidden: bool) -> dict[int, str]:
        numbers = (n for n, kind in enumerate(self.kinds) if (kind is not None) == hidden)
        return {number: self.requests[number] for number in numbers}


@dataclass
class Docket:
    """What the judges of one notebook share."""

    splits: dict[int, SplitTest]  # By slot.
    idle: list["Judge"] = field(default_factory=list)
    verdicts: dict[tuple[int, int, str, bytes], Verdict] = field(default_factory=dict)


class Judge:
    """Draws a notebook's cases and runs its oracles once, then rules on any number of students."""

    def __init__(
        self, runner: Runner, assignment: Assignment, reference: Reference, docket: Docket
    ) -> None:
        self.assignment, self.reference, self.splits = assignment, reference, docket.splits
        files = assignment.side_files.files
        self.box = Box(runner, assignment.settings, files, assignment.modules, "", is_judge=True)
        self.tests: dict[int, JudgedTest] = {}  # By slot.
        self._running: list[Process] = []
        self._left_out: set[int] = set()  # Cells that cannot end without the answers.
        self._verdicts = docket.verdicts
        finalize(self, _close, self._running, self.box)
        self._start()

    def rule(self, slot: int, check: int, reply: str) -> Verdict:
        """Most right answers send the very same bytes, which need ruling on only once."""
        # Where a test draws from the clock, each judge has inputs of its own.
        request = self.tests[slot].requests[check]
        key = slot, check, request, hashlib.sha256(reply.encode(errors="replace")).digest()
        if (verdict := self._verdicts.get(key)) is None:
            if len(self._verdicts) >= _MOST_REMEMBERED:
                self._verdicts.clear()
            verdict = self._rule({"key": slot, "check": check, "reply": reply})
            self._verdicts[key] = verdict
        return verdict

    def _rule(self, step: dict[str, Any]) -> Verdict:
        for _ in range(2):  # The first death may have been the machine's doing.
            if (ruling := self._ask(step, self.box.limits.cell_seconds)) is not None:
                return Verdict(**ruling)
            self._start()
        return Verdict(feedback="What the answer returned was too much to judge.")

    def _start(self) -> None:
        while self._running:
            self._running.pop().end()
        self._running.append(self.box.start())
        self.box.greet(self._running[0])
        seconds = _PREPARATION * self.box.limits.cell_seconds
        for part in as_solved(self.reference, self.assignment.settings.skip_tags):
            slot, source = part.slot or 0, part.cell.source
            step: dict[str, Any] = {"role": "given", "source": source, "key": slot}
            if split := self.splits.get(slot):
                step |= vars(split) | {"source": split.for_judge}
            elif part.role != "given" or is_given_lesson(part) or source.lstrip()[:5] == "%%cpp":
                continue
            if not part.runs or slot in self._left_out:
                continue
            if (reply := self._ask(step, seconds)) is None:
                self._left_out.add(slot)
                return self._start()
            if split and "requests" in reply:
                self.tests[slot] = JudgedTest(split.for_student, **reply)

    def _ask(self, step: dict[str, Any], seconds: float) -> dict[str, Any] | None:
        process = self._running[0]
        process.start_clock(seconds)
        process.send(step | {"token": "judge"})
        while (message := process.receive()[0]) is not None:
            if message.pop("done", None):
                process.start_clock(None)
                return message
        return None


class Judges:
    """One judge for each submission that is being graded, kept for the next."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self._lock = threading.Lock()
        self._assignment: Any = None
        self._dockets: dict[str, Docket] = {}

    @contextmanager
    def hired(self, assignment: Assignment, reference: Reference) -> Iterator[Judge | None]:
        """None if the notebook has no test that a judge could take."""
        with self._lock:
            if self._assignment != (current := (assignment.digest, assignment.settings.limits)):
                self._assignment, self._dockets = current, {}
            if reference.name not in self._dockets:
                found = {n: split_test(reference, slot) for n, slot in enumerate(reference.slots)}
                self._dockets[reference.name] = Docket({n: s for n, s in found.items() if s})
            docket = self._dockets[reference.name]
            judge = docket.idle.pop() if docket.idle else None
        if assignment.public or not docket.splits:
            yield None
            return
        judge = judge or Judge(self.runner, assignment, reference, docket)
        yield judge
        docket.idle.append(judge)


def _close(running: list[Process], box: Box) -> None:
    with suppress(MachineFault):
        for process in running:
            process.end()
    box.close()
