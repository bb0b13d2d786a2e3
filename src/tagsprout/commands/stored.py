"""A project's texts with the tags that it has stored, and the outputs that are made from both."""

import io
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from tagsprout.commands.outputs import (
    TaggedFile,
    choose_writing_system,
    dictionary_entries,
    own_names,
    write_back,
)
from tagsprout.core.casing import fold_capitals
from tagsprout.core.document import Texts
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Source, Tagging
from tagsprout.core.tagset import UNTAGGED
from tagsprout.core.vocabulary import word_key
from tagsprout.formats.conllu import write_conllu
from tagsprout.formats.conllu.reader import MISC, TAG_COLUMNS, parse_details
from tagsprout.formats.conllu.rows import kinds_of_rows
from tagsprout.formats.decoding import read_bytes
from tagsprout.formats.pieces import with_taggings
from tagsprout.formats.table import FLEX, Format
from tagsprout.formats.wordlists.dictionary import read_dictionary
from tagsprout.formats.wordlists.lift_writer import writing_system_of
from tagsprout.formats.wordlists.own_names import category_uses
from tagsprout.project.folder import Project
from tagsprout.project.returns.ledger import Ledger


def conllu_of(project: Project) -> str:
    texts, stream = project.read_texts(), io.BytesIO()
    tagging = stored_tagging(project, texts)
    write_conllu(stream, texts.documents, tagging, True, project.settings.column)
    return stream.getvalue().decode()


def stored_tagging(project: Project, texts: Texts, rebuilt: bool = False) -> Tagging:
    """The tags of `tagged.conllu`, with their details."""
    path, tagset = project.tagged_path, project.settings.tagset
    column = TAG_COLUMNS[project.settings.column]
    changed = TagsproutError(
        "This file no longer matches the project's texts.",
        "Make corrections with `tagsprout annotate`. Delete the file to have it written again.",
        path,
    )
    rows, kinds = kinds_of_rows(read_bytes(path), column)
    named = {word_key(name): at for name, at in tagset.ids.items()}
    known = {source.label: source for source in Source}
    details = [parse_details(row[-1]) for row in rows]
    whole = all(len(row) == MISC + 1 and word_key(row[column]) in named for row in rows)
    if not whole or not all(source for source, _ in details):
        raise changed
    if len(kinds) != len(texts.corpus):
        if rebuilt or project.stale:
            raise changed
        from tagsprout.project.building import rebuild_for_reading

        return stored_tagging(rebuild_for_reading(project), texts, rebuilt=True)
    return Tagging(
        tagset,
        np.array([named[word_key(row[column])] for row in rows], np.int16)[kinds],
        np.array([chance for _, chance in details], np.float32)[kinds],
        np.array([known.get(source, Source.MODEL) for source, _ in details], np.int8)[kinds],
    )


def write_back_texts(
    project: Project,
    format: Format,
    output: Path | BinaryIO,
    check: Callable[[Path], object],
    ledger: Ledger,
    made_from: Sequence[Path],
) -> list[Path]:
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
    how = check, ledger, made_from, texts.orthography
    return write_back(files, format, project.categories_path, output, *how)


def dictionary_of(project: Project, code: str | None) -> tuple[Mapping[str, Sequence[str]], str]:
    """Its entries and its writing system, which has this `code` if one is given."""
    sources = [*project.manifest.in_role("dictionary"), *project.manifest.texts]
    return _answered_words(project), choose_writing_system(code, map(project.copy_of, sources))


def _answered_words(project: Project) -> Mapping[str, Sequence[str]]:
    """The words of answers and lexicons. FLEx would double those that its dictionary has."""
    from tagsprout.taggers.model import load_model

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
