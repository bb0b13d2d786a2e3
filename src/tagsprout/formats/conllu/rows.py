"""What the words of our own CoNLL-U were tagged, without the cost of reading it as a text."""

import numpy as np

from tagsprout.core.arrays import Bytes, Ints, distinct_rows
from tagsprout.core.kernels import kernel
from tagsprout.formats.conllu.reader import MISC

_TAB, _NEWLINE, _ZERO, _NINE = b"\t\n09"


def kinds_of_rows(data: bytes, column: int) -> tuple[list[list[str]], Ints]:
    """The cells of one row for each pair of that `column` and MISC, and which each word has."""
    lines = data.count(b"\n") + 1
    spans, hashes = np.empty((lines, 2), np.int64), np.empty(lines, np.int64)
    words = _hash_rows(np.frombuffer(data, np.uint8), column, spans, hashes)
    examples, kinds = distinct_rows(hashes[:words])
    rows = (data[start:end].decode(errors="replace") for start, end in spans[examples].tolist())
    return [row.rstrip("\r").split("\t") for row in rows], kinds


@kernel
def _hash_rows(data: Bytes, column: int, spans: Ints, hashes: Ints) -> int:
    """For each line whose ID is a number. Returns how many there are."""
    words = at = 0
    while at < len(data):
        start = at
        while at < len(data) and _ZERO <= data[np.uint64(at)] <= _NINE:
            at += 1
        digits, cell, hashed = at, 0, 0
        while at < len(data):
            code = data[np.uint64(at)]
            if code == _NEWLINE:
                break
            cell += code == _TAB
            if cell == column or cell >= MISC:
                hashed = (hashed + code) * 0x2545F4914F6CDD1D
            at += 1
        if start < digits < at and data[digits] == _TAB:
            spans[words, 0], spans[words, 1], hashes[words] = start, at, (hashed >> 2) ^ cell
            words += 1
        at += 1
    return words
