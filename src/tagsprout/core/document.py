"""One input text, before and after it is split into words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tagsprout.core.annotations import Annotations, Morpheme, Translation
from tagsprout.core.arrays import Bools, Ints, record
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.settings import Orthography

MAX_TOKEN_LENGTH = 10_000
NO_ANNOTATIONS = Annotations()


@dataclass(frozen=True, eq=False)
class Prose:
    """Text that a reader has taken out of a file, and that has yet to be split into words."""

    name: str
    format: str
    text: str
    # The character spans of the file's own utterances, which no sentence crosses.
    utterances: tuple[tuple[int, int], ...] = ()
    annotations: Annotations = NO_ANNOTATIONS  # by utterance


@record
class Passage:
    """A bounded stretch of a plain file that can be read apart from the rest."""

    name: str
    format: str
    text: str
    first_line: int = 1
    continues: bool = False  # It follows another passage of the same file.
    opening: str = ""  # How its file begins, if it continues one. That may declare the columns.
    ends: bool = True  # No other passage of the file follows it.

    def error(self, offset: int, cause: str, remedy: str) -> TagsproutError:
        line = self.first_line + self.text.count("\n", 0, offset)
        return TagsproutError(cause, remedy, self.name, line)

    def refuse_long_tokens(self, spans: Ints) -> None:
        if len(self.text) <= MAX_TOKEN_LENGTH:
            return
        too_long = np.flatnonzero(spans[:, 1] - spans[:, 0] > MAX_TOKEN_LENGTH)
        if len(too_long):
            cause = f"A word here is longer than the limit of {MAX_TOKEN_LENGTH:,} characters."
            raise self.error(spans[too_long[0], 0], cause, "Remove it, or put spaces in it.")


class Multiwords(NamedTuple):
    """Tokens that are written as one and hold several words, as `du` holds `de` and `le`."""

    words: Ints  # For each, in order: its first word, and the one after its last.
    spans: Ints  # Where each is written in the text.

    def covered(self, words: int) -> Bools:
        """Marks those of a document's words that are in one."""
        steps = np.zeros(words + 1, np.int8)
        steps[self.words[:, 0]] = 1
        steps[self.words[:, 1]] -= 1
        return np.cumsum(steps[:-1], dtype=np.int8) > 0

    def within(self, first: int, end: int, start: int = 0) -> "Multiwords":
        """Those of some whole sentences, counted from their first word and from `start`."""
        low, high = self.words[:, 0].searchsorted([first, end])
        return Multiwords(self.words[low:high] - first, self.spans[low:high] - start)


NO_MULTIWORDS = Multiwords(np.zeros((0, 2), np.int64), np.zeros((0, 2), np.int32))


@dataclass(frozen=True)
class Amendments:
    """What a person has said of a document's words in the annotator, by word. A document that has
    these, even empty ones, may be cut into other words than its file is."""

    joined: Mapping[int, str] = field(default_factory=dict)  # The form of tokens made into one.
    standards: Mapping[int, str] = field(default_factory=dict)  # The word that it is a variant of.
    notes: Mapping[int, str] = field(default_factory=dict)


@record
class Document:
    """A text and its words. Token `i` is `text[spans[i, 0]:spans[i, 1]]`, exactly as typed.

    The text of a tagged file is the file itself, so what lies between its tokens is not prose.
    In prose, the words of a multiword token share its letters out, and `forms` spells them.
    """

    name: str
    format: str
    text: str
    corpus: Corpus
    spans: Ints
    # Its annotations, or a function that finds them in its text when they are first wanted.
    annotated: Annotations | Callable[["Document"], Annotations] = NO_ANNOTATIONS
    spaces: Bools | None = None  # Given where the spans do not tell `space_after`.
    tokenised: bool = False  # The text is a file of tokens, with its markup, and not prose.
    multiwords: Multiwords = NO_MULTIWORDS
    amendments: Amendments | None = None
    unjoined: str = ""  # The text as it was read, if words broken across lines were then rejoined.

    @classmethod
    def join(cls, parts: Sequence["Document"], corpus: Corpus | None = None) -> "Document":
        """The document that these passages were cut from. `corpus` is theirs, if it is known."""
        first = parts[0]
        if len(parts) == 1:
            return first
        shifts = np.cumsum([0, *(len(part.text) for part in parts[:-1])]).tolist()
        firsts = np.cumsum([0, *(len(part.corpus) for part in parts[:-1])]).tolist()
        ranges = [
            (part.multiwords.words + word, part.multiwords.spans + at)
            for part, word, at in zip(parts, firsts, shifts, strict=True)
            if part is first or len(part.multiwords.words)
        ]
        annotated = first.annotated
        if not callable(annotated) or any(part.annotated != annotated for part in parts):
            counts = [(part.corpus.sentence_count, len(part.corpus)) for part in parts[:-1]]
            before = np.cumsum([(0, 0), *counts], axis=0).T.tolist()
            annotated = Annotations.join([part.annotations for part in parts], *before)
        rejoined = any(part.unjoined for part in parts)
        return cls(
            first.name,
            first.format,
            "".join(part.text for part in parts),
            corpus or Corpus.join([part.corpus for part in parts]),
            np.concatenate([part.spans + at for part, at in zip(parts, shifts, strict=True)]),
            annotated,
            spaces=np.concatenate([part.space_after for part in parts]),
            tokenised=first.tokenised,
            multiwords=Multiwords(*map(np.vstack, zip(*ranges, strict=True))),
            unjoined="".join(part.unjoined or part.text for part in parts) if rejoined else "",
        )

    @cached_property
    def annotations(self) -> Annotations:
        return self.annotated(self) if callable(self.annotated) else self.annotated

    def with_annotations(self, **changed: Any) -> "Document":
        return replace(self, annotated=replace(self.annotations, **changed))

    @property
    def titles(self) -> Mapping[int, str]:
        return self.annotations.titles

    @property
    def text_starts(self) -> dict[int, str]:
        """The first sentence of each text that the file holds, with its title if it has several."""
        titles = dict(sorted({0: "", **self.titles}.items()))
        return titles if len(titles) > 1 else {0: ""}

    @property
    def references(self) -> Mapping[int, str]:
        return self.annotations.references

    @property
    def speakers(self) -> Mapping[int, str]:
        return self.annotations.speakers

    @property
    def times(self) -> Mapping[int, tuple[int, int]]:
        return self.annotations.times

    @property
    def translations(self) -> Mapping[int, tuple[Translation, ...]]:
        return self.annotations.translations

    @property
    def glosses(self) -> Mapping[int, str]:
        return self.annotations.glosses

    @property
    def lemmas(self) -> Mapping[int, str]:
        return self.annotations.lemmas

    @property
    def morphemes(self) -> Mapping[int, tuple[Morpheme, ...]]:
        return self.annotations.morphemes

    @cached_property
    def space_after(self) -> Bools:
        """Whether a space follows each token in running text."""
        if self.spaces is not None:
            return self.spaces
        spaced = np.ones(len(self.spans), bool)
        spaced[:-1] = self.spans[1:, 0] > self.spans[:-1, 1]
        return spaced

    def forms(self, first: int = 0, end: int | None = None) -> list[str]:
        """The words of some whole sentences, as typed, or as their multiword token was split."""
        text, (starts, ends) = self.text, self.spans[first:end].T.tolist()
        forms = [text[a:b] for a, b in zip(starts, ends, strict=True)]
        if len(self.multiwords.words):
            for low, high in self.multiwords.within(first, first + len(forms)).words.tolist():
                forms[low:high] = self.corpus.words(first + low, first + high)
        if self.amendments:
            return [self.amendments.joined.get(at, form) for at, form in enumerate(forms, first)]
        return forms

    @cached_property
    def written(self) -> tuple[Ints, Ints]:
        """The tokens as running text has them: the span of each, and the offsets of its words."""
        opens = np.append(~self.multiwords.covered(len(self.spans)), True)
        opens[self.multiwords.words[:, 0]] = True
        spans = self.spans.copy()
        spans[self.multiwords.words[:, 0]] = self.multiwords.spans
        return spans[opens[:-1]], np.flatnonzero(opens)

    @cached_property
    def plain(self) -> "Document":
        """The same words in a text of nothing else, where even joined tokens have a true span."""
        joined = self.amendments.joined if self.amendments else {}
        spans, offsets = self.written
        firsts = offsets[:-1]
        tokens = zip(firsts.tolist(), spans.tolist(), strict=True)
        forms = [joined.get(first) or self.text[a:b] for first, (a, b) in tokens]
        lengths = np.fromiter(map(len, forms), np.int32, len(forms))
        ends = np.repeat(np.cumsum(lengths + 1, dtype=np.int32) - 1, np.diff(offsets))
        # A multiword token's first word has all its letters.
        placed = np.column_stack([ends, ends])
        placed[firsts, 0] -= lengths
        spaces = np.zeros(len(placed), bool)
        spaces[offsets[1:] - 1] = self.space_after[offsets[1:] - 1]
        multiwords = Multiwords(self.multiwords.words, placed[self.multiwords.words[:, 0]])
        text = " ".join(forms)
        return Document(
            self.name,
            "text",
            text,
            self.corpus,
            placed,
            self.annotations,
            spaces,
            False,
            multiwords,
        )

    def sentence_text(self, sentence: int) -> str:
        """The sentence as running text, on one line."""
        if self.amendments:
            return self.plain.sentence_text(sentence)
        spans, offsets = self.written
        first, last = offsets.searchsorted(self.corpus.offsets[sentence : sentence + 2])
        spaces = self.space_after[offsets[first + 1 : last + 1] - 1]
        tokens = zip(spans[first:last].tolist(), spaces, strict=True)
        return "".join(self.text[a:b] + " " * bool(spaced) for (a, b), spaced in tokens).rstrip()


@dataclass(frozen=True, eq=False)
class Texts:
    """`corpus` is the documents' tokens in order, and `orthography` is what they were read with.

    Where a person has mended words, `corpus` has the standard spelling in place of each variant.
    """

    documents: tuple[Document, ...]
    corpus: Corpus
    orthography: Orthography
    mends: tuple[str, ...] = ()  # The ids of their events.
    unmended: "Texts | None" = None
    origins: Ints | None = None  # For each word, the first of `unmended` that it was made from.

    def by_token(self, find: Callable[[Annotations], Mapping[int, str]]) -> list[dict[int, str]]:
        """What `find` gives for each document, by the tokens of the whole `corpus`."""
        firsts = np.cumsum([0, *(len(each.corpus) for each in self.documents)]).tolist()
        return [
            {first + token: value for token, value in find(document.annotations).items()}
            for document, first in zip(self.documents, firsts, strict=False)
        ]
