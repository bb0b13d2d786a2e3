"""Which earlier answers now look like slips.

An answer is taken to be right, or else, at the speaker's own rate of slips, drawn from the tags
that words tend to have. That rate is learned from the second looks: a speaker who confirms them is
soon left in peace.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Floats, Ints, normalise_rows

RATES = {0.002: 0.3, 0.01: 0.3, 0.03: 0.2, 0.06: 0.1, 0.1: 0.07, 0.2: 0.03}  # And their priors.
OPEN_MIND = 0.03  # The part of our own opinion that goes evenly to all tags.
CORRECTION = 6  # How much likelier a correction to a tag is, where that is the word's main tag.

Looks = Mapping[int, Sequence[int]]
"""For each word that was answered more than once, its main tags in the order given."""


@dataclass(frozen=True, eq=False)
class SlipModel:
    rate: float
    usual: Floats  # How many words have each tag, as shares.

    @classmethod
    def fit(cls, opinions: Floats, looks: Looks) -> "SlipModel":
        """`opinions` is words x tags, and owes nothing to each word's own answers."""
        usual, rates = opinions.mean(axis=0) + 1e-3, np.array(list(RATES))
        odds = np.log(list(RATES.values()))
        for word, tags in looks.items():
            each = [cls(rate, usual).likelihoods(np.array(tags)) for rate in rates]
            joint = np.cumprod(each, axis=1) @ _open_minded(opinions[word])
            # The first look was chosen for seeming wrong, so only the later ones count.
            odds += np.log(joint[:, -1] / joint[:, 0])
        return cls(float(normalise_rows(np.exp(odds - odds.max())) @ rates), usual)

    def likelihoods(self, said: Ints) -> Floats:
        """Answers x true tags."""
        is_said = np.arange(len(self.usual)) == said[:, None]
        slipped = self.usual[said, None] / (1.01 - self.usual)
        return np.where(is_said, 1 - self.rate, self.rate * slipped)

    def posteriors(self, opinions: Floats, said: Ints) -> Floats:
        """The true tags of things that were each answered once."""
        return normalise_rows(_open_minded(opinions) * self.likelihoods(said))

    def of_words(self, opinions: Floats, said: Ints, looks: Looks) -> Floats:
        """Each word's true main tag. `said` has the one that stands, or -1."""
        posteriors, answered = opinions.copy(), said >= 0
        posteriors[answered] = self.posteriors(opinions[answered], said[answered])
        for word, tags in looks.items():
            posteriors[word] *= self.likelihoods(np.array(tags[:-1])).prod(axis=0)
        return normalise_rows(posteriors)


def correction_odds(corrected: Floats, read: Ints) -> Floats:
    """How far a word's corrections to each tag speak for it as the main tag.

    A mere second tag draws corrections too, so past two only their share counts, of the uses
    that were `read`: those from the first corrected one to the last.
    """
    return float(CORRECTION) ** (corrected.clip(max=2) + 7 * (corrected - 2).clip(0) / (read + 5))


def is_confirmed(tags: Sequence[int]) -> bool:
    """Whether the latest answer has been given before, or is the last that we would ask for."""
    return tags[-1] in tags[:-1] or len(tags) >= 3


def _open_minded(opinions: Floats) -> Floats:
    return (1 - OPEN_MIND) * opinions + OPEN_MIND / opinions.shape[-1]
