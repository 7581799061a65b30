"""Splitting a chapter's source into cells that remember their line."""

import ast
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from jupytext.cell_reader import DoublePercentScriptCellReader
from jupytext.header import header_to_metadata_and_cell

from grader.errors import UserError
from tensortutor.cell_code import parse_cell

SOLUTION, HIDDEN = "SOLUTION", "HIDDEN TESTS"
WRONG = ("wrong", "bug", "also")
EDIT = re.compile(r"^# (Replace|Return|Or replace|Or return):", re.MULTILINE)
_MARKER = re.compile(r"# ?%%(?:\s+(?P<words>.*))?")
_LINE_MAGIC = re.compile(r"^# (%[a-z])", re.MULTILINE)
_COMMENT = re.compile(r"^# ?", re.MULTILINE)
_TUTOR = re.compile(r"# Tutor:(.*\n(?:#(?! %%).*\n)*)")


class SourceError(UserError):
    def __init__(self, path: Path, line: int, problem: str) -> None:
        super().__init__(f"{path}:{line}: {problem}")
        self.place, self.problem = (path, line), problem

    def __reduce__(self) -> tuple[Any, ...]:
        return UserError, (self.message,)


@dataclass(frozen=True)
class Cell:
    """`# %% kind detail [markdown]` at `line` of the file `path`, and the text below it."""

    kind: str
    detail: str
    is_markdown: bool
    source: str
    path: Path
    line: int
    says: str = ""  # for a wrong answer, what the tutor tells a learner who makes that mistake
    tutor_lines: int = 0  # how many lines `says` took above `source`
    edits: str = ""  # for a sample answer, its text from the first `EDIT` on
    edits_line: int = 0

    @property
    def is_python(self) -> bool:
        return not self.is_markdown and not self.source.startswith("%%")

    def line_at(self, index: int) -> int:
        """The line of the file that holds this line of `source`, counted from 0."""
        return self.line + self.tutor_lines + 1 + index


class Region(NamedTuple):
    """The lines before, inside and after a pair of nbgrader's markers."""

    before: list[str]
    inside: list[str]
    after: list[str]


class Problems:
    """All that is wrong with a chapter, so that its author can mend it in one go."""

    def __init__(self) -> None:
        self._found: list[SourceError] = []

    def add(self, cell: Cell, problem: str) -> None:
        self.add_at(cell.path, cell.line, problem)

    def add_at(self, path: Path, line: int, problem: str) -> None:
        self._found.append(SourceError(path, line, problem))

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """A `SourceError` ends only this block."""
        try:
            yield
        except SourceError as error:
            self._found.append(error)

    def raise_any(self) -> None:
        errors = sorted(self._found, key=lambda error: error.place)
        if errors:
            raise UserError("\n".join(dict.fromkeys(error.message for error in errors)))


def region(cell: Cell, marker: str) -> Region:
    lines = cell.source.split("\n")
    starts = [i for i, line in enumerate(lines) if f"BEGIN {marker}" in line]
    ends = [i for i, line in enumerate(lines) if f"END {marker}" in line]
    if len(starts) != 1 or len(ends) != 1 or ends[0] <= starts[0] + 1:
        problem = f"This cell needs code between one BEGIN {marker} and one END {marker}."
        raise SourceError(cell.path, cell.line, problem)
    return Region(lines[: starts[0]], lines[starts[0] + 1 : ends[0]], lines[ends[0] + 1 :])


def parsed(cell: Cell) -> ast.Module:
    try:
        return parse_cell(cell.source)
    except SyntaxError as error:
        raise SourceError(cell.path, cell.line_at((error.lineno or 1) - 1), error.msg) from None


def uncommented(text: str) -> str:
    return _COMMENT.sub("", text)


def read_lines(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise SourceError(path, line, "This is not UTF-8. Save the file as UTF-8.") from None


def read_cells(path: Path) -> tuple[dict[str, Any], list[Cell]]:
    """The header's settings, and the cells of one file."""
    settings, cells = cells_as_written(path)
    return settings, [*map(without_comments, cells)]


def cells_as_written(path: Path) -> tuple[dict[str, Any], list[Cell]]:
    lines = read_lines(path)
    try:
        header, _, foreign, place = header_to_metadata_and_cell(lines, "#", "", ".py")
    except yaml.YAMLError as error:
        raise SourceError(path, 1, f"The header is not valid YAML: {error}") from None
    cells = []
    while any(lines[place:]):
        if foreign or not (marker := _MARKER.fullmatch(lines[place].rstrip())):
            raise SourceError(path, 1, "There is text before the first `# %%` marker.")
        words, is_markdown = marker["words"] or "", "[markdown]" in lines[place]
        kind, _, detail = " ".join(words.replace("[markdown]", "").split()).partition(" ")
        # `jupytext.reads` would keep no positions, and spend most of its time on validating.
        reader = DoublePercentScriptCellReader({"extension": ".py", "comment_magics": False})
        reader.metadata = {"cell_type": "markdown"} if is_markdown else {}
        start, place = place + 1, place + reader.find_cell_content(lines[place:])
        source = "\n".join(reader.content).strip("\n").rstrip()
        while source and not lines[start].strip():
            start += 1
        cells.append(Cell(kind, detail, is_markdown, source, path, start))
    settings = header.get("tensortutor") or {}
    if not isinstance(settings, dict):
        raise SourceError(path, 1, "Under `tensortutor:` come lines such as `minutes: 60`.")
    return dict(settings), cells


def without_comments(cell: Cell) -> Cell:
    """With the comments that are no part of the code taken off, and magics uncommented."""
    if cell.is_markdown:
        return cell
    code = f"{cell.source}\n"
    if cell.kind in ("twin", *WRONG) and (edit := EDIT.search(code)):
        code, edits = code[: edit.start()], code[edit.start() :]
        cell = replace(cell, edits=edits, edits_line=cell.line_at(code.count("\n")))
    if tutor := _TUTOR.match(code):
        code, says = code[tutor.end() :], " ".join(uncommented(tutor[1]).split())
        cell = replace(cell, says=says, tutor_lines=tutor[0].count("\n"))
    code = uncommented(code) if code.startswith("# %%") else _LINE_MAGIC.sub(r"\1", code)
    return replace(cell, source=code.rstrip())
