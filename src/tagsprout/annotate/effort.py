"""Annotation speed, in Vilain's measure of corpus words an hour."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsprout.annotate.events import Event
from tagsprout.core.corpus import Corpus

LONGEST_PAUSE = 180  # Seconds. A longer one is a break, and not work.
LEAST_TIME = 20  # Seconds of work, below which a rate would be noise.


@dataclass(frozen=True)
class Effort:
    answers: int  # A bulk acceptance counts one for each word.
    seconds: float
    answers_an_hour: float | None
    words_an_hour: float | None


def measure_effort(events: Sequence[Event], folded: Corpus) -> Effort:
    """One annotator's work. A word that is answered again counts its tokens only once."""
    pauses = np.diff([event.time for event in events])
    working = (pauses >= 0) & (pauses <= LONGEST_PAUSE)
    # What follows a break took an unknown time, so it is taken to have taken the usual time.
    seconds = float(pauses[working].mean()) * len(events) if working.any() else 0.0
    given = [event for event in events if event.kind == "answer"]
    answers = sum(len(event.entries) or len(event.marks) for event in given)
    words = folded.vocabulary.find({word for event in given for word in event.entries})
    tokens = int(folded.counts[words[words >= 0]].sum())
    tokens += sum(len(event.marks) for event in given if not event.entries)
    if seconds < LEAST_TIME:
        return Effort(answers, seconds, None, None)
    return Effort(answers, seconds, answers * 3600 / seconds, tokens * 3600 / seconds)
