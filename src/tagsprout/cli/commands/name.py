from pathlib import Path
from typing import Annotated

import typer

from tagsprout.cli import options
from tagsprout.cli.console import open_output, progress_bar
from tagsprout.core.files import refuse_to_overwrite


def _print_universals(wanted: bool) -> None:
    if wanted:
        from tagsprout.naming.universals.parsing import SHIPPED

        with open_output(None) as stream:
            stream.write(SHIPPED.read_bytes())
        raise typer.Exit


Corpus = Annotated[
    list[Path], typer.Argument(metavar="CORPUS...", help="Files, folders, or - for standard input.")
]
ClassesFile = Annotated[
    Path | None,
    typer.Option(
        "--classes",
        metavar="FILE",
        help="From `cluster`, or a brown-cluster paths file. By default, the corpus's own tags.",
    ),
]
Facts = Annotated[
    list[str] | None,
    typer.Option("--fact", metavar="FACT", help='What you know, such as SOV or "no articles".'),
]
UniversalsFile = Annotated[
    Path | None,
    typer.Option("--universals", metavar="FILE", help="Your own copy of the universals."),
]
PrintUniversals = Annotated[
    bool,
    typer.Option(
        "--print-universals",
        callback=_print_universals,
        is_eager=True,
        help="Print the universals file, to read or edit, and stop.",
    ),
]


@options.with_groups
def command(
    corpus: Corpus,
    classes: ClassesFile = None,
    namer: options.Namer = "learned",
    output: options.Output = None,
    facts: Facts = None,
    universals: UniversalsFile = None,
    print_universals: PrintUniversals = False,
    *,
    reading: options.Reading,
    letters: options.Letters = "",
    settings: options.SettingsFile = None,
    seed: options.Seed = 0,
    machines: options.Cores,
) -> None:
    """Name word classes that were made elsewhere, and say why."""
    from tagsprout.commands.name import NameOptions, name_classes

    refuse_to_overwrite(output, [*corpus, classes, universals, settings])
    wanted = NameOptions(namer, tuple(facts or ()), universals, settings, letters, seed)
    with progress_bar() as progress:
        named = name_classes(corpus, classes, wanted, reading, machines, progress)
    with open_output(output) as stream:
        named.write(stream)
