"""Gives a CoNLL-U document a row for each of its words, after a person has mended them.

Other rows keep their columns, and the tree is renumbered. The first word of a split token takes
its place in the tree, with the others attached to it. Joined tokens take that of their head.
"""

import re
from itertools import groupby

import numpy as np

from tagsprout.core.characters import code_points
from tagsprout.core.document import Amendments, Document, Passage
from tagsprout.formats.conllu.comments import misc_of
from tagsprout.formats.conllu.reader import FORM, ID, MISC, read_conllu
from tagsprout.formats.pieces import TokenNotes

_LEMMA, _HEAD, _DEPS = 2, 6, 8
_GLUED = "SpaceAfter=No"

Row = list[str]


def with_amended_rows(document: Document) -> Document:
    said, corpus = document.amendments or Amendments(), document.corpus
    lines = document.text.split("\n")
    rows = np.flatnonzero(code_points(document.text) == ord("\n")).searchsorted(document.spans)
    split = np.flatnonzero(np.diff(rows[:, 0]) == 0).tolist()
    touched = np.array([*said.joined, *said.standards, *said.notes, *split], np.int64)
    for sentence in np.unique(corpus.sentence_of(touched))[::-1].tolist():
        words = range(*corpus.offsets[sentence : sentence + 2])
        start, end = rows[words[0], 0], rows[words[-1], 1] + 1
        while start and lines[start - 1][:1].isdigit():
            start -= 1
        while lines[end][:1].isdigit():
            end += 1
        table = [line.split("\t") for line in lines[start:end]]
        spans = dict(zip(words, (rows[words] - start).tolist(), strict=True))
        lines[start:end] = map("\t".join, _sentence(document, said, table, spans))
    return read_conllu(Passage(document.name, "conllu", "\n".join(lines)))


def _sentence(
    document: Document, said: Amendments, table: list[Row], spans: dict[int, list[int]]
) -> list[Row]:
    """`spans` has each word's first and last row in the sentence's old `table`."""
    groups = {span[0]: (span[1], [*words]) for span, words in groupby(spans, spans.__getitem__)}
    firsts, lasts, count = {"0": "0"}, {"0": "0"}, 0
    for first, (last, words) in groups.items():
        for row in table[first : last + 1]:
            firsts[row[ID]], lasts[row[ID]] = str(count + 1), str(count + len(words))
        count += len(words)

    def renumbered(number: str) -> str:
        word, mark, rest = [*re.split("([-.])", number), "", ""][:3]
        if mark == ".":
            return f"{lasts.get(word, word)}.{rest}"
        return firsts.get(word, word) + mark + lasts.get(rest, rest)

    made, done = [], 0
    for at, row in enumerate(table):
        last, words = groups.get(at, (at, []))
        if at < done and row[ID].isdigit():
            continue
        done = max(done, last + 1)
        row = _joined(table[at : last + 1], said.joined[words[0]]) if last > at else list(row)
        row[ID], row[_HEAD] = renumbered(row[ID]), renumbered(row[_HEAD])
        row[_DEPS] = re.sub(r"(?<![^|])[\d.]+(?=:)", lambda found: renumbered(found[0]), row[_DEPS])
        own = [row]
        if len(words) > 1:
            own = _split(row, document.corpus.words(words[0], words[-1] + 1))
        for word, cells in zip(words, own[len(own) - len(words) :], strict=False):
            notes = TokenNotes(standard=said.standards.get(word, ""), note=said.notes.get(word, ""))
            cells[MISC] = _misc(cells, misc_of(notes))
        made += own
    return made


def _joined(rows: list[Row], form: str) -> Row:
    own = {row[ID] for row in rows}
    head = next((row for row in rows if row[ID].isdigit() and row[_HEAD] not in own), rows[0])
    misc = _misc(rows[0], [_GLUED] * (_GLUED in rows[-1][MISC]), without=_GLUED)
    return [rows[0][ID], form, "_", *head[_LEMMA + 1 : MISC], misc]


def _split(row: Row, forms: list[str]) -> list[Row]:
    """The token's range line, and its words."""
    first, glued = int(row[ID]), _GLUED in row[MISC]
    whole = [f"{first}-{first + len(forms) - 1}", row[FORM], *"_" * 7, _GLUED if glued else "_"]
    attached = ["_", "_", "_"]
    if row[_HEAD] != "_":
        attached = [row[ID], "dep", "_" if row[_DEPS] == "_" else f"{first}:dep"]
    others = [[str(first + at), form, *"____", *attached, "_"] for at, form in enumerate(forms)]
    kept = [row[ID], forms[0], *row[_LEMMA:MISC], _misc(row, [], without=_GLUED)]
    return [whole, kept, *others[1:]]


def _misc(row: Row, added: list[str], without: str = "_") -> str:
    """What is added takes the place of anything by the same name."""
    names = tuple(part.partition("=")[0] + "=" for part in added)
    kept = [p for p in row[MISC].split("|") if p not in ("_", without) and not p.startswith(names)]
    return "|".join(kept + added) or "_"
