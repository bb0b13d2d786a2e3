"""The winner-takes-all guesser: a sequence of rules that gives a word one tag.

Vilain ("Building Part-of-speech Corpora through Histogram Hopping") uses a rule sequence like
Brill's (1992). Every word starts with the commonest tag, and each step learns the rule that puts
the most example words right. Our rules see only the spelling, never a word's neighbours.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.kernels import kernel
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import Tagset
from tagsprout.taggers.guessers.cues import SPELLING_CUES, Cue, WordCues
from tagsprout.taggers.guessers.examples import Examples, shared_cues

MAX_RULES = 200
MIN_GAIN = 2
ANY = -1


@dataclass(frozen=True)
class SpellingRule:
    """Change the tag `old`, or `ANY` tag, to `new` where the word's `cue` has this `value`."""

    old: int
    new: int
    cue: Cue
    value: str
    key: int

    def describe(self, tagset: Tagset) -> str:
        old = "any tag" if self.old == ANY else tagset.names[self.old]
        return (
            f"change {old} to {tagset.names[self.new]} if the word {self.cue.describe(self.value)}"
        )


@dataclass(frozen=True, eq=False)
class RuleGuesser:
    tagset: Tagset
    orthography: Orthography
    start: int
    rules: tuple[SpellingRule, ...]

    def tags(self, words: Sequence[str]) -> Ints:
        """The id of each word's tag."""
        tags = np.full(len(words), self.start, np.int16)
        for _ in self._apply(words, tags):
            pass
        return tags

    def guess(self, word: str) -> str:
        return self.tagset.names[self.tags([word])[0]]

    def explain(self, word: str) -> list[str]:
        """The rules that changed the word's tag, in plain words and in order."""
        used = self._apply([word], np.full(1, self.start, np.int16))
        return [rule.describe(self.tagset) for rule in used]

    def _apply(self, words: Sequence[str], tags: Ints) -> Iterator[SpellingRule]:
        """Changes `tags` in place, and yields each rule that changed any."""
        cues = WordCues(words, self.orthography)
        keys = {cue: cues.keys(cue) for cue in {rule.cue for rule in self.rules}}
        for rule in self.rules:
            open_to_change = tags != rule.new if rule.old == ANY else tags == rule.old
            changed = open_to_change & (keys[rule.cue] == rule.key)
            if changed.any():
                tags[changed] = rule.new
                yield rule


def train_rule_guesser(examples: Examples, seed: int = 0) -> RuleGuesser:
    """Learns the main tag of each of the `examples`. The same `seed` gives the same guesser.

    With no examples, every word gets the first tag.
    """
    sample = examples.rarest(seed)
    cues = WordCues(sample.words, sample.orthography)
    keys, held = shared_cues(cues)
    words, columns, starts = _words_by_cue(held)
    gold = sample.counts.argmax(axis=1)
    start = int(np.bincount(gold, minlength=1).argmax())
    tags = np.full(len(gold), start)
    counts = np.zeros((len(sample.tagset) + 1, len(sample.tagset)), np.int64)
    rules: list[SpellingRule] = []
    while len(rules) < MAX_RULES:
        cue, old, new = _best_rule(words, starts, tags, gold, counts)
        if cue < 0:
            break
        having = words[starts[cue] : starts[cue + 1]]
        tags[having if old == ANY else having[tags[having] == old]] = new
        word, column = having[0], columns[starts[cue]]
        asked, key = SPELLING_CUES[column], int(keys[held[word, column]])
        rules.append(SpellingRule(old, new, asked, cues.value(asked, word), key))
    return RuleGuesser(sample.tagset, sample.orthography, start, tuple(rules))


def _words_by_cue(cues: Ints) -> tuple[Ints, Ints, Ints]:
    """The words and columns that hold each cue, and where each cue starts. Commonest first."""
    words, columns = np.nonzero(cues >= 0)
    held = cues[words, columns]
    sizes = np.bincount(held)
    order = np.lexsort((held, columns, -sizes[held]))
    starts = np.concatenate([[0], np.cumsum(np.sort(sizes)[::-1])])
    return words[order], columns[order], starts


@kernel
def _best_rule(words: Ints, starts: Ints, tags: Ints, gold: Ints, counts: Ints) -> tuple[int, ...]:
    """The cue, old tag and new tag of the rule that gains most. The cue is -1 if none gains.

    `counts` tallies a cue's words by present tag (or `ANY`) and gold tag, and is left at zero.
    """
    best, best_cue, best_old, best_new = MIN_GAIN - 1, -1, 0, 0
    for cue in range(len(starts) - 1):
        having = words[starts[cue] : starts[cue + 1]]
        if len(having) <= best:
            break
        right = 0
        for word in having:
            counts[tags[word], gold[word]] += 1
            counts[ANY, gold[word]] += 1
            right += tags[word] == gold[word]
        for word in having:
            old, new = tags[word], gold[word]
            if counts[ANY, new] - right > best:
                best, best_cue, best_old, best_new = counts[ANY, new] - right, cue, ANY, new
            if counts[old, new] - counts[old, old] > best:
                best, best_cue, best_old, best_new = (
                    counts[old, new] - counts[old, old],
                    cue,
                    old,
                    new,
                )
        for word in having:
            counts[tags[word], gold[word]] = counts[ANY, gold[word]] = 0
    return best_cue, best_old, best_new
