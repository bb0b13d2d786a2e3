"""Tagged documents, a bounded piece at a time, so that writing needs little memory.

The compiled core of the writers splices short strings between stretches of a text.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import accumulate, pairwise
from typing import Any, BinaryIO, NamedTuple, Protocol

import numpy as np

from tagsprout.core.annotations import Morpheme
from tagsprout.core.arrays import Bools, Bytes, Ints
from tagsprout.core.characters import code_points
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Amendments, Document, Multiwords
from tagsprout.core.kernels import kernel
from tagsprout.core.labels import BLANK, Column, Source, Tagging
from tagsprout.core.settings import TagColumn
from tagsprout.core.vocabulary import Vocabulary
from tagsprout.formats.citations import Layout, UniqueNames, file_label
from tagsprout.sequence.simd import BLOCK, copy_block

_PIECE_TOKENS = 60_000  # Few enough for their arrays to stay in the cache.
_USUAL_GROWTH = 10  # An output that is more times the size of its text is put together twice.
_PERCENTS = 102  # 0 to 100, and one for no confidence.


class TokenNotes(NamedTuple):
    """What a token's own file says of it, and what a model adds to its tag."""

    category: str = ""
    lemma: str = ""
    gloss: str = ""
    morphemes: tuple[Morpheme, ...] = ()
    xpos: str = ""
    feats: str = ""
    standard: str = ""  # The word that a person says it is a variant of.
    note: str = ""


@dataclass(frozen=True, eq=False)
class Piece:
    """Whole sentences of one document. Spans and offsets count from the start of the piece."""

    document: Document
    start: int  # Where its text starts in the document's.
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
    def sentences(self) -> range:
        """Their places in the document."""
        return range(self.first_sentence, self.first_sentence + len(self.offsets) - 1)

    @property
    def tokens(self) -> slice:
        return slice(*self.document.corpus.offsets[[self.sentences.start, self.sentences.stop]])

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

    @cached_property
    def _notes(self) -> tuple[list[TokenNotes], Ints]:
        """The distinct notes, and which of them each token has."""
        corpus, said = self.document.corpus, self.document.annotations
        categories, own = ["", *corpus.tagset.names], corpus.tags[self.tokens] + 1
        amended = self.document.amendments or Amendments()
        by_token = said.lemmas, said.glosses, said.morphemes, amended.standards, amended.notes
        if not any(by_token):
            return [TokenNotes(name) for name in categories], own
        tokens = range(self.tokens.start, self.tokens.stop)
        columns = (map(each.get, tokens) for each in by_token)
        seen: dict[tuple[Any, ...], int] = {}
        ids = [seen.setdefault(row, len(seen)) for row in zip(own.tolist(), *columns, strict=True)]
        notes = [
            TokenNotes(
                categories[category],
                lemma or "",
                gloss or "",
                morphemes or (),
                standard=standard or "",
                note=note or "",
            )
            for category, lemma, gloss, morphemes, standard, note in seen
        ]
        return notes, np.array(ids)

    def spell_with_notes(
        self,
        keys: Ints,
        spelling: Callable[[int, TokenNotes], str],
        strings: list[str],
        without: str = "",
    ) -> Ints:
        """Like `spell`, where a token's string depends on its notes as well as its key.

        The tagging's columns go into the notes, but for the one named in `without`.
        """
        notes, ids = self._notes
        for name, (values, of_token) in self.tagging.columns.items():
            if name != without:
                both = ids.astype(np.int64) * len(values) + of_token
                both, ids = np.unique(both, return_inverse=True)
                said: list[Any] = ["" if value == BLANK else value for value in values]
                places = (divmod(number, len(values)) for number in both.tolist())
                notes = [notes[note]._replace(**{name: said[value]}) for note, value in places]
        if len(notes) == 1:
            return spell(keys, lambda key: spelling(key, notes[0]), strings)
        pairs, found = np.unique(keys.astype(np.int64) * len(notes) + ids, return_inverse=True)
        found += len(strings)
        strings += [spelling(n // len(notes), notes[n % len(notes)]) for n in pairs.tolist()]
        return found

    def spliced(
        self,
        strings: list[str],
        before: Ints,
        after: Sequence[Ints],
        special: str,
        escape: Callable[[str], str],
    ) -> bytes:
        """Each token between the strings with those ids, escaped if it has a `special` mark."""
        codes = code_points(self.text)
        spans = np.zeros((len(before), 1 + len(after), 2), np.int32)
        spans[:, 1], ids = self.spans, np.column_stack([before, *after])
        if found := [np.flatnonzero(codes == ord(mark)) for mark in special if mark in self.text]:
            marks = np.sort(np.concatenate(found)).searchsorted(self.spans)
            for token in np.flatnonzero(marks[:, 0] < marks[:, 1]).tolist():
                form = self.text[slice(*self.spans[token])]
                strings.append(strings[before[token]] + escape(form))
                spans[token, 1], ids[token, 0] = 0, len(strings) - 1
        return splice(self.text, spans.reshape(-1, 2), strings, ids.ravel())


class Writer(Protocol):
    def __call__(
        self,
        stream: BinaryIO,
        documents: Sequence[Document],
        tagging: Tagging | None,
        details: bool = False,
        column: TagColumn = "upos",
    ) -> None:
        """`tagging` covers the documents' tokens in order. With none, they are only converted.

        `details` adds to CoNLL-U's MISC, and `column` is the one that its tags go in.
        """


def writer_of(
    encode: Callable[[Document, Tagging | None, Layout], Iterator[bytes]],
    together: Callable[..., Iterator[bytes]] | None = None,
) -> Writer:
    """The writer of whole corpora, from a format's `encode` and any `encode_together`."""

    def write(
        stream: BinaryIO,
        documents: Sequence[Document],
        tagging: Tagging | None,
        details: bool = False,
        column: TagColumn = "upos",
    ) -> None:
        unique, alone = UniqueNames(), len(documents) == 1
        glossed = cache(lambda: any(each.lemmas or each.glosses for each in documents))
        labels = (unique(file_label(document.name)) for document in documents)
        layouts = [Layout(details, column, label, alone=alone, glossed=glossed) for label in labels]
        if together and tagging:
            for some, tokens in _batches(_edges(documents, tagging)):
                corpus = Corpus.join([document.corpus for document in documents[some]])
                tags = _part(tagging, tokens)
                stream.writelines(together(documents[some], corpus, tags, layouts[some]))
            return
        parts = with_taggings(documents, tagging) if tagging else [(d, None) for d in documents]
        for (document, own), layout in zip(parts, layouts, strict=True):
            stream.writelines(encode(document, own, layout))

    return write


def _batches(edges: list[int]) -> Iterator[tuple[slice, slice]]:
    """Runs of documents that fit in a piece, or else single ones, and their tokens."""
    first = 0
    while first < len(edges) - 1:
        end = max(bisect_right(edges, edges[first] + _PIECE_TOKENS) - 1, first + 1)
        yield slice(first, end), slice(edges[first], edges[end])
        first = end


def _edges(documents: Sequence[Document], tagging: Tagging) -> list[int]:
    edges = list(accumulate((len(document.corpus) for document in documents), initial=0))
    if edges[-1] != len(tagging.tags):
        raise ValueError("The tagging is not of these documents.")
    return edges


def detail_keys(tagging: Tagging) -> Ints:
    """A positive number for each token, from which `details_of` tells its details."""
    keys = np.ones(len(tagging.tags), np.int32)
    if tagging.sources is not None:
        keys += (tagging.sources.astype(np.int32) + 1) * _PERCENTS
    if tagging.confidence is not None:
        keys += 1 + np.rint(tagging.confidence.clip(0, 1) * 100).astype(np.int32)
    return keys


def details_of(key: int) -> tuple[str | None, float | None]:
    """A tag's source and its confidence, where the tagging has them."""
    source, percent = divmod(key - 1, _PERCENTS)
    return Source(source - 1).label if source else None, (percent - 1) / 100 if percent else None


def with_taggings(
    documents: Sequence[Document], tagging: Tagging
) -> Iterator[tuple[Document, Tagging]]:
    """Each document with its share of a tagging of them all."""
    for document, (start, end) in zip(documents, pairwise(_edges(documents, tagging)), strict=True):
        yield document, _part(tagging, slice(start, end))


def pieces(document: Document, tagging: Tagging | None) -> Iterator[Piece]:
    """Pieces whose texts make up the document's. Those of CoNLL-U are whole lines.

    With no `tagging`, they have the document's own tags.
    """
    tagging = tagging or Tagging(document.corpus.tagset, document.corpus.tags)
    if (amended := document.amendments) and (amended.joined or document.format == "conllu"):
        document = replace(document.plain, amendments=replace(amended, joined={}))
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
            document,
            start,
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
    columns = {name: Column(values, ids[tokens]) for name, (values, ids) in tagging.columns.items()}
    return Tagging(tagging.tagset, tagging.tags[tokens], confidence, sources, columns)


def spell(keys: Ints, spelling: Callable[[int], str], strings: list[str]) -> Ints:
    """Add a string for each distinct key to `strings`, and say where each key's string is."""
    keys = keys.astype(np.intp, copy=False)  # Counting and indexing would each convert them.
    used = np.bincount(keys) > 0
    places = np.cumsum(used, dtype=np.int32) + (len(strings) - 1)
    strings.extend(spelling(key) for key in np.flatnonzero(used).tolist())
    return places.take(keys)


def splice(text: str, spans: Ints, strings: Sequence[str], ids: Ints) -> bytes:
    """UTF-8 for each span of `text` in turn, followed by the string with its id."""
    spans, ids = np.ascontiguousarray(spans, np.int32), np.ascontiguousarray(ids, np.int32)
    return assemble(_splice, text, strings, spans, ids)


def assemble(write: Callable[..., int], text: str, strings: Sequence[str], *layout: Any) -> bytes:
    """What a kernel puts together from stretches of a text and from strings.

    It is given the UTF-8 of them all, where each character and each string starts in that, the
    output, and `layout`. It writes with `put`, and returns where it ended.
    """
    whole = "".join([text, *strings, " " * BLOCK])
    data = np.frombuffer(whole.encode(errors="replace"), np.uint8)
    places = np.empty(len(whole) + 1, np.int32)
    _place_characters(data, places)
    edges = places[np.fromiter(accumulate(map(len, strings), initial=len(text)), np.intp)]
    output = np.empty(_USUAL_GROWTH * len(data), np.uint8)
    while (size := write(data, places, edges, output, *layout)) + BLOCK > len(output):
        output = np.empty(size + BLOCK, np.uint8)
    return output[:size].tobytes()


@kernel
def _place_characters(data: Bytes, places: Ints) -> None:
    count = 0
    for at in range(len(data)):
        places[np.uint64(count)] = at  # Unsigned indices spare a test for negative ones.
        count += data[at] & 0xC0 != 0x80


@kernel
def put(output: Bytes, at: int, data: Bytes, start: int, end: int) -> int:
    """Copies `data[start:end]` in whole blocks, if there is room. Returns where it would end."""
    if at + end - start + BLOCK <= len(output):
        copy_block(output, at, data, start)
        step = BLOCK
        while step < end - start:
            copy_block(output, at + step, data, start + step)
            step += BLOCK
    return at + end - start


@kernel
def _splice(data: Bytes, places: Ints, edges: Ints, output: Bytes, spans: Ints, ids: Ints) -> int:
    at = 0
    for row in range(len(ids)):
        at = put(output, at, data, places[spans[row, 0]], places[spans[row, 1]])
        at = put(output, at, data, edges[ids[row]], edges[ids[row] + 1])
    return at
