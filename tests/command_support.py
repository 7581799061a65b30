from click.testing import CliRunner

from grader.cli import main


def tensortutor(*arguments):
    """Run the command in this process. An unexpected exception is raised, not hidden."""
    return CliRunner().invoke(main, [str(part) for part in arguments], catch_exceptions=False)
