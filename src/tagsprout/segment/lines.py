"""Which line breaks end a sentence: all of a transcript's, and few of wrapped prose's."""

import numpy as np

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.characters import ENDS_SENTENCE, LOWER, code_points
from tagsprout.segment.context import Context
from tagsprout.segment.scanner import LINE_BREAK
from tagsprout.segment.words import Tokens

# Full stops for each line break, below which the text is taken to have none, or few.
_NO_STOPS, _FEW_STOPS = 0.03, 0.25
_FULL_LINE, _SHORT_LINE = 0.8, 0.6  # Shares of the width.
_MAX_WIDTH = 200
_NOT_STOPS = code_points("!?…؟！？")  # Transcripts have these too.


def ending_lines(context: Context, ends: Bools) -> Ints:
    """The last tokens of lines that end a sentence, besides the `ends` that are known."""
    tokens, setting = context.tokens, context.orthography.line_breaks
    lasts = np.flatnonzero(tokens.gaps[:-1] >= LINE_BREAK)
    single = tokens.gaps[lasts] == LINE_BREAK
    in_doubt = single & ~ends[lasts]
    doubtful = lasts[in_doubt]
    marks = np.flatnonzero(context.initials & ENDS_SENTENCE)
    stops = np.count_nonzero(~np.isin(tokens.first_codes[marks], _NOT_STOPS))
    if setting == "wrap" or not len(doubtful):
        return doubtful[:0]
    if setting == "end" or stops <= _NO_STOPS * single.sum():
        return doubtful

    goes_on = context.start_with(doubtful + 1, LOWER)
    lengths = tokens.spans[lasts, 1] - tokens.spans[np.append(0, lasts[:-1] + 1), 0]
    width = np.quantile(lengths[single], 0.9)
    needed = (lengths + 1 + _next_word_lengths(tokens, lasts))[in_doubt]
    if width <= _MAX_WIDTH and np.mean(needed >= _FULL_LINE * width) >= 0.5:
        return doubtful[(needed < _SHORT_LINE * width) & ~goes_on]

    # The lines are ragged, so someone chose where each one ends.
    unmarked = len(doubtful) / single.sum()
    if stops < _FEW_STOPS * single.sum() or (unmarked > 0.1 and not context.uses_capitals):
        return doubtful
    return doubtful[~goes_on]


def _next_word_lengths(tokens: Tokens, lasts: Ints) -> Ints:
    """The length of the next line's first word with its punctuation, up to a long word's."""
    spaced = np.append(np.flatnonzero(tokens.gaps[:-1]), len(tokens.gaps) - 1)
    word_lasts = spaced[np.searchsorted(spaced, lasts + 1)]
    return np.minimum(tokens.spans[word_lasts, 1] - tokens.spans[lasts + 1, 0], 20)
