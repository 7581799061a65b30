"""Trying answers against an exercise's checks, with nothing of the chapter run but its setup."""

import io
import linecache
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from itertools import count
from typing import Any, NamedTuple

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from grader.authoring.cells import Cell, SourceError
from grader.authoring.exercise import ExerciseSource
from grader.authoring.source import Chapter
from tensortutor import cpp
from tensortutor.checks import CheckFailed
from tensortutor.checks.cases import Case
from tensortutor.checks.check import plan_check, run_trials
from tensortutor.checks.exercise import run_exercise
from tensortutor.checks.isolation import isolated
from tensortutor.checks.namespace import with_check
from tensortutor.checks.task import Task, Trial
from tensortutor.exercises import Exercise


class Run(NamedTuple):
    """One call of `check`."""

    task: Task
    cases: list[Case]
    trials: list[Trial]
    uses_expected: bool

    @property
    def failed(self) -> bool:
        return any(trial.problem for trial in self.trials)


class ExerciseRunner:
    def __init__(self, chapter: Chapter) -> None:
        self._shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
        self._numbers = count()
        self._run_given(chapter.setup)
        self._after_setup = dict(self._shell.user_ns)

    def compile(self, exercises: list[ExerciseSource]) -> None:
        """Samples in C++ compile much sooner together than one by one."""
        samples = (cell for each in exercises for cell in (each.answer, *each.twins, *each.wrongs))
        cpp.compile_together(cell.source for cell in samples)

    def answered(self, exercise: ExerciseSource, answer: str) -> dict[str, Any]:
        """The namespace, once the exercise's given cell and this answer have run."""
        self._shell.user_ns.clear()
        self._shell.user_ns.update(self._after_setup)
        if exercise.given:
            self._run_given(exercise.given)
        self.run(answer)
        return self._shell.user_ns

    def attempt(self, source: ExerciseSource, answer: str, record: Exercise) -> CheckFailed | None:
        """How the check fails, if it does. Any other exception is the caller's to judge."""
        names = self.answered(source, answer)
        try:
            with self._quietly():
                run_exercise(record, names)
        except CheckFailed as failure:
            return failure
        return None

    def observe(
        self, source: ExerciseSource, answer: str, tests: str, stop_early: bool = False
    ) -> list[Run]:
        """What happens in each check of `tests`, up to the first that fails."""
        seen: list[Run] = []

        def check(*arguments: Any, **options: Any) -> None:
            planned = plan_check(*arguments, **options)
            with isolated():
                trials = run_trials(planned, stop_early)
            uses_expected = planned.task.oracle is names.get("expected", False)
            seen.append(Run(planned.task, planned.cases, trials, uses_expected))
            if seen[-1].failed:
                raise CheckFailed("wrong")

        names = with_check(self.answered(source, answer), check)
        with self._quietly(), suppress(CheckFailed):
            exec(compile(source.with_oracle(tests), "<tests>", "exec"), names)
            return seen
        return seen if seen and seen[-1].failed else []

    def passes(self, source: ExerciseSource, answer: str) -> bool:
        """Whether an answer gets through all the tests."""
        seen = self.observe(source, answer, source.check.source, stop_early=True)
        return bool(seen) and not seen[-1].failed

    def run(self, source: str) -> None:
        code, name = self._shell.transform_cell(source), f"<cell {next(self._numbers)}>"
        linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
        with self._quietly():
            exec(compile(code, name, "exec"), self._shell.user_ns)

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        with redirect_stdout(io.StringIO()), self._shell.builtin_trap:
            yield

    def _run_given(self, cell: Cell) -> None:
        try:
            self.run(cell.source)
        except Exception as error:
            raise SourceError(cell.path, cell.line, f"{type(error).__name__}: {error}") from error
