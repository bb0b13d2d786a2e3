"""Finds the user's files, and opens each with the reader for its format."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

from tagsprout.core.document import Document, Passage, Prose
from tagsprout.core.errors import TagsproutError, as_known
from tagsprout.core.files import MANIFEST, Files, as_paths
from tagsprout.core.settings import Settings
from tagsprout.formats.cldf import read_dataset, without_other_tables
from tagsprout.formats.decoding import name_of, read_blocks, stream_text
from tagsprout.formats.passages import cut_passages
from tagsprout.formats.recognition import refuse_other_kinds
from tagsprout.formats.table import EXTENSIONS, LINES, READABLE, TEXT, Format, format_of, suffix_of

log = logging.getLogger(__name__)

# What a thread is handed: a passage of a plain file, or the whole of another.
Portion: TypeAlias = Passage | Prose | Document
_VERSES = 41_899  # Every file of the eBible corpus has a line for each.
_LARGEST = 30_000_000  # Bytes, which no Bible passes.


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None  # By default each file's extension decides.
    encoding: str = "utf-8"
    column: str | None = None  # CoNLL-U's "upos" or "xpos", or a spreadsheet's column.
    tier: str | None = None  # ELAN's tier, or Toolbox's marker.

    def __post_init__(self) -> None:
        if self.format is None or self.format in READABLE:
            return
        name = self.format.lower()
        called = next((f for f in READABLE.values() if name in (f.name, f.title.lower())), None)
        if called is None:
            remedy = f"Give `format=` one of {', '.join(READABLE)}."
            raise TagsproutError(f"There is no format called {self.format!r}.", remedy)
        object.__setattr__(self, "format", called.name)

    def for_format(self, format: Format, **more: str) -> dict[str, Any]:
        """The keyword arguments of that format's functions."""
        return {
            name: value for name, value in (vars(self) | more).items() if name in format.options
        }

    def following(self, settings: Settings) -> "ReadOptions":
        """With no column given, tags are read from the one that the settings put them in."""
        moved = self.column is None and settings.column == "xpos"
        return replace(self, column="xpos") if moved else self


def find_files(paths: Files) -> list[Path]:
    """The files named, and those in the folders named that have an extension that we read."""
    files: list[Path] = []
    for path in as_paths(paths):
        if str(path) != "-" and not path.exists():
            raise TagsproutError("There is no such file or folder.", "Check the path.", path)
        if str(path) != "-" and path.is_dir():
            files += _texts_in(path)
        else:
            files += dataset.texts() if (dataset := read_dataset(path)) else [path]
    if not files:
        raise TagsproutError("No text is given.", "Name a file, a folder, or - for standard input.")
    return files


def _texts_in(folder: Path) -> list[Path]:
    found = []
    for parent, subfolders, names in os.walk(folder):
        if MANIFEST in names:
            names = subfolders[:] = []
        subfolders[:] = [name for name in subfolders if not name.startswith((".", "__MACOSX"))]
        found += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    found = without_other_tables(sorted(found, key=lambda path: path.parts))
    texts = [path for path in found if format_of(path)] or [p for p in found if not p.suffix]
    if not texts:
        remedy = f"Name the files themselves, or end their names in one of {' '.join(EXTENSIONS)}."
        raise TagsproutError("This folder has no texts that we recognise.", remedy, folder)
    if left := sorted(set(found) - set(texts)):
        some = ", ".join(path.name for path in left[:3]) + ", ..." * (len(left) > 3)
        log.info("%s: left out %d of an unknown kind: %s", folder, len(left), some)
    return texts


def open_sources(
    files: Iterable[Path], options: ReadOptions, letters: str, limited: bool, copies: int = 1
) -> Iterator[Portion]:
    """Plain files come in passages, and need no size limit unless they are to be kept."""
    for path in files:
        format = READABLE[options.format] if options.format else format_of(path) or TEXT
        guests = [] if options.format else _guests(format.name, suffix_of(path))
        if format.streamed or guests:
            blocks = stream_text(path, options.encoding, limited)
            head = next(blocks)
            format = _evident_format(head, path, guests, format) if guests else format
        if format.streamed:
            yield from cut_passages(chain([head], blocks), name_of(path), format, copies)
        elif format.read:
            yield format.read(path, **options.for_format(format, letters=letters))


@lru_cache
def _guests(usual: str, suffix: str) -> list[Format]:
    """The other formats that a file of this name may be in, the surest first.

    Tagged text is often saved as .txt or piped in, and would make nonsense as raw text.
    """
    found = [f for f in READABLE.values() if usual == TEXT.name or suffix in f.borrowed]
    # A format that is read whole declares itself, so it goes before those that we infer.
    return sorted(found, key=lambda format: format.streamed)


def has_verse_lines(path: Path) -> bool:
    """The opening of a whole Bible looks like any text, so this looks at all of the file."""
    if not path.is_file() or not _VERSES < path.stat().st_size < _LARGEST:
        return False
    lines = size = 0
    for block in read_blocks(path, limited=False):
        lines, size = lines + block.count(b"\n"), size + len(block)
        if re.search(rb"\n<range>\r?\n", block):
            return True
        if lines > _VERSES or size > _LARGEST:
            return False
    return lines == _VERSES


def _evident_format(head: str, path: Path, guests: list[Format], usual: Format) -> Format:
    name = name_of(path)
    for format in guests:
        if format.recognise and format.recognise(head):
            if str(path) == "-" and not format.streamed:
                remedy = f"Give `format=` {format.name}."
                raise TagsproutError(f"This is in the {format.title} format.", remedy, name)
            if format.streamed and usual is TEXT:
                known = as_known(name)
                log.info("%s: read as %s. For raw text, give `format=text`.", known, format.name)
            return format
    refuse_other_kinds(head, name)
    is_long = 4 * len(head) > _VERSES  # A character has four bytes at most.
    return LINES if usual is TEXT and is_long and has_verse_lines(path) else usual
