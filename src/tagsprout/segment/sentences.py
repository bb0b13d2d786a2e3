"""Raw text to a document of sentences.

They end at marks, at some line breaks, and before words that only start them.
How far capitals can be trusted is learned from the passage itself, in the manner of the
orthographic heuristic of Kiss and Strunk (2006), "Unsupervised multilingual sentence boundary
detection". So a full stop ends a sentence in a text that has no capitals.
"""

from dataclasses import replace
from functools import cached_property
from typing import Protocol

import numpy as np

from tagsprout.core.arrays import Bools, Ints, record
from tagsprout.core.characters import (
    CLOSER,
    DIGIT,
    ENDS_SENTENCE,
    LETTER,
    LOWER,
    QUOTE,
    UPPER,
    code_points,
    text_of,
)
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Document, Passage, Prose
from tagsprout.core.settings import Orthography
from tagsprout.core.spans import intern_spans
from tagsprout.core.vocabulary import Vocabulary
from tagsprout.segment.composing import ComposedText, composed
from tagsprout.segment.ends import (
    FIRST,
    INITIAL,
    LOOK_AHEAD,
    ROWS,
    count_inner_uses,
    end_at_marks,
    list_unmarked_ends,
    outline,
    pass_closers,
    starts_with_capitals,
)
from tagsprout.segment.hyphenation import (
    has_broken_ideographs,
    has_broken_words,
    rejoin,
    rejoin_ideographs,
)
from tagsprout.segment.scanner import BLANK_LINE, GLUED, LINE_BREAK, SPACED
from tagsprout.segment.words import Tokens, find_tokens

_OPENS, _NONE = np.ones(1, bool), np.zeros(0, np.int64)
# Every line break ends a sentence in a transcript, and few do in wrapped prose.
# Full stops for each line break, below which the text is taken to have none, or few.
_NO_STOPS, _FEW_STOPS = 0.03, 0.25
_FULL_LINE, _SHORT_LINE = 0.8, 0.6  # Shares of the width.
_MIN_WIDTH, _MAX_WIDTH, _LONG_WORD = 30, 200, 20
_NOT_STOPS = code_points("!?…؟！？")  # Transcripts have these too.


@record
class Initials:
    """What the first character of each token tells."""

    tokens: Tokens
    orthography: Orthography
    table: Ints  # As `ends` describes it.
    marks: Ints  # The tokens that are sentence marks, but for the very last token.

    @classmethod
    def of(cls, tokens: Tokens, orthography: Orthography) -> "Initials":
        return cls(tokens, orthography, *_outline(tokens))

    @property
    def initials(self) -> Ints:
        """The flags of each token's first letter or mark, then zeros for tokens past the end."""
        return self.table[INITIAL]

    def start_with(self, tokens: Ints, flags: int) -> Bools:
        return self.table[INITIAL].take(tokens) & flags > 0

    @cached_property
    def uses_capitals(self) -> bool:
        """Whether this text starts its sentences with capitals, and has small letters too."""
        return starts_with_capitals(self.initials, self.marks)


@record
class Context(Initials):
    vocabulary: Vocabulary
    ids: Ints

    @classmethod
    def of(cls, tokens: Tokens, orthography: Orthography) -> "Context":
        words = intern_spans(tokens.codes, tokens.spans)
        return cls(tokens, orthography, *_outline(tokens), *words)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.ids, minlength=len(self.vocabulary))

    @cached_property
    def inner_counts(self) -> Ints:
        """For each word, its uses after a word or a comma on the same line."""
        counts = np.zeros(len(self.vocabulary), np.int64)
        count_inner_uses(self.table, self.tokens.gaps, self.ids, counts)
        return counts

    def lower_case_counts(self, tokens: Ints) -> Ints:
        """How often each of these capitalised tokens is written in lower case, in mid-sentence."""
        words = self.ids[tokens]
        spellings = map(self.vocabulary.words.__getitem__, words.tolist())
        lower = self.vocabulary.find(map(self.orthography.lower, spellings))
        return self.inner_counts[lower] * ((lower >= 0) & (lower != words))


def _outline(tokens: Tokens) -> tuple[Ints, Ints]:
    table = np.zeros((len(ROWS), len(tokens.spans) + LOOK_AHEAD), np.int32)
    marks = np.empty(len(tokens.spans), np.int64)
    return table, marks[: outline(tokens.codes, tokens.flags, tokens.spans, table, marks)]


def sentence_ends(context: Context) -> Bools:
    """Marks the last token of each sentence."""
    if (gaps := settle_line_breaks(context)) is not context.tokens.gaps:
        context = replace(context, tokens=replace(context.tokens, gaps=gaps))
    ends = gaps == BLANK_LINE
    if len(context.marks):
        _end_at_marks(context, ends)
        if context.uses_capitals:
            _end_before_capitals(context, ends)
    ends[-1:] = True
    return ends


def _end_at_marks(context: Context, ends: Bools) -> None:
    table, gaps, marks = context.table, context.tokens.gaps, context.marks
    lasts, words = np.empty_like(marks), np.empty_like(marks)
    ordinal = undotted = np.zeros(len(marks), bool)
    if pass_closers(table, gaps, marks, lasts, words):
        ordinal = _is_ordinal(context, marks, words)
    if capitals := context.uses_capitals:
        before = context.ids[marks - 1]
        undotted = context.counts[before] >= 2 * np.bincount(before)[before]
    end_at_marks(table, gaps, marks, lasts, words, ordinal, undotted, capitals, ends)


def _is_ordinal(context: Context, stops: Ints, next_words: Ints) -> Bools:
    """As in "3. Oktober" and "21. 3."."""
    tokens = context.tokens
    numbered = context.start_with(stops - 1, DIGIT) & (tokens.lengths[stops - 1] <= 2)
    ordinal = context.start_with(stops + 1, DIGIT)
    capitals = np.flatnonzero(numbered & context.start_with(next_words, UPPER))
    words, before = context.ids[next_words[capitals]], context.ids[stops[capitals] - 2]
    never_small = context.lower_case_counts(next_words[capitals]) == 0
    # A month may be named only in dates: it recurs, and no other sentence starts with it.
    uses = np.bincount(words, minlength=len(context.vocabulary))[words]
    named = (context.inner_counts[words] > 0) | ((uses > 1) & (uses == context.counts[words]))
    # The word that comes before those dates vouches for a month that is named just once.
    dates = np.bincount(before[named & never_small], minlength=len(context.vocabulary))[before]
    named |= (
        (dates > 1)
        & (2 * dates > context.counts[before])
        & context.start_with(stops[capitals] - 2, LETTER)
    )
    ordinal[capitals] |= named & never_small
    return numbered & ordinal


def _end_before_capitals(context: Context, ends: Bools) -> None:
    """Before a capital that nothing else explains: after "etc.", or a run-in heading."""
    ids, inner, found = context.ids, context.inner_counts, np.empty(len(ends), np.int64)
    text = context.table, context.tokens.gaps, ids, context.counts, inner
    if len(lasts := found[: list_unmarked_ends(*text, ends, found)]):
        ends[lasts] = context.lower_case_counts(lasts + 1) > 3 * inner[ids[lasts + 1]]


def settle_line_breaks(context: Initials, learned: bool = False) -> Ints:
    """The gaps, with each single line break made either a blank line or a mere space.

    `learned` says that a model will find the sentences, even where no full stop ends them.
    """
    gaps, setting = context.tokens.gaps, context.orthography.line_breaks
    if LINE_BREAK not in gaps.tobytes()[:-1]:  # Bytes are searched sooner than an array.
        return gaps
    gaps, breaks = gaps.copy(), np.flatnonzero(gaps[:-1] == LINE_BREAK)
    ending = _end_sentences(context, breaks, learned) if setting == "auto" else setting == "end"
    gaps[breaks] = np.where(ending, BLANK_LINE, SPACED)
    return gaps


def _end_sentences(context: Initials, breaks: Ints, learned: bool) -> Bools:
    closed = context.start_with(breaks, CLOSER | QUOTE)
    unmarked = ~context.start_with(breaks - closed, ENDS_SENTENCE)
    every_line = np.ones(len(breaks), bool)
    if not unmarked.any():
        return every_line
    if learned:
        every_line = ~_filled(context.tokens, breaks)
    marks = context.table[FIRST][context.initials & ENDS_SENTENCE > 0]
    stops = np.count_nonzero((marks[:, None] != _NOT_STOPS).all(axis=1))
    if stops <= _NO_STOPS * len(breaks):
        return every_line

    goes_on = context.start_with(breaks + 1, LOWER)
    lengths, needed = _line_lengths(context.tokens, breaks, _LONG_WORD)
    width = np.quantile(lengths, 0.9)
    if width <= _MAX_WIDTH and np.mean(needed[unmarked] >= _FULL_LINE * width) >= 0.6:
        return (needed < _SHORT_LINE * width) & ~(unmarked & goes_on)

    # The lines are ragged, so someone chose where each one ends.
    if stops < _FEW_STOPS * len(breaks) or (unmarked.mean() > 0.1 and not context.uses_capitals):
        return every_line
    return ~(unmarked & goes_on)


def _filled(tokens: Tokens, breaks: Ints) -> Bools:
    """Marks the lines with no room for the next word, if they are too many to be chance."""
    lengths, needed = _line_lengths(tokens, breaks, _MAX_WIDTH)
    width = np.quantile(lengths, 0.75)  # Long words overrun it.
    full = needed >= width
    return full & (_MIN_WIDTH <= width <= _MAX_WIDTH and full.sum() >= max(5, 0.8 * len(full)))


def _line_lengths(tokens: Tokens, breaks: Ints, longest: int) -> tuple[Ints, Ints]:
    """Each line's length, and its length if the next word, up to `longest`, had stayed on it."""
    starts, ends = tokens.spans.T
    firsts = np.append(0, np.flatnonzero(tokens.gaps[:-1] >= LINE_BREAK) + 1)
    lengths = ends[breaks] - starts[firsts[np.searchsorted(firsts, breaks, side="right") - 1]]
    spaced = np.append(np.flatnonzero(tokens.gaps[:-1]), len(starts) - 1)
    next_word = ends[spaced[np.searchsorted(spaced, breaks + 1)]] - starts[breaks + 1]
    return lengths, lengths + 1 + np.minimum(next_word, longest)


class Reviser(Protocol):
    """What a model has learned about splitting. It mends what the rules find."""

    def revise_tokens(self, codes: Ints, spans: Ints, gaps: Ints) -> tuple[Ints, Ints]:
        """New spans and gaps. A token may hold single spaces, but no other gap."""

    def revise_ends(
        self, vocabulary: Vocabulary, ids: Ints, spaced: Bools, fixed: Bools, ends: Bools
    ) -> Bools:
        """New sentence ends, which keep those that are `fixed`."""


def _single_spaced(text: str) -> str:
    """As a treebank's text is, so that a model can find a word that has a space inside."""
    text = text.replace("\t", " ").replace("\xa0", " ")
    while "  " in text:
        text = text.replace("  ", " ")
    return text.replace(" \n", "\n").replace("\n ", "\n")


def _rejoined(text: ComposedText, tokens: Tokens, orthography: Orthography, learned: bool) -> str:
    """In a transcript, a hyphen at the end of a line marks a word that the speaker broke off."""
    if "\n" not in text.typed:
        return text.typed
    ideographs = learned and has_broken_ideographs(tokens)
    if not ideographs and not has_broken_words(text.typed):
        return text.typed
    context = Context.of(tokens, orthography)
    wraps = (tokens.gaps == LINE_BREAK) & (settle_line_breaks(context, learned) == SPACED)
    wrapped = set(text.as_typed(tokens.spans[1:, 0][wraps[:-1]]).tolist())
    joined = rejoin(text.typed, wrapped, context.vocabulary, orthography)
    return rejoin_ideographs(joined, wrapped) if ideographs else joined


def _unwrapped(text: ComposedText, tokens: Tokens, orthography: Orthography) -> tuple[str, Tokens]:
    """The typed text and its tokens, with a space for each line break that only wraps."""
    if LINE_BREAK not in tokens.gaps.tobytes():
        return text.typed, tokens
    gaps = settle_line_breaks(Initials.of(tokens, orthography), learned=True)
    wraps = tokens.spans[(tokens.gaps == LINE_BREAK) & (gaps == SPACED), 1]
    wraps = wraps[tokens.codes[wraps] == ord("\n")]
    if not len(wraps):
        return text.typed, replace(tokens, gaps=gaps)
    typed, codes = code_points(text.typed).copy(), tokens.codes.copy()
    typed[text.as_typed(wraps)] = codes[wraps] = ord(" ")
    return text_of(typed), replace(tokens, codes=codes, gaps=gaps)


def split_text(
    source: Passage | Prose, orthography: Orthography, reviser: Reviser | None = None
) -> Document:
    """Words and sentences. What is said of an utterance goes with each of its sentences."""
    passage = source if isinstance(source, Passage) else Passage(source.name, "", source.text)
    utterances = np.array(source.utterances, np.int64) if isinstance(source, Prose) else _NONE
    is_plain = isinstance(source, Passage)  # Tags go back into other files by their places.
    if reviser and is_plain and (spaced := _single_spaced(passage.text)) != passage.text:
        passage = replace(passage, text=spaced)
    tokens = find_tokens(passage.text, orthography)
    passage.refuse_long_tokens(tokens.spans)
    text, tokens = composed(passage.text, tokens, orthography)
    if is_plain and (joined := _rejoined(text, tokens, orthography, bool(reviser))) != text.typed:
        text, tokens = composed(joined, find_tokens(joined, orthography), orthography)

    def utterances_of(tokens: Ints) -> Ints:
        return utterances[:, 0].searchsorted(text.as_typed(tokens), side="right") - 1

    if len(utterances):
        tokens.gaps[:-1][np.diff(utterances_of(tokens.spans[:, 0])) > 0] = BLANK_LINE
    typed = text.typed
    if reviser and len(tokens.spans):
        typed, tokens = _unwrapped(text, tokens, orthography)
        spans, gaps = reviser.revise_tokens(tokens.codes, tokens.spans, tokens.gaps)
        tokens = Tokens(tokens.codes, tokens.flags, spans, gaps)

    context, spaces = Context.of(tokens, orthography), tokens.gaps != GLUED
    vocabulary, ids, ends = context.vocabulary, context.ids, sentence_ends(context)
    if reviser and len(ids):
        ends = reviser.revise_ends(vocabulary, ids, spaces, tokens.gaps == BLANK_LINE, ends)
    spans, spaces[-1:] = text.as_typed(tokens.spans), True
    if text.differs:
        vocabulary, ids = intern_spans(code_points(typed), spans)
    corpus = Corpus.untagged(vocabulary, ids, np.concatenate((_OPENS, ends)).nonzero()[0])
    document = Document(source.name, source.format, typed, corpus, spans, spaces=spaces)
    if isinstance(source, Prose) and len(utterances):
        which = utterances_of(tokens.spans[corpus.offsets[:-1], 0]).tolist()
        return replace(document, annotated=source.annotations.by_sentence(which))
    return document if typed == source.text else replace(document, unjoined=source.text)
