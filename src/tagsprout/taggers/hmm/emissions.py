"""The HMM's emission model: how likely each tag makes a word, known or not.

Unknown words follow TnT (Brants 2000): the endings of rare words, of up to ten letters, are
smoothed in succession, and kept apart for capitalised words. Bayes' rule then turns P(tag | word)
into P(word | tag), up to a factor that no tag changes.

It departs from TnT in four ways, each of which helped on held-out text. An ending's weight grows
with its count, where TnT's is fixed. Beginnings have a say too. A known word is smoothed with its
spelling's guess, so it can take a tag that it has not yet had. And a capital at the start of a
sentence is not taken at face value.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tagsprout.core.arrays import Bytes, Floats, Ints
from tagsprout.core.kernels import kernel
from tagsprout.taggers.backoff import Backoff, refine
from tagsprout.taggers.hashing import NO_KEY, Keys, mix
from tagsprout.taggers.spellings import Forms
from tagsprout.taggers.tagger import Parts

RARE = 10  # Words used at most this often stand in for unknown ones.
ENDING, BEGINNING = 10, 6  # The most letters of each that count.
# Below 1, since a word's beginning and ending are not independent.
_BEGINNING_POWER = np.float32(0.7)
_TYPE_POWER = 0.7  # At 1 each rare word has one vote on its affixes, and at 0 each use has.
_AFFIX_SMOOTHING, _WORD_SMOOTHING = (1.0, 3.0), (0.25, 0.25)
_TINY, _TINIEST = np.float32(1e-9), np.float32(1e-30)
EmissionTables: TypeAlias = tuple[Keys, Ints, Keys, Ints, Floats]


class FormKeys(NamedTuple):
    """The keys under which each form of a corpus is counted, each row from general to specific."""

    initials: Keys  # The empty ending, which tells only the kind of the first letter.
    endings: Keys
    beginnings: Keys
    words: Keys  # Regardless of case, and then as typed.

    @classmethod
    def of(cls, forms: Forms) -> "FormKeys":
        spellings, words, _ = forms
        return cls._make(list_keys(*spellings, words))


@dataclass(frozen=True, eq=False)
class Emissions:
    prior: Floats  # float32: P(tag)
    affixes: Backoff
    words: Backoff

    @classmethod
    def estimate(
        cls, form_keys: FormKeys, forms: Ints, tags: Ints, counts: Floats, size: int
    ) -> Self:
        """From how often each form had each of the `size` tags."""
        prior = np.bincount(tags, counts, size) + 0.1
        _, word = np.unique(form_keys.words[forms, 0], return_inverse=True)
        uses = np.bincount(word, counts)[word]
        rare = uses <= max(RARE, uses.min(initial=np.inf))
        keys = np.hstack([form_keys.initials, form_keys.endings, form_keys.beginnings])[forms[rare]]
        votes = counts[rare] / np.maximum(uses[rare], 1) ** _TYPE_POWER
        affixes = Backoff.of(keys, tags[rare], votes, *_AFFIX_SMOOTHING)
        words = Backoff.of(form_keys.words[forms], tags, counts, *_WORD_SMOOTHING)
        return cls((prior / prior.sum()).astype(np.float32), affixes, words)

    def probabilities(self, form_keys: FormKeys) -> Floats:
        """P(tag | form)."""
        return tag_shares(self.packed, *form_keys)

    @cached_property
    def packed(self) -> EmissionTables:
        return *self.affixes.packed, *self.words.packed, self.prior

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"prior": self.prior, **self.affixes.arrays("affixes"), **self.words.arrays("words")}

    @classmethod
    def from_parts(cls, parts: Parts, size: int) -> Self:
        prior = parts.probabilities("prior", size)
        if prior.min() < 1e-20:
            raise ValueError("a tag has no prior")
        affixes, words = (Backoff.from_parts(parts, name, size) for name in ("affixes", "words"))
        return cls(prior, affixes, words)


@kernel
def tag_shares(
    model: EmissionTables, initials: Keys, endings: Keys, beginnings: Keys, words: Keys
) -> Floats:
    slots, cells, word_slots, word_cells, prior = model
    table = np.empty((len(words), len(prior)), np.float32)
    start, begun = np.empty(table.shape, np.float32), np.empty(table.shape, np.float32)
    for form in range(len(table)):
        for tag in range(len(prior)):
            start[form, tag] = prior[tag]
    refine(slots, cells, initials, start)
    for form in range(len(table)):
        for tag in range(len(prior)):
            table[form, tag] = begun[form, tag] = start[form, tag] = start[form, tag] + _TINY
    refine(slots, cells, beginnings, begun)
    refine(slots, cells, endings, table)
    for form in range(len(table)):
        total = _TINIEST
        for tag in range(len(prior)):
            table[form, tag] *= (begun[form, tag] / start[form, tag]) ** _BEGINNING_POWER
            total += table[form, tag]
        for tag in range(len(prior)):
            table[form, tag] /= total
    refine(word_slots, word_cells, words, table)
    return table


@kernel
def list_keys(
    starts: Ints, letters: Ints, kinds: Bytes, exact: Keys, lower: Keys, words: Ints
) -> tuple[Keys, Keys, Keys, Keys]:
    initials, whole = np.zeros((len(words), 1), np.uint64), np.zeros((len(words), 2), np.uint64)
    endings = np.zeros((len(words), ENDING), np.uint64)
    beginnings = np.zeros((len(words), BEGINNING), np.uint64)
    for form in range(len(words)):
        word, opens = words[form], form >= len(exact)
        start, end = starts[word], starts[word + 1]
        kind = kinds[start] if not opens and end > start else 0
        ending = initials[form, 0] = mix(NO_KEY, np.uint64(kind))
        beginning = ~ending
        for size in range(min(end - start, ENDING)):
            ending = endings[form, size] = mix(ending, np.uint64(letters[end - 1 - size]))
        for size in range(min(end - start, BEGINNING)):
            beginning = beginnings[form, size] = mix(beginning, np.uint64(letters[start + size]))
        whole[form, 0], whole[form, 1] = ~lower[word], exact[word] + np.uint64(opens)
    return initials, endings, beginnings, whole
