"""Rebuilds the learned namer from a folder of treebanks.

python -m training.namer TREEBANKS                 # the namer that ships
python -m training.namer TREEBANKS --hold-out 0 1  # one for each fold, without that fold
"""

import argparse
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from tagsprout.cluster.consensus import find_clusterings
from tagsprout.core.casing import fold_capitals
from tagsprout.core.corpus import Corpus
from tagsprout.core.files import atomic_write
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UPOS
from tagsprout.morphology import induce_morphology
from tagsprout.naming.learned import SHIPPED_WEIGHTS, Ensemble
from tagsprout.naming.learned.graph import word_graph
from training.copies import copies, transcripts
from training.namer_descent import Example, train_network
from training.treebanks import Treebank, find_treebanks, held_out_weights, may_ship


def make_examples(
    treebank: Treebank, texts: Callable[[Treebank], Iterable[Corpus]]
) -> list[Example]:
    return [_example(treebank.family, text, seed) for seed, text in enumerate(texts(treebank))]


def _example(family: str, corpus: Corpus, seed: int) -> Example:
    folded = fold_capitals(corpus, Orthography())
    clusterings = [clustering.of_word for clustering in find_clusterings(folded, seed, threads=1)]
    graph = word_graph(folded, clusterings, induce_morphology(folded))
    gold = folded.tags_in(UPOS)
    tags = np.zeros((len(folded.vocabulary), len(UPOS)), np.float32)
    np.add.at(tags, (folded.word_ids[gold >= 0], gold[gold >= 0]), 1)
    return Example(family, replace(graph, statistics=graph.statistics.astype(np.float16)), tags)


def train_ensemble(examples: list[Example], members: int, steps: int) -> Ensemble:
    random = np.random.default_rng(0)
    graphs = [example.graph for example in examples]
    drawn = [random.choice(g.statistics, 60, p=g.counts / g.counts.sum()) for g in graphs]
    sample = np.vstack(drawn).astype(np.float32)
    scale = Ensemble(sample.mean(axis=0), sample.std(axis=0) + 0.02)
    standard = _standardised(examples, scale)
    networks = (train_network(standard, steps, seed) for seed in range(members))
    return replace(scale, members=tuple(networks))


def add_transcript_networks(ensemble: Ensemble, examples: list[Example], steps: int) -> Ensemble:
    standard = _standardised([e for e in examples if e.graph.is_transcript], ensemble)
    members = enumerate(ensemble.members)
    further = (train_network(standard, steps, seed, start) for seed, start in members)
    return replace(ensemble, for_transcripts=tuple(further))


def _standardised(examples: list[Example], scale: Ensemble) -> list[Example]:
    scaled = (scale.standardise(e.graph.statistics).astype(np.float16) for e in examples)
    pairs = zip(examples, scaled, strict=True)
    return [replace(e, graph=replace(e.graph, statistics=statistics)) for e, statistics in pairs]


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
    prepared = []
    for treebank in treebanks:
        print(f"Preparing {treebank.name}", flush=True)
        prepared.append(
            (treebank.fold, *(make_examples(treebank, k) for k in (copies, transcripts)))
        )
    for held_out in options.hold_out or [None]:
        path = options.output if held_out is None else held_out_weights(held_out)
        print(f"Training {path.name}", flush=True)
        written = [e for fold, examples, _ in prepared if fold != held_out for e in examples]
        spoken = [e for fold, _, examples in prepared if fold != held_out for e in examples]
        ensemble = train_ensemble(written, options.members, options.steps)
        ensemble = add_transcript_networks(ensemble, written + spoken, options.steps // 6)
        with atomic_write(path) as file:
            file.write(ensemble.to_bytes())


if __name__ == "__main__":
    main()
