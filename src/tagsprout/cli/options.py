"""Options that several commands share, singly and in groups."""

import glob
import inspect
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

import tagsprout
from tagsprout.formats.table import READABLE, names_of

Texts = Annotated[
    list[Path], typer.Argument(metavar="TEXT", help="Files, folders, or - for standard input.")
]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output."),
]
Encoding = Annotated[
    str, typer.Option("--encoding", metavar="NAME", help="The files' encoding, as in windows-1252.")
]
SettingsFile = Annotated[
    Path | None,
    typer.Option(
        "--settings", metavar="FILE", help="A settings file, with the orthography and tagset."
    ),
]
LexiconFile = Annotated[
    Path | None,
    typer.Option("--lexicon", metavar="FILE", help="A table of words and tags, never overruled."),
]
Reviewed = Annotated[
    bool | None,
    typer.Option(
        "--reviewed/--unreviewed",
        help="Say whether a person has checked every tag in these files, including any that"
        " Tagsprout guessed. Unchecked guesses are not learned from.",
    ),
]
Seed = Annotated[
    int,
    typer.Option(
        "--seed", metavar="N", min=0, help="Fixes the random choices, so a run can be repeated."
    ),
]
Threads = Annotated[
    int | None,
    typer.Option("--threads", metavar="N", min=1, help="The most processor cores to use."),
]
Letters = Annotated[
    str,
    typer.Option("--letters", metavar="MARKS", help="Marks to read as letters, such as ' or 7."),
]
ProjectFolder = Annotated[Path, typer.Argument(metavar="PROJECT", help="A folder made by induce.")]
ProjectOutput = Annotated[
    Path, typer.Option("--output", "-o", metavar="PROJECT", help="The project folder to write.")
]
Namer = Annotated[
    str,
    typer.Option(
        "--namer",
        metavar="NAME",
        help="What gives each word class its tag: learned (a network trained on other languages)"
        " or universals (rules that you can edit).",
    ),
]
WritingSystem = Annotated[
    str | None, typer.Option(metavar="CODE", help="The language's code in FLEx, for --to lift.")
]

OUTPUT_FORMATS = (
    f"Write the corpus as {names_of(lambda format: format.write)}; its lexicon as "
    f"{names_of(lambda format: format.write_lexicon)}; the words that you have tagged as "
    f"{names_of(lambda format: format.write_dictionary)}; or your own "
    f"{names_of(lambda format: format.write_back)} files with the tags added. "
    "By default the extension decides."
)
_FORMATS = f"One of {', '.join(READABLE)}. By default the extension decides."
_COLUMNS = (
    "The column to read: upos or xpos in CoNLL-U, the text's in a spreadsheet, or the tags' in a"
    " vertical file."
)


def _reading(
    format: Annotated[str | None, typer.Option(metavar="NAME", help=_FORMATS)] = None,
    encoding: Encoding = "utf-8",
    column: Annotated[str | None, typer.Option(metavar="NAME", help=_COLUMNS)] = None,
    tier: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The ELAN tier or Toolbox marker that has the text."),
    ] = None,
) -> "tagsprout.ReadOptions":
    return tagsprout.ReadOptions(format, encoding, column, tier)


def _cores(threads: Threads = None) -> "tagsprout.Machines":
    return tagsprout.Machines(threads)


def _cores_or_dask(
    threads: Threads = None,
    workers: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Start a local Dask cluster of this size."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Use this running Dask cluster.")
    ] = None,
) -> "tagsprout.Machines":
    if workers:
        _import_for_workers()
    return tagsprout.Machines(threads, workers, scheduler)


def _import_for_workers() -> None:
    """Workers are forked from a process that does their imports while this one does its own."""
    from multiprocessing import get_all_start_methods

    if "forkserver" in get_all_start_methods():
        from multiprocessing import forkserver

        os.environ["PYTHONSAFEPATH"] = "1"  # It must import nothing from the working folder.
        forkserver.set_forkserver_preload(["distributed", "tagsprout.commands.tag"])
        with suppress(OSError):  # A deep temporary folder leaves no room for its socket's name.
            forkserver.ensure_running()
            os.environ["DASK_DISTRIBUTED__WORKER__MULTIPROCESSING_METHOD"] = "forkserver"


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


def with_windows_paths(command: Callable[..., None]) -> Callable[..., None]:
    """Expands `~` and `*`, which Windows leaves to the program. Typer would do that to every
    argument, and they are letters in some orthographies and operators in a query."""
    parameters = inspect.signature(command).parameters
    paths = [name for name in parameters if "pathlib." in str(parameters[name].annotation)]

    @wraps(command)
    def run(**given: Any) -> None:
        for name in paths if sys.platform == "win32" else ():
            if isinstance(value := given[name], list):
                given[name] = [found for path in value for found in _expanded(path)]
            elif value is not None:
                given[name] = _expanded(value, wildcards=False)[0]
        command(**given)

    return run


def _expanded(path: Path, wildcards: bool = True) -> list[Path]:
    if path.exists():
        return [path]
    name = os.path.expanduser(path)  # noqa: PTH111 (`Path` would fail on `~draft.txt`)
    matches = sorted(glob.glob(name, recursive=True)) if wildcards else []  # noqa: PTH207
    return [Path(match) for match in matches or [name]]
