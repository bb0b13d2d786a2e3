"""One small network that weighs all soft evidence: stacking (Wolpert 1992).

It scores each tag of each word, mostly with the same weights for every tag. Our own beliefs and
each set of weak labels add to its first layer, so any of them may be missing, and weak ones add
up. From a whole text's signals, a second network estimates how good a set is, and gates it.
`training/combiner.py` fits both to weak labels of every quality, from gold tags to random ones, and
runs this same code on PyTorch tensors.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save

from tagsprout.core.arrays import Floats
from tagsprout.core.files import atomic_write
from tagsprout.naming.learned import Tensor

SHIPPED = Path(__file__).with_name("combiner.safetensors")
POOL_SHARE = 0.3


class Contribution(NamedTuple):
    """What one set of weak labels brings to some words."""

    layer: Floats  # What it adds to the first layer, after its gate.
    gate: Floats  # Words x 1, and zero where it has no label.
    labels: Floats  # Words x tags.


@dataclass(frozen=True, eq=False)
class Combiner:
    """A layer is words x tags x units. The first one's first unit goes straight to the scores."""

    weights: Mapping[str, Tensor]

    def estimate(self, of_text: Tensor) -> Tensor:
        """In log-odds: the labels' accuracy, that of their words' means, and their best weight."""
        w = self.weights
        return (of_text @ w["text"] + w["text bias"]).clip(0) @ w["estimates"] + w["estimates bias"]

    def gate(self, kind: str, estimates: Tensor) -> Tensor:
        """From 0 to 1, given the estimates as probabilities."""
        weights = self.weights[f"{kind} gate"]
        return (estimates @ weights[1:] + weights[0]).clip(0, 1)

    def read_own(self, features: Tensor) -> Tensor:
        """What our own beliefs add to the first layer."""
        return features @ self.weights["own"] + self.weights["own tags"]

    def read(self, kind: str, features: Tensor) -> Tensor:
        """What a set of weak labels adds to it, before its gate."""
        w = self.weights
        confusions = (features[..., 0] @ w[f"{kind} confusions"])[..., None] * w["confusions"]
        return features @ (w["any kind"] + w[kind]) + w[f"{kind} tags"] + confusions

    def correction(self, first: Tensor) -> Tensor:
        """What to add to the log of our beliefs: words x tags."""
        w, units = self.weights, first[..., 1:].clip(0)
        rivals = (units**2).mean(1)[:, None] @ w["rivals"]
        second = (units @ w["second"] + rivals + w["second tags"]).clip(0)
        return first[..., 0] + second @ w["output"]

    def scores(self, prior: Floats, first: Floats, parts: Sequence[Contribution]) -> Floats:
        """Words x tags: log-probabilities, up to a constant.

        The network learns the habits of the families that it has seen. Averaging it with a plain
        logarithmic pool, weighted by the gates, carries over better to a new one.
        """
        learned = prior + self.correction(sum((part.layer for part in parts), first))
        gates = sum(part.gate for part in parts)
        pulls = sum(part.gate * (np.log(part.labels + 0.003) - prior) for part in parts)
        return (1 - POOL_SHARE) * learned + POOL_SHARE * (prior + pulls / np.maximum(gates, 1))

    def say_in_use(self, kind: str) -> Tensor:
        """The weight of a token's own weak label, against those of its word's other uses."""
        return self.weights[f"{kind} use"]


def log_beliefs(beliefs: Floats) -> Floats:
    return np.log(beliefs + 1e-4, dtype=np.float32)


@cache
def load_combiner(path: Path = SHIPPED) -> Combiner:
    return Combiner(load_file(path))


def save_combiner(combiner: Combiner, path: Path) -> None:
    with atomic_write(path) as file:
        file.write(save(dict(combiner.weights)))
