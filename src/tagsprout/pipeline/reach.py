"""How far corrected uses reach: a logistic model of each corrected word's own contexts, on top of
the choice that context makes for every word."""

import numpy as np
from scipy import sparse

from tagsprout.core.arrays import Bools, Ints, normalise_rows, sum_by
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels, Source
from tagsprout.naming.analysis import Analysis
from tagsprout.pipeline.corrections import NEW_TAG, CorrectedUses, times
from tagsprout.pipeline.logistic import fit_logistic
from tagsprout.taggers.context import Choices, choose, contexts_of

LET_STAND = 0.15  # What an uncorrected use of a corrected word counts for.
OUTWEIGHED = 1.5  # And together, so much beside the corrections, which never make a main tag.
GROUPED = 0.4  # Each of a group's n uses counts for n ** -this, since one answer gave them all.
# The scale of the word's own feature, and of those that join it to each kind of context.
OWN_SCALE, CONTEXT_SCALES = 0.3, (1.1, 0.7, 0.7, 1.1, 1.1, 0.8, 0.8, 1.0, 1.0)


def choose_for_uses(
    analysis: Analysis, labels: Labels, corrections: CorrectedUses, sources: Ints
) -> Choices:
    """Each token's shares, from its label, its context and its word's corrected uses."""
    corpus, classes = analysis.folded, analysis.clusterings[-1].of_word
    listed = Choices.of(labels)
    if not len(corrections):
        return choose(corpus, listed, classes)
    corrected = np.zeros(len(corpus.vocabulary), bool)
    corrected[corpus.word_ids[corrections.tokens]] = True
    uses = np.flatnonzero(corrected[corpus.word_ids])
    words = np.cumsum(corrected)[corpus.word_ids[uses]] - 1
    places = np.searchsorted(uses, corrections.tokens)

    # All of a corrected word's uses get the same candidates, so that one model serves them.
    before = labels.table_or_zeros[labels.rows[uses]]
    new = np.zeros((corrected.sum(), len(labels.tagset)), np.float32)
    new[words[places], corrections.tags] = NEW_TAG
    usual = normalise_rows(sum_by(words, before, len(new))) + 2 * new
    candidates = np.argsort(-usual, axis=1, kind="stable")[:, : listed.tags.shape[1]][words]
    before, new = (np.take_along_axis(each, candidates, axis=1) for each in (before, new[words]))
    new[np.setdiff1d(np.flatnonzero(sources[uses] >= Source.INPUT), places)] = 0  # The sample.
    listed.tags[uses], listed.shares[uses] = candidates, normalise_rows(np.maximum(before, new))
    given = (candidates[places] == corrections.tags[:, None]).astype(np.float32)
    choices = choose(corpus, listed, classes)

    volunteered = np.bincount(words[places], ~corrections.asked)[words]
    counts = corpus.counts[corpus.word_ids[uses]]
    weights = np.maximum(LET_STAND, OUTWEIGHED * volunteered / (counts - volunteered).clip(1))
    weights *= volunteered > 0
    targets = normalise_rows(choices.shares[uses] * (before >= new))
    weights[places] = times(corrections.answers) ** -GROUPED * given.any(axis=1)
    targets[places] = given
    features = _features(corpus, choices.best, classes, uses, words, weights > 0)
    prior, taught = np.log(choices.shares[uses] + 1e-12), np.flatnonzero(weights)
    ratios = np.zeros_like(choices.shares)
    ratios[uses] = features @ fit_logistic(
        features[taught], prior[taught], targets[taught], weights[taught]
    )
    return choices.reweighed(ratios).settled(corrections.tokens, corrections.tags)


def _features(
    corpus: Corpus, tags: Ints, classes: Ints, uses: Ints, words: Ints, taught: Bools
) -> sparse.csr_array:
    """Uses x the pairs of a word and a context that some taught use has."""
    contexts = [np.zeros(len(corpus), np.int32), *contexts_of(corpus, tags, classes).values()]
    parts: list[sparse.csr_array] = []
    for context, scale in zip(contexts, (OWN_SCALE, *CONTEXT_SCALES), strict=True):
        pairs = words * np.int64(context.max() + 1) + context[uses]
        known = np.unique(pairs[taught])
        rows = np.flatnonzero(np.isin(pairs, known))
        columns = known.searchsorted(pairs[rows])
        # A context that all the word's uses have says no more than the word itself.
        shared = np.bincount(columns)[columns] / np.bincount(words)[words[rows]] * bool(parts)
        cells = (scale * np.sqrt(1 - shared)).astype(np.float32), (rows, columns)
        parts.append(sparse.csr_array(cells, (len(uses), len(known))))
    return sparse.hstack(parts, format="csr")
