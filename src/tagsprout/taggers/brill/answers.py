"""A training text that answers the templates' questions with small numbers."""

from collections.abc import Sequence

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.tagset import Tagset
from tagsprout.taggers.brill.rules import Question
from tagsprout.taggers.brill.start import Start
from tagsprout.taggers.guessers.cues import Cue
from tagsprout.taggers.hashing import NO_KEY

MAX_ANSWER = 2048  # Learned rules name only this many of the commonest words or endings.
NO_ANSWER = -1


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
