import pytest

from tagsprout.commands.rules import rules_text, with_rules
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.project.train import TrainOptions, train
from tagsprout.taggers.model import load_model, save_model

RULE = 'change NOUN to VERB if the previous word is "they"\n'


@pytest.fixture
def tagged(tmp_path):
    path = tmp_path / "fish.pos"
    path.write_text("the/DET fish/NOUN\n" * 3 + "we/PRON fish/VERB\n" * 2 + "they/PRON\n")
    return path


def last_tag(model, text):
    return model.tagset.names[model.tag(Corpus.from_words([text.split()])).tags[-1]]


def test_rules_are_printed_edited_and_loaded(run, tagged, tmp_path):
    old, new, rules = tmp_path / "old.sprout", tmp_path / "new.sprout", tmp_path / "rules.txt"
    save_model(train([tagged], TrainOptions("brill")), old)
    printed = run("rules", old).stdout
    assert "the word can be VERB and the previous tag is PRON  # fixed 2, broke 0" in printed
    rules.write_text(printed.replace("tag is PRON", 'word is "they"'), "utf-8-sig", newline="\r\n")
    run("rules", old, "--load", rules, "-o", new)
    assert [last_tag(load_model(path), "we fish") for path in (old, new)] == ["VERB", "NOUN"]
    assert last_tag(load_model(new), "they fish") == "VERB"


def test_training_takes_written_rules_in_place_of_learning(tagged, tmp_path):
    (tmp_path / "rules.txt").write_text(RULE)
    model = train([tagged], TrainOptions("brill"), rules=tmp_path / "rules.txt")
    assert rules_text(model).endswith(f"NEW_MODEL\n{RULE}")
    assert [last_tag(model, text) for text in ("they fish", "we fish")] == ["VERB", "NOUN"]


@pytest.mark.parametrize(
    ("text", "message"), [(RULE + "change NOUN to\n", "rules.txt, line 2"), ("\n", "is empty")]
)
def test_a_bad_rules_file_is_refused(tagged, tmp_path, text, message):
    (tmp_path / "rules.txt").write_text(text)
    with pytest.raises(TagsproutError, match=message):
        with_rules(train([tagged], TrainOptions("brill")), tmp_path / "rules.txt")


def test_other_taggers_have_no_rules(tagged):
    with pytest.raises(TagsproutError, match="`method=brill`"):
        rules_text(train([tagged], TrainOptions("baseline")))


def test_edited_rules_do_not_inherit_the_confidence_of_the_learned_ones(tagged, tmp_path):
    model, path = train([tagged], TrainOptions("brill")), tmp_path / "rules.txt"

    def confidence(model):
        return model.tag(Corpus.from_words([["we", "fish"]]), True).confidence[-1]

    path.write_text(rules_text(model).replace("# fixed", "# it fixed"))
    assert confidence(with_rules(model, path)) == confidence(model)
    path.write_text('change NOUN to VERB if the word is "fish"\n')
    assert confidence(with_rules(model, path)) < confidence(model)


def test_a_project_is_said_to_have_no_rules(tmp_path, run):
    (tmp_path / "tagsprout.json").write_text("{}")
    assert "This is a project" in run("rules", tmp_path, fails=True).stderr
