"""Which line breaks end a sentence: all of a transcript's, and few of wrapped prose's."""

import numpy as np

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.characters import CLOSER, ENDS_SENTENCE, LOWER, QUOTE, code_points
from tagsprout.segment.context import Context
from tagsprout.segment.scanner import BLANK_LINE, LINE_BREAK, SPACED
from tagsprout.segment.words import Tokens

# Full stops for each line break, below which the text is taken to have none, or few.
_NO_STOPS, _FEW_STOPS = 0.03, 0.25
_FULL_LINE, _SHORT_LINE = 0.8, 0.6  # Shares of the width.
_MAX_WIDTH = 200
_NOT_STOPS = code_points("!?…؟！？")  # Transcripts have these too.


def settle_line_breaks(context: Context) -> Ints:
    """The gaps, with each single line break made either a blank line or a mere space."""
    gaps, setting = context.tokens.gaps.copy(), context.orthography.line_breaks
    breaks = np.flatnonzero(gaps[:-1] == LINE_BREAK)
    ending = _end_sentences(context, breaks) if setting == "auto" else setting == "end"
    gaps[breaks] = np.where(ending, BLANK_LINE, SPACED)
    return gaps


def _end_sentences(context: Context, breaks: Ints) -> Bools:
    closed = context.start_with(breaks, CLOSER | QUOTE)
    unmarked = ~context.start_with(breaks - closed, ENDS_SENTENCE)
    marks = np.flatnonzero(context.initials & ENDS_SENTENCE)
    stops = np.count_nonzero(~np.isin(context.tokens.first_codes[marks], _NOT_STOPS))
    every_line = np.ones(len(breaks), bool)
    if not unmarked.any() or stops <= _NO_STOPS * len(breaks):
        return every_line

    goes_on = context.start_with(breaks + 1, LOWER)
    lengths, needed = _line_lengths(context.tokens, breaks)
    width = np.quantile(lengths, 0.9)
    if width <= _MAX_WIDTH and np.mean(needed[unmarked] >= _FULL_LINE * width) >= 0.6:
        return (needed < _SHORT_LINE * width) & ~(unmarked & goes_on)

    # The lines are ragged, so someone chose where each one ends.
    if stops < _FEW_STOPS * len(breaks) or (unmarked.mean() > 0.1 and not context.uses_capitals):
        return every_line
    return ~(unmarked & goes_on)


def _line_lengths(tokens: Tokens, breaks: Ints) -> tuple[Ints, Ints]:
    """Each line's length, and its length if the next word had stayed on it."""
    starts, ends = tokens.spans.T
    firsts = np.append(0, np.flatnonzero(tokens.gaps[:-1] >= LINE_BREAK) + 1)
    lengths = ends[breaks] - starts[firsts[np.searchsorted(firsts, breaks, side="right") - 1]]
    spaced = np.append(np.flatnonzero(tokens.gaps[:-1]), len(starts) - 1)
    next_word = ends[spaced[np.searchsorted(spaced, breaks + 1)]] - starts[breaks + 1]
    return lengths, lengths + 1 + np.minimum(next_word, 20)
