"""All the uses of one word, together: the keyword-in-context display of histogram hopping.

Vilain, "Building Part-of-speech Corpora through Histogram Hopping", shows the lines in the order
of the text. Here they can also be sorted by their neighbours, or grouped by similar contexts.
"""

import fnmatch
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.corpus import Corpus

Order = Literal["similar", "before", "after", "text"]

SORT_DEPTH = 3
MAX_GROUPS = 12
MIN_GROUP_SHARE = 0.06  # Of a word's uses, for a group that is alike on both sides.
MIN_LINES_TO_GROUP = 6
CONTEXT_WORDS = 14
SCREEN = 16  # Lines.
# The forms of yeh, of kaf, of heh, of alef and of the apostrophe. The tatweel only stretches.
_LOOKALIKES = str.maketrans(
    "\u064a\u0649\u06d2\u0643\u06aa\u0629\u06c1\u06d5\u06be\u0671\u2018\u2019\u02bb\u02bc\ua78c",
    "\u06cc" * 3 + "\u06a9" * 2 + "\u0647" * 4 + "\u0627" + "'" * 5,
    "\u0640",
)


@dataclass(frozen=True)
class Group:
    """The next `size` lines, and their commonest neighbours on the sides where they are alike.

    A sentence's edge is the empty word. The lines that are left over have no neighbours listed.
    """

    size: int
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


class Concordance:
    """Words are those of `folded`, and lines are spelled as in `corpus`."""

    def __init__(self, corpus: Corpus, folded: Corpus) -> None:
        self.corpus = corpus
        self.folded = folded
        self._by_word, self._starts = folded.uses_by_word
        words = folded.vocabulary.words
        alphabetical = sorted(range(len(words)), key=lambda word: words[word].casefold())
        self._ranks = np.append(np.argsort(alphabetical), -1)  # A sentence's edge sorts first.

    def uses(self, word: int) -> Ints:
        return self._by_word[self._starts[word] : self._starts[word + 1]]

    def line(self, token: int, width: int = CONTEXT_WORDS) -> tuple[str, str, str]:
        """The words before the token, the token, and the words after, within its sentence."""
        sentence = int(self.corpus.offsets.searchsorted(token, side="right"))
        start = max(int(self.corpus.offsets[sentence - 1]), token - width)
        words = self.corpus.words(start, min(int(self.corpus.offsets[sentence]), token + width + 1))
        at = token - start
        return " ".join(words[:at]), words[at], " ".join(words[at + 1 :])

    def search(self, text: str) -> list[int]:
        """The words that hold the text, by `loose_spelling`. `*` is any letters."""
        wanted = loose_spelling(text)
        if not wanted:
            exact = self.folded.vocabulary.ids.get(text.strip())
            return [] if exact is None else [exact]
        pattern = wanted if "*" in wanted else f"*{wanted}*"
        fits = re.compile(fnmatch.translate(re.sub(r"[?[]", r"[\g<0>]", pattern))).match
        words, plain, counts = self.folded.vocabulary.words, self._plain_words, self.folded.counts
        found = [word for word, spelling in enumerate(plain) if fits(spelling)]
        return sorted(
            found,
            key=lambda w: (
                words[w] != text,
                plain[w] != wanted,
                not plain[w].startswith(wanted),
                -counts[w],
            ),
        )

    @cached_property
    def _plain_words(self) -> list[str]:
        return list(map(loose_spelling, self.folded.vocabulary.words))

    @staticmethod
    def samples(tokens: Ints, groups: Sequence[Group]) -> list[Ints]:
        """A few well-spread lines of each group, so that all the groups fit about one screen."""
        most = len(tokens) if len(tokens) <= SCREEN else max(2, SCREEN // max(1, len(groups)) - 1)
        members = np.split(tokens, np.cumsum([group.size for group in groups]))[:-1]
        spread = (np.arange(most) + 0.5) / most
        return [m if len(m) <= most + 1 else m[(spread * len(m)).astype(int)] for m in members]

    def arrange(self, word: int, order: Order, tags: Ints) -> tuple[Ints, list[Group]]:
        """The word's tokens in that order. `tags`, one for each token, say what is similar."""
        tokens = self.uses(word)
        if order == "text":
            return tokens, []
        if order == "similar" and len(tokens) >= MIN_LINES_TO_GROUP:
            return self._grouped(tokens, tags)
        steps = np.arange(1, SORT_DEPTH + 1) * (1 if order == "after" else -1)
        keys = self._ranks[self._words_at(self.neighbours(tokens, steps))]
        return tokens[np.lexsort(keys[::-1])], []

    def _grouped(self, tokens: Ints, tags: Ints) -> tuple[Ints, list[Group]]:
        sides = self.neighbours(tokens, np.array([-1, 1]))
        words = self._words_at(sides)
        left, right = np.where(sides >= 0, tags[sides].astype(np.int64) + 1, 0)
        group_of = np.full(len(tokens), MAX_GROUPS)
        groups: list[Group] = []
        while len(groups) < MAX_GROUPS:
            members, alike = _largest_group(left, right, group_of == MAX_GROUPS)
            if members.sum() < 2:
                break
            group_of[members] = len(groups)
            labels = (
                self._commonest(side[members]) if same else ()
                for side, same in zip(words, alike, strict=True)
            )
            groups.append(Group(int(members.sum()), *labels))
        if rest := int((group_of == MAX_GROUPS).sum()):
            groups.append(Group(rest))
        before, after = self._ranks[words] + 1
        key = (group_of * len(self._ranks) + before) * len(self._ranks) + after
        return tokens[np.argsort(key, kind="stable")], groups if len(groups) > 1 else []

    def neighbours(self, tokens: Ints, steps: Ints) -> Ints:
        """Steps x tokens: the token that far away, or -1 past the edge of the sentence."""
        sentences = self.corpus.sentence_of(tokens)
        others = tokens + steps[:, None]
        start, end = self.corpus.offsets[sentences], self.corpus.offsets[sentences + 1]
        return np.where((others >= start) & (others < end), others, -1)

    def _words_at(self, tokens: Ints) -> Ints:
        return np.where(tokens >= 0, self.folded.word_ids[tokens], -1)

    def _commonest(self, words: Ints) -> tuple[str, ...]:
        distinct, counts = np.unique(words, return_counts=True)
        top = distinct[np.argsort(-counts, kind="stable")[:3]].tolist()
        return tuple(self.folded.vocabulary.words[word] if word >= 0 else "" for word in top)


def loose_spelling(text: str) -> str:
    """The text without what people leave out or type variously when they search.

    That is case, spaces, accents and vowel points, invisible joiners, the script of digits, and
    the choice among letters that look alike and that keyboards have only one of.
    """
    letters = unicodedata.normalize("NFKD", text.casefold()).translate(_LOOKALIKES)
    return "".join(
        str(unicodedata.decimal(letter, letter))
        for letter in letters
        if not (unicodedata.combining(letter) or letter.isspace())
        and unicodedata.category(letter) != "Cf"
    )


def _largest_group(left: Ints, right: Ints, free: Bools) -> tuple[Bools, tuple[bool, bool]]:
    """The free lines that share both neighbours' tags if there are many, or else share one."""
    both = left * (right.max() + 1) + right
    pair, by_left, by_right = (
        free & (cue == np.bincount(cue[free], minlength=1).argmax()) for cue in (both, left, right)
    )
    if pair.sum() >= max(3, MIN_GROUP_SHARE * len(free)):
        return pair, (True, True)
    if by_left.sum() >= by_right.sum():
        return by_left, (True, False)
    return by_right, (False, True)
