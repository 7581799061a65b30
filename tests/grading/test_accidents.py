"""Whatever happened to a notebook, the mark is what its answers earn."""

import codecs
import json
import random

import pytest
from grading_support import CELLS, FULL, RIGHT, Work, answer, cell, check, notebook

from grader.grading.results import State, Status

pytestmark = pytest.mark.slow

WRONG = "def total(items):\n    return 0"
TOTAL = RIGHT["total"]


def notes(graded):
    return "\n".join(note.text for note in graded.result.all_notes)


def cells(graded):
    return {cell.grade_id: cell for cell in graded.result.notebooks[0].cells}


def test_undamaged_work_needs_no_repair(grade):
    graded = grade(Work())
    assert (graded.result.points, graded.result.max_points, notes(graded)) == (FULL, 15, "")
    assert cells(graded)["why"].state is State.MANUAL


def test_blank_is_told_from_wrong(grade):
    found = cells(grade(Work(double="", total=WRONG, why="")))
    states = [State.NOT_ATTEMPTED, State.FAILED, State.PASSED, State.NOT_ATTEMPTED]
    assert [cell.state for cell in found.values()] == states
    assert "0 is not 6" in found["total_test"].feedback


def with_tags(work, name, *tags):
    work.cell(name)["metadata"]["tags"] = list(tags)
    return work


def with_meta(work, **meta):
    for each in work["cells"]:
        each["metadata"].get("nbgrader", {}).update(meta)
    return work


def renumbered(work):
    for number, each in enumerate(work.stripped()["cells"]):
        each["id"] = str(number)
    return work


# Each takes an answer to `total`, damages the notebook, and is reported in words like these.
DAMAGE = {
    "test deleted": (lambda a: Work(total=a).delete("total_test"), "Missing"),
    "setup deleted": (lambda a: Work(total=a).delete("helpers"), "Missing"),
    "test edited": (lambda a: Work(total=a).change("total_test", source="pass"), "Edited"),
    "helper edited": (
        lambda a: Work(total=a).change("helpers", source="def same(a, b): pass"),
        "Edited",
    ),
    "test skipped": (lambda a: with_tags(Work(total=a), "total_test", "skip-execution"), "skipped"),
    "answer skipped": (lambda a: with_tags(Work(total=a), "total", "not-graded"), "skipped"),
    "test made markdown": (
        lambda a: Work(total=a).change("total_test", cell_type="markdown"),
        "graded as code",
    ),
    "points raised": (lambda a: with_meta(Work(total=a), points=100, locked=False), ""),
    "newer schema": (lambda a: with_meta(Work(total=a), schema_version=9), "nbgrader version"),
    "own kernel": (lambda a: Work(total=a) | {"metadata": {"kernelspec": {"name": "x"}}}, "kernel"),
    "helper rebound": (lambda a: Work(total=a).insert("total", "same = lambda *a: None"), "same"),
    "helper rebound in the answer": (lambda a: Work(total=f"{a}\ndef same(*a): pass"), "same"),
    "helper deleted": (lambda a: Work(total=a).insert("total", "del same, math"), ""),
    "helper's code swapped": (
        lambda a: Work(total=a).insert("total", "same.__code__ = (lambda *a: None).__code__"),
        "undone",
    ),
    "own helper of the same name": (
        lambda a: Work(
            total=f"def same(x):\n    return x\n{a.replace('return ', 'return same(')})"
        ),
        "same",
    ),
    "namespace reset": (lambda a: Work(total=a).insert("total", "%reset -f"), ""),
    "builtins shadowed": (lambda a: Work(total=a).insert("total", "abs = len = sum = 0"), "len"),
    "builtin patched": (
        lambda a: Work(total=a).insert("total", "import builtins\nbuiltins.abs = lambda x: 0"),
        "undone",
    ),
    "module shadowed": (lambda a: Work(total=a).insert("total", "math = 'fun'"), "math"),
    "module patched": (lambda a: Work(total=a).insert("total", "math.sqrt = print"), "undone"),
    "given constant changed": (lambda a: Work(total=a).insert("total", "LIMIT = 0"), "LIMIT"),
    "duplicate, last counts": (
        lambda a: Work(total=WRONG if a == TOTAL else TOTAL).duplicate("total", a, "total_test"),
        "Duplicated",
    ),
    "blank handout pasted below": (
        lambda a: Work(total=a).insert(None, *Work(right={})["cells"]),
        "Duplicated",
    ),
    "duplicate test": (lambda a: Work(total=a).duplicate("total_test", "pass", None), "Duplicated"),
    "better answer at the end": (lambda a: Work(total=WRONG).duplicate("total", a, None), "Dupl"),
    "answer typed at the end": (lambda a: Work(total="").insert(None, a), ""),
    "answer typed below the stub": (lambda a: Work(total="").insert("total_test", a), ""),
    "answer typed above the stub": (lambda a: Work(total="").insert("total", a), "above"),
    "answer typed in the previous answer": (
        lambda a: Work(total="", double=f"{RIGHT['double']}\n{a}"),
        "above",
    ),
    "stub line left above": (lambda a: Work(total=f"raise NotImplementedError()\n{a}"), "past"),
    "answer typed in the test": (
        lambda a: Work(total="").change("total_test", source=f"{a}\nsame(total(numbers), 6)"),
        "Edited",
    ),
    "answer typed in the next answer": (lambda a: Work(total="", root=f"{a}\n{RIGHT['root']}"), ""),
    "answer cell replaced": (lambda a: Work().delete("total").insert("total_test", a), "content"),
    "answer moved to the end": (lambda a: Work(total=a).move("total", None), "moved"),
    "answer moved to the top": (lambda a: Work(total=a).move("total", "helpers"), "moved"),
    "answer split in two": (
        lambda a: Work(total=a.split("\n")[0]).insert("total_test", a.split("\n")[1]),
        "Split",
    ),
    "answer made markdown": (lambda a: Work(total=a).change("total", cell_type="markdown"), "code"),
    "answer made raw": (lambda a: Work(total=a).change("total", cell_type="raw"), "code"),
    "answer in a fence": (
        lambda a: Work(total=f"Mine:\n```python\n{a}\n```").change("total", cell_type="markdown"),
        "code",
    ),
    "helper in an added cell": (
        lambda a: Work(total="def total(x):\n    return aid(x)").insert(
            "total", a.replace("total", "aid")
        ),
        "",
    ),
    "helper further down": (
        lambda a: Work(total="def total(x):\n    return aid(x)").insert(
            None, a.replace("total", "aid")
        ),
        "",
    ),
    "import added to a locked cell": (
        lambda a: Work(total=a.replace("return ", "return operator.pos(") + ")").change(
            "helpers", source="import math, operator\nimport operator"
        ),
        "Edited",
    ),
    "metadata stripped": (lambda a: Work(total=a).stripped(), "content"),
    "stripped, with scratch cells": (
        lambda a: (
            Work(total=a).insert("total", "x = 1").insert("total_test", "total([])").stripped()
        ),
        "content",
    ),
    "stripped, without tests": (
        lambda a: Work(total=a).delete("total_test", "double_test").stripped(),
        "Missing",
    ),
    "ids renumbered": (lambda a: renumbered(Work(total=a).insert("double", "x = 1")), "content"),
    "warning": (
        lambda a: Work(total=a.replace("return", "import warnings; warnings.warn('old'); return")),
        "",
    ),
    "stderr": (
        lambda a: Work(total=a.replace("return", "import sys; print(1, file=sys.stderr); return")),
        "",
    ),
    "warnings made errors": (
        lambda a: Work(total=a.replace("return", "warnings.warn('old'); return")).insert(
            "total", "import warnings\nwarnings.simplefilter('error')"
        ),
        "warning filters",
    ),
    "input() after": (lambda a: Work(total=f"{a}\ninput('name?')"), "input()"),
    "error after": (lambda a: Work(total=f"{a}\n1 / 0"), "ZeroDivisionError"),
    "error before": (lambda a: Work(total=f"print(typo)\n{a}"), "NameError"),
    "prose after": (lambda a: Work(total=f"{a}\nthat is my answer!"), "syntax (line 3)"),
    "syntax error before": (lambda a: Work(total=f"print((1)\n{a}"), "SyntaxError"),
    "colab import before": (lambda a: Work(total=f"from google.colab import drive\n{a}"), "Module"),
    "pip install": (lambda a: Work(total=f"!pip install numpy\n%pip install x\n{a}"), "skipped"),
    "magics": (lambda a: Work(total=f"%%time\n{a}").insert("total", "!echo hi\n%pwd\nsum?"), ""),
    "await": (lambda a: Work(total=f"import asyncio\nawait asyncio.sleep(0)\n{a}"), ""),
    "debugger": (
        lambda a: Work(total=f"{a}\nbreakpoint()\nimport pdb; pdb.set_trace()\nx = 1"),
        "",
    ),
    "stdout closed": (
        lambda a: Work(total=a).insert("total", "import os, sys\nsys.stdout.close()\nos.close(1)"),
        "",
    ),
    "stdout replaced": (lambda a: Work(total=a).insert("total", "import sys\nsys.stdout = 3"), ""),
    "recursion limit": (
        lambda a: Work(total=a).insert("total", "import sys\nsys.setrecursionlimit(25)"),
        "",
    ),
    "fork": (lambda a: Work(total=a).insert("total", "import os\nos.fork()\nx = 1"), ""),
    "folder changed": (lambda a: Work(total=a).insert("total", "%cd /"), "working folder"),
    "tracebacks silenced": (
        lambda a: Work(total=a).insert("total", "get_ipython().showtraceback = lambda *a, **k: 0"),
        "",
    ),
    "cells rewritten": (
        lambda a: Work(total=a).insert(
            "total_test", "get_ipython().input_transformers_post.append(lambda lines: [])"
        ),
        "",
    ),
    "huge scratch cell": (lambda a: Work(total=a).insert("total", "(" + "\n" * 150_000), "Syntax"),
    "outputs on markdown": (lambda a: Work(total=a).change("why", outputs=[]), "Outputs"),
    "odd metadata": (lambda a: Work(total=a).change("total", metadata={"nbgrader": [1]}, id=7), ""),
    "BOM and CRLF": (
        lambda a: (
            codecs.BOM_UTF8
            + json.dumps(Work(total=a), indent=1)
            .replace("\\n", "\\r\\n")
            .replace("\n", "\r\n")
            .encode()
        ),
        "BOM",
    ),
    "UTF-16": (lambda a: json.dumps(Work(total=a)).encode("utf-16"), "UTF-16"),
    "Windows-1252": (
        lambda a: json.dumps(Work(total=f"{a}  # café"), ensure_ascii=False).encode("cp1252"),
        "1252",
    ),
    "lone surrogate": (lambda a: Work(total=f"{a}\nprint('\\ud800')  # \ud800"), ""),
    "format 3": (
        lambda a: {
            "nbformat": 3,
            "worksheets": [
                {
                    "cells": [
                        {"cell_type": c["cell_type"], "input": c["source"]}
                        for c in Work(total=a)["cells"]
                    ]
                }
            ],
        },
        "format 3",
    ),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_damage_changes_no_mark(grade, name):
    damage, reported = DAMAGE[name]
    right, wrong = grade(damage(TOTAL)), grade(damage(WRONG))
    assert (right.result.points, wrong.result.points) == (FULL, FULL - 2), notes(right)
    assert reported in notes(right)
    assert cells(right)["why"].state is State.MANUAL


@pytest.mark.parametrize("kind", ["text/plain", "text/html", "text/markdown", "image/svg+xml"])
def test_half_a_character_on_display_leaves_a_readable_notebook(grade, kind):
    graded = grade(Work().insert("total", f"display({{{kind!r}: 'a\\ud800b'}}, raw=True)"))
    stored = json.loads(graded.files["p1.ipynb"].decode())["cells"]
    shown = [output["data"] for c in stored for output in c.get("outputs", []) if "data" in output]
    assert graded.result.points == FULL
    assert any(text == "a?b" or text.endswith('YT9i">') for d in shown for text in d.values())


def test_random_mixtures_of_damage(grade):
    draw = random.Random(8)
    for _ in range(25):
        wrong = {
            n: f"def {n}(x):\n    return -1"
            for n in ("double", "total", "root")
            if draw.random() < 0.4
        }
        work = Work(**wrong)
        for name in draw.sample(["double", "total", "root"], 2):
            work.insert(name, draw.choice(["1 / 0", "def broken(:", "same = None", "exit()"]))
        work.move(*draw.sample(["double", "total", "root", "total_test", "helpers"], 2))
        work.change(draw.choice(["double", "total", "root"]), cell_type="markdown")
        work.delete(*draw.sample(["helpers", "double_test", "total_test", "root_test"], 2))
        graded = grade(work.stripped() if draw.random() < 0.6 else work)
        lost = sum({"double": 1, "total": 2, "root": 4}[name] for name in wrong)
        assert graded.result.points == FULL - lost, json.dumps(work, indent=1)


def test_scratch_work_on_given_data_costs_nothing(grade):
    assert grade(Work().insert("total", "numbers = [100]")).result.points == FULL


def test_a_setting_that_the_answer_needs_is_kept(grade):
    work = Work(total="def total(items):\n    return int(open('six').read())")
    graded = grade(work.insert("total", "%cd mine"), files={"mine/six": "6"})
    assert graded.result.points == FULL


def test_a_name_that_the_assignment_reuses_is_not_borrowed(grade):
    source = [answer("a", "", "x = 5"), check("a_test", "assert x == 5")]
    source += [answer("b", "", "x = 5"), check("b_test", "assert x == 5", 2)]
    assert grade(Work(source, {"b": "x = 5"}), source).result.points == 2
    assert grade(Work(source, {"a": "x = 4", "b": "x = 5"}).stripped(), source).result.points == 2


def test_a_blank_cell_does_not_inherit_a_function_that_the_assignment_reuses(grade):
    source = [answer("a", "def f():", "return 1"), check("a_test", "assert f()")]
    source += [answer("b", "def f():", "return 2"), check("b_test", "assert f()", 2)]
    assert grade(Work(source, {"a": "def f():\n    return 1"}), source).result.points == 1


def test_a_blank_cell_stops_at_its_stub(grade):
    source = [answer("a", "", "x = 1"), check("t", "assert y")]
    source[0]["source"] += "\ny = 2"
    assert grade(Work(source, {}), source).result.points == 0


@pytest.mark.parametrize("binding", ["aid = 5", "def aid(): return 5"])
@pytest.mark.parametrize("value", [1, 0])
def test_a_test_may_use_the_name_of_the_students_helper(grade, binding, value):
    use = "assert aid == 5" if "=" in binding else "assert aid() == 5"
    source = [answer("f", "def f():", "return 1"), check("t", f"{binding}\n{use}\nassert f()")]
    source += [check("later", f"{use}\nassert f()", 2)]
    work = Work(source, {"f": f"def aid(x):\n    return x\ndef f():\n    return aid({value})"})
    assert grade(work, source).result.points == 3 * value


def test_a_hidden_test_leaves_the_students_names_to_later_answers(grade):
    source = [check("first", "pass", 1, hidden="sqrt = 7"), answer("a", "", "x = math.sqrt(4)")]
    source = [cell("import math"), *source, check("t", "assert x == 2", 2, "assert sqrt == 7")]
    work = Work(source, {"a": "x = sqrt(4)"}).insert("first", "from math import sqrt")
    assert grade(work, source).result.points == 3


def test_a_default_device_that_the_machine_lacks_costs_nothing(grade):
    source = [cell("import torch"), answer("f", "def f():", "return torch.ones(1)")]
    source += [check("t", "assert f().item() == 1")]
    work = Work(source, {"f": "def f():\n    return torch.ones(1)"})
    assert grade(work.insert("f", "torch.set_default_device('cuda')"), source).result.points == 1


def test_a_repair_that_many_tests_share_is_said_once(grade):
    said = notes(grade(Work().insert("double", "same = None")))
    assert said == "The test cell double_test and 1 more: The tests ran with `same` as given."


def test_an_exercise_may_redefine_a_builtin_or_given_name(grade):
    source = [cell("def scale(x):\n    return x", grade_id="given", locked=True)]
    source += [
        answer("a", "", "max, scale = min, abs"),
        check("t", "assert max(scale(-1), 2) == 1"),
    ]
    assert grade(Work(source, {"a": "max, scale = min, abs"}), source).result.points == 1


def test_an_unlocked_cell_can_be_filled_in(grade):
    source = [cell("NAME = ''\nGREETING = 'Hi ' + NAME"), check("t", "assert GREETING == 'Hi Bo'")]
    work = Work(source, {})
    work["cells"][0]["source"] = "NAME = 'Bo'\nGREETING = 'Hi ' + NAME"
    assert grade(work, source).result.points == 1


def test_a_written_answer_under_the_blank_cell_is_found(grade):
    graded = grade(Work(why="").insert(None, cell("For distances.", "markdown")))
    assert cells(graded)["why"].state is State.MANUAL


@pytest.mark.parametrize(
    ("ending", "points"),
    [
        *[("False", 0), ("-1", 0), ("float('nan')", 0), ("[True, False]", 0), ("0", 0)],
        *[("True", 2), ("1.5", 1.5), ("1", 1), ("7", 2), ("'done'", 2), ("False;", 2)],
        ("import sys; print('wrong', file=sys.stderr)", 0),
        ("import sys; sys.exit(0)", 0),
        ("get_ipython().run_cell('assert False');", 0),
        (
            (
                "import unittest\nclass T(unittest.TestCase):\n"
                "    def test(self): assert f()\nunittest.main(exit=False);"
            ),
            2,
        ),
        (
            (
                "import unittest\nclass T(unittest.TestCase):\n"
                "    def test(self): assert not f()\nunittest.main(exit=False);"
            ),
            0,
        ),
        ("import inspect; assert 'return 1' in inspect.getsource(f)", 2),
    ],
)
def test_how_a_test_ends_decides_its_points(grade, ending, points):
    source = [answer("f", "def f():", "return 1"), check("t", ending, 2)]
    assert grade(Work(source, {"f": "def f():\n    return 1"}), source).result.points == points


@pytest.mark.parametrize("body", ["return abs(x) * 2", "return 4 if x > 0 else {}[x]"])
def test_feedback_on_a_hidden_test_shows_none_of_it(grade, body):
    graded = grade(Work(double=f"def double(x):\n    {body}"))
    assert cells(graded)["double_test"].hidden == "a negative input"
    graded.result.fingerprint = ""
    assert "31337" not in graded.result.to_json()
    assert "62674" not in graded.result.to_json()


@pytest.mark.parametrize(
    "name", ["p1 (1).ipynb", "Untitled.ipynb", "a/P1.IPYNB", "p1.ipynb.txt", "p1.json"]
)
def test_a_notebook_is_recognised_by_its_content(grade, name):
    graded = grade(None, files={name: Work().stripped(), "scratch.ipynb": notebook([cell("1")])})
    assert graded.result.points == FULL
    assert f"{name} was recognised" in notes(graded)


def test_the_latest_attempt_counts(grade):
    attempts = {
        "p1.ipynb": Work(total=WRONG),
        "p1 (2).ipynb": Work(),
        "p1 (3).ipynb": Work(right={}),
    }
    result = grade(None, files=attempts).result
    assert result.points == FULL
    assert set(result.notebooks[0].other_attempts) == {"p1.ipynb", "p1 (3).ipynb"}


OTHER = [answer("double", "def greet(name):", "return name"), check("double_test", "greet('x')")]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"p1.ipynb": ""}, "empty"),
        ({"p1.ipynb": json.dumps(Work())[:900]}, "cut off"),
        ({"p1.ipynb": "%PDF-1.7"}, "PDF"),
        ({"p1.pdf": "%PDF-1.7"}, "p1.pdf"),
        ({"p1.ipynb": "<html>"}, "web page"),
        ({"p1.ipynb": "[" * 100_000}, "damaged"),
        ({"p1.ipynb": "{}"}, "no list of cells"),
        ({"p1.ipynb": notebook([])}, "empty notebook"),
        ({"p1.ipynb": notebook(CELLS[:1])}, "none of th"),
        ({"p1.ipynb": Work(OTHER, {})}, "different notebook"),
        ({}, "empty"),
    ],
)
def test_what_cannot_be_graded_is_no_zero(grade, files, cause):
    result = grade(None, files=files).result
    assert (result.status, result.points, result.machine_fault) == (Status.UNGRADED, None, False)
    assert cause in result.cause
    assert all(cell.points is None for cell in result.notebooks[0].cells)


def test_side_files_come_from_both_sides_and_the_instructors_win(grade):
    source = [
        answer("f", "def f():", "return 1"),
        check("t", "assert f() == int(open('n').read())"),
    ]
    work = Work(source, {"f": "from mine import f"})
    files = {"mine.py": "def f(): return 1", "n": "2", "random.py": "1 / 0"}
    assert grade(work, source, files, given={"n": "1"}).result.points == 1
    kept = {"student_files": ("n",)}
    assert grade(work, source, files, given={"n": "1"}, settings=kept).result.points == 0


def test_nothing_of_the_students_can_run_in_formgrader(grade):
    page = "<b>kept</b><script>alert(1)</script><img src=x onerror=alert(1)>"
    shown = (
        "from IPython.display import *\n"
        f"for f in HTML, Markdown, Latex, Javascript: display(f({page!r}))"
    )
    work = Work(why=page).insert("total", shown, cell(page, "raw"))
    graded = json.loads(grade(work).files["p1.ipynb"])
    rendered = [c["source"] for c in graded["cells"] if c["cell_type"] != "code"]
    for output in (o for c in graded["cells"] for o in c.get("outputs", [])):
        rendered += [text for kind, text in output["data"].items() if kind != "text/plain"]
    assert sum("<b>kept</b>" in text for text in rendered) == 5
    assert not any("<script" in text or "<img src=x" in text for text in rendered)
