import pytest

from tagsprout import TagsproutError
from tagsprout.core.corpus import Corpus
from tagsprout.core.tagset import UPOS
from tagsprout.evidence.metalanguages import FOLDER, identify, language_code, shipped, split_words

SENTENCES = {
    "en": "The woman bought a house in the village.",
    "fr": "La femme acheta une maison dans le village.",
    "es": "La mujer compró una casa en el pueblo.",
    "pt": "A mulher comprou uma casa para a família.",
    "ru": "Эта женщина купила этот дом в этой деревне.",
    "id": "Seorang wanita membeli sebuah rumah di sebuah desa.",
}


@pytest.mark.parametrize("code", SENTENCES)
def test_each_language_is_found_and_tagged(code):
    words = split_words(SENTENCES[code])
    assert identify([words]) == [shipped(code)]
    tags = [UPOS.names[tag] for tag in shipped(code).tag(Corpus.from_words([words])).argmax(axis=1)]
    assert " ".join(tags) == "DET NOUN VERB DET NOUN ADP DET NOUN PUNCT"


def test_a_short_text_goes_with_the_rest_and_a_clear_one_does_not():
    texts = [SENTENCES["en"]] * 3 + ["No.", SENTENCES["es"]]
    found = identify([split_words(text) for text in texts])
    assert found == [shipped("en")] * 4 + [shipped("es")]


@pytest.mark.parametrize("name", ["haw", "tur", "mam", "cmn_hans", "hin"])
def test_other_languages_are_none_of_ours(shared, name):
    lines = (shared / f"samples/udhr/{name}.txt").read_text("utf-8").splitlines()
    assert not any(identify([split_words(line) for line in lines]))


def test_a_language_is_known_by_its_name_or_any_code():
    assert {language_code(given) for given in ("pt-BR", "por", "Portuguese")} == {"pt"}
    with pytest.raises(TagsproutError, match="translation_tagger="):
        language_code("de")


def test_the_shipped_files_are_under_15_megabytes():
    assert sum(path.stat().st_size for path in FOLDER.glob("*.*")) < 15_000_000
