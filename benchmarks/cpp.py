"""A `%%cpp` cell beside a plain g++ build and `load_inline`, on the same lines."""

import contextlib
import io
import os
import shutil
import statistics
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from torch.utils.cpp_extension import load_inline

from tensortutor import cpp
from tensortutor.cpp.toolchain import find_libtorch

LINES = """
using namespace torch::indexing;
auto x = torch::arange(6, torch::kFloat32).view({2, 3});
auto y = torch::tensor({1.0, 2.0, 3.0});
std::vector<float> values = {4, 5, 6};
auto z = torch::from_blob(values.data(), {3}).clone();
auto a = x.accessor<float, 2>();
std::cout << x + y << x.sizes() << "\\n";
std::cout << x.index({Slice(), 1}) << "\\n";
std::cout << a[0][1] << " " << x.mv(z).sum().item<float>() << "\\n";
"""


def timed(action: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        action(*arguments)
    return time.perf_counter() - start


def plain(folder: Path) -> None:
    torch = find_libtorch()
    (folder / "plain.cpp").write_text(f"#include <torch/torch.h>\nint main() {{{LINES}}}\n")
    command = ["g++", "-std=c++20", *torch.compile_flags, "plain.cpp", *torch.link_flags]
    subprocess.run(command, cwd=folder, check=True)
    subprocess.run([folder / "a.out"], check=True, capture_output=True)


def inline(folder: str) -> None:
    source = f"void lines() {{{LINES}}}"
    load_inline("lines", source, functions=["lines"], build_directory=folder)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        baseline = timed(plain, Path(folder))
        rows = [
            ("plain g++ with `torch/torch.h`", baseline),
            ("`load_inline`", timed(inline, folder)),
        ]
    for compiler in filter(shutil.which, ["clang++", "g++"]):
        os.environ["CXX"] = compiler
        cpp.prepare()
        cells = [f'{LINES}std::cout << "{uuid.uuid4()}";' for _ in range(3)]
        for state in ("new", "unchanged"):
            seconds = statistics.median(timed(cpp.run, cell) for cell in cells)
            rows.append((f"`%%cpp` with {compiler}, {state} cell", seconds))
    print("| Build | Seconds | Times faster than plain |\n| --- | ---: | ---: |")
    for name, seconds in rows:
        print(f"| {name} | {seconds:.2f} | {baseline / seconds:.1f} |")
    print("\n`%%cpp` rows are medians of three, after the one-time header build.")


if __name__ == "__main__":
    main()
