"""A tagged text as a list of its words, which is what `lexicon.tsv` holds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, BinaryIO

import numpy as np

from tagsprout.core.arrays import Bools
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Source, Tagging
from tagsprout.core.lexicon import MINOR_TAG, Entry, Lexicon
from tagsprout.core.vocabulary import word_key
from tagsprout.evidence.parallel.counterparts import Counterparts
from tagsprout.formats.office.tables import as_cell
from tagsprout.formats.wordlists.checks import row_check
from tagsprout.formats.wordlists.lexicon import write_lexicon


def write_words(
    file: BinaryIO,
    corpus: Corpus,
    tagging: Tagging,
    notes: Mapping[str, str] | None = None,
    given: Sequence[tuple[Source, Lexicon]] = (),
    counterparts: Counterparts | None = None,
) -> None:
    """Each word, commonest first, with its entry as it was `given`, or else its tokens' tags."""
    names, counts = tagging.tagset.names, corpus.counts
    keys = corpus.word_ids.astype(np.int64) * len(names) + tagging.tags

    def tags_by_word(tokens: Bools | slice) -> Iterator[tuple[int, Entry]]:
        pairs, uses = np.unique(keys[tokens], return_counts=True)
        words, tags = np.divmod(pairs, len(names))
        order = np.lexsort((-uses, words, -counts[words]))
        firsts = np.flatnonzero(np.diff(words[order], prepend=-1))
        named, used = map(names.__getitem__, tags[order].tolist()), iter(uses[order].tolist())
        sizes = np.diff(firsts, append=len(order)).tolist()
        for word, size in zip(words[order[firsts]].tolist(), sizes, strict=True):
            yield word, Entry(tuple(islice(named, size)), tuple(islice(used, size)))

    confidence = np.bincount(corpus.word_ids, tagging.confidence) / counts
    # A word is a person's work only if all of its tokens are.
    sources = np.full(len(counts), max(Source), np.int8)
    np.minimum.at(sources, corpus.word_ids, tagging.authors.astype(np.int8))
    typed, listed = corpus.vocabulary.typed, np.argsort(-counts, kind="stable")
    entries = {typed[word]: entry for word, entry in tags_by_word(slice(None))}
    figures = (
        counts[listed].tolist(),
        confidence[listed].round(3).tolist(),
        sources[listed].tolist(),
    )
    rows: dict[str, tuple[Any, ...]] = dict(zip(entries, zip(*figures, strict=True), strict=True))
    of_uses = dict(tags_by_word(tagging.authors >= Source.INPUT)) if given else {}
    for source, lexicon in given:
        for word, entry in lexicon.entries.items():
            # An answer is listed even when its text has gone. A lexicon is its own list.
            if (at := corpus.vocabulary.ids.get(word)) is not None or source == Source.WORD_ANSWER:
                name = word if at is None else typed[at]
                entries[name], rows[name] = entry, (*rows.get(name, (0, 1.0))[:2], source)
                if at in of_uses:
                    entries[name] = _with_tags_of_uses(entry, of_uses[at], int(counts[at]))
    labels = {source.value: source.label for source in Source}
    columns: dict[str, Iterable[str | float]] = {
        "count": (row[0] for row in rows.values()),
        "confidence": (row[1] for row in rows.values()),
        "source": (labels[row[2]] for row in rows.values()),
        "check": (
            row_check(word, " ".join(entry.tags), rows[word][2] == Source.MODEL)
            for word, entry in entries.items()
        ),
    }
    if notes:
        columns["note"] = (as_cell(notes.get(word_key(word), "")) for word in entries)
    if counterparts:
        ids = corpus.vocabulary.find(map(word_key, entries)).tolist()
        columns["translations"] = (as_cell(", ".join(counterparts.of_word(at))) for at in ids)
    write_lexicon(file, Lexicon(entries), columns)


def _with_tags_of_uses(entry: Entry, of_uses: Entry, count: int) -> Entry:
    """A lexicon is never overruled, so elsewhere the bare entry would forbid what a person said.

    The weights are counts, in which the entry shares the word's other uses.
    """
    uses = zip(of_uses.tags, of_uses.weights_or(1), strict=True)
    further = {tag: used for tag, used in uses if tag not in entry.tags}
    if not further:
        return entry
    weights = entry.weights_or(MINOR_TAG)
    scale = (count - sum(further.values())) / sum(weights)
    own = [max(1, round(weight * scale)) for weight in weights]
    return Entry((*entry.tags, *further), (*own, *further.values()))
