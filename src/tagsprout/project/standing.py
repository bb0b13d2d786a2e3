"""What people have settled about each word and token, at one position of the log."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagsprout.annotate.anchors import NOWHERE
from tagsprout.annotate.answers import Answers
from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.labels import Source, Tagging
from tagsprout.core.lexicon import Entry
from tagsprout.project.analysis import Analysis
from tagsprout.project.evidence import Evidence
from tagsprout.project.gathering import with_answers


@dataclass(frozen=True, eq=False)
class Given:
    """The evidence that came with the texts, which no answer changes."""

    analysis: Analysis
    evidence: Evidence

    @cached_property
    def in_input(self) -> Bools:
        """The tokens that their own file tags."""
        labels = self.evidence.input_labels
        return labels.rows >= 0 if labels else np.zeros(len(self.analysis.corpus), bool)

    @cached_property
    def untagged(self) -> Bools:
        """The tokens that neither the input nor the lexicon covers."""
        corpus, orthography = self.analysis.corpus, self.analysis.settings.orthography
        return ~self.in_input & (self.evidence.lexicon.rows(corpus, orthography) < 0)

    @cached_property
    def untagged_counts(self) -> Ints:
        folded = self.analysis.folded
        return np.bincount(folded.word_ids[self.untagged], minlength=len(folded.vocabulary))


class Standing:
    """A snapshot, so that the background threads can read it while answers go on."""

    def __init__(self, given: Given, answers: Answers) -> None:
        self.given = given
        self.folded = given.analysis.folded
        self.position = len(answers.events)
        self.evidence = evidence = with_answers(given.evidence, answers)
        assert evidence.token_answers is not None and evidence.checks is not None
        self.marks, self.checks = evidence.token_answers, evidence.checks
        self.unsure_tokens = np.zeros(len(self.folded), bool)
        self.fixed = given.in_input.copy()  # Tagged one by one, apart from their word's lines.
        for placed in answers.placed.values():
            if placed.event.kind != "check" and not placed.event.entries:
                marked = self.unsure_tokens if placed.event.kind == "unsure" else self.fixed
                marked[placed.tokens[placed.standing & (placed.tokens != NOWHERE)]] = True
        self.answered_words = self._words(evidence.word_answers.entries)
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
        name = self.folded.vocabulary.words[word]
        if entry := self.evidence.word_answers.entries.get(name):
            return entry, Source.WORD_ANSWER
        if entry := self.evidence.lexicon.entries.get(name):
            return entry, Source.LEXICON
        return None

    def over(self, learned: Tagging, tokens: Ints) -> Tagging:
        """The learned tags of a few tokens, corrected where they lag behind these answers."""
        assert learned.confidence is not None and learned.sources is not None
        tags, sources = learned.tags[tokens], learned.sources[tokens]
        for at, token in enumerate(tokens.tolist()):
            if self.marks.rows[token] >= 0:
                allowed = np.flatnonzero(self.marks.table[self.marks.rows[token]]).tolist()
                sources[at] = Source.TOKEN_ANSWER
            elif self.given.in_input[token]:
                continue
            elif given := self.entry(self.folded.word_ids[token]):
                allowed, sources[at] = [learned.tagset.ids[tag] for tag in given[0].tags], given[1]
            else:
                continue
            if tags[at] not in allowed:
                tags[at] = allowed[0]
        return Tagging(learned.tagset, tags, learned.confidence[tokens], sources)
