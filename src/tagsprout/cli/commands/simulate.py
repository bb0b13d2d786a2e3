from pathlib import Path
from typing import Annotated

import typer

from tagsprout.cli import options
from tagsprout.cli.console import progress_bar, write_output
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import refuse_to_overwrite


@options.with_groups
def command(
    gold: Annotated[list[Path], typer.Argument(metavar="GOLD...", help="A tagged corpus.")],
    answers: Annotated[
        str, typer.Option(metavar="N,N,...", help="By default from 50 up to every word.")
    ] = "",
    queues: Annotated[
        str, typer.Option(metavar="NAME,...", help="The orders to compare.")
    ] = "gain,frequency,no-singletons,running-text",
    kind: Annotated[
        str, typer.Option(metavar="NAME", help="What an answer gives: main, all or tokens.")
    ] = "main",
    noise: Annotated[float, typer.Option(metavar="SHARE", help="The share of wrong answers.")] = 0,
    tagger: Annotated[
        str, typer.Option(metavar="NAME", help="default, lookup, crf, hmm, brill or baseline.")
    ] = "default",
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", "--plot", metavar="FILE.html", help="Write the plot here."),
    ] = None,
    *,
    reading: options.Reading,
    settings: options.SettingsFile = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Show accuracy against effort, with answers simulated from a gold corpus."""
    from tagsprout.commands.simulate import Plan, simulate

    refuse_to_overwrite(output, [*gold, settings])
    if not all(count.isdecimal() for count in _items(answers)):
        raise TagsproutError(
            f"--answers cannot be {answers!r}.", "Give numbers, as in 50,200,1000."
        )
    plan = Plan(tuple(map(int, _items(answers))), _items(queues), kind, noise, tagger, seed)
    with progress_bar() as progress:
        result = simulate(
            gold, plan, settings=settings, reading=reading, threads=threads, progress=progress
        )
    for row in [result.header, *result.rows()]:
        typer.echo("\t".join(row))
    if result.suggestions:
        typer.echo("\nsuggestion\tright")
    for source, share in result.suggestions.items():
        typer.echo(f"{source}\t{100 * share:.1f}")
    if output is not None:
        write_output(output, result.to_html())


def _items(typed: str) -> tuple[str, ...]:
    return tuple(typed.replace(",", " ").split())
