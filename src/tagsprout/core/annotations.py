"""What a file says about its sentences and tokens, besides their words and categories."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

BY_SENTENCE = ("titles", "references", "speakers", "times", "translations")
BY_TOKEN = ("glosses", "lemmas", "morphemes", "our_tags")


class Translation(NamedTuple):
    text: str
    language: str = ""  # As the file labels it, which is often wrong.


class Morpheme(NamedTuple):
    """`form` keeps its hyphens. `kind` is in FLEx's terms, such as stem, suffix or enclitic,
    and is empty where the file does not show it."""

    form: str
    gloss: str = ""
    category: str = ""
    headword: str = ""
    kind: str = ""


@dataclass(frozen=True)
class Coverage:
    """Which of a file's tiers, columns or markers were read, and what was not."""

    used: Mapping[str, str] = field(default_factory=dict)  # What each was read as.
    left_out: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()  # What its format's `tier` or `column` option may name.
    format: str = ""  # The file's own, if it was converted to its document's.


def counted(count: int, noun: str, kind: str, line: int | None = None) -> str:
    """For `left_out`: `2 rows with no text (from line 7)`."""
    place = "" if line is None else f" ({'from ' * (count > 1)}line {line})"
    return f"{count:,} {noun}{'s' * (count > 1)} {kind}{place}"


@dataclass(frozen=True)
class Annotations:
    """Each mapping has only the sentences or tokens that the file says something about.

    Sentences that were cut from one utterance or verse share its reference, speaker, times and
    translations.
    """

    # By the first sentence of each text in the file. A text with no title has "".
    titles: Mapping[int, str] = field(default_factory=dict)
    references: Mapping[int, str] = field(default_factory=dict)
    speakers: Mapping[int, str] = field(default_factory=dict)
    times: Mapping[int, tuple[int, int]] = field(default_factory=dict)  # In milliseconds.
    translations: Mapping[int, tuple[Translation, ...]] = field(default_factory=dict)
    glosses: Mapping[int, str] = field(default_factory=dict)
    lemmas: Mapping[int, str] = field(default_factory=dict)
    morphemes: Mapping[int, tuple[Morpheme, ...]] = field(default_factory=dict)
    # What a field file has in the place where we write tags, with any mark of a guess.
    our_tags: Mapping[int, str] = field(default_factory=dict)

    coverage: Coverage = field(default_factory=Coverage)
    # Where tags go in the file, for its format's writer, which then need not parse it again.
    places: Any = field(default=None, compare=False, repr=False)

    @property
    def describes_sentences(self) -> bool:
        return any(getattr(self, name) for name in BY_SENTENCE)

    @classmethod
    def join(
        cls, parts: Sequence["Annotations"], sentences: Sequence[int], tokens: Sequence[int]
    ) -> "Annotations":
        """`sentences` and `tokens` say how many come before each part."""
        joined: dict[str, Any] = {
            name: {
                first + at: value
                for part, first in zip(parts, firsts, strict=True)
                for at, value in getattr(part, name).items()
            }
            for names, firsts in ((BY_SENTENCE, sentences), (BY_TOKEN, tokens))
            for name in names
        }
        return cls(**joined, coverage=parts[0].coverage)

    def by_sentence(self, utterances: Sequence[int]) -> "Annotations":
        """From annotations by utterance, given the utterance of each sentence."""
        moved: dict[str, Any] = {}
        for name in BY_SENTENCE:
            given = getattr(self, name)
            moved[name] = {at: given[u] for at, u in enumerate(utterances) if u in given}
        moved["titles"] = {
            at: title
            for at, title in moved["titles"].items()
            if at == 0 or utterances[at - 1] != utterances[at]
        }
        return replace(self, **moved)
