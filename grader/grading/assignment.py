"""The instructor's side of grading: the source notebooks, and what each of their cells is for."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from grader.errors import UserError
from grader.grading.code import Names, names_in, union
from grader.grading.folders import Folder
from grader.grading.preparing import modules_for
from grader.grading.reading import Cell, Notebook, Unreadable, read_notebook
from grader.grading.settings import Settings

_STUB_LINE = re.compile(
    r"(#|//) YOUR CODE HERE|raise NotImplementedError(\(\))?|not_attempted\(\);|YOUR ANSWER HERE"
)
_AUTOTEST = re.compile(r"^\s*#+\s*(HASHED\s+)?AUTOTEST\b", re.MULTILINE)


@dataclass
class Slot:
    """One cell of a source notebook."""

    cell: Cell
    role: str  # "answer", "test", "given" (other code) or "text"
    released: str  # What students were handed.
    hidden_lines: set[int] = field(default_factory=set)
    answers: list[int] = field(default_factory=list)  # For a test: the slots that it examines.

    @property
    def points(self) -> float | None:
        meta = self.cell.nbgrader
        return float(meta.get("points") or 0) if meta.get("grade") or meta.get("task") else None

    @property
    def locked(self) -> bool:
        flagged = self.role != "answer" and bool(self.cell.nbgrader.get("locked"))
        return self.role == "test" or flagged

    @property
    def exercise(self) -> str:
        return re.sub(r"-(check|answer|given)(-?\d+)?$", "", self.cell.grade_id or "")

    @property
    def names(self) -> Names:
        return names_in(self.cell.source if self.cell.kind == "code" else "")

    def is_unanswered(self, cell: Cell) -> bool:
        if is_as_released(cell) or not essence(cell.source):
            return True
        return essence(cell.source) == essence(self.released)


@dataclass
class Reference:
    name: str
    notebook: Notebook
    slots: list[Slot]

    @cached_property
    def answer_names(self) -> Names:
        """What the instructor's own answers bind and use."""
        cells = [slot.cell for slot in self.slots if slot.role == "answer"]
        return union(cell.source for cell in cells if cell.kind == "code")

    @cached_property
    def names(self) -> Names:
        return union(slot.cell.source for slot in self.slots if slot.cell.kind == "code")

    @property
    def uses_cpp(self) -> bool:
        sources = (slot.cell.source for slot in self.slots if slot.cell.kind == "code")
        return any(source.lstrip().startswith("%%cpp") for source in sources)


@dataclass
class Assignment:
    name: str
    references: list[Reference]
    side_files: Folder
    settings: Settings
    public: bool = False  # The references are a learner's copy: no answers, no hidden tests.

    def __post_init__(self) -> None:
        compiles = any(reference.uses_cpp for reference in self.references)
        self.settings = replace(self.settings, limits=self.settings.limits.settled(compiles))

    @cached_property
    def modules(self) -> list[str]:
        """What to import before forking."""
        cells = [slot.cell for reference in self.references for slot in reference.slots]
        return modules_for(cells, self.settings.skip_tags)

    @cached_property
    def digest(self) -> str:
        """Changes with anything of the instructor's that can change a mark, except the limits."""
        settings = replace(self.settings, limits=Settings().limits, private=())
        cells = [
            (reference.name, slot.cell.source, slot.cell.nbgrader, slot.cell.tags, slot.released)
            for reference in self.references
            for slot in reference.slots
        ]
        return hashlib.sha256(
            ascii((cells, settings, self.side_files.digest())).encode()
        ).hexdigest()


def load_assignment(
    source: Path,
    settings: Settings,
    generated: dict[str, dict[str, str]] | None = None,
    frame: tuple[Path | None, Path | None] = (None, None),
) -> Assignment:
    """Read a source folder.

    `generated` holds the gradebook's notebooks, each with its cells' text by grade id, as
    `generate_assignment` left them. `frame` is the header and footer notebooks that it added.
    """
    paths = sorted(source.glob("[!.]*.ipynb"))
    paths = [path for path in paths if generated is None or path.stem in generated]
    if not paths:
        raise UserError(f"{source} holds no notebook of this assignment. Restore it from a backup.")
    references = []
    for path in paths:
        try:
            notebook = read_notebook(path)
            header, footer = (read_notebook(part).cells if part else [] for part in frame)
        except Unreadable as error:
            raise UserError(f"In {source}: {error} Restore it from a backup.") from error
        notebook.cells = [*header, *notebook.cells, *footer]
        references.append(
            make_reference(path.stem, notebook, settings, (generated or {}).get(path.stem, {}))
        )
    side_files = Folder.scan(source, [*settings.ignore, "*.ipynb"], trusted=True)
    return Assignment(source.resolve().name, references, side_files, settings)


def make_reference(
    name: str, notebook: Notebook, settings: Settings, generated: dict[str, str]
) -> Reference:
    kernel = notebook.metadata.get("kernelspec")
    language = kernel.get("language") or "python" if isinstance(kernel, dict) else "python"
    if not str(language).lower().startswith("python"):
        raise UserError(f"{name} is a notebook in {language}. Grade it with `nbgrader autograde`.")
    slots = [_slot(name, cell, settings, generated) for cell in notebook.cells]
    ids = [slot.cell.grade_id for slot in slots if slot.cell.grade_id]
    if repeated := sorted({grade_id for grade_id in ids if ids.count(grade_id) > 1}):
        raise UserError(f"{name} has two cells with the id {repeated[0]}. Rename one of them.")
    _link_tests(slots)
    return Reference(name, notebook, slots)


def _slot(notebook: str, cell: Cell, settings: Settings, generated: dict[str, str]) -> Slot:
    meta, stored = cell.nbgrader, generated.get(cell.grade_id or "")
    if not any(meta.get(flag) for flag in ("grade", "solution", "locked", "task")):
        cell.metadata = {key: value for key, value in cell.metadata.items() if key != "nbgrader"}
        meta = {}
    elif cell.grade_id is None or not isinstance(meta.get("points") or 0, int | float):
        raise UserError(f"{notebook} has a graded or locked cell with no id or with bad points.")
    if meta.get("solution"):
        inside = _region(cell.source, settings.solution_marks)
        stub = _without(cell.source, inside) if inside else ""
        return Slot(cell, "answer", stub if stored is None else stored)
    if cell.kind != "code":
        scheme = _region(cell.source, ("BEGIN MARK SCHEME", "END MARK SCHEME"))
        return Slot(cell, "text", _without(cell.source, scheme))
    if meta.get("grade") and _AUTOTEST.search(cell.source):
        if stored is None:
            raise UserError(
                f"{notebook} uses AUTOTEST, whose tests exist only in the course's gradebook. "
                "Run `nbgrader generate_assignment`, and grade with `tensortutor course grade`."
            )
        cell.source = stored
    hidden = _region(cell.source, settings.hidden_marks)
    return Slot(
        cell, "test" if meta.get("grade") else "given", _without(cell.source, hidden), hidden
    )


def _link_tests(slots: list[Slot]) -> None:
    """A test examines the answers whose names it uses, or else those just above it."""
    latest: dict[str, int] = {}
    above: list[int] = []
    after_test = False
    for index, slot in enumerate(slots):
        if slot.role == "answer" and slot.cell.kind == "code":
            above, after_test = [index] if after_test else [*above, index], False
            latest |= dict.fromkeys(slot.names.bound, index)
        elif slot.role == "test":
            named = {latest[name] for name in slot.names.mentioned & latest.keys()}
            slot.answers, after_test = sorted(named & set(above) or above or named), True


def _region(source: str, marks: tuple[str, str]) -> set[int]:
    """The numbers of the lines from each opening mark to its closing one."""
    lines, inside = set(), False
    for number, line in enumerate(source.split("\n"), start=1):
        inside = inside or marks[0] in line
        if inside:
            lines.add(number)
        inside = inside and marks[1] not in line
    return lines


def _without(source: str, lines: set[int]) -> str:
    return "\n".join(line for n, line in enumerate(source.split("\n"), start=1) if n not in lines)


def essence(source: str) -> str:
    """A cell's text without blank lines, trailing spaces and the lines of a stock stub."""
    lines = (line.rstrip() for line in source.split("\n"))
    return "\n".join(line for line in lines if line and not _STUB_LINE.fullmatch(line.lstrip()))


def checksum(source: str, kind: str, meta: dict[str, object]) -> str:
    """nbgrader's checksum of a cell. Its own function costs seconds to import."""
    grade, solution = bool(meta.get("grade")), bool(meta.get("solution"))
    locked = not solution and (grade or bool(meta.get("locked")))
    text = f"{source}{kind}{grade}{solution}{locked}{meta.get('grade_id')}"
    if grade and isinstance(points := meta.get("points"), int | float) and abs(points) < 1e300:
        text += str(float(points))
    return hashlib.md5(text.encode(errors="replace"), usedforsecurity=False).hexdigest()


def is_as_released(cell: Cell) -> bool:
    """Whether a student's cell still fits its checksum, perhaps from an earlier release."""
    return cell.nbgrader.get("checksum") == checksum(cell.source, cell.kind, cell.nbgrader)
