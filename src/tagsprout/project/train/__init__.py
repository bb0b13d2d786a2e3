"""`train`: a tagger by any method, from full, partial or no token labels."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tagsprout.cluster.exchange import exchange
from tagsprout.cluster.words import WordStatistics
from tagsprout.core.casing import fold_capitals, fold_sentences
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import File, Files, as_paths
from tagsprout.core.labels import Labels
from tagsprout.core.lexicon import Lexicon
from tagsprout.core.parallel import ordered_map
from tagsprout.core.progress import Progress, part_of, silent
from tagsprout.core.settings import Orthography, Settings
from tagsprout.core.tagset import UNTAGGED, Tagset
from tagsprout.core.vocabulary import WordClasses
from tagsprout.formats.decoding import read_text
from tagsprout.morphology import Morphology, induce_morphology
from tagsprout.project.reading import ALL_CORES, BY_EXTENSION, NO_SETTINGS, ReadOptions
from tagsprout.project.reading.machines import Machines
from tagsprout.project.train.data import read_training_data
from tagsprout.taggers.baseline import train_baseline
from tagsprout.taggers.brill import train_brill
from tagsprout.taggers.brill.rules import Rule
from tagsprout.taggers.brill.wording import parse_rules
from tagsprout.taggers.crf_training import CrfOptions, train_crf
from tagsprout.taggers.hmm import ROUNDS, train_hmm
from tagsprout.taggers.model import Model
from tagsprout.taggers.tagger import Tagger

log = logging.getLogger(__name__)

METHODS = ("crf", "hmm", "brill", "baseline")
_CLASS_COUNTS = (20, 64)  # More runs than these two added nothing on held-out text.
_MINOR_TAG = 0.9  # The weight of an entry's later tags, where the lexicon gives none.
_FEW_TAGS = 0.1  # As a share of the tokens that the lexicon covers.
_LEXICON_WEIGHT = 0.2  # How much a token that only the lexicon labels counts beside a tagged one.


@dataclass(frozen=True)
class TrainOptions:
    method: str = "crf"
    seed: int = 0
    epochs: int | None = None  # The CRF's passes, or the HMM's rounds of Baum-Welch.
    order: int | None = None  # The HMM's: 1, or by default 2.
    max_rules: int | None = None
    encoder: str | None = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            remedy = f"Give --method one of {', '.join(METHODS)}."
            raise TagsproutError(f"There is no method called {self.method!r}.", remedy)
        if self.order not in (None, 1, 2):
            raise TagsproutError(f"There is no HMM of order {self.order}.", "Give --order 1 or 2.")
        self.refuse_unless("--epochs", self.epochs, "crf", "hmm")
        self.refuse_unless("--order", self.order, "hmm")
        self.refuse_unless("--max-rules", self.max_rules, "brill")
        self.refuse_unless("--encoder", self.encoder, "crf", "hmm")

    def refuse_unless(self, option: str, value: object, *methods: str) -> None:
        if value is not None and self.method not in methods:
            remedy = f"Leave it out, or give --method {' or '.join(methods)}."
            raise TagsproutError(f"{option} does not go with --method {self.method}.", remedy)


DEFAULTS = TrainOptions()


def train(
    tagged: Files,
    options: TrainOptions = DEFAULTS,
    *,
    raw: Files = (),
    lexicon: File | None = None,
    rules: File | None = None,
    settings: Settings | None = None,
    reading: ReadOptions = BY_EXTENSION,
    machines: Machines = ALL_CORES,
    progress: Progress = silent,
) -> Model:
    """A model from files. `rules` gives Brill's tagger its rules, and it then learns none."""
    options.refuse_unless("--rules", rules, "brill")
    if options.encoder and not raw:
        raise TagsproutError("--encoder teaches by tagging raw text.", "Give some with --raw.")
    progress("Reading", 0)
    files = as_paths(tagged), as_paths(raw), Path(lexicon) if lexicon else None
    data = read_training_data(*files, settings or Settings(), reading, machines)
    trainer = Trainer(options, data.lexicon, data.settings.orthography, machines.threads, progress)
    if rules is not None:
        trainer = replace(trainer, rules=read_rules(Path(rules), data.corpus.tagset))
    tagger = trainer.train(data.corpus, data.labels, data.raw)
    log.info(f"Trained the {options.method} tagger on {data.summary()}.")
    return Model(tagger, data.settings, data.lexicon)


def train_tagger(
    corpus: Corpus,
    options: TrainOptions = DEFAULTS,
    *,
    raw: Corpus | None = None,
    lexicon: Lexicon | None = None,
    orthography: Orthography = NO_SETTINGS,
    threads: int | None = None,
    progress: Progress = silent,
) -> Tagger:
    """Like `train`, from a corpus in memory. Its tagset must have the lexicon's tags."""
    trainer = Trainer(options, lexicon or Lexicon(), orthography, threads, progress)
    return trainer.train(corpus, Labels.hard(corpus), raw)


@dataclass(frozen=True, eq=False)
class Trainer:
    options: TrainOptions
    lexicon: Lexicon
    orthography: Orthography
    threads: int | None
    progress: Progress
    rules: Sequence[Rule] | None = None
    classes: Sequence[WordClasses] = ()
    morphology: Morphology | None = None

    def train(self, corpus: Corpus, labels: Labels, raw: Corpus | None) -> Tagger:
        """The labels are those of `corpus`, whose own tags are the likeliest of them."""
        whole = corpus if raw is None else _followed_by(corpus, raw)
        trainer = self._with_classes(whole) if self.options.method == "crf" else self
        if self.options.encoder and raw is not None:
            from tagsprout.project.train.distillation import teach

            quiet = replace(trainer, progress=silent)
            return teach(
                self.options.encoder,
                corpus,
                labels,
                raw,
                quiet._fit,
                seed=self.options.seed,
                threads=self.threads,
                progress=trainer.progress,
            )
        rows = np.pad(labels.rows, (0, len(whole) - len(corpus)), constant_values=-1)
        return trainer._fit(whole, replace(labels, rows=rows))

    def _with_classes(self, corpus: Corpus) -> "Trainer":
        folded = fold_capitals(corpus, self.orthography)
        self.progress("Finding word classes", 0)
        words, seed = WordStatistics.of(folded), self.options.seed
        clusterings = ordered_map(
            lambda size: exchange(words, size, seed), _CLASS_COUNTS, self.threads
        )
        return replace(
            self,
            classes=list(clusterings),
            morphology=induce_morphology(folded, self.orthography),
            progress=part_of(self.progress, 0.2, 1),
        )

    def _fit(self, corpus: Corpus, labels: Labels) -> Tagger:
        options, orthography = self.options, self.orthography
        corpus = fold_sentences(corpus, orthography)  # As `Model` will when it tags.
        if options.method == "brill":
            return train_brill(
                corpus,
                orthography=orthography,
                lexicon=self.lexicon,
                rules=self.rules,
                max_rules=options.max_rules,
                seed=options.seed,
                progress=self.progress,
            )
        table = self.lexicon.table(labels.tagset, _MINOR_TAG)
        listed = Labels(labels.tagset, table, self.lexicon.rows(corpus, orthography))
        if options.method == "baseline":
            return train_baseline(corpus, labels.over(listed), orthography=orthography)
        if options.method == "crf":
            return self._fit_crf(corpus, labels, listed)
        return train_hmm(
            corpus,
            labels.over(listed),
            orthography=orthography,
            order=options.order or 2,
            rounds=options.epochs or ROUNDS,
            threads=self.threads,
            progress=self.progress,
        )

    def _fit_crf(self, corpus: Corpus, labels: Labels, listed: Labels) -> Tagger:
        tagged, covered = np.count_nonzero(labels.rows >= 0), np.count_nonzero(listed.rows >= 0)
        if tagged < _FEW_TAGS * covered:
            # With few tags to go by, a CRF settles on one tag for each word. Baum-Welch does not.
            both = labels.over(listed)
            hmm = train_hmm(corpus, both, orthography=self.orthography, threads=self.threads)
            chosen = np.where(listed.rows >= 0, hmm.tag(corpus, both).tags, UNTAGGED)
            listed = Labels.hard(corpus.with_tags(labels.tagset, chosen))
        from_lexicon = np.arange(len(listed.table) + len(labels.table)) < len(listed.table)
        return train_crf(
            corpus,
            labels.over(listed),
            self.classes,
            orthography=self.orthography,
            morphology=self.morphology,
            weights=np.where(from_lexicon & (tagged > 0), _LEXICON_WEIGHT, 1),
            choices=from_lexicon,
            options=CrfOptions(epochs=self.options.epochs),
            seed=self.options.seed,
            threads=self.threads,
            progress=self.progress,
        )


def _followed_by(corpus: Corpus, raw: Corpus) -> Corpus:
    whole = Corpus.join([corpus, raw.without_tags()])
    return whole.with_tags(corpus.tagset, whole.tags_in(corpus.tagset))


def read_rules(path: Path, tagset: Tagset, encoding: str = "utf-8") -> tuple[Rule, ...]:
    text = read_text(path, encoding)
    if not text.strip():
        raise TagsproutError("This rules file is empty.", "For no rules, write only #.", path)
    return parse_rules(text.split("\n"), tagset, path)
