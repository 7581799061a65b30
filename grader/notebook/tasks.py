"""Fresh tasks as cells, and the files that hold those for a class's practice."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from grader import paths
from grader.notebook.reading import Cell

TASK_SETUP = """\
%load_ext tensortutor
import torch
import torch.nn.functional as F
from torch import nn

from tensortutor import check, describe, require, show, tabulate"""
# A class's handout holds the first variants of each family, so no exam uses those.
PRACTICE_VARIANTS = 8

Task = dict[str, Cell]  # By part: "prompt", "answer" and "check".


@dataclass(frozen=True)
class About:
    """What is known of a family without its answers."""

    name: str
    title: str
    chapter: str
    lessons: list[str]  # The headings of the sections that it practises.
    count: int  # Of its variants.
    in_placement: bool

    @property
    def idea(self) -> str:
        return "".join(self.lessons[:1])

    @property
    def handed_out(self) -> int:
        """How many of its first variants a class has for practice.

        An edited copy of one of ours may have the same ones, so its name decides.
        """
        return min(PRACTICE_VARIANTS, self.count) if self.name in listed_families() else 0


def task_to_json(task: Task) -> dict[str, Any]:
    return {part: {k: v for k, v in asdict(cell).items() if v} for part, cell in task.items()}


def task_from_json(data: dict[str, Any]) -> Task:
    return {part: Cell(**cell) for part, cell in data.items()}


def practice_file(folder: Path, family: str) -> Path:
    """Its first line is about the family, and each other line is a task as learners get it."""
    return folder / paths.PRACTICE_TASKS / f"{family}.jsonl"


def practice_text(about: About, digest: str, tasks: list[Task]) -> str:
    lines = [{"about": asdict(about), "digest": digest}, *map(task_to_json, tasks)]
    return "".join(f"{json.dumps(line)}\n" for line in lines)


def practice_heading(path: Path) -> dict[str, Any]:
    with path.open(encoding="utf-8") as file:
        return dict(json.loads(file.readline()))


def practice_tasks(path: Path) -> list[Task]:
    lines = path.read_text(encoding="utf-8").splitlines()[1:]
    return [task_from_json(json.loads(line)) for line in lines]


@cache
def listed_families() -> dict[str, About]:
    """Those of this edition, in the order of the chapters."""
    files = (paths.NOTEBOOKS / paths.PRACTICE_TASKS).glob("*.jsonl")
    found = [About(**practice_heading(path)["about"]) for path in files]
    return {each.name: each for each in sorted(found, key=lambda each: (each.chapter, each.name))}
