"""From the user's files to a corpus."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, repeat
from pathlib import Path
from typing import TYPE_CHECKING

from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Document, Passage, Prose, Texts
from tagsprout.core.errors import TagsproutError, UnclearPartError, as_known
from tagsprout.core.files import Files, as_paths
from tagsprout.core.settings import Orthography
from tagsprout.formats.decoding import name_of
from tagsprout.formats.passages import PASSAGE_LENGTH, cut_passages
from tagsprout.formats.table import CONLLU, FORMATS, SPREADSHEET, format_of
from tagsprout.project.reading.machines import Machines
from tagsprout.project.reading.sources import Portion, ReadOptions, find_files, open_sources

if TYPE_CHECKING:  # `segment` loads Numba, so it waits for a text: opening a project reads none.
    from tagsprout.segment.sentences import Reviser

__all__ = ["ReadOptions", "Texts", "find_files", "read_corpus", "read_string", "read_texts"]

log = logging.getLogger(__name__)

BY_EXTENSION = ReadOptions()
NO_SETTINGS = Orthography()
ALL_CORES = Machines()
_SAMPLE_LENGTH = 1_000_000  # The characters from which an orthography is inferred.
_Job = tuple[Portion, ReadOptions]


def read_texts(
    paths: Files,
    options: ReadOptions | Sequence[ReadOptions] = BY_EXTENSION,
    orthography: Orthography = NO_SETTINGS,
    machines: Machines = ALL_CORES,
) -> Texts:
    """One document for each file. `options` are for them all, or one for each."""
    files = find_files(paths)
    texts = _read(_opened(files, options, orthography, limited=True), orthography, machines)
    require_words(len(texts.corpus), files)
    for document in texts.documents:
        if not len(document.corpus):
            log.info("%s has no words.", as_known(document.name))
    return texts


def read_corpus(
    paths: Files,
    options: ReadOptions = BY_EXTENSION,
    orthography: Orthography = NO_SETTINGS,
    machines: Machines = ALL_CORES,
) -> Texts:
    """Read texts for their words and tags alone, so that the files may be of any size.

    Args:
        paths: Files or folders.
        options: How to read the files, where their extensions are not enough.
        orthography: The language's letters, sentence ends and case folding.
        machines: The threads or Dask workers to use.
    """
    files = find_files(paths)
    sources, orthography = _with_inference(_opened(files, options, orthography, False), orthography)
    job = partial(_read_words, orthography=orthography)
    corpus = Corpus.join(list(machines.map(job, sources)))
    require_words(len(corpus), files)
    return Texts((), corpus, orthography)


def read_beside(path: Path, options: ReadOptions, orthography: Orthography) -> Texts:
    """A file that goes with the texts. CoNLL-U is UTF-8, whatever those are in."""
    if format_of(path) is CONLLU:
        options = replace(options, encoding="utf-8")
    return read_texts([path], options, orthography)


@lru_cache(2)  # A run reads it twice, and a project's copy never changes.
def read_translation(path: Path, options: ReadOptions) -> Texts:
    """A table of translations may head its text with the language, where a text's may not."""
    if (FORMATS.get(options.format or "") or format_of(path)) is SPREADSHEET and not options.column:
        from tagsprout.formats.office.spreadsheets import translation_column

        options = replace(options, column=translation_column(path, options.encoding))
    try:
        return read_beside(path, options, NO_SETTINGS)
    except UnclearPartError as error:
        if error.offer[0] == "column":  # That option is for the texts.
            error.remedy = "Add a row at the top that heads the columns 'id' and 'text'."
        raise


def read_string(
    text: str,
    orthography: Orthography = NO_SETTINGS,
    name: str = "text",
    format: str = "text",
    reviser: "Reviser | None" = None,
) -> Texts:
    """Like `read_texts`, for a string in one of the plain formats. It may have no words."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n")
    blocks = (lines[at : at + PASSAGE_LENGTH] for at in range(0, len(lines), PASSAGE_LENGTH))
    passages = cut_passages(blocks, name, FORMATS[format])
    return _read(zip(passages, repeat(ReadOptions(format))), orthography, Machines(1), reviser)


def read_source(
    source: Portion,
    options: ReadOptions,
    orthography: Orthography,
    reviser: "Reviser | None" = None,
) -> Document:
    """The one way from text to tokens, whether they are then kept or streamed."""
    if isinstance(source, Document):
        return source
    format = FORMATS[source.format]
    if isinstance(source, Prose) or not format.read:
        from tagsprout.segment.sentences import split_text

        return split_text(source, orthography, reviser)
    return replace(format.read(source, **options.for_format(format)), tokenised=True)


def require_words(count: int, paths: Sequence[Path]) -> None:
    if not count:
        place = paths[0] if len(paths) == 1 else None
        raise TagsproutError("The input is empty: it has no words.", "Give some text.", place)


def _opened(
    files: Sequence[Path],
    options: ReadOptions | Sequence[ReadOptions],
    orthography: Orthography,
    limited: bool,
) -> Iterator[_Job]:
    each = [options] * len(files) if isinstance(options, ReadOptions) else options
    for file, own in zip(files, each, strict=True):
        yield from zip(open_sources([file], own, orthography.letters, limited), repeat(own))


def _read(
    sources: Iterator[_Job],
    orthography: Orthography,
    machines: Machines,
    reviser: "Reviser | None" = None,
) -> Texts:
    sources, orthography = _with_inference(sources, orthography)
    files: list[list[Document]] = []
    job = partial(_read_part, orthography=orthography, reviser=reviser)
    for continues, part in machines.map(job, sources):
        if not continues:
            files.append([])
        files[-1].append(part)
    documents = tuple(map(Document.join, files))
    return Texts(documents, Corpus.join([document.corpus for document in documents]), orthography)


def _is_raw(source: Portion) -> bool:
    return isinstance(source, Prose) or not FORMATS[source.format].read


def _read_part(
    job: _Job, orthography: Orthography, reviser: "Reviser | None"
) -> tuple[bool, Document]:
    continues = isinstance(job[0], Passage) and job[0].continues
    return continues, read_source(*job, orthography, reviser)


def _read_words(job: _Job, orthography: Orthography) -> Corpus:
    return read_source(*job, orthography).corpus


def _with_inference(
    sources: Iterator[_Job], orthography: Orthography
) -> tuple[Iterator[_Job], Orthography]:
    """The same sources, and the orthography with what their first part makes clear."""
    if not orthography.infer:
        return sources, orthography
    from tagsprout.segment.inference import infer_orthography, learn_orthography

    head: list[_Job] = []
    room = _SAMPLE_LENGTH
    while room > 0 and (source := next(sources, None)):
        head.append(source)
        room -= len(source[0].text)
    raw = [source.text for source, _ in head if _is_raw(source)]
    if divided := [_read_words(job, orthography) for job in head if not _is_raw(job[0])]:
        orthography = learn_orthography(Corpus.join(divided), orthography)
    inferred = infer_orthography("\n\n".join(raw)[:_SAMPLE_LENGTH], orthography)
    return chain(head, sources), inferred


def read_tagged(files: Files, reading: ReadOptions, orthography: Orthography) -> Texts:
    """A `.conllu` file is CoNLL-U whatever the format given, since `tag` writes that by default."""
    paths = as_paths(files)
    if all(format_of(path) is CONLLU for path in paths):
        reading = replace(reading, format=None)
    texts = read_texts(paths, reading, orthography)
    if not (texts.corpus.tags >= 0).any():
        remedy = "Give a tagged file, or say how to read this one with `format=` or `column=`."
        raise TagsproutError("No word here has a tag.", remedy, name_of(paths[0]))
    return texts
