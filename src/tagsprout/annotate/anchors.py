"""Ties marks to tokens, so that answers outlive re-tokenising and edits to the texts.

While a text is unchanged, a mark belongs to the token with its character offsets. Once the text
has been edited, it belongs to a token with the same spelling and the same letters on both sides.
"""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagsprout.annotate.concordance import loose_spelling
from tagsprout.annotate.events import Mark
from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Document
from tagsprout.core.errors import TagsproutError

CONTEXT_LETTERS = 16
NOWHERE = -1

_Context = tuple[str, str]


@dataclass(frozen=True)
class TokenOrigin:
    """What its file says about a token."""

    document: str
    reference: str  # The sentence's own, or else its number in the document.
    gloss: str | None
    translation: str | None


class Anchors:
    """`corpus` is the documents' tokens, joined in order."""

    def __init__(self, documents: Sequence[Document], corpus: Corpus) -> None:
        self.documents = documents
        self.corpus = corpus
        self.firsts = np.cumsum([0, *(len(document.corpus) for document in documents)])
        self._uses: dict[str, dict[_Context, list[int]]] = {}

    def document_of(self, tokens: Ints) -> Ints:
        return np.searchsorted(self.firsts, tokens, side="right") - 1

    def cite(self, token: int) -> TokenOrigin:
        at = int(self.firsts.searchsorted(token, side="right")) - 1
        document, place = self.documents[at], token - int(self.firsts[at])
        sentence = int(document.corpus.offsets.searchsorted(place, side="right")) - 1
        translation = " / ".join(each.text for each in document.translations.get(sentence, ()))
        reference = document.references.get(sentence) or str(sentence + 1)
        return TokenOrigin(
            document.name, reference, document.glosses.get(place), translation or None
        )

    def find(self, reference: str, near: int) -> int:
        """The first token of the sentence that best fits a reference, or a part of one.

        Of those that fit equally, one in the same text as the token `near` comes first.
        """
        wanted, here = loose_spelling(reference), int(self.document_of(np.array(near)))
        best = (3, NOWHERE)
        for at in sorted(range(len(self.documents)), key=lambda at: at != here):
            document = self.documents[at]
            starts = list(enumerate(document.corpus.offsets[:-1].tolist()))
            # Each text in a file may number its sentences from 1.
            inside = near - self.firsts[at] if at == here else 0
            first = max(s for s in document.text_starts if document.corpus.offsets[s] <= inside)
            for sentence, start in starts[first:] + starts[:first]:
                given = document.references.get(sentence) or str(sentence + 1)
                if given == reference:
                    return start + int(self.firsts[at])
                own = loose_spelling(given) if sentence in document.references else given
                ends = own.endswith(wanted) and not own[: -len(wanted)][-1:].isdigit()
                part = wanted in own and sentence in document.references
                if (fit := [own == wanted, ends, part, True].index(True)) < best[0]:
                    best = (fit, start + int(self.firsts[at]))
        if not wanted or best[1] == NOWHERE:
            cause = f"No sentence has the reference {reference!r}."
            raise TagsproutError(cause, "Type it as it stands beside a sentence.")
        return best[1]

    def marks(self, tokens: Ints, tags: Sequence[str]) -> tuple[Mark, ...]:
        names = [document.name for document in self.documents]
        spellings = self.written.vocabulary.words
        columns = zip(
            tags,
            self.document_of(tokens).tolist(),
            self._spans[tokens].tolist(),
            self.written.word_ids[tokens].tolist(),
            self._contexts(tokens),
            strict=True,
        )
        return tuple(
            Mark(tag, names[at], self._digests[at], start, end, spellings[word], *context)
            for tag, at, (start, end), word, context in columns
        )

    def place(self, marks: Sequence[Mark], loosely: bool = False) -> Ints:
        """The token of each mark, or `NOWHERE`. `loosely` takes the one with its first letter."""
        by_text = defaultdict(list)
        for index, mark in enumerate(marks):
            by_text[mark.document, mark.digest].append(index)
        tokens = np.full(len(marks), NOWHERE, np.int64)
        for (name, digest), indices in by_text.items():
            group = [marks[index] for index in indices]
            same = [at for at, other in enumerate(self._digests) if other == digest]
            if same:
                at = next((at for at in same if self.documents[at].name == name), same[0])
                tokens[indices] = self._by_offsets(at, group, loosely)
            else:
                tokens[indices] = self._by_context(name, group)
        return tokens

    def _by_offsets(self, at: int, marks: Sequence[Mark], loosely: bool) -> Ints:
        spans = self.documents[at].spans
        if not len(spans):
            return np.full(len(marks), NOWHERE)
        wanted = np.array([(mark.start, mark.end) for mark in marks])
        # A tiered file's tokens need not come in the order of their characters.
        order = self._orders[at]
        found = order[np.searchsorted(spans[:, 0], wanted[:, 0], sorter=order) % len(spans)]
        fits = (spans[found] == wanted).all(axis=1)
        if loosely:
            found = order[np.searchsorted(spans[:, 0], wanted[:, 0], "right", order) - 1]
            fits = (spans[found, 0] <= wanted[:, 0]) & (wanted[:, 0] < spans[found, 1])
        return np.where(fits, found + self.firsts[at], NOWHERE)

    def _by_context(self, name: str, marks: Sequence[Mark]) -> list[int]:
        """Look in the text of the same name or, if it is gone, in any that leaves no doubt."""
        named = [at for at, document in enumerate(self.documents) if document.name == name]
        first, end = self.firsts[[named[0], named[-1] + 1]] if named else (0, len(self.corpus))
        alike = defaultdict(list)
        for index, mark in enumerate(marks):
            alike[mark.spelling, _letters(mark.before, mark.after)].append(index)
        tokens = [NOWHERE] * len(marks)
        for (spelling, context), indices in alike.items():
            uses = [use for use in self._uses_of(spelling).get(context, ()) if first <= use < end]
            indices.sort(key=lambda index: marks[index].start)
            if len(uses) == len(indices):
                for index, use in zip(indices, uses, strict=True):
                    tokens[index] = use
            elif uses and named:  # A repeated sentence: the nearest repeat is the likeliest.
                starts = self._spans[uses, 0]
                for index in indices[: len(uses)]:
                    nearest = int(np.abs(starts - marks[index].start).argmin())
                    tokens[index] = uses[nearest]
                    starts[nearest] = np.iinfo(starts.dtype).max
        return tokens

    def _uses_of(self, spelling: str) -> dict[_Context, list[int]]:
        if spelling not in self._uses:
            word = self.written.vocabulary.ids.get(spelling, NOWHERE)
            tokens = np.flatnonzero(self.written.word_ids == word)
            uses = self._uses[spelling] = {}
            for token, context in zip(tokens.tolist(), self._contexts(tokens), strict=True):
                uses.setdefault(_letters(*context), []).append(token)
        return self._uses[spelling]

    def _contexts(self, tokens: Ints) -> list[_Context]:
        """Enough of the sentence on each side to hold `CONTEXT_LETTERS`, spaces aside."""
        text, starts = self._spaced
        sentences = self.corpus.sentence_of(tokens)
        reach = 2 * CONTEXT_LETTERS
        left = np.maximum(starts[self.corpus.offsets[sentences]], starts[tokens] - reach)
        right = np.minimum(starts[self.corpus.offsets[sentences + 1]], starts[tokens + 1] + reach)
        edges = np.column_stack([left, starts[tokens], starts[tokens + 1], right]).tolist()
        return [(text[a:b].strip(), text[c:d].strip()) for a, b, c, d in edges]

    @cached_property
    def written(self) -> Corpus:
        """The corpus with each variant spelling as its text has it."""
        if any(document.amendments for document in self.documents):
            return Corpus.join([document.corpus for document in self.documents])
        return self.corpus

    @cached_property
    def _spaced(self) -> tuple[str, Ints]:
        """All the tokens with a space between them, and where each starts."""
        corpus = self.written
        widths = np.array([len(word) + 1 for word in corpus.vocabulary.words], np.int64)
        return " ".join(corpus.words(0, len(corpus))), np.append(
            0, np.cumsum(widths[corpus.word_ids])
        )

    @cached_property
    def _spans(self) -> Ints:
        return np.concatenate([document.spans for document in self.documents])

    @cached_property
    def _orders(self) -> list[Ints]:
        return [np.argsort(document.spans[:, 0], kind="stable") for document in self.documents]

    @cached_property
    def _digests(self) -> list[str]:
        texts = ((d.unjoined or d.text).encode("utf-8", "surrogatepass") for d in self.documents)
        return [hashlib.sha256(text).hexdigest()[:16] for text in texts]


def _letters(before: str, after: str) -> _Context:
    """A context without its spaces, which depend on how the text was split."""
    return before.replace(" ", "")[-CONTEXT_LETTERS:], after.replace(" ", "")[:CONTEXT_LETTERS]
