"""Training Brill's tagger from tagged text, from a lexicon and raw text, or from both."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from tagsprout.core.casing import fold_sentences
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.lexicon import Lexicon
from tagsprout.core.progress import Progress, silent
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UNTAGGED
from tagsprout.taggers.brill.learning import SupervisedLearner
from tagsprout.taggers.brill.rules import TEMPLATES, Template, Transformation
from tagsprout.taggers.brill.start import Start, WordTags
from tagsprout.taggers.brill.tagger import BrillTagger, measure_bands
from tagsprout.taggers.brill.unsupervised import UNDECIDED, UnsupervisedLearner
from tagsprout.taggers.guessers import Examples
from tagsprout.taggers.tagger import Training

FOLDS = 5
MIN_GAIN = 3
FEW_TAGS = 200  # So few tagged tokens can spare no fold, and any gain counts.


def fit(corpus: Corpus, labels: Labels, training: Training) -> BrillTagger:
    """Rules learn from hard tags alone, so this reads the corpus's own and not the labels."""
    return train_brill(
        corpus,
        orthography=training.orthography,
        lexicon=training.lexicon,
        rules=training.rules,
        max_rules=training.max_rules,
        seed=training.seed,
        progress=training.progress,
    )


def train_brill(
    corpus: Corpus,
    *,
    orthography: Orthography,
    lexicon: Lexicon | None = None,
    rules: Sequence[Transformation] | None = None,
    templates: Sequence[Template] = TEMPLATES,
    max_rules: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> BrillTagger:
    """Any of the corpus's tokens may be untagged, and its tagset must have the lexicon's tags.

    Where the lexicon covers more of the text than the tagged words do, the first rules are
    Brill's unsupervised ones, and any tags then correct those. Given `rules`, it learns none.
    """
    corpus, lexicon = fold_sentences(corpus, orthography), lexicon or Lexicon()
    tagset, gold = corpus.tagset, corpus.tags
    listed = Examples.from_lexicon(lexicon, tagset, orthography)
    allowed = Labels(tagset, listed.counts, lexicon.rows(corpus, orthography))
    tagged = int((gold >= 0).sum())
    covered_by_tags = corpus.counts[np.unique(corpus.word_ids[gold >= 0])].sum()
    supervised = tagged > 0 and covered_by_tags >= (allowed.rows >= 0).sum()

    progress("Finding each word's tags", 0)
    if supervised:
        words = _counted(corpus, listed, seed)
    else:
        words = WordTags.listed(_together(listed, Examples.from_corpus(corpus, orthography)), seed)
    start = words.start(corpus)
    if supervised and tagged >= FEW_TAGS:
        start = _held_out(start, corpus, listed, seed)
    start = start.within(allowed)

    tags = start.tags
    if rules is not None:
        given = BrillTagger(tagset, words, tuple(rules), measure_bands(start, tags, gold))
        return replace(given, band_accuracy=measure_bands(start, given.apply_rules(start), gold))
    learned: list[Transformation] = []
    if not supervised:
        unsupervised = UnsupervisedLearner(start, tagset)
        learned += _watch(unsupervised.rules(), max_rules, "Learning from the lexicon", progress)
        tags = np.where(unsupervised.tags == UNDECIDED, tags, unsupervised.tags)
    if tagged:
        learner = SupervisedLearner(start, tags, gold, tagset, templates)
        found = learner.rules(MIN_GAIN if tagged >= FEW_TAGS else 1)
        room = None if max_rules is None else max_rules - len(learned)
        learned += _watch(found, room, "Learning from the tags", progress)
        tags = learner.tags
    return BrillTagger(tagset, words, tuple(learned), measure_bands(start, tags, gold))


def _counted(corpus: Corpus, listed: Examples, seed: int) -> WordTags:
    seen = Examples.from_corpus(corpus, listed.orthography)
    return WordTags.counted(_together(seen, listed), seed)


def _together(first: Examples, second: Examples) -> Examples:
    """All of `first`, and the words that only `second` has."""
    words = set(first.words)
    added = second.select(np.flatnonzero([word not in words for word in second.words]))
    counts = np.vstack([first.counts, added.counts])
    return replace(first, words=[*first.words, *added.words], counts=counts)


def _held_out(whole: Start, corpus: Corpus, listed: Examples, seed: int) -> Start:
    """Stage 0 for each part of the corpus from the other parts, as it will be for new text.

    Otherwise no word would be unknown, and the rules would never see the commonest errors.
    """
    tagged_so_far = np.cumsum(corpus.tags >= 0)
    fold_of = tagged_so_far * FOLDS // (tagged_so_far[-1] + 1)
    rows = np.empty(len(corpus), np.int32)
    word_of = np.zeros(0, np.int64)
    probabilities = []
    for fold in range(FOLDS):
        inside = fold_of == fold
        others = corpus.with_tags(corpus.tagset, np.where(inside, UNTAGGED, corpus.tags))
        used, row_of = np.unique(corpus.word_ids[inside], return_inverse=True)
        rows[inside] = len(word_of) + row_of
        word_of = np.append(word_of, used)
        probabilities.append(
            _counted(others, listed, seed).probabilities_of(whole.cues.select(used))
        )
    closed = whole.closed[word_of]
    return replace(
        whole, rows=rows, word_of=word_of, probabilities=np.vstack(probabilities), closed=closed
    )


def _watch(
    rules: Iterator[Transformation], most: int | None, step: str, show: Progress
) -> Iterator[Transformation]:
    """At most that many rules. Their number is not known ahead, so progress only nears the end."""
    for count, rule in enumerate(islice(rules, most)):
        show(step, count / (count + 300))
        yield rule
