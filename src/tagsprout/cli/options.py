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
Letters = Annotated[
    str,
    typer.Option("--letters", metavar="MARKS", help="Marks and digits that are parts of words."),
]
Column = Annotated[
    str | None,
    typer.Option(
        "--column", metavar="NAME", help="CoNLL-U's upos or xpos, or a spreadsheet's text column."
    ),
]
Tier = Annotated[
    str | None, typer.Option("--tier", metavar="NAME", help="ELAN's tier, or Toolbox's marker.")
]
Workers = Annotated[
    int | None, typer.Option("--workers", min=1, help="Start a local Dask cluster of this size.")
]
Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Use this running Dask cluster."),
]
ProjectFolder = Annotated[Path, typer.Argument(metavar="PROJECT", help="A folder made by induce.")]
ProjectOutput = Annotated[
    Path, typer.Option("--output", "-o", metavar="PROJECT", help="The project folder to write.")
]
Namer = Annotated[str, typer.Option("--namer", metavar="NAME", help="learned or universals.")]
