"""A dictionary that was made for people, and how much of a text it reaches."""

from dataclasses import dataclass
from typing import NamedTuple


class Headword(NamedTuple):
    """One form and one category of an entry. The form has no hyphens: `kind` says what it is."""

    form: str
    category: str  # As the dictionary names it. Empty where it gives none.
    kind: str = "word"  # Or "prefix", "suffix", "clitic".


@dataclass(frozen=True)
class Dictionary:
    name: str
    headwords: tuple[Headword, ...]


@dataclass(frozen=True)
class Coverage:
    """What a dictionary reaches and misses. Punctuation and figures are not counted."""

    name: str
    headwords: int  # Distinct, and without affixes.
    words: int
    words_listed: int  # Found as they are written.
    words_inflected: int  # Reached from a headword through affixes.
    tokens: int
    tokens_listed: int
    tokens_inflected: int
    missing: tuple[tuple[str, int], ...]  # The commonest words that it misses, with their counts.
    inflected: tuple[tuple[str, str], ...]  # The commonest inflected words, with their headwords.
    unused: tuple[str, ...]  # Headwords that reach no word of the text.
    categories: tuple[tuple[str, tuple[str, ...], int], ...]  # Each with its tags and entries.

    def describe(self) -> list[str]:
        """The figures in plain sentences."""
        tokens = max(self.tokens, 1)
        missed = self.words - self.words_listed - self.words_inflected
        return [
            f"The dictionary lists {self.tokens_listed / tokens:.0%} of the running words, and "
            f"reaches another {self.tokens_inflected / tokens:.0%} through affixes.",
            f"It misses {missed:,} of the text's {self.words:,} different words, and "
            f"{len(self.unused):,} of its {self.headwords:,} headwords are not in the text.",
        ]
