"""Raw text to tokens: the scan, then the orthography's clitics and abbreviations."""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np
import regex

from tagsprout.core.arrays import Bools, Ints, record
from tagsprout.core.characters import (
    APOSTROPHES,
    ENDS_SENTENCE,
    INVISIBLE,
    JOINS_WORDS,
    LETTER,
    OWN_LETTER,
    PAUSE,
    UNSPACED,
    UPPER,
    CharacterTable,
    code_points,
    flag_table,
    text_of,
    unicode_flags,
)
from tagsprout.core.kernels import kernel
from tagsprout.core.settings import Orthography
from tagsprout.core.spans import distinct_spans
from tagsprout.core.vocabulary import word_key
from tagsprout.segment.scanner import GLUED, PADDING, SPACED, scan

_HOST = "+"
_MARK = regex.compile(r"[^\w+]")
_CLITIC_LAYERS = 2
_INDIC = r"\p{Devanagari}\p{Bengali}\p{Gurmukhi}\p{Gujarati}\p{Oriya}"
# ASCII marks that are typed for a script's own look-alike, and what they then do.
_TYPED_FOR = (
    (":", r"\p{Ethiopic}", PAUSE),  # ፡
    ("::", r"\p{Ethiopic}", ENDS_SENTENCE),  # ።
    (":", r"\p{Armenian}", ENDS_SENTENCE),  # ։
    (";", r"\p{Greek}", ENDS_SENTENCE),  # The question mark.
    ("|", _INDIC, ENDS_SENTENCE),  # ।
)
_FIRST_SCRIPT = 0x370
_SAMPLED = 500  # The characters from which a text's script is told.
_SELECTORS = 0xFE00  # The first of sixteen.
_NO_BREAKS = np.zeros(0, bool)
_STOP = ord(".")


@record
class Tokens:
    codes: Ints  # The text, with a few spaces after it.
    flags: Ints  # For each character.
    spans: Ints
    gaps: Ints  # After each token: GLUED, SPACED, LINE_BREAK or BLANK_LINE.

    @cached_property
    def first_codes(self) -> Ints:
        return self.codes[self.spans[:, 0]]

    @cached_property
    def lengths(self) -> Ints:
        return self.spans[:, 1] - self.spans[:, 0]

    def are(self, mark: str) -> Bools:
        return (self.first_codes == ord(mark)) & (self.lengths == 1)


def find_tokens(text: str, orthography: Orthography) -> Tokens:
    codes = code_points(text + " " * PADDING)
    flags, breaks = _flags_under(orthography).of(codes), _NO_BREAKS
    if not text.isascii():
        _set_by_context(flags, codes, text)
        breaks = _dictionary_breaks(codes, flags) if (flags & UNSPACED).any() else breaks
    spans, gaps = np.empty((len(codes), 2), np.int32), np.empty(len(codes), np.int8)
    count = scan(codes, flags, breaks, spans, gaps)
    tokens = Tokens(codes, flags, spans[:count].copy(), gaps[:count].copy())
    for _ in range(_CLITIC_LAYERS if _may_have_clitics(text, orthography.clitics) else 0):
        tokens, whole = _split_clitics(tokens, orthography.clitics), tokens
        if tokens is whole:
            break
    return _keep_abbreviations(tokens, orthography)


@lru_cache(maxsize=8)
def _flags_under(orthography: Orthography) -> CharacterTable:
    # The scan must leave "mi=ka" whole for "=ka" to be found in it.
    marks = _MARK.findall("".join(orthography.clitics))
    joiners = "".join(mark for mark in marks if not unicode_flags(mark) & JOINS_WORDS)
    return flag_table(orthography.with_letters(joiners).letters, orthography.sentence_ends)


def _set_by_context(flags: Ints, codes: Ints, text: str) -> None:
    """Mends the flags of the characters whose part depends on the text around them."""
    if (highest := codes.max()) < _FIRST_SCRIPT:
        return
    if highest >= _SELECTORS:  # One belongs to an emoji or an ideograph, but not to a letter.
        at = np.flatnonzero(codes >> 4 == _SELECTORS >> 4)
        flags[at[flags[at - 1] & (LETTER | UNSPACED) == LETTER]] = INVISIBLE
    sample = text[:: len(text) // _SAMPLED + 1]
    for mark, script, role in _TYPED_FOR:
        if mark not in text or flags[text.index(mark)] & OWN_LETTER:
            continue
        of_script = regex.findall(rf"(?=\p{{L}})[{script}]", sample)
        if 2 * len(of_script) > sum(map(str.isalpha, sample)):
            run = regex.escape(mark) + regex.escape(mark[0]) + "*+"
            for found in regex.finditer(
                rf"(?<!{regex.escape(mark[0])}){run}(?![\d/])", text
            ):  # Not in 10:30, or an address.
                flags[found.start() : found.end()] = role


def _dictionary_breaks(codes: Ints, flags: Ints) -> Bools:
    """Where ICU's dictionaries start a word of Chinese, Japanese, Thai, Lao, Khmer or Burmese."""
    from icu4py.breakers import WordBreaker

    # ICU counts UTF-16 units, so it is shown a rare ideograph for each one beyond U+FFFF.
    shown = np.where(flags & UNSPACED, np.where(codes > 0xFFFF, 0x3400, codes), ord(" "))
    segments = WordBreaker(text_of(shown.astype(np.uint32)), "und").segments()
    breaks = np.zeros(len(codes), bool)
    breaks[np.fromiter((start for start, _ in segments), np.int64)] = True
    return breaks


def _split_clitics(tokens: Tokens, clitics: tuple[str, ...]) -> Tokens:
    """One layer of them."""
    if _clitic_marks(clitics):  # Then only the few words with a mark need a look.
        marks = (tokens.flags & (JOINS_WORDS | OWN_LETTER)).nonzero()[0]
        holders = tokens.spans[:, 1].searchsorted(marks, side="right")
        hosts = np.bincount(holders)[: len(tokens.gaps)].nonzero()[0]
    else:
        hosts = np.arange(len(tokens.gaps))
    spellings, ids = distinct_spans(tokens.codes, tokens.spans.take(hosts, axis=0))
    if not any(found := list(map(_clitic_cutter(clitics), spellings))):
        return tokens
    cuts, counts = np.array(found, np.int32).take(ids), np.ones(len(tokens.gaps), np.int64)
    cut = cuts.nonzero()[0]
    counts[split := hosts.take(cut)] = 2
    spans, gaps = tokens.spans.repeat(counts, axis=0), tokens.gaps.repeat(counts)
    firsts, starts = split + np.arange(len(split)), spans[:, 0]
    spans[:, 1][firsts] = starts[1:][firsts] = starts.take(firsts) + cuts.take(cut)
    gaps[firsts] = GLUED
    return Tokens(tokens.codes, tokens.flags, spans, gaps)


def _may_have_clitics(text: str, clitics: tuple[str, ...]) -> bool:
    if not clitics:
        return False
    return not (marks := _clitic_marks(clitics)) or any(map(text.__contains__, marks))


@lru_cache(maxsize=8)
def _clitic_marks(clitics: tuple[str, ...]) -> str:
    """Characters of which any word with a clitic has one, or none if there are no such."""
    if not all(map(_MARK.search, clitics)):
        return ""
    marks = set(_MARK.findall("".join(clitics + tuple(map(word_key, clitics)))))
    return "".join(marks | set(APOSTROPHES if marks & set(APOSTROPHES) else ""))


@lru_cache(maxsize=8)
def _clitic_cutter(clitics: tuple[str, ...]) -> Callable[[str], int]:
    """Finds where a clitic meets its host in a spelling, or gives 0."""
    pattern = _clitic_pattern(clitics)

    @lru_cache(maxsize=1 << 12)
    def cut_of(typed: str) -> int:
        key = word_key(typed)
        cut = found.start("cut") if (found := pattern.fullmatch(key)) else 0
        return _as_typed(typed, cut) if cut and len(key) != len(typed) else cut

    return cut_of


def _as_typed(typed: str, cut: int) -> int:
    """The place in a spelling of a cut in its key; 0 if that is inside its last letter."""
    ends = (letter.end() for letter in regex.finditer(r"\X", typed))
    return next(end for end in ends if len(word_key(typed[:end])) >= cut) % len(typed)


def _leans_right(clitic: str) -> bool:
    """Whether it comes before its host, as "l'" and "wa+" do."""
    return not clitic.startswith(_HOST) and not regex.match(r"\w", clitic[-1])


def _clitic_pattern(clitics: tuple[str, ...]) -> regex.Pattern[str]:
    """Matches a word that has a clitic and a host, with the group `cut` between them."""

    def any_of(before: bool) -> str:
        forms = [word_key(c.strip(_HOST)) for c in clitics if _leans_right(c) == before]
        spelled = (
            "".join(f"[{APOSTROPHES}]" if c in APOSTROPHES else regex.escape(c) for c in form)
            for form in sorted(filter(None, forms), key=len, reverse=True)
        )
        return "|".join(spelled) or "(?!)"

    before, after = any_of(True), any_of(False)
    return regex.compile(
        rf"(?i)(?!(?:{before}|{after})$)"
        rf"(?:(?:{before})(?P<cut>)(?!\p{{M}}).+|.*?\w(?P<cut>)(?:{after}))"
    )


def _keep_abbreviations(tokens: Tokens, orthography: Orthography) -> Tokens:
    """Joins a full stop to the initial or the listed abbreviation before it."""
    dotted, joined = np.empty(len(tokens.gaps), np.int64), np.empty(len(tokens.gaps), bool)
    count = _find_dotted(tokens.codes, tokens.flags, tokens.spans, tokens.gaps, dotted, joined)
    dotted, joined = dotted[:count], joined[:count]
    if count and orthography.abbreviations:
        listed, longest = _abbreviated(orthography)
        spellings, ids = distinct_spans(tokens.codes, tokens.spans.take(dotted, axis=0))
        lowered = map(orthography.lower, map(word_key, spellings))
        if any(is_listed := list(map(listed.__contains__, lowered))):
            joined |= np.array(is_listed)[ids] & (tokens.lengths[dotted] <= 2 * longest)
    if not count or not len(words := dotted[joined]):
        return tokens
    edges, kept = np.ones(tokens.spans.shape, bool), np.ones(len(tokens.gaps), bool)
    edges[:, 1][words] = edges[1:, 0][words] = kept[words] = False
    return Tokens(tokens.codes, tokens.flags, tokens.spans[edges].reshape(-1, 2), tokens.gaps[kept])


@lru_cache(maxsize=8)
def _abbreviated(orthography: Orthography) -> tuple[set[str], int]:
    """The words, and the length of the longest."""
    words = {word_key(orthography.lower(each.rstrip("."))) for each in orthography.abbreviations}
    return words, max(map(len, words))


@kernel
def _find_dotted(
    codes: Ints, flags: Ints, spans: Ints, gaps: Ints, dotted: Ints, initials: Bools
) -> int:
    """The tokens that a full stop touches, whether each is an initial, and their number."""
    count = 0
    for token in range(len(spans) - 1):
        start, stop = spans[token, 0], spans[token + 1, 0]
        if gaps[token] == GLUED and codes[stop] == _STOP and spans[token + 1, 1] == stop + 1:
            after = spans[min(token + 2, len(spans) - 1), 0]
            capitals = spans[token, 1] == start + 1 and flags[start] & flags[after] & UPPER != 0
            # A lone capital is no initial in a line of capitals.
            shouted = flags[start - 2] & flags[after + 1] & UPPER != 0
            dotted[count] = token
            initials[count] = capitals and not shouted and gaps[token + 1] <= SPACED
            count += 1
    return count
