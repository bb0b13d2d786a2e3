"""The all-are-winners guesser: every likely tag of a word, with its probability.

Vilain ("Building Part-of-speech Corpora through Histogram Hopping") asks for a guesser of
"statistically valid alternatives" and gives no method. This one is a multinomial logistic
regression over the word's cues, fitted to each example's tag probabilities with AdaGrad.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagsprout.core.arrays import Floats, Ints, softmax
from tagsprout.core.kernels import kernel
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import Tagset
from tagsprout.taggers.guessers.cues import KeyIndex, WordCues
from tagsprout.taggers.guessers.examples import Examples, shared_cues
from tagsprout.taggers.hashing import Keys

LIKELY = 0.1
EPOCHS = 4
LEARNING_RATE = 0.2
FEW_WORDS = 300  # Below this, the weights need more epochs to leave zero.


@dataclass(frozen=True, eq=False)
class ShareGuesser:
    tagset: Tagset
    orthography: Orthography
    keys: Keys  # The cues that have weights.
    weights: Floats  # float32, a row of tags for each key, then one for the bias

    def probabilities(self, words: Sequence[str]) -> Floats:
        """Words x tags."""
        return self.probabilities_of(WordCues(words, self.orthography))

    def probabilities_of(self, words: WordCues) -> Floats:
        """Like `probabilities`, for words whose cues are at hand."""
        scores = np.tile(self.weights[-1], (len(words.words), 1))
        _add_weights(scores, self._index.find(words.spelling_keys()), self.weights)
        return softmax(scores)

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.keys)

    def guess(self, word: str) -> list[tuple[str, float]]:
        """The word's likely tags with their probabilities, best first. Never empty."""
        probabilities = self.probabilities([word])[0]
        best, *others = np.argsort(-probabilities, kind="stable").tolist()
        likely = [best, *(tag for tag in others if probabilities[tag] >= LIKELY)]
        return [(self.tagset.names[tag], float(probabilities[tag])) for tag in likely]


def train_share_guesser(examples: Examples, seed: int = 0) -> ShareGuesser:
    """Learns all the tags of the `examples`. The same `seed` gives the same guesser.

    With no examples, every tag is equally likely.
    """
    sample = examples.rarest(seed)
    keys, cues = shared_cues(WordCues(sample.words, sample.orthography))
    with_bias = np.column_stack([cues, np.full(len(cues), len(keys), np.int32)])
    weights = np.zeros((len(keys) + 1, len(sample.tagset)), np.float32)
    weights[-1] = np.log(sample.probabilities.sum(axis=0) + 0.1)
    squares = np.ones_like(weights)
    errors = np.zeros(len(sample.tagset), np.float32)
    for _ in range(EPOCHS if len(cues) >= FEW_WORDS else 3 * EPOCHS):
        _descend(
            weights, squares, errors, with_bias, sample.probabilities, np.float32(LEARNING_RATE)
        )
    return ShareGuesser(sample.tagset, sample.orthography, keys, weights)


@kernel
def _add_weights(scores: Floats, cues: Ints, weights: Floats) -> None:
    for word in range(len(cues)):
        for cue in cues[word]:
            if cue >= 0:
                for tag in range(weights.shape[1]):
                    scores[word, tag] += weights[cue, tag]


@kernel
def _descend(
    weights: Floats,
    squares: Floats,
    errors: Floats,
    cues: Ints,
    probabilities: Floats,
    rate: np.float32,
) -> None:
    """One epoch. `squares` sums each weight's squared gradients."""
    tags = len(errors)
    for word in range(len(cues)):
        for tag in range(tags):
            errors[tag] = 0
        for cue in cues[word]:
            if cue >= 0:
                for tag in range(tags):
                    errors[tag] += weights[cue, tag]
        highest, total = errors[0], 0.0
        for tag in range(tags):
            highest = max(highest, errors[tag])
        for tag in range(tags):
            errors[tag] = np.exp(errors[tag] - highest)
            total += errors[tag]
        for tag in range(tags):
            errors[tag] = errors[tag] / total - probabilities[word, tag]
        for cue in cues[word]:
            if cue >= 0:
                for tag in range(tags):
                    squares[cue, tag] += errors[tag] * errors[tag]
                    weights[cue, tag] -= rate * errors[tag] / np.sqrt(squares[cue, tag])
