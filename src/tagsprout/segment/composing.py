"""Text is split in NFC, so that no rule counts `é` as two letters when it is typed as two."""

import unicodedata
from functools import cached_property

import numpy as np
import regex

from tagsprout.core.arrays import Ints, record
from tagsprout.core.characters import character_flags, code_points, text_of
from tagsprout.core.settings import Orthography
from tagsprout.core.spans import intern_spans
from tagsprout.segment.marks import SHORT_TEXT
from tagsprout.segment.words import Tokens, find_tokens

_COMPOSES = regex.compile(r"[\p{M}\u1100-\u11ff]")  # The latter make Korean syllables.


@record
class ComposedText:
    typed: str
    text: str

    @property
    def differs(self) -> bool:
        return self.text != self.typed

    def as_typed(self, places: Ints) -> Ints:
        """Where some places in `text` are in `typed`."""
        if not self.differs:
            return places
        typed, composed = self._in_nfd
        return typed.searchsorted(composed[places]).astype(np.int32)

    @cached_property
    def _in_nfd(self) -> tuple[Ints, Ints]:
        return _places_in_nfd(self.typed), _places_in_nfd(self.text)


def composed(typed: str, tokens: Tokens, orthography: Orthography) -> tuple[ComposedText, Tokens]:
    """The text in NFC, and its tokens. `tokens` are those of the text as it was typed."""
    text = typed if _is_composed(typed, tokens) else unicodedata.normalize("NFC", typed)
    return ComposedText(typed, text), tokens if text == typed else find_tokens(text, orthography)


def _is_composed(text: str, tokens: Tokens) -> bool:
    """Python is slow to tell that of a text with marks, so only its distinct tokens are shown."""
    if text.isascii() or (len(text) < SHORT_TEXT and unicodedata.is_normalized("NFC", text)):
        return True
    letters = text_of(np.flatnonzero(character_flags(tokens.codes)).astype(np.uint32))
    if not _COMPOSES.search(letters) and unicodedata.is_normalized("NFC", letters):
        return True
    return not intern_spans(tokens.codes, tokens.spans)[0].respellings


def _places_in_nfd(text: str) -> Ints:
    codes = code_points(text)
    sizes = np.bincount(codes)
    for code in np.flatnonzero(sizes).tolist():
        sizes[code] = len(unicodedata.normalize("NFD", chr(code)))
    return np.append(0, np.cumsum(sizes[codes]))
