"""What someone says about words, apart from any one use of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat

import numpy as np

from tagsprout.core.arrays import Floats, Ints, normalise_rows
from tagsprout.core.casing import first_words, in_capitals
from tagsprout.core.corpus import Corpus
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import Tagset
from tagsprout.core.vocabulary import word_key

MINOR_TAG = 0.5  # What an entry's later tags count for beside its main tag, with no weights given.


@dataclass(frozen=True)
class Entry:
    """A word's tags, main tag first, with their weights if someone gave any."""

    tags: tuple[str, ...]
    weights: tuple[float, ...] | None = None

    def weights_or(self, minor_weight: float) -> tuple[float, ...]:
        """With none given, the main tag has 1 and each later tag `minor_weight`."""
        return self.weights or (1.0, *[minor_weight] * (len(self.tags) - 1))


@dataclass(frozen=True)
class Lexicon:
    """Entries by word key. An entry also covers its word capitalised at a sentence's start."""

    entries: Mapping[str, Entry] = field(default_factory=dict)

    @classmethod
    def of(cls, words: Iterable[tuple[str, Sequence[str]]]) -> "Lexicon":
        return cls({word_key(word): Entry(tuple(tags)) for word, tags in words})

    def __len__(self) -> int:
        return len(self.entries)

    def __or__(self, newer: "Lexicon") -> "Lexicon":
        return Lexicon({**self.entries, **newer.entries})

    def about(self, words: Iterable[str], orthography: Orthography) -> "Lexicon":
        """Only the entries that could cover these words."""
        keys = (key for word in words for key in (word, word_key(orthography.lower(word))))
        return Lexicon({key: self.entries[key] for key in keys if key in self.entries})

    def table(self, tagset: Tagset, minor_weight: float = 1.0) -> Floats:
        """Each entry's distribution over tags. Unweighted later tags get `minor_weight`."""
        table = np.zeros((len(self), len(tagset)), np.float32)
        for row, entry in enumerate(self.entries.values()):
            table[row, [tagset.ids[tag] for tag in entry.tags]] = entry.weights_or(minor_weight)
        return normalise_rows(table)

    def rows(self, corpus: Corpus, orthography: Orthography) -> Ints:
        """The row of `table` that covers each token, or -1."""
        if not self.entries:
            return np.full(len(corpus), -1, np.int32)
        words = corpus.vocabulary.words
        rows = np.fromiter(map(self._row_of.get, words, repeat(-1)), np.int32).take(corpus.word_ids)
        positional = ((first_words(corpus) | in_capitals(corpus)) & (rows < 0)).nonzero()[0]
        if ids := corpus.word_ids.take(positional).tolist():
            lowered = {word: word_key(orthography.lower(words[word])) for word in set(ids)}
            rows[positional] = [self._row_of.get(lowered[word], -1) for word in ids]
        return rows

    @cached_property
    def _row_of(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.entries)}
