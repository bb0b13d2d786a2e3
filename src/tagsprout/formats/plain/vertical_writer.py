"""Tagged text as a vertical file, for the Corpus Workbench, Sketch Engine and their like.

Each token has a line: the word, its tag, and its lemma and gloss if the texts have any.
"""

from collections.abc import Iterator, Mapping
from html import escape

import numpy as np

from tagsprout.core.document import Document
from tagsprout.core.labels import Tagging
from tagsprout.formats.citations import Citations, Layout, file_name, one_line
from tagsprout.formats.pieces import Piece, TokenNotes, pieces, writer_of

_AFTER = ("\n", "\n<g/>\n", "\n</s>\n")


def vertical_bytes(document: Document, tagging: Tagging | None, layout: Layout) -> Iterator[bytes]:
    """With no `tagging`, the tags are the document's own."""
    citations = Citations(document, layout)
    glossed = layout.glossed() or bool(document.lemmas or document.glosses)
    glossed |= tagging is not None and "lemma" in tagging.columns
    for piece in pieces(document, tagging):
        yield _lines(piece, citations, glossed)
    is_open = layout.passage > 1 or len(document.corpus) > 0
    if layout.ends and is_open:
        yield b"</doc>\n"
    elif not layout.ends and not is_open:
        yield _doc(citations, 0).encode(errors="replace")


write_vertical = writer_of(vertical_bytes)


def _lines(piece: Piece, citations: Citations, glossed: bool) -> bytes:
    strings = ["", *_openings(piece, citations)]
    openings = np.zeros(len(piece.spans), np.int32)
    openings[piece.offsets[:-1]] = np.arange(1, len(strings))
    names = piece.tag_names

    def columns(key: int, notes: TokenNotes) -> str:
        cells = [names[key // 3], *([notes.lemma, notes.gloss] if glossed else [])]
        return "".join(f"\t{_text(one_line(cell)) or '_'}" for cell in cells) + _AFTER[key % 3]

    after = (~piece.space_after).astype(np.int32)
    after[piece.offsets[1:] - 1] = 2
    keys = 3 * (piece.tagging.tags + 1) + after
    rest = piece.spell_with_notes(keys, columns, strings)
    return piece.spliced(strings, openings, [rest], "<>&", _text)


def _openings(piece: Piece, citations: Citations) -> list[str]:
    said, sentences = piece.document.annotations, piece.sentences
    if not said.describes_sentences:
        opening = f'<s id="{citations.prefix(citations.texts.get(0))}'
        lines = [f'{opening}{number + 1}">\n' for number in sentences]
    else:
        lines = [_sentence(citations, sentence) for sentence in sentences]
    for first in citations.texts:
        if first in sentences:
            lines[first - sentences.start] = _doc(citations, first) + lines[first - sentences.start]
    return lines


def _doc(citations: Citations, first: int) -> str:
    text = citations.texts[first]
    closing = "</doc>\n" if first or citations.layout.passage > 1 else ""
    named = {"id": text.id, "title": text.title, "file": file_name(citations.document)}
    return closing + _element("doc", named)


def _sentence(citations: Citations, sentence: int) -> str:
    said = citations.document.annotations
    start, end = said.times.get(sentence, ("", ""))
    attributes = {
        "id": citations.ids[sentence],
        "reference": said.references.get(sentence, ""),
        "speaker": said.speakers.get(sentence, ""),
        "start_ms": str(start),
        "end_ms": str(end),
    }
    for number, translation in enumerate(said.translations.get(sentence, ()), 1):
        suffix = f"_{number}" if number > 1 else ""
        attributes[f"translation{suffix}"] = translation.text
        attributes[f"translation_language{suffix}"] = translation.language
    return _element("s", attributes)


def _element(name: str, attributes: Mapping[str, str]) -> str:
    values = {key: _text(one_line(text)).replace('"', "&quot;") for key, text in attributes.items()}
    pairs = "".join(f' {key}="{value}"' for key, value in values.items() if value)
    return f"<{name}{pairs}>\n"


def _text(text: str) -> str:
    return escape(text, quote=False)
