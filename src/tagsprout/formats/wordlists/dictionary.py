"""Found dictionaries: LIFT, Toolbox, and tables of headwords with their categories."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import MAX_TAGS
from tagsprout.core.vocabulary import word_key
from tagsprout.formats.category_names import is_known_category
from tagsprout.formats.decoding import Original, read_bytes
from tagsprout.formats.fieldwork.interlinear import squeeze, stated
from tagsprout.formats.fieldwork.markers import MarkerField, first_used, list_markers, read_fields
from tagsprout.formats.office import headings
from tagsprout.formats.office.tables import HEADER_DEPTH, Row, is_workbook, read_rows
from tagsprout.formats.xmltree import Element, decode_xml, elements

_FORM_MARKERS = ("lc", "a", "va")  # Citation form, allomorph and variant.
_AFFIX_KINDS = {"prefix": "prefix", "pfx": "prefix", "suffix": "suffix", "sfx": "suffix"}


class Headword(NamedTuple):
    """One form and one category of an entry. The form has no hyphens: `kind` says what it is."""

    form: str
    category: str  # As the dictionary names it. Empty where it gives none.
    kind: str = "word"  # Or "prefix", "suffix", "clitic".


@dataclass(frozen=True)
class Dictionary:
    name: str
    headwords: tuple[Headword, ...]


def read_dictionary(path: Path, encoding: str = "utf-8") -> Dictionary:
    """`.xlsx` is known by its extension, Toolbox by its markers, and LIFT by either."""
    if path.name.lower().removesuffix(".gz").endswith((".lift", ".xml")):
        headwords = list(_from_lift(decode_xml(read_bytes(path), path)))
    else:
        headwords = _with_bound_stems(_from_content(path, encoding))
    kept = tuple(headword for headword in headwords if headword.form)
    categories = {headword.category for headword in kept} - {""}
    if not categories:
        raise TagsproutError(
            "No headword in this dictionary has a category.",
            "A table needs a column of headwords and a column of parts of speech.",
            path,
        )
    if len(categories) > MAX_TAGS:
        raise TagsproutError(
            f"There are {len(categories):,} different categories, and the limit is {MAX_TAGS:,}.",
            "Head the columns 'headword' and 'category', in case they are swapped.",
            path,
        )
    return Dictionary(path.name, kept)


def _from_content(path: Path, encoding: str) -> Iterator[Headword]:
    if not is_workbook(path):
        original = Original.of(read_bytes(path), encoding, path)
        if re.match(rb"\s*\\\w", original.utf8):
            return _from_toolbox(read_fields(original), path)
        if re.match(rb"\s*<(\?xml|lift)", original.utf8):
            return _from_lift(original)
    return _from_table(read_rows(path, encoding, delimiters="\t;, ", headed=headings.TAG))


def _entry(forms: Sequence[str], categories: Sequence[str], kind: str = "") -> Iterator[Headword]:
    """Each form with each category. Without a `kind`, hyphens and the category show it."""
    for typed in dict.fromkeys(map(squeeze, forms)):
        for category in dict.fromkeys(filter(None, map(stated, categories))) or [""]:
            form = re.sub(r"(?<=.)[₀-₉]+$|^\*(?=\w)", "", typed)
            bare = form.strip("-=") or form
            shown = "suffix" if form.startswith("-") else "prefix" if form.endswith("-") else "word"
            shown = "word" if bare == form else "clitic" if "=" in form else shown
            named = _AFFIX_KINDS.get(category.casefold().rstrip("."))
            yield Headword(word_key(bare), category, kind or named or shown)


def _with_bound_stems(headwords: Iterable[Headword]) -> list[Headword]:
    """Where most verbs have a hyphen, they are stems. Where few do, those are verbal affixes."""
    found = list(headwords)
    sizes = Counter(each.category for each in found)
    hyphenated = Counter(each.category for each in found if each.kind in ("prefix", "suffix"))
    stems = {c for c, n in hyphenated.items() if 2 * n > sizes[c] and is_known_category(c)}
    return [each._replace(kind="word") if each.category in stems else each for each in found]


def _from_lift(original: Original) -> Iterator[Headword]:
    for entry in elements(original, "lift", {"entry"}, "a LIFT dictionary"):
        holders = [c for c in entry.children() if c.name in ("lexical-unit", "citation", "variant")]
        forms = [text.text for holder in holders for text in holder.children("form", "text")]
        traits = [t.get("value") for t in entry.children("trait") if t.get("name") == "morph-type"]
        kind = next(iter(traits), "")
        if entry.get("dateDeleted") or (kind.endswith("fix") and kind not in _AFFIX_KINDS):
            continue
        kind = "clitic" if "clitic" in kind else _AFFIX_KINDS.get(kind, "word" if kind else "")
        yield from _entry(forms, list(_sense_categories(entry)), kind)


def _sense_categories(holder: Element) -> Iterator[str]:
    for child in holder.children():
        if child.name == "grammatical-info":
            yield child.get("value")
        elif child.name in ("sense", "subsense"):
            yield from _sense_categories(child)


def _from_toolbox(fields: Sequence[MarkerField], path: Path) -> Iterator[Headword]:
    """Multi-Dictionary Formatter's markers. A subentry, `\\se`, is a headword of its own."""
    head = first_used(("lx", "lex", "le", "hw", "w"), fields)
    category = first_used(("ps", "pos", "p", "pn"), fields)
    if head is None or category is None:
        raise TagsproutError(
            f"A Toolbox dictionary needs \\lx and \\ps lines, and has {list_markers(fields)}.",
            "If it is a text, give it as a text. Otherwise rename its markers.",
            path,
        )
    forms: list[str] = []
    categories: list[str] = []
    for field in fields:
        if field.marker in (head, "se"):
            yield from _entry(forms, categories)
            forms, categories = [field.value], []
        elif field.marker in _FORM_MARKERS and forms:
            forms.append(field.value)
        elif field.marker == category:
            categories += _split_categories(field.value)
    yield from _entry(forms, categories)


def _split_categories(cell: str) -> list[str]:
    """`n, v`, `adj./adv.` and `NOUN VERB` are two categories, but `transitive verb` is one."""
    parts = re.split(r"(?<=[\w.])\s*[,;/|]\s*(?![^(]{0,50}\))", cell)
    words = cell.split()
    if len(parts) == 1 and cell.isupper() and all(map(is_known_category, words)):
        return words
    return parts


def _from_table(rows: Sequence[Row]) -> Iterator[Headword]:
    start, head, categories = _find_columns(rows)
    for row in rows[start:]:
        cells = [row[column] for column in categories]
        if any(cells) and not (start and row.cells == rows[start - 1].cells):
            forms = re.split(r"(?<=\w)[,;] ", row[head])
            yield from _entry(forms, [part for cell in cells for part in _split_categories(cell)])


def _find_columns(rows: Sequence[Row]) -> tuple[int, int, list[int]]:
    """The first row of entries, the headwords' column, and the categories' columns.

    Where no heading names them, the categories are in the column that has most known ones.
    """
    wide = [row for row in rows[:1000] if len(row.filled) > 1]
    for at, row in enumerate(rows[:HEADER_DEPTH]):
        head, categories = (
            row.column((*headings.HEADWORD, *headings.WORD)),
            headings.tag_columns(row),
        )
        others = [column for column in row.filled if column not in categories]
        # The headwords may be headed with the language's name, but `class` may be a gloss.
        is_entry = any(is_known_category(row.cells[column]) for column in row.filled[1:])
        if categories and others and (head is not None or (row is wide[0] and not is_entry)):
            return at + 1, _first_with_words(wide, others) if head is None else head, categories
    used = sorted({column for row in wide for column in row.filled})
    if not used:
        return 0, 0, []

    def type_features(column: int) -> tuple[int, int, int]:
        cells = Counter(row.cells[column] for row in wide if row.has(column))
        known = sum(count for cell, count in cells.items() if is_known_category(cell))
        repeats = sum(count - 1 for cell, count in cells.items() if not cell.isdigit())
        return known, repeats, column == used[1]

    category = max(used, key=type_features)
    head = _first_with_words(wide, [column for column in used if column != category])
    headed = [
        at for at, row in enumerate(rows[:HEADER_DEPTH]) if head in row.columns(headings.WORD)
    ]
    unknown = (at + 1 for at in headed if not any(map(is_known_category, rows[at].cells)))
    return next(unknown, 0), head, [category]


def _first_with_words(rows: Sequence[Row], columns: Sequence[int]) -> int:
    """Pass over a column that numbers the entries."""
    for column in columns:
        cells = [row.cells[column] for row in rows if row.has(column)]
        if sum(cell.isdigit() for cell in cells) * 2 < len(cells):
            return column
    return columns[0]
