"""From stretches of a text to a corpus, with no Python object for a token."""

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.characters import text_of
from tagsprout.core.corpus import Corpus
from tagsprout.core.kernels import kernel
from tagsprout.core.vocabulary import Vocabulary

_CACHED_SLOTS = 1 << 17  # A table that stays in the processor's cache, and does for most passages.


def corpus_of(codes: Ints, spans: Ints, offsets: Ints) -> Corpus:
    """The untagged corpus whose token `i` is `codes[spans[i, 0]:spans[i, 1]]`."""
    return Corpus.untagged(*intern_spans(codes, spans), offsets.astype(np.int64))


def intern_spans(codes: Ints, spans: Ints) -> tuple[Vocabulary, Ints]:
    """Like `Vocabulary.intern`, for spans that do not overlap and hold no NUL."""
    return Vocabulary.of_uses(*distinct_spans(codes, spans))


def distinct_spans(codes: Ints, spans: Ints) -> tuple[tuple[str, ...], Ints]:
    """The spellings exactly as typed, and the one that each span has."""
    ids = np.empty(len(spans), np.int32)
    pool = np.empty(len(codes) + len(spans), np.uint32)
    starts = np.zeros(len(spans) + 1, np.int32)
    spans = np.ascontiguousarray(spans, np.int32)
    size = min(_CACHED_SLOTS, 4 << len(spans).bit_length())
    while (used := _intern(codes, spans, np.zeros(size, np.int32), pool, starts, ids)) < 0:
        size *= 8
    return tuple(text_of(pool[:used]).split("\0")[:-1]), ids


@kernel
def _intern(codes: Ints, spans: Ints, slots: Ints, pool: Ints, starts: Ints, ids: Ints) -> int:
    """An open-addressed hash table. A slot holds a spelling's id plus one, and `pool` holds the
    spellings from `starts`, each followed by NUL. Returns how much of the pool is used, or -1
    if the table is too small."""
    count, mask, one = 0, np.uint64(len(slots) - 1), np.uint64(1)
    for token in range(len(spans)):
        # Unsigned indices spare the compiler its test for negative ones.
        start, length = np.uint64(spans[token, 0]), np.uint64(spans[token, 1] - spans[token, 0])
        hashed = np.uint64(0)
        for step in range(length):
            hashed = (hashed + np.uint64(codes[start + step])) * np.uint64(0x2545F4914F6CDD1D)
        slot = (hashed >> np.uint64(32)) & mask
        while slots[slot] != 0:
            at, same = np.uint64(starts[np.uint32(slots[slot] - 1)]), np.uint64(0)
            while same < length and pool[at + same] == codes[start + same]:
                same += one
            if same == length and at + length + one == np.uint64(starts[np.uint32(slots[slot])]):
                break
            slot = (slot + one) & mask
        if slots[slot] == 0:
            if 2 * count >= len(slots):
                return -1
            at = np.uint64(starts[count])
            for step in range(length):
                pool[at + step] = codes[start + step]
            pool[at + length] = 0
            count += 1
            starts[count] = at + length + one
            slots[slot] = count
        ids[token] = slots[slot] - 1
    return int(starts[count])
