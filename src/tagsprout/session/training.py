"""Learning from answers in the background, so that no key ever waits for it.

Three threads each take the latest answers, however many came meanwhile. One renews the
suggestions, one trains the whole tagger, and one writes the project's results in a pause.
"""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tagsprout.annotate.queue import expected_gains
from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import Tagset
from tagsprout.evidence.base import Evidence
from tagsprout.naming.analysis import Analysis
from tagsprout.pipeline.induction import FittedTagger, fit_tagger, word_beliefs
from tagsprout.session.state import AnnotationState
from tagsprout.taggers.guessers import (
    Examples,
    RuleGuesser,
    ShareGuesser,
    train_rule_guesser,
    train_share_guesser,
)

# Seconds without an answer before a job starts, and the longest that it is put off.
_TRAINING_DELAY = (1, 10)
_WRITING_DELAY = (20, 300)
_WORTH_OFFERING = 0.02


class Worker:
    """Runs the job on its own thread after each `wake`, once for all that came while it was busy.

    First it waits for `patience` seconds with no wake, but no longer than `limit` in all.
    """

    def __init__(self, job: Callable[[], None], patience: float = 0, limit: float = 0) -> None:
        self.problem: str | None = None
        self._job = job
        self._patience = patience
        self._limit = limit
        self._changed = threading.Condition()
        self._wakes = self._served = 0
        self._stopped = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def busy(self) -> bool:
        return self._served < self._wakes

    def wake(self) -> None:
        with self._changed:
            self._wakes += 1
            self._changed.notify_all()

    def wait(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self.busy or self._stopped)

    def stop(self) -> None:
        """Returns once a job that has started is over."""
        with self._changed:
            self._stopped = True
            self._changed.notify_all()
        self._thread.join()

    def _run(self) -> None:
        while wakes := self._next_turn():
            try:
                self._job()
                self.problem = None
            except Exception as error:  # Answers must still be taken, and the next try may work.
                expected = isinstance(error, TagsproutError | OSError)
                self.problem = f"Your answers are saved, but the results lag behind them. {error}"
                logging.getLogger(__name__).error("%s", self.problem, exc_info=not expected)
            with self._changed:
                self._served = wakes
                self._changed.notify_all()

    def _next_turn(self) -> int:
        """The number of wakes that the next job will serve, or 0 to stop."""
        with self._changed:
            self._changed.wait_for(lambda: self.busy or self._stopped)
            deadline = time.monotonic() + self._limit
            while not self._stopped and (left := deadline - time.monotonic()) > 0:
                if not self._changed.wait(min(self._patience, left)):
                    break
            return 0 if self._stopped else self._wakes


@dataclass(frozen=True, eq=False)
class Suggestions:
    beliefs: Floats  # Folded words x tags.
    by_gain: Ints
    guessers: tuple[RuleGuesser, ShareGuesser] | None  # None until a word has an answer.


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A tagger and its evidence, which took in `position` events of the log."""

    position: int
    evidence: list[Evidence]
    fitted: FittedTagger


@dataclass(frozen=True)
class Offer:
    """A suggestion that one key accepts. A source always has the same keys."""

    key: str
    source: str
    tags: tuple[str, ...]
    chances: tuple[float, ...] = ()
    why: str = ""

    def __str__(self) -> str:
        chances = [f" {chance:.0%}" for chance in self.chances] or [""]
        return f"{self.key} {self.source}: {', '.join(map(str.__add__, self.tags, chances))}"


def offer(suggestions: Suggestions, word: int, spelling: str, tagset: Tagset) -> list[Offer]:
    """The model's best tags, then the winner-takes-all and the all-are-winners guesses."""
    beliefs = suggestions.beliefs[word]
    offers = [
        Offer(key, "model", (tagset.names[tag],), (float(beliefs[tag]),))
        for key, tag in zip("123", np.argsort(-beliefs, kind="stable"), strict=False)
        if key == "1" or beliefs[tag] >= _WORTH_OFFERING
    ]
    if suggestions.guessers:
        rules, shares = suggestions.guessers
        why = " ".join(rules.explain(spelling)) or "Most answered words have this tag."
        tags, chances = zip(*shares.guess(spelling), strict=True)
        offers.append(Offer("4", "spelling rules", (rules.guess(spelling),), why=why))
        offers.append(Offer("5", "spelling odds", tags, chances))
    return offers


def train_guessers(
    analysis: Analysis, beliefs: Floats, settled: Ints, seed: int
) -> tuple[RuleGuesser, ShareGuesser]:
    """From the words that people have settled, whose beliefs are what those people said."""
    spellings, settings = analysis.folded.vocabulary.words, analysis.settings
    words = [spellings[word] for word in settled.tolist()]
    examples = Examples(words, beliefs[settled], settings.tagset, settings.orthography)
    return train_rule_guesser(examples, seed), train_share_guesser(examples, seed)


class BackgroundTrainer:
    """`write` puts a checkpoint's results in the project."""

    def __init__(
        self, state: AnnotationState, seed: int, write: Callable[[Checkpoint], None]
    ) -> None:
        self._latest = state
        self._analysis = state.given.analysis
        self._seed = seed
        self._write = write
        self.checkpoint = self._learn(state)
        self.suggestions = self._suggestions(state, self.checkpoint.fitted.beliefs)
        self._suggester = Worker(self._suggest)
        self._trainer = Worker(self._train, *_TRAINING_DELAY)
        self._writer = Worker(lambda: write(self.checkpoint), *_WRITING_DELAY)
        self._workers = (self._suggester, self._trainer, self._writer)
        self._writer.wake()

    @property
    def busy(self) -> bool:
        return self._suggester.busy or self._trainer.busy

    @property
    def problem(self) -> str | None:
        return next(filter(None, (worker.problem for worker in self._workers)), None)

    def update(self, state: AnnotationState) -> None:
        self._latest = state
        self._suggester.wake()
        self._trainer.wake()

    def wait(self) -> None:
        """Returns once the suggestions and the tagger have taken in every answer."""
        self._suggester.wait()
        self._trainer.wait()

    def flush(self) -> None:
        """Returns once the results hold every answer."""
        self._trainer.wait()
        self._write(self.checkpoint)

    def stop(self) -> None:
        for worker in self._workers:
            worker.stop()

    def catch_up(self) -> None:
        """Train and write now, on this thread. Stop the others first."""
        self._train()
        self._write(self.checkpoint)

    def _suggest(self) -> None:
        state = self._latest
        self.suggestions = self._suggestions(state, word_beliefs(self._analysis, state.evidence))

    def _suggestions(self, state: AnnotationState, beliefs: Floats) -> Suggestions:
        settled = np.flatnonzero(state.settled_words)
        guessers = (
            train_guessers(self._analysis, beliefs, settled, self._seed) if len(settled) else None
        )
        counts = state.given.untagged_counts
        gains = expected_gains(counts, beliefs, state.settled_words, self._analysis.clusterings)
        return Suggestions(beliefs, np.argsort(-gains, kind="stable"), guessers)

    def _train(self) -> None:
        if self._latest.position != self.checkpoint.position:
            self.checkpoint = self._learn(self._latest)
            self._writer.wake()

    def _learn(self, state: AnnotationState) -> Checkpoint:
        fitted = fit_tagger(self._analysis, state.evidence, seed=self._seed)
        return Checkpoint(state.position, state.evidence, fitted)
