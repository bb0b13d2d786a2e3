"""The properties of word classes (Schone and Jurafsky 2001, section 2.2).

The paper's six are openness, affixation, numeracy, optionality, order and binding. It measured
them on a million words. So that they hold from ten thousand, its fixed counts are scaled to the
corpus, and three of its formulas are changed:

- Openness is the class's rate of words that are used once. The paper's score grows with the
  square of the vocabulary, and can divide by zero.
- A word is optional where its neighbours meet at least as often without it as with it. Merely
  being attested without it makes most determiners optional.
- Binding keeps its two sides apart, and is negative for a class that avoids another.
"""

from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.morphology import AffixRule, Morphology
from tagsprout.morphology.numerals import is_letter
from tagsprout.naming.universals.membership import Membership

PAPER_TOKENS = 1_000_000
PAPER_COUNT = 10
LEAST_COUNT = 3
CONTEXT_WORDS = 200


def scaled_count(corpus: Corpus) -> float:
    """The paper's threshold of ten, grown or shrunk as the vocabulary does with the text."""
    return max(LEAST_COUNT, PAPER_COUNT * (len(corpus) / PAPER_TOKENS) ** 0.5)


@dataclass(frozen=True)
class AffixMap:
    """A rule that takes `pairs` words of class `source` to words of class `target`."""

    rule: AffixRule
    source: int
    target: int
    pairs: int


@dataclass(frozen=True, eq=False)
class Properties:
    """One entry, or one row and column, for each class."""

    share: Floats  # Of all tokens.
    openness: Floats  # The share of its tokens whose word is used once.
    affixation: Floats  # The share of its words that an affix map takes to another word.
    numeracy: Floats  # The share of its tokens that are written in numerals.
    optionality: Floats  # The share of its tokens that could be deleted.
    deletable: Bools  # Those tokens: this has one entry for each token of the corpus.
    order: Floats  # `[k, j]`: how often class k comes one or two words before class j.
    binding_before: Floats  # `[k, j]`: how far class k needs class j before it, from -1 to 1.
    binding_after: Floats
    affix_maps: tuple[AffixMap, ...]  # Most pairs first.


def class_properties(classes: Membership, morphology: Morphology) -> Properties:
    corpus = classes.corpus
    share = classes.sizes / len(corpus)
    following = classes.pairs(neighbours(corpus, 1))
    sizes = np.maximum(classes.sizes, 1e-9)[:, None]
    maps, mapped = affix_maps(classes, morphology)
    optional = deletable(classes)
    per_use = 1 / np.maximum(corpus.counts, 1)
    return Properties(
        share=share,
        openness=classes.word_mean(corpus.counts == 1),
        affixation=(mapped * per_use) @ classes.uses / np.maximum(per_use @ classes.uses, 1e-9),
        numeracy=classes.word_mean(morphology.is_numeral),
        optionality=classes.token_mean(optional),
        deletable=optional,
        order=following + classes.pairs(neighbours(corpus, 2)),
        binding_before=binding(following.T / sizes, share),
        binding_after=binding(following / sizes, share),
        affix_maps=maps,
    )


def binding(beside: Floats, anywhere: Floats) -> Floats:
    """(P(Y|X) - P(Y)) / (1 - P(Y)), which is 1 for "always". Below chance, -1 is "never"."""
    room = np.where(beside > anywhere, 1 - anywhere, anywhere)
    return (beside - anywhere) / np.maximum(room, 1e-9)


def neighbours(corpus: Corpus, distance: int) -> Ints:
    """The position of the token that far from each token, or -1 past its sentence's edge."""
    inside = corpus.neighbours(distance) < len(corpus.vocabulary)
    return np.where(inside, np.arange(len(corpus)) + distance, -1)


def punctuation(corpus: Corpus) -> Bools:
    """Marks the words that have no letter or digit."""
    return np.array([not any(map(is_letter, word)) for word in corpus.vocabulary.words], bool)


def affix_maps(classes: Membership, morphology: Morphology) -> tuple[tuple[AffixMap, ...], Bools]:
    """The maps between classes that are above the threshold, and the words that they link."""
    pairs = morphology.pairs
    main_class = classes.main_class
    ends = np.stack([pairs.rule, main_class[pairs.first], main_class[pairs.second]])
    shape = len(morphology.rules) + 1, classes.count + 1, classes.count + 1
    codes = np.ravel_multi_index(tuple(ends), shape)
    _, first, of_pair, counts = np.unique(codes, True, True, True)
    strong = (counts >= scaled_count(classes.corpus)) & (ends[1:, first] < classes.count).all(
        axis=0
    )
    mapped = np.zeros(len(main_class), bool)
    mapped[pairs.first[strong[of_pair]]] = mapped[pairs.second[strong[of_pair]]] = True
    found = zip(ends[:, first[strong]].T.tolist(), counts[strong].tolist(), strict=True)
    maps = [AffixMap(morphology.rules[rule], k, j, count) for (rule, k, j), count in found]
    return tuple(sorted(maps, key=lambda found: -found.pairs)), mapped


def deletable(classes: Membership) -> Bools:
    """Marks each Y of X Y Z where X Z is at least as common, and commoner than chance.

    Most pairs of words are unseen in a short text, so only the commonest words are themselves as
    X and Z. Any other word stands for its class, as Y always does.
    """
    corpus = classes.corpus
    rank = np.argsort(np.argsort(-corpus.counts, kind="stable"))[corpus.word_ids]
    units = np.where(rank < CONTEXT_WORDS, rank, CONTEXT_WORDS + classes.likeliest)
    edge = CONTEXT_WORDS + classes.count + 1
    size = edge + 1
    before, after = (np.append(units, edge)[neighbours(corpus, step)] for step in (-1, 1))
    bigrams = np.concatenate([before * size + units, units[after == edge] * size + edge])
    together = np.bincount(bigrams, minlength=size * size).reshape(size, size)
    chance = np.outer(together.sum(axis=1), together.sum(axis=0)) / len(bigrams)
    frames = before * size + after
    triples = frames * size + classes.likeliest
    _, triple, counts = np.unique(triples, return_inverse=True, return_counts=True)
    return together.ravel()[frames] >= np.maximum(counts[triple], chance.ravel()[frames])
