from pathlib import Path
from typing import Annotated

import typer

from tagsprout.cli import options
from tagsprout.cli.console import check_outputs, open_output, progress_bar, quick_start

Classes = Annotated[
    int | None,
    typer.Option("--classes", metavar="K", help="How many. By default 17, or 13 by entropy."),
]
Method = Annotated[str, typer.Option("--method", metavar="NAME", help="exchange or entropy.")]
Fast = Annotated[bool, typer.Option("--fast", help="One run, not the consensus of many.")]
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


@quick_start()
@options.with_groups
def command(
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
    """Group words into unnamed classes, by their contexts and forms."""
    from tagsprout.commands.cluster import ClusterOptions, cluster_words
    from tagsprout.formats.settings import read_settings

    wanted = ClusterOptions(classes, method, fast, not no_word_form, seed)
    if method == "entropy" and paths is None and _is_file(output):
        paths = Path(f"{output}.paths")
    check_outputs(output, paths, [*texts, settings])
    orthography = read_settings(settings).orthography.with_letters(letters)
    with progress_bar() as progress:
        clustering = cluster_words(texts, wanted, reading, orthography, machines, progress)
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
