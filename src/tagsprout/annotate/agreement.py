"""Where several annotators agree, and where they do not."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tagsprout.annotate.anchors import NOWHERE
from tagsprout.annotate.answers import Answers


@dataclass(frozen=True)
class Dispute:
    """A word, or one token, and the standing answers about it as (annotator, tags)."""

    word: str
    token: int | None
    votes: tuple[tuple[str, tuple[str, ...]], ...]
    blind: bool = False  # The answers are checks.


@dataclass(frozen=True)
class Judgements:
    """The main tags that one annotator gave without having seen another's."""

    words: dict[str, tuple[str, ...]]
    tokens: dict[int, tuple[str, ...]]


def disputed_words(answers: Answers) -> Iterator[Dispute]:
    """Words whose annotators gave different main tags. Their further tags simply add up."""
    history = answers.history
    for word, events in answers.by_word.items():
        if len(events) > 1:
            given = ((event.annotator, history.entry(event.entries[word])) for event in events)
            votes = tuple((annotator, entry.tags) for annotator, entry in given if entry)
            if len({tags[0] for _, tags in votes}) > 1:
                yield Dispute(word, None, votes)


def disputed_tokens(answers: Answers, kind: str = "answer") -> Iterator[Dispute]:
    """Tokens whose annotators gave different answers, or with `"check"` different checks."""
    corpus, history = answers.anchors.corpus, answers.history
    marked = answers.marks(kind)
    standing = [placed.standing & (placed.tokens != NOWHERE) for placed in marked]
    tokens = [placed.tokens[keep] for placed, keep in zip(marked, standing, strict=True)]
    shared = np.bincount(np.concatenate([np.zeros(0, int), *tokens]), minlength=len(corpus)) > 1
    votes: dict[int, list[tuple[str, tuple[str, ...]]]] = {}
    for placed, keep in zip(marked, standing, strict=True):
        for at in np.flatnonzero(keep & shared[placed.tokens]).tolist():
            if tags := history.today(placed.event.marks[at].tag):
                votes.setdefault(int(placed.tokens[at]), []).append((placed.event.annotator, tags))
    for token, given in sorted(votes.items()):
        if len({tags for _, tags in given}) > 1:
            yield Dispute(corpus.words(token, token + 1)[0], token, tuple(given), kind == "check")


def independent_judgements(answers: Answers) -> dict[str, Judgements]:
    """By annotator. Settling a disagreement is left out, since it would inflate agreement."""
    history = answers.history
    found: dict[str, Judgements] = {}
    informed: set[str] = set()
    for event in answers.counted.values():
        if event.kind not in ("answer", "check"):
            continue
        seen = [answers.counted[old] for old in event.replaces if old in answers.counted]
        seen = [old for old in seen if old.kind != "skip"]
        if any(old.annotator != event.annotator or old.id in informed for old in seen):
            informed.add(event.id)
            continue
        own = found.setdefault(event.annotator, Judgements({}, {}))
        own.words.update({word: history.today(e.tags[0]) for word, e in event.entries.items()})
        own.tokens.update({token: history.today(tag) for token, tag in answers.marked(event)})
    return found
