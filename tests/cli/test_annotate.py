import re

from tagsprout.cli.terminal import Terminal
from tagsprout.session.session import Session
from tests.annotating import main_tags, make_project, text, written_tags


def test_the_papers_line_interface(run, tmp_path):
    project = make_project(tmp_path, text() + "mi \x1b[2Jka .\n")
    replies = [
        *(":word ti", "DET PRON"),
        *(":word lo", ":sort text", "PRON 400 DET", "PRON 1 3-4 DET"),
        *(":word lo", ":note Two words?", "", ":word su", "X", ":undo", ":redo"),
        *(":word mi", "nuon", "X", ":undo", ":skip"),
        *(":word \x1b[2Jka", ":check", "sym", ":quit"),
    ]
    done = run("annotate", project.path, "--terminal", stdin="\n".join(replies) + "\n")
    assert re.search(r" lo \(4\) ", done.stdout)
    assert "There is no line 400." in done.stdout and "Did you mean NOUN?" in done.stdout
    assert "\x1b" not in done.stdout
    written = written_tags(project)
    los = [tag for word, tag, _ in written if word == "lo"]
    assert los[:6] == ["DET", "PRON", "DET", "PRON", "PRON", "DET"]
    assert {source for word, _, source in written if word == "ti"} >= {"WordAnswer"}
    assert "WordAnswer" not in {source for word, _, source in written if word == "mi"}

    assert (
        "D\tDET\tArticle"
        in run("tagset", project.path, "rename", "DET", "D", "--description", "Article").stdout
    )
    listed = run("answers", project.path).stdout
    assert "word\tti\tD PRON" in listed and "word\tsu\tX" in listed and "\tTwo words?\n" in listed


def converse(session, monkeypatch, capsys, replies):
    """All that the terminal says. `replies` is a generator that is sent each screen."""
    said = []

    def reply(prompt):
        said.append(capsys.readouterr().out + prompt)
        try:
            return replies.send(said[-1])
        except StopIteration:
            raise EOFError from None

    next(replies)
    monkeypatch.setattr("builtins.input", reply)
    Terminal(session).run()
    return "".join(said) + capsys.readouterr().out


def test_every_kind_of_reply_suits_a_question_about_uses(project, monkeypatch, capsys):
    def tags():
        return [mark.tag for mark in session.answers.events[-1].marks]

    def replies():
        screen = yield
        while not re.search(r"\nlo  \(\d+ of \d+ uses\)\n([3-9]|\d\d) of its", screen):
            assert "The queue is done" not in screen
            screen = yield ":skip"
        size = len(re.findall(r" lo \(\d+\) ", screen))
        assert f"lo  ({size} of " in screen
        for typed, given in (
            ("PRON", ["PRON"] * size),
            ("X 0 1-2 PRON", ["X"] * 3 + ["PRON"] * (size - 3)),
            (":unsure", [""] * size),
        ):
            yield typed
            assert tags() == given
            assert f"lo  ({size} of " in (yield ":undo")
        assert "still need a tag" in (yield "X 1")
        yield ""
        assert len(tags()) == size - 1 and session.effort().answers == len(main_tags()) + 1
        yield ":undo"
        yield "DET PRON"
        assert session.state.entry(session.word_id("lo"))[0].tags == ("DET", "PRON")
        yield ":check"
        yield "X"
        screen = yield ":progress 99"
        assert "1 of the 10 checks" in screen and "tags are right" not in screen
        assert "A rough estimate, from the model's own confidence: 99%" in screen
        assert "no accuracy" in (yield ":progress most")
        yield ":quit"
        raise AssertionError("It went on.")

    with Session(project.path) as session:
        session.answer_words(main_tags())
        session.trainer.wait()
        said = converse(session, monkeypatch, capsys, replies())
    assert re.search(r"\d+ other tokens? changed by the last .*\.\n[\d,]+ answers\. ", said)


def test_a_second_tag_and_a_new_main_tag_take_one_reply(project, monkeypatch, capsys):
    def replies():
        yield
        assert "6 gives it the tags DET PRON" in (yield ":word lo")
        assert "Saved: lo DET PRON" in (yield "6")
        yield ":word ko"
        assert "No change is on offer" in (yield ":accept")
        offer = "ko is mostly ADV, and not ADP. Type :accept to make it ADV, or ADP ADV if it has"
        assert offer in (yield "ADV 0-11")
        assert "Saved: ko ADV" in (yield ":accept")

    with Session(project.path) as session:
        session.answer_words(main_tags())
        session.trainer.wait()
        converse(session, monkeypatch, capsys, replies())
        assert session.answers.lexicon().entries["ko"].tags == ("ADV",)


def test_a_folder_that_is_no_project_is_refused(run, tmp_path):
    assert "not a Tagsprout project" in run("annotate", tmp_path, fails=True).stderr
