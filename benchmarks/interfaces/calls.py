"""Prints the CPU seconds of one use of the Python API: `calls.py CALL FILE MODEL SMALL_FILE`.

It is run as a script, and uses only what the last release has too, unless it is timing what is new.
Imports and loading are not timed. Nor is a first sentence, or the small file, which loads kernels.
"""

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import tagsprout
from tagsprout.project.reading import read_corpus

Call = Callable[[Sequence[str]], object]


def _nltk(model: str) -> Call:
    from tagsprout.adapters.nltk import NltkTagger

    tagger = NltkTagger(model)
    return lambda lines: [len(tagger.tag(words)) for words in lines]


def _spacy(model: str) -> tuple[Any, Call]:
    import spacy

    import tagsprout.adapters.spacy  # noqa: F401

    nlp = spacy.blank("xx")
    component = nlp.add_pipe("tagsprout", config={"model": model})
    return nlp.vocab, lambda docs: [[token.tag_ for token in component(doc)] for doc in docs]


def _crfsuite(model: str) -> Call:
    import pycrfsuite

    from benchmarks.peers import crfsuite_features

    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    return lambda lines: [len(tagger.tag(crfsuite_features(words))) for words in lines]


def _read(tagged: Any) -> int:
    return len([(token.tag, token.confidence) for sentence in tagged for token in sentence])


def prepare(name: str, path: Path, model: str) -> tuple[Callable[[Any], object], Sequence[Any]]:
    """A function of some sentences or files, and those that it is timed on."""
    if name == "read":
        return read_corpus, [path]
    lines: list[Any] = path.read_text("utf-8").splitlines()
    if path.suffix == ".tok":
        lines = [line.split() for line in lines]
    if name == "spacy":
        from spacy.tokens import Doc

        vocabulary, call = _spacy(model)
        return call, [Doc(vocabulary, words) for words in lines]
    if name in ("nltk", "crfsuite"):
        return (_nltk if name == "nltk" else _crfsuite)(model), lines
    tagger = tagsprout.load(model)
    calls: dict[str, Call] = {
        "each_words": lambda some: [_read(tagger.tag_words([words])) for words in some],
        "each_raw": lambda some: [_read(tagger.tag(text)) for text in some],
        "all_words": lambda some: _read(tagger.tag_words(some)),
        "all_raw": lambda some: _read(tagger.tag("\n".join(some))),
        "table_words": lambda some: tagger.tag_words(some).table(),
        "table_raw": lambda some: tagger.tag("\n".join(some)).table(),
    }
    return calls[name], lines


def main(name: str, path: str, model: str, warm: str) -> None:
    call, items = prepare(name, Path(path), model)
    if name != "read":
        call(items[:1])
    else:  # A version that lacks a format reads it as raw text, and finds other words.
        words = len(Path(warm).with_name("text.tok").read_text("utf-8").split())
        assert 0.9 < len(read_corpus(Path(warm)).corpus) / words < 1.1
    started = time.process_time()
    call(items)
    print(time.process_time() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
