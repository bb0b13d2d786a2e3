"""Finds our tokens in another tagger's output, which may split, order or cover the text otherwise.

Both texts are read as their characters alone, without spaces. We follow them side by side, step
over a small difference such as `du` for `de le`, and after a large one look our place up afresh.
"""

import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.corpus import Corpus

ANCHOR = 16  # Characters that must match to find a place anywhere.
STEP = 5  # Characters that must match to find a place close ahead.
REACH = 24

_QUOTES = str.maketrans(dict.fromkeys("‘’ʼ`", "'") | dict.fromkeys("“”„«»", '"'))


def _plain(word: str) -> str:
    """Without what taggers change in passing: case, spaces and the style of quotes."""
    plain = unicodedata.normalize("NFKD", word.casefold()).translate(_QUOTES).replace("''", '"')
    return "".join(plain.split()) or " "


class _Characters:
    def __init__(self, corpus: Corpus) -> None:
        words = [_plain(word) for word in corpus.vocabulary.words]
        self.tokens = [words[word] for word in corpus.word_ids.tolist()]
        self.text = "".join(self.tokens)
        self.lengths = np.array([len(word) for word in words])[corpus.word_ids]
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.is_mark: Bools = ~np.array([any(map(str.isalnum, w)) for w in words])[corpus.word_ids]

    @cached_property
    def _index(self) -> tuple[Ints, Ints]:
        hashes = np.fromiter((hash(self.text[at : at + ANCHOR]) for at in self.starts), np.int64)
        order = np.argsort(hashes, kind="stable")
        return hashes[order], self.starts[order]

    def find(self, anchor: str, after: int) -> int:
        """Where a token starts with `anchor`, past `after` if there is a choice; or -1."""
        hashes, starts = self._index
        key = hash(anchor)
        places = starts[hashes.searchsorted(key) : hashes.searchsorted(key, "right")]
        return int(places[places.searchsorted(after) % len(places)]) if len(places) else -1


@dataclass(frozen=True, eq=False)
class Alignment:
    partners: Ints  # For each of our tokens, the one of theirs that covers most of it, or -1.
    overlap: float  # The share of the shorter text that is in both, less what chance would find.


def align(ours: Corpus, theirs: Corpus) -> Alignment:
    our, their = _Characters(ours), _Characters(theirs)
    places, jumps = _follow(our, their)
    found = places >= 0
    partners = np.full(len(ours), -1)
    partners[found] = _widest(their.starts, places[found], (places + our.lengths)[found])
    # The full stop that we split off their `Mr.` is no noun, and neither is a word a full stop.
    partners[our.is_mark != their.is_mark[partners]] = -1
    matched = our.lengths[found].sum() - ANCHOR * jumps
    return Alignment(partners, float(matched / min(len(our.text), len(their.text))))


def _follow(our: _Characters, their: _Characters) -> tuple[Ints, int]:
    """Where each of our tokens starts in their characters, or -1; and how often we looked it up."""
    places = np.full(len(our.tokens), -1)
    start = cursor = jumps = 0
    missed = 0  # Characters since the last match.
    for index, token in enumerate(our.tokens):
        place = -1
        if not missed and their.text.startswith(token, cursor):
            place = cursor
        elif missed <= REACH:
            ahead = our.text[start : start + max(STEP, len(token))]
            place = their.text.find(ahead, cursor, cursor + REACH + len(ahead))
        if place < 0:
            place = their.find(our.text[start : start + ANCHOR], cursor)
            place = place if place >= 0 and their.text.startswith(token, place) else -1
            jumps += place >= 0
        start += len(token)
        if place < 0:
            missed += len(token)
        else:
            places[index], cursor, missed = place, place + len(token), 0
    return places, jumps


def _widest(token_starts: Ints, starts: Ints, ends: Ints) -> Ints:
    """The token that covers most of each span."""
    first = np.searchsorted(token_starts, starts, "right") - 1
    last = np.searchsorted(token_starts, ends) - 1
    for span in np.flatnonzero(last > first):
        edges = [starts[span], *token_starts[first[span] + 1 : last[span] + 1], ends[span]]
        first[span] += np.diff(edges).argmax()
    return first
