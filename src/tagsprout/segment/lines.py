"""Which line breaks end a sentence: all of a transcript's, and few of wrapped prose's."""

import numpy as np

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.characters import LOWER
from tagsprout.segment.scanner import LINE_BREAK
from tagsprout.segment.words import Tokens

# Full stops for each line break, below which the text is taken to have none, or few.
_NO_STOPS, _FEW_STOPS = 0.03, 0.25
_FULL_LINE, _SHORT_LINE = 0.8, 0.6  # Shares of the width.


def ending_lines(tokens: Tokens, ends: Bools, stops: int, capitals: bool) -> Ints:
    """The last tokens of the lines that end a sentence although no mark says so.

    `ends` marks the sentence ends already found, `stops` counts the full stops among them, and
    `capitals` says whether this text starts its sentences with them.
    """
    lasts = np.flatnonzero(tokens.gaps[:-1] >= LINE_BREAK)
    single = tokens.gaps[lasts] == LINE_BREAK
    in_doubt = single & ~ends[lasts]
    doubtful = lasts[in_doubt]
    if not len(doubtful) or stops <= _NO_STOPS * single.sum():
        return doubtful

    starts, stops_at = tokens.spans.T
    lengths = stops_at[lasts] - starts[np.append(0, lasts[:-1] + 1)]
    width = np.quantile(lengths[single], 0.95)
    with_next_word = (lengths + 1 + _next_word_lengths(tokens, lasts))[in_doubt]
    goes_on = tokens.flags[starts[doubtful + 1]] & LOWER > 0
    if np.mean(with_next_word >= _FULL_LINE * width) >= 0.5:
        return doubtful[(with_next_word < _SHORT_LINE * width) & ~(goes_on)]
    if stops < _FEW_STOPS * single.sum():
        return doubtful
    line_by_line = 0.1 < len(doubtful) / single.sum() < 0.5
    return doubtful if line_by_line and not capitals else doubtful[~goes_on]


def _next_word_lengths(tokens: Tokens, lasts: Ints) -> Ints:
    """The length of the next line's first word, with its punctuation."""
    spaced = np.append(np.flatnonzero(tokens.gaps[:-1]), len(tokens.gaps) - 1)
    word_lasts = spaced[np.searchsorted(spaced, lasts + 1)]
    return np.minimum(tokens.spans[word_lasts, 1] - tokens.spans[lasts + 1, 0], 30)
