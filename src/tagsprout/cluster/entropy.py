"""Word classes by Kashefi's "Unsupervised part-of-speech induction".

Words start in classes of their own. The followers of the trigram contexts with the lowest entropy
are candidates (equation 1). A candidate joins another, or an existing class, as the class-trigram
HMM's likelihood prefers (equation 2), and Baum-Welch estimates that HMM again. It departs from the
paper where that fails as written:

- Most contexts have one follower and no entropy, so a context needs several well-attested
  followers, and its entropy is smoothed.
- Equation 2 always prefers not to merge, so the merges that lose least are made, in batches.
- A rare word is never a well-attested follower. Rare words wait in pools until Baum-Welch, which
  starts once there are few classes, places each one.
- Word form, which the paper leaves as future work, counts in the merges and in the emissions.
"""

import math

import numpy as np

from tagsprout.cluster.consensus import by_size
from tagsprout.cluster.merging import (
    Trigrams,
    after_merges,
    cheapest_merges,
    context_losses,
    form_losses,
)
from tagsprout.cluster.reestimation import reestimate
from tagsprout.cluster.words import WordStatistics
from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.progress import Progress, silent
from tagsprout.core.vocabulary import WordClasses

EAGLES_CLASSES = 13
COMMON_WORDS = 1000  # At most this many start alone, if each has `COMMON_COUNT` tokens.
COMMON_COUNT = 5
POOLS = 150
FOLLOWERS = 3  # A context needs this many followers that it has had at least twice.
CANDIDATE_SHARE = 0.5
HMM_CLASSES = 60  # Baum-Welch starts when there are this few,
HMM_BATCH = 0.75  # and runs again whenever they have fallen to this share.


def cluster_by_entropy(
    corpus: Corpus,
    classes: int = EAGLES_CLASSES,
    *,
    word_form: bool = True,
    threads: int | None = None,
    progress: Progress = silent,
) -> WordClasses:
    """The class with most tokens is first. Nothing here is random."""
    words = WordStatistics.of(corpus)
    of_rank = _first_classes(words, classes, word_form)
    at_first = int(of_rank.max()) + 1
    trigrams = Trigrams.of(corpus, of_rank[words.rank], at_first)
    due = HMM_CLASSES
    while (count := trigrams.classes) > classes:
        progress("Merging word classes", math.log(at_first / count) / math.log(at_first / classes))
        losses = context_losses(trigrams)
        if word_form:
            losses += form_losses(words, of_rank, count)
        entropies = lowest_entropies(trigrams)
        candidate = entropies <= np.sort(entropies)[int(count * CANDIDATE_SHARE)]
        allowed = candidate[:, None] | candidate
        new_class = after_merges(count, cheapest_merges(np.where(allowed, losses, np.inf), classes))
        of_rank, trigrams = new_class[of_rank], trigrams.merged(new_class)
        if trigrams.classes <= max(due, classes):
            due = int(trigrams.classes * HMM_BATCH)
            of_rank = reestimate(corpus, words, of_rank, trigrams, word_form, threads)
            trigrams = Trigrams.of(corpus, of_rank[words.rank], trigrams.classes)
    found = WordClasses(corpus.vocabulary, of_rank[words.rank], trigrams.classes)
    return by_size(found, corpus.counts)


def lowest_entropies(trigrams: Trigrams) -> Floats:
    """For each class, the lowest entropy of a context that it is a well-attested follower of.

    A context keeps Witten and Bell's share of its probability for followers it has not had yet.
    """
    (first, second, follower), counts = trigrams.cells, trigrams.counts
    context = np.cumsum(np.diff(first * (trigrams.classes + 1) + second, prepend=-1) > 0) - 1
    kinds = np.bincount(context)
    totals = np.bincount(context, counts) + kinds
    seen, unseen = counts / totals[context], kinds / totals
    entropy = -np.bincount(context, seen * np.log(seen))
    entropy -= unseen * np.log(unseen / np.maximum(trigrams.classes + 1 - kinds, 1))
    attested = (counts > 1) & (follower < trigrams.classes)
    attested &= (np.bincount(context, attested) >= FOLLOWERS)[context]
    lowest = np.full(trigrams.classes, np.inf)
    np.minimum.at(lowest, follower[attested], entropy[context[attested]])
    return lowest


def _first_classes(words: WordStatistics, classes: int, word_form: bool) -> Ints:
    """A class for each common word. Rare words pool by shape and last letter, or all together."""
    common = max(int(np.sum(words.counts[:COMMON_WORDS] >= COMMON_COUNT)), 2 * classes)
    of_rank = np.minimum(np.arange(len(words)), common)
    if word_form and len(words) > common:
        shapes, endings = words.features[common:, :2].T.astype(np.int64) + 1
        _, pool, sizes = np.unique(shapes << 32 | endings, return_inverse=True, return_counts=True)
        large = np.argsort(np.argsort(-sizes, kind="stable"))[pool] < POOLS
        of_rank[common:] += np.unique(shapes << 32 | endings * large, return_inverse=True)[1]
    return of_rank.astype(np.int32)
