import sys
from pathlib import Path
from typing import Annotated

import typer

from tagsprout.cli import options
from tagsprout.cli.console import progress_bar
from tagsprout.core.errors import TagsproutError

_FORMATS = (
    "The corpus as conllu, slash (word/TAG), vertical or jsonl; the lexicon as xlsx or tsv; or "
    "your own flex, elan or toolbox files with the tags added. By default the extension decides."
)


def command(
    project: Annotated[Path, typer.Argument(metavar="PROJECT", help="A folder made by induce.")],
    to: Annotated[str | None, typer.Option("--to", metavar="FORMAT", help=_FORMATS)] = None,
    output: options.Output = None,
) -> None:
    """Write a project's corpus or lexicon in your own format."""
    from tagsprout.commands.export import export

    target = sys.stdout.buffer if output is None or str(output) == "-" else output
    if to == "xlsx" and target is not output and sys.stdout.isatty():
        raise TagsproutError("A spreadsheet cannot be shown here.", "Name a file with -o.")
    with progress_bar() as progress:
        export(project, target, to, progress=progress)
