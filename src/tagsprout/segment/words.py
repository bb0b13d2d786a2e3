"""Raw text to tokens: the scan, then the orthography's clitics and abbreviations."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import regex

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.characters import (
    APOSTROPHES,
    UNSPACED,
    UPPER,
    character_flags,
    code_points,
    text_of,
)
from tagsprout.core.settings import Orthography
from tagsprout.core.spans import intern_spans
from tagsprout.core.vocabulary import word_key
from tagsprout.segment.scanner import GLUED, PADDING, SPACED, scan

_HOST = "+"


@dataclass(frozen=True, eq=False)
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
    table = character_flags(codes, orthography)
    flags = table.take(codes)
    breaks = _dictionary_breaks(codes, flags) if (table & UNSPACED).any() else np.zeros(0, bool)
    spans, gaps = np.empty((len(codes), 2), np.int32), np.empty(len(codes), np.int8)
    count = scan(codes, flags, breaks, spans, gaps)
    tokens = Tokens(codes, flags, spans[:count].copy(), gaps[:count].copy())
    return _keep_abbreviations(_split_clitics(tokens, orthography), orthography)


def _dictionary_breaks(codes: Ints, flags: Ints) -> Bools:
    """Where ICU's dictionaries start a word of Chinese, Japanese, Thai, Lao, Khmer or Burmese."""
    from icu4py.breakers import WordBreaker

    # ICU counts UTF-16 units, so it is shown a rare ideograph for each one beyond U+FFFF.
    shown = np.where(flags & UNSPACED, np.where(codes > 0xFFFF, 0x3400, codes), ord(" "))
    segments = WordBreaker(text_of(shown.astype(np.uint32)), "und").segments()
    breaks = np.zeros(len(codes), bool)
    breaks[np.fromiter((start for start, _ in segments), np.int64)] = True
    return breaks


def _split_clitics(tokens: Tokens, orthography: Orthography) -> Tokens:
    if not orthography.clitics:
        return tokens
    # Two layers, for a word with a clitic on each side or two on one.
    for _ in range(2):
        vocabulary, ids = intern_spans(tokens.codes, tokens.spans)
        starts = np.cumsum([0, *map(len, vocabulary.words)]) + np.arange(len(vocabulary) + 1)
        pattern = _clitic_pattern(orthography.clitics)
        edges = np.array([m.start("cut") for m in pattern.finditer("\n".join(vocabulary.words))])
        if not len(edges):
            break
        words = np.searchsorted(starts, edges) - 1
        cuts = np.zeros(len(vocabulary), np.int32)
        cuts[words] = edges - starts[words]
        tokens = _cut(tokens, cuts[ids], np.diff(starts)[ids] - 1)
    return tokens


def _cut(tokens: Tokens, cuts: Ints, key_lengths: Ints) -> Tokens:
    """Each token cut in two after `cuts` characters of its key, where that is not zero."""
    for token in np.flatnonzero((cuts > 0) & (key_lengths != tokens.lengths)).tolist():
        typed = text_of(tokens.codes[slice(*tokens.spans[token])])
        ends = (cluster.end() for cluster in regex.finditer(r"\X", typed))
        cut = next(end for end in ends if len(word_key(typed[:end])) >= cuts[token])
        cuts[token] = cut % len(typed)
    split = np.flatnonzero(cuts)
    middles = np.repeat(tokens.spans[split, 0] + cuts[split], 2)
    spans = np.insert(tokens.spans.ravel(), np.repeat(2 * split + 1, 2), middles).reshape(-1, 2)
    return replace(tokens, spans=spans, gaps=np.insert(tokens.gaps, split, GLUED))


def leans_right(clitic: str) -> bool:
    """Whether it comes before its host, as "l'" and "wa+" do."""
    return not clitic.startswith(_HOST) and not regex.match(r"[\w]", clitic[-1])


@lru_cache(maxsize=8)
def _clitic_pattern(clitics: tuple[str, ...]) -> regex.Pattern[str]:
    """Matches a word that has a clitic and a host, with the group `cut` between them."""

    def any_of(before: bool) -> str:
        forms = [word_key(c.strip(_HOST)) for c in clitics if leans_right(c) == before]
        spelled = (
            "".join(f"[{APOSTROPHES}]" if c in APOSTROPHES else regex.escape(c) for c in form)
            for form in sorted(filter(None, forms), key=len, reverse=True)
        )
        return "|".join(spelled) or "(?!)"

    before, after = any_of(True), any_of(False)
    return regex.compile(
        rf"(?im)^(?!(?:{before}|{after})$)"
        rf"(?:(?:{before})(?P<cut>)(?!\p{{M}}).+|.*?\w(?P<cut>)(?:{after}))$"
    )


def _keep_abbreviations(tokens: Tokens, orthography: Orthography) -> Tokens:
    """Joins a full stop to the initial or the listed abbreviation before it."""
    dotted = np.flatnonzero((tokens.gaps[:-1] == GLUED) & tokens.are(".")[1:])
    spans = tokens.spans[dotted]
    next_start = tokens.spans[np.minimum(dotted + 2, len(tokens.spans) - 1), 0]
    capitals = tokens.flags[spans[:, 0]] & tokens.flags[next_start] & UPPER > 0
    # A lone capital is no initial in a line of capitals.
    shouted = tokens.flags[spans[:, 0] - 2] & tokens.flags[next_start + 1] & UPPER > 0
    joined = (
        (tokens.lengths[dotted] == 1) & capitals & ~shouted & (tokens.gaps[dotted + 1] <= SPACED)
    )
    if orthography.abbreviations:
        listed = {word_key(orthography.lower(a.rstrip("."))) for a in orthography.abbreviations}
        short = tokens.lengths[dotted] <= 2 * max(map(len, listed))
        vocabulary, ids = intern_spans(tokens.codes, spans[short])
        is_listed = np.array([orthography.lower(word) in listed for word in vocabulary.words], bool)
        joined[short] |= is_listed[ids]
    if not joined.any():
        return tokens
    words = dotted[joined]
    spans = np.delete(tokens.spans.ravel(), np.append(2 * words + 1, 2 * words + 2)).reshape(-1, 2)
    return replace(tokens, spans=spans, gaps=np.delete(tokens.gaps, words))
