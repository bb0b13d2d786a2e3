"""The commands that train a tagger and use it."""

import os
import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import tagsprout
from tagsprout.cli import options
from tagsprout.cli.console import (
    check_output,
    progress_bar,
    refuse_binary_on_screen,
    write_output,
)
from tagsprout.core.errors import TagsproutError, argument
from tagsprout.core.files import is_project, refuse_to_overwrite
from tagsprout.core.progress import silent
from tagsprout.taggers import COLUMNS, DEFAULT_METHOD, METHODS


@options.with_groups
def tag(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL_OR_PROJECT", help="A model file, or a project folder.")
    ],
    texts: options.Texts,
    output: options.Output = None,
    details: Annotated[
        bool, typer.Option("--details", help="Add each tag's source and confidence.")
    ] = False,
    top: Annotated[
        int | None, typer.Option(metavar="N", help="Write each sentence's N best tag sequences.")
    ] = None,
    to: Annotated[str | None, typer.Option(metavar="FORMAT", help=options.OUTPUT_FORMATS)] = None,
    writing_system: options.WritingSystem = None,
    *,
    reading: options.Reading,
    letters: options.Letters = "",
    settings: options.SettingsFile = None,
    machines: options.CoresOrDask,
) -> None:
    """Tag new text with a project or a model."""
    refuse_to_overwrite(output, [settings])
    orthography = tagsprout.read_settings(settings).orthography if settings else None
    wanted = tagsprout.TagOptions(to, details, top, orthography, letters, writing_system)
    refuse_binary_on_screen(to, output)
    file = None if str(output) == "-" else output
    try:
        # A bar would be mixed in with tags that reach the same terminal, even through a pipe.
        with progress_bar() if file else nullcontext(silent) as progress:
            tagsprout.tag_files(
                model, texts, file or sys.stdout.buffer, wanted, reading, machines, progress
            )
    except OSError as error:
        # Python would try the failed write again on its way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise


@options.with_groups
def train(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")
    ],
    tagged: Annotated[
        list[Path] | None,
        typer.Argument(metavar="TAGGED", help="Files or folders, tagged fully or in part."),
    ] = None,
    method: Annotated[
        str, typer.Option("--method", metavar="NAME", help=f"One of {', '.join(METHODS)}.")
    ] = DEFAULT_METHOD,
    also: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME,...", help=f"Also learn any of {', '.join(COLUMNS)}."),
    ] = None,
    raw: Annotated[
        list[Path] | None,
        typer.Option("--raw", metavar="TEXT", help="Further text with no tags. May be repeated."),
    ] = None,
    lexicon: options.LexiconFile = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A pretrained model such as XLM-R, to help to tag the --raw text.",
        ),
    ] = None,
    epochs: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="The CRF's passes, or the rounds of Baum-Welch."),
    ] = None,
    order: Annotated[
        int | None, typer.Option(metavar="N", help="The HMM's order: 1, or by default 2.")
    ] = None,
    max_rules: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="The most rules for Brill's tagger to learn."),
    ] = None,
    rules: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Give Brill's tagger these rules, and learn none."),
    ] = None,
    reviewed: options.Reviewed = None,
    *,
    reading: options.Reading,
    letters: options.Letters = "",
    settings: options.SettingsFile = None,
    seed: options.Seed = 0,
    machines: options.Cores,
) -> None:
    """Train a tagger from tagged text or a lexicon.

    The text may be only partly tagged. With a lexicon, give some --raw text too.
    """
    if output.is_dir() or str(output) == "-":
        raise TagsproutError("A model is a file.", "Give -o the name of a file.", output)
    check_output(output, [*(tagged or ()), *(raw or ()), lexicon, rules, settings])
    given, columns = tagsprout.read_settings(settings), tuple(",".join(also or ()).split(","))
    with progress_bar() as progress:
        model = tagsprout.train(
            tagged or (),
            tagsprout.TrainOptions(method, seed, epochs, order, max_rules, encoder, columns),
            raw=raw or (),
            lexicon=lexicon,
            rules=rules,
            reviewed=reviewed,
            settings=replace(given, orthography=given.orthography.with_letters(letters)),
            reading=reading,
            machines=machines,
            progress=progress,
        )
    tagsprout.save_model(model, output)


def rules(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A model from `train --method brill`.")
    ],
    load: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write to -o a copy of the model with these rules."),
    ] = None,
    output: options.Output = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Print a Brill tagger's rules, or load edited ones."""
    check_output(output, [model, load])
    if is_project(model):
        raise TagsproutError(
            "This is a project, and its tagger has no rules.",
            f"`tagsprout train {argument(model / 'tagged.conllu')} --method brill -o MODEL` learns"
            " some from the tags that people have given.",
            model,
        )
    if load is None:
        write_output(output, tagsprout.rules_text(tagsprout.load_model(model)))
    elif output is None:
        raise TagsproutError("--load makes a new model.", "Name it with -o.")
    else:
        tagsprout.save_model(
            tagsprout.with_rules(tagsprout.load_model(model), load, encoding), output
        )
