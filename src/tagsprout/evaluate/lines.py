"""A token with the words around it."""

from typing import NamedTuple

import numpy as np

from tagsprout.core.corpus import Corpus


class Line(NamedTuple):
    before: str
    word: str
    after: str

    def __str__(self) -> str:
        return f"{self.before} [{self.word}] {self.after}".strip()


def line_of(corpus: Corpus, token: int, before: int = 8, after: int = 8) -> Line:
    """Up to that many words on each side, within the sentence."""
    sentence = int(corpus.sentence_of(np.array(token)))
    start = max(corpus.offsets[sentence], token - before)
    end = min(corpus.offsets[sentence + 1], token + 1 + after)
    words = [corpus.vocabulary.typed[word] for word in corpus.word_ids[start:end].tolist()]
    at = token - start
    return Line(" ".join(words[:at]), words[at], " ".join(words[at + 1 :]))
