import os
import re
import shlex
import sqlite3
import stat
from datetime import datetime

import nbformat
import pytest
from command_support import run, write
from course_support import (
    HIDDEN_TEST,
    QUIZ,
    RIGHT,
    answered,
    exported,
    quiz,
    read,
    record_grading,
    set_grade,
)
from grading_support import check
from nbgrader.api import Gradebook

from grader.course.store.folder import open_course
from grader.folders import read_tree

DUE = datetime(2027, 1, 15, 11)


def due(course):
    with open_course(course).gradebook() as gradebook:
        return gradebook.find_assignment(QUIZ).duedate


def edit_source(course, change):
    path = course / "source" / QUIZ / f"{QUIZ}.ipynb"
    notebook = read(path)
    change(notebook.cells)
    nbformat.write(notebook, path)


def test_the_release_is_blank_and_the_gradebook_has_the_hidden_test(course):
    release = (course / "release" / QUIZ / f"{QUIZ}.ipynb").read_text()
    assert "YOUR CODE HERE" in release
    assert "2 * x" not in release and "-42" not in release
    with open_course(course).gradebook() as gradebook:
        assert HIDDEN_TEST in gradebook.find_source_cell("double-check", QUIZ, QUIZ).source
        assert gradebook.find_assignment(QUIZ).max_score == 10


def test_running_it_again_changes_nothing(course):
    record_grading(course, "bo")
    set_grade(course, "bo", "why-answer", manual_score=2)
    before = read_tree(course, ["lock"])
    output = run("course", "init", course)
    assert read_tree(course, ["lock"]) == before
    assert "due 2027-01-15 12:00 CET" in output and "10% a day" in output


def test_a_changed_option_keeps_the_instructors_own_settings(course):
    config = course / "nbgrader_config.py"
    text = config.read_text().replace("timeout = 600", "timeout = 45")
    config.write_text(text.replace("cap_percent = 30.0", "cap_percent = 30.0  # é, see syllabus"))
    run("course", "init", course, "--late-cap", "50%")
    settings = open_course(course).config
    assert (settings.Execute.timeout, settings.LatePolicy.percent_per_day) == (45, 10)
    assert "cap_percent = 50.0  # é, see syllabus\n" in config.read_text()


def test_a_plain_nbgrader_course_is_adopted(tmp_path):
    write(tmp_path / "c" / "nbgrader_config.py", 'c.CourseDirectory.course_id = "old"')
    write(tmp_path / "c" / "source" / "ps1" / "one.ipynb", nbformat.writes(quiz()))
    write(tmp_path / "c" / "source" / "ps1" / "data" / "table.csv", "1,2")
    run("course", "init", tmp_path / "c")
    course = open_course(tmp_path / "c")
    assert (course.directory.course_id, course.assignments()) == ("old", ["ps1"])
    assert sorted(read_tree(course.release("ps1"), [])) == ["data/table.csv", "one.ipynb"]


@pytest.mark.parametrize(
    ("typed", "utc"),
    [
        ("2027-07-01 23:59", datetime(2027, 7, 1, 21, 59)),
        ("2027-01-15", datetime(2027, 1, 15, 22, 59, 59)),
        ("2027-01-15 17:00 america/chicago", datetime(2027, 1, 15, 23)),
        ("2027-01-15T17:00+05:30", datetime(2027, 1, 15, 11, 30)),
        ("2027-01-15 17:00 -0800", datetime(2027, 1, 16, 1)),
        ("2027-01-15T17:00:00Z", datetime(2027, 1, 15, 17)),
        ("2027-01-15 17.30", datetime(2027, 1, 15, 16, 30)),
        ("2027-1-5 9:30", datetime(2027, 1, 5, 8, 30)),
        ("2027-01-15 +01:00", datetime(2027, 1, 15, 22, 59, 59)),
        ("2027-01-15-05:00", datetime(2027, 1, 16, 4, 59, 59)),
        ("2027-01-15 UTC", datetime(2027, 1, 15, 23, 59, 59)),
        ("20270115T1730Z", datetime(2027, 1, 15, 17, 30)),
        ("none", None),
    ],
)
def test_due_dates_are_stored_in_utc(course, typed, utc):
    run("course", "init", course, "--due", f"quiz={typed}")
    assert due(course) == utc


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--due", "13=01/02/2027", "year-month-day"),
        ("--due", "13=2027-01-15 17.5", "24-hour"),
        ("--due", "13=2027-01-15 17,30", "24-hour"),
        ("--due", "13=2027-01-15 17:30.5", "24-hour"),
        ("--due", "13=2027-01-15 11:00 pm", "24-hour"),
        ("--due", "13=2027-10-31 02:30", "clocks change"),
        ("--due", "13=2027-03-28 02:30", "clocks change"),
        ("--due", "99=2027-01-15", "no assignment '99'"),
        ("--due", "2027-01-15", "CHAPTER=DATE"),
        ("--timezone", "Mars/Base", "not a time zone"),
        ("--grace", "15", "unit"),
        ("--late-percent", "nan", "not a number"),
        ("--extend", "nobody:13=2d", "'nobody'"),
        ("--extend", "bo:13=2020-01-01", "due before"),
        ("--chapters", "77", "Choose from"),
        ("--seed", "abc", "guessed"),
    ],
)
def test_a_bad_option_names_its_cause_and_changes_nothing(course, option, value, cause):
    before = read_tree(course, [])
    assert cause in run("course", "init", course, "--late-cap", 99, option, value, fails=True)
    assert read_tree(course, []) == before


def test_the_course_cannot_be_inside_the_exchange(course):
    assert "of its own" in run("course", "init", course, "--exchange", course.parent, fails=True)


def test_a_date_needs_a_zone_from_somewhere(tmp_path, quiz_file):
    options = ("--add", quiz_file, "--due", "13=2027-01-15 12:00")
    assert "no time zone" in run("course", "init", tmp_path / "c", *options, fails=True)
    assert not (tmp_path / "c").exists()


@pytest.mark.parametrize(
    ("time", "extension", "score"),
    [
        ("2027-01-15 11:10:00 UTC", None, "8"),
        ("2027-01-15 11:10:01 UTC", None, "7.2"),
        ("2027-01-16 11:00:00 UTC", None, "7.2"),
        ("2027-01-16 11:00:01 UTC", None, "6.4"),
        ("2027-03-01 11:00:00 UTC", None, "5.6"),
        ("2027-01-17 11:05:00 UTC", "bo:13=2d", "8"),
        ("2027-01-17 12:00:00 UTC", "bo=2 days", "7.2"),
        ("2027-01-20 10:00:00 UTC", "bo@example.edu:quiz=2027-01-20 11:00", "8"),
        ("2027-01-16 10:00:00 UTC", "omar:13=2d", "7.2"),
    ],
)
def test_the_late_policy(course, time, extension, score):
    record_grading(course, "bo", time=time)
    if extension:
        run("course", "init", course, "--extend", extension)
    assert exported(course)["bo"]["score"] == score


def test_a_penalty_follows_a_later_manual_mark_and_a_later_due_date(course):
    record_grading(course, "bo", time="2027-01-16 10:00:00 UTC")
    set_grade(course, "bo", "why-answer", manual_score=2)
    assert exported(course)["bo"]["score"] == "9"
    run("course", "init", course, "--due", "13=2027-01-17")
    with open_course(course).gradebook() as gradebook:
        assert not gradebook.find_submission(QUIZ, "bo").late_submission_penalty


def test_tests_can_be_changed_added_and_removed_after_submissions(course):
    record_grading(course, "bo")
    set_grade(course, "bo", "why-answer", manual_score=1.5, comment="Nearly.")

    def correct(cells):
        cells[3].source = cells[3].source.replace("-42", "-(42)")
        cells[6] = nbformat.from_dict(
            check("square-check-2", "assert square(-1) == 1") | {"id": "new"}
        )

    edit_source(course, correct)
    assert "regrade" in run("course", "init", course)
    with open_course(course).gradebook() as gradebook:
        assert "-(42)" in gradebook.find_source_cell("double-check", QUIZ, QUIZ).source
        notebook = gradebook.find_submission_notebook(QUIZ, QUIZ, "bo")
        marks = {grade.name: grade.manual_score for grade in notebook.grades}
        assert marks == {"double-check": None, "square-check-2": None, "why-answer": 1.5}
        assert gradebook.find_comment("why-answer", QUIZ, QUIZ, "bo").comment == "Nearly."
        assert notebook.max_score == 7
    assert "square(-1)" in (course / "release" / QUIZ / f"{QUIZ}.ipynb").read_text()


def remove_the_marked_cell(cells):
    cells[3].metadata.nbgrader.points = 1
    del cells[-1]


def leave_a_region_open(cells):
    cells[3].source = cells[3].source.replace("### END HIDDEN TESTS", "")


@pytest.mark.parametrize(
    ("change", "cause"),
    [(remove_the_marked_cell, "you have marked"), (leave_a_region_open, "No end hidden tests")],
)
def test_a_correction_that_cannot_be_made_loses_nothing(course, change, cause):
    record_grading(course, "bo")
    set_grade(course, "bo", "why-answer", manual_score=1.5)
    release = read_tree(course / "release", [])
    source = (course / "source" / QUIZ / f"{QUIZ}.ipynb").read_bytes()
    edit_source(course, change)
    assert cause in run("course", "init", course, fails=True)
    assert read_tree(course / "release", []) == release
    write(course / "source" / QUIZ / f"{QUIZ}.ipynb", source)
    assert [exported(course)["bo"][name] for name in ("score", "max_score")] == ["9.5", "10"]


def test_an_edited_source_is_kept(course):
    run("course", "init", course, "--chapters", "2")
    chapter = course / "source" / "02_indexing" / "02_indexing.ipynb"
    edited = chapter.read_text().replace("# Indexing", "# Our indexing")
    chapter.write_text(edited)
    assert "left as it is" in run("course", "init", course, "--chapters", "indexing")
    assert chapter.read_text() == edited


@pytest.mark.skipif(os.name != "posix", reason="Unix permissions")
@pytest.mark.parametrize("mode", [0o755, 0o2775])
def test_the_seed_is_open_to_those_who_may_change_the_course(tmp_path, quiz_file, mode):
    (course := tmp_path / "c").mkdir()
    course.chmod(mode)
    umask = os.umask(0o022)
    try:
        run("course", "init", course, "--add", quiz_file)
    finally:
        os.umask(umask)
    private = stat.S_IMODE((course / ".tensortutor").stat().st_mode)
    assert private == (0o2770 if mode & stat.S_IWGRP else 0o700)
    assert (course / "gradebook.db").stat().st_mode & stat.S_IWGRP == mode & stat.S_IWGRP


@pytest.mark.slow
@pytest.mark.parametrize("name", ["week [1]", "c++"])
def test_the_advice_works_for_an_assignment_whose_name_nbgrader_misreads(tmp_path, name):
    def follow(advice):
        return run(*shlex.split(re.search(r"Next: tensortutor (.*)", advice)[1]))

    course = tmp_path / "c"
    write(course / "source" / name / f"{name}.ipynb", nbformat.writes(quiz()))
    write(course / "submitted" / "al" / name / "work.pdf", "%PDF")
    assert "`tensortutor course init`" in run("course", "grade", course, fails=True)
    run("course", "init", course, "--exchange", tmp_path / "exchange")
    assert ("as a zip" in run("course", "handout", course, fails="+" in name)) == ("+" in name)
    write(tmp_path / "in" / "al" / "x.ipynb", answered(course, name, **RIGHT))
    follow(run("course", "collect", course, name, tmp_path / "in"))
    assert exported(course, name, "--unmarked", "zero")["al"]["score"] == "8"
    write(course / "submitted" / "al" / name / "submission_secret.txt", "a secret")
    write(course / "submitted" / "al" / name / "timestamp.txt", "2027-01-01 09:00:00 UTC")
    run("course", "grade", course)
    assert "as a zip" in run(
        "course", "feedback", course, "--release", "--unmarked", "zero", fails=True
    )
    follow(run("course", "mark", course, name, "al", "--attempt", 1))


def test_a_new_gradebook_has_the_version_that_nbgrader_gives_its_own(course, tmp_path):
    Gradebook(f"sqlite:///{tmp_path}/stock.db").close()
    ours, stock = (
        sqlite3.connect(path).execute("SELECT * FROM alembic_version").fetchall()
        for path in (course / "gradebook.db", tmp_path / "stock.db")
    )
    assert ours == stock != []
