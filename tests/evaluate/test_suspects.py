from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.core.corpus import Corpus
from tagsprout.evaluate.drift import find_drift
from tagsprout.evaluate.suspects import SecondOpinion, rank_suspects, variations

tokens = st.tuples(st.sampled_from("ab"), st.sampled_from(["X", "Y", "Z", None]))


def tagged(lines):
    return Corpus.from_tagged([tuple(t.split("/")) for t in line.split()] for line in lines)


@given(st.lists(st.lists(tokens, min_size=1, max_size=4), min_size=1, max_size=12))
def test_variation_ngrams_against_comparing_every_pair(sentences):
    corpus = Corpus.from_tagged(sentences)
    padded = [([""] * 3 + words + [""] * 3, words) for words in corpus.sentences()]
    for found in variations(corpus):
        ngrams = [
            text[at + 3 - found.before : at + 4 + found.after]
            for text, words in padded
            for at in range(len(words))
        ]
        for token, tag in enumerate(corpus.tags):
            alike = [ngram == ngrams[token] for ngram in ngrams]
            uses = Counter(corpus.tags[alike & (corpus.tags >= 0)])
            same, at = uses.pop(tag, 0), found.find(token)
            assert (at is not None) == (tag >= 0 and len(uses) > 0)
            if at is not None:
                assert found.same[at] == same - 1
                assert found.rivals[at] == uses[found.rival[at]] == max(uses.values())


def test_the_odd_one_out_of_an_ngram_is_found_though_its_word_is_ambiguous():
    corpus = tagged(["we/P fish/V here/A"] * 5 + ["we/P fish/N here/A"] + ["a/D fish/N"] * 9)
    (suspect,) = rank_suspects(corpus, SecondOpinion.blank(len(corpus)), 10)
    assert (suspect.token, suspect.suggestion) == (16, "V")
    assert suspect.reason == "uses with the same words, 3 before and 3 after: V 5, N 0"


def test_a_difference_inside_an_ngram_outranks_one_at_its_edge():
    at_edge = ["a/A x/V b/A", "a/A x/V c/A", "a/A x/N d/A"]
    inside = ["e/A y/V f/A", "e/A y/V f/A", "e/A y/N f/A"]
    corpus = tagged(at_edge + inside)
    assert [
        found.token for found in rank_suspects(corpus, SecondOpinion.blank(len(corpus)), 2)
    ] == [16, 7]


def test_drift_finds_the_word_whose_tags_change_not_the_steadily_ambiguous_one():
    early = ["ago/ADV fish/N", "ago/ADV fish/V"] * 10
    corpus = tagged(early + [line.replace("ADV", "ADP") for line in early[:-2]] + early[-2:])
    (drift,) = find_drift(corpus, np.repeat([0, 1], 40), 5)
    assert (drift.word, drift.counts) == ("ago", {"ADV": [20, 2], "ADP": [0, 18]})
