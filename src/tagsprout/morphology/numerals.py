"""The characters that numbers are written with (Schone and Jurafsky 2001, "Numeracy").

Numerals are a small alphabet of their own: they combine freely with one another, and seldom with
other letters. That finds digits that Unicode does not know as such, as in a legacy font. Those
that it does know are taken too, since a short text has too few numbers to show their pattern.
"""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tagsprout.core.arrays import Bools, Floats

COMMONEST_LETTERS = 200
ALPHABET_SIZES = range(6, 13)
CLOSED = 0.8  # The share of a numeral's neighbours that are numerals.
FREE = 0.6  # The share of all pairs of numerals that are attested.


def is_letter(character: str) -> bool:
    """Anything but punctuation, a symbol or a space."""
    return unicodedata.category(character)[0] not in "PSZ"


def induce_numerals(words: Sequence[str]) -> str:
    """The alphabet of numerals that the words' spellings show, or nothing."""
    bigrams = Counter(pairwise(" ".join(words)))
    uses: Counter[str] = Counter()
    for (left, _), count in bigrams.items():
        uses[left] += count
    letters = [c for c, _ in uses.most_common() if is_letter(c)][:COMMONEST_LETTERS]
    ids = {letter: index for index, letter in enumerate(letters)}
    follows = np.zeros((len(letters), len(letters)))
    for (left, right), count in bigrams.items():
        if left in ids and right in ids:
            follows[ids[left], ids[right]] = count
    for seed in range(len(letters)):
        members = _alphabet_around(seed, follows)
        if members:
            return "".join(sorted(letters[member] for member in members))
    return ""


def _alphabet_around(seed: int, follows: Floats) -> list[int]:
    """Add the letter that keeps most to the set, until the set is closed or too large."""
    touches = follows + follows.T
    totals = touches.sum(axis=1)
    members = [seed]
    inside = touches[seed].copy()
    while len(members) in range(ALPHABET_SIZES.stop):
        loyalty = inside / (totals + 5)
        loyalty[members] = -1
        if len(members) in ALPHABET_SIZES and loyalty.max() < 0.4:
            closed = inside[members].sum() > CLOSED * totals[members].sum()
            free = (follows[np.ix_(members, members)] > 0).mean() > FREE
            if closed and free and totals[members].sum() < totals.sum() / 2:
                return members
        members.append(int(loyalty.argmax()))
        inside += touches[members[-1]]
    return []


def numerals_of(words: Sequence[str], induced: str) -> tuple[str, Bools]:
    """All the numerals, and which words have no other letter."""
    characters = set("".join(words))
    numerals = {c for c in characters if c.isnumeric()} | set(induced)
    others = {c for c in characters if is_letter(c)} - numerals
    numeric = [others.isdisjoint(word) and not numerals.isdisjoint(word) for word in words]
    return "".join(sorted(numerals)), np.array(numeric, bool)
