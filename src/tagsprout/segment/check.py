"""The orthography check: the characters that a text uses, and what may be going wrong with them."""

import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from tagsprout.core.characters import (
    APOSTROPHES,
    COMBINING,
    DIGIT,
    ENDS_SENTENCE,
    INVISIBLE,
    LETTER,
    unicode_flags,
)
from tagsprout.core.document import Document
from tagsprout.core.errors import quoted
from tagsprout.core.settings import Orthography
from tagsprout.segment.inference import clitic_families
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
class OrthographyFinding:
    """`fix` is a line for `settings.toml`, an option, or advice. `applied` if it is in force."""

    kind: Literal["letter", "look-alike", "case", "clitic", "abbreviation", "sentence end"]
    summary: str
    examples: tuple[str, ...]
    fix: str
    applied: bool
    change: Mapping[str, Any] = field(default_factory=dict)  # The fix, as fields of `Orthography`.
    variants: tuple[tuple[str, str], ...] = ()  # Or each rarer spelling, and its usual one.


@dataclass(frozen=True)
class OrthographyCheck:
    characters: tuple[Character, ...]  # Commonest first.
    findings: tuple[OrthographyFinding, ...]  # Those still to be fixed first.


def check_orthography(documents: Sequence[Document], orthography: Orthography) -> OrthographyCheck:
    words: Counter[str] = Counter()
    for corpus in (document.corpus for document in documents):
        words.update(dict(zip(corpus.vocabulary.words, corpus.counts.tolist(), strict=True)))
    findings = [
        *_marks(documents, orthography),
        *_look_alikes(words - _variants(documents)),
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


def _marks(documents: Sequence[Document], orthography: Orthography) -> Iterator[OrthographyFinding]:
    """Tokenised files say for themselves where their words are, so only raw text is asked about."""
    raw = [document for document in documents if not document.tokenised]
    share = _SAMPLE_CHARACTERS // max(len(raw), 1)
    for use in mark_uses("\n".join(document.text[:share] for document in raw)):
        applied = use.mark in orthography.letters
        if applied or use.is_letter or use.may_be_letter:
            letters = orthography.with_letters(use.mark).letters
            option = f"--letters {quoted(letters)}"
            fix = _setting("letters", letters) + ("" if applied else f", or {option}")
            summary, examples = _describe(use, applied), _commonest(use.examples)
            change = {"letters": letters}
            yield OrthographyFinding("letter", summary, examples, fix, applied, change)


def _describe(use: MarkUses, applied: bool) -> str:
    places = (
        f"inside {use.inside.total():,} of the words, first in {use.first.total():,} "
        f"and last in {use.last.total():,}"
    )
    verdict = "It is read as a letter." if applied else "If it is a letter, say so."
    return f"{use.mark} ({_name(use.mark)}) stands {places}. {verdict}"


def _variants(documents: Sequence[Document]) -> Counter[str]:
    """The uses that a person has already marked as another word's spelling."""
    marked = ((one, at) for one in documents if one.amendments for at in one.amendments.standards)
    return Counter(document.corpus.words(at, at + 1)[0] for document, at in marked)


def _look_alikes(words: Counter[str]) -> Iterator[OrthographyFinding]:
    for (rare, usual), pairs in list(look_alike_groups(words).items())[:_EXAMPLES]:
        fix = f"In your texts, write each of these words always with {_name(rare)}, or never."
        if usual:
            fix = f"In these words, replace {rare} ({_name(rare)}) with {usual} ({_name(usual)})."
        yield OrthographyFinding(
            "look-alike",
            f"{len(pairs):,} {'word is' if len(pairs) == 1 else 'words are'} spelled in two ways "
            "that look alike, and each way counts as a different word.",
            tuple(f"{a} ×{words[a]}, {b} ×{words[b]}" for a, b in pairs[:_EXAMPLES]),
            fix,
            applied=False,
            variants=tuple(pairs),
        )


def _case(words: Counter[str], orthography: Orthography) -> Iterator[OrthographyFinding]:
    applied = orthography.case_folding == "turkic"
    dotless = Counter({word: count for word, count in words.items() if "ı" in word or "İ" in word})
    if applied or (orthography.case_folding == "default" and len(dotless) > 0.02 * len(words)):
        summary = "Dotted and dotless i are different letters, so the capital of ı is I."
        fix = _setting("case_folding", "turkic")
        change = {"case_folding": "turkic"}
        yield OrthographyFinding("case", summary, _commonest(dotless), fix, applied, change)


def _lists(words: Counter[str], orthography: Orthography) -> Iterator[OrthographyFinding]:
    if clitics := orthography.clitics:
        summary = "These clitics are split off their hosts."
        yield OrthographyFinding(
            "clitic", summary, clitics[:_EXAMPLES], _setting("clitics", clitics), True
        )
    if short := orthography.abbreviations:
        summary, fix = "These keep their full stop.", _setting("abbreviations", short)
        yield OrthographyFinding("abbreviation", summary, short[:_EXAMPLES], fix, True)
    if ends := orthography.sentence_ends:
        summary = "These marks end a sentence, as a full stop does."
        yield OrthographyFinding(
            "sentence end", summary, tuple(ends), _setting("sentence_ends", ends), True
        )
    families = clitic_families(words.items(), orthography)
    productive = (form for family in families for form in family.productive)
    if proposed := tuple(form for form in productive if not set(form) & set(orthography.letters)):
        summary = "These forms attach to many words that also occur alone. They may be clitics."
        change = {"clitics": (*orthography.clitics, *proposed)}
        fix = _setting("clitics", change["clitics"])
        yield OrthographyFinding("clitic", summary, proposed[:_EXAMPLES], fix, False, change)


def _setting(name: str, value: object) -> str:
    return f"{name} = {json.dumps(value, ensure_ascii=False)}"


def _commonest(words: Counter[str]) -> tuple[str, ...]:
    return tuple(word for word, _ in words.most_common(_EXAMPLES))


# Each line's characters are mistaken for its first.
_CONFUSED = f"""
{APOSTROPHES}ʼʻʽꞌˈ׳
-‐‑֊
:ː꞉։
!ǃ
|ǀ
aаα cсϲ eе hһ iіι jј oоο pрρ sѕ xхχ yу
AАΑ BВΒ CС EЕΕ HНΗ IІΙӀ KКΚ MМΜ OОΟ PРΡ TТΤ XХΧ
əǝә ɛεԑ ɣγ ʔɂˀ gɡ ĐƉÐ
یيى کك
\u0327\u0326 \u0323\u0329 \u0331\u0332\u0320 \u0306\u030c
"""
_INVISIBLE = "\xad\u200c\u200d\u200e\u200f\u2060\ufeff\u0640"  # The last stretches Arabic words.
_SKELETON = str.maketrans(
    {other: group[0] for group in _CONFUSED.split() for other in group[1:]}
    | dict.fromkeys(_INVISIBLE, "")
)


def look_alike_groups(words: Counter[str]) -> dict[tuple[str, str], list[tuple[str, str]]]:
    """Pairs of a rarer and a commoner spelling, by the characters in which they first differ."""
    spellings = defaultdict(list)
    for word, _ in words.most_common():
        if len(word) > 1 and any(map(str.isalpha, word)):
            spellings[_decomposed(word).translate(_SKELETON)].append(word)
    groups = defaultdict(list)
    for usual, *rarer in spellings.values():
        for rare in rarer:
            groups[_difference(_decomposed(rare), _decomposed(usual))].append((rare, usual))
    merged: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for (rare, usual), pairs in sorted(groups.items(), key=lambda group: -len(group[1])):
        key = (usual, rare) if (usual, rare) in merged or not rare else (rare, usual)
        merged.setdefault(key, []).extend(pairs)
    return merged


def _decomposed(word: str) -> str:
    return unicodedata.normalize("NFD", word)


def _difference(rare: str, usual: str) -> tuple[str, str]:
    at = next((i for i, (a, b) in enumerate(zip(rare, usual, strict=False)) if a != b), None)
    at = min(len(rare), len(usual)) if at is None else at
    one, other = rare[at : at + 1], usual[at : at + 1]
    if one and one in _INVISIBLE:
        return one, ""
    return ("", other) if other in _INVISIBLE else (one, other)
