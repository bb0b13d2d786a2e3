"""The head of the queue, written out in the background so that a request has only to read it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.session.questions import QuestionQueue, QueuedQuestion, SecondTag, by_gain
from tagsprout.session.state import Snapshot

AHEAD = 300  # Questions of each kind.


@dataclass(frozen=True, eq=False)
class WordAgenda:
    """The questions about whole words, after `position` events of the log."""

    position: int
    questions: Sequence[QueuedQuestion]
    new_words: Ints
    main_tags: Floats

    @classmethod
    def of(cls, queue: QuestionQueue, state: Snapshot) -> "WordAgenda":
        counts, aside = queue.analysis.folded.counts, state.aside_words
        closed = aside | state.settled_words
        new = _head((one for one in queue.about_words() if not closed[one.word]), counts)
        again = _head((one for one in queue.words_again() if not aside[one.word]), counts)
        words = np.array([question.word for question in new], np.int64)
        return cls(state.position, list(by_gain(new, again)), words, queue.main_tags)


@dataclass(frozen=True, eq=False)
class UseAgenda:
    """All that needs the context of every token. Each question has the chances of each tag."""

    position: int = -1
    questions: Mapping[QueuedQuestion, Floats] = field(default_factory=dict)
    second_tags: Mapping[int, SecondTag] = field(default_factory=dict)
    accuracy: float | None = None

    @classmethod
    def of(cls, queue: QuestionQueue, position: int) -> "UseAgenda":
        counts, choices = queue.analysis.folded.counts, queue.choices

        def chances(tokens: Ints) -> Floats:
            tags, shares = choices.tags[tokens].ravel(), choices.shares[tokens].ravel()
            return np.bincount(tags, shares, len(choices.tagset)) / len(tokens)

        found = by_gain(_head(queue.about_uses(), counts), _head(queue.uses_again(), counts))
        questions = {question: chances(question.tokens) for question in found}
        return cls(position, questions, queue.second_tags(), queue.accuracy)


def _head(questions: Iterable[QueuedQuestion], counts: Ints) -> list[QueuedQuestion]:
    """Enough of the first questions, whether or not the words that are used once are skipped."""
    kept: list[QueuedQuestion] = []
    repeated = 0
    for question in questions:
        if counts[question.word] > 1 or len(kept) < AHEAD:
            kept.append(question)
            repeated += counts[question.word] > 1
        if repeated == AHEAD:
            break
    return kept
