"""Reading a pair of text files in which line n of one translates line n of the other."""

import codecs
import gzip
import os
import zlib
from pathlib import Path

Pair = tuple[str, str]
StrPath = str | os.PathLike[str]

_SAMPLE = Path(__file__).parent / "data"
_GZIP_MAGIC = b"\x1f\x8b"
# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKED_ENCODINGS = (
    ((codecs.BOM_UTF8,), "utf-8-sig"),
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)


class CorpusError(Exception):
    """Text could not be loaded. The message names the cause and the fix."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback, which would only bury the message.
        return [f"CorpusError: {self}"]


def sample_pairs() -> list[Pair]:
    """A few hundred (German, English) pairs that a language model wrote for this course."""
    return read_parallel(_SAMPLE / "sample.de", _SAMPLE / "sample.en")


def read_parallel(
    source: StrPath, target: StrPath, *, encoding: str = "utf-8", skip_untranslated: bool = False
) -> list[Pair]:
    """The (source, target) sentences of two files with one sentence a line, plain or gzipped.

    A line that is blank in both files is left out. One that is blank in only one of them may mean
    that the files have slipped out of step, so it is refused unless `skip_untranslated` is set.
    """
    paths = Path(source).expanduser(), Path(target).expanduser()
    left, right = (read_lines(path, encoding) for path in paths)
    if len(left) != len(right):
        left, right = _without_blank_tail(left), _without_blank_tail(right)
    if len(left) != len(right):
        raise CorpusError(_unequal_lengths(paths, left, right))
    pairs = []
    for number, pair in enumerate(zip(left, right, strict=True), start=1):
        if all(pair):
            pairs.append(pair)
        elif any(pair) and not skip_untranslated:
            blank, filled = paths[::-1] if pair[0] else paths
            raise CorpusError(
                f"Line {number} is blank in {blank} but not in {filled}. If the blank line is a "
                "stray, delete it. If a translation is missing, add it, or pass "
                "skip_untranslated=True to leave such pairs out."
            )
    if not pairs:
        raise CorpusError(
            f"{paths[0]} and {paths[1]} hold no pair of sentences. Put one sentence on each line "
            "of the first, and its translation on the same line of the second."
        )
    return pairs


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    """A text file's lines, stripped."""
    text = _decode(_read_bytes(path), encoding, path)
    # Not splitlines(): it also breaks at form feeds and U+2028, which occur inside sentences.
    lines = text.split("\n" if "\n" in text else "\r")
    if not lines[-1]:
        lines.pop()
    return [line.strip() for line in lines]


def _read_bytes(path: Path) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        reason = "it is a folder" if path.is_dir() else error.strerror
        raise CorpusError(
            f"Cannot read {path.absolute()}: {reason}. Give the path of a text file you can open."
        ) from None
    if not content.startswith(_GZIP_MAGIC):
        return content
    try:
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error):
        raise CorpusError(
            f"{path} is damaged: it cannot be unpacked to its end. Download or copy it again."
        ) from None


def _decode(content: bytes, encoding: str, path: Path) -> str:
    marked = (name for marks, name in _MARKED_ENCODINGS if content.startswith(marks))
    encoding = next(marked, encoding)
    try:
        text = content.decode(encoding)
    except LookupError:
        raise CorpusError(
            f'There is no text encoding called "{encoding}". Try "utf-8" or "cp1252".'
        ) from None
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(encoding, "replace").count("\n") + 1
        raise CorpusError(
            f"{path} is not {encoding} text (see line {line}). Save it as UTF-8 plain text, or "
            'name its encoding, such as encoding="cp1252" for a file from an older Windows program.'
        ) from None
    if "\0" in text:
        raise CorpusError(
            f"{path} is not plain {encoding} text: it holds zero bytes. "
            "Save it as UTF-8 plain text."
        )
    return text


def _without_blank_tail(lines: list[str]) -> list[str]:
    end = len(lines)
    while end and not lines[end - 1]:
        end -= 1
    return lines[:end]


def _unequal_lengths(paths: tuple[Path, Path], left: list[str], right: list[str]) -> str:
    message = (
        f"The files differ in length: {paths[0]} has {len(left):,} lines and {paths[1]} has "
        f"{len(right):,}. Line n of one must translate line n of the other. "
    )
    if sum(map(bool, left)) != sum(map(bool, right)):
        return message + "Look for a sentence that is missing, or broken over two lines."
    number = next(
        n for n, (a, b) in enumerate(zip(left, right, strict=False), 1) if bool(a) != bool(b)
    )
    return message + f"Only their blank lines differ, first at line {number}: delete those."
