"""Finds the multiword tokens of raw text, such as contractions, and splits them into words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from tagsprout.core.document import Document
from tagsprout.core.settings import Orthography
from tagsprout.core.vocabulary import word_key
from tagsprout.taggers.splitting.words import WHOLE, Words, cased_like, split_tokens
from tagsprout.taggers.tagger import Parts


@dataclass(frozen=True, eq=False)
class MultiwordSplitter:
    """`listed` gives the words of each token that is always split, all in lower case."""

    orthography: Orthography
    listed: Mapping[str, Words] = field(default_factory=dict)

    def with_splits(self, splits: Mapping[str, Sequence[str]]) -> Self:
        """These tokens always get these words. A token that is given one word stays whole."""
        fold = self._fold
        given = {fold(token): tuple(map(fold, words)) for token, words in splits.items()}
        return replace(self, listed={**self.listed, **given})

    def split(self, document: Document) -> Document:
        """A document that came in words is left as it is."""
        if document.tokenised:
            return document
        words = document.corpus.vocabulary.words
        splits: list[Words] = []
        of_word = np.full(len(words), WHOLE, np.int32)
        for at, word in enumerate(words):
            if len(found := self.listed.get(self._fold(word), ())) > 1:
                of_word[at] = len(splits)
                splits.append(cased_like(word, found))
        return split_tokens(document, splits, of_word[document.corpus.word_ids])

    def _fold(self, word: str) -> str:
        return word_key(self.orthography.lower(word))

    def to_parts(self) -> Parts:
        return Parts({}, {"listed": self.listed})

    @classmethod
    def from_parts(cls, parts: Parts, orthography: Orthography) -> Self:
        listed = Parts({}, parts.values["listed"])
        return cls(orthography, {token: listed.strings(token) for token in listed.values})
