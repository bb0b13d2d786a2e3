import numpy as np
import pytest

from tagsprout.formats.pieces import splice


@pytest.mark.parametrize("copies", [1, 500])  # The second outgrows the room first given to it.
def test_spans_and_strings_are_spliced_whatever_their_bytes(copies):
    text, strings = "aé\0語𐌰" + "x" * 40, ["", "ŋ" * 33]
    spans, ids = np.array([[1, 5], [0, 0], [4, 45]] * copies), np.array([1, 1, 0] * copies)
    expected = "é\0語𐌰" + "ŋ" * 66 + "𐌰" + "x" * 40
    assert splice(text, spans, strings, ids).decode() == expected * copies
