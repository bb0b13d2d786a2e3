"""What a word's uses say in any language: how often, where, and beside what kind of word.

Most statistics are measured on each token and averaged over a word's tokens, so that they mean
the same in a short text and a long one.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.corpus import Corpus

Named = Iterator[tuple[str, Floats]]
SIDES = {"before": -1, "after": 1}
REACH = {**SIDES, "two before": -2, "two after": 2}


def usage_statistics(
    corpus: Corpus,
    clusterings: Sequence[Ints],
    spelling: Mapping[str, Floats],
    affixes: Mapping[str, Ints],
) -> dict[str, Floats]:
    """`clusterings` and `affixes` give each word's classes, and its affix groups."""
    near = {name: corpus.neighbours(distance) for name, distance in REACH.items()}
    by_token = {
        **dict(_neighbour_kinds(corpus, near, spelling)),
        **dict(_position(corpus, spelling)),
        **dict(_burstiness(corpus, corpus.word_ids, "word")),
        **dict(_burstiness(corpus, affixes["stem"][corpus.word_ids], "stem")),
        **dict(_word_company(corpus, near)),
        **dict(_government(corpus, near, affixes["first one"], "beginning")),
        **dict(_government(corpus, near, affixes["last two"], "ending")),
        **dict(_likeness(corpus, near, affixes["last two"], "ending")),
        **dict(_likeness(corpus, near, affixes["first two"], "beginning")),
    }
    for classes in clusterings:
        for name, values in _class_company(corpus, near, classes):
            by_token[name] = by_token.get(name, 0) + values / len(clusterings)
    means = {
        name: np.bincount(corpus.word_ids, values) / corpus.counts
        for name, values in by_token.items()
    }
    return {**dict(_frequency(corpus)), **means}


def _frequency(corpus: Corpus) -> Named:
    counts = corpus.counts
    ascending = np.sort(counts)
    rarer = np.searchsorted(ascending, counts)
    no_commoner = np.searchsorted(ascending, counts, side="right")
    mass = np.append(0, np.cumsum(ascending)) / len(corpus)
    yield "frequency", np.log(counts / len(corpus) + 1e-4)
    yield "certainty", 1 / np.sqrt(counts)
    yield "rank", np.log(len(counts) + 1 - (rarer + no_commoner) / 2)
    yield "rarer tokens", (mass[rarer] + mass[no_commoner]) / 2


def _neighbour_kinds(
    corpus: Corpus, near: Mapping[str, Ints], spelling: Mapping[str, Floats]
) -> Named:
    is_word = 1 - spelling["punctuation"]
    kinds = {
        "edge": np.append(spelling["terminal"], 1),
        "pause": np.append(spelling["punctuation"] * (1 - spelling["terminal"]), 0),
        "number": np.append(spelling["number"], 0),
        "capital": np.append(spelling["capital"], 0),
        "common": np.append(is_word * np.log1p(corpus.counts * 500 / len(corpus)), 0),
        "rare": np.append(is_word / corpus.counts, 0),
    }
    for place, neighbours in near.items():
        for kind, values in kinds.items():
            yield f"{kind} {place}", values[neighbours]


def _position(corpus: Corpus, spelling: Mapping[str, Floats]) -> Named:
    lengths = np.repeat(corpus.lengths, corpus.lengths)
    index = np.arange(len(corpus)) - np.repeat(corpus.offsets[:-1], corpus.lengths)
    place = (index + 0.5) / lengths
    asks = np.maximum.reduceat(spelling["question"][corpus.word_ids], corpus.offsets[:-1])
    yield "place", place
    yield "off centre", np.abs(place - 0.5)
    yield "sentence length", np.log(lengths) - np.log(lengths).mean()
    yield "in a question", np.repeat(asks - asks.mean(), corpus.lengths)


def _burstiness(corpus: Corpus, units: Ints, unit: str) -> Named:
    """Whether uses bunch together more than chance would have them, as a topic's nouns do."""
    order = np.argsort(units, kind="stable")
    gaps = np.where(np.diff(units[order]) == 0, np.diff(order), np.inf)
    nearest = np.empty(len(corpus))
    nearest[order] = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    rate = (np.bincount(units)[units] - 1) / len(corpus)
    for window in (6, 40, 300):
        yield f"{unit} within {window}", (nearest <= window) - (1 - np.exp(-2 * window * rate))


def _pair_counts(first: Ints, second: Ints) -> Ints:
    """How many other tokens have each token's pair of values."""
    keys = first.astype(np.int64) * (second.max() + 1) + second
    _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[inverse] - 1


def _attraction(first: Ints, second: Ints) -> Floats:
    """Pointwise mutual information of each token's pair, judged by the other tokens alone."""
    chance = np.bincount(second)[second] / len(second)
    others = np.bincount(first)[first] - 1
    return np.log((_pair_counts(first, second) / chance + 4) / (others + 4))


def _word_company(corpus: Corpus, near: Mapping[str, Ints]) -> Named:
    words = corpus.word_ids
    for side in SIDES:
        repeats = _pair_counts(words, near[side])
        yield f"variety {side}", 1 / (repeats + 1)
        yield f"fixed {side}", np.sqrt(repeats / corpus.counts[words])
        yield f"word attraction {side}", _attraction(words, near[side])
    size = len(corpus.vocabulary) + 1
    openers = (size - 1) * size + words[corpus.offsets[:-1]].astype(np.int64)
    adjacent = np.append(words.astype(np.int64) * size + near["after"], openers)
    without = near["before"].astype(np.int64) * size + near["after"]
    yield "can be dropped", np.isin(without, adjacent).astype(np.float64)


def _government(corpus: Corpus, near: Mapping[str, Ints], groups: Ints, name: str) -> Named:
    """Whether a neighbour calls for that edge of the word, as with case or initial mutation."""
    words = corpus.word_ids
    for side in SIDES:
        others = np.bincount(near[side])[near[side]] - (repeats := _pair_counts(near[side], words))
        alike = _pair_counts(near[side], groups[words]) - repeats
        chance = (np.bincount(groups[words])[groups[words]] - corpus.counts[words] + 1) / len(words)
        yield f"{name} governed {side}", np.log((alike + 1) / ((others - 1) * chance + 1))


def _likeness(corpus: Corpus, near: Mapping[str, Ints], groups: Ints, name: str) -> Named:
    """Agreement with a neighbour, and the likeness of the two sides that marks coordination."""
    padded = np.append(groups, -1)
    own, before, after = padded[corpus.word_ids], padded[near["before"]], padded[near["after"]]
    chance = np.append(np.bincount(own) / len(own), 1)
    yield f"same {name} before", (own == before) - chance[own]
    yield f"same {name} after", (own == after) - chance[own]
    yield f"same {name} across", (before == after) * (1 - chance[before])
    mirrored = (before == padded[near["two after"]]) * (1 - chance[before])
    yield (
        f"same {name} further across",
        mirrored + (after == padded[near["two before"]]) * (1 - chance[after]),
    )


def _class_company(corpus: Corpus, near: Mapping[str, Ints], classes: Ints) -> Named:
    edge = int(classes.max()) + 1
    padded = np.append(classes, edge)
    own, before, after = padded[corpus.word_ids], padded[near["before"]], padded[near["after"]]
    pairs = np.zeros((edge + 1, edge + 1))
    np.add.at(pairs, (own, after), 1)
    pairs[edge] += np.bincount(own[corpus.offsets[:-1]], minlength=edge + 1)
    chance = np.outer(pairs.sum(axis=1), pairs.sum(axis=0)) / pairs.sum()
    lift = np.log((pairs + 1) / (chance + 1))
    yield "class attraction before", lift[before, own]
    yield "class attraction after", lift[own, after]
    yield "class attraction across", lift[before, after]
    yield "class can be dropped", (lift[before, after] > 0).astype(np.float64)
    yield "class order before", lift[before, own] - lift[own, before]
    yield "class order after", lift[own, after] - lift[after, own]
    for place, neighbours in near.items():
        yield f"selects class {place}", _attraction(corpus.word_ids, padded[neighbours])
    yield from _likeness(corpus, near, classes, "class")

    tokens = np.bincount(own, minlength=edge)[own]
    sentence = np.repeat(np.arange(corpus.sentence_count), corpus.lengths)
    expected = (corpus.lengths[sentence] - 1) * tokens / len(corpus)
    yield "class repeats in sentence", np.log((_pair_counts(sentence, own) + 1) / (expected + 1))
    yield "class tokens", np.log(tokens * edge / len(corpus))
    yield "class words", np.log(np.bincount(classes)[own] * edge / len(classes))
    yield "class openness", np.sqrt(np.bincount(classes, corpus.counts == 1)[own] / tokens)
