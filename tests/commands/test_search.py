import csv

import openpyxl
import pytest

import tagsprout
from tagsprout.session.session import Session
from tests.annotating import make_project, text, written_tags

CONLLU = """\
# newdoc id = hunt
# sent_id = hunt.1
# text_en = The dogs ran.
1 wa wa NOUN n _ _ _ _ Gloss=dog
2 =ka ka PART pl _ _ _ _ Gloss=PL|TagSource=Model
3 ruu ru VERB v _ _ _ _ Gloss=run.PST

# newdoc id = feast
1 mi mi PRON pro _ _ _ _ _
2 =ka ka PART pl _ _ _ _ _

"""


@pytest.fixture
def story(tmp_path):
    lines = (line if "#" in line else line.replace(" ", "\t") for line in CONLLU.split("\n"))
    (tmp_path / "story.conllu").write_text("\n".join(lines))
    return tmp_path / "story.conllu"


def test_a_concordance_cites_and_translates_its_lines(story):
    first, second = tagsprout.search(story, '[] [lemma="ka"]')
    assert first[1:] == ("hunt.1", "", "wa =ka", "ruu", "NOUN PART", "dog | PL", "The dogs ran.")
    assert (second.document, second.reference, second.translation) == (f"{story}: feast", "2", "")


def test_each_attribute_and_each_count(story):
    corpus = tagsprout.load_corpus(story, reading=tagsprout.ReadOptions(column="xpos"))
    assert corpus.search('[gloss=".*PST" & upos="VERB" & tag="v"]').counts() == [("ruu", 1)]
    assert corpus.search('"=ka"').counts("source") == [("Model", 1), ("Input", 1)]
    assert corpus.search("[] []").counts("tag") == [("n pl", 1), ("pl v", 1), ("pro pl", 1)]
    assert corpus.search("[]+").counts("document") == [
        (f"{story}: hunt", 3),
        (f"{story}: feast", 2),
    ]


def test_the_command_and_its_spreadsheets(run, story, tmp_path):
    assert run("search", story, "[] []", "--count").stdout == "3\n"
    assert "character 6" in run("search", story, "[tag=N]", fails=True).stderr
    assert "overwrite" in run("search", story, "[]", "-o", story, fails=True).stderr
    matches = tagsprout.search(story, "=ka")
    tagsprout.export_matches(matches, tmp_path / "found.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "found.xlsx").active["D2"]
    assert (cell.value, cell.data_type) == ("=ka", "s")
    tagsprout.export_matches(matches, tmp_path / "found.csv", by="form")
    rows = csv.reader((tmp_path / "found.csv").read_text("utf-8-sig").splitlines())
    assert list(rows) == [["form", "matches"], ["'=ka", "2"]]


def test_a_project_is_searched_with_its_answers_and_loads_as_a_table(tmp_path):
    project = make_project(tmp_path)
    with Session(project.path) as session:
        session.answer_tokens({3: "INTJ"})
    corpus = tagsprout.load_corpus(project.path)
    assert corpus.search('[source="TokenAnswer" & upos="INTJ"]').starts.tolist() == [3]
    table = corpus.table()
    assert list(zip(table["word"], table["tag"], table["source"], strict=True)) == written_tags(
        project
    )
    assert (table["document"][3], table["sentence"][3], table["token"][3]) == ("story.tok", 1, 4)


def test_a_variant_is_shown_as_written_and_found_by_its_standard_spelling(tmp_path):
    project = make_project(tmp_path, "tii kamba .\n" + text(30))
    uses = len(tagsprout.search(project.path, "ti"))
    with Session(project.path) as session:
        session.mend(0, 0, ["ti"], everywhere=True)
    corpus = tagsprout.load_corpus(project.path)
    assert corpus.search("ti").counts() == [("ti", uses), ("tii", 1)]
    assert corpus.search('"tii"').starts.tolist() == [0]
