"""Setting up .venv, with the real venv, pip and uv, and an index of tiny stand-in packages."""

import ast
import platform
import runpy
import shutil
import socket
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from pathlib import Path

import pytest
import uv
from command_support import write
from wheel_support import make_wheel, publish, use_only

from grader import environment
from grader.environment import Environment, SetupError, Unsupported

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]


class Machine:
    def __init__(self, home):
        self.index, self.cpu_index = home / "index", home / "cpu"
        self.venv = Environment(home / "my course" / ".venv")
        self.wheel = make_wheel(
            home / "my course", "tensortutor", "1", ["torch>=2.10", "jupyterlab"]
        )
        self.pins = write(
            home / "my course" / "constraints.txt", "jupyterlab==4.0\ntorch==2.13.0\n"
        )
        for version in ("4.0", "4.1"):
            publish(self.index, "jupyterlab", version)
        run_uv = f"import os, sys; os.execv({uv.find_uv_bin()!r}, ['uv', *sys.argv[1:]])"
        publish(self.index, "uv", "1", code=run_uv)

    def offer(self, *versions):
        for version in versions:
            publish(self.cpu_index if "+" in version else self.index, "torch", version)

    def prepare(self, **options):
        return self.venv.prepare(self.wheel, self.pins, **options)

    def versions(self):
        commands = ([self.venv.python, "-m", name] for name in ("torch", "jupyterlab"))
        return [subprocess.check_output(command, text=True).strip() for command in commands]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    made = Machine(tmp_path)
    use_only(made.index, monkeypatch)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("TENSORTUTOR_TORCH_INDEX", made.cpu_index.as_uri())
    monkeypatch.setattr(environment, "wants_cpu_build", lambda: True)
    # Linking to pip is seconds quicker than installing it.
    pip = Path(sysconfig.get_path("purelib"), "pip")
    script = f'"{sys.executable}" "$@" --without-pip && cd "$3"/lib/*/site-packages'
    python = write(tmp_path / "python", f'#!/bin/sh\n{script} && ln -s "{pip}"\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "_base_executable", str(python))
    return made


def test_the_pinned_cpu_build_is_installed_once_and_keeps_its_python(machine, monkeypatch):
    machine.offer("2.13.0", "2.16.0", "2.13.0+cpu", "2.16.0+cpu")
    assert machine.prepare() and machine.versions() == ["2.13.0+cpu", "4.0"]
    monkeypatch.setattr(platform, "python_version", lambda: "3.9.6")
    assert not machine.prepare()


def test_where_the_pinned_torch_has_no_wheel_the_newest_versions_are_taken(machine, capfd):
    machine.offer("2.15.0", "2.16.0", "2.15.0+cpu", "2.16.0+cpu")
    machine.prepare()
    assert machine.versions() == ["2.16.0+cpu", "4.1"]
    assert "A few outputs will differ" in capfd.readouterr().out


def test_a_failed_set_up_is_begun_afresh_and_does_without_the_cpu_index(
    machine, monkeypatch, capfd
):
    machine.offer("2.2.2")
    with pytest.raises(Unsupported, match=r"no PyTorch 2\.10 or newer"):
        machine.prepare()
    litter = write(machine.venv.folder / "half-written", "")
    machine.offer("2.13.0")
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        port = refusing.getsockname()[1]
        monkeypatch.setenv("TENSORTUTOR_TORCH_INDEX", f"http://127.0.0.1:{port}")
        machine.prepare()
    assert machine.versions() == ["2.13.0", "4.0"] and not litter.exists()
    assert "CPU build is out of reach" in capfd.readouterr().out


@pytest.mark.parametrize(
    "settings",
    [
        "[global]\nindex-url = {index}",
        "[global]\nindex-url = {empty}\nextra-index-url =\n  {empty}\n  {index}",
        "[global]\nno-index = yes\nfind-links = {index}/uv\n {index}/torch\n {index}/jupyterlab",
    ],
)
def test_packages_come_from_where_pip_is_told_to_look(machine, monkeypatch, tmp_path, settings):
    machine.offer("2.13.0")
    (tmp_path / "empty").mkdir()
    text = settings.format(index=machine.index.as_uri(), empty=(tmp_path / "empty").as_uri())
    monkeypatch.setenv("PIP_CONFIG_FILE", str(write(tmp_path / "pip.conf", text)))
    monkeypatch.delenv("PIP_INDEX_URL")
    monkeypatch.setattr(environment, "wants_cpu_build", lambda: False)
    assert machine.prepare() and machine.versions() == ["2.13.0", "4.0"]


def test_a_checkout_with_accents_in_its_path_is_found_in_any_locale(machine, tmp_path, monkeypatch):
    machine.offer("2.13.0", "2.13.0+cpu")
    checkout = tmp_path / "Łucja Müller"
    with zipfile.ZipFile(machine.wheel, "a") as wheel:  # As hatchling writes it.
        wheel.writestr("_tensortutor.pth", str(checkout))
    build = (
        f"import shutil; shutil.copy({str(machine.wheel)!r}, out); return {machine.wheel.name!r}"
    )
    write(checkout / "backend.py", f"def build_editable(out, *_, **__): {build}")
    system = "requires = []\nbuild-backend = 'backend'\nbackend-path = ['.']"
    write(checkout / "pyproject.toml", f"[build-system]\n{system}")
    machine.venv.prepare(checkout, machine.pins)
    command = [machine.venv.python, "-I", "-c", "import backend"]
    for locale in ("C", "C.UTF-8"):
        monkeypatch.setenv("LC_ALL", locale)
        assert subprocess.call(command) == 0


def test_a_later_wheel_replaces_one_of_the_same_version(machine):
    machine.offer("2.13.0", "2.13.0+cpu")
    machine.prepare()
    make_wheel(machine.wheel.parent, "tensortutor", "1", ["torch", "jupyterlab"], "print('new')")
    assert machine.prepare()
    command = [machine.venv.python, "-I", "-m", "tensortutor"]
    assert subprocess.check_output(command, text=True) == "new\n"


def finished(machine):
    """An environment as `prepare` leaves it, but for the packages."""
    subprocess.run([sys._base_executable, "-m", "venv", machine.venv.folder], check=True)
    machine.venv._write_stamp(digest="of an earlier release")


def moved(machine, _):
    machine.venv = Environment(machine.venv.folder.rename(machine.venv.folder.with_name("moved")))


def python_removed(machine, _):
    machine.venv.python.unlink()


def system_upgraded(machine, _):
    machine.venv._write_stamp(digest="of an earlier release", python="3.10")


def other_python(_, monkeypatch):
    monkeypatch.setattr(platform, "python_version", lambda: "3.99.0")


@pytest.mark.parametrize(
    ("mishap", "reason"),
    [
        (moved, "another folder"),
        (python_removed, "does not run"),
        (system_upgraded, "upgraded"),
        (other_python, "with Python 3"),
    ],
)
def test_an_environment_that_does_not_fit_is_made_again(
    machine, monkeypatch, capfd, mishap, reason
):
    finished(machine)
    write(machine.venv.folder / "old", "")
    mishap(machine, monkeypatch)
    with pytest.raises(Unsupported):  # The index has no torch, which spares the install.
        machine.prepare(this_python=True)
    assert reason in capfd.readouterr().out
    assert machine.venv.python.exists() and not (machine.venv.folder / "old").exists()


def test_what_an_earlier_release_left_after_failing_is_not_reused(machine, monkeypatch, capfd):
    subprocess.run([sys._base_executable, "-m", "venv", machine.venv.folder], check=True)
    other_python(machine, monkeypatch)
    with pytest.raises(Unsupported):
        machine.prepare()
    assert "since it was made with Python 3" in capfd.readouterr().out


def test_a_failed_update_keeps_the_environment(machine):
    finished(machine)
    own = write(machine.venv.folder / "own package", "")
    for _ in range(2):
        with pytest.raises(Unsupported, match="online"):
            machine.prepare()
    assert own.exists()


def test_a_folder_that_is_no_environment_is_never_removed(machine):
    notes = write(machine.venv.folder / "notes.txt", "mine")
    with pytest.raises(SetupError, match="no virtual environment"):
        machine.prepare()
    assert notes.read_text() == "mine"


@pytest.mark.parametrize(
    "set_up", [environment.main, lambda: runpy.run_path("start.py", run_name="__main__")]
)
def test_an_intel_mac_is_told_at_once_about_the_portable_notebooks(tmp_path, monkeypatch, set_up):
    for name in ("pyproject.toml", "constraints.txt", "start.py"):
        shutil.copy(ROOT / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["environment.py"])
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    with pytest.raises(SystemExit, match=r"(?s)Intel Macs.*portable notebooks"):
        set_up()
    assert not (tmp_path / ".venv").exists()


def test_a_machine_with_a_card_keeps_the_cuda_build(tmp_path, monkeypatch):
    write(tmp_path / "nvidia-smi", "").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert not environment.wants_cpu_build()


def test_the_scripts_suit_an_old_python_and_agree_with_the_project():
    starts = (ROOT / "start.py", ROOT / "grader/course/setup/scripts/start.py")
    for script in (environment.__file__, ROOT / "grader/__init__.py", *starts):
        ast.parse(Path(script).read_text(), feature_version=(3, 6))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["requires-python"] == ">={}.{}".format(*environment.OLDEST_PYTHON)
    assert "torch>={}.{}".format(*environment.OLDEST_TORCH) in project["dependencies"]
