"""Finds the user's files, and opens each with the reader for its format."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TypeAlias

from tagsprout.core.document import Document, Passage, Prose
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import Files, as_paths
from tagsprout.core.settings import Settings
from tagsprout.formats.decoding import name_of, stream_text
from tagsprout.formats.passages import PLAIN_FORMATS, cut_passages

log = logging.getLogger(__name__)

Source: TypeAlias = Passage | Prose | Document

EXTENSIONS = {
    "text": (".txt", ".text"),
    "tokens": (".tok", ".tokens"),
    "slash": (".pos", ".slash"),
    "vertical": (".vert", ".vrt"),
    "conllu": (".conllu", ".conll"),
    "flex": (".flextext",),
    "elan": (".eaf",),
    "toolbox": (".db", ".sfm", ".tbt"),
    "docx": (".docx",),
    "spreadsheet": (".xlsx", ".csv", ".tsv"),
}
_FORMATS = {suffix: format for format, suffixes in EXTENSIONS.items() for suffix in suffixes}
_PROJECT_MARKER = "tagsprout.json"
_HEAD_LENGTH = 20_000
_TAG = r"[A-Z.,:_][!-.0-`{-~]{0,19}"  # Printable ASCII, with no small letter and no slash.
_ANY_TAG = r"[!-.0-~]{1,20}"


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None  # By default each file's extension decides.
    encoding: str = "utf-8"
    column: str | None = None  # CoNLL-U's "upos" or "xpos", or a spreadsheet's column.
    tier: str | None = None  # ELAN's tier, or Toolbox's marker.

    def __post_init__(self) -> None:
        if self.format is not None and self.format not in EXTENSIONS:
            remedy = f"Give --format one of {', '.join(EXTENSIONS)}."
            raise TagsproutError(f"There is no format called {self.format!r}.", remedy)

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
        files.extend(_texts_in(path) if str(path) != "-" and path.is_dir() else [path])
    if not files:
        raise TagsproutError("No text is given.", "Name a file, a folder, or - for standard input.")
    return files


def _texts_in(folder: Path) -> list[Path]:
    found = []
    for parent, subfolders, names in os.walk(folder):
        if _PROJECT_MARKER in names:
            names = subfolders[:] = []
        subfolders[:] = [name for name in subfolders if not name.startswith((".", "__MACOSX"))]
        found += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    found.sort(key=lambda path: path.parts)
    texts = [path for path in found if format_of(path)] or [p for p in found if not p.suffix]
    if not texts:
        remedy = f"Name the files themselves, or end their names in one of {' '.join(_FORMATS)}."
        raise TagsproutError("This folder has no texts that we recognise.", remedy, folder)
    if left := sorted(set(found) - set(texts)):
        some = ", ".join(path.name for path in left[:3]) + ", ..." * (len(left) > 3)
        log.info("%s: left out %d of an unknown kind: %s", folder, len(left), some)
    return texts


def format_of(path: Path) -> str | None:
    return _FORMATS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def open_sources(
    files: Iterable[Path], options: ReadOptions, letters: str, limited: bool, copies: int = 1
) -> Iterator[Source]:
    """Plain files come in passages, and need no size limit unless they are to be kept."""
    for path in files:
        format = options.format or format_of(path) or "text"
        if format not in PLAIN_FORMATS:
            yield _read_whole(path, format, options, letters)
            continue
        blocks = stream_text(path, options.encoding, limited)
        head = next(blocks)
        if format == "text" and options.format is None:
            format = _evident_format(head, path)
        if format in PLAIN_FORMATS:
            yield from cut_passages(chain([head], blocks), name_of(path), format, copies)
        else:
            yield _read_whole(path, format, options, letters)


def _evident_format(head: str, path: Path) -> str:
    """Tagged text is often saved as .txt or piped in, and would make nonsense as raw text."""
    name, start = name_of(path), head[:_HEAD_LENGTH]
    if start.startswith(("{\\rtf", "%PDF-")):
        raise TagsproutError("This is not plain text.", "Save it as .txt or .docx.", name)
    if start.lstrip().startswith("\\_sh"):
        if str(path) == "-":
            raise TagsproutError("This is a Toolbox file.", "Give --format toolbox.", name)
        return "toolbox"
    whole = slice(None if len(head) <= _HEAD_LENGTH else -1)  # The last one may be cut short.
    tokens, lines = start.split()[whole], list(filter(str.strip, start.split("\n")))[whole]
    if re.search(r"(?m)^1(\t[^\t\n]+){9}$", start):
        format = "conllu"
    elif _all_tagged(tokens, ".+/TAG", 2):
        format = "slash"
    elif _all_tagged([line for line in lines if not line.startswith("<")], r"\S+\tTAG(\t\S*)*", 5):
        format = "vertical"
    elif start.lstrip().startswith(("<?xml", "<lift")):
        remedy = "Give a LIFT file to --dictionary, and others with --format flex, elan or text."
        raise TagsproutError("This is XML, not plain text.", remedy, name)
    else:
        return "text"
    log.info("%s: read as %s. For raw text, give --format text.", name, format)
    return format


def _all_tagged(items: list[str], pattern: str, fewest: int) -> bool:
    """Nearly all, so that one slip gets the reader's message, and not a reading as raw text."""

    def tags(shape: str) -> list[str]:
        item_with_tag = re.compile(pattern.replace("TAG", f"({shape})"))
        return [found[1] for item in items if (found := item_with_tag.fullmatch(item.strip()))]

    enough = max(fewest, 0.9 * len(items) - 1)
    # Small letters may be a gloss or the end of an address, but those seldom recur as tags do.
    any_case = tags(_ANY_TAG)
    return len(tags(_TAG)) >= enough or len(any_case) >= max(enough, 4 * len(set(any_case)))


def _read_whole(path: Path, format: str, options: ReadOptions, letters: str) -> Prose | Document:
    from tagsprout.formats.fieldwork import elan, flex, toolbox
    from tagsprout.formats.office import docx, spreadsheets

    match format:
        case "flex":
            return flex.read_flex(path, letters)
        case "elan":
            return elan.read_elan(path, options.tier, letters)
        case "toolbox":
            return toolbox.read_toolbox(path, options.encoding, options.tier, letters)
        case "docx":
            return docx.read_docx(path)
    column = None if options.column in ("upos", "xpos") else options.column
    return spreadsheets.read_sheet(path, options.encoding, column, letters)
