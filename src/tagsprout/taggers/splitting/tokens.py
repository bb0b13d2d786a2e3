"""Mends the tokens that the rules found in raw text, so that they are as a treebank has them."""

import unicodedata
import zlib
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from tagsprout.core.arrays import Bools, Bytes, Ints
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
    CharacterTable,
    code_points,
    flag_table,
)
from tagsprout.core.kernels import kernel
from tagsprout.core.settings import CaseFolding, Orthography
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
    return _pieces(cutter.cut(row), row.symbols, places, gaps)


def _row(text: RuledText, orthography: Orthography) -> tuple[LetterRow, Ints, Ints]:
    """The row of letters, with the place of each in the text and the gap before it.

    A letter includes its combining marks, and is the same however they are composed.
    """
    settings = orthography.letters, orthography.case_folding, orthography.sentence_ends
    symbols, kinds = _alphabet(*settings)
    spelled = _spell(*text, symbols.of(text.codes), kinds.of(text.codes))
    return LetterRow(*spelled[:3]), spelled[3], spelled[4]


@lru_cache(maxsize=16)
def _alphabet(letters: str, folding: CaseFolding, ends: str) -> tuple[CharacterTable, ...]:
    """Each character's symbol, and its kind."""
    orthography = Orthography(letters, folding, ends)
    return tuple(CharacterTable(partial(_letter, orthography, part)) for part in range(2))


def _letter(orthography: Orthography, part: int, character: str) -> int:
    table = flag_table(orthography.letters, orthography.sentence_ends)
    if not (flags := int(table.of(code_points(character))[0])):
        return ord(character) + 1 + MARK * part
    return _symbol_and_kind(character, flags, orthography)[part]


def _symbol_and_kind(character: str, flags: int, orthography: Orthography) -> tuple[int, int]:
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
    codes: Ints, spans: Ints, token_gaps: Ints, symbols: Ints, kinds: Ints
) -> tuple[Ints, Ints, Bytes, Ints, Ints]:
    size = len(codes) + 2 * MARGIN
    row = LetterRow(np.zeros(size, np.uint32), np.zeros(size, np.uint32), np.zeros(size, np.uint8))
    places, gaps = np.zeros(size, np.int32), np.zeros(size, np.int8)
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
            kind = kinds[at]
            if (kind <= _BINDING or bound) and at > start:
                row.symbols[count - one] += symbols[at]
            else:
                row.symbols[count], row.kinds[count], places[count] = symbols[at], kind, at
                count += one
            bound = kind == _BINDING
        previous = end
    row.proposed[count], places[count], gaps[count] = FIXED, previous, token_gaps[-1]
    size = np.int64(count) + MARGIN  # type: ignore[assignment]
    return row.symbols[:size], row.kinds[:size], row.proposed[:size], places[:size], gaps[:size]


@kernel
def _pieces(cuts: Bools, symbols: Ints, places: Ints, gaps: Ints) -> tuple[Ints, Ints]:
    """The span of each piece in the text, and the gap after it."""
    count = -1
    for at in range(len(cuts)):
        count += cuts[at]
    spans, after = np.empty((count, 2), np.int32), np.empty(count, np.int8)
    count, start = 0, MARGIN
    for at in range(MARGIN + 1, len(cuts)):
        if cuts[at]:
            end = at - (symbols[at - 1] == SPACE)
            spans[count, 0], spans[count, 1] = places[start], places[end]
            after[count], count, start = gaps[at], count + 1, at
    return spans, after
