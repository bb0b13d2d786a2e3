"""Tagged documents, a bounded piece at a time, so that writing needs little memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.document import Document
from tagsprout.core.labels import Tagging

_PIECE_TOKENS = 100_000


@dataclass(frozen=True, eq=False)
class Piece:
    """Whole sentences of one document. Spans and offsets count from the start of the piece."""

    format: str
    text: str
    spans: Ints
    offsets: Ints
    space_after: Bools
    tagging: Tagging
    first_sentence: int  # Its place in the document.

    @property
    def tag_names(self) -> list[str]:
        """The names to write, by tag id plus one."""
        return ["_", *self.tagging.tagset.names]

    @property
    def tag_keys(self) -> Ints:
        """Twice the place of each token's tag in `tag_names`, plus one where a sentence ends."""
        keys = (self.tagging.tags.astype(np.int32) + 1) * 2
        keys[self.offsets[1:] - 1] += 1
        return keys


def with_taggings(
    documents: Sequence[Document], tagging: Tagging
) -> Iterator[tuple[Document, Tagging]]:
    """Each document with its share of a tagging of them all."""
    edges = np.cumsum([0, *(len(document.corpus) for document in documents)]).tolist()
    if edges[-1] != len(tagging.tags):
        raise ValueError("The tagging is not of these documents.")
    for document, (start, end) in zip(documents, pairwise(edges), strict=True):
        yield document, _part(tagging, slice(start, end))


def pieces(document: Document, tagging: Tagging) -> Iterator[Piece]:
    """Pieces whose texts make up the document's. Those of CoNLL-U are whole lines."""
    offsets, spans, text = document.corpus.offsets, document.spans, document.text
    firsts = np.unique(np.searchsorted(offsets, np.arange(0, len(spans), _PIECE_TOKENS)))
    edges = [*firsts[firsts < len(offsets) - 1].tolist(), len(offsets) - 1]
    cuts = [int(spans[offsets[sentence], 0]) for sentence in edges[1:-1]]
    if document.format == "conllu":
        cuts = [text.rfind("\n", 0, cut) + 1 for cut in cuts]
    stretches = pairwise([0, *cuts, len(text)])
    for (first, last), (start, end) in zip(pairwise(edges), stretches, strict=False):
        tokens = slice(offsets[first], offsets[last])
        yield Piece(
            document.format,
            text[start:end],
            spans[tokens] - start,
            offsets[first : last + 1] - offsets[first],
            document.space_after[tokens],
            _part(tagging, tokens),
            first,
        )


def _part(tagging: Tagging, tokens: slice) -> Tagging:
    confidence = None if tagging.confidence is None else tagging.confidence[tokens]
    sources = None if tagging.sources is None else tagging.sources[tokens]
    return replace(tagging, tags=tagging.tags[tokens], confidence=confidence, sources=sources)
