"""Where the course's own files are: inside the installed package, or beside it in a checkout."""

import os
import sysconfig
from fnmatch import fnmatch
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

NOTEBOOKS = _ROOT / "notebooks"
SOLUTIONS = _ROOT / "solutions"
START_PAGE = "README.md"
GLOSSARY = "glossary.md"
CHEAT_SHEET = "cheat_sheet.md"  # written in SOLUTIONS, and built into NOTEBOOKS
WORKED_ANSWERS = "answers"  # a folder, in SOLUTIONS and in a learner's own
FAMILIES = SOLUTIONS / "families"
FAMILY_SUFFIX = ".py.jinja"
PRACTICE_TASKS = ".practice"  # a folder in NOTEBOOKS
CHAPTER_GLOB = "[0-9][0-9]_*"
LESSON = "lesson.py"


def learner_folder(source: Path) -> Path:
    """Where the build writes learners' copies of `source`, which lies directly in solutions/."""
    return source.resolve().parent.parent / NOTEBOOKS.name


def chapter_notebooks(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"{CHAPTER_GLOB}.ipynb"))


def chapter_sources_in(folder: Path) -> list[Path]:
    """A chapter's source is a folder or one file. Either way, its stem is the chapter's id."""
    found = folder.glob(CHAPTER_GLOB)
    return sorted(path for path in found if path.suffix == ".py" or lesson_file(path))


def lesson_file(folder: Path) -> Path | None:
    """None unless this is a chapter's folder. Letter case counts on no system."""
    files = folder.iterdir() if folder.is_dir() and fnmatch(folder.name, CHAPTER_GLOB) else ()
    return min((path for path in files if path.name.lower() == LESSON), default=None)


def put_own_programs_on_path() -> None:
    """Act as if this environment were activated. nbgrader, for one, runs `alembic` by name."""
    programs, folders = sysconfig.get_path("scripts"), os.get_exec_path()
    if programs not in folders:
        os.environ["PATH"] = os.pathsep.join([programs, *folders])
