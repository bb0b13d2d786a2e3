"""What a CRF has worked out about the words that it has met, kept for the next text.

Most of a text's words were in the one before, be that a sentence or a passage of a huge file.
"""

from threading import Lock
from typing import Any, TypeAlias

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.kernels import kernel
from tagsprout.core.settings import Orthography
from tagsprout.sequence.simd import LANES, load, prefetch, store, zero_rows
from tagsprout.taggers.crf.features import PLACES, WINDOW, WORD, Known, list_attributes
from tagsprout.taggers.hashing import Keys, find_all
from tagsprout.taggers.hmm.emissions import EmissionTables, list_keys, tag_shares
from tagsprout.taggers.spellings import letters_of, list_openings, open_sentences, spell

EDGE = 0  # The form that stands for what lies past a sentence's edge.
_MOST_BYTES = 48 << 20  # Once the sums would take more, all is forgotten.
_ONE = np.float32(1)
_LEAST_SHARE = np.float32(1e-4)  # The emission model alone never rules a tag out.
_AHEAD = 4

# The known words, the attributes' slots and reaches, the weights, and the attributes in pairs.
_Model: TypeAlias = tuple[Known, Keys, Ints, Floats, Ints]
_Emissions: TypeAlias = tuple[EmissionTables, np.float32] | None  # With their weight.
# A form's rows are written once, so threads may read them while others are added.
_Tables: TypeAlias = tuple[
    Floats,  # Row `form * PLACES + place` is what a form adds to a token from that place by it.
    Ints,  # Where its word's own weights are; 0 for a word that was not in training.
    Keys,  # Its attributes that go into pairs.
    Ints,  # Its step to the form that starts a sentence, as `list_openings` has it.
    Keys,  # Its word's exact key.
    Ints,  # The forms by those keys, with open addressing. A last item counts the forms.
]


class FormMemo:
    def __init__(
        self, model: _Model, emissions: _Emissions, templates: Ints, orthography: Orthography
    ) -> None:
        self._model, self._emissions, self._orthography = model, emissions, orthography
        self.templates = templates  # Of the pairs.
        self._room = _MOST_BYTES // (PLACES * model[3][0].nbytes)
        self._lock = Lock()
        self._tables: _Tables | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process starts afresh."""
        return FormMemo, (self._model, self._emissions, self.templates, self._orthography)

    def look_up(self, corpus: Corpus) -> tuple[Ints, Floats, Ints, Keys]:
        """The form of each token, and the first three tables."""
        words, forms = corpus.vocabulary.words, corpus.word_ids.astype(np.int32)
        letters, starts = letters_of(words, self._orthography)
        job = letters, starts, corpus.offsets, forms, self._model, self._emissions
        with self._lock:
            if (tables := self._tables) is None or not _find_forms(*job, tables):
                room = max(self._room, 1 + 2 * len(words))  # A word has two forms at most.
                _find_forms(*job, tables := self._empty(room))
                self._tables = tables if room == self._room else None
        return forms, tables[0], tables[1], tables[2]

    def _empty(self, room: int) -> _Tables:
        """Rows that are never used take no memory."""
        *_, weights, paired = self._model
        tables = (
            zero_rows(room * PLACES, weights.shape[1]),
            np.zeros(room, np.int32),
            np.zeros((room, len(paired)), np.uint64),
            np.zeros(room, np.int32),
            np.zeros(room, np.uint64),
            np.zeros((1 << (3 * room // 2).bit_length()) + 1, np.int32),
        )
        nothing = letters_of((), self._orthography)  # With no words, it describes the edge.
        _find_forms(*nothing, nothing[1], nothing[0], self._model, self._emissions, tables)
        return tables


@kernel
def _find_forms(
    described: Ints,
    starts: Ints,
    offsets: Ints,
    tokens: Ints,
    model: _Model,
    emissions: _Emissions,
    tables: _Tables,
) -> bool:
    """Turns the `tokens` from word ids into forms, unless the tables lack room for the new ones.

    One call does all this, since a call for each step would cost a sentence more than the steps.
    """
    sums, word_rows, pairs, openings, keys, slots = tables
    known, attribute_slots, reaches, weights, paired = model
    exact, first, last = spell(described, starts)[2], slots[-1], len(slots) - 2
    forms, new = np.empty(len(exact), np.int32), 0
    fresh, ends = np.empty(len(described), np.int32), np.empty(len(starts), np.int64)
    ends[0] = 0
    for word in range(len(exact)):
        slot = np.int64(exact[word]) & last
        while slots[slot] and keys[slots[slot]] != exact[word]:
            slot = (slot + 1) & last
        forms[word] = slots[slot]
        if not forms[word]:
            forms[word], ends[new + 1] = first + new, ends[new] + starts[word + 1] - starts[word]
            for at in range(starts[word + 1] - starts[word]):
                fresh[ends[new] + at] = described[starts[word] + at]
            new += 1
    if first + 2 * new > len(keys):
        return False

    if new or not first:
        ends = ends[: new + 1]
        letters, kinds, exact, lower = spell(fresh, ends)
        words = list_openings(ends, kinds, openings[first : first + new])
        attributes = list_attributes(ends, letters, kinds, exact, lower, words, known)
        count, own = max(len(words), 1), sums[first * PLACES :]
        if emissions is not None:
            initials, endings, beginnings, whole = list_keys(
                ends, letters, kinds, exact, lower, words
            )
            shares = tag_shares(emissions[0], initials, endings, beginnings, whole)
            prior, weight = emissions[0][4], emissions[1]
            for form in range(len(shares)):
                for tag in range(shares.shape[1]):
                    odds = min(max(shares[form, tag], _LEAST_SHARE), _ONE) / prior[tag]
                    own[form * PLACES + WINDOW, tag] = weight * np.log(odds)
        _sum_attributes(
            attributes[:count], attribute_slots, reaches, weights, own, word_rows[first:]
        )
        for form in range(count):
            for column in range(len(paired)):
                pairs[first + form, column] = attributes[form, paired[column]]
        for word in range(new):
            slot = np.int64(exact[word]) & last
            while slots[slot]:
                slot = (slot + 1) & last
            slots[slot], keys[first + word] = first + word, exact[word]
        slots[-1] = first + count

    for token in range(len(tokens)):
        tokens[token] = forms[tokens[token]]
    open_sentences(tokens, offsets, openings)
    return True


@kernel
def _sum_attributes(
    attributes: Keys, slots: Keys, reaches: Ints, weights: Floats, sums: Floats, word_rows: Ints
) -> None:
    rows = np.empty(attributes.shape, np.int32)
    find_all(slots, attributes.reshape(attributes.size), rows.reshape(rows.size))
    for form in range(min(_AHEAD, len(rows))):
        for attribute in range(len(reaches)):
            prefetch(weights, rows[form, attribute])
    for form in range(len(rows)):
        word_rows[form] = rows[form, WORD]
        for attribute in range(len(reaches)):
            reach, first = reaches[attribute], rows[form, attribute]
            later = rows[np.uint64(min(form + _AHEAD, len(rows) - 1)), attribute]
            for place in range(2 * reach + 1):
                prefetch(weights, later + place)
                target = form * PLACES + WINDOW - reach + place
                for lane in range(0, weights.shape[1], LANES):
                    added = load(weights, first + place, lane)
                    store(sums, target, lane, load(sums, target, lane) + added)
