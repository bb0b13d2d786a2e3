"""The comment in which a sentence says how we tagged it, so that a correction shows.

It has three characters for each word, made from the word's tag. The first is a small letter for a
guess, and a capital for a person's tag. Names would not do: a search and replace would reach them.
"""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.characters import code_points, text_of
from tagsprout.core.document import Document
from tagsprout.core.labels import Source, Tagging
from tagsprout.core.settings import TagColumn
from tagsprout.core.spans import intern_spans
from tagsprout.core.tagset import check_of
from tagsprout.formats.cells import Lines
from tagsprout.formats.conllu.reader import CONFIDENCE, MISC, SOURCE, TAG_COLUMNS

_COMMENT = re.compile(r"(?m)^# ?([ux]pos)_checks ?= ?(\w*)[ \t]*\n")
_FIRST_ROW = re.compile(r"(?m)^[0-9].*\n(?:[0-9].*\n)*")


class Checked(NamedTuple):
    changed: Bools
    guessed: Bools
    confirmed: Bools  # Its `TagSource=Model` was taken off, and its confidence left.
    bare: Bools  # Its sentence has no comment.


def has_checks(text: str) -> bool:
    return "pos_checks" in text and bool(_COMMENT.search(text))


def word_checks(tagging: Tagging) -> tuple[list[str], Ints]:
    """The threes of characters, and which of them each word has."""
    codes = [check_of(name) for name in ("_", *tagging.tagset.names)]
    rows = tagging.tags.astype(np.int32) + 1
    if tagging.sources is not None:
        rows[tagging.authors != Source.MODEL] += len(codes)
    return [*codes, *(code[0].upper() + code[1:] for code in codes)], rows


def check_opening(column: TagColumn) -> str:
    return f"# {column}_checks = "


def check_comments(tagging: Tagging, offsets: Ints, column: TagColumn) -> list[str]:
    """One for each sentence."""
    codes, rows = word_checks(tagging)
    checks, opening = text_of(np.array(codes, "U3").take(rows)), check_opening(column)
    return [f"{opening}{checks[a:b]}\n" for a, b in pairwise((3 * offsets).tolist())]


def with_checks(conllu: Iterable[bytes], comments: list[str]) -> Iterator[bytes]:
    """With these comments in the place of any earlier ones, some sentences at a time."""
    rest, held = iter(comments), b""

    def checked(sentences: bytes) -> bytes:
        text = _COMMENT.sub("", sentences.decode())
        return _FIRST_ROW.sub(lambda rows: next(rest, "") + rows[0], text).encode()

    for part in conllu:
        sentences, blank, held = (held + part).rpartition(b"\n\n")
        yield checked(sentences + blank)
    yield checked(held)


def read_checks(document: Document) -> Checked | None:
    """None if the tags that were read are not ones that we wrote."""
    if document.format != "conllu" or not has_checks(document.text) or not len(document.corpus):
        return None
    comments, corpus = list(_COMMENT.finditer(document.text)), document.corpus
    codes = code_points(document.text)
    lines = Lines.of(codes)
    words = np.searchsorted(lines.spans[:, 0], document.spans[:, 0], side="right") - 1
    cells, ids = intern_spans(codes, lines.cells(words, TAG_COLUMNS[comments[0][1]]))
    found = np.array([check_of(cell.strip()) for cell in cells.words], "U3")[ids]
    read = np.array([check_of(name) for name in (*corpus.tagset.names, "_")], "U3")[corpus.tags]
    # Beside tags in XPOS, UPOS has their universal tags, which are no more a person's than they.
    if comments[0][1] == "upos" and np.mean(found == read) < 0.5:
        return None
    misc, ids = intern_spans(codes, lines.cells(words, MISC))
    unmarked = np.array([CONFIDENCE in cell and SOURCE not in cell for cell in misc.words])[ids]
    changed, guessed, covered = np.zeros((3, len(corpus)), bool)
    starts = document.spans[:, 0].searchsorted([comment.start() for comment in comments]).tolist()
    for comment, (start, end) in zip(comments, pairwise([*starts, len(corpus)]), strict=True):
        written, now = re.findall("...", comment[2]), found[start:end].tolist()
        # Any later sentences that have no comment were added, or cut off this one.
        ends = corpus.offsets[slice(*corpus.offsets.searchsorted([start, end], "right"))] - start
        in_step = len(written) in ends
        reach = slice(start, start + len(written) if in_step else end)
        changed[reach] = covered[reach] = True
        for at, was in _unchanged(now, written, in_step):
            changed[start + at], guessed[start + at] = False, was[0].islower()
    return Checked(changed, guessed, guessed & unmarked, ~covered)


def _unchanged(now: list[str], written: list[str], in_step: bool) -> Iterator[tuple[int, str]]:
    """Where words were split or joined, each new word may have kept the tag of an old one."""
    plain = [code[0].lower() + code[1:] for code in written]
    if in_step:
        yield from ((at, written[at]) for at, code in enumerate(plain) if now[at] == code)
        return
    for _, a, b, c, d in SequenceMatcher(None, now, plain, autojunk=False).get_opcodes():
        near = max(c - 1, 0)
        around = dict(zip(plain[near : d + 1], written[near : d + 1], strict=True))
        for at in range(a, b):
            if now[a:b] == plain[c:d]:
                yield at, written[c + at - a]
            elif b - a != d - c and b - a < 4 and now[at] in around:
                yield at, around[now[at]]
