"""Shows how files are understood before anything is built on them, or converts them."""

import re
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import File, Files
from tagsprout.core.labels import Source
from tagsprout.core.settings import Orthography, TagColumn
from tagsprout.formats.decoding import read_blocks, write_file
from tagsprout.formats.table import CONLLU, STREAM_WRITABLE, suffix_of
from tagsprout.formats.wordlists.dictionary import read_dictionary
from tagsprout.project.reading import BY_EXTENSION, NO_SETTINGS, ReadOptions, find_files, read_texts
from tagsprout.project.reading.summary import FileSummary, summarise, summarise_dictionary
from tagsprout.project.returns.authorship import authorships
from tagsprout.project.returns.ledger import Ledger
from tagsprout.project.returns.overwriting import guard_output


def read_files(
    files: Files,
    reading: ReadOptions = BY_EXTENSION,
    orthography: Orthography = NO_SETTINGS,
    *,
    sentences: int = 3,
) -> list[FileSummary]:
    """Say how each file is read. Nothing is written.

    Args:
        files: Texts, folders of them, and LIFT or Toolbox dictionaries.
        reading: How to read the files, where their extensions are not enough.
        orthography: The language's letters and sentence ends. As in `induce`, more of it is
            inferred from all the texts together.
        sentences: How many of each file's first sentences to include.
    """
    paths = find_files(files)
    dictionaries = {path for path in paths if not reading.format and is_dictionary(path)}
    texts = [path for path in paths if path not in dictionaries]
    documents = iter(read_texts(texts, reading, orthography).documents if texts else ())
    return [
        summarise_dictionary(read_dictionary(path, reading.encoding))
        if path in dictionaries
        else summarise(next(documents), sentences)
        for path in paths
    ]


def is_dictionary(path: Path) -> bool:
    if suffix_of(path) in (".db", ".sfm", ".txt") and path.is_file():
        head = next(read_blocks(path), b"")
        return bool(
            re.search(rb"(?im)^\W{0,3}\\lx\s", head) and not re.search(rb"(?im)^\\tx?\s", head)
        )
    return suffix_of(path) == ".lift"


def convert_files(
    files: Files,
    output: File | BinaryIO,
    to: str | None = None,
    reading: ReadOptions = BY_EXTENSION,
    orthography: Orthography = NO_SETTINGS,
) -> list[FileSummary]:
    """Write texts in another format, with their own categories if they have any.

    Args:
        files: Texts, or folders of them.
        output: A file, or a stream of bytes.
        to: "conllu", "jsonl", "vertical" or "slash". By default the output's extension decides.
        reading: How to read the files, where their extensions are not enough.
        orthography: The language's letters and sentence ends.

    Returns:
        How each file was read, which says what the output lacks.
    """
    target = Path(output) if isinstance(output, str) else output
    name = (to or (suffix_of(target)[1:] if isinstance(target, Path) else "")).lower()
    format = next((each for each in STREAM_WRITABLE.values() if each.is_called(name)), None)
    if format is None or format.write is None:
        cause = f"Texts cannot be converted to {to!r}." if to else "The format is not clear."
        raise TagsproutError(cause, f"Give `to=` one of {', '.join(STREAM_WRITABLE)}.")
    paths = find_files(files)
    guard_output(target if isinstance(target, Path) else None, paths)
    documents = read_texts(paths, reading, orthography).documents
    column: TagColumn = "xpos" if (reading.column or "").lower() == "xpos" else "upos"
    # The other formats have no room for the marks of our guesses, so a record is kept of them.
    sources = [one.sources for one in authorships(documents, paths, reviewed=False)]
    tagged = Corpus.join([document.corpus for document in documents]), np.concatenate(sources)
    writing: AbstractContextManager[BinaryIO]
    if (tagged[1] == Source.INPUT).all():
        if isinstance(target, Path):
            Ledger().hand_over(target)
        writing = write_file(target) if isinstance(target, Path) else nullcontext(target)
    else:
        writing = Ledger().writing(target, format, paths, tagged, ReadOptions(column=column))
    with writing as stream:
        format.write(stream, documents, None, column=column)
    # CoNLL-U is copied whole, with the columns and comments that we do not read.
    return [
        replace(summarise(each), left_out=())
        if each.format == format.name == CONLLU.name
        else summarise(each)
        for each in documents
    ]
