"""The lexicon table: a word and its tags, main tag first, with optional weights and header."""

import difflib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

from tagsprout.core.errors import TagsproutError
from tagsprout.core.lexicon import Entry, Lexicon
from tagsprout.core.tagset import MAX_TAGS, UPOS, Tagset
from tagsprout.core.vocabulary import word_key
from tagsprout.formats.office import headings
from tagsprout.formats.office.tables import HEADER_DEPTH, Row, read_rows, report_skipped
from tagsprout.formats.wordlists.checks import PEOPLES_ROWS, RowKind, kinds_of, our_header

_NUMBER = r"(?:\d{1,30}(?:[.,]\d{1,30})?|\.\d{1,30})(?:[eE][-+]?\d{1,2})?%?"
_WEIGHT = re.compile(rf"\(?({_NUMBER})\)?[,;]?")
_WEIGHTED_TAG = re.compile(rf"(.+?)[:=(]({_NUMBER})\)?[,;]?")
_OTHER_DELIMITER = re.compile(r"(?<=\w)[,;](?=.)\s*|\s+")
_FIGURE = re.compile(r"\d+(\.\d+)?")
_LONGEST_CELL = 20_000
_NO_TAG = ("_", "?")

Weighted = list[tuple[str, float | None]]


@dataclass(frozen=True)
class _LexiconColumns:
    word: int
    tags: Sequence[int]
    weights: Sequence[int] = ()


def read_lexicon(
    path: Path,
    tagset: Tagset | None,
    encoding: str = "utf-8",
    kinds: Collection[RowKind] = PEOPLES_ROWS,
    written: Path | None = None,
    quiet: bool = False,
) -> Lexicon:
    """Read TSV, CSV or `.xlsx`. With no `tagset`, the file's own tags are taken as typed.

    Only rows of these `kinds` are read, so by default our own guesses are left out. `written` is
    what we wrote, for a table that has no checks. With `quiet`, skipped rows are not reported.
    """
    rows = _rows_of(path, encoding)
    if rows and rows[0].cells[0].startswith(("<?xml", "<lift", "\\_sh", "\\lx")):
        remedy = "If it is a LIFT or Toolbox dictionary, give it to `dictionary=`."
        raise TagsproutError("This is not a table of words and tags.", remedy, path)
    header = our_header(rows)
    if not header and "own" not in kinds:
        return Lexicon()
    layout, rows = _find_layout(rows, tagset or UPOS)
    if header:
        each = kinds_of(rows, header, _rows_of(written, "utf-8") if written else ())
        # The weights that we wrote were those of other tags.
        rows = [
            _without(row, layout.weights) if kind == "changed" and _has_counts(row, layout) else row
            for row, kind in zip(rows, each, strict=True)
            if kind in kinds
        ]
    found: dict[str, dict[str, float | None]] = {}
    skipped = []
    for row in rows:
        word, tags = _read_row(row, layout, tagset, among_entries=bool(found))
        if not tags:
            skipped.append(row)
        for tag, weight in tags:
            merged = found.setdefault(word_key(word), {})
            earlier = merged.get(tag)
            merged[tag] = earlier if weight is None else weight + (earlier or 0)
    if not found and not header:
        raise TagsproutError(
            "No word in this lexicon has a tag.",
            "Write a word, a tab and its tag on each line.",
            path,
        )
    if len({tag for tags in found.values() for tag in tags}) > MAX_TAGS:
        raise TagsproutError(
            f"There are over {MAX_TAGS:,} different tags.",
            "Check whether the word and tag columns are swapped.",
            path,
        )
    if not quiet:
        report_skipped(skipped, "a word, a tab and a known tag")
    return Lexicon({word: _entry(tags) for word, tags in found.items()})


def is_our_lexicon(path: Path, encoding: str = "utf-8") -> bool:
    with suppress(TagsproutError):
        return our_header(_rows_of(path, encoding)) is not None
    return False


def is_word_list(path: Path, encoding: str = "utf-8") -> bool:
    """Whether a table lists words with their tags. A text with a word in each row repeats some."""
    with suppress(TagsproutError):
        rows = _rows_of(path, encoding)
        if our_header(rows):
            return True
        if rows and not rows[0].columns((*headings.TEXT, *headings.SENTENCE)):
            headed = rows[0].columns(headings.WORD) and headings.tag_columns(rows[0])
            words = read_lexicon(path, None if headed else UPOS, encoding, quiet=True).entries
            ends_a_sentence = not any(map(str.isalnum, [*words][-1]))
            listed = sum(len(row.filled) > 1 for row in rows) - bool(headed)
            return len(words) >= 0.9 * listed and not ends_a_sentence
    return False


def _rows_of(path: Path, encoding: str) -> list[Row]:
    rows = read_rows(path, encoding, delimiters="\t;, ", headed=headings.TAG)
    return [row for row in rows if not row.cells[0].startswith("# ")]


def _has_counts(row: Row, layout: _LexiconColumns) -> bool:
    return all(piece.isdigit() for at in layout.weights for piece in row[at].split())


def _without(row: Row, columns: Sequence[int]) -> Row:
    return replace(row, cells=tuple(c * (at not in columns) for at, c in enumerate(row.cells)))


def _find_layout(rows: list[Row], tagset: Tagset) -> tuple[_LexiconColumns, list[Row]]:
    """The columns, and the rows without the header and any title above it."""
    first_wide = next((row for row in rows if len(row.filled) > 1), None)
    for at, row in enumerate(rows[:HEADER_DEPTH]):
        tags, word = headings.tag_columns(row), row.column(headings.WORD)
        # The word column may be headed with the language's name, but `class` may be a word.
        named = word is not None or (row is first_wide and row.filled[0] not in tags)
        others = [column for column in row.filled if column not in tags]
        if tags and others and named and not _has_tag(row, tagset, but=tags):
            layout = _LexiconColumns(
                others[0] if word is None else word, tags, row.columns(headings.WEIGHT)
            )
            above = [earlier for earlier in rows[:at] if _has_tag(earlier, tagset)]
            return layout, above + [later for later in rows[at:] if later.cells != row.cells]
    return _without_header([row for row in rows if len(row.filled) > 1], tagset), rows


def _without_header(rows: Sequence[Row], tagset: Tagset) -> _LexiconColumns:
    """The word, then its tags. Beside a column of tags, one with none is the word or a note."""
    cells = defaultdict(list)
    for row in rows:
        for column in row.filled:
            cells[column].append(re.split("[ ,;:/|]", row.cells[column])[0])
    columns = sorted(cells) or [0]
    tags = {at: sum(tagset.match(cell) is not None for cell in cells[at][:100]) for at in columns}
    if all(tags[at] <= len(cells[at][:100]) / 2 for at in columns):
        return _LexiconColumns(columns[0], columns[1:])
    word = columns[1] if tags[columns[0]] > max(tags[columns[1]], 2) else columns[0]

    def is_note(at: int) -> bool:
        return len(cells[at]) > 2 and not tags[at] and not all(map(_WEIGHT.match, cells[at]))

    return _LexiconColumns(word, [at for at in columns if at != word and not is_note(at)])


def _has_tag(row: Row, tagset: Tagset, but: Sequence[int] = ()) -> bool:
    cells = (row.cells[at] for at in row.filled[1:] if at not in but)
    return any(all(piece.rstrip(",") in tagset for piece in cell.split()) for cell in cells)


def _read_row(
    row: Row, layout: _LexiconColumns, tagset: Tagset | None, among_entries: bool
) -> tuple[str, Weighted]:
    if len(row.filled) > 1:
        word, cells = row[layout.word], [row[column] for column in layout.tags if row[column]]
    else:  # A title, a word left open, or another mark typed for the tab.
        word, *cells = _OTHER_DELIMITER.split(row.cells[row.filled[0]].strip())
        if not all(_is_meant_as_tag(cell, tagset or UPOS, among_entries) for cell in cells):
            return "", []
        if word in (tagset or UPOS) and row.filled[0] != layout.word:
            word, cells = "", [word]
    if any(len(cell) > _LONGEST_CELL for cell in cells):
        cause = f"A cell of tags is longer than the limit of {_LONGEST_CELL:,} characters."
        raise row.error(cause, "Check that the file is a lexicon.")
    tags = _read_tags(cells, row, tagset)
    if tags and (not word or re.search("[\t\n]", word)):
        raise row.error(
            "This row has a tag but no single word.",
            'Type one word in its cell. In CSV, put a word such as "," in quotation marks.',
        )
    typed = [piece for column in layout.weights for piece in row[column].split()]
    if not typed or not tags or len(tags) == 1 < len(typed):
        return word, tags
    weights = [_WEIGHT.fullmatch(piece) for piece in typed]
    if len(weights) != len(tags) or not all(weights):
        raise row.error(
            f"The weights of '{word}' are '{' '.join(typed)}', and it has {len(tags)} tag(s).",
            "Give one positive number for each tag, or leave the weights empty.",
        )
    numbers = [_number(weight[1]) for weight in weights if weight]
    return word, [(tag, number) for (tag, _), number in zip(tags, numbers, strict=True)]


def _is_meant_as_tag(typed: str, tagset: Tagset, among_entries: bool) -> bool:
    """A title may end in `noun`. Further down that is a tag, and `VREB` is a slip to report."""
    if not among_entries:
        return typed in tagset
    slip = typed.isupper() and difflib.get_close_matches(typed, tagset.names, 1, 0.7)
    return bool(tagset.match(typed) or slip)


def split_tags(cell: str, row: Row, tagset: Tagset) -> tuple[str, ...]:
    """The distinct tags that a person has typed in a cell."""
    return tuple(dict.fromkeys(tag for tag, _ in _read_tags([cell] if cell else [], row, tagset)))


def _read_tags(cells: Sequence[str], row: Row, tagset: Tagset | None) -> Weighted:
    """`NOUN VERB`, `NOUN, VERB`, `NOUN:0.8 VERB:0.2` or `NOUN 0.8 VERB 0.2`, in any cells."""
    known = tagset or Tagset()
    tags: Weighted = []
    weighted = 0  # The next number belongs to the tag at this position.
    for piece in (piece for cell in cells for piece in _pieces(cell, known)):
        weight: float | None = None
        if piece not in known:
            if piece in _NO_TAG and (tagset or piece == "_"):
                continue
            if tags and (alone := _WEIGHT.fullmatch(piece)):
                if weighted < len(tags):
                    tags[weighted] = tags[weighted][0], _number(alone[1])
                    weighted += 1
                continue
            if joined := _WEIGHTED_TAG.fullmatch(piece):
                piece, weight, weighted = joined[1], _number(joined[2]), len(tags) + 1
        tags.append((_checked(piece, tagset, row) if tagset else piece, weight))
    return tags


def _pieces(cell: str, tagset: Tagset) -> Iterator[str]:
    """Split a cell no further than its tags, which may hold spaces or be punctuation."""
    if tagset.match(cell):
        yield cell
        return
    slashes = "|[/|]" if tagset else ""
    for separator in (
        r"(?<=[\w)%$])[,;]\s+",
        r"\s+",
        rf"(?<=[^\W\d])[,;]|[,;](?=[^\W\d]){slashes}",
    ):
        parts = re.split(separator, cell)
        if len(parts) > 1:
            for part in filter(None, parts):
                if not (tagset and part in ",;" and part not in tagset):
                    yield from _pieces(part, tagset)
            return
    yield cell


def _checked(typed: str, tagset: Tagset, row: Row) -> str:
    tag = tagset.match(typed)
    if tag is None:
        shown = typed[:40]
        raise row.error(
            f"'{shown}' is not in the tagset; the nearest tag is {tagset.nearest(shown)}.",
            "Correct it, or declare your own tagset in a settings.toml and pass it with "
            "`settings=`. If it is a heading or a note, start the table with a header that names "
            "the columns 'word' and 'tags'.",
        )
    return tag


def _number(typed: str) -> float:
    value = float(typed.rstrip("%").replace(",", "."))
    return min(value / 100 if typed.endswith("%") else value, 1e30)


def _entry(tags: Mapping[str, float | None]) -> Entry:
    """A tag with no weight beside weighted ones gets what is left of 1, or else the least."""
    given = [weight for weight in tags.values() if weight is not None]
    if len(tags) == 1 or not any(given):
        return Entry(tuple(tags))
    missing = len(tags) - len(given)
    rest = (1 - sum(given)) / missing if missing and sum(given) < 1 else min(given)
    return Entry(tuple(tags), tuple(rest if weight is None else weight for weight in tags.values()))


def write_lexicon(
    stream: BinaryIO, lexicon: Lexicon, columns: Mapping[str, Iterable[str | float]] | None = None
) -> None:
    """Write unquoted TSV. Each of `columns` has a value for each entry."""
    columns = columns or {}
    stream.write(("\t".join(["word", "tags", "weights", *columns]) + "\n").encode())
    for (word, entry), *more in zip(lexicon.entries.items(), *columns.values(), strict=True):
        weights = entry.weights if entry.weights and len(entry.tags) > 1 else ()
        separator = ", " if any(" " in tag for tag in entry.tags) else " "
        row = word, separator.join(entry.tags), " ".join(f"{w:.6g}" for w in weights), *more
        stream.write(("\t".join(map(str, row)) + "\n").encode())


def write_lexicon_workbook(stream: BinaryIO, table: bytes) -> None:
    """What `write_lexicon` wrote, as `.xlsx`. Only counts and confidences become numbers."""
    from tagsprout.formats.office.workbook_writer import write_workbook

    header, *rows = (
        line.split("\t") for line in re.split("\r?\n", table.decode("utf-8-sig").rstrip("\r\n"))
    )
    figures = [at for at, name in enumerate(header) if name in ("count", "confidence")]
    typed: list[list[Any]] = rows
    for row in typed:
        for at in figures:
            if at < len(row) and _FIGURE.fullmatch(row[at]):
                row[at] = float(row[at])
    write_workbook(stream, "Lexicon", header, typed)
