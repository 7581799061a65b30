"""The files of a Gradescope autograder for one assignment."""

import json
from dataclasses import asdict

from grader.course import edition
from grader.course.folder import Course
from grader.course.records import FORMAT
from grader.course.releasing import source_files
from grader.grading.settings import Settings


def autograder_files(
    course: Course, assignment: str, settings: Settings, visibility: str
) -> dict[str, bytes]:
    wheel_name, wheel = edition.wheel(edition.edition_files({}))
    about = {
        "format": FORMAT,
        "assignment": assignment,
        "visibility": visibility,
        # The folders and variables of this machine mean nothing on Gradescope's.
        "settings": asdict(settings) | {"readable": [], "private": [], "environment": {}},
    }
    sources = source_files(course, assignment)
    return {
        "setup.sh": edition.script("setup.sh"),
        "run_autograder": edition.script("run_autograder"),
        "autograder.json": json.dumps(about, indent=1).encode(),
        "constraints.txt": edition.pins("torch", "numpy", "ipython", "nbgrader"),
        wheel_name: wheel,
        **{f"{assignment}/{path}": content for path, content in sources.items()},
    }
