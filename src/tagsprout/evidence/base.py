"""The interface that every source of evidence has, and the precedence among people's labels."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from tagsprout.annotate.answers import Answers
from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Texts
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Labels, Source
from tagsprout.core.lexicon import MINOR_TAG, Lexicon
from tagsprout.core.progress import Progress
from tagsprout.core.settings import Settings
from tagsprout.evidence.metalanguages import Metalanguage
from tagsprout.evidence.parallel.counterparts import Counterparts
from tagsprout.naming.analysis import Analysis

Kind = Literal["hints", "encoder", "translations", "glosses", "dictionary"]


@dataclass(frozen=True, eq=False)
class InputFile:
    """A file that goes with the texts."""

    name: str  # As the user knows it.
    path: Path
    encoding: str
    read: Callable[[], Texts]  # Reads it as a text, in any format, with its own options.
    reviewed: bool = False  # A person has checked every tag in it, the model's included.
    translates: str | None = None  # The name of the text that it goes with, line by line.
    remembered: bool = False  # An earlier run took it in.

    @contextmanager
    def matching(self) -> Iterator[None]:
        """A new file that fits no text stops the run. An old one may just have outlived its own."""
        try:
            yield
        except TagsproutError as error:
            if not self.remembered:
                raise
            logging.getLogger(__name__).warning(
                "%s no longer fits the texts, and is not used. %s Give it again once it fits, or"
                " take it out with `tagsprout inputs PROJECT remove NAME`.",
                self.name,
                error.cause,
            )


@dataclass(frozen=True, eq=False)
class Inputs:
    """All that a source can draw on. The texts' documents carry their glosses and translations."""

    texts: Texts
    settings: Settings
    answers: Answers
    # Every role, each with its files in the order first given: "lexicon", "dictionary", "hints",
    # "translation", "tagger" and "classifier".
    files: Mapping[str, Sequence[InputFile]]
    own_tags: Corpus  # The texts, with only those of their tags that count as a person's.
    categories: Path  # The user's table from their files' categories to tags.
    cache: Path  # A folder for what is slow to compute and safe to delete.
    encoder: str | None = None
    threads: int | None = None
    repeated: Bools | None = None  # The own tags that we wrote from an entry for their word.
    translations: bool = True  # Whether to use them.
    glosses: bool = True
    metalanguage: Metalanguage | None = None  # Their language, if the user has stated it.


@dataclass(frozen=True, eq=False)
class WeakLabels:
    """A distribution over UPOS for some or all tokens, which may be of any quality.

    What a row lacks of one is doubt that the source has anything to say of that token.
    """

    name: str  # As a sentence would call them: "the hints in faroese.conllu".
    labels: Labels
    kind: Kind = "hints"  # The combiner has learned what each kind is good for.
    views: tuple[Floats, ...] = ()  # Further tables of tags, with the rows of `labels`.
    cues: Floats | None = None  # And figures from 0 to 1 about each of those rows.


class Section(NamedTuple):
    """A part of the report, filled in from the template `evidence/{name}.html`."""

    name: str
    title: str
    content: object


@dataclass(frozen=True, eq=False)
class Evidence:
    """What one source says. It fills in only the fields that it has something for.

    `words` and `tokens` are in the project's tags. They are never overruled if `source` says that
    a person gave them, and otherwise they only weigh on the beliefs.
    """

    source: Source = Source.MODEL
    words: Lexicon = field(default_factory=Lexicon)
    tokens: Labels | None = None
    questions: Ints | None = None  # For each token, the question that its label answers, or -1.
    weak_labels: WeakLabels | None = None
    features: Floats | None = None  # A row for each folded word. Like words have like rows.
    counterparts: Counterparts | None = None
    section: Section | None = None

    @property
    def is_empty(self) -> bool:
        tagged = self.tokens is not None and (self.tokens.rows >= 0).any()
        return not (tagged or self.words or self.weak_labels)

    def labels(self, analysis: Analysis, tokens: Ints | None = None) -> Labels:
        """Its labels in the project's tags, for those tokens or by default for all."""
        if self.tokens is not None:
            rows = self.tokens.rows
            return replace(self.tokens, rows=rows if tokens is None else rows[tokens])
        # A lexicon is written without the text in view, so it knows nothing of our folding.
        corpus = analysis.corpus if self.source == Source.LEXICON else analysis.folded
        tagset, orthography = analysis.settings.tagset, analysis.settings.orthography
        if tokens is None:
            rows = self.words.rows(corpus, orthography)
            return Labels(tagset, self.words.table(tagset, MINOR_TAG), rows)
        sentences = np.unique(corpus.sentence_of(tokens))
        part = corpus.select(sentences)
        words = self.words.about(part.vocabulary.words, orthography)
        rows = words.rows(part, orthography)[corpus.tokens_of(sentences).searchsorted(tokens)]
        return Labels(tagset, words.table(tagset, MINOR_TAG), rows)


class EvidenceSource(ABC):
    """To add one, subclass this in a module of its own, and list it in `evidence.SOURCES`."""

    def __init__(self, inputs: Inputs) -> None:
        """Read any files here, so that a bad one fails before the slow analysis."""
        self.inputs = inputs

    @abstractmethod
    def evidence(self, analysis: Analysis, progress: Progress) -> Iterator[Evidence]:
        """What it says of the text, given its classes, affixes and first beliefs. May be none."""


def by_people(evidence: Iterable[Evidence]) -> list[Evidence]:
    """The evidence that a person gave. Each outranks those before it."""
    return sorted((one for one in evidence if one.source != Source.MODEL), key=lambda e: e.source)


def counterparts_in(evidence: Iterable[Evidence]) -> Counterparts | None:
    return next((one.counterparts for one in evidence if one.counterparts), None)


def people_labels(
    analysis: Analysis, evidence: Iterable[Evidence], tokens: Ints | None = None
) -> tuple[Labels, Ints]:
    """The weightiest thing that a person has said about each token, and its `Source`."""
    size = len(analysis.corpus if tokens is None else tokens)
    labels = Labels.missing(analysis.settings.tagset, size)
    sources = np.full(size, Source.MODEL, np.int8)
    for one in by_people(evidence):
        layer = one.labels(analysis, tokens)
        if (said := layer.rows >= 0).any():
            labels = layer.over(labels)
            sources[said] = one.source
    return labels, sources
