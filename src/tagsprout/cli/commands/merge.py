from pathlib import Path
from typing import Annotated

import typer

from tagsprout.cli.console import progress_bar
from tagsprout.cli.options import ProjectFolder

SHOWN = 20


def command(
    project: ProjectFolder,
    others: Annotated[
        list[Path], typer.Argument(metavar="OTHER...", help="Other annotators' projects.")
    ],
) -> None:
    """Add other annotators' answers to a project, and report how far they agree."""
    from tagsprout.project.merging import merge

    with progress_bar() as progress:
        merger = merge(project, others, progress)
    typer.echo(f"Added {merger.added:,} entries to the log of {project}.")
    for pair in merger.agreements:
        typer.echo(
            f"{pair.first} and {pair.second} agree on {pair.agreement:.1%} of {pair.items:,}"
            f" {pair.level}: kappa {pair.kappa:.3f}"
        )
    typer.echo(f"Open disagreements: {len(merger.disputes):,}")
    for dispute in merger.disputes[:SHOWN]:
        votes = "; ".join(f"{who}: {' '.join(tags)}" for who, tags in dispute.votes)
        typer.echo(f"  {dispute.word}{'' if dispute.token is None else ' (one token)'}\t{votes}")
    if merger.disputes:
        typer.echo(f"Settle them under Team in `tagsprout annotate {project}`.", err=True)
