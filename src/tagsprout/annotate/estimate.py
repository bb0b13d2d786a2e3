"""How right the tags are, from a blind random sample that the model never trains on.

Every token draws a lot, from its sentence's words and its place among them, and the sample is
the tokens with the lowest lots. So annotators of one text check the same tokens, and when a text
is added its tokens join the sample in proportion. Only an unbroken run of lots is counted.

Annotation speed is in Vilain's measure of corpus words an hour.
"""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tagsprout.annotate.events import Event
from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels

MAX_SAMPLE = 20_000
_Z = 1.959964  # For a 95% interval.
LONGEST_PAUSE = 180  # Seconds. A longer one is a break, and not work.
LEAST_TIME = 20  # Seconds of work, below which a rate would be noise.


@dataclass(frozen=True)
class Estimate:
    accuracy: float
    low: float
    high: float
    checked: int


def blind_sample(corpus: Corpus, eligible: Bools, seed: int) -> Ints:
    """The tokens to check, in order."""
    words = corpus.vocabulary.words
    codes = np.array([zlib.crc32(word.encode()) for word in words], np.uint64)[corpus.word_ids]
    places = (np.arange(len(corpus)) - np.repeat(corpus.offsets[:-1], corpus.lengths)).astype("u8")
    sentences = np.add.reduceat(_scramble(codes + (places << np.uint64(32))), corpus.offsets[:-1])
    sentences = _scramble(sentences + _repeats_before(sentences)) ^ np.uint64(seed % 2**64)
    tokens = np.flatnonzero(eligible)
    lots = _scramble(np.repeat(_scramble(sentences), corpus.lengths) + places)[tokens]
    return tokens[np.argsort(lots)[:MAX_SAMPLE]]


def estimate_accuracy(sample: Ints, checks: Labels, unsure: Bools, tags: Ints) -> Estimate | None:
    """Wilson's interval. A token that the person was unsure of widens it, as it may be either."""
    done = (checks.rows[sample] >= 0) | unsure[sample]
    tokens = sample[: len(sample) if done.all() else done.argmin()]
    known = tokens[checks.rows[tokens] >= 0]
    if not len(known):
        return None
    right = float(checks.table[checks.rows[known], tags[known]].sum())
    low = _wilson(right, len(tokens), -_Z)
    high = _wilson(right + len(tokens) - len(known), len(tokens), _Z)
    return Estimate(right / len(known), max(low, 0.0), min(high, 1.0), len(tokens))


def _wilson(right: float, total: int, z: float) -> float:
    spread = math.sqrt(right * (total - right) / total + z * z / 4)
    return (right + z * z / 2 + z * spread) / (total + z * z)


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
