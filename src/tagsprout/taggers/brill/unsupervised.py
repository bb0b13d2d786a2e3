"""Unsupervised learning of disambiguation rules (Brill 1995).

Each token starts with all of its word's tags. A rule narrows a set X to one tag Y in a context C:
the previous or next tag or word. Counting only the tokens that have one tag at that point, it
scores

    c(Y, C) - max over other Z in X of f(Y) / f(Z) * c(Z, C)

Apply the best rule, recount, and stop when no score is positive. We add one to each f, since a
small lexicon may have no unambiguous word for a tag. Rare tags mislead the method (Banko and Moore
2004), so a word's set leaves out those that its weights, or the guesser, make unlikely.
"""

from collections.abc import Iterator

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.kernels import kernel
from tagsprout.core.tagset import Tagset
from tagsprout.taggers.brill.learning import MAX_ANSWER, NO_ANSWER, ContextTable
from tagsprout.taggers.brill.rules import Transformation, Trigger, tag, word
from tagsprout.taggers.brill.start import Start

QUESTIONS = (tag(-1), tag(1), word(-1), word(1))
CONTEXTS = len(QUESTIONS) * MAX_ANSWER
UNDECIDED = NO_ANSWER  # As a tag, so that an undecided token is no context.


class UnsupervisedLearner:
    """A context is a question and its answer. A case is a set of tags in a context."""

    def __init__(self, start: Start, tagset: Tagset) -> None:
        self._tagset = tagset
        self._sets, set_of = start.tag_sets()
        self._members = np.full((len(self._sets), max(map(len, self._sets)) + 1), -1, np.int32)
        for row, tags in zip(self._members, self._sets, strict=True):
            row[: len(tags)] = tags
        only_tag = np.where(self._members[:, 1] < 0, self._members[:, 0], UNDECIDED)
        self._text = ContextTable(start, only_tag[set_of], tagset, QUESTIONS)
        self._set_at = np.full(len(self._text.tags), -1)
        self._set_at[self._text.places] = set_of
        self._places_of = np.split(
            self._text.places[np.argsort(set_of, kind="stable")], np.cumsum(np.bincount(set_of))
        )
        self._frequency = np.ones(len(tagset))  # f, of decided tokens
        self._in_context = np.zeros((CONTEXTS, len(tagset)), np.int32)  # c, of decided tokens
        self._cases, self._waiting = np.zeros(0, np.int64), np.zeros(0, np.int64)
        self._count(self._text.places, 1)

    @property
    def tags(self) -> Ints:
        """Each token's tag after the rules so far, or `UNDECIDED`."""
        return self._text.tags[self._text.places]

    def rules(self) -> Iterator[Transformation]:
        """Yields the best rule and applies it, until none has a positive score."""
        while True:
            counts = self._waiting, self._members, self._frequency, self._in_context
            case, new, score = _best_case(self._cases, *counts)
            if case < 0:
                return
            tag_set, context = divmod(case, CONTEXTS)
            question, answer = QUESTIONS[context // MAX_ANSWER], context % MAX_ANSWER
            places = self._places_of[tag_set]
            places = self._places_of[tag_set] = places[self._text.tags[places] == UNDECIDED]
            places = places[self._text.ask(question, places)[0] == answer]
            near = np.unique(places[:, None] + np.arange(-1, 2))
            near = near[self._set_at[near] >= 0]
            self._count(near, -1)
            self._text.tags[places] = new
            self._count(near, 1)
            names = self._tagset.names
            yield Transformation(
                tuple(names[old] for old in self._sets[tag_set]),
                names[new],
                (Trigger(question, self._text.value(question, answer)),),
                note=f"score {score:.1f}, narrowed {len(places)}",
            )

    def _count(self, places: Ints, sign: int) -> None:
        """Adds these tokens to the counts, or takes them away.

        `_cases` is sorted, and `_waiting` has the number of undecided tokens in each.
        """
        tags = self._text.tags[places]
        np.add.at(self._frequency, tags[tags != UNDECIDED], sign)
        answers = np.vstack([self._text.ask(question, places) for question in QUESTIONS])
        questions, tokens = np.nonzero(answers != NO_ANSWER)
        contexts = questions * MAX_ANSWER + answers[questions, tokens]
        decided = tags[tokens] != UNDECIDED
        np.add.at(self._in_context, (contexts[decided], tags[tokens[decided]]), sign)
        cases = self._set_at[places[tokens[~decided]]] * CONTEXTS + contexts[~decided]
        cases, uses = np.unique(cases, return_counts=True)
        at = np.searchsorted(self._cases, cases)
        new = at == np.searchsorted(self._cases, cases, side="right")
        self._waiting[at[~new]] += sign * uses[~new]
        if new.any():
            self._cases = np.insert(self._cases, at[new], cases[new])
            self._waiting = np.insert(self._waiting, at[new], uses[new])


@kernel
def _best_case(
    cases: Ints, waiting: Ints, members: Ints, frequency: Floats, in_context: Ints
) -> tuple[int, int, float]:
    """The case, tag and score of the best rule. The case is -1 if no score is positive."""
    best_case, best_tag, best_score = -1, -1, 0.0
    for at in range(len(cases)):
        if not waiting[at]:
            continue
        tag_set, context = cases[at] // CONTEXTS, cases[at] % CONTEXTS
        # Only the tag with the highest c / f scores above zero, against the second highest.
        winner, highest, second = 0, 0.0, 0.0
        for member in range(members.shape[1]):
            candidate = members[tag_set, member]
            if candidate < 0:
                break
            rate = in_context[context, candidate] / frequency[candidate]
            second = max(second, min(rate, highest))
            if rate > highest:
                winner, highest = candidate, rate
        score = frequency[winner] * (highest - second)
        if score > best_score:
            best_case, best_tag, best_score = cases[at], winner, score
    return best_case, best_tag, best_score
