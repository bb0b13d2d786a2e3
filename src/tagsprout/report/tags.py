"""Each tag with its classes, words, endings and example lines."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsprout.cluster.consensus import by_size, consensus
from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.tagset import Tag
from tagsprout.core.vocabulary import WordClasses
from tagsprout.morphology.values import Morphology, Side, hyphenated
from tagsprout.report.tagged import ExampleLine, TaggedText, largest

MAX_CARDS = 60
_MOST_CLASSES = 4  # Of one tag.
_CLASS_SHARE = 0.05  # A tag has another class for each such share of the text.
_SPELLED_WORDS = 20_000  # Endings are counted over this many of the commonest words.


@dataclass(frozen=True)
class ClassCard:
    number: int
    share: float  # Of the text's tokens.
    words: list[str]
    belief: float  # In the tag that it stands under.
    runner_up: tuple[str, float] | None


@dataclass(frozen=True)
class TagCard:
    tag: Tag
    tokens: int
    types: int
    confidence: float
    words: list[tuple[str, int]]
    endings: list[tuple[str, float]]  # With the share of the words so spelled that have this tag.
    beginnings: list[tuple[str, float]]
    classes: list[ClassCard]
    lines: list[ExampleLine]


def tag_classes(text: TaggedText, clusterings: Sequence[WordClasses]) -> WordClasses:
    """Each tag's words, split into the few classes that the runs agree on."""
    counts, vocabulary = text.folded.counts, text.folded.vocabulary
    main = text.main_tags
    of_word = main.astype(np.int32) * _MOST_CLASSES
    for tag in np.unique(main).tolist():
        own = np.flatnonzero(main == tag)
        parts = min(1 + int(counts[own].sum() / counts.sum() / _CLASS_SHARE), _MOST_CLASSES)
        if parts > 1:
            within = [WordClasses(vocabulary, run.of_word[own], run.count) for run in clusterings]
            of_word[own] += consensus(within, counts[own], parts).of_word
    return by_size(WordClasses(vocabulary, of_word, int(of_word.max()) + 1), counts)


def tag_cards(
    text: TaggedText, classes: WordClasses, beliefs: Floats, morphology: Morphology
) -> list[TagCard]:
    """The commonest tag is first. A class stands under the tag that most of its tokens have."""
    class_cards = _class_cards(text, classes, beliefs)
    endings = _telling(text, "suffix")
    # Where a language has no prefixes, first letters differ between tags only by accident.
    prefixing = morphology.affixed("prefix") > morphology.affixed("suffix") / 2
    beginnings = _telling(text, "prefix") if prefixing else {}
    confidence = np.bincount(text.tagging.tags, text.confidence)
    cards = []
    for tag in largest(text.tag_counts, MAX_CARDS):
        uses = text.uses[:, [tag]].toarray()[:, 0]
        commonest = largest(uses, 20)
        card = TagCard(
            text.tagging.tagset.tags[tag],
            int(uses.sum()),
            int(np.count_nonzero(uses)),
            float(confidence[tag] / uses.sum()),
            [(text.word(word), int(uses[word])) for word in commonest],
            endings.get(tag, []),
            beginnings.get(tag, []),
            class_cards.get(tag, []),
            [text.example(word, tag) for word in _varied(commonest, classes.of_word)],
        )
        cards.append(card)
    return cards


def _class_cards(
    text: TaggedText, classes: WordClasses, beliefs: Floats
) -> dict[int, list[ClassCard]]:
    counts = text.folded.counts
    tokens = np.bincount(classes.of_word, counts)
    cards: dict[int, list[ClassCard]] = {}
    for number in largest(tokens, classes.count):
        members = classes.of_word == number
        belief = (counts[members, None] * beliefs[members]).sum(axis=0) / tokens[number]
        tag = int(np.argmax(members @ text.uses))
        rivals = [other for other in largest(belief, 2) if other != tag and belief[other] > 0.005]
        card = ClassCard(
            number,
            float(tokens[number] / tokens.sum()),
            [text.word(word) for word in largest(counts * members, 9)],
            float(belief[tag]),
            (text.tag_name(rivals[0]), float(belief[rivals[0]])) if rivals else None,
        )
        cards.setdefault(tag, []).append(card)
    return cards


def _varied(words: Sequence[int], class_of: Ints, count: int = 4) -> list[int]:
    """The first of each class, and then the first of the rest."""
    leaders = {int(class_of[word]): word for word in reversed(words)}.values()
    return sorted(words, key=lambda word: word not in leaders)[:count]


def _telling(text: TaggedText, side: Side) -> dict[int, list[tuple[str, float]]]:
    """For each tag, the endings or beginnings that say most about it, counted over word types."""
    kept = largest(text.folded.counts, _SPELLED_WORDS)
    words, tags = text.folded.vocabulary.words, text.main_tags[kept].tolist()
    edges = [
        (words[word][-length:] if side == "suffix" else words[word][:length], tag)
        for word, tag in zip(kept, tags, strict=True)
        if words[word][0].isalpha()
        for length in range(1, min(len(words[word]) - 1, 5))
    ]
    totals, usual = Counter(edge for edge, _ in edges), np.bincount(tags) / len(tags)
    scored = [
        (count * share * np.log(share / usual[tag]), edge, tag, share)
        for (edge, tag), count in Counter(edges).items()
        if count >= 5
        and (share := count / totals[edge]) > max(0.4, usual[tag] + 0.3 * (1 - usual[tag]))
    ]
    overlaps = str.endswith if side == "suffix" else str.startswith
    chosen: dict[int, dict[str, float]] = {}
    for _, edge, tag, share in sorted(scored, reverse=True):
        own = chosen.setdefault(tag, {})
        if len(own) < 6 and not any(overlaps(edge, e) or overlaps(e, edge) for e in own):
            own[edge] = share
    return {tag: [(hyphenated(e, side), s) for e, s in own.items()] for tag, own in chosen.items()}
