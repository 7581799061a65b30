"""Shows that a slow, one-time build is under way, and leaves nothing behind."""

import time
from typing import Any

from tensortutor.transient import TransientDisplay, in_notebook


class Progress:
    """A compiler reports no progress, so the bar runs against the time that is usual."""

    def __init__(self, title: str, usual_seconds: int) -> None:
        self.title, self.usual = title, usual_seconds
        self.start = time.monotonic()
        self.display = TransientDisplay()
        self.bar: Any = None

    def __enter__(self) -> "Progress":
        return self

    def tick(self) -> None:
        seconds = int(time.monotonic() - self.start)
        text = f"{self.title} (done once; usually about {self.usual} s): {seconds} s"
        if in_notebook():
            value = f'value="{seconds}" max="{self.usual}"' if seconds < self.usual else ""
            self.display.show(
                {"text/plain": text, "text/html": f"<progress {value}></progress> {text}"}
            )
        else:
            from tqdm import tqdm

            if self.bar is None:
                self.bar = tqdm(bar_format="{desc}", leave=False, disable=None)
            self.bar.set_description_str(text)

    def __exit__(self, *_: object) -> None:
        self.display.clear()
        if self.bar is not None:
            self.bar.close()
