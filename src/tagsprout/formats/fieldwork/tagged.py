"""What the writers of field files share: a document's tags, by their place in its text."""

import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Protocol, cast

import numpy as np

from tagsprout.core.annotations import Coverage
from tagsprout.core.arrays import Bools
from tagsprout.core.document import Document
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Source, Tagging
from tagsprout.formats.decoding import Original
from tagsprout.formats.fieldwork.interlinear import Places, Span, Transcript, Utterance
from tagsprout.formats.words import GUESS_MARK, has_letters


class TagNames(Protocol):
    """What a user's files call the tags."""

    def name(self, tag: str, word: str, category: str, guess: bool) -> str: ...

    def __contains__(self, name: object) -> bool: ...


@dataclass(frozen=True, eq=False)
class TaggedDocument:
    """Without `own_names`, tags are written as they are. A writer may count in `outcomes` what
    became of them. One that knows what its reader will find puts that in `as_read`."""

    document: Document
    tagging: Tagging
    guessed: Bools
    own_names: TagNames | None = None
    outcomes: Counter[tuple[str, str]] = field(default_factory=Counter)
    as_read: list[Utterance] = field(default_factory=list)

    @classmethod
    def of(cls, document: Document, tagging: Tagging, own_names: TagNames) -> "TaggedDocument":
        """Where a person gave a word several tags, the choice among them is a guess. A category
        that the file has is written as it stands, so it leaves nothing to choose."""
        stated = (np.asarray(tagging.sources) == Source.INPUT) & (document.corpus.tags >= 0)
        return cls(document, tagging, (tagging.authors == Source.MODEL) & ~stated, own_names)

    @cached_property
    def _starts(self) -> list[int]:
        return self.document.spans[:, 0].tolist()

    @cached_property
    def _forms(self) -> list[str]:
        return self.document.forms()

    @cached_property
    def _guessed(self) -> list[bool]:
        return self.guessed.tolist()

    @cached_property
    def _names(self) -> list[str]:
        corpus, tags = self.document.corpus, self.tagging.tagset.names
        if (own := self.own_names) is None:
            return [tags[tag] for tag in self.tagging.tags.tolist()]
        words, categories = corpus.vocabulary.words, [*corpus.tagset.names, ""]
        stated = np.asarray(self.tagging.sources) == Source.INPUT
        columns = (self.tagging.tags, corpus.word_ids, corpus.tags, self.guessed, stated)
        rows = list(zip(*(column.tolist() for column in columns), strict=True))
        names = {
            (tag, word, category, guess, kept): (kept and categories[category])
            or own.name(tags[tag], words[word], categories[category], guess)
            for tag, word, category, guess, kept in dict.fromkeys(rows)
        }
        return list(map(names.__getitem__, rows))

    def places_in(self, original: Original) -> Places:
        places = self.document.annotations.places
        if places.checksum != zlib.crc32(original.utf8):
            cause = "This file changed while it was being tagged."
            raise TagsproutError(cause, "Run the command again.", original.path)
        return places

    def read_again(self, letters: str) -> Document | None:
        """The tokens and tags of the written file, if they are known without parsing it."""
        path, format = Path(self.document.name), self.document.format
        with suppress(TagsproutError):  # With no utterances, there is no text.
            read = Transcript.of(self.as_read).read(path, format, letters, True, Coverage())
            return cast(Document, read)
        return None

    def tokens(self, span: Span) -> range:
        return range(bisect_left(self._starts, span[0]), bisect_left(self._starts, span[1]))

    def form(self, token: int) -> str:
        return self._forms[token]

    def words(self, span: Span) -> list[int]:
        """The tokens of a written word without its punctuation, unless that is all it has."""
        tokens = list(self.tokens(span))
        if len(tokens) < 2:
            return tokens
        return [token for token in tokens if has_letters(self.form(token))] or tokens[:1]

    def tag(self, tokens: Sequence[int]) -> str:
        return "+".join(map(self._names.__getitem__, tokens))

    def is_guess(self, tokens: Sequence[int]) -> bool:
        return any(map(self._guessed.__getitem__, tokens))

    def marked(self, tokens: Sequence[int]) -> str:
        if len(tokens) == 1:
            return self._names[tokens[0]] + GUESS_MARK * self._guessed[tokens[0]]
        return self.tag(tokens) + GUESS_MARK * self.is_guess(tokens)
