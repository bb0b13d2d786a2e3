import io
import json
import shutil
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tagsprout
from tagsprout.annotate.anchors import Anchors
from tagsprout.annotate.estimate import blind_sample
from tagsprout.core.document import Texts
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Tagging
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UPOS
from tagsprout.formats.conllu import write_conllu
from tagsprout.formats.table import FORMATS
from tagsprout.project.mending import Stretch, mend_texts
from tagsprout.project.reading import read_string, read_texts
from tagsprout.session.session import Session
from tests.annotating import text

PROSE = "Dela kamab var\nkis dela. Mi dela var kis, Dela."


def mended(texts: Texts, *rulings):
    """Each ruling is the first and last word, the new words, and whether it is for all uses."""
    events = []
    for first, last, words, everywhere in rulings:
        events.append(Stretch.behind(texts, first, last).ruling(texts, words, everywhere))
        texts = mend_texts(texts, events)
    return texts


def prose(content=PROSE):
    return read_string(content, Orthography(infer=False, line_breaks="wrap"))


def words(texts):
    return "|".join(texts.corpus.words(0, len(texts.corpus)))


def written(texts, write=write_conllu):
    stream = io.BytesIO()
    write(stream, texts.documents, Tagging(UPOS, np.zeros(len(texts.corpus), np.int16)))
    return stream.getvalue().decode()


@pytest.mark.parametrize(
    ("rulings", "expected"),
    [
        ([(0, 0, ["De", "la"], True)], "De|la|kamab|var|kis|de|la|.|Mi|de|la|var|kis|,|De|la|."),
        ([(11, 11, ["De", "la"], True)], "De|la|kamab|var|kis|dela|.|Mi|dela|var|kis|,|De|la|."),
        (
            [(4, 4, ["de", "a"], True), (6, 6, ["dela"], False), (2, 2, ["kamba"], False)],
            "De|a|kamba|var|kis|dela|.|Mi|de|a|var|kis|,|De|a|.",
        ),
        (
            [(2, 3, ["varkis"], True), (7, 7, ["var", "kis"], False), (1, 2, ["k v"], False)],
            "Dela|k v|dela|.|Mi|dela|var|kis|,|Dela|.",
        ),
        (
            [(1, 1, ["dela"], True), (4, 4, ["de", "la"], True)],
            "De|la|de|la|var|kis|de|la|.|Mi|de|la|var|kis|,|De|la|.",
        ),
    ],
)
def test_rulings_and_their_exceptions(rulings, expected):
    assert words(mended(prose(), *rulings)) == expected


@pytest.mark.parametrize(
    ("ruling", "message"),
    [
        ((5, 6, ["a"], False), "not in one sentence"),
        ((1, 1, ["kamab"], True), "changes nothing"),
        ((1, 1, ["ka", ""], False), "cannot become"),
        ((1, 1, ["k\0a"], False), "control character"),
        ((2, 3, ["va", "rkis"], False), "Put them back"),
    ],
)
def test_an_impossible_ruling_is_refused(ruling, message):
    with pytest.raises(TagsproutError, match=message):
        mended(prose(), ruling)


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 1), st.integers(1, 3), st.booleans())))
def test_no_mending_changes_the_text_or_moves_a_mark(steps):
    read = texts = prose()
    marks = Anchors(read.documents, read.corpus).marks(np.arange(13), [""] * 13)
    events = []
    for number, (first, more, count, everywhere) in enumerate(steps[:5]):
        try:
            stretch = Stretch.behind(texts, first, first + more)
            new = [f"w{number}{part}" for part in range(count)]
            events.append(stretch.ruling(texts, new, everywhere))
        except TagsproutError:
            continue
        texts = mend_texts(texts, events)
    rows = written(texts).splitlines()
    assert [row for row in rows if "# text" in row] == [
        row for row in written(read).splitlines() if "# text" in row
    ]
    assert sum(row.partition("\t")[0].isdigit() for row in rows) == len(texts.corpus)
    lines = [json.loads(line) for line in written(texts, FORMATS["jsonl"].write).splitlines()]
    forms = [token["form"] for line in lines for token in line["tokens"]]
    assert forms == texts.documents[0].forms()
    if texts.origins is not None:
        places = Anchors(texts.documents, texts.corpus).place(marks)
        assert (texts.origins[places] == np.arange(13))[places >= 0].all()


def test_mending_leaves_the_blind_sample_in_its_order():
    read = prose(text(30).replace("ti ", "tina "))
    first = read.corpus.words(0, 100).index("tina")
    texts = mended(read, (first, first, ["ti", "na"], True))
    before = blind_sample(read.corpus, np.ones(len(read.corpus), bool), 0)
    after = blind_sample(read.corpus, np.ones(len(texts.corpus), bool), 0, texts.origins)
    opening = np.diff(texts.origins, prepend=-1) > 0
    assert texts.origins[after[opening[after]]].tolist() == before.tolist()
    assert len(after) == len(texts.corpus)


def test_a_treebank_keeps_its_tree(tmp_path):
    def table(rows):
        return textwrap.dedent(rows).strip().replace(" ", "\t").replace("~", " ") + "\n\n"

    rows = """
        1 dela dela ADP _ _ 3 case 3:case Gloss=of|SpaceAfter=No
        2 var _ X _ _ 3 dep 3:dep _
        3 kis kis VERB _ _ 0 root 0:root _
        3.1 e _ _ _ _ _ _ 3:conj _
        4-5 al _ _ _ _ _ _ _ _
        4 a a ADP _ _ 6 case 6:case _
        5 le le DET _ _ 6 det 6:det _
        6 kamab kamba NOUN _ _ 3 obl 3:obl _
    """
    (tmp_path / "a.conllu").write_text("# sent_id = 1\n" + table(rows))
    read = read_texts(tmp_path / "a.conllu")
    texts = mended(
        read, (5, 5, ["kamba"], True), (1, 2, ["var kis"], True), (0, 0, ["d", "e", "la"], True)
    )
    expected = """
        1-3 dela _ _ _ _ _ _ _ SpaceAfter=No
        1 d dela ADJ _ _ 4 case 4:case Gloss=of
        2 e _ ADJ _ _ 1 dep 1:dep _
        3 la _ ADJ _ _ 1 dep 1:dep _
        4 var~kis _ ADJ _ _ 0 root 0:root _
        4.1 e _ _ _ _ _ _ 4:conj _
        5-6 al _ _ _ _ _ _ _ _
        5 a a ADJ _ _ 7 case 7:case _
        6 le le ADJ _ _ 7 det 7:det _
        7 kamab kamba ADJ _ _ 4 obl 4:obl CorrectForm=kamba
    """
    assert written(texts) == "# sent_id = 1\n" + table(expected)
    forms = written(texts, FORMATS["slash"].write).replace("/ADJ", "")
    assert forms == "d e la var_kis a le kamab\n"
    with pytest.raises(TagsproutError, match="split in its own file"):
        Stretch.behind(read, 3, 3)


def test_mends_and_notes_reach_the_exports_the_model_and_a_colleague(tmp_path):
    source = tmp_path / "story.txt"
    source.write_text(content := "Tikamba var kis kamab.\n" + text().replace(" .", "."))
    project = tagsprout.induce([source], tmp_path / "project")
    theirs = shutil.copytree(project.path, tmp_path / "theirs")
    with Session(project.path) as session:
        session.answer_tokens({3: "INTJ", 4: "SYM"})
        session.answer_words({"kamba": ["PROPN"], "varkis": ["AUX"]})
        session.note(0, "Two words | one?\nAsk")
        session.note("kamba", "=SUM(A1)")
        session.mend(3, 3, ["kamba"], everywhere=True)
        session.mend(1, 2, ["varkis"], everywhere=True)
        session.mend(0, 0, ["Ti", "kamba"], everywhere=True)
    assert project.copy_of(project.manifest.texts[0]).read_text() == content

    stream = io.BytesIO()
    tagsprout.export(project.path, stream, "jsonl")
    tokens = json.loads(stream.getvalue().splitlines()[0])["tokens"]
    assert [(t["form"], t["tag"], t.get("standard")) for t in tokens[1:]] == [
        ("kamba", "PROPN", None),
        ("var kis", "AUX", "varkis"),
        ("kamab", "INTJ", "kamba"),
        (".", "SYM", None),
    ]
    assert tokens[0]["note"] == "Two words | one? Ask"
    assert "Note=Two words ¦ one? Ask" in project.tagged_path.read_text()
    assert "\t'=SUM(A1)" in project.lexicon_path.read_text()

    tagsprout.merge(theirs, [project.path])
    tagger = tagsprout.load(theirs)
    (later,) = tagger.tag("Kamab var kis tikamba")
    assert [token.form for token in later] == ["Kamab", "var kis", "ti", "kamba"]
    assert [later[at].tag for at in (0, 1, 3)] == ["PROPN", "AUX", "PROPN"]
    assert next(iter(tagger.tag_words([["kamab"]])))[0].tag == "PROPN"
    (tmp_path / "later.txt").write_text("Mi var\nkis tikamba.")
    tagsprout.tag_files(theirs, [tmp_path / "later.txt"], tmp_path / "out.conllu")
    assert "\n3-4\ttikamba\t" in (tmp_path / "out.conllu").read_text()
    kinds = [row.kind for row in tagsprout.list_answers(theirs) if not row.misfit]
    assert kinds[-5:] == ["variant", "join", "split", "note", "note"]

    # A variant is written as it is spelled, and a correction to it must find its way back.
    tagged = project.tagged_path.read_text().replace("\tkamab\t_\tINTJ", "\tkamab\t_\tX")
    project.tagged_path.write_text(tagged)
    tagsprout.induce([], project.path)
    rows = tagsprout.list_answers(project.path)
    assert [row.tags for row in rows if row[:2] == ("token", "kamab")] == ["X"]
