"""What the writers of field files share: a document's tags, by their place in its text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagsprout.core.arrays import Bools
from tagsprout.core.document import Document
from tagsprout.core.labels import Tagging
from tagsprout.formats.fieldwork.interlinear import Span
from tagsprout.formats.fieldwork.words import GUESS_MARK, has_letters


@dataclass(frozen=True, eq=False)
class TaggedDocument:
    """A document's tags, to be found by their place in its text."""

    document: Document
    tagging: Tagging
    guessed: Bools

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.ascontiguousarray(self.document.spans[:, 0], np.int64)

    def tokens(self, span: Span) -> range:
        return range(*np.searchsorted(self._starts, span).tolist())

    def form(self, token: int) -> str:
        start, end = self.document.spans[token]
        return self.document.text[start:end]

    def words(self, span: Span) -> list[int]:
        """The tokens of a written word without its punctuation, unless that is all it has."""
        tokens = self.tokens(span)
        return [token for token in tokens if has_letters(self.form(token))] or list(tokens[:1])

    def tag(self, tokens: Sequence[int]) -> str:
        return "+".join(self.tagging.tagset.names[self.tagging.tags[token]] for token in tokens)

    def is_guess(self, tokens: Sequence[int]) -> bool:
        return any(self.guessed[token] for token in tokens)

    def marked(self, tokens: Sequence[int]) -> str:
        return self.tag(tokens) + GUESS_MARK * self.is_guess(tokens)
