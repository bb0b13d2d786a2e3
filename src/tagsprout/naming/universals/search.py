"""The staged search for the classes' names (Schone and Jurafsky 2001, section 3).

Categories are hypothesised in dependency order, one to a phase, and the best 1,000 hypotheses go
on to the next. A category may take the empty class. A stage keeps the names that hold 75% of its
hypotheses' weight. Then their orders are fed to the network, the bound classes are purged, and the
next stage tries again for the rest.

Three things differ from the paper. A category may take several classes, since induced classes
split a part of speech. A hypothesis also assumes a word order, so that one search covers them all.
And an unnamed class counts for the names that it could still get, which keeps an early category
from taking a class that a later one fits better.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints, softmax
from tagsprout.naming.universals.cues import Measured
from tagsprout.naming.universals.language import Typology
from tagsprout.naming.universals.orders import Named, observe
from tagsprout.naming.universals.scoring import IMPOSSIBLE, Scorer, existence, log_of, log_sum

BEAM = 1000
FULL_BEAM_CLASSES = 64  # With more classes the beam narrows, to bound the time.
SURE = 0.75
FIRST_GUESSES = 3
HOPELESS = -6.0  # Log odds below which a class is not tried for a category.
NEGLIGIBLE = -24.0  # Log odds against the best hypothesis below which one is dropped.
OWN_CLASS = 0.5  # The chance that a category which a language has gets a class of its own.
SHARING = -2.0  # For whole classes: the log odds of sharing a tag, and again a category.
UNNAMED = -1
NAMELESS = IMPOSSIBLE / 10  # Ending with no name is better only than a name that is ruled out.
# The weight of a class's own evidence, beside the beam's. A thousand hypotheses hold the doubts
# about a few whole classes, but lose most of those about many split ones.
KEPT_OPEN = {True: 0.1, False: 0.5}


@dataclass(frozen=True)
class Phase:
    """One line of the paper's Table 4: what the best hypothesis gives a category."""

    stage: int
    category: str
    classes: tuple[int, ...]
    probability: float  # The weight of the hypotheses that agree.


@dataclass(frozen=True, eq=False)
class _Beam:
    """Hypothesis `h` assumes word order `orders[h]`, and gives class `k` `names[h, k]`."""

    orders: Ints
    names: Ints
    scores: Floats  # Of what is decided.
    weights: Floats  # With the unnamed classes' prospects, as probabilities.


def first_guess(typology: Typology, measured: Measured) -> Scorer:
    """Rough beliefs, each class taken alone. They stand in for the classes not yet named."""
    universals = typology.universals
    language = typology.language(observe(universals, measured))
    nothing = np.zeros((measured.classes.count, len(universals.categories)))
    scorer = Scorer(universals, measured, language, nothing)
    for _ in range(FIRST_GUESSES):
        scorer = replace(scorer, beliefs=scorer.guess())
    return scorer


def search(typology: Typology, measured: Measured) -> tuple[Floats, tuple[Phase, ...]]:
    """Each class's probability of each category, and the course of the search."""
    universals, classes = typology.universals, measured.classes
    categories = universals.categories
    scorer = first_guess(typology, measured)
    settled = np.full(classes.count, UNNAMED, np.int8)
    phases = []
    for stage in sorted({category.stage for category in categories}):
        priors = scorer.language.orders
        names = np.tile(settled, (len(priors), 1))
        beam = _Beam(np.arange(len(priors)), names, log_of(priors), priors)
        due = sum(category.stage <= stage for category in categories)
        for index in range(due):
            beam = _hypothesise(beam, index, scorer)
            phases.append(_best(beam, stage, index, categories[index].name))
        found = _marginals(beam, scorer, due)
        is_open = settled == UNNAMED
        hedged = found + KEPT_OPEN[measured.whole] * (scorer.guess() - found)
        beliefs = np.where(is_open[:, None], hedged, scorer.beliefs)
        sure = is_open & (found[:, :due].max(axis=1) > SURE)
        settled[sure] = found[sure].argmax(axis=1)
        seen = observe(universals, measured, Named(classes.likeliest, beliefs))
        scorer = Scorer(universals, measured, typology.language(seen), beliefs)
    return scorer.beliefs, tuple(phases)


def _hypothesise(beam: _Beam, index: int, scorer: Scorer) -> _Beam:
    """Extend each hypothesis with each set of its unnamed classes as the category."""
    universals, language = scorer.universals, scorer.language
    category = universals.categories[index]
    unnamed = beam.names == UNNAMED
    pending = softmax(scorer.scores[:, index:])
    prospects = _prospects(scorer, index + 1)

    @cache
    def heads(name: str) -> Floats:
        members = universals.members(name)
        return np.where(unnamed, pending @ members[index:], members[beam.names])

    fits = [np.broadcast_to(fit, unnamed.shape) for fit in scorer.variant_scores(category, heads)]
    odds = np.where(unnamed, np.array(fits) - prospects, -np.inf)
    variants = log_of(np.array([language.chances(v.conditions) for v in category.variants]))
    exists = language.chances(existence(category))[beam.orders]
    starts = beam.scores + unnamed @ prospects + variants[:, beam.orders]

    # What it costs to give the category its first class, or any later one, rather than none.
    has_one = (beam.names == index).any(axis=1)
    empty = np.where(has_one, 0, np.log1p(-OWN_CLASS * exists))
    same_tag = np.append(universals.to_upos @ universals.to_upos[index], 0)[beam.names].any(axis=1)
    later = np.where(exists > 0, 2 * SHARING * scorer.measured.whole, IMPOSSIBLE)
    first = log_of(exists) - empty + SHARING * scorer.measured.whole * same_tag
    first = np.where(has_one, later, first)
    parents, taken, totals = _best_subsets(starts + empty, odds, first, later)
    names = np.where(taken, np.int8(index), beam.names[parents])
    scores = totals - (names == UNNAMED) @ prospects
    return _Beam(beam.orders[parents], names, scores, softmax(totals))


def _prospects(scorer: Scorer, first: int) -> Floats:
    """What each class may yet score, from the categories that start at `first`."""
    remaining = scorer.scores[:, first:]
    if not remaining.shape[1]:
        return np.full(len(remaining), NAMELESS)
    return log_sum(remaining, 1)


def _best_subsets(
    starts: Floats, odds: Floats, first: Floats, later: Floats
) -> tuple[Ints, Bools, Floats]:
    """Decide class by class, keeping the best. Gives each survivor's parent, classes and score.

    `odds` is variants x hypotheses x classes. The variants are summed out, not searched.
    """
    best_odds = odds.max(axis=(0, 1))
    tried = np.argsort(-best_odds, kind="stable")[: np.count_nonzero(best_odds > HOPELESS)]
    # A hypothesis is ranked with what the classes not yet tried could add to it.
    gains = np.logaddexp(0, odds[:, :, tried] + later[:, None])
    ahead = gains.sum(axis=2, keepdims=True) - gains.cumsum(axis=2)
    parents, totals, cost = np.arange(len(first)), starts, first
    taken = np.zeros(odds.shape[1:], bool)
    width = BEAM * FULL_BEAM_CLASSES // max(odds.shape[2], FULL_BEAM_CLASSES)
    for step, chosen in enumerate(tried):
        both = np.hstack([totals, totals + odds[:, parents, chosen] + cost])
        promise = (both + ahead[:, np.tile(parents, 2), step]).max(axis=0)
        kept = np.argsort(-promise, kind="stable")[:width]
        kept = kept[promise[kept] > promise[kept[0]] + NEGLIGIBLE]
        takes, source = np.divmod(kept, len(parents))
        parents, totals, taken = parents[source], both[:, kept], taken[source]
        cost = np.where(takes, later[parents], cost[source])
        taken[:, chosen] = takes
    return parents, taken, log_sum(totals, 0)


def _marginals(beam: _Beam, scorer: Scorer, due: int) -> Floats:
    """The hypotheses' weight for each name. An unnamed class's goes to the later categories."""
    size = len(scorer.universals.categories) + 1
    weights = np.zeros((beam.names.shape[1], size))  # UNNAMED is the last column.
    np.add.at(weights, (np.arange(len(weights)), beam.names), beam.weights[:, None])
    found, unnamed = weights[:, :-1], weights[:, -1:]
    first = due if due < size - 1 else 0
    found[:, first:] += unnamed * softmax(scorer.scores[:, first:])
    return found


def _best(beam: _Beam, stage: int, index: int, name: str) -> Phase:
    taken = beam.names == index
    best = taken[beam.weights.argmax()]
    agreeing = float(beam.weights[(taken == best).all(axis=1)].sum())
    return Phase(stage, name, tuple(np.flatnonzero(best).tolist()), agreeing)
