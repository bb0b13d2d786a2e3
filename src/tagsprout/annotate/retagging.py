"""Renaming, merging and splitting tags. Old answers are never rewritten, only read anew."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from tagsprout.annotate.events import Event, undos_in_force
from tagsprout.core.arrays import Floats
from tagsprout.core.errors import TagsproutError
from tagsprout.core.lexicon import Entry
from tagsprout.core.tagset import MAX_TAGS, Tag, Tagset
from tagsprout.core.vocabulary import word_key


@dataclass(frozen=True)
class TagHistory:
    """Today's tagset, and the tags that took the place of each earlier one."""

    tagset: Tagset
    successors: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def of(cls, tagset: Tagset, events: Iterable[Event]) -> "TagHistory":
        log = list(events)
        undone = undos_in_force(log)
        changes = (e.entries for e in log if e.kind == "retag" and e.id not in undone)
        return cls(tagset, {old: new.tags for change in changes for old, new in change.items()})

    @property
    def former_names(self) -> list[str]:
        return [name for name in self.successors if name not in self.tagset and self.today(name)]

    @property
    def accepted(self) -> Tagset:
        """The names that a file may use: today's, and the former ones that still mean something."""
        return Tagset((*self.tagset.tags, *map(Tag, self.former_names)))

    def today(self, name: str, passed: frozenset[str] = frozenset()) -> tuple[str, ...]:
        """What a name means now: one tag, several after a split, or none."""
        if name in self.tagset:
            return (name,)
        heirs = (heir for heir in self.successors.get(name, ()) if heir not in passed)
        return tuple(dict.fromkeys(t for heir in heirs for t in self.today(heir, passed | {name})))

    def entry(self, entry: Entry) -> Entry | None:
        """The entry in today's tags, or `None` if one of its tags has no successor."""
        meanings = [self.today(tag) for tag in entry.tags]
        if not all(meanings):
            return None
        if entry.weights is None and len(meanings[0]) == 1:
            return Entry(tuple(dict.fromkeys(tag for tags in meanings for tag in tags)))
        # No part of a split main tag is more main than another, which takes weights to say.
        weights: dict[str, float] = {}
        for tags, weight in zip(meanings, entry_weights(entry), strict=True):
            for tag in tags:
                weights[tag] = weights.get(tag, 0) + weight / len(tags)
        return weighted_entry(weights)

    def table(self, names: Sequence[str]) -> Floats:
        """Each name as a distribution over today's tags. One with no successor is all zeros."""
        table = np.zeros((len(names), len(self.tagset)), np.float32)
        for row, name in enumerate(names):
            if tags := self.today(name):
                table[row, [self.tagset.ids[tag] for tag in tags]] = 1 / len(tags)
        return table

    def replaced(self, old: Sequence[str], new: Sequence[Tag]) -> Tagset:
        """The tagset with the `new` tags where the first of the `old` stood."""
        for tag in new:
            if tag.name not in self.tagset:
                self._check_name(tag.name, old)
        tags = [tag for tag in self.tagset.tags if tag.name not in old]
        at = min((self.tagset.ids[name] for name in old), default=len(tags))
        tags[at:at] = new
        names = [tag.name for tag in tags]
        # Tags are typed in any case, so a new name must differ from the others by more than that.
        spellings = [word_key(name).casefold() for name in names]
        fresh = {word_key(t.name).casefold() for t in new if t.name not in self.tagset}
        alike = [
            n
            for n, s in zip(names, spellings, strict=True)
            if s in fresh and spellings.count(s) > 1
        ]
        if twice := next((name for name in names if names.count(name) > 1 or name in alike), None):
            raise TagsproutError(
                f"There would be two tags named {twice}.", "Choose another name, or merge the two."
            )
        if len(tags) > MAX_TAGS:
            raise TagsproutError(f"The limit is {MAX_TAGS:,} tags.", "Merge some first.")
        return Tagset(tuple(tags))

    def _check_name(self, name: str, old: Sequence[str]) -> None:
        if name == "_" or name.split() != [name] or any(mark in name for mark in ",;|/"):
            raise TagsproutError(
                f"{name!r} cannot name a tag.", "Use a name with no spaces and none of , ; | /."
            )
        meaning = self.today(name)
        if not set(meaning) <= set(old):
            raise TagsproutError(
                f"Earlier answers use {name} for what is now {' or '.join(meaning)}.",
                "Choose another name.",
            )


MINOR_WEIGHT = 0.2


def entry_weights(entry: Entry) -> tuple[float, ...]:
    """An entry's weights, which sum to one, for where entries must be divided or combined."""
    weights = entry.weights_or(MINOR_WEIGHT)
    return tuple(weight / sum(weights) for weight in weights)


def weighted_entry(weights: Mapping[str, float]) -> Entry:
    tags = tuple(sorted(weights, key=lambda tag: -weights[tag]))
    return Entry(tags, tuple(weights[tag] for tag in tags) if len(tags) > 1 else None)
