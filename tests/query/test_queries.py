import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagsprout.commands.search import TaggedCorpus, hints_for
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Document, Texts
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Tagging
from tagsprout.core.settings import Orthography
from tagsprout.query import automaton
from tagsprout.query.cql import QueryError
from tagsprout.query.index import Index, TextIndex


def corpus_of(*sentences, **orthography):
    corpus = Corpus.from_tagged([[token.split("/") for token in s.split()] for s in sentences])
    document = Document("story", "slash", "", corpus, np.zeros((len(corpus), 2), int))
    texts = Texts((document,), corpus, Orthography(**orthography))
    return TaggedCorpus(Index(TextIndex(texts), Tagging(corpus.tagset, corpus.tags)))


# The oracle spells each kind of token as one letter, and asks `re` about every stretch.
LETTERS = {"ka/N": "a", "ka/V": "b", "mika/N": "c", "mika/V": "d", "su/N": "e", "su/V": "f"}
ALL = set(LETTERS.values())
CONDITIONS = st.recursive(
    st.sampled_from(
        [
            ('tag="N"', set("ace")),
            ('tag!="N"', set("bdf")),
            ('word="ka"', set("ab")),
            ('word=".*ka"', set("abcd")),
            ("word='su|mi'", set("ef")),
            ('word="KA"%c', set("ab")),
        ]
    ),
    lambda inner: (
        inner.map(lambda a: (f"!({a[0]})", ALL - a[1]))
        | st.builds(lambda a, b: (f"({a[0]}) & ({b[0]})", a[1] & b[1]), inner, inner)
        | st.builds(
            lambda a, b, c: (f"{a[0]} | ({b[0]}) & ({c[0]})", a[1] | b[1] & c[1]), *[inner] * 3
        )
    ),
    max_leaves=4,
)
SIGNS = st.sampled_from(["?", "*", "+", "{0}", "{2}", "{0,2}", "{1,3}", "{2,}", "{,2}"])
PATTERNS = st.recursive(
    CONDITIONS.map(lambda c: (f"[{c[0]}]", f"[z{''.join(sorted(c[1]))}]"))
    | st.sampled_from([("[]", "."), ('"su"', "[ef]")]),
    lambda inner: (
        st.builds(lambda a, b: (f"{a[0]} {b[0]}", a[1] + b[1]), inner, inner)
        | st.builds(lambda a, b: (f"({a[0]} | {b[0]})", f"(?:{a[1]}|{b[1]})"), inner, inner)
        | st.builds(lambda a, sign: (f"({a[0]}){sign}", f"(?:{a[1]}){sign}"), inner, SIGNS)
    ),
    max_leaves=6,
)
BRANCHES = st.lists(st.tuples(st.booleans(), PATTERNS, st.booleans()), min_size=1, max_size=2)
SENTENCES = st.lists(
    st.lists(st.sampled_from(list(LETTERS)), min_size=1, max_size=6), min_size=1, max_size=5
)


@settings(max_examples=300)
@given(BRANCHES, SENTENCES, st.booleans())
def test_matches_are_those_of_trying_every_stretch(branches, sentences, in_pieces):
    longest, first = {}, 0
    for sentence in sentences:
        letters = "".join(map(LETTERS.get, sentence))
        for start in range(len(letters)):
            for end in range(start + 1, len(letters) + 1):
                for opens, (_, pattern), closes in branches:
                    placed = not (opens and start) and not (closes and end < len(letters))
                    if placed and re.fullmatch(pattern, letters[start:end]):
                        longest[first + start] = first + end
        first += len(letters)
    query = " | ".join("<s> " * a + cql + " </s>" * z for a, (cql, _), z in branches)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(automaton, "_TOKENS_AT_ONCE", 2 if in_pieces else 100)
        matches = corpus_of(*map(" ".join, sentences)).search(query)
    assert dict(zip(matches.starts, matches.ends, strict=True)) == longest


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("wa kí", ["Wa kí"]),
        ("wa ki\u0301", ["Wa kí"]),
        ("ki?", ["ki ?"]),
        ("l'wa", ["l' wa"]),
        ("k.", []),
        ("ki", ["ki"]),
        ("كيك", ["کیک"]),
        ('"k."', ["kí", "ki"]),
        ('"ki"%d', ["kí", "ki"]),
        ('[word=="?"]', ["?"]),
        ("[word=“Wa”] [] within s;", ["Wa kí"]),
        ('[upos="NOUN" & lemma!="x"]', ["Wa", "wa"]),
        ('"\\?" []', []),
    ],
)
def test_worked_examples(query, found):
    corpus = corpus_of("Wa/NOUN kí/V ki/V ?/P", "l'/D wa/NOUN کیک/N", clitics=("l'",))
    assert [line.match for line in corpus.search(query)] == found


@pytest.mark.parametrize(
    ("marked", "says"),
    [
        ('[tag="N"^', "Close the token"),
        ("[tag=^N]", "between two quotes"),
        ('[tag=^"N]', "never closed"),
        ('[tag ^"N"]', "= or !="),
        ('[] [^lema="a"]', "Did you mean lemma"),
        ('[tag="N" & ^]', "An attribute goes here"),
        ('[word="^*ka"]', "not a regular expression"),
        ("([] []^", "Close the group"),
        ("[]^{3,1}", "larger than"),
        ("^the []", "in quotes"),
        ('"^(a{9999}){9999}"', "too often"),
        ("(" * 50 + "^([]" + ")" * 51, "nested"),
    ],
)
def test_a_malformed_query_shows_where_it_goes_wrong(marked, says):
    with pytest.raises(QueryError, match=says) as raised:
        corpus_of("a/N").search(marked.replace("^", ""))
    assert str(raised.value).splitlines()[-1] == "  " + " " * marked.index("^") + "^"


@pytest.mark.parametrize(
    ("query", "hints"),
    [
        ('[tag="NUON"]', ["There is no tag “NUON”. Did you mean “NOUN”?"]),
        ('([tag!="verb|NOUN"] [])+', ["There is no tag “verb”. Did you mean “VERB”?"]),
        ('"كيك" "zo"', ["There is no word “كيك”. Did you mean “کیک”?", "There is no word “zo”."]),
        ('[gloss=".*PL"]', ["No token has any gloss."]),
        ("noun", ['To find that tag, search for [tag="NOUN"]']),
        ("wa k*", ['In a phrase, * is only a star. For any letters, search for "wa" "k.*"']),
        ('[tag="noun"%c] | "wa|zo"', []),
        ('[tag="VERB"] [tag="VERB"] "z.*"', []),
        ("wa", []),
    ],
)
def test_a_likely_slip_is_pointed_out(query, hints):
    corpus = corpus_of("wa/NOUN ki/VERB کیک/NOUN")
    assert hints_for(corpus.search(query), query) == hints


def test_a_runaway_pattern_is_stopped(monkeypatch):
    corpus = corpus_of("a" * 60 + "/N " + "b/N " * 300)
    assert len(corpus.search('(([]*)+ []*)* [tag="V"]')) == 0
    monkeypatch.setattr(automaton, "TIME_LIMIT", 0.05)
    with pytest.raises(TagsproutError, match="was stopped"):
        corpus.search('"(a|aa|.)+[bc]"')
    with pytest.raises(TagsproutError, match="more than 500 tokens"):
        corpus.search("([]{999}){999999999}")


@given(st.lists(st.sampled_from(sorted(LETTERS)), min_size=1), st.sampled_from(["+", "{1,2}"]))
def test_counts_are_those_of_the_listed_matches(tokens, times):
    matches = corpus_of(" ".join(tokens)).search(f'[tag="N"]{times}')
    assert matches.counts() == Counter(match.match for match in matches).most_common()
    assert matches.counts("tag") == Counter(match.tags for match in matches).most_common()


@given(st.lists(st.sampled_from(["a", "é", "|", r"\|", r"\.", r"\\", "-", "#", ".", r"\w"])))
def test_a_choice_among_plain_words_finds_what_its_regular_expression_does(parts):
    words = ["a", "é", "aa", "aé", "|", "a|", ".", "a.", "\\", "-", "#", "w"]
    corpus, pattern = corpus_of(" ".join(f"{word}/N" for word in words)), "".join(parts)
    found = [match.match for match in corpus.search(f'[word="{pattern}"]')]
    assert found == [word for word in words if re.fullmatch(pattern, word)]
