"""The command that searches a corpus."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import tagsprout
from tagsprout.cli import options
from tagsprout.cli.console import check_output, printable, progress_bar
from tagsprout.core.errors import TagsproutError


@options.with_groups
def search(
    source: Annotated[
        Path, typer.Argument(metavar="PROJECT_OR_FILE", help="A project, or tagged text.")
    ],
    query: Annotated[
        str,
        typer.Argument(metavar="QUERY", help="""A phrase, or CQL: '[tag="ADJ"] [word=".*ka"]'."""),
    ],
    count: Annotated[
        bool, typer.Option("--count", help="Print only the number of matches, which may overlap.")
    ] = False,
    by: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Count by form, tag, document or another attribute."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write a .xlsx, .csv or .tsv file."),
    ] = None,
    *,
    reading: options.Reading,
) -> None:
    """Find words and patterns of tags, as a concordance or counts."""
    output = None if str(output) == "-" else output
    if count and (by or output):
        raise TagsproutError("--count only prints a number.", "Leave it out, or --by and -o.")
    check_output(output, [source])
    with progress_bar() as progress:
        from tagsprout.commands.search import hints_for, tabulate

        matches = tagsprout.search(source, query, reading=reading, progress=progress)
    for hint in hints_for(matches, query):
        typer.echo(printable(hint), err=True)
    if count:
        print(len(matches))
        return
    if output:
        tagsprout.export_matches(matches, output, by)
    else:
        header, rows = tabulate(matches, by)
        print(*header, sep="\t")
        sys.stdout.writelines(
            "\t".join([printable(str(cell)) for cell in row]) + "\n" for row in rows
        )
    typer.echo(f"{len(matches):,} {'match' if len(matches) == 1 else 'matches'}.", err=True)
