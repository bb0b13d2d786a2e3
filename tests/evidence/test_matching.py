import random
import string

import pytest

from tagsprout.core.corpus import Corpus
from tagsprout.evidence.hints import align


def partners(ours, theirs):
    found = align(Corpus.from_words([ours.split()]), Corpus.from_words([theirs.split()])).partners
    return " ".join(theirs.split()[index] if index >= 0 else "_" for index in found)


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ("mi ka su .", "mi ka su .", "mi ka su ."),
        ("anak-anakku datang", "anak - anakku datang", "anakku datang"),
        ("Mr . Li came", "Mr. Li came", "Mr. _ Li came"),
        ("“ Bé ” said she", "`` be\u0301 '' said she", "`` be\u0301 '' said she"),
        ("parle du grand chat", "parle de le grand chat", "parle _ grand chat"),
        ("parle de le grand chat", "parle du grand chat", "parle _ _ grand chat"),
        ("我们 喜欢 读书", "我 们喜欢 读书", "我 们喜欢 读书"),
    ],
)
def test_other_ways_of_splitting_and_spelling(ours, theirs, expected):
    assert partners(ours, theirs) == expected


def sentences(seed):
    draw = random.Random(0)
    words = ["".join(draw.choices(string.ascii_lowercase, k=draw.randint(2, 7))) for _ in range(12)]
    draw = random.Random(seed)
    return [draw.choices(words, k=12) for _ in range(100)]


@pytest.mark.parametrize(
    ("theirs", "covered"),
    [
        (sentences(1)[50:] + sentences(1)[:50], 1),
        (sentences(1)[30:60], 0.3),
        (sentences(2) + sentences(1) + sentences(3), 1),
    ],
    ids=["reordered", "part", "more"],
)
def test_hints_may_cover_the_text_in_another_order_or_extent(theirs, covered):
    ours, theirs = Corpus.from_words(sentences(1)), Corpus.from_words(theirs)
    alignment = align(ours, theirs)
    their_words = [*theirs.words(0, len(theirs)), None]
    same = [
        their_words[p] == w
        for p, w in zip(alignment.partners, ours.words(0, len(ours)), strict=True)
    ]
    assert alignment.overlap > 0.8
    assert sum(same) / len(same) > covered - 0.05


def test_another_text_in_the_same_few_words_does_not_overlap():
    assert align(Corpus.from_words(sentences(1)), Corpus.from_words(sentences(2))).overlap < 0.4
