"""Toolbox's and Shoebox's interlinear texts."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from pathlib import Path

from tagsprout.core.annotations import Coverage, Morpheme, Translation, counted
from tagsprout.core.document import Document, Prose
from tagsprout.core.errors import UnclearPartError
from tagsprout.formats.decoding import Original, read_bytes
from tagsprout.formats.fieldwork.interlinear import Transcript, Utterance
from tagsprout.formats.fieldwork.markers import MarkerField, first_used, list_markers, read_fields
from tagsprout.formats.languages import translation_language
from tagsprout.formats.recognition import dictionary_error
from tagsprout.formats.words import (
    Word,
    hyphenated,
    join_morphs,
    split_morphemes,
    squeeze,
    stated,
    stem_category,
)

OUR_MARKER = "tsp"
_TEXT = ("tx", "t", "txt", "text", "trs", "wd", "w", "gla", "utterance", "transcription")
_ALIGNED = {
    "morphemes": ("mb", "m", "mph", "mo", "mr", "morph"),
    "gloss": ("ge", "g", "gl", "gls", "gloss", "gn", "gr", "glb", "mgl"),
    "category": ("ps", "p", "pos"),
    "ours": (OUR_MARKER,),
}
_OF_RECORD = {
    "translation": ("ft", "f", "fte", "tf", "e", "fe", "fn", "ftn", "tr", "l", "glft"),
    "speaker": ("elanparticipant", "speaker", "spk", "sp"),
    "start": ("elanbegin",),
    "end": ("elanend",),
}
_FURTHER_TRANSLATION = re.compile("ft[a-z]{0,3}|tf[a-z]")
_REFERENCES, _TITLES = ("ref", "rf"), ("id", "name")
_CLOCK = re.compile(r"(?:(?:(\d{1,3}):)?(\d\d?):)?(\d{1,7}(?:\.\d{1,9})?)")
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

    @cached_property
    def cells(self) -> dict[str, list[list[str]]]:
        return _cells_by_word(self)


@dataclass
class _Record:
    bundles: list[Bundle] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)  # By role.
    translations: dict[str, Translation] = field(default_factory=dict)  # By marker.
    lines: list[tuple[MarkerField, str]] = field(default_factory=list)  # With their roles, if read.


def read_toolbox(
    path: Path, encoding: str = "utf-8", tier: str | None = None, letters: str = ""
) -> Prose | Document:
    """Each `\\ref` is a sentence. `tier` is the marker of the text, if it is not a usual one."""
    records = records_of(Original.of(read_bytes(path), encoding, path), tier)
    utterances = [utterance_of(record) for record in records]
    divided = any(
        word.category or word.gloss or word.morphemes or word.our_tag
        for each in utterances
        for word in each.words
    )
    return Transcript.of(utterances).read(path, "toolbox", letters, divided, _coverage(records))


def _coverage(records: Sequence[_Record]) -> Coverage:
    lines = [
        (f"\\{line.marker}", role) for each in records for line, role in each.lines if line.value
    ]
    used = {marker: role for marker, role in lines if role}
    unread = Counter(marker for marker, role in lines if not role and not marker.startswith("\\_"))
    left_out = [counted(n, "line", f"of {m}") if m in used else m for m, n in unread.items()]
    unaligned = sum(
        bool(_CELL.search(line.value)) and not any(bundle.cells[role])
        for record in records
        for bundle in record.bundles
        for role, line in bundle.lines.items()
        if role != "ours"
    )
    if unaligned:
        left_out.append(
            counted(unaligned, "line", "of analysis that cannot be aligned with the words")
        )
    return Coverage(
        used,
        tuple(left_out),
        tuple(dict.fromkeys(marker for marker, _ in lines if not marker.startswith("\\_"))),
    )


def _text_marker(fields: Sequence[MarkerField], tier: str | None, path: Path) -> str:
    """Where there are several lines of text, the one that the morphemes stand under."""
    analysed = {a.name for a, b in pairwise(fields) if b.name in _ALIGNED["morphemes"]}
    usual = sorted(_TEXT, key=lambda marker: marker not in analysed)
    marker = first_used([tier.lstrip("\\"), tier.lstrip("\\").lower()] if tier else usual, fields)
    if marker is None and first_used(["lx"], fields):
        raise dictionary_error(path)
    if marker is None:
        raise UnclearPartError(
            f"No line of text has the marker \\{tier or 'tx'}. The markers are "
            f"{list_markers(fields)}.",
            "Name the text's marker with `tier=`, or give `format=text` if this is prose.",
            path,
        ).offering("tier", list_markers(fields).split())
    return marker


def records_of(original: Original, tier: str | None) -> list[_Record]:
    fields = read_fields(original)
    text = _text_marker(fields, tier, original.path)
    roles = _roles(fields, text)
    referenced = first_used(_REFERENCES, fields)
    # With nothing to show where a sentence ends, each line of text is one.
    by_line = "translation" not in roles.values() and not referenced
    records = [_Record()]
    bundle = None  # The one that aligned lines now belong to.
    translated = False  # Whether a translation has come since the last line of text.
    for line, after in zip(fields, [*fields[1:], None], strict=True):
        role = roles.get(line.marker.lower(), "")
        next_role = roles.get(after.marker.lower(), "") if after else ""
        if (
            line.name == "id"
            and bundle
            and not translated
            and _is_aligned(line, role, bundle, next_role)
        ):
            role = ""
        starts = role in ("reference", "title") or (role == "text" and (by_line or translated))
        if starts and (
            records[-1].bundles or (role == "reference" and "reference" in records[-1].values)
        ):
            records.append(_Record())
            bundle, translated = None, False
        record = records[-1]
        if role == "text":
            record.bundles.append(bundle := Bundle(line))
            translated = False
        elif role == "translation":
            earlier = record.translations.get(line.marker, Translation(""))
            record.translations[line.marker] = Translation(
                f"{earlier.text} {line.value}",
                line.language or translation_language(line.name) or "",
            )
            translated = bool(record.bundles)
        elif role in _ALIGNED:
            role = role if bundle and bundle.lines.setdefault(role, line) is line else ""
        elif role:
            record.values.setdefault(role, squeeze(line.value))
        elif line.name in _TEXT:
            bundle = None
        record.lines.append((line, role))
    return records


def _roles(fields: Sequence[MarkerField], text: str) -> dict[str, str]:
    """By marker, in lower case. `\\id` numbers the sentences of a file that has no `\\ref`."""
    roles = {}
    has_references = first_used(_REFERENCES, fields)
    texts = sum(line.marker == text for line in fields)
    numbered = not has_references and sum(line.name == "id" for line in fields) > max(texts / 4, 1)
    for line in {line.marker: line for line in fields}.values():
        if line.name in _REFERENCES or (numbered and line.name == "id"):
            roles[line.marker.lower()] = "reference"
        elif line.name in _TITLES:
            roles[line.marker.lower()] = "title"
        elif _FURTHER_TRANSLATION.fullmatch(line.name) or translation_language(line.name):
            roles[line.marker.lower()] = "translation"
    for role, markers in (_ALIGNED | _OF_RECORD).items():
        if marker := first_used(markers, fields):
            roles[marker.lower()] = role
    return roles | {text.lower(): "text"}


def _is_aligned(line: MarkerField, role: str, bundle: Bundle, next_role: str) -> bool:
    """Whether an `\\id` line gives the morphemes' numbers in the lexicon, and starts no record."""
    cells, morphemes = _CELL.findall(line.value), bundle.lines.get("morphemes", bundle.text)
    numbers = len(cells) == len(_CELL.findall(morphemes.value)) > 1 and not re.search(
        r"[^\W\d]", line.value
    )
    return numbers or next_role in _ALIGNED or (role, next_role) == ("title", "translation")


def utterance_of(record: _Record) -> Utterance:
    words = [word for bundle in record.bundles for word in _words(bundle)]
    start, end = (_milliseconds(record.values.get(role, "")) for role in ("start", "end"))
    return Utterance(
        " ".join(word.form for word in words),
        words,
        list(record.translations.values()),
        record.values.get("reference", ""),
        record.values.get("speaker", ""),
        None if start is None or end is None else (start, end),
        record.values.get("title"),
    )


def _milliseconds(clock: str) -> int | None:
    """ELAN writes seconds, or hours, minutes and seconds."""
    if not (found := _CLOCK.fullmatch(clock)):
        return None
    hours, minutes, seconds = map(float, found.groups("0"))
    return round(1000 * (3600 * hours + 60 * minutes + seconds))


def _cells_by_word(bundle: Bundle) -> dict[str, list[list[str]]]:
    """For each role, the cells under each word."""
    values = {role: bundle.lines[role].value if role in bundle.lines else "" for role in _ALIGNED}
    morphemes = _align(bundle.text.value, values["morphemes"])
    found = {"morphemes": morphemes}
    for role in ("gloss", "category"):
        cells = _CELL.findall(values[role])
        if cells and len(cells) == sum(map(len, morphemes)):
            found[role] = _deal(cells, [len(group) for group in morphemes])
        else:
            found[role] = _align(bundle.text.value, values[role])
    return found


def _words(bundle: Bundle) -> list[Word]:
    forms = _CELL.findall(bundle.text.value)
    ours = _CELL.findall(bundle.lines["ours"].value) if "ours" in bundle.lines else []
    ours = ours if len(ours) == len(forms) else [""] * len(forms)
    columns = (map(tuple, cells) for cells in bundle.cells.values())
    return list(map(_word, forms, *columns, ours))


@lru_cache(1 << 14)
def _word(
    form: str, parts: Sequence[str], glosses: Sequence[str], categories: Sequence[str], ours: str
) -> Word:
    rows = [row if len(row) == len(parts) else [""] * len(parts) for row in (glosses, categories)]
    morphs = [each for cells in zip(parts, *rows, strict=True) for each in split_morphemes(*cells)]
    if len(parts) == len(categories):
        category = stem_category(morphs)
    else:
        category = stem_category([Morpheme("", "", each) for each in categories])
    return Word.of(form, morphs, category or stated(ours), join_morphs(glosses))._replace(
        our_tag=ours
    )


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
    groups = hyphenated(cells)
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


def _deal(cells: list[str], sizes: Sequence[int]) -> list[list[str]]:
    return [cells[end - size : end] for size, end in zip(sizes, accumulate(sizes), strict=True)]
