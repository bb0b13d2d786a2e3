"""Tunes the universals file's biases, shares, cues and binding strengths on treebanks.

    python -m training.universals TREEBANKS [UNIVERSALS.toml]

The file says which cues and bindings each category has, and whether each counts for it or against
it. Only their sizes change. They start from zero, and are fitted so that each class, gold or
induced, gets the category of its tokens. Each binding and each list of cues must be on one line.
"""

import argparse
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from tagsprout.cluster.consensus import cluster_runs
from tagsprout.core.arrays import Floats, Ints, normalise_rows, softmax
from tagsprout.core.casing import fold_capitals
from tagsprout.core.corpus import Corpus
from tagsprout.core.settings import Orthography
from tagsprout.morphology import induce_morphology
from tagsprout.naming.universals.cues import Text
from tagsprout.naming.universals.language import Language, Typology
from tagsprout.naming.universals.membership import Membership
from tagsprout.naming.universals.namer import RUNS
from tagsprout.naming.universals.orders import observe
from tagsprout.naming.universals.parsing import SHIPPED, parse_universals
from tagsprout.naming.universals.rulebook import Universals
from tagsprout.naming.universals.scoring import Measured, Scorer, log_sum
from training.treebanks import Sentence, Treebank, find_treebanks

ROUNDS = 3
PENALTY = 0.02
LEAST = 0.1  # A weight keeps its sign.
SIDE_TRUST = 0.3  # The gold orders are muted, since the search must find the sides unaided.
UNLICENSED = "LGPL-LR"  # For testing only.

Bounds = tuple[float | None, float | None]

_NUMBER = re.compile(r"(?<== )-?[\d.]+")
_MAIN_CATEGORY = {
    "ADJ": "adjective", "ADV": "adverb", "AUX": "auxiliary", "CCONJ": "conjunction",
    "DET": "determiner", "INTJ": "interjection", "NOUN": "noun", "NUM": "numeral",
    "PART": "particle", "PRON": "pronoun", "PROPN": "proper noun", "PUNCT": "punctuation",
    "SCONJ": "subordinator", "SYM": "symbol", "VERB": "verb", "X": "foreign word",
}  # fmt: skip


def gold_categories(sentence: Sentence) -> list[str | None]:
    """Each word's category, from its UPOS, its features and its place in the tree."""
    rows = {row[0]: row for row in sentence.rows if row[0].isdigit()}
    found = []
    for position, _, _, upos, _, features, head, relation, *_ in rows.values():
        head_upos = rows[head][3] if head in rows else ""
        follows = head in rows and int(head) < int(position)
        special = {
            "postposition": upos == "ADP" and follows,
            "preposition": upos == "ADP",
            "article": upos == "DET" and "PronType=Art" in features,
            "copula": upos == "AUX" and relation == "cop",
            "qualifier": upos == "ADV" and head_upos in ("ADJ", "ADV") and relation == "advmod",
            "question word": upos == "PRON" and bool(re.search("PronType=(Int|Rel)", features)),
            "negator": upos == "PART" and "Polarity=Neg" in features,
            "genitive": upos == "PART" and relation == "case",
            "infinitive marker": upos == "PART" and relation == "mark" and not follows,
        }
        found.append(next((name for name in special if special[name]), _MAIN_CATEGORY.get(upos)))
    return found


@dataclass(frozen=True, eq=False)
class Example:
    """A treebank's gold classes, then some induced ones, and each token's gold category."""

    treebank: Treebank
    classings: list[Measured]
    categories: Corpus

    @classmethod
    def of(cls, treebank: Treebank) -> "Example":
        sentences = treebank.sentences()
        folded = fold_capitals(Corpus.from_tagged(s.words() for s in sentences), Orthography())
        categories = Corpus.from_tagged([("", c) for c in gold_categories(s)] for s in sentences)
        text = Text(folded, induce_morphology(folded))
        gold = Membership.of_tokens(folded, folded.tags, len(folded.tagset))
        induced = [Membership.of_classes(folded, run) for run in cluster_runs(folded, threads=1)]
        classings = [Measured(text, classes, False) for classes in induced[RUNS]]
        return cls(treebank, [Measured(text, gold, True), *classings], categories)

    def category_ids(self, universals: Universals) -> Ints:
        ids = {category.name: index for index, category in enumerate(universals.categories)}
        known = [ids.get(name, -1) for name in self.categories.tagset.names]
        return np.array([*known, -1])[self.categories.tags]


def _rewrite(text: str, value: Callable[[float, bool], float]) -> str:
    """The file with each tuned number replaced, by `value` of it and of whether it is a bias."""

    def rewrite(line: str) -> str:
        if line.startswith(("bias", "cues")) or 'source = "tuned"' in line:
            is_bias = line.startswith("bias")
            return _NUMBER.sub(lambda old: str(value(float(old[0]), is_bias) + 0.0), line)
        return line

    return "".join(map(rewrite, text.splitlines(keepends=True)))


def _numbered(text: str) -> tuple[Universals, list[Bounds]]:
    """A copy in which each weight is its own place in hundredths, and the weights' bounds."""
    bounds: list[Bounds] = []

    def number(old: float, is_bias: bool) -> float:
        bounds.append((None, None) if is_bias else (LEAST, None) if old > 0 else (None, -LEAST))
        return (len(bounds) - 1) / 100

    return parse_universals(_rewrite(text, number)), bounds


def _with_weights(text: str, weights: Floats) -> str:
    rounded = iter(weights.round(1).tolist())
    return _rewrite(text, lambda old, is_bias: next(rounded))


def _with_shares(text: str, examples: Sequence[Example]) -> str:
    """Each category's median share, in the treebanks that have it."""
    lines, name = [], ""
    for line in text.splitlines(keepends=True):
        if line.startswith("[categories."):
            name = line.strip().removeprefix("[categories.").strip('"]')
        golds = [e.categories for e in examples if name in e.categories.tagset]
        if line.startswith("share") and golds:
            share = np.median([np.mean(gold.tags == gold.tagset.ids[name]) for gold in golds])
            line = f"share = {max(share, 0.001):.3f}\n"
        lines.append(line)
    return "".join(lines)


def tune(text: str, examples: Sequence[Example]) -> str:
    """The text of a universals file, with its numbers fitted to the examples."""
    text = _with_shares(text, examples)
    numbered, bounds = _numbered(text)
    weights = np.zeros(len(bounds))
    typology = Typology(numbered)
    cases: list[tuple[Measured, Language]] = []
    targets = []
    for example in examples:
        gold = example.category_ids(numbered)
        seen = observe(numbered, example.classings[0].text, gold)
        language = typology.language({trait: SIDE_TRUST * odds for trait, odds in seen.items()})
        for measured in example.classings:
            cases.append((measured, language))
            targets.append(_target(measured.classes, gold, len(numbered.categories)))

    beliefs = [np.zeros(target.shape) for target in targets]
    for _ in range(ROUNDS):  # Bindings point to the classes as the last round named them.
        scorers = [Scorer(numbered, *case, b) for case, b in zip(cases, beliefs, strict=True)]
        weights = _fit(scorers, np.vstack(targets), weights, bounds)
        tuned = _with_weights(text, weights)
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("treebanks", type=Path)
    parser.add_argument("universals", type=Path, nargs="?", default=SHIPPED)
    arguments = parser.parse_args()
    treebanks = [t for t in find_treebanks(arguments.treebanks) if t.licence != UNLICENSED]
    text = tune(arguments.universals.read_text(encoding="utf-8"), list(map(Example.of, treebanks)))
    arguments.universals.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
