"""Trying answers against an exercise's checks, with nothing of the chapter run but its setup."""

import io
import linecache
from contextlib import redirect_stdout
from itertools import count

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from grader.authoring.cells import Cell, SourceError
from grader.authoring.exercise import Exercise
from grader.authoring.source import Chapter
from tensortutor.checks import CheckFailed


class Workbench:
    def __init__(self, chapter: Chapter) -> None:
        self._path = chapter.path
        self._shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
        self._numbers = count()
        self._run_given(chapter.setup)
        self._after_setup = dict(self._shell.user_ns)

    def attempt(self, exercise: Exercise, answer: str, check: str) -> CheckFailed | None:
        """How the check fails, if it does. Any other exception is the caller's to judge."""
        self._shell.user_ns.clear()
        self._shell.user_ns.update(self._after_setup)
        if exercise.given:
            self._run_given(exercise.given)
        self._run(answer)
        try:
            self._run(check)
        except CheckFailed as failure:
            return failure
        return None

    def _run_given(self, cell: Cell) -> None:
        try:
            self._run(cell.source)
        except Exception as error:
            raise SourceError(self._path, cell.line, f"{type(error).__name__}: {error}") from error

    def _run(self, source: str) -> None:
        code, name = self._shell.transform_cell(source), f"<cell {next(self._numbers)}>"
        linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
        with redirect_stdout(io.StringIO()), self._shell.builtin_trap:
            exec(compile(code, name, "exec"), self._shell.user_ns)
