"""Where a token is in the user's files."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsprout.core.document import Texts
from tagsprout.formats.table import FORMATS


@dataclass(frozen=True)
class Place:
    """All count from 1: the sentence within its file, and the token within its sentence."""

    file: str
    line: int | None  # Only a plain file has lines.
    sentence: int
    token: int

    def __str__(self) -> str:
        where = f"line {self.line}" if self.line else f"sentence {self.sentence}"
        return f"{self.file}, {where}"


def places_of(texts: Texts, tokens: Sequence[int]) -> list[Place]:
    starts = np.cumsum([0, *(len(document.corpus) for document in texts.documents)])
    places = {}
    current, counted, line = None, 0, 1
    for token in sorted(tokens):
        number = int(starts.searchsorted(token, side="right")) - 1
        document, within = texts.documents[number], token - starts[number]
        if document is not current:
            current, counted, line = document, 0, 1
        line += document.text.count("\n", counted, document.spans[within, 0])
        counted = document.spans[within, 0]
        sentence = int(document.corpus.sentence_of(within))
        places[token] = Place(
            document.name,
            line if FORMATS[document.format].streamed else None,
            sentence + 1,
            int(within - document.corpus.offsets[sentence]) + 1,
        )
    return [places[token] for token in tokens]
