"""Writes tags into the CoNLL-U that was read, or makes new rows for any other document."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.characters import DIVIDERS, code_points
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Document
from tagsprout.core.labels import Source, Tagging
from tagsprout.core.spans import intern_spans
from tagsprout.core.tagset import UNTAGGED, UPOS, Tagset
from tagsprout.formats.cells import Lines
from tagsprout.formats.citations import Citations, Layout, one_line
from tagsprout.formats.conllu.amending import with_amended_rows
from tagsprout.formats.conllu.checks import (
    check_codes,
    check_comments,
    check_opening,
    has_checks,
    with_checks,
)
from tagsprout.formats.conllu.comments import after_text, misc_of, new_document
from tagsprout.formats.conllu.reader import CONFIDENCE, MISC, OTHER_COLUMNS, SOURCE, TAG_COLUMNS
from tagsprout.formats.pieces import (
    Piece,
    TokenNotes,
    detail_keys,
    details_of,
    pieces,
    spell,
    splice,
    with_taggings,
    writer_of,
)

_Comments = tuple[Ints | int, ...]  # Each sentence's three strings before its text, and one after.
_HEADER_ROWS = 3
_RANGE_ENDS = tuple("\t_" * 7 + f"\t{misc}\n" for misc in ("SpaceAfter=No", "_"))
_SENTENCE = re.compile(rb"(?m)^((?:#.*\n|[^#0-9\n].*\n|\n)*+)((?:[0-9].*\n)+|\Z)")


def conllu_bytes(document: Document, tagging: Tagging | None, layout: Layout) -> Iterator[bytes]:
    """With no `tagging`, a document's own categories go in UPOS or XPOS, as their names suit."""
    if document.format == "conllu" and document.amendments:
        document = with_amended_rows(document)
    if document.format != "conllu":
        comments, given = partial(_comments, Citations(document, layout)), tagging is not None
        yield from (
            _new_rows(piece, layout, given, comments) for piece in pieces(document, tagging)
        )
    elif tagging and len(document.corpus):
        parts = (_retagged(piece, layout) for piece in pieces(document, tagging))
        if layout.details or has_checks(document.text):
            checks = check_comments(tagging, document.corpus.offsets, layout.column)
            yield with_checks(b"".join(parts), checks)
        else:
            yield from parts
    else:
        yield document.text.encode()


def conllu_together(
    documents: Sequence[Document], corpus: Corpus, tagging: Tagging, layouts: Sequence[Layout]
) -> Iterator[bytes]:
    """Many short documents are written as one, with each sentence cited in its own."""
    if len(documents) == 1 or any(one.format == "conllu" or one.amendments for one in documents):
        for (document, tags), layout in zip(
            with_taggings(documents, tagging), layouts, strict=True
        ):
            yield from conllu_bytes(document, tags, layout)
        return
    cited: list[str] = []
    for citations in map(Citations, documents, layouts):
        cited += _cited(citations, range(citations.document.corpus.sentence_count))

    def comments(sentences: range, strings: list[str]) -> _Comments:
        return _listed(cited[2 * sentences.start : 2 * sentences.stop], strings)

    # A word divider that opens a text must not seem to follow the last word of the one before.
    parted = [
        one if one.text[-1:] == "\n" else replace(one, text=f"{one.text}\n") for one in documents
    ]
    for piece in pieces(Document.join(parted, corpus), tagging):
        yield _new_rows(piece, layouts[0], True, comments)


write_conllu = writer_of(conllu_bytes, conllu_together)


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
            if checks := re.search(rb"(?m)^# [ux]pos_checks.*\n", comments):  # They go last.
                comments, rows = comments[: checks.start()], checks[0] + rows
            for comment in re.findall(rb"(?m)^#.*", comments):
                if rank and comment.startswith(b"# sent_id"):
                    yield b"%s-r%d\n" % (comment, rank + 1)
                elif not rank or not comment.startswith((b"# newdoc", b"# newpar")):
                    yield comment + b"\n"
            chance = probabilities[rank, sentence]
            yield b"# rank = %d\n# probability = %.4g\n%s\n" % (rank + 1, chance, rows)


def _retagged(piece: Piece, layout: Layout) -> bytes:
    """Copies everything but the cells that the tagging fills, and MISC's if there are details."""
    codes = code_points(piece.text)
    lines = Lines.of(codes)
    words = np.searchsorted(lines.spans[:, 0], piece.spans[:, 0], side="right") - 1
    strings = [*piece.tag_names, ""]
    cells, ids = [lines.cells(words, TAG_COLUMNS[layout.column])], [piece.tagging.tags + 1]
    if layout.column == "xpos" and any(tag.upos for tag in piece.tagging.tagset.tags):
        # An empty UPOS cell gets the tag's universal tag, and a full one is left alone.
        starts, ends = lines.cells(words, TAG_COLUMNS["upos"]).T
        empty = (ends - starts == 1) & (codes[starts] == ord("_"))
        cells.insert(0, np.column_stack([starts, np.where(empty, ends, starts)]))
        ids.insert(0, np.where(empty, ids[0] + len(strings), len(piece.tag_names)))
        strings += _universal(piece.tagging.tagset)
    for name, column in OTHER_COLUMNS.items():
        if name in piece.tagging.columns and name != layout.column:
            values, of_word = piece.tagging.columns[name]
            place = 0 if column < TAG_COLUMNS[layout.column] else len(cells)
            cells.insert(place, lines.cells(words, column))
            ids.insert(place, spell(of_word, values.__getitem__, strings))
    if layout.details:
        misc = lines.cells(words, MISC)
        spellings, misc_ids = intern_spans(codes, misc)
        cells += [misc, misc[:, [1, 1]]]
        ids.append(spell(misc_ids, lambda key: _before_details(spellings.typed[key]), strings))
        ids.append(spell(detail_keys(piece.tagging), lambda key: "|".join(_details(key)), strings))
    kept = np.concatenate([[0], np.hstack(cells).ravel(), [len(codes)]]).reshape(-1, 2)
    return splice(codes, kept, strings, np.append(np.column_stack(ids), len(piece.tag_names)))


def _before_details(misc: str) -> str:
    """What a MISC cell says, but for the details of an earlier run."""
    parts = [] if misc.strip() == "_" else misc.strip().split("|")
    return "".join(f"{part}|" for part in parts if not part.startswith((SOURCE, CONFIDENCE)))


def _details(key: int) -> list[str]:
    if key == 0:
        return []
    source, confidence = details_of(key)
    sure = [] if confidence is None else [f"{CONFIDENCE}{confidence:.2f}"]
    return [f"{SOURCE}{source or Source.MODEL.label}", *sure]


def _universal(tagset: Tagset) -> list[str]:
    """The UPOS cell, by tag id plus one."""
    return ["_", *(tag.upos or "_" for tag in tagset.tags)]


def _new_rows(
    piece: Piece, layout: Layout, tagged: bool, comments: Callable[[range, list[str]], _Comments]
) -> bytes:
    """A sentence is spliced from its header, its tokens for `# text`, then each token's ID and
    its row. A multiword token's range and row come before its first word's."""
    codes = code_points(piece.text)
    lengths, sentences = np.diff(piece.offsets), np.arange(len(piece.offsets) - 1)
    place = np.arange(len(piece.spans)) - np.repeat(piece.offsets[:-1], lengths)
    firsts, ends = piece.multiwords.words.T
    lemmas = piece.tagging.columns.get("lemma")
    each = 4 if lemmas else 3  # A word's rows. A lemma has its own, since lemmas are so many.
    ranges = 2 * np.cumsum(np.bincount(firsts + 1, minlength=len(place) + 1))  # Their rows so far.
    header = each * piece.offsets[:-1] + _HEADER_ROWS * sentences + ranges[piece.offsets[:-1]]
    in_text = np.repeat(header + _HEADER_ROWS, lengths) + place
    in_table = in_text + np.repeat(lengths - ranges[piece.offsets[:-1]], lengths) + ranges[1:]
    in_table += (each - 2) * place

    strings = ["", " ", "\n"]
    spans = np.zeros((each * len(place) + _HEADER_ROWS * len(sentences) + ranges[-1], 2), np.int32)
    ids = np.empty(len(spans), np.int32)
    written, ids[in_text] = _running_text(piece, codes)
    _whole(spans)[in_text] = _whole(written)
    ends_of_text = in_text[piece.offsets[1:] - 1]
    ids[header], ids[header + 1], ids[header + 2], ids[ends_of_text] = comments(
        piece.sentences, strings
    )
    ids[in_table] = spell(place, lambda key: f"{key + 1}\t", strings)
    _whole(spans)[in_table + 1] = _whole(piece.spans)
    if lemmas:
        ids[in_table + 1] = spell(lemmas.ids, lambda key: f"\t{lemmas.values[key]}", strings)
    ids[in_table + each - 2] = _other_columns(piece, layout, tagged, strings)
    if len(firsts):
        at, width = in_table[firsts], int((ends - firsts).max())
        keys = place[firsts] * width + ends - firsts - 1
        ids[at - 2] = spell(keys, lambda key: _range(*divmod(key, width)), strings)
        spans[at - 1] = piece.multiwords.spans
        ids[at - 1] = spell(1 * piece.space_after[ends - 1], _RANGE_ENDS.__getitem__, strings)
    if tagged:
        # The checks are spliced from after the text, in the row that opens the sentence's table.
        opening, at = check_opening(layout.column), ends_of_text + 1
        ids[ends_of_text] = spell(ids[ends_of_text], lambda key: strings[key] + opening, strings)
        ids[at] = spell(ids[at], lambda key: f"\n{strings[key]}", strings)
        spans[at] = len(codes) + 3 * np.column_stack([piece.offsets[:-1], piece.offsets[1:]])
        codes = np.concatenate([codes, check_codes(piece.tagging)])
        codes.flags.writeable = False  # The kernel is compiled for text that is read-only.

    rows = splice(codes, spans, strings, ids)
    if all(unicodedata.is_normalized("NFC", text) for text in (piece.text, "\n".join(strings))):
        return rows
    return unicodedata.normalize("NFC", rows.decode()).encode()  # The format requires it.


def _whole(spans: Ints) -> Ints:
    """Each span as one number, which NumPy scatters several times as fast as a pair."""
    return np.ascontiguousarray(spans, np.int32).view(np.int64).ravel()


def _cited(citations: Citations, sentences: range) -> list[str]:
    """Each sentence's comments up to its text, and those after it."""
    ids, cited = citations.ids, ["\n"] * (2 * len(sentences))
    cited[::2] = [
        f"{new_document(citations, at)}# sent_id = {ids[at]}\n# text = " for at in sentences
    ]
    if citations.document.annotations.describes_sentences:
        cited[1::2] = [f"\n{after_text(citations, at)}" for at in sentences]
    return cited


def _listed(cited: list[str], strings: list[str]) -> _Comments:
    before = len(strings) + np.arange(0, len(cited), 2)
    strings += cited
    return before, 0, 0, before + 1


def _comments(citations: Citations, sentences: range, strings: list[str]) -> _Comments:
    known = len(strings)
    if citations.document.annotations.describes_sentences:
        return _listed(_cited(citations, sentences), strings)
    # Sentences that are only numbered need no string each, which would slow plain tagging.
    opening = f"# sent_id = {citations.prefix(citations.texts.get(0))}"
    strings += [opening, new_document(citations, 0) + opening]
    numbers = np.arange(sentences.start, sentences.stop) + 1
    hundreds, units = np.divmod(numbers, 100)
    return (
        known + (numbers == 1),
        spell(hundreds, lambda key: str(key or ""), strings),
        spell(units + 100 * (hundreds > 0), _last_digits, strings),
        2,
    )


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


def _other_columns(piece: Piece, layout: Layout, tagged: bool, strings: list[str]) -> Ints:
    names, universal = piece.tag_names, _universal(piece.tagging.tagset)

    def columns(key: int, notes: TokenNotes) -> str:
        details, rest = divmod(key, 4 * len(names))
        upos, xpos = universal[rest >> 2], names[rest >> 2]
        if not tagged or layout.column == "upos":
            # XPOS is then free for the file's own category.
            upos = xpos if tagged or xpos in UPOS else "_"
            xpos = "" if notes.category in UPOS or notes.category == upos else notes.category
            xpos = notes.xpos or xpos
        lemma = "" if "lemma" in piece.tagging.columns else f"\t{one_line(notes.lemma) or '_'}"
        cells = f"{lemma}\t{upos}\t{'_'.join(xpos.split()) or '_'}\t{notes.feats or '_'}"
        misc = "|".join(misc_of(notes) + ["SpaceAfter=No"] * (rest & 1) + _details(details))
        return f"{cells}\t_\t_\t_\t{misc or '_'}\n" + "\n" * (rest >> 1 & 1)

    keys = 2 * piece.tag_keys + ~(piece.space_after | piece.multiwords.covered(len(piece.spans)))
    if layout.details:
        keys += 4 * len(names) * detail_keys(piece.tagging)
    return piece.spell_with_notes(keys, columns, strings, without="lemma")
