"""How far an annotation has come, and what is left. Any thread may ask, without the lock."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from tagsprout.annotate.estimate import (
    FEWEST_CHECKS,
    Effort,
    Estimate,
    estimate_accuracy,
    measure_effort,
)
from tagsprout.annotate.outlook import answers_needed
from tagsprout.core.arrays import Ints
from tagsprout.session.state import Replica
from tagsprout.session.training import BackgroundTrainer

TARGETS = (0.85, 0.9, 0.93, 0.95, 0.96, 0.97, 0.98, 0.99)
USUAL_TARGET = 0.95


class WorkLeft(NamedTuple):
    target: float
    answers: int | None  # As `answers_needed` gives them.
    measured: bool  # It starts from the blind checks, and not from the model's own confidence.


@dataclass(frozen=True, eq=False)
class Tally:
    replica: Replica
    trainer: BackgroundTrainer
    sample: Ints
    annotator: str

    def effort(self, everyone: bool = False) -> Effort:
        with self.replica.answers() as answers:
            events = [event for event in answers.counted.values() if event.kind != "retag"]
        own = [event for event in events if everyone or event.annotator == self.annotator]
        return measure_effort(own, self.replica.given.analysis.folded)

    def estimate(self) -> Estimate | None:
        tags = self.trainer.checkpoint.fitted.tagging.tags
        with self.replica.answers() as answers:
            return estimate_accuracy(answers, self.sample, tags)

    def outlooks(self, targets: Iterable[float], estimate: Estimate | None) -> list[WorkLeft]:
        """None of them, until there is an accuracy to start from."""
        measured = estimate if estimate and estimate.checked >= FEWEST_CHECKS else None
        accuracy = measured.accuracy if measured else self.trainer.uses.accuracy
        if accuracy is None:
            return []
        untagged = self.replica.given.untagged_counts
        # A word that a lexicon or a file has tagged took the place of an early, fruitful answer.
        done, words = self.effort(everyone=True).answers + int((untagged == 0).sum()), len(untagged)
        return [
            WorkLeft(target, answers_needed(accuracy, done, words, target), bool(measured))
            for target in targets
        ]
