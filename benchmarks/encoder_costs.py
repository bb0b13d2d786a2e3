"""What `train --encoder` gains from 1,000 tagged words, and what `induce --encoder` costs.

The first has 7,000 raw words too, and is tested on 2,000 others. The encoder runs in half precision
on a processor with BF16, and is slower on any other.
"""

import argparse
import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np

from benchmarks.corpora import BROWN, treebanks
from benchmarks.no_labels import print_table
from benchmarks.speed import run
from tagsprout.evaluate.measures import accuracy
from tagsprout.evidence.encoder.loading import DEFAULT_ENCODER
from tagsprout.project.train import TrainOptions, train_tagger
from training.encoder import opening, vectors_of
from training.treebanks import Treebank

TAGGED, RAW = 1000, 7000  # Of the first 10,000 words. The rest are the test.


def measure_teacher(treebank: Treebank) -> list[float]:
    gold = opening(treebank)
    order = np.random.default_rng(0).permutation(gold.sentence_count)
    parts = np.split(order, np.searchsorted(np.cumsum(gold.lengths[order]), [TAGGED, TAGGED + RAW]))
    tagged, raw, test = map(gold.select, parts)
    vectors = vectors_of(treebank, DEFAULT_ENCODER)[gold.tokens_of(np.concatenate(parts[:2]))]
    cached = SimpleNamespace(encode=lambda *_: vectors)
    scores = []
    for name in (None, DEFAULT_ENCODER):
        with mock.patch("tagsprout.project.train.distillation.load_encoder", lambda _: cached):
            tagger = train_tagger(tagged, TrainOptions(encoder=name), raw=raw.without_tags())
        scores.append(100 * accuracy(test.tags, tagger.tag(test).tags))
    return scores


def time_brown() -> None:
    with tempfile.TemporaryDirectory() as folder:
        options = "--ignore-tags", "--encoder", DEFAULT_ENCODER, "--threads", 1
        cost = run("induce", BROWN, "-o", Path(folder, "brown"), *options)
    print(f"Brown: {cost.cpu:.0f} CPU seconds, {cost.megabytes:,.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["teacher", "brown"])
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    if options.part == "brown":
        time_brown()
    else:
        rows = {treebank.name: measure_teacher(treebank) for treebank in treebanks(options.quick)}
        print_table(["`train --raw`", "With `--encoder`"], rows)


if __name__ == "__main__":
    main()
