"""One tokenised sentence a line."""

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.characters import BLANK, INVISIBLE, NEWLINE, SPACE, character_flags, code_points
from tagsprout.core.document import Document, Passage
from tagsprout.core.kernels import kernel
from tagsprout.core.spans import corpus_of


def read_tokens(passage: Passage) -> Document:
    codes = code_points(passage.text)
    spans, offsets = split_lines(passage, codes)
    return Document(passage.name, "tokens", passage.text, corpus_of(codes, spans, offsets), spans)


def split_lines(passage: Passage, codes: Ints) -> tuple[Ints, Ints]:
    """The spans between blanks, and the offsets of the lines that have any."""
    spans = np.empty((len(codes) // 2 + 1, 2), np.int32)
    offsets = np.empty(len(spans) + 1, np.int64)
    tokens, lines = _split_lines(codes, character_flags(codes), spans, offsets)
    passage.refuse_long_tokens(spans[:tokens])
    return spans[:tokens].copy(), offsets[: lines + 1]


@kernel
def _split_lines(codes: Ints, table: Ints, spans: Ints, offsets: Ints) -> tuple[int, int]:
    """A narrow no-break space or an invisible character belongs to a token only inside it."""
    tokens = lines = 0
    in_token = in_line = False
    for position in range(len(codes)):
        flags = table[codes[position]]
        if flags & BLANK:
            in_token = False
            in_line = in_line and not flags & NEWLINE
        elif not flags & (SPACE | INVISIBLE):
            if not in_line:
                offsets[lines] = tokens
                lines += 1
            if not in_token:
                spans[tokens, 0] = position
                tokens += 1
            spans[tokens - 1, 1] = position + 1
            in_token = in_line = True
    offsets[lines] = tokens
    return tokens, lines
