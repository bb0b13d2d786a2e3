"""Word processors type `l’eau` where a treebank has `l'eau`, and keyboards do the opposite."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tagsprout.core.corpus import Corpus
from tagsprout.core.settings import Orthography
from tagsprout.core.vocabulary import Vocabulary
from tagsprout.taggers.tagger import Parts

_OTHER = {"'": "’", "’": "'"}
_SLIPS = 0.1  # Past this share of the uses, training has taught both, and they may differ.


@dataclass(frozen=True)
class UsualApostrophe:
    mark: str

    @classmethod
    def of(cls, corpus: Corpus) -> Self | None:
        """`None` unless the words keep to one."""
        words = corpus.vocabulary.words
        counts = np.bincount(corpus.word_ids, minlength=len(words))
        uses = {mark: counts[[mark in word != mark for word in words]].sum() for mark in _OTHER}
        usual = [mark for mark, other in _OTHER.items() if uses[other] < _SLIPS * uses[mark]]
        return cls(usual[0]) if usual else None

    def respell(self, corpus: Corpus) -> Corpus:
        """With it in place of the other. One that stands alone is a quotation mark, and stays."""
        words, other = corpus.vocabulary.words, _OTHER[self.mark]
        if other not in "".join(words):
            return corpus
        words = tuple([word if word == other else word.replace(other, self.mark) for word in words])
        if len(set(words)) == len(words):  # No two have become one.
            respelled = Vocabulary(words, words)
            return Corpus(respelled, corpus.word_ids, corpus.offsets, corpus.tagset, corpus.tags)
        vocabulary, ids = Vocabulary.of_keys(words, words)
        return corpus.with_words(vocabulary, ids[corpus.word_ids])

    def to_parts(self) -> Parts:
        return Parts({}, {"mark": self.mark})

    @classmethod
    def from_parts(cls, parts: Parts, orthography: Orthography) -> Self:
        if parts.values["mark"] not in _OTHER:
            raise ValueError("bad apostrophe")
        return cls(parts.values["mark"])
