import os
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from tagsprout.cli import options
from tagsprout.cli.console import progress_bar
from tagsprout.cli.startup import start_quickly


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
    to: Annotated[str, typer.Option(metavar="NAME", help="conllu, slash or vertical.")] = "conllu",
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    column: options.Column = None,
    tier: options.Tier = None,
    letters: options.Letters = "",
    settings: options.SettingsFile = None,
    threads: options.Threads = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Tag new text, of any size."""
    start_quickly()
    from tagsprout.commands.tag import TagOptions, tag_files
    from tagsprout.core.files import refuse_to_overwrite
    from tagsprout.core.progress import silent
    from tagsprout.formats.settings import read_settings
    from tagsprout.project.reading import ReadOptions
    from tagsprout.project.reading.machines import Machines

    refuse_to_overwrite(output, [settings])
    orthography = read_settings(settings).orthography if settings else None
    file = None if str(output) == "-" else output
    try:
        # A bar would be mixed in with tags that reach the same terminal, even through a pipe.
        with progress_bar() if file else nullcontext(silent) as progress:
            tag_files(
                model,
                texts,
                file or sys.stdout.buffer,
                TagOptions(to, details, top, orthography, letters),
                ReadOptions(format, encoding, column, tier),
                Machines(threads, workers, scheduler),
                progress,
            )
    except OSError as error:
        # Python would try the failed write again on its way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise
