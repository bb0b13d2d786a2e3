"""Ranking the tokens of a tagged corpus by how likely their tags are to be wrong.

A token's score adds up log odds against its tag: those of a tagger that has not seen its sentence,
those among its word's other uses, and those in its variation n-grams.

Variation n-grams (Dickinson and Meurers 2003): the same words, tagged in different ways. A longer
n-gram is surer evidence of an error, and a difference at its edge is weak evidence. The paper lists
the n-grams. We weigh them, so as to rank single tokens; count a sentence's edge as a word of
context; and stop at `MAX_CONTEXT` words on each side.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.corpus import Corpus

MAX_CONTEXT = 3
SMOOTHING = 0.5
FRINGE_WEIGHT = 0.5  # For a bigram, which has the token at its edge.
LENGTH_WEIGHT = 0.125  # Added for each word of context beyond one on each side.
LEAST_PROBABILITY = 1e-6


@dataclass(frozen=True, eq=False)
class Variation:
    """An n-gram, and for each token at its nucleus, how the n-gram's other uses are tagged."""

    before: int
    after: int
    tokens: Ints  # In order.
    same: Ints  # The other uses with this token's tag.
    rival: Ints  # The commonest other tag,
    rivals: Ints  # and its uses.

    @property
    def log_odds(self) -> Floats:
        """Of the rival tag against the token's own."""
        return np.log((self.rivals + SMOOTHING) / (self.same + SMOOTHING))

    def select(self, kept: Bools) -> "Variation":
        arrays = self.tokens, self.same, self.rival, self.rivals
        return Variation(self.before, self.after, *(array[kept] for array in arrays))

    def find(self, token: int) -> int | None:
        """The token's position in the arrays."""
        at = int(self.tokens.searchsorted(token))
        return at if at < len(self.tokens) and self.tokens[at] == token else None


def variations(corpus: Corpus) -> Iterator[Variation]:
    """One for each size of context, from the word alone. A varying n-gram's parts vary too."""
    tokens: Ints = np.flatnonzero(corpus.tags >= 0)
    groups: Ints = corpus.word_ids[tokens].astype(np.int64)
    width = len(corpus.vocabulary) + 1
    following = [corpus.neighbours(distance + 1) for distance in range(MAX_CONTEXT)]
    for before in range(MAX_CONTEXT + 1):
        if before:
            groups = groups * width + corpus.neighbours(-before)[tokens]
        found, groups = _varying(corpus, before, 0, tokens, groups)
        tokens, longer = found.tokens, groups
        yield found
        for after, words in enumerate(following, 1):
            longer = longer * width + words[found.tokens]
            found, longer = _varying(corpus, before, after, found.tokens, longer)
            yield found


def _varying(
    corpus: Corpus, before: int, after: int, tokens: Ints, keys: Ints
) -> tuple[Variation, Ints]:
    """The tokens that share their key with a token of another tag, and a number for each key."""
    groups = np.unique(keys, return_inverse=True)[1]
    cells, cell_of, uses = np.unique(
        groups * len(corpus.tagset) + corpus.tags[tokens], return_inverse=True, return_counts=True
    )
    cell_group, cell_tag = np.divmod(cells, len(corpus.tagset))
    varies = np.bincount(cell_group)[groups] > 1
    tokens, groups, cell_of = tokens[varies], groups[varies], cell_of[varies]
    ranked = np.lexsort((-uses, cell_group))
    first = np.searchsorted(cell_group, groups)
    rival = ranked[first + (ranked[first] == cell_of)]
    return Variation(before, after, tokens, uses[cell_of] - 1, cell_tag[rival], uses[rival]), groups


@dataclass(frozen=True, eq=False)
class SecondOpinion:
    """A held-out tagger's view of each token's tag, and of the best tag besides it."""

    own: Floats
    rival: Ints
    rival_probability: Floats

    @classmethod
    def blank(cls, tokens: int) -> Self:
        """Neither for nor against any tag."""
        return cls(np.full(tokens, 0.5), np.zeros(tokens, np.int16), np.full(tokens, 0.5))

    def record(self, tokens: Ints, tags: Ints, probabilities: Floats) -> None:
        given = np.arange(probabilities.shape[1]) == tags[:, None]
        others = np.where(given, -1, probabilities)
        self.own[tokens] = probabilities.sum(axis=1, where=given)
        self.rival[tokens] = others.argmax(axis=1)
        self.rival_probability[tokens] = others.max(axis=1).clip(0)


@dataclass(frozen=True)
class Suspect:
    token: int
    suggestion: str
    score: float
    reason: str


def rank_suspects(corpus: Corpus, opinion: SecondOpinion, most: int) -> list[Suspect]:
    """The tokens whose evidence is against their tag, worst first."""
    scores = np.log(
        (opinion.rival_probability + LEAST_PROBABILITY) / (opinion.own + LEAST_PROBABILITY)
    )
    strongest, suggestions = scores.copy(), opinion.rival.copy()
    inner = np.zeros(len(corpus))
    telling = []
    for found in variations(corpus):
        context = found.before + found.after
        if found.before and found.after:
            # A longer n-gram's uses are among a shorter one's, so only the strongest counts.
            evidence = (1 + LENGTH_WEIGHT * (context - 2)) * found.log_odds
            inner[found.tokens] = np.maximum(inner[found.tokens], evidence)
        elif context <= 1:
            evidence = (FRINGE_WEIGHT if context else 1) * found.log_odds
            scores[found.tokens] += evidence
        else:
            continue
        stronger = evidence > strongest[found.tokens]
        strongest[found.tokens[stronger]] = evidence[stronger]
        suggestions[found.tokens[stronger]] = found.rival[stronger]
        telling.append(found.select(evidence > 0))
    scores = np.where(corpus.tags >= 0, scores + inner, 0)
    ranked = np.argsort(-scores, kind="stable")[: min(most, np.count_nonzero(scores > 0))]
    return [
        Suspect(
            token,
            corpus.tagset.names[suggestions[token]],
            float(scores[token]),
            "; ".join(_reasons(corpus, token, opinion, telling)),
        )
        for token in ranked.tolist()
    ]


def _reasons(
    corpus: Corpus, token: int, opinion: SecondOpinion, telling: list[Variation]
) -> list[str]:
    """The held-out tagger if it disagrees, the word's other uses, and the surest n-gram."""
    names, reasons = corpus.tagset.names, []
    if opinion.rival_probability[token] > opinion.own[token]:
        rival = f"{names[opinion.rival[token]]} ({opinion.rival_probability[token]:.0%})"
        reasons.append(f"a tagger trained on the rest says {rival}")
    against = [(found, at) for found in telling if (at := found.find(token)) is not None]
    against.sort(key=lambda use: (min(use[0].before, use[0].after), use[0].before + use[0].after))
    alone = [(found, at) for found, at in against[:1] if not found.before + found.after]
    for found, at in alone + against[len(alone) :][-1:]:
        uses = f"{names[found.rival[at]]} {found.rivals[at]}, {names[corpus.tags[token]]}"
        reasons.append(f"{_describe(found)}: {uses} {found.same[at]}")
    return reasons


def _describe(found: Variation) -> str:
    sides = [f"{found.before} before"] * bool(found.before) + [f"{found.after} after"] * bool(
        found.after
    )
    return f"uses with the same words, {' and '.join(sides)}" if sides else "the word's other uses"
