import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.core.errors import TagsproutError
from tagsprout.core.vocabulary import Vocabulary, WordClasses
from tagsprout.formats.wordlists.classes import read_classes, write_classes, write_paths

AWKWARD = ['"', '""', '"a', "word", "class", "#", "0", "10", "nan", "=ka", "ba na", ",", ";", "é"]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("classes") / "classes.tsv"

    def read_content(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        found = read_classes(path)
        words, of_word = found.classes.vocabulary.words, found.classes.of_word
        return {word: found.names[c] for word, c in zip(words, of_word, strict=True)}

    return read_content


@given(st.dictionaries(st.sampled_from(AWKWARD), st.integers(0, 2), min_size=1))
def test_what_is_written_is_read(read, class_of):
    vocabulary = Vocabulary.intern(class_of)[0]
    classes = WordClasses(vocabulary, np.array(list(class_of.values())), 3)
    counts, bits = np.arange(len(class_of)) + 1, ["1", "00", "01"]
    table, paths = io.BytesIO(), io.BytesIO()
    write_classes(table, classes, counts)
    write_paths(paths, classes, counts, bits)
    assert read(table.getvalue()) == {word: str(c) for word, c in class_of.items()}
    assert read(paths.getvalue()) == {word: bits[c] for word, c in class_of.items()}


@pytest.mark.parametrize(
    "content",
    [
        "mi\t0\nka\t10\n",
        "0\tmi\t5\r\n10\tka\t3\r\n",
        "0 mi 5\n10 ka 3",
        '"word"\t"class"\t"count"\n"mi"\t0\t5\n"ka"\t10\t3\n',
        "\ufeffMy classes\n\nClass;Word;Count\n0;mi;1.200\n\n10; ka ;3\n0;mi;1\n",
    ],
)
def test_other_layouts(read, content):
    assert read(content) == {"mi": "0", "ka": "10"}


@pytest.mark.parametrize(
    "content", ['0\t"a"\t5\n10\ta\t3\n', 'class\tword\n0\t"a"\n10\ta\n', '"a"\t0\na\t10\n']
)
def test_a_word_keeps_quotation_marks_that_no_spreadsheet_would_add(read, content):
    assert read(content) == {'"a"': "0", "a": "10"}


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("word\tclass\tcount\nmi\t0\t1\nka\n", 3, "no class"),
        ("word\tclass\tcount\n\t0\t1\n", 2, "no word"),
        ("word\tclass\tcount\nmi\t0\tmany\n", 2, "not a count"),
        ("0\tmi\t1\n1\tka\t1\n1x\tsu\t1\n", 3, "0s and 1s"),
        ("bé\t0\nka\t1\nbe\u0301\t1\n", 3, "line 1 puts it in class 0"),
        ("word\tclass\tcount\n", None, "no words"),
    ],
)
def test_a_broken_file_is_named_by_line(read, content, line, cause):
    with pytest.raises(TagsproutError, match=cause) as raised:
        read(content)
    assert raised.value.line == line


@given(st.binary(max_size=40) | st.text('01ab\t\n," ', max_size=40))
def test_any_bytes_give_classes_or_our_error(read, content):
    try:
        assert read(content)
    except TagsproutError as error:
        assert error.remedy
