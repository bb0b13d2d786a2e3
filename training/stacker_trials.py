"""Weak labels of every quality about a treebank's opening words, for the stacker to learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.tagset import UPOS
from tagsprout.evidence.base import WeakLabels
from tagsprout.evidence.encoder.classifier import load_classifier
from tagsprout.evidence.encoder.loading import DEFAULT_ENCODER
from tagsprout.evidence.encoder.vectors import standardise
from tagsprout.evidence.hints import hints_of
from tagsprout.taggers.crf_training import CrfOptions, train_crf
from tagsprout.taggers.tagger import BaseTagger
from training.encoder import fold_classifier, opening, vectors_of
from training.treebanks import Treebank

STRANGERS = 5  # Unrelated taggers are the hardest to see through, so there are many.
PARTIAL = 0.2  # The share of hints that cover only some sentences.


def encoder_labels(treebank: Treebank, sampled: Ints, words: int) -> WeakLabels:
    """Of the `sampled` tokens among the first `words`, with the treebank's family held out."""
    upos = load_classifier(fold_classifier(DEFAULT_ENCODER, treebank.fold))
    probabilities = upos.classifier.probabilities(
        standardise(vectors_of(treebank, DEFAULT_ENCODER)[sampled])
    )
    rows = np.full(words, -1, np.int32)
    rows[sampled] = np.arange(len(sampled))
    return WeakLabels("encoder", Labels(UPOS, probabilities, rows), "encoder")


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


def trials(
    treebank: Treebank, gold: Corpus, others: Sequence[Treebank], random: np.random.Generator
) -> Iterator[tuple[Treebank, WeakLabels]]:
    """Weak labels of `gold`, the opening or its start, each with the treebank that it draws on."""
    encoder = encoder_labels(treebank, np.arange(len(gold)), len(gold))
    yield treebank, encoder
    yield treebank, encoder_labels(treebank, _some_tokens(gold, random), len(gold))
    hints = [(treebank, plain("multilingual", encoder.labels.table.argmax(axis=1)))]
    for lender, tagger in _taggers(treebank, others, random):
        hints.append((lender, tagger_hints(lender.name, tagger, gold, random.random() < 0.5)))
    hints += [(treebank, weak_labels) for weak_labels in _spoiled(gold, random)]
    for lender, weak_labels in hints:
        if random.random() < PARTIAL:
            rows = np.full(len(gold), -1, np.int32)
            kept = _some_tokens(gold, random)
            rows[kept] = weak_labels.labels.rows[kept]
            weak_labels = replace(weak_labels, labels=replace(weak_labels.labels, rows=rows))
        yield lender, weak_labels


def _some_tokens(corpus: Corpus, random: np.random.Generator) -> Ints:
    count = int(corpus.sentence_count * random.uniform(0.1, 0.7)) + 1
    return corpus.tokens_of(np.sort(random.permutation(corpus.sentence_count)[:count]))


def _taggers(
    treebank: Treebank, others: Sequence[Treebank], random: np.random.Generator
) -> Iterator[tuple[Treebank, BaseTagger]]:
    """Few treebanks have a close relative, so a tagger from a little of their own stands in."""
    words = set(opening(treebank).vocabulary.words)
    nearest = sorted(others, key=lambda other: len(words & set(opening(other).vocabulary.words)))
    strangers = [others[index] for index in random.permutation(len(others))[:STRANGERS]]
    for lender in (*nearest[-1:], *strangers):
        yield lender, tagger_of(lender)
    whole = treebank.gold()
    for size in np.exp([random.uniform(3.5, 6), random.uniform(6, 9)]):
        last = np.flatnonzero(whole.offsets[1:] > len(whole) - size)
        yield treebank, quick_tagger(whole.select(last))


def _spoiled(gold: Corpus, random: np.random.Generator) -> Iterator[WeakLabels]:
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
