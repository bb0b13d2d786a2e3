"""Tagged text as word/TAG, one sentence a line."""

from collections.abc import Sequence
from typing import BinaryIO

import numpy as np

from tagsprout.core.characters import BLANK, character_flags, code_points
from tagsprout.core.document import Document
from tagsprout.core.labels import Tagging
from tagsprout.formats.pieces import Piece, pieces, splice, with_taggings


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
