"""word/TAG or word_TAG, one sentence a line. The last such mark counts, and `_` is no tag."""

import re
from dataclasses import replace

import numpy as np

from tagsprout.core.characters import INVISIBLE, character_flags, code_points
from tagsprout.core.document import Document, Passage
from tagsprout.core.spans import corpus_of
from tagsprout.formats.cells import trim, with_tag_cells
from tagsprout.formats.plain.tokens import split_lines


def read_slash(passage: Passage) -> Document:
    """A slash inside a word may be escaped, as the Penn Treebank has it: `3\\/4/CD`."""
    if "\\/" in passage.text:
        passage = replace(passage, text=re.sub(r"\\(?=/\S*?/)", "", passage.text))
    return _read_pairs(passage, "/")


def read_underscored(passage: Passage) -> Document:
    return _read_pairs(passage, "_")


def _read_pairs(passage: Passage, mark: str) -> Document:
    codes = code_points(passage.text)
    pairs, offsets = split_lines(passage, codes)
    starts, ends = pairs.T
    slashes = np.append(-1, np.flatnonzero(codes == ord(mark)))
    slash = slashes[np.searchsorted(slashes, ends) - 1]
    for start, end in pairs[(slash <= starts) | (slash == ends - 1)][:1]:
        raise passage.error(
            start,
            f"The token {passage.text[start:end][:60]!r} is not a word, {mark} and a tag.",
            "Write word/TAG, or word/_ for a word with no tag."
            if mark == "/"
            else "Write word_TAG.",
        )
    invisible = character_flags(codes) & INVISIBLE > 0
    spans = trim(codes, np.column_stack([starts, slash]), invisible)
    cells = trim(codes, np.column_stack([slash + 1, ends]), invisible)
    corpus = with_tag_cells(corpus_of(codes, spans, offsets), codes, cells, passage)
    return Document(passage.name, passage.format, passage.text, corpus, spans)
