"""What FLEx, ELAN, Toolbox and spreadsheets share: utterances of glossed, categorised words."""

import re
import zlib
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import regex

from tagsprout.core.annotations import Annotations, Coverage, Translation, counted
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import MAX_TOKEN_LENGTH, Document, Prose
from tagsprout.core.errors import TagsproutError
from tagsprout.formats.decoding import Original
from tagsprout.formats.words import Word, has_letters, squeeze, without_boundaries

# Apostrophes, and a click's `!` at a word's start, are letters too often to be cut off.
_OPENING = regex.compile(r'[\p{Ps}"“”«»‹¿¡…—–]')
_CLOSING = regex.compile(r'[\p{Pe}\p{Term}"“”«»›…—–]')
_BRACKETS = regex.compile(r"[\p{Ps}¿¡]+")
_STOPS = regex.compile(r"[\p{Pe}\p{Term}]+")
_UNSEEN = regex.compile(r"[\s\p{Cf}\p{Cc}]")
_LOOSE = re.compile("[^ ]+")
_MARK = regex.compile(r"([^\s\p{Cf}\p{Cc}])\1*")

_NO_WORD = Word("")

Span = tuple[int, int]


class Utterance(NamedTuple):
    text: str
    words: Sequence[Word] = ()
    translations: Sequence[Translation] = ()
    reference: str = ""
    speaker: str = ""
    times: Span | None = None
    title: str | None = None  # Given where a text starts.


class Places(NamedTuple):
    """Each utterance's span, its words' spans, and what its format's writer needs of its markup."""

    utterances: Sequence[tuple[Span, Sequence[Span], Any]]
    outline: Any  # What the writer needs of the file as a whole.
    checksum: int


@dataclass(frozen=True)
class Transcript:
    """Utterances laid out as one text, a line each. Readers and writers share these positions."""

    utterances: Sequence[Utterance]
    text: str
    spans: Sequence[Span]  # by utterance
    word_spans: Sequence[Sequence[Span]]

    @classmethod
    def of(cls, utterances: Sequence[Utterance]) -> "Transcript":
        lines, spans, word_spans, at = [], [], [], 0
        for utterance in utterances:
            line, places = _place_words(utterance)
            lines.append(f"{line}\n")
            spans.append((at, at + len(line)))
            word_spans.append([(at + start, at + end) for start, end in places])
            at += len(line) + 1
        return cls(utterances, "".join(lines), spans, word_spans)

    def places(self, original: Original, markup: Sequence[Any], outline: Any) -> Places:
        utterances = list(zip(self.spans, self.word_spans, markup, strict=True))
        return Places(utterances, outline, zlib.crc32(original.utf8))

    def read(
        self,
        path: Path,
        format_name: str,
        letters: str,
        divided: bool,
        coverage: Coverage,
        places: Places | None = None,
    ) -> Prose | Document:
        """The file's own words if it has `divided` its text into words, and otherwise prose."""
        kept = [at for at, span in enumerate(self.spans) if _MARK.search(self.text, *span)]
        if not kept:
            raise TagsproutError("There is no text in this file.", "Leave the file out.", path)
        if untold := sum(
            any(t.text.strip() for t in u.translations) and not _MARK.search(self.text, *span)
            for u, span in zip(self.utterances, self.spans, strict=True)
        ):
            coverage = replace(
                coverage,
                left_out=(*coverage.left_out, counted(untold, "translation", "with no text")),
            )
        annotations = replace(self._by_utterance(kept), coverage=coverage, places=places)
        if not divided:
            spans = tuple(self.spans[at] for at in kept)
            return Prose(str(path), format_name, self.text, spans, annotations)
        edges: list[Span] = []
        words: list[Word] = []
        offsets = [0, *(self._add_tokens(at, letters, edges, words) for at in kept)]
        forms = [self.text[start:end] for start, end in edges]
        if max(map(len, forms), default=0) > MAX_TOKEN_LENGTH:
            cause = f"A word is longer than the limit of {MAX_TOKEN_LENGTH:,} characters."
            raise TagsproutError(cause, "Remove it, or put spaces in it.", path)
        try:
            pairs = list(zip(forms, [word.category or None for word in words], strict=True))
            corpus = Corpus.from_tagged(pairs[first:end] for first, end in pairwise(offsets))
        except TagsproutError as error:
            raise TagsproutError(error.cause, error.remedy, path) from error
        spans_of_tokens = np.fromiter(chain.from_iterable(edges), np.int64).reshape(-1, 2)
        ours = ((at, word.our_tag) for at, word in enumerate(words) if word.our_tag)
        annotations = replace(
            annotations,
            glosses={at: squeeze(word.gloss) for at, word in enumerate(words) if word.gloss},
            our_tags={at: squeeze(tag) for at, tag in ours if tag.strip("*_ ")},
            lemmas={at: word.lemma for at, word in enumerate(words) if word.lemma},
            morphemes={
                at: tuple(each.morphemes) for at, each in enumerate(words) if each.morphemes
            },
        )
        return Document(str(path), format_name, self.text, corpus, spans_of_tokens, annotations)

    def _by_utterance(self, kept: Sequence[int]) -> Annotations:
        said = list(enumerate(self.utterances[at] for at in kept))
        titled = enumerate(each.title for each in self.utterances[: kept[-1] + 1])
        translations = {
            at: tuple(
                Translation(text, code) for raw, code in each.translations if (text := squeeze(raw))
            )
            for at, each in said
        }
        return Annotations(
            {bisect_left(kept, at): title for at, title in titled if title is not None},
            {at: each.reference for at, each in said if each.reference},
            {at: each.speaker for at, each in said if each.speaker},
            {at: each.times for at, each in said if each.times},
            {at: each for at, each in translations.items() if each},
        )

    def _add_tokens(
        self, utterance: int, letters: str, spans: list[Span], words: list[Word]
    ) -> int:
        """The words, and whatever the text has between them, with punctuation cut from edges.

        Returns the number of tokens so far.
        """
        text, (at, last) = self.text, self.spans[utterance]
        placed = zip(self.word_spans[utterance], self.utterances[utterance].words, strict=True)
        written: list[tuple[Span, Word]] = []
        for pair in [*placed, ((last, last), _NO_WORD)]:
            start, end = pair[0]
            if start > at and text[at:start] != " ":
                written += [(loose.span(), _NO_WORD) for loose in _LOOSE.finditer(text, at, start)]
            if start < end:
                written.append(pair)
            at = end
        for span, word in written:
            start, end = span
            if text[start].isalnum() and text[end - 1].isalnum():
                spans.append(span)
                words.append(word)
                continue
            said = bool(word.category or word.gloss or word.our_tag)
            kept = word.analysed[:1] + word.analysed[-1:]
            for first, stop, is_word in _cut_punctuation(text[start:end], said, letters, kept):
                spans.append((start + first, start + stop))
                words.append(word if is_word else _NO_WORD)
        return len(words)


def match_words(text: str, analysed: Sequence[Word]) -> list[Word]:
    """Analyses that are not aligned with their text, respelled as its words. None if unclear."""
    forms = squeeze(text).split(" ")
    if list(map(has_letters, forms)) != [has_letters(word.form) for word in analysed]:
        forms = list(filter(has_letters, forms))
        analysed = [word for word in analysed if has_letters(word.form)]
    if len(forms) != len(analysed):
        forms = [without_boundaries(word.form) for word in analysed]
        if _find_in_order(forms, squeeze(text)) is None:
            return []
    return [word._replace(form=form) for word, form in zip(analysed, forms, strict=True)]


def _place_words(utterance: Utterance) -> tuple[str, list[Span]]:
    """The utterance's own text if its words can be found in it, and otherwise the words."""
    text = squeeze(utterance.text)
    if not utterance.words:
        return text, []
    forms = [squeeze(word.form) for word in utterance.words]
    places = _find_in_order(forms, text)
    if places is None:
        text = _run_together(list(filter(None, forms)))
        places = _find_in_order(forms, text) or []
    return text, places


def _run_together(forms: Sequence[str]) -> str:
    """With no space inside a bracket, or before a stop."""
    spaced = (
        form
        if (not form.isalnum() and _STOPS.fullmatch(form))
        or (not before.isalnum() and _BRACKETS.fullmatch(before))
        else f" {form}"
        for before, form in pairwise(["(", *forms])
    )
    return "".join(spaced)


def _find_in_order(forms: Sequence[str], text: str) -> list[Span] | None:
    """Whatever their case. Whole words may lie between them, but none is found inside another."""
    if len(text.lower()) == len(text):
        text, forms = text.lower(), [form.lower() for form in forms]
    places, at = [], 0
    for form in forms:
        start = text.find(form, at)
        if start > at and (between := text[at:start]) != " " and has_letters(between):
            whole = re.compile(rf"(?<!\w){re.escape(form)}(?!\w)").search(text, start)
            start = whole.start() if whole else -1
        if start < 0:
            return None
        at = start + len(form)
        places.append((start, at))
    return places


@lru_cache(1 << 12)
def _cut_punctuation(form: str, said: bool, letters: str, kept: str) -> list[tuple[int, int, bool]]:
    """The span of each token, and whether it is the word itself.

    `said` tells that the file says something of the word, and `kept` that these marks are in it.
    """
    start, end, kept = 0, len(form), letters + kept
    if said and _MARK.fullmatch(form):
        return [(start, end, True)]

    def is_outside(character: str, punctuation: regex.Pattern[str]) -> bool:
        cut = character not in kept and punctuation.match(character)
        return bool(cut or (character not in letters and _UNSEEN.match(character)))

    while start < end and is_outside(form[start], _OPENING):
        start += 1
    while end > start and is_outside(form[end - 1], _CLOSING):
        end -= 1
    before = [(*mark.span(), False) for mark in _MARK.finditer(form, 0, start)]
    after = [(*mark.span(), False) for mark in _MARK.finditer(form, end)]
    return [*before, *[(start, end, True)] * (start < end), *after]
