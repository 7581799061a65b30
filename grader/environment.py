"""Setting up a virtual environment, for `make` and for the `start.py` of a clone or a handout.

It runs before anything is installed, so it uses only the standard library. It keeps to what
Python 3.6 knows, so that a Python which is too old gets as far as being told so.
"""

import argparse
import ast
import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import Dict, Iterator, List, Sequence, Tuple

OLDEST_PYTHON, NEWEST_PYTHON, OLDEST_TORCH = (3, 11), (3, 15), (2, 10)
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
SEE_PORTABLE = (
    "The portable notebooks run on Colab or Kaggle, with nothing installed here: see "
    "docs/learning.md#colab-and-kaggle"
)
# Windows allows a folder's path 247 characters, and torch needs 175 below the environment.
_LONGEST_PATH_ON_WINDOWS = 70
# uv reads none of pip's settings, such as a school's mirror. These variables tell it the same.
_UV_VARIABLES = {
    "index-url": "UV_INDEX_URL",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "find-links": "UV_FIND_LINKS",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "ALL_PROXY",
    "timeout": "UV_HTTP_TIMEOUT",
    "default-timeout": "UV_HTTP_TIMEOUT",
}
_STAMP = "tensortutor.json"
_VERSION = "import platform; print(platform.python_version(), platform.machine())"
_TORCH = "from importlib.metadata import version; print(version('torch'))"


class SetupError(Exception):
    """The message names the cause and the fix."""


class Unsupported(SetupError):
    """PyTorch cannot be had for this machine, so the caller points to the portable notebooks."""


class Environment:
    """A virtual environment, with a stamp that says whether its set-up was finished, and how."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.python = self.folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    def prepare(
        self,
        project: Path,
        constraints: Path,
        extras: Sequence[str] = (),
        this_python: bool = False,
    ) -> bool:
        """Install `project`, a checkout or a wheel, unless it is there. Returns whether it did.

        A finished environment keeps its own Python, unless `this_python` asks for the running one.
        """
        source = project / "pyproject.toml" if project.is_dir() else project
        digest = hashlib.sha256(source.read_bytes() + constraints.read_bytes()).hexdigest()
        stamp = self._read_stamp()
        reason = self._why_unfit(stamp, this_python)
        if reason:
            self._create(reason)
            stamp = {}
        elif stamp.get("digest") == digest and {*extras} <= {*stamp.get("extras", ())}:
            return False
        print(
            f"Installing PyTorch and JupyterLab into {self.folder}. This is done only once.",
            file=sys.stderr,  # Unlike stdout, it takes any character that a path may have.
        )
        extras = sorted({*extras, *stamp.get("extras", ())})
        self._install(project, constraints.resolve(), extras)
        if subprocess.call([self.python, "-I", "-c", "import torch, jupyterlab"]):
            self._write_stamp(digest="")
            raise SetupError(
                "What was installed does not load. Run this command again to start afresh."
            )
        self._write_stamp(digest=digest, extras=extras, python=_minor(self._version()))
        return True

    def _why_unfit(self, stamp: dict, this_python: bool) -> str:
        inside = self._version()
        if not inside:
            return "its Python does not run"
        if stamp.get("digest") == "":
            return "its set-up was not finished"
        if stamp.get("place", str(self.folder)) != str(self.folder):
            return "it was made in another folder"
        if stamp.get("python", _minor(inside)) != _minor(inside):
            return "its Python has been upgraded"
        running = f"{platform.python_version()} {platform.machine()}"
        # With no stamp and no torch, it is what an earlier release's failed set-up left.
        if inside != running and (this_python or not (stamp or self._torch())):
            return f"it was made with Python {inside.split()[0]}"
        if not stamp and not self._pip_output("--version"):
            return "it has no pip"
        return ""

    def _create(self, reason: str) -> None:
        refuse_unsupported_machine()
        if self.folder.exists() and any(self.folder.iterdir()):
            if not any((self.folder / name).exists() for name in ("pyvenv.cfg", _STAMP)):
                raise SetupError(f"{self.folder} is no virtual environment. Move it away.")
            print(f"Making {self.folder.name} again, since {reason}.", flush=True)
            shutil.rmtree(self.folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self._write_stamp(digest="")
        # The running Python may be that of the folder which has just gone.
        python = getattr(sys, "_base_executable", sys.executable)
        _require(subprocess.call([python, "-m", "venv", str(self.folder)]))

    def _install(self, project: Path, constraints: Path, extras: Sequence[str]) -> None:
        options = ["--only-binary=:all:"]
        if self._provide_torch(constraints):
            options += ["--constraint", constraints.as_uri()]  # uv would split a path at spaces.
        # A later wheel has the same version number, so uv must be told to replace the last.
        options.append("--editable" if project.is_dir() else "--reinstall-package=tensortutor")
        target = f"{project}[{','.join(extras)}]" if extras else project
        _require(self._uv_install(constraints, *options, target))
        if project.is_dir() and not str(project).isascii():
            self._spell_in_ascii(project)

    def _spell_in_ascii(self, checkout: Path) -> None:
        """The checkout's path was written in UTF-8, but Python may read it in a code page."""
        for packages in ("Lib/site-packages", "lib/python*/site-packages"):
            for link in list(self.folder.glob(f"{packages}/*tensortutor.pth")):
                scratch = link.with_suffix(".part")  # The file is shared with uv's cache.
                scratch.write_bytes(f"import sys; sys.path.append({str(checkout)!a})\n".encode())
                scratch.replace(link)

    def _provide_torch(self, constraints: Path) -> bool:
        """Install the CPU build where that is best. Returns whether the pinned versions apply."""
        (pinned,) = re.findall(r"(?m)^torch==([\d.]+)", constraints.read_text(encoding="utf-8"))
        installed = self._torch()
        if installed == pinned:
            return True
        offered = self._torch_versions()
        fits = any(version.partition("+")[0] == pinned for version in offered)
        if not offered:
            raise Unsupported(
                f"pip finds no PyTorch {_dotted(OLDEST_TORCH)} or newer for "
                f"{_output(self.python, '--version')} on this machine. See that it is online, and "
                f"use a 64-bit Python from {_dotted(OLDEST_PYTHON)} to {_dotted(NEWEST_PYTHON)}."
            )
        if not fits and installed:
            return False
        if not fits:
            print(
                f"PyTorch {pinned} is not made for this Python or this machine, so the newest "
                "versions are taken. A few outputs will differ from the stored ones.",
                flush=True,
            )
        version = pinned if fits else ""
        if wants_cpu_build() and not self._install_cpu_build(version, offered, constraints):
            print(
                "PyTorch's CPU build is out of reach, so its default build is taken, with some "
                "gigabytes of CUDA libraries.",
                flush=True,
            )
        return fits

    def _install_cpu_build(self, version: str, offered: List[str], constraints: Path) -> bool:
        def choose(versions: List[str]) -> str:
            return next((v for v in versions if v.endswith(f"{version}+cpu")), "")

        source: List[str] = []
        index = os.environ.get("TENSORTUTOR_TORCH_INDEX", CPU_INDEX)
        if index and not choose(offered):
            source = ["--index-url", index]
            offered = self._torch_versions(*source, "--retries=0", "--timeout=5")
        build = choose(offered)
        options = ["--no-deps", *source, f"torch=={build}"]
        return bool(build) and self._uv_install(constraints, *options) == 0

    def _version(self) -> str:
        return _output(self.python, "-I", "-c", _VERSION)

    def _torch(self) -> str:
        """The installed version, whatever its build."""
        return _output(self.python, "-I", "-c", _TORCH).partition("+")[0]

    def _torch_versions(self, *options: str) -> List[str]:
        """Those that are new enough and have a wheel for this environment, newest first."""
        listing = self._pip_output("index", "versions", "torch", *options)
        found = re.findall(r"(\d+)\.(\d+)(\.[\w.+]+)", listing.partition("versions:")[2])
        return [f"{a}.{b}{rest}" for a, b, rest in found if (int(a), int(b)) >= OLDEST_TORCH]

    def _pip(self, *arguments: str) -> List[str]:
        return [str(self.python), "-m", "pip", "--disable-pip-version-check", *arguments]

    def _pip_output(self, *arguments: str) -> str:
        return _output(*self._pip(*arguments))

    def _uv_install(self, constraints: Path, *arguments: object) -> int:
        """uv installs several times as fast as pip, so pip fetches only uv itself."""
        uv = [str(self.python), "-I", "-m", "uv"]
        if not _output(*uv, "--version"):
            fetch = self._pip("install", "--quiet", "--constraint", str(constraints), "uv")
            _require(subprocess.call(fetch))
        settings = self._pip_settings()
        variables = {
            variable: ("," if name == "find-links" else " ").join(settings[name].split())
            for name, variable in _UV_VARIABLES.items()
            if name in settings
        }
        # As pip does, it takes the best version of any index, and trusts the system's certificates.
        options = [
            f"--python={self.python}",
            "--index-strategy=unsafe-best-match",
            "--system-certs",
        ]
        if settings.get("no-index", "").lower() in ("1", "on", "true", "yes"):
            options.append("--no-index")
        command = [*uv, "pip", "install", *options, *map(str, arguments)]
        return subprocess.call(command, env={**variables, **os.environ})

    def _pip_settings(self) -> Dict[str, str]:
        listing = self._pip_output("config", "list")
        return {
            name: ast.literal_eval(value)
            for section in ("global", "install", ":env:")  # The last one counts.
            for name, value in re.findall(rf"(?m)^{section}\.([\w-]+)=(.*\S)", listing)
        }

    def _read_stamp(self) -> dict:
        try:
            return dict(json.loads((self.folder / _STAMP).read_bytes()))
        except FileNotFoundError:
            return {}  # An earlier release made the environment, or its user did.
        except (ValueError, TypeError):
            return {"digest": ""}

    def _write_stamp(self, **facts: object) -> None:
        scratch = self.folder / f"{_STAMP}.part"
        scratch.write_bytes(json.dumps({"place": str(self.folder), **facts}).encode())
        scratch.replace(self.folder / _STAMP)


def place_for(home: Path) -> Path:
    """Where the environment of the course in `home` is."""
    beside = home / ".venv"
    if sys.platform != "win32" or len(str(beside)) <= _LONGEST_PATH_ON_WINDOWS:
        return beside
    return Path.home() / ".tensortutor" / hashlib.sha256(os.fsencode(home)).hexdigest()[:8]


def refuse_unsupported_machine() -> None:
    if sys.platform == "darwin" and platform.machine() == "x86_64":
        if _output("sysctl", "-n", "sysctl.proc_translated") == "1":
            raise SetupError(
                "This Python is made for Intel Macs, and PyTorch no longer is. Install a Python "
                "for Apple silicon, such as the one from python.org, and use that."
            )
        raise Unsupported(
            f"PyTorch's last release for Intel Macs was 2.2, and the course needs "
            f"{_dotted(OLDEST_TORCH)} or newer."
        )
    if sys.version_info < OLDEST_PYTHON:
        raise SetupError(
            f"This is Python {platform.python_version()}, and the course needs one from "
            f"{_dotted(OLDEST_PYTHON)} to {_dotted(NEWEST_PYTHON)}. Install one, and use that."
        )


def wants_cpu_build() -> bool:
    """Only on Linux does the default build bring CUDA's libraries."""
    has_card = shutil.which("nvidia-smi") or os.path.exists("/dev/nvidiactl")
    return sys.platform == "linux" and not has_card


def _dotted(version: Tuple[int, int]) -> str:
    return ".".join(map(str, version))


def _minor(version: str) -> str:
    return ".".join(version.split(".")[:2])


def _output(*command: object) -> str:
    """What a command prints, or nothing if it fails."""
    try:
        printed = subprocess.check_output(list(map(str, command)), stderr=subprocess.DEVNULL)
    except (OSError, subprocess.CalledProcessError):
        return ""
    return printed.decode(errors="replace").strip()


def _require(status: int) -> None:
    if status:
        raise SetupError("Set-up stopped at the error above. Fix it, and run this command again.")


@contextmanager
def _exiting_with_advice(if_unsupported: str, otherwise: str = "") -> Iterator[None]:
    try:
        yield
    except Unsupported as error:
        sys.exit(f"{error}\n{if_unsupported}")
    except (SetupError, OSError) as error:
        sys.exit(f"{error}\n{otherwise}".strip())
    except KeyboardInterrupt:
        sys.exit("Set-up was stopped. Run this command again to finish it.")


def start(home: Path, project: Path, constraints: Path, if_unsupported: str) -> int:
    """Set up if need be. Then run the `tensortutor` command in `sys.argv`, or else JupyterLab."""
    environment, work = Environment(place_for(home)), home / "work"
    tensortutor = [str(environment.python), "-P", "-m", "grader"]
    with _exiting_with_advice(if_unsupported):
        if environment.prepare(project, constraints) or not work.exists():
            subprocess.call([*tensortutor, "start", str(work)])
    with subprocess.Popen([*tensortutor, *(sys.argv[1:] or ["lab", str(work)])]) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:
                continue  # JupyterLab gets the Ctrl-C too, and asks before it stops.


def main() -> None:
    parser = argparse.ArgumentParser(description="Set up .venv in the checkout that this runs in.")
    parser.add_argument("extras", nargs="*", help="the project's extras to install, such as dev")
    parser.add_argument("--this-python", action="store_true", help="replace any other Python")
    options = parser.parse_args()
    choose = "To choose the Python, add it to the command, as in PYTHON=python3.13"
    with _exiting_with_advice(SEE_PORTABLE, choose):
        Environment(Path(".venv")).prepare(Path.cwd(), Path("constraints.txt"), **vars(options))


if __name__ == "__main__":
    main()
