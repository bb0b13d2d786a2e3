"""Floors on real treebanks, one or two points under what the taggers reach.

They notice a worse tagger, and are not results: the shipped models may have seen these families.
"""

from functools import cache

import pytest

import tagsprout
from tagsprout.commands.simulate import Trial
from tagsprout.pipeline.induction import analyse
from tagsprout.project.reading import read_corpus
from training.treebanks import find_treebanks


@pytest.fixture(scope="module")
def treebank(shared):
    folders = (shared / "corpora" / folder for folder in ("ud", "field"))
    return {one.name: one for folder in folders for one in find_treebanks(folder)}.get


@pytest.fixture(scope="module")
def words_alone(treebank, tmp_path_factory):
    """A treebank's test set as word/TAG, so without its translations and glosses."""

    @cache
    def write(name):
        path = tmp_path_factory.mktemp("gold") / "gold.pos"
        sentences = (sentence.words() for sentence in treebank(name).sentences("test"))
        lines = (" ".join(f"{'_'.join(w.split())}/{t or '_'}" for w, t in s) for s in sentences)
        path.write_text("\n".join(lines), encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize(
    ("name", "floor"), [("French-Sequoia", 0.825), ("Breton-KEB", 0.72), ("Malayalam-UFAL", 0.595)]
)
def test_no_labels(words_alone, tmp_path, name, floor):
    tagsprout.induce(words_alone(name), tmp_path / "p", ignore_tags=True)
    assert tagsprout.evaluate_tags(words_alone(name), tmp_path / "p").tags.accuracy > floor


@pytest.mark.parametrize(("left_out", "floor"), [("glosses", 0.745), ("translations", 0.83)])
def test_translations_or_glosses(treebank, tmp_path, left_out, floor):
    """With neither, this corpus scores under 0.6."""
    (gold,) = treebank("Pashto-Sikaram").files("test")
    tagsprout.induce(gold, tmp_path / "p", ignore_tags=True, **{left_out: False})
    assert tagsprout.evaluate_tags(gold, tmp_path / "p/tagged.conllu").tags.accuracy > floor


@pytest.mark.parametrize(
    ("name", "floor"), [("French-Sequoia", 0.915), ("Breton-KEB", 0.87), ("Malayalam-UFAL", 0.755)]
)
def test_200_simulated_answers(words_alone, name, floor):
    plan = tagsprout.Plan(counts=(200,), strategies=("gain",))
    assert tagsprout.simulate(words_alone(name), plan).curves["gain"][200] > floor


@pytest.mark.parametrize(
    ("name", "method", "floor"),
    [
        ("Manx-Cadhan", "crf", 0.955),
        ("Manx-Cadhan", "hmm", 0.945),
        ("Manx-Cadhan", "brill", 0.94),
        ("Erzya-JR", "crf", 0.885),
        ("Erzya-JR", "hmm", 0.875),
        ("Erzya-JR", "brill", 0.875),
    ],
)
def test_supervised(treebank, tmp_path, name, method, floor):
    model = tagsprout.train(treebank(name).files("train"), tagsprout.TrainOptions(method))
    tagsprout.save_model(model, tmp_path / "m.sprout")
    (test,) = treebank(name).files("test")
    assert tagsprout.evaluate_tags(test, tmp_path / "m.sprout").tags.accuracy > floor


@pytest.mark.parametrize(
    ("name", "floors"),
    [
        ("Coptic-Scriptorium", {"words": 0.935, "tags": 0.905, "feats": 0.91, "lemma": 0.91}),
        ("Vietnamese-VTB", {"words": 0.90, "sentences": 0.97, "tags": 0.805, "lemma": 0.89}),
    ],
)
def test_supervised_from_raw_text(treebank, tmp_path, name, floors):
    model, text, output = (tmp_path / file for file in ("m.sprout", "raw.txt", "out.conllu"))
    options = tagsprout.TrainOptions(also=("lemma", "feats"))
    tagsprout.save_model(tagsprout.train(treebank(name).files("train"), options), model)
    text.write_text(" ".join(one.text for one in treebank(name).sentences("test")), "utf-8")
    tagsprout.tag_files(model, text, output)
    found = tagsprout.evaluate_tags(*treebank(name).files("test"), output).to_json()
    assert all(found[f"{measure}_f1"] > floor for measure, floor in floors.items()), found


@pytest.mark.parametrize(("name", "gain"), [("Bambara-CRB", 0.03), ("Kiche-IU", 0.01)])
def test_a_words_listed_tags_beat_its_main_tag(words_alone, name, gain):
    gold = read_corpus([words_alone(name)]).corpus
    analysis = analyse(gold)
    trials = (Trial(analysis, gold, tagsprout.Plan(kind=kind)) for kind in ("main", "all", "every"))
    main, usual, every = (trial.score(trial.answer(trial.histogram)) for trial in trials)
    assert usual > main + gain
    assert every > main
