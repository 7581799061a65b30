"""C++ cells compile and run inside the same limits."""

import pytest
from grading_support import Work, cell, check

from grader.grading.preloading import prepare_cpp
from grader.grading.results import Status
from tensortutor import cpp

pytestmark = pytest.mark.slow


def function(name, body):
    return f"%%cpp\ntorch::Tensor {name}(torch::Tensor x) {{\n  {body}\n}}"


SOURCE = [cell("%load_ext tensortutor\nimport torch", grade_id="setup", locked=True)]
for name, points in [("first", 1), ("second", 2)]:
    SOURCE.append(cell(function(name, "return x * 2;"), grade_id=name, solution=True))
    SOURCE.append(check(f"{name}_test", f"assert {name}(torch.ones(1)) == 2", points))
SECOND = function("second", "return x + x;")


def test_a_leak_costs_its_exercise_and_the_shared_cache_is_safe(grade):
    if not cpp.toolchain_status().ok:
        pytest.skip("no C++ compiler")
    cache = prepare_cpp()
    cpp.run(function("secret", "return x;").removeprefix("%%cpp\n"))
    (secret, *_), (header, *_) = cache.glob("cell-*/cell.cpp"), cache.glob("header-*/sizes.json")
    hoard = "std::vector<torch::Tensor> all; for (;;) all.push_back(torch::ones({1 << 24}));"
    work = Work(SOURCE, {"first": function("first", hoard), "second": SECOND})
    work.insert(
        None, f"open({str(secret)!r})", f"open({str(header)!r}, 'a')", f"open({str(header)!r})"
    )

    notebook = grade(work, SOURCE, memory_mb=2048).result.notebooks[0]

    assert [(cell.points, cell.cause) for cell in notebook.cells] == [(0, "memory"), (2, None)]
    assert sum("The added cell" in note.text for note in notebook.notes) == 2


@pytest.mark.parametrize(
    ("body", "points"),
    [
        ("return x + x;", 1),
        ("return second(x);", 0),
        ("std::make_index_sequence<30000000> too_much_for_the_compiler; return x + x;", 0),
    ],
)
def test_answers_that_are_compiled_together_stand_alone(grade, body, points):
    if not cpp.toolchain_status().ok:
        pytest.skip("no C++ compiler")
    work = Work(SOURCE, {"first": function("first", body), "second": SECOND})
    notebook = grade(work, SOURCE, memory_mb=1024).result.notebooks[0]
    assert [cell.points for cell in notebook.cells] == [points, 2]


def test_no_compiler_is_the_machines_fault(grade, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    result = grade(Work(SOURCE, {"second": SECOND}), SOURCE).result
    assert (result.status, result.machine_fault) == (Status.UNGRADED, True)
    assert "no-such-compiler" in result.cause
