import os
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from tagsprout.cli import options
from tagsprout.cli.console import progress_bar, quick_start
from tagsprout.formats.table import STREAM_WRITABLE

_FORMATS = f"One of {', '.join(STREAM_WRITABLE)}."


@quick_start()
@options.with_groups
def command(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL_OR_PROJECT", help="A model file, or a project folder.")
    ],
    texts: options.Texts,
    output: options.Output = None,
    details: Annotated[
        bool, typer.Option("--details", help="Add each tag's source and confidence to MISC.")
    ] = False,
    top: Annotated[
        int | None, typer.Option(metavar="N", help="Write each sentence's N best tag sequences.")
    ] = None,
    to: Annotated[str, typer.Option(metavar="NAME", help=_FORMATS)] = "conllu",
    *,
    reading: options.Reading,
    letters: options.Letters = "",
    settings: options.SettingsFile = None,
    machines: options.CoresOrDask,
) -> None:
    """Tag new text, of any size."""
    from tagsprout.commands.tag import TagOptions, tag_files
    from tagsprout.core.files import refuse_to_overwrite
    from tagsprout.core.progress import silent
    from tagsprout.formats.settings import read_settings

    refuse_to_overwrite(output, [settings])
    orthography = read_settings(settings).orthography if settings else None
    wanted = TagOptions(to, details, top, orthography, letters)
    file = None if str(output) == "-" else output
    try:
        # A bar would be mixed in with tags that reach the same terminal, even through a pipe.
        with progress_bar() if file else nullcontext(silent) as progress:
            tag_files(model, texts, file or sys.stdout.buffer, wanted, reading, machines, progress)
    except OSError as error:
        # Python would try the failed write again on its way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise
