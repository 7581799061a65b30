"""The choices that an instructor can make about grading."""

from dataclasses import dataclass, field

MB = 2**20
PYTHON_CELL_SECONDS = 30
CPP_CELL_SECONDS = 180


@dataclass(frozen=True)
class Limits:
    cell_seconds: float = 0  # 0 leaves the choice to the assignment.
    memory_mb: int = 2048
    processes: int = 64
    file_mb: int = 256
    disk_mb: int = 1024
    output_mb: int = 32  # Printed by one cell. Far less than this is stored.

    @property
    def tasks(self) -> int:
        """Threads and processes together."""
        return 4 * self.processes


@dataclass(frozen=True)
class Settings:
    limits: Limits = Limits()
    hidden_seed: str = ""
    skip_tags: tuple[str, ...] = ("not-graded", "skip-execution")
    ignore: tuple[str, ...] = (".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback")
    student_files: tuple[str, ...] = ()  # Side files that source/ does not overwrite.
    readable: tuple[str, ...] = ()  # More folders that student code may read.
    private: tuple[str, ...] = ()  # Folders that it may not, even inside a readable one.
    environment: dict[str, str] = field(default_factory=dict)
    solution_marks: tuple[str, str] = ("BEGIN SOLUTION", "END SOLUTION")
    hidden_marks: tuple[str, str] = ("BEGIN HIDDEN TESTS", "END HIDDEN TESTS")
