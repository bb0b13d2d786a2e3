"""What people have settled about each word and token, at one position of the log."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from tagsprout.annotate.anchors import NOWHERE
from tagsprout.annotate.answers import Answers
from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.labels import Source, Tagging
from tagsprout.core.lexicon import Entry
from tagsprout.evidence.answers import ANSWERED, answer_evidence
from tagsprout.evidence.base import Evidence, by_people, counterparts_in, people_labels
from tagsprout.naming.analysis import Analysis


class Given:
    """The evidence that came with the texts, which no answer changes."""

    def __init__(self, analysis: Analysis, evidence: Iterable[Evidence]) -> None:
        self.analysis = analysis
        self.evidence = [one for one in evidence if one.source not in ANSWERED]
        self.counterparts = counterparts_in(self.evidence)
        _, sources = people_labels(analysis, self.evidence)
        self.in_input = sources == Source.INPUT
        self.untagged = sources == Source.MODEL
        words = analysis.folded.word_ids[self.untagged]
        self.untagged_counts = np.bincount(words, minlength=len(analysis.folded.vocabulary))


class AnnotationState:
    """A snapshot, so that the background threads can read it while answers go on."""

    def __init__(self, given: Given, answers: Answers) -> None:
        self.given = given
        self.folded = given.analysis.folded
        self.position = len(answers.events)
        by_word, by_token = answer_evidence(answers)
        self.evidence = [*given.evidence, by_word, by_token]
        self.marks, self.checks = by_token.labels(given.analysis), answers.labels("check")
        self.unsure_tokens = np.zeros(len(self.folded), bool)
        self.fixed = given.in_input.copy()  # Tagged one by one, apart from their word's lines.
        for placed in answers.placed.values():
            if placed.event.kind != "check" and not placed.event.entries and not placed.by_word:
                marked = self.unsure_tokens if placed.event.kind == "unsure" else self.fixed
                marked[placed.tokens[placed.standing & (placed.tokens != NOWHERE)]] = True
        self.answered_words = self._words(by_word.words.entries)
        self.settled_words = self.answered_words | (given.untagged_counts == 0)
        self.open_words = ~self.settled_words & ~self._words(answers.set_aside)

    def _words(self, names: Iterable[str]) -> Bools:
        marked = np.zeros(len(self.folded.vocabulary) + 1, bool)  # The last is for absent words.
        marked[self.folded.vocabulary.find(names)] = True
        return marked[:-1]

    @cached_property
    def coverage(self) -> float:
        """The share of tokens that a person has spoken for, by word or by token."""
        answered = (self.marks.rows >= 0) | self.answered_words[self.folded.word_ids]
        return float((answered | ~self.given.untagged).mean())

    def entry(self, word: int) -> tuple[Entry, Source] | None:
        """The weightiest thing that a person has said about the word as a whole."""
        name = self.folded.vocabulary.words[word]
        for one in reversed(by_people(self.evidence)):
            if entry := one.words.entries.get(name):
                return entry, one.source
        return None

    def over(self, learned: Tagging, tokens: Ints) -> Tagging:
        """The learned tags of a few tokens, corrected where they lag behind these answers."""
        assert learned.confidence is not None
        labels, sources = people_labels(self.given.analysis, self.evidence, tokens)
        tags, said = learned.tags[tokens], np.flatnonzero(labels.rows >= 0)
        behind = said[labels.table[labels.rows[said], tags[said]] == 0]
        tags[behind] = labels.table[labels.rows[behind]].argmax(axis=1)
        return Tagging(learned.tagset, tags, learned.confidence[tokens], sources)
