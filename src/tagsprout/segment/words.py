"""Raw text to tokens: the scan, then the orthography's clitics and abbreviations."""

from functools import cache, cached_property, lru_cache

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
_NO_CUTS = (0,) * 2**_CLITIC_LAYERS
_REMEMBERED = 1 << 12  # Words.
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
    rules, codes = _rules_of(orthography), code_points(text + " " * PADDING)
    flags, breaks = rules.flags.of(codes), _NO_BREAKS
    if not text.isascii() and (highest := codes.item(codes.argmax())) >= _FIRST_SCRIPT:
        _set_by_context(flags, codes, text, highest)
        breaks = _dictionary_breaks(codes, flags) if np.count_nonzero(flags & UNSPACED) else breaks
    spans, gaps = np.empty((len(codes), 2), np.int32), np.empty(len(codes), np.int8)
    count = scan(codes, flags, breaks, spans, gaps)
    tokens = Tokens(codes, flags, spans[:count].copy(), gaps[:count].copy())
    if orthography.clitics and any(map(text.__contains__, rules.clitic_marks or [""])):
        tokens = _split_clitics(tokens, rules)
    return _keep_abbreviations(text, tokens, rules)


class _Rules:
    """An orthography made ready for finding tokens. It remembers its rulings on recent words."""

    def __init__(self, orthography: Orthography) -> None:
        self.orthography, clitics = orthography, orthography.clitics
        # The scan must leave "mi=ka" whole for "=ka" to be found in it.
        marks = _MARK.findall("".join(clitics))
        joiners = "".join(mark for mark in marks if not unicode_flags(mark) & JOINS_WORDS)
        letters = orthography.with_letters(joiners).letters
        self.flags = flag_table(letters, orthography.sentence_ends)
        found = {*marks, *_MARK.findall("".join(map(word_key, clitics)))}
        found.update(APOSTROPHES if found.intersection(APOSTROPHES) else "")
        # Any word with a clitic has one of these, if there are any.
        self.clitic_marks = found if all(map(_MARK.search, clitics)) else set()
        listed = (orthography.lower(each.rstrip(".")) for each in orthography.abbreviations)
        self.abbreviations = set(map(word_key, listed))
        self._longest = max(map(len, self.abbreviations), default=0)
        self.cuts = lru_cache(_REMEMBERED)(self._cuts)
        self.is_abbreviation = lru_cache(_REMEMBERED)(self._is_listed)

    def _cuts(self, typed: str, layers: int = _CLITIC_LAYERS) -> tuple[int, ...]:
        """Where a spelling's clitics meet their hosts."""
        key = word_key(typed)
        found = layers and _clitic_pattern(self.orthography.clitics).fullmatch(key)
        cut = found.start("cut") if found else 0
        if not (cut := _as_typed(typed, cut) if cut and len(key) != len(typed) else cut):
            return ()
        later = (cut + place for place in self._cuts(typed[cut:], layers - 1))
        return *self._cuts(typed[:cut], layers - 1), cut, *later

    def _is_listed(self, typed: str) -> bool:
        short = len(typed) <= 2 * self._longest
        return short and self.orthography.lower(word_key(typed)) in self.abbreviations


_rules_of = lru_cache(maxsize=8)(_Rules)


def _set_by_context(flags: Ints, codes: Ints, text: str, highest: int) -> None:
    """Mends the flags of the characters whose part depends on the text around them."""
    if highest >= _SELECTORS:  # One belongs to an emoji or an ideograph, but not to a letter.
        at = (codes >> 4 == _SELECTORS >> 4).nonzero()[0]
        if len(at):
            flags[at[flags[at - 1] & (LETTER | UNSPACED) == LETTER]] = INVISIBLE
    sample = text[:: len(text) // _SAMPLED + 1]
    for mark, script, role in _TYPED_FOR:
        if mark not in text or flags[text.index(mark)] & OWN_LETTER:
            continue
        of_script = _letters_of(script).findall(sample)
        if of_script and 2 * len(of_script) > sum(map(str.isalpha, sample)):
            run = regex.escape(mark) + regex.escape(mark[0]) + "*+"
            for found in regex.finditer(
                rf"(?<!{regex.escape(mark[0])}){run}(?![\d/])", text
            ):  # Not in 10:30, or an address.
                flags[found.start() : found.end()] = role


@cache
def _letters_of(script: str) -> regex.Pattern[str]:
    return regex.compile(rf"[{script}](?<=\p{{L}})")


def _dictionary_breaks(codes: Ints, flags: Ints) -> Bools:
    """Where ICU's dictionaries start a word of Chinese, Japanese, Thai, Lao, Khmer or Burmese."""
    from icu4py.breakers import WordBreaker

    # ICU counts UTF-16 units, so it is shown a rare ideograph for each one beyond U+FFFF.
    shown = np.where(flags & UNSPACED, np.where(codes > 0xFFFF, 0x3400, codes), ord(" "))
    segments = WordBreaker(text_of(shown.astype(np.uint32)), "und").segments()
    breaks = np.zeros(len(codes), bool)
    breaks[np.fromiter((start for start, _ in segments), np.int64)] = True
    return breaks


def _split_clitics(tokens: Tokens, rules: _Rules) -> Tokens:
    if rules.clitic_marks:  # Then only the few words with a mark need a look.
        marks = (tokens.flags & (JOINS_WORDS | OWN_LETTER)).nonzero()[0]
        holders = tokens.spans[:, 1].searchsorted(marks, side="right")
        hosts = np.bincount(holders)[: len(tokens.gaps)].nonzero()[0]
    else:
        hosts = np.arange(len(tokens.gaps))
    spellings, ids = distinct_spans(tokens.codes, tokens.spans.take(hosts, axis=0))
    if not any(cuts := list(map(rules.cuts, spellings))):
        return tokens
    table = np.array([own + _NO_CUTS[len(own) :] for own in cuts], np.int32)
    return Tokens(tokens.codes, tokens.flags, *_cut(tokens.spans, tokens.gaps, hosts, ids, table))


@kernel
def _cut(spans: Ints, gaps: Ints, hosts: Ints, ids: Ints, cuts: Ints) -> tuple[Ints, Ints]:
    """The spans and gaps once each host is cut by its row of `cuts`, which ends at a 0."""
    size = len(gaps) + len(hosts) * cuts.shape[1]
    new_spans, new_gaps = np.empty((size, 2), np.int32), np.empty(size, np.int8)
    count = host = 0
    for token in range(len(gaps)):
        new_spans[count, 0] = spans[token, 0]
        if host < len(hosts) and hosts[host] == token:
            step = 0
            while cuts[ids[host], step]:
                cut = spans[token, 0] + cuts[ids[host], step]
                new_spans[count, 1], new_spans[count + 1, 0], new_gaps[count] = cut, cut, GLUED
                count, step = count + 1, step + 1
            host += 1
        new_spans[count, 1], new_gaps[count] = spans[token, 1], gaps[token]
        count += 1
    return new_spans[:count], new_gaps[:count]


def _as_typed(typed: str, cut: int) -> int:
    """The place in a spelling of a cut in its key; 0 if that is inside its last letter."""
    ends = (letter.end() for letter in regex.finditer(r"\X", typed))
    return next(end for end in ends if len(word_key(typed[:end])) >= cut) % len(typed)


def _leans_right(clitic: str) -> bool:
    """Whether it comes before its host, as "l'" and "wa+" do."""
    return not clitic.startswith(_HOST) and not regex.match(r"\w", clitic[-1])


@lru_cache(maxsize=8)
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


def _keep_abbreviations(text: str, tokens: Tokens, rules: _Rules) -> Tokens:
    """Joins a full stop to the initial or the listed abbreviation before it."""
    dotted, joined = np.empty(len(tokens.gaps), np.int64), np.empty(len(tokens.gaps), bool)
    count = _find_dotted(tokens.codes, tokens.flags, tokens.spans, tokens.gaps, dotted, joined)
    found, is_joined = dotted[:count], joined[:count].tolist()
    if count and rules.abbreviations:
        spans = tokens.spans.take(found, axis=0).tolist()
        is_joined = [
            initial or rules.is_abbreviation(text[start:end])
            for initial, (start, end) in zip(is_joined, spans, strict=True)
        ]
    if not any(is_joined):
        return tokens
    words = found.compress(is_joined)
    edges, kept = np.ones(tokens.spans.shape, bool), np.ones(len(tokens.gaps), bool)
    edges[:, 1][words] = edges[1:, 0][words] = kept[words] = False
    return Tokens(tokens.codes, tokens.flags, tokens.spans[edges].reshape(-1, 2), tokens.gaps[kept])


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
