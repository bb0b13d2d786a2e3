"""Puts together the words that were broken at the end of a line of wrapped prose."""

from collections.abc import Collection

import regex

from tagsprout.core.characters import UNSPACED, unicode_flags
from tagsprout.core.settings import Orthography
from tagsprout.core.vocabulary import Vocabulary, word_key
from tagsprout.segment.scanner import LINE_BREAK
from tagsprout.segment.words import Tokens

_HYPHENS = "-\u2010\xad"
_SOFT = "\xad"
_BREAK = regex.compile(
    rf"(?P<hyphen>[{_HYPHENS}])(?<=(?<![\w{_HYPHENS}])(?P<head>\p{{L}}[\p{{L}}\p{{M}}]{{0,99}}).)"
    r"(?P<gap>\n[ \t]{0,99})(?P<tail>[\p{Ll}\p{Lo}]\S{0,99})(?!\S)"
    # An emptied line ends the sentence, so that must be where it ends.
    r"(?:(?<=\p{STerm}\p{P}?)|(?![ \t]{0,99}\n[ \t]{0,99}\S))"
)
_WIDE = r"[\p{Han}\p{Hiragana}\p{Katakana}\u3001-\u303f\u30fc\uff01-\uff60]"
_WIDE_BREAK = regex.compile(rf"\n(?<={_WIDE}\n)(?={_WIDE})")
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
_HYPHENATED = 0.01  # With this share of such words, a text spells with hyphens.


def has_broken_words(text: str) -> bool:
    may_have = "\n" in text and any(f"{hyphen}\n" in text for hyphen in _HYPHENS)
    return may_have and bool(_BREAK.search(text))


def has_broken_ideographs(tokens: Tokens) -> bool:
    """A quick test, which other scripts without spaces pass too."""
    return bool((tokens.flags[tokens.spans[tokens.gaps == LINE_BREAK, 0]] & UNSPACED).any())


def rejoin_ideographs(text: str, wrapped: Collection[int]) -> str:
    """Chinese and Japanese wrap anywhere, so there a line break stands for nothing."""
    return _WIDE_BREAK.sub(lambda found: "" if found.end() in wrapped else "\n", text)


def rejoin(
    text: str, wrapped: Collection[int], vocabulary: Vocabulary, orthography: Orthography
) -> str:
    """Each word's end moves up a line, so every other word keeps its place and its line.

    `wrapped` has the start of each line that goes on from the one before. A word keeps its hyphen
    if the text has it so elsewhere, and otherwise if the text often spells with hyphens.
    """
    words = {orthography.lower(word) for word in vocabulary.words}
    inside = sum("-" in word[1:-1] or "\u2010" in word[1:-1] for word in words)

    def joined(found: regex.Match[str]) -> str:
        if found.start("tail") not in wrapped or unicode_flags(found["tail"][0]) & UNSPACED:
            return found[0]
        hyphen, rest = found["hyphen"], _LETTERS.findall(found["tail"])[0]
        solid, parted = (
            orthography.lower(word_key(found["head"] + mark + rest)) in words
            for mark in ("", hyphen)
        )
        if hyphen != _SOFT and (parted or (not solid and inside > _HYPHENATED * len(words))):
            return f"{hyphen}{found['tail']}{found['gap']}"
        return f"{found['tail']} {found['gap']}"

    return _BREAK.sub(joined, text)
