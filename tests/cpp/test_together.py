"""Cells that were compiled together must behave just as they do alone."""

from pathlib import Path

import pytest

from grader.grading.preloading import shareable
from tensortutor import cpp
from tensortutor.cpp.build import Builder

pytestmark = pytest.mark.slow

ONE, TWO = "int one() { return 1; }", "// Two.\nint two(int n = 2) {\n  return 4 / n;\n};"


@pytest.fixture
def compiled(tmp_path, monkeypatch):
    """The files that the compiler is given, from a cache that has no cell."""
    for entry in shareable(cpp.prepare()):
        (tmp_path / Path(entry).name).symlink_to(entry)
    monkeypatch.setenv("TENSORTUTOR_CPP_SHARED_CACHE", str(tmp_path))
    monkeypatch.setenv("TENSORTUTOR_CPP_CACHE", str(tmp_path / "own"))
    sources, compile_source = [], Builder.compile

    def noting(builder, source, *rest):
        sources.append(source)
        return compile_source(builder, source, *rest)

    monkeypatch.setattr(Builder, "compile", noting)
    return sources


def together(*sources):
    cpp.compile_together(["x = 1", *(f"%%cpp\n{source}" for source in sources)])


def test_one_file_serves_all_and_a_fault_keeps_its_line(compiled):
    where = "void where() { TORCH_INTERNAL_ASSERT(false); }"
    together(ONE, TWO, where)
    together(ONE, TWO)
    assert list(cpp.run(ONE)) == ["one"]
    assert cpp.run(TWO)["two"]() == 2
    with pytest.raises(cpp.Crash, match="at line 4"):
        cpp.run(TWO)["two"](0)
    with pytest.raises(cpp.CppException, match='"cell":2'):
        cpp.run(where)["where"]()
    assert len(compiled) == 1


def test_errors_and_warnings_reach_their_own_cell_and_slow_no_other(compiled, capsys):
    broken, doubtful = "int broken() {\n  return nothing; }", "int doubtful() { int n; return n; }"
    together(broken, ONE, doubtful, TWO)
    compiled.clear()
    assert cpp.run(ONE)["one"]() + cpp.run(TWO)["two"]() == 3 and not compiled
    with pytest.raises(cpp.CompileError, match=r"line 3: .*nothing"):
        cpp.run(broken)
    cpp.run(doubtful)
    assert "line 2: warning" in capsys.readouterr().out


def test_a_using_line_serves_its_own_cell_alone(compiled):
    forgetful = "bool all_of(torch::Tensor x) { return x.index({Slice()}).is_same(x); }"
    careful = "using namespace torch::indexing;\n" + forgetful.replace("all_of", "every")
    together(careful, forgetful, ONE)
    compiled.clear()
    assert "every" in cpp.run(careful) and not compiled
    with pytest.raises(cpp.CompileError, match="Slice"):
        cpp.run(forgetful)


def test_a_missing_definition_costs_only_its_own_cell(compiled):
    together(ONE, "int lacking() { int absent(int); return absent(1); }")
    assert cpp.run(ONE)["one"]() == 1


@pytest.mark.parametrize(
    "other",
    [
        "int calls() { return one(); }",
        "int one() { return 2; }",
        "int f() { return 1; }\nusing namespace std;",
        "#include <deque>\nint f() { return 1; }",
        "int f() {\n#define return return 1 +\n return 1; }",
        "int f() {\n%:define return return 1 +\n return 1; }",
        'int f() { _Pragma("pack(1)") return 1; }',
        "int f() { return 1; /* }",
        'int f() { R"(" ; }',
        "[[gnu::constructor]] void f() { abort(); }",
        "int f() { static char hoard[1 << 30]; return hoard[0]; }",
        "struct Later* f() { return nullptr; }",
        "int f() { return 1; }\nint early = f();",
        "int f() { return 1; }\nstd::cout << f();",
        'int f() { return 1; }\nTORCH_LIBRARY(mine, m) { m.def("f", f); }',
    ],
)
def test_a_cell_that_could_change_another_is_left_alone(compiled, other):
    together(other, ONE)
    assert not compiled
