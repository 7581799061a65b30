"""The learner's own copy of the course, and JupyterLab on it."""

import os
from pathlib import Path

from grader.errors import UserError
from grader.files import write_atomically
from grader.paths import NOTEBOOKS

START_PAGE = "README.md"
_LAB_SETTINGS = Path(__file__).with_name("lab_settings")


def fill(folder: Path) -> str:
    """Copy in the course's files that `folder` lacks, and say what was done."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for the notebooks.")
    originals = [
        path.relative_to(NOTEBOOKS)
        for path in sorted(NOTEBOOKS.rglob("*"))
        if path.is_file() and not any(p.startswith(".") for p in path.relative_to(NOTEBOOKS).parts)
    ]
    if not originals:
        raise UserError(f"There are no notebooks in {NOTEBOOKS}. Run `tensortutor build`.")
    missing = [name for name in originals if not os.path.lexists(folder / name)]
    for name in missing:
        write_atomically(folder / name, (NOTEBOOKS / name).read_bytes())
    report = f"Copied {len(missing)} file(s) into {folder}."
    if kept := len(originals) - len(missing):
        report += f" Kept the {kept} already there; rename one to get a fresh copy of it."
    return report


def open_lab(folder: Path, options: tuple[str, ...]) -> None:
    """Run JupyterLab in this process until it is stopped. `options` are JupyterLab's own."""
    from jupyterlab.labapp import LabApp

    os.chdir(folder)
    arguments = [f"--LabApp.app_settings_dir={_LAB_SETTINGS}"]
    if Path(START_PAGE).is_file():
        arguments.append(f"--LabApp.default_url=/lab/tree/{START_PAGE}")
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in options:
        arguments.append("--allow-root")  # in a container there is often no other user
    LabApp.launch_instance([*arguments, *options])
