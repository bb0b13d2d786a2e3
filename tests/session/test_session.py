import shutil
import threading

import pytest

from tagsprout.commands.induce import induce
from tagsprout.core.errors import TagsproutError
from tagsprout.project.folder import Project
from tagsprout.project.listing import list_answers
from tagsprout.project.merging import merge
from tagsprout.project.tagsets import change_tagset
from tagsprout.session import training
from tagsprout.session.session import Session
from tagsprout.taggers.model import load_model
from tests.annotating import make_project, sentences, text, written_tags

GOLD = [tag for sentence in sentences() for _, tag in sentence]


def tags_of(project, word):
    return {(tag, source) for other, tag, source in written_tags(project) if other == word}


def queued(session, *options):
    return [session.analysis.folded.vocabulary.words[word] for word in session.queue(*options)]


def answer_lo(session):
    uses = session.concordance.uses(session.word_id("lo")).tolist()
    session.answer_lines("lo", "DET", {token: "PRON" for token in uses if GOLD[token] == "PRON"})
    return uses


def test_the_results_catch_up_when_annotation_ends(project):
    with Session(project.path) as session:
        session.answer_words({"ti": ["X"], "na": ["det", "PRON"]})
        uses = answer_lo(session)
        assert project.stale
    assert not project.stale
    written = written_tags(project)
    assert tags_of(project, "ti") == {("X", "WordAnswer")}
    assert [written[token][1:] for token in uses] == [(GOLD[t], "TokenAnswer") for t in uses]
    assert load_model(project.model_path).lexicon.entries["na"].tags == ("DET", "PRON")


def test_the_results_catch_up_in_a_pause_and_equal_a_fresh_run(project, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_WRITING_DELAY", (0, 0))
    with Session(project.path) as session:
        session.answer_words({"ti": ["X"]})
        session.trainer.wait()
        session.trainer._writer.wait()
        assert not project.stale
        written = project.tagged_path.read_bytes()
    assert make_project(tmp_path).tagged_path.read_bytes() == written


def test_a_table_edited_during_annotation_reaches_the_results(tmp_path):
    (tmp_path / "story.tok").write_text(text())
    (tmp_path / "tagged.pos").write_text("zo/n\n")
    project = induce([tmp_path / "story.tok", tmp_path / "tagged.pos"], tmp_path / "p")
    with Session(project.path) as session:
        project.categories_path.write_text("category\ttags\nn\tINTJ\n")
        session.answer_words({"ti": ["DET"]})
    assert tags_of(project, "zo") == {("INTJ", "Input")}


def test_our_own_guesses_do_not_come_back_as_a_persons_tags(project, tmp_path):
    with Session(project.path) as session:
        session.answer_words({"ti": ["X"]})
    again = induce(shutil.copy(project.tagged_path, tmp_path), tmp_path / "again")
    assert {word for word, _, source in written_tags(again) if source != "Model"} == {"ti"}


def test_answers_never_wait_for_learning(project, monkeypatch):
    release, combine = threading.Event(), training.combine_evidence
    with Session(project.path) as session:
        monkeypatch.setattr(
            training, "combine_evidence", lambda *given: release.wait() and combine(*given)
        )
        asked = []
        for _ in range(3):
            asked.append(queued(session)[0])
            session.answer_words({asked[-1]: ["X"]})
        assert len(set(asked)) == 3 and session.trainer.busy
        release.set()


def test_the_queue_leaves_out_what_is_settled_set_aside_or_single(tmp_path):
    (tmp_path / "known.tsv").write_text(".\tPUNCT\n")
    project = make_project(tmp_path, text() + "mi once .\n", lexicon=tmp_path / "known.tsv")
    with Session(project.path, order="frequency") as session:
        assert set(queued(session)[:2]) == {"ti", "na"}
        session.answer_words({"ti": ["DET"]})
        session.set_aside("na", "skip")
        session.set_aside("lo", "unsure")
        assert not {".", "ti", "na", "lo"} & set(queued(session))
        assert set(queued(session)) - set(queued(session, "gain", False)) == {"once"}
        assert queued(session, "aside") == ["na", "lo"]
        for _ in range(3):
            session.undo()
        assert set(queued(session)[:2]) == {"ti", "na"} and session.undo() is None


def test_a_default_tag_spares_a_token_corrected_on_its_own(project):
    with Session(project.path) as session:
        first = int(session.concordance.uses(session.word_id("lo"))[0])
        session.answer_tokens({first: "X"})
        session.answer_lines("lo", "DET", {})
        with pytest.raises(TagsproutError, match="not a use"):
            session.answer_lines("lo", "DET", {first + 1: "X"})
    assert written_tags(project)[first][1] == "X"
    assert tags_of(project, "lo") == {("X", "TokenAnswer"), ("DET", "TokenAnswer")}


def test_blind_checks_are_written_out_but_never_learned_from(project):
    model, guessed = project.model_path.read_bytes(), written_tags(project)
    with Session(project.path) as session:
        checked = []
        for _ in range(40):
            checked.append(session.next_check())
            session.check(checked[-1], "INTJ")
        estimate = session.estimate()
    right = [guessed[token][1] for token in checked].count("INTJ")
    assert (estimate.checked, estimate.accuracy) == (40, right / 40)
    assert right < 10
    assert project.model_path.read_bytes() == model
    assert {written_tags(project)[token][1:] for token in checked} == {("INTJ", "TokenAnswer")}


def test_answers_survive_added_and_edited_texts(project, tmp_path):
    with Session(project.path) as session:
        session.answer_words({"ko": ["X"]})
        session.answer_tokens({0: "SYM", len(GOLD) - 2: "INTJ"})
    (tmp_path / "added.tok").write_text(text(20, seed=1))
    (tmp_path / "story.tok").write_text("mi new .\n" + text().partition("\n")[2])
    induce([tmp_path / "added.tok", tmp_path / "story.tok"], project.path)
    assert tags_of(project, "ko") == {("X", "WordAnswer")}
    story = len((tmp_path / "story.tok").read_text().split())
    assert written_tags(project)[story - 2][1:] == ("INTJ", "TokenAnswer")
    assert [row.tags for row in list_answers(project.path) if row.misfit] == ["SYM"]


def test_answers_lexicon_and_input_tags_follow_changes_of_tagset(tmp_path):
    (tmp_path / "known.tsv").write_text("mi\tPRON\n")
    (tmp_path / "tagged.pos").write_text("zo/PRON zi/ADP\n")
    (tmp_path / "story.tok").write_text(text())
    texts = [tmp_path / "story.tok", tmp_path / "tagged.pos"]
    project = induce(texts, tmp_path / "p", lexicon=tmp_path / "known.tsv")
    with Session(project.path) as session:
        session.answer_words({"ti": ["DET"], "su": ["PRON"], "ko": ["ADP"]})
        change_tagset(project.path, "rename", ["PRON", "P"])
        change_tagset(project.path, "merge", ["P", "DET", "D"])
        change_tagset(project.path, "split", ["ADP", "PREP", "POST"])
        session.sync()
        assert queued(session, "split") == ["ko"]
        session.answer_words({"pe": ["POST"]})
    found = {word: {tag for tag, _ in tags_of(project, word)} for word in ("mi", "su", "ti", "zo")}
    assert list(found.values()) == [{"D"}] * 4
    assert {tag for tag, _ in tags_of(project, "ko") | tags_of(project, "zi")} <= {"PREP", "POST"}
    assert tags_of(project, "pe") == {("POST", "WordAnswer")}


@pytest.mark.parametrize(
    ("action", "names", "message"),
    [
        ("rename", ["N", "VERB"], "two tags named VERB"),
        ("rename", ["VERB", "NOUN"], "Earlier answers use NOUN"),
        ("rename", ["VREB", "V"], "Did you mean VERB"),
        ("merge", ["AUX", "VREB"], "Did you mean VERB"),
        ("add", ["verb"], "two tags named VERB"),
        ("split", ["VERB", "v", "V"], "two tags named v"),
        ("add", ["A B"], "cannot name"),
        ("split", ["VERB", "V"], "wrong number"),
    ],
)
def test_a_change_that_would_confuse_tags_is_refused(project, action, names, message):
    before = change_tagset(project.path, "rename", ["NOUN", "N"])
    with pytest.raises(TagsproutError, match=message):
        change_tagset(project.path, action, names)
    assert Project.open(project.path).settings.tagset == before


def test_two_annotators_are_merged_compared_and_reconciled(project, tmp_path):
    other = shutil.copytree(project.path, tmp_path / "awa")
    words = ["ti", "na", "mi", "su"]
    for path, tags in ((project.path, "DET DET PRON PRON"), (other, "DET DET PRON DET")):
        with Session(path) as session:
            session.answer_words({w: [tag] for w, tag in zip(words, tags.split(), strict=True)})
    merger = merge(project.path, [other])
    (pair,) = merger.agreements
    assert (pair.second, pair.items, pair.agreement, pair.kappa) == ("awa", 4, 0.75, 0.5)
    assert [dispute.word for dispute in merger.disputes] == ["su"]
    assert merge(project.path, [other]).added == 0
    entry = load_model(project.model_path).lexicon.entries["su"]
    assert dict(zip(entry.tags, entry.weights, strict=True)) == {"PRON": 0.5, "DET": 0.5}

    with Session(project.path) as session:
        session.side_with("su", ["PRON"])
    back = merge(other, [project.path])
    assert back.disputes == [] and back.agreements[0].kappa == 0.5


def test_a_merge_with_an_unknown_tag_adds_nothing(project, tmp_path):
    other = shutil.copytree(project.path, tmp_path / "awa")
    change_tagset(other, "add", ["IDEO"])
    with Session(other) as session:
        session.answer_words({"ti": ["DET"]})
        session.answer_words({"na": ["IDEO"]})
    with pytest.raises(TagsproutError, match="IDEO"):
        merge(project.path, [other])
    assert len(project.log) == 0
    change_tagset(other, "merge", ["IDEO", "ADV"])
    merge(project.path, [other])
    assert [row.tags for row in list_answers(project.path)] == ["DET", "ADV"]


def test_each_change_of_tagset_is_undone_with_its_category_table(project):
    table = "category\ttags\tproposed\texamples\nart\tPRON\tDET\t\nidph\tDET, X\t\t\n"
    project.categories_path.write_text(table)
    with Session(project.path) as session:
        session.answer_words({"mi": ["PRON"]})
        changes = [
            session.change_tags("merge", ["PRON", "DET"], None, None),
            session.change_tags("split", ["X", "IDEO", "FOREIGN"], None, None),
        ]
        changed = session.tagset, project.categories_path.read_text()
        with pytest.raises(TagsproutError, match="later changes"):
            session.undo(changes[0].id)
        answer = session.answer_words({"ko": ["IDEO"]})
        with pytest.raises(TagsproutError, match="answers use IDEO"):
            session.undo(changes[1].id)
        for event in (answer, *reversed(changes)):
            session.undo(event.id)
        assert session.tagset == project.settings.tagset
        assert project.categories_path.read_text("utf-8-sig") == table
        assert session.answers.lexicon().entries["mi"].tags == ("PRON",)
        for event in changes:
            session.redo(event.id)
        assert (session.tagset, project.categories_path.read_text()) == changed
        assert session.answers.lexicon().entries["mi"].tags == ("DET",)


def test_a_colleagues_undo_of_a_shared_change_of_tagset_stays_theirs(project, tmp_path):
    with Session(project.path) as session:
        session.answer_words({"mi": ["PRON"]})
        change = session.change_tags("rename", ["PRON", "P"], None, None)
    with Session(shutil.copytree(project.path, tmp_path / "awa")) as theirs:
        theirs.undo(change.id)
    merge(project.path, [tmp_path / "awa"])
    assert [(row.tags, row.misfit) for row in list_answers(project.path)] == [("P", "")]


def test_a_corrected_result_is_announced_once(project, caplog):
    tagged = project.tagged_path
    tagged.write_bytes(tagged.read_bytes().replace(b"\tPUNCT\t", b"\tINTJ\t", 1))
    with Session(project.path):
        pass
    assert caplog.text.count("was edited") == caplog.text.count("as answers: 1.") == 1
    assert [row.tags for row in list_answers(project.path)] == ["INTJ"]
