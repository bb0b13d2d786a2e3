from pathlib import Path
from typing import Annotated

import typer

from tagsprout.cli import options
from tagsprout.cli.console import progress_bar
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import refuse_to_overwrite
from tagsprout.taggers import DEFAULT_METHOD, METHODS


@options.with_groups
def command(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")
    ],
    tagged: Annotated[
        list[Path] | None,
        typer.Argument(metavar="TAGGED...", help="Files or folders, tagged fully or in part."),
    ] = None,
    method: Annotated[
        str, typer.Option("--method", metavar="NAME", help=f"One of {', '.join(METHODS)}.")
    ] = DEFAULT_METHOD,
    raw: Annotated[
        list[Path] | None,
        typer.Option("--raw", metavar="TEXT", help="Further text with no tags. May be repeated."),
    ] = None,
    lexicon: options.LexiconFile = None,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A pretrained encoder, to teach by tagging --raw."),
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="The CRF's passes, or the rounds of Baum-Welch.")
    ] = None,
    order: Annotated[int | None, typer.Option(help="The HMM's order: 1, or by default 2.")] = None,
    max_rules: Annotated[
        int | None, typer.Option(min=0, help="The most rules for Brill's tagger to learn.")
    ] = None,
    rules: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Rules for Brill's tagger to use instead.")
    ] = None,
    *,
    reading: options.Reading,
    letters: options.Letters = "",
    settings: options.SettingsFile = None,
    seed: options.Seed = 0,
    machines: options.Cores,
) -> None:
    """Train a tagger from tagged text, partly tagged text, or a lexicon and raw text."""
    from dataclasses import replace

    from tagsprout.formats.settings import read_settings
    from tagsprout.project.train import TrainOptions, train
    from tagsprout.taggers.model import save_model

    if output.is_dir() or str(output) == "-":
        raise TagsproutError("A model is a file.", "Give -o the name of a file.", output)
    refuse_to_overwrite(output, [*(tagged or ()), *(raw or ()), lexicon, rules, settings])
    given = read_settings(settings)
    with progress_bar() as progress:
        model = train(
            tagged or (),
            TrainOptions(method, seed, epochs, order, max_rules, encoder),
            raw=raw or (),
            lexicon=lexicon,
            rules=rules,
            settings=replace(given, orthography=given.orthography.with_letters(letters)),
            reading=reading,
            machines=machines,
            progress=progress,
        )
    save_model(model, output)
