"""Applies a person's rulings on words: that a token is several words, that several tokens are one,
or that a spelling is a variant of another."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import Field, TypeAdapter

from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Amendments, Document, Multiwords
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UNTAGGED
from tagsprout.core.vocabulary import word_key
from tagsprout.taggers.splitting.multiwords import StoredWords
from tagsprout.taggers.splitting.words import WHOLE, Words, cased_like, extended, split_tokens
from tagsprout.taggers.tagger import Parts


class Change(NamedTuple):
    """Some `tokens` as written, which are a document's words up to `end`, become `words`."""

    end: int
    tokens: Words
    words: Words


@dataclass(frozen=True, eq=False)
class Mender:
    """`rules` give the words that some written tokens are. One in lower case serves any case."""

    orthography: Orthography
    rules: Mapping[Words, Words]

    def find(
        self, document: Document, once: Mapping[int, Change] | None = None
    ) -> dict[int, Change]:
        """The changes by their first word. Those made `once` come first, then the longest rule."""
        changes = dict(once or {})
        taken = {word for first, change in changes.items() for word in range(first, change.end)}
        corpus, offsets = document.corpus, document.written[1]
        opens = np.array(
            [self._fold(word) in self._openers for word in corpus.vocabulary.words], bool
        )
        lengths = sorted(set(map(len, self.rules)), reverse=True)
        ruling, ends = cache(self._ruling), set(corpus.offsets.tolist())
        hits = opens[corpus.word_ids[offsets[:-1]]] | (np.diff(offsets) > 1)
        for token in np.flatnonzero(hits).tolist():
            for length in lengths:
                edges = offsets[token : token + length + 1].tolist()
                if len(edges) <= length or not ends.isdisjoint(edges[1:-1]):
                    continue
                tokens = written_forms(document, token, token + length)
                words = tokens and ruling(tokens)
                if words and taken.isdisjoint(range(edges[0], edges[-1])):
                    changes[edges[0]] = Change(edges[-1], tokens, words)
                    taken.update(range(edges[0], edges[-1]))
        return changes

    def mend(self, document: Document) -> Document:
        """CoNLL-U is left as it is, since it must come back with only its tags changed."""
        folded = self._fold_all(document.corpus.vocabulary.words)
        untouched = self._openers.isdisjoint(folded) and not len(document.multiwords.words)
        if untouched or document.format == "conllu":
            return document
        return apply(document, self.find(document))[0]

    def respell(self, corpus: Corpus) -> Corpus:
        """With the standard spelling in place of each variant."""
        words = corpus.vocabulary.words
        if self._spellings.keys().isdisjoint((*words, *self._fold_all(words))):
            return corpus
        found = {at: self._standard(word) for at, word in enumerate(words)}
        if not (standards := {at: word for at, word in found.items() if word}):
            return corpus
        vocabulary, new = extended(corpus.vocabulary, list(standards.values()))
        ids = np.arange(len(words), dtype=np.int32)
        ids[list(standards)] = new
        return corpus.with_words(vocabulary, ids[corpus.word_ids])

    def _standard(self, word: str) -> str | None:
        found = self._spellings.get(word) or self._spellings.get(self._fold(word))
        return cased_like(word, found)[0] if found else None

    @cached_property
    def _spellings(self) -> dict[str, Words]:
        """A joined token is written with or without spaces."""
        rules = [(tokens, words) for tokens, words in self.rules.items() if len(words) == 1]
        return {gap.join(tokens): words for gap in ("", " ") for tokens, words in rules}

    @cached_property
    def _openers(self) -> set[str]:
        return {self._fold(tokens[0]) for tokens in self.rules}

    def _ruling(self, tokens: Words) -> Words | None:
        exact, folded = tuple(map(word_key, tokens)), tuple(map(self._fold, tokens))
        words = self.rules.get(exact) or self.rules.get(folded)
        return words and cased(tokens, words)

    def _fold(self, word: str) -> str:
        return word_key(self.orthography.lower(word))

    def _fold_all(self, words: Words) -> list[str]:
        """In one call, for a quick test of whether any rule bears on them."""
        return self._fold("\0".join(words)).split("\0")

    def to_parts(self) -> Parts:
        return Parts({}, {"rules": list(self.rules.items())})

    @classmethod
    def from_parts(cls, parts: Parts, orthography: Orthography) -> Self:
        stored: Any = Annotated[list[tuple[StoredWords, StoredWords]], Field(min_length=1)]
        return cls(orthography, dict(TypeAdapter(stored).validate_python(parts.values["rules"])))


def cased(tokens: Words, words: Words) -> Words:
    """A ruling's words with the capitals of the tokens that it is applied to."""
    return cased_like("".join(tokens), words)


def written_forms(document: Document, first: int, end: int) -> Words:
    """Those written tokens, or none if one is a multiword token that its own file has split."""
    spans, offsets = document.written
    if document.format == "conllu" and offsets[end] - offsets[first] > end - first:
        return ()
    return tuple(document.text[a:b] for a, b in spans[first:end].tolist())


def joined_form(document: Document, first: int, tokens: Words) -> str:
    """The tokens from the word `first` on, with a space wherever the text has one."""
    offsets = document.written[1]
    at = int(offsets.searchsorted(first))
    spaces = document.space_after[offsets[at + 1 : at + len(tokens)] - 1].tolist()
    return "".join(token + " " * gap for token, gap in zip(tokens, [*spaces, False], strict=True))


def apply(document: Document, changes: Mapping[int, Change]) -> tuple[Document, Ints]:
    """The mended document, whose variants keep their spelling, and where each word came from."""
    changes = {first: one for first, one in sorted(changes.items()) if _alters(first, one)}
    if not changes:
        return document, np.arange(len(document.corpus))
    forms = {first: joined_form(document, first, one.tokens) for first, one in changes.items()}
    whole, kept = _collapsed(document, {first: one.end for first, one in changes.items()}, forms)

    splits: dict[tuple[str, Words], int] = {}
    chosen, counts = np.full(len(kept), WHOLE, np.int32), np.ones(len(kept), np.int64)
    places = kept.searchsorted(list(changes)).tolist()
    for at, (first, one) in zip(places, changes.items(), strict=True):
        if len(one.words) > 1 and len(one.tokens) == 1:
            chosen[at] = splits.setdefault((forms[first], one.words), len(splits))
            counts[at] = len(one.words)
    origins = np.repeat(kept, counts)
    joined, standards = {}, {}
    for at, (first, one) in zip(
        origins.searchsorted(list(changes)).tolist(), changes.items(), strict=True
    ):
        if len(one.tokens) > 1:
            joined[at] = forms[first]
        if len(one.words) == 1 and word_key(one.words[0]) != word_key(forms[first]):
            standards[at] = one.words[0]
    mended = split_tokens(whole, [words for _, words in splits], chosen)
    return replace(mended, amendments=Amendments(joined, standards)), origins


def _alters(first: int, change: Change) -> bool:
    """A ruling may also say that tokens stay as they are, against a wider one."""
    if len(change.tokens) > 1:
        return len(change.words) == 1
    return change.end - first > 1 or change.words != change.tokens


def _collapsed(
    document: Document, ends: Mapping[int, int], forms: Mapping[int, str]
) -> tuple[Document, Ints]:
    """With one untagged word for each stretch of several, and the words that are kept."""
    corpus, (written, offsets) = document.corpus, document.written
    ends = {first: end for first, end in ends.items() if end - first > 1}
    if not ends:
        return document, np.arange(len(corpus))
    firsts, lasts = np.array(list(ends)), np.array(list(ends.values())) - 1
    keep = ~Multiwords(np.column_stack([firsts, lasts + 1]), written[:0]).covered(len(corpus))
    untouched = keep[document.multiwords.words[:, 0]]
    keep[firsts] = True
    kept, before = np.flatnonzero(keep), np.append(0, np.cumsum(keep))

    vocabulary, ids = extended(corpus.vocabulary, [forms[first] for first in ends])
    word_ids, tags = corpus.word_ids.copy(), corpus.tags.copy()
    word_ids[firsts], tags[firsts] = ids, UNTAGGED
    spans, spaces = document.spans.copy(), document.space_after.copy()
    spans[firsts, 0] = written[offsets.searchsorted(firsts), 0]
    spans[firsts, 1] = written[offsets.searchsorted(lasts + 1) - 1, 1]
    spaces[firsts] = spaces[lasts]

    def moved(said: Mapping[int, Any], join: Any) -> dict[int, Any]:
        parts: dict[int, list[Any]] = {}
        for word, value in sorted(said.items()):
            parts.setdefault(int(before[word + 1]) - 1, []).append(value)
        return {word: join(values) for word, values in parts.items()}

    def chained(values: Iterable[tuple[Any, ...]]) -> tuple[Any, ...]:
        return sum(values, ())

    annotated = document.with_annotations(
        glosses=moved(document.glosses, " ".join),
        lemmas=moved(document.lemmas, " ".join),
        morphemes=moved(document.morphemes, chained),
    )
    words = replace(corpus, offsets=before[corpus.offsets], tags=tags[kept])
    old = document.multiwords
    return replace(
        annotated,
        corpus=words.with_words(vocabulary, word_ids[kept]),
        spans=spans[kept],
        spaces=spaces[kept],
        multiwords=Multiwords(before[old.words[untouched]], old.spans[untouched]),
    ), kept
