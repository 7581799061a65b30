"""Finds a C++20 compiler, and the LibTorch inside the installed torch."""

import functools
import importlib.util
import os
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from tensortutor.cpp.cache import Cache
from tensortutor.cpp.errors import MachineFault
from tensortutor.cpp.process import run_tool

# clang first: its header takes half of g++'s time to build, and a sixth of the room.
CANDIDATES = ("clang++", "g++", "c++")
_PROBE = """
#include <chrono>
#include <span>
#include <string>
int main() { std::string text = "C++20"; return std::span(text).empty(); }
"""


@dataclass(frozen=True)
class Compiler:
    command: tuple[str, ...]
    version: str
    is_clang: bool
    can_sanitize: bool


@dataclass(frozen=True)
class LibTorch:
    folder: Path
    headers: Path
    fingerprint: str

    @property
    def compile_flags(self) -> list[str]:
        folders = [self.headers, self.headers / "torch/csrc/api/include", self.folder / "include"]
        return [flag for folder in dict.fromkeys(folders) for flag in ("-isystem", str(folder))]

    @property
    def link_flags(self) -> list[str]:
        # conda keeps LibTorch beside its dependencies in the environment's lib. Loaded through the
        # links in the package instead, it would not find them.
        folders = [*([f"{sys.prefix}/lib"] if _in_conda() else []), str(self.folder / "lib")]
        flags = [f for lib in folders for f in ("-L", lib, "-Xlinker", "-rpath", "-Xlinker", lib)]
        if sys.platform != "darwin":
            # The old kind of rpath also serves what a cell loads, such as a compiled model.
            flags += ["-Wl,--allow-shlib-undefined", "-Wl,--disable-new-dtags"]
        return [*flags, "-ltorch_cpu", "-lc10"]


@dataclass(frozen=True)
class ToolchainStatus:
    ok: bool
    detail: str
    fix: str | None = None


class _NoCompiler(MachineFault):
    def __init__(self, problem: str, fix: str) -> None:
        super().__init__(f"{problem} {fix} Only chapters 09 and 10 need one.")
        self.problem, self.fix = problem, fix


_NoCompiler.__name__ = MachineFault.__name__


def status() -> ToolchainStatus:
    try:
        compiler = find_compiler()
        find_libtorch()
    except _NoCompiler as fault:
        return ToolchainStatus(False, fault.problem, fault.fix)
    except MachineFault as fault:
        problem, _, fix = str(fault).rpartition(". ")
        return ToolchainStatus(False, f"{problem}.", fix)
    return ToolchainStatus(True, compiler.version)


def find_libtorch() -> LibTorch:
    spec = importlib.util.find_spec("torch")
    # Resolved, so that environments which link to one torch share its precompiled header.
    folder = Path(spec.origin).parent.resolve() if spec and spec.origin else None
    # A wheel holds its own headers. conda puts them in the environment's include folder.
    places = [folder / "include", Path(sys.prefix, "include")] if folder else []
    headers = next((place for place in places if (place / "ATen/ATen.h").exists()), None)
    if folder is None or headers is None:
        raise MachineFault("This torch has no C++ headers. Install torch from pip or conda-forge.")
    sizes = sorted((lib.name, lib.stat().st_size) for lib in folder.glob("lib/libtorch_cpu.*"))
    return LibTorch(folder, headers, f"{(folder / 'version.py').read_text()}{sizes}")


def find_compiler() -> Compiler:
    return _find_compiler(os.environ.get("CXX", "").strip(), os.environ.get("PATH", os.defpath))


@functools.cache  # failures are not cached, so installing a compiler needs no restart
def _find_compiler(chosen: str, path: str) -> Compiler:
    if sys.platform == "win32":
        raise _NoCompiler("C++ cells need a Linux or macOS compiler.", "On Windows, use WSL.")
    words = [chosen] if shutil.which(chosen, path=path) else shlex.split(chosen)
    working, problem = [], "No C++ compiler was found."
    for name, *arguments in [words] if chosen else [[name] for name in CANDIDATES]:
        if program := shutil.which(name, path=path):
            try:
                working.append(_probe((os.path.abspath(program), *arguments)))
            except _UnusableCompiler as reason:
                problem = f"{name} cannot build a C++20 program ({reason})."
                continue
            if working[-1].can_sanitize:
                return working[-1]
    if working:
        return working[0]
    if chosen:
        problem = f"CXX names the compiler `{chosen}`, which is missing or cannot build C++20."
        raise _NoCompiler(problem, f"Unset CXX, or install one. {_how_to_install()}")
    raise _NoCompiler(problem, _how_to_install())


class _UnusableCompiler(Exception):
    pass


def _probe(command: tuple[str, ...]) -> Compiler:
    try:
        version = run_tool([*command, "--version"]).stdout.strip().split("\n")[0]
    except OSError as error:
        raise _UnusableCompiler(error.strerror) from None

    def make(folder: Path) -> None:
        (folder / "probe.cpp").write_text(_PROBE)
        build = [*command, "-std=c++20", "probe.cpp", "-o", "probe"]
        if run_tool([*build, "-fsanitize=address"], folder).returncode == 0:
            (folder / "can_sanitize").touch()
        elif (plain := run_tool(build, folder)).returncode:
            if "No space left" in plain.stdout:
                raise cache.unusable("the disk is full")
            lines = plain.stdout.splitlines()
            raise _UnusableCompiler(
                next((line for line in lines if "error" in line), "it failed")[:200]
            )
        (folder / "probe").unlink(missing_ok=True)

    cache = Cache()
    entry = cache.get("compiler", (command, version, _PROBE), make)
    return Compiler(command, version, "clang" in version, (entry / "can_sanitize").exists())


def _how_to_install() -> str:
    if sys.platform == "darwin":
        return "Run `xcode-select --install`."
    return (
        "Install g++ or clang: `sudo apt install g++` on Debian and Ubuntu, `sudo dnf install "
        "gcc-c++` on Fedora, or `conda install -c conda-forge cxx-compiler`."
    )


def _in_conda() -> bool:
    return Path(sys.prefix, "conda-meta").is_dir()
