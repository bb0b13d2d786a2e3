"""What a CRF has worked out about the words that it has met, kept for the next text.

Most of a text's words were in the one before, be that a sentence or a passage of a huge file.
"""

from collections.abc import Callable, Sequence
from itertools import count
from threading import Lock
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.settings import Orthography
from tagsprout.sequence.simd import padded, zero_rows
from tagsprout.taggers.crf.features import PLACES, Pairs
from tagsprout.taggers.spellings import Forms, open_sentences

EDGE = 0  # The form that stands for what lies past a sentence's edge.
_MOST_BYTES = 48 << 20  # Once the sums would take more, all is forgotten.


class FormTables(NamedTuple):
    """A form's rows are written once, so threads may read them while others are added."""

    sums: Floats  # Row `form * PLACES + place` is what it adds to a token from that place by it.
    pairs: Pairs
    word_rows: Ints  # Where its word's own weights are; 0 for a word that was not in training.
    openings: Ints  # As `Forms.of_words` gives them.


# Fills in those rows of the tables from some forms. A row beyond the forms is the edge's.
Describe: TypeAlias = Callable[[Forms, FormTables, slice], None]


class FormMemo:
    def __init__(self, tags: int, has_pairs: bool, orthography: Orthography) -> None:
        self._tags, self._has_pairs, self._orthography = tags, has_pairs, orthography
        self._room = _MOST_BYTES // (PLACES * padded(tags) * 4)
        self._lock = Lock()
        self._tables: FormTables | None = None
        self._forms: dict[str, int] = {}
        self._size = 0

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process starts afresh."""
        return FormMemo, (self._tags, self._has_pairs, self._orthography)

    def look_up(self, corpus: Corpus, describe: Describe) -> tuple[FormTables, Ints]:
        """The tables, and the form of each token."""
        words = corpus.vocabulary.words
        with self._lock:
            found = list(map(self._forms.get, words))
            if (tables := self._tables) is None or None in found:
                new = [at for at, form in enumerate(found) if form is None]
                # A word has two forms at most.
                if tables is None or self._size + 2 * len(new) > self._room:
                    tables = self._afresh(max(self._room, 1 + 2 * len(words)), describe)
                    new = list(range(len(words)))
                first = self._add([words[at] for at in new], tables, describe)
                for form, at in enumerate(new, first):
                    found[at] = form
            if self._size > self._room:
                self._tables, self._forms = None, {}
        forms = np.array(found, np.int32).take(corpus.word_ids)
        open_sentences(forms, corpus.offsets, tables.openings)
        return tables, forms

    def _afresh(self, room: int, describe: Describe) -> FormTables:
        """Rows that are never used take no memory."""
        sums, pairs = zero_rows(room * PLACES, self._tags), Pairs.empty(room, self._has_pairs)
        tables = FormTables(sums, pairs, np.zeros(room, np.int32), np.zeros(room, np.int32))
        describe(Forms.of_words((), self._orthography), tables, slice(EDGE, EDGE + 1))
        self._tables, self._forms, self._size = tables, {}, 1
        return tables

    def _add(self, words: Sequence[str], tables: FormTables, describe: Describe) -> int:
        """Returns the form of the first. The others follow it."""
        forms, first = Forms.of_words(words, self._orthography), self._size
        self._size += len(forms.words)  # First, so that an interruption spoils no later word.
        describe(forms, tables, slice(first, self._size))
        tables.openings[first : first + len(words)] = forms.of_token
        self._forms.update(zip(words, count(first), strict=False))
        return first
