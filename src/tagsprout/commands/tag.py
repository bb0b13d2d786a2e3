"""Tags files of any size: a passage at a time, from bytes in to bytes out."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from tagsprout.core.arrays import Floats
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Passage
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import File, Files, as_paths, refuse_to_overwrite
from tagsprout.core.labels import Tagging
from tagsprout.core.progress import Progress, silent
from tagsprout.core.settings import Orthography, TagColumn
from tagsprout.formats.citations import Layout, UniqueNames, file_label
from tagsprout.formats.conllu import ranked_bytes
from tagsprout.formats.decoding import write_file
from tagsprout.formats.table import CONLLU, STREAM_WRITABLE, format_of
from tagsprout.project.reading import ALL_CORES, BY_EXTENSION, read_source, require_words
from tagsprout.project.reading.machines import Machines, Shards
from tagsprout.project.reading.sources import Portion, ReadOptions, find_files, open_sources
from tagsprout.taggers.model import Model, load_model

MAX_TOP = 100
_COLUMNS: dict[str, TagColumn] = {"upos": "upos", "xpos": "xpos"}


@dataclass(frozen=True)
class TagOptions:
    to: str = "conllu"
    details: bool = False
    top: int | None = None
    orthography: Orthography | None = None  # In place of the model's.
    letters: str = ""

    def __post_init__(self) -> None:
        if self.to not in STREAM_WRITABLE:
            remedy = f"Give one of {', '.join(STREAM_WRITABLE)}."
            raise TagsproutError(f"`tag` cannot write {self.to!r}.", remedy)
        if self.to != "conllu" and (self.top or (self.details and self.to != "jsonl")):
            raise TagsproutError(
                "Only CoNLL-U has room for `details=` and `top=`.", "Leave out `to=`."
            )
        if self.top is not None and not 1 <= self.top <= MAX_TOP:
            raise TagsproutError(f"`top=` cannot be {self.top}.", f"Give 1 to {MAX_TOP}.")


PLAIN_CONLLU = TagOptions()


class _Task(NamedTuple):
    source: Portion
    label: str
    passage: int
    alone: bool


@dataclass(frozen=True, eq=False)
class _Job:
    """All that a thread or another machine needs in order to turn a passage into its output."""

    model: Model
    reading: ReadOptions
    orthography: Orthography
    options: TagOptions

    def __call__(self, task: _Task) -> list[bytes]:
        document = self.model.in_words(read_source(task.source, self.reading, self.orthography))
        options = self.options
        column = _COLUMNS.get((self.reading.column or "").lower(), self.model.settings.column)
        ends = not isinstance(task.source, Passage) or task.source.ends
        layout = Layout(options.details, column, task.label, task.passage, ends, task.alone)
        if options.top:
            return [b"".join(ranked_bytes(document, *self._ranks(document.corpus), layout))]
        tagging = self.model.tag(document.corpus, options.details or options.to == "jsonl")
        encode = STREAM_WRITABLE[options.to].encode
        assert encode
        return list(encode(document, tagging, layout))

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
    files = find_files(paths)
    if isinstance(output, str | Path):
        output = Path(output)
        refuse_to_overwrite(output, [model, *paths])
    model_file = _model_of_project(model) if model.is_dir() else model
    loaded = load_model(model_file)
    orthography = (options.orthography or loaded.settings.orthography).with_letters(options.letters)
    job = _Job(loaded, reading, orthography, options)
    tasks = _tasks(files, job, progress)
    if not isinstance(output, Path):
        _write(output, machines.map(job, tasks), files)
    elif machines.uses_dask and (output.is_file() or not output.exists()):
        recipe = model_file.read_bytes() + repr((reading, options)).encode()
        with Shards(output, recipe) as shards, write_file(output) as file:
            _write(file, shards.map(job, tasks, machines), files)
    else:
        with write_file(output) as file:
            _write(file, machines.map(job, tasks), files)


def _model_of_project(folder: Path) -> Path:
    """The project's tagger, retrained first if there are newer answers."""
    from tagsprout.project.folder import Project

    project = Project.open(folder)
    if project.stale:
        from tagsprout.project.building import refresh

        refresh(project)
    return project.model_path


def _tasks(files: Sequence[Path], job: _Job, progress: Progress) -> Iterator[_Task]:
    started, passage, label, unique = 0, 0, "", UniqueNames()
    letters, copies = job.orthography.letters, job.options.top or 1
    sources = open_sources(files, job.reading, letters, limited=False, copies=copies)
    for source in sources:
        passage += 1
        if not (isinstance(source, Passage) and source.continues):
            started, passage, label = started + 1, 1, unique(file_label(source.name))
        line = f", line {source.first_line:,}" if isinstance(source, Passage) else ""
        progress(f"Tagging {Path(source.name).name}{line}", (started - 1) / len(files))
        yield _Task(source, label, passage, len(files) == 1)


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
