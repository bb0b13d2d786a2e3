"""Tagged documents, a bounded piece at a time, so that writing needs little memory.

The compiled core of the writers splices short strings between stretches of a text.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from tagsprout.core.arrays import Bools, Bytes, Ints
from tagsprout.core.document import Document, Multiwords
from tagsprout.core.kernels import kernel
from tagsprout.core.labels import Tagging
from tagsprout.core.vocabulary import Vocabulary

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
    multiwords: Multiwords
    # Where each token is written. A word of a multiword token is spelled at the end of the text.
    written: Ints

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
        multiwords = document.multiwords.within(offsets[first], offsets[last], start)
        piece = Piece(
            document.format,
            text[start:end],
            written := spans[tokens] - start,
            offsets[first : last + 1] - offsets[first],
            document.space_after[tokens],
            _part(tagging, tokens),
            first,
            multiwords,
            written,
        )
        if len(multiwords.words) and document.format != "conllu":
            piece = _with_words(piece, document.corpus.vocabulary, document.corpus.word_ids[tokens])
        yield piece


def _with_words(piece: Piece, vocabulary: Vocabulary, word_ids: Ints) -> Piece:
    """With the words of its multiword tokens spelled out after its text."""
    inside, words = piece.multiwords.covered(len(word_ids)), [piece.text]
    ids = spell(word_ids[inside], vocabulary.words.__getitem__, words)
    ends = np.cumsum(np.fromiter(map(len, words), np.int64) + 1)
    spans = piece.spans.copy()
    spans[inside] = np.column_stack([ends[ids - 1], ends[ids] - 1])
    return replace(piece, text=" ".join(words), spans=spans)


def _part(tagging: Tagging, tokens: slice) -> Tagging:
    confidence = None if tagging.confidence is None else tagging.confidence[tokens]
    sources = None if tagging.sources is None else tagging.sources[tokens]
    return replace(tagging, tags=tagging.tags[tokens], confidence=confidence, sources=sources)


def spell(keys: Ints, spelling: Callable[[int], str], strings: list[str]) -> Ints:
    """Add a string for each distinct key to `strings`, and say where each key's string is."""
    used = np.bincount(keys) > 0
    places = np.cumsum(used, dtype=np.int32) + (len(strings) - 1)
    strings.extend(spelling(key) for key in np.flatnonzero(used).tolist())
    return places[keys]


def splice(codes: Ints, spans: Ints, strings: Sequence[str], ids: Ints) -> bytes:
    """UTF-8 for each span of `codes` in turn, followed by the string with its id."""
    data = np.frombuffer("\0".join(["", *strings, ""]).encode(), np.uint8)
    edges = np.flatnonzero(data == 0)
    spans, ids = np.ascontiguousarray(spans, np.int32), np.ascontiguousarray(ids, np.int32)
    size = 4 * int((spans[:, 1] - spans[:, 0]).sum()) + int(np.diff(edges)[ids].sum())
    output = np.empty(size, np.uint8)
    return output[: _splice(codes, spans, data, edges, ids, output)].tobytes()


@kernel
def _splice(codes: Ints, spans: Ints, data: Bytes, edges: Ints, ids: Ints, output: Bytes) -> int:
    at = 0
    for row in range(len(ids)):
        for position in range(spans[row, 0], spans[row, 1]):
            code = codes[position]
            if code < 0x80:
                output[at] = code
                at += 1
            else:
                size = 2 if code < 0x800 else 3 if code < 0x10000 else 4
                output[at] = (0xF00 >> size) & 0xFF | code >> (6 * size - 6)
                for step in range(1, size):
                    output[at + step] = 0x80 | (code >> (6 * (size - 1 - step))) & 0x3F
                at += size
        for position in range(edges[ids[row]] + 1, edges[ids[row] + 1]):
            output[at] = data[position]
            at += 1
    return at
