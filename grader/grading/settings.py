"""The choices that an instructor can make about grading."""

from dataclasses import dataclass, field, replace

MB = 2**20


@dataclass(frozen=True)
class Limits:
    cell_seconds: float = 0  # For these two, 0 leaves the choice to `settled`.
    memory_mb: int = 0
    processes: int = 64
    file_mb: int = 256
    disk_mb: int = 1024
    output_mb: int = 32  # Printed by one cell. Far less than this is stored.

    def settled(self, compiles: bool) -> "Limits":
        seconds, memory = (180, 4096) if compiles else (30, 2048)
        return replace(
            self, cell_seconds=self.cell_seconds or seconds, memory_mb=self.memory_mb or memory
        )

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
