"""Running a repaired notebook so that a fault costs only the statement that has it.

When a cell passes a limit or kills its process, the notebook starts again in a new process, and
that cell stops short of the statement at fault. A cell's first outcome is the one that counts.
"""

import secrets
import time
from dataclasses import dataclass, replace
from typing import Any

from grader.grading.box import Box
from grader.grading.hearing import Hearing
from grader.grading.judge import Judge
from grader.grading.lessons import is_given_lesson
from grader.grading.outcome import Outcome
from grader.grading.plan import Step, meant_names, plan_steps
from grader.limits import MB
from grader.notebook.code import names_in, union
from grader.notebook.reference import Reference
from grader.notebook.repair import Part
from grader.sandbox.process import Process

_KILLED = -9
_CELL_BYTES = 6 * MB
_NOTEBOOK_BYTES = 30 * MB
# Added cells may cost this many restarts or time limits. Then only their definitions run, and
# after as many again they do not run at all.
_PATIENCE = 10


@dataclass
class _Fault:
    step: int
    statement: int | None
    outcome: Outcome
    doubtful: bool = False  # It may have been the machine's doing.


class Execution:
    def __init__(
        self,
        reference: Reference,
        parts: list[Part],
        box: Box,
        judge: Judge | None,
        judged: set[int],
        others_follow: bool,
    ) -> None:
        """`judged` holds the slots that the judge decides. `others_follow`: more notebooks do."""
        self.reference, self.parts, self.box = reference, parts, box
        self.limits, self.clock = box.limits, box.clock
        self.judge, self.judged = judge, judged
        self.must_seal = bool(judged) and others_follow
        self.steps = plan_steps(reference, parts, judged)
        own = [part.cell.source for part in parts if part.runs and part.own_text]
        self.student = union(own)
        self.own_lines = {line.strip() for cell in own for line in cell.split("\n")} - {""}
        self.results: dict[int, Outcome] = {}  # By step.
        self.stop_at: dict[int, int | None] = {}  # None leaves the whole step out.
        self.skipped: dict[int, set[int]] = {}
        self.doubted: set[int] = set()
        self.cleared: set[int] = set()
        self.trial: tuple[_Fault, list[int]] | None = None
        self.strikes = 0.0
        self.stored_bytes = 0

    def run(self) -> dict[int, Outcome]:
        """The outcome of each part that runs."""
        self.box.begin_notebook()
        if self.must_seal:
            # The files that the next notebook gets are those written before any hidden input came.
            self._run_through(sum(step.hidden_of is None for step in self.steps))
            self.box.seal()
        self._run_through(len(self.steps))
        outcomes: dict[int, Outcome] = {}
        for number, step in enumerate(self.steps):
            outcome = self._with_hidden_checks(number)
            if step.hidden_of is not None:
                continue
            if step.retry_for is None:
                outcomes[step.part] = outcome
            elif outcome.passed and not outcomes[step.retry_for].passed:
                outcomes[step.part] = outcome
                if step.part == step.retry_for:
                    outcome.notes.append("It passed with definitions from further down.")
        return outcomes

    def _run_through(self, count: int) -> None:
        while fault := self._run_once(count):
            self._handle(fault)

    def _with_hidden_checks(self, number: int) -> Outcome:
        public = self.results.get(number, Outcome())
        later = [n for n, step in enumerate(self.steps) if step.hidden_of == number]
        hidden = self.results.get(later[0], Outcome()) if later and public.passed else public
        return public if hidden.passed else replace(hidden, notes=public.notes)

    def _handle(self, fault: _Fault) -> None:
        number = fault.step
        self.clock.time_outs += fault.outcome.stop == "time"
        if fault.doubtful and number not in self.doubted:
            self.doubted.add(number)
            return
        suspects = [
            earlier
            for earlier, outcome in self.results.items()
            if earlier < number
            and outcome.lingering
            and earlier not in self.skipped
            and self._part(earlier).role != "given"
        ]
        if self.trial:
            # Leaving the suspects out did not help, so the fault was the cell's own.
            (fault, suspects), self.trial = self.trial, None
            for earlier in suspects:
                del self.skipped[earlier]
        elif suspects and number not in self.cleared:
            # A thread, a timer or a hoard of memory from an earlier cell may be to blame.
            self.cleared.add(number)
            self.skipped |= {earlier: self.results[earlier].lingering for earlier in suspects}
            self.trial = fault, suspects
            return
        self.results.setdefault(fault.step, fault.outcome)
        self.strikes += self._part(fault.step).role == "added"
        before = self.stop_at.get(fault.step)
        shorter = fault.statement is not None and (before is None or fault.statement < before)
        self.stop_at[fault.step] = fault.statement if shorter else None

    def _run_once(self, count: int) -> _Fault | None:
        if self.clock.is_up(hidden_tests_follow=False):
            for number in filter(self._is_due, range(count)):
                self.results.setdefault(number, Outcome(stop="overall"))
            return None
        process = self.box.start()
        fault = None
        try:
            self._greet(process)
            for number in filter(self._is_due, range(count)):
                is_new = number not in self.results and self.steps[number].hidden_of is None
                if self.clock.is_up(hidden_tests_follow=is_new and bool(self.judged)):
                    self.results.setdefault(number, Outcome(stop="overall"))
                    self.stop_at[number] = None
                elif fault := self._run_step(process, number):
                    break
        finally:
            ending = process.end()
        if fault and not fault.outcome.stop:
            fault.outcome.stop = ending.limit or "crash"
            # The kernel kills when the machine is short of memory. A clock can run out just as
            # its cell ends.
            killed = ending.limit is None and ending.status == _KILLED
            fault.doubtful = killed or (ending.limit == "time" and ending.clock != process.clock)
        return fault

    def _greet(self, process: Process) -> None:
        answers = meant_names(self.reference, self.parts)
        self.box.greet(
            process,
            judged=bool(self.judged),
            answers_bind=sorted(answers.bound),
            answers_mention=sorted(answers.mentioned),
            patched=sorted(self.student.patched - answers.patched),
        )

    def _part(self, number: int) -> Part:
        return self.parts[self.steps[number].part]

    def _is_due(self, number: int) -> bool:
        step = self.steps[number]
        if self.stop_at.get(number, 0) is None:
            return False
        if self._part(number).role == "added":
            return self.strikes < 2 * _PATIENCE
        if step.hidden_of is not None:
            is_public_right = self.results.get(step.hidden_of, Outcome()).passed
            return is_public_right and number not in self.results
        if step.retry_for is None:
            return True
        # Whether a judged test will pass is not known yet, so a later answer gets its try too.
        may_fail_yet = step.redefined and self.parts[step.retry_for].slot in self.judged
        if self._first(step.retry_for).passed and not may_fail_yet:
            return False
        if step.part != step.retry_for:
            return _wants_name(self._first(step.part), blank_counts=False)
        involved = [s.part for s in self.steps if s.retry_for == step.retry_for]
        return step.redefined or any(_wants_name(self._first(part)) for part in involved)

    def _first(self, part: int) -> Outcome:
        return self.results.get(self.steps.index(Step(part)), Outcome())

    def _borrowed(self, part: Part) -> set[str]:
        """Names that a hidden test or a lesson binds, but must leave to the student afterwards."""
        slot = self.reference.slots[part.slot or 0]
        if part.role == "test":
            return slot.names.bound - names_in(slot.released).bound
        return slot.names.bound & self.student.defined if is_given_lesson(part) else set()

    def _run_step(self, process: Process, number: int) -> _Fault | None:
        part, token, started = self._part(number), secrets.token_hex(8), time.monotonic()
        slot = None if part.slot is None else self.reference.slots[part.slot]
        message = {
            "token": token,
            "source": part.cell.source,
            "role": part.role,
            "locked": slot is not None and slot.locked,
            "unanswered": part.unanswered,
            "borrowed": sorted(self._borrowed(part)),
            "stop_at": self.stop_at.get(number),
            "skip": sorted(self.skipped.get(number, ())),
            "definitions_only": part.role == "added" and self.strikes >= _PATIENCE,
        }
        hearing, hidden_of = None, self.steps[number].hidden_of
        if self.judge and part.role == "test" and part.slot in self.judged:
            hearing = Hearing(self.judge, part.slot, hidden=hidden_of is not None)
            message |= {"source": hearing.test.source, "requests": hearing.requests}
            message |= {"key": hidden_of, "role": "hidden"} if hearing.hidden else {"key": number}
        is_quick = part.role == "added" or (bool(self.judged) and part.role != "given")
        has_ended = self.results.get(number, Outcome()).finished
        seconds = self.clock.for_cell(is_quick and not has_ended)
        process.start_clock(seconds)
        process.send(message)
        outcome = self._listen(process, token, number not in self.results, hearing)
        self.clock.spent += min(time.monotonic() - started, seconds)
        if hearing:
            outcome = hearing.decide(outcome, self.own_lines)
        if outcome.error and outcome.error.student_line not in self.own_lines:
            outcome.error.student_line = ""
        outcome.seconds = seconds
        if part.role == "added":
            self.strikes += (time.monotonic() - started) / max(self.limits.cell_seconds, 10)
        if not outcome.finished:
            return _Fault(number, self.box.statement_reached(token), outcome)
        if self.trial and self.trial[0].step == number:
            if outcome.error:
                return self.trial[0]
            for earlier in self.trial[1]:
                self.results[earlier].notes.append(
                    "It left work running or memory held, which stopped a later cell. "
                    "The later cells ran without that."
                )
            self.trial = None
        self.results.setdefault(number, outcome)
        return None

    def _listen(self, process: Process, token: str, keep: bool, hearing: Hearing | None) -> Outcome:
        outcome, received = Outcome(), 0
        while True:
            message: Any
            message, size = process.receive()
            received += size
            if message is None:
                break
            if message.get("flood") or received > self.limits.output_mb * MB:
                outcome.stop = "output"
                break
            if message.get("done") == token:
                outcome.finish(message)
                break
            if hearing and "check" in message:
                if said := hearing.hear(message):
                    process.send(said)
            elif message.get("clear"):
                outcome.outputs = []
            elif keep and received <= _CELL_BYTES and self.stored_bytes < _NOTEBOOK_BYTES:
                self.stored_bytes += size
                outcome.outputs.append(message.get("output"))
        return outcome


def _wants_name(outcome: Outcome, blank_counts: bool = True) -> bool:
    if not (error := outcome.error):
        return False
    wants = "NameError" in error.kinds or "NameError" in error.feedback
    return wants or (blank_counts and error.is_blank_answer)
