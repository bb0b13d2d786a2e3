"""Weak labels of every kind and quality about a text, for the combiner to learn from."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from unittest import mock

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.tagset import UPOS
from tagsprout.core.vocabulary import word_key
from tagsprout.evidence import glosses
from tagsprout.evidence.base import Kind, WeakLabels
from tagsprout.evidence.dictionary import apply_dictionary
from tagsprout.evidence.encoder.classifier import load_classifier
from tagsprout.evidence.encoder.loading import DEFAULT_ENCODER
from tagsprout.evidence.encoder.vectors import standardise
from tagsprout.evidence.hints import hints_of
from tagsprout.evidence.metalanguages import shipped
from tagsprout.evidence.parallel.matching import Pair, pairs_of
from tagsprout.evidence.parallel.projection import project
from tagsprout.evidence.translations import bitext_of, pool
from tagsprout.formats.wordlists.dictionary import Dictionary, Headword
from tagsprout.taggers.crf_training import CrfOptions, train_crf
from tagsprout.taggers.tagger import BaseTagger
from training.combiner_texts import Opening
from training.encoder import cache_folder, fold_classifier, opening, vectors_of
from training.treebanks import TRANSLATIONS, Sentence, Treebank, annotations_of

STRANGERS = 2  # Unrelated taggers, which are the hardest to see through.
PARTIAL = 0.2  # The share of hints that cover only some sentences.
FEWEST_PAIRS = 15

Random = np.random.Generator
# Weak labels, each with the treebank that they draw on.
Trials = Iterator[tuple[Treebank, WeakLabels]]


def translation_trials(text: Opening, others: Sequence[Treebank], random: Random) -> Trials:
    """Each language, all at once, a part of one, and one that has lost its order halfway."""
    pairs = pairs_of([(text.gold, annotations_of(text.sentences, TRANSLATIONS))])
    groups = [
        [p for p in pairs if p.label == c and any(map(str.isalnum, p.text))] for c in TRANSLATIONS
    ]
    groups = sorted((g for g in groups if len(g) >= FEWEST_PAIRS), key=len, reverse=True)

    def projected(group: Sequence[Pair]):
        return project(text.analysis, bitext_of(shipped(group[0].label), group))

    projections = [projected(group) for group in groups]
    chosen = [[each] for each in projections] + [projections] * (len(projections) > 1)
    if groups and len(main := groups[0]) >= 4 * FEWEST_PAIRS:
        chosen.append([projected(main[: int(len(main) * random.uniform(0.25, 0.6))])])
        if random.random() < 0.4:
            cut = int(len(main) * random.uniform(0.1, 0.6))
            texts = [pair.text for pair in (*main[:cut], *main[cut:][::-1])]
            slipped = [pair._replace(text=said) for pair, said in zip(main, texts, strict=True)]
            chosen.append([projected(slipped)])
    for each in chosen:
        yield text.treebank, pool(each)


def gloss_trials(text: Opening, others: Sequence[Treebank], random: Random) -> Trials:
    """All of them, those of a part, and those in a language that we do not know."""
    count = len(text.sentences)

    def weak_labels(sentences: int) -> WeakLabels:
        found = annotations_of(text.sentences, glossed=sentences).glosses
        return glosses.gloss_evidence(text.analysis.folded, [found]).weak_labels

    if len(annotations_of(text.sentences, glossed=count).glosses) < len(text.gold) / 2:
        return
    for share in (1, 1, random.uniform(0.1, 0.25), random.uniform(0.2, 0.6)):
        yield text.treebank, weak_labels(int(count * share) + 1)
    with mock.patch.object(glosses, "gloss_language", lambda _: None):
        unknown = weak_labels(count)
    yield text.treebank, unknown


def lemma_dictionary(sentences: Sequence[Sentence], size: int) -> Dictionary | None:
    """Every tag of each lemma, commonest first, with no counts. None if most words lack lemmas."""
    words = [row for sentence in sentences for row in sentence.rows if row[0].isdigit()]
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for _, _, lemma, tag, *_ in words:
        if lemma != "_" and tag != "_":
            tags[word_key(lemma)][tag] += 1
    if sum(counts.total() for counts in tags.values()) < len(words) / 2:
        return None
    commonest = sorted(tags, key=lambda lemma: -tags[lemma].total())[:size]
    headwords = (
        Headword(lemma, tag) for lemma in commonest for tag, _ in tags[lemma].most_common()
    )
    return Dictionary("the dictionary", tuple(headwords))


def dictionary_trials(text: Opening, others: Sequence[Treebank], random: Random) -> Trials:
    """One of the commonest lemmas. Half of the time, it lacks some at random."""
    size = int(np.exp(random.uniform(np.log(150), np.log(2000))))
    if dictionary := lemma_dictionary(text.treebank.sentences(), size):
        share = min(1, random.uniform(0.4, 1.6))
        kept = {form for form, *_ in dictionary.headwords if random.random() < share}
        headwords = tuple(each for each in dictionary.headwords if each.form in kept)
        analysis = text.analysis
        found = analysis.folded, analysis.morphology, analysis.settings
        evidence = apply_dictionary(replace(dictionary, headwords=headwords), *found)
        yield text.treebank, evidence.weak_labels


def encoder_labels(treebank: Treebank, sampled: Ints, words: int) -> WeakLabels:
    """Of the `sampled` tokens among the first `words`, with the treebank's family held out."""
    upos = load_classifier(fold_classifier(DEFAULT_ENCODER, treebank.fold))
    probabilities = upos.classifier.probabilities(
        standardise(vectors_of(treebank, DEFAULT_ENCODER)[sampled])
    )
    rows = np.full(words, -1, np.int32)
    rows[sampled] = np.arange(len(sampled))
    return WeakLabels("encoder", Labels(UPOS, probabilities, rows), "encoder")


def encoder_trials(text: Opening, others: Sequence[Treebank], random: Random) -> Trials:
    """Where `training.encoder` has left its vectors. Its best tags also stand in for hints."""
    treebank, size = text.treebank, len(text.gold)
    if (cache_folder(DEFAULT_ENCODER) / f"{treebank.name}.npy").exists():
        yield treebank, (whole := encoder_labels(treebank, np.arange(size), size))
        yield treebank, encoder_labels(treebank, _some_tokens(text.gold, random), size)
        yield treebank, plain("multilingual", whole.labels.table.argmax(axis=1))


def quick_tagger(gold: Corpus) -> BaseTagger:
    labels = Labels.hard(gold.with_tags(UPOS, gold.tags_in(UPOS)))
    return train_crf(gold, labels, options=CrfOptions(epochs=5, learners=1), threads=1)


@cache
def tagger_of(treebank: Treebank) -> BaseTagger:
    return quick_tagger(opening(treebank))


def tagger_hints(name: str, tagger: BaseTagger, corpus: Corpus, confidence: bool) -> WeakLabels:
    tagging = tagger.tag(corpus, confidence=True)
    return (
        hints_of(name, tagging.tags, tagging.confidence)
        if confidence
        else plain(name, tagging.tags)
    )


def plain(name: str, tags: Ints) -> WeakLabels:
    return hints_of(name, tags, np.ones(len(tags)))


def hint_trials(text: Opening, others: Sequence[Treebank], random: Random) -> Trials:
    gold = text.gold
    hints = [
        (lender, tagger_hints(lender.name, tagger, gold, random.random() < 0.5))
        for lender, tagger in _taggers(text.treebank, others, random)
    ]
    hints += [(text.treebank, weak_labels) for weak_labels in _spoiled(gold, random)]
    for lender, weak_labels in hints:
        if random.random() < PARTIAL:
            rows = np.full(len(gold), -1, np.int32)
            kept = _some_tokens(gold, random)
            rows[kept] = weak_labels.labels.rows[kept]
            weak_labels = replace(weak_labels, labels=replace(weak_labels.labels, rows=rows))
        yield lender, weak_labels


TRIALS: dict[Kind, Callable[[Opening, Sequence[Treebank], Random], Trials]] = {
    "hints": hint_trials,
    "encoder": encoder_trials,
    "translations": translation_trials,
    "glosses": gloss_trials,
    "dictionary": dictionary_trials,
}


def _some_tokens(corpus: Corpus, random: Random) -> Ints:
    count = int(corpus.sentence_count * random.uniform(0.1, 0.7)) + 1
    return corpus.tokens_of(np.sort(random.permutation(corpus.sentence_count)[:count]))


def _taggers(
    treebank: Treebank, others: Sequence[Treebank], random: Random
) -> Iterator[tuple[Treebank, BaseTagger]]:
    """The two that share most words with it, strangers, and one from a little of its own text."""
    words = set(opening(treebank).vocabulary.words)
    nearest = sorted(others, key=lambda other: len(words & set(opening(other).vocabulary.words)))
    strangers = [others[index] for index in random.permutation(len(others))[:STRANGERS]]
    for lender in (*nearest[-2:], *strangers):
        yield lender, tagger_of(lender)
    whole = treebank.gold()
    size = min(np.exp(random.uniform(3.5, 8.5)), len(whole) / 3)
    yield (
        treebank,
        quick_tagger(whole.select(np.flatnonzero(whole.offsets[1:] > len(whole) - size))),
    )


def _spoiled(gold: Corpus, random: Random) -> Iterator[WeakLabels]:
    """Gold tags of which some or all are replaced: token by token, word by word, or tag by tag."""
    tags, size = gold.tags_in(UPOS), len(gold.vocabulary)
    pool = tags if random.random() < 0.5 else np.arange(len(UPOS))

    def share() -> float:
        return float(np.clip(random.uniform(-0.25, 1.35), 0, 1))

    by_token = np.where(random.random(len(gold)) < share(), random.choice(pool, len(gold)), tags)
    words = (random.random(size) < share())[gold.word_ids]
    by_word = np.where(words, random.choice(pool, size)[gold.word_ids], tags)
    by_tag = [random.permutation(len(UPOS))[tags], np.full(len(gold), random.choice(pool))]
    spoiled = {"tokens": by_token, "words": by_word, "tags": by_tag[random.integers(2)]}
    for name, hinted in spoiled.items():
        claimed = random.uniform(random.uniform(0.2, 0.95), 1, len(gold))
        yield hints_of(name, hinted, claimed) if random.random() < 0.2 else plain(name, hinted)
