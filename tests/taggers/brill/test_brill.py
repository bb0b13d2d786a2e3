"""Brill's learners and the indexed tagger, each against a naive version."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.lexicon import Entry, Lexicon
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import Tagset
from tagsprout.taggers.brill import train_brill
from tagsprout.taggers.brill.learning import SupervisedLearner
from tagsprout.taggers.brill.rules import (
    LEAST_SHARE,
    TEMPLATES,
    Grade,
    Question,
    Transformation,
    Trigger,
)
from tagsprout.taggers.brill.start import WordTags
from tagsprout.taggers.brill.unsupervised import QUESTIONS, UnsupervisedLearner
from tagsprout.taggers.brill.wording import describe, parse_rules
from tagsprout.taggers.guessers import Examples
from tagsprout.taggers.guessers.cues import Cue

PLAIN = Orthography()
TAGS = Tagset.of("ABC")
ENTRIES = {
    "ka": Entry(("A",)),
    "mika": Entry(("B",)),
    "u": Entry(("C",)),
    "su": Entry(("A", "B"), (0.6, 0.4)),
    "Tesu": Entry(("B", "C"), (0.85, 0.15)),
    "lo": Entry(("C", "A", "B"), (0.5, 0.3, 0.2)),
    "ne": Entry(("A", "C"), (0.96, 0.04)),
}
LEXICON = Lexicon(ENTRIES)


def share(word, tag):
    entry = ENTRIES[word]
    return dict(zip(entry.tags, entry.weights or [1], strict=True)).get(tag, 0)


def random_corpus(seed, sentences=25):
    random = np.random.default_rng(seed)
    words = [random.choice(list(ENTRIES), random.integers(1, 8)).tolist() for _ in range(sentences)]
    tags = [[(w, random.choice([*ENTRIES[w].tags * 4, "A", None])) for w in s] for s in words]
    corpus = Corpus.from_tagged(tags)
    return corpus.with_tags(TAGS, corpus.tags_in(TAGS))


def stage_zero(corpus, lexicon=LEXICON):
    return WordTags.listed(Examples.from_lexicon(lexicon, corpus.tagset, PLAIN), 0).start(corpus)


class Naive:
    """A text in which each token has a set of tags, and every rule takes a whole pass."""

    def __init__(self, corpus, narrowing=False):
        self.words = corpus.words(0, len(corpus))
        self.sentence = corpus.sentence_of(np.arange(len(corpus))).tolist()
        self.tags = [{t for t in "ABC" if share(word, t) >= 0.1} for word in self.words]
        if not narrowing:
            self.settle()

    def settle(self):
        pairs = zip(self.tags, self.words, strict=True)
        self.tags = [tags if len(tags) == 1 else {ENTRIES[word].tags[0]} for tags, word in pairs]

    def answers(self, question, token):
        found = set()
        for near in (token + offset for offset in question.offsets):
            if not (0 <= near < len(self.words) and self.sentence[near] == self.sentence[token]):
                found |= set() if question.cue else {None}
            elif question.cue is None:
                found |= self.tags[near] if len(self.tags[near]) == 1 else set()
            elif question.cue.kind == "shape":
                found.add("capitalised" if self.words[near].istitle() else "plain letters")
            elif len(self.words[near]) >= question.cue.size:
                found.add(self.words[near].lower()[-question.cue.size :])
        return found

    def apply(self, rule):
        matches = [
            token
            for token, word in enumerate(self.words)
            if (not rule.old or self.tags[token] == set(rule.old))
            and share(word, rule.new) >= LEAST_SHARE.get(rule.grade, 0)
            and all(value in self.answers(question, token) for question, value in rule.conditions)
        ]
        for token in matches:
            self.tags[token] = {rule.new}

    def gains(self, gold):
        gains = Counter()
        for token, new, grade in product(range(len(gold)), "ABC", LEAST_SHARE):
            (old,) = self.tags[token]
            vote = (gold[token] == new) - (gold[token] == old)
            if vote and share(self.words[token], new) >= LEAST_SHARE[grade]:
                for template in TEMPLATES:
                    for values in product(*(self.answers(q, token) for q in template)):
                        conditions = tuple(zip(template, values, strict=True))
                        gains[old, new, conditions, grade] += vote
        return gains

    def narrowing_scores(self):
        frequency, counts, cases = Counter("ABC"), Counter(), set()
        for token, tags in enumerate(self.tags):
            contexts = [(q, value) for q in QUESTIONS for value in self.answers(q, token)]
            if len(tags) == 1:
                frequency.update(tags)
                counts.update(product(tags, contexts))
            else:
                cases.update(product([tuple(sorted(tags))], contexts))
        return {
            Transformation(x, y, (c,)): counts[y, c]
            - max(frequency[y] / frequency[z] * counts[z, c] for z in x if z != y)
            for x, c in cases
            for y in x
        }

    def ids(self):
        return [TAGS.ids[min(tags)] if len(tags) == 1 else -1 for tags in self.tags]


@pytest.mark.parametrize("seed", range(3))
def test_each_learned_rule_is_the_best_that_a_full_recount_finds(seed, monkeypatch):
    monkeypatch.setattr("tagsprout.taggers.brill.learning.BATCH", 100)
    corpus = random_corpus(seed)
    gold = [[*"ABC", None][tag] for tag in corpus.tags]
    start, naive = stage_zero(corpus), Naive(corpus)
    learner = SupervisedLearner(start, start.tags, corpus.tags, TAGS, TEMPLATES)
    count = 0
    for rule in learner.rules(min_gain=1):
        gains = naive.gains(gold)
        assert gains[*rule.old, rule.new, rule.conditions, rule.grade] == max(gains.values()) > 0
        naive.apply(rule)
        assert learner.tags.tolist() == naive.ids()
        count += 1
    assert count > 5
    assert max(naive.gains(gold).values()) <= 0


@pytest.mark.parametrize("seed", range(4))
def test_each_narrowing_rule_is_the_best_that_a_full_recount_finds(seed):
    corpus = random_corpus(seed)
    narrower, naive = UnsupervisedLearner(stage_zero(corpus), TAGS), Naive(corpus, narrowing=True)
    count = 0
    for rule in narrower.rules():
        scores = naive.narrowing_scores()
        assert scores[rule] == pytest.approx(max(scores.values()))
        naive.apply(rule)
        assert narrower.tags.tolist() == naive.ids()
        count += 1
    assert count > 5
    assert max(naive.narrowing_scores().values(), default=0) < 1e-9


spans = st.sampled_from([(0, 0), (-1, -1), (1, 1), (-2, -2), (4, 4), (-3, -1), (1, 2)])
values = st.sampled_from(
    [(None, tag) for tag in [*"ABCABC", None]]
    + [(Cue("word"), "su"), (Cue("word"), "tesu"), (Cue("suffix", 2), "ka")]
    + [(Cue("shape"), "capitalised")]
)
contexts = st.lists(
    st.builds(lambda span, asked: Trigger(Question(asked[0], *span), asked[1]), spans, values),
    max_size=2,
).map(tuple)
changes = st.builds(
    Transformation,
    st.sampled_from([("A",), ("B",), ("C",), ()]),
    st.sampled_from("ABC"),
    contexts,
    st.sampled_from([Grade.ANY, *LEAST_SHARE]),
)
narrowings = st.builds(
    lambda old, conditions: Transformation(tuple(old), old[0], conditions),
    st.sampled_from(["AB", "BA", "BC", "CB", "ABC", "BCA"]),
    contexts,
)


@settings(max_examples=150)
@given(st.lists(narrowings, max_size=5), st.lists(changes, max_size=12), st.integers(0, 9))
def test_indexed_tagging_equals_a_pass_for_each_rule(narrowing, changing, seed):
    corpus = random_corpus(seed)
    rules = parse_rules(map(describe, narrowing + changing), TAGS)
    assert list(rules) == narrowing + changing
    raw = corpus.with_tags(TAGS, np.full(len(corpus), -1))
    tagger = train_brill(raw, orthography=PLAIN, lexicon=LEXICON, rules=rules)
    naive = Naive(corpus, narrowing=True)
    for rule in narrowing:
        naive.apply(rule)
    naive.settle()
    for rule in changing:
        naive.apply(rule)
    assert tagger.tag(corpus).tags.tolist() == naive.ids()
    assert tagger.probabilities(corpus).argmax(axis=1).tolist() == naive.ids()


def test_british_left_waffles_on_falklands():
    """The example run in Jansche's lecture, from its stage 0."""
    words = ["British", "Left", "Waffles", "on", "Falklands"]
    gold = ["JJ", "NN", "VBZ", "IN", "NPS"]
    tags = [["JJ"], ["VBD", "NN"], ["NNS", "VBZ"], ["IN"], ["NPS"]]
    tagset = Tagset.of(sorted({tag for listed in tags for tag in listed}))
    corpus = Corpus.from_tagged([list(zip(words, gold, strict=True))])
    corpus = corpus.with_tags(tagset, corpus.tags_in(tagset))
    start = stage_zero(corpus, Lexicon.of(zip(words, tags, strict=True)))
    learner = SupervisedLearner(start, start.tags, corpus.tags, tagset, TEMPLATES)

    def stage():
        return " ".join(tagset.names[tag] for tag in learner.tags)

    assert stage() == "JJ VBD NNS IN NPS"
    assert [(describe(rule).partition("  #")[0], stage()) for rule in learner.rules(1)] == [
        (
            "change VBD to NN if the word can be NN and the previous tag is JJ",
            "JJ NN NNS IN NPS",
        ),
        (
            "change NNS to VBZ if the word can be VBZ and the previous tag is NN",
            "JJ NN VBZ IN NPS",
        ),
    ]


def test_a_rule_never_overrules_a_persons_tags():
    corpus = Corpus.from_tagged([[("ka", "A"), ("ka", "A"), ("mi", "B"), ("u", "C")]])
    rules = parse_rules(["change any tag to B"], TAGS)
    tagger = train_brill(corpus, orthography=PLAIN, rules=rules)
    allowed = Labels(TAGS, np.array([[0, 0, 1]], np.float32), np.array([0, -1, -1, -1], np.int32))
    assert tagger.tag(corpus, allowed).tags.tolist() == [2, 1, 1, 1]


def toy_english(sample=()):
    lexicon = Lexicon.of(
        [("the", "D"), ("we", "P"), ("cat", "N"), ("eat", "V"), ("fish", "NV"), ("run", "NV")]
    )
    text = ["we eat the cat", "we fish", "the fish eat", "we run", "we eat the run"] * 3
    raw = Corpus.from_words(line.split() for line in text)
    corpus = Corpus.join([raw, Corpus.from_tagged(sample)])
    tagset = Tagset.of("DNPV")
    corpus = corpus.with_tags(tagset, corpus.tags_in(tagset))
    tagger = train_brill(corpus, orthography=PLAIN, lexicon=lexicon)
    return lambda line: "".join(
        tagset.names[tag] for tag in tagger.tag(Corpus.from_words([line.split()])).tags
    )


def test_a_lexicon_and_raw_text_are_enough():
    assert toy_english()("we fish the run") == "PVDN"


def test_a_small_tagged_sample_corrects_the_unsupervised_rules():
    sample = [[("we", "P"), ("fish", "N"), ("run", "V")]] * 3
    assert toy_english()("we fish run").startswith("PV")
    assert toy_english(sample)("we fish run") == "PNV"


def test_the_rule_limit_keeps_the_first_rules():
    corpus = random_corpus(0, sentences=30)
    every = train_brill(corpus, orthography=PLAIN).rules
    assert len(every) > 2
    assert train_brill(corpus, orthography=PLAIN, max_rules=2).rules == every[:2]


def test_a_rules_words_match_in_any_case_as_the_language_folds_it():
    corpus = Corpus.from_tagged([[("ışık", "A"), ("Işık", "A"), ("işik", "A"), ("u", "B")]])
    rules = parse_rules(['change A to B if the word is "IŞIK"'], TAGS)
    tagger = train_brill(corpus, orthography=Orthography(case_folding="turkic"), rules=rules)
    assert tagger.tag(corpus).tags.tolist() == [1, 1, 0, 1]
