"""Where a command's results and progress go."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tagsprout.core.errors import TagsproutError, argument
from tagsprout.core.progress import Progress, silent

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Without the characters that would break a line, or command the terminal."""
    return _CONTROL.sub(" ", text)


def check_outputs(output: Path | None, second: Path | None, inputs: Sequence[Path | None]) -> None:
    """Stop if `-o` and a second output would overwrite an input, or one another."""
    if second and second.resolve() == (output or Path("-")).resolve():
        raise TagsproutError("Two outputs would go to one place.", "Give two files.", second)
    for path in (output, second):
        check_output(path, inputs)


def check_output(output: Path | None, inputs: Sequence[Path | None]) -> None:
    """Stop if an output would overwrite an input, or a person's corrections."""
    if output is not None:
        from tagsprout.project.returns.overwriting import guard_output

        guard_output(output, inputs)


@contextmanager
def open_output(path: Path | None) -> Iterator[BinaryIO]:
    """The file given to `-o`, or standard output."""
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        from tagsprout.formats.decoding import write_file
        from tagsprout.project.returns.ledger import Ledger

        Ledger().hand_over(path)
        with write_file(path) as file:
            yield file


def refuse_binary_on_screen(to: str | None, output: Path | None) -> None:
    if to == "xlsx" and str(output or "-") == "-" and sys.stdout.isatty():
        raise TagsproutError("A spreadsheet cannot be shown here.", "Name a file with -o.")


def write_output(path: Path | None, text: str) -> None:
    with open_output(path) as stream:
        stream.write(text.encode())


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, if a person is watching it."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import console, markup, progress

    with progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda step, done: bar.update(task, description=markup.escape(step), completed=done)


def announce_project(path: Path) -> None:
    print(
        f"Wrote tagged.conllu, tagger.sprout, lexicon.tsv and report.html in {path}.\n"
        f"Open {path / 'report.html'} in a browser, and improve the tags with"
        f" `tagsprout annotate {argument(path)}`.",
        file=sys.stderr,
    )
