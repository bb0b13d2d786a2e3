"""Which marks a text uses as letters: a glottal stop, a length mark, a click.

Punctuation stands at the edges of words, pairs up if it is a quotation mark, and attaches to words
that also occur without it. A letter does the opposite.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import regex

from tagsprout.core.characters import APOSTROPHES

_OTHER_MARKS = ":!?|=+^~·°@#$%&*0123456789"
_STARTS_WORDS = "!?|=+^~:"  # Others start numbers, names of users and so on.
_MARK = f"[{regex.escape(APOSTROPHES + _OTHER_MARKS)}]"
_LETTER = r"[[\p{L}\p{M}]--[\p{lb=SA}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]]"
_WORD = regex.compile(
    rf"{_MARK}{{0,3}}{_LETTER}+(?:{_MARK}{{1,3}}{_LETTER}+)*{_MARK}{{0,3}}", regex.V1
)
_MARKS = regex.compile(rf"{_MARK}+")
_TICK = f"[{APOSTROPHES}]"
_QUOTED = regex.compile(rf"{_TICK}(?:(?<!(?:\w|{_TICK}).)(?=\w)|(?<=[\w.,!?].)(?!\w|{_TICK}))")
_LONGEST_QUOTATION = 300
_MIN_USES = 3
SHORT_TEXT = 1000  # Characters, among which a mark is seldom used that often.
# A digit counts only inside a word, so one that ends a number is passed over.
_ANY_MARK = re.compile(rf"[{re.escape(APOSTROPHES + _OTHER_MARKS)}](?!(?<=[0-9])[0-9]*[ .,)])")
_RARE, _COMMON = 0.002, 0.01  # Uses for each word of the text.


@dataclass
class MarkUses:
    """The words in which one mark stands inside, first or last, with their counts."""

    mark: str
    words: int  # In the whole text.
    inside: Counter[str] = field(default_factory=Counter)
    first: Counter[str] = field(default_factory=Counter)
    last: Counter[str] = field(default_factory=Counter)
    unpaired: int = 0  # Uses at an edge that no quotation mark answers.
    loyal: int = 0  # Uses at an edge of a word that recurs, and never without the mark.

    @property
    def examples(self) -> Counter[str]:
        return self.inside | self.first | (self.last if self.inside else Counter())

    @property
    def is_letter(self) -> bool:
        """Whether the statistics are clear."""
        inside, edges = self.inside.total(), self.first.total() + self.last.total()
        if self.mark in APOSTROPHES:
            only_last = self.last.total() > 10 * (inside + self.first.total())  # Like a comma.
            alone = self.unpaired >= max(0.6 * edges, self._uses(_RARE)) and not only_last
            return alone or self.loyal >= max(0.6 * edges, self._uses(_COMMON)) or self._is_sound
        first = self.first.total() if self.mark in _STARTS_WORDS else 0
        if self.mark.isdigit():
            return inside >= self._uses(_COMMON / 2)
        enough = self._uses(_COMMON) if self._clicks < _MIN_USES else 0
        return inside + first >= max(enough, 0.15 * self.last.total())

    @property
    def may_be_letter(self) -> bool:
        """Whether there is enough to ask the user about."""
        if self.mark in APOSTROPHES:  # Inside a word it is kept in any case.
            return self.first.total() + self.last.total() > _RARE * self.words
        first = self.first.total() if self.mark in _STARTS_WORDS else 0
        return self.inside.total() + first > _RARE * self.words or self._clicks > 0

    @property
    def _clicks(self) -> int:
        """Punctuation never puts `!` before a word in small letters, so a few such uses tell."""
        small = (n for word, n in self.first.items() if word.islower() and not word.endswith("!"))
        return sum(small) if self.mark == "!" else 0

    @property
    def _is_sound(self) -> bool:
        """A sound stands between many different parts; an elision has a few on one side."""
        if self.inside.total() < self._uses(2 * _COMMON):
            return False
        parts = [word.lower().split(self.mark) for word in self.inside]
        sides = Counter(part[0] for part in parts), Counter(part[-1] for part in parts)
        commonest = max(sum(count for _, count in side.most_common(3)) for side in sides)
        return commonest < 0.5 * len(parts) and min(map(len, sides)) > 0.15 * len(parts)

    def _uses(self, rate: float) -> float:
        return max(_MIN_USES, rate * self.words)


def most_uses(marks: list[str]) -> int:
    """Those of the commonest of a few marks."""
    return max(map(marks.count, set(marks))) if marks else 0


def letter_marks(text: str) -> str:
    """The marks that are clearly letters."""
    if len(text) <= SHORT_TEXT and most_uses(_ANY_MARK.findall(text)) < _MIN_USES:
        return ""
    return "".join(use.mark for use in mark_uses(text) if use.is_letter)


def mark_uses(text: str) -> list[MarkUses]:
    """For each mark that touches a letter somewhere."""
    words: Counter[str] = Counter()
    for string, count in Counter(text.split()).items():
        if string.isalpha():
            words[string] += count
        elif "://" not in string:
            for word in _WORD.findall(string):
                words[word] += count
    total = words.total()
    uses = {mark: MarkUses(mark, total) for mark in APOSTROPHES + _OTHER_MARKS if mark in text}
    for word, count in words.items():
        if not word.isalpha():
            _count_word(word, count, uses)
    cores: Counter[str] = Counter()
    for word, count in words.items():
        cores[_core(word)] += count
    for use in uses.values():
        use.loyal = _loyal(use.first, use.last, cores) + _loyal(use.last, use.first, cores)
    for mark in _unpaired(text):
        uses[mark].unpaired += 1
    return [use for use in uses.values() if use.inside or use.first or use.last]


def _count_word(word: str, count: int, uses: dict[str, MarkUses]) -> None:
    for run in _MARKS.finditer(word):
        start, end = run.span()
        if start > 0 and end < len(word):
            # A capital after the mark is the next sentence, with its space left out.
            if not (word[end].isupper() and word[start - 1].islower()):
                for mark in set(run[0]):
                    uses[mark].inside[word] += count
            continue
        use = uses[word[start] if start else word[end - 1]]
        (use.last if start else use.first)[word] += count


def _core(word: str) -> str:
    return word.strip(APOSTROPHES + _OTHER_MARKS).lower()


def _loyal(side: Counter[str], other_side: Counter[str], cores: Counter[str]) -> int:
    """The uses on one side of words that recur, always with the mark, and not in quotes."""
    marked: Counter[str] = Counter()
    for word in side.keys() - other_side.keys():
        marked[_core(word)] += side[word]
    return sum(count for core, count in marked.items() if 1 < count == cores[core])


def _unpaired(text: str) -> Iterator[str]:
    """The apostrophes at the edges of words that do not open or close a short quotation."""
    opened = None
    for found in _QUOTED.finditer(text):
        opens = text[found.end() : found.end() + 1].isalnum()
        if opened and not opens and found.start() - opened.start() <= _LONGEST_QUOTATION:
            opened = None
            continue
        if opened:
            yield opened[0]
        if not opens and text[found.start() - 1] not in ".,!?":
            yield found[0]
        opened = found if opens else None
    if opened:
        yield opened[0]
