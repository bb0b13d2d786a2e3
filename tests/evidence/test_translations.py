"""Through `induce`, on a real corpus. The floors notice a fault, and are not results.

The universals name the words here, since the learned namer was trained on this corpus's tags.
"""

import logging
import random
import re

import pytest

import tagsprout
from tagsprout.evidence.metalanguages import shipped
from training.treebanks import read_sentences


@pytest.fixture(scope="module")
def sentences(shared):
    return list(read_sentences(shared / "corpora/field/Cebuano-GJA/test.conllu.gz"))


@pytest.fixture(scope="module")
def english(sentences):
    return [sentence.translation("en") for sentence in sentences]


@pytest.fixture(scope="module")
def induce(sentences, tmp_path_factory):
    """The project's folder and its tags, given translations inside the text, or glosses."""

    def run(inside=(), glossed=0, **options):
        folder, lines = tmp_path_factory.mktemp("field"), []
        for at, sentence in enumerate(sentences):
            lines += [f"# sent_id = s{at}", *(f"# text_fr = {text}" for text in inside[at:][:1])]
            words = zip(sentence.words(), sentence.glosses(), strict=True)
            for number, ((word, _), gloss) in enumerate(words, 1):
                misc = f"Gloss={gloss}" if gloss and at < glossed else "_"
                lines.append("\t".join([str(number), word, *"_______", misc]))
            lines.append("")
        (folder / "text.conllu").write_text("\n".join(lines) + "\n", encoding="utf-8")
        tagsprout.induce(folder / "text.conllu", folder / "p", namer="universals", **options)
        tagged = read_sentences(folder / "p/tagged.conllu")
        return folder / "p", [tag for sentence in tagged for _, tag in sentence.words()]

    return run


@pytest.fixture(scope="module")
def right(sentences):
    gold = [tag for sentence in sentences for _, tag in sentence.words()]
    return lambda tags, start=0: (
        sum(map(str.__eq__, tags[start:], gold[start:])) / len(gold[start:])
    )


@pytest.fixture(scope="module")
def alone(induce):
    return induce()[1]


@pytest.fixture(scope="module")
def translated(induce, english):
    return induce(english)


def test_translations_help_by_default_though_their_label_is_wrong(translated, alone, right):
    project, tags = translated
    assert right(tags) > right(alone) + 0.07
    assert "translations in English" in (project / "report.html").read_text("utf-8")


def test_the_lexicon_lists_each_words_translations(translated):
    header, *rows = (translated[0] / "lexicon.tsv").read_text("utf-8").splitlines()
    column = header.split("\t").index("translations")
    listed = {row.split("\t")[0]: row.split("\t")[column].split(", ")[0] for row in rows}
    assert [listed[word] for word in ("libro", "tubig", "ug")] == ["book", "water", "and"]


def test_a_file_apart_gives_the_same_tags_and_is_remembered(induce, english, translated, tmp_path):
    rows = [f"s{at}\t{text}\n" for at, text in enumerate(english)]
    (tmp_path / "en.tsv").write_text("id\ttext\n" + "".join(reversed(rows)), encoding="utf-8")
    project, tags = induce(translation=tmp_path / "en.tsv")
    assert tags == translated[1]
    before = (project / "tagged.conllu").read_bytes()
    tagsprout.induce([], project)
    assert (project / "tagged.conllu").read_bytes() == before


def test_they_can_be_turned_off(induce, english, alone):
    assert induce(english, glossed=999, translations=False, glosses=False)[1] == alone


def test_shuffled_translations_are_left_out(induce, english, alone, caplog):
    with caplog.at_level(logging.WARNING):
        assert induce(random.Random(0).sample(english, len(english)))[1] == alone
    assert "no better than chance" in caplog.text


@pytest.mark.parametrize("missing", [0, 100])
def test_translations_are_left_out_from_where_a_line_is_missing(induce, english, missing):
    project, _ = induce(english[:missing] + english[missing + 1 :])
    report = (project / "report.html").read_text("utf-8")
    used = re.search(r"We used (\d+) translations", report)
    assert abs(int(used[1] if used else 0) - missing) <= 5
    assert "out of step with the text" in report


def test_an_unknown_language_is_left_out_until_it_has_a_tagger(
    induce, english, alone, right, shared, tmp_path, caplog
):
    def disguised(text):
        return text.translate(str.maketrans("aeiouAEIOU", "аеиоуАЕИОУ"))

    unknown = list(map(disguised, english))
    with caplog.at_level(logging.WARNING):
        assert induce(unknown)[1] == alone
    assert "no tagger for" in caplog.text
    gold = list(read_sentences(shared / "corpora/more/English-CHILDES/dev.conllu.gz"))[:800]
    lines = (" ".join(f"{disguised(w)}/{tag}" for w, tag in each.words()) for each in gold)
    (tmp_path / "gold.pos").write_text("\n".join(lines), encoding="utf-8")
    tagsprout.save_model(tagsprout.train([tmp_path / "gold.pos"]), tmp_path / "own.sprout")
    tags = induce(unknown, translation_tagger=tmp_path / "own.sprout")[1]
    assert right(tags) > right(alone) + 0.05


@pytest.mark.parametrize(("code", "used"), [("es", "English"), ("en", "the language of en.model")])
def test_a_tagger_takes_a_recognised_translation_only_if_it_knows_the_words(
    induce, english, code, used
):
    project, _ = induce(english, translation_tagger=shipped(code).path)
    report = (project / "report.html").read_text("utf-8")
    assert re.findall(r"We used \d+ translations in (.*?), for", report) == [used]


def test_glosses_reach_the_text_that_has_none(induce, sentences, alone, right):
    half = len(sentences) // 2
    rest = sum(len(sentence.words()) for sentence in sentences[:half])
    assert right(induce(glossed=half)[1], rest) > right(alone, rest) + 0.08


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("translation", ["x", "!", "the dog", "<script>alert(1)</script> the dog"])
def test_one_translation_for_every_sentence_changes_nothing(induce, alone, translation):
    project, tags = induce([translation] * 999)
    assert tags == alone
    assert "<script>alert" not in (project / "report.html").read_text("utf-8")


def test_the_lexicon_keeps_the_apostrophe_of_an_elided_word(induce, english):
    project, _ = induce([re.sub(r"\band ", "d'", text) for text in english])
    assert re.search(r"(?m)^ug\t.*\td’", (project / "lexicon.tsv").read_text("utf-8"))
