"""Training the CRF from hard, soft, ambiguous or missing labels.

Independent learners descend from zero, each in its own order and with its own dropout, and their
weights are averaged. They run on threads, and their number does not depend on the threads'.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints, normalise_rows
from tagsprout.core.classes import WordClasses
from tagsprout.core.corpus import Corpus
from tagsprout.core.kernels import kernel
from tagsprout.core.labels import Labels
from tagsprout.core.parallel import ordered_map
from tagsprout.core.progress import Progress, silent
from tagsprout.core.settings import Orthography
from tagsprout.sequence.lanes import zero_rows
from tagsprout.taggers import features
from tagsprout.taggers.crf import CrfTagger
from tagsprout.taggers.crf_descent import Examples, Learner, Step, descend
from tagsprout.taggers.crf_gradient import Moves, Sheet, Targets
from tagsprout.taggers.features import PLACES, WINDOW, Forms, KnownWords, Pairs, pair_key
from tagsprout.taggers.hashing import NO_KEY, Keys, KeyTable

_LONGEST = 256  # Longer sentences are learned in pieces.
_BATCH = 2000  # Sentences between two reports of progress.


@dataclass(frozen=True)
class CrfOptions:
    """The defaults suit labels that people gave. `FROM_BELIEFS` suits soft ones about words."""

    epochs: int | None = None  # By default, as many as make `visits`, from 1 to `most_epochs`.
    visits: int = 6_000_000  # The tokens that each learner sees.
    most_epochs: int = 20
    learners: int = 2
    rate: float = 0.1
    damping: float = 0.1  # Added to AdaGrad's sums, so that a small first gradient is a small step.
    l2: float = 0.0  # The pull towards zero on a weight, each time that it changes.
    dropout: float = 0.3  # The share of features left out of each step.
    hiding: float = 0.5  # A word used n times is hidden hiding / (hiding + n) of the time.
    pairs: bool = True  # Whether to use pairs of traits, which only labels of tokens repay.


FROM_BELIEFS = CrfOptions(visits=1_200_000, most_epochs=6, dropout=0.1, hiding=0.25, pairs=False)


def train_crf(
    corpus: Corpus,
    labels: Labels,
    classes: Sequence[WordClasses] = (),
    *,
    orthography: Orthography = Orthography(),  # noqa: B008
    weights: Floats | None = None,
    choices: Bools | None = None,
    options: CrfOptions = CrfOptions(),
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
) -> CrfTagger:
    """`weights` and `choices` have a value for each row of the labels' table.

    A row is a distribution for the confidences to reproduce, unless `choices` marks it as meaning
    "one of these tags, as the context decides". The first of the `classes` also goes into pairs.
    """
    tags = len(labels.tagset)
    targets, label_rows = _targets(labels, weights, choices)
    offsets = _in_pieces(corpus.offsets)
    labelled = np.logical_or.reduceat(label_rows < len(labels.table), offsets[:-1])
    taught = np.repeat(labelled, np.diff(offsets))

    known = KnownWords.of(corpus, classes, orthography)
    forms = Forms.of(corpus, known, orthography)
    trait_keys, trait_rows, rows = _index_traits(forms, taught, known.reaches)
    pair_keys = _common_pairs(forms, offsets, taught, options.pairs)
    pair_slots = KeyTable.of(pair_keys, np.arange(len(pair_keys)) + rows).slots
    form_rows, traits = _with_hidden_forms(forms, KeyTable.of(trait_keys, trait_rows), taught)
    hiding = _hiding(forms, options.hiding)
    examples = Examples(
        offsets, forms.of_token, label_rows, form_rows, known.reaches, pair_slots, hiding
    )
    pairs = Pairs.of(traits, len(pair_keys) > 0)

    wanted = round(options.visits / max(taught.sum(), 1))
    epochs = options.epochs or min(max(wanted, 1), options.most_epochs)
    sentences = np.flatnonzero(labelled)
    done = np.zeros(options.learners)

    def learn(index: int) -> tuple[Floats, Floats]:
        random = np.random.default_rng([seed, index])
        learner, moves = _beginner(rows + len(pair_keys), tags, known.reaches)
        sheet = Sheet.of(_LONGEST, tags)
        parts = max(len(sentences) // _BATCH, 8 // epochs, 1)
        for epoch in range(epochs):
            for part, batch in enumerate(np.array_split(random.permutation(sentences), parts)):
                done[index] = (epoch + part / parts) / epochs
                progress("Training the tagger", done.mean())
                rate = options.rate * min(1, 2 * (1 - done[index]))
                step = Step(*map(float, (rate, options.l2, options.dropout, options.damping)))
                draw = random.integers(1 << 63, dtype=np.uint64)
                descend(batch, examples, pairs, targets, learner, moves, sheet, step, draw)
        return learner.weights, moves.scores[:, :tags]

    summed, transitions = zero_rows(rows + len(pair_keys), tags), np.zeros((tags, tags), "f4")
    for learned, moved in ordered_map(learn, range(options.learners), threads):
        summed += learned
        transitions += moved
    # Rounded as they will be stored, so that a model tags the same before and after it is saved.
    summed[:] = (summed / options.learners).astype(np.float16)
    summed[:, tags:] = 0
    transitions /= options.learners
    return CrfTagger(
        labels.tagset, orthography, known, trait_keys, trait_rows, pair_keys, summed, transitions
    )


def _targets(labels: Labels, weights: Floats | None, choices: Bools | None) -> tuple[Targets, Ints]:
    count, tags = labels.table.shape
    weights = np.ones(count) if weights is None else weights
    choices = np.zeros(count, bool) if choices is None else choices
    shares = zero_rows(count + 1, tags)
    shares[:, :tags] = normalise_rows(np.vstack([labels.table, np.ones(tags, np.float32)]))
    with np.errstate(divide="ignore"):
        logs = np.maximum(np.log(shares * np.float32(tags)), np.float32(-1e4))
    logs[count, :tags] = 0
    # Like -1, a row that says nothing becomes the last row.
    says = (labels.table.sum(axis=1) > 0) & (weights > 0)
    rows = np.append(np.where(says, np.arange(count), count), count).astype(np.int32)[labels.rows]
    free = np.append(choices & (np.count_nonzero(labels.table, axis=1) > 1), True)
    return Targets(shares, logs, free, np.append(weights, 1).astype(np.float32)), rows


def _in_pieces(offsets: Ints) -> Ints:
    long = np.flatnonzero(np.diff(offsets) > _LONGEST)
    cuts = [np.arange(offsets[at], offsets[at + 1], _LONGEST)[1:] for at in long]
    return np.sort(np.concatenate([offsets, *cuts])).astype(np.int64)


def _index_traits(forms: Forms, taught: Bools, reaches: Ints) -> tuple[Keys, Ints, int]:
    """The traits that get weights, the first row of each, and the number of rows."""
    uses = np.bincount(forms.of_token[taught], minlength=len(forms.traits))
    uses[-1] = len(taught)
    used = np.flatnonzero(uses)
    unknown = features.unknown_traits(len(reaches))
    keys, spans, counts = [], [], []
    for trait, reach in enumerate(reaches):
        met = np.append(forms.traits[used, trait], unknown[trait])
        distinct, which = np.unique(met, return_inverse=True)
        kept = distinct != NO_KEY
        keys.append(distinct[kept])
        counts.append(np.bincount(which, np.append(uses[used], len(taught)))[kept])
        spans.append(np.full(kept.sum(), 2 * reach + 1))
    # The commonest lie together, where the cache keeps them.
    order = np.argsort(-np.concatenate(counts), kind="stable")
    ends = PLACES + np.cumsum(np.concatenate(spans)[order])
    firsts = np.append(PLACES, ends[:-1]).astype(np.int32)
    return np.concatenate(keys)[order], firsts, int(ends[-1]) + PLACES


def _common_pairs(forms: Forms, offsets: Ints, taught: Bools, wanted: bool) -> Keys:
    pairs = Pairs.of(forms.traits, wanted)
    window, places = features.with_edges(forms, offsets)
    places = places[taught]
    keys, counts = [np.zeros(0, np.uint64)], [np.zeros(0, np.int64)]
    for template in range(len(pairs.templates)):
        found = np.empty(len(places), np.uint64)
        _list_pairs(pairs, template, window, places, found)
        distinct, uses = np.unique(found, return_counts=True)
        kept = uses >= MIN_PAIR
        keys.append(distinct[kept])
        counts.append(uses[kept])
    return np.concatenate(keys)[np.argsort(-np.concatenate(counts), kind="stable")]


MIN_PAIR = 2


@kernel
def _list_pairs(pairs: Pairs, template: int, window: Ints, places: Ints, keys: Keys) -> None:
    for token in range(len(places)):
        keys[token] = pair_key(pairs.templates, pairs.traits, template, window, places[token])


def _with_hidden_forms(forms: Forms, table: KeyTable, taught: Bools) -> tuple[Ints, Keys]:
    """The rows and the traits of each form, and then of each as if training had never met it."""
    hidden = forms.traits.copy()
    hidden[:, [features.WORD, features.WORD_AND_SHAPE]] = NO_KEY
    hidden[:, features.CLASS :] = features.unknown_traits(hidden.shape[1])[features.CLASS :]
    traits = np.vstack([forms.traits, hidden])
    rows = table.find(traits)
    # An affix that no other word has would be unknown too.
    used = np.unique(forms.of_token[taught])
    _, one_form = np.unique(forms.traits[used, features.WORD], return_index=True)
    affixes = rows[len(hidden) :, features.LAST : features.CLASS]
    words_with = np.bincount(affixes[used[one_form]].ravel(), minlength=affixes.max() + 1)
    affixes[words_with[affixes] < 2] = 0
    return rows, traits


def _hiding(forms: Forms, strength: float) -> Floats:
    _, word = np.unique(forms.traits[:, features.WORD], return_inverse=True)
    uses = np.bincount(word[forms.of_token], minlength=len(word))[word]
    chances = (strength / (strength + np.maximum(uses, 1))).astype(np.float32)
    chances[-1] = 0
    return chances


def _beginner(rows: int, tags: int, reaches: Ints) -> tuple[Learner, Moves]:
    most = int((2 * reaches + 1).sum()) + len(features.PAIRS) + 1
    learner = Learner(
        zero_rows(rows, tags),
        zero_rows(rows, tags),
        zero_rows(tags, tags),
        np.zeros(_LONGEST + 2 * WINDOW, np.int32),
        np.zeros((_LONGEST, most), np.int32),
        np.zeros(_LONGEST, np.int64),
    )
    moves = Moves(zero_rows(tags, tags), zero_rows(tags, tags), zero_rows(tags, tags))
    moves.factors[:] = 1
    return learner, moves
