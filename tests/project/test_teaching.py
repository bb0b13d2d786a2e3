import logging

import numpy as np
import pytest

from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.project.teaching import Lesson, best_tagger
from tagsprout.taggers.crf_training import train_crf

RANDOM = np.random.default_rng(0)
WORDS = ["".join(RANDOM.choice(list("abcdefghijklmnop"), 6)) for _ in range(300)]
TAG_OF = {word: "AB"[index % 2] for index, word in enumerate(WORDS)}
TAGGED = Corpus.from_tagged([(word, TAG_OF[word])] for word in WORDS[:100])
RAW = Corpus.from_words([word] for word in WORDS * 3)


def vectors(corpus, flipped=False):
    """An encoder that knows each word's tag, which its spelling does not show."""
    signs = [1 if (TAG_OF[w] == "A") != flipped else -1 for w in corpus.words(0, len(corpus))]
    return np.outer(signs, np.ones(8)).astype(np.float32)


@pytest.mark.parametrize(("misleading", "verdict"), [(False, "is used"), (True, "is not used")])
def test_the_teacher_is_kept_only_if_it_helps(misleading, verdict, caplog):
    labels = Labels.hard(TAGGED)
    lesson = Lesson(TAGGED, np.arange(len(TAGGED)), vectors(TAGGED), RAW, vectors(RAW, misleading))
    with caplog.at_level(logging.INFO):
        tagger = best_tagger(lesson, labels, train_crf)
    assert verdict in caplog.text
    unseen = Corpus.from_tagged([(word, TAG_OF[word])] for word in WORDS[100:])
    expected = train_crf(TAGGED, labels).tag(unseen).tags if misleading else unseen.tags
    assert np.array_equal(tagger.tag(unseen).tags, expected)
