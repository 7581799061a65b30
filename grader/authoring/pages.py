"""The pages beside the learner's notebooks: the start page, the glossary and the cheat sheet."""

import re
from collections.abc import Callable
from pathlib import Path

from grader.authoring.cells import Problems, read_lines
from grader.authoring.code_links import with_links, without_links
from grader.authoring.glossary import glossary_page, is_glossary, new_words
from grader.authoring.navigation import is_start_page, start_page
from grader.authoring.source import Chapter, read_chapter
from grader.authoring.terms import refuse_repeats
from grader.paths import CHEAT_SHEET, GLOSSARY, START_PAGE, chapter_sources_in, learner_folder


def course_pages(source: Path) -> dict[Path, str]:
    """The pages about this chapter and those beside it, but for any that is somebody's own."""
    folder = learner_folder(source)
    is_course = source.resolve().parent.name == "solutions"
    if not is_course or not _is_free(folder / START_PAGE, is_start_page):
        return {}
    chapters = [*map(read_chapter, chapter_sources_in(source.parent))]
    problems = Problems()
    refuse_repeats([term for chapter in chapters for term in chapter.terms], problems)
    problems.raise_any()
    pages = {folder / START_PAGE: start_page(chapters)}
    if _is_free(folder / GLOSSARY, is_glossary):
        lists = {f"{chapter.id}.ipynb": new_words(chapter.terms) for chapter in chapters}
        pages[folder / GLOSSARY] = glossary_page(lists)
    if (sheet := source.with_name(CHEAT_SHEET)).is_file():
        pages[folder / CHEAT_SHEET] = _cheat_sheet("\n".join(read_lines(sheet)), chapters)
    return pages


def stale_pages(source: Path) -> list[Path]:
    """Links to PyTorch's documentation are not compared, since another torch may give others."""
    return [
        path
        for path, text in course_pages(source).items()
        if not path.is_file()
        or without_links(path.read_text("utf-8", "replace")) != without_links(text)
    ]


def _is_free(page: Path, is_ours: Callable[[str], bool]) -> bool:
    return not page.exists() or is_ours(page.read_text("utf-8-sig", "replace"))


def _cheat_sheet(text: str, chapters: list[Chapter]) -> str:
    """A chapter's rows begin with the row that links to it."""
    cpp = [f"({chapter.id}.ipynb)" for chapter in chapters if chapter.has_cpp]
    return "".join(
        with_links(rows, has_cpp=any(link in rows for link in cpp))
        for rows in re.split(r"(?m)^(?=.*\.ipynb\))", text)
    )
