"""How right to expect tags from no labels to be, going by other languages."""

import json
from pathlib import Path

import numpy as np

# Written by `python -m benchmarks.raw_text --write`.
MEASUREMENTS = Path(__file__).with_name("forecast.json")
PERCENTILES = (10, 50, 90)


def expected_accuracy(words: int, namer: str) -> tuple[float, float, float]:
    """A poor, a typical and a good language's accuracy on raw text of about this size.

    Past the sizes that were measured, the nearest one stands.
    """
    rows = np.array(json.loads(MEASUREMENTS.read_bytes())[namer])
    sizes, *shares = rows.T
    low, typical, high = (float(np.interp(np.log(words), np.log(sizes), s)) for s in shares)
    return low, typical, high
