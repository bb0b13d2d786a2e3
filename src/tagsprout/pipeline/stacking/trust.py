"""How far a set of weak labels can be believed, in figures and in words."""

from dataclasses import dataclass

from tagsprout.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Trust:
    """Estimates made without gold labels. Every figure is a share, from 0 to 1."""

    name: str
    text: float  # How many of these weak labels are right.
    words: Floats  # The same for each word; NaN where there is no weak label of it.
    coverage: float  # Tokens that have a weak label.
    confidence: float | None  # Their own, if they give any.
    consistency: float  # Two uses of a word get the same tag, beyond chance.
    class_agreement: float  # Two words of one of our classes get the same tag, beyond chance.
    changed: float  # Tokens whose likeliest tag they change.
    answers: int  # The number of answered words that they were checked against.

    def describe(self) -> list[str]:
        """A verdict and then its grounds, as plain sentences."""
        percent = round(self.text * 20) * 5
        verdict = next(words for least, words in _VERDICTS if percent >= least)
        grounds = [
            f"their consistency across a word's uses ({self.consistency:.0%} beyond chance)",
            f"their agreement with our word classes ({self.class_agreement:.0%} beyond chance)",
            "their agreement with our own guesses",
        ]
        if self.confidence is not None:
            grounds.insert(0, f"their own confidence ({self.confidence:.0%})")
        if self.answers:
            grounds.append(f"your tags for {self.answers:,} of the words")
        return [
            f"We trust {self.name} {verdict}: we estimate that about "
            f"{percent}% of those tags are right.",
            f"The estimate comes from {', '.join(grounds[:-1])} and {grounds[-1]}.",
            f"They cover {self.coverage:.0%} of the text, and outweigh our own guess for "
            f"{self.changed:.0%} of it.",
        ]


_VERDICTS = (
    (75, "a great deal"),
    (50, "in part"),
    (35, "only a little"),
    (0, "hardly at all"),
)
