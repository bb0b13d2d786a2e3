"""Splits tokens that training never met, such as a new verb with a pronoun attached.

A token is cut into pieces, and each piece is then respelled as its word: `face|lo` is `facer lo`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np

from tagsprout.core.arrays import Bytes, Ints
from tagsprout.core.kernels import kernel
from tagsprout.core.settings import Orthography
from tagsprout.core.vocabulary import Vocabulary
from tagsprout.taggers.choosing.edits import Editor, Uses
from tagsprout.taggers.choosing.windows import WordTypes
from tagsprout.taggers.hashing import Keys, KeyTable, find
from tagsprout.taggers.spellings import Kind
from tagsprout.taggers.splitting.cutter import FIXED, FOLDS, MARGIN, MARK, Cutter, LetterRow
from tagsprout.taggers.splitting.words import Words, pieces_of
from tagsprout.taggers.tagger import Parts

_LETTER, _DIGIT = int(Kind.LETTER), int(Kind.DIGIT)
_FEWEST_RARE = 3  # Multiword tokens that were used once. With fewer, there will be few new ones.


class Reading(NamedTuple):
    """A token in lower case, its words, their tags, and how often it had them."""

    token: str
    words: Words
    tags: tuple[int, ...]
    uses: int


@dataclass(frozen=True, eq=False)
class SplitGuesser:
    met: Keys  # The tokens that training had.
    cutter: Cutter
    editor: Editor | None  # `None` if the pieces are always the words.

    @classmethod
    def train(cls, readings: Sequence[Reading], like: WordTypes, seed: int) -> Self | None:
        """From the commonest reading of each token. `like` gives the habits and orthography."""
        if sum(one.uses == 1 and len(one.words) > 1 for one in readings) < _FEWEST_RARE:
            return None
        met = like.of([one.token for one in readings]).spellings.lower
        cut = [(one, pieces_of(one.token, one.words)) for one in readings]
        cut = [(one, pieces) for one, pieces in cut if all(pieces)]
        pieces = [pieces for _, pieces in cut]
        tokens = like.of([one.token for one, _ in cut]).spellings
        row = LetterRow(*_row(*tokens[:3], np.arange(len(cut)))[:3])
        owners = np.repeat(np.arange(len(cut)), list(map(len, pieces)))
        lengths = np.fromiter(map(len, chain.from_iterable(pieces)), np.int64)
        cuts = row.proposed == FIXED
        cuts[np.cumsum(lengths) - lengths + MARGIN * (owners + 1)] = True
        tags = np.fromiter(chain.from_iterable(one.tags for one, _ in cut), np.int64)
        cutter = Cutter.train(row, cuts, tags, owners % FOLDS, 1, seed)
        if cutter is None:
            return None
        split = [(one.words, pieces) for one, pieces in cut if len(pieces) > 1]
        if all(words == pieces for words, pieces in split):
            return cls(met, cutter, None)
        known = chain.from_iterable(one.words for one in readings)
        uses = _uses([pieces for _, pieces in split], like, list(known))
        words = [word for words, _ in split for word in words]
        return cls(met, cutter, Editor.train(uses, words, seed))

    def guess(self, types: WordTypes, listed: Ints) -> Iterator[tuple[int, Words]]:
        """Those of the types that seem to hold several words, each with its words in lower case.
        A type is left alone unless it has 0 in `listed`."""
        new = _unmet(self._met.slots, types.spellings.lower, listed)
        if not len(new):
            return
        symbols, kinds, proposed, starts = _row(*types.spellings[:3], new)
        cuts = (self.cutter.cut(LetterRow(symbols, kinds, proposed)) > proposed).nonzero()[0]
        if not len(cuts):
            return
        owners = starts.searchsorted(cuts) - 1
        inner: dict[int, list[int]] = {}
        for word, at in zip(new[owners].tolist(), (cuts - starts[owners]).tolist(), strict=True):
            if not any(map(str.isspace, types.words[word][at - 1 : at + 1])):
                inner.setdefault(word, [0]).append(at)
        tokens = (types.orthography.lower(types.words[word]) for word in inner)
        pieces = [
            tuple([token[start:end] for start, end in pairwise([*places, len(token)])])
            for token, places in zip(tokens, inner.values(), strict=True)
        ]
        if self.editor and pieces:
            words, which = self.editor.rewrite(_uses(pieces, types))
            respelled = map(words.__getitem__, which.tolist())
            pieces = [
                tuple([next(respelled).strip() or piece for piece in each]) for each in pieces
            ]
        yield from zip(inner, pieces, strict=True)

    @cached_property
    def _met(self) -> KeyTable:
        return KeyTable.of(self.met, np.ones(len(self.met), np.int32))

    def to_parts(self) -> Parts:
        return Parts({"met": self.met}, {}).joined(cutter=self.cutter, editor=self.editor)

    @classmethod
    def from_parts(cls, parts: Parts, orthography: Orthography) -> Self:
        met, cutter = parts.array("met", np.uint64, None), Cutter.from_parts(parts.part("cutter"))
        return cls(met, cutter, parts.optional("editor", Editor, orthography))


@kernel
def _unmet(slots: Keys, keys: Keys, listed: Ints) -> Ints:
    words, count = np.empty(len(keys), np.int64), 0
    for word in range(len(keys)):
        words[count] = word
        count += not listed[word] and not find(slots, keys[word])
    return words[:count]


@kernel
def _row(bounds: Ints, letters: Ints, kinds: Bytes, words: Ints) -> tuple[Ints, Ints, Bytes, Ints]:
    """A `LetterRow` of those words, too far apart to see each other, and where each starts."""
    starts, size = np.empty(len(words), np.int64), MARGIN
    for at in range(len(words)):
        starts[at] = size
        size += bounds[words[at] + 1] - bounds[words[at]] + MARGIN
    symbols, own_kinds = np.zeros(size, np.uint32), np.zeros(size, np.uint32)
    proposed = np.zeros(size, np.uint8)
    for at in range(len(words)):
        proposed[starts[at]] = FIXED
        for letter in range(bounds[words[at]], bounds[words[at] + 1]):
            place, kind = starts[at] + letter - bounds[words[at]], kinds[letter]
            symbols[place] = letters[letter] + 1
            own_kinds[place] = MARK + symbols[place] if kind > _DIGIT else max(kind, _LETTER)
    proposed[size - MARGIN] = FIXED
    return symbols, own_kinds, proposed, starts


def _uses(tokens: Sequence[Words], like: WordTypes, known: Sequence[str] = ()) -> Uses:
    """Each token's pieces, grouped as first, last or neither, with the pieces beside them."""
    sizes = np.fromiter(map(len, tokens), np.int64)
    vocabulary, ids = Vocabulary.intern(chain(chain.from_iterable(tokens), known))
    types, ids, ends = like.of(vocabulary.words), ids[: sizes.sum()], np.cumsum(sizes)
    groups = np.zeros(len(ids), np.int32)
    groups[ends - sizes], groups[ends - 1] = 1, 2
    spellings = types.spellings
    following = np.roll(spellings.lower[ids], -1) * (groups != 2)
    letter_before = np.roll(spellings.letters[spellings.starts[ids + 1] - 1], 1) * (groups != 1)
    return Uses(types, ids, groups, [following + letter_before, following, letter_before])
