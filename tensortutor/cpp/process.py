"""Runs a build tool so that an interrupt or a time limit stops all of it."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path


def run_tool(
    command: Sequence[str | Path],
    folder: Path | None = None,
    timeout: float = 1800,
    tick: Callable[[], None] = lambda: None,
) -> subprocess.CompletedProcess[str]:
    """Run to the end, with all output in `.stdout`. Raises subprocess.TimeoutExpired."""
    environment = {**os.environ, "LC_ALL": "C"}  # diagnostics are parsed
    # Huge pages spare a compiler many page faults. Other C libraries ignore this.
    environment.setdefault("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")
    if folder:
        environment["TMPDIR"] = str(folder)
    process = subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    deadline = time.monotonic() + timeout
    with process:
        try:
            while time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    output, _ = process.communicate(timeout=0.5)
                    return subprocess.CompletedProcess(command, process.returncode, output)
                tick()
            raise subprocess.TimeoutExpired(command, timeout)
        except BaseException:
            _kill_tree(process.pid)
            raise


def _kill_tree(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()
