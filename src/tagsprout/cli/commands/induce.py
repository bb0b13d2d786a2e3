from pathlib import Path
from typing import Annotated

import typer

from tagsprout.cli import options
from tagsprout.cli.console import announce_project, progress_bar


@options.with_groups
def command(
    texts: options.Texts,
    output: options.ProjectOutput,
    lexicon: options.LexiconFile = None,
    dictionary: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Headwords and their categories.")
    ] = None,
    hints: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Another tagger's tags for the same text.")
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A pretrained encoder's Hugging Face name, or folder."),
    ] = None,
    encoder_classifier: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For an encoder other than XLM-R base.")
    ] = None,
    namer: options.Namer = "learned",
    ignore_tags: Annotated[
        bool, typer.Option("--ignore-tags", help="Do not keep or learn from the input's tags.")
    ] = False,
    *,
    reading: options.Reading,
    letters: options.Letters = "",
    settings: options.SettingsFile = None,
    seed: options.Seed = 0,
    machines: options.CoresOrDask,
) -> None:
    """Find and name a text's word classes, train a tagger, and write a report."""
    from tagsprout.commands.induce import induce

    with progress_bar() as progress:
        project = induce(
            texts,
            output,
            lexicon=lexicon,
            dictionary=dictionary,
            hints=hints,
            encoder=encoder,
            encoder_classifier=encoder_classifier,
            namer=namer,
            ignore_tags=ignore_tags,
            settings=settings,
            letters=letters,
            reading=reading,
            seed=seed,
            machines=machines,
            progress=progress,
        )
    announce_project(project.path)
