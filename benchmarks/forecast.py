"""Fits the report's forecast, and tests it on each field corpus without its family.

The last column is 100 where its range holds the true accuracy.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import treebanks
from benchmarks.field import FIELD, FieldCorpus
from benchmarks.no_labels import print_table
from benchmarks.raw_text import opening, tag_raw_text
from tagsprout.report.forecast import MEASUREMENTS, PERCENTILES, Grounds, grounds_of
from training.combiner_texts import openings
from training.treebanks import Treebank, find_treebanks

RAW_SIZES = (100, 1000, 3000, 10_000)


class Outcome(NamedTuple):
    treebank: Treebank
    grounds: Grounds
    accuracy: float
    tested: str = ""  # The protocol's name for the case, if it is one of its own.


def field_outcomes(text: FieldCorpus, whole: bool) -> Iterator[Outcome]:
    treebank, cases = text.treebank, {"text alone": []}
    if treebank.translations:
        cases["all it has"] = [text.translations(treebank.translations)]
    if treebank.glosses:
        cases["translated"], cases["glossed"] = cases["all it has"], [text.glosses()]
        cases["all it has"] = cases["translated"] + cases["glossed"]
        cases["glossed in part"] = [text.glosses(len(text.sentences) // 5)]
    for name, evidence in cases.items():
        tested = name if whole and name in ("text alone", "all it has") else ""
        score = text.score(text.fit(*evidence)) / 100
        yield Outcome(treebank, grounds_of(text.analysis, evidence), score, tested)


def outcomes() -> Iterator[Outcome]:
    """Each field corpus, whole and short; and the raw text of each other treebank, at one size."""
    for treebank in find_treebanks(FIELD):
        yield from field_outcomes(FieldCorpus(treebank), whole=True)
        short = openings(treebank)[-1].sentences
        yield from field_outcomes(FieldCorpus(treebank, short), whole=False)
    for at, treebank in enumerate(treebanks()):
        sentences = opening(treebank.sentences(), RAW_SIZES[at % len(RAW_SIZES)])
        analysis, _, score = tag_raw_text(treebank, sentences, "learned")
        yield Outcome(treebank, grounds_of(analysis, []), score / 100)


def predict(known: Sequence[Outcome], cases: Sequence[Grounds]) -> np.ndarray:
    return np.array([(1, *grounds) for grounds in cases]) @ regression(known)


def regression(known: Sequence[Outcome]) -> np.ndarray:
    table = [(1, *each.grounds) for each in known]
    return np.linalg.lstsq(table, [each.accuracy for each in known])[0]


def fit(known: Sequence[Outcome]) -> dict:
    """The range comes from the errors on families that the regression has not seen."""
    errors = {"alone": [], "helped": []}
    for each in known:
        others = [other for other in known if other.treebank.family != each.treebank.family]
        error = each.accuracy - predict(others, [each.grounds])[0]
        errors["helped" if each.grounds.is_helped else "alone"].append(error)
    # Weibull's positions are those that a further case falls between as often as they claim.
    ranges = {
        kind: np.percentile(each, PERCENTILES, method="weibull").round(3).tolist()
        for kind, each in errors.items()
    }
    return {"weights": regression(known).round(4).tolist(), "errors": ranges}


def report(found: Sequence[Outcome]) -> None:
    folds = {each.treebank.fold for each in found}
    fitted = {fold: fit([each for each in found if each.treebank.fold != fold]) for fold in folds}
    rows = {}
    for treebank, grounds, accuracy, tested in found:
        if tested:
            model = fitted[treebank.fold]
            errors = model["errors"]["helped" if grounds.is_helped else "alone"]
            low, typical, high = np.dot(model["weights"], (1, *grounds)) + np.array(errors)
            row = typical, accuracy, abs(typical - accuracy), low <= accuracy <= high
            rows[f"{treebank.name}, {tested}"] = [100 * figure for figure in row]
    print_table(["Forecast", "True", "Off by", "In its range"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="update what the report tells users")
    write, found = parser.parse_args().write, list(outcomes())
    report(found)
    if write:
        earlier = json.loads(MEASUREMENTS.read_bytes())
        MEASUREMENTS.write_text(json.dumps(earlier | {"learned": fit(found)}) + "\n")


if __name__ == "__main__":
    main()
