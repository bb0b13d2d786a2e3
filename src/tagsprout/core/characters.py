"""What each character can do in a word or a sentence, as flags that kernels test.

The flags come from Unicode's properties, and from the project's own letters and sentence ends.
"""

from functools import cache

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


def code_points(text: str) -> Ints:
    """The characters as a read-only uint32 array, so that positions are character offsets."""
    return np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)


def text_of(codes: Ints) -> str:
    return str(codes.data, "utf-32-le")


def character_flags(codes: Ints, orthography: Orthography | None = None) -> Ints:
    """Flags by code point, filled in for the characters that `codes` has."""
    table = np.zeros(int(codes.max(initial=0)) + 1, np.int32)
    present = np.zeros(len(table), bool)
    _mark_present(codes, present)
    for code in np.flatnonzero(present).tolist():
        character = chr(code)
        flags = unicode_flags(character)
        if orthography and character in orthography.letters and not flags & (LETTER | DIGIT):
            flags = OWN_LETTER | flags & ~(GAP | INVISIBLE)
        if orthography and character in orthography.sentence_ends:
            flags = ENDS_SENTENCE | flags & ~PAUSE
        table[code] = flags
    return table


@cache
def unicode_flags(character: str) -> int:
    return sum(flag for flag, members in _CLASSES.items() if members.match(character))


@kernel
def _mark_present(codes: Ints, present: Bools) -> None:
    for code in codes:
        present[code] = True
