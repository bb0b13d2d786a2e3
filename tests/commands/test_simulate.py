import re

import pytest

from tagsprout.annotate.outlook import Outlook
from tagsprout.commands.simulate import TAGGERS, Plan, Simulation, simulate
from tagsprout.core.errors import TagsproutError
from tests.annotating import sentences, text

GOLD = [*sentences(), [("mi", "PRON"), ("once", "ADV"), (".", "PUNCT")]]
TOKENS = [pair for sentence in GOLD for pair in sentence]
WORDS = len({word for word, _ in TOKENS})


@pytest.fixture(scope="module")
def gold(tmp_path_factory):
    path = tmp_path_factory.mktemp("gold") / "gold.pos"
    path.write_text("".join(" ".join(map("/".join, sentence)) + "\n" for sentence in GOLD))
    return path


def test_look_up_scores_what_can_be_counted_by_hand(gold):
    curves = simulate([gold], Plan((3, 200), tagger="lookup")).curves
    by_shape = sum(tag in ("NOUN", "PUNCT") for _, tag in TOKENS)
    determiners = sum(word in ("ti", "na") for word, _ in TOKENS)
    minority = min(TOKENS.count(("lo", "DET")), TOKENS.count(("lo", "PRON")))
    assert curves["frequency"][3] == pytest.approx((by_shape + determiners) / len(TOKENS))
    assert curves["frequency"][WORDS] == pytest.approx(1 - minority / len(TOKENS))
    assert curves["gain"][max(curves["gain"])] == 1  # It goes on to ask about the uses of `lo`.
    assert curves["no-singletons"][WORDS - 1] == pytest.approx(1 - (minority + 1) / len(TOKENS))


@pytest.mark.parametrize("tagger", TAGGERS)
def test_every_tagger_keeps_token_answers(gold, tagger):
    result = simulate([gold], Plan((1000,), ("frequency",), "tokens", tagger=tagger))
    assert result.curves == {"frequency": {WORDS: 1}}


def test_guessers_are_scored_only_on_words_they_have_not_seen(gold):
    rates = simulate(gold, Plan((1000,), ("frequency",), tagger="lookup")).suggestions
    # Endings give most tags away, but nothing foretells the one adverb.
    assert 0.3 < rates["spelling odds"] <= rates["among the odds"] < 1


def test_the_command_prints_a_table_and_writes_a_plot(gold, run, tmp_path):
    done = run("simulate", gold, "--answers", "5,20", "--noise", "0.1", "-o", tmp_path / "p.html")
    header, first, second = (line.split("\t") for line in done.stdout.splitlines()[:3])
    assert header == ["answers", "gain", "frequency", "no-singletons", "running-text"]
    assert (first[0], second[0]) == ("5", "20")
    assert done.stdout.splitlines()[-2] == "estimated\ttarget\tmore answers"
    assert done.stdout.splitlines()[-1].split("\t")[1] == "98.0"
    assert "What is left" in (tmp_path / "p.html").read_text("utf-8")


def test_the_plot_dashes_the_estimate_and_a_line_that_would_hide_another():
    curves = {"gain": {5: 0.7, 9: 0.9}, "frequency": {5: 0.6, 9: 0.8}}
    curves["no-singletons"] = curves["frequency"]
    page = Simulation(Plan(kind="every"), 100, curves, {}, Outlook(0.88, 0.98, 40)).to_html()
    lines = re.findall("<polyline.*", page)
    assert ["dasharray" in line for line in lines] == [False, False, True, True]
    assert "98% takes about 40 more answers" in page and "every tag of each word" in page


def test_untagged_text_and_unknown_names_are_refused(tmp_path):
    (tmp_path / "raw.txt").write_text(text())
    with pytest.raises(TagsproutError, match="no tags"):
        simulate([tmp_path / "raw.txt"])
    with pytest.raises(TagsproutError, match="no tagger"):
        Plan(tagger="tnt")
