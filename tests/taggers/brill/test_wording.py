import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import UPOS, Tagset
from tagsprout.core.vocabulary import word_key
from tagsprout.taggers.brill.rules import Question, Transformation, Trigger
from tagsprout.taggers.brill.wording import describe, parse_rules
from tagsprout.taggers.guessers.cues import Cue


@pytest.mark.parametrize(
    "line",
    [
        "change X to NOUN",
        'change any tag to ADV if the word ends in "ly" and the word has 12 or more letters',
        "change NOUN to VERB if the word is often VERB and one of the previous 3 tags is AUX",
        'change NOUN to VERB if the word 2 before is "to" and the next word starts with "th"',
        "change NOUN to PROPN if the word is capitalised and the word ends the sentence  # mine",
        "change NOUN to PROPN if one of the next 2 words is outside the sentence",
        'narrow NOUN or VERB to NOUN if the previous word is """" and the next word is "#"',
    ],
)
def test_a_rule_prints_as_it_was_written(line):
    assert describe(*parse_rules([line], UPOS)) == line


def test_a_rule_as_people_type_it_equals_the_clean_one():
    typed = ["", "# Mine", "  Change noun\tTO verb if The previous word is “be\u0301”#why "]
    clean = ['change NOUN to VERB if the previous word is "bé"']
    assert parse_rules(typed, UPOS) == parse_rules(clean, UPOS)


awkward = st.one_of(
    st.sampled_from(["any", "to", "or", "if", "and", "#", '"', "''", "``", "a b", "“", "NP$"]),
    st.text(min_size=1).map(word_key),
)


@given(awkward, awkward, awkward)
def test_any_tag_and_any_word_survive_printing(old, new, word):
    conditions = (
        Trigger(Question(None, 1, 1), old),
        Trigger(Question(Cue("word"), 0, 0), word),
    )
    rule = Transformation((old,), new, conditions)
    assert parse_rules([describe(rule)], Tagset.of({old, new})) == (rule,)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("make NOUN a VERB", 'expected "change" or "narrow"'),
        ("change NUON to VERB", "no tag NUON. The nearest is NOUN"),
        ("change NOUN to", "At the end of the line, expected a tag"),
        ("change NOUN to VERB if the next word is to", "in double quotes"),
        ("change NOUN to VERB if the tag 12 before is DET", "at most 9 words away"),
        ("change NOUN to VERB if the next tag is DET or ADJ", 'At "or ADJ", expected "and"'),
        ("change NOUN to VERB if the word can be ADJ", "only about the rule's new tag"),
        ("narrow NOUN or ADJ to VERB", "not among the tags"),
        ("narrow NOUN to NOUN", "another tag"),
        ("narrow NOUN or ADJ to ADJ", "Put narrow rules first"),
    ],
)
def test_a_bad_rule_gets_its_line_and_cause(line, message):
    with pytest.raises(TagsproutError, match=message) as raised:
        parse_rules(["change X to NOUN", "", line], UPOS)
    assert raised.value.line == 3
