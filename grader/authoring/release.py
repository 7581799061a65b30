"""nbgrader's steps for making the learner's copy, with our stubs and the lesson outputs kept."""

import copy
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from nbformat import NotebookNode
from nbgrader import preprocessors as stock
from nbgrader import utils
from nbgrader.converters import GenerateAssignment

from grader.authoring.recorded import require_current
from grader.authoring.rules import require_fair, with_worth_line
from grader.notebook.exercises import exercise_in, learners_call, setup_in
from grader.notebook.folding import FOLDED
from grader.notebook.ids import exercise_name, is_check
from grader.notebook.reading import Cell
from tensortutor.exercises import files
from tensortutor.exercises.record import IN_CELL

Resources = dict[str, Any]


class ClearSolutions(stock.ClearSolutions):
    """Uses the stub that the build chose for each answer, and drops its worked answer."""

    code_stub: dict[str, str]

    def preprocess_cell(
        self, cell: NotebookNode, resources: Resources, cell_index: int
    ) -> tuple[NotebookNode, Resources]:
        usual = self.code_stub
        secrets = cell.metadata.pop("tensortutor", {}) if utils.is_solution(cell) else {}
        if "stub" in secrets:
            self.code_stub = {resources["language"]: secrets["stub"]}
        try:
            return super().preprocess_cell(cell, resources, cell_index)
        finally:
            self.code_stub = usual


class ClearExerciseOutput(stock.ClearOutput):
    """Keeps a chapter's lesson outputs, which need no answer. Other notebooks lose theirs."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        if "tensortutor" not in nb.metadata:
            return super().preprocess(nb, resources)
        for index, cell in enumerate(nb.cells):
            tags = cell.metadata.get("tags", [])
            # A setup cell with a number beside it would look as if it had run.
            to_be_run = "progress" in tags or (
                cell.get("id") == "setup" and not cell.get("outputs")
            )
            if utils.is_solution(cell) or utils.is_grade(cell) or to_be_run:
                self.preprocess_cell(cell, resources, index)
            if "project" in tags:
                cell.metadata.tags = sorted({*tags, "nbval-ignore-output"})
                cell.metadata.tensortutor = {"varies": "it shows what right answers will give"}
            if cell.cell_type == "code" and utils.is_grade(cell):
                # JupyterLab's Run All goes on past an error in a cell with this tag.
                cell.metadata.tags = sorted({*tags, "raises-exception"})
        return nb, resources


class MoveTestsOut(stock.ClearHiddenTests):
    """Puts one call in each of a chapter's check cells, and their public tests in a file."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        nb, resources = super().preprocess(nb, resources)
        chapters = defaultdict(list)
        cells = [Cell(c.cell_type, c.source.strip(), c.get("id"), c.metadata) for c in nb.cells]
        setup = setup_in(cells)
        for cell, read in zip(nb.cells, cells, strict=True):
            if exercise := exercise_in(read, setup):
                if not exercise.checks_in:
                    chapters[exercise.chapter].append(exercise)
                cell.source = learners_call(exercise)
                cell.metadata.update(FOLDED if exercise.checks_in == IN_CELL else {})
                del cell.metadata["tensortutor"]
        written = {
            files.file_name(name): files.file_content(each) for name, each in chapters.items()
        }
        resources["outputs"] = resources.get("outputs", {}) | written  # nbconvert writes these.
        return nb, resources


class RefuseBadTests(stock.NbGraderPreprocessor):
    """Stops a release whose tests are unfair, or no longer fit their recorded results."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        for graded, prompt in _graded_cells(nb):
            if exercise := exercise_in(graded):
                require_current(exercise)
            if prompt and is_check(graded):
                require_fair(graded.grade_id or "", graded.source)
        return nb, resources


class FollowCorrections(stock.NbGraderPreprocessor):
    """Makes each prompt state the rules and points that its graded cell has now."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        for graded, prompt in _graded_cells(nb):
            if prompt:
                points, tests = graded.nbgrader.get("points", 0), graded.source
                prompt.source = with_worth_line(
                    prompt.source, points, tests if is_check(graded) else None
                )
        return nb, resources


def _graded_cells(nb: NotebookNode) -> Iterator[tuple[Cell, NotebookNode | None]]:
    """Each with its prompt, if the notebook is a chapter."""
    prompts = {cell.get("id"): cell for cell in nb.cells if "tensortutor" in nb.metadata}
    for cell in filter(utils.is_grade, nb.cells):
        graded = Cell(cell.cell_type, cell.source, metadata=cell.metadata)
        yield graded, prompts.get(f"{exercise_name(graded)}-prompt")


class DropNavigation(stock.NbGraderPreprocessor):
    """In a class each chapter has a folder of its own, where links to the others lead nowhere."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        nb.cells = [cell for cell in nb.cells if "navigation" not in cell.metadata.get("tags", [])]
        return nb, resources


_OURS = {
    stock.ClearSolutions: ClearSolutions,
    stock.ClearOutput: ClearExerciseOutput,
    stock.ClearHiddenTests: MoveTestsOut,
}
_STEPS: list[Any] = [_OURS.get(step, step) for step in GenerateAssignment.preprocessors.default()]
_NEED_A_COURSE = (stock.IncludeHeaderFooter, stock.InstantiateTests, stock.SaveCells)

RELEASE_STEPS = [DropNavigation, RefuseBadTests, FollowCorrections, *_STEPS]


def learner_copy(solution: NotebookNode) -> tuple[NotebookNode, dict[str, bytes]]:
    """The notebook, and the files that go beside it."""
    notebook, resources = copy.deepcopy(solution), Resources()
    for step in _STEPS:
        if step not in _NEED_A_COURSE:
            notebook, resources = step().preprocess(notebook, resources)
    return notebook, resources["outputs"]
