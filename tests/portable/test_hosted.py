"""A portable notebook, uploaded alone."""

import os
import zipfile

import nbformat
import pytest
from command_support import run, write
from course_support import QUIZ, quiz, read
from wheel_support import publish, use_only

from grader import paths

pytestmark = pytest.mark.slow


def code_of(path):
    return {cell.id: cell.source for cell in read(path).cells if cell.cell_type == "code"}


def test_run_all_reaches_the_end_and_every_part_of_the_tutor_works(portable, hosted):
    cells = code_of(portable / "02_indexing.ipynb")
    with hosted() as host:
        for module in ("tensortutor", "nbgrader"):
            assert host.run(f"import {module}") == (False, "ModuleNotFoundError")
        assert host.run("import IPython; print(IPython.__version__)") == (True, "7.34.0\n")
        host.run(cells["portable-loader"])
        assert (
            host.run("print('cpp' in get_ipython().magics_manager.magics['cell'])")[1] == "True\n"
        )
        shown = {}
        for name, source in cells.items():
            goes_on, shown[name] = host.run(source)
            assert goes_on, f"{name}: {shown[name]}"
        assert "not attempted yet" in shown["last_column-check"]
        assert shown["progress"].startswith("0 of 18")
        everything = "\n".join(shown.values())
        for part in ("IndexError", "Cause:", "dim 1 →", "Explorer, at", "It is waiting for"):
            assert part in everything

        saved = "with IPython.utils.capture.capture_output() as c: tensortutor.explore.broadcast()"
        kinds = host.run(f"{saved}\nprint(*c.outputs[-1].data)")[1]
        assert kinds == "text/html\n", "a picture must outlive the explorer's widget"

        host.run(cells["portable-loader"])
        for answer, verdict in (("x[-1]", "✗"), ("x[:, -1]", "✓")):
            host.run(f"def last_column(x):\n    return {answer}")
            goes_on, text = host.run(cells["last_column-check"])
            assert goes_on and text.startswith(verdict)
        assert not host.run("torch.ones(2) + torch.ones(3)")[0], "a learner's own error must stop"

        simulated = "with tensortutor.devices.simulate(): print(torch.ones(1).cuda())"
        assert "cuda:0" in host.run(simulated)[1]
        goes_on, text = host.run("%%cpp\nstd::cout << torch::ones({2, 3}).sum().item<float>();")
        if "MachineFault" not in text or os.environ.get("CI"):
            assert goes_on and text.endswith("6")


def test_under_nbgrader_an_unanswered_exercise_still_shows_an_error(portable, hosted):
    cells = code_of(portable / "02_indexing.ipynb")
    with hosted(NBGRADER_EXECUTION="autograde", PYTHONPATH=str(paths.NOTEBOOKS.parent)) as host:
        for name in ("portable-loader", "setup", "last_column-answer"):
            assert host.run(cells[name])[0]
        assert host.run(cells["last_column-check"]) == (False, "NotAttempted")


def test_a_missing_library_is_added_and_none_is_replaced(portable, hosted, tmp_path, monkeypatch):
    loader, index = code_of(portable / "12_translation.ipynb")["portable-loader"], tmp_path / "pypi"
    use_only(index, monkeypatch)
    with hosted() as host:
        goes_on, text = host.run(loader)
        assert goes_on and "Cells that need sacrebleu will fail" in text
        publish(index, "backcall", "99")
        publish(index, "sacrebleu", "1", ["backcall"])
        publish(index, "sacrebleu", "2", ["backcall>=99"])
        assert "fail" not in host.run(loader)[1]
        assert host.run("%run -m sacrebleu") == (True, "1\n")
        assert "written for PyTorch 99.0" in host.run(loader.replace("(2, 10)", "(99, 0)"))[1]


def test_a_handouts_notebook_brings_its_side_files(hosted, tmp_path):
    course, out = tmp_path / "maths", tmp_path / "handout.zip"
    run(
        "course",
        "init",
        course,
        "--add",
        write(tmp_path / f"{QUIZ}.ipynb", nbformat.writes(quiz())),
    )
    write(course / "source" / QUIZ / "data" / "table.csv", "1,2")
    write(course / "source" / QUIZ / "notes.txt", "handed out")
    run("course", "handout", course, "--out", out, "--portable")
    notebook = zipfile.ZipFile(out).extract(f"maths/{QUIZ}/{QUIZ}.ipynb", tmp_path / "download")
    edited = write(tmp_path / "content" / "notes.txt", "mine")
    with hosted() as host:
        assert all(host.run(source)[0] for source in code_of(notebook).values())
    assert (tmp_path / "content" / "data" / "table.csv").read_text() == "1,2"
    assert edited.read_text() == "mine"
