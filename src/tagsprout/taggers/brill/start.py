"""Stage 0: the tags that each word has before any rule applies.

Brill gives a known word its commonest tag, and an unknown one a tag from spelling rules. We keep a
word's tag probabilities, so that a rule can ask how often the word has the new tag, and we take
those of unknown and rare words from the all-are-winners guesser.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints, normalise_rows
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.settings import Orthography
from tagsprout.taggers.brill.rules import LEAST_SHARE, Grade
from tagsprout.taggers.guessers import Examples, ShareGuesser, train_share_guesser
from tagsprout.taggers.guessers.cues import KeyIndex, WordCues
from tagsprout.taggers.guessers.share_guesser import LIKELY

GUESS_USES = 0.7  # How many uses of a word the guess from its spelling counts for.
LOWER_CASE_SHARE = 0.5  # How much of that guess comes from the lower-case word, if it is known.
ALLOWED_FLOOR = 0.05  # Lets a rule reach a tag that a person allows and training never saw.


@dataclass(frozen=True, eq=False)
class Start:
    """A text at stage 0. Tokens that are alike share a row: token `i` has row `rows[i]`."""

    rows: Ints  # int32
    offsets: Ints  # The sentences, as in a corpus.
    cues: WordCues
    word_of: Ints  # Each row's word in `cues`.
    probabilities: Floats  # float32, rows x tags
    closed: Bools  # By row: whether a tag with no share is forbidden.

    @cached_property
    def tags(self) -> Ints:
        """Each token's likeliest tag."""
        return self.probabilities.argmax(axis=1).astype(np.int32)[self.rows]

    @cached_property
    def grades(self) -> Ints:
        """Rows x tags of `Grade`."""
        grades = ((self.probabilities > 0) | ~self.closed[:, None]).astype(np.int8)
        for share in LEAST_SHARE.values():
            grades += self.probabilities >= share
        return grades

    def tag_sets(self) -> tuple[list[tuple[int, ...]], Ints]:
        """The distinct sets of likely tags, and each token's set."""
        possible = self.probabilities >= np.minimum(
            LIKELY, self.probabilities.max(axis=1, keepdims=True) / 2
        )
        packed = np.packbits(possible, axis=1)
        as_bytes = packed.view(f"V{packed.shape[1]}").ravel()
        _, firsts, set_of = np.unique(as_bytes, return_index=True, return_inverse=True)
        return [tuple(np.flatnonzero(row).tolist()) for row in possible[firsts]], set_of[self.rows]

    def within(self, allowed: Labels | None) -> Self:
        """The same text, with each labelled token kept to its label's tags."""
        if allowed is None:
            return self
        labelled = np.append(allowed.table.any(axis=1), False)[allowed.rows]
        if not labelled.any():
            return self
        pairs = self.rows[labelled].astype(np.int64) * len(allowed.table) + allowed.rows[labelled]
        pairs, pair_of = np.unique(pairs, return_inverse=True)
        old, labels = np.divmod(pairs, len(allowed.table))
        weights = allowed.table[labels]
        probabilities = normalise_rows(
            self.probabilities[old] * (weights > 0) + ALLOWED_FLOOR * weights
        )
        rows = self.rows.copy()
        rows[labelled] = len(self.probabilities) + pair_of
        return replace(
            self,
            rows=rows,
            word_of=np.append(self.word_of, self.word_of[old]),
            probabilities=np.vstack([self.probabilities, probabilities]),
            closed=np.append(self.closed, np.ones(len(pairs), bool)),
        )

    def padded_places(self, gap: int) -> tuple[Ints, int]:
        """Each token's place in an array with `gap` spare places round every sentence; its size."""
        lengths = np.diff(self.offsets)
        shifts = np.repeat(gap * np.arange(1, len(self.offsets)), lengths)
        return np.arange(len(self.rows)) + shifts, len(self.rows) + gap * len(self.offsets)


@dataclass(frozen=True, eq=False)
class WordTags:
    """The known words' tag probabilities, and a guesser for all other words."""

    known: tuple[str, ...]
    probabilities: Floats  # float32, known words x tags
    guesser: ShareGuesser

    @classmethod
    def listed(cls, examples: Examples, seed: int) -> Self:
        """Each word has the tags that the examples give it, and no others."""
        return cls(
            tuple(examples.words), examples.probabilities, train_share_guesser(examples, seed)
        )

    @classmethod
    def counted(cls, examples: Examples, seed: int) -> Self:
        """Smoothed, since a rare word may not have shown all of its tags."""
        seen = cls.listed(examples, seed)
        guessed = seen._guess(WordCues(seen.known, seen.orthography))
        probabilities = normalise_rows(examples.counts + GUESS_USES * guessed)
        least = np.minimum(LEAST_SHARE[Grade.CAN], probabilities.max(axis=1, keepdims=True))
        return replace(seen, probabilities=normalise_rows(probabilities * (probabilities >= least)))

    @property
    def orthography(self) -> Orthography:
        return self.guesser.orthography

    def start(self, corpus: Corpus) -> Start:
        cues = WordCues(corpus.vocabulary.words, self.orthography)
        word_of, closed = np.arange(len(cues.words)), np.zeros(len(cues.words), bool)
        return Start(
            corpus.word_ids, corpus.offsets, cues, word_of, self.probabilities_of(cues), closed
        )

    def probabilities_of(self, words: WordCues) -> Floats:
        found = self._index.find(words.spellings.exact)
        unknown = np.flatnonzero(found < 0)
        probabilities = self.probabilities[found]
        probabilities[unknown] = self._guess(words.select(unknown))
        return probabilities

    def _guess(self, words: WordCues) -> Floats:
        probabilities = self.guesser.probabilities_of(words)
        lower = self._index.find(words.spellings.lower)
        helped = (lower >= 0) & (words.spellings.lower != words.spellings.exact)
        probabilities[helped] += LOWER_CASE_SHARE * (
            self.probabilities[lower[helped]] - probabilities[helped]
        )
        return probabilities

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(WordCues(self.known, self.orthography).spellings.exact)
