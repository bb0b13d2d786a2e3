"""Training the CRF from hard, soft, ambiguous or missing labels.

Independent learners descend from zero, each in its own order and with its own dropout, and their
weights are averaged. They run on threads, and their number does not depend on the threads'.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.parallel import ordered_map
from tagsprout.core.progress import Progress, silent
from tagsprout.core.settings import Orthography
from tagsprout.core.vocabulary import WordClasses
from tagsprout.morphology import Morphology
from tagsprout.sequence.dense import Moves, Sheet
from tagsprout.sequence.simd import padded
from tagsprout.taggers.baseline import sightings
from tagsprout.taggers.crf import CrfTagger
from tagsprout.taggers.crf.descent import LONGEST, Examples, Learner, Step, descend
from tagsprout.taggers.crf.examples import Text
from tagsprout.taggers.crf.features import Pairs, reaches_of, traits_of
from tagsprout.taggers.crf.gradient import Targets
from tagsprout.taggers.crf.known_words import KnownWords
from tagsprout.taggers.hmm.emissions import Channel, Clues
from tagsprout.taggers.spellings import PLAIN, Forms

_BATCH = 2000  # Sentences between two reports of progress.
_DAMPING = 0.1  # Added to AdaGrad's sums, so that a small first gradient makes a small step.
_MOST_WEIGHTS = 32_000_000  # Past this, the rarest features are left out.
_MOST_PAIRS = 300_000
_SLIGHT = 0.05  # A feature with no weight this large is dropped, for a smaller, quicker model.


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
    hiding: float = 1.0  # A word used n times is hidden hiding / (hiding + n) of the time.
    pairs: bool = True  # Whether to use pairs of traits, which only labels of tokens repay.
    channel: bool = True  # Whether to multiply in the HMM's channel model.


FROM_BELIEFS = CrfOptions(visits=1_200_000, most_epochs=6, dropout=0.3, pairs=False, channel=False)
FROM_PEOPLE = CrfOptions()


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
    """`weights` and `choices` have a value for each row of the labels' table.

    A row is a distribution for the confidences to reproduce, unless `choices` marks it as meaning
    "one of these tags, as the context decides". The first of the `classes` also goes into pairs.
    """
    tags = len(labels.tagset)
    targets, label_rows = Targets.of(labels, weights, choices)
    offsets = _in_pieces(corpus.offsets)
    labelled = np.logical_or.reduceat(label_rows < len(labels.table), offsets[:-1])

    forms = Forms.of(corpus, orthography)
    known = KnownWords.of(corpus, forms, classes, _as_classes(morphology), orthography)
    reaches = reaches_of(known)
    taught = np.repeat(labelled, np.diff(offsets))
    text = Text(offsets, forms.of_token, taught, traits_of(forms, known))
    index = text.indexed(reaches, _MOST_WEIGHTS // padded(tags), _MOST_PAIRS * options.pairs)
    form_rows, pairs = text.with_hidden_forms(index)
    hiding = text.hiding(options.hiding)
    examples = Examples(
        offsets, text.forms, label_rows, form_rows, reaches, index.pair_slots, hiding
    )

    course = _Course(
        examples, pairs, targets, np.flatnonzero(labelled), (index.rows, tags), options
    )
    learned, transitions = course.average(seed, threads, progress)
    index, learned = index.without_slight(learned, _SLIGHT)
    channel, weight = None, 0.0
    if options.channel:
        counted = Labels(labels.tagset, targets.counts[:, :tags], label_rows)
        channel = Channel.estimate(Clues.of(forms), *sightings(forms.of_token, counted), tags)
        weight = _channel_weight(int(taught.sum()))
        # The CRF gives way by a little, which keeps the confidence calibrated.
        learned /= 1 + weight
        transitions /= 1 + weight
    # Rounded as they will be stored, so that a model tags the same before and after it is saved.
    learned[:] = learned.astype(np.float16)
    keys = index.trait_keys, index.trait_rows, index.pair_keys
    return CrfTagger(
        labels.tagset, orthography, known, *keys, learned, transitions, channel, weight
    )


@dataclass(frozen=True, eq=False)
class _Course:
    """What every learner goes through."""

    examples: Examples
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
        learner = Learner.of(*self.shape, self.examples.reaches, self.pairs)
        moves, sheet = Moves.of(np.zeros((tags, tags))), Sheet.of(LONGEST, tags)
        lesson = self.examples, self.pairs, self.targets
        for epoch in range(epochs):
            for part, batch in enumerate(np.array_split(random.permutation(self.sentences), parts)):
                done = (epoch + part / parts) / epochs
                progress("Training the tagger", done)
                rate = options.rate * min(1, 2 * (1 - done))
                step = Step(*map(float, (rate, options.l2, options.dropout, _DAMPING)))
                draw = random.integers(1 << 63, dtype=np.uint64)
                descend(batch, *lesson, learner, moves, sheet, step, draw)
        return learner.weights, moves.scores


def _channel_weight(tokens: int) -> float:
    """Counting helps most on little text. This curve fits held-out treebanks and Brown."""
    return float(np.float32(0.3 * min(1, (30_000 / max(tokens, 1)) ** 0.3)))


def _as_classes(morphology: Morphology | None) -> list[WordClasses]:
    """A word's suffix, its prefix, and the set of its relatives."""
    if morphology is None:
        return []
    heads = np.where(morphology.relatives > 0, morphology.head_of + 1, 0)
    columns = morphology.suffix_of, morphology.prefix_of, heads
    return [WordClasses(morphology.vocabulary, ids, int(ids.max()) + 1) for ids in columns]


def _in_pieces(offsets: Ints) -> Ints:
    long = np.flatnonzero(np.diff(offsets) > LONGEST)
    cuts = [np.arange(offsets[at], offsets[at + 1], LONGEST)[1:] for at in long]
    return np.sort(np.concatenate([offsets, *cuts])).astype(np.int64)
