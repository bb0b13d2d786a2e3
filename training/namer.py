"""Rebuilds the learned namer from a folder of treebanks.

python -m training.namer TREEBANKS                 # the namer that ships
python -m training.namer TREEBANKS --hold-out 0 1  # one for each fold, without that fold
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from tagsprout.cluster.consensus import cluster_runs
from tagsprout.core.casing import fold_capitals
from tagsprout.core.corpus import Corpus
from tagsprout.core.files import atomic_write
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UPOS
from tagsprout.morphology import induce_morphology
from tagsprout.naming.learned.graph import word_graph
from tagsprout.naming.learned.network import SHIPPED_WEIGHTS, Ensemble
from training.copies import copies
from training.namer_descent import Example, train_network
from training.treebanks import find_treebanks, held_out_weights, may_ship


def make_example(family: str, corpus: Corpus, seed: int) -> Example:
    folded = fold_capitals(corpus, Orthography())
    runs = [run.of_word for run in cluster_runs(folded, seed, threads=1)]
    graph = word_graph(folded, runs, induce_morphology(folded))
    gold = folded.tags_in(UPOS)
    tags = np.zeros((len(folded.vocabulary), len(UPOS)), np.float32)
    np.add.at(tags, (folded.word_ids[gold >= 0], gold[gold >= 0]), 1)
    return Example(family, replace(graph, statistics=graph.statistics.astype(np.float16)), tags)


def train_ensemble(examples: list[Example], seeds: range, steps: int) -> Ensemble:
    random = np.random.default_rng(0)
    graphs = [example.graph for example in examples]
    drawn = [random.choice(g.statistics, 60, p=g.counts / g.counts.sum()) for g in graphs]
    sample = np.vstack(drawn).astype(np.float32)
    scale = Ensemble(sample.mean(axis=0), sample.std(axis=0) + 0.02, ())
    standard = [
        replace(e, graph=replace(g, statistics=scale.standardise(g.statistics).astype(np.float16)))
        for e, g in zip(examples, graphs, strict=True)
    ]
    return replace(scale, members=tuple(train_network(standard, steps, s) for s in seeds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("treebanks", type=Path, help="a folder with a subfolder for each treebank")
    parser.add_argument("--hold-out", type=int, nargs="+", metavar="FOLD")
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED_WEIGHTS)
    parser.add_argument("--members", type=int, default=2)
    parser.add_argument("--steps", type=int, default=4000)
    options = parser.parse_args()
    treebanks = list(filter(may_ship, find_treebanks(options.treebanks)))
    if not treebanks:
        parser.error(f"no subfolder of {options.treebanks} has a .conllu file that may be used")
    torch.set_num_threads(1)
    threadpool_limits(1)
    examples = []
    for treebank in treebanks:
        print(f"Preparing {treebank.name}", flush=True)
        for seed, corpus in enumerate(copies(treebank)):
            examples.append((treebank.fold, make_example(treebank.family, corpus, seed)))
    for held_out in options.hold_out or [None]:
        path = options.output if held_out is None else held_out_weights(held_out)
        print(f"Training {path.name}", flush=True)
        kept = [example for fold, example in examples if fold != held_out]
        with atomic_write(path) as file:
            file.write(train_ensemble(kept, range(options.members), options.steps).to_bytes())


if __name__ == "__main__":
    main()
