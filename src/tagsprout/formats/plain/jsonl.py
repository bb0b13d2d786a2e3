"""JSON Lines: one object for each sentence, with its tokens and their tags."""

import json
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, BinaryIO

from tagsprout.core.document import Document
from tagsprout.core.labels import Source, Tagging
from tagsprout.formats.pieces import with_taggings


def write_jsonl(stream: BinaryIO, documents: Sequence[Document], tagging: Tagging) -> None:
    for document, tags in with_taggings(documents, tagging):
        for sentence, (first, last) in enumerate(pairwise(document.corpus.offsets.tolist())):
            fields = {
                "document": document.name,
                "sentence": sentence + 1,
                "text": document.sentence_text(sentence),
                "tokens": list(_tokens(document, tags, range(first, last))),
            }
            if sentence in document.translations:
                fields["translation"] = document.translations[sentence][0].text
            stream.write(f"{json.dumps(fields, ensure_ascii=False)}\n".encode(errors="replace"))


def _tokens(document: Document, tagging: Tagging, tokens: range) -> Iterator[dict[str, Any]]:
    """`start` and `end` count the characters of the sentence's `text`."""
    forms, places = document.forms(tokens.start, tokens.stop), _places(document, tokens)
    for token, form, (start, end) in zip(tokens, forms, places, strict=True):
        fields = {
            "form": form,
            "tag": tagging.tagset.names[tagging.tags[token]],
            "start": start,
            "end": end,
        }
        if tagging.sources is not None:
            fields["source"] = Source(tagging.sources[token]).label
        if tagging.confidence is not None:
            fields["confidence"] = round(float(tagging.confidence[token]), 2)
        if token in document.glosses:
            fields["gloss"] = document.glosses[token]
        yield fields


def _places(document: Document, tokens: range) -> Iterator[tuple[int, int]]:
    """Each word of a multiword token has the place of the whole."""
    at, (spans, offsets) = 0, document.written
    for token in range(*offsets.searchsorted([tokens.start, tokens.stop])):
        length = int(spans[token, 1] - spans[token, 0])
        yield from [(at, at + length)] * int(offsets[token + 1] - offsets[token])
        at += length + bool(document.space_after[offsets[token + 1] - 1])
