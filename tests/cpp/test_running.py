"""Cells and their functions, through `cpp.run`. Compiling is slow, so tests share cells."""

import shutil
import subprocess
import sys

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from tensortutor import cpp

pytestmark = pytest.mark.slow

VALUES = """
int calls = 0;
int count() { return ++calls; }
torch::Tensor same(torch::Tensor x) { return x; }
torch::Tensor copied(const torch::Tensor& x) { return x.clone(); }
torch::Tensor row(torch::Tensor x, int i = 1) { return x[i]; }
torch::Tensor borrowed(torch::Tensor x) { return torch::from_blob(x.data_ptr<float>() + 1, {2}); }
void change(torch::Tensor& x) { x.mul_(2).t_(); }
void differentiate(torch::Tensor x) { (x * x).sum().backward(); }
bool aliased(torch::TensorList xs) { return xs[0].is_alias_of(xs[1]); }
std::tuple<std::string, std::vector<int64_t>, std::optional<double>, torch::Dtype>
round(std::string text, torch::IntArrayRef sizes, std::optional<double> maybe, torch::Dtype dtype) {
  return {text + "}", sizes.vec(), maybe, dtype};
}
void pointer(float*) {}
static int hidden() { return 1; }
"""
FAULTS = """int fine() { return 7; }
void throws() { torch::ones({2}).view({3}); }
void throws_int() { throw 3; }
int segfault(int* p = nullptr) { return *p; }
int crashes() { return segfault(); }
int recurses() { return recurses() + 1; }
void asserts() { assert(1 == 2); }
void exits() { std::exit(3); }
void floods() { for (;;) std::cout << std::string(999, 'x'); }
void blank() { try { not_attempted(); } catch (...) {} }
torch::Tensor dead(int n) { std::vector<float> v(n); return torch::from_blob(v.data(), {n}); }
torch::Tensor dead_then_cloned(int n) { return dead(n).clone(); }
torch::Tensor dead_stack(int) { float a[2] = {1, 2}; return torch::from_blob(a, {2}); }
torch::Tensor dead_tensor(int n) { return torch::from_blob(torch::ones({n}).data_ptr(), {n}); }
torch::Tensor too_short(int n) {
  std::vector<float> v(n);
  return torch::from_blob(v.data(), {n}, torch::kFloat64).clone();
}
"""


@pytest.fixture(scope="module")
def values():
    return cpp.run(VALUES)


@pytest.fixture(scope="module")
def faults():
    return cpp.run(FAULTS)


def test_statements_mix_with_definitions(capsys):
    cpp.run(
        """#include <deque>
        const int n = 2;
        struct Point { int x; int twice() const { return x * n; } };
        template <class T> T half(T v) { return v / 2; }
        auto text = R"(} int main() { ")";  // int main() {
        for (int i : {1, 2}) { std::cout << Point{i}.twice(); }
        if (n > 1'000) { std::cout << '}'; } else { std::cout << half(n); }
        auto f = [&](int v) { return v + std::deque<int>(n).size(); };
        #if 0
        nonsense;
        #endif
        try { throw 1; } catch (int) { std::cerr << f(1) << text << "é"; }
        """
    )
    assert capsys.readouterr() == ('2413} int main() { "é', "")


def test_a_program_runs_to_its_destructors_and_reports_its_status(capsys):
    source = """#include <torch/torch.h>
    struct Last { ~Last() { std::cout << "bye"; } } last;
    int main(int argc, char**) { std::cout << torch::eye(2).sum().item<int>(); return argc + 3; }"""
    with pytest.raises(cpp.Crash, match="status 4"):
        cpp.run(source, "-O2" if "clang" in cpp.toolchain_status().detail else "")
    assert capsys.readouterr().out == "2bye"


@settings(max_examples=40)
@given(
    shape=st.lists(st.integers(0, 4), max_size=3),
    dtype=st.sampled_from([torch.bool, torch.int8, torch.int64, torch.bfloat16, torch.complex64]),
    view=st.sampled_from([lambda x: x, lambda x: x.transpose(0, -1), lambda x: x[None].conj()]),
)
def test_tensors_cross_unchanged(values, shape, dtype, view):
    x = view(torch.arange(3 + torch.Size(shape).numel()).to(dtype)[3:].view(shape))
    torch.testing.assert_close(values["copied"](x), x, rtol=0, atol=0)


def test_views_and_writes_reach_python(values):
    x = torch.arange(6.0).view(2, 3)
    assert values["same"](x) is x
    values["row"](x).fill_(1)
    values["row"](x, i=0)[0] = 9
    values["borrowed"](x).fill_(5)
    values["copied"](x).zero_()
    values["change"](x)
    assert x.tolist() == [[18, 2], [10, 2], [10, 2]]
    assert values["aliased"]([x, x[0]]) and not values["aliased"]([x, x.clone()])


def test_gradients_are_returned_but_do_not_flow_across(values):
    x = torch.tensor([1.0, 2.0], requires_grad=True)
    values["differentiate"](x)
    values["differentiate"](x)
    assert x.grad.tolist() == [4, 8]
    with pytest.raises(RuntimeError, match="cannot flow"):
        values["copied"](x).sum().backward()


def test_other_values_and_state(values):
    assert values["round"]("é", (2, 3), None, torch.half) == ("é}", [2, 3], None, torch.half)
    assert values["count"]() + 1 == values["count"]()
    assert "hidden" not in values


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("same", [], "takes 1 argument, but got 0"),
        ("same", [torch.ones(1), 2], "takes 1 argument, but got 2"),
        ("same", [[1]], "needs a tensor in argument 1, but got a list"),
        ("same", [{}], "a dict cannot be passed"),
        ("same", [torch.eye(2).to_sparse()], "only dense CPU tensors"),
        ("row", [torch.ones(2), 2**40], "needs an int from"),
        ("pointer", [1], "cannot be called from Python"),
    ],
)
def test_bad_calls(values, name, arguments, message):
    with pytest.raises(TypeError, match=message):
        values[name](*arguments)


@pytest.mark.parametrize(
    ("name", "error", "message"),
    [
        ("throws", cpp.CppException, "invalid for input of size 2\nat line 3"),
        ("throws_int", cpp.CppException, "type int"),
        ("crashes", cpp.Crash, "segmentation fault.*\nat line 5"),
        ("recurses", cpp.Crash, "endless recursion"),
        ("asserts", cpp.Crash, "assert"),
        ("exits", cpp.Crash, "status 3"),
        ("floods", cpp.TimeLimit, "printing"),
        ("blank", NotImplementedError, None),
    ],
)
def test_a_fault_is_named_and_the_cell_lives_on(faults, name, error, message):
    with pytest.raises(error, match=message):
        faults[name]()
    assert faults["fine"]() == 7


@pytest.mark.parametrize("n", [1, 1000, 6_000_000])
@pytest.mark.parametrize(
    "name", ["dead", "dead_then_cloned", "dead_stack", "dead_tensor", "too_short"]
)
def test_bad_blobs_are_always_caught(faults, name, n):
    with pytest.raises(cpp.MemoryFault, match="from_blob"):
        faults[name](n)


def test_an_endless_loop_is_stopped():
    with pytest.raises(cpp.TimeLimit, match="after 3 s"):
        cpp.run("for (volatile int i = 0;; i = 1) {}", "--timeout 3")


def test_the_sanitizer_sees_raw_pointers_and_malloc(capsys):
    functions = cpp.run(
        """float past(int i) { std::vector<float> v(3);
          return v.data()[i]; }
        torch::Tensor freed() { void* p = malloc(8); auto x = torch::from_blob(p, {2}); free(p);
          return x + 1; }
        void stale() { torch::IntArrayRef s = std::vector<int64_t>{1}; torch::ones(1).view(s); }""",
        "--sanitize",
    )
    assert functions["past"](2) == 0
    with pytest.raises(cpp.MemoryFault, match=r"heap-buffer-overflow.*\nat line 3"):
        functions["past"](3)
    with pytest.raises(cpp.MemoryFault, match="freed"):
        functions["freed"]()
    with pytest.raises(cpp.MemoryFault, match=r"use-after-free.*\nat line 6"):
        functions["stale"]()  # The read is in one of LibTorch's inline functions.
    assert capsys.readouterr() == ("", "")


def test_operators_can_be_redefined_and_do_not_go_stale():
    source = """static torch::Tensor f(const torch::Tensor& x, double k) { return x %s k; }
    TORCH_LIBRARY(testing, m) { m.def("f(Tensor x, *, float k=3) -> Tensor", &f); }"""
    cpp.run(source % "+")
    assert torch.ops.testing.f(torch.tensor(2.0)) == 5
    cpp.run(source % "*")
    assert torch.ops.testing.f(torch.tensor(2.0), k=4) == 8
    with pytest.raises(cpp.CompileError):
        cpp.run(source % "@")
    assert not hasattr(torch.ops.testing, "f")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("int f() {\n  return nothing;\n}", r"line 3: .*nothing.*\n   3 \|   return nothing;"),
        ("int f() { return 1;", "does not compile"),
        ("int f() {}", "must `return`"),
        ("int g();\nint f() { return g(); }", r"`g\(\)` is declared but never defined"),
        ("struct S {};\nvoid f() { std::vector<S> v;\n std::sort(v.begin(), v.end()); }", "line 4"),
        ("int f(( { ", "does not compile"),
    ],
)
def test_a_broken_cell_says_where_and_leaves_nothing_stale(values, source, message):
    namespace = {"f": values["count"]}
    with pytest.raises(cpp.CompileError, match=message) as caught:
        cpp.run(source, namespace=namespace)
    assert len(str(caught.value)) < 1000
    with pytest.raises(cpp.CompileError):
        namespace["f"]()


def test_a_changed_local_header_is_noticed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in (1, 2):
        (tmp_path / "mine.h").write_text(f"const int mine = {number};")
        assert cpp.run('#include "mine.h"\nint f() { return mine; }')["f"]() == number


def test_a_shared_cache_is_used_and_not_written(tmp_path, monkeypatch):
    monkeypatch.setenv("TENSORTUTOR_CPP_SHARED_CACHE", str(cpp.prepare()))
    monkeypatch.setenv("TENSORTUTOR_CPP_CACHE", str(tmp_path))
    assert cpp.run("int only_private() { return 5; }")["only_private"]() == 5
    assert [path.name[:4] for path in tmp_path.iterdir() if path.is_dir()] == ["cell"]


def test_the_sanitizer_gives_way_to_a_memory_limit():
    script = """import resource; from tensortutor import cpp
resource.setrlimit(resource.RLIMIT_AS, (64 << 30, 64 << 30))
cpp.run("std::cout << 42;", "--sanitize")"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "does not run here" in done.stdout and done.stdout.endswith("42"), done.stderr


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_gcc_behaves_like_the_default_compiler(monkeypatch, capsys):
    monkeypatch.setenv("CXX", "g++")
    assert cpp.run(VALUES)["round"]("", [1], 2, torch.int8) == ("}", [1], 2.0, torch.int8)
    left_to_host = """using namespace torch::indexing;
    auto x = torch::tensor({{1, 2}, {3, 4}}, torch::dtype(torch::kInt8)) + torch::ones({2});
    std::cout << x.index({Ellipsis, Slice(1, None)}).sum().item().toInt();
    torch::tensor({{1, 2}, {3}});"""
    with pytest.raises(cpp.CppException, match=r"sub-list \{3\}.*\nat line 5"):
        cpp.run(left_to_host)
    assert capsys.readouterr().out == "8"
    with pytest.raises(cpp.MemoryFault, match="at line 13"):
        cpp.run(FAULTS)["dead_then_cloned"](3)
    with pytest.raises(cpp.CompileError, match="line 3") as caught:
        cpp.run("struct S {}; std::vector<S> v;\nstd::sort(v.begin(), v.end());")
    assert len(str(caught.value)) < 1000
