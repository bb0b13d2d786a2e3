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
    spans = np.empty((len(codes) // 2 + 2, 2), np.int32)
    offsets = np.empty(len(spans) + 1, np.int64)
    tokens, lines = _split_lines(codes, character_flags(codes), spans, offsets)
    passage.refuse_long_tokens(spans := spans[1 : tokens + 1].copy())
    return spans, offsets[: lines + 1]


@kernel
def _split_lines(codes: Ints, table: Ints, spans: Ints, offsets: Ints) -> tuple[int, int]:
    """A narrow no-break space or an invisible character belongs to a token only inside it.

    The processor cannot foresee where a word ends, so that has no branch: every character writes
    the next token's start and the last one's end. Row 0 of `spans` is for before the first.
    """
    tokens = lines = end = offsets[0] = 0
    in_token = False
    for position in range(len(codes)):
        flags = table[codes[position]]
        solid = flags & (BLANK | SPACE | INVISIBLE) == 0
        spans[np.uint64(tokens + 1), 0] = position
        tokens += solid & ~in_token
        in_token = solid | (in_token & (flags & BLANK == 0))
        end = max(end, solid * (position + 1))
        spans[np.uint64(tokens), 1] = end
        if flags & NEWLINE and tokens > offsets[lines]:
            lines += 1
            offsets[lines] = tokens
    offsets[lines + 1] = tokens
    return tokens, lines + int(tokens > offsets[lines])
