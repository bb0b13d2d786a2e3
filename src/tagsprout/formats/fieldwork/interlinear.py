"""What FLEx, ELAN, Toolbox and spreadsheets share: utterances of glossed, categorised words."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex

from tagsprout.core.annotations import Annotations, Morpheme, Translation
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import MAX_TOKEN_LENGTH, Document, Prose
from tagsprout.core.errors import TagsproutError

GUESS_MARK = "?"
BOUNDARIES = ("-", "=", "~")
_AFFIX_CATEGORY = re.compile(r"(?i)(sfx|pfx|ifx|suff?|suffix|pref|prefix|infix|aff|affix)\.?")
# Apostrophes, and a click's `!` at a word's start, are letters too often to be cut off.
_OPENING = regex.compile(r'[\p{Ps}"“”«»‹¿¡…—–]')
_CLOSING = regex.compile(r'[\p{Pe}\p{Term}"“”«»›…—–]')
_BRACKETS = regex.compile(r"[\p{Ps}¿¡]+")
_STOPS = regex.compile(r"[\p{Pe}\p{Term}]+")
_UNSEEN = regex.compile(r"[\s\p{Cf}\p{Cc}]")
_MARK = regex.compile(r"([^\s\p{Cf}\p{Cc}])\1*")

Span = tuple[int, int]


class Word(NamedTuple):
    """`analysed` is its spelling among the morphemes, which shows what marks are its letters."""

    form: str
    category: str = ""
    gloss: str = ""
    analysed: str = ""
    morphemes: Sequence[Morpheme] = ()
    lemma: str = ""


class Utterance(NamedTuple):
    text: str
    words: Sequence[Word] = ()
    translations: Sequence[Translation] = ()
    reference: str = ""
    speaker: str = ""
    times: Span | None = None
    title: str | None = None  # Given where a text starts.


def squeeze(text: str) -> str:
    return " ".join(filter(None, re.split("[ \t\r\n\u00a0\u0085\u2028\u2029]", text)))


def stated(category: str) -> str:
    """The category, or nothing if it is a guess or a program's sign for an unknown one."""
    category = squeeze(category)
    unknown = category.endswith(GUESS_MARK) or category.startswith("<") or not category.strip("*_")
    return "" if unknown else category


def is_bound(morph: Morpheme) -> bool:
    parts = (morph.form, morph.category)
    marked = any(part.startswith(BOUNDARIES) or part.endswith(BOUNDARIES) for part in parts)
    declared = morph.kind.endswith(("fix", "clitic"))
    return declared or marked or bool(_AFFIX_CATEGORY.fullmatch(morph.category))


def stem_category(morphs: Sequence[Morpheme]) -> str:
    """The category of a word's stem: of its longest stem, in a compound."""
    stems = [morph for morph in morphs if not is_bound(morph)]
    if len(morphs) == 1 and not stems:  # A clitic that is written as a word.
        category = morphs[0].category.strip("".join(BOUNDARIES))
        return "" if _AFFIX_CATEGORY.fullmatch(category) else stated(category)
    return stated(max(stems, key=lambda stem: len(stem.form)).category) if stems else ""


def stem_headword(morphs: Sequence[Morpheme]) -> str:
    """A word's lemma, if it has just one stem."""
    stems = [morph for morph in morphs if not is_bound(morph)] or morphs
    return stems[0].headword if len(stems) == 1 else ""


def split_morphemes(form: str, gloss: str) -> tuple[Morpheme, ...]:
    """From `dog-s` and `dog-PL`. Glosses that do not match the morphemes in number are left off."""
    forms, glosses = (list(filter(None, re.split("[-=~]", each))) for each in (form, gloss))
    return tuple(map(Morpheme, forms, glosses if len(glosses) == len(forms) else [""] * len(forms)))


def join_morphs(parts: Sequence[str]) -> str:
    """`dog`, `-PL` and `ERG` as `dog-PL-ERG`."""
    joined: list[str] = []
    for part in filter(None, parts):
        if joined and not joined[-1].endswith(BOUNDARIES) and not part.startswith(BOUNDARIES):
            joined.append("-")
        joined.append(part)
    return "".join(joined)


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

    def read(self, path: Path, format_name: str, letters: str, divided: bool) -> Prose | Document:
        """The file's own words if it has `divided` its text into words, and otherwise prose."""
        kept = [at for at, span in enumerate(self.spans) if _MARK.search(self.text, *span)]
        if not kept:
            raise TagsproutError("There is no text in this file.", "Leave the file out.", path)
        annotations = self._by_utterance(kept)
        if not divided:
            spans = tuple(self.spans[at] for at in kept)
            return Prose(str(path), format_name, self.text, spans, annotations)
        sentences = [list(self._tokens(at, letters)) for at in kept]
        tokens = [token for sentence in sentences for token in sentence]
        if any(end - start > MAX_TOKEN_LENGTH for (start, end), _ in tokens):
            cause = f"A word is longer than the limit of {MAX_TOKEN_LENGTH:,} characters."
            raise TagsproutError(cause, "Remove it, or put spaces in it.", path)
        try:
            corpus = Corpus.from_tagged(
                [(self.text[start:end], word.category or None) for (start, end), word in sentence]
                for sentence in sentences
            )
        except TagsproutError as error:
            raise TagsproutError(error.cause, error.remedy, path) from error
        places = np.array([span for span, _ in tokens], np.int64)
        words = list(enumerate(word for _, word in tokens))
        annotations = replace(
            annotations,
            glosses={at: squeeze(word.gloss) for at, word in words if word.gloss},
            lemmas={at: word.lemma for at, word in words if word.lemma},
            morphemes={at: tuple(word.morphemes) for at, word in words if word.morphemes},
        )
        return Document(str(path), format_name, self.text, corpus, places, annotations)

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

    def _tokens(self, utterance: int, letters: str) -> Iterator[tuple[Span, Word]]:
        """The words, and whatever the text has between them, with punctuation cut from edges."""
        at, last = self.spans[utterance]
        words = zip(self.word_spans[utterance], self.utterances[utterance].words, strict=True)
        for (start, end), word in [*words, ((last, last), Word(""))]:
            for loose in re.finditer("[^ ]+", self.text[at:start]):
                yield from _cut_punctuation(at + loose.start(), Word(loose[0]), letters)
            if start < end:
                yield from _cut_punctuation(
                    start, word._replace(form=self.text[start:end]), letters
                )
            at = end


def _place_words(utterance: Utterance) -> tuple[str, list[Span]]:
    """The utterance's own text if its words can be found in it, and otherwise the words."""
    forms = [squeeze(word.form) for word in utterance.words]
    text = squeeze(utterance.text)
    places = _find_in_order(forms, text)
    if places is None:
        text = _run_together(list(filter(None, forms)))
        places = _find_in_order(forms, text) or []
    return text, places


def _run_together(forms: Sequence[str]) -> str:
    """With no space inside a bracket, or before a stop."""
    spaced = (
        form if _STOPS.fullmatch(form) or _BRACKETS.fullmatch(before) else f" {form}"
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
        if start > at and has_letters(text[at:start]):
            whole = re.compile(rf"(?<!\w){re.escape(form)}(?!\w)").search(text, start)
            start = whole.start() if whole else -1
        if start < 0:
            return None
        at = start + len(form)
        places.append((start, at))
    return places


def has_letters(text: str) -> bool:
    return any(map(str.isalnum, text))


def _cut_punctuation(at: int, word: Word, letters: str) -> Iterator[tuple[Span, Word]]:
    form, start, end = word.form, 0, len(word.form)
    kept = letters + word.analysed[:1] + word.analysed[-1:]

    def is_outside(character: str, punctuation: regex.Pattern[str]) -> bool:
        cut = character not in kept and punctuation.match(character)
        return bool(cut or (character not in letters and _UNSEEN.match(character)))

    while start < end and is_outside(form[start], _OPENING):
        start += 1
    while end > start and is_outside(form[end - 1], _CLOSING):
        end -= 1
    before = [(mark.span(), Word(mark[0])) for mark in _MARK.finditer(form, 0, start)]
    after = [(mark.span(), Word(mark[0])) for mark in _MARK.finditer(form, end)]
    for (first, last), token in [*before, ((start, end), word), *after]:
        if first < last:
            yield (at + first, at + last), token
