"""The answers that stand, once a log's revisions and undos are played through."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagsprout.annotate.anchors import NOWHERE, Anchors
from tagsprout.annotate.events import Event, Mark, undos_in_force
from tagsprout.annotate.retagging import TagHistory, entry_weights, weighted_entry
from tagsprout.core.arrays import Bools, Ints, normalise_rows
from tagsprout.core.labels import Labels
from tagsprout.core.lexicon import Entry, Lexicon
from tagsprout.core.tagset import Tagset

LOST_TOKEN = "Its text was changed or removed, or is split into other words."


@dataclass(eq=False)
class Placed:
    """An event's marks on today's tokens. Mark `i` has the tag `names[tags[i]]`."""

    event: Event
    tokens: Ints
    names: list[str]
    tags: Ints
    standing: Bools

    @cached_property
    def by_word(self) -> dict[str, list[int]]:
        """The marks that give way to a later answer about their word: those read from a file."""
        found: dict[str, list[int]] = {}
        for at, mark in enumerate(self.event.marks if "file" in self.event.details else ()):
            opens = mark.spelling.isupper() or not any(map(str.isalnum, mark.before))
            for word in {mark.spelling, mark.spelling.lower() if opens else mark.spelling}:
                found.setdefault(word, []).append(at)
        return found


@dataclass(frozen=True)
class Misfit:
    """An answer that is kept, but that fits no token or tag of the project as it is now."""

    event: Event
    word: str
    tags: tuple[str, ...]
    reason: str
    mark: Mark | None = None


class Answers:
    """A word or a token has several standing answers only if annotators gave them apart."""

    def __init__(self, anchors: Anchors, tagset: Tagset, events: Iterable[Event] = ()) -> None:
        self.anchors = anchors
        self.tagset = tagset
        self.events: list[Event] = []
        self.by_id: dict[str, Event] = {}
        self._placements: dict[str, Placed] = {}
        self._replay()
        self.extend(events)

    def extend(self, events: Iterable[Event]) -> None:
        new = list(events)
        self.events += new
        self.by_id.update((event.id, event) for event in new)
        if any(event.kind in ("undo", "redo") for event in new):
            self._replay()
        else:
            for event in new:
                self._play(event)

    def _replay(self) -> None:
        self.counted: dict[str, Event] = {}  # Every event that was not undone, in order.
        self.by_word: dict[str, list[Event]] = {}
        self.set_aside: dict[str, Event] = {}
        self.placed: dict[str, Placed] = {}
        self.retags: list[Event] = []
        self.notes: dict[str, Event] = {}
        self.mends: list[Event] = []
        self._undone: dict[str, set[str]] = {}  # What each undone event had replaced.
        self.taken_back = undos_in_force(self.events)
        for event in self.events:
            if event.id in self.taken_back:
                self._undone[event.id] = self._replaced_by(event)
            elif event.kind not in ("undo", "redo"):
                self._play(event)

    def _replaced_by(self, event: Event) -> set[str]:
        """Undoing the second of three answers must not set the first beside the third."""
        return set(event.replaces).union(*(self._undone.get(old, ()) for old in event.replaces))

    def _play(self, event: Event) -> None:
        self.counted[event.id] = event
        replaced = self._replaced_by(event)
        if event.kind == "retag":
            self.retags.append(event)
        elif event.kind == "mend":
            self.mends.append(event)
        elif event.kind == "note":
            for old_note in replaced:
                self.notes.pop(old_note, None)
            self.notes[event.id] = event
        else:
            self._play_tags(event, replaced)

    def _play_tags(self, event: Event, replaced: set[str]) -> None:
        if event.kind in ("skip", "unsure"):
            for word in event.entries:
                self.set_aside.pop(word, None)  # Setting it aside again sends it to the back.
                self.set_aside[word] = event
        elif event.kind == "answer":
            for word in event.entries:
                self.set_aside.pop(word, None)
                earlier = self.by_word.get(word, [])
                self.by_word[word] = [*(e for e in earlier if e.id not in replaced), event]
        if event.marks:
            self.placed[event.id] = self.place(event)
            self.placed[event.id].standing[:] = True
        for old in filter(None, map(self.placed.get, replaced)):
            for word, entry in event.entries.items():
                for at in old.by_word.get(word, ()):
                    old.standing[at] &= old.event.marks[at].tag in entry.tags
            if not old.event.entries.keys().isdisjoint(event.entries):
                old.standing[:] = False  # A word's lines go with the answer that they were part of.
            elif event.marks:
                new = self.placed[event.id].tokens
                old.standing &= ~np.isin(old.tokens, new[new != NOWHERE])

    def place(self, event: Event) -> Placed:
        """Where the marks of any event of the log fall."""
        if event.id not in self._placements:
            ids: dict[str, int] = {}
            tags = np.array([ids.setdefault(mark.tag, len(ids)) for mark in event.marks])
            tokens = self.anchors.place(event.marks, loosely=event.kind in ("note", "mend"))
            standing = np.ones(len(tokens), bool)
            self._placements[event.id] = Placed(event, tokens, list(ids), tags, standing)
        return self._placements[event.id]

    def subject(self, event: Event) -> Event:
        """The event itself or, for an undo or a redo, the one that it is about."""
        while event.kind in ("undo", "redo") and event.replaces[0] in self.by_id:
            event = self.by_id[event.replaces[0]]
        return event

    def standing(self, event: Event) -> list[bool]:
        """For each of an event's words, or else its tokens, whether nothing has replaced it."""
        if event.id not in self.counted or event.kind in ("retag", "mend"):
            return [event.id in self.counted]
        if event.kind == "note":
            return [event.id in self.notes]
        if not event.entries:
            return list(self.placed[event.id].standing.tolist())
        if event.kind == "answer":
            return [any(e.id == event.id for e in self.by_word[word]) for word in event.entries]
        return [
            word in self.set_aside and self.set_aside[word].id == event.id for word in event.entries
        ]

    def overridden_by(
        self, words: Iterable[str], tokens: Ints, kind: str = "answer"
    ) -> tuple[str, ...]:
        """The standing answers that a new one about these words and tokens would replace."""
        words = list(words)
        ids = [event.id for word in words for event in self.by_word.get(word, ())]
        ids += [p.event.id for p in self.placed.values() if any(w in p.by_word for w in words)]
        if len(tokens):
            wanted = np.zeros(len(self.anchors.corpus) + 1, bool)  # The last is for `NOWHERE`.
            wanted[tokens] = True
            ids += [p.event.id for p in self.marks(kind) if wanted[p.tokens[p.standing]].any()]
        return tuple(dict.fromkeys(ids))

    @property
    def history(self) -> TagHistory:
        return TagHistory.of(self.tagset, self.retags)

    def marks(self, kind: str) -> list[Placed]:
        return [placed for placed in self.placed.values() if placed.event.kind == kind]

    def marked(self, event: Event) -> list[tuple[int, str]]:
        """The tokens that the event's marks fit, each with its tag as it was given."""
        tokens = self.place(event).tokens.tolist() if event.marks else []
        return [(t, mark.tag) for t, mark in zip(tokens, event.marks, strict=True) if t != NOWHERE]

    def lexicon(self) -> Lexicon:
        """The word answers. Where annotators disagree, each has an equal share of the weight."""
        history = self.history
        entries = {}
        for word, events in self.by_word.items():
            given = [entry for e in events if (entry := history.entry(e.entries[word]))]
            if given:
                entries[word] = _pool(given)
        return Lexicon(entries)

    def labels(self, kind: str = "answer") -> Labels:
        """The token answers, or with `"check"` the blind sample. Disagreement is a distribution."""
        ids: dict[str, int] = {}
        token_parts, tag_parts = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        history = self.history
        for placed in self.marks(kind):
            named = [ids.setdefault(n, len(ids)) if history.today(n) else -1 for n in placed.names]
            tags = np.array(named)[placed.tags]
            fits = placed.standing & (placed.tokens != NOWHERE) & (tags >= 0)
            token_parts.append(placed.tokens[fits])
            tag_parts.append(tags[fits])
        tokens, tags = np.concatenate(token_parts), np.concatenate(tag_parts)
        table = history.table(list(ids))
        rows = np.full(len(self.anchors.corpus), -1, np.int32)
        rows[tokens] = tags
        disputed = np.unique(tokens[rows[tokens] != tags])
        votes = np.zeros((len(disputed), len(self.tagset)), np.float32)
        involved = np.isin(tokens, disputed)
        np.add.at(votes, np.searchsorted(disputed, tokens[involved]), table[tags[involved]])
        rows[disputed] = len(table) + np.arange(len(disputed))
        return Labels(self.tagset, np.vstack([table, normalise_rows(votes)]), rows)

    def questions(self) -> tuple[Ints, Bools]:
        """For each token, which of our questions about uses its tag answers, or -1, and whether
        that was a second look."""
        numbers, count = np.full(len(self.anchors.corpus) + 1, -1), 0  # The last is for `NOWHERE`.
        again = np.zeros(len(numbers), bool)
        for placed in self.marks("answer"):
            if asked := placed.event.details.get("asked"):
                tokens = placed.tokens[placed.standing]
                numbers[tokens] = count + placed.tags[placed.standing]
                again[tokens], count = asked == "again", count + len(placed.names)
        return numbers[:-1], again[:-1]

    def looks(self) -> dict[str, list[str]]:
        """For each word that was answered more than once, its main tags in the order given.

        A revision that nobody asked for was thought over, so it counts as two that agree.
        """
        looks, history = {}, self.history
        for word, (*_, event) in self.by_word.items():
            given: list[Event] = []
            while event and len(given) < 3:
                given[:0] = [event]
                earlier = (self.counted.get(old) for old in event.replaces)
                event = next((e for e in earlier if e and word in e.entries), None)  # type: ignore[assignment]
            if len(given) > 1:
                given = given if "asked" in given[-1].details else [given[-1]] * 2
                entries = [history.entry(each.entries[word]) for each in given]
                if all(entries):
                    looks[word] = [entry.tags[0] for entry in entries if entry]
        return looks

    def words_ever_answered(self) -> set[str]:
        """Case-folded, and including those whose answers were undone."""
        return {word.casefold() for e in self.events if e.kind == "answer" for word in e.entries}

    def tokens_ever_tagged(self) -> Bools:
        """Including those whose answers were undone."""
        tagged = np.zeros(len(self.anchors.corpus) + 1, bool)  # The last is for `NOWHERE`.
        for event in self.events:
            if event.marks and event.kind in ("answer", "check"):
                tagged[self.anchors.place(event.marks)] = True
        return tagged[:-1]

    def needing_review(self) -> list[str]:
        """The words last answered with a tag that has been split since, oldest first."""
        split: set[str] = set()
        words: dict[str, None] = {}
        for event in reversed(self.counted.values()):
            if event.kind == "retag":
                split |= {old for old, new in event.entries.items() if len(new.tags) > 1}
                split |= {old for old, new in event.entries.items() if split & set(new.tags)}
            elif event.kind == "answer" and split:
                for word, entry in event.entries.items():
                    if split & set(entry.tags) and event in self.by_word[word]:
                        words[word] = None
        return [word for word in reversed(words) if word not in self.set_aside]

    def misfits(self, words: Container[str]) -> Iterator[Misfit]:
        """The standing answers that cannot be used on a text with these `words`."""
        history = self.history
        for word, events in self.by_word.items():
            for event in events:
                entry = event.entries[word]
                if history.entry(entry) is None:
                    yield Misfit(event, word, entry.tags, "Its tag is no longer in the tagset.")
                elif word not in words:
                    reason = "No text has this word now. It still applies to later texts."
                    yield Misfit(event, word, entry.tags, reason)
        for placed in self.marks("answer") + self.marks("check"):
            retired = np.array([not history.today(name) for name in placed.names])[placed.tags]
            for at in np.flatnonzero(placed.standing & (retired | (placed.tokens == NOWHERE))):
                mark = placed.event.marks[at]
                reason = "Its tag is no longer in the tagset." if retired[at] else LOST_TOKEN
                yield Misfit(placed.event, mark.spelling, (mark.tag,), reason, mark)


def _pool(entries: Sequence[Entry]) -> Entry:
    if len(set(entries)) == 1:
        return entries[0]
    if len({entry.tags[0] for entry in entries}) == 1 and not any(e.weights for e in entries):
        return Entry(tuple(dict.fromkeys(tag for entry in entries for tag in entry.tags)))
    weights: Counter[str] = Counter()
    for entry in entries:
        weights.update(dict(zip(entry.tags, entry_weights(entry), strict=True)))
    return weighted_entry({tag: weight / len(entries) for tag, weight in weights.items()})
