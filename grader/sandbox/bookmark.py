"""Which statement a run has reached, for the grader to read once it has died or been stopped.

It is a file in the box, since a message for each statement would wake the grader each time.
"""

import struct
from pathlib import Path

_ENTRY = struct.Struct("32pI")


class Bookmark:
    """The grader opens its end before the run starts, so no other file can be put in its place."""

    def __init__(self, box: Path) -> None:
        self._file = (box / "bookmark").open("w+b", buffering=0)

    def put(self, token: str, statement: int) -> None:
        self._file.seek(0)
        self._file.write(_ENTRY.pack(token.encode(), statement))

    def statement(self, token: str) -> int | None:
        """None unless the step with this token began one."""
        self._file.seek(0)
        found, statement = _ENTRY.unpack(self._file.read(_ENTRY.size).ljust(_ENTRY.size, b"\0"))
        return statement if found == token.encode() else None

    def close(self) -> None:
        self._file.close()
