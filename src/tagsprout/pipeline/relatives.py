"""What a word's tag looks like from the words that are like it, leaving the word itself out.

Words are alike in their endings, beginnings, paradigms, neighbours and classes. Every word counts,
answered or not, and none for its frequency, so the rare words speak mostly for one another.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy import sparse

from tagsprout.core.arrays import Bools, Floats, Ints, group_ids, normalise_rows, softmax
from tagsprout.core.corpus import Corpus
from tagsprout.core.vocabulary import WordClasses
from tagsprout.morphology import Morphology
from tagsprout.naming.learned.graph import membership

# How much of each log ratio counts. These were fitted on treebanks outside the 39.
ENDINGS = {2: 0.2, 3: 0.1, 4: 0.5}
BEGINNINGS = {2: 0.25, 3: 0.35}
STEM, AFFIX_RULE, PARADIGM, NEIGHBOUR, CLASSMATE, OPEN_CLASS = 0.5, 0.45, 0.35, 0.4, 0.2, 0.7
OWN_BELIEF, UNTAUGHT = 0.75, 0.55
SECOND_OPINION = 0.55, 1.25, 0.6, 0.45
KNOWN_WEIGHT = 3  # Beside a guessed word's 1.
SMOOTHING = 0.4
_SHORTEST_STEM, _LONGEST_ENDING, _LARGEST_PARADIGM = 3, 4, 20
_CELLS = 100_000  # Memberships x tags at a time.


@dataclass(frozen=True, eq=False)
class Relation:
    """Word `words[i]` is in group `groups[i]`. It gives it `gives[i]` and takes `takes[i]`."""

    words: Ints  # In order.
    groups: Ints
    gives: Floats
    takes: Floats

    @classmethod
    def of(cls, words: Ints, groups: Ints, weight: float) -> "Relation":
        """A word's several groups overlap, so together they count for less than their sum."""
        order = np.argsort(words, kind="stable")
        shared = order[np.bincount(groups)[groups[order]] > 1]
        words, groups = words[shared].astype(np.int32), groups[shared].astype(np.int32)
        takes = weight / np.sqrt(np.bincount(words)[words])
        return cls(words, groups, np.ones(len(words), np.float32), takes.astype(np.float32))

    @classmethod
    def by_neighbour(cls, corpus: Corpus, distance: int) -> "Relation":
        size = len(corpus.vocabulary) + 1
        pairs = corpus.word_ids.astype(np.int64) * size + corpus.neighbours(distance)
        pairs, times = np.unique(pairs, return_counts=True)
        words, groups = (each.astype(np.int32) for each in np.divmod(pairs, size))
        gives, takes = (times * corpus.counts[words] ** -power for power in (0.5, 0.8))
        return cls(words, groups, gives.astype(np.float32), (NEIGHBOUR * takes).astype(np.float32))

    def log_ratios(self, beliefs: Floats, weights: Floats) -> Floats:
        """Words x tags: how much commoner each tag is in a word's groups than in all groups."""
        ratios = np.zeros_like(beliefs)
        gives = self.gives * weights[self.words]
        if not gives.any():
            return ratios
        starts = np.append(0, np.cumsum(np.bincount(self.words, minlength=len(beliefs))))
        shape = len(beliefs), self.groups.max() + 1
        seen = sparse.csr_array((gives, self.groups, starts), shape).T @ beliefs
        totals, usual = seen.sum(axis=1), seen.sum(axis=0) / seen.sum()
        step = _CELLS // beliefs.shape[1] + 1
        for part in (slice(start, start + step) for start in range(0, len(gives), step)):
            words, groups, own = self.words[part], self.groups[part], gives[part]
            others = seen.take(groups, 0) - own[:, None] * beliefs.take(words, 0)
            found = np.maximum(others, 0) + SMOOTHING
            expected = np.outer((totals[groups] - own).clip(0), usual) + SMOOTHING
            takers = slice(words[0], words[-1] + 1)
            firsts = (starts[takers.start : takers.stop + 1] - part.start).clip(0, len(words))
            taking = sparse.csr_array((self.takes[part], np.arange(len(words)), firsts))
            ratios[takers] += taking @ np.log(found / expected)
        return ratios


@dataclass(frozen=True, eq=False)
class Relatives:
    spelling: tuple[Relation, ...]
    neighbours: tuple[Relation, ...]
    classmates: Relation
    counts: Ints

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        plain: Sequence[str],
        clusterings: Sequence[WordClasses],
        morphology: Morphology,
    ) -> "Relatives":
        """`plain` has each word's spelling without capitals or accents."""
        each, pairs = np.arange(len(plain)), morphology.pairs
        groupings = [
            *((group_ids(w[-size:] for w in plain), weight) for size, weight in ENDINGS.items()),
            *((group_ids(w[:size] for w in plain), weight) for size, weight in BEGINNINGS.items()),
            (morphology.head_of, STEM),
        ]
        sides_of_rules = np.append(2 * pairs.rule, 2 * pairs.rule + 1)
        spelling = (
            *(Relation.of(each, groups, weight) for groups, weight in groupings),
            Relation.of(np.append(pairs.first, pairs.second), sides_of_rules, AFFIX_RULE),
            Relation.of(*paradigm_cells(plain), PARADIGM),
        )
        firsts = np.cumsum([0, *(run.count for run in clusterings[:-1])])
        classes = np.ravel([run.of_word + at for run, at in zip(clusterings, firsts, strict=True)])
        classmates = Relation.of(np.tile(each, len(firsts)), classes, len(firsts) ** -0.5)
        neighbours = tuple(Relation.by_neighbour(corpus, distance) for distance in (-1, 1))
        return cls(spelling, neighbours, classmates, corpus.counts)

    def revise(self, beliefs: Floats, unaided: Floats, known: Floats) -> tuple[Floats, Floats]:
        """New beliefs, and second opinions that owe nothing to a word's own `known` tags.

        All are words x tags. `unaided` are the beliefs from before any word was known.
        """
        is_known = known.sum(axis=1) > 0
        current = np.where(is_known[:, None], known, beliefs).astype(np.float32)
        classmates = self.classmates.log_ratios(current, is_known.astype(np.float32))
        ratios = self._log_ratios(current, is_known) + CLASSMATE * classmates
        # With few known words, the relatives mostly repeat what the namer has seen in them.
        strength = float(np.interp(is_known.sum(), (0, 50), (UNTAUGHT, 1)))
        revised = normalise_rows(beliefs**OWN_BELIEF * softmax(strength * ratios))
        answered = np.log(known.sum(axis=0) + 0.5)
        of_own, of_ratios, of_class, of_answers = SECOND_OPINION
        second = softmax(
            of_own * np.log(unaided + 1e-4)
            + of_ratios * ratios
            + of_class * classmates
            + of_answers * answered
        )
        return revised.astype(np.float32), second.astype(np.float32)

    def _log_ratios(self, beliefs: Floats, known: Bools) -> Floats:
        even = np.ones(len(beliefs), np.float32)
        ratios = sum(relation.log_ratios(beliefs, even) for relation in self.neighbours)
        for relation in self.spelling:
            ratios += relation.log_ratios(beliefs, even + (KNOWN_WEIGHT - 1) * known * even)
        # A rare word belongs to an open class: one in which words of one or two uses are common.
        openness = (beliefs[self.counts <= 2].sum(axis=0) + 1) / (self.counts @ beliefs + 20)
        rarity = OPEN_CLASS / np.sqrt(self.counts.clip(1))
        return ratios + np.outer(rarity, np.log(openness)).astype(np.float32)


def paradigm_cells(plain: Sequence[str]) -> tuple[Ints, Ints]:
    """Words, and their places in paradigms: `walked` has `-ed` where its stem also takes `-ing`."""
    lengths = np.fromiter(map(len, plain), np.int64, len(plain))
    cuts = np.unique(np.unique(lengths)[:, None] - np.arange(_LONGEST_ENDING + 1))
    ids: dict[str, int] = defaultdict(count().__next__)
    words, cells = [np.zeros(0, np.int32)], [np.zeros(0, np.int64)]
    for cut in cuts[cuts >= _SHORTEST_STEM].tolist():
        forms = np.flatnonzero((cut <= lengths) & (lengths <= cut + _LONGEST_ENDING))
        stems = group_ids(plain[word][:cut] for word in forms.tolist())
        sizes = np.bincount(stems)[stems]
        kept = (sizes > 1) & (sizes <= _LARGEST_PARADIGM)
        forms, stems = forms[kept].astype(np.int32), stems[kept]
        endings = [plain[word][cut:] for word in forms.tolist()]
        initials = group_ids(ending[:1] for ending in endings)
        own = np.fromiter(map(ids.__getitem__, endings), int)
        has = membership(stems)
        one, other = (has @ has.T).nonzero()
        apart = initials[one] != initials[other]  # Otherwise their stem is a longer one.
        words.append(forms[one[apart]])
        cells.append(own[one[apart]] << 32 | own[other[apart]])
    return np.concatenate(words), np.unique(np.concatenate(cells), return_inverse=True)[1]
