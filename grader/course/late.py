"""The late policy, as an nbgrader plugin, and penalties from whichever plugin a course names."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from nbgrader.plugins import BasePlugin, LateSubmissionPlugin
from traitlets import Dict, Float, Type
from traitlets.config import LoggingConfigurable

from grader.course.folder import QUIET, Course, inside

if TYPE_CHECKING:
    from nbgrader.api import SubmittedNotebook

DAY = 24 * 3600
EVERY_ASSIGNMENT = "*"


class LatePolicy(BasePlugin):
    """Takes a share of the points earned for each day begun after the student's deadline."""

    grace_minutes = Float(0, help="Work that is no later than this is on time.").tag(config=True)
    percent_per_day = Float(0, help="The share lost per day begun.").tag(config=True)
    cap_percent = Float(100, help="The largest share that can be lost.").tag(config=True)
    extension_hours: Dict[str, dict[str, float]] = Dict(
        help="Extra time, as {student: {assignment or '*': hours}}."
    ).tag(config=True)

    def extension_seconds(self, student: str, assignment: str) -> float:
        granted = self.extension_hours.get(student, {})
        return round(3600 * granted.get(assignment, granted.get(EVERY_ASSIGNMENT, 0)))

    def seconds_late(self, student: str, assignment: str, seconds_past_due: float) -> float:
        """How late work counts as: zero within the student's extension and the grace period."""
        late = seconds_past_due - self.extension_seconds(student, assignment)
        return late if late > 60 * self.grace_minutes else 0

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float | None:
        assignment = getattr(self.parent, "assignment_id", EVERY_ASSIGNMENT)
        days = math.ceil(self.seconds_late(student_id, assignment, total_seconds_late) / DAY)
        percent = min(days * self.percent_per_day, self.cap_percent)
        return score * percent / 100 if percent else None


class AssignLatePenalties(LoggingConfigurable):
    """What a late plugin sees as its parent: named and furnished like nbgrader's own step."""

    plugin_class = Type(LateSubmissionPlugin, klass=BasePlugin).tag(config=True)

    def __init__(self, course: Course, notebook: SubmittedNotebook) -> None:
        super().__init__(config=course.config, log=QUIET)
        self.notebook_id = notebook.name
        self.assignment_id = notebook.assignment.name
        self.student_id = notebook.student.id
        self.db_url = course.directory.db_url


def penalty_for(course: Course, notebook: SubmittedNotebook) -> float | None:
    seconds_late = notebook.assignment.total_seconds_late
    if seconds_late <= 0:
        return None
    with inside(course.root):
        step = AssignLatePenalties(course, notebook)
        plugin = step.plugin_class(parent=step)
        penalty = plugin.late_submission_penalty(notebook.student.id, notebook.score, seconds_late)
    return None if penalty is None else min(max(penalty, 0), notebook.score)
