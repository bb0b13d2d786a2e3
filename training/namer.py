"""Rebuilds the learned namer from folders of treebanks.

python -m training.namer TREEBANKS...                 # the namer that ships
python -m training.namer TREEBANKS... --hold-out 0 1  # one for each fold, without that fold

Examples are kept in `.cache/namers/examples`. Delete that folder after a change to a treebank, to
its copies, or to the statistics that the namer reads.
"""

import argparse
import pickle
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from itertools import chain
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

CACHE = held_out_weights(0).parent / "examples"


def make_examples(
    treebank: Treebank, texts: Callable[[Treebank], Iterable[Corpus]]
) -> list[Example]:
    return [_example(treebank, text, seed) for seed, text in enumerate(texts(treebank))]


@cache
def prepared(treebank: Treebank) -> tuple[list[Example], list[Example]]:
    """Its copies and its transcripts, made once."""
    path = CACHE / f"{treebank.name}.pickle"
    if not path.exists():
        print(f"Preparing {treebank.name}", flush=True)
        made = make_examples(treebank, copies), make_examples(treebank, transcripts)
        with atomic_write(path) as file:
            pickle.dump(made, file)
    return pickle.loads(path.read_bytes())


def _example(treebank: Treebank, corpus: Corpus, seed: int) -> Example:
    folded = fold_capitals(corpus, Orthography())
    clusterings = [clustering.of_word for clustering in find_clusterings(folded, seed, threads=1)]
    graph = word_graph(folded, clusterings, induce_morphology(folded))
    gold = folded.tags_in(UPOS)
    tags = np.zeros((len(folded.vocabulary), len(UPOS)), np.float32)
    np.add.at(tags, (folded.word_ids[gold >= 0], gold[gold >= 0]), 1)
    return Example(treebank, replace(graph, statistics=graph.statistics.astype(np.float16)), tags)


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
    # PyTorch converts half floats many times as fast as NumPy does.
    scale = Ensemble(torch.from_numpy(scale.centre), torch.from_numpy(scale.deviation))
    tensors = (torch.from_numpy(example.graph.statistics).float() for example in examples)
    scaled = (scale.standardise(tensor).half().numpy() for tensor in tensors)
    pairs = zip(examples, scaled, strict=True)
    return [replace(e, graph=replace(e.graph, statistics=statistics)) for e, statistics in pairs]


def train(treebanks: Iterable[Treebank], members: int, steps: int) -> Ensemble:
    written, spoken = (list(chain(*each)) for each in zip(*map(prepared, treebanks), strict=True))
    ensemble = train_ensemble(written, members, steps)
    return add_transcript_networks(ensemble, written + spoken, steps // 10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("treebanks", type=Path, nargs="+", help="folders of treebanks")
    parser.add_argument("--hold-out", type=int, nargs="+", metavar="FOLD")
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED_WEIGHTS)
    parser.add_argument("--members", type=int, default=1)
    parser.add_argument("--steps", type=int, default=12000)
    options = parser.parse_args()
    treebanks = [t for folder in options.treebanks for t in find_treebanks(folder) if may_ship(t)]
    if not treebanks:
        parser.error("no subfolder there has a .conllu file that may be used")
    torch.set_num_threads(1)
    threadpool_limits(1)
    for held_out in options.hold_out or [None]:
        path = options.output if held_out is None else held_out_weights(held_out)
        print(f"Training {path.name}", flush=True)
        chosen = (treebank for treebank in treebanks if treebank.fold != held_out)
        ensemble = train(chosen, options.members, options.steps)
        with atomic_write(path) as file:
            file.write(ensemble.to_bytes())


if __name__ == "__main__":
    main()
