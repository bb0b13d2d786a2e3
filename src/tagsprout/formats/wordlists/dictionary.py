"""Found dictionaries: LIFT, Toolbox, and tables of headwords with their categories."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tagsprout.core.annotations import Coverage, Translation, counted
from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import MAX_TAGS
from tagsprout.core.vocabulary import word_key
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
from tagsprout.formats.words import squeeze, stated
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
    glosses: Mapping[Headword, tuple[Translation, ...]] = field(default_factory=dict)
    coverage: Coverage = field(default_factory=Coverage)


@dataclass
class _Sense:
    categories: list[str] = field(default_factory=list)
    glosses: list[Translation] = field(default_factory=list)
    definitions: list[Translation] = field(default_factory=list)


@dataclass
class _Entry:
    forms: list[str]
    senses: list[_Sense]
    kind: str = ""  # Without one, hyphens and the category show it.
    keys: Sequence[str] = ()  # What other entries call it.
    variant_of: list[str] = field(default_factory=list)


def read_dictionary(path: Path, encoding: str = "utf-8") -> Dictionary:
    """`.xlsx` is known by its extension, Toolbox by its markers, and LIFT by either."""
    roles: dict[str, str] = {}  # Of the file's fields; "" for one that is not read.
    listed = list(_entries(path, encoding, roles))
    entries = [
        each for each in listed if not each.kind.endswith("fix") or each.kind in _AFFIX_KINDS
    ]
    left_out = [name for name, role in roles.items() if not role]
    if inner := len(listed) - len(entries):
        left_out.append(counted(inner, "headword", "of infixes, circumfixes and their like"))
    coverage = Coverage({name: role for name, role in roles.items() if role}, tuple(left_out))
    _give_variants_senses(entries)
    found = [pair for entry in entries for pair in _headwords(entry) if pair[0].form]
    kept = [headword for headword, _ in found]
    if not any(entry.kind for entry in entries):
        kept = _with_bound_stems(kept)
    glosses: dict[Headword, dict[Translation, None]] = defaultdict(dict)
    for headword, (_, meanings) in zip(kept, found, strict=True):
        for meaning in meanings:
            glosses[headword][meaning] = None
    categories = {headword.category for headword in kept} - {""}
    if not categories and not glosses:
        raise TagsproutError(
            "No headword in this dictionary has a category or a gloss.",
            "A table needs a column of headwords, and one of parts of speech or glosses.",
            path,
        )
    if len(categories) > MAX_TAGS:
        raise TagsproutError(
            f"There are {len(categories):,} different categories, and the limit is {MAX_TAGS:,}.",
            "Head the columns 'headword' and 'category', in case they are swapped.",
            path,
        )
    return Dictionary(
        path.name, tuple(kept), {key: tuple(each) for key, each in glosses.items()}, coverage
    )


def _entries(path: Path, encoding: str, roles: dict[str, str]) -> Iterator[_Entry]:
    if path.name.lower().removesuffix(".gz").endswith((".lift", ".xml")):
        return _from_lift(decode_xml(read_bytes(path), path), roles)
    if not is_workbook(path):
        original = Original.of(read_bytes(path), encoding, path)
        if re.match(rb"\s*\\\w", original.utf8):
            return _from_toolbox(read_fields(original), path, roles)
        if re.match(rb"\s*<(\?xml|lift)", original.utf8):
            return _from_lift(original, roles)
    return _from_table(read_rows(path, encoding, delimiters="\t;, ", headed=headings.TAG), roles)


def _give_variants_senses(entries: Sequence[_Entry]) -> None:
    """A variant with no category of its own takes its main entry's senses."""
    by_key = {key: entry for entry in reversed(entries) for key in entry.keys}
    for _ in range(3):  # The main entry may be a variant too.
        for entry in entries:
            if entry.variant_of and not any(sense.categories for sense in entry.senses):
                mains = [by_key[key] for key in entry.variant_of if key in by_key]
                senses = [sense for main in mains for sense in main.senses]
                entry.senses = list({id(each): each for each in senses}.values()) or entry.senses


def _headwords(entry: _Entry) -> Iterator[tuple[Headword, list[Translation]]]:
    """Each form with each category, and the glosses of the senses that have that category."""
    meanings: dict[str, list[Translation]] = defaultdict(list)
    last = [""]
    for sense in entry.senses:  # A sense with no category goes on with the one before.
        last = list(filter(None, map(stated, sense.categories))) or last
        given = [each for each in sense.glosses if each.text.strip()] or sense.definitions
        for category in last:
            meanings[category] += [
                each._replace(text=squeeze(each.text)) for each in given if each.text.strip()
            ]
    if len(meanings) > 1 and not meanings.get(""):
        meanings.pop("", None)
    for typed in dict.fromkeys(map(squeeze, entry.forms)):
        form = re.sub(r"(?<=.)[₀-₉]+$|^\*(?=\w)", "", typed)
        bare = form.strip("-=") or form
        shown = "suffix" if form.startswith("-") else "prefix" if form.endswith("-") else "word"
        shown = "word" if bare == form else "clitic" if "=" in form else shown
        for category, glosses in (meanings or {"": []}).items():
            named = _AFFIX_KINDS.get(category.casefold().rstrip("."))
            yield Headword(word_key(bare), category, entry.kind or named or shown), glosses


def _with_bound_stems(headwords: Iterable[Headword]) -> list[Headword]:
    """Where most verbs have a hyphen, they are stems. Where few do, those are verbal affixes."""
    found = list(headwords)
    sizes = Counter(each.category for each in found)
    hyphenated = Counter(each.category for each in found if each.kind in ("prefix", "suffix"))
    stems = {c for c, n in hyphenated.items() if 2 * n > sizes[c] and is_known_category(c)}
    return [each._replace(kind="word") if each.category in stems else each for each in found]


def _from_lift(original: Original, roles: dict[str, str]) -> Iterator[_Entry]:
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
        yield _Entry(
            forms,
            list(map(_lift_sense, senses)),
            kind,
            list(filter(None, [entry.get("id"), entry.get("guid")])),
            mains,
        )
        for sense in senses:  # A variant may be linked to one sense.
            yield _Entry([], [_lift_sense(sense)], keys=list(filter(None, [sense.get("id")])))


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
) -> Iterator[_Entry]:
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
    entry = _Entry([], [_Sense()])
    for line in fields:
        sense, role = entry.senses[-1], "headword"
        if line.marker.lower() == head.lower() or line.name == "se":
            yield entry
            entry = _Entry(_LISTED.split(line.value), [_Sense()], keys=[squeeze(line.value)])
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


def _from_table(rows: Sequence[Row], roles: dict[str, str]) -> Iterator[_Entry]:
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
            yield _Entry(re.split(r"(?<=\w)[,;] ", row[head]), [sense])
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
