"""The commonest affix rules and paradigms, with examples."""

from dataclasses import dataclass

import numpy as np

from tagsprout.morphology import Morphology
from tagsprout.morphology.values import hyphenated
from tagsprout.report.tagged import TaggedText, largest, shorten


@dataclass(frozen=True)
class RuleRow:
    affixes: tuple[str, str]
    pairs: int
    tags: tuple[str, str]  # Those that its pairs have most often.
    examples: list[tuple[str, str]]


@dataclass(frozen=True)
class ParadigmRow:
    affixes: list[str]
    stem_count: int
    stems: list[str]


def rule_rows(text: TaggedText, morphology: Morphology, count: int = 12) -> list[RuleRow]:
    pairs, counts, size = morphology.pairs, text.folded.counts, len(text.tagging.tagset)
    rows = []
    for number, rule in enumerate(morphology.rules[:count]):
        first, second = pairs.first[pairs.rule == number], pairs.second[pairs.rule == number]
        if not len(first):
            continue
        tags = text.main_tags[first].astype(np.int32) * size + text.main_tags[second]
        usual = int(np.bincount(tags).argmax())
        shown = largest(np.minimum(counts[first], counts[second]) * (tags == usual), 3)
        row = RuleRow(
            (hyphenated(rule.first, rule.side), hyphenated(rule.second, rule.side)),
            rule.pairs,
            (text.tag_name(usual // size), text.tag_name(usual % size)),
            [(text.word(first[pair]), text.word(second[pair])) for pair in shown],
        )
        rows.append(row)
    return rows


def paradigm_rows(morphology: Morphology, count: int = 10) -> list[ParadigmRow]:
    return [
        ParadigmRow(
            [hyphenated(affix, paradigm.side) for affix in paradigm.affixes],
            len(paradigm.stems),
            [shorten(stem) for stem in paradigm.stems[:6]],
        )
        for paradigm in morphology.paradigms[:count]
    ]
