import click

from grader.errors import UserError


@click.command("mutate")
@click.argument("chapters", nargs=-1, metavar="[CHAPTER]...")
@click.option(
    "--at-least",
    type=click.FloatRange(0, 100),
    default=95,
    show_default=True,
    help="Percent of each chapter's mutants that must be rejected.",
)
def command(chapters: tuple[str, ...], at_least: float) -> None:
    """Damage the reference answers, and list the mutants that still pass.

    A survivor is either as right as the original, or shows a check that needs tightening.
    """
    from grader.authoring.mutation import mutate_chapter
    from grader.authoring.parallel import for_each_chapter
    from grader.authoring.source import chapter_sources

    results = list(for_each_chapter(mutate_chapter, chapter_sources(chapters), "Mutating"))
    weak = []
    for result in (result for result in results if result.tried):
        rejected = result.tried - len(result.survivors)
        click.echo(f"{result.chapter:<22}{rejected:>4} of {result.tried:>4} mutants rejected")
        for survivor in result.survivors:
            click.echo(f"  {survivor}")
        if 100 * rejected < at_least * result.tried:
            weak.append(result.chapter)
    tried = sum(result.tried for result in results)
    rejected = tried - sum(len(result.survivors) for result in results)
    click.echo(f"{rejected} of {tried} mutants rejected ({100 * rejected / max(tried, 1):.1f}%).")
    if weak:
        raise UserError(f"Below {at_least:g}%: {', '.join(weak)}. Tighten those checks.")
