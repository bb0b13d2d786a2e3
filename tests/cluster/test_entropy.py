from collections import Counter
from itertools import combinations
from math import log

import numpy as np
import pytest

from tagsprout.cluster.entropy import cluster_by_entropy, lowest_entropies
from tagsprout.cluster.merging import Trigrams, context_losses, hierarchy
from tagsprout.cluster.reestimation import reestimate
from tagsprout.cluster.words import WordStatistics
from tagsprout.core.corpus import Corpus
from tagsprout.core.vocabulary import WordClasses


def word_trigrams(corpus):
    return Trigrams.of(corpus, np.arange(len(corpus.vocabulary)), len(corpus.vocabulary))


def equation_2(sentences, class_of, history):
    """The sum of log P(word | class) P(class | the classes before), by relative frequency."""
    steps = []
    for sentence in sentences:
        path = [None] * history + [class_of(word) for word in sentence] + [None]
        steps += [tuple(path[at : at + history + 1]) for at in range(len(sentence) + 1)]
    words = Counter(word for sentence in sentences for word in sentence)
    classes = Counter(map(class_of, words.elements()))
    histories = Counter(step[:-1] for step in steps)
    moves = sum(n * log(n / histories[step[:-1]]) for step, n in Counter(steps).items())
    return moves + sum(n * log(n / classes[class_of(word)]) for word, n in words.items())


@pytest.mark.parametrize("history", [1, 2])
def test_a_merges_loss_is_the_fall_in_likelihood(history):
    random = np.random.default_rng(0)
    slots = ["ab", "cde", "fg", "hi"]
    sentences = [[str(random.choice(list(slot))) for slot in slots] for _ in range(40)]
    corpus = Corpus.from_words(sentences)
    losses, ids = context_losses(word_trigrams(corpus), history - 1), corpus.vocabulary.ids
    before = equation_2(sentences, str, history)
    for one, other in [*combinations("cde", 2), "ab", "fg", "hi", "ah"]:
        after = equation_2(sentences, lambda w, a=one, b=other: a if w == b else w, history)
        assert losses[ids[one], ids[other]] == pytest.approx(before - after)


def test_candidates_follow_specific_contexts_and_not_idioms():
    narrow = [["on", "a", day] for day in ("mon", "tue", "wed")] * 6
    wide = [["of", "the", f"thing{n}"] for n in range(9)] * 2
    corpus = Corpus.from_words(narrow + wide + [["by", "and", "large"]] * 9)
    entropy = dict(
        zip(corpus.vocabulary.words, lowest_entropies(word_trigrams(corpus)), strict=True)
    )
    assert entropy["mon"] < entropy["thing0"] < entropy["large"] == np.inf


@pytest.mark.parametrize("word_form", [True, False])
def test_it_finds_a_toy_languages_tags(toy, finds_the_tags, word_form):
    assert finds_the_tags(toy, cluster_by_entropy(toy, 5, word_form=word_form))


def gold_classes(corpus):
    of_word = np.zeros(len(corpus.vocabulary), np.int32)
    of_word[corpus.word_ids] = corpus.tags
    return of_word


def test_baum_welch_brings_back_misplaced_words(toy):
    words = WordStatistics.of(toy)
    right = gold_classes(toy)[words.by_rank]
    wrong = right.copy()
    wrong[-6:] = (wrong[-6:] + 1) % 5
    trigrams = Trigrams.of(toy, wrong[words.rank], 5)
    assert reestimate(toy, words, wrong, trigrams, False, 1).tolist() == right.tolist()


@pytest.mark.parametrize(("text", "classes"), [("a", 3), ("a a b", 1), ("a b c d e f g", 2)])
def test_the_least_text_has_classes(text, classes):
    found = cluster_by_entropy(Corpus.from_words([text.split()]), classes)
    assert found.count == min(classes, len(set(text.split())))


def test_halves_of_one_tag_are_sisters_in_the_hierarchy(toy):
    of_word, noun = gold_classes(toy), toy.tagset.ids["NOUN"]
    of_word[np.flatnonzero(of_word == noun)[::2]] = 5
    paths = hierarchy(toy, WordClasses(toy.vocabulary, of_word, 6))
    assert paths[noun][:-1] == paths[5][:-1]
    assert sum(0.5 ** len(path) for path in set(paths)) == 1
