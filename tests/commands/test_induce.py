import re

import pytest

from tagsprout.commands.demo import demo_text
from tagsprout.commands.induce import induce
from tagsprout.core.errors import TagsproutError
from tagsprout.project import building
from tagsprout.project.reading.machines import Machines
from tagsprout.project.results import RESULTS
from training.treebanks import read_sentences


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    path = tmp_path_factory.mktemp("texts") / "help.txt"
    path.write_text("\n\n".join(demo_text().split("\n\n")[:250]), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def project(text, tmp_path_factory):
    return induce(text, tmp_path_factory.mktemp("projects") / "help", machines=Machines(1))


def rows_of(project):
    return [row for sentence in read_sentences(project.tagged_path) for row in sentence.rows]


def tags_of(project, word):
    return {row[3] for row in rows_of(project) if row[1] == word}


def contents(project):
    return {name: (project.path / name).read_bytes() for name in RESULTS}


def test_raw_text_comes_back_with_named_tags_and_their_details(project):
    assert [tags_of(project, word) for word in ("of", ",")] == [{"ADP"}, {"PUNCT"}]
    articles = [row[3] for row in rows_of(project) if row[1] == "the"]
    assert articles.count("DET") > 0.99 * len(articles)
    details = [
        re.search(r"TagSource=Model\|TagConfidence=([\d.]+)", r[9]) for r in rows_of(project)
    ]
    assert all(0 < float(found[1]) <= 1 for found in details)


def test_the_same_seed_gives_the_same_bytes_on_any_threads(project, text, tmp_path):
    assert contents(induce(text, tmp_path / "again", machines=Machines(3))) == contents(project)


def test_the_saved_tagger_gives_the_projects_own_tags(project, text, run, tmp_path):
    run("tag", project.model_path, text, "-o", tmp_path / "out.conllu")
    again = [row[3] for s in read_sentences(tmp_path / "out.conllu") for row in s.rows]
    assert again == [row[3] for row in rows_of(project)]


def test_text_in_capitals_gets_the_tags_of_text_in_lower_case(project, run):
    line = "the value of a name is bound in the class .\n"
    tagged = run("tag", project.path, "-", "--format", "tokens", stdin=line + line.upper()).stdout
    tags = re.findall(r"^\d+\t\S+\t_\t(\w+)", tagged, re.MULTILINE)
    assert tags[:11] == tags[11:] and len(tags) == 22


def test_tags_are_read_from_the_column_that_the_settings_write_to(tmp_path):
    (tmp_path / "own.toml").write_text('column = "xpos"')
    (tmp_path / "one.conllu").write_text("1\tmi\t_\tNOUN\tVERB\t_\t_\t_\t_\t_\n\n")
    project = induce(tmp_path / "one.conllu", tmp_path / "p", settings=tmp_path / "own.toml")
    assert rows_of(project)[0][3:5] == ["NOUN", "VERB"]


def test_the_lexicon_counts_every_token_and_reads_back(project, text, tmp_path):
    header, *rows = (
        line.split("\t") for line in project.lexicon_path.read_text("utf-8").split("\n")
    )
    assert sum(int(row[header.index("count")]) for row in rows[:-1]) == len(rows_of(project))
    again = induce(text, tmp_path / "again", lexicon=project.lexicon_path, reviewed=True)
    assert all("TagSource=Lexicon" in row[9] for row in rows_of(again) if not row[1].isupper())


def test_a_lexicon_is_never_overruled_even_where_it_is_absurd(text, tmp_path, run):
    (tmp_path / "words.tsv").write_text("the\tINTJ\nzzyzx\tSYM\n")
    project = induce(text, tmp_path / "p", lexicon=tmp_path / "words.tsv")
    assert tags_of(project, "the") == {"INTJ"}
    tagged = run("tag", project.path, "-", stdin="The zzyzx is here.").stdout
    assert re.findall(r"^[12]\t\w+\t_\t(\w+)", tagged, re.MULTILINE) == ["INTJ", "SYM"]


def test_tags_in_the_input_are_kept_unless_ignored(tmp_path):
    lines = (f"{n}\t{w}\t_\t{t}\t_\t_\t_\t_\t_\t_\n" for n, w, t in [(1, "mi", "_"), (2, ".", "X")])
    path = tmp_path / "few.conllu"
    path.write_text(("".join(lines) + "\n") * 60)
    kept = induce(path, tmp_path / "kept")
    assert tags_of(kept, ".") == {"X"}
    assert "TagSource=Input" in rows_of(kept)[1][9]
    assert tags_of(induce(path, tmp_path / "ignored", ignore_tags=True), ".") == {"PUNCT"}


@pytest.mark.parametrize("namer", ["learned", "universals"])
def test_both_namers_respect_a_stated_fact(text, tmp_path, namer):
    assert tags_of(induce(text, tmp_path / "free", namer=namer), "of") == {"ADP"}
    (tmp_path / "facts.toml").write_text('facts = ["no adpositions"]')
    project = induce(text, tmp_path / "p", namer=namer, settings=tmp_path / "facts.toml")
    assert "ADP" not in {row[3] for row in rows_of(project)}


def test_a_tiny_text_needs_other_evidence(tmp_path):
    (tmp_path / "tiny.txt").write_text("mi ka su.")
    with pytest.raises(TagsproutError, match=r"4 words.*at least 100.*`lexicon=`"):
        induce(tmp_path / "tiny.txt", tmp_path / "p")
    assert not (tmp_path / "p").exists()
    (tmp_path / "words.tsv").write_text("ka\tVERB\n")
    project = induce(tmp_path / "tiny.txt", tmp_path / "p", lexicon=tmp_path / "words.tsv")
    assert tags_of(project, "ka") == {"VERB"}


@pytest.mark.parametrize("odd", ["ka " * 200, "ka\n\n" * 200, "! ? " * 100, "1 2 3 4 5\n" * 30])
def test_a_text_with_hardly_any_vocabulary_still_gets_tags(odd, tmp_path):
    (tmp_path / "odd.txt").write_text(odd)
    project = induce(tmp_path / "odd.txt", tmp_path / "p")
    assert len(rows_of(project)) == len(odd.split())
    assert "nan" not in project.lexicon_path.read_text("utf-8")


def test_an_interrupted_run_leaves_the_earlier_results_whole(text, tmp_path, monkeypatch):
    project = induce(text, tmp_path / "p")
    before = contents(project)

    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(building, "render_report", interrupt)
    with pytest.raises(KeyboardInterrupt):
        induce(text, project.path, seed=1)
    assert contents(project) == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (bytes(range(256)) * 4, "binary"), (b"caf\xe9 " * 200, "`encoding=")],
)
def test_a_bad_file_is_named_with_its_cause(content, cause, tmp_path):
    (tmp_path / "bad.txt").write_bytes(content)
    with pytest.raises(TagsproutError, match=cause) as caught:
        induce(tmp_path / "bad.txt", tmp_path / "p")
    assert caught.value.path == tmp_path / "bad.txt"


def test_the_command_refuses_a_folder_that_is_not_a_project(text, tmp_path, run):
    (tmp_path / "notes.txt").write_text("mine")
    assert "not a project" in run("induce", text, "-o", tmp_path, fails=True).stderr
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]
