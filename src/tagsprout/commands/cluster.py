"""Unnamed word classes for the user's texts."""

import logging
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from tagsprout.cluster import consensus
from tagsprout.core.casing import fold_capitals
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import Files, as_paths
from tagsprout.core.notebook import html_table
from tagsprout.core.progress import Progress, part_of, silent
from tagsprout.core.settings import Orthography
from tagsprout.core.vocabulary import WordClasses
from tagsprout.formats.wordlists.classes import write_classes, write_paths
from tagsprout.project.reading import ALL_CORES, BY_EXTENSION, NO_SETTINGS, ReadOptions, read_corpus
from tagsprout.project.reading.machines import Machines

log = logging.getLogger(__name__)

DEFAULT_CLASSES = {"exchange": 17, "entropy": 13}  # As many as UPOS has tags, and as EAGLES has.
MAX_CLASSES = 2000


@dataclass(frozen=True)
class ClusterOptions:
    classes: int | None = None  # By default 17, or 13 with the entropy method.
    method: str = "exchange"  # Or "entropy", which is Kashefi's.
    fast: bool = False  # One exchange run, not a consensus.
    word_form: bool = True  # The entropy method can do without.
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in DEFAULT_CLASSES:
            raise TagsproutError(f"There is no method {self.method!r}.", "Use exchange or entropy.")
        if self.classes is not None and not 1 <= self.classes <= MAX_CLASSES:
            cause = f"Cannot make {self.classes:,} classes."
            raise TagsproutError(cause, f"Give `classes=` a number from 1 to {MAX_CLASSES:,}.")
        if self.fast and self.method != "exchange":
            raise TagsproutError("`fast=` is for the exchange method.", "Leave one of them out.")
        if not self.word_form and self.method != "entropy":
            raise TagsproutError(
                "Leaving out word forms is for the entropy method.", "Add `method=entropy`."
            )


@dataclass(frozen=True, eq=False)
class Clustering:
    """A class for each spelling in the corpus. Class 0 has the most tokens."""

    corpus: Corpus
    classes: WordClasses

    def paths(self) -> list[str]:
        """Each class's place in a binary tree over the classes."""
        from tagsprout.cluster.merging import hierarchy

        return hierarchy(self.corpus, self.classes)

    def write(self, stream: BinaryIO) -> None:
        write_classes(stream, self.classes, self.corpus.counts)

    def write_paths(self, stream: BinaryIO) -> None:
        write_paths(stream, self.classes, self.corpus.counts, self.paths())

    def words(self, number: int) -> list[str]:
        """The words of one class, commonest first."""
        members = np.flatnonzero(self.classes.of_word == number)
        members = members[np.argsort(-self.corpus.counts[members], kind="stable")]
        return [self.corpus.vocabulary.typed[word] for word in members.tolist()]

    def _repr_html_(self) -> str:
        tokens = np.bincount(self.classes.of_word, self.corpus.counts).astype(int).tolist()
        rows = ((c, count, " ".join(self.words(c)[:12])) for c, count in enumerate(tokens))
        return html_table(["class", "tokens", "commonest words"], rows)


DEFAULTS = ClusterOptions()


def cluster_words(
    texts: Files,
    options: ClusterOptions = DEFAULTS,
    reading: ReadOptions = BY_EXTENSION,
    orthography: Orthography = NO_SETTINGS,
    machines: Machines = ALL_CORES,
    progress: Progress = silent,
) -> Clustering:
    """Find unnamed word classes. Any tags in the texts are ignored.

    Args:
        texts: Files or folders.
        options: The number of classes, and the method.
        reading: How to read the files, where their extensions are not enough.
        orthography: The language's letters, sentence ends and case folding.
        machines: The threads or Dask workers to use.
        progress: Called with the name of each step and the share of the work that is done.
    """
    progress("Reading", 0)
    read = read_corpus(as_paths(texts), reading, orthography, machines)
    rest = part_of(progress, 0.1, 1)
    return cluster_corpus(read.corpus, options, read.orthography, machines.threads, rest)


def cluster_corpus(
    corpus: Corpus,
    options: ClusterOptions = DEFAULTS,
    orthography: Orthography = NO_SETTINGS,
    threads: int | None = None,
    progress: Progress = silent,
) -> Clustering:
    folded = _fold_spellings(corpus, orthography)
    count = options.classes or DEFAULT_CLASSES[options.method]
    if options.method == "entropy":
        from tagsprout.cluster.entropy import cluster_by_entropy

        found = cluster_by_entropy(
            folded, count, word_form=options.word_form, threads=threads, progress=progress
        )
    elif options.fast:
        found = consensus.cluster_fast(folded, count, options.seed, progress)
    else:
        found = consensus.cluster_words(folded, count, options.seed, threads, progress)
    of_spelling = np.empty(len(corpus.vocabulary), np.int32)
    of_spelling[corpus.word_ids] = found.of_word[folded.word_ids]
    classes = WordClasses(corpus.vocabulary, of_spelling, found.count)
    if classes.count < count:
        log.info("The text has only enough different words for %d classes.", classes.count)
    return Clustering(corpus, classes)


def _fold_spellings(corpus: Corpus, orthography: Orthography) -> Corpus:
    """A spelling has one class, so all of its tokens go the way that most of them are folded."""
    folded = fold_capitals(corpus, orthography)
    # A spelling's tokens are either one word or the other: lower-cased, or as they were.
    either = np.empty(len(corpus.vocabulary), np.int32)
    either[corpus.word_ids] = folded.word_ids
    differs = np.flatnonzero(either[corpus.word_ids] != folded.word_ids)
    other = either.copy()
    other[corpus.word_ids[differs]] = folded.word_ids[differs]
    lead = 2 * np.bincount(corpus.word_ids[differs], minlength=len(either)) - corpus.counts
    usual = np.where((lead > 0) | ((lead == 0) & (other < either)), other, either)
    return folded.with_words(folded.vocabulary, usual[corpus.word_ids])
