"""A project's corpus or lexicon in the user's format."""

import io
import logging
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import BinaryIO

import numpy as np

from tagsprout.annotate.notes import with_notes
from tagsprout.commands.outputs import (
    TaggedFile,
    choose_writing_system,
    dictionary_entries,
    own_names,
    write_back,
)
from tagsprout.commands.refreshing import open_fresh
from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.casing import fold_capitals
from tagsprout.core.characters import code_points
from tagsprout.core.document import Passage, Texts
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import digest_of
from tagsprout.core.labels import Source, Tagging
from tagsprout.core.progress import Progress, silent
from tagsprout.core.spans import intern_spans
from tagsprout.core.tagset import UNTAGGED
from tagsprout.core.vocabulary import word_key
from tagsprout.formats.cells import Lines
from tagsprout.formats.conllu import write_conllu
from tagsprout.formats.conllu.reader import ID, MISC, TAG_COLUMNS, parse_details
from tagsprout.formats.decoding import read_text, stream_text
from tagsprout.formats.passages import cut_passages
from tagsprout.formats.pieces import with_taggings
from tagsprout.formats.table import CONLLU, FLEX, Format, output_format
from tagsprout.formats.wordlists.dictionary import read_dictionary
from tagsprout.formats.wordlists.lift_writer import writing_system_of
from tagsprout.formats.wordlists.own_names import category_uses
from tagsprout.project.folder import Project, read_answers
from tagsprout.project.results import keep_aside
from tagsprout.project.returns.ledger import Ledger
from tagsprout.project.returns.overwriting import guard_output
from tagsprout.taggers.model import load_model


def export(
    project: str | Path,
    output: str | Path | BinaryIO,
    to: str | None = None,
    *,
    writing_system: str | None = None,
    progress: Progress = silent,
) -> list[Path]:
    """Write a `project` to `output`, a file or a stream of bytes. Returns the files written.

    New answers are taken in first, which `progress` follows. Without the format `to`, the extension
    decides. Several FLEx, ELAN or Toolbox files go into a folder. `writing_system` is the code
    that the words of a LIFT file get, if no input from FLEx shows it.
    """
    opened = Project.open(project)
    target = Path(output) if isinstance(output, str) else output
    format = output_format(to, target)
    # The lexicon that format 1 wrote has no checks.
    opened = open_fresh(project, progress, bool(format.write_lexicon) and not _has_checks(opened))
    if format.write_back:
        return _write_back(opened, format, target)
    if isinstance(target, Path):
        _refuse_to_overwrite(opened, target)
    ledger, made_from = Ledger(opened.path, exporting=True), _users_files(opened)
    if format.write and format is not CONLLU:
        texts = opened.read_texts()
        tagging = stored_tagging(opened, texts)
        with ledger.writing(target, format, made_from, (texts.corpus, tagging.authors)) as stream:
            format.write(stream, with_notes(read_answers(opened, texts)), tagging)
    else:
        with ledger.writing(target, format, made_from) as stream:
            _write(opened, format, stream, writing_system)
    return [target] if isinstance(target, Path) else []


def _has_checks(project: Project) -> bool:
    path = project.lexicon_path
    return path.exists() and b"check" in path.read_bytes().partition(b"\n")[0]


def _users_files(project: Project) -> list[Path]:
    """The project's copies of them, and the files themselves."""
    own = [file for file in project.manifest.inputs if file.given or not file.written]
    originals = [project.path / file.origin for file in own if file.origin]
    return [file.path_in(project.path) for file in own] + originals


def _refuse_to_overwrite(project: Project, output: Path) -> None:
    """What we wrote may be written over. An input may not, and any other file is kept aside."""
    if Ledger(project.path).refuse_if_changed(output) or not output.is_file():
        return
    inputs = project.manifest.inputs
    # An input that has been moved and edited since still has its name.
    names = {PurePosixPath(file.name).name for file in inputs}
    digests = {digest for file in inputs for digest in (file.digest, file.given) if digest}
    if output.name in names or digest_of(output) in digests:
        cause = "This file has the name or the content of an input, so it is left as it is."
        raise TagsproutError(cause, "Give `output=` another name, or delete the file.", output)
    guard_output(output, (), Ledger(project.path))
    if output.stat().st_size:
        copy = keep_aside(project.path, output)
        logging.getLogger(__name__).info("The earlier %s is kept as %s.", output, copy)


def _write(project: Project, format: Format, stream: BinaryIO, writing_system: str | None) -> None:
    if format is CONLLU:
        # A CoNLL-U input keeps its spellings in the project, but the format requires NFC.
        stream.write(unicodedata.normalize("NFC", _conllu(project)).encode())
    elif format.write_lexicon:
        format.write_lexicon(stream, project.lexicon_path.read_bytes())
    elif format.write_dictionary:
        sources = [*project.manifest.in_role("dictionary"), *project.manifest.texts]
        entries = _answered_words(project)
        language = choose_writing_system(writing_system, map(project.copy_of, sources))
        format.write_dictionary(stream, entries, language)


def _conllu(project: Project) -> str:
    """What format 1 stored has neither stable ids nor citations, so its tags are written afresh."""
    if _has_checks(project):
        return read_text(project.tagged_path)
    texts, stream = project.read_texts(), io.BytesIO()
    tagging = stored_tagging(project, texts)
    write_conllu(stream, texts.documents, tagging, True, project.settings.column)
    return stream.getvalue().decode()


def stored_tagging(project: Project, texts: Texts, rebuilt: bool = False) -> Tagging:
    """The tags of `tagged.conllu`, with their details."""
    path, tagset = project.tagged_path, project.settings.tagset
    changed = TagsproutError(
        "This file no longer matches the project's texts.",
        "Make corrections with `tagsprout annotate`. Delete the file to have it written again.",
        path,
    )
    named = {word_key(name): at for name, at in tagset.ids.items()}
    known, details_of = {source.label: source for source in Source}, cache(parse_details)

    def read(passage: Passage) -> tuple[Ints, Floats, Ints]:
        lines = Lines.of(codes := code_points(passage.text))
        numbers, ids = intern_spans(codes, lines.cells(rows := np.flatnonzero(lines.tab_count), ID))
        rows = rows[np.array([number.isdigit() for number in numbers.words], bool)[ids]]
        names, tags = intern_spans(codes, lines.cells(rows, TAG_COLUMNS[project.settings.column]))
        cells, ids = intern_spans(codes, lines.cells(rows, MISC))
        details = list(map(details_of, cells.words))
        whole = (lines.tab_count[rows] == MISC).all() and all(source for source, _ in details)
        if not whole or any(name not in named for name in names.words):
            raise changed
        return (
            np.array([named[name] for name in names.words], np.int16)[tags],
            np.array([chance for _, chance in details], np.float32)[ids],
            np.array([known.get(source, Source.MODEL) for source, _ in details], np.int8)[ids],
        )

    passages = cut_passages(stream_text(path, "utf-8"), str(path), CONLLU)
    tags, confidence, sources = map(np.concatenate, zip(*map(read, passages), strict=True))
    if len(tags) != len(texts.corpus):
        if rebuilt or project.stale:
            raise changed
        from tagsprout.project.building import rebuild_for_reading

        return stored_tagging(rebuild_for_reading(project), texts, rebuilt=True)
    return Tagging(tagset, tags, confidence, sources)


def _write_back(project: Project, format: Format, output: Path | BinaryIO) -> list[Path]:
    texts = project.read_texts()
    parts = with_taggings(texts.documents, stored_tagging(project, texts))
    files = [
        TaggedFile(file.name, file.path_in(project.path), file.reading, document, tagging)
        for file, (document, tagging) in zip(project.manifest.texts, parts, strict=True)
        if document.format == format.name
    ]
    if not files:
        raise TagsproutError(
            f"This project was not made from any {format.title} file, so there is none to write"
            " back.",
            "Choose another format, such as `to=conllu`.",
            project.path,
        )
    check = partial(_refuse_to_overwrite, project)
    how = Ledger(project.path, exporting=True), _users_files(project), texts.orthography
    return write_back(files, format, project.categories_path, output, check, *how)


def _answered_words(project: Project) -> Mapping[str, Sequence[str]]:
    """The words of answers and lexicons. FLEx would double those that its dictionary has."""
    texts, tagset = project.read_texts(), project.settings.tagset
    tagging, corpus = stored_tagging(project, texts), fold_capitals(texts.corpus, texts.orthography)
    answered = (tagging.sources == Source.TOKEN_ANSWER) & (tagging.confidence == 1)
    uses = category_uses(corpus.with_tags(tagset, np.where(answered, tagging.tags, UNTAGGED)))
    entries = load_model(project.model_path).lexicon.entries
    allowed = {word: entry.tags for word, entry in entries.items()}
    names = own_names(tagset, texts.documents, FLEX, project.categories_path)
    listed = {
        (headword.form, tag)
        for file in project.manifest.in_role("dictionary")
        if writing_system_of(project.copy_of(file))
        for headword in read_dictionary(project.copy_of(file)).headwords
        for tag in names.tags_of(headword.category)
    }
    return dictionary_entries(allowed, names, [(word, tag) for word, tag, _ in uses], listed)
