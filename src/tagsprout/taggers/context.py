"""Context chooses among the tags that a word can have, as Vilain's method needs it to.

This is naive Bayes over a token's neighbours. What each tag's contexts look like is counted from
all *other* words, since a word would otherwise explain its own labels and keep one tag throughout.
`induce` and `train` both teach their tagger with these choices.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from scipy import sparse

from tagsprout.core.arrays import Floats, Ints, normalise_rows
from tagsprout.core.corpus import Corpus
from tagsprout.core.kernels import kernel
from tagsprout.core.labels import Labels
from tagsprout.core.tagset import Tagset
from tagsprout.sequence.lattice import in_shards

CANDIDATES = 4
ROUNDS = 2
LISTED_WEIGHT = 1.5
CENTRING, FEW_USES = 0.45, 0.35
UNRANKED = 1.0
# Each kind of context is something about the tokens at these distances.
KINDS = {
    "tags around": ("tag", (-1, 1)),
    "tags before": ("tag", (-2, -1)),
    "tags after": ("tag", (1, 2)),
    "word before": ("word", (-1,)),
    "word after": ("word", (1,)),
    "class before": ("class", (-1,)),
    "class after": ("class", (1,)),
    "tag before": ("tag", (-1,)),
    "tag after": ("tag", (1,)),
}
# Those that choose. They overlap, so each counts for only this part of its likelihood ratio.
CONTEXTS = {
    "tags around": 0.26,
    "tags before": 0.2,
    "tags after": 0.3,
    "word before": 0.15,
    "word after": 0.12,
    "class before": 0.13,
    "class after": 0.21,
}
SMOOTHING = 0.3
DAMPING = 0.25  # A word used n times counts as n ** (1 - this), so that no one word is the tag.
_FAINT = 0.005  # A tag with this share of the likeliest one's is no candidate.
_KEPT = 0.15  # Of a label from before the choice, which also has the tags that were no candidates.
_PART = 1_000_000  # A longer text is taken in parts, each of which has contexts enough.


@dataclass(frozen=True, eq=False)
class Choices:
    """Token `i` has the tag `tags[i, k]` with the probability `shares[i, k]`."""

    tagset: Tagset
    tags: Ints  # int16, tokens x candidates
    shares: Floats  # float32, the same; all zero for a token with no label

    @classmethod
    def of(cls, labels: Labels) -> "Choices":
        """The likeliest few tags of each label."""
        table = labels.table_or_zeros
        tags = np.argsort(-table, axis=1, kind="stable")[:, :CANDIDATES]
        shares = np.take_along_axis(table, tags, axis=1)
        shares = normalise_rows(shares * (shares > _FAINT * shares[:, :1])).astype(np.float32)
        return cls(labels.tagset, tags.astype(np.int16), shares).take(labels.rows)

    @cached_property
    def best(self) -> Ints:
        """Each token's likeliest tag, or `len(tagset)` if it has no label."""
        best, most = np.full(len(self.tags), len(self.tagset), np.int16), np.float32(0)
        for tags, shares in zip(self.tags.T, self.shares.T, strict=True):
            best, most = np.where(shares > most, tags, best), np.maximum(shares, most)
        return best

    def take(self, tokens: Ints) -> "Choices":
        return Choices(self.tagset, self.tags.take(tokens, 0), self.shares.take(tokens, 0))

    def share_of(self, tags: Ints) -> Floats:
        """The probability of one tag for each token."""
        return (self.shares * (self.tags == tags[:, None])).sum(axis=1)

    def reweighed(self, log_ratios: Floats) -> "Choices":
        return replace(self, shares=normalise_rows(self.shares * np.exp(log_ratios.clip(-40, 40))))

    def settled(self, tokens: Ints, tags: Ints) -> "Choices":
        """With those tags for certain on those tokens."""
        settled = replace(self, tags=self.tags.copy(), shares=self.shares.copy())
        settled.tags[tokens, 0], settled.shares[tokens] = tags, np.arange(self.tags.shape[1]) == 0
        return settled

    def labels(self, labels: Labels) -> tuple[Labels, Ints]:
        """Those labels after the choice, and the row of theirs behind each new one.

        The uses of a row that have the same likeliest tag share their mean, to save memory.
        """
        size = len(self.tagset)
        used = np.zeros((len(labels.table) + 1, size + 1), bool)  # The last row is for no label.
        used[labels.rows, self.best] = True
        used[-1] = False
        origins = used.nonzero()[0]
        numbers = np.where(used, np.cumsum(used, dtype=np.int32).reshape(used.shape) - 1, -1)
        rows, sums = numbers[labels.rows, self.best], np.zeros((len(origins) + 1) * size)
        for part in (slice(start, start + _PART) for start in range(0, len(rows), _PART)):
            cells = (rows[part, None] + np.int64(1)) * size + self.tags[part]
            sums += np.bincount(cells.ravel(), self.shares[part].ravel(), len(sums))
        table = normalise_rows(sums.reshape(-1, size)[1:].astype(np.float32))
        table = (1 - _KEPT) * table + _KEPT * labels.table[origins]
        return Labels(self.tagset, table, rows), origins


def as_listed(labels: Labels) -> Labels:
    """A person's lists of tags as priors: most uses of a word have its main tag."""
    return replace(labels, table=normalise_rows(labels.table**LISTED_WEIGHT))


def choose(corpus: Corpus, listed: Choices, classes: Ints) -> Choices:
    """With each token's shares moved by its context. `classes` has the class of each word.

    The shares of `listed` are overwritten, since a copy would raise the peak of memory.
    """
    for tokens, offsets in in_shards(corpus.offsets, len(corpus) // (len(corpus) // _PART + 1) + 1):
        part = replace(corpus, word_ids=corpus.word_ids[tokens], offsets=offsets)
        # With each word's uses side by side, the kernels read their arrays from end to end.
        order, starts = part.uses_by_word
        prior = choices = listed.take(tokens.start + order)
        best = np.empty(len(order), np.int32)
        for _ in range(ROUNDS):
            best[order] = choices.best
            contexts = contexts_of(part, best, classes, CONTEXTS, order)
            ratios = _log_ratios(starts, choices, contexts)
            _centre(starts, (prior.tags, prior.shares), np.zeros((2, len(prior.tagset))), ratios)
            choices = prior.reweighed(ratios)
        listed.shares[tokens][order] = choices.shares
    return replace(listed)  # Without the `best` that it may remember.


def _log_ratios(starts: Ints, current: Choices, contexts: dict[str, Ints]) -> Floats:
    """How well each candidate suits its context. Each word's uses begin at one of the `starts`."""
    total, ratios = np.zeros_like(current.shares), np.ones_like(current.shares)
    for kind, weight in CONTEXTS.items():
        seen = np.zeros((contexts[kind].max() + 2, len(current.tagset) + 1))
        _likelihood_ratios(starts, contexts[kind], (current.tags, current.shares), seen, ratios)
        total += weight * np.log(ratios)
    return total


def tags_in_its_place(corpus: Corpus, beliefs: Floats) -> Floats:
    """Words x tags: the tags that stand where each word does. This is a mean of shares, and so
    shows a tag that suits only some of the word's uses."""
    words, size = corpus.word_ids, len(beliefs)
    tags = beliefs.argmax(axis=1)[words]
    (around,) = contexts_of(corpus, tags, np.zeros(size, int), ["tags around"]).values()
    uses = sparse.csr_array(
        (np.ones(len(words), np.float32), (words, around)), (size, around.max() + 1)
    )
    seen = uses.T @ (beliefs / np.sqrt(corpus.counts.clip(1))[:, None])
    return normalise_rows(uses @ normalise_rows(seen))


def contexts_of(
    corpus: Corpus,
    tags: Ints,
    classes: Ints,
    kinds: Iterable[str],
    tokens: Ints | slice = slice(None),
) -> dict[str, Ints]:
    """For each of those `KINDS`, a small number for each token, the same in like contexts."""
    edge, tags = int(tags.max(initial=0)) + 1, tags.astype(np.int32)
    classes = np.append(classes, classes.max(initial=0) + 1).astype(np.int32)

    @cache
    def beside(what: str, distance: int) -> Ints:
        words = corpus.neighbours(distance)
        if what != "tag":
            return words[tokens] if what == "word" else classes[words[tokens]]
        return np.where(words < len(corpus.vocabulary), np.roll(tags, -distance), edge)[tokens]

    def context(what: str, distances: tuple[int, ...]) -> Ints:
        if len(distances) == 1:
            return beside(what, *distances)
        both = beside(what, distances[0]) * (edge + 1) + beside(what, distances[1])
        return (np.cumsum(np.bincount(both) > 0, dtype=np.int32) - 1)[both]

    return {kind: context(*KINDS[kind]) for kind in kinds}


@kernel
def _likelihood_ratios(
    starts: Ints, context: Ints, choices: tuple[Ints, Floats], seen: Floats, ratios: Floats
) -> None:
    """`seen` counts contexts x tags, and has its totals in the last row and column."""
    tags, shares = choices
    for word in range(len(starts) - 1):
        _count(starts[word], starts[word + 1], context, choices, seen, 1.0)
    for word in range(len(starts) - 1):
        first, end, left_out, scale = starts[word], starts[word + 1], False, 0.0
        for token in range(first, end):
            row = context[token]
            for k in range(tags.shape[1]):
                if 0 < shares[token, k] < 1:
                    if not left_out:
                        _count(first, end, context, choices, seen, -1.0)
                        left_out, scale = True, 1 / (seen[-1, -1] + SMOOTHING)
                    tag = tags[token, k]
                    expected = seen[row, -1] * seen[-1, tag] * scale
                    ratios[token, k] = (seen[row, tag] + SMOOTHING) / (expected + SMOOTHING)
        if left_out:
            _count(first, end, context, choices, seen, 1.0)


@kernel
def _count(
    first: int, end: int, context: Ints, choices: tuple[Ints, Floats], seen: Floats, sign: float
) -> None:
    tags, shares = choices
    weight, total = sign / max(end - first, 1) ** DAMPING, 0.0
    for token in range(first, end):
        row, in_row = context[token], 0.0
        for k in range(tags.shape[1]):
            if shares[token, k] > 0:
                tag, share = tags[token, k], weight * shares[token, k]
                seen[row, tag] += share
                seen[-1, tag] += share
                in_row += share
        seen[row, -1] += in_row
        total += in_row
    seen[-1, -1] += total


@kernel
def _centre(starts: Ints, choices: tuple[Ints, Floats], sums: Floats, ratios: Floats) -> None:
    """Takes part of a word's mean from each use, since its label has said what it is like as a
    whole. The fewer its uses, the surer it is that each of its tags belongs to one of them.

    A label with no main tag has not said so, and there the mean counts once more instead.
    """
    tags, shares = choices
    for word in range(len(starts) - 1):
        for tag in range(sums.shape[1]):
            sums[0, tag] = sums[1, tag] = 0
        for taking in (False, True):
            for token in range(starts[word], starts[word + 1]):
                for k in range(tags.shape[1]):
                    tag = tags[token, k]
                    if 0 < shares[token, k] < 1 and taking:
                        part = CENTRING + FEW_USES / np.sqrt(sums[1, tag])
                        if shares[token, 0] == shares[token, 1]:
                            part = -UNRANKED * (1 - 1 / np.sqrt(sums[1, tag]))
                        ratios[token, k] -= part * sums[0, tag] / sums[1, tag]
                    elif 0 < shares[token, k] < 1:
                        sums[0, tag] += ratios[token, k]
                        sums[1, tag] += 1
