"""A tag for one use of a word is an exception, unless it is part of a fair sample.

People correct what stands out, so a correction says little of its word's other uses. Alone, it
moves at most a few uses between the same two words, and teaches nothing. Several that agree, and
the answers to our own questions about uses, reach the word's uses in like contexts (`reach.py`).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels, Source, Tagging
from tagsprout.core.lexicon import Lexicon
from tagsprout.evidence.base import Evidence, people_labels
from tagsprout.naming.analysis import Analysis
from tagsprout.taggers.model import SUREST_CHOICE

WHOLE_SENTENCE, FEWEST_IN_SAMPLE = 0.75, 4
PARTLY_TAGGED = 0.05  # An input with more scattered tags than this was tagged, not corrected.
MOST_TWINS = 0.02  # Of a word's uses.
_TWIN = 0.7  # The confidence in one.
NEW_TAG = 0.2  # The prior of a tag that only corrections give to a word, beside its main tag's 1.


@dataclass(frozen=True, eq=False)
class CorrectedUses:
    """Token `tokens[i]` was given `tags[i]`."""

    tokens: Ints
    tags: Ints
    answers: Ints  # The same number for the tokens that were tagged as one group.
    asked: Bools
    lone: Bools

    def __len__(self) -> int:
        return len(self.tokens)

    def among(self, kept: Bools) -> "CorrectedUses":
        return CorrectedUses(*(values[kept] for values in vars(self).values()))


class Chosen(NamedTuple):
    tokens: Ints
    tags: Ints
    confidence: Floats


@dataclass(frozen=True, eq=False)
class PeopleSaid:
    labels: Labels  # The weightiest thing that a person has said about each token.
    sources: Ints
    general: Labels  # The same without the corrections.
    corrections: CorrectedUses

    @classmethod
    def of(cls, analysis: Analysis, evidence: Sequence[Evidence]) -> "PeopleSaid":
        corpus = analysis.folded
        labels, sources = people_labels(analysis, evidence)
        by_token = [
            one for one in evidence if one.tokens is not None and one.source > Source.LEXICON
        ]
        singly = np.isin(sources, [one.source for one in by_token])
        questions = np.full(len(corpus), -1, np.int32)
        for one in by_token:
            if one.questions is not None:
                questions = np.where(sources == one.source, one.questions, questions)
        general, exceptional = labels, singly
        if singly.any():
            entries, _ = people_labels(analysis, [e for e in evidence if e not in by_token])
            fair = _fair_sample(corpus, singly, sources, entries.rows >= 0)
            exceptional = singly & ~fair | (questions >= 0)
        if exceptional.any():
            rest = [_without(one, exceptional) if one in by_token else one for one in evidence]
            general = people_labels(analysis, rest)[0]
        tokens = np.flatnonzero(exceptional)
        tags, questions = labels.table[labels.rows[tokens]].argmax(axis=1), questions[tokens]
        asked = questions >= 0
        alone = times(corpus.word_ids[tokens] * np.int64(len(labels.tagset)) + tags) == 1
        listed = general.table_or_zeros[general.rows[tokens], tags] > 0
        answers = np.where(asked, questions, -1 - tokens)
        corrections = CorrectedUses(tokens, tags, answers, asked, alone & ~(asked & listed))
        return cls(labels, sources, general, corrections)

    @cached_property
    def tagged_most(self) -> bool:
        """Whether most tokens have a tag of their own, as in a treebank."""
        singly = np.count_nonzero(self.sources >= Source.INPUT) - len(self.corrections)
        return bool(singly > len(self.sources) / 2)

    def unchallenged(self, lexicon: Lexicon, corpus: Corpus) -> Lexicon:
        """For new text: without the entries that lack a tag on which corrections agree.

        The tagger has learned those words, and what it gives them is its own guess.
        """
        agreed, entries = self.corrections.among(~self.corrections.lone), dict(lexicon.entries)
        for word, tag in np.unique([corpus.word_ids[agreed.tokens], agreed.tags], axis=1).T:
            key, name = corpus.vocabulary.words[word], self.labels.tagset.names[tag]
            if key in entries and name not in entries[key].tags:
                del entries[key]
        return Lexicon(entries)

    def overruling(self, tagging: Tagging, chosen: Chosen, corpus: Corpus) -> Tagging:
        """The tagger's tags, under the `chosen` ones and the twins of lone corrections."""
        tags, sources = np.array(tagging.tags), np.array(self.sources)
        confidence, table = np.array(tagging.confidence), self.labels.table_or_zeros
        found = twins(corpus, self.corrections.among(self.corrections.lone))
        rows = self.labels.rows[found.tokens]
        found = found.among((rows < 0) | (table[rows, found.tags] > 0))
        for tokens, new, sure in chosen, (found.tokens, found.tags, np.full(len(found), _TWIN)):
            rows = self.labels.rows[tokens]
            unlisted = table[rows, new] == 0
            open_ = (self.sources[tokens] < Source.INPUT) & (table[rows, new] < 1)
            tags[tokens[open_]] = new[open_]
            confidence[tokens[open_]] = sure[open_].clip(max=SUREST_CHOICE)
            sources[tokens[open_ & unlisted]] = Source.MODEL
        return Tagging(tagging.tagset, tags, confidence, sources)


def twins(corpus: Corpus, corrections: CorrectedUses) -> CorrectedUses:
    """For each correction, its word's other uses between the same two words, if they are few."""
    if not len(corrections):
        return corrections
    size = np.int64(len(corpus.vocabulary) + 1)
    uses = np.flatnonzero(np.isin(corpus.word_ids, corpus.word_ids[corrections.tokens]))
    sides = np.unique(
        (corpus.neighbours(-1) * size + corpus.neighbours(1))[uses], return_inverse=True
    )[1]
    trigrams = np.unique(sides * size + corpus.word_ids[uses], return_inverse=True)[1]
    corrected = trigrams[np.searchsorted(uses, corrections.tokens)]
    owners = np.full(len(uses), -1)
    owners[corrected] = np.where(times(corrected) == 1, np.arange(len(corrected)), -1)
    few = times(trigrams) - 1 <= np.maximum(1, MOST_TWINS * corpus.counts[corpus.word_ids[uses]])
    found = few & (owners[trigrams] >= 0)
    return replace(corrections.among(owners[trigrams][found]), tokens=uses[found])


def _fair_sample(corpus: Corpus, singly: Bools, sources: Ints, of_words: Bools) -> Bools:
    """The tokens of whole sentences, of whole words, and of an input that is partly tagged."""
    words, in_input = corpus.word_ids, singly & (sources == Source.INPUT)
    share = (np.bincount(words, singly) / np.bincount(words).clip(1))[words]
    whole_word = (share == 1) | (share > 0.5) & (of_words | in_input)
    fair = whole_word.copy()
    # The lines of answered words fill sentences that nobody has read.
    for tagged in (in_input, singly & ~in_input & ~(whole_word & of_words)):
        shares = np.add.reduceat(tagged, corpus.offsets[:-1], dtype=np.int64) / corpus.lengths
        sample = tagged & np.repeat(shares >= WHOLE_SENTENCE, corpus.lengths)
        fair |= sample & (sample.sum() >= FEWEST_IN_SAMPLE)
    return fair | in_input & ((in_input & ~fair).mean() > PARTLY_TAGGED)


def _without(evidence: Evidence, tokens: Bools) -> Evidence:
    assert evidence.tokens is not None
    rows = np.where(tokens, -1, evidence.tokens.rows)
    return replace(evidence, tokens=replace(evidence.tokens, rows=rows))


def times(keys: Ints) -> Ints:
    """How often each key occurs."""
    _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[which]
