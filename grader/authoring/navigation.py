"""The links between chapters, and the start page that maps them."""

from grader.authoring.source import Chapter
from grader.paths import CHAPTER_GLOB

_START_PAGE = """\
# Tensortutor

A course on PyTorch tensors for people who know Python. Open the first chapter and run its cells
from the top with Shift+Enter.

| | Chapter | Minutes | Exercises | Needs |
| ---: | :--- | ---: | ---: | :--- |
{rows}

## How an exercise works

1. Write your answer in place of `raise NotImplementedError()`, and run that cell.
2. Run the check below it. Its `expected` function says plainly what the result must be.
3. If the check fails, it shows the smallest input on which you differ and, if it can, the cause.
4. If you are stuck, open the hints one at a time.

Exercises stand alone, so you can skip one and come back. After a restart, run a chapter's first
code cell again. The last cell shows what passes and what is next.

The [cheat sheet](cheat_sheet.md) has the whole course on one page.
"""


def neighbour(chapter: Chapter, step: int) -> str | None:
    """The id of the chapter before (-1) or after (+1) this one, among those beside its source."""
    ids = sorted({chapter.id, *(p.stem for p in chapter.path.parent.glob(f"{CHAPTER_GLOB}.py"))})
    place = ids.index(chapter.id) + step
    return ids[place] if 0 <= place < len(ids) else None


def header(chapter: Chapter) -> str:
    facts = [f"About {chapter.minutes} minutes", f"{len(chapter.exercises)} exercises"]
    if chapter.needs:
        facts.append("Needs " + ", ".join(map(_link, chapter.needs)))
    return " · ".join(["[Course map](README.md)", *facts])


def footer(chapter: Chapter) -> str:
    before, after = neighbour(chapter, -1), neighbour(chapter, +1)
    links = [
        before and f"← {_link(before)}",
        "[Course map](README.md)",
        after and f"{_link(after)} →",
    ]
    return " · ".join(filter(None, links))


def start_page(chapters: list[Chapter]) -> str:
    rows = [
        f"| {chapter.id[:2]} | [{chapter.title}]({chapter.id}.ipynb) | {chapter.minutes} "
        f"| {len(chapter.exercises)} "
        f"| {', '.join(need[:2] for need in chapter.needs) or 'Python'} |"
        for chapter in chapters
    ]
    return _START_PAGE.format(rows="\n".join(rows))


def _link(chapter_id: str) -> str:
    return f"[{chapter_id}]({chapter_id}.ipynb)"
