"""Grading one submission: a function from files to a result."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from grader.folders import Content, Folder, overlay
from grader.grading.assignment import Assignment, load_assignment
from grader.grading.autograded import runnable_copy, write_notebook
from grader.grading.blame import Run, machine_fault
from grader.grading.box import Box
from grader.grading.execution import Execution
from grader.grading.graded import Graded, absent, add_blank, not_graded
from grader.grading.judge import Judges
from grader.grading.lessons import without_lessons
from grader.grading.points import cell_results, run_notes
from grader.grading.preloading import prepare_cpp
from grader.grading.results import Note, NotebookResult, Result, Status
from grader.grading.settings import Settings
from grader.notebook.reading import Notebook
from grader.notebook.reference import Reference
from grader.notebook.repair import Part, Repaired, as_solved, repair
from grader.sandbox.process import MachineFault
from grader.sandbox.runner import Runner
from grader.text import shown

_NEVER_SHADOWED = {"IPython", "matplotlib", "numpy", "sympy", "tensortutor", "torch"}


def grade_submission(
    submission: Path,
    source: Path,
    settings: Settings | None = None,
    student: str = "",
    user: str = "",
) -> Graded:
    """Grade the folder `submission` against the folder `source` (a course's source/ASSIGNMENT).

    It needs no gradebook, changes neither folder, and reports a bad submission in the result.
    Root may name a `user`, as whom student code runs if the system has no namespaces.
    """
    settings = settings or Settings()
    private = (*settings.private, str(source.resolve()), str(submission.resolve()))
    home = settings.home or source.resolve() / "../../autograded/{student}" / source.name
    assignment = load_assignment(source, replace(settings, private=private, home=str(home)))
    assignment.require_python()
    with Runner(user=user) as runner:
        return Grader(runner).grade(assignment, Folder.scan(submission, settings.ignore), student)


class Grader:
    """Grades any number of submissions, from any number of threads."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self._lock = threading.RLock()
        self._known: dict[Any, Any] = {}
        self._judges = Judges(runner)

    def grade(self, assignment: Assignment, submission: Folder, student: str = "") -> Graded:
        try:
            graded = self._grade(assignment, submission, student)
        except (MachineFault, OSError) as fault:
            return not_graded(assignment, student, getattr(fault, "strerror", None) or str(fault))
        except Exception as error:  # No one submission may stop the batch.
            return not_graded(assignment, student, f"the grader failed with {error!r:.300}")
        graded.result.notes[:0] = [Note(text, attention=True) for text in submission.left_out[:10]]
        return graded

    def _grade(self, assignment: Assignment, submission: Folder, student: str) -> Graded:
        graded = Graded(Result(assignment.name, student, []))
        choice = assignment.choose(submission)
        theirs = choice.side_files()
        files = {name: file for name, file in theirs.items() if name.lower().endswith(".ipynb")}
        own = own_files(assignment, theirs, graded.result.notes)
        given = {n: file for n, file in assignment.side_files.files.items() if n not in own}
        files |= overlay(own, given)
        for reference in assignment.references:
            copy = choice.repaired(reference.name) or repair(reference, Notebook([]))
            files[f"{reference.name}.ipynb"] = runnable_copy(reference, copy.parts)
        with self._box(assignment, files, student) as box:
            for reference in assignment.references:
                if (repaired := choice.repaired(reference.name)) is None:
                    add_blank(graded, reference, absent(reference, choice))
                    continue
                file, *others = map(shown, choice.copies[reference.name])
                result = NotebookResult(
                    reference.name, Status.GRADED, file=file, other_attempts=others
                )
                result.notes = _notes_on_files(result)
                result.notes += [Note(text, repair=True) for text in repaired.notes]
                run = self._run(assignment, reference, repaired, box, result.notes)
                limits = assignment.settings.limits
                result.cells = cell_results(reference, run.parts, run.outcomes, limits)
                result.notes += run_notes(reference, run.parts, run.outcomes, limits)
                result.unanswered = [p.cell.grade_id or "" for p in run.parts if p.unanswered]
                graded.met_limit |= any(outcome.stop for outcome in run.outcomes.values())
                graded.result.notebooks.append(result)
                executed = write_notebook(reference, run.parts, run.outcomes, result.notes)
                graded.files[f"{reference.name}.ipynb"] = executed
            graded.files = overlay(own, box.written, graded.files)
        if graded.result.status is Status.GRADED:
            for cause in list(choice.unreadable.values())[:10]:
                graded.result.notes.append(Note(f"{cause} It was not graded.", attention=True))
            for cause in list(choice.foreign.values())[:10]:
                graded.result.notes.append(Note(f"{cause} It was not graded."))
        return graded

    def _run(
        self,
        assignment: Assignment,
        reference: Reference,
        repaired: Repaired,
        box: Box,
        notes: list[Note],
    ) -> Run:
        """Run a notebook, and raise MachineFault if what it lost was not the student's doing."""
        if reference.uses_cpp:
            box.cpp_cache = self._once("c++", prepare_cpp)
        parts = without_lessons(reference, repaired.parts)
        if parts is None or assignment.public or self._needs_lessons(assignment, reference):
            parts = repaired.parts
        spent, unfit = box.clock.spent, set[int | None]()

        def execute() -> Run:
            box.clock.spent = spent
            return self._execute(assignment, reference, parts, box, unfit)

        run = execute()
        # A test that loses something on the way to the judge would refuse the instructor too.
        if run.refused() and (
            unfit := run.refused() & self._solved(assignment)[reference.name].refused()
        ):
            run = execute()
        troubles = run.troubles() if run.lost_tests() else {}
        if troubles and assignment.public and (cause := run.evident_fault()):
            raise MachineFault(cause)
        if troubles and not assignment.public:
            self._raise_if_shared(run, assignment, reference, afresh=False)
            if "claimed" in troubles:
                # The fault may have come after the instructor's run, or have passed since.
                self._raise_if_shared(run, assignment, reference, afresh=True)
                run = execute()
            if "claimed" in run.troubles():
                words = "An error blamed the grading machine, where the instructor's answers pass."
                notes.append(Note(words, attention=True))
        box.keep_written_files()
        if box.disk_was_full and run.lost_tests():
            raise MachineFault(f"the disk that holds {self.runner.scratch.parent} is full")
        for slot, outcome in run.by_slot().items():
            # A tensor that ends a test is only on show if the instructor's answer gives the same.
            if outcome.passed and not outcome.plain and not assignment.public:
                solved = self._solved(assignment)[reference.name]
                if solved.by_slot()[slot].number == outcome.number:
                    outcome.number = None
        return run

    def _execute(
        self,
        assignment: Assignment,
        reference: Reference,
        parts: list[Part],
        box: Box,
        unfit: Iterable[int | None] = (),
    ) -> Run:
        with self._judges.hired(assignment, reference) as judge:
            judged = set(judge.tests if judge else ()).difference(unfit)
            others_follow = reference is not assignment.references[-1]
            return Run(parts, Execution(reference, parts, box, judge, judged, others_follow).run())

    def _raise_if_shared(
        self, run: Run, assignment: Assignment, reference: Reference, afresh: bool
    ) -> None:
        solved = self._solved(assignment, afresh)[reference.name]
        if cause := machine_fault(reference, run, solved, assignment.settings.limits):
            raise MachineFault(cause)

    def _needs_lessons(self, assignment: Assignment, reference: Reference) -> bool:
        """Whether the instructor's own answers lose a test when no lesson runs."""

        def try_without() -> bool:
            parts = without_lessons(reference, as_solved(reference, assignment.settings.skip_tags))
            if parts is None or reference.uses_cpp:
                return True
            with self._instructors_box(assignment) as box:
                outcomes = self._execute(assignment, reference, parts, box).outcomes
            return not all(o.passed for n, o in outcomes.items() if parts[n].role == "test")

        key = assignment.digest, reference.name
        if key not in self._known:
            # Each thread will need a judge, and had better start it before it waits than after.
            with self._judges.hired(assignment, reference):
                pass
        return self._once(key, try_without)

    def _solved(self, assignment: Assignment, afresh: bool = False) -> dict[str, Run]:
        """How the instructor's own answers fare on this machine."""

        def run() -> dict[str, Run]:
            runs = {}
            with self._instructors_box(assignment) as box:
                for reference in assignment.references:
                    if reference.uses_cpp:
                        box.cpp_cache = self._once("c++", prepare_cpp)
                    parts = as_solved(reference, assignment.settings.skip_tags)
                    runs[reference.name] = self._execute(assignment, reference, parts, box)
                    box.keep_written_files()
            return runs

        return run() if afresh else self._once((assignment.digest, assignment.settings.limits), run)

    def _once(self, key: Any, compute: Callable[[], Any]) -> Any:
        if key not in self._known:
            with self._lock:
                if key not in self._known:
                    self._known[key] = compute()
        return self._known[key]

    def _instructors_box(self, assignment: Assignment) -> Box:
        solved = {
            f"{r.name}.ipynb": runnable_copy(r, as_solved(r, ())) for r in assignment.references
        }
        return self._box(assignment, assignment.side_files.files | solved, "")

    def _box(self, assignment: Assignment, files: dict[str, Content], student: str) -> Box:
        self.runner.warm(assignment.modules)
        return Box(self.runner, assignment.settings, files, assignment.modules, student)


def own_files(
    assignment: Assignment, theirs: dict[str, Content], notes: list[Note]
) -> dict[str, Content]:
    """The student's files less notebooks and, as in nbgrader, those that source/ has too."""
    given = assignment.side_files.files
    imported = {name.split(".")[0] for r in assignment.references for name in r.names.imported}
    own = {}
    for name, content in theirs.items():
        module = name.removesuffix(".py").removesuffix("/__init__")
        guarded = name.endswith(".py") and module in imported | _NEVER_SHADOWED
        if guarded and name not in given and _is_installed(module):
            notes.append(Note(f"{name} would hide the real {module}, and was left out.", True))
        elif not name.lower().endswith(".ipynb"):
            own[name] = content
    return {
        n: f for n, f in own.items() if n not in given or n in assignment.settings.student_files
    }


def _is_installed(module: str) -> bool:
    try:
        return getattr(find_spec(module), "origin", None) is not None
    except (ImportError, ValueError):
        return False


def _notes_on_files(result: NotebookResult) -> list[Note]:
    notes = []
    if result.file != f"{result.name}.ipynb":
        notes.append(Note(f"{result.file} was recognised as {result.name}.", repair=True))
    if result.other_attempts:
        others = ", ".join(result.other_attempts)
        notes.append(
            Note(f"The latest attempt, {result.file}, counts. Also kept: {others}.", attention=True)
        )
    return notes
