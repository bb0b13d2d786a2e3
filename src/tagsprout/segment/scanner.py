"""The compiled scan that cuts raw text into words and punctuation.

It follows the outline of Unicode's word boundaries (UAX #29), and departs from them to keep
hyphenated words, addresses, runs of punctuation and an orthography's own letters whole.
"""

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.characters import (
    CLOSER,
    COMBINING,
    DIGIT,
    ENDS_SENTENCE,
    GAP,
    INVISIBLE,
    JOINS_DIGITS,
    JOINS_LETTERS,
    JOINS_WORDS,
    LETTER,
    LOWER,
    NEWLINE,
    OPENER,
    OWN_LETTER,
    PAUSE,
    QUOTE,
    SPACE,
    UNSPACED,
    UPPER,
)
from tagsprout.core.kernels import kernel

# What lies between a token and the next.
GLUED, SPACED, LINE_BREAK, BLANK_LINE = range(4)

_STOP, _COLON, _SLASH, _CLICK, _QUOTE, _GRAVE, _APOSTROPHE = map(ord, ".:/!\"`'")
_ETHIOPIC_SPACE, _ZERO_WIDTH_JOINER, _PARAGRAPH_SEPARATOR = 0x1361, 0x200D, 0x2029
_WORD = LETTER | DIGIT
_LONGEST_RUN = 1000
PADDING = 3  # The scan looks this far past the end of the text, where it must find gaps.


@kernel
def scan(codes: Ints, flags: Ints, breaks: Bools, spans: Ints, gaps: Ints) -> int:
    """Fills in each token's span and the gap after it, and returns their number. `breaks` marks
    where words start in scripts that use no spaces."""
    count = at = 0
    while at < len(codes) - PADDING:
        doubled = codes[at] == _ETHIOPIC_SPACE and codes[at + 1] == _ETHIOPIC_SPACE
        if flags[at] & (GAP | INVISIBLE) and not doubled:
            if count and flags[at] & NEWLINE:
                again = gaps[count - 1] >= LINE_BREAK or codes[at] == _PARAGRAPH_SEPARATOR
                gaps[count - 1] = BLANK_LINE if again else LINE_BREAK
            elif count and gaps[count - 1] == GLUED and not flags[at] & INVISIBLE:
                gaps[count - 1] = SPACED
            at += 1
            continue
        if flags[at] & UNSPACED:
            end = _unspaced_end(flags, breaks, at)
        elif flags[at] & _WORD or (flags[at] & OWN_LETTER and _leads_to_letter(flags, at)):
            end = _word_end(codes, flags, at)
        else:
            end = _punctuation_end(codes, flags, at)
        spans[count, 0], spans[count, 1], gaps[count] = at, end, GLUED
        count += 1
        at = end
    return count


@kernel
def _unspaced_end(flags: Ints, breaks: Bools, start: int) -> int:
    end = start + 1
    while flags[end] & COMBINING or (flags[end] & UNSPACED and not breaks[end]):
        end += 1
    return end


@kernel
def _leads_to_letter(flags: Ints, start: int) -> bool:
    """Whether a letter follows, after at most three marks that act as letters."""
    at = start
    while flags[at] & OWN_LETTER and at < start + 3:
        at += 1
    return bool(flags[at] & LETTER and not flags[at] & UNSPACED)


@kernel
def _word_end(codes: Ints, flags: Ints, start: int) -> int:
    end = part = start  # `part` is where the letters since the last full stop begin.
    while True:
        while flags[end] & (_WORD | COMBINING) and not flags[end] & UNSPACED:
            end += 1
        after = end
        while flags[after] & INVISIBLE and not flags[after] & GAP:
            after += 1
        if flags[after] & GAP and not flags[after] & JOINS_WORDS:
            return end
        if flags[after] & (_WORD | COMBINING) and not flags[after] & UNSPACED:
            end = after
        elif codes[after] == _COLON and codes[after + 1] == _SLASH and codes[after + 2] == _SLASH:
            return _address_end(codes, flags, after + 3)
        elif flags[after] & OWN_LETTER and _is_letter_here(codes, flags, start, after):
            end = after + 1
        elif end > start and _joins(codes, flags, part, end, after):
            end = after + 1
            part = end if codes[after] == _STOP else part
        elif part > start and codes[end] == _STOP and end - part == 1 and flags[part] & LETTER:
            return end + 1  # The last stop of "e.g."
        else:
            return max(end, start + 1)


@kernel
def _is_letter_here(codes: Ints, flags: Ints, start: int, at: int) -> bool:
    # A click only ever starts a syllable, so "!" at the end of a word is an exclamation mark.
    if codes[at] == _CLICK:
        return _leads_to_letter(flags, at)
    return bool(at == start or not flags[start] & DIGIT or not flags[at - 1] & DIGIT)


@kernel
def _joins(codes: Ints, flags: Ints, part: int, end: int, mark: int) -> bool:
    """Whether the mark between two letters or digits leaves them in one word."""
    left, right = flags[end - 1], flags[mark + 1]
    if right & UNSPACED or not (right & _WORD or _leads_to_letter(flags, mark + 1)):
        return False
    if flags[mark] & JOINS_WORDS:
        return True
    if left & DIGIT or right & DIGIT:
        return bool(left & right & DIGIT and flags[mark] & JOINS_DIGITS)
    if codes[mark] == _STOP:  # "e.g" and "example.org", but not a stop with its space left out.
        return bool(end - part == 1 or left & right & LOWER)
    if codes[mark] == _QUOTE:  # As typed for the Hebrew gershayim.
        return not (left | right) & (UPPER | LOWER) and not flags[mark + 2] & LETTER
    return bool(flags[mark] & JOINS_LETTERS and not (left & LOWER and right & UPPER))


@kernel
def _address_end(codes: Ints, flags: Ints, start: int) -> int:
    end = start
    while not flags[end] & (SPACE | GAP | UNSPACED) and codes[end] not in (60, 62, _QUOTE):  # < >
        end += 1
    while end > start and flags[end - 1] & (ENDS_SENTENCE | PAUSE | CLOSER | QUOTE | INVISIBLE):
        end -= 1
    return end


@kernel
def _punctuation_end(codes: Ints, flags: Ints, start: int) -> int:
    """A repeated mark, a mix of sentence ends, or an emoji sequence is one token."""
    end = start + 1
    single = flags[start] & (OPENER | CLOSER | QUOTE) and codes[start] not in (_GRAVE, _APOSTROPHE)
    while end < min(start + _LONGEST_RUN, len(codes) - PADDING):
        mixes = flags[start] & flags[end] & ENDS_SENTENCE and not flags[end] & GAP
        repeats = mixes or codes[end] == codes[start]
        if flags[end] & OWN_LETTER and _leads_to_letter(flags, end):
            break
        if flags[end] & COMBINING or (repeats and not single):
            end += 1
        elif codes[end] == _ZERO_WIDTH_JOINER and flags[end + 1] == 0:
            end += 2
        elif end == start + 1 and 0x1F1E6 <= min(codes[start], codes[end]) <= 0x1F1FF:
            return end + 1  # The two letters of a flag.
        else:
            break
    return end
