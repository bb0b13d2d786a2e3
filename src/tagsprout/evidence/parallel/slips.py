"""Finds where a translation has slipped by a few lines, from lengths (Gale and Church 1993).

Neighbouring sentences share a topic, so such a translation still matches better than chance.
"""

from collections.abc import Sequence

import numpy as np

from tagsprout.core.arrays import Bools, Floats
from tagsprout.core.corpus import Corpus
from tagsprout.evidence.parallel.matching import Pair

SHIFTS = (1, -1, 2, -2, 3, -3, 4, -4, 5, -5)
CORRELATION = 0.8  # Of the logs of the lengths of a sentence and its translation.
MOST_ODDS = 3.0  # The log odds that one pair can give, either way.
LEAST_ODDS = 20.0  # Those of a slip, over a stretch of pairs.
HANDICAP = 0.2  # For each pair, so that lengths that say nothing never add up to a slip.
MOST_SLIPS = 50


def out_of_step(corpus: Corpus, pairs: Sequence[Pair]) -> Bools:
    """The pairs in stretches whose translations fit their neighbours far better."""
    letters = np.array([len(word) for word in corpus.vocabulary.words])[corpus.word_ids]
    totals = np.append(0, np.cumsum(letters))
    ours = _standardised([totals[pair.end] - totals[pair.start] for pair in pairs])
    theirs = _standardised([len(pair.text) for pair in pairs])
    shifted = np.array([_log_odds(ours, np.roll(theirs, shift)) for shift in SHIFTS])
    gains = shifted - _log_odds(ours, theirs) - HANDICAP
    slipped = np.zeros(len(pairs), bool)
    for _ in range(MOST_SLIPS):
        sums = np.pad(gains.cumsum(axis=1), ((0, 0), (1, 0)))
        best = sums - np.minimum.accumulate(sums, axis=1)
        shift, end = divmod(int(best.argmax()), best.shape[1])
        if best[shift, end] < LEAST_ODDS:
            break
        stretch = slice(sums[shift, :end].argmin(), end)
        # Notes in place of translations fit their own sentences badly, and no others well.
        slipped[stretch] |= shifted[shift, stretch].mean() > -HANDICAP
        gains[:, stretch] = -HANDICAP
    return slipped


def _standardised(lengths: Sequence[int]) -> Floats:
    logs = np.log1p(lengths)
    return (logs - logs.mean()) / (logs.std() + 1e-6)


def _log_odds(ours: Floats, theirs: Floats) -> Floats:
    """That these lengths are a sentence's and its translation's, and not independent."""
    variance = 1 - CORRELATION**2
    odds = (theirs**2 - (theirs - CORRELATION * ours) ** 2 / variance - np.log(variance)) / 2
    return odds.clip(-MOST_ODDS, MOST_ODDS)
