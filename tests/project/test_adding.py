"""A project remembers its inputs, and how each is read."""

import shutil
from pathlib import Path

import pytest

import tagsprout
from tagsprout import ReadOptions, TagsproutError
from tagsprout.project.folder import Project
from tagsprout.session.session import Session
from tests.annotating import text
from tests.remembering import add, names, rows, said, write


def test_a_new_text_joins_the_earlier_inputs_and_the_run_says_so(work, caplog):
    size = len(rows(work))
    add(work, write(Path("new.txt"), "mi zabo ti."), seed=4)
    assert names(work) == ["a.txt", "known.tsv", "new.txt"]
    assert [row[2] for row in rows(work)[size:]] == ["Lexicon", "Model", "WordAnswer", "Model"]
    assert caplog.messages[0] == "Adding new.txt."
    assert caplog.messages[-1].endswith(f"of {size} tags changed, and 4 words are new.")
    assert add(work).run.seed == 4
    assert caplog.messages[-1] == f"0 of {size + 4} tags changed."


def test_each_input_keeps_how_it_is_read(work):
    legacy, gold = Path("old/b.txt"), write(Path("gold.pos"), "zabo/INTJ\n")
    write(legacy, "").write_text("mi bé.", encoding="cp1252")
    add(work, legacy, reading=ReadOptions(encoding="cp1252"))
    add(work, gold, ignore_tags=True)
    Path("old/c.txt").write_text("su çà.", encoding="cp1252")
    add(work, "old", write(gold, "zabo/INTJ mi/X\n"))
    assert said(work, "bé") and said(work, "çà") and said(work, "mi") == {("PRON", "Lexicon")}
    with pytest.raises(TagsproutError, match="looks like UTF-8"):
        add(work, write(legacy, "mi bé su."))
    tagsprout.change_input(work, "gold.pos", ignore_tags=False)
    assert said(work, "zabo") == {("INTJ", "Input")}


def test_options_for_one_text_reach_no_other(work):
    row = "1\t{}\t_\tINTJ\t{}\t_\t_\t_\t_\t_\n\n".format
    add(work, write(Path("before.conllu"), row("zabo", "X")))
    how = ReadOptions(encoding="cp1252", column="xpos")
    add(work, write(Path("fine.conllu"), row("zibo", "SYM")), reading=how)
    project = add(work, write(Path("after.conllu"), row("zébo", "_")))
    corpus = project.read_texts().corpus
    assert corpus.words(len(corpus) - 1, len(corpus)) == ["zébo"]
    assert [corpus.tagset.names[tag] for tag in corpus.tags[-3:]] == ["INTJ", "SYM", "INTJ"]


def test_the_users_own_columns_stay_in_the_category_table(work):
    table = write(work / "categories.tsv", "category\ttags\twhy\nn\tNOUN\tAwa says so\n")
    add(work, write(Path("gold.pos"), "zabo/n zibo/v"))
    assert "Awa says so" in table.read_text() and "zibo" in table.read_text()


def test_the_command_changes_only_the_options_that_are_typed(work, run):
    Path("b.txt").write_text("mi bé.", encoding="cp1252")
    add(work, "b.txt", reading=ReadOptions(encoding="cp1252"), seed=4)
    lexicons = [write(Path(f"{tag}.tsv"), f"bé\t{tag}\n{tag}\t{tag}") for tag in ("X", "SYM")]
    write(Path("b.txt"), "mi bé X SYM.")
    options = ["--encoding", "utf-8", "--lexicon", lexicons[0], "--lexicon", lexicons[1]]
    assert "Replacing b.txt." in run("induce", "b.txt", "-o", work, *options).stderr
    assert (said(work, "X"), said(work, "SYM")) == ({("X", "Lexicon")}, {("SYM", "Lexicon")})
    assert "bé\tX SYM\t" in (work / "lexicon.tsv").read_text() and Project.open(work).run.seed == 4
    Path("b.txt").unlink()
    assert "b.txt\ttext\t\t" in run("inputs", work).stdout
    assert "--force" in run("inputs", work, "remove", "b.txt", stdin="", fails=True).stderr


def test_dictionaries_and_hints_all_count(work):
    dictionaries = [write(Path(f"{w}.tsv"), f"headword\tpos\n{w}\tintj\n") for w in ("ko", "pe")]
    tagged = "".join(f"{word}/X " for word, *_ in rows(work))
    hints = [write(Path("one.pos"), tagged), write(Path("two.pos"), tagged.replace("X", "SYM"))]
    add(work, dictionary=dictionaries, hints=hints)
    assert {tag for word in ("ko", "pe") for tag, _ in said(work, word)} == {"INTJ"}
    assert all(hint.name in (work / "report.html").read_text() for hint in hints)


def test_a_renamed_copied_or_resaved_file_never_doubles_its_text(work):
    size = len(rows(work))
    Path("texts/a.txt").rename("texts/story.txt")
    shutil.copy("texts/story.txt", "texts/z copy.txt")
    Path("texts/windows.txt").write_text(text(24), encoding="utf-8-sig", newline="\r\n")
    add(work, "texts")
    assert (names(work), len(rows(work))) == (["story.txt", "known.tsv"], size)
    shutil.rmtree("texts")
    add(work, write(Path("final.txt"), text(25)))
    assert names(work) == ["final.txt", "known.tsv"]
    add(work, write(Path("mailed/final.txt"), text(26)))
    assert [row[0] for row in rows(work)] == text(26).split()


def test_two_texts_of_one_name_both_stay(work):
    add(work, write(Path("other/a.txt"), text(5, seed=3)))
    assert names(work) == ["a.txt", "known.tsv", "other/a.txt"]


def test_a_file_that_left_stays_until_it_is_removed_and_its_answers_stay_after(work, caplog):
    size = len(rows(work))
    add(work, write(Path("texts/b.txt"), "mi zabo."))
    with Session(work) as session:
        session.answer_tokens({size + 1: "INTJ"})
    Path("texts/b.txt").unlink()
    add(work, "texts")
    assert "Missing from where it was: b.txt" in caplog.text and said(work, "zabo")
    with pytest.raises(tagsprout.OnlyCopyError):
        tagsprout.remove_inputs(work, "b.txt")
    tagsprout.remove_inputs(work, ["b.txt", "known.tsv"], force=True)
    assert len(rows(work)) == size and len(list(work.glob("inputs/*"))) == 1
    with pytest.raises(TagsproutError, match="no text"):
        tagsprout.remove_inputs(work, "a.txt")
    add(work, write(Path("b.txt"), "mi zabo."))
    assert said(work, "zabo") == {("INTJ", "TokenAnswer")}


def test_a_renamed_and_edited_lexicon_replaces_its_earlier_version(work):
    add(work, lexicon=write(Path("known.tsv"), "mi\tPRON\nko\tX\npe\tX\n"))
    Path("known.tsv").unlink()
    add(work, lexicon=write(Path("other.tsv"), "su\tX\nko\tX\n"))
    add(work, lexicon=write(Path("final.tsv"), "mi\tINTJ\nko\tX\npe\tX\n"))
    assert names(work) == ["a.txt", "final.tsv", "other.tsv"]
    assert "\nmi\tINTJ\t" in (work / "lexicon.tsv").read_text()


def test_a_lexicon_that_is_given_again_without_its_option_stays_one(work, caplog):
    size = len(rows(work))
    add(work, write(Path("known.tsv"), "A title\nmi\tINTJ\n"))
    assert (len(rows(work)), said(work, "mi")) == (size, {("INTJ", "Lexicon")})
    [skipped] = [message for message in caplog.messages if "A title" in message]
    assert skipped.startswith("known.tsv: left out")


def test_an_encoding_that_one_file_needs_does_not_garble_the_others(work):
    write(Path("texts/new.txt"), "mi zébo.")
    Path("texts/old.txt").write_text("su çà.", encoding="cp1252")
    lexicon = write(Path("more.tsv"), "çà\tINTJ\n")
    add(work, "texts", lexicon=lexicon, reading=ReadOptions(encoding="cp1252"))
    assert said(work, "zébo") and said(work, "çà") == {("INTJ", "Lexicon")}


def test_a_later_version_under_another_name_is_pointed_out(work, caplog):
    add(work, write(Path("b.txt"), text(24, seed=5)))
    assert "repeats" not in caplog.text
    add(work, write(Path("a-v2.txt"), text(25)))
    assert "a-v2.txt repeats the text of a.txt" in caplog.text


def test_translations_and_hints_never_stand_in_the_way_of_changing_the_texts(work, caplog):
    english = write(Path("b.en.txt"), "The dog runs.\nThe cat sleeps.\n")
    content = "zabozabo zibozibo zubozubo zabazaba .\nzebozebo zobozobo zibizibi .\n"
    hints = write(Path("b.pos"), " ".join(f"{word}/X" for word in content.split()))
    story = write(Path("b.txt"), content)
    add(work, story, translation=english, hints=hints)
    add(work, write(Path("c.txt"), "mi su.\nti ko.\n"))
    assert "24 of the 26" in caplog.text
    assert "26 of the 28 sentences are untranslated" in caplog.text
    tagsprout.remove_inputs(work, ["b.txt", "c.txt"])
    assert all(f"{file} no longer fits" in caplog.text for file in (english, hints))
    with pytest.raises(TagsproutError, match=r"^b\.en\.txt: This translation has no ids"):
        add(work, translation=write(english, "The dog runs.\n"))
