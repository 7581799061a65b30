import click


class UserError(click.ClickException):
    """A failure that the user can fix. Its message names the cause and the fix."""
