"""Scoring one prediction, two against each other, or a method by cross-validation."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Tagging
from tagsprout.core.notebook import html_table
from tagsprout.core.paths import File, Files
from tagsprout.core.progress import Progress, part_of, silent
from tagsprout.core.settings import Orthography, Settings
from tagsprout.core.tagset import UNTAGGED, Tagset
from tagsprout.evaluate import measures, scores
from tagsprout.evaluate.folds import split_folds
from tagsprout.project.evaluation.reading import (
    in_column_of,
    read_classes_of,
    read_prediction,
    read_tagged,
)
from tagsprout.project.evaluation.summary import figures, summary
from tagsprout.project.reading import BY_EXTENSION, NO_SETTINGS, ReadOptions
from tagsprout.taggers.model import Model

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A part is `None` where it does not apply. Unnamed classes have only `classes`."""

    gold: Corpus
    predicted: Tagging
    classes: scores.ClassScores
    tags: scores.TagScores | None = None
    familiarity: scores.Familiarity | None = None
    comparison: scores.Comparison | None = None
    fold_accuracies: tuple[float, ...] = ()

    def to_json(self) -> dict[str, Any]:
        """One flat object. Scores are shares, from 0 to 1."""
        found: dict[str, Any] = {"accuracy": None}
        for part in (self.classes, self.familiarity, self.comparison, self.tags):
            found |= asdict(part) if part else {}
        return found | ({"fold_accuracies": self.fold_accuracies} if self.fold_accuracies else {})

    def __str__(self) -> str:
        return summary(self)

    def _repr_html_(self) -> str:
        return html_table(("Measure", "Score", ""), figures(self))


def evaluate(
    gold: File,
    predicted: File,
    *,
    against: File | None = None,
    training: Files = (),
    reading: ReadOptions = BY_EXTENSION,
    orthography: Orthography = NO_SETTINGS,
    seed: int = 0,
) -> Evaluation:
    """`against` is a second prediction to compare with. `training` tells which words are known."""
    predictions = [Path(path) for path in (predicted, against) if path]
    reading = in_column_of(predictions, reading)
    texts = read_tagged(gold, reading, orthography)
    if classes := read_classes_of(Path(predicted), texts.corpus, reading):
        if against or training:
            cause = "--against and --train need named tags, and this is a file of classes."
            raise TagsproutError(cause, "Leave them out.", predicted)
        return Evaluation(texts.corpus, classes, scores.score_classes(texts.corpus, classes.tags))
    taggings = [read_prediction(path, texts, reading) for path in predictions]
    corpus, (tags, *other) = _in_one_tagset(texts.corpus, taggings)
    evaluation = _score(corpus, tags, seed)
    if training:
        known = scores.known_tokens(corpus, read_tagged(training, reading, orthography).corpus)
        evaluation = replace(evaluation, familiarity=scores.score_familiarity(corpus, tags, known))
    if other:
        evaluation = replace(evaluation, comparison=scores.compare(corpus, tags, other[0], seed))
    return evaluation


def cross_validate(
    gold: File,
    folds: int,
    method: str = "crf",
    *,
    against: str | None = None,
    reading: ReadOptions = BY_EXTENSION,
    orthography: Orthography = NO_SETTINGS,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Tags each fold with a tagger trained on the others. `against` is a second method."""
    from tagsprout.project.train import TrainOptions, train_tagger

    methods = [TrainOptions(name, seed) for name in (method, against) if name]
    texts = read_tagged(gold, reading, orthography)
    corpus = texts.corpus
    tags = np.full((len(methods), len(corpus)), UNTAGGED, np.int16)
    known = np.zeros(len(corpus), bool)
    accuracies = []
    for number, fold in enumerate(split_folds(corpus, folds)):
        for row, options in enumerate(methods):
            done = (number + np.array([row, row + 1]) / len(methods)) / folds
            tagger = train_tagger(
                fold.training,
                options,
                orthography=texts.orthography,
                threads=threads,
                progress=part_of(progress, *done),
            )
            tags[row, fold.tokens] = Model(tagger, Settings(texts.orthography)).tag(fold.test).tags
        known[fold.tokens] = scores.known_tokens(fold.test, fold.training)
        accuracies.append(measures.accuracy(fold.test.tags, tags[0, fold.tokens]))
    return replace(
        _score(corpus, tags[0], seed),
        familiarity=scores.score_familiarity(corpus, tags[0], known),
        comparison=scores.compare(corpus, tags[0], tags[1], seed) if against else None,
        fold_accuracies=tuple(accuracies),
    )


def _score(gold: Corpus, tags: Ints, seed: int) -> Evaluation:
    classes = scores.score_classes(gold, tags)
    return Evaluation(
        gold, Tagging(gold.tagset, tags), classes, scores.score_tags(gold, tags, seed)
    )


def _in_one_tagset(gold: Corpus, taggings: Sequence[Tagging]) -> tuple[Corpus, list[Ints]]:
    names = [name for tagging in taggings for name in tagging.tagset.names]
    if not any(name in gold.tagset for name in names):
        log.info("No predicted tag is among the gold tags. If that is not meant, check --column.")
    tagset = Tagset.of(sorted({*gold.tagset.names, *names}))
    tags = [gold.with_tags(tagging.tagset, tagging.tags).tags_in(tagset) for tagging in taggings]
    return gold.with_tags(tagset, gold.tags_in(tagset)), tags
