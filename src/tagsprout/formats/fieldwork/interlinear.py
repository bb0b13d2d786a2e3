"""What FLEx, ELAN, Toolbox and spreadsheets share: utterances of glossed, categorised words."""

import re
import zlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import accumulate, chain, compress, count, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import regex

from tagsprout.core.annotations import Annotations, Coverage, Translation, counted
from tagsprout.core.arrays import Bools, Ints, take
from tagsprout.core.characters import code_points
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import MAX_TOKEN_LENGTH, Document, Prose
from tagsprout.core.errors import TagsproutError
from tagsprout.core.spans import corpus_of
from tagsprout.formats.decoding import Original
from tagsprout.formats.words import Word, has_letters, squeeze, without_boundaries

# Apostrophes, and a click's `!` at a word's start, are letters too often to be cut off.
_OPENING = regex.compile(r'[\p{Ps}"“”«»‹¿¡…—–]')
_CLOSING = regex.compile(r'[\p{Pe}\p{Term}"“”«»›…—–]')
_BRACKETS = regex.compile(r"[\p{Ps}¿¡]+")
_STOPS = regex.compile(r"[\p{Pe}\p{Term}]+")
_UNSEEN = regex.compile(r"[\s\p{Cf}\p{Cc}]")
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
    """Where a `Transcript` has its utterances and words, and what the writer needs of the file."""

    spans: Ints
    word_spans: Ints
    markup: Sequence[Any]  # By utterance.
    outline: Any  # Of the file as a whole.
    checksum: int


@dataclass(frozen=True, eq=False)
class Transcript:
    """Utterances laid out as one text, a line each. Readers and writers share these positions."""

    utterances: Sequence[Utterance]
    text: str
    spans: Ints  # by utterance
    word_spans: Ints  # by word, through all the utterances
    kinds: Sequence[Word]  # The distinct words.
    word_kinds: Ints

    @classmethod
    def of(cls, utterances: Sequence[Utterance]) -> "Transcript":
        ids: dict[Word, int] = defaultdict(count().__next__)
        words = chain.from_iterable(each.words for each in utterances)
        word_kinds, kinds = np.fromiter(map(ids.__getitem__, words), np.intp), list(ids)
        forms = take([squeeze(word.form) for word in kinds], word_kinds)
        sizes = [len(each.words) for each in utterances]
        lines, edges = [], []
        for each, (first, end) in zip(utterances, pairwise([0, *accumulate(sizes)]), strict=True):
            line, found = _place_words(squeeze(each.text), forms[first:end])
            lines.append(line)
            edges += found
        lengths = np.fromiter(map(len, lines), np.int64, len(lines))
        starts = np.cumsum(lengths + 1) - lengths - 1
        word_spans = np.array(edges, np.int64).reshape(-1, 2) + starts.repeat(sizes)[:, None]
        spans = np.column_stack([starts, starts + lengths])
        return cls(utterances, "\n".join([*lines, ""]), spans, word_spans, kinds, word_kinds)

    def places(self, original: Original, markup: Sequence[Any], outline: Any) -> Places:
        return Places(self.spans, self.word_spans, markup, outline, zlib.crc32(original.utf8))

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
        spoken = [_MARK.search(line) is not None for line in self.text.split("\n")[:-1]]
        kept = list(compress(count(), spoken))
        if not kept:
            raise TagsproutError("There is no text in this file.", "Leave the file out.", path)
        if untold := sum(
            any(t.text.strip() for t in each.translations)
            for each, has_text in zip(self.utterances, spoken, strict=True)
            if not has_text
        ):
            coverage = replace(
                coverage,
                left_out=(*coverage.left_out, counted(untold, "translation", "with no text")),
            )
        annotations = replace(self._by_utterance(kept), coverage=coverage, places=places)
        if not divided:
            lines = tuple(zip(*self.spans[kept].T.tolist(), strict=True))
            return Prose(str(path), format_name, self.text, lines, annotations)
        spans, ids = self._tokens(codes := code_points(self.text), np.array(spoken), letters)
        if (spans[:, 1] - spans[:, 0] > MAX_TOKEN_LENGTH).any():
            cause = f"A word is longer than the limit of {MAX_TOKEN_LENGTH:,} characters."
            raise TagsproutError(cause, "Remove it, or put spaces in it.", path)
        firsts = np.append(self.spans[kept, 0], len(codes))
        corpus = corpus_of(codes, spans, spans[:, 0].searchsorted(firsts))
        document = Document(str(path), format_name, self.text, corpus, spans, annotations)
        return with_analyses(document, [*self.kinds, _NO_WORD], ids)

    def _by_utterance(self, kept: Sequence[int]) -> Annotations:
        said = list(enumerate(self.utterances[at] for at in kept))
        titled = enumerate(each.title for each in self.utterances[: kept[-1] + 1])
        translations = {
            at: tuple(
                Translation(text, code) for raw, code in each.translations if (text := squeeze(raw))
            )
            for at, each in said
            if each.translations
        }
        return Annotations(
            {bisect_left(kept, at): title for at, title in titled if title is not None},
            {at: each.reference for at, each in said if each.reference},
            {at: each.speaker for at, each in said if each.speaker},
            {at: each.times for at, each in said if each.times},
            {at: each for at, each in translations.items() if each},
        )

    def _written(self, codes: Ints, spoken: Bools) -> tuple[Ints, Ints]:
        """The `spoken` utterances' words, and whatever they have between those, with its kind."""
        filled = self.word_spans[:, 0] < self.word_spans[:, 1]
        steps = np.zeros(len(codes), np.int8)
        steps[self.word_spans[filled, 0]] = 1
        steps[self.word_spans[filled, 1]] -= 1
        free = (np.cumsum(steps, dtype=np.int8) == 0) & (codes != ord(" ")) & (codes != ord("\n"))
        loose = np.flatnonzero(np.diff(free, prepend=False)).reshape(-1, 2)
        spans = np.vstack([self.word_spans[filled], loose])
        kinds = np.append(self.word_kinds[filled], np.full(len(loose), len(self.kinds)))
        order = np.argsort(spans[:, 0], kind="stable")
        order = order[spoken[self.spans[:, 1].searchsorted(spans[order, 0])]]
        return spans[order], kinds[order]

    def _tokens(self, codes: Ints, spoken: Bools, letters: str) -> tuple[Ints, Ints]:
        """Their spans and kinds, with punctuation cut from the edges of words.

        What is no word of the file's has the kind after the last.
        """
        spans, kinds = self._written(codes, spoken)
        present = np.flatnonzero(np.bincount(edges := codes[spans - np.arange(2)].ravel()))
        alnum = np.zeros(present[-1] + 1, bool)
        alnum[present] = [chr(code).isalnum() for code in present.tolist()]
        marked = ~(alnum[edges[0::2]] & alnum[edges[1::2]])
        words = [*self.kinds, _NO_WORD]

        @cache
        def cut(form: str, kind: int) -> list[tuple[int, int, int]]:
            word = words[kind]
            said = bool(word.category or word.gloss or word.our_tag)
            parts = _cut_punctuation(form, said, letters, word.analysed[:1] + word.analysed[-1:])
            return [(a, b, kind if is_word else len(self.kinds)) for a, b, is_word in parts]

        forms = [self.text[a:b] for a, b in zip(*spans[marked].T.tolist(), strict=True)]
        cuts = list(map(cut, forms, kinds[marked].tolist()))
        parts = np.fromiter(chain.from_iterable(chain.from_iterable(cuts)), int).reshape(-1, 3)
        counts = np.ones(len(spans), int)
        counts[marked] = list(map(len, cuts))
        spans, kinds, marked = spans.repeat(counts, 0), kinds.repeat(counts), marked.repeat(counts)
        spans[marked], kinds[marked] = spans[marked, :1] + parts[:, :2], parts[:, 2]
        return spans, kinds


def with_analyses(document: Document, kinds: Sequence[Word], ids: Ints) -> Document:
    """With what each token's kind of word says of it."""
    used = np.bincount(ids) > 0
    words, ids = list(compress(kinds, used)), (np.cumsum(used) - 1)[ids]
    try:
        categories = Corpus.from_tagged([[("", word.category or None) for word in words]])
    except TagsproutError as error:
        raise TagsproutError(error.cause, error.remedy, document.name) from error

    def by_token(value: Callable[[Word], Any], given: Callable[[Word], Any]) -> dict[int, Any]:
        tokens = np.flatnonzero(np.array([bool(given(word)) for word in words])[ids])
        return dict(zip(tokens.tolist(), take([*map(value, words)], ids[tokens]), strict=True))

    corpus = document.corpus.with_tags(categories.tagset, categories.tags[ids])
    return replace(document, corpus=corpus).with_annotations(
        glosses=by_token(lambda word: squeeze(word.gloss), lambda word: word.gloss),
        our_tags=by_token(lambda word: squeeze(word.our_tag), lambda w: w.our_tag.strip("*_ ")),
        lemmas=by_token(lambda word: word.lemma, lambda word: word.lemma),
        morphemes=by_token(lambda word: word.morphemes, lambda word: word.morphemes),
    )


def is_all_tokens(document: Document) -> bool:
    """Whether a file that listed its tokens as words would be read as just those tokens."""
    text, spans = document.text, document.spans
    if document.amendments or len(document.multiwords.words):
        return False
    covered = (spans[:, 1] - spans[:, 0]).sum() == len(text) - text.count(" ") - text.count("\n")
    spellings = chain(document.corpus.vocabulary.words, document.corpus.vocabulary.respellings)
    return bool(covered) and not _UNSEEN.search("".join(spellings))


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


def _place_words(text: str, forms: Sequence[str]) -> tuple[str, list[int]]:
    """The utterance's own text if its words can be found in it, and otherwise the words."""
    edges = _find_in_order(forms, text) if forms else []
    if edges is None:
        text = _run_together(list(filter(None, forms)))
        edges = _find_in_order(forms, text) or []
    return text, edges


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


def _find_in_order(forms: Sequence[str], text: str) -> list[int] | None:
    """The start and the end of each in turn, whatever its case.

    Whole words may lie between them, but none is found inside another.
    """
    folds = len(lower := text.lower()) == len(text)
    text, edges, at = lower if folds else text, [], 0
    for form in map(str.lower, forms) if folds else forms:
        start = text.find(form, at)
        if start > at and (between := text[at:start]) != " " and has_letters(between):
            whole = re.compile(rf"(?<!\w){re.escape(form)}(?!\w)").search(text, start)
            start = whole.start() if whole else -1
        if start < 0:
            return None
        at = start + len(form)
        edges.append(start)
        edges.append(at)
    return edges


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
