"""Grading one submission: a function from files to a result."""

from dataclasses import dataclass, field
from pathlib import Path

from grader.grading.results import Result
from grader.grading.settings import Settings


@dataclass
class Graded:
    result: Result
    files: dict[str, bytes] = field(
        default_factory=dict
    )  # Executed notebooks, and what they wrote.


def grade_submission(
    submission: Path, source: Path, settings: Settings | None = None, student: str = ""
) -> Graded:
    """Grade the folder `submission` against the folder `source` (a course's source/ASSIGNMENT).

    It needs no gradebook, changes neither folder, and reports a bad submission in the result.
    """
    raise NotImplementedError
