"""Splits a document's tokens into given words, as `du` into `de` and `le`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import TypeAlias

import numpy as np

from tagsprout.core.annotations import BY_TOKEN
from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import NO_ANNOTATIONS, Document, Multiwords
from tagsprout.core.kernels import kernel
from tagsprout.core.tagset import UNTAGGED
from tagsprout.core.vocabulary import Vocabulary, word_key

Words: TypeAlias = tuple[str, ...]
WHOLE = -1
_LONGEST = 60  # Past this many letters, a token is not aligned with its words.
_EMPTY_PIECE = 3  # As a cost, beside 1 for each letter that differs.


def split_tokens(document: Document, splits: Sequence[Words], chosen: Ints) -> Document:
    """The document in which token `i` has become the words `splits[chosen[i]]`.

    A token stays as it is where `chosen` is `WHOLE` or a single word, or if it is already a word
    of a multiword token. Each split serves one spelling. The new words are untagged, and the first
    keeps any gloss.
    """
    corpus, old = document.corpus, document.multiwords
    chosen = np.where(old.covered(len(corpus)), WHOLE, chosen) if len(old.words) else chosen
    tokens = (chosen != WHOLE).nonzero()[0][::-1]
    examples = dict(zip(chosen[tokens].tolist(), tokens.tolist(), strict=True))
    words: list[str] = []
    ends: list[int] = []  # Of each word, in its token.
    bounds = [0]  # Of each split, among the words.
    for split, own in enumerate(splits):
        if split in examples and len(own) > 1:
            start, end = document.spans[examples[split]].tolist()
            words += own
            ends += piece_ends(document.text[start:end], own)
        bounds.append(len(words))
    if not words:
        return document

    vocabulary, ids = extended(corpus.vocabulary, words)
    old_text = corpus.word_ids, corpus.tags, document.spans, document.space_after
    firsts, word_ids, tags, spans, spaces, *made = _divide(
        *old_text, chosen, np.array(bounds), ids, np.array(ends)
    )
    multiwords = Multiwords(*made)
    if len(old.words):
        ranges = np.vstack([firsts[old.words], multiwords.words])
        order = np.argsort(ranges[:, 0], kind="stable")
        multiwords = Multiwords(ranges[order], np.vstack([old.spans, multiwords.spans])[order])
    said = document.annotated
    if said is not NO_ANNOTATIONS:
        found = {name: getattr(document.annotations, name).items() for name in BY_TOKEN}
        moved = {name: {int(firsts[at]): one for at, one in found[name]} for name in found}
        said = document.with_annotations(**moved).annotations
    divided = Corpus(vocabulary, word_ids, firsts.take(corpus.offsets), corpus.tagset, tags)
    return replace(
        document,
        corpus=divided.with_words(vocabulary, word_ids),
        spans=spans,
        annotated=said,
        spaces=spaces,
        multiwords=multiwords,
    )


@kernel
def _divide(
    word_ids: Ints,
    tags: Ints,
    spans: Ints,
    spaces: Bools,
    chosen: Ints,
    bounds: Ints,
    ids: Ints,
    ends: Ints,
) -> tuple[Ints, Ints, Ints, Ints, Bools, Ints, Ints]:
    """Each token's first word, the first four arrays for the words, and their `Multiwords`."""
    firsts, count = np.zeros(len(chosen) + 1, np.int64), 0
    for token in range(len(chosen)):
        size = 0 if chosen[token] == WHOLE else bounds[chosen[token] + 1] - bounds[chosen[token]]
        firsts[token + 1], count = firsts[token] + max(size, 1), count + (size > 0)
    new_ids, new_tags = np.empty(firsts[-1], np.int32), np.empty(firsts[-1], np.int16)
    new_spans, new_spaces = np.empty((firsts[-1], 2), np.int32), np.zeros(firsts[-1], np.bool_)
    ranges, written, count = np.empty((count, 2), np.int64), np.empty((count, 2), np.int32), 0
    for token in range(len(chosen)):
        first, last = firsts[token], firsts[token + 1] - 1
        start, end = spans[token, 0], spans[token, 1]
        new_ids[first], new_tags[first] = word_ids[token], tags[token]
        new_spaces[last] = spaces[token]
        new_spans[first, 0], new_spans[last, 1] = start, end
        if last > first:
            for word in range(first, last + 1):
                part = bounds[chosen[token]] + word - first
                new_ids[word], new_tags[word] = ids[part], UNTAGGED
                if word < last:
                    new_spans[word, 1] = new_spans[word + 1, 0] = min(start + ends[part], end)
            ranges[count, 0], ranges[count, 1] = first, last + 1
            written[count, 0], written[count, 1] = start, end
            count += 1
    return firsts, new_ids, new_tags, new_spans, new_spaces, ranges, written


def extended(vocabulary: Vocabulary, words: Sequence[str]) -> tuple[Vocabulary, Ints]:
    """The vocabulary with these words too, and the id of each."""
    places, typed, ids = dict(vocabulary.ids), [], []
    for word in words:
        size = len(places)
        ids.append(places.setdefault(word_key(word), size))
        if len(places) > size:
            typed.append(word)
    return Vocabulary(tuple(places), (*vocabulary.typed, *typed)), np.array(ids, np.int32)


def piece_ends(token: str, words: Words) -> Sequence[int]:
    """Where each word's share of a token ends, for the fewest letters changed."""
    if "".join(words) == token or len(token) > _LONGEST:
        return [*accumulate(map(len, words[:-1])), len(token)]
    return _aligned(token, words)


def pieces_of(token: str, words: Words) -> Words:
    return tuple(token[start:end] for start, end in pairwise([0, *piece_ends(token, words)]))


@lru_cache(1 << 14)
def _aligned(token: str, words: Words) -> tuple[int, ...]:
    """Levenshtein's table, a word at a time. A cell holds its cost and the ends so far."""
    letters = [letter.lower() for letter in token]
    row: list[tuple[int, tuple[int, ...]]] = [(at, ()) for at in range(len(token) + 1)]
    for word in words:
        for letter in word.lower():
            above, row = row, [(row[0][0] + 1, row[0][1])]
            for at, other in enumerate(letters):
                steps = (above[at], letter != other), (above[at + 1], 1), (row[at], 1)
                row.append(min((cost + more, ends) for (cost, ends), more in steps))
        row = [
            (cost + _EMPTY_PIECE * (at == (0, *ends)[-1]), (*ends, at))
            for at, (cost, ends) in enumerate(row)
        ]
    return row[-1][1]


def cased_like(token: str, words: Words) -> Words:
    """Lower-case words with the capitals of the token that they were split from."""
    if token.islower():
        return words
    cased: list[str] = []
    for piece, word in zip(pieces_of(token, words), words, strict=True):
        if piece.lower() == word:
            word = piece
        elif token.isupper() and len(token) > 1:
            word = word.upper()
        elif piece[:1].isupper() or (not cased and token[0].isupper()):
            word = word[0].upper() + word[1:]
        cased.append(word)
    return tuple(cased)
