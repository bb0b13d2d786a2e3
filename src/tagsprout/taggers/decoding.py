"""The taggers that score a lattice, and leave the search to `sequence`."""

from abc import abstractmethod

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.kernels import kernel
from tagsprout.core.labels import Labels, Ranking, Tagging
from tagsprout.sequence.forward_backward import forward_backward
from tagsprout.sequence.lattice import Chain, Lattice
from tagsprout.sequence.ranking import rank
from tagsprout.sequence.viterbi import viterbi
from tagsprout.taggers.allowed import preferences
from tagsprout.taggers.tagger import BaseTagger

# How much wider than for the best path the beam must be, in natural logarithms.
_SLACK_FOR_PROBABILITIES = 6.0
_SLACK_FOR_RANKING = 20.0

_LEAST_SHARE = 1e-12
_UNLIKELY = 1e-3  # A tag with less than this of the share of a word's best tag is no candidate.


class LatticeTagger(BaseTagger):
    chain: Chain

    @abstractmethod
    def lattice(self, corpus: Corpus, allowed: Labels | None) -> Lattice: ...

    def tag(
        self, corpus: Corpus, allowed: Labels | None = None, *, confidence: bool = False
    ) -> Tagging:
        if not len(corpus):
            probabilities = np.zeros(0, np.float32) if confidence else None
            return Tagging(self.tagset, np.zeros(0, np.int16), probabilities)
        lattice = self.lattice(corpus, allowed)
        tags = viterbi(lattice, self.chain)
        if not confidence:
            return Tagging(self.tagset, tags)
        posteriors = forward_backward(lattice, self._chain_with(_SLACK_FOR_PROBABILITIES))
        return Tagging(self.tagset, tags, posteriors.of(tags))

    def probabilities(self, corpus: Corpus, allowed: Labels | None = None) -> Floats:
        if not len(corpus):
            return np.zeros((0, len(self.tagset)), np.float32)
        lattice = self.lattice(corpus, allowed)
        posteriors = forward_backward(lattice, self._chain_with(_SLACK_FOR_PROBABILITIES))
        return posteriors.table(len(corpus), len(self.tagset))

    def top(self, corpus: Corpus, n: int, allowed: Labels | None = None) -> Ranking:
        lattice = self.lattice(corpus, allowed)
        return rank(self.tagset, lattice, self._chain_with(_SLACK_FOR_RANKING), n)

    def _chain_with(self, slack: float) -> Chain:
        return self.chain._replace(beam=self.chain.beam + slack)


def word_lattice(
    offsets: Ints,
    forms: Ints,
    probabilities: Floats,
    prior: Floats,
    allowed: Labels | None,
    weighed: Bools,
) -> Lattice:
    """The lattice in which a token scores its form's tag `probabilities`, over their `prior`.

    `allowed` rules tags out, and for the forms that are `weighed`, its weights are factors.
    """
    probabilities = np.maximum(probabilities, np.float32(_LEAST_SHARE))
    if allowed is not None:
        labelled = np.flatnonzero(allowed.rows >= 0)
        kinds = max(len(allowed.table), 1)
        both = forms[labelled].astype(np.int64) * kinds + allowed.rows[labelled]
        both, which = np.unique(both, return_inverse=True)
        forms = forms.copy()
        forms[labelled] = len(probabilities) + which
        weights = preferences(allowed.table)[both % kinds + kinds * weighed[both // kinds]]
        probabilities = np.vstack([probabilities, probabilities[both // kinds] * weights])
    starts = np.zeros(len(probabilities) + 1, np.int64)
    tags, scores = np.empty(probabilities.size, np.int16), np.empty(probabilities.size, np.float32)
    _list_candidates(probabilities.astype(np.float32, copy=False), prior, starts, tags, scores)
    return Lattice(offsets, forms, starts, tags[: starts[-1]], scores[: starts[-1]])


@kernel
def _list_candidates(
    probabilities: Floats, prior: Floats, starts: Ints, tags: Ints, scores: Floats
) -> None:
    count = 0
    for row in range(len(probabilities)):
        top = np.float32(0)
        for tag in range(probabilities.shape[1]):
            top = max(top, probabilities[row, tag])
        for tag in range(probabilities.shape[1]):
            if not probabilities[row, tag] < top * _UNLIKELY:
                tags[count], scores[count] = tag, np.log(probabilities[row, tag] / prior[tag])
                count += 1
        starts[row + 1] = count
