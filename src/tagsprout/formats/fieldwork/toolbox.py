"""Toolbox's and Shoebox's interlinear texts."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from pathlib import Path

from tagsprout.core.annotations import Morpheme, Translation
from tagsprout.core.document import Document, Prose
from tagsprout.core.errors import TagsproutError
from tagsprout.formats.decoding import Original, read_bytes
from tagsprout.formats.fieldwork.interlinear import (
    BOUNDARIES,
    Transcript,
    Utterance,
    Word,
    join_morphs,
    stated,
    stem_category,
)
from tagsprout.formats.fieldwork.markers import MarkerField, first_used, list_markers, read_fields

OUR_MARKER = "tsp"
_TEXT = ("tx", "t", "txt", "text", "trs", "wd", "w")
_ROLES = {
    "morphemes": ("mb", "m", "mph", "mo", "mr"),
    "glosses": ("ge", "g", "gl", "gls", "gn", "gr"),
    "categories": ("ps", "p", "pos"),
    "translation": ("ft", "f", "fte", "tf", "e", "fe", "fn", "ftn", "tr"),
    "ours": (OUR_MARKER,),
}
_RECORDS = ("ref", "rf", "id", "name")
_CELL = re.compile(r"[^ \t\r\n\u00a0]+")

Width = Callable[[str], int]
# Toolbox pads columns by UTF-8 bytes. Shoebox counts characters, and a person what they see.
WIDTHS: tuple[Width, ...] = (
    lambda text: len(text.encode()),
    len,
    lambda text: sum(not unicodedata.combining(character) for character in text),
)


@dataclass
class Bundle:
    """A line of text, and the lines aligned under it by their role."""

    text: MarkerField
    lines: dict[str, MarkerField] = field(default_factory=dict)


@dataclass
class _Record:
    bundles: list[Bundle] = field(default_factory=list)
    translation: str = ""


def read_toolbox(
    path: Path, encoding: str = "utf-8", tier: str | None = None, letters: str = ""
) -> Prose | Document:
    """Each `\\ref` is a sentence. `tier` is the marker of the text, if it is not a usual one."""
    records = records_of(Original.of(read_bytes(path), encoding, path), tier)
    utterances = [utterance_of(record) for record in records]
    divided = any(word.category or word.gloss for each in utterances for word in each.words)
    return Transcript.of(utterances).read(path, "toolbox", letters, divided)


def _text_marker(fields: Sequence[MarkerField], tier: str | None, path: Path) -> str:
    """Where there are several lines of text, the one that the morphemes stand under."""
    analysed = {a.marker for a, b in pairwise(fields) if b.marker in _ROLES["morphemes"]}
    usual = sorted(_TEXT, key=lambda marker: marker not in analysed)
    marker = first_used([tier.lstrip("\\")] if tier else usual, fields)
    if marker is None and first_used(["lx"], fields):
        raise TagsproutError("This is a dictionary, not a text.", "Give it to `dictionary=`.", path)
    if marker is None:
        raise TagsproutError(
            f"No line of text has the marker \\{tier or 'tx'}. The markers are "
            f"{list_markers(fields)}.",
            "Name the text's marker with `tier=`.",
            path,
        )
    return marker


def records_of(original: Original, tier: str | None) -> list[_Record]:
    fields = read_fields(original)
    text = _text_marker(fields, tier, original.path)
    roles = {first_used(markers, fields): role for role, markers in _ROLES.items()}
    # With nothing to show where a sentence ends, each line of text is one.
    by_line = "translation" not in roles.values() and not first_used(("ref", "rf"), fields)
    records = [_Record()]
    bundle = None  # The one that aligned lines now belong to.
    translated = False  # Whether a translation has come since the last line of text.
    for line in fields:
        record, role = records[-1], roles.get(line.marker)
        if line.marker == text:
            if by_line or translated:
                records.append(record := _Record())
            record.bundles.append(bundle := Bundle(line))
            translated = False
        elif line.marker in _RECORDS:
            records.append(_Record())
            bundle, translated = None, False
        elif line.marker in _TEXT:
            bundle = None
        elif role == "translation":
            record.translation += f" {line.value}"
            translated = bool(record.bundles)
        elif role and bundle:
            bundle.lines.setdefault(role, line)
    return [record for record in records if record.bundles]


def utterance_of(record: _Record) -> Utterance:
    words = [word for bundle in record.bundles for word in _words(bundle)]
    return Utterance(
        " ".join(word.form for word in words), words, [Translation(record.translation)]
    )


def _words(bundle: Bundle) -> list[Word]:
    forms = _CELL.findall(bundle.text.value)
    values = {role: line.value for role, line in bundle.lines.items()}
    morphemes = _align(bundle.text.value, values.get("morphemes", ""))

    def by_word(role: str) -> list[list[str]]:
        cells = _CELL.findall(values.get(role, ""))
        if cells and len(cells) == sum(map(len, morphemes)):
            return _deal(cells, [len(group) for group in morphemes])
        return _align(bundle.text.value, values.get(role, ""))

    ours = _CELL.findall(values.get("ours", ""))
    ours = ours if len(ours) == len(forms) else [""] * len(forms)
    columns = zip(forms, morphemes, by_word("categories"), by_word("glosses"), ours, strict=True)
    return [
        Word(
            form, _category(parts, categories) or stated(tag), join_morphs(glosses), "".join(parts)
        )
        for form, parts, categories, glosses, tag in columns
    ]


def _category(parts: list[str], categories: list[str]) -> str:
    if len(parts) == len(categories) == 1:  # `dog-s` over `n-sfx`
        pieces = re.split("[-=]", parts[0]), re.split("[-=]", categories[0])
        if len(pieces[0]) == len(pieces[1]) and all(pieces[0]):
            parts, categories = pieces
    if len(parts) != len(categories):
        parts = [""] * len(categories)
    return stem_category([Morpheme(a, "", b) for a, b in zip(parts, categories, strict=True)])


def _align(text: str, line: str) -> list[list[str]]:
    """The cells of `line` under each word of `text`. Where that is not clear, there are none."""
    forms, cells = _CELL.findall(text), _CELL.findall(line)
    spoken = [any(map(str.isalnum, form)) for form in forms]
    partial = None
    for width in WIDTHS if cells else ():
        sizes = column_sizes(cell_starts(text, width), cell_starts(line, width))
        if sizes and all(size or not word for size, word in zip(sizes, spoken, strict=True)):
            return _deal(cells, sizes)
        partial = partial or sizes
    groups = _hyphenated(cells)
    if len(groups) == len(forms):
        return _deal(cells, groups)
    if len(groups) == sum(spoken):
        remaining = iter(groups)
        return _deal(cells, [next(remaining) if word else 0 for word in spoken])
    return _deal(cells, partial or [0] * len(forms))


def cell_starts(line: str, width: Width) -> list[int]:
    pieces = re.split(f"({_CELL.pattern})", line)
    return list(accumulate(map(width, pieces)))[:-1:2]


def column_sizes(columns: list[int], cells: list[int]) -> list[int] | None:
    """How many cells each column has, if every column's first cell starts exactly with it."""
    sizes = [0] * len(columns)
    for start in cells:
        column = bisect_right(columns, start) - 1
        if column < 0 or (not sizes[column] and columns[column] != start):
            return None
        sizes[column] += 1
    return sizes


def _hyphenated(cells: Sequence[str]) -> list[int]:
    """The sizes of the runs of cells that hyphens join into words."""
    sizes: list[int] = []
    for at, cell in enumerate(cells):
        if at and (cell.startswith(BOUNDARIES) or cells[at - 1].endswith(BOUNDARIES)):
            sizes[-1] += 1
        else:
            sizes.append(1)
    return sizes


def _deal(cells: list[str], sizes: Sequence[int]) -> list[list[str]]:
    return [cells[end - size : end] for size, end in zip(sizes, accumulate(sizes), strict=True)]
