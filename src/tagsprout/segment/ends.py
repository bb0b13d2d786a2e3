"""The compiled rules for where a sentence ends, which `sentences` applies.

They read a text's tokens as a table with a row for each column below. Its rows go on for
`LOOK_AHEAD` zeros, so that a rule may look a little past either end of the text.
"""

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.characters import (
    CLOSER,
    DIGIT,
    ENDS_SENTENCE,
    LETTER,
    LOWER,
    OWN_LETTER,
    PAUSE,
    QUOTE,
    UPPER,
)
from tagsprout.core.kernels import kernel
from tagsprout.segment.scanner import BLANK_LINE, GLUED, SPACED

# The flags of a token's first letter or mark, its first and last characters, and its length.
ROWS = INITIAL, FIRST, LAST, LENGTH = range(4)
LOOK_AHEAD = 12
WORD = LETTER | DIGIT
MAX_ABBREVIATION = 5  # Letters.
_CAPITALISED_STARTS = 0.7
_MAX_CLOSERS = 4
_STOP, _ELLIPSIS, _COMMA, _QUOTE, _APOSTROPHE = map(ord, ".…,\"'")
_CLOSING_QUOTES = tuple(map(ord, "”’»›"))


@kernel
def outline(codes: Ints, flags: Ints, spans: Ints, table: Ints, marks: Ints) -> int:
    """Fills in the table, and the tokens that are sentence marks, but for the very last token.
    Returns the number of those."""
    count = 0
    for token in range(len(spans)):
        start, end = spans[token, 0], spans[token, 1]
        table[INITIAL, token] = flags[start + (flags[start] & OWN_LETTER != 0 and end - start > 1)]
        table[FIRST, token], table[LAST, token] = codes[start], codes[end - 1]
        table[LENGTH, token] = end - start
        if table[INITIAL, token] & ENDS_SENTENCE and token < len(spans) - 1:
            marks[count] = token
            count += 1
    return count


@kernel
def _next_word(initials: Ints, token: int) -> int:
    """The token after this one, looking past a little punctuation."""
    at = token + 1
    while at < token + 4 and not initials[at] & WORD:
        at += 1
    return at


@kernel
def starts_with_capitals(initials: Ints, marks: Ints) -> bool:
    upper = lower = small = 0
    for at in range(len(marks)):
        after = initials[_next_word(initials, marks[at])]
        upper, lower = upper + (after & UPPER != 0), lower + (after & LOWER != 0)
    for at in range(len(initials)):
        small += initials[at] & LOWER != 0
    return upper >= 2 and upper >= _CAPITALISED_STARTS * (upper + lower) and small > upper


@kernel
def count_inner_uses(table: Ints, gaps: Ints, ids: Ints, counts: Ints) -> None:
    for at in range(len(ids) - 1):
        comma = table[FIRST, at] == _COMMA and table[LENGTH, at] == 1
        if (table[INITIAL, at] & WORD or comma) and gaps[at] == SPACED:
            counts[ids[at + 1]] += 1


@kernel
def pass_closers(table: Ints, gaps: Ints, marks: Ints, lasts: Ints, words: Ints) -> bool:
    """For each mark, the last of the quotation marks and brackets that close after it, and the
    next word. Returns whether any mark follows a short number."""
    initials, numbered = table[INITIAL], False
    for mark in range(len(marks)):
        last, passed = marks[mark], mark
        numbered |= initials[last - 1] & DIGIT != 0 and table[LENGTH, last - 1] <= 2
        while last < marks[mark] + _MAX_CLOSERS and initials[last + 1] & (CLOSER | QUOTE):
            at, code = last + 1, table[FIRST, last + 1]
            by_shape = code in _CLOSING_QUOTES
            if code == _QUOTE or code == _APOSTROPHE:  # noqa: SIM109  It compiles sooner.
                # A straight one closes if it is the second in its sentence, or another follows.
                while passed < len(marks) and marks[passed] < at:
                    passed += 1
                for other in range(marks[passed - 2] if passed > 1 else 0, at):
                    by_shape ^= table[FIRST, other] == _QUOTE and table[LENGTH, other] == 1
                by_shape |= initials[at + 1] & QUOTE != 0
            leans_back = gaps[last] < gaps[at] or at == len(gaps) - 1
            closes = initials[at] & CLOSER or leans_back or (gaps[last] == gaps[at] and by_shape)
            if not closes or gaps[last] >= BLANK_LINE:
                break
            last = at
        lasts[mark], words[mark] = last, _next_word(initials, last)
    return numbered


@kernel
def end_at_marks(
    table: Ints,
    gaps: Ints,
    marks: Ints,
    lasts: Ints,
    words: Ints,
    ordinal: Bools,
    undotted: Bools,
    capitals: bool,
    ends: Bools,
) -> None:
    """`undotted` marks those whose word is used without a mark at least as often as with one."""
    initials, dots, pauses = table[INITIAL], 0, 0
    for at in range(len(marks)):
        dots += table[FIRST, marks[at]] == _STOP
        pauses += table[FIRST, marks[at]] == _STOP and initials[words[at]] & LOWER != 0
    for at in range(len(marks)):
        mark, last, is_dot = marks[at], lasts[at], table[FIRST, marks[at]] == _STOP
        trails_off = (is_dot and table[LENGTH, mark] > 1) or table[FIRST, mark] == _ELLIPSIS
        after_quote = last + 1 + (initials[last + 1] & QUOTE != 0)
        goes_on = initials[after_quote] & (PAUSE | ENDS_SENTENCE) != 0
        goes_on |= is_dot & (gaps[last] == GLUED) & (initials[last + 1] & DIGIT != 0)
        goes_on |= is_dot & ordinal[at] & (last == mark) & (mark > 0) & (not trails_off)
        if capitals and initials[words[at]] & LOWER:
            # The word before is too long, or too often undotted, to be cut short.
            length, lettered = table[LENGTH, mark - 1], initials[mark - 1] & LETTER != 0
            whole = lettered & ((length > MAX_ABBREVIATION) | (undotted[at] & (length > 1)))
            # Some orthographies use the dot as a pause, and another mark as their full stop.
            sure = (words[at] == mark + 1) & ((not is_dot) | (whole & (pauses < 0.3 * dots)))
            goes_on |= trails_off | (not sure)
        ends[last] |= not goes_on

    # A sentence needs a word, so "1." or "..." starts the next one.
    any_word = has_word = False
    for at in range(len(ends)):
        any_word |= initials[at] & LETTER != 0
    for at in range(len(ends)):
        has_word |= initials[at] & LETTER != 0
        if ends[at]:
            ends[at], has_word = has_word | (not any_word) | (gaps[at] == BLANK_LINE), False


@kernel
def list_unmarked_ends(
    table: Ints, gaps: Ints, ids: Ints, counts: Ints, inner: Ints, ends: Bools, found: Ints
) -> int:
    """The tokens before a capital that may start a sentence, and their number."""
    initials, count = table[INITIAL], 0
    for at in range(len(ends) - 1):
        if not initials[at + 1] & UPPER or not initials[at] & (WORD | CLOSER):
            continue
        word = ids[at + 1]
        starts_sentences = counts[word] - inner[word] >= 2 * max(inner[word], 1)
        in_a_name = initials[at + 2] & UPPER != 0
        near_start = ends[max(at - 1, 0)] | ends[max(at - 2, 0)] | ends[max(at - 3, 0)]
        after_label = near_start & (initials[at] & LETTER == 0)  # As in "(2) The".
        likely = (table[LAST, at] == _STOP) | (starts_sentences & (not in_a_name | after_label))
        if likely & (not ends[at]) & (gaps[at] != GLUED):
            found[count] = at
            count += 1
    return count
