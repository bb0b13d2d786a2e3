"""CRFsuite, the peer whose accuracy and speed the taggers are measured against.

`python -m benchmarks.peers` trains it on Brown, and keeps the model and its times in the cache.
"""

import json
import time
from pathlib import Path

import numpy as np
import pycrfsuite

from benchmarks.corpora import CACHE, brown
from tagsprout.core.corpus import Corpus

BROWN_MODEL = CACHE / "crfsuite-brown.model"
BROWN_FIGURES = CACHE / "crfsuite-brown.json"


def split_brown(corpus: Corpus) -> tuple[Corpus, Corpus]:
    """The training and test sets. Every tenth sentence is for testing."""
    sentences = np.arange(corpus.sentence_count)
    tested = sentences % 10 == 9
    return corpus.select(sentences[~tested]), corpus.select(sentences[tested])


def crfsuite_features(words: list[str]) -> list[list[str]]:
    lower = ["<s>", "<s>", *(word.lower() for word in words), "</s>", "</s>"]
    sentence = []
    for at, word in enumerate(words, 2):
        own = lower[at]
        features = ["bias", f"w={own}"]
        for size in range(1, 5):
            features += [f"p{size}={own[:size]}", f"s{size}={own[-size:]}"]
        features += [f"w{step}={lower[at + step]}" for step in (-2, -1, 1, 2)]
        features += [f"s3{step}={lower[at + step][-3:]}" for step in (-1, 1)]
        if word.istitle():
            features.append("title")
        if word.isupper():
            features.append("upper")
        if any(map(str.isdigit, word)):
            features.append("digit")
        if "-" in word:
            features.append("hyphen")
        sentence.append(features)
    return sentence


def train_crfsuite(corpus: Corpus, model: Path) -> float:
    """Returns the CPU seconds, feature extraction included."""
    started = time.process_time()
    trainer = pycrfsuite.Trainer(verbose=False)
    trainer.set_params({"c1": 0.05, "c2": 0.05, "max_iterations": 100})
    names = np.array(corpus.tagset.names)[corpus.tags].tolist()
    for start, words in zip(corpus.offsets.tolist(), corpus.sentences(), strict=False):
        trainer.append(crfsuite_features(words), names[start : start + len(words)])
    trainer.train(str(model))
    return time.process_time() - started


def tag_with_crfsuite(corpus: Corpus, model: Path = BROWN_MODEL) -> tuple[list[str], float]:
    """The tags, and the words tagged in a CPU second, feature extraction included."""
    tagger = pycrfsuite.Tagger()
    tagger.open(str(model))
    sentences = list(corpus.sentences())
    started = time.process_time()
    tags = [tag for words in sentences for tag in tagger.tag(crfsuite_features(words))]
    return tags, len(corpus) / (time.process_time() - started)


def crfsuite_on_brown(again: bool = False) -> dict[str, float]:
    """Its `training_seconds`, `words_per_second` and `accuracy`, from the cache unless `again`."""
    if again or not (BROWN_FIGURES.exists() and BROWN_MODEL.exists()):
        CACHE.mkdir(exist_ok=True)
        train, test = split_brown(brown())
        seconds = train_crfsuite(train, BROWN_MODEL)
        tags, rate = tag_with_crfsuite(test)
        accuracy = np.mean(np.array(test.tagset.names)[test.tags] == tags)
        figures = {"training_seconds": seconds, "words_per_second": rate, "accuracy": accuracy}
        BROWN_FIGURES.write_text(json.dumps(figures), encoding="utf-8")
    return json.loads(BROWN_FIGURES.read_text(encoding="utf-8"))


if __name__ == "__main__":
    print(crfsuite_on_brown(again=True))
