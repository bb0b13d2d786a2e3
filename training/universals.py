"""Tunes the universals file's biases, shares, cues, bindings and signs on treebanks.

    python -m training.universals TREEBANKS [UNIVERSALS.toml]

The file says which cues and bindings each category has, and whether each counts for it or against
it. Only their sizes change. They start from zero, and are fitted so that each class, gold or
induced, gets the category of its tokens. Each binding and each list of cues must be on one line.
"""

import argparse
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from tagsprout.core.arrays import Floats, Ints, normalise_rows, softmax
from tagsprout.naming.universals.language import Typology
from tagsprout.naming.universals.membership import Membership
from tagsprout.naming.universals.namer import CLUSTERINGS
from tagsprout.naming.universals.network import Network
from tagsprout.naming.universals.orders import Named, Signs, observe
from tagsprout.naming.universals.parsing import SHIPPED, parse_universals
from tagsprout.naming.universals.rulebook import Universals
from tagsprout.naming.universals.scoring import Scorer, log_sum
from tagsprout.naming.universals.search import first_guess
from training.treebanks import find_treebanks
from training.universals_examples import Example

ROUNDS = 3
PENALTY = 0.02
SIGN_PENALTY = 0.5
LEAST = 0.1  # A weight keeps its sign.
SIDE_HINT = 1.2  # The gold orders' log odds are muted, since the search must find them unaided.
TESTING_ONLY = "LGPL-LR"

Bounds = tuple[float | None, float | None]

_NUMBER = re.compile(r"(?<== )-?[\d.]+")
_SCORE_LINE = re.compile(r'^(?:bias|cues) .*|^.*category = .*source = "tuned".*', re.MULTILINE)
_SIGN_LINE = re.compile(r'^.*sign = .*source = "tuned".*', re.MULTILINE)


def tune(text: str, examples: Sequence[Example]) -> str:
    """The text of a universals file, with its numbers fitted to the examples."""
    examples = _usable(examples)
    return _tune_signs(tune_scores(_with_shares(text, examples), examples), examples)


def _usable(examples: Sequence[Example]) -> list[Example]:
    return [example for example in examples if example.treebank.licence != TESTING_ONLY]


def _rewrite(text: str, lines: re.Pattern[str], value: Callable[[float, str], float]) -> str:
    """The file with each number on those lines replaced, by `value` of it and of its line."""
    return lines.sub(
        lambda line: _NUMBER.sub(lambda old: str(value(float(old[0]), line[0]) + 0.0), line[0]),
        text,
    )


def _numbered(text: str, lines: re.Pattern[str]) -> tuple[Universals, list[Bounds]]:
    """A copy in which each weight is its own place in hundredths, and the weights' bounds."""
    bounds: list[Bounds] = []

    def number(old: float, line: str) -> float:
        free = line.startswith("bias") or '"constant"' in line
        bounds.append((None, None) if free else (LEAST, None) if old > 0 else (None, -LEAST))
        return (len(bounds) - 1) / 100

    return parse_universals(_rewrite(text, lines, number)), bounds


def _with_weights(text: str, lines: re.Pattern[str], weights: Floats) -> str:
    rounded = iter(weights.round(1).tolist())
    return _rewrite(text, lines, lambda old, line: next(rounded))


def _with_shares(text: str, examples: Sequence[Example]) -> str:
    """Each category's mean share, in the treebanks that have it."""
    lines, name = [], ""
    for line in text.splitlines(keepends=True):
        if line.startswith("[categories."):
            name = line.strip().removeprefix("[categories.").strip('"]')
        golds = [e.categories for e in examples if name in e.categories.tagset]
        if line.startswith("share") and golds:
            share = np.mean([np.mean(gold.tags == gold.tagset.ids[name]) for gold in golds])
            line = f"share = {max(share, 0.001):.3f}\n"
        lines.append(line)
    return "".join(lines)


def tune_scores(text: str, examples: Sequence[Example]) -> str:
    """Fits the biases, cues and bindings, and leaves the rest."""
    examples = _usable(examples)
    numbered, bounds = _numbered(text, _SCORE_LINE)
    weights = np.zeros(len(bounds))
    typology = Typology(numbered)
    cases, targets = [], []
    for example in examples:
        hints = {trait: SIDE_HINT * (2 * holds - 1) for trait, holds in example.orders.items()}
        language = typology.language(observe(numbered, example.gold) | hints)
        gold = example.category_ids(numbered)
        for measured in (example.gold, *example.induced):
            cases.append((measured, language))
            targets.append(_target(measured.classes, gold, len(numbered.categories)))

    beliefs = [np.zeros(target.shape) for target in targets]
    for _ in range(ROUNDS):  # Bindings point to the classes as the last round named them.
        scorers = [Scorer(numbered, *case, b) for case, b in zip(cases, beliefs, strict=True)]
        weights = _fit(scorers, np.vstack(targets), weights, bounds)
        tuned = _with_weights(text, _SCORE_LINE, weights)
        universals = parse_universals(tuned)
        scorers = [Scorer(universals, *case, b) for case, b in zip(cases, beliefs, strict=True)]
        beliefs = [scorer.guess() for scorer in scorers]
    return tuned


def _target(classes: Membership, gold: Ints, categories: int) -> Floats:
    """Each class's gold categories. A small class counts for more than its tokens."""
    counts = np.stack([classes.token_sum(gold == category) for category in range(categories)], 1)
    weights = np.sqrt(counts.sum(axis=1, keepdims=True))
    return normalise_rows(counts) * weights / weights.sum()


def _designs(scorers: Sequence[Scorer]) -> list[tuple[Ints, Floats, Floats, int]]:
    """For each variant: its weights' places, their features, its fixed score and its category."""
    designs = []
    for index, category in enumerate(scorers[0].universals.categories):
        priors = [scorer.variant_priors(category) for scorer in scorers]
        for number, variant in enumerate(category.variants):
            places = np.rint([100 * category.bias, *(100 * t.weight for t in variant.terms)])
            fixed = [s.size_fit(category) + p[number] for s, p in zip(scorers, priors, strict=True)]
            columns = [
                np.concatenate([s.feature(category, term, s.believed_heads) for s in scorers])
                for term in variant.terms
            ]
            features = np.array([np.ones(sum(map(len, fixed))), *columns])
            designs.append((places.astype(int), features, np.concatenate(fixed), index))
    return designs


def _fit(scorers: Sequence[Scorer], target: Floats, start: Floats, bounds: list[Bounds]) -> Floats:
    """The most likely weights, under a normal prior."""
    designs = _designs(scorers)
    category_of = np.array([design[3] for design in designs])
    groups = [category_of == index for index in range(target.shape[1])]
    mass = target.sum(axis=1)

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = np.array(
            [weights[places] @ features + fixed for places, features, fixed, _ in designs]
        )
        by_category = np.array([log_sum(scores[group], 0) for group in groups])
        wanted = target.T[category_of] * np.exp(scores - by_category[category_of])
        errors = softmax(scores.T).T * mass - wanted
        gradient = PENALTY * weights
        for (places, features, _, _), error in zip(designs, errors, strict=True):
            np.add.at(gradient, places, features @ error)
        misfit = mass @ log_sum(scores, 0) - (target.T * by_category).sum()
        return misfit + PENALTY * (weights @ weights) / 2, gradient

    return minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": 80}).x


def _tune_signs(text: str, examples: Sequence[Example]) -> str:
    """A logistic regression for each order in turn, on top of what the network already says."""
    universals = parse_universals(text)
    numbered, bounds = _numbered(text, _SIGN_LINE)
    tuned = [trait for trait in universals.traits if any(trait in e.orders for e in examples)]
    untuned = replace(
        universals, traits={n: t for n, t in universals.traits.items() if n not in tuned}
    )
    typology, network = Typology(universals), Network(universals.traits, universals.rules)
    cases = []
    for example in examples:
        guesses = [
            first_guess(typology, measured).beliefs[clustering.of_word]
            for measured, clustering in zip(
                example.induced, example.clusterings[CLUSTERINGS], strict=True
            )
        ]
        gold = Named(example.category_ids(universals), np.eye(len(universals.categories)))
        guessed = Named(example.gold.text.corpus.word_ids, np.mean(guesses, axis=0))
        for measured, named in ((example.gold, gold), (example.induced[0], guessed)):
            seen = observe(untuned, measured, named)
            cases.append((example.orders, Signs(universals, measured, named), seen))

    weights = np.zeros(len(bounds))
    for trait in tuned:
        signs = numbered.traits[trait].signs
        places = [round(100 * sign.weight) for sign in signs]
        values = np.array([[shown.value(sign) for sign in signs] for _, shown, _ in cases])
        chances = np.array([network.posteriors([], seen)[trait] for _, _, seen in cases])
        truths = np.array([2 * orders.get(trait, 0.5) - 1 for orders, _, _ in cases])
        offsets = np.log(chances / (1 - chances))
        weights[places] = _regress(values, offsets, truths, [bounds[place] for place in places])
        for (_, _, seen), odds in zip(cases, values @ weights[places], strict=True):
            seen[trait] = odds
    return _with_weights(text, _SIGN_LINE, weights)


def _regress(values: Floats, offsets: Floats, truths: Floats, bounds: list[Bounds]) -> Floats:
    """A truth is 1, -1, or 0 where no order is dominant."""

    def loss(weights: Floats) -> float:
        misfit = np.logaddexp(0, -truths * (values @ weights + offsets)).sum()
        return misfit + SIGN_PENALTY * (weights @ weights) / 2

    return minimize(loss, np.zeros(len(bounds)), bounds=bounds).x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("treebanks", type=Path)
    parser.add_argument("universals", type=Path, nargs="?", default=SHIPPED)
    arguments = parser.parse_args()
    examples = list(map(Example.of, find_treebanks(arguments.treebanks)))
    text = tune(arguments.universals.read_text(encoding="utf-8"), examples)
    arguments.universals.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
