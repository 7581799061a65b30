"""Writing a set of files as a whole, to a folder or to a zip."""

import io
import os
import secrets
import shutil
import stat
import zipfile
from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import Path

from grader.files import write_atomically


def read_tree(folder: Path, ignore: list[str]) -> dict[str, bytes]:
    """A folder's files by relative path, but for those with a part that matches `ignore`."""
    files = {}
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not _is_ignored(name, ignore)]
        for path in (Path(parent, name) for name in names if not _is_ignored(name, ignore)):
            files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return dict(sorted(files.items()))


def _is_ignored(name: str, patterns: list[str]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)


def write_tree(folder: Path, files: Mapping[str, bytes]) -> None:
    """Make `folder` hold just these files. It never holds a mixture of the old and the new."""
    token = secrets.token_hex(4)
    new, old = folder.with_name(f".{token}.new"), folder.with_name(f".{token}.old")
    new.mkdir(parents=True)
    try:
        for name, content in files.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).write_bytes(content)
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        shutil.rmtree(new, ignore_errors=True)
        shutil.rmtree(old, ignore_errors=True)


def zipped(files: Mapping[str, bytes]) -> bytes:
    """A zip whose bytes depend on the files alone. Scripts are marked executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name, date_time=(2020, 1, 1, 0, 0, 0))
            member.create_system = 3  # Unix, so that the mode counts
            mode = 0o755 if content.startswith(b"#!") else 0o644
            member.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def write_zip(path: Path, files: Mapping[str, bytes]) -> None:
    write_atomically(path, zipped(files))
