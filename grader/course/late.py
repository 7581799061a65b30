"""Late penalties, through whichever plugin the course's configuration names."""

from __future__ import annotations

from typing import TYPE_CHECKING

from traitlets.config import LoggingConfigurable
from traitlets.utils.importstring import import_item

from grader.course.folder import QUIET, Course, inside

if TYPE_CHECKING:
    from nbgrader.api import SubmittedNotebook


class AssignLatePenalties(LoggingConfigurable):
    """What a late plugin sees as its parent: named and furnished like nbgrader's own step."""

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
    plugin_class = course.config.AssignLatePenalties.get(
        "plugin_class", "nbgrader.plugins.LateSubmissionPlugin"
    )
    with inside(course.root):
        if isinstance(plugin_class, str):
            plugin_class = import_item(plugin_class)
        plugin = plugin_class(parent=AssignLatePenalties(course, notebook))
        penalty = plugin.late_submission_penalty(notebook.student.id, notebook.score, seconds_late)
    return None if penalty is None else min(max(penalty, 0), notebook.score)
