"""The orthography check: the characters that a text uses, and what may be going wrong with them."""

import json
import shlex
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from tagsprout.core.characters import (
    COMBINING,
    DIGIT,
    ENDS_SENTENCE,
    INVISIBLE,
    LETTER,
    unicode_flags,
)
from tagsprout.core.document import Document
from tagsprout.core.settings import Orthography
from tagsprout.segment.clitics import clitic_families
from tagsprout.segment.look_alikes import look_alike_groups
from tagsprout.segment.marks import MarkUses, mark_uses

_SAMPLE_CHARACTERS = 1_000_000
_EXAMPLES = 8


@dataclass(frozen=True)
class Character:
    character: str
    name: str  # Its code point and Unicode name.
    count: int
    role: str


@dataclass(frozen=True)
class Finding:
    """`fix` is a line for `settings.toml`, an option, or advice. `applied` if it is in force."""

    kind: Literal["letter", "look-alike", "case", "clitic", "abbreviation", "sentence end"]
    summary: str
    examples: tuple[str, ...]
    fix: str
    applied: bool


@dataclass(frozen=True)
class OrthographyCheck:
    characters: tuple[Character, ...]  # Commonest first.
    findings: tuple[Finding, ...]  # Those still to be fixed first.


def check_orthography(documents: Sequence[Document], orthography: Orthography) -> OrthographyCheck:
    words: Counter[str] = Counter()
    for corpus in (document.corpus for document in documents):
        words.update(dict(zip(corpus.vocabulary.words, corpus.counts.tolist(), strict=True)))
    findings = [
        *_marks(documents, orthography),
        *_look_alikes(words),
        *_case(words, orthography),
        *_lists(words, orthography),
    ]
    findings.sort(key=lambda finding: finding.applied)
    return OrthographyCheck(_characters(words, orthography), tuple(findings))


def _characters(words: Counter[str], orthography: Orthography) -> tuple[Character, ...]:
    by_count = defaultdict(list)
    for word, count in words.items():
        by_count[count].append(word)
    counts: Counter[str] = Counter()
    for count, alike in by_count.items():
        counts.update({character: n * count for character, n in Counter("".join(alike)).items()})
    return tuple(
        Character(character, _name(character), count, _role(character, orthography))
        for character, count in counts.most_common()
    )


def _name(character: str) -> str:
    return f"U+{ord(character):04X} {unicodedata.name(character, 'unnamed').lower()}"


def _role(character: str, orthography: Orthography) -> str:
    flags = unicode_flags(character)
    if flags & LETTER or character in orthography.letters:
        return "letter"
    if flags & ENDS_SENTENCE or character in orthography.sentence_ends:
        return "sentence end"
    roles = {COMBINING: "diacritic", DIGIT: "digit", INVISIBLE: "invisible"}
    return next((role for flag, role in roles.items() if flags & flag), "punctuation or symbol")


def _marks(documents: Sequence[Document], orthography: Orthography) -> Iterator[Finding]:
    """Tokenised files say for themselves where their words are, so only raw text is asked about."""
    raw = [d for d in documents if d.format not in ("conllu", "tokens", "slash", "vertical")]
    share = _SAMPLE_CHARACTERS // max(len(raw), 1)
    for use in mark_uses("\n".join(document.text[:share] for document in raw)):
        applied = use.mark in orthography.letters
        if applied or use.is_letter or use.may_be_letter:
            letters = orthography.with_letters(use.mark).letters
            option = f"--letters {_for_a_shell(letters)}"
            fix = _setting("letters", letters) + ("" if applied else f", or {option}")
            yield Finding("letter", _describe(use, applied), _commonest(use.examples), fix, applied)


def _describe(use: MarkUses, applied: bool) -> str:
    places = (
        f"inside {use.inside.total():,} of the words, first in {use.first.total():,} "
        f"and last in {use.last.total():,}"
    )
    verdict = "It is read as a letter." if applied else "If it is a letter, say so."
    return f"{use.mark} ({_name(use.mark)}) stands {places}. {verdict}"


def _for_a_shell(marks: str) -> str:
    """Double quotes suit Windows too, but a Unix shell expands some marks inside them."""
    return shlex.quote(marks) if set(marks) & set('!$`"\\') else f'"{marks}"'


def _look_alikes(words: Counter[str]) -> Iterator[Finding]:
    for (rare, usual), pairs in list(look_alike_groups(words).items())[:_EXAMPLES]:
        fix = f"In your texts, write each of these words always with {_name(rare)}, or never."
        if usual:
            fix = f"In these words, replace {rare} ({_name(rare)}) with {usual} ({_name(usual)})."
        yield Finding(
            "look-alike",
            f"{len(pairs):,} {'word is' if len(pairs) == 1 else 'words are'} spelled in two ways "
            "that look alike, and each way counts as a different word.",
            tuple(f"{a} ×{words[a]}, {b} ×{words[b]}" for a, b in pairs[:_EXAMPLES]),
            fix,
            applied=False,
        )


def _case(words: Counter[str], orthography: Orthography) -> Iterator[Finding]:
    applied = orthography.case_folding == "turkic"
    dotless = Counter({word: count for word, count in words.items() if "ı" in word or "İ" in word})
    if applied or (orthography.case_folding == "default" and len(dotless) > 0.02 * len(words)):
        summary = "Dotted and dotless i are different letters, so the capital of ı is I."
        fix = _setting("case_folding", "turkic")
        yield Finding("case", summary, _commonest(dotless), fix, applied)


def _lists(words: Counter[str], orthography: Orthography) -> Iterator[Finding]:
    if clitics := orthography.clitics:
        summary = "These clitics are split off their hosts."
        yield Finding("clitic", summary, clitics[:_EXAMPLES], _setting("clitics", clitics), True)
    if short := orthography.abbreviations:
        summary, fix = "These keep their full stop.", _setting("abbreviations", short)
        yield Finding("abbreviation", summary, short[:_EXAMPLES], fix, True)
    if ends := orthography.sentence_ends:
        summary = "These marks end a sentence, as a full stop does."
        yield Finding("sentence end", summary, tuple(ends), _setting("sentence_ends", ends), True)
    families = clitic_families(words.items(), orthography)
    productive = (form for family in families for form in family.productive)
    if proposed := tuple(form for form in productive if not set(form) & set(orthography.letters)):
        summary = "These forms attach to many words that also occur alone. They may be clitics."
        fix = _setting("clitics", (*orthography.clitics, *proposed))
        yield Finding("clitic", summary, proposed[:_EXAMPLES], fix, False)


def _setting(name: str, value: object) -> str:
    return f"{name} = {json.dumps(value, ensure_ascii=False)}"


def _commonest(words: Counter[str]) -> tuple[str, ...]:
    return tuple(word for word, _ in words.most_common(_EXAMPLES))
