"""`train` learns to split raw text and to fill the other columns, in a small made-up language."""

import io
import logging
import pickle
import random
import textwrap
import unicodedata
from dataclasses import replace

import numpy as np
import pytest
import spacy

import tagsprout
import tagsprout.adapters.spacy
from tagsprout import Machines, Tagger, TagOptions, TagsproutError, TrainOptions
from tagsprout.core.settings import Orthography
from tagsprout.project.reading import read_string
from tagsprout.taggers.tagger import Parts

ALL = TrainOptions(also=("lemma", "feats", "xpos"))
STEMS = [a + b + c + d for a in "bfgkpt" for b in "aeiu" for c in "mnv" for d in ("ik", "ut", "ém")]


def sentence(chance):
    """Tokens, each with its words: form, lemma, UPOS, XPOS and features."""

    def noun():
        stem, number = chance.choice(STEMS), chance.choice(["Sing", "Plur"])
        form = stem + ("ak" if number == "Sing" else "aki")
        return [(form, [(form, stem + "ak", "NOUN", f"N{number[0]}", f"Number={number}")])]

    def plain(form, tag, features="_"):
        return form, [(form, form, tag, tag[0], features)]

    stem = chance.choice(STEMS)
    verb = (stem + "ar", stem + "ar", "VERB", "V", "VerbForm=Inf")
    it, article = plain("lo", "PRON", "Case=Acc")[1], plain("o", "DET", "Definite=Def")[1]
    tokens = [*noun(), chance.choice([(verb[0], [verb]), (stem + "alo", [verb, *it])])]
    tokens += chance.choice(
        [
            [("do", plain("de", "ADP")[1] + article), *noun()],
            [("no", plain("en", "ADP")[1] + article), *noun()],
            [plain("no", "ADV"), plain("si", "ADV")],
            [plain("por fin", "ADV")],
            [plain("por", "ADP"), *noun()],
            [*noun(), plain("-", "PUNCT"), *noun()],
        ]
    )
    return [*tokens, plain(chance.choice(".;"), "PUNCT")]


def treebank(sentences=300, text=True, space_after=True):
    chance, lines = random.Random(1), []
    for tokens in (sentence(chance) for _ in range(sentences)):
        forms = [form for form, _ in tokens]
        glued = [a == "-" or b in "-.;" for a, b in zip(forms, [*forms[1:], " "], strict=True)]
        written = "".join(form + " " * (not g) for form, g in zip(forms, glued, strict=True))
        lines += [f"# text = {written.strip()}"] * text
        number = 1
        for (form, words), no_space in zip(tokens, glued, strict=True):
            misc = "SpaceAfter=No" if no_space and space_after else "_"
            if len(words) > 1:
                lines.append(
                    f"{number}-{number + len(words) - 1}\t{form}" + "\t_" * 7 + f"\t{misc}"
                )
            for word in words:
                lines.append("\t".join([str(number), *word, *"___", "_" if words[1:] else misc]))
                number += 1
        lines.append("")
    return "\n".join(lines) + "\n"


def blanked(conllu, column, after=0):
    rows = [line.split("\t") for line in conllu.split("\n")]
    for row in rows[int(after * len(rows)) :]:
        row[column : column + 1] = ["_"] * (len(row) > 1)
    return "\n".join(map("\t".join, rows))


def trained(folder, conllu, options=ALL, **more):
    (folder / "train.conllu").write_text(conllu, encoding="utf-8")
    tagsprout.save_model(tagsprout.train(folder / "train.conllu", options, **more), folder / "m")
    return folder / "m"


def forms(model, text):
    return ["|".join(token.form for token in each) for each in tagsprout.load(model).tag(text)]


def tagged(model, name, text, **options):
    (path := model.with_name(name)).write_text(text, encoding="utf-8")
    tagsprout.tag_files(model, path, output := io.BytesIO(), TagOptions(**options))
    return output.getvalue().decode()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("model"), treebank())


TEXT = "zorbak quandalo no bamikaki; zorbaki quandar no si. bamikak zorbar zorbak-quandak."
SPLIT = [
    "zorbak|quandar|lo|en|o|bamikaki|;",
    "zorbaki|quandar|no|si|.",
    "bamikak|zorbar|zorbak|-|quandak|.",
]


def test_words_sentences_and_new_multiword_tokens_are_as_in_the_treebank(model):
    assert forms(model, TEXT) == SPLIT
    assert forms(model, "zorbak zorbar por fin.") == ["zorbak|zorbar|por fin|."]


def test_no_word_or_sentence_crosses_a_paragraph(model):
    assert forms(model, "zorbak zorbar por\n\nfin.") == ["zorbak|zorbar|por", "fin|."]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("gap", ["   ", "\t", "\u00a0", "\n", " \r\n  "])
def test_a_word_is_found_across_any_space_or_wrapped_line(model, gap, form):
    text = unicodedata.normalize(form, f"bamémak zorbar por{gap}fin.")
    assert forms(model, text) == [unicodedata.normalize(form, "bamémak|zorbar|por fin|.")]
    assert tagged(model, "gap.txt", text) == tagged(model, "gap.txt", "bamémak zorbar por fin.")


def test_a_word_that_a_line_breaks_is_rejoined(model):
    assert forms(model, "zorbak quan-\ndar no si.") == ["zorbak|quandar|no|si|."]
    chinese = "我们今天去北京大学看朋友。" * 4
    assert forms(model, textwrap.fill(chinese, 10)) == forms(model, chinese)


@pytest.fixture(scope="module")
def unmarked(tmp_path_factory):
    """A model of a treebank with no marks, whose sentences mostly start with `su`."""
    chance = random.Random(2)
    sentences = [
        [chance.choice(["su", "su", "su", "ta"]), *chance.choices([*STEMS, *["ta"] * 3], k=7)]
        for _ in range(300)
    ]
    conllu = "".join(
        f"# text = {' '.join(words)}\n"
        + "".join(f"{at}\t{word}\t_\tX" + "\t_" * 6 + "\n" for at, word in enumerate(words, 1))
        + "\n"
        for words in sentences
    )
    return trained(tmp_path_factory.mktemp("unmarked"), conllu, TrainOptions())


def test_wrapped_lines_end_no_sentence_even_without_full_stops(unmarked):
    sentences = [" ".join(["su", *STEMS[at : at + 7]]) for at in range(20)]
    found = forms(unmarked, textwrap.fill(" ".join(sentences), 60))
    assert found == [sentence.replace(" ", "|") for sentence in sentences]


def test_lines_as_short_as_sentences_are_not_cut_on_a_doubt(unmarked):
    lines = [" ".join(["su", *STEMS[: 1 + at % 4], "ta", *STEMS[: 1 + at % 5]]) for at in range(9)]
    assert len(forms(unmarked, " ".join(lines))) > len(lines)
    assert forms(unmarked, "\n".join(lines)) == [line.replace(" ", "|") for line in lines]


@pytest.mark.parametrize(("own", "other"), ["'’", "’'"])
@pytest.mark.parametrize("letters", [False, True])
def test_either_apostrophe_is_read_as_the_treebanks(tmp_path, own, other, letters):
    conllu = treebank().replace("si", f"s{own}i").replace("do", f"d{own}o")
    conllu = conllu.replace("aki", f"ak{own}") if letters else conllu
    tagger = tagsprout.load(trained(tmp_path, conllu))
    text = "zorbak' quandar no s'i. zorbak zorbar d'o bamikak." if letters else "zorbak d'o no s'i."
    usual, typed = (tagger.tag(text.replace("'", mark)) for mark in (own, other))
    assert [t[1:] for each in typed for t in each] == [t[1:] for each in usual for t in each]
    assert f"s{other}i" in [token.form for token in typed[0]]


@pytest.mark.parametrize("seed", range(5))
def test_any_text_keeps_its_characters_and_is_split_alike_however_composed(model, seed):
    parts = [*"-;. \n\t\u00a0\u200b\u00ad'5中ก😀", "por", " fin", "do", "no ", "bamémalo", "Éma"]
    text = "".join(random.Random(seed).choices(parts, k=1500)) + "-a" * 900
    output = tagged(model, "any.txt", text)
    assert output == tagged(model, "any.txt", unicodedata.normalize("NFD", text))
    back = read_string(output, format="conllu").documents[0]
    written = "".join(back.text[start:end] for start, end in back.written[0].tolist())
    unseen = dict.fromkeys(map(ord, " \n\t\u00a0\u200b\u00ad"))
    assert written.translate(unseen) == text.translate(unseen)


@pytest.mark.parametrize("text", ["", " \n", "a", "do", "."])
def test_the_shortest_texts(model, text):
    assert "".join(forms(model, text)) == {"do": "de|o"}.get(text, text.strip())


def test_tag_fills_every_column(model):
    rows = [line.split("\t") for line in tagged(model, "new.txt", TEXT).split("\n") if "\t" in line]
    assert [row[:6] for row in rows[:4]] == [
        ["1", "zorbak", "zorbak", "NOUN", "NS", "Number=Sing"],
        ["2-3", "quandalo", *"____"],
        ["2", "quandar", "quandar", "VERB", "V", "VerbForm=Inf"],
        ["3", "lo", "lo", "PRON", "P", "Case=Acc"],
    ]
    assert rows[9] == ["1", "zorbaki", "zorbak", "NOUN", "NP", "Number=Plur", *"____"]
    assert "\nzorbaki\tNOUN\tzorbak\t" in tagged(model, "new.txt", TEXT, to="vertical")
    assert '"feats": "Number=Plur"' in tagged(model, "new.txt", TEXT, to="jsonl")


def test_features_agree_with_whichever_tag_a_word_gets(model):
    output = tagged(model, "new.txt", TEXT, top=20)
    found, seen = (
        {tuple(line.split("\t")[3:6]) for line in text.split("\n") if "\t" in line}
        for text in (output, treebank())
    )
    assert len(found) > 8 and found <= seen


def test_conllu_gets_only_the_columns_that_were_asked_for(model, tmp_path):
    gold = treebank(20)
    bare = blanked(blanked(blanked(blanked(gold, 2), 3), 4), 5)
    assert tagged(model, "bare.conllu", bare) == gold
    plain = trained(tmp_path, treebank(), TrainOptions())
    assert tagged(plain, "bare.conllu", blanked(gold, 3).replace("Plur", "Dual")) == gold.replace(
        "Plur", "Dual"
    )
    assert tagsprout.load(plain).tag("zorbaki")[0][0].lemma is None


def test_the_library_spacy_and_evaluate_carry_the_columns(model):
    token = tagsprout.load(model).tag_words([["zorbaki", "quandar"]])[0][0]
    assert (token.lemma, token.feats, token.xpos) == ("zorbak", "Number=Plur", "NP")
    nlp = spacy.blank("xx")
    nlp.add_pipe("tagsprout", config={"model": str(model)})
    word = nlp("zorbaki quandar")[0]
    assert (word.lemma_, str(word.morph), word.tag_) == ("zorbak", "Number=Plur", "NP")
    assert word.pos_ == "NOUN"
    assert tagsprout.evaluate_tags(model.with_name("train.conllu"), model).aligned.lemma_f1 == 1


def test_settings_given_to_tag_outrank_learned_words(model):
    assert "\tzorbak-quandak\t" in tagged(model, "new.txt", TEXT, orthography=Orthography())


@pytest.mark.parametrize("lacking", ["text", "space_after"])
def test_either_the_text_or_space_after_is_enough(tmp_path, lacking):
    assert forms(trained(tmp_path, treebank(**{lacking: False}), TrainOptions()), TEXT) == SPLIT


def test_without_either_it_trains_and_says_what_it_could_not_learn(tmp_path, caplog):
    conllu = blanked(blanked(treebank(text=False, space_after=False), 4), 5, after=0.3)
    with caplog.at_level(logging.INFO, "tagsprout"):
        model = trained(tmp_path, blanked(conllu, 2, after=0.5))
    for said in ("splitting text into words and sentences is not learned", "anything in XPOS"):
        assert said in caplog.text
    assert "LEMMA is filled in for only" in caplog.text and "FEATS is filled in" in caplog.text
    (words,) = tagsprout.load(model).tag("zorbaki quandar do zorbak-quandak; bamikak")
    assert [word.form for word in words[2:5]] == ["de", "o", "zorbak-quandak"]
    assert words[0][4:] == ("zorbak", "Number=Plur", None)


def test_features_that_only_some_uses_were_given_are_learned_from_those(tmp_path, caplog):
    chance = random.Random(0)
    lines = [blanked(one, 5) if chance.random() < 0.6 else one for one in treebank().split("\n")]
    with caplog.at_level(logging.INFO, "tagsprout"):
        model = trained(tmp_path, "\n".join(lines))
    assert "FEATS is filled in for only" in caplog.text
    (words,) = tagsprout.load(model).tag("zorbaki quandar do zorbak.")
    features = ["Number=Plur", "VerbForm=Inf", "_", "Definite=Def", "Number=Sing", "_"]
    assert [word.feats for word in words] == features


def test_evaluate_says_that_other_formats_hide_multiword_tokens(model):
    for name, to, word in (("a.conllu", "conllu", "por fin"), ("a.pos", "slash", "por\n\nfin")):
        output = tagged(model, "a.txt", f"zorbak zorbar do bamikak. zorbak zorbar {word}.", to=to)
        model.with_name(name).write_text(output, encoding="utf-8")
    with pytest.raises(TagsproutError, match="Only CoNLL-U shows how a multiword token"):
        tagsprout.evaluate_tags(model.with_name("a.conllu"), model.with_name("a.pos"))


def test_a_joiner_that_ends_the_treebanks_words_is_kept(model, tmp_path):
    joined = trained(tmp_path, treebank().replace("aki", "ak\u200c"), TrainOptions())
    assert forms(joined, "zorbak\u200c quandar.") == ["zorbak\u200c|quandar|."]
    assert forms(model, "zorbak\u200c quandar.") == ["zorbak|quandar|."]


@pytest.mark.parametrize("sentences", [1, 2, 5])
def test_a_tiny_treebank_trains(tmp_path, sentences):
    assert forms(trained(tmp_path, treebank(sentences)), TEXT)[0].startswith("zorbak|")


def test_a_wrong_column_is_refused(tmp_path):
    assert TrainOptions(also="Lemma, feats").also == ("lemma", "feats")
    with pytest.raises(TagsproutError, match=r"(?s)no column 'head'.*lemma, feats, xpos"):
        TrainOptions(also=("head",))
    with pytest.raises(TagsproutError, match="already those of XPOS"):
        trained(tmp_path, treebank(3), reading=tagsprout.ReadOptions(column="xpos"))


def test_a_model_is_the_same_on_any_threads_and_after_saving(model, tmp_path):
    assert trained(tmp_path, treebank(), machines=Machines(1)).read_bytes() == model.read_bytes()
    fresh = tagsprout.train(tmp_path / "train.conllu", ALL)
    for copy in (tagsprout.load_model(model), pickle.loads(pickle.dumps(fresh))):
        assert Tagger(copy).tag(TEXT) == Tagger(fresh).tag(TEXT)


@pytest.mark.parametrize("name", ["multiwords", "splitter", "columns"])
def test_parts_that_would_send_a_kernel_out_of_bounds_are_refused(model, name):
    whole = tagsprout.load_model(model)
    kind, parts, refused = type(getattr(whole, name)), getattr(whole, name).to_parts(), 0
    for key, array in parts.arrays.items():
        extreme = np.nan if array.dtype.kind == "f" else np.iinfo(array.dtype).max
        for changed in (array[:-1], array[:0], array[::-1].copy(), np.full_like(array, extreme)):
            try:
                broken = Parts({**parts.arrays, key: changed}, parts.values)
                loaded = kind.from_parts(broken, whole.settings.orthography)
            except (ValueError, LookupError):
                refused += 1
            else:
                assert Tagger(replace(whole, **{name: loaded})).tag(TEXT)[0], key
    assert refused >= 2 * len(parts.arrays)


def test_induce_splits_raw_text_as_its_tokenised_input_is_split(tmp_path):
    (tmp_path / "words.conllu").write_text(treebank(), encoding="utf-8")
    (tmp_path / "raw.txt").write_text("bamikak quandalo do zorbak.", encoding="utf-8")
    project = tagsprout.induce([tmp_path / "words.conllu", tmp_path / "raw.txt"], tmp_path / "p")
    assert "\n2-3\tquandalo\t_" in (project.path / "tagged.conllu").read_text(encoding="utf-8")
    assert forms(project.path, "zorbak zorbalo do bamikak") == ["zorbak|zorbar|lo|de|o|bamikak"]
