import pytest

from tagsprout.core.tagset import UPOS


@pytest.mark.parametrize(
    ("typed", "meant"), [("N", "NOUN"), ("VREB", "VERB"), ("adjective", "ADJ")]
)
def test_the_nearest_tag_is_the_one_abbreviated_or_misspelled(typed, meant):
    assert UPOS.nearest(typed) == meant
