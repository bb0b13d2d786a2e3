"""Training the CRF from hard, soft, ambiguous or missing labels.

Independent learners descend from zero, each in its own order and with its own dropout, and their
weights are averaged. They run on threads, and their number does not depend on the threads'.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.casing import fold_capitals, fold_sentences
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.parallel import ordered_map
from tagsprout.core.progress import Progress, silent
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UNTAGGED
from tagsprout.core.vocabulary import WordClasses
from tagsprout.morphology import Morphology
from tagsprout.sequence.dense import Transitions, Workspace
from tagsprout.sequence.simd import padded
from tagsprout.taggers.baseline import sightings
from tagsprout.taggers.context import Choices, as_listed, choose
from tagsprout.taggers.crf import CrfTagger
from tagsprout.taggers.crf.descent import (
    LONGEST,
    AdaGradState,
    StepSettings,
    Targets,
    TrainingSet,
    descend,
)
from tagsprout.taggers.crf.examples import TrainingText
from tagsprout.taggers.crf.features import KnownWords, Pairs, attributes_of, reaches_of
from tagsprout.taggers.hmm.emissions import Emissions, FormKeys
from tagsprout.taggers.spellings import PLAIN, Forms
from tagsprout.taggers.tagger import Training

_BATCH = 2000  # Sentences between two reports of progress.
_DAMPING = 0.1  # Added to AdaGrad's sums, so that a small first gradient makes a small step.
_MOST_PAIRS = 300_000
_SLIGHT = 0.05  # A feature with no weight this large is dropped, for a smaller, quicker model.
_FEW_TAGS = 0.1  # As a share of the tokens that the lexicon covers.
_LEXICON_WEIGHT = 0.2  # How much a token that only the lexicon labels counts beside a tagged one.


@dataclass(frozen=True)
class CrfOptions:
    """The defaults suit labels that people gave. `FROM_BELIEFS` suits soft ones about words."""

    epochs: int | None = None  # By default, as many as make `visits`, from 1 to `most_epochs`.
    visits: int = 6_000_000  # The tokens that each learner sees; fewer for a large tagset.
    most_epochs: int = 15
    learners: int = 2
    rate: float = 0.1
    l2: float = 0.0  # The pull towards zero on a weight, each time that it changes.
    dropout: float = 0.2  # The share of features left out of each step.
    word_dropout: float = 1.0  # At w, a word used n times is hidden w / (w + n) of the time.
    pairs: bool = True  # Whether to use pairs of attributes, which only labels of tokens repay.
    emissions: bool = True  # Whether to multiply in the HMM's emission model.
    most_weights: int = 32_000_000  # Past this, the rarest features are left out.


FROM_BELIEFS = CrfOptions(
    visits=1_200_000,
    most_epochs=6,
    dropout=0.3,
    pairs=False,
    emissions=False,
    most_weights=16_000_000,
)
FROM_PEOPLE = CrfOptions()


def fit(corpus: Corpus, labels: Labels, training: Training) -> CrfTagger:
    """The lexicon's entries are choices, and count for less wherever there are labels too."""
    orthography, threads = training.orthography, training.threads
    listed = training.listed(corpus, labels.tagset)
    tagged, covered = np.count_nonzero(labels.rows >= 0), np.count_nonzero(listed.rows >= 0)
    if tagged < _FEW_TAGS * covered:
        # With few tags to go by, a CRF settles on one tag for each word. So choose first.
        listed = _chosen(corpus, labels, listed, training)
    from_lexicon = np.arange(len(listed.table) + len(labels.table)) < len(listed.table)
    weights = np.where(from_lexicon & (tagged > 0), _LEXICON_WEIGHT, 1)
    if training.weights is not None:
        weights[~from_lexicon] = training.weights
    options = FROM_BELIEFS if training.from_beliefs else FROM_PEOPLE
    return train_crf(
        corpus,
        labels.over(listed),
        training.classes,
        orthography=orthography,
        morphology=training.morphology,
        weights=weights,
        choices=from_lexicon,
        options=replace(options, epochs=training.epochs),
        seed=training.seed,
        threads=threads,
        progress=training.progress,
    )


def _chosen(corpus: Corpus, labels: Labels, listed: Labels, training: Training) -> Labels:
    """For each token that the lexicon covers, the one of its tags that suits the context."""
    words, classes = fold_capitals(corpus, training.orthography), np.zeros(1, np.int32)
    for finest in training.classes[-1:]:
        classes = np.append(finest.of_word + 1, 0)[finest.vocabulary.find(words.vocabulary.words)]
    classes = np.broadcast_to(classes, len(words.vocabulary))
    best = choose(words, Choices.of(labels.over(as_listed(listed))), classes).best
    return Labels.hard(corpus.with_tags(labels.tagset, np.where(listed.rows >= 0, best, UNTAGGED)))


def train_crf(
    corpus: Corpus,
    labels: Labels,
    classes: Sequence[WordClasses] = (),
    *,
    orthography: Orthography = PLAIN,
    morphology: Morphology | None = None,
    weights: Floats | None = None,
    choices: Bools | None = None,
    options: CrfOptions = FROM_PEOPLE,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
) -> CrfTagger:
    """Train the CRF from hard, soft, ambiguous or missing labels.

    Args:
        corpus: The sentences. Its own tags are not read.
        labels: A distribution over tags for each token, for the confidences to reproduce.
        classes: Word classes to use as features. The first also goes into pairs of features.
        orthography: The language's case folding.
        morphology: Induced affixes to use as features.
        weights: How much each row of the labels' table counts.
        choices: The rows that mean "one of these tags, as the context decides".
        options: The passes, the learning rate, dropout and regularisation.
        seed: The same seed and input give the same tagger.
        threads: How many to use. By default, one for each core.
        progress: Called with the name of each step and the share of the work that is done.
    """
    corpus, tags = fold_sentences(corpus, orthography), len(labels.tagset)
    targets, label_rows = Targets.of(labels, weights, choices)
    offsets = corpus.in_pieces(LONGEST).offsets
    labelled = np.logical_or.reduceat(label_rows < len(labels.table), offsets[:-1])

    forms = Forms.of(corpus, orthography)
    known = KnownWords.of(corpus, forms, classes, _as_classes(morphology), orthography)
    reaches = reaches_of(known)
    labelled_tokens = np.repeat(labelled, np.diff(offsets))
    text = TrainingText(offsets, forms.of_token, labelled_tokens, attributes_of(forms, known))
    index = text.indexed(reaches, options.most_weights // padded(tags), _MOST_PAIRS * options.pairs)
    form_rows, pairs = text.with_hidden_forms(index)
    word_dropout = text.word_dropout(options.word_dropout)
    examples = TrainingSet(
        offsets, text.forms, label_rows, form_rows, reaches, index.pair_slots, word_dropout
    )

    descent = _Descent(
        examples, pairs, targets, np.flatnonzero(labelled), (index.rows, tags), options
    )
    learned, transitions = descent.average(seed, threads, progress)
    index, learned = index.without_slight(learned, _SLIGHT)
    emissions, weight = None, 0.0
    if options.emissions:
        counted = Labels(labels.tagset, targets.counts[:, :tags], label_rows)
        emissions = Emissions.estimate(
            FormKeys.of(forms), *sightings(forms.of_token, counted), tags
        )
        weight = _emission_weight(int(labelled_tokens.sum()))
        # The CRF gives way by a little, which keeps the confidence calibrated.
        learned /= 1 + weight
        transitions /= 1 + weight
    # Rounded as they will be stored, so that a model tags the same before and after it is saved.
    learned[:] = learned.astype(np.float16)
    keys = index.attribute_keys, index.attribute_rows, index.pair_keys
    return CrfTagger(
        labels.tagset, orthography, known, *keys, learned, transitions, emissions, weight
    )


@dataclass(frozen=True, eq=False)
class _Descent:
    """What every learner goes through."""

    examples: TrainingSet
    pairs: Pairs
    targets: Targets
    sentences: Ints
    shape: tuple[int, int]  # Of the weights: rows x tags.
    options: CrfOptions

    def average(self, seed: int, threads: int | None, progress: Progress) -> tuple[Floats, Floats]:
        """The learners' mean weights and transitions."""
        count, tags = self.options.learners, self.shape[1]
        done = np.zeros(count)

        def learn(learner: int) -> tuple[Floats, Floats]:
            def report(step: str, share: float) -> None:
                done[learner] = share
                progress(step, done.mean())

            return self._learn(np.random.default_rng([seed, learner]), report)

        results = ordered_map(learn, range(count), threads)
        weights, transitions = next(results)
        for more_weights, more_transitions in results:
            weights += more_weights
            transitions += more_transitions
        weights /= count
        weights[:, tags:] = 0
        return weights, transitions[:, :tags] / np.float32(count)

    def _learn(self, random: np.random.Generator, progress: Progress) -> tuple[Floats, Floats]:
        options, tags = self.options, self.shape[1]
        tokens = np.diff(self.examples.offsets)[self.sentences].sum()
        wanted = round(options.visits / max(tokens, 1) * min(1, 32 / tags) ** 0.5)
        epochs = options.epochs or min(max(wanted, 1), options.most_epochs)
        parts = max(len(self.sentences) // _BATCH, 8 // epochs, 1)
        learner = AdaGradState.of(*self.shape, self.examples.reaches, self.pairs)
        transitions, workspace = Transitions.of(np.zeros((tags, tags))), Workspace.of(LONGEST, tags)
        data = self.examples, self.pairs, self.targets
        for epoch in range(epochs):
            for part, batch in enumerate(np.array_split(random.permutation(self.sentences), parts)):
                done = (epoch + part / parts) / epochs
                progress("Training the tagger", done)
                rate = options.rate * min(1, 2 * (1 - done))
                step = StepSettings(*map(float, (rate, options.l2, options.dropout, _DAMPING)))
                draw = random.integers(1 << 63, dtype=np.uint64)
                descend(batch, *data, learner, transitions, workspace, step, draw)
        return learner.weights, transitions.scores


def _emission_weight(tokens: int) -> float:
    """Counting helps most on little text. This curve fits held-out treebanks and Brown."""
    return float(np.float32(0.3 * min(1, (30_000 / max(tokens, 1)) ** 0.3)))


def _as_classes(morphology: Morphology | None) -> list[WordClasses]:
    """A word's suffix, its prefix, and the set of its relatives."""
    if morphology is None:
        return []
    heads = np.where(morphology.relatives > 0, morphology.head_of + 1, 0)
    columns = morphology.suffix_of, morphology.prefix_of, heads
    return [WordClasses(morphology.vocabulary, ids, int(ids.max()) + 1) for ids in columns]
