import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.core.corpus import Corpus
from tagsprout.morphology import induce_morphology
from tagsprout.morphology.candidates import Trie
from tagsprout.morphology.induction import normalised_cosines, word_vectors
from training.treebanks import find_treebanks


def made_up_stems(count, seed=0):
    rng = random.Random(seed)
    syllables = [c + v for c in "bdfghklmnprtvz" for v in "aeiou"]
    return sorted({"".join(rng.choices(syllables, k=3)) for _ in range(count)})


def corpus_of(words):
    return Corpus.from_words([words[at : at + 8] for at in range(0, len(words), 8)])


STEMS = made_up_stems(60)
FILLERS = made_up_stems(200, seed=1)


def test_suffixes_their_paradigm_and_conflation_sets_are_found():
    words = [stem + suffix for stem in STEMS for suffix in ("", "s", "ing")]
    found = induce_morphology(corpus_of(words + FILLERS))
    assert {str(rule) for rule in found.rules} == {"∅ ~ -s", "∅ ~ -ing", "-s ~ -ing"}
    assert str(found.paradigms[0]) == "∅, -ing, -s"
    assert set(found.conflation_sets()) == {(s, s + "s", s + "ing") for s in STEMS}
    word = found.vocabulary.ids[STEMS[3] + "ing"]
    assert found.suffixes[found.suffix_of[word]] == "ing"
    assert found.stems[found.stem_of[word]] == STEMS[3]
    assert found.relatives[word] == 2
    assert found.affixed("prefix") == 0


def test_prefixes_are_found_with_no_bare_stem():
    words = [prefix + stem for stem in STEMS for prefix in ("mu", "wo")]
    found = induce_morphology(corpus_of(words + FILLERS))
    assert [(r.side, {r.first, r.second}, r.pairs) for r in found.rules] == [
        ("prefix", {"mu", "wo"}, len(STEMS))
    ]


def test_a_capital_is_no_prefix():
    assert induce_morphology(corpus_of(FILLERS + [word.title() for word in FILLERS])).rules == ()


@pytest.mark.parametrize("digits", ["0123456789", "०१२३४५६७८९", "ⴰⴱⴲⴳⴴⴵⴶⴷⴸⴹ"])
def test_numerals_are_found_even_if_unicode_calls_them_letters(digits):
    numbers = ["".join(digits[int(digit)] for digit in str(n)) for n in range(7, 2000, 13)]
    found = induce_morphology(corpus_of([*FILLERS, *numbers, f"ka{digits[7]}mu", "."]))
    assert found.numerals == digits
    assert [found.vocabulary.words[w] for w in np.flatnonzero(found.is_numeral)] == numbers


def test_words_on_one_topic_score_above_words_on_two():
    rng = np.random.default_rng(0)
    topics = np.repeat(rng.integers(10, size=200), 100)
    tokens = rng.integers(30, size=len(topics)) * 10 + topics  # Word w is on topic w % 10.
    words = np.arange(280)
    vectors = word_vectors(tokens, 300)
    assert normalised_cosines(vectors, words, words + 10).min() > 2
    assert normalised_cosines(vectors, words, words + 1).max() < 1


def test_a_trie_counts_a_words_end_as_a_branch():
    trie = Trie.of(["car", "cars", "cat"])
    assert trie.children[trie.nodes[1, :5]].tolist() == [1, 1, 2, 2, 1]


@given(st.lists(st.text("ab1.é\0", min_size=1, max_size=40), min_size=1, max_size=40))
def test_any_words_get_one_entry_each(words):
    corpus = corpus_of(words)
    found = induce_morphology(corpus)
    assert len(found.stem_of) == len(found.suffix_of) == len(corpus.vocabulary)
    assert (found.head_of[found.head_of] == found.head_of).all()


def test_most_pairs_in_real_text_share_a_lemma(shared):
    erzya = next(t for t in find_treebanks(shared / "corpora" / "ud") if t.name == "Erzya-JR")
    lemma = {row[1]: row[2] for sentence in erzya.sentences() for row in sentence.rows}
    found = induce_morphology(erzya.gold())
    lemmas = np.array([lemma[word] for word in found.vocabulary.typed])
    assert len(found.pairs.first) > 2000
    assert (lemmas[found.pairs.first] == lemmas[found.pairs.second]).mean() > 0.65
