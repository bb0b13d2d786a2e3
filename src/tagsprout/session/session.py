"""Histogram hopping on a project (Vilain, "Building Part-of-speech Corpora through Histogram
Hopping"): take a word from the queue, show all its uses, and record one answer for them.

Vilain's word and token modes are `answer_words` and `answer_lines`. Every answer is on disk when
its method returns. The web page and the line interface are two faces of this class.
"""

import threading
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from types import TracebackType
from typing import Literal, Self

import numpy as np

from tagsprout.annotate.concordance import Concordance
from tagsprout.annotate.estimate import (
    Effort,
    Estimate,
    blind_sample,
    estimate_accuracy,
    measure_effort,
)
from tagsprout.annotate.events import Event, Kind
from tagsprout.annotate.queue import by_frequency, similar_words
from tagsprout.annotate.replies import find_tag
from tagsprout.annotate.retagging import weighted_entry
from tagsprout.core.arrays import Ints
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import File
from tagsprout.core.labels import Tagging
from tagsprout.core.lexicon import Entry
from tagsprout.core.progress import Progress, part_of, silent
from tagsprout.core.tagset import Tagset
from tagsprout.core.vocabulary import word_key
from tagsprout.project.building import prepare_inputs, read_inputs, refresh, write_results
from tagsprout.project.folder import Project, stored_settings
from tagsprout.session.state import AnnotationState, Given
from tagsprout.session.training import BackgroundTrainer, Checkpoint

Queue = Literal["gain", "frequency", "aside", "split"]
Aside = Literal["skip", "unsure"]


class Session:
    """Use it in a `with` block, whose end brings the project's results up to date.

    Threads that share it hold `lock` while they use it.
    """

    def __init__(
        self,
        path: File,
        annotator: str = "",
        order: Queue = "gain",
        singletons: bool = True,
        progress: Progress = silent,
    ) -> None:
        self.annotator = annotator
        self.order = order
        self.singletons = singletons
        self.lock = threading.RLock()
        project = Project.open(path)
        progress("Reading", 0)
        self.texts = project.read_texts()
        self._load(project, progress)
        self.concordance = Concordance(self.texts.corpus, self.analysis.folded)
        untagged = ~self.state.given.in_input
        self._sample = blind_sample(self.texts.corpus, untagged, project.run.seed)

    def _load(self, project: Project, progress: Progress = silent) -> None:
        texts = self.texts
        inputs = read_inputs(project, texts)
        analysis, evidence = prepare_inputs(project, inputs, part_of(progress, 0.05, 0.7))
        answers, tables = inputs.answers, project.tables()
        state = AnnotationState(Given(analysis, evidence), answers)

        def write(checkpoint: Checkpoint) -> None:
            if project.stale:
                with project.new_results(checkpoint.position, tables) as folder:
                    write_results(
                        folder, project, texts, analysis, checkpoint.evidence, checkpoint.fitted
                    )

        progress("Training the tagger", 0.7)
        self.tables = tables
        self.trainer = BackgroundTrainer(state, project.run.seed, write)
        self.project, self.analysis = project, analysis
        self.answers, self.state = answers, state

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.trainer.stop()
        current = Project.open(self.project.path)
        if current.same_inputs(self.project):
            self._read_log()
            self.trainer.catch_up()
        refresh(current)

    @property
    def tagset(self) -> Tagset:
        return self.project.settings.tagset

    def sync(self) -> None:
        """Take in what other programs did to the project: a merge, or a change of tagset."""
        tagset = stored_settings(self.project.path).tagset
        if tagset != self.tagset:
            earlier = self.trainer
            self._load(
                replace(self.project, settings=replace(self.project.settings, tagset=tagset))
            )
            earlier.stop()
        self._read_log()

    def _append(self, event: Event) -> None:
        log = self.project.log
        log.append([event])
        # An answer of many lines is slow to read back, and need not be if nobody else wrote.
        self._take([event] if len(log) == len(self.answers.events) + 1 else self._unread())

    def _read_log(self) -> None:
        self._take(self._unread())

    def _unread(self) -> list[Event]:
        return self.project.log.read(after=len(self.answers.events))

    def _take(self, new: list[Event]) -> None:
        if new:
            self.answers.extend(new)
            self.state = AnnotationState(self.state.given, self.answers)
            self.trainer.update(self.state)

    # Asking

    def word_id(self, name: str) -> int:
        ids = self.analysis.folded.vocabulary.ids
        for key in (name, self.texts.orthography.lower(name)):
            if word_key(key) in ids:
                return ids[word_key(key)]
        raise TagsproutError(f"No text has the word {name!r}.", "Check its spelling.")

    def queue(self, kind: Queue | None = None, singletons: bool | None = None) -> Ints:
        """The words still to ask about, by default in the session's own order."""
        kind = kind or self.order
        singletons = self.singletons if singletons is None else singletons
        state, folded = self.state, self.analysis.folded
        if kind in ("aside", "split"):
            names = self.answers.set_aside if kind == "aside" else self.answers.needing_review()
            words = folded.vocabulary.find(names)
            return words[words >= 0]
        by_gain = self.trainer.suggestions.by_gain
        order = by_gain if kind == "gain" else by_frequency(state.given.untagged_counts)
        return order[(state.open_words & (singletons | (folded.counts > 1)))[order]]

    def similar(self, word: int, tag: str, singletons: bool = True) -> Ints:
        counts = self.analysis.folded.counts
        candidates = self.state.open_words & (singletons | (counts > 1))
        beliefs = self.trainer.suggestions.beliefs
        wanted = self.tagset.ids[find_tag(tag, self.tagset)]
        return similar_words(word, wanted, candidates, counts, beliefs, self.analysis.clusterings)

    def next_check(self) -> int | None:
        """The next token of the blind sample."""
        done = (self.state.checks.rows >= 0) | self.state.unsure_tokens
        waiting = self._sample[~done[self._sample]]
        return int(waiting[0]) if len(waiting) else None

    # Answering

    def answer_words(self, tags: Mapping[str, Sequence[str]]) -> Event:
        """Word mode: each word's tags, main tag first."""
        entries = {self._key(word): Entry(self._tags(given)) for word, given in tags.items()}
        return self._record("answer", entries)

    def answer_lines(self, word: str, default: str, exceptions: Mapping[int, str]) -> Event:
        """Token mode. The default leaves alone a token that a person has tagged on its own."""
        self._read_log()
        uses = self.concordance.uses(self.word_id(word))
        if not np.isin(list(exceptions), uses).all():
            raise TagsproutError(f"A chosen line is not a use of {word!r}.", "Reload the page.")
        (default,) = self._tags([default])
        named = {typed: self._tags([typed])[0] for typed in set(exceptions.values())}
        tokens = uses[~self.state.fixed[uses] | np.isin(uses, list(exceptions))]
        tags = [named[exceptions[t]] if t in exceptions else default for t in tokens.tolist()]
        entry = weighted_entry(Counter(tags or [default]))
        return self._record("answer", {self._key(word): entry}, tokens.tolist(), tags)

    def answer_tokens(self, tags: Mapping[int, str]) -> Event:
        """Tag any number of chosen tokens, of any words, as one answer that one undo takes back."""
        if not tags:
            raise TagsproutError("No token is chosen.", "Choose at least one.")
        named = {typed: self._tags([typed])[0] for typed in set(tags.values())}
        return self._record("answer", {}, list(tags), [named[typed] for typed in tags.values()])

    def side_with(self, word: str, tags: Sequence[str]) -> Event:
        """Settle a disagreement by giving again the answer with these tags, lines and all."""
        self._read_log()
        history = self.answers.history
        for event in self.answers.by_word.get(word, ()):
            entry = history.entry(event.entries[word])
            if entry and entry.tags == tuple(tags):
                marked = [
                    (t, tag) for t, tag in self.answers.marked(event) if not self.state.fixed[t]
                ]
                return self._record("answer", {word: entry}, *zip(*marked, strict=True))
        raise TagsproutError("That answer no longer stands.", "Reload the page.")

    def check(self, token: int, tag: str | None) -> Event:
        """An answer for the blind sample. `None` is "not sure"."""
        if tag is None:
            return self._record("unsure", {}, [token], [""])
        return self._record("check", {}, [token], self._tags([tag]))

    def set_aside(self, word: str, kind: Aside) -> Event:
        return self._record(kind, {self._key(word): Entry(())})

    def undo(self, event_id: str | None = None) -> Event | None:
        """Take back that event, or this annotator's latest. Returns it, if it still counted."""
        self._read_log()
        events = self.answers.counted.values() if event_id else self._own_events()
        undoable = (e for e in reversed(events) if e.kind != "retag" and event_id in (None, e.id))
        if event := next(undoable, None):
            self._append(Event("undo", replaces=(event.id,), annotator=self.annotator))
        return event

    def _record(
        self,
        kind: Kind,
        entries: Mapping[str, Entry],
        tokens: Sequence[int] = (),
        tags: Sequence[str] = (),
    ) -> Event:
        if not all(0 <= token < len(self.texts.corpus) for token in tokens):
            raise TagsproutError("There is no such token.", "Reload the page.")
        self._read_log()
        places = np.array(tokens, np.int64)
        replaces = self.answers.overridden_by(entries, places) if kind == "answer" else ()
        marks = self.answers.anchors.marks(places, tags) if tokens else ()
        event = Event(kind, entries, marks, replaces, self.annotator)
        self._append(event)
        return event

    def _key(self, word: str) -> str:
        return self.analysis.folded.vocabulary.words[self.word_id(word)]

    def _tags(self, typed: Iterable[str]) -> tuple[str, ...]:
        tags = tuple(dict.fromkeys(find_tag(tag, self.tagset) for tag in typed))
        if not tags:
            raise TagsproutError("An answer needs a tag.", "Give the word's main tag.")
        return tags

    # Progress

    def effort(self) -> Effort:
        return measure_effort(self._own_events(), self.analysis.folded)

    def estimate(self) -> Estimate | None:
        checks, unsure = self.state.checks, self.state.unsure_tokens
        return estimate_accuracy(
            self._sample, checks, unsure, self.trainer.checkpoint.fitted.tagging.tags
        )

    def tags_of(self, tokens: Ints) -> Tagging:
        """The tagger's tags, under any answers that it has yet to learn."""
        return self.state.over(self.trainer.checkpoint.fitted.tagging, tokens)

    def _own_events(self) -> list[Event]:
        events = self.answers.counted.values()
        return [e for e in events if e.annotator == self.annotator and e.kind != "retag"]
