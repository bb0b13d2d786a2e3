"""The command that shows how files are read, or converts them."""

import logging
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

import tagsprout
from tagsprout.cli import options
from tagsprout.cli.console import printable
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import refuse_to_overwrite
from tagsprout.formats.table import STREAM_WRITABLE

_WIDTH, _SHOWN_WORDS, _SHOWN_CATEGORIES = 96, 60, 20


@options.with_groups
def read(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE", help="Files, folders, or - for standard input."),
    ],
    to: Annotated[
        str | None,
        typer.Option(metavar="FORMAT", help=f"Convert to one of {', '.join(STREAM_WRITABLE)}."),
    ] = None,
    output: options.Output = None,
    *,
    reading: options.Reading,
    letters: options.Letters = "",
    settings: options.SettingsFile = None,
) -> None:
    """Show how files are understood, or convert them."""
    refuse_to_overwrite(output, [settings])
    chosen = tagsprout.read_settings(settings) if settings else tagsprout.Settings()
    reading, orthography = reading.following(chosen), chosen.orthography.with_letters(letters)
    file = None if str(output) == "-" else output
    if to or file:
        for each in tagsprout.convert_files(
            files, file or sys.stdout.buffer, to, reading, orthography
        ):
            if each.left_out:
                line = f"{each.name}: not read: {', '.join(each.left_out)}."
                typer.echo(printable(line), err=True)
        return
    errors: list[TagsproutError] = []
    summaries = tagsprout.read_files(files, reading, orthography, on_error=errors.append)
    shown = ["\n".join(printable(line) for line in _lines(each)) for each in summaries]
    if shown:
        print("\n\n".join(shown), flush=True)
    for error in errors[:-1]:
        logging.getLogger(__name__).error("Error: %s", error)
    if errors:
        raise errors[-1]


def _lines(summary: "tagsprout.FileSummary") -> Iterator[str]:
    from tagsprout.project.reading.summary import describe_counts

    categories = [f"{name} {count:,}" for name, count in summary.categories.items()]
    categories[_SHOWN_CATEGORIES:] = ["..."] * (len(categories) > _SHOWN_CATEGORIES)
    rows = {
        "Format": summary.format_title,
        "Used": ", ".join(f"{name} as {role}" for name, role in summary.used.items()),
        "Left out": ", ".join(summary.left_out),
        f"--{summary.option}": f"can name {', '.join(summary.choices)}"
        * (len(summary.choices) > 1),
        "Counts": describe_counts(summary.counts),
        "Categories": ", ".join(categories),
    }
    yield summary.name
    yield from (f"  {label + ':':<12}{value}" for label, value in rows.items() if value)
    for sentence in summary.sentences:
        yield ""
        if label := " ".join(filter(None, [sentence.reference, sentence.speaker])):
            yield f"  [{label}]"
        yield from (f"  {line}" for line in _interlinear(sentence))
        yield from (f"  ‘{each.text[:500]}’" for each in sentence.translations)


def _interlinear(sentence: "tagsprout.SampleSentence") -> Iterator[str]:
    """Words above their categories and glosses, wrapped together."""
    from rich.cells import cell_len

    rows = [
        row[:_SHOWN_WORDS]
        for row in (sentence.words, sentence.categories, sentence.glosses)
        if any(row)
    ]
    cut = [("...", *[""] * (len(rows) - 1))] * (len(sentence.words) > _SHOWN_WORDS)
    lines = [""] * len(rows)
    for cells in [*zip(*rows, strict=True), *cut]:
        width = max(map(cell_len, cells))
        if lines[0] and cell_len(lines[0]) + width > _WIDTH:
            yield from map(str.rstrip, lines)
            lines = [""] * len(rows)
        padded = (cell + " " * (width + 2 - cell_len(cell)) for cell in cells)
        lines = [line + cell for line, cell in zip(lines, padded, strict=True)]
    yield from map(str.rstrip, lines)
