"""Names for word classes that were made elsewhere."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from tagsprout.commands.cluster import MAX_CLASSES
from tagsprout.core.arrays import Ints
from tagsprout.core.casing import fold_capitals
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import File, Files, as_paths
from tagsprout.core.notebook import html_table
from tagsprout.core.progress import Progress, part_of, silent
from tagsprout.core.settings import Orthography
from tagsprout.core.vocabulary import word_key
from tagsprout.formats.settings import read_settings
from tagsprout.formats.wordlists.classes import ClassFile, read_classes
from tagsprout.morphology import induce_morphology
from tagsprout.naming.universals import namer
from tagsprout.naming.universals.membership import Membership
from tagsprout.pipeline.induction import analyse, check_namer
from tagsprout.project.building import read_typology
from tagsprout.project.reading import ALL_CORES, BY_EXTENSION, ReadOptions, read_corpus
from tagsprout.project.reading.machines import Machines

log = logging.getLogger(__name__)

COLUMNS = (
    *("class", "upos", "probability", "runner_up", "runner_up_probability", "category"),
    *("tokens", "words", "affix_maps", "reasons"),
)
SHOWN_WORDS = 8
SHOWN_MAPS = 3


@dataclass(frozen=True)
class NameOptions:
    namer: str = "learned"  # Or "universals".
    facts: tuple[str, ...] = ()  # Besides those in the settings.
    universals: File | None = None  # An edited universals file.
    settings: File | None = None  # A settings.toml.
    letters: str = ""  # Marks and digits that are parts of words.
    seed: int = 0


@dataclass(frozen=True, eq=False)
class NamedClasses:
    """`labels[k]` is what the input calls class `k`."""

    labels: tuple[str, ...]
    classes: Membership
    naming: namer.Naming

    def rows(self) -> Iterator[tuple[str, ...]]:
        """One for each class, under `COLUMNS`."""
        uses, typed = self.classes.uses.T.tocsr(), self.classes.corpus.vocabulary.typed
        for index, reason in enumerate(self.naming.reasons):
            own = slice(uses.indptr[index], uses.indptr[index + 1])
            words, counts = uses.indices[own], uses.data[own]
            commonest = words[np.lexsort((words, -counts))[:SHOWN_WORDS]]
            yield (
                *(self.labels[index], reason.upos, f"{reason.probability:.3f}"),
                *(reason.runner_up, f"{reason.runner_up_probability:.3f}", reason.category),
                f"{self.classes.sizes[index]:.0f}",
                " ".join(typed[word] for word in commonest),
                self._affix_maps(index),
                " ".join(reason.because),
            )

    def _affix_maps(self, index: int) -> str:
        maps = [found for found in self.naming.properties.affix_maps if found.source == index]
        return "; ".join(f"{m.rule} to {self.labels[m.target]}" for m in maps[:SHOWN_MAPS])

    def write(self, stream: BinaryIO) -> None:
        for row in (COLUMNS, *self.rows()):
            cells = (" ".join(cell.replace("\t", " ").splitlines()) for cell in row)
            stream.write(("\t".join(cells) + "\n").encode())

    def _repr_html_(self) -> str:
        return html_table(COLUMNS, self.rows())


DEFAULTS = NameOptions()


def name_classes(
    texts: Files,
    classes: File | None = None,
    options: NameOptions = DEFAULTS,
    reading: ReadOptions = BY_EXTENSION,
    machines: Machines = ALL_CORES,
    progress: Progress = silent,
) -> NamedClasses:
    """Give each word class a UPOS tag, with its reasons.

    Args:
        texts: Files or folders.
        classes: A table of words and classes. Without it, the texts' own tags are the classes.
        options: The namer, and what is known of the language.
        reading: How to read the files, where their extensions are not enough.
        machines: The threads or Dask workers to use.
        progress: Called with the name of each step and the share of the work that is done.
    """
    check_namer(options.namer)
    settings_path = Path(options.settings) if options.settings else None
    settings = read_settings(settings_path)
    typology = read_typology(
        options.universals,
        (*settings.facts, *options.facts),
        settings_path if settings.facts else None,
    )
    class_file = read_classes(Path(classes), reading.encoding) if classes else None
    progress("Reading", 0)
    reading = reading.following(settings)
    read = read_corpus(texts, reading, settings.orthography.with_letters(options.letters), machines)
    folded = fold_capitals(read.corpus, read.orthography)
    if class_file and classes:
        labels, place = class_file.names, Path(classes)
        of_token = _look_up(class_file, read.corpus, folded, read.orthography)
    else:
        labels, of_token, place = read.corpus.tagset.names, read.corpus.tags, as_paths(texts)[0]
    _check_classes(of_token, len(labels), place, from_file=class_file is not None)
    membership = Membership.of_tokens(folded, of_token, len(labels))

    if options.namer == "universals":
        progress("Finding affixes", 0.3)
        morphology = induce_morphology(folded, read.orthography)
        progress("Naming the classes", 0.6)
        naming = namer.name_classes(membership, morphology, typology)
    else:
        analysis = analyse(
            read.corpus,
            replace(settings, orthography=read.orthography),
            typology=typology,
            seed=options.seed,
            threads=machines.threads,
            progress=part_of(progress, 0.1, 0.9),
        )
        naming = namer.explain(membership, analysis.beliefs, analysis.morphology, typology)
    for finding in naming.profile:
        log.info("%s", finding)
    return NamedClasses(labels, membership, naming)


def _look_up(file: ClassFile, corpus: Corpus, folded: Corpus, orthography: Orthography) -> Ints:
    """Each token's class, or -1. Other programs often lower-case the text that they cluster."""
    known, of_word = file.classes.vocabulary, np.append(file.classes.of_word, -1)
    exact = known.find(corpus.vocabulary.words)[corpus.word_ids]
    lowered = known.find(word_key(orthography.lower(word)) for word in folded.vocabulary.words)
    return of_word[np.where(exact >= 0, exact, lowered[folded.word_ids])]


def _check_classes(of_token: Ints, count: int, path: Path, from_file: bool) -> None:
    if count > MAX_CLASSES:
        cause = f"There are {count:,} classes, and the limit is {MAX_CLASSES:,}."
        raise TagsproutError(cause, "Check whether the word and class columns are swapped.", path)
    covered = (of_token >= 0).mean()
    if not covered and from_file:
        cause = "None of this file's words is in the text."
        raise TagsproutError(cause, "Check that the word comes first, then its class.", path)
    if not covered:
        remedy = "Give a class file with `classes=`, or tagged text with its `format=`."
        raise TagsproutError("This text has no tags to name.", remedy, path)
    if covered < 0.99:
        log.info("%.0f%% of the text's words are in no class.", 100 * (1 - covered))
