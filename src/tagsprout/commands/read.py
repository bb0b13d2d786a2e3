"""Shows how files are understood before anything is built on them, or converts them."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import File, Files, as_paths
from tagsprout.core.labels import Source
from tagsprout.core.settings import Orthography, TagColumn
from tagsprout.formats.decoding import name_of, read_blocks, write_file
from tagsprout.formats.table import CONLLU, SPREADSHEET, STREAM_WRITABLE, format_of, suffix_of
from tagsprout.formats.wordlists.checks import ALL_ROWS
from tagsprout.formats.wordlists.dictionary import read_dictionary
from tagsprout.formats.wordlists.lexicon import is_word_list, read_lexicon
from tagsprout.project.reading import BY_EXTENSION, NO_SETTINGS, ReadOptions, find_files, read_texts
from tagsprout.project.reading.summary import (
    FileSummary,
    summarise,
    summarise_dictionary,
    summarise_lexicon,
)
from tagsprout.project.returns.authorship import authorships
from tagsprout.project.returns.ledger import Ledger
from tagsprout.project.returns.overwriting import guard_output


def read_files(
    files: Files,
    reading: ReadOptions = BY_EXTENSION,
    orthography: Orthography = NO_SETTINGS,
    *,
    sentences: int = 3,
    on_error: Callable[[TagsproutError], object] | None = None,
) -> list[FileSummary]:
    """Say how each file is read. Nothing is written.

    Args:
        files: Texts, folders of them, lexicons, and LIFT or Toolbox dictionaries.
        reading: How to read the files, where their extensions are not enough.
        orthography: The language's letters and sentence ends. As in `induce`, more of it is
            inferred from all the texts together.
        sentences: How many of each file's first sentences to include.
        on_error: Is given each bad file's error, and the others are still read. Without it, the
            first is raised.
    """

    @contextmanager
    def reported() -> Iterator[None]:
        try:
            yield
        except TagsproutError as error:
            if on_error is None:
                raise
            on_error(error)

    paths: list[Path] = []
    for given in as_paths(files):
        with reported():
            paths += [path for path in find_files(given) if path not in paths]
    summaries, texts = {}, []
    for path in paths:
        with reported():
            if summary := _as_list(path, reading):
                summaries[path] = summary
            else:
                texts.append(path)
    while texts:
        try:
            documents = read_texts(texts, reading, orthography).documents
        except TagsproutError as error:
            # A workbook's errors name the sheet after the file.
            named = (p for p in texts if f"{error.path},".startswith(f"{name_of(p)},"))
            bad = next(named, None)
            texts = [path for path in texts if bad and path != bad]
            with reported():
                raise
        else:
            summaries |= {p: summarise(d, sentences) for p, d in zip(texts, documents, strict=True)}
            break
    return [summaries[path] for path in paths if path in summaries]


def _as_list(path: Path, reading: ReadOptions) -> FileSummary | None:
    """For a dictionary or a lexicon, unless the options say how to read it as a text."""
    if reading.format or not path.is_file():
        return None
    if is_dictionary(path):
        return summarise_dictionary(read_dictionary(path, reading.encoding))
    table = format_of(path) is SPREADSHEET and not reading.column
    if table and is_word_list(path, reading.encoding):
        return summarise_lexicon(str(path), read_lexicon(path, None, reading.encoding, ALL_ROWS))
    return None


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
    sources = [one.sources for one in authorships(documents, paths, None, ask=False)]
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
