"""What the writers of field files share: a document's tags, by their place in its text."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Protocol, cast

import numpy as np

from tagsprout.core.annotations import Coverage
from tagsprout.core.arrays import Bools, Ints, distinct_rows, take
from tagsprout.core.document import Document
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Source, Tagging
from tagsprout.formats.decoding import Original
from tagsprout.formats.fieldwork.interlinear import Places, Transcript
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
    as_read: list[Transcript | Document] = field(default_factory=list)

    @classmethod
    def of(cls, document: Document, tagging: Tagging, own_names: TagNames) -> "TaggedDocument":
        """Where a person gave a word several tags, the choice among them is a guess. A category
        that the file has is written as it stands, so it leaves nothing to choose."""
        stated = (np.asarray(tagging.sources) == Source.INPUT) & (document.corpus.tags >= 0)
        return cls(document, tagging, (tagging.authors == Source.MODEL) & ~stated, own_names)

    @cached_property
    def forms(self) -> list[str]:
        return self.document.forms()

    @cached_property
    def _guessed(self) -> list[bool]:
        return self.guessed.tolist()

    @cached_property
    def _named(self) -> tuple[list[str], Bools, Ints]:
        """The name of each kind of use, whether it is a guess, and the kind of each token."""
        corpus, tags, own = self.document.corpus, self.tagging.tagset.names, self.own_names
        words, categories = corpus.vocabulary.words, [*corpus.tagset.names, ""]
        stated = np.broadcast_to(np.asarray(self.tagging.sources) == Source.INPUT, len(corpus))
        columns = (self.tagging.tags, corpus.word_ids, corpus.tags, self.guessed, stated)
        examples, kinds = distinct_rows(*columns)
        rows = zip(*(column[examples].tolist() for column in columns), strict=True)
        names = [
            (kept and categories[category])
            or own.name(tags[tag], words[word], categories[category], guess)
            if own is not None
            else tags[tag]
            for tag, word, category, guess, kept in rows
        ]
        return names, self.guessed[examples], kinds

    @cached_property
    def _names(self) -> list[str]:
        names, _, kinds = self._named
        return take(names, kinds)

    @cached_property
    def kinds_of_mark(self) -> tuple[list[str], Ints]:
        """Tags, with the mark of a guess on those that are one, and which each token has."""
        names, guesses, kinds = self._named
        pairs = zip(names, guesses.tolist(), strict=True)
        return [name + GUESS_MARK * guess for name, guess in pairs], kinds

    @cached_property
    def marks(self) -> list[str]:
        return take(*self.kinds_of_mark)

    def places_in(self, original: Original) -> Places:
        places = self.document.annotations.places
        if places.checksum != zlib.crc32(original.utf8):
            cause = "This file changed while it was being tagged."
            raise TagsproutError(cause, "Run the command again.", original.path)
        return places

    def read_again(self, letters: str) -> Document | None:
        """The tokens and tags of the written file, if they are known without parsing it."""
        path, format = Path(self.document.name), self.document.format
        for known in self.as_read:
            if isinstance(known, Document):
                return known
            with suppress(TagsproutError):  # With no utterances, there is no text.
                return cast(Document, known.read(path, format, letters, True, Coverage()))
        return None

    def tokens(self, spans: Ints) -> Iterator[range]:
        """Those that start in each span."""
        return map(range, *self.document.spans[:, 0].searchsorted(spans).T.tolist())

    def words(self, spans: Ints) -> Iterator[Sequence[int]]:
        """The tokens of each written word without its punctuation, unless that is all it has."""
        for tokens in self.tokens(spans):
            if len(tokens) < 2:
                yield tokens
            else:
                yield [token for token in tokens if has_letters(self.forms[token])] or tokens[:1]

    def tag(self, tokens: Sequence[int]) -> str:
        return "+".join(map(self._names.__getitem__, tokens))

    def is_guess(self, tokens: Sequence[int]) -> bool:
        return any(map(self._guessed.__getitem__, tokens))

    def marked(self, tokens: Sequence[int]) -> str:
        if len(tokens) == 1:
            return self.marks[tokens[0]]
        return self.tag(tokens) + GUESS_MARK * self.is_guess(tokens)
