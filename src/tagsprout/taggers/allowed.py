"""What follows from the tags that tokens are allowed, given as the table and rows of `Labels`."""

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.kernels import kernel


@kernel
def preferences(table: Floats) -> Floats:
    """Ones for the tags that each row allows, and then the same rows with their weights, the
    largest as 1. A row with no weight says nothing, and so allows all."""
    both = np.empty((2 * len(table), table.shape[1]), np.float32)
    for row in range(len(table)):
        largest = np.float32(0)
        for tag in range(table.shape[1]):
            largest = max(largest, table[row, tag])
        for tag in range(table.shape[1]):
            both[row, tag] = table[row, tag] > 0 or largest == 0
            both[len(table) + row, tag] = table[row, tag] / largest if largest > 0 else 1
    return both


@kernel
def credit(
    table: Floats, rows: Ints, source: int, most: float, sources: Ints, sure: Floats
) -> None:
    """Gives labelled tokens that `source`, and at `most` that confidence if they had a choice."""
    for token in range(len(rows)):
        if rows[token] >= 0:
            sources[token], choices = source, 0
            for tag in range(table.shape[1]):
                choices += table[rows[token], tag] != 0
            if choices > 1:
                sure[token] = min(sure[token], most)
