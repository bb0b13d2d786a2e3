"""Builds an encoder's classifier.

python -m training.encoder TREEBANKS... [--encoder NAME] [-o FILE]

With --folds it also builds one without each fold of families, which the benchmarks use.
"""

import argparse
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from tagsprout.core.arrays import Floats
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import UPOS
from tagsprout.evidence.encoder.classifier import (
    SHIPPED,
    Classifier,
    UposClassifier,
    fit_classifier,
    save_classifier,
)
from tagsprout.evidence.encoder.loading import DEFAULT_ENCODER, architecture, load_encoder
from tagsprout.evidence.encoder.vectors import standardise
from training.treebanks import Treebank, find_treebanks, may_ship

CACHE = Path(__file__).resolve().parents[1] / ".cache" / "encoder"
WORDS = 10_000
STEPS = 3000

_encoder = cache(load_encoder)


@cache
def opening(treebank: Treebank) -> Corpus:
    """The sentences that hold a treebank's first 10,000 words."""
    gold = treebank.gold()
    return gold.select(np.flatnonzero(gold.offsets[:-1] < WORDS))


def cache_folder(name: str) -> Path:
    return CACHE / re.sub(r"[^\w-]", "--", name)


def fold_classifier(name: str, fold: int) -> Path:
    return cache_folder(name) / f"fold-{fold}.safetensors"


def vectors_of(treebank: Treebank, name: str) -> Floats:
    """Of its opening, encoded once."""
    path = cache_folder(name) / f"{treebank.name}.npy"
    if not path.exists():
        print(f"Encoding {treebank.name}", flush=True)
        vectors = _encoder(name).encode(opening(treebank))
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, vectors)
    return np.load(path)


def train(treebanks: Sequence[Treebank], name: str) -> Classifier:
    """A large family is damped: its weight is the square root of its number of treebanks."""
    families = [treebank.family for treebank in treebanks]
    vectors, tags, chances = [], [], []
    for treebank in treebanks:
        gold = opening(treebank).tags_in(UPOS)
        vectors.append(standardise(vectors_of(treebank, name))[gold >= 0].astype(np.float16))
        tags.append(gold[gold >= 0])
        chances.append(np.full(len(tags[-1]), families.count(treebank.family) ** -0.5))
    targets = np.eye(len(UPOS), dtype=np.float32)[np.concatenate(tags)]
    weights = np.concatenate(chances)
    return fit_classifier(np.vstack(vectors), targets, steps=STEPS, chances=weights / weights.sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, nargs="+", help="folders of treebanks")
    parser.add_argument("--encoder", default=DEFAULT_ENCODER, help="a Hugging Face name or folder")
    parser.add_argument("-o", "--output", type=Path, help="by default, the shipped classifier")
    parser.add_argument("--folds", action="store_true")
    options = parser.parse_args()
    name = options.encoder
    if options.output is None and name != DEFAULT_ENCODER:
        parser.error("give -o a file for this encoder's classifier")
    treebanks = [t for folder in options.treebanks for t in find_treebanks(folder) if may_ship(t)]
    if not treebanks:
        parser.error("no subfolder there has a .conllu file that may be used")
    jobs = {options.output or SHIPPED: treebanks}
    if options.folds:
        for fold in sorted({treebank.fold for treebank in treebanks}):
            jobs[fold_classifier(name, fold)] = [t for t in treebanks if t.fold != fold]
    identity = (name, architecture(name), _encoder(name).fingerprint())
    for path, chosen in jobs.items():
        save_classifier(UposClassifier(train(chosen, name), *identity), path)
        print(f"Wrote {path}, from {len(chosen)} treebanks", flush=True)


if __name__ == "__main__":
    try:
        main()
    except TagsproutError as error:
        raise SystemExit(f"Error: {error}") from error
