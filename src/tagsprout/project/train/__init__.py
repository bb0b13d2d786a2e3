"""`train`: a tagger by any method, from full, partial or no token labels."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tagsprout.cluster.exchange import exchange
from tagsprout.cluster.words import WordStatistics
from tagsprout.core.casing import fold_capitals
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import File, Files, as_paths
from tagsprout.core.labels import Labels
from tagsprout.core.lexicon import Lexicon
from tagsprout.core.parallel import ordered_map
from tagsprout.core.progress import Progress, part_of, silent
from tagsprout.core.settings import Orthography, Settings
from tagsprout.core.tagset import Tagset
from tagsprout.formats.decoding import read_text
from tagsprout.morphology import induce_morphology
from tagsprout.project.reading import ALL_CORES, BY_EXTENSION, NO_SETTINGS, ReadOptions
from tagsprout.project.reading.machines import Machines
from tagsprout.project.train.columns import learn_columns
from tagsprout.project.train.data import read_training_data
from tagsprout.project.train.splitting import learn_splitting
from tagsprout.taggers import COLUMNS, DEFAULT_METHOD, METHODS
from tagsprout.taggers.brill.rules import Transformation
from tagsprout.taggers.brill.wording import parse_rules
from tagsprout.taggers.model import Model
from tagsprout.taggers.splitting.apostrophe import UsualApostrophe
from tagsprout.taggers.splitting.multiwords import MultiwordSplitter
from tagsprout.taggers.tagger import BaseTagger, Training

log = logging.getLogger(__name__)

_CLASS_COUNTS = (20, 64)  # More clusterings than these two added nothing on held-out text.


@dataclass(frozen=True)
class TrainOptions:
    method: str = DEFAULT_METHOD
    seed: int = 0
    epochs: int | None = None  # The CRF's passes, or the HMM's rounds of Baum-Welch.
    order: int | None = None  # The HMM's: 1, or by default 2.
    max_rules: int | None = None
    encoder: str | None = None
    also: tuple[str, ...] = ()  # The columns to learn besides the tags: lemma, feats, xpos.

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            remedy = f"Give `method=` one of {', '.join(METHODS)}."
            raise TagsproutError(f"There is no method called {self.method!r}.", remedy)
        if self.order not in (None, 1, 2):
            raise TagsproutError(f"There is no HMM of order {self.order}.", "Give `order=` 1 or 2.")
        given = self.also.split(",") if isinstance(self.also, str) else self.also
        object.__setattr__(self, "also", tuple(filter(None, (n.strip().lower() for n in given))))
        for name in set(self.also) - set(COLUMNS):
            remedy = f"Give `also=` any of {', '.join(COLUMNS)}."
            raise TagsproutError(f"There is no column {name!r} to learn.", remedy)
        for option, value in vars(self).items():
            self.check_method_takes(option, value)

    def check_method_takes(self, option: str, value: object) -> None:
        methods = [name for name, method in METHODS.items() if option in method.options]
        if value is not None and methods and self.method not in methods:
            cause = f"`{option}=` does not go with `method={self.method}`."
            raise TagsproutError(cause, f"Leave it out, or give `method=` {' or '.join(methods)}.")


DEFAULTS = TrainOptions()


def train(
    tagged: Files,
    options: TrainOptions = DEFAULTS,
    *,
    raw: Files = (),
    lexicon: File | None = None,
    rules: File | None = None,
    settings: Settings | None = None,
    reviewed: bool | None = None,
    reading: ReadOptions = BY_EXTENSION,
    machines: Machines = ALL_CORES,
    progress: Progress = silent,
) -> Model:
    """Train a model from tagged text, partly tagged text, or a lexicon and raw text.

    Args:
        tagged: Files or folders, tagged fully or in part.
        options: The method, its own settings, and the columns to learn besides the tags.
        raw: Further text with no tags.
        lexicon: A table of words and their tags, which are never overruled.
        rules: A file of rules for Brill's tagger, which then learns none.
        settings: The orthography and the tagset.
        reviewed: A person has checked every tag. Otherwise our own guesses are left out.
        reading: How to read the files, where their extensions are not enough.
        machines: The threads to use.
        progress: Called with the name of each step and the share of the work that is done.
    """
    options.check_method_takes("rules", rules)
    if options.encoder and not raw:
        raise TagsproutError("`encoder=` teaches by tagging raw text.", "Give some with `raw=`.")
    if options.also and not tagged:
        raise TagsproutError("`also=` learns from tagged text.", "Name a tagged CoNLL-U file.")
    progress("Reading", 0)
    files = as_paths(tagged), as_paths(raw), Path(lexicon) if lexicon else None
    data = read_training_data(*files, settings or Settings(), reading, machines, reviewed)
    if "xpos" in options.also and data.settings.column == "xpos":
        raise TagsproutError("The tags are already those of XPOS.", "Take xpos out of `also=`.")
    training = Training(
        data.settings.orthography,
        data.lexicon,
        rules=None if rules is None else read_rules(Path(rules), data.corpus.tagset),
        threads=machines.threads,
        progress=part_of(progress, 0, 0.5 if options.also else 0.9),
    )
    tagger = _fit(data.corpus, data.labels, data.raw, options, training)
    log.info(f"Trained the {options.method} tagger on {data.summary()}.")
    progress("Learning the columns and the splitting" if options.also else "Learning to split", 0.9)
    learners: list[Callable[..., Any]] = [MultiwordSplitter.train, learn_splitting]
    learners += [partial(learn_columns, options.also)] if options.also else []
    given = data.documents, data.settings.orthography, options.seed
    more = ordered_map(lambda learn: learn(*given), learners, machines.threads)
    model = Model(tagger, data.settings, data.lexicon, *more)
    return replace(model, apostrophe=UsualApostrophe.of(data.corpus))


def train_tagger(
    corpus: Corpus,
    options: TrainOptions = DEFAULTS,
    *,
    raw: Corpus | None = None,
    lexicon: Lexicon | None = None,
    orthography: Orthography = NO_SETTINGS,
    threads: int | None = None,
    progress: Progress = silent,
) -> BaseTagger:
    """Train a tagger on a corpus in memory.

    Args:
        corpus: Sentences that are tagged fully or in part.
        options: The method, and its own settings.
        raw: Further text with no tags.
        lexicon: Words and their tags, which must be in the corpus's tagset.
        orthography: The language's case folding.
        threads: How many to use. By default, one for each core.
        progress: Called with the name of each step and the share of the work that is done.
    """
    training = Training(orthography, lexicon or Lexicon(), threads=threads, progress=progress)
    return _fit(corpus, Labels.hard(corpus), raw, options, training)


def _fit(
    corpus: Corpus, labels: Labels, raw: Corpus | None, options: TrainOptions, training: Training
) -> BaseTagger:
    """The labels are those of `corpus`, whose own tags are the likeliest of them."""
    chosen = {name: getattr(options, name) for name in ("seed", "epochs", "order", "max_rules")}
    training = replace(training, **chosen)
    whole = corpus if raw is None else _followed_by(corpus, raw)
    if METHODS[options.method].uses_classes:
        training = _with_classes(training, whole)
    if options.encoder and raw is not None:
        from tagsprout.project.train.distillation import distil

        return distil(options.encoder, options.method, corpus, labels, raw, training)
    rows = np.pad(labels.rows, (0, len(whole) - len(corpus)), constant_values=-1)
    return training.fit(options.method, whole, replace(labels, rows=rows))


def _with_classes(training: Training, corpus: Corpus) -> Training:
    folded = fold_capitals(corpus, training.orthography)
    training.progress("Finding word classes", 0)
    words = WordStatistics.of(folded)
    clusterings = ordered_map(
        lambda size: exchange(words, size, training.seed), _CLASS_COUNTS, training.threads
    )
    return replace(
        training,
        classes=list(clusterings),
        morphology=induce_morphology(folded, training.orthography),
        progress=part_of(training.progress, 0.2, 1),
    )


def _followed_by(corpus: Corpus, raw: Corpus) -> Corpus:
    whole = Corpus.join([corpus, raw.without_tags()])
    return whole.with_tags(corpus.tagset, whole.tags_in(corpus.tagset))


def read_rules(path: Path, tagset: Tagset, encoding: str = "utf-8") -> tuple[Transformation, ...]:
    text = read_text(path, encoding)
    if not text.strip():
        raise TagsproutError("This rules file is empty.", "For no rules, write only #.", path)
    return parse_rules(text.split("\n"), tagset, path)
