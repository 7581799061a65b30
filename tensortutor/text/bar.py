"""A tqdm bar that is not one of a notebook's results."""

import sys
from collections.abc import Iterable
from typing import Any

# Building and validating a notebook both leave out a display that carries this.
_TRANSIENT = {"tensortutor": {"transient": True}}


class _NotebookLine:
    """A file for tqdm to write to: one line of output, redrawn in place."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._handle: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        if not text.strip():
            return
        bundle = {"text/plain": text.strip()}
        if self._handle is None:
            self._handle = display(bundle, raw=True, metadata=_TRANSIENT, display_id=True)
        else:
            self._handle.update(bundle, raw=True, metadata=_TRANSIENT)

    def flush(self) -> None:
        pass


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def progress_bar(iterable: Iterable[Any] | None = None, **options: Any) -> Any:
    """`tqdm(iterable, **options)`, but in a notebook it needs no widget and spares stderr."""
    from tqdm import tqdm

    if _in_notebook():
        options = {"file": _NotebookLine(), "ncols": 90, "mininterval": 0.5, **options}
    return tqdm(iterable, **options)
