"""What differs between languages. It lives in `settings.toml`, and travels inside the model."""

from dataclasses import dataclass, replace
from typing import Literal

from tagsprout.core.tagset import UPOS, Tagset

CaseFolding = Literal["default", "turkic", "none"]
LineBreaks = Literal["auto", "end", "wrap"]
TagColumn = Literal["upos", "xpos"]


@dataclass(frozen=True)
class Orthography:
    letters: str = ""  # Marks and digits that are parts of words.
    case_folding: CaseFolding = "default"
    sentence_ends: str = ""  # Marks that end a sentence, besides Unicode's.
    clitics: tuple[str, ...] = ()  # Split off their hosts: "l'", "'s", "wa+", "+que".
    abbreviations: tuple[str, ...] = ()  # Each with its full stop.
    line_breaks: LineBreaks = "auto"  # Whether a line break ends a sentence.
    infer: bool = True  # Add to the above what the text's statistics make clear.

    def with_letters(self, letters: str) -> "Orthography":
        """With these marks as letters too, as `--letters` asks."""
        joined = "".join(dict.fromkeys("".join((self.letters + letters).split())))
        return self if joined == self.letters else replace(self, letters=joined)

    def lower(self, word: str) -> str:
        if self.case_folding == "none":
            return word
        if self.case_folding == "turkic":
            word = word.replace("I", "ı")
        # `str.lower` would leave a combining dot behind, which no lower-case word has.
        return word.replace("İ", "i").lower()


@dataclass(frozen=True)
class Settings:
    orthography: Orthography = Orthography()
    tagset: Tagset = UPOS
    facts: tuple[str, ...] = ()  # What the user knows of the language: "SOV", "no articles".
    column: TagColumn = "upos"  # Where the tags go in CoNLL-U.
