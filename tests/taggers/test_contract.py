"""What every method must do."""

import json
import pickle
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Source
from tagsprout.core.lexicon import Entry, Lexicon
from tagsprout.core.parallel import ordered_map
from tagsprout.core.settings import Orthography, Settings
from tagsprout.core.tagset import UNTAGGED, Tag, Tagset
from tagsprout.project.train import TrainOptions, train_tagger
from tagsprout.taggers import METHODS
from tagsprout.taggers import model as model_module
from tagsprout.taggers.crf import memo
from tagsprout.taggers.model import FORMAT_VERSION, Model, load_model, save_model
from tagsprout.taggers.tagger import Parts

SAVED = Path(__file__).parent / "saved"


def language(seed, sentences):
    """Nouns end in -a and verbs in -ti, and `lo` is either. Each seed has stems of its own."""
    random = np.random.default_rng(seed)
    stems = ["".join(letters) for letters in random.choice(list("bdeghkmnoru"), (60, 4))]

    def word(ending, tag):
        return "lo" if random.random() < 0.15 else random.choice(stems) + ending, tag

    def phrase():
        return [("ya", "DET"), *[("big", "ADJ")] * random.integers(2), word("a", "NOUN")]

    return Corpus.from_tagged(
        [*phrase(), word("ti", "VERB"), *phrase() * random.integers(2), (".", "PUNCT")]
        for _ in range(sentences)
    )


TRAIN, TEST = language(0, 150), language(1, 40)


def words(*sentences):
    return Corpus.from_words(sentence.split() for sentence in sentences)


def names(model, corpus):
    return [model.tagset.names[tag] for tag in model.tag(corpus).tags]


@pytest.fixture(scope="module", params=METHODS)
def model(request):
    return Model(train_tagger(TRAIN, TrainOptions(request.param), threads=1))


@pytest.mark.parametrize("method", METHODS)
def test_a_sentence_in_capitals_is_learned_and_tagged_as_in_lower_case(method):
    sentences = [[("ya", "DET"), ("rona", "NOUN")], [("lo", "NOUN"), ("deti", "VERB")]] * 5
    capitals = [[(word.upper(), tag) for word, tag in sentence] for sentence in sentences]
    plain, loud = (
        train_tagger(Corpus.from_tagged(text), TrainOptions(method), threads=1)
        for text in (sentences, capitals)
    )
    expected = plain.probabilities(words("ya rona deti"))
    assert np.array_equal(plain.probabilities(words("YA RONA DETI")), expected)
    assert np.allclose(loud.probabilities(words("ya rona deti")), expected, atol=0.01)


def test_it_tags_new_words_in_context(model):
    right = np.mean(model.tag(TEST).tags == TEST.tags)
    assert right > (0.7 if model.tagger.method == "baseline" else 0.98)


def test_the_confidence_is_the_tags_share_of_a_distribution(model):
    tagging, probabilities = model.tag(TEST, details=True), model.probabilities(TEST)
    assert tagging.tags.tolist() == model.tag(TEST).tags.tolist()
    assert (tagging.tags.dtype, probabilities.dtype) == (np.int16, np.float32)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-3)
    np.testing.assert_allclose(
        tagging.confidence, probabilities[range(len(TEST)), tagging.tags], atol=1e-5
    )
    assert set(tagging.sources) == {Source.MODEL}


def test_the_ranking_starts_with_the_best_tags_and_has_no_repeats(model):
    ranking = model.top(TEST, 4)
    assert ranking.tags[0].tolist() == model.tag(TEST).tags.tolist()
    assert (np.diff(ranking.probabilities, axis=0) <= 1e-9).all()
    assert (ranking.probabilities.sum(axis=0) <= 1.001).all()
    assert ranking.probabilities[1].any()
    for start, end in pairwise(TEST.offsets):
        found = [tuple(tags) for tags in ranking.tags[:, start:end] if tags[0] != UNTAGGED]
        assert len(set(found)) == len(found)


def test_a_sentence_gets_the_same_tags_in_any_company(model, monkeypatch):
    text = Corpus.join([TEST, words("Lo BIG Ya", "« Ya LO 3/4", "YA LO")])
    listed = replace(model, lexicon=Lexicon.of([("lo", ["VERB", "ADJ"])]))
    whole = listed.tag(text, details=True)
    monkeypatch.setattr(model_module, "_BLOCK_CELLS", 16)  # A block for each sentence.
    apart = listed.tag(text, details=True, threads=2)
    assert apart.tags.tolist() == whole.tags.tolist()
    assert apart.confidence.tolist() == whole.confidence.tolist()


@pytest.mark.parametrize("most_bytes", [1, 6000, 1 << 20])
def test_a_crf_answers_alike_whatever_it_remembers(most_bytes, monkeypatch):
    """With room for no word, for a few sentences' words, and for all."""
    trained = train_tagger(TRAIN, threads=1)
    text = Corpus.join([TEST, words("Lo BIG Ya", "« Ya LO 3/4", "YA LO", "ya Lo", "Lo Lo")])
    whole = trained.probabilities(text)
    monkeypatch.setattr(memo, "_MOST_BYTES", most_bytes)
    tagger, sentences = replace(trained), [Corpus.from_words([s]) for s in text.sentences()]
    assert np.array_equal(np.vstack(list(ordered_map(tagger.probabilities, sentences, 3))), whole)
    assert np.array_equal(pickle.loads(pickle.dumps(tagger)).probabilities(text), whole)


def test_the_lexicon_is_never_overruled(model):
    entries = [("big", ["PUNCT"]), ("lo", ["ADJ", "VERB"]), ("zuma", ["DET"])]
    listed = replace(model, lexicon=Lexicon.of(entries))
    text = words("Zuma big lo zuma .")
    assert names(listed, text) in (["DET", "PUNCT", tag, "DET", "PUNCT"] for tag in ("ADJ", "VERB"))
    tagging = listed.tag(text, details=True)
    assert tagging.sources.tolist() == [Source.LEXICON] * 4 + [Source.MODEL]
    assert tagging.confidence[1] == pytest.approx(1, abs=1e-3)
    assert listed.probabilities(text)[2, model.tagset.ids["NOUN"]] == 0
    assert set(listed.top(text, 5).tags[:, 1]) <= {model.tagset.ids["PUNCT"], UNTAGGED}


@pytest.mark.parametrize("model", ["crf", "hmm", "baseline"], indirect=True)
@pytest.mark.parametrize("tags", [("NOUN", "VERB"), ("VERB", "NOUN")])
def test_the_lexicons_weights_count_for_a_word_that_training_lacked(model, tags):
    listed = replace(model, lexicon=Lexicon({"zzz": Entry(tags, (1000, 1))}))
    assert names(listed, words("zzz")) == [tags[0]]


def test_no_text_and_odd_words(model):
    nothing = Corpus.from_words([])
    assert len(model.tag(nothing, details=True).confidence) == 0
    assert model.probabilities(nothing).shape == (0, 5)
    assert model.top(nothing, 2).tags.shape == (2, 0)
    odd = Corpus.from_words([["x" * 5000, "ba na", "\0", "😀", "İ", "ẹ̀", "_", ""]])
    assert np.isfinite(model.tag(odd, details=True).confidence).all()


def test_a_sentence_of_100_000_words(model):
    text = Corpus.from_words([["ya", "big", "zzza", "zzzti"] * 25_000])
    tagging = model.tag(text, details=True)
    assert (tagging.tags[::4] == model.tagset.ids["DET"]).all()
    assert tagging.confidence[::4].min() > 0.5


@pytest.mark.parametrize("method", METHODS)
def test_the_bytes_do_not_depend_on_the_threads(method, tmp_path):
    partly = TRAIN.with_tags(TRAIN.tagset, np.where(np.arange(len(TRAIN)) % 3, TRAIN.tags, -1))
    for threads in (1, 3):
        tagger = train_tagger(partly, TrainOptions(method), raw=TEST, threads=threads)
        save_model(Model(tagger), tmp_path / str(threads))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


def test_saving_loses_nothing(model, tmp_path):
    settings = Settings(Orthography("'", clitics=("=ka",)), Tagset((Tag("N", "Noun", "NOUN"),)))
    lexicon = Lexicon({"ba na": Entry(("VERB", "NOUN"), (0.7, 0.3)), "nan": Entry(("DET",))})
    full = replace(model, settings=settings, lexicon=lexicon)
    save_model(full, tmp_path / "model")
    for copy in (load_model(tmp_path / "model"), pickle.loads(pickle.dumps(full))):
        assert (copy.settings, copy.lexicon, copy.tagset) == (settings, lexicon, model.tagset)
        assert copy.probabilities(TEST).tolist() == model.probabilities(TEST).tolist()


@pytest.mark.parametrize("method", METHODS)
def test_a_model_saved_in_the_first_format_still_tags_the_same(method):
    model = load_model(SAVED / f"{method}.sprout")
    expected = json.loads((SAVED / "expected.json").read_text(encoding="utf-8"))
    text = words(expected["text"])
    assert names(model, text) == expected[method]["tags"]
    confidence = model.tag(text, details=True).confidence
    # A confidence of 1 is now kept for a person's tag, so a choice among their tags has less.
    entries = map(model.lexicon.entries.get, text.words(0, len(text)))
    most = [0.99 if entry and len(entry.tags) > 1 else 1 for entry in entries]
    np.testing.assert_allclose(
        confidence, np.minimum(expected[method]["confidence"], most), atol=1e-3
    )


def test_a_damaged_file_gets_a_message(model, tmp_path):
    path = tmp_path / "model"
    save_model(model, path)
    data = path.read_bytes()
    flipped = [
        data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :]
        for at in range(0, len(data), len(data) // 50)
    ]
    foreign = safetensors.numpy.save({"weights": np.zeros(3)})
    for damaged in [b"", b"mi ka su\n" * 9, data[:-1], data[: len(data) // 2], foreign, *flipped]:
        path.write_bytes(damaged)
        with pytest.raises(TagsproutError, match="not a model, or it is damaged"):
            load_model(path)


def test_parts_that_would_send_a_kernel_out_of_bounds_are_refused(model):
    tagger, parts = model.tagger, model.tagger.to_parts()
    refused = 0
    for name, array in parts.arrays.items():
        extreme = (
            np.nan
            if array.dtype.kind == "f"
            else np.iinfo(array.dtype).max
            if array.dtype != bool
            else 1
        )
        changes = [array[:-1], array[:0], array[None], array[::-1].copy(), np.zeros_like(array)]
        for changed in [*changes, np.full_like(array, extreme), array.astype(np.complex64)]:
            try:
                broken = Parts({**parts.arrays, name: changed}, parts.values)
                loaded = type(tagger).from_parts(broken, tagger.tagset, Orthography())
            except ValueError:
                refused += 1
            else:
                assert set(loaded.tag(TEST, confidence=True).tags) <= set(range(5)), name
    assert refused >= 2 * len(parts.arrays)


def test_a_newer_format_and_a_missing_file_get_their_own_messages(tmp_path):
    header = {"tagsprout": json.dumps({"version": FORMAT_VERSION + 1})}
    (tmp_path / "newer").write_bytes(safetensors.numpy.save({}, header))
    with pytest.raises(TagsproutError, match="newer Tagsprout"):
        load_model(tmp_path / "newer")
    with pytest.raises(TagsproutError, match="no model file"):
        load_model(tmp_path / "missing")


def test_a_tagger_says_which_words_it_was_trained_on(model):
    assert model.tagger.knows(["ya", "yah", "big", "bigger"]).tolist() == [True, False] * 2
