"""Options that several commands share, singly and in groups."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

import tagsprout
from tagsprout.formats.table import READABLE

Texts = Annotated[
    list[Path], typer.Argument(metavar="TEXT...", help="Files, folders, or - for standard input.")
]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output."),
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
Reviewed = Annotated[
    bool, typer.Option("--reviewed", help="You have checked every tag here, the model's included.")
]
Seed = Annotated[int, typer.Option("--seed", min=0, help="The same seed gives the same bytes.")]
Threads = Annotated[int | None, typer.Option("--threads", min=1, help="All cores by default.")]
Letters = Annotated[
    str,
    typer.Option("--letters", metavar="MARKS", help="Marks and digits that are parts of words."),
]
ProjectFolder = Annotated[Path, typer.Argument(metavar="PROJECT", help="A folder made by induce.")]
ProjectOutput = Annotated[
    Path, typer.Option("--output", "-o", metavar="PROJECT", help="The project folder to write.")
]
Namer = Annotated[str, typer.Option("--namer", metavar="NAME", help="learned or universals.")]

_FORMATS = f"One of {', '.join(READABLE)}. By default the extension decides."
_COLUMNS = "CoNLL-U's upos or xpos, a table's text column, or a vertical file's tag column."


def _reading(
    format: Annotated[str | None, typer.Option(metavar="NAME", help=_FORMATS)] = None,
    encoding: Encoding = "utf-8",
    column: Annotated[str | None, typer.Option(metavar="NAME", help=_COLUMNS)] = None,
    tier: Annotated[
        str | None, typer.Option(metavar="NAME", help="ELAN's tier, or Toolbox's marker.")
    ] = None,
) -> "tagsprout.ReadOptions":
    return tagsprout.ReadOptions(format, encoding, column, tier)


def _cores(threads: Threads = None) -> "tagsprout.Machines":
    return tagsprout.Machines(threads)


def _cores_or_dask(
    threads: Threads = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Start a local Dask cluster of this size.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Use this running Dask cluster.")
    ] = None,
) -> "tagsprout.Machines":
    return tagsprout.Machines(threads, workers, scheduler)


# A group is a value, and the function that makes it. That function's parameters are its options.
Reading = Annotated["tagsprout.ReadOptions", _reading]
Cores = Annotated["tagsprout.Machines", _cores]
CoresOrDask = Annotated["tagsprout.Machines", _cores_or_dask]


def typed(context: typer.Context) -> set[str]:
    """The parameters that the user gave, even if at their default values."""
    sources = {name: context.get_parameter_source(name) for name in context.params}
    return {name for name, source in sources.items() if source and source.name != "DEFAULT"}


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer each group's options, and gives the command the one value made from them."""
    groups = {}
    shown: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        make = getattr(parameter.annotation, "__metadata__", [None])[0]
        if inspect.isfunction(make):
            groups[name] = make, inspect.signature(make).parameters
        shown += groups[name][1].values() if name in groups else [parameter]

    @wraps(command)
    def run(**given: Any) -> None:
        for name, (make, members) in groups.items():
            given[name] = make(**{member: given.pop(member) for member in members})
        command(**given)

    signature = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in shown])
    run.__signature__ = signature  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in shown}
    return run
