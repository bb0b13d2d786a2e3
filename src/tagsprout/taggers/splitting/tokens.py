"""Mends the tokens that the rules found in raw text, so that they are as a treebank has them."""

import unicodedata
import zlib
from functools import cache
from typing import NamedTuple

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.characters import (
    COMBINING,
    DIGIT,
    GAP,
    INVISIBLE,
    LETTER,
    LOWER,
    OWN_LETTER,
    UNSPACED,
    UPPER,
    character_flags,
)
from tagsprout.core.kernels import kernel
from tagsprout.core.settings import Orthography
from tagsprout.taggers.splitting.cutter import (
    CUT,
    FIXED,
    FOLDS,
    MARGIN,
    MARK,
    SPACE,
    Cutter,
    LetterRow,
)

_LEAST_ERRORS = 2  # One is a slip of the pen.
_ATTACHED, _BINDING, _CAPITAL, _SMALL, _DIGIT, _CASELESS, _HAN, _HIRAGANA, _KATAKANA = range(1, 10)
_SPACES = (0x20, 0xA0, 0x202F)  # What may stand inside a word.


class RuledText(NamedTuple):
    """A text's tokens by the rules. A gap is 0 for none, 1 for a space, and more for a new line."""

    codes: Ints
    spans: Ints
    gaps: Ints


def train_token_cutter(
    text: RuledText, starts: Ints, tags: Ints, orthography: Orthography, seed: int
) -> Cutter | None:
    """From where each right token starts in the text, and its tag."""
    row, places, _ = _row(text, orthography)
    is_start = np.zeros(len(text.codes), bool)
    is_start[starts] = True
    cuts = (is_start[places] & (row.symbols != SPACE)) | (row.proposed == FIXED)
    tokens = np.searchsorted(starts, places[cuts][:-1], side="right") - 1
    return Cutter.train(row, cuts, tags[tokens], tokens * FOLDS // len(starts), _LEAST_ERRORS, seed)


def recut(cutter: Cutter, text: RuledText, orthography: Orthography) -> tuple[Ints, Ints]:
    """The new spans and gaps."""
    row, places, gaps = _row(text, orthography)
    cuts = np.flatnonzero(cutter.cut(row))
    ends = cuts[1:] - (row.symbols[cuts[1:] - 1] == SPACE)
    return np.column_stack([places[cuts[:-1]], places[ends]]), gaps[cuts[1:]]


def _row(text: RuledText, orthography: Orthography) -> tuple[LetterRow, Ints, Ints]:
    """The row of letters, with the place of each in the text and the gap before it.

    A letter includes its combining marks, and is the same however they are composed.
    """
    flags = character_flags(text.codes, orthography)
    symbols = np.arange(len(flags), dtype=np.uint32) + np.uint32(1)
    kinds = symbols + np.uint32(MARK)
    for code in np.flatnonzero(flags).tolist():
        symbols[code], kinds[code] = _letter(chr(code), int(flags[code]), orthography)
    size = len(text.codes) + 2 * MARGIN
    row = LetterRow(np.zeros(size, np.uint32), np.zeros(size, np.uint32), np.zeros(size, np.uint8))
    places, gaps = np.zeros(size, np.int32), np.zeros(size, np.int8)
    size = _spell(text, symbols, kinds, row, places, gaps) + MARGIN
    return LetterRow._make(array[:size] for array in row), places[:size], gaps[:size]


@cache
def _letter(character: str, flags: int, orthography: Orthography) -> tuple[int, int]:
    """A character's symbol and kind."""
    character = character.replace("’", "'")
    parts = unicodedata.normalize("NFD", orthography.lower(character))
    symbol = sum(zlib.crc32(part.encode(errors="replace")) >> 4 for part in parts) + len(parts)
    code = ord(character)
    if flags & (GAP | INVISIBLE):
        return symbol, _BINDING
    if flags & COMBINING or 0x1160 <= code <= 0x11FF:  # Or the end of a Korean syllable.
        return symbol, _ATTACHED
    if flags & UNSPACED:
        # The alphabets among these keep their consonants and their vowels in separate rows.
        kana = _HIRAGANA if code < 0x30A0 else _KATAKANA
        return symbol, 16 + (code >> 4) if code < 0x3000 else kana if code < 0x3100 else _HAN
    for flag, kind in ((UPPER, _CAPITAL), (LOWER, _SMALL), (DIGIT, _DIGIT), (LETTER, _CASELESS)):
        if flags & flag:
            return symbol, kind
    return symbol, MARK + 2 * code + bool(flags & OWN_LETTER)


@kernel
def _spell(
    text: RuledText, symbols: Ints, kinds: Ints, row: LetterRow, places: Ints, gaps: Ints
) -> int:
    codes, spans, token_gaps = text
    count, previous, one = np.uint64(MARGIN), spans[0, 0], np.uint64(1)
    for token in range(len(spans)):
        start, end = spans[token, 0], spans[token, 1]
        gap = token_gaps[token - 1] if token else 0
        loose = start == previous or (start == previous + 1 and codes[previous] in _SPACES)
        if start > previous:
            places[count] = previous
            count += one
        row.proposed[count], gaps[count] = CUT if token and loose and gap < 2 else FIXED, gap
        bound = False
        for at in range(np.uint64(start), np.uint64(end)):
            kind = kinds[codes[at]]
            if (kind <= _BINDING or bound) and at > start:
                row.symbols[count - one] += symbols[codes[at]]
            else:
                row.symbols[count], row.kinds[count], places[count] = symbols[codes[at]], kind, at
                count += one
            bound = kind == _BINDING
        previous = end
    row.proposed[count], places[count], gaps[count] = FIXED, previous, token_gaps[-1]
    return np.int64(count)  # type: ignore[return-value]
