"""What a text's own statistics make clear about its orthography.

Abbreviations follow Kiss and Strunk (2006): short words that hardly ever lose their full stop.
We also ask that the sentence is seen to go on, since in many languages a verb always ends it.

Clitics are short forms that a hyphen or an apostrophe joins to many words that are also found
alone.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import regex

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.characters import (
    APOSTROPHES,
    CLOSER,
    DIGIT,
    ENDS_SENTENCE,
    LETTER,
    LOWER,
    OPENER,
    PAUSE,
    QUOTE,
    UPPER,
)
from tagsprout.core.corpus import Corpus
from tagsprout.core.settings import Orthography
from tagsprout.core.vocabulary import Vocabulary
from tagsprout.segment.ends import MAX_ABBREVIATION, WORD
from tagsprout.segment.marks import SHORT_TEXT, letter_marks, most_uses
from tagsprout.segment.scanner import GLUED, LINE_BREAK, SPACED
from tagsprout.segment.sentences import Context
from tagsprout.segment.words import find_tokens

_SAMPLE_WORDS = 100_000
_DOTTED = regex.compile(rf"[\p{{L}}\p{{M}}]{{1,{MAX_ABBREVIATION}}}\.")
_LONE_LETTER = regex.compile(r"[\p{Ll}--\p{Latin}]", regex.V1)
_FAMILIES = (
    regex.compile(r"(?P<clitic>\p{L}{1,6}-)(?P<host>\w.*)"),
    regex.compile(rf"(?P<clitic>\p{{L}}{{1,6}}[{APOSTROPHES}])(?P<host>\w.*)"),
    regex.compile(rf"(?P<host>.*\w)(?P<clitic>[{APOSTROPHES}]\p{{L}}{{1,3}})"),
)
_ALONE = regex.compile(rf"\p{{L}}{{1,6}}[-{APOSTROPHES}]|[{APOSTROPHES}]\p{{L}}{{1,3}}")
_MIN_HOSTS, _MANY_HOSTS = 3, 20
_FEWEST_ENDS = 10
_ANY_MARK = re.compile(rf"[^a-zA-Z ](?<=[^\w\s]|[_{APOSTROPHES}])")
# A full stop that may follow an abbreviation, since it is none of these.
_TELLING_STOP = re.compile(
    r"\.(?!\s*$)(?<!\s.)"  # The last, or one that stands apart.
    rf"(?<![^\W\d_\u0e00-\U0010ffff]{{{MAX_ABBREVIATION + 1}}}.)"  # One after a long word.
    r"(?!(?<=[0-9].)[0-9]|(?<=[a-z].)[a-z])"  # One inside a number or an address.
    r"(?!(?<=[a-zA-Z].)[\"'”’)]+\s*$)"  # The last but for a closing mark.
)
_COMMON = 0.02  # Uses for each word of the text.


def infer_orthography(text: str, given: Orthography) -> Orthography:
    """`given`, with more in its lists. To infer again from the same text adds nothing."""
    if not text:
        return given
    text = unicodedata.normalize("NFC", text)
    orthography = _with_letters(text, given)
    # A lone sentence seldom has the marks that could show more, and is then not even scanned.
    marks = repeats = len(text)
    if len(text) < SHORT_TEXT:
        marks = len(found := _ANY_MARK.findall(text))
        repeats = most_uses(found) if marks >= _FEWEST_ENDS else marks
    if repeats < _FEWEST_ENDS and marks < _MANY_HOSTS and not _TELLING_STOP.search(text):
        return orthography
    bare = replace(orthography, clitics=(), abbreviations=(), sentence_ends="")
    context = Context.of(find_tokens(text, bare), bare)
    clitics = _clear_clitics(context) if marks >= _MANY_HOSTS else ()
    if clitics:
        context = Context.of(find_tokens(text, replace(bare, clitics=clitics)), bare)
    ends = _sentence_ends(context) if repeats >= _FEWEST_ENDS else ()
    return replace(
        orthography,
        clitics=_extended(given.clitics, clitics),
        abbreviations=_extended(given.abbreviations, _abbreviations(context)),
        sentence_ends="".join(_extended(given.sentence_ends, ends)),
    )


def _clear_clitics(context: Context) -> tuple[str, ...]:
    words = zip(context.vocabulary.words, context.counts.tolist(), strict=True)
    families = clitic_families(words, context.orthography)
    return tuple(form for family in families if family.is_clear for form in family.forms)


def learn_orthography(corpus: Corpus, given: Orthography) -> Orthography:
    """What splits raw text as this tokenised text is split, so that a tagger knows its words."""
    counts = folded_counts(zip(corpus.vocabulary.words, corpus.counts.tolist(), strict=True), given)
    clitics = split_off(counts)
    dotted = (word for word in counts if word[-1:] == "." and _DOTTED.fullmatch(word))
    abbreviations = [word for word in dotted if counts[word] > counts[word[:-1]]]
    words = corpus.words(0, _SAMPLE_WORDS)
    if apart := clitics and {word for word in set(words) if given.lower(word) in clitics}:
        words = [word for word in words if word not in apart]
    return replace(
        _with_letters(" ".join(words), given),
        clitics=_extended(given.clitics, clitics),
        abbreviations=_extended(given.abbreviations, abbreviations),
    )


def _with_letters(text: str, given: Orthography) -> Orthography:
    orthography = given.with_letters(letter_marks(text))
    if given.case_folding == "default" and _is_turkic(text):
        return replace(orthography, case_folding="turkic")
    return orthography


def _extended(given: Iterable[str], found: Iterable[str]) -> tuple[str, ...]:
    more = sorted(found)
    return tuple(dict.fromkeys([*given, *more])) if more else tuple(given)


def _is_turkic(text: str) -> bool:
    """Whether dotted and dotless i are two letters here, each with its own capital."""
    dotted_capital = "İ" in text or "I\u0307" in text
    return dotted_capital and text.count("ı") > 0.05 * text.count("i")


def _abbreviations(context: Context) -> Iterator[str]:
    tokens = context.tokens
    dotted = np.flatnonzero((tokens.gaps[:-2] == GLUED) & tokens.are(".")[1:-1])
    dotted = dotted[
        context.start_with(dotted, LETTER) & (tokens.lengths[dotted] <= MAX_ABBREVIATION)
    ]
    if not len(dotted):
        return
    forms, form_of = Vocabulary.intern(map(context.orthography.lower, context.vocabulary.words))

    def count(marked: Ints) -> Ints:
        return np.bincount(form_of[context.ids[marked]], minlength=len(forms))

    inside = dotted[tokens.gaps[dotted + 1] <= SPACED]
    signs = PAUSE | DIGIT | (LOWER if context.uses_capitals else 0)
    next_item = np.append(tokens.are("."), False)[inside + 3]  # As in "... go. 2. Then"
    going_on = count(inside[context.start_with(inside + 2, signs) & ~next_item])
    titles = count(inside[_are_titles(context, inside)])
    uses, all_uses = count(dotted), count(np.arange(len(context.ids)))
    for form in np.flatnonzero((uses > 0) & (uses >= 0.75 * all_uses)).tolist():
        word = forms.words[form]
        enough = 1 if len(word) <= 2 and context.uses_capitals else 2
        if max(going_on[form], titles[form]) >= enough and (
            going_on[form] + titles[form] >= 0.5 * uses[form]
        ):
            yield f"{word}."
        elif _LONE_LETTER.fullmatch(word) and not context.uses_capitals:
            yield f"{word}."  # An initial, in an alphabet that writes no capitals.


def _are_titles(context: Context, dotted: Ints) -> Bools:
    """Capitalised, and before a name: a word that is never written in lower case."""
    titles = context.start_with(dotted, UPPER) & context.start_with(dotted + 2, UPPER)
    titles[titles] = context.lower_case_counts(dotted[titles] + 2) == 0
    return titles & context.uses_capitals


def _sentence_ends(context: Context) -> Iterator[str]:
    """Common marks that Unicode does not list, but that end lines or come before capitals."""
    tokens, initials = context.tokens, context.initials
    known = WORD | ENDS_SENTENCE | OPENER | CLOSER | QUOTE
    marks = np.flatnonzero(initials[: max(len(tokens.gaps) - 1, 0)] & known == 0)
    closing = (tokens.gaps[marks - 1] == GLUED) & (tokens.gaps[marks] == SPACED)
    has_case = np.count_nonzero(initials & LOWER) > 2 * np.count_nonzero(initials & UPPER)
    ending = closing & context.start_with(marks + 1, UPPER) & has_case
    # Lists and headings end their lines with a pause, and so do not make it a sentence end.
    ending |= (tokens.gaps[marks] >= LINE_BREAK) & (
        ~context.start_with(marks, PAUSE) | has_case & context.start_with(marks + 1, UPPER)
    )
    ends = np.bincount(context.ids[marks[ending]], minlength=len(context.vocabulary))
    common = max(_FEWEST_ENDS, 0.3 * len(context.marks), 0.005 * len(context.ids))
    for word in np.flatnonzero(ends >= np.maximum(common, 0.7 * context.counts)).tolist():
        if not regex.search(r"[\w\-,،，、]", mark := context.vocabulary.words[word]):
            yield mark[0]


@dataclass(frozen=True)
class CliticFamily:
    """The clitics that one mark joins on one side."""

    forms: tuple[str, ...]
    productive: tuple[str, ...]  # Those with many hosts.
    is_clear: bool  # They are common, and are what this mark is mostly for.


def clitic_families(
    words: Iterable[tuple[str, int]], orthography: Orthography
) -> Iterator[CliticFamily]:
    counts = folded_counts(words, orthography)
    joined = [word for word in counts if not word.isalnum()]
    for pattern in _FAMILIES:
        hosts_of: dict[str, Counter[str]] = defaultdict(Counter)
        for found in filter(None, map(pattern.fullmatch, joined)):
            hosts_of[found["clitic"]][found["host"]] = counts[found[0]]
        forms = tuple(form for form, hosts in hosts_of.items() if _are_free(hosts, counts))
        productive = tuple(form for form in forms if len(hosts_of[form]) >= _MANY_HOSTS)
        uses = sum(hosts_of[form].total() for form in forms)
        enough = max(_COMMON * counts.total(), 0.7 * sum(map(Counter.total, hosts_of.values())))
        yield CliticFamily(forms, productive, bool(productive) and uses >= enough)


def split_off(counts: Counter[str]) -> set[str]:
    """The clitics that a tokenised text has as tokens, more often than as parts of words."""
    joined = [word for word in counts if not word.isalnum()]
    attached: Counter[str] = Counter()
    for pattern in _FAMILIES:
        for found in filter(None, map(pattern.fullmatch, joined)):
            attached[found["clitic"]] += counts[found[0]]
    alone = filter(_ALONE.fullmatch, joined)
    return {form for form in alone if counts[form] >= max(_MIN_HOSTS, 3 * attached[form])}


def folded_counts(words: Iterable[tuple[str, int]], orthography: Orthography) -> Counter[str]:
    counts: Counter[str] = Counter()
    for word, count in words:
        counts[orthography.lower(word)] += count
    return counts


def _are_free(hosts: Counter[str], counts: Counter[str]) -> bool:
    free = sum(uses for host, uses in hosts.items() if host in counts)
    return len(hosts) >= _MIN_HOSTS and free >= 0.3 * hosts.total()
