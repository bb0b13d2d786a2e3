import numpy as np
import pytest

from tagsprout.annotate.anchors import Anchors
from tagsprout.core.document import Passage
from tagsprout.core.settings import Orthography
from tagsprout.segment.sentences import split_text


def read(text, **settings):
    document = split_text(Passage("a.txt", "text", text), Orthography(**settings))
    return [document.text[start:end] for start, end in document.spans], document


@pytest.mark.parametrize(
    ("broken", "elsewhere", "word"),
    [
        ("inter-\nnational", "plain", "international"),
        ("inter-\n  national", "plain", "international"),
        ("inter\xad\nnational", "well-known", "international"),
        ("inter-\nnational", "well-known International", "international"),
        ("well-\nknown", "well-known", "well-known"),
        ("mag-\nuna", "pag-abot", "mag-una"),
    ],
)
def test_a_broken_word_is_spelled_as_the_text_spells(broken, elsewhere, word):
    text = f"It is {elsewhere}. We saw the {broken}, and left."
    words, document = read(text)
    assert words[-6:] == ["the", word, ",", "and", "left", "."]
    assert document.spans[-2, 0] == text.index("left")


def test_a_word_that_a_speaker_broke_off_stays_apart():
    assert read("mi ka-\nkamba na\nsu lo")[0] == ["mi", "ka", "-", "kamba", "na", "su", "lo"]
    assert "kamba" in read("Su lo. Mi ka-\nkamba.", line_breaks="end")[0]
    assert "Paris" in read("Su lo. The Lyon-\nParis line.")[0]


def test_no_line_is_emptied_in_the_middle_of_a_sentence():
    _, document = read("We saw the inter-\nnational\nteam.", line_breaks="wrap")
    assert document.corpus.sentence_count == 1


def test_an_answer_beside_a_broken_word_stays_when_the_word_is_rejoined():
    text = "It is. We saw the inter-\nnational team."
    apart, joined = (read(text, line_breaks=how)[1] for how in ("end", "wrap"))
    marks = Anchors([apart], apart.corpus).marks(np.array([5, 9]), ["DET", "NOUN"])
    assert Anchors([joined], joined.corpus).place(marks).tolist() == [5, 7]


def test_a_broken_word_may_end_its_sentence_and_its_line():
    assert "kamba" in read("It is. We saw kam-\nba.\nIt left.")[0]
