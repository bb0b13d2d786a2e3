"""Two small networks that weigh weak labels against our beliefs: stacking (Wolpert 1992).

The first estimates from a whole text's signals how good the weak labels are. The corrector then
scores each tag of each case, with the same weights for every tag. A gate shuts out poor ones.
Those with honest probabilities are also multiplied in, which transfers better to a new family.
`training/stacker.py` fits both to weak labels of every quality, from gold tags to random ones.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save

from tagsprout.core.arrays import Floats
from tagsprout.core.files import atomic_write
from tagsprout.pipeline.stacking.signals import Signals

SHIPPED = Path(__file__).with_name("stacker.safetensors")
CHUNK = 2048
GATE = (0.45, 0.62)  # The pooled accuracies that close the gate, and open it fully.
HINT_MARGIN = 0.07  # An unrelated tagger often looks better than it is.
POOL_GATE = (0.35, 0.6)
POOL_WEIGHT = 0.7  # Of weak labels with an open gate, against our beliefs.
POOL_SHARE = 0.7  # Of the product, against the corrector.


class AccuracyEstimate(NamedTuple):
    accuracy: float
    pooled: float  # The accuracy if each word took the tag that they give it most.

    def gate(self, calibrated: bool) -> float:
        return float(np.interp(self.pooled - (0 if calibrated else HINT_MARGIN), GATE, (0, 1)))


@dataclass(frozen=True, eq=False)
class AccuracyEstimator:
    hidden: Floats
    hidden_bias: Floats
    estimates: Floats
    estimates_bias: Floats

    def estimate(self, of_text: Floats) -> AccuracyEstimate:
        units = np.maximum(of_text @ self.hidden + self.hidden_bias, 0)
        odds = np.exp(units @ self.estimates + self.estimates_bias)
        return AccuracyEstimate(*(odds / (1 + odds)).tolist())


@dataclass(frozen=True, eq=False)
class Corrector:
    first: Floats  # Signals x units.
    appraised: Floats  # The estimate's two figures x units.
    first_bias: Floats
    second: Floats
    rivals: Floats  # From the strongest first units among all the tags.
    second_bias: Floats
    output: Floats

    def correction(self, features: Floats, estimate: AccuracyEstimate) -> Floats:
        """What to add to the log of our beliefs: cases x tags."""
        bias = self.first_bias + np.array(estimate, np.float32) @ self.appraised
        units = np.maximum(features @ self.first + bias, 0)
        rivals = units.max(axis=1, keepdims=True) @ self.rivals
        second = np.maximum(units @ self.second + rivals + self.second_bias, 0)
        return second @ self.output


@dataclass(frozen=True, eq=False)
class Stacker:
    estimator: AccuracyEstimator
    corrector: Corrector

    def combine(self, signals: Signals) -> tuple[AccuracyEstimate, Floats]:
        """The estimate, and each case's log-probabilities up to a constant."""
        estimate, words = self.estimator.estimate(signals.of_text), signals.cases.words
        scores = log_beliefs(signals.beliefs)[words]
        gate = estimate.gate(signals.calibrated)
        for chunk in np.array_split(np.arange(len(words)), len(words) // CHUNK + 1):
            scores[chunk] += gate * self.corrector.correction(signals.features(chunk), estimate)
        if signals.calibrated:
            labelled = signals.uses[words] > 0
            pooled = _pool(signals, estimate)
            scores[labelled] += POOL_SHARE * (pooled[labelled] - scores[labelled])
        return estimate, scores


def _pool(signals: Signals, estimate: AccuracyEstimate) -> Floats:
    """A weighted product of our beliefs, the word's mean weak label, and that of this use."""
    cases = signals.cases
    of_word = signals.of_word[cases.words]
    of_use = np.where(cases.rows[:, None] >= 0, signals.weak_labels, of_word)
    theirs = (np.log(of_word + 1e-3) + np.log(of_use + 1e-3)) / 2
    weight = np.interp(estimate.pooled, POOL_GATE, (0, POOL_WEIGHT))
    return weight * theirs + (1 - weight) * np.log(signals.beliefs + 1e-3)[cases.words]


def log_beliefs(beliefs: Floats) -> Floats:
    return np.log(beliefs + 1e-4, dtype=np.float32)


@cache
def load_stacker(path: Path = SHIPPED) -> Stacker:
    weights = load_file(path)
    estimator = AccuracyEstimator(*map(weights.pop, AccuracyEstimator.__dataclass_fields__))
    return Stacker(estimator, Corrector(**weights))


def save_stacker(stacker: Stacker, path: Path) -> None:
    with atomic_write(path) as file:
        file.write(save(vars(stacker.estimator) | vars(stacker.corrector)))
