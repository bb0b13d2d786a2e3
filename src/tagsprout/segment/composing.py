"""Text is split in NFC, so that no rule counts `é` as two letters when it is typed as two."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.characters import code_points


@dataclass(frozen=True, eq=False)
class ComposedText:
    typed: str

    @cached_property
    def text(self) -> str:
        return unicodedata.normalize("NFC", self.typed)

    @cached_property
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


def _places_in_nfd(text: str) -> Ints:
    codes = code_points(text)
    sizes = np.bincount(codes)
    for code in np.flatnonzero(sizes).tolist():
        sizes[code] = len(unicodedata.normalize("NFD", chr(code)))
    return np.append(0, np.cumsum(sizes[codes]))
