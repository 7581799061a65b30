"""A hang, a flood or a crash costs its own exercise, and the machine's faults cost nothing."""

import os
import secrets
import shutil
import sys
import time

import psutil
import pytest
from command_support import write
from grading_support import CELLS, FULL, RIGHT, Work, answer, cell, check, notebook

from grader.grading.results import State, Status
from grader.sandbox import usage
from grader.sandbox.runner import Runner

pytestmark = pytest.mark.slow

SMALL = {"memory_mb": 900, "output_mb": 1, "processes": 8, "disk_mb": 20, "file_mb": 8}
FAULTS = {
    "while True: pass": "time",
    "import time; time.sleep(999)": "time",
    "while True:\n    try:\n        while True: pass\n    except BaseException: pass": "time",
    "import os, signal; os.kill(os.getpid(), signal.SIGSTOP)": "time",
    "while True: print('spam' * 50)": "output",
    "import os\nwhile True: os.write(1, b'spam' * 50); sum(range(999))": "output",
    "while True: display('spam' * 50)": "output",
    "kept = []\nwhile True: kept.append(b'x' * 2**24)": "memory",
    (
        "import subprocess\n"
        "[p.wait() for p in [subprocess.Popen(['sleep', '99']) for _ in range(20)]]"
    ): "processes",
    (
        "import time\nfor n in range(9): open(f'big{n}', 'wb').write(bytes(2**22))\ntime.sleep(99)"
    ): "disk",
    "import ctypes; ctypes.string_at(0)": "crash",
    "import os; os._exit(0)": "crash",
    "import os; os.abort()": "crash",
    "import os; os.kill(os.getpid(), 9)": "crash",
    "import os; os.closerange(0, 999)": "crash",
}


def limits_for(cause):
    return SMALL | {"cell_seconds": 0.7 if cause == "time" else 60}


def inside_total(code):
    return "def total(items):\n" + "\n".join(f"    {line}" for line in code.split("\n"))


@pytest.mark.parametrize(("code", "cause"), FAULTS.items())
def test_a_fault_in_an_answer_costs_that_exercise(grade, code, cause):
    graded = grade(Work(total=inside_total(code)), **limits_for(cause))
    stopped = graded.result.notebooks[0].cells[1]
    assert (graded.result.points, stopped.state, stopped.cause) == (FULL - 2, State.STOPPED, cause)
    assert "total" in stopped.feedback
    assert len(graded.files["p1.ipynb"]) < 300_000


@pytest.mark.parametrize(
    "code", ["while True: pass", "import os; os._exit(1)", "exit()", "quit(3)"]
)
def test_a_fault_outside_the_answers_costs_nothing(grade, code):
    work = Work(total=f"{RIGHT['total']}\n{code}").insert("double", code)
    graded = grade(work, cell_seconds=0.7)
    assert graded.result.points == FULL
    assert len(graded.result.all_notes) == 2


@pytest.mark.parametrize(
    "change",
    [
        "os.unlink(path)",
        "os.unlink(path); os.mkfifo(path)",
        "os.unlink(path); os.symlink('/dev/zero', path)",
        "os.truncate(path, 3)",
        "open(path, 'wb').write(b'\\xff' * 999)",
    ],
)
def test_a_spoilt_bookmark_costs_only_the_cell_that_crashed(grade, change):
    spoil = f"import os\npath = os.environ['HOME'] + '/../bookmark'\nif 1: {change}; os._exit(1)"
    graded = grade(Work().insert("total", spoil))
    assert graded.result.points == FULL
    assert "crash" in graded.result.all_notes[0].text


@pytest.mark.parametrize("name", ["cache", "home", "raw-output", "work", "new", "tmp/new"])
@pytest.mark.parametrize("ending", ["pass", "os._exit(1)"])
def test_a_named_pipe_anywhere_in_the_box_holds_nothing_up(grade, name, ending):
    code = (
        f"import os\npath = os.path.dirname(os.environ['HOME']) + '/{name}'\n"
        f"if 1: os.system('rm -rf ' + path); os.mkfifo(path); {ending}"
    )
    assert grade(Work().insert("total", code)).result.points == FULL


def test_exit_inside_an_answer_fails_its_test(grade):
    assert grade(Work(total=inside_total("exit()"))).result.points == FULL - 2


def test_a_file_has_a_size_limit(grade):
    code = "open('big', 'wb').write(bytes(2**24))\nreturn 6"
    failed = grade(Work(total=inside_total(code)), **SMALL).result.notebooks[0].cells[1]
    assert "File too large" in failed.feedback


def test_a_right_answer_may_print_a_lot(grade):
    graded = grade(Work(total=inside_total("for n in range(200_000): print(n)\nreturn 6")))
    assert graded.result.points == FULL
    assert len(graded.files["p1.ipynb"]) < 100_000


@pytest.mark.parametrize(
    "left",
    [
        (
            "import os, threading, time\n"
            "threading.Thread(target=lambda: (time.sleep(0.2), os._exit(1))).start()"
        ),
        "import signal\nsignal.setitimer(signal.ITIMER_REAL, 0.2)",
        "hoard = b'x' * (500 * 2**20)",
    ],
)
def test_what_one_cell_leaves_behind_does_not_cost_a_later_one(grade, left):
    slow = inside_total("import time\nroom = b'x' * (450 * 2**20)\ntime.sleep(1)\nreturn 6")
    assert grade(Work(total=slow).insert("total", left), **SMALL).result.points == FULL


def test_any_number_of_crashing_cells_ends(grade):
    work = Work().insert("total", *[f"import os; os._exit({n})" for n in range(200)])
    assert grade(work).result.points == FULL


def test_a_forged_report_earns_nothing(grade):
    forge = (
        "import os\nfor fd in range(3, 20):\n"
        '    try: os.write(fd, b\'["Done", {"token": ""}]\\n\')\n'
        "    except OSError: pass\nos._exit(0)"
    )
    assert grade(Work(total=inside_total(forge))).result.points == FULL - 2


def survivors(mark):
    return [p for p in psutil.process_iter(["cmdline"]) if mark in (p.info["cmdline"] or [])]


@pytest.mark.parametrize("options", [{}, {"without": ["namespaces"]}, {"fork": False}], ids=str)
def test_every_kind_of_runner_limits_and_leaves_nothing(grade, options):
    mark = f"999.{secrets.randbelow(10**9)}"
    daemon = (
        "import subprocess, time\n"
        f"subprocess.Popen(['sleep', '{mark}'], start_new_session=True)\ntime.sleep(0.3)"
    )
    work = Work(total=inside_total("while True: pass"), root=f"{RIGHT['root']}\n{daemon}")
    with Runner(**options) as runner:
        assert grade(work, runner=runner, cell_seconds=1.5).result.points == FULL - 2
        assert not survivors(mark)
        assert bool(runner.guards.gaps()) or not options
    assert not runner.scratch.exists()


def test_without_a_fork_server_a_clock_may_change_during_a_slow_measurement(grade, monkeypatch):
    monkeypatch.setattr(usage, "_tasks", lambda pid: time.sleep(0.3) or [])
    with Runner(fork=False) as runner:
        assert grade(Work(), runner=runner).result.points == FULL


def test_without_a_fork_server_nothing_runs_on_once_measuring_fails(grade, monkeypatch):
    monkeypatch.setattr(usage, "_tasks", lambda pid: 1 / 0)
    before = psutil.Process().children(recursive=True)
    with Runner(fork=False) as runner:
        result = grade(Work(total=inside_total("while True: pass")), runner=runner).result
        assert psutil.Process().children(recursive=True) == before
    assert result.machine_fault and "ZeroDivisionError" in result.cause


BLAME = "class NoCompiler(Exception):\n    machine_fault = True\nraise NoCompiler('no compiler')"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("import a_package_that_is_absent", "a_package_that_is_absent"),
        ("open('/data/of/the/instructor')", "/data/of/the/instructor"),
        (BLAME, "no compiler"),
        ("import math; math.in_a_newer_version", "in_a_newer_version"),
        ("import time; time.sleep(99)", "--cell-timeout"),
    ],
)
def test_what_also_stops_the_instructors_answers_is_the_machines_fault(grade, given, cause):
    source = [cell(f"{given}\nONE = 1", grade_id="setup", locked=True)]
    source += [answer("f", "def f():", "return 1"), check("t", "assert f() == ONE")]
    result = grade(Work(source, {"f": "def f():\n    return 1"}), source, cell_seconds=0.7).result
    assert (result.status, result.machine_fault) == (Status.UNGRADED, True)
    assert cause in result.cause


@pytest.mark.parametrize("code", [BLAME, "raise OSError(28, 'No space left')", "import absent"])
def test_blaming_the_machine_gains_nothing(grade, code):
    assert grade(Work(total=inside_total(code))).result.points == FULL - 2


def test_a_full_disk_is_not_charged(grade, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: shutil._ntuple_diskusage(9, 9, 0))
    result = grade(Work(total=inside_total("raise OSError(28, 'No space left')"))).result
    assert result.machine_fault
    assert "is full" in result.cause


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a fork server")
def test_a_dead_fork_server_is_replaced(grade):
    before = set(psutil.Process().children())
    with Runner() as runner:
        (server,) = set(psutil.Process().children()) - before
        server.kill()
        server.wait()
        assert grade(Work(), runner=runner).result.points == FULL


@pytest.mark.parametrize("fork", [True, False])
def test_an_endless_cell_ends_when_the_grader_is_killed(tmp_path, fork):
    write(tmp_path / "source" / "p1.ipynb", notebook(CELLS))
    endless = "import time; open('started', 'w').close(); time.sleep(999)"
    write(tmp_path / "work" / "p1.ipynb", Work(total=inside_total(endless)))
    script = f"""
from pathlib import Path
from grader.grading.submission import *
assignment = load_assignment(Path("source"), Settings())
Grader(Runner(fork={fork})).grade(assignment, Folder.scan(Path("work"), ()))
"""
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    grader = psutil.Popen([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    while not list(tmp_path.rglob("started")):
        assert grader.poll() is None
        time.sleep(0.1)
    family = grader.children(recursive=True)
    grader.kill()
    _, left = psutil.wait_procs(family, timeout=30)
    grader.wait()
    assert family and [p for p in left if p.status() != psutil.STATUS_ZOMBIE] == []
