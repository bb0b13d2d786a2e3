"""Reads back what we add to the MISC column: where a tag came from, and its confidence."""

import re
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.characters import code_points
from tagsprout.core.document import Document
from tagsprout.core.spans import intern_spans
from tagsprout.formats.cells import Lines
from tagsprout.formats.conllu.reader import MISC

SOURCE, CONFIDENCE = "TagSource=", "TagConfidence="
_DETAIL = re.compile(rf"(?<![^|])(?:{SOURCE}([^|]+)|{CONFIDENCE}([01](?:\.\d+)?))")


@lru_cache(4096)
def parse_details(misc: str) -> tuple[str, float]:
    """A cell's source as it is written, or "", and its confidence, or 1."""
    source, confidence = "", "1"
    for found in _DETAIL.finditer(misc):
        source, confidence = found[1] or source, found[2] or confidence
    return source, float(confidence)


def read_details(document: Document) -> tuple[NDArray[np.object_], Floats]:
    """`parse_details` for each token of a document in any format."""
    details = [parse_details("")]
    ids: Ints = np.zeros(len(document.corpus), np.int32)
    if document.format == "conllu" and len(ids) and re.search("Tag[SC]", document.text):
        codes = code_points(document.text)
        lines = Lines.of(codes)
        words = np.searchsorted(lines.spans[:, 0], document.spans[:, 0], side="right") - 1
        cells, ids = intern_spans(codes, lines.cells(words, MISC))
        details = [parse_details(cell) for cell in cells.typed]
    sources, confidences = zip(*details, strict=True)
    return np.array(sources, object)[ids], np.array(confidences)[ids]
