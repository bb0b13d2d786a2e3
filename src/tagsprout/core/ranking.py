"""The few best tag sequences of each sentence."""

from dataclasses import dataclass

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.tagset import Tagset


@dataclass(frozen=True, eq=False)
class Ranking:
    """Row 0 is the best. Where a sentence runs out of sequences, it is `UNTAGGED` with 0."""

    tagset: Tagset
    tags: Ints  # int16, ranks x tokens
    probabilities: Floats  # float64, ranks x sentences
