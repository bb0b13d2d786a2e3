import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.core.corpus import Corpus
from tagsprout.core.lexicon import Lexicon
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UPOS
from tagsprout.taggers.guessers import Examples, train_rule_guesser, train_share_guesser
from tagsprout.taggers.guessers.cues import SHAPES, SPELLING_CUES, Cue, WordCues
from tagsprout.taggers.hashing import NO_KEY

STEMS = ["bal", "tomi", "kesh", "ruv", "dano", "filg", "worp", "suna"]


def examples(words):
    return Examples.from_lexicon(Lexicon.of(words), UPOS, Orthography())


@pytest.fixture(scope="module")
def language():
    words = [(stem + end, ["NOUN"]) for stem in STEMS for end in ("", "a", "i")]
    words += [(stem + "ék", ["VERB"]) for stem in STEMS]
    words += [(stem + "zu", ["ADJ", "ADV"]) for stem in STEMS]
    words += [(stem.title(), ["PROPN"]) for stem in STEMS]
    return examples([*words, *((str(number), ["NUM"]) for number in (3, 17, 250, 48, 9))])


@pytest.mark.parametrize(
    ("word", "tag"), [("molék", "VERB"), ("Mol", "PROPN"), ("606", "NUM"), ("mola", "NOUN")]
)
def test_both_guessers_use_affixes_and_shape(language, word, tag):
    assert train_rule_guesser(language).guess(word) == tag
    assert train_share_guesser(language).guess(word)[0][0] == tag


def test_all_are_winners_gives_every_likely_tag(language):
    (first, high), (second, low) = train_share_guesser(language).guess("molzu")
    assert (first, second) == ("ADJ", "ADV")
    assert 1 > high + low > high > low


def test_winner_takes_all_says_why(language):
    assert train_rule_guesser(language).explain("molzu") == [
        'change any tag to ADJ if the word ends in "u"'
    ]


def test_length_alone_can_decide():
    short = [(word, ["ADP"]) for word in ("ab", "cd", "ef", "gh")]
    long = [(word, ["NOUN"]) for word in ("iqqj", "kqql", "mqqn", "oqqp", "rqqs")]
    assert train_rule_guesser(examples(short + long)).guess("xy") == "ADP"
    assert train_share_guesser(examples(short + long)).guess("xy")[0][0] == "ADP"


def test_no_examples_and_no_words():
    assert train_rule_guesser(examples([])).guess("ka") in UPOS
    guesser = train_share_guesser(examples([]))
    assert guesser.probabilities(["ka"]) == pytest.approx(np.full((1, len(UPOS)), 1 / len(UPOS)))
    assert guesser.probabilities([]).shape == (0, len(UPOS))


def test_untagged_tokens_are_no_examples():
    corpus = Corpus.from_tagged([[("mi", "PRON"), ("ka", None), ("mi", None), ("mi", "DET")]])
    found = Examples.from_corpus(corpus, Orthography())
    assert (found.words, found.counts.tolist()) == (["mi"], [[1, 1]])


@given(st.lists(st.text(st.characters(min_codepoint=1), min_size=1), min_size=1))
def test_a_words_key_is_the_key_of_its_value(words):
    cues = WordCues(words, Orthography())
    for cue in (Cue("word"), *SPELLING_CUES):
        values = [cues.value(cue, word) for word in range(len(words))]
        assert cues.keys(cue).tolist() == cue.keys(values, Orthography()).tolist()
        assert (cues.keys(cue) == NO_KEY).tolist() == [len(word) < cue.size for word in words]


def test_shapes():
    words = ["UN", "Ana", "b2b", "a-b", "हम", "1,000", "$", "?!"]
    cues = WordCues(words, Orthography())
    assert tuple(cues.value(Cue("shape"), word) for word in range(len(words))) == SHAPES
