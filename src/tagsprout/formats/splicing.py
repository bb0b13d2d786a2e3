"""The compiled core of the writers: stretches of a text, with short strings put between them."""

from collections.abc import Callable, Sequence

import numpy as np

from tagsprout.core.arrays import Bytes, Ints
from tagsprout.core.kernels import kernel


def spell(keys: Ints, spelling: Callable[[int], str], strings: list[str]) -> Ints:
    """Add a string for each distinct key to `strings`, and say where each key's string is."""
    used = np.bincount(keys) > 0
    places = np.cumsum(used, dtype=np.int32) + (len(strings) - 1)
    strings.extend(spelling(key) for key in np.flatnonzero(used).tolist())
    return places[keys]


def splice(codes: Ints, spans: Ints, strings: Sequence[str], ids: Ints) -> bytes:
    """UTF-8 for each span of `codes` in turn, followed by the string with its id."""
    data = np.frombuffer("\0".join(["", *strings, ""]).encode(), np.uint8)
    edges = np.flatnonzero(data == 0)
    spans, ids = np.ascontiguousarray(spans, np.int32), np.ascontiguousarray(ids, np.int32)
    size = 4 * int((spans[:, 1] - spans[:, 0]).sum()) + int(np.diff(edges)[ids].sum())
    output = np.empty(size, np.uint8)
    return output[: _splice(codes, spans, data, edges, ids, output)].tobytes()


@kernel
def _splice(codes: Ints, spans: Ints, data: Bytes, edges: Ints, ids: Ints, output: Bytes) -> int:
    at = 0
    for row in range(len(ids)):
        for position in range(spans[row, 0], spans[row, 1]):
            code = codes[position]
            if code < 0x80:
                output[at] = code
                at += 1
            else:
                size = 2 if code < 0x800 else 3 if code < 0x10000 else 4
                output[at] = (0xF00 >> size) & 0xFF | code >> (6 * size - 6)
                for step in range(1, size):
                    output[at + step] = 0x80 | (code >> (6 * (size - 1 - step))) & 0x3F
                at += size
        for position in range(edges[ids[row]] + 1, edges[ids[row] + 1]):
            output[at] = data[position]
            at += 1
    return at
