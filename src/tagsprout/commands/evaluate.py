"""Scoring one prediction, two against each other, or a method by cross-validation."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Texts
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import MANIFEST, File, Files
from tagsprout.core.labels import BLANK, Tagging
from tagsprout.core.progress import Progress, part_of, silent
from tagsprout.core.settings import Orthography, Settings
from tagsprout.core.tagset import UNTAGGED, Tagset
from tagsprout.evaluate import measures, scores
from tagsprout.evaluate.alignment import Alignment, SplitText, pair_words
from tagsprout.evaluate.evaluation import Evaluation
from tagsprout.evaluate.folds import split_folds
from tagsprout.evaluate.lines import line_of
from tagsprout.formats.conllu.reader import read_column
from tagsprout.formats.decoding import stream_text
from tagsprout.formats.table import SPREADSHEET, TEXT, format_of
from tagsprout.formats.wordlists.classes import read_classes
from tagsprout.project.reading import BY_EXTENSION, NO_SETTINGS, ReadOptions, read_tagged
from tagsprout.project.reading.places import places_of
from tagsprout.project.results import MODEL, TAGGED
from tagsprout.project.returns.ledger import Ledger
from tagsprout.taggers import COLUMNS
from tagsprout.taggers.model import Model, load_model

log = logging.getLogger(__name__)


def evaluate_tags(
    gold: File,
    predicted: File,
    *,
    against: File | None = None,
    training: Files = (),
    reading: ReadOptions = BY_EXTENSION,
    orthography: Orthography = NO_SETTINGS,
    seed: int = 0,
) -> Evaluation:
    """Score predicted tags, or unnamed classes, against gold tags.

    Args:
        gold: A tagged file.
        predicted: The same text tagged, split in any way; a file of classes; a model or a project.
        against: A second prediction, to compare with by a paired test.
        training: The tagger's training files, which tell known words from unknown ones.
        reading: How to read the files, where their extensions are not enough.
        orthography: The language's letters, sentence ends and case folding.
        seed: For the resampling behind the intervals and the test.
    """
    predictions = [Path(path) for path in (predicted, against) if path]
    reading = in_column_of(predictions, reading)
    texts = read_tagged(gold, reading, orthography)
    if classes := read_classes_of(Path(predicted), texts.corpus, reading):
        if against or training:
            cause = "`against=` and `training=` need named tags, and this is a file of classes."
            raise TagsproutError(cause, "Leave them out.", predicted)
        return Evaluation(texts.corpus, classes, scores.score_classes(texts.corpus, classes.tags))
    first, *_ = read = [_read_prediction(path, texts, reading) for path in predictions]
    corpus, (tags, *other) = _in_one_tagset(texts.corpus, [each.tagging for each in read])
    columns = _columns(texts) if first.columns else {}
    aligned = first.alignment.scores(corpus.tags, tags == corpus.tags, columns, first.columns)
    evaluation = replace(_score(corpus, tags, seed), aligned=aligned)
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
    """Score a method by tagging each fold with a tagger trained on the others.

    Args:
        gold: A tagged file.
        folds: How many parts to cut it into.
        method: One of `train`'s methods.
        against: A second method, to compare with by a paired test.
        reading: How to read the files, where their extensions are not enough.
        orthography: The language's letters, sentence ends and case folding.
        seed: The same seed and input give the same result.
        threads: How many to use. By default, one for each core.
        progress: Called with the name of each step and the share of the work that is done.
    """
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
        log.info("No predicted tag is among the gold tags. If that is not meant, check `column=`.")
    tagset = Tagset.of(sorted({*gold.tagset.names, *names}))
    tags = [gold.with_tags(tagging.tagset, tagging.tags).tags_in(tagset) for tagging in taggings]
    return gold.with_tags(tagset, gold.tags_in(tagset)), tags


_MODEL_START = b'{"__metadata__"'  # After the eight bytes of a safetensors header's length.
_CLASS_ROW = re.compile(r"word\tclass|[01]+\t[^\t\n]+\t\d+$", re.M)


def in_column_of(predictions: Sequence[Path], reading: ReadOptions) -> ReadOptions:
    """A model or project that tags XPOS, or a file that it tagged, is scored against XPOS."""
    for path in predictions:
        model = path / MODEL if _is_project(path) else path
        if reading.column is None and _is_model(model):
            reading = reading.following(load_model(model).settings)
        elif reading.column is None and path.is_file():
            written = [record.reading.get("column") for record in Ledger().at(path)]
            reading = replace(reading, column="xpos") if written[:1] == ["xpos"] else reading
    return reading


class _Prediction(NamedTuple):
    tagging: Tagging  # Of the gold words. One that was split wrongly has no tag.
    alignment: Alignment
    columns: dict[str, list[str]]  # Of its own words.


def _read_prediction(path: Path, gold: Texts, reading: ReadOptions) -> _Prediction:
    """From a tagged file, a project's tagged corpus, or a model that tags the gold words now."""
    if _is_model(path):
        model, count = load_model(path), len(gold.corpus)
        tagging = model.with_columns(gold.corpus, model.tag(gold.corpus))
        columns = {name: column.tolist() for name, column in tagging.columns.items()}
        return _Prediction(tagging, Alignment(np.arange(count), count), columns)
    if _is_project(path):
        path /= TAGGED
    predicted = read_tagged(path, reading, gold.orthography)
    alignment = _align(gold, predicted)
    tags = np.append(predicted.corpus.tags, UNTAGGED)[alignment.partners]
    return _Prediction(Tagging(predicted.corpus.tagset, tags), alignment, _columns(predicted))


def _columns(texts: Texts) -> dict[str, list[str]]:
    """Those of the other columns that have anything in them."""
    columns = {name: read_column(texts.documents, name) for name in COLUMNS}
    return {name: cells for name, cells in columns.items() if cells.count(BLANK) < len(cells)}


def _is_project(path: Path) -> bool:
    return (path / MANIFEST).is_file()


def _is_model(path: Path) -> bool:
    """By its name or its first bytes, since `train -o` takes any name."""
    if path.suffix == ".sprout":
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(8 + len(_MODEL_START))[8:] == _MODEL_START


def _align(gold: Texts, predicted: Texts) -> Alignment:
    """Files with the same words need not agree on how a multiword token is written."""
    count = len(predicted.corpus)
    left, right = both = SplitText.of(gold.documents), SplitText.of(predicted.documents)
    same_text = left.characters == right.characters
    if gold.corpus.words(0, len(gold.corpus)) == predicted.corpus.words(0, count):
        return Alignment(np.arange(count), count, both if same_text else None)
    if same_text:
        return Alignment(pair_words(left.words, right.words), count, both)
    shared = len(commonprefix([left.characters, right.characters]))  # noqa: RUF071

    def show(texts: Texts, token: int) -> str:
        if token == len(texts.corpus):
            return f"  {texts.documents[-1].name} has ended"
        return f"  {places_of(texts, [token])[0]}: {line_of(texts.corpus, token, 4, 4)}"

    remedy = "Give `tag` the gold file, or its text, so that they agree."
    documents = gold.documents + predicted.documents
    if any(len(one.multiwords.words) for one in documents) and any(
        one.format != "conllu" for one in documents
    ):
        remedy += " Only CoNLL-U shows how a multiword token is written, so use it for both."
    raise TagsproutError(
        f"The files have different texts, first at word {left.word_at(shared) + 1:,}.",
        f"{remedy}\n{show(gold, left.word_at(shared))}\n{show(predicted, right.word_at(shared))}",
    )


def read_classes_of(path: Path, gold: Corpus, reading: ReadOptions) -> Tagging | None:
    """Each gold token's class, or `None` if this is not a file of classes."""
    if not _holds_classes(path, reading):
        return None
    file = read_classes(path, reading.encoding)
    found = file.classes.vocabulary.find(gold.vocabulary.words)
    tags = np.append(file.classes.of_word, UNTAGGED)[found][gold.word_ids]
    return Tagging(Tagset.of(file.names), tags)


def _holds_classes(path: Path, reading: ReadOptions) -> bool:
    """A table does, unless --format says otherwise. So does any text that starts like one."""
    if format_of(path) is SPREADSHEET and (reading.format is None or path.suffix == ".xlsx"):
        return True
    if not path.is_file() or _is_model(path) or format_of(path) not in (None, TEXT, SPREADSHEET):
        return False
    return bool(_CLASS_ROW.match(next(stream_text(path, reading.encoding, True))))
