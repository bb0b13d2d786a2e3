"""The table that maps a source's own category names to the project's tags.

We propose its rows, and the user edits them. A row keeps our proposal beside its tags, so an
edited row can be told from one that should follow a change of tagset.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import UPOS, Tagset
from tagsprout.formats.category_names import universal_tags
from tagsprout.formats.office.tables import HEADER_DEPTH, read_rows
from tagsprout.formats.wordlists.lexicon import split_tags

_HEADER = ("category", "tags", "proposed", "examples")


class CategoryRow(NamedTuple):
    tags: tuple[str, ...]
    proposed: tuple[str, ...]
    examples: str = ""


def propose_tags(category: str, tagset: Tagset) -> tuple[str, ...]:
    """The tag of that name, or else every tag that maps to a universal tag that it may cover."""
    if category in tagset:
        return (category,)
    namesake = tagset.match(category.rstrip("."))
    if namesake and namesake not in UPOS:
        return (namesake,)
    universal = universal_tags(category) or (namesake,)
    covered = [tag.name for upos in universal for tag in tagset.tags if upos and tag.upos == upos]
    return tuple(covered) or tuple(filter(None, [namesake]))


def read_categories(path: Path, tagset: Tagset) -> dict[str, CategoryRow]:
    """Rows that the user has not edited are proposed afresh."""
    rows = read_rows(path)
    start = next((at for at, r in enumerate(rows[:HEADER_DEPTH]) if r.columns(["category"])), None)
    if rows and (start is None or rows[start].column(["tags"]) is None):
        cause = "The category table has lost its header."
        raise TagsproutError(cause, f"Start it with the columns {', '.join(_HEADER)}.", path)
    table = {}
    for row in rows[(start or 0) + 1 :]:
        category, typed, offered, examples = (row[rows[start or 0].column([n])] for n in _HEADER)
        proposed = propose_tags(category, tagset)
        tags = proposed if typed == offered else split_tags(typed, row, tagset)
        table[category] = CategoryRow(tags, proposed, examples)
    return table


def format_categories(table: Mapping[str, CategoryRow]) -> bytes:
    lines = [_HEADER]
    for category, row in table.items():
        lines.append((category, ", ".join(row.tags), ", ".join(row.proposed), row.examples))
    return "".join("\t".join(line) + "\n" for line in lines).encode()
