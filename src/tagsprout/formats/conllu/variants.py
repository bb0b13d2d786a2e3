"""CoNLL-U Plus and CoNLL-X, whose rows are read as CoNLL-U's once they have its ten columns."""

import re
from dataclasses import replace
from operator import itemgetter

from tagsprout.core.document import Document, Passage
from tagsprout.core.errors import TagsproutError
from tagsprout.formats.conllu.reader import read_conllu
from tagsprout.formats.recognition import CONLLU_COLUMNS, declared_columns

_FEWEST = 4
MAX_DECLARED = 100


def read_conllx(passage: Passage, column: str | None = None) -> Document:
    """A row may stop after any column from the fourth."""
    lines = passage.text.split("\n")
    for at, line in enumerate(lines):
        if _is_row(line):
            cells = line.rstrip().split("\t")
            if len(cells) < _FEWEST:
                raise _miscounted(passage, at, f"at least {_FEWEST}", len(cells))
            cells += ["_"] * (len(CONLLU_COLUMNS) - len(cells))
            lines[at] = "\t".join([cell or "_" for cell in cells] if "" in cells else cells)
    return read_conllu(replace(passage, text="\n".join(lines)), column)


def read_conllu_plus(passage: Passage, column: str | None = None) -> Document:
    """The values of a project's own columns are kept in MISC, as in `MY:NE=PER`."""
    names = declared_columns(passage.opening or passage.text) or CONLLU_COLUMNS
    if "FORM" not in names or len(names) > MAX_DECLARED:
        cause = f"global.columns must name FORM, among at most {MAX_DECLARED} columns."
        raise TagsproutError(cause, "Correct that line.", passage.name, 1)
    # After a row's own cells come its number and `_`, for the columns that it lacks.
    place = {"ID": -2} | {name: at for at, name in enumerate(names)}
    in_order = itemgetter(*(place.get(name, -1) for name in CONLLU_COLUMNS))
    own = [(name, place[name]) for name in names if name not in CONLLU_COLUMNS]
    standard = f"# global.columns = {' '.join(CONLLU_COLUMNS)}"
    lines = re.sub(r"(?m)^#[ \t]*global\.columns.*", standard, passage.text).split("\n")
    number = 0
    for at, line in enumerate(lines):
        if not _is_row(line) and not (names[0] != "ID" and "\t" in line.strip()):
            number = 0
            continue
        cells = line.strip(" ").split("\t")
        if len(cells) != len(names):
            raise _miscounted(passage, at, str(len(names)), len(cells))
        number += 1
        *row, misc = in_order([*cells, str(number), "_"])
        if own:
            values = [(name, cells[i]) for name, i in own if cells[i] not in ("_", "*", "")]
            added = [f"{name}={value.replace('|', '¦')}" for name, value in values]
            misc = "|".join([misc] * (misc != "_") + added)
        lines[at] = "\t".join([*row, misc or "_"])
    return read_conllu(replace(passage, text="\n".join(lines)), column)


def _is_row(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip("\ufeff").startswith("#")


def _miscounted(passage: Passage, line: int, wanted: str, found: int) -> TagsproutError:
    cause = f"A line of this file has {wanted} columns, and this one has {found}."
    remedy = "Part the columns by tabs, or give `format=`."
    return TagsproutError(cause, remedy, passage.name, passage.first_line + line)
