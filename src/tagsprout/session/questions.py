"""One queue, to the end: whichever question should put the most tags right comes first.

It may be about a new word, a group of one word's uses, a single use, or an earlier answer that now
looks like a slip. The annotator and `simulate` both ask these.
"""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from tagsprout.annotate.groups import COHESION, best_groups, divided_uses
from tagsprout.annotate.queue import expected_gains
from tagsprout.annotate.slips import Looks, SlipModel, correction_odds, is_confirmed
from tagsprout.core.arrays import Bools, Floats, Ints, normalise_rows
from tagsprout.core.labels import Labels, Source
from tagsprout.naming.analysis import Analysis
from tagsprout.pipeline.induction import Beliefs
from tagsprout.pipeline.reach import choose_for_uses
from tagsprout.taggers.context import Choices, as_listed, contexts_of, tags_in_its_place

# The weight of our own opinion beside a word's listed tags: from a speaker who gives only main
# tags, and from one who lists others for a twentieth of the text.
UNLISTED, LISTING = (0.17, 0.02), 0.05
FEWEST_LISTS = 5  # That show such a habit.
MINOR = 0.2, 0.35, 0.25  # The powers of the three views that make up that opinion.
USES_WEIGHT = 1.2
SHORTFALL, UNSEEN_ERRORS = 1.2, 0.015
WORTH_A_SECOND_LOOK = 0.05
SECOND_TAG_CHANCE, SECOND_TAG_SHARE, SECOND_TAG_USES = 0.33, 0.1, 3
_NO_TOKENS = np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class QueuedQuestion:
    """About a word as a whole, or about those `tokens` of it."""

    kind: Literal["word", "uses"]
    word: int
    gain: float  # The tokens that an answer should put right.
    tokens: Ints = field(default_factory=lambda: _NO_TOKENS)
    group: str = ""  # What the tokens share: a key of `groups.COHESION`.
    again: bool = False  # It has an answer, which looks like a slip.


class SecondTag(NamedTuple):
    tag: int
    tokens: Ints  # The uses that behave like it, the clearest first.


@dataclass(frozen=True, eq=False)
class QuestionQueue:
    """`looks` has the words that were answered again, and `confirmed` the tokens to leave be."""

    analysis: Analysis
    beliefs: Beliefs
    looks: Looks
    confirmed: Bools

    def __iter__(self) -> Iterator[QueuedQuestion]:
        return by_gain(self.about_words(), self.about_uses(), self.words_again(), self.uses_again())

    def about_words(self) -> Iterator[QueuedQuestion]:
        counts, analysis = self._uses(self._sources == Source.MODEL), self.analysis
        done = (self._said >= 0) | (counts == 0)
        gains = expected_gains(counts, self.beliefs.of_words, done, analysis.clusterings)
        gains -= self._slips.rate * counts * self.beliefs.of_words.max(axis=1)
        return (QueuedQuestion("word", word, gains[word]) for word in _ranked(gains, ~done))

    def about_uses(self) -> Iterator[QueuedQuestion]:
        corpus, corrections = self.analysis.folded, self.beliefs.people.corrections
        tokens = np.flatnonzero(self._by_word & (self._doubts > 0) & ~self.confirmed)
        if not len(tokens):
            return
        classes, kinds = self.analysis.clusterings[-1].of_word, COHESION.keys() - {"use"}
        shared = contexts_of(corpus, self._tags, classes, kinds, tokens)
        words, tags, doubts = corpus.word_ids[tokens], self._tags[tokens], self._doubts[tokens]
        firsts = corrections.tokens[np.unique(corrections.answers, return_index=True)[1]]
        asked, slips = self._uses(firsts), self._slips.rate
        for group in best_groups(tokens, words, tags, doubts, shared, asked, slips):
            word, gain = int(corpus.word_ids[group.tokens[0]]), USES_WEIGHT * group.gain
            yield QueuedQuestion("uses", word, gain, group.tokens, group.kind)

    def words_again(self) -> Iterator[QueuedQuestion]:
        said = self._said
        chances = 1 - self.main_tags[np.arange(len(said)), said]
        chances[[word for word, tags in self.looks.items() if is_confirmed(tags)]] = 0
        counts = self._uses(self._sources == Source.WORD_ANSWER)
        gains = counts * (chances - self._slips.rate)
        for word in _ranked(gains, (counts > 0) & (chances > WORTH_A_SECOND_LOOK)):
            yield QueuedQuestion("word", word, gains[word], again=True)

    def uses_again(self) -> Iterator[QueuedQuestion]:
        people, words = self.beliefs.people, self.analysis.folded.word_ids
        tokens = people.corrections.tokens
        given = people.corrections.among(
            (people.sources[tokens] == Source.TOKEN_ANSWER) & ~self.confirmed[tokens]
        )
        _, first, answer, sizes = np.unique(given.answers, True, True, True)
        tags, priors = given.tags[first], self._suspected
        opinions = priors.table[priors.rows[given.tokens[first]]]
        chances = 1 - self._slips.posteriors(opinions, tags)[np.arange(len(tags)), tags]
        gains = sizes * (chances - self._slips.rate)
        for at in _ranked(gains, chances > WORTH_A_SECOND_LOOK):
            tokens = given.tokens[answer == at]
            yield QueuedQuestion("uses", int(words[tokens[0]]), gains[at], tokens, again=True)

    def second_tags(self) -> dict[int, SecondTag]:
        """`second_tag` for every word that has one."""
        main = self.beliefs.of_words.argmax(axis=1)[self.analysis.folded.word_ids]
        words = np.flatnonzero(
            self._uses(self.choices.share_of(main) < 1 - SECOND_TAG_CHANCE) >= SECOND_TAG_USES
        )
        return {word: found for word in words.tolist() if (found := self.second_tag(word))}

    def second_tag(self, word: int) -> SecondTag | None:
        """A tag that the word has not been given, where many of its uses behave like it."""
        tokens, starts = self.analysis.folded.uses_by_word
        uses = tokens[starts[word] : starts[word + 1]]
        known, choices = self.beliefs.of_words[word], self.choices
        shares = np.bincount(choices.tags[uses].ravel(), choices.shares[uses].ravel(), len(known))
        shares[known > 0 if self._said[word] >= 0 else known.argmax()] = 0
        tag = int(shares.argmax())
        chances = (choices.shares[uses] * (choices.tags[uses] == tag)).sum(axis=1)
        like = chances > SECOND_TAG_CHANCE
        # Where nearly all uses behave so, it is the main tag that is in doubt.
        if (
            like.sum() < SECOND_TAG_USES
            or not SECOND_TAG_SHARE <= like.mean() <= 1 - SECOND_TAG_SHARE
        ):
            return None
        chances *= self._sources[uses] < Source.INPUT  # A person's own tags are no news.
        expected = round(chances[like].sum())
        return (
            SecondTag(tag, uses[np.argsort(-chances, kind="stable")[:expected]])
            if expected
            else None
        )

    @cached_property
    def accuracy(self) -> float:
        """The share of tags that we expect to be right. Our doubts alone run a little short."""
        doubts = self._doubts * np.where(self._sources == Source.MODEL, SHORTFALL, 1)
        return float(max(0, 1 - np.mean(doubts + UNSEEN_ERRORS * (self._sources < Source.INPUT))))

    @cached_property
    def main_tags(self) -> Floats:
        """Words x tags: which is truly each word's main tag, given its answers and corrections."""
        beliefs, said = self.beliefs, self._said
        opinions = np.where(said[:, None] >= 0, beliefs.second_opinions, beliefs.of_words)
        given, corpus = beliefs.people.corrections, self.analysis.folded
        corrected = np.zeros_like(opinions)
        np.add.at(corrected, (corpus.word_ids[given.tokens], given.tags), ~given.asked)
        by_answers = self._slips.of_words(opinions, said, self.looks) + 1e-4
        read, volunteered = np.zeros((len(said), 1), np.int64), given.tokens[~given.asked]
        for word in np.flatnonzero(corrected.max(axis=1) > 2):
            own = volunteered[corpus.word_ids[volunteered] == word]
            read[word] = np.count_nonzero(corpus.word_ids[own[0] : own[-1] + 1] == word)
        return normalise_rows(by_answers * correction_odds(corrected, read))

    @cached_property
    def _slips(self) -> SlipModel:
        return SlipModel.fit(self.beliefs.second_opinions, self.looks)

    @property
    def _sources(self) -> Ints:
        return self.beliefs.people.sources

    @cached_property
    def _by_word(self) -> Bools:
        """The tokens for which only an entry for their word speaks."""
        return (self._sources == Source.LEXICON) | (self._sources == Source.WORD_ANSWER)

    @cached_property
    def _said(self) -> Ints:
        """Each word's main tag as a person gave it, or -1."""
        general, corpus = self.beliefs.people.general, self.analysis.folded
        said = np.full(len(corpus.vocabulary), -1)
        rows = general.rows[self._by_word]
        said[corpus.word_ids[self._by_word]] = general.table.argmax(axis=1)[rows]
        return said

    def _uses(self, tokens: Bools | Ints) -> Ints:
        corpus = self.analysis.folded
        return np.bincount(corpus.word_ids[tokens], minlength=len(corpus.vocabulary))

    @cached_property
    def _suspected(self) -> Labels:
        """The labels of all tokens, with room for the tags that a word's entry may lack."""
        beliefs, corpus = self.beliefs, self.analysis.folded
        listed = as_listed(beliefs.people.general)
        labels = listed.over(beliefs.guesses(listed.tagset))
        tokens = self._by_word.copy()
        tokens[beliefs.people.corrections.tokens] = True
        tokens &= listed.rows >= 0
        words, rows = corpus.word_ids[tokens], np.full(len(corpus.vocabulary), -1)
        rows[words] = listed.rows[tokens]
        table = listed.table_or_zeros[rows]
        several = np.count_nonzero(table, axis=1) > 1
        listing = corpus.counts @ several / (len(words) + 1) * min(1, several.sum() / FEWEST_LISTS)
        unlisted = np.interp(listing, (0, LISTING), UNLISTED)
        room = unlisted * (1 - 1 / corpus.counts.clip(1))[:, None]
        views = (
            beliefs.second_opinions,
            beliefs.unaided,
            tags_in_its_place(corpus, beliefs.of_words),
        )
        minor = np.prod([(view + 1e-3) ** k for view, k in zip(views, MINOR, strict=True)], axis=0)
        table = normalise_rows(table + room * (table == 0) * minor)
        rows = np.where(tokens, corpus.word_ids, -1)
        return Labels(listed.tagset, table.astype(np.float32), rows).over(labels)

    @cached_property
    def choices(self) -> Choices:
        people = self.beliefs.people
        found = choose_for_uses(self.analysis, self._suspected, people.corrections, people.sources)
        words = self.analysis.folded.word_ids
        tokens = np.flatnonzero(self._by_word & (self._uses(people.corrections.tokens) == 0)[words])
        listed = people.general.table[people.general.rows[tokens, None], found.tags[tokens]] > 0
        ratios = np.zeros_like(found.shares)
        ratios[tokens] = ~listed * divided_uses(words[tokens], found.shares[tokens])
        return found.reweighed(ratios)

    @cached_property
    def _tags(self) -> Ints:
        """Much as the tagger will have them: the likeliest that people's answers allow."""
        people, choices = self.beliefs.people, self.choices
        words = self.analysis.folded.word_ids
        corrections = people.corrections.among(~people.corrections.lone)
        allowed = np.zeros(self.beliefs.of_words.shape, bool)
        allowed[words[corrections.tokens], corrections.tags] = True
        allowed = allowed[words[:, None], choices.tags] | (people.general.rows < 0)[:, None]
        allowed |= people.general.table_or_zeros[people.general.rows[:, None], choices.tags] > 0
        allowed[people.corrections.tokens] = True
        return replace(choices, shares=(choices.shares + 1e-9) * allowed).best

    @cached_property
    def _doubts(self) -> Floats:
        return (1 - self.choices.share_of(self._tags)).clip(0)


def by_gain(*kinds: Iterable[QueuedQuestion]) -> Iterator[QueuedQuestion]:
    return iter(heapq.merge(*kinds, key=lambda question: -question.gain))


def _ranked(gains: Floats, wanted: Bools) -> list[int]:
    order = np.argsort(-gains, kind="stable")
    return list(order[wanted[order]].tolist())
