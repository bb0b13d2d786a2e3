"""How far a score would move on another sample of text.

Errors come in runs, so both methods resample whole sentences: the percentile bootstrap (Efron
1979), and the paired randomisation test (Noreen 1989). Sentences with equal counts are drawn
together, so the time does not grow with the corpus.
"""

import numpy as np

from tagsprout.core.arrays import Ints

BOOTSTRAP_DRAWS = 2000
TEST_DRAWS = 9999


def bootstrap_interval(counts: Ints, sizes: Ints, seed: int = 0) -> tuple[float, float]:
    """The 95% interval of `counts.sum() / sizes.sum()`. Both are by sentence; no size is zero."""
    kinds, sentences = np.unique(np.column_stack([counts, sizes]), axis=0, return_counts=True)
    random = np.random.default_rng(seed)
    totals = random.multinomial(len(sizes), sentences / len(sizes), BOOTSTRAP_DRAWS) @ kinds
    low, high = np.quantile(totals[:, 0] / totals[:, 1], [0.025, 0.975])
    return float(low), float(high)


def paired_p_value(leads: Ints, seed: int = 0) -> float:
    """The chance of so large a total lead, either way, if two taggers were equally good.

    `leads` has, for each sentence, the first tagger's right tags less the second's.
    """
    sizes, sentences = np.unique(np.abs(leads), return_counts=True)
    flipped = np.random.default_rng(seed).binomial(sentences, 0.5, (TEST_DRAWS, len(sizes)))
    totals = (sentences - 2 * flipped) @ sizes
    return float((1 + np.count_nonzero(np.abs(totals) >= abs(leads.sum()))) / (1 + TEST_DRAWS))
