"""Ranking the tokens of a tagged corpus by how likely their tags are to be wrong.

A token's score adds up log odds against its tag: those of a tagger that has not seen its sentence,
those among its word's other uses, and those in its variation n-grams.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.evaluate.variation import Variation, variations

FRINGE_WEIGHT = 0.5  # For a bigram, which has the token at its edge.
LENGTH_WEIGHT = 0.125  # Added for each word of context beyond one on each side.
LEAST_PROBABILITY = 1e-6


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
