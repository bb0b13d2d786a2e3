"""The outcome of an evaluation, and how it reads in words and plain tables."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Tagging
from tagsprout.core.notebook import html_table
from tagsprout.evaluate import scores
from tagsprout.evaluate.alignment import AlignedScores
from tagsprout.evaluate.scores import Comparison, TagScores

CONFUSIONS = 10
NO_TAG = "(none)"
_SPLITS = ("tokens", "words", "sentences", "tags")


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A part is `None` where it does not apply. Unnamed classes have only `classes`."""

    gold: Corpus
    predicted: Tagging
    classes: scores.ClassScores
    tags: scores.TagScores | None = None
    familiarity: scores.Familiarity | None = None
    comparison: scores.Comparison | None = None
    fold_accuracies: tuple[float, ...] = ()
    aligned: AlignedScores | None = None

    def to_json(self) -> dict[str, Any]:
        """One flat object. Scores are shares, from 0 to 1."""
        found: dict[str, Any] = {"accuracy": None}
        for part in (self.classes, self.familiarity, self.comparison, self.aligned, self.tags):
            found |= asdict(part) if part else {}
        return found | ({"fold_accuracies": self.fold_accuracies} if self.fold_accuracies else {})

    def __str__(self) -> str:
        return summary(self)

    def _repr_html_(self) -> str:
        return html_table(("Measure", "Score", ""), figures(self))


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.2%}"


def figures(evaluation: Evaluation) -> Iterator[tuple[str, str, str]]:
    """Each figure's name, value and remark."""
    classes, tags, familiarity = evaluation.classes, evaluation.tags, evaluation.familiarity
    yield "Words scored", f"{classes.tokens:,}", f"in {classes.sentences:,} sentences"
    if classes.unpredicted_tokens:
        yield "With no prediction", f"{classes.unpredicted_tokens:,}", "counted as wrong"
    if tags:
        low, high = map(percent, tags.accuracy_interval)
        yield "Accuracy", percent(tags.accuracy), f"95% interval {low} to {high}"
    if evaluation.aligned:
        yield from _aligned_figures(evaluation.aligned)
    if familiarity:
        for name, count, accuracy in (
            ("Known words", familiarity.known_tokens, familiarity.known_accuracy),
            ("Unknown words", familiarity.unknown_tokens, familiarity.unknown_accuracy),
        ):
            yield name, percent(accuracy), f"of {count:,}"
    if tags:
        yield "Whole sentences", percent(tags.sentence_accuracy), ""
        yield "Kappa", f"{tags.kappa:.3f}", ""
    yield "Many-to-one", percent(classes.many_to_one), f"with {classes.classes:,} classes"
    yield "One-to-one", percent(classes.one_to_one), ""
    yield "V-measure", percent(classes.v_measure), ""
    if folds := evaluation.fold_accuracies:
        yield "Folds", str(len(folds)), f"from {percent(min(folds))} to {percent(max(folds))}"
    if evaluation.comparison:
        yield from _comparison_figures(evaluation.comparison)


def _aligned_figures(aligned: AlignedScores) -> Iterator[tuple[str, str, str]]:
    """Where the words are the same, the tags' F1 would only repeat the accuracy."""
    for name, score in asdict(aligned).items():
        if score is not None and (aligned.words_f1 < 1 or name.removesuffix("_f1") not in _SPLITS):
            yield f"F1, {name.removesuffix('_f1')}", percent(score), ""


def _comparison_figures(comparison: Comparison) -> Iterator[tuple[str, str, str]]:
    low, high = (f"{100 * bound:+.2f}" for bound in comparison.difference_interval)
    verdict = "is unlikely to be chance" if comparison.p_value < 0.05 else "could be chance"
    yield "The other tagger", percent(comparison.other_accuracy), ""
    yield "Lead over it", f"{100 * comparison.difference:+.2f}", f"95% interval {low} to {high}"
    yield "Paired test, p", f"{comparison.p_value:.4f}", f"the difference {verdict}"
    yield "Kappa between them", f"{comparison.kappa_with_other:.3f}", ""


def summary(evaluation: Evaluation) -> str:
    lines = [f"{name:<19}{value:>10}  {remark}" for name, value, remark in figures(evaluation)]
    if evaluation.tags:
        lines += _tag_tables(evaluation.tags)
    return "".join(f"{line.rstrip()}\n" for line in lines)


def _tag_tables(scores: TagScores) -> Iterator[str]:
    width = max(len("Predicted"), *map(len, scores.tags)) + 2
    yield f"\n{'Tag':<{width}}{'Gold':>10}{'Predicted':>11}{'Precision':>11}{'Recall':>9}{'F1':>9}"
    for name, tag in scores.tags.items():
        yield (
            f"{name:<{width}}{tag.gold_tokens:>10,}{tag.predicted_tokens:>11,}"
            f"{percent(tag.precision):>11}{percent(tag.recall):>9}{percent(tag.f1):>9}"
        )
    if scores.confusions:
        yield f"\n{'Gold':<{width}}{'Predicted':<{width}}{'Errors':>8}"
    for error in scores.confusions[:CONFUSIONS]:
        yield f"{error.gold:<{width}}{error.predicted or NO_TAG:<{width}}{error.count:>8,}"
