"""From a dictionary's headwords to their inflected forms in a text.

Vilain (his "found lexica") wrote a reverse stemmer by hand for this. Here the affixes are learned.
A word may be a headword with its start and its end rewritten, or a word that the dictionary lacks.
Expectation maximisation finds how often the headwords of each category take each rewrite, starting
from the induced affix rules and any affixes that the dictionary lists. A headword need not occur
in the text, as infinitives often do not.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.morphology.values import Morphology, Side

ROUNDS = 6
LONGEST_FORM = 32
LONGEST_AFFIX = 10
LONGEST_CUT = 4  # From either end of a headword.
MOST_RIVALS = 12  # A stem that more headwords than this are cut down to says nothing.
KNOWN_REWRITE = 1.0  # The head start of an induced or listed affix, in words.
NEW_REWRITE = 1.0  # The weight, in words, of all the rewrites never seen before.
POOLING = 0.05  # How much a category learns from the rewrites of the others.
CHANCE = 1.0
DOUBT = 10  # Headwords imagined to lack a rewrite, so that a few cannot make it look regular.

Rewrite = tuple[str, str]  # What the headword loses, and what the word gains.


class Lemma(NamedTuple):
    """A headword in one category, in lower case."""

    form: str
    category: int
    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class Analyses:
    """Word `word[i]` is a form of `lemma[i]` with `probability[i]`. The rest is "not listed"."""

    word: Ints
    lemma: Ints
    probability: Floats


def analyse_words(
    words: Sequence[str],
    lemmas: Sequence[Lemma],
    morphology: Morphology,
    listed_affixes: Iterable[tuple[Side, str]] = (),
) -> Analyses:
    """`words` are the text's distinct words in lower case."""
    word, lemma, prefix, suffix = _candidates(words, lemmas)
    if not len(word):
        return Analyses(word, lemma, np.zeros(0))
    known: dict[Side, set[Rewrite]] = {"prefix": set(), "suffix": set()}
    for rule in morphology.rules:
        known[rule.side] |= {(rule.first, rule.second), (rule.second, rule.first)}
    for side, affix in listed_affixes:
        known[side].add(("", affix))
    letters = _Letters(words)
    category = np.array([each.category for each in lemmas])[lemma]
    weight = np.array([each.weight for each in lemmas])[lemma]
    headword = np.unique([each.form for each in lemmas], return_inverse=True)[1][lemma]
    sizes = np.bincount([each.category for each in lemmas])
    starts = _Rates("prefix", prefix, category, lemmas, known["prefix"], letters)
    ends = _Rates("suffix", suffix, category, lemmas, known["suffix"], letters)
    chance = np.zeros(len(words))
    for index in np.unique(word).tolist():
        chance[index] = CHANCE * len(words) * letters.of_word(words[index])
    listed = starts.unchanged & ends.unchanged
    chance[word[listed]] = 0
    probability = np.where(listed, 1.0, 0.1 * (starts.unchanged | ends.unchanged))
    probability /= np.maximum(np.bincount(word, probability), 1)[word]
    for _ in range(ROUNDS):
        forms_each = (np.bincount(category, probability) + 1)[category] / (sizes[category] + 1)
        rate = starts.rates(headword, probability) * ends.rates(headword, probability)
        rate *= weight / np.maximum(forms_each, 1)
        probability = rate / (np.bincount(word, rate, len(words)) + chance)[word]
    return Analyses(word, lemma, probability)


def _candidates(
    words: Sequence[str], lemmas: Sequence[Lemma]
) -> tuple[Ints, Ints, list[Rewrite], list[Rewrite]]:
    """Each word with each lemma that shares a long enough stem, and the two rewrites."""
    by_stem = _index_stems(lemmas)
    pairs, prefixes, suffixes = [], [], []
    for index, word in enumerate(words):
        for before, stem, after in _cuts(word, LONGEST_AFFIX):
            for lemma, lost_before, lost_after in by_stem.get(stem, ()):
                # Otherwise a longer stem gives the same pair.
                if (not before or before[-1] != lost_before[-1:]) and (
                    not after or after[0] != lost_after[:1]
                ):
                    pairs.append((index, lemma))
                    prefixes.append((lost_before, before))
                    suffixes.append((lost_after, after))
    both = np.array(pairs, np.int64).reshape(-1, 2)
    return both[:, 0], both[:, 1], prefixes, suffixes


def _cuts(form: str, longest: int) -> Iterator[tuple[str, str, str]]:
    """The form whole, and cut at either end in every way that leaves two letters."""
    yield "", form, ""
    if len(form) <= LONGEST_FORM and any(map(str.isalpha, form)):
        for start in range(min(longest, len(form) - 2) + 1):
            for end in range(max(start + 2, len(form) - longest), len(form) + bool(start)):
                yield form[:start], form[start:end], form[end:]


def _index_stems(lemmas: Sequence[Lemma]) -> dict[str, list[tuple[int, str, str]]]:
    by_stem = defaultdict(list)
    for index, lemma in enumerate(lemmas):
        for before, stem, after in _cuts(lemma.form, LONGEST_CUT):
            if not (before and after) and (
                stem == lemma.form or len(stem) > max(2, len(before + after) - 1)
            ):
                by_stem[stem].append((index, before, after))
    return {
        stem: cuts if len(cuts) <= MOST_RIVALS else [cut for cut in cuts if not any(cut[1:])]
        for stem, cuts in by_stem.items()
    }


class _Rates:
    """How many forms a headword has with a rewrite at one end, by its category."""

    def __init__(
        self,
        side: Side,
        rewrites: Sequence[Rewrite],
        category: Ints,
        lemmas: Sequence[Lemma],
        known: set[Rewrite],
        letters: "_Letters",
    ) -> None:
        ids: dict[Rewrite, int] = {}
        self.rewrite = np.array([ids.setdefault(rewrite, len(ids)) for rewrite in rewrites])
        self.unchanged = self.rewrite == ids.get(("", ""), -1)
        pairs, self.pair = np.unique(category * len(ids) + self.rewrite, return_inverse=True)
        able: Counter[tuple[int | None, str]] = Counter()  # The headwords that have an end to lose.
        for form, of_lemma, _ in lemmas:
            for size in range(min(LONGEST_CUT, len(form)) + 1):
                end = form[:size] if side == "prefix" else form[len(form) - size :]
                able.update(((of_lemma, end), (None, end)))
        lost = [rewrite[0] for rewrite in ids]
        own = [able[pair // len(ids), lost[pair % len(ids)]] for pair in pairs.tolist()]
        self.own = np.array(own)[self.pair]
        self.all = np.array([able[None, end] for end in lost])[self.rewrite]
        prior = [
            KNOWN_REWRITE * (rewrite in known)
            + NEW_REWRITE * letters.of_affix(rewrite[1]) * 0.1 ** len(rewrite[0])
            for rewrite in ids
        ]
        self.prior = np.array(prior)[self.rewrite]

    def rates(self, headword: Ints, probability: Floats) -> Floats:
        """A headword is left out of its own counts, so that no rewrite vouches for itself."""
        own = _among_others(self.pair, headword, probability)
        pooled = _among_others(self.rewrite, headword, probability)
        rates = own / (self.own + DOUBT) + (POOLING * pooled + self.prior) / (self.all + DOUBT)
        return np.where(self.unchanged, np.maximum(rates, 1), rates)


def _among_others(group: Ints, headword: Ints, probability: Floats) -> Floats:
    same = np.unique(headword * (group.max() + 1) + group, return_inverse=True)[1]
    total = np.bincount(group, probability)[group]
    return np.maximum(total - np.bincount(same, probability)[same], 0)


class _Letters:
    """How likely a spelling is by chance, from the letters of the text's words."""

    def __init__(self, words: Sequence[str]) -> None:
        joined = "  " + "  ".join(words) + " "
        self.counts: Counter[str] = Counter()
        for size in (1, 2, 3):
            self.counts.update(joined[at : at + size] for at in range(len(joined) - size + 1))
        self.total = len(joined)

    def of_affix(self, affix: str) -> float:
        return math.prod(self.counts[letter] / self.total for letter in affix)

    def of_word(self, word: str) -> float:
        counts, padded, probability = self.counts, f"  {word} ", 1.0
        for at in range(2, len(padded)):
            single = counts[padded[at]] / self.total
            pair = (counts[padded[at - 1 : at + 1]] + 10 * single) / (counts[padded[at - 1]] + 10)
            probability *= (counts[padded[at - 2 : at + 1]] + 10 * pair) / (
                counts[padded[at - 2 : at]] + 10
            )
        return probability
