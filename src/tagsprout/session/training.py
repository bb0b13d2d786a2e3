"""Learning from answers in the background, so that no key ever waits for it.

Four threads each take the latest answers, however many came meanwhile. One renews the suggestions
and the questions about words, one the costlier questions about uses, one trains the whole tagger,
and one writes the project's results in a pause.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import Tagset
from tagsprout.evidence.base import Evidence
from tagsprout.naming.analysis import Analysis
from tagsprout.pipeline.induction import Beliefs, FittedTagger, combine_evidence, fit_tagger
from tagsprout.session.agenda import UseAgenda, WordAgenda
from tagsprout.session.questions import QuestionQueue
from tagsprout.session.state import Replica, Snapshot, named_by
from tagsprout.taggers.guessers import (
    Examples,
    RuleGuesser,
    ShareGuesser,
    train_rule_guesser,
    train_share_guesser,
)

# Seconds without an answer before a job starts, and the longest that it is put off.
_SUGGESTING_DELAY = (0.15, 0.5)  # The time that the page takes to show the next question.
_TRAINING_DELAY = (1, 10)
_WRITING_DELAY = (20, 300)
_WORTH_OFFERING = 0.02
_SHORT_TEXT = 100_000  # Tokens. The start waits for the questions about its uses.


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
    second_opinions: Floats  # The same, with no heed to each word's own answer.
    settled: Bools  # The words whose beliefs are what a person said.
    agenda: WordAgenda
    guessers: tuple[RuleGuesser, ShareGuesser] | None  # None until a word has an answer.


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A tagger and its evidence, which took in `position` events of the log."""

    position: int
    evidence: list[Evidence]
    fitted: FittedTagger


@dataclass(frozen=True)
class Effect:
    """What the tagger made of the answers and undos after `start`, up to `end`, in the log."""

    start: int
    end: int
    answers: int
    undos: int
    changed: int  # The tokens with a new tag, beside those that the answers were about.
    uses: int  # The uses with a new tag, of the words that were answered as a whole.

    def describe(self, latest: bool) -> str:
        """`latest` says that no answer has come since."""

        def count(number: int, noun: str) -> str:
            return f"{number:,} {noun}{'s' * (number != 1)}"

        causes = {noun: n for noun, n in (("answer", self.answers), ("undo", self.undos)) if n}
        if self.answers + self.undos == 1:
            cause = f"{'the last' if latest else 'an earlier'} {next(iter(causes))}"
        else:
            counts = (count(n, noun if latest else f"earlier {noun}") for noun, n in causes.items())
            cause = f"{'the last ' * latest}{' and '.join(counts)} together"
        uses = f"{count(self.uses, 'use')} and " * bool(self.uses)
        return f"{uses}{count(self.changed, 'other token')} changed by {cause}"


@dataclass(frozen=True)
class Offer:
    """A suggestion that one key accepts. A source always has the same keys."""

    key: str
    source: str
    tags: tuple[str, ...]
    chances: tuple[float, ...] = ()
    why: str = ""

    def __str__(self) -> str:
        odds = (f"{tag} {chance:.0%}" for tag, chance in zip(self.tags, self.chances, strict=False))
        return f"{self.key} {self.source}: {', '.join(odds) or ' '.join(self.tags)}"


def likeliest(chances: Floats, tagset: Tagset) -> list[Offer]:
    """The model's best tags."""
    return [
        Offer(key, "model", (tagset.names[tag],), (float(chances[tag]),))
        for key, tag in zip("123", np.argsort(-chances, kind="stable"), strict=False)
        if key == "1" or chances[tag] >= _WORTH_OFFERING
    ]


def spelling_guesses(suggestions: Suggestions, spelling: str) -> list[Offer]:
    """The winner-takes-all and the all-are-winners guesses."""
    if not suggestions.guessers:
        return []
    rules, shares = suggestions.guessers
    why = " ".join(rules.explain(spelling)) or "Most answered words have this tag."
    tags, chances = zip(*shares.guess(spelling), strict=True)
    return [
        Offer("4", "spelling rules", (rules.guess(spelling),), why=why),
        Offer("5", "spelling odds", tags, chances),
    ]


def train_guessers(
    analysis: Analysis, beliefs: Floats, settled: Ints, seed: int
) -> tuple[RuleGuesser, ShareGuesser]:
    """From the words that people have settled, whose beliefs are what those people said."""
    spellings, settings = analysis.folded.vocabulary.words, analysis.settings
    words = [spellings[word] for word in settled.tolist()]
    examples = Examples(words, beliefs[settled], settings.tagset, settings.orthography)
    return train_rule_guesser(examples, seed), train_share_guesser(examples, seed)


class BackgroundTrainer:
    """`write` puts a checkpoint's results in the project, and `written` gives the tagger behind
    the results that it has, if they took in that many events."""

    def __init__(
        self,
        replica: Replica,
        seed: int,
        write: Callable[[Checkpoint], None],
        written: Callable[[Beliefs, int], FittedTagger | None],
    ) -> None:
        self._replica = replica
        self._analysis = replica.given.analysis
        self._seed = seed
        self._write = write
        self.effects: tuple[Effect, ...] = ()  # The last few, oldest first.
        self.uses = UseAgenda()
        state = replica.snapshot()
        beliefs = combine_evidence(self._analysis, state.evidence)
        self.checkpoint = self._learn(state, beliefs, written(beliefs, state.position))
        short = len(self._analysis.folded) <= _SHORT_TEXT
        # On a long text the two slow jobs take turns, and wait for a pause, to leave keys a core.
        self._turn: AbstractContextManager[object] = nullcontext() if short else threading.Lock()
        self._asker = Worker(self._ask, *(() if short else _TRAINING_DELAY))
        self._suggest_from(state, beliefs)
        self._suggester = Worker(self._suggest, *(() if short else _SUGGESTING_DELAY))
        self._trainer = Worker(self._train, *_TRAINING_DELAY)
        self._writer = Worker(lambda: write(self.checkpoint), *_WRITING_DELAY)
        self._workers = (self._suggester, self._asker, self._trainer, self._writer)
        self._writer.wake()
        if short:
            self._asker.wait()

    @property
    def busy(self) -> bool:
        return self.asking or self._trainer.busy

    @property
    def asking(self) -> bool:
        """Whether the questions lag behind the answers."""
        return self._suggester.busy or self._asker.busy

    @property
    def problem(self) -> str | None:
        return next(filter(None, (worker.problem for worker in self._workers)), None)

    def update(self) -> None:
        self._suggester.wake()
        self._trainer.wake()

    def wait_for_questions(self) -> None:
        self._suggester.wait()
        self._asker.wait()

    def wait(self) -> None:
        """Returns once the suggestions, the questions and the tagger have taken in every answer."""
        self.wait_for_questions()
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
        state = self._replica.snapshot()
        self._suggest_from(state, combine_evidence(self._analysis, state.evidence))

    def _suggest_from(self, state: Snapshot, beliefs: Beliefs) -> None:
        settled, of_words = np.flatnonzero(state.settled_words), beliefs.of_words
        guessers = (
            train_guessers(self._analysis, of_words, settled, self._seed) if len(settled) else None
        )
        queue = QuestionQueue(self._analysis, beliefs, state.looks, state.left_be)
        self.suggestions = Suggestions(
            of_words,
            beliefs.second_opinions,
            state.settled_words,
            WordAgenda.of(queue, state),
            guessers,
        )
        self._queue = queue, state.position
        self._asker.wake()

    def _ask(self) -> None:
        with self._turn:
            self.uses = UseAgenda.of(*self._queue)

    def _train(self) -> None:
        if self._replica.position != self.checkpoint.position:
            with self._turn:
                learned = self._learn(self._replica.snapshot())
            effect = self._effect(self.checkpoint, learned)
            if effect.answers or effect.undos:
                self.effects = (*self.effects[-9:], effect)
            self.checkpoint = learned
            self._writer.wake()

    def _learn(
        self, state: Snapshot, beliefs: Beliefs | None = None, fitted: FittedTagger | None = None
    ) -> Checkpoint:
        analysis = self._analysis
        fitted = fitted or fit_tagger(analysis, state.evidence, seed=self._seed, beliefs=beliefs)
        return Checkpoint(state.position, state.evidence, fitted)

    def _effect(self, before: Checkpoint, after: Checkpoint) -> Effect:
        folded = self._analysis.folded
        changed = before.fitted.tagging.tags != after.fitted.tagging.tags
        own_words = np.zeros(len(folded.vocabulary), bool)
        with self._replica.answers() as answers:
            events = answers.events[before.position : after.position]
            learned = [event for event in events if answers.subject(event).kind == "answer"]
            for event in map(answers.subject, learned):
                words, tokens = named_by(event, answers, folded)
                own_words[words], changed[tokens] = True, False
        others, uses = np.bincount(own_words[folded.word_ids[changed]], minlength=2).tolist()
        undos = sum(event.kind == "undo" for event in learned)
        return Effect(before.position, after.position, len(learned) - undos, undos, others, uses)
