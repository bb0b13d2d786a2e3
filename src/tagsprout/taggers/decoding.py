"""The taggers that score a lattice, and leave the search to `sequence`."""

from abc import abstractmethod

import numpy as np

from tagsprout.core.arrays import Floats
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels, Tagging
from tagsprout.core.ranking import Ranking
from tagsprout.sequence.forward_backward import forward_backward
from tagsprout.sequence.lattice import Chain, Lattice
from tagsprout.sequence.ranking import rank
from tagsprout.sequence.viterbi import viterbi
from tagsprout.taggers.tagger import Tagger

# How far behind the best path, in natural logarithms, a path still matters.
_SLACK_FOR_PROBABILITIES = 6.0
_SLACK_FOR_RANKING = 20.0


class LatticeTagger(Tagger):
    @abstractmethod
    def lattice(self, corpus: Corpus, allowed: Labels | None, slack: float) -> Lattice:
        """The candidates. It may leave out those whose paths are all `slack` behind the best."""

    @property
    @abstractmethod
    def chain(self) -> Chain: ...

    def tag(
        self, corpus: Corpus, allowed: Labels | None = None, *, confidence: bool = False
    ) -> Tagging:
        if not len(corpus):
            shares = np.zeros(0, np.float32) if confidence else None
            return Tagging(self.tagset, np.zeros(0, np.int16), shares)
        lattice = self.lattice(corpus, allowed, _SLACK_FOR_PROBABILITIES if confidence else 0.0)
        tags = viterbi(lattice, self.chain)
        if not confidence:
            return Tagging(self.tagset, tags)
        posteriors = forward_backward(lattice, self._chain_with(_SLACK_FOR_PROBABILITIES))
        return Tagging(self.tagset, tags, posteriors.of(tags))

    def probabilities(self, corpus: Corpus, allowed: Labels | None = None) -> Floats:
        if not len(corpus):
            return np.zeros((0, len(self.tagset)), np.float32)
        lattice = self.lattice(corpus, allowed, _SLACK_FOR_PROBABILITIES)
        posteriors = forward_backward(lattice, self._chain_with(_SLACK_FOR_PROBABILITIES))
        return posteriors.table(len(corpus), len(self.tagset))

    def top(self, corpus: Corpus, n: int, allowed: Labels | None = None) -> Ranking:
        if not len(corpus):
            return Ranking(self.tagset, np.zeros((n, 0), np.int16), np.zeros((n, 0)))
        lattice = self.lattice(corpus, allowed, _SLACK_FOR_RANKING)
        return rank(self.tagset, lattice, self._chain_with(_SLACK_FOR_RANKING), n)

    def _chain_with(self, slack: float) -> Chain:
        return self.chain._replace(beam=self.chain.beam + slack)
