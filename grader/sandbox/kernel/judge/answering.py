"""The student's end: run the answer on the inputs that the judge sent, and send back what came out.

Student code can rewrite all of this, and gains nothing: it is given no expected result.
"""

from base64 import b64decode, b64encode
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from grader.notebook.judged import ASK, KEEP
from grader.sandbox.kernel.channel import Channel
from grader.sandbox.kernel.judge.place import Place
from grader.sandbox.kernel.judge.values import Other, pack_results, unpack
from tensortutor.checks.cases import Case
from tensortutor.checks.failures import NotAttempted
from tensortutor.checks.gradients import try_gradients
from tensortutor.checks.isolation import isolated
from tensortutor.checks.loops import find_loop
from tensortutor.checks.task import Task, Trial
from tensortutor.checks.trial import raising_line, try_answer

Function = Callable[..., Any]
Pair = list[Any]  # An answer and its probe.
_MOST_BYTES = 4 << 20


class Answering:
    def __init__(self, channel: Channel, namespace: dict[str, Any]) -> None:
        self.channel, self.namespace = channel, namespace
        self.kept: dict[tuple[int, int], tuple[Place, Pair]] = {}

    def offer(self, step: dict[str, Any]) -> None:
        """Define the two calls that stand in a judged test in place of its checks."""

        def ask(number: int, pair: Callable[[], Pair]) -> None:
            self._reply(number, step["requests"][str(number)], pair)
            if public_test := self.channel.receive()["refused"]:
                # The check as the student knows it says best what is wrong.
                exec(compile(public_test, "<public test>", "exec"), self.namespace)

        def keep(number: int, pair: Callable[[], Pair]) -> None:
            self.kept[step["key"], number] = Place(self.namespace), pair()

        self.namespace.update({ASK: ask, KEEP: keep})

    def answer_hidden(self, step: dict[str, Any]) -> None:
        with suppress(BaseException):  # A reply that is missing fails its test.
            for count, (number, request) in enumerate(step["requests"].items(), start=1):
                place, pair = self.kept[step["key"], int(number)]
                with place.revisited():
                    self._reply(int(number), request, pair.copy)
                if count == len(step["requests"]) or self.channel.receive()["refused"]:
                    return

    def _reply(self, number: int, request: str, pair: Callable[[], Pair]) -> None:
        reply = b""
        with suppress(Exception), isolated():
            reply = self._observe(unpack(b64decode(request)), *pair())
        self.channel.end_if_forked()
        self.channel.send(check=number, reply=b64encode(reply[:_MOST_BYTES]).decode())

    def _observe(self, asked: dict[str, Any], answer: Function, probe: Function | None) -> bytes:
        task = Task(answer=answer, oracle=None, probe=probe, **asked["task"])
        reply: dict[str, Any] = {"trials": [], "gradients": [], "loop": False}
        for case in self._cases(asked["cases"]):
            arguments = case.arguments()
            try:
                trial = try_answer(task, case, arguments)
            except NotAttempted:
                trial = Trial(case, problem="blank", error=NotImplementedError())
            reply["trials"].append(_observed(task, trial, [arguments, trial.actual]))
            if trial.problem and (trial.slow or not asked["hidden"]):
                break
        if all(isinstance(each, bytes) for each in reply["trials"]):
            for case in self._cases(asked["gradients"]):
                trial, gradients = try_gradients(task, case)
                reply["gradients"].append(_observed(task, trial, gradients))
            growing = self._cases(asked["growing"])
            reply["loop"] = bool(growing and find_loop(task, growing))
        return pack_results(reply)

    def _cases(self, sent: list[tuple[bytes, int]]) -> list[Case]:
        return [Case(partial(unpack, inputs, self.namespace), seed) for inputs, seed in sent]


def _observed(task: Task, trial: Trial, values: Any) -> bytes | dict[str, Any]:
    """What came out, or else what went wrong."""
    if trial.problem:
        kinds = [kind.__name__ for kind in type(trial.error).__mro__] if trial.error else []
        unmet = trial.problem[:500].encode(errors="replace").decode() if trial.unmet else ""
        line = raising_line(task, trial)
        return {"cause": trial.cause, "kinds": kinds, "unmet": unmet, "line": line}
    try:
        return pack_results(values)
    except Exception:  # a list that holds itself, or a tensor with no memory
        return pack_results([values[0], Other()])
