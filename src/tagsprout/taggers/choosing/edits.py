"""Rewrites words by learned edits: a word into its lemma, or a piece of a token into its word.

An edit keeps the longest stretch that the two share, and replaces what lies on each side of it
(Chrupała 2006). A word that training had gets its commonest edit. For any other, a classifier
chooses among the edits that fit, and favours those that make a known result, as Lemming does
(Müller et al. 2015).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from tagsprout.core.arrays import Ints, group_ids
from tagsprout.core.kernels import kernel
from tagsprout.core.settings import Orthography
from tagsprout.taggers.choosing.maxent import Feature, Maxent, Questions, commonest, joint_keys
from tagsprout.taggers.choosing.windows import SEEN_SMALL, WordTypes
from tagsprout.taggers.crf.features import FIRST, LAST, LENGTH, SHAPE
from tagsprout.taggers.hashing import NO_KEY, Keys, KeyTable, mix
from tagsprout.taggers.spellings import Spellings
from tagsprout.taggers.tagger import Parts

_SMALL, _CAPITALISED, _AS_TYPED = range(3)
_LONGEST_CUT = (
    8  # An edit that cuts more from a word's end is only for the words that it came from.
)
_LONGEST_WORD = 100  # Of those that an edit is learned from.
_IN_GROUP, _RESULT, _WORD = range(3)  # What a result may be known as.
_KNOWN_LABELS = 8  # One for each set of those.


class LemmaEdit(NamedTuple):
    case: int
    old_start: str = ""
    new_start: str = ""
    old_end: str = ""
    new_end: str = ""

    @classmethod
    def between(cls, word: str, result: str, orthography: Orthography) -> Self:
        small, case = orthography.lower(result), _AS_TYPED
        if result in (small, _capitalised(small, orthography)):
            case = _SMALL if result == small else _CAPITALISED
            word, result = orthography.lower(word), small
        if word.startswith(result):
            return cls(case, old_end=word[len(result) :])
        a, b, size = SequenceMatcher(None, word, result, False).find_longest_match()
        return cls(case, word[:a], result[:b], word[a + size :], result[b + size :])

    def apply(self, word: str, orthography: Orthography) -> str:
        case, old_start, new_start, old_end, new_end = self
        if case != _AS_TYPED:
            word = orthography.lower(word)
        word = new_start + word[len(old_start) : len(word) - len(old_end)] + new_end
        return _capitalised(word, orthography) if case == _CAPITALISED else word


def _capitalised(word: str, orthography: Orthography) -> str:
    dotted = orthography.case_folding == "turkic" and word[:1] == "i"
    return ("İ" if dotted else word[:1].upper()) + word[1:]


class Uses(NamedTuple):
    """Words to rewrite. Each has only the edits of its group, such as its tag."""

    types: WordTypes
    word_ids: Ints
    groups: Ints
    contexts: Sequence[NDArray[Any]]  # What else bears on each, the most telling first.

    def some(self, which: Ints) -> "Uses":
        contexts = [context[which] for context in self.contexts]
        return Uses(self.types, self.word_ids[which], self.groups[which], contexts)

    def memory_keys(self) -> list[Keys]:
        """What a use is remembered by, from the most exact."""
        spellings, ids = self.types.spellings, self.word_ids
        levels = [
            (word[ids], self.groups, *self.contexts[:detail])
            for detail in (1, 0)
            for word in (spellings.exact, spellings.lower)
        ]
        return [joint_keys(len(ids), name, *level) for name, level in enumerate(levels)]

    def distinct(self) -> tuple[Ints, Ints]:
        """One of each kind of use, and the kind of each."""
        keys = joint_keys(len(self.groups), 0, self.word_ids, self.groups, *self.contexts)
        _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
        return firsts, which

    def features(self) -> list[Feature]:
        def own(attribute: int) -> Keys:
            return self.types.attributes[:, attribute][self.word_ids]

        ends, starts = [own(LAST + n) for n in range(6)], [own(FIRST + n) for n in range(4)]
        return [
            (),
            (self.groups,),
            (self.groups, own(SHAPE), own(SEEN_SMALL), self.contexts[-1]),
            *((self.groups, part) for part in (*ends, *starts, own(SHAPE), own(LENGTH))),
            *((part,) for part in (*ends[1:4], *starts[:3])),
            *((self.groups, context) for context in self.contexts),
            *((self.groups, context, end) for context in self.contexts[:2] for end in ends[:4]),
            *((self.contexts[0], start) for start in starts[:2]),
        ]


@dataclass(frozen=True, eq=False)
class Editor:
    orthography: Orthography
    edits: tuple[LemmaEdit, ...]
    memory_keys: Keys
    memory_edits: Ints  # int32
    offers: Ints  # int32 rows of a group and an edit that it has
    known_keys: Keys  # Of results, and of words.
    known_sources: Keys  # The word that each came from, if only one did. It is no news there.
    maxent: Maxent | None = None

    @classmethod
    def train(cls, uses: Uses, results: Sequence[str], seed: int) -> Self:
        """The `uses` of their types may be only some. The others still count as known words."""
        words, orthography = uses.types.words, uses.types.orthography
        pairs = list(zip(uses.word_ids.tolist(), results, strict=True))
        found = {
            (word, result): LemmaEdit.between(words[word], result, orthography)
            if max(len(words[word]), len(result)) <= _LONGEST_WORD
            else LemmaEdit(_AS_TYPED)
            for word, result in dict.fromkeys(pairs)
        }
        edits = tuple(dict.fromkeys([LemmaEdit(_AS_TYPED), *found.values()]))
        ids = {edit: at for at, edit in enumerate(edits)}
        right = np.array([ids[found[pair]] for pair in pairs], np.int32)
        keys = uses.memory_keys()
        memory = commonest(np.concatenate(keys), np.tile(right, len(keys)))[:2]
        offered = np.column_stack([np.tile(uses.groups, 2), np.append(right, 0 * right)])
        offers = np.unique(offered, axis=0).astype(np.int32)
        editor = cls(orthography, edits, *memory, offers, *_known(uses, results))

        # Rare words are the ones that unknown words are like, so each counts once.
        kinds = joint_keys(len(right), 0, keys[0], right)
        sample = np.sort(np.unique(kinds, return_index=True)[1])
        questions, candidates = editor._questions(uses.some(sample))
        asked = np.repeat(np.arange(len(sample)), questions.ends - questions.firsts)
        answers = np.flatnonzero(candidates == right[sample][asked])
        # An edit that cuts too much is no candidate, so its words have no answer.
        return replace(editor, maxent=Maxent.train(questions.some(asked[answers]), answers, seed))

    def rewrite(self, uses: Uses, otherwise: str | None = None) -> tuple[list[str], Ints]:
        """Results, and which is each use's. In a group that training lacked, that is `otherwise`,
        or by default the word itself."""
        firsts, which = uses.distinct()
        uses = uses.some(firsts)
        chosen = np.full(len(firsts), -1, np.int32)
        for keys in uses.memory_keys():
            chosen = np.where(chosen >= 0, chosen, self._memory.find(keys) - 1)
        new = np.flatnonzero((chosen < 0) & np.isin(uses.groups, self.offers[:, 0]))
        if self.maxent and len(new):
            questions, candidates = self._questions(uses.some(new))
            chosen[new] = candidates[self.maxent.choose(questions)]
        words, edits, orthography = uses.types.words, self.edits, self.orthography
        return [
            edits[edit].apply(words[word], orthography) if edit >= 0 else otherwise or words[word]
            for word, edit in zip(uses.word_ids.tolist(), chosen.tolist(), strict=True)
        ], which

    def _questions(self, uses: Uses) -> tuple[Questions, Ints]:
        """With the edit of each candidate."""
        spellings, (table, starts, offered) = uses.types.spellings, self._by_ending
        word_ids, groups = uses.word_ids.astype(np.int64), uses.groups.astype(np.uint64)
        endings = np.empty((len(groups), _LONGEST_CUT + 1), np.uint64)
        _hash_endings(spellings, word_ids, groups, endings)
        lists = table.find(endings)
        size = int(np.diff(starts)[lists].sum())
        edits, results = np.empty(size, np.int32), np.empty(size, np.uint64)
        ends = np.zeros(len(groups) + 1, np.int64)
        _fit(spellings, word_ids, lists, (starts, offered), self._spelled, (edits, results, ends))
        edits, results, counts = edits[: ends[-1]], results[: ends[-1]], np.diff(ends)

        sources, known = np.repeat(spellings.lower[word_ids], counts), np.ones(len(edits), np.int32)
        for kind, keys in enumerate(_known_keys(results, np.repeat(groups, counts), results)):
            row = self._known.find(keys)
            known += ((row > 0) & (self.known_sources[row - 1] != sources)) << kind
        labels = self._labels.take(edits, axis=0)
        labels[:, 0] = known
        return Questions(uses.features(), ends[:-1], ends[1:], labels), edits

    @cached_property
    def _memory(self) -> KeyTable:
        return KeyTable.of(self.memory_keys, self.memory_edits + 1)

    @cached_property
    def _known(self) -> KeyTable:
        return KeyTable.of(self.known_keys, np.arange(1, len(self.known_keys) + 1))

    @cached_property
    def _spelled(self) -> Spellings:
        """The four strings of each edit."""
        return Spellings.of([part for edit in self.edits for part in edit[1:]], self.orthography)

    @cached_property
    def _labels(self) -> Ints:
        """Each edit's case, start, end and the letters that it adds there, after a free column."""
        names = (
            name
            for case, *start, old, new in self.edits
            for name in (None, case, ("start", *start), ("end", old, new), new)
        )
        return group_ids(names).reshape(len(self.edits), -1) + np.int32(_KNOWN_LABELS + 1)

    @cached_property
    def _by_ending(self) -> tuple[KeyTable, Ints, Ints]:
        """The edits offered for a group and an ending are `edits[starts[n]:starts[n + 1]]`."""
        cuts = np.diff(self._spelled.starts)[2::4]
        groups, edits = self.offers[cuts[self.offers[:, 1]] <= _LONGEST_CUT].T
        endings = np.empty((len(edits), _LONGEST_CUT + 1), np.uint64)
        _hash_endings(self._spelled, 4 * edits.astype(np.int64) + 2, groups.astype("u8"), endings)
        keys = endings[np.arange(len(edits)), cuts[edits]]
        distinct, sizes = np.unique(keys, return_counts=True)
        table = KeyTable.of(distinct, np.arange(1, len(distinct) + 1))
        return table, np.cumsum(np.append([0, 0], sizes)), edits[np.argsort(keys, kind="stable")]

    def to_parts(self) -> Parts:
        names = "memory_keys", "memory_edits", "offers", "known_keys", "known_sources"
        arrays = {name: getattr(self, name) for name in names}
        return Parts(arrays, {"edits": self.edits}).joined(maxent=self.maxent)

    @classmethod
    def from_parts(cls, parts: Parts, orthography: Orthography) -> Self:
        edits = TypeAdapter(tuple[LemmaEdit, ...]).validate_python(parts.values["edits"])
        keys, known = (parts.array(f"{name}_keys", np.uint64, None) for name in ("memory", "known"))
        offers = parts.ids("offers", np.int32, range(1 << 16), None, 2) if len(known) else None
        # The edit that changes nothing fits every word, so each group always has a candidate.
        if offers is None or edits[0] != LemmaEdit(_AS_TYPED) or offers[:, 1].max() >= len(edits):
            raise ValueError("bad edits")
        if not np.isin(offers[:, 0], offers[offers[:, 1] == 0, 0]).all():
            raise ValueError("bad offers")
        return cls(
            orthography,
            edits,
            keys,
            parts.ids("memory_edits", np.int32, range(len(edits)), len(keys)),
            offers,
            known,
            parts.array("known_sources", np.uint64, len(known)),
            parts.optional("maxent", Maxent),
        )


def _known_keys(results: Keys, groups: Ints, words: Keys) -> list[Keys]:
    return [
        joint_keys(len(results), _IN_GROUP, results, groups),
        joint_keys(len(results), _RESULT, results),
        joint_keys(len(words), _WORD, words),
    ]


def _known(uses: Uses, results: Sequence[str]) -> tuple[Keys, Keys]:
    words = uses.types.spellings.lower
    made = Spellings.of(results, uses.types.orthography).lower
    keys = np.concatenate(_known_keys(made, uses.groups, words))
    sources = np.concatenate([words[uses.word_ids], words[uses.word_ids], words])
    distinct, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
    several = np.bincount(which, sources != sources[firsts][which]) > 0
    return distinct, np.where(several, NO_KEY, sources[firsts])


@kernel
def _hash_endings(spellings: Spellings, words: Ints, groups: Keys, endings: Keys) -> None:
    """A key for a word's group with each number of its last letters."""
    for at in range(len(words)):
        start, end = spellings.starts[words[at]], spellings.starts[words[at] + 1]
        key = mix(NO_KEY, groups[at])
        for size in range(endings.shape[1]):
            endings[at, size] = key if size <= end - start else NO_KEY
            if size < end - start:
                key = mix(key, np.uint64(spellings.letters[end - 1 - size]))


@kernel
def _fit(
    spellings: Spellings,
    words: Ints,
    lists: Ints,
    offered: tuple[Ints, Ints],
    spelled: Spellings,
    found: tuple[Ints, Keys, Ints],
) -> None:
    """Finds the edits that fit each word, the key of each one's result, and where they end."""
    (starts, offers), (edits, results, ends) = offered, found
    letters, parts, part_letters = spellings.letters, spelled.starts, spelled.letters
    count = 0
    for at in range(len(words)):
        start, end = spellings.starts[words[at]], spellings.starts[words[at] + 1]
        for cut in range(lists.shape[1]):
            for edit in offers[starts[lists[at, cut]] : starts[lists[at, cut] + 1]]:
                old, new = parts[4 * edit], parts[4 * edit + 1]
                fits = new - old + cut < end - start or not edit
                for step in range(new - old):
                    fits = fits and letters[start + step] == part_letters[old + step]
                if not fits:
                    continue
                key = NO_KEY
                for place in range(new, parts[4 * edit + 2]):
                    key = mix(key, np.uint64(part_letters[place]))
                for place in range(start + new - old, end - cut):
                    key = mix(key, np.uint64(letters[place]))
                for place in range(parts[4 * edit + 3], parts[4 * edit + 4]):
                    key = mix(key, np.uint64(part_letters[place]))
                edits[count], results[count] = edit, key
                count += 1
        ends[at + 1] = count
