import click

from grader.errors import UserError


@click.command("doctor")
def command() -> None:
    """Say what this machine has and lacks, and the fix.

    It fails only if something is missing that every chapter needs.
    """
    from grader.doctor import findings

    broken = []
    for finding in findings():
        click.echo(f"{'✗' if finding.fix else '✓'} {finding.subject}: {finding.detail}")
        if finding.fix:
            click.echo(f"    {finding.fix}")
            broken += [finding.subject] * finding.essential
    if broken:
        raise UserError(f"The course cannot run until this is fixed: {', '.join(broken)}.")
    click.echo("Ready to start: `tensortutor lab`.")
