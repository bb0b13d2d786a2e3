import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import UNTAGGED, UPOS

token = st.tuples(st.sampled_from(["a", "b", "c", "ba na", "_"]), st.sampled_from(["N", "V", None]))
texts = st.lists(st.lists(token, min_size=1, max_size=5), min_size=1, max_size=6)


def as_lists(corpus):
    tags = iter([*corpus.tagset.names, None][tag] for tag in corpus.tags)
    return [[(word, next(tags)) for word in sentence] for sentence in corpus.sentences()]


def test_composed_and_decomposed_spellings_are_one_word_and_compatible_ones_are_not():
    corpus = Corpus.from_words([["be\u0301", "b\u00e9", "kʷa²", "kwa2"]])
    assert corpus.counts.tolist() == [2, 1, 1]
    assert (corpus.vocabulary.words[0], corpus.vocabulary.typed[0]) == ("b\u00e9", "be\u0301")


@given(texts, texts)
def test_joining_keeps_every_word_and_tag(first, second):
    joined = Corpus.join([Corpus.from_tagged(first), Corpus.from_tagged(second)])
    assert as_lists(joined) == first + second


@given(texts)
def test_selecting_keeps_those_sentences_and_only_their_words(text):
    chosen = np.arange(len(text))[::-2]
    part = Corpus.from_tagged(text).select(chosen)
    assert as_lists(part) == [text[index] for index in chosen]
    assert part.counts.min() > 0


@given(texts, st.sampled_from([-2, -1, 1, 2]))
def test_neighbours_never_cross_a_sentence_edge(text, distance):
    corpus = Corpus.from_tagged(text)
    expected = [
        sentence[at + distance][0] if 0 <= at + distance < len(sentence) else None
        for sentence in text
        for at in range(len(sentence))
    ]
    assert [[*corpus.vocabulary.words, None][w] for w in corpus.neighbours(distance)] == expected


def test_tags_outside_another_tagset_become_untagged():
    corpus = Corpus.from_tagged([[("a", "VERB"), ("b", "vt"), ("c", None)]])
    assert corpus.tags_in(UPOS).tolist() == [UPOS.ids["VERB"], UNTAGGED, UNTAGGED]


def test_thousands_of_tags_suggest_swapped_columns():
    with pytest.raises(TagsproutError, match="swapped"):
        Corpus.from_tagged([[("NOUN", f"word{number}") for number in range(2000)]])
