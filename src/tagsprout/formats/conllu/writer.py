"""Writes tags into the CoNLL-U that was read, or makes new rows for any other document."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.characters import DIVIDERS, code_points
from tagsprout.core.document import Document
from tagsprout.core.labels import Source, Tagging
from tagsprout.core.settings import TagColumn
from tagsprout.core.spans import intern_spans
from tagsprout.core.tagset import UNTAGGED
from tagsprout.formats.cells import Lines
from tagsprout.formats.conllu.reader import CONFIDENCE, MISC, SOURCE, TAG_COLUMNS
from tagsprout.formats.pieces import Piece, pieces, spell, splice, with_taggings

_PERCENTS = 102  # 0 to 100, and one for no confidence.
_HEADER_ROWS = 3
_RANGE_ENDS = tuple("\t_" * 7 + f"\t{misc}\n" for misc in ("SpaceAfter=No", "_"))
_SENTENCE = re.compile(rb"(?m)^((?:#.*\n|[^#0-9\n].*\n|\n)*+)((?:[0-9].*\n)+|\Z)")


@dataclass(frozen=True)
class Layout:
    details: bool = False
    column: TagColumn = "upos"
    number: int = 1  # New sentences are numbered `number-1`, `number-2`, ...
    title: str | None = None  # For `# newdoc id`.


def write_conllu(
    stream: BinaryIO,
    documents: Sequence[Document],
    tagging: Tagging,
    details: bool = False,
    column: TagColumn = "upos",
) -> None:
    """`tagging` covers the documents' tokens in order. `details` adds to MISC."""
    for number, (document, tags) in enumerate(with_taggings(documents, tagging), 1):
        layout = Layout(details, column, number, document.name if len(documents) > 1 else None)
        stream.writelines(conllu_bytes(document, tags, layout))


def conllu_bytes(document: Document, tagging: Tagging, layout: Layout) -> Iterator[bytes]:
    if document.format != "conllu":
        yield from (_new_rows(piece, layout) for piece in pieces(document, tagging))
    elif len(document.corpus):
        yield from (_retagged(piece, layout) for piece in pieces(document, tagging))
    else:
        yield document.text.encode()


def ranked_bytes(
    document: Document, ranks: Sequence[Tagging], probabilities: Floats, layout: Layout
) -> Iterator[bytes]:
    """Each sentence once for each of its tag sequences, best first."""
    versions = [_SENTENCE.findall(b"".join(conllu_bytes(document, tags, layout))) for tags in ranks]
    for sentence, first in enumerate(document.corpus.offsets[:-1].tolist()):
        for rank, tagging in enumerate(ranks):
            if tagging.tags[first] == UNTAGGED:  # This sentence has no more sequences.
                break
            comments, rows = versions[rank][sentence]
            for comment in re.findall(rb"(?m)^#.*", comments):
                if rank and comment.startswith(b"# sent_id"):
                    yield b"%s-r%d\n" % (comment, rank + 1)
                elif not rank or not comment.startswith((b"# newdoc", b"# newpar")):
                    yield comment + b"\n"
            chance = probabilities[rank, sentence]
            yield b"# rank = %d\n# probability = %.4g\n%s\n" % (rank + 1, chance, rows)


def _retagged(piece: Piece, layout: Layout) -> bytes:
    """Copies everything but the words' tag cells, and their MISC cells if there are details."""
    codes = code_points(piece.text)
    lines = Lines.of(codes)
    words = np.searchsorted(lines.spans[:, 0], piece.spans[:, 0], side="right") - 1
    strings = [*piece.tag_names, ""]
    cells, ids = [lines.cells(words, TAG_COLUMNS[layout.column])], [piece.tagging.tags + 1]
    if layout.details:
        misc = lines.cells(words, MISC)
        spellings, misc_ids = intern_spans(codes, misc)
        cells += [misc, misc[:, [1, 1]]]
        ids.append(spell(misc_ids, lambda key: _before_details(spellings.typed[key]), strings))
        ids.append(spell(_detail_keys(piece.tagging), lambda key: "|".join(_details(key)), strings))
    kept = np.concatenate([[0], np.hstack(cells).ravel(), [len(codes)]]).reshape(-1, 2)
    return splice(codes, kept, strings, np.append(np.column_stack(ids), len(piece.tag_names)))


def _before_details(misc: str) -> str:
    """What a MISC cell says, but for the details of an earlier run."""
    parts = [] if misc.strip() == "_" else misc.strip().split("|")
    return "".join(f"{part}|" for part in parts if not part.startswith((SOURCE, CONFIDENCE)))


def _detail_keys(tagging: Tagging) -> Ints:
    keys = np.ones(len(tagging.tags), np.int32)
    if tagging.sources is not None:
        keys += tagging.sources.astype(np.int32) * _PERCENTS
    if tagging.confidence is not None:
        keys += 1 + np.rint(tagging.confidence.clip(0, 1) * 100).astype(np.int32)
    return keys


def _details(key: int) -> list[str]:
    if key == 0:
        return []
    source, percent = divmod(key - 1, _PERCENTS)
    confidence = [f"{CONFIDENCE}{(percent - 1) / 100:.2f}"] if percent else []
    return [f"{SOURCE}{Source(source).label}", *confidence]


def _new_rows(piece: Piece, layout: Layout) -> bytes:
    """A sentence is spliced from its header, its tokens for `# text`, then each token's ID and
    its row. A multiword token's range and row come before its first word's."""
    codes = code_points(piece.text)
    lengths, sentences = np.diff(piece.offsets), np.arange(len(piece.offsets) - 1)
    place = np.arange(len(piece.spans)) - np.repeat(piece.offsets[:-1], lengths)
    firsts, ends = piece.multiwords.words.T
    ranges = 2 * np.cumsum(np.bincount(firsts + 1, minlength=len(place) + 1))  # Their rows so far.
    header = 3 * piece.offsets[:-1] + _HEADER_ROWS * sentences + ranges[piece.offsets[:-1]]
    in_text = np.repeat(header + _HEADER_ROWS, lengths) + place
    in_table = (
        in_text + np.repeat(lengths - ranges[piece.offsets[:-1]], lengths) + place + ranges[1:]
    )

    strings = ["", " ", "\n", f"# sent_id = {layout.number}-"]
    spans = np.zeros((3 * len(place) + _HEADER_ROWS * len(sentences) + ranges[-1], 2), np.int32)
    ids = np.empty(len(spans), np.int32)
    hundreds, units = np.divmod(sentences + piece.first_sentence + 1, 100)
    ids[header] = 3
    ids[header + 1] = spell(hundreds, lambda key: str(key or ""), strings)
    ids[header + 2] = spell(units + 100 * (hundreds > 0), _last_digits, strings)
    spans[in_text], ids[in_text] = _running_text(piece, codes)
    ids[in_table] = spell(place, lambda key: f"{key + 1}\t", strings)
    spans[in_table + 1], ids[in_table + 1] = piece.spans, _other_columns(piece, layout, strings)
    if len(firsts):
        at, width = in_table[firsts], int((ends - firsts).max())
        keys = place[firsts] * width + ends - firsts - 1
        ids[at - 2] = spell(keys, lambda key: _range(*divmod(key, width)), strings)
        spans[at - 1] = piece.multiwords.spans
        ids[at - 1] = spell(1 * piece.space_after[ends - 1], _RANGE_ENDS.__getitem__, strings)

    rows = splice(codes, spans, strings, ids)
    if layout.title is not None and piece.first_sentence == 0:
        title = " ".join(re.split(r"[/\\]", layout.title)[-1].split())
        rows = (
            unicodedata.normalize("NFC", f"# newdoc id = {title}\n").encode(errors="replace") + rows
        )
    if unicodedata.is_normalized("NFC", piece.text):
        return rows
    return unicodedata.normalize("NFC", rows.decode()).encode()  # The format requires it.


def _range(place: int, more: int) -> str:
    return f"{place + 1}-{place + 1 + more}\t"


def _last_digits(key: int) -> str:
    return f"{key if key < 100 else str(key)[1:]}\n# text = "


def _running_text(piece: Piece, codes: Ints) -> tuple[Ints, Ints]:
    """Each token with its word divider, if it has one, then 0, 1 or 2: nothing, a space or the
    end of the line."""
    spans, after = piece.written, piece.space_after.astype(np.int32)
    if any(divider in piece.text for divider in DIVIDERS):
        following = np.append(codes, 0)[spans[:, 1]]
        gaps = np.append(spans[1:, 0], len(codes)) - spans[:, 1]
        divided = np.isin(following, code_points(DIVIDERS)) & (gaps > 0)
        spans = spans + np.outer(divided, [0, 1])
        after[divided & (gaps == 1)] = 0
    after[piece.offsets[1:] - 1] = 2
    return spans, after


def _other_columns(piece: Piece, layout: Layout, strings: list[str]) -> Ints:
    tagset = piece.tagging.tagset
    if layout.column == "upos":
        cells = [f"{name}\t_" for name in piece.tag_names]
    else:
        cells = ["_\t_", *(f"{tag.upos or '_'}\t{tag.name}" for tag in tagset.tags)]

    def columns(key: int) -> str:
        details, rest = divmod(key, 4 * len(cells))
        misc = "|".join(["SpaceAfter=No"] * (rest & 1) + _details(details)) or "_"
        return f"\t_\t{cells[rest >> 2]}\t_\t_\t_\t_\t{misc}\n" + "\n" * (rest >> 1 & 1)

    keys = 2 * piece.tag_keys + ~(piece.space_after | piece.multiwords.covered(len(piece.spans)))
    if layout.details:
        keys += 4 * len(cells) * _detail_keys(piece.tagging)
    return spell(keys, columns, strings)
