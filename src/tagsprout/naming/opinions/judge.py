"""A small network that weighs an outside opinion against our belief: stacking (Wolpert 1992).

It scores each tag from that tag's signals, with the same weights for every tag.
`training/encoder_judge.py` fits it to opinions of every quality, from gold tags to random ones.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from tagsprout.core.arrays import Floats
from tagsprout.core.files import atomic_write
from tagsprout.naming.opinions.signals import Signals

SHIPPED = Path(__file__).with_name("judge.safetensors")
CHUNK = 2048


@dataclass(frozen=True, eq=False)
class Judge:
    first: Floats  # Signals x units.
    first_bias: Floats  # Tags x units.
    second: Floats
    rivals: Floats  # From the strongest first units among all the tags.
    second_bias: Floats
    output: Floats

    def correction(self, features: Floats) -> Floats:
        """What to add to the log of our beliefs: cases x tags."""
        units = np.maximum(features @ self.first + self.first_bias, 0)
        rivals = units.max(axis=1, keepdims=True) @ self.rivals
        return np.maximum(units @ self.second + rivals + self.second_bias, 0) @ self.output

    def scores(self, signals: Signals) -> Floats:
        """Each case's log-probabilities, up to a constant."""
        words = signals.cases.words
        chunks = np.array_split(np.arange(len(words)), len(words) // CHUNK + 1)
        corrections = np.vstack([self.correction(signals.features(chunk)) for chunk in chunks])
        return log_beliefs(signals.beliefs[words]) + corrections


def log_beliefs(beliefs: Floats) -> Floats:
    return np.log(beliefs + 1e-3, dtype=np.float32)


@cache
def load_judge(path: Path = SHIPPED) -> Judge:
    return Judge(**load_file(path))


def save_judge(judge: Judge, path: Path) -> None:
    with atomic_write(path) as file:
        file.write(save(vars(judge)))
