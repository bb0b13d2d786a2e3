"""Corpus queries on a project or on tagged files, and their results as spreadsheets."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from tagsprout.annotate.concordance import loose_spelling
from tagsprout.commands.refreshing import open_fresh
from tagsprout.commands.stored import stored_tagging
from tagsprout.core.document import Texts
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import File, Files, as_paths, is_project
from tagsprout.core.labels import Source, Tagging
from tagsprout.core.progress import Progress, silent
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UPOS
from tagsprout.evidence.parallel.matching import match_translation
from tagsprout.formats.conllu.reader import read_details
from tagsprout.formats.decoding import write_file
from tagsprout.formats.office.tables import as_cell
from tagsprout.formats.table import CONLLU, suffix_of
from tagsprout.formats.wordlists.categories import propose_tags
from tagsprout.project.folder import Project
from tagsprout.project.reading import (
    BY_EXTENSION,
    ReadOptions,
    read_string,
    read_texts,
    read_translation,
)
from tagsprout.project.returns.ledger import Ledger
from tagsprout.project.returns.overwriting import guard_output
from tagsprout.query.cql import is_phrase, parse_query
from tagsprout.query.hints import find_hints
from tagsprout.query.index import Attribute, Index, TextIndex, TokenTable
from tagsprout.query.matches import Match, Matches, find_matches

Row = Sequence[str | int]


@dataclass(frozen=True, eq=False)
class TaggedCorpus:
    """A corpus in memory, for any number of queries."""

    index: Index

    def search(self, query: str) -> Matches:
        """The matches of a `query`, which is CQL or a plain phrase."""
        split = partial(_split, self.index.text.texts.orthography)
        return find_matches(self.index, query, split, loose_spelling)

    def table(self) -> TokenTable:
        """Columns by name, with a row for each token. `pandas.DataFrame` takes it as it is."""
        return self.index.table()


def load_corpus(
    source: Files, *, reading: ReadOptions = BY_EXTENSION, progress: Progress = silent
) -> TaggedCorpus:
    """A tagged corpus, to search or to use as a table.

    Args:
        source: A project, or files in any format that Tagsprout reads.
        reading: How to read the files, where their extensions are not enough.
        progress: Follows a project as it takes in new answers.
    """
    paths = as_paths(source)
    if len(paths) == 1 and is_project(paths[0]):
        return TaggedCorpus(_project_index(paths[0], progress))
    return TaggedCorpus(_file_index(paths, reading))


def search(
    source: Files, query: str, *, reading: ReadOptions = BY_EXTENSION, progress: Progress = silent
) -> Matches:
    """The longest match of a query that starts at each token. Matches may overlap.

    Args:
        source: A project, or files in any format that Tagsprout reads.
        query: CQL, such as `[tag="ADJ"] [word=".*ka"]`, or a plain phrase.
        reading: How to read the files, where their extensions are not enough.
        progress: Follows a project as it takes in new answers.
    """
    if not is_phrase(query):
        parse_query(query)  # A slip should not have to wait for the corpus.
    return load_corpus(source, reading=reading, progress=progress).search(query)


def _project_index(path: Path, progress: Progress) -> Index:
    project = open_fresh(path, progress)
    project.mention_changed_inputs()
    texts = project.read_texts()
    return Index(text_index(project, texts), stored_tagging(project, texts))


def text_index(project: Project, texts: Texts) -> TextIndex:
    """With the translations that the project has in files of their own."""
    apart = defaultdict(list)
    for file in project.manifest.in_role("translation") if project.run.translations else ():
        path = project.copy_of(file)
        translation = read_translation(path, file.reading).documents[0]
        with suppress(TagsproutError):  # It has outlived its text, as each build reports.
            for pair in match_translation(texts.documents, translation, path, file.translates):
                for sentence in range(*texts.corpus.offsets.searchsorted([pair.start, pair.end])):
                    apart[sentence].append(pair.text)
    return TextIndex(texts, apart)


def _file_index(paths: list[Path], reading: ReadOptions) -> Index:
    texts = read_texts(paths, reading)
    corpus = texts.corpus
    if reading.column and all(document.format == CONLLU.name for document in texts.documents):
        universal = read_texts(paths, replace(reading, column=None)).corpus
    else:
        universal = corpus
    nearest = [(*propose_tags(name, UPOS), "")[0] for name in universal.tagset.names]
    return Index(TextIndex(texts), _own_tagging(texts), Attribute.of(nearest, universal.tags))


def _own_tagging(texts: Texts) -> Tagging:
    """A file's tags are its `Input`, unless it says where they came from, as our CoNLL-U does."""
    corpus = texts.corpus
    labels, confidence = map(np.concatenate, zip(*map(read_details, texts.documents), strict=True))
    sources = np.where(corpus.tags >= 0, Source.INPUT, -1).astype(np.int8)
    if labels.any():
        for source in Source:
            sources[labels == source.label] = source
    return Tagging(corpus.tagset, corpus.tags, confidence, sources)


def _split(orthography: Orthography, word: str) -> list[str]:
    corpus = read_string(word, replace(orthography, infer=False)).corpus
    return corpus.words(0, len(corpus))


def hints_for(matches: Matches, query: str) -> list[str]:
    """What looks like a slip in the query that found these."""
    return find_hints(matches.index, query, len(matches) > 0, loose_spelling)


def tabulate(matches: Matches, by: str | None) -> tuple[Sequence[str], Iterable[Row]]:
    """A header, and the concordance's rows or else the counts."""
    return ((by, "matches"), matches.counts(by)) if by else (Match._fields, matches)


def export_matches(matches: Matches, output: File, by: str | None = None) -> None:
    """Write a concordance as a spreadsheet.

    Args:
        matches: What `search` found.
        output: A file whose name ends in `.xlsx`, `.csv` or `.tsv`.
        by: Write the counts by `form`, `tag`, `document` or another attribute instead.
    """
    path = Path(output)
    suffix = suffix_of(path)
    if suffix not in (".xlsx", ".csv", ".tsv", ".txt"):
        raise TagsproutError(
            "The format is not clear.", "End the name in .xlsx, .csv or .tsv.", path
        )
    guard_output(path, [Path(one.name) for one in matches.index.text.texts.documents])
    Ledger().hand_over(path)
    with write_file(path) as file:
        write_matches(file, matches, by, suffix)


def write_matches(stream: BinaryIO, matches: Matches, by: str | None, suffix: str) -> None:
    header, rows = tabulate(matches, by)
    if suffix == ".xlsx":
        from tagsprout.formats.office.workbook_writer import write_workbook

        write_workbook(stream, "Matches", header, rows)
        return
    # Excel takes a file without a BOM for a legacy encoding.
    text = io.TextIOWrapper(stream, "utf-8-sig", newline="")
    writer = csv.writer(text, "excel" if suffix == ".csv" else "excel-tab")
    writer.writerow(header)
    writer.writerows([as_cell(c) if isinstance(c, str) else c for c in row] for row in rows)
    text.detach()
