"""What the universals can see of each class: its cues, and its bindings on either side.

Openness, affixation, numeracy and optionality are the paper's properties, set against the text's
own average so that one weight suits every language. Punctuation is given, as in the paper. The
other cues are ours. They tell apart the open classes, which the paper's do only in English.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints, group_ids
from tagsprout.core.casing import first_words
from tagsprout.core.corpus import Corpus
from tagsprout.morphology import Morphology
from tagsprout.naming.universals.membership import Membership
from tagsprout.naming.universals.properties import (
    Properties,
    binding,
    class_properties,
    neighbours,
    punctuation,
)

COMMON_SHARE = 0.35  # The commonest words that make up this share of the text are "common",
RARE_SHARE = 0.3  # and the rarest that make up this share are "rare".
RAREST_FREQUENCY = 1e-4  # What a short text cannot tell apart, a long one should not.
USUAL_CAPITALS = 0.1  # A text with more of them, such as German, says less with each.
CLUMP = 100  # Tokens.
KINSHIP_SMOOTHING = 10  # Pairs of words.
SMOOTHING = 3  # Tokens of an average class that are added to each.


@dataclass(frozen=True, eq=False)
class TextStatistics:
    """A corpus, with what is true of its words and tokens whatever their classes."""

    corpus: Corpus
    morphology: Morphology

    @cached_property
    def is_mark(self) -> Bools:
        return punctuation(self.corpus)[self.corpus.word_ids]

    @cached_property
    def sides(self) -> tuple[Ints, Ints]:
        """The token before each token in its sentence, and the one after; or -1."""
        return neighbours(self.corpus, -1), neighbours(self.corpus, 1)

    @cached_property
    def landmarks(self) -> dict[str, Bools]:
        counts = self.corpus.counts
        tokens_at = np.bincount(counts, counts)
        rarer = ((np.cumsum(tokens_at) - tokens_at / 2) / len(self.corpus))[counts]
        place = rarer[self.corpus.word_ids]
        return {
            "pause": self.is_mark,
            "common word": (place > 1 - COMMON_SHARE) & ~self.is_mark,
            "rare word": place < RARE_SHARE,
        }

    @cached_property
    def capitals(self) -> tuple[Bools, Bools]:
        """The tokens with a capital that their position does not explain, and those that could."""
        titled = np.array([word[:1].isupper() for word in self.corpus.vocabulary.words], bool)
        inside = ~first_words(self.corpus)
        return titled[self.corpus.word_ids] & inside, inside

    @cached_property
    def repeats(self) -> tuple[Bools, Floats]:
        """Whether each token's word was used just before, and the chance of that."""
        words = self.corpus.word_ids
        by_word = np.argsort(words, kind="stable")
        repeated = np.zeros(len(words), bool)
        repeated[by_word[1:]] = (np.diff(words[by_word]) == 0) & (np.diff(by_word) < CLUMP)
        return repeated, -np.expm1(-(self.corpus.counts[words] - 1) * CLUMP / len(words))

    @cached_property
    def between_twins(self) -> Bools:
        """Marks the tokens whose two neighbours end alike."""
        endings = group_ids(word[-2:] for word in self.corpus.vocabulary.words)
        before = np.append(endings, -1)[self.corpus.neighbours(-1)]
        return before == np.append(endings, -2)[self.corpus.neighbours(1)]

    def nearest(self, kept: Bools) -> tuple[Ints, Ints]:
        """The kept token before each token in its sentence, and the one after; or -1."""
        corpus = self.corpus
        places = np.arange(len(corpus))
        before = np.append(-1, np.maximum.accumulate(np.where(kept, places, -1))[:-1])
        after = np.minimum.accumulate(np.where(kept, places, len(corpus))[::-1])[::-1]
        after = np.append(after[1:], len(corpus))
        before[before < np.repeat(corpus.offsets[:-1], corpus.lengths)] = -1
        after[after >= np.repeat(corpus.offsets[1:], corpus.lengths)] = -1
        return before, after


def class_cues(
    text: TextStatistics, classes: Membership, properties: Properties
) -> dict[str, Floats]:
    """The first three are shares. The rest are zero for an average word of this text."""
    corpus = text.corpus
    marks = classes.token_mean(text.is_mark)
    weights = classes.sizes * (1 - marks) + 1e-9

    def centred(values: Floats) -> Floats:
        return (values - np.average(values, weights=weights)) * (1 - marks)

    def relative(values: Floats) -> Floats:
        return centred(np.sqrt((values + 0.002) / (np.average(values, weights=weights) + 0.002)))

    def surprise(found: Bools, expected: Floats) -> Floats:
        return centred(np.log((classes.token_sum(found) + SMOOTHING) / (expected + SMOOTHING)))

    capital, could = text.capitals
    capitals = classes.token_sum(capital) / (classes.token_sum(could) + 1)
    frequency = np.log10(np.maximum(corpus.counts / len(corpus), RAREST_FREQUENCY))
    letters = np.log([max(len(word), 1) for word in corpus.vocabulary.words])
    sentence = np.repeat(np.log(corpus.lengths), corpus.lengths)
    repeated, chance = text.repeats
    return {
        "punctuation": marks,
        "numeracy": np.sqrt(properties.numeracy),
        "capitals": capitals / max(capital.mean() / USUAL_CAPITALS, 1),
        "openness": relative(properties.openness),
        "affixation": relative(properties.affixation),
        "optionality": centred(properties.optionality),
        "frequency": centred(classes.word_mean(frequency)),
        "length": centred(classes.word_mean(letters)),
        "clumping": surprise(repeated, classes.token_sum(chance)),
        "symmetry": surprise(text.between_twins, classes.sizes * text.between_twins.mean()),
        "sentence length": centred(classes.token_mean(sentence)) / max(sentence.std(), 0.1),
    }


@dataclass(frozen=True, eq=False)
class Surroundings:
    """What stands beside each class, once some classes are purged from the text."""

    beside: dict[str, Floats]  # By side, `[k, j]`: the share of class k's neighbours in class j.
    anywhere: Floats
    order: Floats
    landmarks: dict[tuple[str, str], Floats]  # By side and landmark: each class's binding.

    @classmethod
    def of(
        cls, text: TextStatistics, classes: Membership, purged: tuple[int, ...]
    ) -> "Surroundings":
        kept = ~np.isin(np.arange(classes.count + 1), purged)[classes.likeliest]
        sides = dict(zip(("before", "after"), text.nearest(kept), strict=True))
        words = dict(zip(sides, text.nearest(kept & ~text.is_mark), strict=True))
        sizes = classes.sizes + SMOOTHING
        anywhere = classes.token_sum(kept) / max(kept.sum(), 1)
        pairs = {side: classes.pairs(others) for side, others in sides.items()}
        landmarks = {}
        for side, others in sides.items():
            found = {
                name: marked[others] & (others >= 0) for name, marked in text.landmarks.items()
            }
            found["pause"] |= others < 0
            found["edge"] = words[side] < 0
            for name, there in found.items():
                usual = there.mean()
                seen = (classes.token_sum(there) + SMOOTHING * usual) / sizes
                landmarks[side, name] = binding(seen, usual)
        second = np.where(sides["after"] >= 0, sides["after"][sides["after"]], -1)
        beside = {side: (n + SMOOTHING * anywhere) / sizes[:, None] for side, n in pairs.items()}
        return cls(beside, anywhere, pairs["after"] + classes.pairs(second), landmarks)

    def binding_to(self, heads: Floats, side: str) -> Floats:
        """Each class's binding to the classes that each row of `heads` marks, itself excepted."""
        if side in self.beside:
            shares = self.beside[side]
            seen = heads @ shares.T - heads * np.diag(shares)
            return binding(seen, (heads @ self.anywhere)[..., None] - heads * self.anywhere)
        precedes, follows = heads @ self.order.T, heads @ self.order
        lead = (precedes - follows) / (precedes + follows + SMOOTHING)
        return lead if side == "precedes" else -lead


@dataclass(frozen=True, eq=False)
class Measured:
    """Classes, and all that can be measured of them before any has a name."""

    text: TextStatistics
    classes: Membership
    whole: bool  # Whether each class is taken to be a whole part of speech, as in the paper.

    @cached_property
    def properties(self) -> Properties:
        return class_properties(self.classes, self.text.morphology)

    @cached_property
    def cues(self) -> dict[str, Floats]:
        return class_cues(self.text, self.classes, self.properties)

    @cached_property
    def kinship(self) -> Floats:
        """`[k, j]`: the share of class k's affix maps to other classes that go to class j."""
        pairs = np.zeros((self.classes.count, self.classes.count))
        for found in self.properties.affix_maps:
            pairs[found.source, found.target] += found.pairs * (found.source != found.target)
        pairs = pairs + pairs.T
        return pairs / (pairs.sum(axis=1, keepdims=True) + KINSHIP_SMOOTHING)

    @cached_property
    def surroundings(self) -> Callable[[tuple[int, ...]], Surroundings]:
        """With the given classes purged."""
        return cache(lambda purged: Surroundings.of(self.text, self.classes, purged))
