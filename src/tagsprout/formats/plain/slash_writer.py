"""Tagged text as word/TAG, one sentence a line."""

from collections.abc import Iterator

import numpy as np

from tagsprout.core.characters import BLANK, character_flags, code_points, text_of
from tagsprout.core.document import Document
from tagsprout.core.labels import Tagging
from tagsprout.formats.citations import Layout
from tagsprout.formats.pieces import Piece, pieces, splice, writer_of


def slash_bytes(document: Document, tagging: Tagging | None, layout: Layout) -> Iterator[bytes]:
    return map(_lines, pieces(document, tagging))


write_slash = writer_of(slash_bytes)


def _lines(piece: Piece) -> bytes:
    # The format has no escapes, so a space becomes `_`, and a slash in a tag its look-alike.
    names = ["_".join(name.replace("/", "∕").split()) for name in piece.tag_names]
    strings = [f"/{name}{end}" for name in names for end in " \n"]
    codes = code_points(piece.text)
    codes = np.where((character_flags(codes) & BLANK > 0)[codes], np.uint32(ord("_")), codes)
    return splice(text_of(codes), piece.spans, strings, piece.tag_keys)
