import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.evidence.encoder.vectors import standardise, windows, word_vectors

SIZE = 32


@given(st.lists(st.lists(st.integers(1, SIZE // 2), min_size=1, max_size=60), min_size=1))
def test_windows_keep_every_token_once_and_fit_the_encoder(sentences):
    offsets = np.cumsum([0, *map(len, sentences)])
    pieces = np.cumsum([0, *(count for sentence in sentences for count in sentence)])
    found = list(windows(offsets, pieces, SIZE))
    assert [t for w in found for t in range(w.first, w.last)] == list(range(offsets[-1]))
    for window in found:
        assert window.start <= window.first < window.last <= window.end
        assert pieces[window.end] - pieces[window.start] <= SIZE
        assert not ((window.start < offsets) & (offsets < window.end)).any()


def test_the_parts_of_a_long_sentence_see_context_on_both_sides():
    middle = list(windows(np.array([0, 200]), np.arange(201), SIZE))[1:-1]
    assert {(w.first - w.start, w.end - w.last) for w in middle} == {(4, 4)}


def test_standardising_removes_a_shift_and_a_scale():
    vectors = np.random.default_rng(0).normal(size=(50, 4))
    assert np.allclose(standardise(vectors), standardise(3 * vectors + [1, 2, 3, 4]), atol=1e-4)
    assert not standardise(np.ones((3, 2))).any()


def test_words_used_alike_get_like_vectors():
    random = np.random.default_rng(0)
    word_ids = np.tile([7, 8, 9], 20)
    tokens = random.normal(size=(2, 100))[word_ids // 9] + random.normal(size=(60, 100))
    first, second, third = word_vectors(tokens.astype(np.float32), word_ids)
    assert first @ second > 0.9 > 0.4 > first @ third
