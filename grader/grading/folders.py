"""The files of a submission or an assignment, listed safely and ready to travel."""

import hashlib
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from pathlib import Path

from grader.grading.settings import MB

TIMESTAMP = "timestamp.txt"
MAX_FILES = 2000
MAX_BYTES = 300 * MB
_MAX_DEPTH = 12
_LITTER = ("__MACOSX", "._*", ".DS_Store", ".git", ".venv", ".ipynb_checkpoints")

Content = Path | bytes


@dataclass
class Folder:
    files: dict[str, Content] = field(default_factory=dict)  # By relative path, with slashes.
    modified: dict[str, float] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)  # A sentence for each.

    @classmethod
    def scan(cls, root: Path, ignore: Iterable[str] = (), trusted: bool = False) -> "Folder":
        """A student's folder is read within limits, and its links are never followed."""
        folder, total = cls(), 0
        for path, status in _walk(root, (*ignore, *_LITTER), trusted):
            name = path.relative_to(root).as_posix()
            if len(folder.files) + len(folder.left_out) >= MAX_FILES and not trusted:
                folder.left_out.append(f"Files past the first {MAX_FILES} were left out.")
                break
            if not stat.S_ISREG(status.st_mode):
                folder.left_out.append(
                    f"{shown(name)} is a link or special file, and was left out."
                )
            elif total + status.st_size > MAX_BYTES and not trusted:
                limit = f"a submission may hold {MAX_BYTES // MB} MB"
                folder.left_out.append(f"{shown(name)} was left out: {limit}.")
            elif name != TIMESTAMP:
                total += status.st_size
                folder.files[name], folder.modified[name] = path, status.st_mtime
        return folder

    def packed(self) -> "Folder":
        """The same files held in memory, for a machine that cannot see ours."""
        return replace(self, files={name: read(file) for name, file in self.files.items()})

    def digest(self) -> str:
        digest = hashlib.sha256(repr(self.left_out).encode())
        for name, content in sorted(self.files.items()):
            if isinstance(content, bytes):
                own = hashlib.sha256(content)
            else:
                with content.open("rb") as file:
                    own = hashlib.file_digest(file, "sha256")
            digest.update(ascii(name).encode() + own.digest())
        return digest.hexdigest()


def _walk(
    root: Path, ignore: tuple[str, ...], follow_links: bool
) -> Iterator[tuple[Path, os.stat_result]]:
    """Shallow files first, so that a limit cuts off the deep ones."""
    level = [root]
    for _ in range(_MAX_DEPTH):
        folders, level = level, []
        for folder in folders:
            for path in sorted(folder.iterdir()):
                if not any(fnmatch(path.name, pattern) for pattern in ignore):
                    status = path.stat() if follow_links and path.exists() else path.lstat()
                    if stat.S_ISDIR(status.st_mode):
                        level.append(path)
                    else:
                        yield path, status


def read(content: Content) -> bytes:
    return content if isinstance(content, bytes) else content.read_bytes()


def size(content: Content) -> int:
    return len(content) if isinstance(content, bytes) else content.stat().st_size


def overlay(*layers: dict[str, Content]) -> dict[str, Content]:
    """Later layers win, also where one has a file and another a folder of the same name."""
    files: dict[str, Content] = {}
    for layer in layers:
        folders = {parent for name in layer for parent in _parents(name)}
        files = {
            name: content
            for name, content in files.items()
            if name not in folders and not any(parent in layer for parent in _parents(name))
        } | layer
    return files


def _parents(name: str) -> list[str]:
    return [name[:place] for place, character in enumerate(name) if character == "/"]


def write_files(folder: Path, files: dict[str, Content]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            target.write_bytes(content)
        else:
            shutil.copyfile(content, target)
        with target.open("rb") as file:
            if file.read(4).startswith((b"#!", b"\x7fELF")):
                target.chmod(0o755)


def shown(text: str) -> str:
    """A student's text, made safe for a terminal and for UTF-8."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else " " if c == "\t" else "?" for c in text)
