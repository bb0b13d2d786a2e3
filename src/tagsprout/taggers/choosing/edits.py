"""Rewrites words by learned edits: a word into its lemma, or a piece of a token into its word.

An edit keeps the longest stretch that the two share, and replaces what lies on each side of it
(Chrupała 2006). A word that training had gets its commonest edit. For any other, a classifier
chooses among the edits that fit, and favours those that make a known result, as Lemming does
(Müller et al. 2015).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache, cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from tagsprout.core.arrays import Bools, Ints, group_ids
from tagsprout.core.kernels import kernel
from tagsprout.core.settings import Orthography
from tagsprout.taggers.choosing.maxent import (
    Maxent,
    Questions,
    commonest,
    find_rows,
    first_key,
    joint_keys,
)
from tagsprout.taggers.choosing.windows import (
    OWN,
    SEEN_SMALL,
    WordTypes,
    list_features,
    templates_of,
)
from tagsprout.taggers.crf.features import FIRST, LAST, LENGTH, SHAPE
from tagsprout.taggers.hashing import NO_KEY, Keys, KeyTable, find, find_all, mix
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

    def arrays(self) -> tuple[Ints, Keys]:
        """For kernels: the word ids, and a row of groups with one for each context under it."""
        values = np.array([self.groups, *self.contexts], np.uint64)
        return self.word_ids.astype(np.int32, copy=False), values


@cache
def _templates(count: int) -> Ints:
    """The features of a use with that many contexts."""
    group, *contexts = [(OWN + row, 0) for row in range(1 + count)]
    ends, starts = [(LAST + n, 0) for n in range(6)], [(FIRST + n, 0) for n in range(4)]
    features = [
        (),
        (group,),
        (group, (SHAPE, 0), (SEEN_SMALL, 0), contexts[-1]),
        *((group, part) for part in (*ends, *starts, (SHAPE, 0), (LENGTH, 0))),
        *((part,) for part in (*ends[1:4], *starts[:3])),
        *((group, context) for context in contexts),
        *((group, context, end) for context in contexts[:2] for end in ends[:4]),
        *((contexts[0], start) for start in starts[:2]),
    ]
    return templates_of(features)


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
        word_ids, values = uses.arrays()
        keys = _memory_keys(*uses.types.spellings[3:], word_ids, values)
        memory = commonest(keys.ravel(), np.tile(right, len(keys)))[:2]
        offered = np.column_stack([np.tile(uses.groups, 2), np.append(right, 0 * right)])
        offers = np.unique(offered, axis=0).astype(np.int32)
        editor = cls(orthography, edits, *memory, offers, *_known(uses, results))

        # Rare words are the ones that unknown words are like, so each counts once.
        kinds = joint_keys(len(right), 0, keys[0], right)
        sample = np.sort(np.unique(kinds, return_index=True)[1])
        questions, candidates = editor._questions(uses.types, word_ids, values, sample)
        asked = np.repeat(np.arange(len(sample)), questions.ends - questions.firsts)
        answers = np.flatnonzero(candidates == right[sample][asked])
        # An edit that cuts too much is no candidate, so its words have no answer.
        return replace(editor, maxent=Maxent.train(questions.some(asked[answers]), answers, seed))

    def rewrite(self, uses: Uses, otherwise: str | None = None) -> tuple[list[str], Ints]:
        """Results, and which is each use's. In a group that training lacked, that is `otherwise`,
        or by default the word itself."""
        types, (word_ids, values) = uses.types, uses.arrays()
        which, word_of, chosen, new, asked = _recall(
            *types.spellings[3:], word_ids, values, self._memory.slots, self._offered
        )
        if self.maxent and len(new):
            questions, candidates = self._questions(types, word_ids, values, asked)
            chosen[new] = candidates.take(self.maxent.choose(questions))
        words, edits, orthography = types.words, self.edits, self.orthography
        return [
            edits[edit].apply(words[word], orthography) if edit >= 0 else otherwise or words[word]
            for word, edit in zip(word_of.tolist(), chosen.tolist(), strict=True)
        ], which

    def _questions(
        self, types: WordTypes, word_ids: Ints, values: Keys, uses: Ints
    ) -> tuple[Questions, Ints]:
        """About some uses, which are in order. With the edit of each candidate."""
        spellings, spelled = types.spellings, self._spelled
        edits, labels, ends = _list_candidates(
            (spellings.starts, spellings.letters, spellings.lower),
            word_ids,
            values,
            uses,
            self._by_ending,
            (spelled.starts, spelled.letters, self._labels),
            (self._known.slots, self.known_sources),
        )
        text = types.attributes, word_ids, np.array([0, len(word_ids)])
        features = list_features(_templates(len(values) - 1), *text, values, uses)
        return Questions(features, ends[:-1], ends[1:], labels), edits

    @cached_property
    def _offered(self) -> Bools:
        """Marks the groups that training had."""
        return np.bincount(self.offers[:, 0]) > 0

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
    def _by_ending(self) -> tuple[Keys, Ints, Ints]:
        """The edits offered for a group and an ending are `edits[starts[n]:starts[n + 1]]`."""
        cuts = np.diff(self._spelled.starts)[2::4]
        groups, edits = self.offers[cuts[self.offers[:, 1]] <= _LONGEST_CUT].T
        endings = _hash_endings(*self._spelled[:2], 4 * edits + 2, groups.astype(np.uint64))
        keys = endings[np.arange(len(edits)), cuts[edits]]
        distinct, sizes = np.unique(keys, return_counts=True)
        table = KeyTable.of(distinct, np.arange(1, len(distinct) + 1))
        starts = np.cumsum(np.append([0, 0], sizes))
        return table.slots, starts, edits[np.argsort(keys, kind="stable")]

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


def _known(uses: Uses, results: Sequence[str]) -> tuple[Keys, Keys]:
    words = uses.types.spellings.lower
    made = Spellings.of(results, uses.types.orthography).lower
    groups = uses.groups.astype(np.uint64)
    kinds = (_IN_GROUP, made), (_RESULT, made), (_WORD, words)
    keys = np.concatenate([_known_keys(kind, each, groups) for kind, each in kinds])
    sources = np.concatenate([words[uses.word_ids], words[uses.word_ids], words])
    distinct, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
    several = np.bincount(which, sources != sources[firsts][which]) > 0
    return distinct, np.where(several, NO_KEY, sources[firsts])


@kernel
def _known_keys(kind: int, words: Keys, groups: Keys) -> Keys:
    keys = np.empty(len(words), np.uint64)
    for at in range(len(words)):
        key = mix(first_key(kind), words[at])
        keys[at] = mix(key, groups[at]) if kind == _IN_GROUP else key
    return keys


@kernel
def _memory_keys(exact: Keys, lower: Keys, word_ids: Ints, values: Keys) -> Keys:
    """What each use is remembered by, from the most exact: its word as typed or in lower case, and
    its group, with its first context and then without."""
    keys = np.empty((4, len(word_ids)), np.uint64)
    for level in range(4):
        for use in range(len(word_ids)):
            word = (lower if level % 2 else exact)[word_ids[use]]
            key = mix(mix(first_key(level), word), values[0, use])
            keys[level, use] = mix(key, values[1, use]) if level < 2 else key
    return keys


@kernel
def _recall(
    exact: Keys, lower: Keys, word_ids: Ints, values: Keys, memory: Keys, offered: Bools
) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """The kind of each use, and for each kind its word and its remembered edit, or -1. Then the
    kinds that are left to the classifier, and a use of each."""
    size, last = len(word_ids), 1
    while last < 2 * size:
        last = 2 * last + 1
    slots, seen = np.zeros(last + 1, np.int32), np.empty(size, np.uint64)
    keys, found = _memory_keys(exact, lower, word_ids, values), np.empty((5, size), np.int64)
    which, words, chosen, new, asked = found[0], found[1], found[2], found[3], found[4]
    kinds = count = 0
    for use in range(size):
        key = mix(NO_KEY, np.uint64(word_ids[use]))
        for row in range(len(values)):
            key = mix(key, values[row, use])
        slot = np.int64(key) & last
        while slots[slot] and seen[slots[slot] - 1] != key:
            slot = (slot + 1) & last
        if not slots[slot]:
            edit = 0
            for level in range(len(keys)):
                edit = edit or find(memory, keys[level, use])
            seen[kinds], words[kinds], chosen[kinds] = key, word_ids[use], edit - 1
            new[count], asked[count] = kinds, use
            count += not edit and values[0, use] < len(offered) and offered[values[0, use]]
            slots[slot] = kinds = kinds + 1
        which[use] = slots[slot] - 1
    return which, words[:kinds], chosen[:kinds], new[:count], asked[:count]


@kernel
def _hash_endings(starts: Ints, letters: Ints, words: Ints, groups: Keys) -> Keys:
    """A key for a word's group with each number of its last letters."""
    endings = np.empty((len(words), _LONGEST_CUT + 1), np.uint64)
    for at in range(len(words)):
        start, end = starts[words[at]], starts[words[at] + 1]
        key = mix(NO_KEY, groups[at])
        for size in range(endings.shape[1]):
            endings[at, size] = key if size <= end - start else NO_KEY
            if size < end - start:
                key = mix(key, np.uint64(letters[end - 1 - size]))
    return endings


@kernel
def _list_candidates(
    spellings: tuple[Ints, Ints, Keys],
    word_ids: Ints,
    values: Keys,
    uses: Ints,
    offered: tuple[Keys, Ints, Ints],
    spelled: tuple[Ints, Ints, Ints],
    known: tuple[Keys, Keys],
) -> tuple[Ints, Ints, Ints]:
    """The edits that fit each use, their labels, and where each use's start and end."""
    (bounds, letters, lower), (slots, starts, offers) = spellings, offered
    (parts, part_letters, edit_labels), (known_slots, sources) = spelled, known
    words, groups = np.empty(len(uses), np.int32), np.empty(len(uses), np.uint64)
    for at in range(len(uses)):
        words[at], groups[at] = word_ids[uses[at]], values[0, uses[at]]
    lists, size = find_rows(_hash_endings(bounds, letters, words, groups), slots), 0
    for row in lists.reshape(lists.size):
        size += starts[row + 1] - starts[row]

    edits, ends = np.empty(size, np.int32), np.zeros(len(uses) + 1, np.int64)
    made, count = np.empty((3, size), np.uint64), 0  # Each result, its group, and its word.
    for at in range(len(words)):
        start, end = bounds[words[at]], bounds[words[at] + 1]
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
                edits[count], made[0, count] = edit, key
                made[1, count], made[2, count] = groups[at], lower[words[at]]
                count += 1
        ends[at + 1] = count

    labels, rows = np.empty((count, edit_labels.shape[1]), np.int32), np.empty(count, np.int32)
    for candidate in range(count):
        for place in range(labels.shape[1]):
            labels[candidate, place] = edit_labels[edits[candidate], place] if place else 1
    for kind in range(_WORD + 1):
        find_all(known_slots, _known_keys(kind, made[0, :count], made[1]), rows)
        for candidate in range(count):
            if rows[candidate] and sources[rows[candidate] - 1] != made[2, candidate]:
                labels[candidate, 0] += 1 << kind
    return edits[:count], labels, ends
