"""One input text, before and after it is split into words."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus


@dataclass(frozen=True, eq=False)
class Prose:
    """Text that a reader has taken out of a file, and that has yet to be split into words."""

    name: str
    format: str
    text: str
    # The character spans of the file's own utterances, which no sentence crosses.
    utterances: tuple[tuple[int, int], ...] = ()
    translations: Mapping[int, str] = field(default_factory=dict)  # by utterance


@dataclass(frozen=True, eq=False)
class Document:
    """A text and its words. Token `i` is `text[spans[i, 0]:spans[i, 1]]`, exactly as typed."""

    name: str
    format: str
    text: str
    corpus: Corpus
    spans: Ints
    glosses: Mapping[int, str] = field(default_factory=dict)  # by token
    translations: Mapping[int, str] = field(default_factory=dict)  # by sentence
