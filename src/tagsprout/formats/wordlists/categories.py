"""The table that maps a source's own category names to the project's tags.

We propose its rows, and the user edits them. A row keeps our proposal beside its tags, so an
edited row can be told from one that should follow a change of tagset.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import UPOS, Tagset
from tagsprout.core.vocabulary import word_key
from tagsprout.formats.category_names import universal_tags, usual_spelling
from tagsprout.formats.office.tables import HEADER_DEPTH, Row, as_cell, from_cell, read_rows
from tagsprout.formats.wordlists.lexicon import split_tags

_HEADER = ("category", "tags", "proposed", "examples")


class CategoryRow(NamedTuple):
    tags: tuple[str, ...]
    proposed: tuple[str, ...]
    examples: str = ""
    notes: tuple[tuple[str, str], ...] = ()  # The user's own columns, each with its heading.


def tag_name(category: str) -> str:
    """A category's name as a tag, which has no spaces."""
    return "_".join(word_key(category).split())


def propose_tags(category: str, tagset: Tagset) -> tuple[str, ...]:
    """The tag of that name, or else every tag that maps to a universal tag that it may cover."""
    if category in tagset:
        return (category,)
    namesake = tagset.match(tag_name(category)) or tagset.match(tag_name(category).rstrip("."))
    if namesake and namesake not in UPOS:
        return (namesake,)
    if same := [tag for tag in tagset.names if usual_spelling(tag) == usual_spelling(category)]:
        return tuple(same)
    universal = universal_tags(category) or (namesake,)
    covered = [tag.name for upos in universal for tag in tagset.tags if upos and tag.upos == upos]
    return tuple(covered) or tuple(filter(None, [namesake]))


def read_categories(path: Path, tagset: Tagset) -> dict[str, CategoryRow]:
    """By each category's name in NFC. Rows that the user has not edited are proposed afresh."""
    try:
        rows = read_rows(path)
    except TagsproutError as error:
        if not isinstance(error.__cause__, UnicodeDecodeError):
            raise
        remedy = "Save it as UTF-8, or from Excel as Unicode Text."
        raise TagsproutError(error.cause, remedy, path, error.line) from error
    headers = (row for row in rows[:HEADER_DEPTH] if row.columns(["category"]))
    header = next((row for row in headers if row.columns(["tags"])), None)
    if header is None:
        if not rows:
            return {}
        cause = "The category table has lost its header."
        raise TagsproutError(cause, f"Start it with the columns {', '.join(_HEADER)}.", path)
    table: dict[str, CategoryRow] = {}
    columns = [header.column([name]) for name in _HEADER]
    for row in rows[rows.index(header) + 1 :]:
        category, typed, offered, examples = (from_cell(row[column]) for column in columns)
        if row.cells == header.cells or not (category := word_key(category)):
            continue
        proposed = propose_tags(category, tagset)
        tags = proposed if typed == offered else _typed_tags(category, typed, row, tagset)
        headings = enumerate([*header.cells, *[""] * len(row.cells)][: len(row.cells)])
        notes = tuple(
            (name or f"column {at + 1}", from_cell(row.cells[at]))
            for at, name in headings
            if at not in columns and row.cells[at]
        )
        if table.setdefault(category, CategoryRow(tags, proposed, examples, notes)).tags != tags:
            cause = f"An earlier row gives the category '{category}' other tags."
            raise row.error(cause, "Keep one row, with all its tags in one cell.")
    return table


def _typed_tags(category: str, typed: str, row: Row, tagset: Tagset) -> tuple[str, ...]:
    """A universal tag that the tagset lacks stands for the tags that map to it."""
    stand_ins = tuple(tag for tag in UPOS.tags if tag.name not in tagset)
    found: list[str] = []
    for name in split_tags(typed, row, Tagset(tagset.tags + stand_ins)):
        mapped = [tag.name for tag in tagset.tags if tag.upos == name]
        own = [tag_name(category)] if tag_name(category) in mapped else mapped
        found += [name] if name in tagset else own
    return tuple(dict.fromkeys(found)) or split_tags(typed, row, tagset)


def format_categories(table: Mapping[str, CategoryRow]) -> bytes:
    """With a byte order mark, without which Excel would not read it as UTF-8."""
    own = list(dict.fromkeys(name for row in table.values() for name, _ in row.notes))
    lines = [(*_HEADER, *own)]
    for category, row in table.items():
        cells = category, ", ".join(row.tags), ", ".join(row.proposed), row.examples
        lines.append((*cells, *(dict(row.notes).get(name, "") for name in own)))
    return "".join("\t".join(map(as_cell, line)) + "\n" for line in lines).encode("utf-8-sig")
