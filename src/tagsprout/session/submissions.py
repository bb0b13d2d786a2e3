"""Keeps several tabs, terminals and merges from replacing each other's answers unseen."""

from collections.abc import Container
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from tagsprout.annotate.answers import Answers
from tagsprout.annotate.events import Event, Kind
from tagsprout.core.arrays import Ints
from tagsprout.core.errors import TagsproutError


@dataclass(frozen=True)
class Submission:
    """What a page says of an action, so that it counts once and replaces nothing unseen."""

    id: str | None = None  # For its event. A page that hears no reply sends the same id again.
    seen: int | None = None  # The length of the log when the page fetched what it shows.
    version: str | None = None  # The session's, at that time.


class StaleError(TagsproutError):
    """What the person was looking at has been changed from elsewhere."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, "Look at it as it is now, and then answer again.")


def refuse_unseen(
    answers: Answers, seen: int, annotator: str, kind: Kind, words: Container[str], tokens: Ints
) -> None:
    """An answer may replace only what its giver could see, and a check is given only once."""
    for event in map(answers.subject, answers.events[seen:]):
        own = event.annotator == annotator
        clashes = event.kind == kind and (kind == "answer" or (kind == "check" and own))
        if clashes and (word := _shared_word(answers, event, words, tokens)):
            where = "in another tab" if own else f"by {event.annotator or 'someone else'}"
            raise StaleError(f"The answer for “{word}” was changed {where} meanwhile.")


def refuse_overtaken(answers: Answers, undone: Event) -> None:
    """An answer that was taken back cannot return beside one that was given in its place."""
    undos = answers.taken_back[undone.id]
    tokens = np.array([token for token, _ in answers.marked(undone)], np.int64)
    for event in takewhile(lambda later: later.id not in undos, reversed(answers.events)):
        rival = event.id in answers.counted and event.kind == undone.kind in ("answer", "check")
        if rival and (word := _shared_word(answers, event, undone.entries, tokens)):
            raise TagsproutError(f"“{word}” has been answered again since.", "Revise that answer.")


def _shared_word(answers: Answers, event: Event, words: Container[str], tokens: Ints) -> str | None:
    shared = [word for word in event.entries if word in words]
    if event.marks and len(tokens):
        same = np.flatnonzero(np.isin(answers.place(event).tokens, tokens))
        shared += [event.marks[at].spelling for at in same[:1]]
    return next(iter(shared), None)
