import re
from pathlib import Path

import pytest

from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import UPOS
from tagsprout.naming.universals.parsing import SHIPPED, parse_universals, shipped_universals

TEXT = SHIPPED.read_text(encoding="utf-8")


def refusal(text):
    with pytest.raises(TagsproutError) as caught:
        parse_universals(text, Path("mine.toml"))
    assert caught.value.path == Path("mine.toml")
    return caught.value


def test_the_shipped_file_has_the_papers_categories_and_every_tag():
    categories = {category.name: category.upos for category in shipped_universals().categories}
    assert set(categories.values()) == set(UPOS.names)
    finer = ["negator", "postposition", "auxiliary", "qualifier", "copula", "question word"]
    assert [categories[name] for name in finer] == ["PART", "ADP", "AUX", "ADV", "AUX", "PRON"]


@pytest.mark.parametrize(
    ("pattern", "replacement", "said"),
    [
        (r'then = "copulas"', 'then = "coplas"', 'Did you mean "copulas"?'),
        (r'if = \["not adverbs"\]', 'if = ["not adverb"]', 'Did you mean "adverbs"?'),
        (r'(then = "pronouns inflect", strength) = 0.9', r"\1 = 90", "from 0 to 1"),
        (r'(then = "numerals inflect"), strength = 0.3', r"\1", '"strength" is missing'),
        (r'(then = "numerals inflect", strength) = 0.3', r'\1 = "high"', "a number"),
        (r'(then = "numerals inflect"), strength', r"\1 strength", "not valid TOML"),
        (r'(then = "numerals inflect"), strength', r"\1, strenght", 'mean "strength"?'),
        (r'upos = "CCONJ"', 'upos = "CONJ"', "not a UPOS tag"),
        (r'upos = "SCONJ"', "upos = “SCONJ”", "straight quotes"),
        (r"cues = \{ numeracy", "cues = { numbers", '"numbers" means nothing'),
        (r'(category = "symbol", side) = "after"', r'\1 = "toward"', "has no order"),
        (r'(category = "qualifier".*to) = "adjective"', r'\1 = "adjetive"', '"adjective"?'),
        (r'exists = "copulas"', 'exists = "be"', "not a trait"),
        (r'isolating = \["not affixes"\]', 'isolating = "not affixes"', "square brackets"),
        (r'VO = \["not object before verb"\]\n', 'VO = ["verb first"]\n', "not a trait"),
        (r'sign = "suffixed"', 'sign = "suffix"', '"suffixed"?'),
        (r"prior = 0.05", "prior = nan", "from 0 to 1"),
        (r"format = 1", "format = 2", "newer Tagsprout"),
    ],
)
def test_a_mistake_is_reported_with_its_line(pattern, replacement, said):
    line = TEXT.count("\n", 0, re.search(pattern, TEXT).start()) + 1
    error = refusal(re.sub(pattern, replacement, TEXT, count=1))
    assert said in str(error)
    assert error.line == line


def with_rule(rule):
    line = TEXT.count("\n", 0, TEXT.index("\norder = [\n")) + 3
    return TEXT.replace("\norder = [\n", f"\norder = [\n  {{ {rule}, source = 'mine' }},\n"), line


def test_a_cycle_is_named_rule_by_rule():
    text, line = with_rule('if = ["copulas"], then = "copula required", strength = 0.6')
    message = str(refusal(text))
    assert f'"copulas" implies "copula required" (line {line})' in message
    assert '"copula required" implies "copulas" (line' in message


def test_laws_that_could_say_opposite_things_are_refused():
    text, line = with_rule('if = ["not auxiliaries"], then = "copulas", strength = 0')
    error = refusal(text)
    assert '"copulas" both true and false' in error.cause
    assert error.line == line


@pytest.mark.parametrize("text", ["", "format = 1", "word\tclass\n"])
def test_a_file_of_something_else_is_refused(text):
    assert refusal(text).line == 1
