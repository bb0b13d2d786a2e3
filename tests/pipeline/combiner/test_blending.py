from dataclasses import replace

import numpy as np
import pytest

from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.tagset import UPOS, Tag, Tagset
from tagsprout.evidence.hints import hints_of
from tagsprout.pipeline.combiner.blending import blend
from tagsprout.pipeline.combiner.signals import TextView, read_signals
from tagsprout.pipeline.induction import analyse
from training.treebanks import read_sentences


def hints(tags):
    return hints_of("the hints", np.asarray(tags), np.ones(len(tags)))


class Text:
    """Real text, in a language that the shipped weights were not trained on."""

    def __init__(self, path):
        corpus = Corpus.from_tagged(sentence.words() for sentence in read_sentences(path))
        corpus = corpus.select(np.arange(200))
        self.gold, self.analysis = corpus.tags_in(UPOS), analyse(corpus)
        self.words = self.analysis.folded.word_ids

    def blend(self, *weak_labels, answers=None):
        return blend(self.analysis, weak_labels, answers)

    def accuracy(self, blended):
        labels = blended.in_context(blended.beliefs, UPOS)
        return np.mean(labels.table.argmax(axis=1)[labels.rows] == self.gold)


@pytest.fixture(scope="module")
def text(shared):
    return Text(next((shared / "corpora/ud/French-Sequoia").glob("*test*")))


def test_good_hints_are_trusted_and_followed(text):
    blended = text.blend(hints(text.gold))
    assert text.accuracy(blended) > 0.9 > text.accuracy(text.blend()) + 0.05
    assert "a great deal" in blended.trust[0].describe()[0]


def test_a_words_other_uses_outvote_stray_errors(text):
    random = np.random.default_rng(0)
    noise = random.integers(len(UPOS), size=len(text.gold))
    noisy = np.where(random.random(len(noise)) < 0.3, noise, text.gold)
    assert text.accuracy(text.blend(hints(noisy))) > np.mean(noisy == text.gold) + 0.1


@pytest.mark.parametrize("kind", ["by token", "by word", "one tag", "renamed"])
def test_worthless_hints_change_nothing(text, kind):
    noise = np.random.default_rng(0).integers(len(UPOS), size=len(text.gold))
    tags = {
        "by token": noise,
        "by word": noise[text.words],
        "one tag": np.full_like(noise, UPOS.ids["NOUN"]),
        "renamed": (text.gold + 1) % len(UPOS),
    }[kind]
    blended = text.blend(hints(tags))
    assert blended.trust[0].changed == 0
    assert "hardly at all" in blended.trust[0].describe()[0]


def test_worthless_hints_do_not_spoil_good_ones(text):
    noise = hints(np.random.default_rng(0).integers(len(UPOS), size=len(text.gold)))
    alone = text.accuracy(text.blend(hints(text.gold)))
    assert text.accuracy(text.blend(hints(text.gold), noise)) == pytest.approx(alone, abs=0.003)


def test_the_more_trusted_of_two_leads_in_either_order(text):
    careless = np.where(text.words % 3 == 0, UPOS.ids["NOUN"], text.gold)
    good, fair = hints(text.gold), hints(careless)
    assert np.allclose(text.blend(good, fair).beliefs, text.blend(fair, good).beliefs, atol=1e-6)
    assert text.accuracy(text.blend(good, fair)) > text.accuracy(text.blend(good)) - 0.02


def test_each_word_has_its_own_trust(text):
    the, of = text.analysis.folded.vocabulary.find(["la", "de"])
    tags = np.where(text.words == the, UPOS.ids["NUM"], text.gold)
    unhinted = text.words[-1]
    trust = text.blend(hints(np.where(text.words == unhinted, -1, tags))).trust[0]
    assert trust.words[the] < trust.words[of]
    assert np.isnan(trust.words[unhinted])


def test_hints_on_part_of_the_text_help_the_rest(text):
    half = len(text.gold) // 2
    blended = text.blend(hints(np.where(np.arange(len(text.gold)) < half, text.gold, -1)))
    before, after = (
        b.argmax(axis=1)[text.words] == text.gold for b in (text.analysis.beliefs, blended.beliefs)
    )
    assert blended.trust[0].coverage == pytest.approx(0.5, abs=0.001)
    assert after[half:].mean() > before[half:].mean() + 0.05


def test_answers_raise_or_lower_the_trust(text):
    weak_labels, answered = hints(text.gold), text.analysis.folded.counts[text.words] > 10

    def trust(tags):
        rows = np.where(answered, tags, -1)
        return text.blend(weak_labels, answers=Labels(UPOS, np.eye(len(UPOS)), rows)).trust[0]

    borne_out, contradicted = trust(text.gold), trust((text.gold + 1) % len(UPOS))
    assert contradicted.text + 0.2 < text.blend(weak_labels).trust[0].text <= borne_out.text
    assert f"your tags for {borne_out.answers} of the words" in borne_out.describe()[1]


def test_a_users_own_tags_follow_the_opinion_of_each_use(text):
    own = Tagset((Tag("art", upos="DET"), Tag("pro", upos="PRON"), Tag("ideophone")))
    blended = text.blend(hints(text.gold))
    labels = blended.in_context(np.full((len(blended.beliefs), 3), 1 / 3), own)
    uses = text.words == text.analysis.folded.vocabulary.ids["le"]
    as_pronoun = labels.table[labels.rows, 1]
    pronouns = text.gold == UPOS.ids["PRON"]
    assert as_pronoun[uses & pronouns].min() > as_pronoun[uses & ~pronouns].max()


def test_consistency_is_agreement_between_uses_beyond_chance():
    analysis = analyse(Corpus.from_words([["a"] * 4 + ["b"] * 4]))
    signals = read_signals(TextView.of(analysis), hints([0, 0, 0, 1, 1, 1, 1, 1]))
    agreement, chance = (3 / 6 + 6 / 6) / 2, (3 / 8) ** 2 + (5 / 8) ** 2
    assert signals.consistency == pytest.approx((agreement - chance) / (1 - chance), abs=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("words", [["mi"], [".", "!"], ["mi", "ka", "su"]])
def test_a_tiny_text_gets_finite_beliefs(words):
    analysis = analyse(Corpus.from_words([words]))
    weak_labels = replace(hints([7] * len(words)), kind="encoder")
    blended = blend(analysis, [weak_labels])
    assert np.allclose(blended.beliefs.sum(axis=1), 1)
    assert 0 <= blended.trust[0].text <= 1


def test_only_labels_that_are_mostly_right_settle_a_word(text):
    noise = np.random.default_rng(0).integers(len(UPOS), size=len(text.gold))
    assert text.blend(hints(text.gold)).settled.min() > 0.9
    assert not text.blend(hints(noise)).settled.any()
    assert not text.blend().settled.any()


def test_a_text_of_very_few_different_words_keeps_its_punctuation():
    analysis = analyse(Corpus.from_words([["mi", "."]] * 60))
    assert UPOS.names[blend(analysis, []).beliefs[1].argmax()] == "PUNCT"


def test_hints_on_different_halves_of_the_text_add_up(text):
    first = np.arange(len(text.gold)) < len(text.gold) // 2
    halves = [hints(np.where(part, text.gold, -1)) for part in (first, ~first)]
    assert text.accuracy(text.blend(*halves)) > max(text.accuracy(text.blend(h)) for h in halves)
