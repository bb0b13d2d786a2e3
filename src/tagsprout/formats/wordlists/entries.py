"""The entries of a dictionary as its file has them: LIFT, Toolbox, or a table."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tagsprout.core.annotations import Translation
from tagsprout.core.errors import TagsproutError
from tagsprout.formats.category_names import is_known_category
from tagsprout.formats.decoding import Original, read_bytes
from tagsprout.formats.fieldwork.markers import MarkerField, first_used, list_markers, read_fields
from tagsprout.formats.languages import translation_language
from tagsprout.formats.office import headings
from tagsprout.formats.office.tables import (
    HEADER_DEPTH,
    Row,
    is_workbook,
    read_rows,
    report_skipped,
)
from tagsprout.formats.words import squeeze
from tagsprout.formats.xmltree import Element, decode_xml, elements

_FORM_MARKERS = ("lc", "a", "va")  # Citation form, allomorph and variant.
# With their languages. Definitions serve where a sense has no gloss.
_GLOSS_MARKERS = {"ge": "en", "gn": "", "gr": "", "g": "", "gl": ""}
_DEFINITION_MARKERS = {"de": "en", "dn": "", "dr": "", "d": ""}
_LIFT_ROLES = {
    **dict.fromkeys(("lexical-unit", "citation", "variant"), "headword"),
    **dict.fromkeys(("gloss", "definition"), "gloss"),
    "grammatical-info": "category",
}
_LIFT_STRUCTURE = ("sense", "subsense", "trait", "relation")
_LISTED = re.compile(r"(?<=[\w.'’-])\s*[,;]\s*(?=[\w'’=-])")


@dataclass
class _Sense:
    categories: list[str] = field(default_factory=list)
    glosses: list[Translation] = field(default_factory=list)
    definitions: list[Translation] = field(default_factory=list)


@dataclass
class DictionaryEntry:
    forms: list[str]
    senses: list[_Sense]
    kind: str = ""  # Without one, hyphens and the category show it.
    keys: Sequence[str] = ()  # What other entries call it.
    variant_of: list[str] = field(default_factory=list)


def read_entries(path: Path, encoding: str, roles: dict[str, str]) -> Iterator[DictionaryEntry]:
    if path.name.lower().removesuffix(".gz").endswith((".lift", ".xml")):
        return _from_lift(decode_xml(read_bytes(path), path), roles)
    if not is_workbook(path):
        original = Original.of(read_bytes(path), encoding, path)
        if re.match(rb"\s*\\\w", original.utf8):
            return _from_toolbox(read_fields(original), path, roles)
        if re.match(rb"\s*<(\?xml|lift)", original.utf8):
            return _from_lift(original, roles)
    return _from_table(read_rows(path, encoding, delimiters="\t;, ", headed=headings.TAG), roles)


def _from_lift(original: Original, roles: dict[str, str]) -> Iterator[DictionaryEntry]:
    for entry in elements(original, "lift", {"entry"}, "a LIFT dictionary"):
        holders = [c for c in entry.children() if c.name in ("lexical-unit", "citation", "variant")]
        forms = [each.text for holder in holders for each in _texts(holder.children("form"))]
        kind = _traits(entry).get("morph-type", "")
        if entry.get("dateDeleted"):
            continue
        if kind and not kind.endswith("fix"):
            kind = "clitic" if "clitic" in kind else "word"
        senses = list(_lift_senses(entry))
        for holder in (entry, *senses):
            roles |= {
                c.name: _LIFT_ROLES.get(c.name, "")
                for c in holder.children()
                if c.name not in _LIFT_STRUCTURE
            }
        # A compound is linked to its parts in the same way, but with a `complex-form-type`.
        mains = [
            link.get("ref")
            for link in entry.children("relation")
            if link.get("type") == "_component-lexeme" and "complex-form-type" not in _traits(link)
        ]
        yield DictionaryEntry(
            forms,
            list(map(_lift_sense, senses)),
            kind,
            list(filter(None, [entry.get("id"), entry.get("guid")])),
            mains,
        )
        for sense in senses:  # A variant may be linked to one sense.
            yield DictionaryEntry(
                [], [_lift_sense(sense)], keys=list(filter(None, [sense.get("id")]))
            )


def _traits(holder: Element) -> dict[str, str]:
    return {trait.get("name"): trait.get("value") for trait in reversed(holder.children("trait"))}


def _texts(forms: Sequence[Element]) -> list[Translation]:
    """An audio writing system, such as `qaa-Zxxx-x-audio`, holds the names of sound files."""
    written = [form for form in forms if not re.search("(?i)-zxxx|-x-audio", form.get("lang"))]
    return [
        Translation(text.text, form.get("lang"))
        for form in written
        for text in form.children("text")
    ]


def _lift_senses(holder: Element) -> Iterator[Element]:
    for child in holder.children():
        if child.name in ("sense", "subsense"):
            yield child
            yield from _lift_senses(child)


def _lift_sense(sense: Element) -> _Sense:
    return _Sense(
        [info.get("value") for info in sense.children("grammatical-info")],
        _texts(sense.children("gloss")),
        _texts(sense.children("definition", "form")),
    )


def _from_toolbox(
    fields: Sequence[MarkerField], path: Path, roles: dict[str, str]
) -> Iterator[DictionaryEntry]:
    """Multi-Dictionary Formatter's markers, or FLEx's with a language, as in `\\ps_Eng`.

    A subentry, `\\se`, is a headword of its own. A minor entry names its main one in `\\mn`.
    """
    head = first_used(("lx", "lex", "le", "hw", "w"), fields)
    category = first_used(("ps", "pos", "p", "pn"), fields)
    if head is None or not (
        category or first_used([*_GLOSS_MARKERS, *_DEFINITION_MARKERS], fields)
    ):
        raise TagsproutError(
            f"A Toolbox dictionary needs \\lx and \\ps or \\ge, and has {list_markers(fields)}.",
            "If it is a text, give it as a text. Otherwise rename its markers.",
            path,
        )
    entry = DictionaryEntry([], [_Sense()])
    for line in fields:
        sense, role = entry.senses[-1], "headword"
        if line.marker.lower() == head.lower() or line.name == "se":
            yield entry
            entry = DictionaryEntry(
                _LISTED.split(line.value), [_Sense()], keys=[squeeze(line.value)]
            )
        elif line.name in (*_FORM_MARKERS, head.lower()) and entry.forms:
            entry.forms += _LISTED.split(line.value)
        elif line.name == "mn":
            entry.variant_of.append(squeeze(line.value))
            role = "main entry"
        elif line.marker.lower() == (category or "").lower():
            if sense.categories and (sense.glosses or sense.definitions):
                entry.senses.append(sense := _Sense())
            sense.categories += _split_categories(line.value)
            role = "category"
        elif line.name in _GLOSS_MARKERS:
            language, role = line.language or _GLOSS_MARKERS[line.name], "gloss"
            listed = line.value.replace("_", " ").split(";")
            sense.glosses += [Translation(each, language) for each in listed]
        elif line.name in _DEFINITION_MARKERS:
            language, role = line.language or _DEFINITION_MARKERS[line.name], "gloss"
            sense.definitions.append(Translation(line.value, language))
        else:
            role = ""
        if line.value and not line.marker.startswith("_"):
            roles[f"\\{line.marker}"] = role
    yield entry


def _split_categories(cell: str) -> list[str]:
    """`n, v`, `adj./adv.` and `NOUN VERB` are two categories, but `transitive verb` is one."""
    parts = re.split(r"(?<=[\w.])\s*[,;/|]\s*(?![^(]{0,50}\))", cell)
    words = cell.split()
    if len(parts) == 1 and cell.isupper() and all(map(is_known_category, words)):
        return words
    return parts


def _from_table(rows: Sequence[Row], roles: dict[str, str]) -> Iterator[DictionaryEntry]:
    start, head, categories = _find_columns(rows)
    glosses = (
        {at: code for at, code in _gloss_columns(rows[start - 1]).items() if at != head}
        if start
        else {}
    )
    categories = [at for at in categories if at not in glosses]
    read_as = (
        dict.fromkeys(glosses, "gloss") | dict.fromkeys(categories, "category") | {head: "headword"}
    )
    for at in sorted({at for row in rows[start:] for at in row.filled}):
        headed = start and rows[start - 1].has(at)
        roles[rows[start - 1].cells[at] if headed else f"column {at + 1}"] = read_as.get(at, "")
    skipped = []
    for row in rows[start:]:
        sense = _Sense(
            [part for at in categories if row[at] for part in _split_categories(row[at])],
            [Translation(row.cells[at], code) for at, code in glosses.items() if row.has(at)],
        )
        if start and row.cells == rows[start - 1].cells:
            continue
        if row[head] and (sense.categories or sense.glosses):
            yield DictionaryEntry(re.split(r"(?<=\w)[,;] ", row[head]), [sense])
        else:
            skipped.append(row)
    if len(skipped) < len(rows) - start:
        report_skipped(skipped, "a headword with a category or a gloss")


def _gloss_columns(header: Row) -> dict[int, str]:
    """With the language of each."""
    languages = {at: translation_language(header.cells[at]) for at in header.filled}
    named = dict.fromkeys(header.columns((*headings.GLOSS, *headings.DEFINITION)), "")
    return named | {at: code for at, code in languages.items() if code is not None}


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
        if (
            head is None
            and categories
            and others
            and others == row.columns(headings.GLOSS)
            and row in wide[:1]
        ):
            raise row.error("This table has no column of headwords.", "Head one 'headword'.")
        # The headwords may be headed with the language's name, but `class` may be a gloss.
        is_entry = any(is_known_category(row.cells[column]) for column in row.filled[1:])
        if categories and others and (head is not None or (row is wide[0] and not is_entry)):
            return at + 1, _first_with_words(wide, others) if head is None else head, categories
    for at, row in enumerate(rows[:HEADER_DEPTH]):
        glosses = _gloss_columns(row)
        others = [column for column in row.filled if column not in glosses]
        if row in wide[:1] and glosses and len(others) == 1:
            return at + 1, others[0], []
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
