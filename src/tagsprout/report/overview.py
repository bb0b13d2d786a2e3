"""Views across the tags: sample sentences, what follows what, doubtful words and affixes."""

from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Floats, normalise_rows
from tagsprout.core.labels import Source
from tagsprout.morphology import Morphology
from tagsprout.morphology.values import hyphenated
from tagsprout.report.tagged import ExampleLine, TaggedText, largest, shorten

_MATRIX_TAGS = 20
_FREQUENT_WORDS = 200
_SOURCES = {
    Source.MODEL: "The tagger's guess",
    Source.LEXICON: "Your lexicon",
    Source.WORD_ANSWER: "An answer about the word",
    Source.INPUT: "Already in the input",
    Source.TOKEN_ANSWER: "An answer about that token",
}


@dataclass(frozen=True)
class TransitionCell:
    """One cell of the tag-to-tag picture."""

    count: int
    share: float  # Of what follows the first tag.
    chance: float  # The count if tags followed one another at random.


@dataclass(frozen=True)
class Doubt:
    word: str
    count: int
    confidence: float
    tags: list[str]  # The one that it got most, then its rivals.
    line: ExampleLine


def sample_sentences(text: TaggedText, count: int = 3) -> list[list[tuple[str, str, float]]]:
    """Each token, tag and confidence of a few sentences, chosen by their place and length alone."""
    corpus = text.corpus
    handy = np.flatnonzero((corpus.lengths >= 7) & (corpus.lengths <= 14))
    pool = handy if len(handy) else np.arange(corpus.sentence_count)
    sentences = []
    for sentence in np.unique(pool[(2 * np.arange(count) + 1) * len(pool) // (2 * count)]):
        tokens = range(*corpus.offsets[sentence : sentence + 2])[:30]
        tags = [text.tag_name(text.tagging.tags[token]) for token in tokens]
        sureness = text.confidence[tokens].tolist()
        sentences.append(list(zip(map(text.token, tokens), tags, sureness, strict=True)))
    return sentences


def sources(text: TaggedText) -> list[tuple[str, int]]:
    """How many tokens have their tag from each source. Empty if all are the tagger's."""
    if text.tagging.sources is None or not text.tagging.sources.any():
        return []
    counts = np.bincount(text.tagging.sources)
    return [(_SOURCES[Source(source)], int(counts[source])) for source in largest(counts, 9)]


def transitions(text: TaggedText) -> tuple[list[str | None], list[list[TransitionCell]]]:
    """The commonest tags, then `None` for a sentence's edge, and the step from each to each."""
    edge = len(text.tagging.tagset)
    padded = np.insert(text.tagging.tags.astype(np.int32), text.corpus.offsets, edge)
    counts = np.bincount(padded[:-1] * (edge + 1) + padded[1:], minlength=(edge + 1) ** 2)
    counts = counts.reshape(edge + 1, edge + 1)
    shares = normalise_rows(counts.astype(float))
    chance = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    shown = largest(text.tag_counts, _MATRIX_TAGS)
    places = [*shown, edge]
    steps = [
        [
            TransitionCell(int(counts[a, b]), float(shares[a, b]), float(chance[a, b]))
            for b in places
        ]
        for a in places
    ]
    return [*map(text.tag_name, shown), None], steps


def doubts(text: TaggedText, beliefs: Floats, count: int = 20) -> list[Doubt]:
    """The least certain of the frequent words, without any that a person has settled."""
    frequent = np.array(largest(text.folded.counts, _FREQUENT_WORDS))
    doubt = 1 - text.word_confidence[frequent]
    found = []
    for word in frequent[largest(doubt * (doubt > 0.02), count)].tolist():
        main = int(text.main_tags[word])
        rivals = [tag for tag in largest(beliefs[word], 3) if tag != main][:2]
        tags = [main, *(tag for tag in rivals if beliefs[word, tag] >= 0.05)]
        found.append(
            Doubt(
                text.word(word),
                int(text.folded.counts[word]),
                float(text.word_confidence[word]),
                [text.tag_name(tag) for tag in tags],
                text.example(word, main),
            )
        )
    return found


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
