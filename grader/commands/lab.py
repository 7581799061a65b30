from pathlib import Path

import click

from grader.workspace import fill, open_lab


@click.command("lab", context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, metavar="[DIR] [JUPYTERLAB OPTIONS]", type=click.UNPROCESSED)
def command(arguments: tuple[str, ...]) -> None:
    """Open the course in JupyterLab.

    Your copy of the notebooks is in DIR, by default work/. What is there is kept. Options after it,
    such as --no-browser or --port=9000, go to JupyterLab.
    """
    named = bool(arguments) and not arguments[0].startswith("-")
    folder = Path(arguments[0] if named else "work")
    click.echo(fill(folder))
    open_lab(folder, arguments[1:] if named else arguments)
