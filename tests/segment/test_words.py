import unicodedata

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.core.errors import TagsproutError
from tagsprout.core.settings import Orthography
from tagsprout.project.reading import read_string


def words(text, **settings):
    document = read_string(text, Orthography(infer=False, **settings)).documents[0]
    return [document.text[start:end] for start, end in document.spans]


@pytest.mark.parametrize(
    "word",
    [
        *("ta'an", "anak-anak", "ẹ̀kọ́", "می\u200cخواهم", "ka:n", "sḵwx̱wú7mesh", "kʷa²", "ʻolu"),
        *("3.14", "1,000", "12:30", "3/4", "e.g.", "U.S.", "ana@example.org", "col·legi"),
        *("https://example.org/a?b=1", "...", "?!", "``", "ո՞վ", "צה״ל", 'צה"ל', "ᠡᠷᠬᠡ\u202fᠲᠡᠢ"),
        *("👩🏽\u200d🔬", "🇸🇳", "𞤲𞤫𞤯𞥆𞤮", "Ki\uf1a0ta", "ad\xadmit"),
    ],
)
def test_stays_one_token(word):
    assert words(f"mi {word} su") == ["mi", word, "su"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("'Mi ka,' su (ta).", "' Mi ka , ' su ( ta ) ."),
        ("mi,ka su.Ta", "mi , ka su . Ta"),
        ("वे गए. हम आए।", "वे गए . हम आए ।"),
        ("ልጁ፡መጣ፡፡ እሷ፡ሄደች።", "ልጁ መጣ ፡፡ እሷ ሄደች ።"),
        ("བོད་སྐད་ཡིན།", "བོད སྐད ཡིན །"),
        ("ꦩꦶ\u200bꦏ", "ꦩꦶ ꦏ"),
        ("quoi\u202f? mi\xa0ka", "quoi ? mi ka"),
        ("\ufeffmi\u200e \u2060ka\xad \u200f su\u200c.\x1a", "mi ka su ."),
        ("see (https://example.org).", "see ( https://example.org ) ."),
        ("J. Doe", "J. Doe"),
        ("我们喜欢𠮷音乐。", "我们 喜欢 𠮷 音乐 。"),
        ("ฉันรักภาษาไทย", "ฉัน รัก ภาษา ไทย"),
    ],
)
def test_splits(text, expected):
    assert words(text) == expected.split()


def test_letters_stay_on_their_words():
    found = words("'olu k'a' ra: !nâ 7ulh, ge! ' 12:", letters="':!7")
    assert found == ["'olu", "k'a'", "ra:", "!nâ", "7ulh", ",", "ge", "!", "'", "12", ":"]


def test_clitics_are_split_off():
    clitics = ("l'", "qu'", "'s", "wa+", "+que", "=ka")
    found = words("L’eau qu'l'a Ana's walad wa arma-que mi=ka", clitics=clitics)
    assert found == "L’ eau qu' l' a Ana 's wa lad wa arma-que mi =ka".split()  # noqa: SIM905


def test_a_clitic_is_found_in_a_decomposed_spelling():
    typed = unicodedata.normalize("NFD", "bébé's")
    assert words(typed, clitics=("'s",)) == [typed[:-2], "'s"]


def test_a_listed_abbreviation_keeps_its_stop():
    assert words("Dr. Ka etc.", abbreviations=("dr.", "etc.")) == ["Dr.", "Ka", "etc."]


def test_composed_and_decomposed_spellings_are_one_word():
    texts = read_string("b\xe9 be\u0301 kʷa² kwa2")
    assert texts.corpus.vocabulary.words == ("bé", "kʷa²", "kwa2")
    assert texts.corpus.counts.tolist() == [2, 1, 1]
    assert texts.documents[0].sentence_text(0) == "b\xe9 be\u0301 kʷa² kwa2"


def test_an_endless_word_is_refused_with_its_line():
    with pytest.raises(TagsproutError, match=r"line 2: .*limit of 10,000"):
        read_string("mi\n" + "a" * 10_001)


TRICKY = st.text("ab AZ1.,:!?'\"-/(»\n\u200b\u200c\u200d\u0301\u202f፡。我ไ𞤲👩🇸")


@given(TRICKY | st.text(), st.sampled_from(["", "':!"]))
def test_tokens_cover_all_that_is_visible_in_order(text, letters):
    texts = read_string(text, Orthography(letters=letters, clitics=("a'", "+b")))
    document = texts.documents[0]
    typed = [document.text[start:end] for start, end in document.spans]
    unseen = regex.compile(r"[\s\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}፡་༌]")
    assert unseen.sub("", "".join(typed)) == unseen.sub("", text)
    assert all(word and word == word.strip() for word in typed)
    keys = [unicodedata.normalize("NFC", word) for word in typed]
    assert texts.corpus.words(0, len(typed)) == keys
    assert (texts.corpus.lengths > 0).all()
