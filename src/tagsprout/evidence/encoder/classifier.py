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

    def gradients(self, vectors: Floats, targets: Floats) -> list[Floats]:
        """Of the mean cross-entropy, in the order of the fields."""
        units = np.maximum(vectors @ self.hidden + self.hidden_bias, 0)
        errors = (softmax(units @ self.output + self.output_bias) - targets) / len(vectors)
        blame = errors @ self.output.T * (units > 0)
        return [vectors.T @ blame, blame.sum(axis=0), units.T @ errors, errors.sum(axis=0)]


def fit_classifier(
    vectors: Floats,
    targets: Floats,
    *,
    steps: int,
    chances: Floats | None = None,
    seed: int = 0,
) -> Classifier:
    """Adam (Kingma and Ba 2015) with a falling rate. Rows are drawn with their `chances`."""
    random = np.random.default_rng(seed)
    width, tags = vectors.shape[1], targets.shape[1]
    start = [random.normal(0, 0.5 / width**0.5, (width, UNITS)), np.zeros(UNITS)]
    weights = [w.astype(np.float32) for w in (*start, np.zeros((UNITS, tags)), np.zeros(tags))]
    classifier = Classifier(*weights)
    means, squares = ([np.zeros_like(w) for w in weights] for _ in range(2))
    for step, rows in enumerate(random.choice(len(vectors), (steps, BATCH), p=chances), 1):
        kept = random.random((BATCH, width), np.float32) >= DROPOUT
        gradients = classifier.gradients(
            vectors[rows] * (kept / np.float32(1 - DROPOUT)), targets[rows]
        )
        rate = 2e-3 * (1 - (step - 1) / steps) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for weight, gradient, mean, square in zip(weights, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            weight -= rate * mean / (np.sqrt(square) + 1e-8)
    return classifier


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
