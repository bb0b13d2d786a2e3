"""How right to expect the tags to be, from how other languages fared on the same grounds.

It is a linear regression, which `python -m benchmarks.forecast --write` fits. The universals on a
text alone have a table by size, from `python -m benchmarks.raw_text --namer universals --write`.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagsprout.evidence.base import Evidence
from tagsprout.naming.analysis import Analysis
from tagsprout.pipeline.combiner.blending import blend

MEASUREMENTS = Path(__file__).with_name("forecast.json")
PERCENTILES = (10, 50, 90)
SIZES = (100, 30_000)  # Past those that were measured, the nearest one stands.
FORECAST_KINDS = ("translations", "glosses")


class Grounds(NamedTuple):
    """What the forecast goes by. Other evidence can only be expected to add to it."""

    confidence: float  # The combiner's.
    size: float  # The log of the number of words.
    translated: float  # A share of the words, as is the next.
    glossed: float

    @property
    def is_helped(self) -> bool:
        return self.translated + self.glossed > 0


def grounds_of(analysis: Analysis, evidence: Sequence[Evidence]) -> Grounds:
    found = (one.weak_labels for one in evidence if one.weak_labels)
    weak_labels = [each for each in found if each.kind in FORECAST_KINDS]
    counts = analysis.folded.counts
    confidence = np.average(blend(analysis, weak_labels).beliefs.max(axis=1), weights=counts)
    translated, glossed = (
        max((float(np.mean(w.labels.rows >= 0)) for w in weak_labels if w.kind == kind), default=0)
        for kind in FORECAST_KINDS
    )
    size = np.log10(np.clip(counts.sum(), *SIZES))
    return Grounds(float(confidence), float(size), translated, glossed)


def expected_accuracy(grounds: Grounds, namer: str = "learned") -> tuple[float, float, float]:
    """A poor, a typical and a good language's accuracy."""
    measured = json.loads(MEASUREMENTS.read_bytes())
    if namer == "learned" or grounds.is_helped:
        fitted = measured["learned"]
        errors = fitted["errors"]["helped" if grounds.is_helped else "alone"]
        figures = np.dot(fitted["weights"], (1, *grounds)) + np.array(errors)
    else:
        sizes, *shares = np.array(measured[namer]).T
        figures = [np.interp(grounds.size, np.log10(sizes), share) for share in shares]
    low, typical, high = np.clip(figures, 0, 0.99).tolist()
    return low, typical, high
