"""How far corrected uses reach: a logistic model of each corrected word's own contexts, on top of
the choice that context makes for every word."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from tagsprout.core.arrays import Bools, Ints, normalise_rows, sum_by
from tagsprout.core.labels import Labels, Source
from tagsprout.naming.analysis import Analysis
from tagsprout.pipeline.corrections import NEW_TAG, CorrectedUses, times
from tagsprout.pipeline.logistic import fit_logistic
from tagsprout.taggers.context import Choices, choose, contexts_of

LET_STAND = 0.15  # What an uncorrected use of a corrected word counts for.
OUTWEIGHED = 1.5  # And together, so much beside the corrections, which never make a main tag.
SHARED_SCALE = 0.5  # Of the same features for all the words that have the same two likeliest tags.
GROUPED = 0.4  # Each of a group's n uses counts for n ** -this, since one answer gave them all.
# The scale of the word's own feature, and of those that join it to each kind of context.
OWN_SCALE = 0.3
CONTEXT_SCALES = {
    "tags around": 1.1,
    "tags before": 0.7,
    "tags after": 0.7,
    "word before": 1.1,
    "word after": 1.1,
    "class before": 0.8,
    "class after": 0.8,
    "tag before": 1.0,
    "tag after": 1.0,
}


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
    tags = choices.settled(corrections.tokens, corrections.tags).best
    contexts = contexts_of(corpus, tags, classes, CONTEXT_SCALES, uses)
    ambiguities = np.unique(candidates[:, :2], axis=0, return_inverse=True)[1].ravel()
    own, shared = (_features(groups, contexts, weights > 0) for groups in (words, ambiguities))
    # Nobody asked about a corrected word, so its exceptions say nothing of other words.
    shared = sparse.diags_array(SHARED_SCALE * (volunteered == 0), dtype=np.float32) @ shared
    features = sparse.hstack([own, shared], format="csr")
    prior, taught = np.log(choices.shares[uses] + 1e-12), np.flatnonzero(weights)
    ratios = np.zeros_like(choices.shares)
    ratios[uses] = features @ fit_logistic(
        features[taught], prior[taught], targets[taught], weights[taught]
    )
    return choices.reweighed(ratios).settled(corrections.tokens, corrections.tags)


def _features(groups: Ints, contexts: Mapping[str, Ints], taught: Bools) -> sparse.csr_array:
    """Uses x the pairs of a group and a context that some taught use has."""
    parts: list[sparse.csr_array] = []
    scaled = [(contexts[kind], scale) for kind, scale in CONTEXT_SCALES.items()]
    for context, scale in [(0 * groups, OWN_SCALE), *scaled]:
        pairs = groups * np.int64(context.max() + 1) + context
        known = np.unique(pairs[taught])
        rows = np.flatnonzero(np.isin(pairs, known))
        columns = known.searchsorted(pairs[rows])
        # A context that all the group's uses have says no more than the group itself.
        common = np.bincount(columns)[columns] / np.bincount(groups)[groups[rows]] * bool(parts)
        cells = (scale * np.sqrt(1 - common)).astype(np.float32), (rows, columns)
        parts.append(sparse.csr_array(cells, (len(groups), len(known))))
    return sparse.hstack(parts, format="csr")
