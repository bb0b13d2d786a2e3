import gzip
import json

import pytest

from tagsprout.commands.evaluate import cross_validate, evaluate_tags
from tagsprout.commands.tag import tag_files
from tagsprout.core.errors import TagsproutError
from tagsprout.project.reading import ReadOptions
from tagsprout.project.train import TrainOptions, train
from tagsprout.report.evaluation import evaluation_page
from tagsprout.taggers.model import save_model

GOLD = "mi/PRON <b>/VERB su/NOUN\nsu/NOUN ka/VERB\n"


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write_file


def conllu(*rows):
    return "".join("\t".join([id, form, "_", tag, *"______"]) + "\n" for id, form, tag in rows)


def test_the_command_prints_json(run, write):
    gold, other = write("gold.pos", GOLD), write("other.pos", GOLD)
    predicted = write("mine.pos", GOLD.replace("<b>/VERB", "<b>/ADJ"))
    training = write("train.pos", "mi/PRON su/NOUN\n")
    done = run("evaluate", gold, predicted, "--json", "--train", training, "--against", other)
    found = json.loads(done.stdout)
    expected = {"tokens": 5, "accuracy": 0.8, "many_to_one": 1, "one_to_one": 0.8}
    expected |= {"known_accuracy": 1, "unknown_accuracy": 0.5, "difference": -0.2}
    assert {key: found[key] for key in expected} == expected
    assert found["confusions"] == [{"gold": "VERB", "predicted": "ADJ", "count": 1}]


def test_only_tagged_words_are_scored_and_formats_may_differ(write):
    rows = [("1-2", "del", "_"), ("1", "de", "ADP"), ("2", "el", "DET"), ("2.1", "es", "AUX")]
    gold = write("gold.conllu", conllu(*rows, ("3", "bé", "_")))
    predicted = write("mine.txt", "de/ADP el/PRON be\u0301/NOUN\n")
    found = evaluate_tags(gold, predicted, reading=ReadOptions("slash"))
    assert (found.classes.tokens, found.tags.accuracy) == (2, 0.5)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (GOLD.replace("ka/", "ko/"), r"(?s)word 5.*gold.pos, line 2: su \[ka\].*line 2: su \[ko\]"),
        (GOLD.splitlines()[0], r"(?s)word 4.*line 2: \[su\] ka.*mine.pos has ended"),
        (GOLD + "mi/PRON", r"(?s)word 6.*gold.pos has ended.*line 3: \[mi\]"),
    ],
)
def test_different_words_get_the_first_difference_not_a_score(write, text, shown):
    with pytest.raises(TagsproutError, match=shown):
        evaluate_tags(write("gold.pos", GOLD), write("mine.pos", text))


@pytest.fixture
def xpos_model(write):
    gold = write("gold.conllu", "1\tmi\t_\tPRON\tP\t_\t_\t_\t_\t_\n")
    model = train(gold, TrainOptions("baseline"), reading=ReadOptions(column="xpos"))
    save_model(model, gold.with_name("model.bin"))
    return gold, gold.with_name("model.bin")


def test_a_model_of_any_name_is_scored_on_the_column_that_it_tags(xpos_model):
    assert evaluate_tags(*xpos_model).tags.accuracy == 1
    assert evaluate_tags(*xpos_model, reading=ReadOptions(column="upos")).tags.accuracy == 0


def test_the_settings_choose_the_column_and_a_gz_name_packs_the_output(run, write, xpos_model):
    gold, model = xpos_model
    tagged, scores = gold.with_name("mine.conllu.gz"), gold.with_name("scores.json.gz")
    tag_files(model, gold, tagged)
    settings = write("settings.toml", 'column = "xpos"')
    run("evaluate", gold, tagged, "--settings", settings, "--json", "-o", scores)
    assert list(json.loads(gzip.decompress(scores.read_bytes()))["tags"]) == ["P"]


def test_the_page_and_the_scores_cannot_share_a_file(run, write):
    gold = write("gold.pos", GOLD)
    both = gold.with_name("out")
    assert "one place" in run("evaluate", gold, gold, "--html", both, "-o", both, fails=True).stderr


def test_a_file_with_no_tags(write):
    with pytest.raises(TagsproutError, match="No word here has a tag"):
        evaluate_tags(write("gold.pos", GOLD), write("raw.txt", "mi ka su"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("classes.tsv", "word\tclass\tcount\nsu\t0\t2\nmi\t0\t1\nka\t1\t1\n"),
        ("paths", "0\tsu\t2\n0\tmi\t1\n10\tka\t1\n"),
    ],
)
def test_a_file_of_classes_and_a_word_that_it_lacks(write, name, text):
    found = evaluate_tags(write("gold.pos", GOLD), write(name, text))
    scores = found.to_json()
    assert (scores["accuracy"], scores["many_to_one"], scores["unpredicted_tokens"]) == (
        None,
        0.6,
        1,
    )
    assert "Many-to-one            60.00%" in str(found)
    assert "(none)" in evaluation_page(found)


def test_cross_validation_never_tests_on_what_it_trained_on(write):
    gold = write("gold.pos", "mi/PRON ka/VERB\n" * 3 + "mi/PRON lo/ADJ\n")
    found = cross_validate(gold, 4, "baseline")
    assert found.fold_accuracies == (1, 1, 1, 0.5)
    assert (found.familiarity.unknown_tokens, found.familiarity.unknown_accuracy) == (1, 0)


def test_a_cell_of_the_matrix_opens_its_lines_as_text(browser, write):
    predicted = write("mine.pos", GOLD.replace("<b>/VERB", "<b>/NOUN"))
    html = evaluation_page(evaluate_tags(write("gold.pos", GOLD), predicted))
    page = browser.new_page()
    page.goto(write("matrix.html", html).as_uri())
    assert page.locator("mark:visible").count() == 0
    page.click("td.wrong a")
    assert page.locator("mark:visible").all_inner_texts() == ["<b>"]
    page.click("a.close:visible")
    assert page.locator("mark:visible").count() == 0
    page.close()
