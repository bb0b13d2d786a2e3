"""Carries a translation's tags across its links to the text (Yarowsky and Ngai 2001)."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from tagsprout.core.arrays import Bools, Floats, Ints, group_ids, stretches_of
from tagsprout.core.corpus import Corpus
from tagsprout.evidence.metalanguages import Metalanguage
from tagsprout.evidence.parallel.alignment import OurWords, TheirWords, align
from tagsprout.naming.analysis import Analysis
from tagsprout.naming.learned.spelling import plain_spellings

STEM = 6  # The letters of a translation's lemma that are compared.
ALIKE = 4  # Words of the two languages start alike if they share this many letters.
TESTED_PAIRS = 400
SHUFFLES = 40


@dataclass(frozen=True, eq=False)
class Bitext:
    """Stretches of the text, and a translation of each into one language."""

    language: Metalanguage
    spans: Ints  # Pairs x 2: the text's tokens from the first up to the second.
    texts: Sequence[str]
    corpus: Corpus  # The words of `texts`, with a sentence for each.


@dataclass(frozen=True, eq=False)
class Projection:
    bitext: Bitext
    tokens: Ints  # The text's tokens that are translated, and are not punctuation.
    links: sparse.csr_array  # The text's tokens x those of the bitext's corpus.
    tags: Floats  # The text's tokens x UPOS. What a row lacks of one is aligned to nothing.
    unaided: Floats  # The same, without regard to our own belief about the word.


def correspondence(folded: Corpus, bitext: Bitext) -> float:
    """How far like sentences have like translations, in standard deviations above chance.

    This is Mantel's (1967) permutation test, with sentences alike in their words or their length.
    """
    runs = np.array_split(np.arange(len(bitext.spans)), 8)
    pairs = np.concatenate([run[: TESTED_PAIRS // len(runs)] for run in runs])
    tokens, offsets = _tokens_in(bitext.spans[pairs])
    theirs = bitext.corpus.select(pairs)
    ours = replace(folded, offsets=offsets).with_words(folded.vocabulary, folded.word_ids[tokens])
    first, second = _likeness(ours), _likeness(theirs)
    orders = map(np.random.default_rng(0).permutation, [len(pairs)] * SHUFFLES)
    chance = [np.vdot(first, second[order][:, order]) for order in orders]
    return float((np.vdot(first, second) - np.mean(chance)) / (np.std(chance) + 1e-9))


def _likeness(corpus: Corpus) -> Floats:
    """Sentences x sentences."""
    plain = plain_spellings(corpus.vocabulary.words)
    sentences = np.repeat(np.arange(corpus.sentence_count), corpus.lengths)
    stems = group_ids(word[:ALIKE] for word in plain)[corpus.word_ids]
    has = (sparse.csr_array((np.ones(len(stems)), (sentences, stems))) > 0).astype(float)
    has = has * np.log(corpus.sentence_count / has.sum(axis=0))
    shared = (has @ has.T).toarray()
    sizes = np.sqrt(shared.diagonal()) + 1e-9
    lengths = np.log(corpus.lengths)
    tables = np.sqrt(shared / np.outer(sizes, sizes)), -np.abs(lengths[:, None] - lengths)
    apart = ~np.eye(len(lengths), dtype=bool)
    centred = [apart * (t - t.mean(axis=0) - t.mean(axis=1)[:, None] + t.mean()) for t in tables]
    words, length = (table / (table.std() + 1e-9) for table in centred)
    return (words + 0.3 * length).astype(np.float32)


def _tokens_in(spans: Ints) -> tuple[Ints, Ints]:
    """The spans' tokens, and each span's offset among them."""
    starts, ends = spans.T
    return stretches_of(starts, ends - starts)


def project(analysis: Analysis, bitext: Bitext, number: int = 0) -> Projection | None:
    """There is none where either side is all punctuation. Each translation has its `number`."""
    folded, theirs, tags = analysis.folded, bitext.corpus, bitext.language.tag(bitext.corpus)
    tokens, offsets = _tokens_in(bitext.spans)
    kept, offsets = _keep(_is_word(folded)[folded.word_ids[tokens]], offsets)
    tokens = tokens[kept]
    their_tokens, their_offsets = _keep(_is_word(theirs)[theirs.word_ids], theirs.offsets)
    if not (len(tokens) and len(their_tokens)):
        return None
    our_words, their_words = folded.word_ids[tokens], theirs.word_ids[their_tokens]

    beginnings = _beginnings([*folded.vocabulary.words, *theirs.vocabulary.words])
    lowered = (word.lower() for word in theirs.vocabulary.words)
    stems = group_ids(bitext.language.lemmas.get(word, word)[:STEM] for word in lowered)
    sides = (
        OurWords(offsets, _groups(analysis)[our_words], beginnings[our_words]),
        TheirWords(
            their_offsets,
            stems[their_words],
            beginnings[len(folded.vocabulary) + their_words],
            tags[their_tokens].argmax(axis=1).astype(np.int32),
        ),
    )
    found = analysis.cache.about(sides).keep(
        f"links-{number}", lambda: align(*sides, analysis.beliefs)
    )

    links, plain = (
        sparse.csr_array(
            (weights, (tokens[rows], their_tokens[columns])), (len(folded), len(theirs))
        )
        for rows, columns, weights in found
    )
    return Projection(bitext, tokens, links, links @ tags, plain @ tags)


def _is_word(corpus: Corpus) -> Bools:
    return np.array([any(map(str.isalnum, word)) for word in corpus.vocabulary.words])


def _keep(kept: Bools, offsets: Ints) -> tuple[Ints, Ints]:
    """The places that are kept, and the offsets among those."""
    places = np.flatnonzero(kept)
    return places, places.searchsorted(offsets)


def _groups(analysis: Analysis) -> Ints:
    plain = plain_spellings(analysis.folded.vocabulary.words)
    return np.column_stack(
        [
            np.arange(len(plain), dtype=np.int32),
            group_ids(word[:4] for word in plain),
            group_ids(word[-3:] for word in plain),
            group_ids(word[:2] for word in plain),
            analysis.morphology.head_of,
            analysis.clusterings[-1].of_word,
        ]
    ).astype(np.int32)


def _beginnings(words: Sequence[str]) -> Ints:
    bare = [
        "".join(c for c in word if not unicodedata.combining(c)) for word in plain_spellings(words)
    ]
    ids = group_ids(word[:ALIKE] for word in bare)
    return np.where([len(word) > 2 or word.isdigit() for word in bare], ids, -1).astype(np.int32)
