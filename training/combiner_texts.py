"""The texts that the combiner learns from: treebanks' openings, named with their family held out.

Each analysis is kept in `.cache/analyses`. Delete that folder after a change to the namers.
"""

import pickle
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks.tuning import held_out
from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.files import atomic_write
from tagsprout.core.tagset import UPOS
from tagsprout.naming.analysis import Analysis
from tagsprout.naming.universals.language import Typology
from tagsprout.pipeline.induction import analyse
from training.encoder import WORDS
from training.treebanks import Sentence, Treebank, held_out_weights

CACHE = Path(__file__).resolve().parents[1] / ".cache" / "analyses"
SHORT = (300, 1000, 3000)  # Each treebank also lends a text of one of these sizes.


@dataclass(frozen=True, eq=False)
class Opening:
    """The sentences that hold a treebank's first `size` words."""

    treebank: Treebank
    size: int

    @cached_property
    def sentences(self) -> list[Sentence]:
        whole = self.treebank.sentences()
        lengths = np.array([len(sentence.words()) for sentence in whole])
        return whole[: np.count_nonzero(np.cumsum(lengths) - lengths < self.size)]

    @cached_property
    def gold(self) -> Corpus:
        return Corpus.from_tagged(sentence.words() for sentence in self.sentences)

    @cached_property
    def tags(self) -> Ints:
        return self.gold.tags_in(UPOS)

    @cached_property
    def analysis(self) -> Analysis:
        fold, path = self.treebank.fold, CACHE / f"{self.treebank.name}-{self.size}.pickle"
        typology = Typology(held_out(fold))
        if not path.exists():
            made = analyse(self.gold, weights=held_out_weights(fold), typology=typology, threads=1)
            kept = {"beliefs": made.beliefs, **vars(made), "typology": None}
            with atomic_write(path) as file:
                pickle.dump(kept, file)
        analysis = object.__new__(Analysis)
        vars(analysis).update(pickle.loads(path.read_bytes()), typology=typology)
        return analysis


def openings(treebank: Treebank) -> list[Opening]:
    short = SHORT[sum(treebank.name.encode()) % len(SHORT)]
    return [Opening(treebank, WORDS), Opening(treebank, short)]
