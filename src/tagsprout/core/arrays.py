"""The array types that the stages exchange, and small functions of them."""

import zlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar, dataclass_transform

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]

_Value = TypeVar("_Value")

Fields = TypeVar("Fields")


@dataclass_transform(eq_default=False, frozen_default=True)
def record(fields: type[Fields]) -> type[Fields]:
    """A dataclass that only the type checker freezes, since it is made for every sentence and a
    frozen one takes three times as long to make."""
    return dataclass(eq=False)(fields)


def normalise_rows(weights: Floats) -> Floats:
    """Scale each row to sum to one. A row of zeros stays zero."""
    totals = np.einsum("...i->...", weights)[..., None]  # `sum` is slow on short rows.
    shares: Floats = weights / np.where(totals > 0, totals, 1)
    return shares


def softmax(scores: Floats) -> Floats:
    return normalise_rows(np.exp(scores - scores.max(axis=-1, keepdims=True)))


def sum_by(groups: Ints, rows: Floats, size: int) -> Floats:
    """The sum of the rows in each of `size` groups."""
    return np.column_stack([np.bincount(groups, column, size) for column in rows.T])


def checksum(arrays: Mapping[str, NDArray[Any]]) -> int:
    total = 0
    for name in sorted(arrays):
        layout = f"{name} {arrays[name].dtype} {arrays[name].shape}"
        total = zlib.crc32(arrays[name].data, zlib.crc32(layout.encode(), total))
    return total


def group_ids(keys: Iterable[Hashable]) -> Ints:
    """The same number for equal keys."""
    ids: dict[Hashable, int] = {}
    return np.array([ids.setdefault(key, len(ids)) for key in keys], np.int32)


def take(values: Sequence[_Value], ids: Ints) -> list[_Value]:
    """`values[at]` for each of the `ids`."""
    return np.fromiter(values, object, len(values))[ids].tolist()


def stretches_of(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """The positions in each stretch in turn, and each stretch's offset among them."""
    offsets = np.append(0, np.cumsum(lengths))
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths), offsets


def distinct_rows(*columns: Ints | Bools) -> tuple[Ints, Ints]:
    """A row of each kind, and the kind of each row. The columns' ranges must fit 63 bits in all."""
    keys = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        low = int(column.min(initial=0))
        keys = keys * (int(column.max(initial=0)) - low + 1) + column - low
    ordered = np.sort(keys)  # `np.unique` would sort their places, which takes thrice as long.
    kinds = np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])
    ids = kinds.searchsorted(keys)
    examples = np.empty(len(kinds), np.intp)
    examples[ids] = np.arange(len(ids))
    return examples, ids
