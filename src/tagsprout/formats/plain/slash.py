"""word/TAG, one sentence a line. The tag follows the last slash, and `_` is no tag."""

from collections.abc import Sequence
from typing import BinaryIO

import numpy as np

from tagsprout.core.characters import BLANK, INVISIBLE, character_flags, code_points
from tagsprout.core.document import Document, Passage
from tagsprout.core.labels import Tagging
from tagsprout.core.spans import corpus_of
from tagsprout.formats.cells import trim, with_tag_cells
from tagsprout.formats.pieces import Piece, pieces, splice, with_taggings
from tagsprout.formats.plain.tokens import split_lines


def read_slash(passage: Passage) -> Document:
    codes = code_points(passage.text)
    pairs, offsets = split_lines(passage, codes)
    starts, ends = pairs.T
    slashes = np.append(-1, np.flatnonzero(codes == ord("/")))
    slash = slashes[np.searchsorted(slashes, ends) - 1]
    for start, end in pairs[(slash <= starts) | (slash == ends - 1)][:1]:
        raise passage.error(
            start,
            f"The token {passage.text[start:end][:60]!r} is not a word, a slash and a tag.",
            "Write word/TAG, or word/_ for a word with no tag.",
        )
    invisible = character_flags(codes) & INVISIBLE > 0
    spans = trim(codes, np.column_stack([starts, slash]), invisible)
    cells = trim(codes, np.column_stack([slash + 1, ends]), invisible)
    corpus = with_tag_cells(corpus_of(codes, spans, offsets), codes, cells, passage)
    return Document(passage.name, "slash", passage.text, corpus, spans)


def write_slash(stream: BinaryIO, documents: Sequence[Document], tagging: Tagging) -> None:
    for document, tags in with_taggings(documents, tagging):
        stream.writelines(map(_lines, pieces(document, tags)))


def _lines(piece: Piece) -> bytes:
    # The format has no escapes, so a space becomes `_`, and a slash in a tag its look-alike.
    names = ["_".join(name.replace("/", "∕").split()) for name in piece.tag_names]
    strings = [f"/{name}{end}" for name in names for end in " \n"]
    codes = code_points(piece.text)
    codes = np.where((character_flags(codes) & BLANK > 0)[codes], np.uint32(ord("_")), codes)
    codes.flags.writeable = False  # The kernel is compiled for text that is read-only.
    return splice(codes, piece.spans, strings, piece.tag_keys)
