"""Splits a document's tokens into given words, as `du` into `de` and `le`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, chain, compress, pairwise
from typing import TypeAlias

import numpy as np

from tagsprout.core.annotations import BY_TOKEN
from tagsprout.core.arrays import Ints
from tagsprout.core.document import Document, Multiwords
from tagsprout.core.tagset import UNTAGGED
from tagsprout.core.vocabulary import Vocabulary

Words: TypeAlias = tuple[str, ...]
WHOLE = -1
_LONGEST = 60  # Past this many letters, a token is not aligned with its words.
_EMPTY_PIECE = 3  # As a cost, beside 1 for each letter that differs.


def split_tokens(document: Document, splits: Sequence[Words], chosen: Ints) -> Document:
    """The document in which token `i` has become the words `splits[chosen[i]]`.

    A token stays as it is where `chosen` is `WHOLE`, or it is already a word of a multiword token.
    Each split serves one spelling. The new words are untagged, and the first keeps any gloss.
    """
    corpus, old = document.corpus, document.multiwords
    chosen = np.where(old.covered(len(corpus)), WHOLE, chosen) if len(old.words) else chosen
    tokens = np.flatnonzero(chosen != WHOLE)
    if not len(tokens):
        return document
    used, example, which = np.unique(chosen[tokens], return_index=True, return_inverse=True)
    splits = [splits[split] for split in used.tolist()]
    sizes = np.fromiter(map(len, splits), np.int64)
    counts = np.ones(len(corpus), np.int64)
    counts[tokens] = sizes[which]
    firsts = np.append(0, np.cumsum(counts))
    owners = np.repeat(np.arange(len(corpus)), counts)
    made = np.flatnonzero(chosen[owners] != WHOLE)
    parts = np.repeat((np.cumsum(sizes) - sizes)[which] - firsts[tokens], sizes[which]) + made

    vocabulary, ids = extended(corpus.vocabulary, list(chain.from_iterable(splits)))
    word_ids, tags = corpus.word_ids[owners], corpus.tags[owners]
    word_ids[made], tags[made] = ids[parts], UNTAGGED
    words = replace(corpus, offsets=firsts[corpus.offsets], tags=tags)

    typed = (document.text[start:end] for start, end in document.spans[tokens[example]].tolist())
    ends = np.fromiter(chain.from_iterable(map(piece_ends, typed, splits)), np.int32)
    spans, spaces = document.spans.take(owners, axis=0), document.space_after[owners]
    inner = made + 1 < firsts[owners[made] + 1]
    cuts = np.minimum(spans[made, 0] + ends[parts], spans[made, 1])[inner]
    spans[made[inner], 1], spans[made[inner] + 1, 0], spaces[made[inner]] = cuts, cuts, False

    ranges = np.vstack([firsts[old.words], np.column_stack([firsts[tokens], firsts[tokens + 1]])])
    order = np.argsort(ranges[:, 0], kind="stable")
    moved = {
        name: {int(firsts[at]): said for at, said in getattr(document.annotations, name).items()}
        for name in BY_TOKEN
    }
    return replace(
        document.with_annotations(**moved),
        corpus=words.with_words(vocabulary, word_ids),
        spans=spans,
        spaces=spaces,
        multiwords=Multiwords(ranges[order], np.vstack([old.spans, document.spans[tokens]])[order]),
    )


def extended(vocabulary: Vocabulary, words: Sequence[str]) -> tuple[Vocabulary, Ints]:
    """The vocabulary with these words too, and the id of each."""
    ids = dict.fromkeys(words, 0)
    own, places = Vocabulary.intern(ids)
    found, known = np.full(len(own), -1, np.int32), own.find(vocabulary.words)
    found[known[known >= 0]] = np.flatnonzero(known >= 0)
    new = found < 0
    found[new] = np.arange(len(vocabulary), len(vocabulary) + new.sum())
    ids.update(zip(list(ids), found[places].tolist(), strict=True))
    keys, typed = (tuple(compress(each, new.tolist())) for each in (own.words, own.typed))
    both = Vocabulary(vocabulary.words + keys, vocabulary.typed + typed)
    return both, np.fromiter(map(ids.__getitem__, words), np.int32)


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
