"""The commands that find word classes and name them."""

from pathlib import Path
from typing import Annotated

import typer

import tagsprout
from tagsprout.cli import options
from tagsprout.cli.console import (
    check_output,
    check_outputs,
    open_output,
    progress_bar,
)

Classes = Annotated[
    int | None,
    typer.Option(
        "--classes", metavar="K", help="The number of classes: by default 17, or 13 by entropy."
    ),
]
Method = Annotated[
    str, typer.Option("--method", metavar="NAME", help="Cluster by exchange or by entropy.")
]
Fast = Annotated[
    bool, typer.Option("--fast", help="Make one short run, for a huge text or many classes.")
]
NoWordForm = Annotated[
    bool, typer.Option("--no-word-form", help="Let the entropy method use context alone.")
]
PathsFile = Annotated[
    Path | None,
    typer.Option(
        "--paths",
        metavar="FILE",
        help="Also write the classes' hierarchy, as brown-cluster does. The entropy method "
        "writes it by default, under the output's name plus .paths.",
    ),
]


@options.with_groups
def cluster(
    texts: options.Texts,
    classes: Classes = None,
    method: Method = "exchange",
    fast: Fast = False,
    no_word_form: NoWordForm = False,
    output: options.Output = None,
    paths: PathsFile = None,
    *,
    reading: options.Reading,
    letters: options.Letters = "",
    settings: options.SettingsFile = None,
    seed: options.Seed = 0,
    machines: options.CoresOrDask,
) -> None:
    """Group words into numbered classes, by context and spelling."""
    wanted = tagsprout.ClusterOptions(classes, method, fast, not no_word_form, seed)
    if method == "entropy" and paths is None and _is_file(output):
        paths = Path(f"{output}.paths")
    check_outputs(output, paths, [*texts, settings])
    orthography = tagsprout.read_settings(settings).orthography.with_letters(letters)
    with progress_bar() as progress:
        clustering = tagsprout.cluster_words(
            texts, wanted, reading, orthography, machines, progress
        )
    with open_output(output) as stream:
        clustering.write(stream)
    if paths:
        with open_output(paths) as stream:
            clustering.write_paths(stream)


def _is_file(output: Path | None) -> bool:
    """Whether the output is an ordinary file, which another can lie beside."""
    if output is None or str(output) == "-":
        return False
    return not output.exists() or (output.is_file() and not output.is_symlink())


def _print_universals(wanted: bool) -> None:
    if wanted:
        from tagsprout.naming.universals.parsing import SHIPPED

        with open_output(None) as stream:
            stream.write(SHIPPED.read_bytes())
        raise typer.Exit


Corpus = Annotated[
    list[Path], typer.Argument(metavar="CORPUS", help="Files, folders, or - for standard input.")
]
ClassesFile = Annotated[
    Path | None,
    typer.Option(
        "--classes",
        metavar="FILE",
        help="The classes to name, from `cluster` or brown-cluster. By default, the corpus's own"
        " tags are the classes.",
    ),
]
Facts = Annotated[
    list[str] | None,
    typer.Option(
        "--fact",
        metavar="FACT",
        help='A fact of the grammar, such as SOV or "no articles". May be repeated.',
    ),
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
def name(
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
    """Give each word class a universal tag, and say why."""
    check_output(output, [*corpus, classes, universals, settings])
    wanted = tagsprout.NameOptions(namer, tuple(facts or ()), universals, settings, letters, seed)
    with progress_bar() as progress:
        named = tagsprout.name_classes(corpus, classes, wanted, reading, machines, progress)
    with open_output(output) as stream:
        named.write(stream)
