"""A short notebook of fresh tasks: for practice, or as a placement test."""

import json
import random
import re
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from grader import paths
from grader.files import write_atomically
from grader.learner.mastery import FOLDER, PLACEMENT, Idea, lesson_link
from grader.learner.rewriting import locked
from grader.notebook.choosing import chapters
from grader.notebook.excerpts import interleaved, numbered, without_hints
from grader.notebook.exercises import learners_call, packed_in
from grader.notebook.ids import SETUP, with_checksum
from grader.notebook.portable import WORKED_OPENING
from grader.notebook.reading import Cell, Notebook
from grader.notebook.routes import course_routes
from grader.notebook.tasks import (
    TASK_SETUP,
    About,
    Task,
    listed_families,
    practice_file,
    practice_tasks,
    task_from_json,
    task_to_json,
)
from grader.notebook.writing import notebook_text
from tensortutor import journal
from tensortutor.exercises import Exercise

_SEEN = ".seen.json"  # By family, the variants that this learner has been given.
_PRACTICE = "# Practice\n\nThese tasks are new. Run the next cell first."
_PLACEMENT = (
    "# Placement test\n\nThis takes about 20 minutes. Each task stands for one chapter. Run the "
    "next cell first. If you do not see how to do a task in two minutes, leave it and go on.\n\n"
    "If you get a task right at your first or second try, you can skip its chapter. When you have "
    f"finished, the [start page](../{paths.START_PAGE}) says where to begin."
)


class Chosen(NamedTuple):
    family: About
    reason: str


def chosen_tasks(ideas: list[Idea], count: int) -> list[Chosen]:
    """Each goes to the idea with the greatest need, which then falls to a quarter."""
    ideas = random.sample(ideas, len(ideas))
    needs, chosen, uses = [idea.need for idea in ideas], [], Counter[str]()
    for _ in range(count):
        place = needs.index(max(needs))
        needs[place] /= 4
        family = min(ideas[place].families, key=lambda each: (uses[each.name], random.random()))
        uses[family.name] += 1
        chosen.append(Chosen(family, _reason(ideas[place])))
    # Mixed like this, each task must first be recognised for what it is.
    return interleaved(chosen, lambda each: each.family.idea)


def placement_tasks() -> list[Chosen]:
    routes = course_routes().order
    families = [each for each in listed_families().values() if each.in_placement]
    families.sort(key=lambda each: routes.index(each.chapter) if each.chapter in routes else 0)
    return [Chosen(family, "") for family in families]


def _reason(idea: Idea) -> str:
    if not idea.outcomes:
        return "You have not practised this yet."
    if not idea.outcomes[-1].passed:
        return "This was not right when you last tried."
    if not idea.level:
        return "This took you more than one try."
    days = int((time.time() - idea.outcomes[-1].time) / 86400)
    return f"You last did this {days} days ago." if days > 1 else "You have done this well lately."


def write_practice(folder: Path, chosen: list[Chosen], is_placement: bool) -> Path:
    with locked(folder):
        stem, seen = PLACEMENT if is_placement else time.strftime("%Y-%m-%d"), {}
        names = (f"{stem}{f'-{n}' * (n > 1)}" for n in count(1))
        # The journal knows a task by its notebook, so the name of a deleted one is taken too.
        taken = {entry.chapter for entry in journal.read(folder / FOLDER)}
        name = next(n for n in names if n not in taken and not _path(folder, n).exists())
        with suppress(OSError, ValueError):
            seen = dict(json.loads((folder / FOLDER / _SEEN).read_bytes()))
        tasks = _tasks([(each.family, _unseen(each.family, seen)) for each in chosen])
        cells = [Cell("markdown", _PLACEMENT if is_placement else _PRACTICE, "intro")]
        cells.append(Cell("code", TASK_SETUP, SETUP))
        uses = Counter[str]()
        for number, (each, (task, worked)) in enumerate(zip(chosen, tasks, strict=True), 1):
            uses[each.family.name] += 1
            task = _placed(task, worked, each.family.name, uses[each.family.name], name, number)
            prompt = task["prompt"].source
            if is_placement:
                task.pop("worked", None)
            task["prompt"].source = without_hints(prompt) if is_placement else _noted(prompt, each)
            cells += task.values()
        metadata = next(iter(chapters().values())).metadata | {"tensortutor": {"practice": True}}
        write_atomically(_path(folder, name), notebook_text(Notebook(cells, metadata)))
        write_atomically(folder / FOLDER / _SEEN, json.dumps(seen))
    return _path(folder, name)


def _path(folder: Path, name: str) -> Path:
    return folder / FOLDER / f"{name}.ipynb"


def _source(family: About) -> Path | None:
    """A class's edition has no families, since they hold the answers."""
    path = paths.FAMILIES / f"{family.name}{paths.FAMILY_SUFFIX}"
    return path if path.is_file() else None


def _unseen(family: About, seen: dict[str, list[int]]) -> int:
    """A variant that the learner has not had, or else the one that they had longest ago."""
    had = seen.setdefault(family.name, [])
    every = range(family.count if _source(family) else family.handed_out)
    had[:] = [number for number in had if number in every]
    new = [number for number in every if number not in had]
    had.append(random.choice(new) if new else had.pop(0))
    return had[-1]


def _tasks(wanted: list[tuple[About, int]]) -> list[tuple[Task, str]]:
    """Each with its worked answer, if this edition has that."""
    sources = [(source, number) for family, number in wanted if (source := _source(family))]
    if len(sources) == len(wanted):
        from grader.authoring.families.practice import learners_tasks
        from grader.authoring.parallel import in_new_process

        return in_new_process(learners_tasks, sources)
    return [(practice_tasks(practice_file(paths.NOTEBOOKS, f.name))[n], "") for f, n in wanted]


def _placed(task: Task, worked: str, family: str, use: int, notebook: str, number: int) -> Task:
    """A notebook has one function of each name, so a family's second task is `NAME_2`."""
    exercise = packed_in(task["check"])
    assert exercise is not None
    if worked:
        folded = f"{WORKED_OPENING}\n\n{worked}\n\n</details>"
        task = task | {"worked": Cell("markdown", folded, f"{family}-worked")}
    text = json.dumps([task_to_json(task), exercise.to_json()])
    if use > 1:
        text = re.sub(rf"(?:\b|(?<=\\n)){family}\b", f"{family}_{use}", text)
    cells, facts = json.loads(text)
    task, exercise = task_from_json(cells), Exercise.from_json(facts)
    task["prompt"].source = numbered(task["prompt"].source, number)
    task["check"].source = learners_call(replace(exercise, chapter=notebook, number=number))
    return {part: with_checksum(cell) for part, cell in task.items()}


def _noted(prompt: str, chosen: Chosen) -> str:
    """With a link to the lesson under its heading."""
    note = f"*The lesson: {lesson_link(chosen.family, '../')}. {chosen.reason}*"
    return prompt.replace("\n", f"\n\n{note}\n", 1)
