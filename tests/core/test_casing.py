from tagsprout.core.casing import fold_capitals
from tagsprout.core.corpus import Corpus
from tagsprout.core.lexicon import Entry, Lexicon
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UPOS


def corpus_of(*sentences):
    return Corpus.from_words(sentence.split() for sentence in sentences)


def folded(*sentences, orthography=Orthography()):  # noqa: B008
    return [" ".join(s) for s in fold_capitals(corpus_of(*sentences), orthography).sentences()]


def test_a_first_word_is_folded_only_where_lower_case_is_usual():
    assert folded('" The dog saw the Rose', "Rose saw Rose and a rose", "Ana ran") == [
        '" the dog saw the Rose',
        "Rose saw Rose and a rose",
        "Ana ran",
    ]


def test_a_sentence_in_capitals_is_folded_whole_and_an_acronym_is_not():
    assert folded("THE DOG RAN .", "ask the UN") == ["the dog ran .", "ask the UN"]


def test_a_stressed_word_is_folded_and_a_short_acronym_is_not():
    assert folded("it is very VERY far from us in the US") == [
        "it is very very far from us in the US"
    ]


def test_turkic_folding_keeps_the_two_letters_i_apart():
    turkic = Orthography(case_folding="turkic")
    assert folded("İki iki IŞIK ışık", orthography=turkic) == ["iki iki ışık ışık"]


def test_an_entry_covers_its_word_capitalised_at_the_start_and_nowhere_else():
    lexicon = Lexicon.of([("may", ["AUX"]), ("Ana", ["PROPN"])])
    rows = lexicon.rows(corpus_of("May Ana come in May", "ana may"), Orthography())
    assert rows.tolist() == [0, 1, -1, -1, -1, -1, 0]


def test_unweighted_later_tags_get_the_minor_weight():
    lexicon = Lexicon({"a": Entry(("VERB", "NOUN")), "b": Entry(("VERB", "NOUN"), (1, 3))})
    assert lexicon.table(UPOS, 1 / 3)[:, UPOS.ids["VERB"]].tolist() == [0.75, 0.25]
