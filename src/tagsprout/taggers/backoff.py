"""Distributions over tags, each smoothed with a more general one: successive abstraction."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.kernels import kernel
from tagsprout.sequence.simd import prefetch
from tagsprout.taggers.hashing import ODD, Keys, KeyTable, find_all
from tagsprout.taggers.tagger import Parts

_AHEAD = 4


@dataclass(frozen=True, eq=False)
class Backoff:
    """Key `k` gives `probabilities[starts[k]:starts[k + 1]]` to the same slice of `tags`.

    What they leave of 1 goes to the more general distribution. Keys are looked up times `ODD`,
    since a table tells them apart by their high halves, and some differ only in their last bit.
    """

    keys: Keys
    starts: Ints  # int64
    tags: Ints  # int16
    probabilities: Floats  # float32

    @classmethod
    def of(cls, keys: Keys, tags: Ints, counts: Floats, per_key: float, per_tag: float) -> Self:
        """From sightings of a tag, each under a row of keys.

        Beside a key's counts, the general distribution counts `per_key`, and `per_tag` more for
        each tag that the key had, as in Witten-Bell smoothing.
        """
        sighting, column = np.nonzero(keys)
        distinct, key_ids = np.unique(keys[sighting, column], return_inverse=True)
        cells, cell_ids = np.unique(key_ids << 16 | tags[sighting], return_inverse=True)
        sums, owners = np.bincount(cell_ids, counts[sighting]), cells >> 16
        totals = np.bincount(owners, sums + per_tag * np.minimum(sums, 1)) + per_key
        starts = np.searchsorted(owners, np.arange(len(distinct) + 1)).astype(np.int64)
        probabilities = (sums / totals[owners]).astype(np.float32)
        return cls(distinct, starts, (cells & 0xFFFF).astype(np.int16), probabilities)

    def refine(self, table: Floats, keys: Keys) -> Floats:
        """Each row of `table`, refined in place by its row of `keys`, from general to specific."""
        refine(*self.packed, keys, table)
        return table

    def lacks(self, keys: Keys) -> Bools:
        return KeyTable(self.packed[0]).find(keys * ODD) == 0

    @cached_property
    def packed(self) -> tuple[Keys, Ints]:
        """A table's slots, and cells of a tag and a share, with each key's in one stretch.

        A key's stretch starts with its length and what it leaves. Cell 0 is for missing keys.
        """
        given = np.diff(np.append(0, np.cumsum(self.probabilities, dtype=np.float64))[self.starts])
        heads = np.append(0, self.starts[:-1])
        counts = np.insert(self.tags.astype(np.int32), heads, np.append(0, np.diff(self.starts)))
        probabilities = np.insert(self.probabilities, heads, np.append(1, np.maximum(1 - given, 0)))
        places = self.starts[:-1] + np.arange(1, len(self.keys) + 1)
        cells = np.column_stack([counts, probabilities.view(np.int32)])
        return KeyTable.of(self.keys * ODD, places).slots, cells

    def arrays(self, name: str) -> dict[str, NDArray[Any]]:
        parts = {"keys": self.keys, "starts": self.starts, "tags": self.tags}
        return {f"{name}_{n}": a for n, a in (parts | {"shares": self.probabilities}).items()}

    @classmethod
    def from_parts(cls, parts: Parts, name: str, tag_count: int) -> Self:
        keys = parts.array(f"{name}_keys", np.uint64, None)
        tags = parts.ids(f"{name}_tags", np.int16, range(tag_count), None)
        starts = parts.ids(f"{name}_starts", np.int64, range(len(tags) + 1), len(keys) + 1)
        if (np.diff(starts) < 0).any():
            raise ValueError(f"{name}_starts goes backwards")
        return cls(keys, starts, tags, parts.probabilities(f"{name}_shares", len(tags)))


@kernel
def refine(slots: Keys, cells: Ints, keys: Keys, table: Floats) -> None:
    places: Ints = np.empty(keys.shape, np.int32)
    spread = np.empty(keys.size, np.uint64)
    for at, key in enumerate(keys.reshape(keys.size)):
        spread[at] = key * ODD
    find_all(slots, spread, places.reshape(places.size))
    probabilities = cells.view(np.float32)
    for row in range(min(_AHEAD, len(places))):
        for column in range(places.shape[1]):
            prefetch(cells, places[row, column])
    for row in range(len(places)):
        left = np.float32(1)
        for column in range(places.shape[1]):
            prefetch(cells, places[min(row + _AHEAD, len(places) - 1), column])
            left *= probabilities[places[row, column], 1]
        for tag in range(table.shape[1]):
            table[row, tag] *= left
        left = np.float32(1)
        for column in range(places.shape[1] - 1, -1, -1):
            head = places[row, column]
            # Unsigned indices spare the compiler its test for negative ones.
            for cell in range(np.uint32(head + 1), np.uint32(head + 1 + cells[head, 0])):
                table[row, np.uint32(cells[cell, 0])] += left * probabilities[cell, 1]
            left *= probabilities[head, 1]
