import io

import pytest

import tagsprout
from tagsprout.commands.cluster import ClusterOptions, cluster_corpus
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.formats.wordlists.classes import read_classes

TEXT = "The cat saw the dog .\nThe dog saw a cat .\nA be\u0301 saw the bé .\n" * 5


def test_a_spelling_has_the_class_of_most_of_its_uses():
    sentences = [["May", "we", "go"]] * 3 + [["we", "may", "go"]] * 4 + [["we", "go", "May"]] * 2
    found = cluster_corpus(Corpus.from_words(sentences), ClusterOptions(9, fast=True))
    assert sorted(map(found.words, range(found.classes.count))) == [["May", "may"], ["go"], ["we"]]


@pytest.mark.parametrize(
    "options",
    [
        {"classes": 0},
        {"method": "brown"},
        {"method": "entropy", "fast": True},
        {"word_form": False},
    ],
)
def test_options_that_make_no_sense_are_refused(options):
    with pytest.raises(TagsproutError):
        ClusterOptions(**options)


def test_the_command_writes_each_spelling_and_the_hierarchy(run, tmp_path):
    text, output = tmp_path / "text.tok", tmp_path / "classes.tsv"
    text.write_text(TEXT, encoding="utf-8")
    run("cluster", text, "--classes", 4, "--method", "entropy", "-o", output)
    header, *rows = (line.split("\t") for line in output.read_text("utf-8").splitlines())
    assert header == ["word", "class", "count"]
    assert [count for word, _, count in rows if word in ("be\u0301", "b\xe9")] == ["5", "5"]
    assert sum(int(count) for *_, count in rows) == len(TEXT.split())

    def groups(path):
        classes = read_classes(path).classes
        pairs = list(zip(classes.vocabulary.words, classes.of_word, strict=True))
        return sorted(sorted(w for w, own in pairs if own == c) for c in range(classes.count))

    expected = [["."], ["A", "The", "a", "the"], ["bé", "cat", "dog"], ["saw"]]
    assert groups(output) == groups(tmp_path / "classes.tsv.paths") == expected


def test_the_command_never_overwrites_its_input(run, tmp_path):
    text = tmp_path / "text.txt"
    text.write_text(TEXT, encoding="utf-8")
    assert "overwrite" in run("cluster", text, "--paths", text, fails=True).stderr
    assert text.read_text("utf-8") == TEXT


@pytest.mark.parametrize("options", [{}, {"fast": True}, {"method": "entropy"}])
def test_there_are_as_many_classes_as_asked_for(options):
    sentences = [["The", "a", "the"]] * 4 + [["b", "The", "c", "d", "the"]]
    found = cluster_corpus(Corpus.from_words(sentences), ClusterOptions(5, **options))
    assert set(found.classes.of_word) == set(range(5))


def test_the_table_has_each_spelling_of_a_word(tmp_path):
    (tmp_path / "a.txt").write_text("b\xe9 ka be\u0301 ka be\u0301 su k\xada\n", encoding="utf-8")
    stream = io.BytesIO()
    tagsprout.cluster_words(tmp_path / "a.txt", tagsprout.ClusterOptions(2, fast=True)).write(
        stream
    )
    rows = {
        word: rest for word, *rest in map(str.split, stream.getvalue().decode().splitlines()[1:])
    }
    counts = {word: count for word, (_, count) in rows.items()}
    assert counts == {"b\xe9": "1", "be\u0301": "2", "ka": "2", "k\xada": "1", "su": "1"}
    assert rows["b\xe9"][0] == rows["be\u0301"][0]
