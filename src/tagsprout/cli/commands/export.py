import sys
from typing import Annotated

import typer

from tagsprout.cli import options
from tagsprout.cli.console import progress_bar
from tagsprout.core.errors import TagsproutError
from tagsprout.formats.table import names_of

_FORMATS = (
    f"The corpus as {names_of(lambda format: format.write)}; the lexicon as "
    f"{names_of(lambda format: format.write_lexicon)}; or your own "
    f"{names_of(lambda format: format.write_back)} files with the tags added. "
    "By default the extension decides."
)


def command(
    project: options.ProjectFolder,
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
