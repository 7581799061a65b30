"""Where the course's own files are: inside the installed package, or beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

NOTEBOOKS = _ROOT / "notebooks"
SOLUTIONS = _ROOT / "solutions"
CHAPTER_GLOB = "[0-9][0-9]_*"


def chapter_notebooks(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"{CHAPTER_GLOB}.ipynb"))
