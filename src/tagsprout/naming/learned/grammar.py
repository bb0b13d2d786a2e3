"""What the induced morphology and the class properties of Schone and Jurafsky say of a word."""

from collections.abc import Sequence

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.morphology import Morphology
from tagsprout.naming.universals.membership import Membership
from tagsprout.naming.universals.properties import class_properties, deletable


def morphology_statistics(morphology: Morphology) -> dict[str, Floats]:
    statistics = {
        "relatives": np.log1p(morphology.relatives),
        "induced numeral": morphology.is_numeral.astype(np.float64),
    }
    for side, affixes in ("suffix", morphology.suffix_of), ("prefix", morphology.prefix_of):
        share = np.bincount(affixes)[affixes] / len(affixes)
        statistics[f"has {side}"] = (affixes > 0).astype(np.float64)
        statistics[f"{side} share"] = np.sqrt(share) * (affixes > 0)
    return statistics


def property_statistics(
    corpus: Corpus, clusterings: Sequence[Ints], morphology: Morphology
) -> dict[str, Floats]:
    """The properties of a word's class, averaged over the clusterings."""
    statistics: dict[str, Floats] = {}
    for classes in clusterings:
        members = Membership.of_tokens(corpus, classes[corpus.word_ids], int(classes.max()) + 1)
        found = class_properties(members, morphology)
        values = {
            "affixation": found.affixation[classes],
            "binding before": found.binding_before.max(axis=1)[classes],
            "binding after": found.binding_after.max(axis=1)[classes],
            "optionality": np.bincount(corpus.word_ids, deletable(members)) / corpus.counts,
        }
        statistics = {n: statistics.get(n, 0) + v / len(clusterings) for n, v in values.items()}
    return statistics
