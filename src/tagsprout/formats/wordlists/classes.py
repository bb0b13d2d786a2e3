"""Class files: our table of `word class count`, and the `paths` file of Liang's brown-cluster."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.errors import TagsproutError
from tagsprout.core.vocabulary import Vocabulary, WordClasses, word_key
from tagsprout.formats.office.tables import HEADER_DEPTH, Row, read_rows

_BITS = re.compile("[01]+")
_COUNT = re.compile(r"\d[\d.,'\s]*([eE]\+?\d+)?")
_REMEDY = "Each line needs a word, a tab and its class; or, as in a paths file, bits, word, count."


@dataclass(frozen=True, eq=False)
class ClassFile:
    """`names[c]` is what the file calls class `c`."""

    classes: WordClasses
    names: tuple[str, ...]


@dataclass(frozen=True)
class _ClassColumns:
    word: int
    name: int
    count: int | None = None
    bits: bool = False


def read_classes(path: Path, encoding: str = "utf-8") -> ClassFile:
    """Read either format. Our table may lack its header and its counts."""
    layout, rows = _find_layout(read_rows(path, encoding, delimiters="\t;, "))
    found: dict[str, tuple[str, Row]] = {}
    for row in rows:
        name = _class_of(row, layout)
        earlier, first = found.setdefault(word_key(row[layout.word]), (name, row))
        if earlier != name:
            raise row.error(
                f"'{row[layout.word]}' is in class {name}, but line {first.line} puts it in "
                f"class {earlier}.",
                "Keep one of the two lines.",
            )
    if not found:
        raise TagsproutError("This class file has no words.", _REMEDY, path)
    distinct = {name for name, _ in found.values()}
    numbered = not layout.bits and all(map(str.isdecimal, distinct))
    names = sorted(distinct, key=lambda name: (len(name) * numbered, name))
    ids = {name: number for number, name in enumerate(names)}
    vocabulary = Vocabulary(tuple(found), tuple(row[layout.word] for _, row in found.values()))
    of_word = np.array([ids[name] for name, _ in found.values()], np.int32)
    return ClassFile(WordClasses(vocabulary, of_word, len(names)), tuple(names))


def _find_layout(rows: list[Row]) -> tuple[_ClassColumns, list[Row]]:
    """The columns, and the rows without the header and any title above it."""
    for at, row in enumerate(rows[:HEADER_DEPTH]):
        word, name = row.column(["word"]), row.column(["class", "cluster"])
        if word is not None and name is not None:
            below = [later for later in rows[at:] if later.cells != row.cells]
            return _ClassColumns(word, name, row.column(["count"])), below
    left = min((row.filled[0] for row in rows), default=0)
    if 2 * sum(bool(_BITS.fullmatch(row.cells[left])) for row in rows) > len(rows):
        return _ClassColumns(left + 1, left, left + 2, bits=True), rows
    return _ClassColumns(left, left + 1), rows


def _class_of(row: Row, layout: _ClassColumns) -> str:
    name, count = row[layout.name], row[layout.count]
    if not name or not row[layout.word]:
        raise row.error(f"This line has no {'word' if name else 'class'}.", _REMEDY)
    if layout.bits and not _BITS.fullmatch(name):
        raise row.error(f"'{name[:40]}' is not a path of 0s and 1s.", _REMEDY)
    if count and not _COUNT.fullmatch(count):
        raise row.error(f"'{count[:40]}' is not a count.", _REMEDY)
    return name


def write_classes(stream: BinaryIO, classes: WordClasses, counts: Ints) -> None:
    """Unquoted TSV, by class and then commonest word first."""
    stream.write(b"word\tclass\tcount\n")
    rows = _rows(classes, counts, np.arange(classes.count))
    stream.write("".join(f"{word}\t{c}\t{count}\n" for word, c, count in rows).encode())


def write_paths(stream: BinaryIO, classes: WordClasses, counts: Ints, paths: Sequence[str]) -> None:
    """`bits word count`, with no header, in the order of the tree's leaves."""
    rows = _rows(classes, counts, np.argsort(np.argsort(paths)))
    stream.write("".join(f"{paths[c]}\t{word}\t{count}\n" for word, c, count in rows).encode())


def _rows(classes: WordClasses, counts: Ints, place: Ints) -> Iterator[tuple[str, int, int]]:
    """A row for each spelling of a word, so that the table joins with the text as it was typed."""
    vocabulary = classes.vocabulary
    others: dict[str, dict[str, int]] = defaultdict(dict)
    for typed, count in vocabulary.respellings.items():
        others[word_key(typed)][typed] = count
    order = np.lexsort((-counts, place[classes.of_word]))
    columns = order.tolist(), classes.of_word[order].tolist(), counts[order].tolist()
    for word, number, count in zip(*columns, strict=True):
        if respelled := others.get(key := vocabulary.words[word]):
            uses = {key: count - sum(respelled.values()), **respelled}
            yield from ((typed, number, n) for typed, n in uses.items() if n > 0)
        else:
            yield vocabulary.typed[word], number, count
