"""The baseline of Jansche's lecture (2004): each word gets the tag that it had most often.

An unknown word gets the commonest tag of the rarest words, unless it is known in another case.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.casing import fold_sentences
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import Tagset
from tagsprout.sequence.lattice import Chain, Lattice
from tagsprout.taggers.backoff import Backoff
from tagsprout.taggers.decoding import LatticeTagger, word_lattice
from tagsprout.taggers.hashing import Keys
from tagsprout.taggers.spellings import Spellings
from tagsprout.taggers.tagger import Parts, Training

_TIE_BREAK = 1e-4  # The count that the more general distribution has beside a word's own.


@dataclass(frozen=True, eq=False)
class BaselineTagger(LatticeTagger):
    method: ClassVar[str] = "baseline"

    tagset: Tagset
    orthography: Orthography
    words: Backoff
    unknown: Floats  # float32: the tags of the rarest words

    @cached_property
    def chain(self) -> Chain:  # type: ignore[override]
        return Chain.independent(len(self.tagset))

    def lattice(self, corpus: Corpus, allowed: Labels | None) -> Lattice:
        corpus = fold_sentences(corpus, self.orthography)
        keys = _keys(corpus, self.orthography)
        probabilities = self.words.refine(np.tile(self.unknown, (len(keys), 1)), keys)
        prior = np.ones(len(self.tagset), np.float32)
        unknown = self.words.lacks(keys[:, 0])
        return word_lattice(corpus.offsets, corpus.word_ids, probabilities, prior, allowed, unknown)

    def knows(self, words: Sequence[str]) -> Bools:
        return ~self.words.lacks(~Spellings.of(words, self.orthography).lower)

    def to_parts(self) -> Parts:
        return Parts({"unknown": self.unknown, **self.words.arrays("words")}, {})

    @classmethod
    def from_parts(cls, parts: Parts, tagset: Tagset, orthography: Orthography) -> Self:
        words = Backoff.from_parts(parts, "words", len(tagset))
        return cls(tagset, orthography, words, parts.probabilities("unknown", len(tagset)))


def train_baseline(corpus: Corpus, labels: Labels, training: Training) -> BaselineTagger:
    """A soft label counts in part for each of its tags."""
    labels, orthography = labels.over(training.listed(corpus, labels.tagset)), training.orthography
    corpus = fold_sentences(corpus, orthography)
    words, tags, counts = sightings(corpus.word_ids, labels)
    table = Backoff.of(_keys(corpus, orthography)[words], tags, counts, _TIE_BREAK, 0)
    uses = np.bincount(words, counts)[words]
    rarest = uses <= uses.min(initial=np.inf) + 0.5
    unknown = np.bincount(tags, counts * (rarest + _TIE_BREAK), len(labels.tagset)) + _TIE_BREAK
    return BaselineTagger(labels.tagset, orthography, table, (unknown / unknown.sum()).astype("f4"))


def sightings(words: Ints, labels: Labels) -> tuple[Ints, Ints, Floats]:
    """Words, tags, and how often the labels give the one to the other."""
    labelled, kinds = labels.rows >= 0, max(len(labels.table), 1)
    both = words[labelled].astype(np.int64) * kinds + labels.rows[labelled]
    both, uses = np.unique(both, return_counts=True)
    which, tags = np.nonzero((labels.table > 0)[both % kinds])
    return both[which] // kinds, tags, uses[which] * labels.table[both[which] % kinds, tags]


def _keys(corpus: Corpus, orthography: Orthography) -> Keys:
    spellings = Spellings.of(corpus.vocabulary.words, orthography)
    return np.column_stack([~spellings.lower, spellings.exact])
