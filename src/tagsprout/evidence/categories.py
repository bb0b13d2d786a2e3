"""A source's own categories (`n`, `vt`, `Noun`) as the project's tags, through a table."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from tagsprout.core.corpus import Corpus
from tagsprout.core.files import atomic_write
from tagsprout.core.labels import Labels
from tagsprout.core.lexicon import Entry, Lexicon
from tagsprout.core.tagset import Tagset
from tagsprout.core.vocabulary import word_key
from tagsprout.formats.wordlists.categories import (
    CategoryRow,
    format_categories,
    propose_tags,
    read_categories,
)
from tagsprout.formats.wordlists.own_names import category_uses

EXAMPLES = 5
_SECOND_CHOICE = 0.4  # The weight of AUX in `verb`, against 1 for VERB.


def map_categories(
    examples: Mapping[str, Sequence[str]], tagset: Tagset, table: Path | None
) -> dict[str, Entry]:
    """The tags of each category that has any. `examples` gives some words of each category.

    The file `table` holds the user's choices, and gains a row for each new category.
    """
    exists = table is not None and table.exists()
    stored = read_categories(table, tagset) if table and exists else {}
    rows = dict(stored)
    for category in sorted(name for name in examples if word_key(name) not in stored):
        proposed = propose_tags(category, tagset)
        shown = ", ".join(list(dict.fromkeys(examples[category]))[:EXAMPLES])
        rows[word_key(category)] = CategoryRow(proposed, proposed, f"e.g. {shown}")
    news = [category for category in rows if category not in stored and category not in tagset]
    logger = logging.getLogger(__name__)
    if table and news:
        with atomic_write(table) as file:
            file.write(format_categories(rows))
        logger.info("Check the tags proposed in %s for: %s.", table, _some(news))
    tags = {name: rows[word_key(name)].tags for name in examples}
    if unmapped := [name for name in examples if not tags[name]]:
        remedy = f" Give them tags in {table}." if table else ""
        logger.info("These categories are not used: %s.%s", _some(unmapped), remedy)
    return {name: _weighted(tags[name], tagset) for name in examples if tags[name]}


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:10]) + f" and {len(names) - 10} more" * (len(names) > 10)


def _weighted(tags: tuple[str, ...], tagset: Tagset) -> Entry:
    """Tags of the first tag's part of speech are equals, and the rest are second choices."""
    kinds = [tagset.tags[tagset.ids[tag]].upos for tag in tags]
    return Entry(tags, tuple(1.0 if kind == kinds[0] else _SECOND_CHOICE for kind in kinds))


def corpus_labels(corpus: Corpus, tagset: Tagset, table: Path | None = None) -> Labels:
    """The corpus's own tags as labels. A category that covers several tags is a soft label."""
    examples: dict[str, list[str]] = {}
    for word, category, _ in category_uses(corpus):
        examples.setdefault(category, []).append(word)
    entries = map_categories(examples, tagset, table)
    row_of = {category: row for row, category in enumerate(entries)}
    rows = np.array([*(row_of.get(name, -1) for name in corpus.tagset.names), -1], np.int32)
    return Labels(tagset, Lexicon(entries).table(tagset), rows[corpus.tags])
