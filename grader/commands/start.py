from pathlib import Path

import click

from grader.workspace import fill


@click.command("start")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Copy the notebooks into DIR, keeping what is there."""
    click.echo(fill(folder))
