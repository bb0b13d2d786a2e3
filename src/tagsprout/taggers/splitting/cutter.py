"""Cuts a row of letters into pieces, with a semi-Markov CRF (Sarawagi and Cohen 2004).

A cut is scored by the letters around it, and a piece by whether it is a known one. Rules have
already proposed cuts, and only the kinds of place where training showed them to be wrong are open
to question. So most of a spaced text costs almost nothing, and what training never met is cut by
the rules. In training, a piece is known only if another part of the text has it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from tagsprout.core.arrays import Bools, Bytes, Floats, Ints
from tagsprout.core.kernels import kernel
from tagsprout.taggers.choosing.maxent import commonest
from tagsprout.taggers.hashing import NO_KEY, Keys, KeyTable, find, mix
from tagsprout.taggers.tagger import Parts

UNCUT, CUT, FIXED = range(3)  # What the rules propose before a letter. A fixed cut is never open.
SPACE = 0  # Its symbol and its kind.
MARK = 1 << 16  # Kinds from here on are not of letters or digits.
MARGIN = 4  # The spaces at each end of a row.
FOLDS = 10

_PLACES = 1 << 16  # The size of the table of kinds of place.
_WRONG_SHARE = 0.005  # How often the rules must be wrong at a kind of place for it to be open.
_BANDS = (1, 2, 3, 6, 20)  # Of a piece's uses.
_LONG_STRETCH, _LONGEST_STRETCH, _LONGEST_PIECE, _LONGEST_RUN = 300, 600, 24, 12
# The runs of letters, and of kinds, that score a cut: where they start beside it, and the least
# and the greatest of their lengths.
_LETTERS = ((-4, 3, 4), (-3, 2, 3), (-2, 1, 4), (-1, 1, 3), (0, 1, 4), (1, 1, 3))
_KINDS = ((-3, 6, 6), (-2, 3, 4), (-1, 2, 4))
_CUT_FEATURES = sum(most - least + 1 for _, least, most in _LETTERS + _KINDS) + 9
_PIECE_FEATURES = 5
_RATE, _DAMPING, _DROPOUT, _SETTLED = 0.08, 0.1, 0.2, 2e-3
_VISITS, _MOST_EPOCHS = 1_500_000, 12


class LetterRow(NamedTuple):
    """Each array has an item for each letter or space. Spaces belong to the piece before them."""

    symbols: Ints  # uint32, the same for a capital as for its small letter
    kinds: Ints  # uint32
    proposed: Bytes  # `FIXED` at the first letter, and at the first of the closing spaces


class _Lexicon(NamedTuple):
    """Row 0 is that of unknown pieces."""

    slots: Keys
    bands: Bytes  # Pieces x folds: how common each is outside that fold.
    tags: Ints  # int32


# With the longest piece, the weights and their `_shift`.
_Model: TypeAlias = tuple[_Lexicon, int, Floats, np.uint64]


class _Lattice(NamedTuple):
    """The candidates in one stretch. Features are places in the weights."""

    cut_features: Ints
    cut_scores: Floats
    piece_features: Ints
    pieces: Ints  # The node at which each starts, in order, and that at which it ends.
    scores: Floats  # Of each piece, with the cut at its end.


@dataclass(frozen=True, eq=False)
class Cutter:
    open_places: Bools
    keys: Keys  # Of the known pieces.
    bands: Bytes
    tags: Ints
    longest: int  # The most open places that a piece spans, unless the rules proposed it.
    weights: Floats  # float32, by the hash of a feature

    @classmethod
    def train(
        cls, row: LetterRow, cuts: Bools, tags: Ints, folds: Ints, least_errors: int, seed: int
    ) -> Self | None:
        """`None` if the rules need no help. `tags` and `folds` have a value for each piece.

        A pair of letters is an open place if the rules were wrong there `least_errors` times.
        """
        open_places = _contested(row, cuts, least_errors)
        nodes, stretches = _stretches(row, open_places, cuts)
        if not len(stretches):
            return None
        starts = np.flatnonzero(cuts)
        pieces = np.empty(len(starts) - 1, np.uint64)
        _hash_pieces(row.symbols, starts, pieces)
        keys, usual, _, totals = commonest(pieces, tags + 1)
        inside = np.zeros((len(keys), FOLDS), np.int32)
        np.add.at(inside, (np.searchsorted(keys, pieces), folds), 1)
        lexicon = _lexicon(keys, _band(totals[:, None] - inside), usual)
        spans = np.diff(np.flatnonzero(cuts[nodes]))
        longest = int(
            np.clip(
                np.quantile(spans[spans > 1], 0.99) if spans.max() > 1 else 0, 4, _LONGEST_PIECE
            )
        )

        places = int(np.diff(stretches).sum())
        weights = np.zeros(1 << min(max((6 * places).bit_length(), 14), 22), np.float32)
        squares, random = np.full_like(weights, _DAMPING), np.random.default_rng(seed)
        of_stretch = folds[np.searchsorted(starts, nodes[stretches[:, 0]])]
        examples, lattice = (
            np.column_stack([stretches, of_stretch]),
            _empty_lattice(_LONGEST_STRETCH),
        )
        epochs = int(np.clip(_VISITS // places, 2, _MOST_EPOCHS))
        for epoch in range(epochs):
            rate = _RATE * min(1.0, 2 - 2 * epoch / epochs)
            step = rate, random.integers(1 << 63, dtype=np.uint64)
            order, model = (
                random.permutation(examples),
                (lexicon, longest, weights, _shift(weights)),
            )
            _descend(row, nodes, cuts, order, model, squares, lattice, step)
        # Rounded as they will be stored, so that a model is the same before and after it is saved.
        weights = weights.astype(np.float16).astype(np.float32)
        return cls(open_places, keys, _band(totals), usual, longest, weights)

    def cut(self, row: LetterRow) -> Bools:
        """Marks the letter that starts each piece, and the place after the last."""
        return _search(*row, self.open_places, *self._model)

    @cached_property
    def _model(self) -> tuple[Any, ...]:
        lexicon = _lexicon(self.keys, self.bands[:, None], self.tags)
        return *lexicon, self.longest, self.weights, _shift(self.weights)

    def to_parts(self) -> Parts:
        arrays = {name: getattr(self, name) for name in ("keys", "bands", "tags")}
        arrays |= {"open": np.packbits(self.open_places), "weights": self.weights.astype("f2")}
        return Parts(arrays, {"longest": self.longest})

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        keys, weights = parts.array("keys", np.uint64, None), parts.array("weights", "f2", None)
        longest = int(parts.values["longest"])
        if len(weights).bit_count() != 1 or len(weights) < 2 or not 0 < longest <= _LONGEST_PIECE:
            raise ValueError("bad cutter")
        open_places = np.unpackbits(parts.array("open", np.uint8, _PLACES // 8)) > 0
        bands, tags = parts.array("bands", "u1", len(keys)), parts.array("tags", "i4", len(keys))
        return cls(open_places, keys, bands, tags, longest, weights.astype(np.float32))


def _shift(weights: Floats) -> np.uint64:
    """What leaves of a feature's key its highest bits, as its place in the weights."""
    return np.uint64(65 - len(weights).bit_length())


def _band(uses: Ints) -> Bytes:
    return np.digitize(uses, _BANDS).astype(np.uint8)


def _lexicon(keys: Keys, bands: Bytes, tags: Ints) -> _Lexicon:
    slots = KeyTable.of(keys, np.arange(1, len(keys) + 1)).slots
    return _Lexicon(slots, np.pad(bands, ((1, 0), (0, 0))), np.pad(tags, (1, 0)))


def _contested(row: LetterRow, cuts: Bools, least_errors: int) -> Bools:
    """The kinds of place to open: by the kinds of their letters, and then by the letters."""
    places = np.flatnonzero((row.symbols != SPACE) & (row.proposed != FIXED))
    wrong, open_places = cuts[places] != (row.proposed[places] == CUT), np.zeros(_PLACES, bool)
    kinds = np.empty((2, len(places)), np.int32)
    _list_places(row, places, kinds)
    for of_place, least in zip(kinds, (1, least_errors), strict=True):
        left = ~open_places[kinds[0]]
        errors = np.bincount(of_place[left & wrong], minlength=_PLACES)
        uses = np.bincount(of_place[left], minlength=_PLACES)
        open_places |= errors >= np.maximum(least, _WRONG_SHARE * uses)
    return open_places


@kernel
def _place(left: Any, right: Any, spaced: Any, proposed: Any, level: int) -> Any:
    both = np.uint64(left) << np.uint64(32) | np.uint64(right)
    return mix(both, np.uint64(spaced + 2 * proposed + 8 * level) << np.uint64(60)) >> np.uint64(48)


@kernel
def _list_places(row: LetterRow, places: Ints, found: Ints) -> None:
    symbols, kinds, proposed = row
    for index, at in enumerate(places):
        spaced = symbols[at - 1] == SPACE
        found[0, index] = _place(kinds[at - 1 - spaced], kinds[at], spaced, proposed[at], 0)
        found[1, index] = _place(symbols[at - 1 - spaced], symbols[at], spaced, proposed[at], 1)


@kernel
def _stretches(row: LetterRow, open_places: Bools, cuts: Bools) -> tuple[Ints, Ints]:
    """The nodes, which are the open places and the other `cuts`, and the first and last node of
    each stretch: some open places, with a settled cut at each end."""
    nodes, stretches = np.empty(len(cuts), np.int32), np.empty((len(cuts) // 2, 2), np.int64)
    symbols, kinds, proposed = row
    node = count = run = 0
    for at in range(np.uint64(MARGIN), np.uint64(len(cuts))):
        spaced = symbols[at - np.uint64(1)] == SPACE
        left = at - np.uint64(1 + spaced)
        is_open = open_places[_place(kinds[left], kinds[at], spaced, proposed[at], 0)]
        is_open |= open_places[_place(symbols[left], symbols[at], spaced, proposed[at], 1)]
        nodes[np.uint64(node)] = at
        if not is_open and not run:
            node += cuts[at]
            continue
        is_open &= proposed[at] != FIXED and symbols[at] != SPACE
        if is_open and run < (_LONG_STRETCH if cuts[at] else _LONGEST_STRETCH):
            node, run = node + 1, run + 1
        elif cuts[at]:
            stretches[count, 0], stretches[count, 1] = node - run - 1, node
            node, count, run = node + 1, count + (run > 0), 0
    return nodes[:node], stretches[:count]


@kernel
def _empty_lattice(places: int) -> _Lattice:
    """With room for a stretch of that many open places."""
    nodes = min(places, _LONGEST_STRETCH) + 2
    pieces = nodes * (_LONGEST_PIECE + 2)
    return _Lattice(
        np.zeros((nodes, _CUT_FEATURES), np.uint32),
        np.empty(nodes, np.float64),
        np.empty((pieces, _PIECE_FEATURES), np.uint32),
        np.empty((pieces, 2), np.int32),
        np.empty(pieces, np.float64),
    )


@kernel
def _hash_pieces(symbols: Ints, starts: Ints, keys: Keys) -> None:
    for piece in range(len(keys)):
        key = NO_KEY
        for at in range(starts[piece], starts[piece + 1]):
            if symbols[at] != SPACE:
                key = mix(key, np.uint64(symbols[at]))
        keys[piece] = key


@kernel
def _describe_cuts(row: LetterRow, nodes: Ints, features: Ints, shift: Any) -> None:
    """Fills in the features of all the nodes but the first and the last."""
    symbols, kinds, proposed = row

    def run(at: Any, step: int) -> tuple[Any, Any]:
        """The key of a mark, or of the letters that go one way from `at`, and their far end."""
        at += step * (symbols[at] == SPACE)
        key = mix(NO_KEY, np.uint64(symbols[at]))
        for _ in range(_LONGEST_RUN if SPACE < kinds[at] < MARK else 0):
            if not SPACE < kinds[at + step] < MARK or proposed[max(at, at + step)] != UNCUT:
                break
            at += step
            key = mix(key, np.uint64(symbols[at]))
        return key, at

    for node in range(1, len(nodes) - 1):
        at, index = np.int64(nodes[node]), 0
        rule = np.int64(proposed[at]) + 2 * (symbols[at - 1] == SPACE)
        for first, shortest, longest in _LETTERS:
            key = np.uint64(index) << np.uint64(48)
            for size in range(longest):
                key = mix(key, np.uint64(symbols[np.uint64(at + first + size)]))
                features[node, index] = key >> shift
                index += size + 1 >= shortest
        for first, shortest, longest in _KINDS:
            key = np.uint64(4 * index + rule) << np.uint64(54)
            for size in range(longest):
                key = mix(key, np.uint64(kinds[np.uint64(at + first + size)]))
                features[node, index] = key >> shift
                index += size + 1 >= shortest
        (left, start), (right, end) = run(at - 1, -1), run(at, 1)
        shape = np.uint64(kinds[start] * 16 + at - start)
        for first_key, second_key in (
            (NO_KEY, NO_KEY),
            (left, NO_KEY),
            (right, NO_KEY),
            (left, right),
            (left, run(start - 1, -1)[0]),
            (right, run(end + 1, 1)[0]),
            (shape, np.uint64(kinds[at] * 16 + end - at)),
            (right + shape, np.uint64(kinds[end + 1] * 31 + kinds[end + 2])),
            (left, np.uint64(kinds[start] * 31 + kinds[at])),
        ):
            name = np.uint64(4 * index + rule) << np.uint64(54)
            features[node, index] = mix(mix(name, first_key), second_key) >> shift
            index += 1


@kernel
def _score_cuts(features: Ints, count: int, weights: Floats, scores: Floats) -> None:
    scores[0] = scores[count - 1] = 0
    for node in range(1, count - 1):
        score = np.float32(0)
        for index in range(_CUT_FEATURES):
            score += weights[features[node, index]]
        scores[node] = score


@kernel
def _list_pieces(row: LetterRow, nodes: Ints, fold: Any, model: _Model, lattice: _Lattice) -> int:
    """Lists and scores the pieces between some nodes, and returns their number."""
    (symbols, kinds, proposed), ((slots, bands, tags), longest, weights, shift) = row, model
    _, of_cut, features, pieces, scores = lattice
    count = 0
    for first in range(len(nodes) - 1):
        key, start, last, length, inner = NO_KEY, nodes[first], int(nodes[first]), 0, 0
        for end in range(first + 1, len(nodes)):
            if end - first > longest and (inner or (first and proposed[start] == UNCUT)):
                break
            for at in range(nodes[end - 1], nodes[end]):
                if symbols[np.uint64(at)] != SPACE:
                    key, last, length = mix(key, np.uint64(symbols[np.uint64(at)])), at, length + 1
            piece = np.uint32(find(slots, key))
            band = np.int64(bands[piece, fold])
            # Training has no paragraphs, so a fixed cut must count as any other.
            edges = 2 * np.int64(proposed[start] != UNCUT) + (proposed[nodes[end]] != UNCUT)
            span = 4 * edges + min(inner, 3)
            # A known piece is scored as itself, and an unknown one by its ends.
            opening = np.int64(symbols[start]) * 31 + symbols[start + 1]
            closing = np.int64(symbols[last - 1]) * 31 + symbols[last]
            keys = (
                16 * band + min(length, 15),
                64 * band + span,
                (np.int64(piece) << 40 if band else opening) * 16 + edges,
                (2 * tags[piece] + (length > 3) if band else closing) * 16 + edges,
                64 * (8 * band + min(length, 7) if band else kinds[start] * 31 + kinds[last])
                + span,
            )
            score = of_cut[end]
            for index in range(_PIECE_FEATURES):
                name = np.uint64(2 * index + (band > 0)) << np.uint64(60)
                features[count, index] = mix(name, np.uint64(keys[index])) >> shift
                score += weights[features[count, index]]
            pieces[count, 0], pieces[count, 1], scores[count] = first, end, score
            count += 1
            inner += proposed[nodes[end]] != UNCUT
    return count


@kernel
def _search(
    symbols: Ints,
    kinds: Ints,
    proposed: Bytes,
    open_places: Bools,
    slots: Keys,
    bands: Bytes,
    tags: Ints,
    longest: int,
    weights: Floats,
    shift: Any,
) -> Bools:
    """The row and the model come apart, since named tuples are slow to pass in from Python."""
    row, cuts = LetterRow(symbols, kinds, proposed), np.empty(len(proposed), np.bool_)
    model = _Lexicon(slots, bands, tags), longest, weights, shift
    for at in range(len(cuts)):
        cuts[at] = proposed[at] != UNCUT
    (nodes, stretches), room = _stretches(row, open_places, cuts), 0
    for stretch in range(len(stretches)):
        room = max(room, stretches[stretch, 1] - stretches[stretch, 0])
    lattice, best, back = _empty_lattice(room), np.empty(room + 1), np.zeros(room + 1, np.int32)
    cut_features, of_cut, _, pieces, scores = lattice
    for stretch in range(len(stretches)):
        own = nodes[stretches[stretch, 0] : stretches[stretch, 1] + 1]
        _describe_cuts(row, own, cut_features, model[3])
        _score_cuts(cut_features, len(own), model[2], of_cut)
        best[0], best[1 : len(own)] = 0, -np.inf
        for piece in range(_list_pieces(row, own, np.int64(0), model, lattice)):
            first, end = pieces[piece, 0], pieces[piece, 1]
            if best[first] + scores[piece] > best[end]:
                best[end], back[end] = best[first] + scores[piece], first
        chosen = len(own) - 1
        for node in range(len(own) - 1, 0, -1):
            cuts[own[node]] = node == chosen
            chosen = back[node] if node == chosen else chosen
    return cuts


@kernel
def _step(features: Ints, slope: float, weights: Floats, squares: Floats, rate: float) -> None:
    for feature in features:
        if feature and abs(slope) > _SETTLED:
            squares[feature] += slope * slope
            weights[feature] -= rate * slope / np.sqrt(squares[feature])


@kernel
def _drop(features: Ints, draw: Any) -> Any:
    """Points some features at the first weight, which stays 0."""
    for row in range(len(features)):
        for index in range(features.shape[1]):
            draw = mix(draw, np.uint64(index))
            features[row, index] *= draw >> np.uint64(48) >= _DROPOUT * (1 << 16)
    return draw


@kernel
def _descend(
    row: LetterRow,
    nodes: Ints,
    cuts: Bools,
    examples: Ints,
    model: _Model,
    squares: Floats,
    lattice: _Lattice,
    step: tuple[float, Any],
) -> None:
    """A step of AdaGrad for each example, which is a stretch and its fold."""
    (rate, draw), weights, pieces, scores = step, model[2], lattice.pieces, lattice.scores
    forward, backward = np.empty(_LONGEST_STRETCH + 2), np.empty(_LONGEST_STRETCH + 2)
    next_cut = np.zeros(_LONGEST_STRETCH + 2, np.int64)
    for example in range(len(examples)):
        own = nodes[examples[example, 0] : examples[example, 1] + 1]
        size = len(own)
        _describe_cuts(row, own, lattice.cut_features, model[3])
        draw = _drop(lattice.cut_features[:size], draw)
        _score_cuts(lattice.cut_features, size, weights, lattice.cut_scores)
        for node in range(size):
            lattice.cut_scores[node] /= 1 - _DROPOUT
        count = _list_pieces(row, own, examples[example, 2], model, lattice)
        following, missing = size - 1, 0
        for node in range(size - 2, -1, -1):
            next_cut[node] = following if cuts[own[node]] else 0
            following, missing = (node, missing + 1) if cuts[own[node]] else (following, missing)
        for piece in range(count):
            missing -= next_cut[pieces[piece, 0]] == pieces[piece, 1]
        if missing:  # A right piece is too long to be a candidate.
            continue
        forward[:size], backward[:size] = -1e30, -1e30
        forward[0] = backward[size - 1] = 0
        for piece in range(count):
            first, end = pieces[piece, 0], pieces[piece, 1]
            forward[end] = np.logaddexp(forward[end], forward[first] + scores[piece])
        for piece in range(count - 1, -1, -1):
            first, end = pieces[piece, 0], pieces[piece, 1]
            backward[first] = np.logaddexp(backward[first], backward[end] + scores[piece])
            share = np.exp(forward[first] + scores[piece] + backward[end] - forward[size - 1])
            slope = share - (next_cut[first] == end)
            _step(lattice.piece_features[piece], slope, weights, squares, rate)
        for node in range(1, size - 1):
            slope = np.exp(forward[node] + backward[node] - forward[size - 1]) - cuts[own[node]]
            _step(lattice.cut_features[node], slope, weights, squares, rate)
