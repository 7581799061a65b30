"""Shows that a slow, one-time build is under way, and leaves nothing behind."""

import sys
import time
from typing import Any

# Displays so marked are left out of stored and compared outputs.
_TRANSIENT = {"tensortutor": {"transient": True}}


class Progress:
    """A compiler reports no progress, so the bar runs against the time that is usual."""

    def __init__(self, title: str, usual_seconds: int) -> None:
        self.title, self.usual = title, usual_seconds
        self.start = time.monotonic()
        self.display: Any = None
        self.bar: Any = None

    def __enter__(self) -> "Progress":
        return self

    def tick(self) -> None:
        seconds = int(time.monotonic() - self.start)
        text = f"{self.title} (done once; usually about {self.usual} s): {seconds} s"
        ipython = sys.modules.get("IPython")
        if ipython and hasattr(ipython.get_ipython(), "kernel"):
            value = f'value="{seconds}" max="{self.usual}"' if seconds < self.usual else ""
            self._show({"text/plain": text, "text/html": f"<progress {value}></progress> {text}"})
        else:
            from tqdm import tqdm

            if self.bar is None:
                self.bar = tqdm(bar_format="{desc}", leave=False, disable=None)
            self.bar.set_description_str(text)

    def __exit__(self, *_: object) -> None:
        if self.display is not None:
            self._show({"text/plain": "", "text/html": ""})
        if self.bar is not None:
            self.bar.close()

    def _show(self, data: dict[str, str]) -> None:
        from IPython.display import DisplayHandle

        if self.display is None:
            self.display = DisplayHandle()
            self.display.display(data, raw=True, metadata=_TRANSIENT)
        else:
            self.display.update(data, raw=True, metadata=_TRANSIENT)
