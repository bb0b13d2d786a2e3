"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Texts = Annotated[
    list[Path], typer.Argument(metavar="TEXT...", help="Files, folders, or - for standard input.")
]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output."),
]
Format = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help="text, tokens, conllu, slash, vertical, ... By default the extension decides.",
    ),
]
Encoding = Annotated[
    str, typer.Option("--encoding", metavar="NAME", help="The encoding of files with no BOM.")
]
SettingsFile = Annotated[
    Path | None, typer.Option("--settings", metavar="FILE", help="A settings.toml to use.")
]
LexiconFile = Annotated[
    Path | None,
    typer.Option("--lexicon", metavar="FILE", help="Words and their tags, never overruled."),
]
Seed = Annotated[int, typer.Option("--seed", min=0, help="The same seed gives the same bytes.")]
Threads = Annotated[int | None, typer.Option("--threads", min=1, help="All cores by default.")]
