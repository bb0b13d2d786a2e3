"""A classifier with one hidden layer, from an encoder's standardised vectors to tags."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from tagsprout.core.arrays import Floats, softmax
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import atomic_write

SHIPPED = Path(__file__).with_name("xlm-roberta-base.safetensors")
FORMAT = 1
UNITS = 256
BATCH = 256
DROPOUT = 0.5  # Of the vectors' dimensions.
SAME_ENCODER = 0.99  # Rounding alone leaves fingerprints more alike than this.


@dataclass(frozen=True, eq=False)
class Classifier:
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def probabilities(self, vectors: Floats) -> Floats:
        units = np.maximum(vectors @ self.hidden + self.hidden_bias, 0)
        return softmax(units @ self.output + self.output_bias)


def fit_classifier(
    vectors: Floats, targets: Floats, *, steps: int, chances: Floats | None = None, seed: int = 0
) -> Classifier:
    """Adam with a falling rate. Rows are drawn with their `chances`."""
    import torch

    torch.set_num_threads(1)  # So that the sums, and the weights, do not depend on the threads.
    random = np.random.default_rng(seed)
    width, tags = vectors.shape[1], targets.shape[1]
    start = random.normal(0, 0.5 / width**0.5, (width, UNITS)).astype(np.float32)
    weights = [torch.from_numpy(start), *map(torch.zeros, (UNITS, (UNITS, tags), tags))]
    hidden, hidden_bias, output, output_bias = (weight.requires_grad_() for weight in weights)
    optimiser = torch.optim.Adam(weights, betas=(0.9, 0.99), fused=True)
    for step, rows in enumerate(random.choice(len(vectors), (steps, BATCH), p=chances)):
        kept = random.random((BATCH, width), np.float32) >= DROPOUT
        inputs = torch.from_numpy(vectors[rows] * (kept / np.float32(1 - DROPOUT))).float()
        scores = (inputs @ hidden + hidden_bias).relu() @ output + output_bias
        optimiser.param_groups[0]["lr"] = 2e-3 * (1 - step / steps)
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(scores, torch.from_numpy(targets[rows])).backward()
        optimiser.step()
    return Classifier(*(weight.detach().numpy() for weight in weights))


@dataclass(frozen=True, eq=False)
class UposClassifier:
    """A classifier to UPOS, and the one encoder whose vectors it can read."""

    classifier: Classifier
    encoder: str
    architecture: str
    fingerprint: Floats

    def fits(self, fingerprint: Floats) -> bool:
        if fingerprint.shape != self.fingerprint.shape:
            return False
        # A few huge dimensions are the same in every token, and in related encoders.
        ours, theirs = (f - f.mean(axis=0, dtype=float) for f in (self.fingerprint, fingerprint))
        return bool(np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > SAME_ENCODER)


def save_classifier(saved: UposClassifier, path: Path) -> None:
    arrays = {**vars(saved.classifier), "fingerprint": saved.fingerprint}
    about = {"format": FORMAT, "encoder": saved.encoder, "architecture": saved.architecture}
    halves = {name: np.ascontiguousarray(array, np.float16) for name, array in arrays.items()}
    with atomic_write(path) as file:
        file.write(save(halves, {"classifier": json.dumps(about)}))


def load_classifier(path: Path) -> UposClassifier:
    try:
        with safe_open(path, "numpy") as file:
            about = json.loads((file.metadata() or {})["classifier"])
            arrays = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
        if about["format"] > FORMAT:
            raise TagsproutError("A newer Tagsprout made this classifier.", "Upgrade.", path)
        fingerprint = arrays.pop("fingerprint")
        classifier = Classifier(**arrays)
        return UposClassifier(classifier, about["encoder"], about["architecture"], fingerprint)
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        cause = (
            "This is not an encoder's classifier." if path.exists() else "There is no such file."
        )
        raise TagsproutError(cause, "Build one with: python -m training.encoder", path) from error
