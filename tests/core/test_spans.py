import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from tagsprout.core import spans
from tagsprout.core.characters import code_points
from tagsprout.core.vocabulary import Vocabulary


@given(st.lists(st.text("ae\u0301é𞤲\n", max_size=3)))
@example([str(number % 70_000) for number in range(80_000)])
def test_interning_spans_is_like_interning_strings(words):
    edges = np.cumsum([0, *map(len, words)])
    cells = np.column_stack([edges[:-1], edges[1:]])
    vocabulary, ids = spans.intern_spans(code_points("".join(words)), cells)
    expected, expected_ids = Vocabulary.intern(words)
    assert (vocabulary.words, vocabulary.typed) == (expected.words, expected.typed)
    assert np.array_equal(ids, expected_ids)
