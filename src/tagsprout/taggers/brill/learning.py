"""Transformation-based error-driven learning (Brill 1992), with scores kept up to date.

Take the rule that puts most tags right, net of those that it breaks; apply it; repeat. As in
Ramshaw and Marcus (1994), nothing is counted twice: a change recounts only the tokens within
reach of it. As in Brill's own tagger, a rule gives a word only a tag that the word can have. We
add that a rule may ask for a higher `Grade`, so that weak contexts can decide close cases.
"""

import heapq
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from tagsprout.core.arrays import Ints, stretches_of
from tagsprout.core.tagset import Tagset
from tagsprout.taggers.brill.rules import (
    LEAST_SHARE,
    Grade,
    Question,
    Template,
    Transformation,
    Trigger,
)
from tagsprout.taggers.brill.start import Start
from tagsprout.taggers.guessers.cues import Cue
from tagsprout.taggers.hashing import NO_KEY

MAX_ANSWER = 2048  # Learned rules name only this many of the commonest words or endings.
NO_ANSWER = -1
BATCH = 50_000  # Moves counted at once, which bounds the memory.


class ContextTable:
    """Token `i` is at `places[i]`, and spare places keep sentences out of each other's reach.

    The learner changes `tags` in place. A spare place has the tag `len(tagset)`.
    """

    def __init__(
        self, start: Start, tags: Ints, tagset: Tagset, questions: Sequence[Question]
    ) -> None:
        self.reach = max(max(-question.first, question.last) for question in questions)
        self.places, size = start.padded_places(self.reach)
        self.tags = np.full(size, len(tagset), np.int32)
        self.tags[self.places] = tags
        self._answers: dict[Cue | None, Ints] = {None: self.tags}
        self._values: dict[Cue | None, Sequence[str | None]] = {None: [*tagset.names, None]}
        for cue in {question.cue for question in questions}:
            if cue is not None:
                self._number(cue, start)

    def _number(self, cue: Cue, start: Start) -> None:
        words = start.word_of[start.rows]
        keys, firsts, key_of = np.unique(
            start.cues.keys(cue), return_index=True, return_inverse=True
        )
        uses = np.bincount(key_of[words], minlength=len(keys)) * (keys != NO_KEY)
        common = np.argsort(-uses, kind="stable")[: min(MAX_ANSWER, np.count_nonzero(uses))]
        answer_of = np.full(len(keys), NO_ANSWER)
        answer_of[common] = np.arange(len(common))
        self._answers[cue] = np.full(len(self.tags), NO_ANSWER, np.int32)
        self._answers[cue][self.places] = answer_of[key_of[words]]
        self._values[cue] = [start.cues.value(cue, word) for word in firsts[common].tolist()]

    def ask(self, question: Question, places: Ints) -> Ints:
        """Offsets x places. An answer that an earlier offset gave is not repeated."""
        answers = self._answers[question.cue][np.array(question.offsets)[:, None] + places]
        for later in range(1, len(answers)):
            answers[later, (answers[:later] == answers[later]).any(axis=0)] = NO_ANSWER
        return answers

    def value(self, question: Question, answer: int) -> str | None:
        return self._values[question.cue][answer]


class SupervisedLearner:
    """Learns rules that take `tags` towards `gold`, which is negative where a token has none.

    A move is a token, a tag that it can have, and a grade that it reaches for that tag. It votes
    for every rule that would make it: +1 if that fixes the token, and -1 if that breaks it.
    A rule is known by a key, which packs its template, tags, grade and answers into one integer.
    """

    def __init__(
        self, start: Start, tags: Ints, gold: Ints, tagset: Tagset, templates: Sequence[Template]
    ) -> None:
        self._tagset, self._templates = tagset, templates
        self._questions = list(dict.fromkeys(q for template in templates for q in template))
        self._text = ContextTable(start, tags, tagset, self._questions)
        self._gold = np.full(len(self._text.tags), -1)
        self._gold[self._text.places] = gold
        self._key_shape = (len(templates), len(tagset), len(tagset), len(Grade), *[MAX_ANSWER] * 3)
        self._ways = self._ways_to_match()
        # Moves are sorted by place. No move is ever added or removed.
        tokens, self._new, self._grade = _moves(start, tags)
        self._place = self._text.places[tokens]
        self._moves_to = [np.flatnonzero(self._new == new) for new in range(len(tagset))]

    @property
    def tags(self) -> Ints:
        """Each token's tag after the rules so far."""
        return self._text.tags[self._text.places]

    def rules(self, min_gain: int) -> Iterator[Transformation]:
        """Yields the best rule and applies it, until none gains `min_gain`."""
        scores = _Scores(*self._count(np.arange(len(self._place))), min_gain)
        while (key := scores.best()) is not None:
            rule, changed = self._unpack(key)
            near = self._moves_near(changed)
            old_keys, old_votes = self._count(near)
            self._text.tags[changed] = self._tagset.ids[rule.new]
            new_keys, new_votes = self._count(near)
            scores.add(*_total([old_keys, new_keys], [-old_votes, new_votes]))
            yield rule

    def _ways_to_match(self) -> Ints:
        """Rows of a template and three columns of `_count`'s table, one for each of its offsets."""
        widths = [len(question.offsets) for question in self._questions]
        firsts = dict(zip(self._questions, np.cumsum([1, *widths]).tolist(), strict=False))
        ways = []
        for number, template in enumerate(self._templates):
            columns = [range(firsts[q], firsts[q] + len(q.offsets)) for q in template]
            ways += [(number, *way, 0, 0, 0)[:4] for way in product(*columns)]
        return np.array(ways)

    def _count(self, moves: Ints) -> tuple[Ints, Ints]:
        """The sorted keys that these moves vote on, and the sum of the votes for each."""
        if len(moves) > BATCH:
            return _total(*zip(*map(self._count, np.array_split(moves, 2)), strict=True))
        old, gold = self._text.tags[self._place[moves]], self._gold[self._place[moves]]
        votes = (gold == self._new[moves]).astype(np.int64) - (gold == old)
        moves, old, votes = moves[votes != 0], old[votes != 0], votes[votes != 0]
        asked = [self._text.ask(question, self._place[moves]) for question in self._questions]
        table = np.vstack([np.zeros(len(moves), np.int64), *asked])
        change = np.ravel_multi_index(
            (0, self._new[moves], old, self._grade[moves]), self._key_shape[:4]
        )
        keys = self._ways[:, :1] * np.prod(self._key_shape[1:4]) + change
        answered = np.ones(keys.shape, bool)
        for columns in self._ways.T[1:]:
            keys = keys * MAX_ANSWER + table[columns]
            answered &= table[columns] != NO_ANSWER
        return _total([keys[answered]], [np.broadcast_to(votes, keys.shape)[answered]])

    def _unpack(self, key: int) -> tuple[Transformation, Ints]:
        """The rule with this key, and the places that it changes."""
        template, new, old, grade, *answers = map(int, np.unravel_index(key, self._key_shape))
        moves = self._moves_to[new]
        places = self._place[moves[self._grade[moves] == grade]]
        places = places[self._text.tags[places] == old]
        conditions = []
        for question, answer in zip(self._templates[template], answers, strict=False):
            places = places[(self._text.ask(question, places) == answer).any(axis=0)]
            conditions.append(Trigger(question, self._text.value(question, answer)))
        note = (
            f"fixed {(self._gold[places] == new).sum()}, broke {(self._gold[places] == old).sum()}"
        )
        names = self._tagset.names
        return Transformation(
            (names[old],), names[new], tuple(conditions), Grade(grade), note
        ), places

    def _moves_near(self, places: Ints) -> Ints:
        near = np.unique(places[:, None] + np.arange(-self._text.reach, self._text.reach + 1))
        firsts = np.searchsorted(self._place, near)
        counts = np.searchsorted(self._place, near, side="right") - firsts
        return stretches_of(firsts, counts)[0]


class _Scores:
    """A rule's score is its first count plus its entry in `_changes`.

    The heap holds every rule that reaches `min_gain`, with its score or a higher, earlier one.
    """

    def __init__(self, keys: Ints, counts: Ints, min_gain: int) -> None:
        self._keys, self._counts = np.append(keys, np.iinfo(np.int64).max), np.append(counts, 0)
        self._min_gain = min_gain
        self._changes: dict[int, int] = {}
        gaining = counts >= min_gain
        self._heap = list(zip((-counts[gaining]).tolist(), keys[gaining].tolist(), strict=True))
        heapq.heapify(self._heap)

    def best(self) -> int | None:
        while self._heap:
            cost, key = heapq.heappop(self._heap)
            score = int(self._first_counts(np.int64(key))) + self._changes.get(key, 0)
            if score == -cost:
                return key
            if self._min_gain <= score < -cost:
                heapq.heappush(self._heap, (-score, key))
        return None

    def add(self, keys: Ints, votes: Ints) -> None:
        rows = zip(keys.tolist(), votes.tolist(), self._first_counts(keys).tolist(), strict=True)
        for key, vote, first in rows:
            self._changes[key] = change = self._changes.get(key, 0) + vote
            if vote > 0 and first + change >= self._min_gain:
                heapq.heappush(self._heap, (-first - change, key))

    def _first_counts(self, keys: Ints | np.int64) -> Ints:
        positions = self._keys.searchsorted(keys)
        return self._counts[positions] * (self._keys[positions] == keys)


def _moves(start: Start, tags: Ints) -> tuple[Ints, Ints, Ints]:
    """The token, new tag and grade of each move."""
    rows, news, levels = np.nonzero(start.grades[:, :, None] >= np.array(list(LEAST_SHARE)))
    counts = np.bincount(rows, minlength=len(start.grades))
    possible = start.grades >= Grade.CAN
    has_another = possible.sum(axis=1)[start.rows] > possible[start.rows, tags]
    of_token = counts[start.rows] * has_another
    moves, _ = stretches_of((np.cumsum(counts) - counts)[start.rows], of_token)
    return np.repeat(np.arange(len(tags)), of_token), news[moves], levels[moves] + Grade.CAN


def _total(keys: Sequence[Ints], votes: Sequence[Ints]) -> tuple[Ints, Ints]:
    """The distinct keys whose votes do not cancel, in order, and the sum of the votes for each."""
    distinct, positions = np.unique(np.concatenate(keys), return_inverse=True)
    sums = np.bincount(positions, np.concatenate(votes)).astype(np.int64)
    return distinct[sums != 0], sums[sums != 0]
