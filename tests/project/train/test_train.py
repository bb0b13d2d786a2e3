import numpy as np
import pytest

from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.settings import Settings
from tagsprout.core.tagset import Tag, Tagset
from tagsprout.project.reading import ReadOptions, read_texts
from tagsprout.project.train import TrainOptions, train
from tagsprout.project.train.data import pool_annotations
from tagsprout.taggers import METHODS
from tagsprout.taggers.model import load_model, save_model

every_method = pytest.mark.parametrize("method", METHODS)
BASELINE = TrainOptions("baseline")


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write_file


def conllu(*rows):
    """Each row is an ID, a form, and the UPOS and XPOS that it has."""
    return (
        "".join("\t".join([*row[:2], "_", *row[2:], *"_" * (9 - len(row))]) + "\n" for row in rows)
        + "\n"
    )


def tags(model, *words):
    return [model.tagset.names[tag] for tag in model.tag(Corpus.from_words([words])).tags]


@every_method
def test_an_unknown_word_does_not_derail_the_next(method, write):
    model = train(write("a.pos", "a/D b/N c/V\n"), TrainOptions(method))
    assert tags(model, "a", "zz", "c")[::2] == ["D", "V"]


@every_method
def test_one_word_with_one_tag_is_enough(method, write):
    assert tags(train(write("a.pos", "a/D\n"), TrainOptions(method)), "a", "b") == ["D", "D"]


@every_method
def test_conllu_as_people_write_it(method, write, tmp_path):
    rows = [
        ("1", "_", "SYM"),
        ("2", "#", "PUNCT"),
        ("3-4", "del"),
        ("3", "de", "ADP"),
        ("4", "el", "DET"),
    ]
    rows += [("4.1", "gone", "INTJ"), ("5", "ba na", "NOUN"), ("6", "open")]
    path = write("a.conllu", ("# checked twice\n" + conllu(*rows)) * 3)
    save_model(train(path, TrainOptions(method)), tmp_path / "model")
    model = load_model(tmp_path / "model")
    assert model.tagset.names == ("ADP", "DET", "NOUN", "PUNCT", "SYM")
    assert tags(model, "_", "#", "de", "el", "ba na") == ["SYM", "PUNCT", "ADP", "DET", "NOUN"]


@every_method
def test_a_slash_in_a_word(method, write):
    model = train(write("a.pos", "3/4/NUM cups/NOUN\n"), TrainOptions(method))
    assert tags(model, "3/4", "cups") == ["NUM", "NOUN"]


@every_method
@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "Mi ka su.\n", "tagsprout induce"),
        ("a.conllu", conllu(("1", "mi"), ("2", "ka")), "tagsprout induce"),
        ("a.pos", "a/D\nmi/PRON ka/ su/VERB\n", r"a.pos, line 2.*ka/"),
        ("a.pos", " ".join(f"NOUN/w{n}" for n in range(3000)), "swapped"),
        ("a.pos", "", "empty"),
    ],
    ids=["raw", "untagged", "no tag", "swapped", "empty"],
)
def test_bad_input_gets_a_message(method, name, text, message, write):
    with pytest.raises(TagsproutError, match=message):
        train(write(name, text), TrainOptions(method))


@every_method
def test_a_lexicon_and_raw_text_are_enough(method, write):
    text = write("a.tok", "the cat\nthe dog\nwe eat\nwe sing\nthe run\nwe run\n" * 20)
    entries = "the\tDET\nwe\tpron\ncat\tNOUN\ndog\tNOUN\n"
    entries += "eat\tVERB\nsing\tVERB\nrun\tVERB NOUN\noh\tINTJ\n"
    model = train([], TrainOptions(method), raw=text, lexicon=write("lexicon.tsv", entries))
    assert tags(model, "We", "run") == ["PRON", "VERB"]
    assert tags(model, "the", "run") == ["DET", "VERB" if method == "baseline" else "NOUN"]
    assert tags(model, "oh") == ["INTJ"]


def test_the_lexicon_joins_the_texts_own_tagset(write):
    text, lexicon = write("a.pos", "a/Det b/Nn\n"), write("l.tsv", "c\tnn\nd\tIdeo\n")
    assert tags(train(text, BASELINE, lexicon=lexicon), "c", "d") == ["Nn", "Ideo"]


@pytest.mark.parametrize(("name", "text"), [("a.pos", "a/DET\n"), ("a.txt", "a b c\n")])
def test_a_slip_among_universal_tags_is_caught(name, text, write):
    with pytest.raises(TagsproutError, match=r"line 2.*nearest tag is NOUN"):
        train(write(name, text), BASELINE, lexicon=write("l.tsv", "b\tVERB\nc\tNUON\n"))


@pytest.mark.parametrize("names", [("Nn", "Vb", "x"), ("NOUN", "VERB", "IDEO")])
def test_a_lexicon_alone_may_have_tags_of_its_own(names, write):
    lexicon = write("l.tsv", "a\t{}\nb\t{}\nc\t{}\n".format(*names))
    model = train(write("a.txt", "a b c\n"), BASELINE, lexicon=lexicon)
    assert tags(model, "a", "b", "c") == list(names)


def test_a_lexicon_for_another_text_gets_a_message(write):
    with pytest.raises(TagsproutError, match="none of this lexicon's words"):
        train(write("a.txt", "Mi ka."), lexicon=write("l.tsv", "the\tDET\n"))


def test_a_declared_tagset_is_binding(write):
    noun = Tag("N", "Noun", "NOUN")
    settings = Settings(tagset=Tagset((noun, Tag("V"))))
    assert train(write("a.pos", "a/n b/N\n"), BASELINE, settings=settings).tagset.tags == (noun,)
    with pytest.raises(TagsproutError, match="'NN' is not in the tagset; the nearest is N"):
        train(write("a.pos", "a/NN\n"), BASELINE, settings=settings)


def test_the_xpos_column_travels_with_the_model(write):
    path = write("a.conllu", conllu(("1", "cats", "NOUN", "NNS")))
    model = train(path, BASELINE, reading=ReadOptions(column="XPOS"))
    assert (tags(model, "cats"), model.settings.column) == (["NNS"], "xpos")


def test_raw_text_is_not_read_in_the_tagged_files_format(write):
    tagged, raw = write("a.txt", "a/D b/N\n"), write("b.txt", "A b. A c.")
    model = train(tagged, TrainOptions("hmm"), raw=raw, reading=ReadOptions("slash"))
    assert model.tagset.names == ("D", "N")


@pytest.mark.parametrize("method", ["crf", "hmm"])
def test_hundreds_of_tags(method, write):
    pairs = [(f"w{n}", f"T{n}") for n in range(300)]
    lines = [" ".join(map("/".join, pairs[at : at + 10])) for at in range(0, 300, 10)]
    model = train(write("a.pos", "\n".join(lines * 2)), TrainOptions(method, epochs=4))
    assert tags(model, *dict(pairs[:10])) == [tag for _, tag in pairs[:10]]


@every_method
@pytest.mark.parametrize("votes", ["JKK", "KJJ"])
def test_the_majority_of_several_annotations_wins(method, votes, write):
    files = [write(f"{n}.pos", f"the/D child/{tag} seat/N\n" * 5) for n, tag in enumerate(votes)]
    assert tags(train(files, TrainOptions(method)), "the", "child", "seat") == ["D", votes[1], "N"]


def test_disagreements_become_a_distribution_and_gaps_are_filled():
    first = [[("child", "N"), ("seat", None)], [("go", "V")], [("go", "N")]]
    second = [[("new", "J")], [("child", "J"), ("seat", "N")], [("go", "V")]]
    corpus, labels = pool_annotations(Corpus.from_tagged(first + second), [3, 3])
    assert list(corpus.sentences()) == [["child", "seat"], ["go"], ["go"], ["new"]]
    assert [corpus.tagset.names[tag] for tag in corpus.tags] == ["N", "N", "V", "N", "J"]
    assert labels.table[labels.rows[:2]].tolist() == [[0.5, 0.5, 0], [0, 1, 0]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "svm"}, "no method called 'svm'"),
        ({"order": 1}, "`order=` does not go with `method=crf`"),
        ({"method": "hmm", "order": 3}, "`order=` 1 or 2"),
        ({"encoder": "some/name"}, "`raw=`"),
    ],
)
def test_options_that_make_no_sense_get_a_message(options, message, write):
    with pytest.raises(TagsproutError, match=message):
        train(write("a.pos", "a/D\n"), TrainOptions(**options))


@pytest.mark.parametrize(("method", "least"), [("crf", 0.96), ("hmm", 0.94), ("baseline", 0.88)])
def test_a_real_treebank(method, least, shared):
    folder = shared / "corpora" / "ud" / "Manx-Cadhan"
    model = train(folder / "train.conllu.gz", TrainOptions(method))
    test = read_texts([folder / "test.conllu.gz"]).corpus
    tagging = model.tag(test, details=True)
    right = np.mean(tagging.tags == test.tags_in(model.tagset))
    assert right > least
    assert abs(tagging.confidence.mean() - right) < 0.03


def test_the_command_trains_a_model_that_tag_loads(run, write, tmp_path):
    tagged, model = write("a.pos", "a/D b/N c/V\n"), tmp_path / "model.sprout"
    assert "3 tagged words" in run("train", tagged, "--method", "hmm", "-o", model).stderr
    assert "3\tc\t_\tV\t" in run("tag", model, "-", stdin="a zz c\n").stdout
    assert "overwrite an input" in run("train", tagged, "-o", tagged, fails=True).stderr
