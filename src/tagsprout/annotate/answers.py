"""The answers that stand, once a log's revisions and undos are played through."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from tagsprout.annotate.anchors import NOWHERE, Anchors
from tagsprout.annotate.events import Event, Mark, undos_in_force
from tagsprout.annotate.retagging import TagHistory, entry_weights, weighted_entry
from tagsprout.core.arrays import Bools, Ints, normalise_rows
from tagsprout.core.labels import Labels
from tagsprout.core.lexicon import Entry, Lexicon
from tagsprout.core.tagset import Tagset

LOST_TOKEN = "Its text was changed or removed, or is split into other words."
_ON_TOKENS = ("answer", "check", "skip", "unsure")

_LOCAL = (*_ON_TOKENS, "note")  # Undoing one of these leaves the other words and tokens be.
_Value = TypeVar("_Value")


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


class Changed(NamedTuple):
    """The words and the tokens whose standing answers may be other than they were."""

    words: Iterable[str]
    tokens: Ints


class Answers:
    """A word or a token has several standing answers only if annotators gave them apart.

    One more answer, or the undo of one, costs the same however long the log is.
    """

    def __init__(self, anchors: Anchors, tagset: Tagset, events: Iterable[Event] = ()) -> None:
        self.anchors = anchors
        self.tagset = tagset
        self.events: list[Event] = []
        self.by_id: dict[str, Event] = {}
        self.positions: dict[str, int] = {}  # The length of the log once it had each event.
        self._located: dict[str, Ints] = {}
        self._placements: dict[str, Placed] = {}
        # These hold the events that were taken back too.
        self._on_word: defaultdict[str, list[str]] = defaultdict(list)
        self._on_token: defaultdict[int, list[str]] = defaultdict(list)
        self._replacing: defaultdict[str, list[str]] = defaultdict(list)
        self._from_files: list[str] = []
        self._replay()
        self.extend(events)

    def blank(self) -> "Answers":
        """For another thread to play this log into, without finding its tokens again."""
        blank = Answers(self.anchors, self.tagset)
        blank._located = self._located
        return blank

    def extend(self, events: Iterable[Event]) -> Changed | None:
        """Returns what that changed, or `None` if it may be anything."""
        new = list(events)
        for event in new:
            self._index(event)
        if not any(event.kind in ("undo", "redo") for event in new):
            for event in new:
                self._play(event)
            replaced = (self.by_id.get(old) for event in new for old in self._replaced_by(event))
            tokens = self._tokens_of([*new, *filter(None, replaced)])
            changed = Changed({word for event in new for word in event.entries}, tokens)
            return None if any(event.kind == "retag" for event in new) else changed
        if len(new) == len(new[0].replaces) == 1 and self.subject(new[0]).kind in _LOCAL:
            return self._turn(new[0])
        self._replay()
        return None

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
        self._play_again(self.events)

    def _index(self, event: Event) -> None:
        if event.kind in _ON_TOKENS:
            for word in event.entries:
                self._on_word[word].append(event.id)
            for token in self.place(event).tokens.tolist() if event.marks else ():
                self._on_token[token].append(event.id)
            if "file" in event.details:
                self._from_files.append(event.id)
        for old in event.replaces if event.kind in _LOCAL else ():
            self._replacing[old].append(event.id)
        self.events.append(event)
        self.by_id[event.id], self.positions[event.id] = event, len(self.events)

    def _tokens_of(self, events: Iterable[Event]) -> Ints:
        parts = [self.place(e).tokens for e in events if e.marks and e.kind in _ON_TOKENS]
        tokens = np.concatenate([np.zeros(0, np.int64), *parts])
        return tokens[tokens != NOWHERE]

    def _turn(self, turn: Event) -> Changed:
        """An undo or a redo, for which only the events that bear on its subject are played anew."""
        subject, newest = self.subject(turn), next(reversed(self.counted), "")
        undos = self.taken_back.setdefault(subject.id, [])
        if turn.kind == "undo":
            undos.append(turn.id)
        elif turn.replaces[0] in undos:
            undos.remove(turn.replaces[0])
        if not undos:
            del self.taken_back[subject.id]
        related = self._related(subject)
        words = {word for event in related for word in event.entries}
        for word in words:
            self.by_word.pop(word, None)
            self.set_aside.pop(word, None)
        self._play_again(related)
        if (
            subject.id in self.counted
            and self.positions.get(newest, 0) > self.positions[subject.id]
        ):
            self.counted, self.placed = self._in_order(self.counted), self._in_order(self.placed)
        if subject.kind == "note":
            self.notes = self._in_order(self.notes)
        if any(word in self.set_aside for word in words):
            aside = sorted(self.set_aside.items(), key=lambda item: self.positions[item[1].id])
            self.set_aside = dict(aside)
        return Changed(words, self._tokens_of(related))

    def _related(self, event: Event) -> list[Event]:
        """The events that a chain of shared words and of replacements joins to it, in order."""
        found, words, waiting = {event.id: event}, set[str](), [event]
        while waiting:
            event = waiting.pop()
            sharing = [id for word in event.entries.keys() - words for id in self._on_word[word]]
            words.update(event.entries)
            for id in (*event.replaces, *self._replacing.get(event.id, ()), *sharing):
                if id in self.by_id and id not in found:
                    found[id] = self.by_id[id]
                    waiting.append(found[id])
        return list(self._in_order(found).values())

    def _in_order(self, by_id: dict[str, _Value]) -> dict[str, _Value]:
        return {id: by_id[id] for id in sorted(by_id, key=self.positions.__getitem__)}

    def _play_again(self, events: Iterable[Event]) -> None:
        for event in events:
            self._undone.pop(event.id, None)
            if event.id in self.taken_back:
                self._undone[event.id] = self._replaced_by(event)
                self.counted.pop(event.id, None)
                self.placed.pop(event.id, None)
                self.notes.pop(event.id, None)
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
            if event.id not in self._located:
                loosely = event.kind not in _ON_TOKENS
                self._located[event.id] = self.anchors.place(event.marks, loosely)
            tokens = self._located[event.id]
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
        from_files = filter(None, map(self.placed.get, self._from_files))
        ids += [p.event.id for p in from_files if any(w in p.by_word for w in words)]
        if marked := self.marks(kind, tokens):
            wanted = np.zeros(len(self.anchors.corpus) + 1, bool)  # The last is for `NOWHERE`.
            wanted[tokens] = True
            ids += [p.event.id for p in marked if wanted[p.tokens[p.standing]].any()]
        return tuple(dict.fromkeys(ids))

    @property
    def history(self) -> TagHistory:
        return TagHistory.of(self.tagset, self.retags)

    def marks(self, kind: str, among: Ints | None = None) -> list[Placed]:
        """Oldest first. With `among`, those that touch none of these tokens may be left out."""
        found = self.placed
        if among is not None and len(among) < max(len(self._on_token), 100):
            ids = {id for token in among.tolist() for id in self._on_token.get(token, ())}
            found = self._in_order({id: found[id] for id in ids if id in found})
        return [placed for placed in found.values() if placed.event.kind == kind]

    def marked(self, event: Event) -> list[tuple[int, str]]:
        """The tokens that the event's marks fit, each with its tag as it was given."""
        tokens = self.place(event).tokens.tolist() if event.marks else []
        return [(t, mark.tag) for t, mark in zip(tokens, event.marks, strict=True) if t != NOWHERE]

    def lexicon(self, words: Iterable[str] | None = None) -> Lexicon:
        """The word answers. Where annotators disagree, each has an equal share of the weight."""
        history = self.history
        entries = {}
        for word in sorted(self.by_word if words is None else words):
            events = self.by_word.get(word, ())
            given = [entry for e in events if (entry := history.entry(e.entries[word]))]
            if given:
                entries[word] = _pool(given)
        return Lexicon(entries)

    def labels(self, kind: str = "answer", among: Ints | None = None) -> Labels:
        """The token answers, or with `"check"` the blind sample. Disagreement is a distribution.

        With `among`, only the labels of those tokens are to be relied on.
        """
        ids: dict[str, int] = {}
        token_parts, tag_parts = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        history = self.history
        for placed in self.marks(kind, among):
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
        numbers = np.full(len(self.anchors.corpus) + 1, -1, np.int32)  # The last is for `NOWHERE`.
        again, count = np.zeros(len(numbers), bool), 0
        for placed in self.marks("answer"):
            if (asked := placed.event.asked) and not placed.event.entries:
                tokens = placed.tokens[placed.standing]
                numbers[tokens] = count + placed.tags[placed.standing]
                again[tokens], count = asked == "again", count + len(placed.names)
        return numbers[:-1], again[:-1]

    def looks(self) -> dict[str, list[str]]:
        """For each word that was answered more than once, its main tags in the order given.

        A revision that nobody asked for was thought over, so it counts as two that agree.
        """
        looks, history = {}, self.history
        for word, events in self.by_word.items():
            given = events[-1:]
            while given[0].replaces and len(given) < 3:
                earlier = map(self.counted.get, self._replaced_by(given[0]))
                if not (same := [event for event in earlier if event and word in event.entries]):
                    break
                given.insert(0, max(same, key=lambda event: self.positions[event.id]))
            if len(given) > 1:
                given = given if given[-1].asked else [given[-1]] * 2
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
