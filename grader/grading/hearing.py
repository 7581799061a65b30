"""Passing a student's replies to the judge, and letting its verdicts decide a test."""

from typing import Any

from grader.grading.judge import Judge, Verdict
from grader.grading.outcome import Error, Outcome

# A test is tried under a few arrangements of its names. More replies than that would be guessing.
_MOST_TRIES = 4


class Hearing:
    """One run of a judged test's public checks, or of its hidden ones."""

    def __init__(self, judge: Judge, slot: int, hidden: bool) -> None:
        self.judge, self.slot, self.hidden = judge, slot, hidden
        self.test = judge.tests[slot]
        self.requests = self.test.asked(hidden)
        self._verdicts = {number: Verdict() for number in self.requests}
        self._tries = dict.fromkeys(self.requests, 1 if hidden else _MOST_TRIES)

    def hear(self, message: dict[str, Any]) -> dict[str, Any] | None:
        """What to say back. After the last hidden check, the other end waits for nothing."""
        released = self.judge.reference.slots[self.slot].released
        said = {"refused": None if self._is_right(message) else f"{released}\n"}
        is_last = self.hidden and message["check"] == max(self.requests, default=None)
        return None if is_last else said

    def _is_right(self, message: dict[str, Any]) -> bool:
        number, reply = message["check"], message.get("reply")
        if type(number) is not int or not self._tries.get(number) or not isinstance(reply, str):
            return False
        self._tries[number] -= 1
        self._verdicts[number] = self.judge.rule(self.slot, number, reply)
        return self._verdicts[number].right

    def decide(self, reported: Outcome, own_lines: set[str]) -> Outcome:
        """The student's process may fail its own test, but only the judge can pass it."""
        refused = next((n for n, verdict in self._verdicts.items() if not verdict.right), None)
        # Of what it says once it has held hidden inputs, nothing is kept.
        outcome = Outcome(reported.finished, stop=reported.stop) if self.hidden else reported
        outcome.number, outcome.is_judged, outcome.proved = None, True, self.test.proves
        outcome.behaviour = "" if refused is None else self._verdicts[refused].behaviour
        if not outcome.passed:
            return outcome
        if refused is None:
            words = f"✓ The judge found it right on {self.test.cases} cases.\n"
            outcome.outputs = [{"output_type": "stream", "text": words}] * (not self.hidden)
            return outcome
        verdict = self._verdicts[refused]
        feedback = verdict.feedback
        if verdict.line in own_lines:
            feedback += f"\nThe error came from your line `{verdict.line}`."
        outcome.outputs, outcome.disputed = [], not self.hidden
        outcome.error = Error("CheckFailed", feedback, {"CheckFailed"}, [], [feedback])
        outcome.error.feedback, outcome.error.cause = feedback, verdict.cause
        outcome.error.hidden, outcome.refused = self.test.kinds[refused], True
        return outcome
