"""JSON Lines: one object for each sentence, with its tokens and all that its file says of them."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.document import Document
from tagsprout.core.labels import Tagging
from tagsprout.core.tagset import UPOS
from tagsprout.formats.citations import Citations, Layout
from tagsprout.formats.pieces import (
    Piece,
    TokenNotes,
    detail_keys,
    details_of,
    pieces,
    spell,
    splice,
    writer_of,
)

_ESCAPED = "".join(map(chr, range(1, 32))) + '"\\'
_quote = json.encoder.encode_basestring
_dump = json.JSONEncoder(ensure_ascii=False).encode


def jsonl_bytes(document: Document, tagging: Tagging | None, layout: Layout) -> Iterator[bytes]:
    """With no `tagging`, the tokens have no `tag`."""
    citations = Citations(document, layout)
    titles = [text and text.title for text, sentences in citations.stretches() for _ in sentences]
    for piece in pieces(document, tagging):
        texts, starts, ends = _running_texts(piece)
        sentences = list(zip(piece.sentences, texts, strict=True))
        strings = [', {"form": "', '"']
        openings = np.zeros(len(piece.spans), np.int32)
        openings[piece.offsets[:-1]] = len(strings) + np.arange(len(sentences))
        for sentence, text in sentences:
            fields = _sentence(citations, sentence, titles[sentence], text)
            strings.append(f'{{{fields}, "tokens": [{{"form": "')
        last = np.zeros(len(piece.spans), np.int32)
        last[piece.offsets[1:] - 1] = 1
        after = [
            _tags(piece, strings) if tagging else np.ones_like(last),
            spell(starts, ', "start": {}'.format, strings),
            spell(ends, ', "end": {}'.format, strings),
            *([spell(detail_keys(piece.tagging), _details, strings)] if tagging else []),
            piece.spell_with_notes(last, _rest, strings),
        ]
        yield piece.spliced(strings, openings, after, _ESCAPED, lambda form: _quote(form)[1:-1])


write_jsonl = writer_of(jsonl_bytes)


def _sentence(citations: Citations, sentence: int, title: str | None, text: str) -> str:
    """Its members. Setting the encoder up for each object would take longer than all the rest."""
    said, passage = citations.document.annotations, citations.layout.passage
    members = f'"document": {_quote(citations.document.name)}'
    if passage > 1:
        members += f', "passage": {passage}'
    members += f', "sentence": {sentence + 1}, "id": {_quote(citations.ids[sentence])}'
    if title:
        members += f', "title": {_quote(title)}'
    if sentence in said.references:
        members += f', "reference": {_quote(said.references[sentence])}'
    if sentence in said.speakers:
        members += f', "speaker": {_quote(said.speakers[sentence])}'
    if sentence in said.times:
        members += ', "start_ms": {}, "end_ms": {}'.format(*said.times[sentence])
    members += f', "text": {_quote(text)}'
    if translations := said.translations.get(sentence):
        each = _dump([_filled(one._asdict()) for one in translations])
        members += f', "translation": {_quote(translations[0].text)}, "translations": {each}'
    return members


def _running_texts(piece: Piece) -> tuple[list[str], Ints, Ints]:
    """Each sentence's text, and where each word starts and ends in it. A word of a multiword
    token has the place of the whole."""
    spans, offsets = piece.document.written
    edges = offsets.searchsorted(piece.offsets + piece.tokens.start)
    spans, offsets = spans[edges[0] : edges[-1]], offsets[edges[0] : edges[-1] + 1]
    edges -= edges[0]
    after = piece.document.space_after[offsets[1:] - 1].astype(np.int32)
    lengths = spans[:, 1] - spans[:, 0]
    starts = np.cumsum(lengths + after) - lengths - after
    starts -= np.repeat(starts[edges[:-1]], np.diff(edges))
    after[edges[1:] - 1] = 2
    lines = splice(piece.text, spans - piece.start, ["", " ", "\n"], after)
    words = np.diff(offsets)
    return lines.decode().split("\n")[:-1], starts.repeat(words), (starts + lengths).repeat(words)


def _tags(piece: Piece, strings: list[str]) -> Ints:
    def fields(key: int) -> str:
        if not key:
            return '", "tag": null'
        tag = piece.tagging.tagset.tags[key - 1]
        return '"' + _more({"tag": tag.name, "upos": tag.name not in UPOS and tag.upos})

    return spell(piece.tagging.tags + 1, fields, strings)


def _details(key: int) -> str:
    source, confidence = details_of(key)
    sure = "" if confidence is None else f', "confidence": {confidence}'
    return _more({"source": source}) + sure


def _rest(last: int, notes: TokenNotes) -> str:
    morphemes = [_filled(each._asdict()) for each in notes.morphemes]
    return _more(notes._asdict() | {"morphemes": morphemes}) + ("}]}\n" if last else "}")


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def _more(fields: dict[str, Any]) -> str:
    """Further members of an object."""
    return f", {_dump(filled)[1:-1]}" if (filled := _filled(fields)) else ""
