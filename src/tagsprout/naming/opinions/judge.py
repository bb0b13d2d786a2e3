"""Two small networks that weigh outside opinions against our beliefs: stacking (Wolpert 1992).

The appraiser estimates from a whole text's signals how good the opinions are. The corrector then
scores each tag of each case, with the same weights for every tag. Poor opinions get no hearing.
Opinions with honest probabilities are also multiplied in, which transfers better to a new family.
`training/encoder_judge.py` fits both to opinions of every quality, from gold tags to random ones.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save

from tagsprout.core.arrays import Floats
from tagsprout.core.files import atomic_write
from tagsprout.naming.opinions.signals import Signals

SHIPPED = Path(__file__).with_name("judge.safetensors")
CHUNK = 2048
HEARING = (0.45, 0.62)  # The pooled accuracies that earn no hearing, and a full one.
HINT_MARGIN = 0.07  # An unrelated tagger often looks better than it is.
POOL_HEARING = (0.35, 0.6)
POOL_WEIGHT = 0.7  # Of opinions with a full hearing, against our beliefs.
POOL_SHARE = 0.7  # Of the product, against the corrector.


class Appraisal(NamedTuple):
    accuracy: float
    pooled: float  # The accuracy if each word took the tag that they give it most.

    def hearing(self, calibrated: bool) -> float:
        return float(np.interp(self.pooled - (0 if calibrated else HINT_MARGIN), HEARING, (0, 1)))


@dataclass(frozen=True, eq=False)
class Appraiser:
    hidden: Floats
    hidden_bias: Floats
    estimates: Floats
    estimates_bias: Floats

    def appraise(self, of_text: Floats) -> Appraisal:
        units = np.maximum(of_text @ self.hidden + self.hidden_bias, 0)
        odds = np.exp(units @ self.estimates + self.estimates_bias)
        return Appraisal(*(odds / (1 + odds)).tolist())


@dataclass(frozen=True, eq=False)
class Corrector:
    first: Floats  # Signals x units.
    appraised: Floats  # The appraisal's two figures x units.
    first_bias: Floats
    second: Floats
    rivals: Floats  # From the strongest first units among all the tags.
    second_bias: Floats
    output: Floats

    def correction(self, features: Floats, appraisal: Appraisal) -> Floats:
        """What to add to the log of our beliefs: cases x tags."""
        bias = self.first_bias + np.array(appraisal, np.float32) @ self.appraised
        units = np.maximum(features @ self.first + bias, 0)
        rivals = units.max(axis=1, keepdims=True) @ self.rivals
        second = np.maximum(units @ self.second + rivals + self.second_bias, 0)
        return second @ self.output


@dataclass(frozen=True, eq=False)
class Judge:
    appraiser: Appraiser
    corrector: Corrector

    def weigh(self, signals: Signals) -> tuple[Appraisal, Floats]:
        """The appraisal, and each case's log-probabilities up to a constant."""
        appraisal, words = self.appraiser.appraise(signals.of_text), signals.cases.words
        scores = log_beliefs(signals.beliefs)[words]
        hearing = appraisal.hearing(signals.calibrated)
        for chunk in np.array_split(np.arange(len(words)), len(words) // CHUNK + 1):
            scores[chunk] += hearing * self.corrector.correction(signals.features(chunk), appraisal)
        if signals.calibrated:
            heard = signals.uses[words] > 0
            pooled = _pool(signals, appraisal)
            scores[heard] += POOL_SHARE * (pooled[heard] - scores[heard])
        return appraisal, scores


def _pool(signals: Signals, appraisal: Appraisal) -> Floats:
    """A weighted product of our beliefs, the opinion of a word, and the opinion of this use."""
    cases = signals.cases
    of_word = signals.of_word[cases.words]
    of_use = np.where(cases.rows[:, None] >= 0, signals.opinions, of_word)
    theirs = (np.log(of_word + 1e-3) + np.log(of_use + 1e-3)) / 2
    weight = np.interp(appraisal.pooled, POOL_HEARING, (0, POOL_WEIGHT))
    return weight * theirs + (1 - weight) * np.log(signals.beliefs + 1e-3)[cases.words]


def log_beliefs(beliefs: Floats) -> Floats:
    return np.log(beliefs + 1e-4, dtype=np.float32)


@cache
def load_judge(path: Path = SHIPPED) -> Judge:
    weights = load_file(path)
    appraiser = Appraiser(*map(weights.pop, Appraiser.__dataclass_fields__))
    return Judge(appraiser, Corrector(**weights))


def save_judge(judge: Judge, path: Path) -> None:
    with atomic_write(path) as file:
        file.write(save(vars(judge.appraiser) | vars(judge.corrector)))
