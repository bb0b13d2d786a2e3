"""Writes tags into the CoNLL-U that was read, or makes new rows for any other document."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from tagsprout.core.arrays import Bytes, Floats, Ints
from tagsprout.core.characters import DIVIDERS, code_points
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Document
from tagsprout.core.kernels import kernel
from tagsprout.core.labels import Source, Tagging
from tagsprout.core.spans import intern_spans
from tagsprout.core.tagset import UNTAGGED, UPOS, Tagset
from tagsprout.formats.cells import Lines
from tagsprout.formats.citations import Citations, Layout, one_line
from tagsprout.formats.conllu.amending import with_amended_rows
from tagsprout.formats.conllu.checks import (
    check_comments,
    check_opening,
    has_checks,
    with_checks,
    word_checks,
)
from tagsprout.formats.conllu.comments import after_text, misc_of, new_document
from tagsprout.formats.conllu.reader import CONFIDENCE, MISC, OTHER_COLUMNS, SOURCE, TAG_COLUMNS
from tagsprout.formats.pieces import (
    Piece,
    TokenNotes,
    assemble,
    detail_keys,
    details_of,
    pieces,
    put,
    spell,
    splice,
    with_taggings,
    writer_of,
)

# The first strings of every piece of new rows, and their ids.
_FIXED = ("", " ", "\n", "\n# text = ", *"0123456789")
_NOTHING, _SPACE, _NEWLINE, _TEXT, _ZERO = range(5)
# For a run of sentences: how many, the id of what comes before each one's number, and the first
# number, or 0 for none. The string with the next id follows each one's text.
_Comments = tuple[int, int, int]
_RANGE_ENDS = tuple("\t_" * 7 + f"\t{misc}\n" for misc in ("SpaceAfter=No", "_"))
_SENTENCE = re.compile(rb"(?m)^((?:#.*\n|[^#0-9\n].*\n|\n)*+)((?:[0-9].*\n)+|\Z)")


def conllu_bytes(document: Document, tagging: Tagging | None, layout: Layout) -> Iterator[bytes]:
    """With no `tagging`, a document's own categories go in UPOS or XPOS, as their names suit."""
    if document.format == "conllu" and document.amendments:
        document = with_amended_rows(document)
    if document.format != "conllu":
        yield from _new_rows(document, tagging, [Citations(document, layout)])
    elif tagging and len(document.corpus):
        parts = (_retagged(piece, layout) for piece in pieces(document, tagging))
        if layout.details or has_checks(document.text):
            checks = check_comments(tagging, document.corpus.offsets, layout.column)
            yield from with_checks(parts, checks)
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
    # A word divider that opens a text must not seem to follow the last word of the one before.
    parted = [
        one if one.text[-1:] == "\n" else replace(one, text=f"{one.text}\n") for one in documents
    ]
    cited = list(map(Citations, documents, layouts))
    yield from _new_rows(Document.join(parted, corpus), tagging, cited)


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
    return splice(piece.text, kept, strings, np.append(np.column_stack(ids), len(piece.tag_names)))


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
    document: Document, tagging: Tagging | None, cited: Sequence[Citations]
) -> Iterator[bytes]:
    """`cited` has the documents that were joined to make this one."""
    firsts = list(accumulate((each.document.corpus.sentence_count for each in cited), initial=0))
    layout, tagged = cited[0].layout, tagging is not None
    for piece in pieces(document, tagging):
        strings, start, stop = list(_FIXED), piece.sentences.start, piece.sentences.stop
        comments: list[_Comments] = []
        for at in range(bisect_right(firsts, start) - 1, bisect_left(firsts, stop)):
            own = range(max(start - firsts[at], 0), min(stop, firsts[at + 1]) - firsts[at])
            comments += _comments(cited[at], own, check_opening(layout.column) * tagged, strings)
        data = _sentences(piece, layout, tagged, comments, strings)
        if all(unicodedata.is_normalized("NFC", text) for text in (piece.text, "\n".join(strings))):
            yield data
        else:
            yield unicodedata.normalize("NFC", data.decode()).encode()  # The format requires it.


def _comments(
    citations: Citations, sentences: range, last: str, strings: list[str]
) -> Iterator[_Comments]:
    """`last` opens the comment that follows all the others."""

    def run(first: int, count: int, name: str, number: int, after: str) -> _Comments:
        strings.append(f"{new_document(citations, first)}# sent_id = {name}")
        strings.append(f"\n{after}{last}")
        return count, len(strings) - 2, number

    if citations.document.annotations.describes_sentences:
        return (run(at, 1, citations.ids[at], 0, after_text(citations, at)) for at in sentences)
    # Sentences that are only numbered need no string each, which would slow plain tagging.
    prefix = citations.prefix(citations.texts.get(0))
    runs = filter(None, (sentences[:1], sentences[1:]))
    return (run(each.start, len(each), prefix, each.start + 1, "") for each in runs)


def _sentences(
    piece: Piece, layout: Layout, tagged: bool, comments: list[_Comments], strings: list[str]
) -> bytes:
    written, after = _running_text(piece)
    nothing: Ints = np.full(len(after), _NOTHING, np.int32)
    checks = lemmas = nothing
    if tagged:
        codes, rows = word_checks(piece.tagging)
        checks = rows + len(strings)
        strings += codes
    if column := piece.tagging.columns.get("lemma"):  # They are too many to go with the rest.
        lemmas = spell(column.ids, lambda key: f"\t{column.values[key]}", strings)
    rest, ranges = _other_columns(piece, layout, tagged, strings), _ranges(piece, strings)
    first_id = len(strings)
    strings += [f"{place + 1}\t" for place in range(np.diff(piece.offsets).max())]
    by_token = (written, after, checks, piece.spans, lemmas, rest)
    return assemble(
        _write_sentences,
        piece.text,
        strings,
        np.array(comments, np.int64),
        piece.offsets.astype(np.int64),
        ranges,
        *(np.ascontiguousarray(each, np.int32) for each in by_token),
        first_id,
        _NEWLINE if tagged else _NOTHING,
    )


def _ranges(piece: Piece, strings: list[str]) -> Ints:
    """For each multiword token: its first word, its ID, its span and the rest of its row."""
    firsts, ends = piece.multiwords.words.T
    ranges = np.full((len(firsts) + 1, 5), -1, np.int32)  # The last one never comes.
    if len(firsts):
        places = firsts - piece.offsets[piece.offsets.searchsorted(firsts, "right") - 1]
        width = int((ends - firsts).max())
        keys = places * width + ends - firsts - 1
        ids = spell(keys, lambda key: _range(*divmod(key, width)), strings)
        rest = spell(piece.space_after[ends - 1], _RANGE_ENDS.__getitem__, strings)
        ranges[:-1] = np.column_stack([firsts, ids, piece.multiwords.spans, rest])
    return ranges


def _range(place: int, more: int) -> str:
    return f"{place + 1}-{place + 1 + more}\t"


@kernel
def _write_sentences(
    data: Bytes,
    places: Ints,
    edges: Ints,
    output: Bytes,
    comments: Ints,
    offsets: Ints,
    ranges: Ints,
    written: Ints,
    after: Ints,
    checks: Ints,
    forms: Ints,
    lemmas: Ints,
    rest: Ints,
    first_id: int,
    end_of_checks: int,
) -> int:
    def string(at: int, number: int) -> int:
        return put(output, at, data, edges[np.uint32(number)], edges[np.uint32(number + 1)])

    def text(at: int, start: int, end: int) -> int:
        return put(output, at, data, places[np.uint32(start)], places[np.uint32(end)])

    at = sentence = multiword = 0
    for run in range(len(comments)):
        opening, number = comments[run, 1], comments[run, 2]
        for step in range(comments[run, 0]):
            start, end = offsets[sentence], offsets[sentence + 1]
            sentence += 1
            at = string(at, opening)
            scale = int(number > 0)
            while 0 < 10 * scale <= number + step:
                scale *= 10
            while scale:
                at = string(at, _ZERO + (number + step) // scale % 10)
                scale //= 10
            at = string(at, _TEXT)
            for token in range(start, end):
                at = text(at, written[token, 0], written[token, 1])
                at = string(at, after[token] if token + 1 < end else opening + 1)
            for token in range(start, end):
                at = string(at, checks[token])
            at = string(at, end_of_checks)
            for token in range(start, end):
                if token == ranges[multiword, 0]:
                    at = string(at, ranges[multiword, 1])
                    at = text(at, ranges[multiword, 2], ranges[multiword, 3])
                    at = string(at, ranges[multiword, 4])
                    multiword += 1
                at = string(at, first_id + token - start)
                at = text(at, forms[token, 0], forms[token, 1])
                at = string(string(at, lemmas[token]), rest[token])
    return at


def _running_text(piece: Piece) -> tuple[Ints, Ints]:
    """Each token with its word divider, if it has one, and whether a space follows."""
    spans, after = piece.written, piece.space_after.astype(np.int32)
    if any(divider in piece.text for divider in DIVIDERS):
        codes = code_points(piece.text)
        following = np.append(codes, np.uint32(0))[spans[:, 1]]
        gaps = np.append(spans[1:, 0], len(codes)) - spans[:, 1]
        divided = np.isin(following, code_points(DIVIDERS)) & (gaps > 0)
        spans = spans + np.outer(divided, [0, 1])
        after[divided & (gaps == 1)] = _NOTHING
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
