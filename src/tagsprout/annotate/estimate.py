"""How right the tags are, from a blind random sample that the model never trains on.

Every token draws a lot, from its sentence's words and its place among them, and the sample is
the tokens with the lowest lots. So annotators of one text check the same tokens, and when a text
is added its tokens join the sample in proportion. They are then the next to be asked, and
until they are, the estimate says how many it lacks.

Annotation speed is in Vilain's measure of corpus words an hour.
"""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tagsprout.annotate.answers import Answers
from tagsprout.annotate.events import Event
from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.corpus import Corpus

MAX_SAMPLE = 20_000
FEWEST_CHECKS = 10  # For an estimate worth showing.
_Z = 1.959964  # For a 95% interval.
LONGEST_PAUSE = 180  # Seconds. A longer one is a break, and not work.
LEAST_TIME = 20  # Seconds of work, below which a rate would be noise.


@dataclass(frozen=True)
class Estimate:
    accuracy: float
    low: float
    high: float
    checked: int
    owed: int = 0  # The checks that it takes to cover text that came after the others were drawn.
    coarse: int = 0  # The checks whose tag has been split since, where any of its parts is right.

    @property
    def caveats(self) -> list[str]:
        owed = f"The texts have changed since. The next {self.owed:,} checks cover what is new."
        coarse = (
            f"{self.coarse:,} of the checks have a tag that was split since; any part is right."
        )
        return [owed] * bool(self.owed) + [coarse] * bool(self.coarse)


def blind_sample(corpus: Corpus, eligible: Bools, seed: int, origins: Ints | None = None) -> Ints:
    """The tokens to check, in order.

    With `origins`, they are those of the mended corpus, and mending leaves the other lots alone.
    """
    words = corpus.vocabulary.words
    codes = np.array([zlib.crc32(word.encode()) for word in words], np.uint64)[corpus.word_ids]
    places = (np.arange(len(corpus)) - np.repeat(corpus.offsets[:-1], corpus.lengths)).astype("u8")
    sentences = np.add.reduceat(_scramble(codes + (places << np.uint64(32))), corpus.offsets[:-1])
    sentences = _scramble(sentences + _repeats_before(sentences)) ^ np.uint64(seed % 2**64)
    tokens = np.flatnonzero(eligible)
    lots = _scramble(np.repeat(_scramble(sentences), corpus.lengths) + places)
    if origins is not None:
        parts = _repeats_before(origins.astype(np.uint64))
        lots = np.where(parts > 0, _scramble(lots[origins] + parts), lots[origins])
    return tokens[np.argsort(lots[tokens])[:MAX_SAMPLE]]


def estimate_accuracy(answers: Answers, sample: Ints, tags: Ints) -> Estimate | None:
    """Wilson's interval. A token that the person was unsure of widens it, as it may be either."""
    votes, coarse = _checks(answers)
    if not votes:
        return None
    names = answers.tagset.names
    right = sum(
        sum(names[tags[token]] in vote for vote in given) / len(given)
        for token, given in votes.items()
    )
    unsure = {token for p in answers.marks("unsure") for token, _ in answers.marked(p.event)}
    done = unsure.union(votes)
    low, high = wilson(right, len(votes), len(done))
    owed = _gaps(np.flatnonzero(np.isin(sample, list(done))))
    return Estimate(right / len(votes), low, high, len(done), owed, coarse)


def _checks(answers: Answers) -> tuple[dict[int, list[set[str]]], int]:
    """Each checked token's right tags by each annotator, and how many checks allow several."""
    votes: dict[int, list[set[str]]] = {}
    for event in answers.counted.values():
        if event.kind == "check" and all(answers.standing(event)):
            for token, tag in answers.marked(event):
                votes.setdefault(token, []).append({tag})
        elif event.kind == "retag":  # Even where one part of a split tag keeps its name.
            for vote in (vote for given in votes.values() for vote in given):
                vote.update(*(event.entries[tag].tags for tag in vote & event.entries.keys()))
    history = answers.history
    today = {
        token: [tags for vote in given if (tags := {t for old in vote for t in history.today(old)})]
        for token, given in votes.items()
    }
    coarse = sum(any(len(vote) > 1 for vote in given) for given in today.values())
    return {token: given for token, given in today.items() if given}, coarse


def _gaps(ranks: Ints) -> int:
    """The unchecked places in the sample, up to where the checks reach.

    A check in an edited sentence has drawn a new lot, and so lies far beyond the others.
    """
    reached = ranks[ranks <= 3 * np.median(ranks) + 10] if len(ranks) else ranks
    return int(reached.max(initial=-1)) + 1 - len(reached)


def wilson(right: float, sure: int, total: int) -> tuple[float, float]:
    """The 95% interval. Those of the `total` that are not `sure` may be right or wrong."""

    def bound(right: float, z: float) -> float:
        spread = math.sqrt(right * (total - right) / total + z * z / 4)
        return (right + z * z / 2 + z * spread) / (total + z * z)

    return max(bound(right, -_Z), 0.0), min(bound(right + total - sure, _Z), 1.0)


def _repeats_before(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """How often each value came earlier, so that a repeated sentence draws lots of its own."""
    order = np.argsort(values, kind="stable")
    repeats = np.empty(len(values), np.uint64)
    repeats[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return repeats


def _scramble(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The output function of SplitMix64."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


@dataclass(frozen=True)
class Effort:
    answers: int  # One for each word, group of uses, second look, and token tagged on its own.
    seconds: float
    answers_an_hour: float | None
    words_an_hour: float | None


def measure_effort(events: Sequence[Event], folded: Corpus) -> Effort:
    """One annotator's work. A word or a token that is answered again counts only once."""
    pauses = np.diff([event.time for event in events])
    working = (pauses >= 0) & (pauses <= LONGEST_PAUSE)
    # What follows a break took an unknown time, so it is taken to have taken the usual time.
    seconds = float(pauses[working].mean()) * len(events) if working.any() else 0.0
    given = [event for event in events if event.kind == "answer"]
    names = {word for event in given for word in event.entries if not event.asked}
    uses = [event for event in given if not event.entries]
    alone = {use for event in uses if not event.asked for use in _uses_in(event)}
    asked = {
        (event.asked, *(event.entries or sorted(_uses_in(event))))
        for event in given
        if event.asked and not event.details.get("continues")
    }
    answers, words = len(names) + len(alone) + len(asked), folded.vocabulary.find(names)
    tokens = int(folded.counts[words[words >= 0]].sum()) + len(set().union(*map(_uses_in, uses)))
    if seconds < LEAST_TIME:
        return Effort(answers, seconds, None, None)
    return Effort(answers, seconds, answers * 3600 / seconds, tokens * 3600 / seconds)


def _uses_in(event: Event) -> set[tuple[str, int, str]]:
    return {(mark.digest, mark.start, mark.spelling) for mark in event.marks}
