"""Tokens to sentences."""

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.characters import ENDS_SENTENCE
from tagsprout.core.settings import Orthography
from tagsprout.core.vocabulary import Vocabulary
from tagsprout.segment.lines import ending_lines
from tagsprout.segment.scanner import BLANK_LINE
from tagsprout.segment.words import Tokens


def sentence_ends(
    tokens: Tokens, vocabulary: Vocabulary, ids: Ints, orthography: Orthography
) -> Bools:
    ends = tokens.flags[tokens.spans[:, 1] - 1] & ENDS_SENTENCE > 0
    ends[ending_lines(tokens, ends, int(ends.sum()), False)] = True
    ends[-1:] = True
    return ends | (tokens.gaps == BLANK_LINE)
