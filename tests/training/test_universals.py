import pytest

from tagsprout.naming.universals.parsing import SHIPPED, parse_universals
from training import wals
from training.treebanks import find_treebanks
from training.universals import _SCORE_LINE, _rewrite, tune
from training.universals_examples import Example

TEXT = SHIPPED.read_text(encoding="utf-8")


def test_a_genus_counts_once_however_many_languages_it_has():
    traits = {
        "OV": {"wals": {"feature": "83A", "yes": ["OV"], "no": ["VO"]}},
        "post": {"wals": {"feature": "85A", "yes": ["Post"]}},
    }
    rows = [("big", "OV", "Post")] * 50 + [("b", "OV", "Pre"), ("c", "OV", "Pre")]
    rows += [("d", "VO", "Post"), ("e", "OV", ""), ("f", "Both", "Post")]
    languages = [dict(zip(("genus", "83A", "85A"), row, strict=True)) for row in rows]
    assert wals.strength(languages, traits, ["OV"], "post") == (pytest.approx(2 / 5), 3)


def test_the_shipped_strengths_are_those_of_wals(shared):
    blanked = TEXT.replace('0.03, source = "Greenberg 4', '0.5, source = "Greenberg 4')
    assert blanked != TEXT
    assert wals.measure(blanked, wals.read_wals(shared / "reference" / "wals.tsv")) == TEXT


def test_tuning_takes_only_the_signs_from_the_file(shared):
    [treebank] = [t for t in find_treebanks(shared / "corpora" / "ud") if "Kiche" in t.name]
    examples = [Example.of(treebank)]
    assert examples[0].orders["adposition before noun"]
    tuned = tune(TEXT, examples)
    assert tuned == tune(_rewrite(TEXT, _SCORE_LINE, lambda old, line: 3 * old), examples) != TEXT
    assert parse_universals(tuned).categories[0].cues["punctuation"] > 1
