import numpy as np
import pytest

from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.tagset import Tagset
from tagsprout.taggers.baseline import train_baseline
from tagsprout.taggers.hmm import train_hmm
from tagsprout.taggers.hmm.transitions import Ngrams, estimate_chain
from tagsprout.taggers.tagger import Training


def tagged(*sentences):
    return Corpus.from_tagged([token.split("/") for token in s.split()] for s in sentences)


def tags_of(tagger, sentence):
    tags = tagger.tag(Corpus.from_words([sentence.split()])).tags
    return " ".join(tagger.tagset.names[tag] for tag in tags)


def hmm(*sentences, **options):
    corpus = tagged(*sentences)
    return train_hmm(corpus, Labels.hard(corpus), Training(**options))


def test_british_left_waffles_on_falklands():
    corpus = tagged(
        *["she/PRP left/VBD", "he/PRP left/VBD on/IN Monday/NN"] * 3,
        *["she/PRP ate/VBD waffles/NNS"] * 2,
        *["British/JJ policy/NN fails/VBZ on/IN Falklands/NPS"] * 20,
        "the/DT left/NN waffles/VBZ",
    )
    headline = "British Left Waffles on Falklands"
    labels = Labels.hard(corpus)
    assert tags_of(train_baseline(corpus, labels, Training()), headline) == "JJ VBD NNS IN NPS"
    assert (
        tags_of(train_hmm(corpus, Labels.hard(corpus), Training()), headline) == "JJ NN VBZ IN NPS"
    )


def test_only_the_second_order_sees_two_tags_back():
    text = ["a/A of/O x/X", "b/B of/O x/Y"] * 10
    second, first = hmm(*text), hmm(*text, order=1)
    assert (tags_of(second, "a of x"), tags_of(second, "b of x")) == ("A O X", "B O Y")
    assert tags_of(first, "a of x")[-1] == tags_of(first, "b of x")[-1]


def test_unknown_words_go_by_their_endings_and_capitals():
    stems = ["walk", "talk", "jump", "pull", "kick"]
    tagger = hmm(
        *(f"so/S {w}" for s in stems for w in (f"{s}ed/V", f"{s}er/N", f"{s.title()}ed/P"))
    )
    assert [tags_of(tagger, f"so {word}") for word in ("zipped", "zipper", "Zipped")] == [
        "S V",
        "S N",
        "S P",
    ]


def test_deleted_interpolation_on_a_worked_example():
    # Twice "0 1": each of the three bigrams is certain once held out, and none is left for the
    # unigrams, so with one free vote each the weights are 1 : 7 : 1.
    ngrams = Ngrams.of(np.array([0, 1, 0, 1]), np.array([0, 2, 4]), 2)
    chain = estimate_chain(ngrams, np.array([0.5, 0.5]), order=2)
    unigrams = np.array([5 / 16, 5 / 16, 3 / 8])
    after_first = np.exp(chain.transitions[chain.states[2, 0]])
    np.testing.assert_allclose(after_first, (unigrams + np.array([0, 8, 0])) / 9, rtol=1e-5)
    np.testing.assert_allclose(np.exp(chain.transitions).sum(axis=1), 1, rtol=1e-5)


def test_no_ngram_spans_an_untagged_token():
    ngrams = Ngrams.of(np.array([0, -1, 1, 1]), np.array([0, 4]), 2)
    assert ngrams.counts.sum() == 3  # Into the first 0, from 1 to 1, and out to the edge.


@pytest.mark.parametrize("row", [[0, 0.5, 0.5, 0], [0, 0, 0, 0]], ids=["ambiguous", "unlabelled"])
def test_baum_welch_learns_a_word_from_its_contexts(row):
    corpus = Corpus.from_words(s.split() for s in ["the cat", "we eat", "we run"] * 20)
    table = np.vstack([np.eye(4), row]).astype(np.float32)
    labels = Labels(Tagset.of("DNVP"), table, np.tile([0, 1, 3, 2, 3, 4], 20))

    def verb_share(rounds):
        tagger = train_hmm(corpus, labels, Training(epochs=rounds))
        return tagger.probabilities(Corpus.from_words([["run"]]))[0, 2]

    assert verb_share(0) < 0.6 < 0.9 < verb_share(2)
