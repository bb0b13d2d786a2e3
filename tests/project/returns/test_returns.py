"""When our output comes back, a changed tag is the person's and a guess is still a guess."""

import io
import re
import shutil
from pathlib import Path

import openpyxl
import pytest

import tagsprout
from tagsprout import TagsproutError
from tagsprout.project.copies import pack_copy, unpack_copy
from tagsprout.project.folder import Project
from tagsprout.project.pending import PendingInputs
from tagsprout.project.reading import read_texts
from tagsprout.project.returns import ledger
from tagsprout.project.returns.authorship import without_guesses
from tagsprout.session.session import Session
from tests.annotating import sentences, text
from tests.fieldwork import eaf, flextext, item, words
from tests.remembering import add, answer, names, peoples, relist, retag, rows, said, write

SUFFIXES = [".conllu", ".pos", ".vrt"]


def a_guess(project, skip=0):
    return [at for at, row in enumerate(rows(project)) if row[2] == "Model"][skip]


def kept(path, reviewed=None):
    """The tags that `train` and `audit` would use."""
    corpus = without_guesses(read_texts(path), [Path(path)], reviewed).corpus
    return {at: corpus.tagset.names[tag] for at, tag in enumerate(corpus.tags) if tag >= 0}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_corrected_export_gives_its_correction_and_nothing_else(work, suffix):
    before, size, token = peoples(work), len(rows(work)), a_guess(work)
    tagsprout.export(work, f"out{suffix}")
    retag(copy := shutil.copy(f"out{suffix}", f"mine{suffix}"), token, "INTJ")
    add(work, copy)
    assert names(work) == ["a.txt", "known.tsv"] and len(rows(work)) == size
    assert [row[:1] + row[2:] for row in {*peoples(work)} ^ {*before}] == [
        (token, "INTJ", "TokenAnswer")
    ]
    assert kept(copy) == {row[0]: row[2] for row in peoples(work)}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_new_text_that_we_tagged_joins_as_guesses_until_it_is_reviewed(work, suffix):
    size = len(rows(work))
    tagsprout.tag_files(work, write(Path("b.txt"), "zabo kamba varkis.\n"), new := f"new{suffix}")
    with pytest.raises(TagsproutError, match="own guesses"):
        tagsprout.train(new)
    with pytest.raises(TagsproutError, match="own guesses"):
        tagsprout.audit(new)
    assert len(kept(new, reviewed=True)) == 4
    retag(new, 0, "INTJ")
    assert kept(new) == {0: "INTJ"}
    add(work, new)
    assert [row[2] for row in rows(work)[size:]] == ["TokenAnswer", "Model", "Model", "Model"]
    add(work, new, reviewed=True)
    reviewed = rows(work)[size:]
    assert "Model" not in [row[2] for row in reviewed]

    tagsprout.tag_files(work, "b.txt", new)  # The review outlasts a fresh output of that name.
    add(work, new, "b.txt")
    assert names(work) == ["a.txt", "known.tsv", "b.txt"]
    assert [row[1] for row in rows(work)[size:]] == [row[1] for row in reviewed]
    assert "Model" not in [row[2] for row in rows(work)[size:]]


def test_output_is_known_from_a_pipe_and_from_a_model_with_no_project(work):
    tagsprout.export(work, piped := io.BytesIO(), "slash")
    Path("piped.txt").write_bytes(piped.getvalue())
    assert len(kept("piped.txt")) == len(peoples(work))

    shutil.copy(work / "tagger.sprout", "alone.sprout")
    gold = write(Path("gold.conllu"), "1\tmi\t_\tPRON\t_\t_\t_\t_\t_\t_\n\n" * 2)
    shutil.rmtree(work)
    tagsprout.tag_files("alone.sprout", gold, "again.conllu")
    assert Path("again.conllu").read_text() == gold.read_text()
    retag("again.conllu", 1, "X")
    assert (kept("again.conllu"), kept(gold)) == ({1: "X"}, {0: "PRON", 1: "PRON"})


def test_a_file_that_may_be_ours_or_a_persons_is_asked_about(work):
    tagsprout.export(work, "out.pos")
    shutil.copy("out.pos", "gold.pos")
    for skip in range(20):
        retag("gold.pos", a_guess(work, skip), "INTJ")
    with pytest.raises(TagsproutError, match=r"`reviewed=`.*`unreviewed=`"):
        add(work, "gold.pos")
    assert len(kept("gold.pos", reviewed=False)) == len(peoples(work)) + 20
    write(Path("other.pos"), re.sub("/[A-Z]+", "/X", Path("out.pos").read_text()))
    assert len(kept("other.pos")) == len(rows(work))


def test_output_too_long_to_compare_is_all_guesses_or_else_asked_about(work, monkeypatch):
    monkeypatch.setattr(ledger, "MOST_BYTES", 400)
    tagsprout.tag_files(work, "texts/a.txt", "long.pos")
    with pytest.raises(TagsproutError, match="own guesses"):
        kept("long.pos")
    retag("long.pos", -2, "INTJ")
    with pytest.raises(TagsproutError, match="too long"):
        kept("long.pos")


def test_corrections_are_found_among_other_edits_of_conllu(work):
    tagsprout.tag_files(work, write(Path("b.txt"), "lo desba helkis.\nsu varkis."), "b.conllu")
    lines = [line.split("\t") for line in Path("b.conllu").read_text().split("\n")]
    first = [row for row in lines if len(row) == 10][:4]
    first[0][3], first[2][1] = "INTJ", "helqis"
    at = lines.index(first[1])
    lines.insert(at + 1, ["3", "=ba", "_", "SYM", *"______"])
    first[2][0], first[3][0] = "4", "5"
    added = "1\tzabo\t_\tX\t_\t_\t_\t_\t_\t_\n\n"
    write(Path("b.conllu"), "\n".join(map("\t".join, lines)) + added)
    assert kept("b.conllu") == {0: "INTJ", 2: "SYM", 8: "X"}


def test_a_file_that_we_tagged_is_scored_in_the_column_that_we_wrote(work):
    gold = write(Path("gold.conllu"), "1\tmi\t_\tX\tSYM\t_\t_\t_\t_\t_\n\n")
    tagsprout.tag_files(work, gold, "out.conllu", reading=tagsprout.ReadOptions(column="xpos"))
    assert tagsprout.evaluate_tags(gold, "out.conllu").to_json()["accuracy"] == 0


def test_a_colleagues_copy_knows_which_tags_of_our_output_are_a_persons(work):
    add(work, write(Path("gold.pos"), "zabo/INTJ zibo/_ mi/_ ka/_"))
    tagsprout.export(work, "out.pos")
    with Path("Q.zip").open("wb") as packed:
        pack_copy(add("Q", "out.pos"), packed)
    unpack_copy(Path("Q.zip"), Path("far/away/R"))
    add("far/away/R")
    assert peoples("far/away/R") == peoples("Q") and said("Q", "zabo") == {("INTJ", "Input")}


def test_an_export_that_is_dropped_on_the_page_follows_the_same_rule(work):
    size, token, pending = len(rows(work)), a_guess(work), PendingInputs(work)
    tagsprout.export(work, downloaded := io.BytesIO(), "vertical")
    retag(write(Path("arrived.vrt"), downloaded.getvalue().decode()), token, "INTJ")
    pending.add("P.vrt", "text", Path("arrived.vrt"))
    pending.build(lambda step, done: None)
    assert (len(rows(work)), rows(work)[token][1:]) == (size, ("INTJ", "TokenAnswer"))


def test_converting_our_output_does_not_make_its_guesses_a_persons(work):
    tagsprout.convert_files(work / "tagged.conllu", "plain.pos")
    assert len(kept("plain.pos")) == len(peoples(work))


def test_exports_among_the_texts_never_become_texts(work):
    before, b = rows(work), write(Path("b.txt"), text(4, seed=9))
    for name in ("a.conllu", "a.pos", "a.vrt", "a.jsonl", "words.tsv", "words.xlsx"):
        tagsprout.export(work, f"texts/{name}")
    shutil.move("known.tsv", "texts")
    add(work, "texts", lexicon="texts/known.tsv")
    assert (names(work), rows(work)) == (["a.txt", "known.tsv"], before)
    assert len(list(work.glob("inputs/*"))) == 2

    # Nor do they bring back what the user's own text has lost.
    write(Path("texts/a.txt"), text(20))
    tagsprout.tag_files(work, ["texts/a.txt", b], "texts/both.conllu")
    add(work, "texts")
    assert names(work) == ["a.txt", "known.tsv", "both-new.conllu"]
    assert [row[0] for row in rows(work)] == (text(20) + text(4, seed=9)).split()


def test_the_later_word_wins_over_what_was_read_back(work):
    tagsprout.export(work, "out.conllu")
    retag("out.conllu", [row[0] for row in rows(work)].index("ko"), "SYM")
    add(work, "out.conllu", reviewed=True)
    assert len(peoples(work)) == len(rows(work))
    with Session(work) as session:
        session.answer_words({"ko": ["INTJ"], "ti": ["X"]})
        session.answer_lines("su", "PART", {})
    add(work, "out.conllu", reviewed=True)
    assert [{tag for tag, _ in said(work, w)} for w in ("ko", "ti", "su")] == [
        {"INTJ"},
        {"X"},
        {"PART"},
    ]


def test_in_a_new_project_answers_are_kept_and_give_way_to_later_ones(work):
    tagsprout.export(work, "out.conllu")
    add("Q", "out.conllu")
    assert [row[:3] for row in peoples("Q")] == [row[:3] for row in peoples(work)]
    answer("Q", "ti", "INTJ")
    assert said("Q", "ti") == {("INTJ", "WordAnswer")}


def test_an_answer_that_conflicts_with_a_texts_own_tag_is_listed(work, caplog):
    add(work, write(Path("gold.pos"), "ti/INTJ zabo/NOUN\n"))
    assert ("INTJ", "Input") in said(work, "ti")
    assert "1 as INTJ" in tagsprout.list_answers(work)[0].misfit and "conflict" in caplog.text


def test_a_lexicon_read_back_gives_only_its_changed_rows(work):
    answer(work, "lo", "NOUN", "VERB", "SYM")
    before = peoples(work)
    tagsprout.export(work, "words.tsv")
    assert re.search(r"(?m)^lo\tNOUN VERB SYM\t\t.*WordAnswer", Path("words.tsv").read_text())
    add(work, lexicon="words.tsv")
    assert peoples(work) == before
    for word in ("ti", "mi", "ko"):
        relist("words.tsv", word, "INTJ")
    add(work, lexicon="words.tsv")
    assert said(work, "ti") | said(work, "mi") | said(work, "ko") == {("INTJ", "WordAnswer")}
    assert {source for _, source in said(work, "su")} == {"Model"}

    answer(work, "ti", "X")
    relist("words.tsv", "pe", "SYM")
    add(work, lexicon="words.tsv", reviewed=True)
    assert said(work, "ti") == {("X", "WordAnswer")} and len(peoples(work)) == len(rows(work))
    relist("words.tsv", "na", "SYM")
    add(work, lexicon="words.tsv")
    assert len(peoples(work)) == len(rows(work))


def test_a_lexicon_carries_the_tags_of_corrections_to_another_project_and_no_guess(work, caplog):
    forms = [row[0] for row in rows(work)]
    tagsprout.export(work, "out.conllu")
    for word in ("ti", "ko"):  # Only the first has an answer.
        retag("out.conllu", forms.index(word), "INTJ")
    add(work, "out.conllu")
    tagsprout.export(work, "words.tsv")
    row = rf"(?m)^ti\tDET INTJ\t{forms.count('ti') - 1} 1\t.*WordAnswer"
    assert re.search(row, Path("words.tsv").read_text())
    before = peoples(work)
    add(work, lexicon="words.tsv")
    assert peoples(work) == before

    add("Q", write(Path("b.txt"), text(24, seed=1)), lexicon="words.tsv")
    entries = tagsprout.load_model("Q/tagger.sprout").lexicon.entries
    assert {word: entry.tags for word, entry in entries.items()} == {
        "mi": ("PRON",),
        "ti": ("DET", "INTJ"),
    }
    assert said("Q", "ti") == {("DET", "Lexicon")}
    assert "the rows that people gave serve as a lexicon" in caplog.text


def test_a_workbook_is_read_back_after_sorting_and_one_without_its_marks_is_asked_about(work):
    tagsprout.export(work, "words.xlsx")
    header, *body = map(list, openpyxl.load_workbook("words.xlsx").active.values)
    book = openpyxl.Workbook()
    for row in [header, *reversed(body), ["zabo", "X"]]:
        book.active.append([row[0], "SYM X", *row[2:]] if row[0] == "lo" else row)
    book.save("sorted.xlsx")
    add(work, lexicon="sorted.xlsx")
    answers = {row.word: row.tags for row in tagsprout.list_answers(work)}
    assert answers == {"ti": "DET", "lo": "SYM X", "zabo": "X"}
    lines = (work / "lexicon.tsv").read_text().splitlines()
    write(Path("bare.tsv"), "\n".join("\t".join(line.split("\t")[:2]) for line in lines))
    with pytest.raises(TagsproutError, match="`reviewed=`"):
        add(work, lexicon="bare.tsv")


def test_edits_in_the_projects_own_results_are_taken_in_or_kept_aside(work, caplog):
    token = [row[0] for row in rows(work)].index("su")
    retag(work / "tagged.conllu", token, "INTJ")
    relist(work / "lexicon.tsv", "ko", "SYM")
    tagsprout.export(work, "out.pos")
    assert rows(work)[token][1:] == ("INTJ", "TokenAnswer")
    assert said(work, "ko") == {("SYM", "WordAnswer")} and not Project.open(work).stale

    relist(work / "lexicon.tsv", "pe", "ADPP")
    add(work)
    assert "'ADPP' is not in the tagset" in caplog.text
    assert any("ADPP" in copy.read_text() for copy in work.glob("backups/*/lexicon.tsv"))


def test_a_correction_to_no_tag_of_the_project_stops_the_run(work):
    tagsprout.export(work, "out.conllu")
    retag("out.conllu", 0, "NUON")
    with pytest.raises(TagsproutError, match="lacks NUON"):
        add(work, "out.conllu")


STORY = [[word for word, _ in sentence[:-1]] for sentence in sentences(3, seed=7)]
FIELD_FILES = {
    ".flextext": flextext(
        *(words(*(item("txt", w) for w in line)) + item("gls", "Some day") for line in STORY)
    ),
    ".eaf": eaf(
        ("tx", "", "", [(f"a{n}", (n, n + 1), " ".join(line)) for n, line in enumerate(STORY)]),
        ("ft", "tx", "Symbolic_Association", [("b0", "a0", "Some day")]),
    ),
    ".db": "\\_sh v3.0\n"
    + "".join(f"\\ref {n}\n\\tx {' '.join(s)}\n\\ft Some day\n\n" for n, s in enumerate(STORY)),
}


@pytest.mark.parametrize("suffix", FIELD_FILES)
def test_a_field_file_with_nothing_but_guesses_can_be_reviewed(work, suffix):
    story = re.sub(r"\b(ti|mi)\b", "na", FIELD_FILES[suffix])
    tagsprout.tag_files(work, write(Path(f"story{suffix}"), story), out := f"tagged{suffix}")
    with pytest.raises(TagsproutError, match="own guesses"):
        kept(out)
    assert len(kept(out, reviewed=True)) == sum(map(len, STORY))


@pytest.mark.parametrize("suffix", FIELD_FILES)
def test_a_corrected_field_file_is_not_written_over_until_it_is_taken_in(work, suffix):
    size, story = len(rows(work)), write(Path(f"story{suffix}"), FIELD_FILES[suffix])
    add(work, story)
    before, out = peoples(work), Path(f"tagged{suffix}")
    for _ in range(2):
        tagsprout.export(work, out)
    add(work, out)
    assert peoples(work) == before

    # The first guess is corrected, and its mark is left on.
    guess = r'(?<=Analysis">)\w+' if suffix == ".flextext" else r"(?<=[ >])\w+(?=\?[ <\n])"
    corrected = re.sub(guess, "SYM", out.read_text(), count=1)
    write(out, corrected)
    with pytest.raises(TagsproutError, match=r"changed since.*tagsprout induce"):
        tagsprout.export(work, out)
    with pytest.raises(TagsproutError, match="changed since"):
        tagsprout.tag_files(work, story, out)
    add(work, out)
    assert [row[2:] for row in {*peoples(work)} ^ {*before}] == [("SYM", "TokenAnswer")]

    before = peoples(work)
    tagsprout.export(work, out)
    write(out, out.read_text().replace("Some day", "One day"))
    add(work, out)
    add(work, story)
    (translation,) = Project.open(work).read_texts().documents[1].translations[0]
    assert translation.text == "One day" and peoples(work) == before
    assert names(work) == ["a.txt", "known.tsv", story.name]
    add(work, out, reviewed=True)
    assert "Model" not in [row[2] for row in rows(work)[size:]]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_sentences_that_are_sorted_deleted_or_respelled_make_no_answers(work, suffix):
    before, size, token = peoples(work), len(rows(work)), a_guess(work, 5)
    tagsprout.export(work, out := Path(f"out{suffix}"))
    retag(out, token, "INTJ")
    end = {".conllu": "\n\n", ".pos": "\n", ".vrt": "</s>\n"}[suffix]
    *parts, _ = re.sub(r"</?doc.*\n", "", out.read_text()).split(end)
    del parts[-3:]
    parts[-1] = re.sub(r"\b([a-z]+)(?=[/\t])", r"\1h", parts[-1], count=1)
    add(work, write(Path(f"sorted{suffix}"), "".join(part + end for part in reversed(parts))))
    assert len(rows(work)) == size
    assert [(row[0], row[2]) for row in {*peoples(work)} ^ {*before}] == [(token, "INTJ")]


def test_a_respelled_word_of_the_lexicon_keeps_its_guess_a_guess(work):
    tagsprout.export(work, out := Path("words.tsv"))
    add(work, lexicon=write(out, out.read_text().replace("\nko\t", "\nkoo\t")))
    assert [row.word for row in tagsprout.list_answers(work)] == ["ti"]


def without_comments(path):
    return write(Path(path), re.sub(r"(?m)^#.*\n", "", Path(path).read_text()))


@pytest.mark.parametrize("exported", [True, False])
def test_a_correction_is_found_in_conllu_that_has_lost_its_comments(work, exported):
    before, token = peoples(work), a_guess(work)
    if exported:
        tagsprout.export(work, "out.conllu")
    copy = shutil.copy("out.conllu" if exported else work / "tagged.conllu", "mine.conllu")
    retag(without_comments(copy), token, "INTJ")
    add(work, copy)
    assert [(row[0], row[2]) for row in {*peoples(work)} ^ {*before}] == [(token, "INTJ")]


def test_tagged_conllu_without_comments_is_still_guesses_and_a_treebank_is_not(work):
    b = write(Path("b.txt"), text(12, seed=9))
    tagsprout.tag_files(work, b, piped := io.BytesIO())
    retag(without_comments(write(Path("b.conllu"), piped.getvalue().decode())), 2, "INTJ")
    assert kept("b.conllu") == {2: "INTJ"}
    for token in range(0, size := len(b.read_text().split()), 4):
        retag("b.conllu", token, "INTJ")
    assert len(kept("b.conllu")) == size


def test_a_bare_export_of_another_copy_is_asked_about_and_never_doubles_the_text(work, monkeypatch):
    monkeypatch.setattr(ledger, "_users_files", list)  # The other copy is on another computer.
    before = rows(work)
    tagsprout.export(theirs := shutil.copytree(work, "far/away/P"), "far/away/same.pos")
    answer(theirs, "ko", "INTJ")
    tagsprout.export(theirs, "far/away/later.pos")
    add(work, write(Path("same.pos"), Path("far/away/same.pos").read_text()))
    assert rows(work) == before
    write(mailed := Path("later.pos"), Path("far/away/later.pos").read_text())
    for reviewed in (None, False):
        with pytest.raises(TagsproutError, match="no record says"):
            add(work, mailed, reviewed=reviewed)
    add(work, mailed, reviewed=True)
    assert len(rows(work)) == len(before) and said(work, "ko") == {("INTJ", "TokenAnswer")}
    assert "Model" not in [row[2] for row in rows(work)]


def test_what_a_lone_model_wrote_is_known_after_it_is_moved(work):
    shutil.copy(work / "tagger.sprout", "alone.sprout")
    tagsprout.tag_files("alone.sprout", write(Path("b.txt"), text(5, seed=9)), "b.pos")
    with pytest.raises(TagsproutError, match="own guesses"):
        kept(Path("b.pos").rename("texts/c.pos"))


def test_no_command_writes_over_a_projects_text_or_a_corrected_output(work, run):
    b = write(Path("b.txt"), text(5, seed=9))
    with pytest.raises(TagsproutError, match="an input of the project"):
        tagsprout.tag_files(work, b, "texts/a.txt")
    with pytest.raises(TagsproutError, match="an input of the project"):
        tagsprout.convert_files(b, "known.tsv", "slash")
    tagsprout.tag_files(work, b, "b.pos")
    retag("b.pos", 0, "INTJ")
    for command in (["cluster", b], ["train", work / "tagged.conllu"]):
        assert "changed since" in run(*command, "-o", "b.pos", fails=True).stderr
    assert kept("b.pos") == {0: "INTJ"}


def test_the_users_records_are_bounded_in_size_and_hold_no_words(work, monkeypatch):
    monkeypatch.setattr(ledger, "_users_folder", lambda: Path("state"))
    monkeypatch.setattr(ledger, "_MOST_KEPT_BYTES", 5000)
    for number in range(9):
        tagsprout.tag_files(work, "texts/a.txt", f"story-{number}.pos")
    stored = b"".join(file.read_bytes() for file in Path("state").iterdir())
    assert 1000 < len(stored) <= 5000 and b"story" not in stored
    assert not any(row[0].encode() in stored for row in rows(work) if len(row[0]) > 4)


def test_outputs_that_are_joined_or_repeated_in_one_file_are_all_guesses(work):
    for seed in (8, 9):
        tagsprout.tag_files(work, write(Path("b.txt"), text(6, seed=seed)), f"{seed}.pos")
    size, parts = len(rows(work)), [Path(f"{seed}.pos").read_text() for seed in (8, 9, 8)]
    retag(write(Path("all.pos"), "".join(parts)), -2, "INTJ")
    add(work, "all.pos")
    add(work)
    theirs = [row[1:] for row in rows(work)[size:] if row[2] in ("Input", "TokenAnswer")]
    assert theirs == [("INTJ", "TokenAnswer")]


def test_a_sentence_that_has_lost_its_checks_is_known_by_the_record(work):
    tagsprout.tag_files(work, write(Path("b.txt"), text(6, seed=9)), out := Path("b.conllu"))
    retag(write(out, re.sub("# upos_checks.*\n", "", out.read_text(), count=2)), 1, "INTJ")
    assert kept(out) == {1: "INTJ"}


def corrected_in_own_names(work, out, nth, name):
    """An ELAN export in which one guess is now a category that is no tag of the project."""
    tagsprout.export(work, out := Path(out))
    start, end = list(re.finditer(r"(?<=>)\w+\?(?=<)", content := out.read_text()))[nth].span()
    return write(out, content[:start] + name + content[end:])


@pytest.mark.parametrize("order", [["01", "s"], ["0", "1", "s"], ["s", "0", "1"]])
def test_corrections_in_the_users_own_names_outlast_other_versions_of_the_file(work, order):
    add(work, story := write(Path("story.eaf"), FIELD_FILES[".eaf"]))
    before, files = {*peoples(work)}, {"s": story}
    for nth, name in enumerate(["interj", "num"]):
        files[str(nth)] = corrected_in_own_names(work, f"{nth}.eaf", nth, name)
    write(story, story.read_text().replace("Some day", "One day"))
    for run in order:
        add(work, *(files[key] for key in run))
    assert [row[2] for row in sorted({*peoples(work)} ^ before)] == ["INTJ", "NUM"]


def test_a_copy_of_a_projects_output_is_known_far_from_the_project(work, monkeypatch):
    tagsprout.tag_files(work, write(Path("b.txt"), text(5, seed=9)), "b.pos")
    (far := Path("far/far/away").resolve()).mkdir(parents=True)
    shutil.copy("b.pos", far)
    monkeypatch.chdir(far)
    with pytest.raises(TagsproutError, match="own guesses"):
        kept("b.pos")


def test_changes_in_a_format_that_is_not_read_are_never_passed_over(work):
    tagsprout.export(work, out := Path("out.jsonl"))
    write(out, out.read_text().replace('"DET"', '"X"', 1))
    with pytest.raises(TagsproutError, match=r"left as it is\. Give `output=` another name"):
        tagsprout.export(work, out)
    with pytest.raises(TagsproutError, match="Correct a CoNLL-U export instead"):
        add(work, out)


def test_many_files_go_out_and_come_back_with_one_list_of_the_inputs(work):
    for number in range(12):
        lines = (" ".join(word for word, _ in one[:-1]) for one in sentences(3, seed=20 + number))
        body = "".join(f"\\ref {at}\n\\tx {line}\n\n" for at, line in enumerate(lines))
        write(Path(f"field/{number:02}.db"), "\\_sh v3.0\n" + body)
    add(work, "field")
    inputs, before = names(work), peoples(work)
    written = tagsprout.export(work, "out", "toolbox")

    kept_by = ledger.Ledger(work)
    *others, whole = sorted(len(record.made_from) for record in kept_by.records)
    assert len(others) == 11 and max(others) <= 3 and whole > 3 * 12
    for record in kept_by.records:
        assert set(kept_by.places(Path("field/00.db"))) <= kept_by.inputs_by_run[record.run]

    write(written[5], re.sub(r"[A-Z]+\?", "INTJ", written[5].read_text("utf-8"), count=1))
    add(work, "out")
    assert names(work) == inputs
    assert [row[2:] for row in {*peoples(work)} ^ {*before}] == [("INTJ", "TokenAnswer")]


def test_a_word_that_its_line_of_tags_keeps_whole_is_still_corrected(work, caplog):
    add(work, write(Path("s.db"), "\\_sh v3.0\n\\ref 1\n\\tx zabo -kamba na, varkis -ko na.\n"))
    inputs, before, forms = names(work), peoples(work), [row[0] for row in rows(work)]
    assert forms[-10:] == ["zabo", "-", "kamba", "na", ",", "varkis", "-", "ko", "na", "."]
    (out,) = tagsprout.export(work, "out.db", "toolbox")
    write(out, re.sub(r"(\\tsp \S+ +)\S+", r"\1INTJ", out.read_text("utf-8")))
    add(work, out)
    assert names(work) == inputs and [row[0] for row in rows(work)] == forms
    assert {*peoples(work)} ^ {*before} == {(len(forms) - 8, "kamba", "INTJ", "TokenAnswer")}
    assert "not in those texts" not in caplog.text


def test_a_lone_models_output_that_was_edited_and_moved_is_found_if_said_to_be_unreviewed(work):
    Path("far").mkdir()
    model = shutil.copy(Project.open(work).model_path, "far/lone.sprout")
    tagsprout.tag_files(model, write(Path("b.txt"), text(6, seed=3)), "far/b.pos")
    retag(moved := shutil.move("far/b.pos", "filed.pos"), 0, "INTJ")
    assert kept(moved, reviewed=False) == {0: "INTJ"}
    # Nobody has said so to `read`, and a person's own file may be as like that output.
    tagsprout.convert_files(moved, "converted.vrt")
    assert len(kept("converted.vrt")) == len(read_texts(moved).corpus)
    before = peoples(work)
    add(work, moved, reviewed=False)
    new = [row[2:] for row in {*peoples(work)} - {*before}]
    assert [row for row in new if row[1] in ("Input", "TokenAnswer")] == [("INTJ", "TokenAnswer")]
