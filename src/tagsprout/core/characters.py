"""What each character can do in a word or a sentence, as flags that kernels test.

The flags come from Unicode's properties, and from the project's own letters and sentence ends.
"""

import codecs
import sys
from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
import regex

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.kernels import kernel
from tagsprout.core.settings import Orthography

BLANK = 1 << 0  # Parts the tokens of text that is already tokenised.
GAP = 1 << 1  # Parts the words of raw text.
NEWLINE = 1 << 2
INVISIBLE = 1 << 3  # Belongs to a word only inside it.
LETTER = 1 << 4
UPPER = 1 << 5
LOWER = 1 << 6
UNSPACED = 1 << 7  # Of a script whose words only a dictionary can find.
DIGIT = 1 << 8
COMBINING = 1 << 9
OWN_LETTER = 1 << 10  # A mark that this orthography uses as a letter.
JOINS_WORDS = 1 << 11
JOINS_LETTERS = 1 << 12
JOINS_DIGITS = 1 << 13
ENDS_SENTENCE = 1 << 14
OPENER = 1 << 15
CLOSER = 1 << 16
QUOTE = 1 << 17  # Opens in some languages and closes in others.
PAUSE = 1 << 18
SPACE = 1 << 19

APOSTROPHES = "'’‘`´ʹ′"
DIVIDERS = "\u1361\u0f0b\u0f0c"  # Ethiopic and Tibetan write these where others leave a space.
# Tone letters and the other phonetic modifiers that Unicode classes as symbols.
_MODIFIERS = r"\u02c2-\u02d7\u02de-\u02ff\ua700-\ua721\ua789\ua78a\uab5b\uab6a\uab6b"
# Marks that a script writes as part of a word, even at its end: Armenian's over a vowel, the
# geresh, the Greek koronis, and the abbreviation signs of Indic scripts.
_WORD_MARKS = r"\u055a-\u055c\u055e\u055f\u05f3\u1fbd\u1fbf\u0970\u09fd\u0a76\u0af0"
_PATTERNS = {
    BLANK: r"[\s\x1c-\x1f--\u2007\u202f]",
    GAP: rf"[\s\x1c-\x1f\u200b{DIVIDERS}]",
    SPACE: r"[\s\x1c-\x1f]",
    NEWLINE: r"[\n\r\v\f\x85\u2028\u2029]",
    INVISIBLE: r"[[\p{Cf}\p{Cc}\u115f\u1160\u3164\uffa0]--[\s\x1c-\x1f]]",
    LETTER: rf"[[\p{{L}}\p{{Co}}\p{{Nl}}{_MODIFIERS}]--\p{{Default_Ignorable_Code_Point}}]",
    UPPER: r"[\p{Lu}\p{Lt}]",
    LOWER: r"\p{Ll}",
    UNSPACED: r"[[\p{lb=SA}\p{Han}\p{Hiragana}\p{Katakana}ーｰ]&&[\p{L}\p{M}\p{Nl}]]",
    DIGIT: r"[\p{Nd}\p{No}]",
    COMBINING: rf"[\p{{M}}\p{{Emoji_Modifier}}\U000e0020-\U000e007f{_WORD_MARKS}]",
    JOINS_WORDS: rf"[\-‐‑֊־_@\u202f{APOSTROPHES}״]",  # The last is Hebrew's gershayim.
    JOINS_LETTERS: r"[:·&]",
    JOINS_DIGITS: r"[.,:/٫٬]",
    ENDS_SENTENCE: r"[\p{Sentence_Terminal}…།༎\u037e\u1361--\u2024]",  # U+1361 only in twos.
    OPENER: r"[\p{Ps}¿¡]",
    CLOSER: r"\p{Pe}",
    QUOTE: r"[\p{Quotation_Mark}`--\p{Ps}\p{Pe}]",
    PAUSE: r"[\p{Terminal_Punctuation}--\p{Sentence_Terminal}།༎\u037e\u1361]",
}
_CLASSES = {flag: regex.compile(pattern, regex.V1) for flag, pattern in _PATTERNS.items()}
_PLAIN = Orthography()


def code_points(text: str) -> Ints:
    """The characters as a read-only uint32 array, so that positions are character offsets."""
    return np.frombuffer(codecs.utf_32_le_encode(text, "replace")[0], np.uint32)


def text_of(codes: Ints) -> str:
    return codecs.utf_32_le_decode(codes.data, "strict", True)[0]


class CharacterTable:
    """A number for each character, which `describe` gives when the character is first met."""

    def __init__(self, describe: Callable[[str], int]) -> None:
        self._describe = describe
        # Each number's complement, so that 0 is free to mean none. Untouched zeros take no memory.
        self._known = np.zeros(sys.maxunicode + 1, np.int32)

    def of(self, codes: Ints) -> Ints:
        numbers = np.empty(len(codes), np.int32)
        while (at := _look_up(self._known, codes, numbers)) < len(codes):
            for code in _distinct(codes[at:]).tolist():
                self._known[code] = ~self._describe(chr(code))
        return numbers


@lru_cache(maxsize=16)
def flag_table(letters: str = "", sentence_ends: str = "") -> CharacterTable:
    """The flags, under an orthography with those letters and sentence ends of its own."""

    def describe(character: str) -> int:
        flags = unicode_flags(character)
        if character in letters and not flags & (LETTER | DIGIT):
            flags = OWN_LETTER | flags & ~(GAP | INVISIBLE)
        return ENDS_SENTENCE | flags & ~PAUSE if character in sentence_ends else flags

    return CharacterTable(describe)


def character_flags(codes: Ints, orthography: Orthography = _PLAIN) -> Ints:
    """Flags by code point, filled in for the characters that `codes` has."""
    present = _distinct(codes).astype(np.uint32)
    present.flags.writeable = False  # The kernel is compiled for text that is read-only.
    table = np.zeros(present[-1] + 1 if len(present) else 1, np.int32)
    table[present] = flag_table(orthography.letters, orthography.sentence_ends).of(present)
    return table


def _distinct(codes: Ints) -> Ints:
    present = np.zeros(int(codes.max(initial=0)) + 1, bool)
    _mark_present(codes, present)
    return present.nonzero()[0]


@cache
def unicode_flags(character: str) -> int:
    return sum(flag for flag, members in _CLASSES.items() if members.match(character))


@kernel
def _look_up(known: Ints, codes: Ints, numbers: Ints) -> int:
    """Stops at the first character that is not known, and returns its place."""
    for at in range(len(codes)):
        if not known[codes[at]]:
            return at
        numbers[at] = ~known[codes[at]]
    return len(codes)


@kernel
def _mark_present(codes: Ints, present: Bools) -> None:
    for code in codes:
        present[code] = True
