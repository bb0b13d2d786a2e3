"""Naming from universals on the treebanks, with constants tuned on the other families.

Gold classes are scored by tokens, and `induce` by exact UPOS. "With facts" states the true word
order, adposition side and adjective side. The profile is scored against the gold trees, where one
order is more than twice as common as its opposite. `--ablations` leaves out one part at a time, and
tunes the rest again.
"""

import argparse
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.corpora import treebanks
from benchmarks.no_labels import analysed, print_table
from benchmarks.tuning import cached, example, held_out, held_out_text, training_examples
from tagsprout.annotate.speaker import tag_by_shape
from tagsprout.core.arrays import Floats
from tagsprout.core.tagset import UPOS
from tagsprout.evaluate.measures import accuracy
from tagsprout.naming.universals.cues import Measured
from tagsprout.naming.universals.language import ProfileEntry, Typology
from tagsprout.naming.universals.namer import explain, name_classes
from tagsprout.naming.universals.parsing import parse_universals
from tagsprout.naming.universals.search import search
from tagsprout.pipeline.induction import fit_tagger
from training.universals import tune_scores
from training.universals_examples import Example


def without_cues(*cues: str) -> Callable[[str], str]:
    pattern = rf'(?<=[{{,]) "?(?:{"|".join(cues)})"? = -?[\d.]+,?'
    return lambda text: re.sub(r", \}", " }", re.sub(pattern, "", text))


def without_lines(pattern: str) -> Callable[[str], str]:
    return lambda text: re.sub(rf"^  \{{.*(?:{pattern}).*\n", "", text, flags=re.MULTILINE)


def without_signs(text: str) -> str:
    return re.sub(r"^signs = \[.*?\]\n", "", text, flags=re.MULTILINE | re.DOTALL)


def without_network(text: str) -> str:
    """Every trait is an even chance, and nothing bears on it."""
    return re.sub(r"prior = [\d.]+", "prior = 0.5", without_signs(without_lines("then =")(text)))


ABLATIONS: dict[str, Callable[[str], str]] = {
    "the network": without_network,
    "openness": without_cues("openness"),
    "affixation": lambda text: without_cues("affixation")(without_lines('"related"')(text)),
    "numeracy": without_cues("numeracy"),
    "optionality": without_cues("optionality"),
    "order": lambda text: without_signs(without_lines('"near"')(text)),
    "binding": without_lines('side = "(?:before|after|toward|away)"'),
    "our six further cues": without_cues(
        "capitals", "frequency", "length", "clumping", "symmetry", "sentence length"
    ),
}


def ablated(fold: int, name: str | None) -> Typology:
    """Tuned afresh without that part, so that the other parts can make up for it."""
    if name is None:
        return Typology(held_out(fold))
    text = ABLATIONS[name](held_out_text(fold))
    return Typology(
        parse_universals(cached(text, lambda: tune_scores(text, training_examples(fold))))
    )


def by_tokens(measured: Measured, posterior: Floats) -> float:
    tags = np.append(posterior.argmax(axis=1), -1)[measured.classes.likeliest]
    return 100 * accuracy(measured.text.corpus.tags_in(UPOS), tags)


def true_profile(orders: dict[str, bool]) -> dict[str, str]:
    """The answers that the gold trees give, where an order is dominant."""
    truth = {}
    if orders.get("object before verb"):
        truth["Word order"] = "SOV"
    elif {"object before verb", "verb before subject"} <= orders.keys():
        truth["Word order"] = "verb-initial" if orders["verb before subject"] else "SVO"
    for question, trait, answers in (
        ("Adposition side", "adposition before noun", ("postpositions", "prepositions")),
        ("Adjective side", "adjective before noun", ("noun-adjective", "adjective-noun")),
    ):
        if trait in orders:
            truth[question] = answers[orders[trait]]
    return truth


def measure(case: Example) -> tuple[list[float], list[Sequence[ProfileEntry]]]:
    universals = held_out(case.treebank.fold)
    typology, informed = (
        Typology(universals, facts) for facts in ((), tuple(true_profile(case.orders).values()))
    )
    corpus = case.treebank.gold()
    learned = analysed(case.treebank, corpus, typology=typology)
    alone = replace(learned, learned=None)
    gold, morphology = corpus.tags_in(UPOS), learned.morphology
    named = name_classes(case.gold.classes, morphology, typology)
    pooled = explain(case.gold.classes, learned.beliefs, morphology, typology)
    by_word = (
        alone,
        replace(alone, typology=informed),
        learned,
        replace(learned, typology=informed),
    )
    taggings = [
        tag_by_shape(corpus),
        fit_tagger(alone, [], threads=1).tagging.tags,
        *(analysis.beliefs.argmax(axis=1)[learned.folded.word_ids] for analysis in by_word),
    ]
    scores = [by_tokens(case.gold, naming.posterior) for naming in (named, pooled)]
    induced = [
        explain(case.induced[1].classes, a.beliefs, morphology, typology) for a in (alone, learned)
    ]
    profiles = [naming.profile for naming in (named, *induced)]
    return [*scores, *(100 * accuracy(gold, tags) for tags in taggings)], profiles


def print_profiles(
    cases: Sequence[Example], profiles: Sequence[list[Sequence[ProfileEntry]]]
) -> None:
    print("| Profile | Languages | Gold classes | Induced, universals | Induced, learned |")
    print("|---|--:|--:|--:|--:|")
    for question in ("Word order", "Adposition side", "Adjective side"):
        right = [
            [any(finding.answer == truth for finding in profile) for profile in found]
            for case, found in zip(cases, profiles, strict=True)
            if (truth := true_profile(case.orders).get(question))
        ]
        shares = " | ".join(f"{share:.0%}" for share in np.mean(right, axis=0))
        print(f"| {question} | {len(right)} | {shares} |")


def print_ablations(cases: Sequence[Example]) -> None:
    print("| Without | Gold classes | 24 induced classes |\n|---|--:|--:|")
    for name in (None, *ABLATIONS):
        scores = []
        for case in cases:
            typology = ablated(case.treebank.fold, name)
            to_upos = typology.universals.to_upos
            both = case.gold, case.induced[0]
            scores.append([by_tokens(m, search(typology, m)[0] @ to_upos) for m in both])
        gold, induced = np.mean(scores, axis=0)
        print(f"| {name or 'nothing'} | {gold:.1f} | {induced:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--ablations", action="store_true", help="leave out each part in turn")
    arguments = parser.parse_args()
    cases = [example(treebank) for treebank in treebanks(arguments.quick)]
    if arguments.ablations:
        print_ablations(cases)
        return
    scores, profiles = zip(*map(measure, cases), strict=True)
    header = ["Gold classes, universals", "Gold classes, learned", "Shape", "`induce`, universals"]
    header += ["Beliefs, universals", "with facts", "Beliefs, learned", "with facts"]
    print_table(header, {c.treebank.name: row for c, row in zip(cases, scores, strict=True)})
    print()
    print_profiles(cases, profiles)


if __name__ == "__main__":
    main()
