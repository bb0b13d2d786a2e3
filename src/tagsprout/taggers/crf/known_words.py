"""What raw text says about words: their induced classes and affixes, kept for tagging new text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.settings import Orthography
from tagsprout.core.vocabulary import WordClasses
from tagsprout.taggers.hashing import Keys, KeyTable
from tagsprout.taggers.spellings import Forms, Spellings
from tagsprout.taggers.tagger import Parts


@dataclass(frozen=True, eq=False)
class KnownWords:
    """A row of classes for each word. Row 0 is for all other words."""

    keys: Keys
    rows: Ints  # int32, for each key
    opening_rows: Ints  # int32: the row to use instead of each, at the start of a sentence
    classes: Ints  # int32, rows x clusterings; 0 where a clustering lacks the word
    reaches: Ints  # int64: 1 for each clustering that also bears on the neighbours' tags, or 0

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        forms: Forms,
        shared: Sequence[WordClasses],
        own: Sequence[WordClasses],
        orthography: Orthography,
    ) -> Self:
        """The `shared` classes bear on a word's neighbours too. Without any, all words are one."""
        one_class = WordClasses(corpus.vocabulary, np.zeros(len(corpus.vocabulary), np.int32), 1)
        clusterings = [*(shared or [one_class]), *own]
        vocabularies = dict.fromkeys(clustering.vocabulary for clustering in clusterings)
        words = list(dict.fromkeys(word for known in vocabularies for word in known.words))
        places = {known: known.find(words) for known in vocabularies}
        classes = np.zeros((len(words) + 1, len(clusterings)), np.int32)
        for column, clustering in enumerate(clusterings):
            classes[1:, column] = np.append(clustering.of_word + 1, 0)[
                places[clustering.vocabulary]
            ]

        # A word that is known only with capitals also stands for itself without them.
        spellings = Spellings.of(words, orthography)
        keys, first = np.unique(np.append(spellings.exact, spellings.lower), return_index=True)
        rows = (first % len(words) + 1).astype(np.int32)
        table = KeyTable.of(keys, rows)
        inside = np.delete(corpus.word_ids, forms.spellings.first_tokens(corpus))
        counts = np.bincount(table.find(forms.spellings.exact)[inside], minlength=len(classes))
        lower = np.append(0, table.find(spellings.lower))
        opening = np.where(counts[lower] >= counts, lower, np.arange(len(classes)))
        reaches = np.arange(len(clusterings)) < len(clusterings) - len(own)
        return cls(keys, rows, opening.astype(np.int32), classes, reaches.astype(np.int64))

    def find(self, forms: Forms) -> Ints:
        exact = self._table.find(forms.spellings.exact)
        rows = np.where(exact > 0, exact, self._table.find(forms.spellings.lower))
        return np.append(rows, self.opening_rows[rows[forms.words[len(rows) :]]])

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable.of(self.keys, self.rows)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {f"known_{name}": getattr(self, name) for name in self.__dataclass_fields__}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        classes = parts.array("known_classes", np.int32, None, None)
        if not classes.size:
            raise ValueError("no word classes")
        keys, within = parts.array("known_keys", np.uint64, None), range(len(classes))
        rows = parts.ids("known_rows", np.int32, within, len(keys))
        opening = parts.ids("known_opening_rows", np.int32, within, len(classes))
        reaches = parts.ids("known_reaches", np.int64, range(2), classes.shape[1])
        return cls(keys, rows, opening, classes, reaches)
