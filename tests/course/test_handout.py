import io
import os
import re
import site
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from command_support import run, write
from course_support import HIDDEN_TEST, QUIZ, RIGHT, answered, make_zip, read

from grader import paths
from grader.authoring.source import read_chapter
from grader.course.store.folder import open_course

INDEXING = "02_indexing"


def contents(data):
    """Every file of a zip, and of the wheels in it."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    for name in [name for name in files if name.endswith(".whl")]:
        files |= contents(files.pop(name))
    return files


def test_the_whole_course_can_be_handed_out_and_holds_no_secret(tmp_path):
    course, out = tmp_path / "everything", tmp_path / "handout.zip"
    run("course", "init", course)
    run("course", "handout", course, "--out", out)
    files, opened = contents(out.read_bytes()), open_course(course)
    chapters = [path.stem for path in paths.chapter_notebooks(paths.SOLUTIONS)]
    with opened.gradebook() as gradebook:
        assert sorted(a.name for a in gradebook.assignments if a.max_score) == chapters
    for name in chapters:
        released = (course / "release" / name / f"{name}.ipynb").read_bytes()
        assert files[f"everything/notebooks/{name}.ipynb"] == released
        assert files[f"grader/data/notebooks/{name}.ipynb"] == released
        assert b"BEGIN SOLUTION" not in released and not re.search(
            rb"(?<!\w)hidden=|\\nhidden=", released
        )
    assert not [name for name in files if "solutions" in name]
    assert not any(opened.hidden_seed.encode() in content for content in files.values())


def wrong_answer():
    return read_chapter(paths.SOLUTIONS / INDEXING).exercises[0].wrongs[0].source


@pytest.mark.parametrize(
    ("name", "content", "found"),
    [
        ("mine.py", lambda _: "def double(x):\n  # mine\n  return 2*x\n", "answer double-answer"),
        ("notes.txt", lambda _: f"Remember:\n{HIDDEN_TEST}", "hidden test double-check"),
        ("old.html", lambda _: f"<pre>{HIDDEN_TEST.replace('==', '<b>==</b>')}</pre>", "hidden"),
        ("data/all.zip", lambda _: make_zip(None, {"a.py": HIDDEN_TEST}), "hidden test"),
        ("draft.py", lambda _: "### BEGIN SOLUTION\npass", "BEGIN SOLUTION"),
        ("tried.py", lambda _: wrong_answer(), "sample answer"),
        ("env.sh", lambda course: f"SEED={open_course(course).hidden_seed}", "private seed"),
    ],
)
def test_a_secret_in_a_side_file_stops_the_handout(course, tmp_path, name, content, found):
    if name == "tried.py":
        run("course", "init", course, "--chapters", INDEXING)
    write(course / "source" / QUIZ / name, content(course))
    output = run("course", "handout", course, "--out", tmp_path / "h.zip", fails=True)
    assert name in output and found in output
    assert not (tmp_path / "h.zip").exists()


def test_a_leak_does_not_reach_an_exchange_that_already_has_the_chapter(course, tmp_path):
    run("course", "init", course, "--exchange", tmp_path / "exchange")
    run("course", "handout", course)
    write(course / "source" / QUIZ / "notes.txt", HIDDEN_TEST)
    run("course", "init", course)
    assert "hidden test" in run("course", "handout", course, fails=True)
    assert not list((tmp_path / "exchange").rglob("notes.txt"))


def test_an_answer_pasted_into_a_lesson_stops_the_handout(course, tmp_path):
    path = course / "source" / QUIZ / f"{QUIZ}.ipynb"
    notebook = read(path)
    notebook.cells.append(nbformat.v4.new_code_cell("def square(x):\n    return x * x"))
    nbformat.write(notebook, path)
    assert "square-answer" in run(
        "course", "handout", course, "--out", tmp_path / "h.zip", fails=True
    )


@pytest.mark.slow
def test_a_student_sets_up_with_one_command_and_gets_the_class_edition(course, tmp_path):
    write(
        course / "source" / "ps1" / "one.ipynb",
        (course / "source" / QUIZ / f"{QUIZ}.ipynb")
        .read_text()
        .replace("double", "twice")
        .replace("square", "power")
        .replace("why", "how"),
    )
    write(course / "source" / "ps1" / "table.csv", "1,2")
    run("course", "handout", course, "--out", tmp_path / "h.zip")
    zipfile.ZipFile(tmp_path / "h.zip").extractall(tmp_path / "laptop")
    home = tmp_path / "laptop" / "maths"
    # The new environment borrows this one's libraries, so that PyTorch need not be fetched.
    python = f"python{sys.version_info.major}.{sys.version_info.minor}"
    packages, ours = home / ".venv" / "lib" / python / "site-packages", site.getsitepackages()[0]
    write(packages / "libraries.pth", ours)
    for facts in Path(ours).glob("*.dist-info/METADATA"):
        if not facts.parent.name.startswith(("pip-", "tensortutor-")):
            write(packages / facts.relative_to(ours), facts.read_bytes())
    subprocess.run([sys.executable, "-m", "venv", home / ".venv"], check=True)

    def start(*arguments):
        done = subprocess.run(
            [sys.executable, "start.py", *arguments],
            cwd=home,
            env={**os.environ, "PIP_NO_INDEX": "1", "PYTHONPATH": ""},
            capture_output=True,
            text=True,
            timeout=900,
        )
        return done.stdout + done.stderr

    assert "Installing" in start("--version")
    shown = sorted(name for name in os.listdir(home / "work") if name != ".tensortutor.lock")
    assert shown == [f"{QUIZ}.ipynb", "README.md", "ps1"]
    assert (home / "work" / "ps1" / "table.csv").is_file()
    write(home / "work" / f"{QUIZ}.ipynb", answered(course, double=RIGHT["double"]))
    output = start("submit", f"work/{QUIZ}.ipynb", "--student", "bo")
    assert "square; why" in output and "Installing" not in output
    assert (home / "work" / "to-upload" / f"bo--{QUIZ}.ipynb").is_file()
    assert f"{QUIZ}: 1 of 2 pass" in start("score", f"work/{QUIZ}.ipynb")
    assert "holds no solutions" in start("course", "init", "cheat")
