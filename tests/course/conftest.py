import shutil
import time
from datetime import datetime

import nbformat
import pytest
from command_support import run, write
from course_support import QUIZ, ROSTER, quiz

from grader.course.formats import dates


def pytest_itemcollected(item):
    # nbgrader's own add_submission gives this warning under SQLAlchemy 2.
    item.add_marker(pytest.mark.filterwarnings("ignore:Object of type <Submitted"))


@pytest.fixture(autouse=True)
def own_jupyter_folders(tmp_path, monkeypatch):
    """The exchange keeps a cache there, and nbgrader reads settings from there."""
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter-data"))
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "jupyter-config"))


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Commands run in this process start 13 days before the quiz is due. Call it to move them."""

    def move_to(utc):
        ahead = datetime.fromisoformat(f"{utc}Z").timestamp() - time.time() if utc else 0
        monkeypatch.setattr(dates, "system_clock", lambda: time.time() + ahead)

    move_to("2027-01-02 12:00")
    return move_to


@pytest.fixture(scope="session")
def quiz_file(tmp_path_factory):
    return write(tmp_path_factory.mktemp("quiz") / f"{QUIZ}.ipynb", nbformat.writes(quiz()))


@pytest.fixture(scope="session")
def pristine_course(tmp_path_factory, quiz_file):
    folder = tmp_path_factory.mktemp("pristine")
    run(
        *("course", "init", folder / "maths", "--add", quiz_file),
        *("--roster", write(folder / "roster.csv", ROSTER), "--timezone", "Europe/Berlin"),
        *("--due", "13=2027-01-15 12:00", "--grace", "10m", "--late-percent", 10, "--late-cap", 30),
    )
    return folder / "maths"


@pytest.fixture
def course(tmp_path, pristine_course):
    """Four students and the quiz, due at 11:00 UTC on 2027-01-15, at 10% a day up to 30%."""
    return shutil.copytree(pristine_course, tmp_path / "maths")
