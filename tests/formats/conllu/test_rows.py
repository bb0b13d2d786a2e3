from hypothesis import given
from hypothesis import strategies as st

from tagsprout.formats.conllu.rows import kinds_of_rows

_CELL = st.text("ab_é=|", max_size=2)
_ID = st.sampled_from(["1", "12", "1-2", "1.1", "# 1", ""])


@given(st.lists(st.tuples(_ID, _CELL, _CELL, _CELL)), st.sampled_from(["\n", "\r\n", "\n\n"]))
def test_each_word_has_a_row_with_its_own_tag_and_misc(lines, between):
    data = between.join("{}\t{}\t_\t{}\t_\t_\t_\t_\t_\t{}".format(*line) for line in lines)
    rows, kinds = kinds_of_rows(data.encode(), 3)
    assert [(rows[kind][3], rows[kind][9]) for kind in kinds] == [
        (tag, misc) for number, _, tag, misc in lines if number.isdigit()
    ]
