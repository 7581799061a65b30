"""The first cell of a portable notebook, which unpacks the package and starts it."""

import base64
import hashlib
import io
import lzma
import zipfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import tensortutor
from grader.environment import OLDEST_TORCH
from grader.folders import NOT_CODE, read_tree
from grader.notebook.code import union
from grader.notebook.folding import FOLDED, with_label
from grader.notebook.ids import is_as_released
from grader.notebook.portable import LOADER_LABEL
from grader.notebook.reading import Cell
from tensortutor.exercises.files import is_checks_file
from tensortutor.portable import SIDE_FILES, cell_digest

# By module, the libraries that are installed where they are missing. PyTorch never is.
PACKAGE_LIBRARIES = {
    name: name
    for name in "filelock ipywidgets matplotlib numpy platformdirs psutil requests tqdm".split()
}
CHAPTER_LIBRARIES = {
    "einops": {"einops": "einops"},
    "sacrebleu": {"sacrebleu": "sacrebleu"},
    "safetensors": {"safetensors": "safetensors"},
    "skimage": {"skimage": "scikit-image"},
    "sklearn": {"sklearn": "scikit-learn"},
    "spacy": {"spacy": "spacy"},
    "tensortutor.pretrained": {"huggingface_hub": "huggingface-hub"},
    "tensortutor.ranks": {"cloudpickle": "cloudpickle"},
    "tensortutor.text": {"pooch": "pooch"},
    "tokenizers": {"tokenizers": "tokenizers"},
}

# Under nbgrader it must do nothing: there a check that shows no error earns full marks.
_CODE = """\
def _load_tensortutor(archive):
    import base64, io, lzma, os, pathlib, sys, tempfile, zipfile

    if "NBGRADER_EXECUTION" in os.environ:
        return
    if sys.version_info < (3, 11):
        raise RuntimeError("This notebook needs Python 3.11 or newer. Choose a newer runtime.")
    home = pathlib.Path.home() / ".cache/tensortutor/portable/{digest}"
    if not home.exists():
        home.parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.mkdtemp(dir=home.parent)
        zipfile.ZipFile(io.BytesIO(lzma.decompress(base64.b64decode(archive)))).extractall(scratch)
        if not home.exists():
            os.rename(scratch, home)
    sys.path.insert(0, str(home))
    from tensortutor.portable import start

    may_raise = {may_raise!r}.split()
    start(get_ipython(), home, may_raise, {libraries!r}, {oldest_torch})


# The source of the `tensortutor` package, compressed.
_load_tensortutor("{archive}")"""

_compressed = cache(lzma.compress)


def loader_cell(cells: list[Cell], side_files: Mapping[str, bytes]) -> Cell:
    """For a notebook with these cells, which expects `side_files` in its working folder."""
    archive = _archive(tuple(side_files.items()))
    code = [cell for cell in cells if cell.kind == "code"]
    source = _CODE.format(
        digest=hashlib.sha256(archive).hexdigest()[:16],
        may_raise=" ".join(cell_digest(c.source) for c in code if _may_raise(c)),
        libraries=_libraries(code),
        oldest_torch=OLDEST_TORCH,
        archive=base64.b64encode(archive).decode(),
    )
    source = with_label(LOADER_LABEL, source)
    metadata = FOLDED | {"deletable": False, "editable": False}
    return Cell("code", source, "portable-loader", metadata)


def _may_raise(cell: Cell) -> bool:
    """An instructor's own notebook has no tags on its tests and stubs."""
    is_graded = bool(cell.nbgrader.get("grade") or cell.nbgrader.get("solution"))
    return "raises-exception" in cell.tags or (is_graded and is_as_released(cell))


def _libraries(code: list[Cell]) -> dict[str, str]:
    imported = union(cell.source for cell in code).imported
    needed = dict(PACKAGE_LIBRARIES)
    for module, libraries in CHAPTER_LIBRARIES.items():
        if any(f"{name}.".startswith(f"{module}.") for name in imported):
            needed |= libraries
    return needed


@cache
def _archive(side_files: tuple[tuple[str, bytes], ...]) -> bytes:
    """A zip that is compressed as a whole, which makes it a third smaller."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in read_tree(Path(tensortutor.__path__[0]), NOT_CODE).items():
            archive.writestr(zipfile.ZipInfo(f"tensortutor/{name}"), content)
        package = buffer.getvalue()
        for name, content in side_files:
            # The package looks for checks in `notebooks` beside itself.
            folder = "notebooks" if is_checks_file(name) else SIDE_FILES
            archive.writestr(zipfile.ZipInfo(f"{folder}/{name}"), content)
    # Two streams decompress as one, so the package is compressed only once for all notebooks.
    return _compressed(package) + lzma.compress(buffer.getvalue()[len(package) :])
