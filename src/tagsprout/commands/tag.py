"""Tags files of any size: a passage at a time, from bytes in to bytes out."""

import io
import ntpath
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from tagsprout.core.arrays import Floats
from tagsprout.core.casing import fold_capitals
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Document, Passage
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import File, Files, as_paths
from tagsprout.core.labels import Tagging
from tagsprout.core.progress import Progress, silent
from tagsprout.core.settings import Orthography, TagColumn
from tagsprout.formats.citations import Layout, UniqueNames, file_label
from tagsprout.formats.conllu import ranked_bytes
from tagsprout.formats.conllu.checks import has_checks
from tagsprout.formats.conllu.reader import mended
from tagsprout.formats.pieces import with_taggings
from tagsprout.formats.table import (
    CONLLU,
    FLEX,
    Format,
    format_of,
    output_format,
    suffix_of,
)
from tagsprout.project.reading import ALL_CORES, BY_EXTENSION, read_source, require_words
from tagsprout.project.reading.machines import Machines, Shards
from tagsprout.project.reading.sources import Portion, ReadOptions, find_files, open_sources
from tagsprout.project.returns.ledger import Ledger
from tagsprout.project.returns.overwriting import guard_output
from tagsprout.taggers.model import Model, load_model

MAX_TOP = 100
_BATCH_LENGTH = 400_000  # Characters.
_BARE = ("slash", "vertical")
_COLUMNS: dict[str, TagColumn] = {"upos": "upos", "xpos": "xpos"}


@dataclass(frozen=True)
class TagOptions:
    to: str | None = None  # By default the output's extension decides, or else it is CoNLL-U.
    details: bool = False
    top: int | None = None
    orthography: Orthography | None = None  # In place of the model's.
    letters: str = ""
    writing_system: str | None = None  # For LIFT.

    def __post_init__(self) -> None:
        to = output_format(self.to, None, CONLLU).name
        if self.top and to != "conllu":
            raise TagsproutError("Only CoNLL-U has room for `top=`.", "Give `to=conllu`.")
        if self.details and to in _BARE:
            raise TagsproutError(f"There is no room for `details=` in {to}.", "Give `to=conllu`.")
        if self.top is not None and not 1 <= self.top <= MAX_TOP:
            raise TagsproutError(f"`top=` cannot be {self.top}.", f"Give 1 to {MAX_TOP}.")


PLAIN_CONLLU = TagOptions()


class _Task(NamedTuple):
    source: Portion
    label: str
    passage: int
    alone: bool

    @property
    def ends(self) -> bool:
        """Whether its file ends with it."""
        return not isinstance(self.source, Passage) or self.source.ends


@dataclass(frozen=True, eq=False)
class _Job:
    """All that a thread or another machine needs in order to turn passages into their output."""

    model: Model
    reading: ReadOptions
    orthography: Orthography
    options: TagOptions

    def __call__(self, tasks: Sequence[_Task]) -> list[bytes]:
        # Taken alone, a file is named in its errors, and has only its own tags to find room for.
        if len(tasks) > 1:
            with suppress(TagsproutError):
                return self._output(list(self._merged(tasks)))
        return [data for task in tasks for data in self._output([task])]

    def _merged(self, tasks: Sequence[_Task]) -> Iterator[_Task]:
        """CoNLL-U is only retagged, so files can be read as one if all or none have checks."""

        def kind(task: _Task) -> tuple[bool, bool]:
            merges = task.source.format == self.options.to == CONLLU.name and not self.options.top
            return merges, merges and has_checks(task.source.text)

        for (merges, _), run in groupby(tasks, kind):
            first, *others = run
            if merges:
                text = "".join(mended(task.source.text) for task in (first, *others))
                yield first._replace(source=replace(first.source, text=text))
            else:
                yield from (first, *others)

    def _output(self, tasks: Sequence[_Task]) -> list[bytes]:
        documents, model, options = list(map(self._read, tasks)), self.model, self.options
        layouts, format = list(map(self._layout, tasks)), output_format(options.to, None)
        if options.top:
            return list(map(self._ranked, documents, layouts))
        corpus = Corpus.join([document.corpus for document in documents])
        tagging = model.tag(corpus, options.details or options.to == "jsonl")
        if options.to != "slash":  # It has no room for them.
            tagging = model.with_columns(corpus, tagging)
        if format.encode_together:
            return list(format.encode_together(documents, corpus, tagging, layouts))
        assert format.encode
        parts = zip(with_taggings(documents, tagging), layouts, strict=True)
        return [data for part, layout in parts for data in format.encode(*part, layout)]

    def _layout(self, task: _Task) -> Layout:
        column = _COLUMNS.get((self.reading.column or "").lower(), self.model.settings.column)
        return Layout(self.options.details, column, task.label, task.passage, task.ends, task.alone)

    def _ranked(self, document: Document, layout: Layout) -> bytes:
        ranks, probabilities = self._ranks(document.corpus)
        ranks = [self.model.with_columns(document.corpus, tagging) for tagging in ranks]
        return b"".join(ranked_bytes(document, ranks, probabilities, layout))

    def tagged(self, task: _Task) -> tuple[Document, Tagging]:
        """For the formats that cannot be written a passage at a time."""
        document = self._read(task)
        tagging = self.model.tag(document.corpus, details=True)
        return document, self.model.with_columns(document.corpus, tagging)

    def _read(self, task: _Task) -> Document:
        # Settings that are given now outrank what the model learned with its own.
        learned = None if self.options.orthography else self.model.splitter
        document = read_source(task.source, self.reading, self.orthography, learned)
        return self.model.in_words(document)

    def _ranks(self, corpus: Corpus) -> tuple[list[Tagging], Floats]:
        """A tagging for each rank, and each sentence's probability at that rank."""
        ranking = self.model.top(corpus, self.options.top or 1)
        if not self.options.details:
            return [Tagging(ranking.tagset, tags) for tags in ranking.tags], ranking.probabilities
        sources, chances = self.model.tag(corpus, True).sources, self.model.probabilities(corpus)
        tokens = np.arange(len(corpus))
        ranks = [Tagging(ranking.tagset, t, chances[tokens, t], sources) for t in ranking.tags]
        return ranks, ranking.probabilities


def tag_files(
    model: File,
    paths: Files,
    output: File | BinaryIO,
    options: TagOptions = PLAIN_CONLLU,
    reading: ReadOptions = BY_EXTENSION,
    machines: Machines = ALL_CORES,
    progress: Progress = silent,
) -> None:
    """Tag files of any size. A run on Dask that writes a file can resume.

    Args:
        model: A model file or a project folder.
        paths: Files or folders.
        output: A file, or a stream of bytes.
        options: What to write.
        reading: How to read the files, where their extensions are not enough.
        machines: The threads or Dask workers to use.
        progress: Called with the name of each step and the share of the work that is done.
    """
    model, paths = Path(model), as_paths(paths)
    files, ledger = find_files(paths), Ledger.of_model(model)
    if isinstance(output, str | Path):
        output = Path(output)
        guard_output(output, [model, *paths], ledger)
    # A table of tokens is often named .tsv, so that extension does not call for a lexicon.
    by_name = None if isinstance(output, Path) and suffix_of(output) == ".tsv" else output
    format = output_format(options.to, by_name, CONLLU)
    options = replace(options, to=format.name)
    model_file = _model_of_project(model) if model.is_dir() else model
    loaded = load_model(model_file)
    orthography = (options.orthography or loaded.settings.orthography).with_letters(options.letters)
    job = _Job(loaded, reading, orthography, options)
    tasks = _tasks(files, job, progress)
    if not format.encode:
        table = model / "categories.tsv" if model.is_dir() else None
        with closing(machines.map(job.tagged, tasks)) as parts:
            if format.write_back:
                _write_back(parts, files, job, format, table, output, [model, *paths], ledger)
            else:
                with ledger.writing(output, format, files) as file:
                    _write_words(parts, files, job, format, table, file)
        return
    column = _COLUMNS.get((reading.column or "").lower(), loaded.settings.column)
    batches = _batches(tasks, options.top or 1)
    writing = ledger.writing(output, format, files, reading=ReadOptions(column=column))
    if (
        isinstance(output, Path)
        and machines.uses_dask
        and (output.is_file() or not output.exists())
    ):
        recipe = model_file.read_bytes() + repr((reading, options)).encode()
        with Shards(output, recipe) as shards, writing as file:
            _write(file, shards.map(job, batches, machines), files)
    else:
        with writing as file:
            _write(file, machines.map(job, batches), files)


def _write_back(
    parts: Iterator[tuple[Document, Tagging]],
    files: Sequence[Path],
    job: _Job,
    format: Format,
    table: Path | None,
    output: Path | BinaryIO,
    inputs: Sequence[Path],
    ledger: Ledger,
) -> None:
    from tagsprout.commands.outputs import TaggedFile, write_back

    tagged = []
    for path, (document, tagging) in zip(files, parts, strict=True):
        if document.format != format.name or str(path) == "-":
            cause = f"Tags are written back only into {format.title} files, and this is not one."
            raise TagsproutError(
                cause, "Choose another format, such as `to=conllu`.", document.name
            )
        tagged.append(TaggedFile(path.name, path, job.reading, document, tagging))
    check = partial(guard_output, inputs=inputs, ledger=ledger)
    write_back(tagged, format, table, output, check, ledger, files, job.orthography)


def _write_words(
    parts: Iterator[tuple[Document, Tagging]],
    files: Sequence[Path],
    job: _Job,
    format: Format,
    table: Path | None,
    output: BinaryIO,
) -> None:
    """The lexicon of the tagged text, or those of its words that the model's lexicon has."""
    from tagsprout.commands import outputs
    from tagsprout.project.word_list import write_words

    corpora, taggings, from_flex = [], [], []
    for document, tagging in parts:
        corpora.append(document.corpus)
        taggings.append((tagging.tags, tagging.confidence, tagging.sources))
        from_flex += [document] * (document.format == FLEX.name)
    corpus, model, data = Corpus.join(corpora), job.model, io.BytesIO()
    require_words(len(corpus), files)
    if format.write_dictionary:
        known = model.lexicon.about(corpus.vocabulary.words, job.orthography).entries
        allowed = {word: entry.tags for word, entry in known.items()}
        entries = outputs.dictionary_entries(
            allowed, outputs.own_names(model.tagset, from_flex, FLEX, table)
        )
        sources = [Path(document.name) for document in from_flex if Path(document.name).is_file()]
        language = outputs.choose_writing_system(job.options.writing_system, sources)
        format.write_dictionary(data, entries, language)
    elif format.write_lexicon:
        tags, confidence, origins = map(np.concatenate, zip(*taggings, strict=True))
        whole = Tagging(model.tagset, tags, confidence, origins)
        write_words(lexicon := io.BytesIO(), fold_capitals(corpus, job.orthography), whole)
        format.write_lexicon(data, lexicon.getvalue())
    output.write(data.getvalue())


def _model_of_project(folder: Path) -> Path:
    """The project's tagger, retrained first if there are newer answers."""
    from tagsprout.commands.refreshing import open_fresh

    return open_fresh(folder).model_path


def _tasks(files: Sequence[Path], job: _Job, progress: Progress) -> Iterator[_Task]:
    started, passage, label, unique = 0, 0, "", UniqueNames()
    letters, copies = job.orthography.letters, job.options.top or 1
    sources = open_sources(files, job.reading, letters, limited=False, copies=copies)
    for source in sources:
        passage += 1
        if not (isinstance(source, Passage) and source.continues):
            started, passage, label = started + 1, 1, unique(file_label(source.name))
        line = f", line {source.first_line:,}" if isinstance(source, Passage) else ""
        progress(f"Tagging {ntpath.basename(source.name)}{line}", (started - 1) / len(files))
        yield _Task(source, label, passage, len(files) == 1)


def _batches(tasks: Iterator[_Task], copies: int) -> Iterator[list[_Task]]:
    """Short files go together, since each step has a cost of its own however few the words."""
    batch: list[_Task] = []
    length = 0
    for task in tasks:
        batch.append(task)
        length += copies * (len(task.source.text) + 1)
        if length > _BATCH_LENGTH or not task.ends:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch


def _write(
    stream: BinaryIO, results: Generator[list[bytes], None, None], files: Sequence[Path]
) -> None:
    size = 0
    with closing(results):
        for result in results:
            stream.writelines(result)
            stream.flush()
            size += sum(map(len, result))
    # An empty CoNLL-U file is a valid one, and an empty pipe is an everyday thing.
    if not all(str(file) == "-" or format_of(file) is CONLLU for file in files):
        require_words(size, files)
