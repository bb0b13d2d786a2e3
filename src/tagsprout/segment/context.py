"""What a passage shows about its own capitals and words, for those who look for sentence ends."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.characters import DIGIT, ENDS_SENTENCE, LETTER, LOWER, OWN_LETTER, UPPER
from tagsprout.core.settings import Orthography
from tagsprout.core.spans import intern_spans
from tagsprout.core.vocabulary import Vocabulary
from tagsprout.segment.scanner import SPACED
from tagsprout.segment.words import Tokens

WORD = LETTER | DIGIT
MAX_ABBREVIATION = 5  # Letters.
_LOOK_AHEAD = 12
_CAPITALISED_STARTS = 0.7


@dataclass(frozen=True, eq=False)
class Context:
    tokens: Tokens
    vocabulary: Vocabulary
    ids: Ints
    orthography: Orthography

    @classmethod
    def of(cls, tokens: Tokens, orthography: Orthography) -> "Context":
        return cls(tokens, *intern_spans(tokens.codes, tokens.spans), orthography)

    @cached_property
    def initials(self) -> Ints:
        """The flags of each token's first letter or mark, then zeros for tokens past the end."""
        starts = self.tokens.spans[:, 0]
        flags = np.append(self.tokens.flags[starts], np.zeros(_LOOK_AHEAD, np.int32))
        marked = np.flatnonzero(flags & OWN_LETTER)
        marked = marked[self.tokens.lengths[marked] > 1]
        flags[marked] = self.tokens.flags[starts[marked] + 1]
        return flags

    def start_with(self, tokens: Ints, flags: int) -> Bools:
        return self.initials[tokens] & flags > 0

    def next_words(self, tokens: Ints) -> Ints:
        """The token after each, looking past a little punctuation."""
        at = tokens + 1
        for _ in range(3):
            at += ~self.start_with(at, WORD)
        return at

    @cached_property
    def marks(self) -> Ints:
        """The tokens that are sentence marks, but for the very last token."""
        return np.flatnonzero(self.initials[: max(len(self.ids) - 1, 0)] & ENDS_SENTENCE)

    @cached_property
    def uses_capitals(self) -> bool:
        """Whether this text starts its sentences with capitals, and has small letters too."""
        after = self.initials[self.next_words(self.marks)]
        upper, lower = np.count_nonzero(after & UPPER), np.count_nonzero(after & LOWER)
        small = np.count_nonzero(self.initials & LOWER)
        return bool(upper >= max(2, _CAPITALISED_STARTS * (upper + lower)) and small > upper)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.ids, minlength=len(self.vocabulary))

    @cached_property
    def inner_counts(self) -> Ints:
        """For each word, its uses after a word or a comma on the same line."""
        after_word = (self.initials[: len(self.ids)] & WORD > 0) | self.tokens.are(",")
        inner = (after_word & (self.tokens.gaps == SPACED))[:-1]
        return np.bincount(self.ids[1:][inner], minlength=len(self.vocabulary))

    def lower_case_counts(self, tokens: Ints) -> Ints:
        """How often each of these capitalised tokens is written in lower case, in mid-sentence."""
        words, places = np.unique(self.ids[tokens], return_inverse=True)
        spellings = map(self.vocabulary.words.__getitem__, words.tolist())
        lower = self.vocabulary.find(map(self.orthography.lower, spellings))
        return np.where((lower >= 0) & (lower != words), self.inner_counts[lower], 0)[places]
