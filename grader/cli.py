"""The `tensortutor` command."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from grader.errors import UserError
from grader.paths import put_own_programs_on_path


class Commands(click.Group):
    """A group whose commands are the modules `grader.commands.<prefix><name>`, loaded on use."""

    def __init__(self, *args: Any, names: str, prefix: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.names = names.split()
        self.prefix = prefix

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.names, *self.commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.names:
            return import_module(f"grader.commands.{self.prefix}{cmd_name}").command
        return super().get_command(ctx, cmd_name)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        # On Windows, a pipe or a file would get an old code page, which has no ✗ and few names.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                encoding = None if stream.isatty() else "utf-8"
                stream.reconfigure(encoding=encoding, errors="backslashreplace")
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f": {error.filename}" if error.filename else ""
            raise UserError(f"{error.strerror or error}{place}") from error


@click.group(
    cls=Commands,
    names="start lab update reset practice score submit watch doctor build validate audit mutate",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="tensortutor")
@click.pass_context
def main(context: click.Context) -> None:
    """Learn PyTorch tensors in notebooks that grade themselves."""
    put_own_programs_on_path()
    # Python would take half a second to collect all of nbgrader or torch on its way out.
    atexit.register(gc.freeze)
    if context.invoked_subcommand not in ("lab", "watch"):  # These run others' code for long.
        gc.set_threshold(50_000)  # Importing leaves little to collect, yet spends a tenth on it.


@main.group(
    cls=Commands,
    names="init exam handout collect grade mark review feedback export gradescope",
    prefix="course_",
)
def course() -> None:
    """Run a class, from handing out to uploading the marks."""
