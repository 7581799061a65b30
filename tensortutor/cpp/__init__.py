"""`%%cpp`: LibTorch cells, compiled with the system's compiler and run outside the kernel.

Importing this package loads neither torch nor IPython, and starts nothing.
"""

import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tensortutor.cpp.errors import (
    CompileError,
    CppError,
    CppException,
    Crash,
    MachineFault,
    MemoryFault,
    TimeLimit,
)
from tensortutor.journal import is_grading

if TYPE_CHECKING:
    from tensortutor.cpp.toolchain import ToolchainStatus

__all__ = [
    "CompileError",
    "CppError",
    "CppException",
    "Crash",
    "MachineFault",
    "MemoryFault",
    "TimeLimit",
    "compile_together",
    "compiler",
    "prepare",
    "prepare_in_background",
    "register",
    "run",
    "toolchain_status",
]


def register(ipython: Any) -> None:
    """Add the `%%cpp` magic to an IPython shell."""

    def cpp(line: str, cell: str) -> None:
        """Compile and run a C++ cell against LibTorch.

        The cell holds statements, functions (which become Python functions), or a whole program.

        -O2           optimise (also -O1, -O3)
        --sanitize    check every memory access with AddressSanitizer
        --timeout S   stop the code after S seconds (default 20; 0 for no limit)
        """
        from IPython.core.error import UsageError

        from tensortutor.cpp.options import BadOption

        try:
            run(cell, line, ipython.user_ns)
        except BadOption as error:
            raise UsageError(str(error)) from None

    # Without this, IPython would evaluate `{...}` and `$name` in the options.
    cpp._ipython_magic_no_var_expand = True  # type: ignore[attr-defined]
    ipython.register_magic_function(cpp, "cell", "cpp")


def run(source: str, options: str = "", namespace: dict[str, Any] | None = None) -> dict[str, Any]:
    """Do what `%%cpp OPTIONS` does with `source`, and return the namespace with its functions."""
    from tensortutor.cpp.session import run_cell

    namespace = {} if namespace is None else namespace
    run_cell(source, options, namespace)
    return namespace


def compile_together(cells: Iterable[str]) -> None:
    """Compile the `%%cpp` cells among these in a few large files, so that they run sooner later.

    It runs none of their code, and changes no result. A cell's errors are reported when it runs.
    """
    from tensortutor.cpp import batches

    batches.compile_together(cells)


def prepare() -> Path:
    """Build the header and host that cells need, and return the cache folder.

    A process that names that folder in TENSORTUTOR_CPP_SHARED_CACHE, and finds the same compiler,
    reuses them without writing there.
    """
    from tensortutor.cpp.build import Builder
    from tensortutor.cpp.options import Options

    builder = Builder()
    builder.host(Options())
    builder.header(Options())
    return builder.cache.folder


def prepare_in_background() -> None:
    """Start what `prepare` does, and return at once. It prints nothing and never raises."""
    if is_grading():
        return
    with suppress(Exception):
        from tensortutor.cpp.background import build_if_cold

        threading.Thread(target=build_if_cold, daemon=True).start()


def compiler() -> list[str]:
    """The command that cells are compiled with. Raises MachineFault if there is none."""
    from tensortutor.cpp.toolchain import find_compiler

    return list(find_compiler().command)


def toolchain_status() -> "ToolchainStatus":
    """Whether C++ cells can run here: `.ok`, `.detail`, and `.fix` if they cannot."""
    from tensortutor.cpp.toolchain import status

    return status()
