"""Reading gold tags, and the predictions for exactly those tokens."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Tagging
from tagsprout.core.paths import Files, as_paths
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UNTAGGED, Tagset
from tagsprout.evaluate.lines import line_of
from tagsprout.formats.classes import read_classes
from tagsprout.formats.decoding import name_of, stream_text
from tagsprout.project.folder import MODEL, TAGGED
from tagsprout.project.manifest import MANIFEST
from tagsprout.project.places import places_of
from tagsprout.project.reading import ReadOptions, Texts, read_texts
from tagsprout.project.sources import format_of
from tagsprout.taggers.model import load_model

_MODEL_START = b'{"__metadata__"'  # After the eight bytes of a safetensors header's length.
_CLASS_FORMATS = (None, "text", "spreadsheet")
_CLASS_ROW = re.compile(r"word\tclass|[01]+\t[^\t\n]+\t\d+$", re.M)


def read_tagged(files: Files, reading: ReadOptions, orthography: Orthography) -> Texts:
    """A `.conllu` file is CoNLL-U whatever the format given, since `tag` writes that by default."""
    paths = as_paths(files)
    if all(format_of(path) == "conllu" for path in paths):
        reading = replace(reading, format=None)
    texts = read_texts(paths, reading, orthography)
    if not (texts.corpus.tags >= 0).any():
        remedy = "Give a tagged file, or say how to read this one with --format or --column."
        raise TagsproutError("No word here has a tag.", remedy, name_of(paths[0]))
    return texts


def in_column_of(predictions: Sequence[Path], reading: ReadOptions) -> ReadOptions:
    """A model or project that tags XPOS is scored against XPOS."""
    for path in predictions:
        model = path / MODEL if _is_project(path) else path
        if reading.column is None and _is_model(model):
            reading = reading.following(load_model(model).settings)
    return reading


def read_prediction(path: Path, gold: Texts, reading: ReadOptions) -> Tagging:
    """From a tagged file, a project's tagged corpus, or a model that tags the gold words now."""
    if _is_model(path):
        return load_model(path).tag(gold.corpus)
    if _is_project(path):
        path /= TAGGED
    predicted = read_tagged(path, reading, gold.orthography)
    _require_same_tokens(gold, predicted)
    return Tagging(predicted.corpus.tagset, predicted.corpus.tags)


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


def _require_same_tokens(gold: Texts, predicted: Texts) -> None:
    in_gold = gold.corpus.vocabulary.find(predicted.corpus.vocabulary.words)
    shared = min(len(gold.corpus), len(predicted.corpus))
    differs = in_gold[predicted.corpus.word_ids[:shared]] != gold.corpus.word_ids[:shared]
    if not differs.any() and len(gold.corpus) == len(predicted.corpus):
        return
    token = int(np.append(differs, True).argmax())

    def show(texts: Texts) -> str:
        if token == len(texts.corpus):
            return f"  {texts.documents[-1].name} has ended"
        return f"  {places_of(texts, [token])[0]}: {line_of(texts.corpus, token, 4, 4)}"

    raise TagsproutError(
        f"The files have different words, first at word {token + 1:,}.",
        f"Give `tag` the gold file itself, so that they agree.\n{show(gold)}\n{show(predicted)}",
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
    if format_of(path) == "spreadsheet" and (reading.format is None or path.suffix == ".xlsx"):
        return True
    if not path.is_file() or _is_model(path) or format_of(path) not in _CLASS_FORMATS:
        return False
    return bool(_CLASS_ROW.match(next(stream_text(path, reading.encoding, True))))
