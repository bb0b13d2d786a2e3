"""Tagged text as a vertical file: one token a line."""

from collections.abc import Sequence
from typing import BinaryIO

from tagsprout.core.characters import code_points
from tagsprout.core.document import Document
from tagsprout.core.labels import Tagging
from tagsprout.formats.pieces import Piece, pieces, splice, with_taggings


def write_vertical(stream: BinaryIO, documents: Sequence[Document], tagging: Tagging) -> None:
    for document, tags in with_taggings(documents, tagging):
        stream.writelines(map(_lines, pieces(document, tags)))


def _lines(piece: Piece) -> bytes:
    strings = [f"\t{name}\n{end}" for name in piece.tag_names for end in ("", "</s>\n<s>\n")]
    body = splice(code_points(piece.text), piece.spans, strings, piece.tag_keys)
    return b"<s>\n" + body.removesuffix(b"<s>\n")
