"""Running text as arrays."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain, compress, count, pairwise

import numpy as np

from tagsprout.core.arrays import Ints, record, stretches_of
from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import MAX_TAGS, UNTAGGED, Tagset
from tagsprout.core.vocabulary import Vocabulary

_NO_TAGS, _UNTAGGED = Tagset(), np.array([UNTAGGED], np.int16)


@record
class Corpus:
    """Sentence `s` is `word_ids[offsets[s]:offsets[s + 1]]`, and is never empty."""

    vocabulary: Vocabulary
    word_ids: Ints  # int32, one for each token
    offsets: Ints  # int64, one more than there are sentences
    tagset: Tagset
    tags: Ints  # int16, one for each token; UNTAGGED where it has none

    @classmethod
    def untagged(cls, vocabulary: Vocabulary, word_ids: Ints, offsets: Ints) -> "Corpus":
        return cls(vocabulary, word_ids, offsets, _NO_TAGS, _UNTAGGED.repeat(len(word_ids)))

    @classmethod
    def from_words(cls, sentences: Iterable[Sequence[str]]) -> "Corpus":
        kept = list(filter(None, sentences))
        offsets = list(accumulate(map(len, kept), initial=0))
        ids: dict[str, int] = defaultdict(count().__next__)
        uses = np.fromiter(map(ids.__getitem__, chain.from_iterable(kept)), np.int32, offsets[-1])
        return cls.untagged(*Vocabulary.of_uses(tuple(ids), uses), np.array(offsets, np.int64))

    @classmethod
    def from_tagged(cls, sentences: Iterable[Sequence[tuple[str, str | None]]]) -> "Corpus":
        """From (word, tag) pairs. A tag of `None` leaves its word untagged."""
        kept = list(sentences)
        names = [tag for sentence in kept for _, tag in sentence]
        tagset = _sorted_tagset(name for name in names if name is not None)
        tags = np.array([UNTAGGED if n is None else tagset.ids[n] for n in names], np.int16)
        corpus = cls.from_words([word for word, _ in sentence] for sentence in kept)
        return corpus.with_tags(tagset, tags)

    @classmethod
    def join(cls, parts: Sequence["Corpus"]) -> "Corpus":
        if len(parts) == 1:
            return parts[0]
        vocabulary, ids = Vocabulary.of_keys(
            list(chain.from_iterable(part.vocabulary.words for part in parts)),
            list(chain.from_iterable(part.vocabulary.typed for part in parts)),
        )
        respellings: Counter[str] = Counter()
        for part in parts:
            if part.vocabulary.respellings:
                respellings.update(part.vocabulary.respellings)
        vocabulary = replace(vocabulary, respellings=respellings)
        firsts = np.cumsum([0, *(len(part.vocabulary) for part in parts)])
        word_ids = [ids[at:].take(part.word_ids) for at, part in zip(firsts, parts, strict=False)]
        tagset = _sorted_tagset(name for part in parts for name in part.tagset.names)
        before = accumulate(map(len, parts), initial=0)
        ends = [part.offsets[1:] + at for at, part in zip(before, parts, strict=False)]
        offsets = np.concatenate([[0], *ends], dtype=np.int64)
        tags = np.concatenate([p.tags_in(tagset) if p.tagset.tags else p.tags for p in parts])
        return cls(vocabulary, np.concatenate(word_ids), offsets, tagset, tags)

    def __len__(self) -> int:
        return len(self.word_ids)

    @property
    def sentence_count(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Ints:
        """The number of tokens in each sentence."""
        return np.diff(self.offsets)

    @cached_property
    def counts(self) -> Ints:
        """The number of tokens of each word."""
        return np.bincount(self.word_ids, minlength=len(self.vocabulary))

    @cached_property
    def uses_by_word(self) -> tuple[Ints, Ints]:
        """The tokens sorted by word, and where each word's begin."""
        return np.argsort(self.word_ids, kind="stable"), np.append(0, np.cumsum(self.counts))

    def words(self, start: int, end: int) -> list[str]:
        return [self.vocabulary.words[word] for word in self.word_ids[start:end].tolist()]

    def sentences(self) -> Iterator[list[str]]:
        return (self.words(start, end) for start, end in pairwise(self.offsets.tolist()))

    def sentence_of(self, tokens: Ints) -> Ints:
        return np.searchsorted(self.offsets, tokens, side="right") - 1

    def neighbours(self, distance: int) -> Ints:
        """The word `distance` places after each token; `len(vocabulary)` past a sentence's edge."""
        shifted = np.roll(self.word_ids, -distance)
        for step in range(abs(distance)):
            edge = self.offsets[1:] - 1 - step if distance > 0 else self.offsets[:-1] + step
            shifted[edge[self.lengths > step]] = len(self.vocabulary)
        return shifted

    def with_tags(self, tagset: Tagset, tags: Ints) -> "Corpus":
        return replace(self, tagset=tagset, tags=tags.astype(np.int16, copy=False))

    def without_tags(self) -> "Corpus":
        return self.untagged(self.vocabulary, self.word_ids, self.offsets)

    def tags_in(self, tagset: Tagset) -> Ints:
        """The tags as ids of another tagset. One that it lacks becomes `UNTAGGED`."""
        ids = [tagset.ids.get(name, UNTAGGED) for name in self.tagset.names]
        return np.array([*ids, UNTAGGED], np.int16)[self.tags]

    def tokens_of(self, sentences: Ints) -> Ints:
        """The positions of those sentences' tokens."""
        return stretches_of(self.offsets[sentences], self.lengths[sentences])[0]

    def select(self, sentences: Ints) -> "Corpus":
        """Those sentences, with a vocabulary of only their words."""
        tokens = self.tokens_of(sentences)
        offsets = np.concatenate([[0], np.cumsum(self.lengths[sentences])]).astype(np.int64)
        part = replace(self, offsets=offsets, tags=self.tags[tokens])
        return part.with_words(self.vocabulary, self.word_ids[tokens])

    def sample(self, tokens: int, stretches: int | None = None, phase: float = 0) -> Ints:
        """The sentences that start in some evenly spaced stretches, of `tokens` tokens in all.

        By default a stretch is as long as the longest sentence. `phase` moves the stretches on
        by that fraction of the distance between them.
        """
        stretches = stretches or max(tokens // int(self.lengths.max()), 1)
        places = self.offsets[:-1] * stretches - int(phase * len(self))
        return np.flatnonzero(places % len(self) < tokens)

    def in_pieces(self, longest: int) -> "Corpus":
        """The same tokens, with any longer sentence cut up."""
        long = np.flatnonzero(self.lengths > longest)
        cuts = [np.arange(self.offsets[at], self.offsets[at + 1], longest)[1:] for at in long]
        return replace(self, offsets=np.sort(np.concatenate([self.offsets, *cuts])))

    def with_words(self, vocabulary: Vocabulary, word_ids: Ints) -> "Corpus":
        """The same sentences spelled with other words. Unused words leave the vocabulary."""
        used = np.zeros(len(vocabulary), bool)
        used[word_ids] = True
        kept = used.tolist()
        words = tuple(compress(vocabulary.words, kept))
        typed = tuple(compress(vocabulary.typed, kept))
        renumbered = used.cumsum(dtype=np.int32).take(word_ids) - 1
        return Corpus(Vocabulary(words, typed), renumbered, self.offsets, self.tagset, self.tags)


def _sorted_tagset(names: Iterable[str]) -> Tagset:
    distinct = sorted(set(names))
    if len(distinct) > MAX_TAGS:
        raise TagsproutError(
            f"There are {len(distinct):,} different tags, and the limit is {MAX_TAGS:,}.",
            "Check whether the word and tag columns are swapped.",
        )
    return Tagset.of(distinct)
