"""What people have settled about each word and token: now, and at one position of the log."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from tagsprout.annotate.anchors import NOWHERE
from tagsprout.annotate.answers import Answers, Changed, Placed
from tagsprout.annotate.events import Event
from tagsprout.annotate.slips import Looks
from tagsprout.core.arrays import Bools, Floats, Ints, normalise_rows
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels, Source, Tagging
from tagsprout.core.lexicon import Entry, Lexicon
from tagsprout.evidence.answers import ANSWERED, answer_evidence
from tagsprout.evidence.base import Evidence, by_people, counterparts_in, people_labels
from tagsprout.naming.analysis import Analysis

_FEW = 50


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
    """It follows the answers in place, so that each costs only as much as it changes."""

    def __init__(self, given: Given, answers: Answers) -> None:
        self.given, self.answers = given, answers
        self.folded = given.analysis.folded
        tokens, words = len(self.folded), len(self.folded.vocabulary)
        self.marked, self.checked = np.zeros((2, tokens), bool)
        self.fixed = given.in_input.copy()  # Tagged one by one, apart from their word's lines.
        self.answered_words, self.aside_words = np.zeros((2, words), bool)
        self.touched = np.zeros(words, np.int64)  # The position of the last reply about each word.
        self._entries: dict[str, Entry] = {}
        self._follow(None)

    @property
    def position(self) -> int:
        return len(self.answers.events)

    def extend(self, events: list[Event]) -> None:
        self._follow(self.answers.extend(events))
        for event in map(self.answers.subject, events):
            if event.kind in ("answer", "skip") or (event.kind == "unsure" and event.entries):
                words, tokens = named_by(event, self.answers, self.folded)
                self.touched[words] = self.touched[self.folded.word_ids[tokens]] = self.position

    def _follow(self, changed: Changed | None) -> None:
        answers, vocabulary = self.answers, self.folded.vocabulary
        if changed is None:
            self._entries.clear()
            self.answered_words[:] = self.aside_words[:] = False
            changed = Changed({*answers.by_word, *answers.set_aside}, np.arange(len(self.folded)))
        names, tokens = changed
        for name in names:
            self._entries.pop(name, None)
        self._entries.update(answers.lexicon(names).entries)
        for name in names:
            if (word := vocabulary.ids.get(name)) is not None:
                self.answered_words[word] = name in self._entries
                self.aside_words[word] = name in answers.set_aside
        if len(tokens):
            self.marked[tokens] = answers.labels("answer", tokens).rows[tokens] >= 0
            self.checked[tokens] = answers.labels("check", tokens).rows[tokens] >= 0
            self.checked[standing_tokens(answers.marks("unsure", tokens))] = True
            self.fixed[tokens] = self.given.in_input[tokens]
            marks = answers.marks("answer", tokens)
            alone = [placed for placed in marks if not placed.event.entries and not placed.by_word]
            self.fixed[standing_tokens(alone)] = True

    @property
    def settled_words(self) -> Bools:
        return self.answered_words | (self.given.untagged_counts == 0)

    @property
    def open_words(self) -> Bools:
        return ~self.settled_words & ~self.aside_words

    @property
    def coverage(self) -> float:
        """The share of tokens that a person has spoken for, by word or by token."""
        answered = self.marked | self.answered_words[self.folded.word_ids]
        return float((answered | ~self.given.untagged).mean())

    def _evidence(self) -> list[Evidence]:
        return [*self.given.evidence, Evidence(Source.WORD_ANSWER, words=Lexicon(self._entries))]

    def entry(self, word: int) -> tuple[Entry, Source] | None:
        """The weightiest thing that a person has said about the word as a whole."""
        name = self.folded.vocabulary.words[word]
        for one in reversed(by_people(self._evidence())):
            if entry := one.words.entries.get(name):
                return entry, one.source
        return None

    def over(
        self, learned: Tagging, taught: list[Evidence], opinions: Floats, tokens: Ints
    ) -> Tagging:
        """The tags of a few tokens as `learned` from `taught`, except where answers came since.

        Corrections move uses to tags that their word's entry lacks, so that is no sign of lag.
        A token whose answer was undone goes by its word's row of `opinions`.
        """
        assert learned.confidence is not None and learned.sources is not None
        marks = Evidence(Source.TOKEN_ANSWER, tokens=self.answers.labels("answer", tokens))
        now, sources = people_labels(self.given.analysis, [*self._evidence(), marks], tokens)
        then, sources_then = people_labels(self.given.analysis, taught, tokens)
        same = (sources == sources_then) & (_listed(now) == _listed(then)).all(axis=1)
        sources[same] = learned.sources[tokens[same]]
        tags, confidence = learned.tags[tokens], learned.confidence[tokens]
        new = np.flatnonzero(~same & (now.rows >= 0))
        behind = new[now.table[now.rows[new], tags[new]] == 0]
        tags[behind] = now.table[now.rows[behind]].argmax(axis=1)
        confidence[new] = normalise_rows(now.table)[now.rows[new], tags[new]]
        undone = np.flatnonzero(~same & (now.rows < 0))
        guesses = opinions[self.folded.word_ids[tokens[undone]]]
        tags[undone], confidence[undone] = guesses.argmax(axis=1), guesses.max(axis=1)
        return Tagging(learned.tagset, tags, confidence, sources)


def _listed(labels: Labels) -> Ints:
    """For each token, a bit for each tag that it may have."""
    return np.packbits(labels.table_or_zeros > 0, axis=1)[labels.rows]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What the background learns from, which took in `position` events of the log."""

    position: int
    evidence: list[Evidence]
    settled_words: Bools
    aside_words: Bools
    looks: Looks
    left_be: Bools  # The uses that had their second look, or were set aside.

    @classmethod
    def of(cls, given: Given, answers: Answers) -> "Snapshot":
        vocabulary = given.analysis.folded.vocabulary

        def marked(names: Iterable[str]) -> Bools:
            return np.bincount(vocabulary.find(names) + 1, minlength=len(vocabulary) + 1)[1:] > 0

        by_word, by_token = answer_evidence(answers)
        settled = marked(by_word.words.entries) | (given.untagged_counts == 0)
        looks = {
            vocabulary.ids[word]: [answers.tagset.ids[tag] for tag in tags]
            for word, tags in sorted(answers.looks().items())
            if word in vocabulary.ids
        }
        left_be = answers.questions()[1]
        left_be[standing_tokens(answers.marks("skip"))] = True
        evidence = [*given.evidence, by_word, by_token]
        aside = marked(answers.set_aside)
        return cls(len(answers.events), evidence, settled, aside, looks, left_be)


class Replica:
    """A second copy of the answers, for work that grows with the log and must delay no key."""

    def __init__(self, given: Given, answers: Answers) -> None:
        self.given = given
        self._log, self._answers = answers.events, answers.blank()
        self._lock = threading.RLock()
        self._snapshot = Snapshot.of(given, answers)

    @property
    def position(self) -> int:
        return len(self._log)

    @contextmanager
    def answers(self) -> Iterator[Answers]:
        with self._lock:
            new = self._log[len(self._answers.events) :]
            # An undo among other events would have the whole log played again.
            for part in [new] if len(new) > _FEW else ([event] for event in new):
                self._answers.extend(part)
            yield self._answers

    def snapshot(self) -> Snapshot:
        if self._snapshot.position != self.position:
            with self.answers() as answers:
                if self._snapshot.position != len(answers.events):
                    self._snapshot = Snapshot.of(self.given, answers)
        return self._snapshot


def standing_tokens(marks: Iterable[Placed]) -> Ints:
    tokens = np.concatenate([np.zeros(0, np.int64), *(p.tokens[p.standing] for p in marks)])
    return tokens[tokens != NOWHERE]


def named_by(event: Event, answers: Answers, folded: Corpus) -> tuple[Ints, Ints]:
    """The words and the tokens of the text that an event is about."""
    words = folded.vocabulary.find(event.entries)
    tokens = answers.place(event).tokens if event.marks else np.zeros(0, np.int64)
    return words[words >= 0], tokens[tokens != NOWHERE]
