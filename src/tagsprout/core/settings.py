"""What differs between languages. It lives in `settings.toml`, and travels inside the model."""

from dataclasses import dataclass
from typing import Literal

from tagsprout.core.tagset import UPOS, Tagset

CaseFolding = Literal["default", "turkic", "none"]


@dataclass(frozen=True)
class Orthography:
    letters: str = ""  # Marks and digits that are parts of words.
    case_folding: CaseFolding = "default"
    sentence_ends: str = ""  # Marks that end a sentence, besides Unicode's.
    clitics: tuple[str, ...] = ()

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
