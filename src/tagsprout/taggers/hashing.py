"""Words and features as 64-bit keys, so that kernels can look them up without strings."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tagsprout.core.arrays import Ints
from tagsprout.core.kernels import kernel
from tagsprout.sequence.simd import BUCKET, empty_or_matching, first_lane, prefetch

Keys: TypeAlias = NDArray[np.uint64]
NO_KEY = np.uint64(0)
ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_AHEAD = 32


class KeyTable(NamedTuple):
    """Open addressing. A slot holds a key's high half, and under it a value that is never 0.

    A search tests a whole bucket of slots at once, and nearly always ends there, so it has no
    branch that the processor cannot foresee.
    """

    slots: Keys

    @classmethod
    def of(cls, keys: Keys, values: Ints) -> "KeyTable":
        slots = np.zeros(max(1 << (3 * len(keys)).bit_length(), BUCKET), np.uint64)
        _fill(slots, keys, values.astype(np.uint64))
        return cls(slots)

    def find(self, keys: Keys) -> Ints:
        """The value of each key, or 0."""
        values = np.empty(keys.shape, np.int32)
        find_all(self.slots, keys.ravel(), values.ravel())
        return values


@kernel
def mix(key: Any, value: Any) -> Any:
    """The key of a sequence, from the key of its beginning and its next item."""
    product = (key ^ value) * ODD + ODD
    return product ^ (product >> _HALF)


@kernel
def find(slots: Keys, key: Any) -> int:
    last = len(slots) - 1
    slot: Any = np.int64(key) & last
    while True:
        bucket = min(slot, len(slots) - BUCKET)
        ends = empty_or_matching(slots, bucket, key) >> (slot - bucket)
        if ends:
            break
        slot = (bucket + BUCKET) & last
    return np.int32(slots[np.uint64(slot + first_lane(ends))])  # type: ignore[return-value]


@kernel
def find_all(slots: Keys, keys: Keys, values: Ints) -> None:
    last = np.uint64(len(slots) - 1)
    for index in range(min(_AHEAD, len(keys))):
        prefetch(slots, keys[index] & last)
    for index in range(len(keys)):
        prefetch(slots, keys[np.uint64(min(index + _AHEAD, len(keys) - 1))] & last)
        values[index] = find(slots, keys[index])


@kernel
def _fill(slots: Keys, keys: Keys, values: Keys) -> None:
    last = np.uint64(len(slots) - 1)
    for index in range(len(keys)):
        slot = keys[index] & last
        while slots[slot]:
            slot = (slot + np.uint64(1)) & last
        slots[slot] = (keys[index] >> _HALF << _HALF) | values[index]
