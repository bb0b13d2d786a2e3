"""Finds the multiword tokens of raw text, such as contractions, and splits them into words.

A token that training had gets the words that it had there. Where it had several readings, a
classifier chooses from its neighbours. Any other token is left to `guessing`.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import Annotated, Self

import numpy as np
from pydantic import Field, TypeAdapter

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.characters import code_points
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Document, Texts
from tagsprout.core.labels import Column
from tagsprout.core.settings import Orthography
from tagsprout.core.spans import corpus_of
from tagsprout.core.vocabulary import word_key
from tagsprout.taggers.choosing.maxent import Maxent, Questions
from tagsprout.taggers.choosing.windows import (
    NO_HABITS,
    NO_VALUES,
    USUAL_TAG,
    WordTypes,
    list_features,
    read_habits,
    templates_of,
    word_habits,
)
from tagsprout.taggers.crf.features import LAST, SHAPE, WORD, KnownWords
from tagsprout.taggers.hashing import KeyTable
from tagsprout.taggers.spellings import Spellings
from tagsprout.taggers.splitting.guessing import Reading, SplitGuesser
from tagsprout.taggers.splitting.words import WHOLE, Words, cased_like, split_tokens
from tagsprout.taggers.tagger import Parts

_BESIDE = WORD, USUAL_TAG, SHAPE, LAST, LAST + 1, LAST + 2  # What counts of each neighbour.
_CONTEXTS = [
    (),
    ((SHAPE, 0),),
    *(((USUAL_TAG, one), (USUAL_TAG, other)) for one, other in ((-2, -1), (-1, 1), (1, 2))),
    *(((WORD, at),) for at in (-2, 2)),
    *(((kind, at),) for kind in _BESIDE for at in (-1, 1)),
]
_TEMPLATES = templates_of([*_CONTEXTS, *(((WORD, 0), *context) for context in _CONTEXTS)])
_SOME = Field(min_length=1)
StoredWords = Annotated[tuple[Annotated[str, Field(pattern=r"^[^\t\n\x00]+$")], ...], _SOME]


@dataclass(frozen=True, eq=False)
class MultiwordSplitter:
    """Tokens and their words are kept in lower case. A reading of one word leaves a token whole."""

    orthography: Orthography
    listed: Mapping[str, Words] = field(default_factory=dict)  # The tokens with one reading.
    ambiguous: Mapping[str, tuple[Words, ...]] = field(default_factory=dict)
    habits: KnownWords = NO_HABITS
    chooser: Maxent | None = None
    guesser: SplitGuesser | None = None

    @classmethod
    def train(
        cls, documents: Sequence[Document], orthography: Orthography, seed: int = 0
    ) -> Self | None:
        """From those documents that came with multiword tokens, or `None` if there are none."""
        documents = [one for one in documents if one.tokenised and len(one.multiwords.words)]
        if not documents:
            return None
        tokens, offsets = written_tokens(documents)
        corpus = Corpus.join([document.corpus for document in documents])
        splitter = cls(orthography, habits=word_habits(tokens, orthography))
        found, readings = splitter._readings(tokens, corpus, offsets)
        types = WordTypes(tokens.vocabulary.words, splitter.habits, orthography)
        splitter = replace(
            splitter,
            listed={
                token: each[0].words
                for token, each in readings.items()
                if len(each) == 1 and len(each[0].words) > 1
            },
            ambiguous={
                token: tuple(one.words for one in each)
                for token, each in sorted(readings.items())
                if len(each) > 1
            },
            guesser=SplitGuesser.train([each[0] for each in readings.values()], types, seed),
        )
        if not splitter.ambiguous:
            return splitter
        asked, questions = splitter._questions(tokens, types, splitter._entries(types))
        places = [splitter.ambiguous[found[at][0]].index(found[at][1]) for at in asked.tolist()]
        return replace(splitter, chooser=Maxent.train(questions, questions.firsts + places, seed))

    def split(self, document: Document, respelled: Corpus | None = None) -> Document:
        """A document that came in words is left as it is. `respelled` stands in for its words."""
        corpus = document.corpus if respelled is None else respelled
        if document.tokenised or not len(corpus):
            return document
        types = WordTypes(corpus.vocabulary.words, self.habits, self.orthography)
        entries, (_, firsts, readings) = self._entries(types), self._table
        # A split is one reading of one spelling. Those of a spelling are together.
        splits: list[Words] = []
        of_word, words = np.full(len(entries), WHOLE, np.int32), entries.nonzero()[0]
        ambiguous = False
        for word, entry in zip(words.tolist(), entries[words].tolist(), strict=True):
            of_word[word], token = len(splits), types.words[word]
            splits += [
                cased_like(token, one) for one in readings[firsts[entry] : firsts[entry + 1]]
            ]
            ambiguous |= entry <= len(self.ambiguous)
        for word, guessed in self.guesser.guess(types, entries) if self.guesser else ():
            of_word[word] = len(splits)
            splits.append(cased_like(types.words[word], guessed))
        if not splits:
            return document
        chosen = of_word.take(corpus.word_ids)
        if self.chooser and ambiguous:
            asked, questions = self._questions(corpus, types, entries)
            chosen[asked] += self.chooser.choose(questions) - questions.firsts
        return split_tokens(document, splits, chosen)

    def split_texts(self, texts: Texts) -> Texts:
        documents = tuple(map(self.split, texts.documents))
        corpus = Corpus.join([document.corpus for document in documents])
        return replace(texts, documents=documents, corpus=corpus)

    def _fold(self, word: str) -> str:
        return word_key(self.orthography.lower(word))

    def _readings(
        self, tokens: Corpus, corpus: Corpus, offsets: Ints
    ) -> tuple[list[tuple[str, Words]], dict[str, list[Reading]]]:
        """Each token with its words, and each token's readings, the commonest first."""
        # Tokens are looked up by their keys, so spellings that share a key count as one.
        keys = Spellings.of(tokens.vocabulary.words, self.orthography).lower.tolist()
        spelled = dict(zip(keys, map(self._fold, tokens.vocabulary.words), strict=True))
        written = Column([spelled[key] for key in keys], tokens.word_ids).tolist()
        words = Column(list(map(self._fold, corpus.vocabulary.words)), corpus.word_ids).tolist()
        spans = list(pairwise(offsets.tolist()))
        found = [(token, tuple(words[a:b])) for token, (a, b) in zip(written, spans, strict=True)]
        examples, readings = dict(zip(found, spans, strict=True)), defaultdict(list)
        for reading, uses in Counter(found).most_common():
            tags = tuple(corpus.tags[slice(*examples[reading])].tolist())
            readings[reading[0]].append(Reading(*reading, tags, uses))
        return found, readings

    @cached_property
    def _table(self) -> tuple[KeyTable, list[int], list[Words]]:
        """Entry `e` has the `readings` from `firsts[e]` up to `firsts[e + 1]`. Entry 0 has none.

        The ambiguous tokens come first, and in order, since their places are the chooser's labels.
        """
        tokens = [*sorted(self.ambiguous), *self.listed]
        entries = [*map(self.ambiguous.__getitem__, sorted(self.ambiguous))]
        entries += [(words,) for words in self.listed.values()]
        keys = Spellings.of(tokens, self.orthography).lower
        table = KeyTable.of(keys, np.arange(1, len(keys) + 1))
        firsts = np.cumsum([0, 0, *map(len, entries)]).tolist()
        return table, firsts, list(chain.from_iterable(entries))

    def _entries(self, types: WordTypes) -> Ints:
        return self._table[0].find(types.spellings.lower)

    def _questions(self, tokens: Corpus, types: WordTypes, entries: Ints) -> tuple[Ints, Questions]:
        """The ambiguous tokens, and a question about each."""
        firsts, labels, is_ambiguous = self._choices
        entries = entries.take(tokens.word_ids)
        asked = is_ambiguous.take(entries).nonzero()[0]
        text, entries = (types.attributes, tokens.word_ids, tokens.offsets), entries.take(asked)
        features = list_features(_TEMPLATES, *text, NO_VALUES, asked)
        return asked, Questions(features, firsts.take(entries), firsts[1:].take(entries), labels)

    @cached_property
    def _choices(self) -> tuple[Ints, Ints, Bools]:
        """The table's `firsts`, the labels of the ambiguous tokens' readings, and their entries."""
        firsts, count = np.array(self._table[1]), len(self.ambiguous)
        whole = np.array([len(words) == 1 for words in self._table[2][: firsts[count + 1]]], bool)
        labels = np.column_stack([1 + whole, 3 + np.arange(len(whole))]).astype(np.int32)
        return firsts, labels, np.isin(np.arange(len(firsts)), range(1, count + 1))

    def to_parts(self) -> Parts:
        values = {"listed": self.listed, "ambiguous": self.ambiguous}
        return Parts(self.habits.arrays(), values).joined(
            chooser=self.chooser, guesser=self.guesser
        )

    @classmethod
    def from_parts(cls, parts: Parts, orthography: Orthography) -> Self:
        stored = tuple[dict[str, StoredWords], dict[str, Annotated[tuple[StoredWords, ...], _SOME]]]
        given = parts.values["listed"], parts.values["ambiguous"]
        return cls(
            orthography,
            *TypeAdapter(stored).validate_python(given),
            read_habits(parts),
            parts.optional("chooser", Maxent),
            parts.optional("guesser", SplitGuesser, orthography),
        )


def written_tokens(documents: Sequence[Document]) -> tuple[Corpus, Ints]:
    """The tokens as written, each with its last word's tag, and the offsets of their words."""
    parts, sizes = [], []
    for document in documents:
        (spans, offsets), words = document.written, document.corpus
        tokens = corpus_of(code_points(document.text), spans, offsets.searchsorted(words.offsets))
        parts.append(tokens.with_tags(words.tagset, words.tags[offsets[1:] - 1]))
        sizes.append(np.diff(offsets))
    return Corpus.join(parts), np.cumsum(np.concatenate([[0], *sizes]))
