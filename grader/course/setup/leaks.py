"""Scanning what students get for answers, hidden tests, the private seed and class lists."""

import html
import io
import json
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from grader import paths
from grader.course.setup.class_lists import students_named
from grader.course.store.assignments import course_settings
from grader.course.store.folder import CONFIG_FILE, Course
from grader.course.store.sources import script_path
from grader.course.store.students import load_people
from grader.errors import UserError
from grader.notebook.exercises import exercise_in
from grader.notebook.markers import Markers, regions, without_regions
from grader.notebook.reading import Unreadable, read_notebook
from grader.text import decode, some

# Fewer characters than this, such as `return x[:, -1]`, turn up in lessons by right.
SHORTEST_FRAGMENT = 40
COMMENTS = re.compile(r'(?m)^\s*(#|//).*$|"""[\s\S]*?"""')
_TAG = re.compile(r"<[^<>@\n]*>")  # Not an email address.


@dataclass(frozen=True)
class Secret:
    what: str
    text: str
    is_fragment: bool = False

    @cached_property
    def inner_lines(self) -> frozenset[str]:
        return frozenset(self.text.split("\n")[1:-1])


def _held(secrets: list[Secret], normalised: str) -> list[Secret]:
    """Inner lines are looked up first, which spares most secrets a search of the whole text."""
    lines = set(normalised.split("\n"))
    return [each for each in secrets if each.inner_lines <= lines and each.text in normalised]


def refuse_leaks(course: Course, files: dict[str, bytes], program: dict[str, bytes]) -> None:
    """Raise unless `files` and the `program` are free of the secrets of every assignment."""
    markers = course_settings(course, ".").markers
    secrets = [s for name in course.assignments() for s in _secrets(course, name, markers)]
    whole = [secret for secret in secrets if not secret.is_fragment]
    # A fragment that our own lessons teach with is no secret.
    lessons = paths.chapter_notebooks(paths.NOTEBOOKS)
    taught = "\0".join(_normalised(_text(path.name, path.read_bytes())) for path in lessons)
    fragments = [secret for secret in secrets if secret.is_fragment]
    harmless = set(_held(fragments, taught))
    fragments = [secret for secret in fragments if secret not in harmless]
    openings = [opening for opening, _ in markers]

    found = []
    for name, content in (files | program).items():
        text, is_ours = _text(name, content), name in program
        sought = whole if is_ours else whole + fragments
        found += [f"{name} holds {secret.what}" for secret in _held(sought, _normalised(text))]
        found += [f"{name} holds a {m} region" for m in openings if m in text and not is_ours]
        if course.hidden_seed and course.hidden_seed in text:
            found.append(f"{name} holds the private seed")
    if found:
        raise UserError(
            "\n  ".join(["Nothing was handed out, because:", *list(dict.fromkeys(found))[:20]])
            + f"\nRemove that from {course.root / course.directory.source_directory}. Students get "
            "every file there, less the marked regions of its notebooks."
        )


def refuse_class_lists(course: Course, files: dict[str, bytes]) -> None:
    """Raise if a side file is about the students. Each is named by its path in source/."""
    people, found = load_people(course), []
    public = course.config.Tensortutor.get("public_files", [])
    public = [public] if isinstance(public, str) else public
    for name in sorted(n for n in files if n not in public and not n.endswith(".ipynb")):
        text = "\n".join(_TAG.sub(" ", part) for _, part in _parts(name, files[name]))
        if students := students_named(f"{name}\n{text}", people):
            found.append((name, f"{name} names students of the roster: {some(students, 3)}"))
    if found:
        raise UserError(
            "\n  ".join(["Nothing was handed out, because:", *(words for _, words in found)])
            + f"\nMove that out of {course.root / course.directory.source_directory}, since "
            f"students get every file there. If they are meant to get it, add to {CONFIG_FILE}:"
            f"\n  c.Tensortutor.public_files = {[*public, *(name for name, _ in found)]!r}"
        )


def _secrets(course: Course, assignment: str, markers: Markers) -> Iterator[Secret]:
    for path in sorted(course.source(assignment).glob("*.ipynb")):
        try:
            notebook = read_notebook(path)
        except Unreadable as error:
            raise UserError(f"{error} Restore it in {path.parent}.") from error
        tests = "\n".join(cell.source for cell in notebook.cells if cell.nbgrader.get("grade"))
        # Where the answer is the oracle, a hidden test repeats the signature that students get.
        answers = [cell.source for cell in notebook.cells if regions(cell.source, markers.solution)]
        stubs = [without_regions(answer, markers.solution) for answer in answers]
        # A secret oracle shares lines with a bug to fix, and with the code that a prediction shows.
        prompts = {cell.id: cell.source for cell in notebook.cells}
        for exercise in filter(None, map(exercise_in, notebook.cells)):
            stubs += [
                exercise.stub,
                *[prompts.get(f"{exercise.name}-prompt", "")] * exercise.is_prediction,
            ]
        public = _normalised("\n".join([without_regions(tests, markers.hidden), *stubs]))
        for cell in notebook.cells:
            place = f"{cell.grade_id} of {assignment}"
            if cell.nbgrader.get("solution"):
                inside = regions(cell.source, markers.solution)
                if inside:
                    yield from _secret(f"the answer {place}", cell.source, shortest=12)
                for region in inside or [cell.source]:
                    yield from _secret(f"the answer {place}", region, is_fragment=True)
            if worked := cell.worked_answer:
                yield from _secret(f"the worked answer {place}", worked, shortest=12)
                for paragraph in worked.split("\n\n"):
                    prose = paragraph.removeprefix("**Why it works.**")
                    yield from _secret(f"the worked answer {place}", prose, is_fragment=True)
            for region in regions(cell.source, markers.hidden):
                parts = _secret(f"the hidden test {place}", region, shortest=12)
                for line in region.splitlines():
                    parts += _secret(f"the hidden test {place}", line, is_fragment=True)
                yield from (part for part in parts if part.text not in public)
    yield from _sample_answers(course, assignment)


def _sample_answers(course: Course, assignment: str) -> Iterator[Secret]:
    from grader.authoring.source import read_chapter

    script = script_path(course, assignment)
    has_source = script.is_file() or paths.lesson_file(script)
    for exercise in read_chapter(script).exercises if has_source else []:
        # The bug of a fix-the-bug exercise is handed out on purpose.
        for cell in [*exercise.twins, *(c for c in exercise.wrongs if c is not exercise.bug)]:
            yield from _secret(f"a sample answer to {exercise.name}", cell.source, shortest=12)


def _secret(
    what: str, source: str, *, shortest: int = SHORTEST_FRAGMENT, is_fragment: bool = False
) -> list[Secret]:
    text = _normalised(source)
    # A whole cell keeps its last line's end, so `return x` is not found in `return x.T`.
    secret = Secret(what, text.rstrip() if is_fragment else text, is_fragment)
    return [secret] if len(text) > shortest else []


def _normalised(text: str) -> str:
    """Code without its comments, docstrings and spacing, which a copy may have changed."""
    lines = ("".join(line.split()) for line in COMMENTS.sub("", text).splitlines())
    return "".join(f"{line}\n" for line in lines if line)


def _parts(name: str, content: bytes) -> Iterator[tuple[str, str]]:
    """The name and text of a file, or of each file in it if it is a zip, as a workbook is."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        yield name, decode(content, "latin-1")[0]  # It reads any bytes.
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for member in archive.infolist():
            if not member.flag_bits & 1:  # It has no password.
                yield from _parts(member.filename, archive.read(member))


def _text(name: str, content: bytes) -> str:
    """All the text in a file, as a reader would see it."""
    return "\n".join(_without_markup(*part) for part in _parts(name, content))


def _without_markup(name: str, text: str) -> str:
    if name.lower().endswith((".html", ".htm")):
        return html.unescape(re.sub(r"<[^<>]*>", "", text))
    try:
        return _strings(json.loads(text))
    except (ValueError, RecursionError):
        return text


def _strings(data: Any) -> str:
    if isinstance(data, dict):
        return "\n".join(map(_strings, data.values()))
    if isinstance(data, list):
        is_lines = all(isinstance(item, str) for item in data)
        return "".join(data) if is_lines else "\n".join(map(_strings, data))
    return data if isinstance(data, str) else ""
