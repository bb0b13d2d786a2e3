"""Groups of one word's uses that are worth a question.

A group is the uses that have one tag now and share a context. It is given one tag, so it gains
where most of it is wrong together, and what the answer teaches reaches the word's other uses too.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from tagsprout.core.arrays import Floats, Ints, sum_by

# For each kind of group, how far its members are right or wrong together. A single use is wholly.
COHESION = {
    "use": 0.999,
    "word before": 0.4,
    "word after": 0.4,
    "tags around": 0.35,
    "tag before": 0.2,
    "tag after": 0.2,
}
TAUGHT = 0.2  # The weight of what an answer teaches about the word's other uses.
LOCKED = 0.1  # The cost of an error that the group's answer leaves in place, and nobody asks again.
DIVISION, USUAL_SPREAD = 1.4, 0.7
MOST_USES = 40  # That a person can look through for one question.


class UseGroup(NamedTuple):
    tokens: Ints
    kind: str
    gain: float


def best_groups(
    tokens: Ints,
    words: Ints,
    tags: Ints,
    doubts: Floats,
    contexts: Mapping[str, Ints],
    asked: Ints,
    slips: float = 0,
) -> Iterator[UseGroup]:
    """The best group of each word among those `tokens`, by falling gain.

    `words`, `tags`, `doubts` and each of the `contexts` have an item for each of the tokens.
    `asked` has, for each word, the number of answers about its uses so far, and `slips` is the
    share of answers that are wrong.
    """
    if not len(tokens):
        return
    open_doubt = np.bincount(words, doubts, len(asked))
    reach = (TAUGHT * np.sqrt(open_doubt / (1 + asked)))[words]
    readings = words.astype(np.int64) * (tags.max() + 1) + tags
    kinds, groups, gains = list(COHESION), [], []
    for kind in kinds:
        context = contexts.get(kind, np.arange(len(tokens)))
        keys = readings * (context.max() + 1) + context
        _, first, group, sizes = np.unique(keys, True, True, True)
        doubt = (np.bincount(group, doubts) / sizes).clip(1e-4, 1 - 1e-4)
        fixed = sizes * _expected_fix(doubt, COHESION[kind] + (1 - COHESION[kind]) / sizes)
        taught = reach[first] * 4 * doubt * (1 - doubt) * sizes**0.25
        gain = fixed + taught - LOCKED * (sizes * doubt - fixed) - slips * sizes / 2
        groups.append(group)
        gains.append(np.where(sizes <= MOST_USES, gain, -np.inf)[group])
    best_kind, best = np.argmax(gains, axis=0), np.max(gains, axis=0)
    order = np.argsort(-best, kind="stable")
    for at in order[np.sort(np.unique(words[order], return_index=True)[1])].tolist():
        group = groups[best_kind[at]]
        members = tokens[group == group[at]]
        yield UseGroup(
            members, kinds[best_kind[at]] if len(members) > 1 else "use", float(best[at])
        )


def divided_uses(words: Ints, shares: Floats) -> Floats:
    """Tokens x candidates: the log odds that a word has each tag beside its first, from how far
    its uses divide into those that suit the one and those that suit the other."""
    size = words.max(initial=0) + 1
    odds, counts = np.log((shares + 1e-9) / shares[:, :1]), np.bincount(words, None, size)[:, None]
    means = sum_by(words, odds, size) / counts.clip(1)
    spreads = np.sqrt(sum_by(words, (odds - means[words]) ** 2, size) / counts.clip(1))
    return (DIVISION * (spreads - USUAL_SPREAD) * counts / (counts + 5))[words]


def _expected_fix(doubt: Floats, cohesion: Floats) -> Floats:
    """The share of a group that its commonest tag puts right, if its wrong share is a beta's."""
    size = 1 / cohesion.clip(max=0.999) - 1
    wrong, right = doubt * size, (1 - doubt) * size
    return 2 * doubt * betainc(right, wrong + 1, 0.5) - betainc(right, wrong, 0.5)
