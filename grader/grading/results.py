"""What grading one submission found.

Every text here is safe to show to the student: none quotes a hidden test. The cells and outputs
in `autograded/` are not, since they hold the hidden tests, as they do under stock nbgrader.
"""

import json
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any

from grader.errors import UserError

FORMAT = 1


class Status(StrEnum):
    GRADED = "graded"
    UNGRADED = "could-not-be-graded"
    MISSING = "missing"  # One notebook of several was not handed in: zero, as in nbgrader.


class State(StrEnum):
    PASSED = "passed"
    PARTIAL = "partial"
    FAILED = "failed"
    NOT_ATTEMPTED = "not-attempted"
    STOPPED = "stopped"  # It met a limit or crashed; `cause` says which.
    MANUAL = "manual"  # It waits for the instructor's mark.
    UNGRADED = "could-not-be-graded"


@dataclass
class CellResult:
    """One graded cell. `points` is None where the state is MANUAL or UNGRADED."""

    grade_id: str
    exercise: str
    state: State
    points: float | None
    max_points: float
    feedback: str = ""
    # A key of tensortutor.checks.CAUSES or, where the state is STOPPED, of STOPS.
    cause: str | None = None
    hidden: str | None = None  # The kind of hidden case that failed.
    manual: bool = False  # The instructor marks this cell, even if it was left blank.
    title: str = ""  # As in `Exercise 3: Crop`.
    proved: bool = False  # The judge decided it, outside the student's process.
    disputed: bool = False  # The judge refused it, though it passed in that process.
    behaviour: str = ""  # The judge's fingerprint of a wrong answer's results on the public cases.


@dataclass
class Note:
    """A repair that was made, or something that happened during the run."""

    text: str
    repair: bool = False
    attention: bool = False  # The instructor should look at it.


@dataclass
class NotebookResult:
    name: str  # nbgrader's notebook id: the stem of the file in source/.
    status: Status
    cause: str | None = None  # Why it could not be graded.
    file: str | None = None  # The file that counted, relative to the submission's folder.
    other_attempts: list[str] = field(default_factory=list)
    cells: list[CellResult] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)  # Answer cells left as handed out.

    @property
    def points(self) -> float | None:
        if self.status is Status.UNGRADED:
            return None
        return sum(cell.points or 0.0 for cell in self.cells)

    @property
    def max_points(self) -> float:
        return sum(cell.max_points for cell in self.cells)


@dataclass
class Result:
    """One submission. Points are automatic ones: manual marks and penalties are the gradebook's."""

    assignment: str
    student: str
    notebooks: list[NotebookResult]
    notes: list[Note] = field(default_factory=list)
    other_attempts: list[str] = field(default_factory=list)  # Kept outside the graded folder.
    machine_fault: bool = False  # The cause lies with the grading machine; the next run retries.
    # What it was made from: digests of the student's files and of the instructor's, and the
    # version with any limits that were met. Release 1 stored one hash of all three in the last.
    work: str = ""
    tests: str = ""
    fingerprint: str = ""

    @property
    def status(self) -> Status:
        failed = any(notebook.status is Status.UNGRADED for notebook in self.notebooks)
        return Status.UNGRADED if failed else Status.GRADED

    @property
    def cause(self) -> str | None:
        causes = [n.cause for n in self.notebooks if n.status is Status.UNGRADED and n.cause]
        return " ".join(dict.fromkeys(causes)) or None

    @property
    def points(self) -> float | None:
        """None, never zero, if any notebook could not be graded."""
        if self.status is Status.UNGRADED:
            return None
        return sum(notebook.points or 0.0 for notebook in self.notebooks)

    @property
    def max_points(self) -> float:
        return sum(notebook.max_points for notebook in self.notebooks)

    @property
    def all_notes(self) -> list[Note]:
        return [*self.notes, *(note for notebook in self.notebooks for note in notebook.notes)]

    def to_json(self) -> str:
        summary = {"format": FORMAT, "status": self.status, "cause": self.cause}
        totals = {"points": self.points, "max_points": self.max_points}
        return json.dumps(summary | totals | vars(self), default=vars)

    @classmethod
    def from_json(cls, text: str) -> "Result":
        data = json.loads(text)
        if data["format"] > FORMAT:
            raise UserError("These results come from a newer Tensortutor. Upgrade to read them.")
        notebooks = [
            _build(
                NotebookResult,
                notebook,
                status=Status(notebook["status"]),
                cells=[_build(CellResult, c, state=State(c["state"])) for c in notebook["cells"]],
                notes=[_build(Note, note) for note in notebook["notes"]],
            )
            for notebook in data["notebooks"]
        ]
        return _build(
            cls, data, notebooks=notebooks, notes=[_build(Note, n) for n in data["notes"]]
        )


def _build(kind: Any, data: dict[str, Any], **parts: Any) -> Any:
    return kind(**{f.name: data[f.name] for f in fields(kind) if f.name in data} | parts)
