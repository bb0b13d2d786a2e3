"""Histogram hopping on a project (Vilain, "Building Part-of-speech Corpora through Histogram
Hopping"): take a word from the queue, show all its uses, and record one answer for them.

Vilain's word and token modes are `answer_words` and `answer_lines`, and `answer_uses` is for the
queue's questions about uses. Every answer is on disk when its method returns. The web page and the
line interface are two faces of this class.
"""

import hashlib
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from types import TracebackType
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from tagsprout.annotate.answers import Misfit
from tagsprout.annotate.concordance import Concordance
from tagsprout.annotate.estimate import Effort, Estimate, blind_sample
from tagsprout.annotate.events import Event, Kind
from tagsprout.annotate.notes import MAX_NOTE_LENGTH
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
from tagsprout.project.building import (
    prepare_inputs,
    read_inputs,
    refresh,
    write_results,
    written_tagger,
)
from tagsprout.project.folder import Project, read_answers, stored_settings
from tagsprout.project.mending import Stretch, mend_texts
from tagsprout.project.returns.corrections import take_in_edits
from tagsprout.project.tagsets import apply_change, plan_change, revert_change
from tagsprout.session.drafts import DRAFTS, Drafts
from tagsprout.session.state import AnnotationState, Given, Replica
from tagsprout.session.submissions import StaleError, Submission, refuse_overtaken, refuse_unseen
from tagsprout.session.tally import Tally
from tagsprout.session.training import BackgroundTrainer, Checkpoint

Queue = Literal["gain", "frequency", "aside", "split", "drafts"]
Aside = Literal["skip", "unsure"]

_AGAIN = {"asked": "again"}


class Displaced(NamedTuple):
    """What a mend has set aside, because it was about the words as they were."""

    answers: list[Misfit]
    categories: int  # Words that had a category in their file.


def _identity(misfit: Misfit) -> object:
    return misfit.event.id, misfit.word, misfit.mark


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
        self.displaced: dict[str, Displaced] = {}  # By the id of each mend that was made here.
        self._submission = Submission()
        project = Project.open(path)
        project.mention_changed_inputs()
        progress("Reading", 0)
        self.texts = project.read_texts()
        self._load(project, progress)

    def _load(self, project: Project, progress: Progress = silent) -> None:
        texts = self.texts
        take_in_edits(project, lambda: read_answers(project, texts))
        inputs = read_inputs(project, texts)
        while texts is not (mended := mend_texts(texts, inputs.answers.mends)):
            texts, inputs = mended, read_inputs(project, mended)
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
        replica = Replica(state.given, answers)
        written = partial(written_tagger, project, analysis)
        self.trainer = BackgroundTrainer(replica, project.run.seed, write, written)
        self.project, self.texts, self.analysis = project, texts, analysis
        self.answers, self.state = answers, state
        self.drafts = Drafts(project.path / DRAFTS, answers)
        self.concordance = Concordance(answers.anchors.written, analysis.folded)
        corpus, read = texts.corpus, (texts.unmended or texts).corpus
        self._sample = blind_sample(read, ~state.given.in_input, project.run.seed, texts.origins)
        self.tally = Tally(replica, self.trainer, self._sample, self.annotator)
        # Equal layouts number the tokens alike, and equal versions have the same basis too.
        self.layout = _digest(corpus.word_ids.tobytes(), corpus.offsets.tobytes())
        basis = self.tagset, texts.mends, project.manifest.inputs
        self.version = _digest(self.layout.encode(), repr(basis).encode())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.trainer.stop()
        current = Project.open(self.project.path)
        if current.same_inputs(self.project):
            take_in_edits(current, lambda: read_answers(current, self.texts))
            self._read_log()
            self.trainer.stop()  # Someone's mend will have started another.
            self.trainer.catch_up()
        refresh(current)

    @property
    def tagset(self) -> Tagset:
        return self.project.settings.tagset

    def sync(self) -> None:
        """Take in what other programs did to the project: a merge, or a change of tagset."""
        tagset = stored_settings(self.project.path).tagset
        if tagset != self.tagset:
            self._reload(
                replace(self.project, settings=replace(self.project.settings, tagset=tagset))
            )
        self._read_log()

    def _reload(self, project: Project) -> None:
        earlier = self.trainer
        self._load(project)
        earlier.stop()

    @contextmanager
    def submitting(self, submission: Submission) -> Iterator[Event | None]:
        """Applies to the one action in the block. Gives its event, if it is in the log already."""
        self._read_log()
        done = self.answers.by_id.get(submission.id or "")
        if not done and submission.version not in (None, self.version):
            raise StaleError("The words or the tags were changed from elsewhere.")
        self._submission = submission
        try:
            yield done
        finally:
            self._submission = Submission()

    def _signed(self, event: Event) -> Event:
        return replace(event, annotator=self.annotator, id=self._submission.id or event.id)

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
            self.state.extend(new)
            if tuple(event.id for event in self.answers.mends) != self.texts.mends:
                return self._reload(self.project)
            self.trainer.update()
        return None

    # Asking

    def word_id(self, name: str) -> int:
        ids = self.analysis.folded.vocabulary.ids
        for key in (name, self.texts.orthography.lower(name)):
            if word_key(key) in ids:
                return ids[word_key(key)]
        raise TagsproutError(f"No text has the word {name!r}.", "Check its spelling.")

    def queue(self, kind: Queue | None = None, singletons: bool | None = None) -> Ints:
        """The words still to ask about, by default in the session's own order.

        By gain, these are only the next few hundred. `asking.questions` has the other kinds too.
        """
        kind = kind or self.order
        singletons = self.singletons if singletons is None else singletons
        state, folded = self.state, self.analysis.folded
        listed: dict[str, Callable[[], Iterable[str]]] = {
            "aside": self.answers.set_aside.keys,
            "split": self.answers.needing_review,
            "drafts": self.drafts.words,
        }
        if kind in listed:
            words = folded.vocabulary.find(listed[kind]())
            return words[words >= 0]
        by_gain = self.trainer.suggestions.agenda.new_words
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
        waiting = self._sample[~self.state.checked[self._sample]]
        return int(waiting[0]) if len(waiting) else None

    # Answering

    def answer_words(self, tags: Mapping[str, Sequence[str]], again: bool = False) -> Event:
        """Word mode: each word's tags, main tag first. `again` says that it is a second look."""
        entries = {self._key(word): Entry(self._tags(given)) for word, given in tags.items()}
        return self._record("answer", entries, details=_AGAIN if again else None)

    def answer_lines(
        self, word: str, default: str, exceptions: Mapping[int, str], again: bool = False
    ) -> Event:
        """Token mode. The default leaves alone a token that a person has tagged on its own."""
        self._read_log()
        uses = self._uses(word, exceptions)
        (default,) = self._tags([default])
        named = {typed: self._tags([typed])[0] for typed in set(exceptions.values())}
        tokens = uses[~self.state.fixed[uses] | np.isin(uses, list(exceptions))]
        tags = [named[exceptions[t]] if t in exceptions else default for t in tokens.tolist()]
        entry = weighted_entry(Counter(tags or [default]))
        details = _AGAIN if again else None
        return self._record("answer", {self._key(word): entry}, tokens.tolist(), tags, (), details)

    def answer_uses(
        self,
        word: str,
        tags: Mapping[int, str],
        group: str = "",
        again: bool = False,
        continues: bool = False,
    ) -> Event:
        """Answer the queue's question about some of a word's uses, which share `group`.

        An answer that `continues` is for more lines of the question that the last one began.
        """
        self._uses(word, tags)
        return self.answer_tokens(tags, _about_uses(group, again, continues=continues))

    def change_draft(self, word: str, tag: str | None, lines: Mapping[int, str | None]) -> None:
        """Keep a token-mode answer that is still in the making. See `Drafts.change`."""
        self._uses(word, lines)
        self.drafts.change(self._key(word), tag, lines)

    def _uses(self, word: str, chosen: Iterable[int]) -> Ints:
        uses = self.concordance.uses(self.word_id(word))
        if not np.isin(list(chosen), uses).all():
            raise TagsproutError(f"A chosen line is not a use of {word!r}.", "Reload the page.")
        return uses

    def answer_tokens(
        self, tags: Mapping[int, str], details: Mapping[str, Any] | None = None
    ) -> Event:
        """Tag any number of chosen tokens, of any words, as one answer that one undo takes back."""
        if not tags:
            raise TagsproutError("No token is chosen.", "Choose at least one.")
        named = {typed: self._tags([typed])[0] for typed in set(tags.values())}
        given = [named[typed] for typed in tags.values()]
        return self._record("answer", {}, list(tags), given, (), details)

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
                lines = dict(marked)
                return self._record("answer", {word: entry}, list(lines), list(lines.values()))
        raise TagsproutError("That answer no longer stands.", "Reload the page.")

    def check(self, token: int, tag: str | None, settles: bool = False) -> Event:
        """An answer for the blind sample. `None` is "not sure".

        A check that `settles` a disagreement replaces the others' checks of its token.
        """
        if tag is None:
            return self._record("unsure", {}, [token], [""])
        self._read_log()
        replaces = self.answers.overridden_by((), self._places([token]), "check") if settles else ()
        return self._record("check", {}, [token], self._tags([tag]), replaces)

    def set_aside(self, word: str, kind: Aside) -> Event:
        return self._record(kind, {self._key(word): Entry(())})

    def set_uses_aside(
        self, word: str, tokens: Sequence[int], kind: Aside, group: str = "", again: bool = False
    ) -> Event:
        self._uses(word, tokens)
        details = _about_uses(group, again, unsure=kind == "unsure")
        return self._record("skip", {}, tokens, [""] * len(tokens), (), details)

    def note(self, about: str | int, text: str, replaces: str | None = None) -> Event:
        """A remark on a word, or on a token by number. An empty one removes what it replaces."""
        text = text.strip()
        if len(text) > MAX_NOTE_LENGTH:
            cause = f"A note can have at most {MAX_NOTE_LENGTH:,} characters."
            raise TagsproutError(cause, "Shorten it.")
        self._read_log()
        earlier = (replaces,) if replaces in self.answers.notes else ()
        if not text and not earlier:
            raise TagsproutError("The note is empty.", "Type its text.")
        if isinstance(about, int):
            return self._record("note", {}, [about], [""], earlier, {"text": text})
        return self._record("note", {self._key(about): Entry(())}, (), (), earlier, {"text": text})

    def mend(self, first: int, last: int, words: Sequence[str], everywhere: bool = False) -> Event:
        """Say that the tokens from `first` to `last` are these words, here or wherever they stand.

        One token and several words is a split, several and one a join, and one and one a variant
        spelling. The text is then analysed afresh.
        """
        self._read_log()
        stretch = Stretch.behind(self.texts, first, last)
        event = self._signed(stretch.ruling(self.texts, words, everywhere))
        misfits, categorised = set(map(_identity, self.misfits())), self._categorised()
        try:
            self._append(event)
        except TagsproutError:
            if event.id in self.answers.counted:  # The project cannot be built with it.
                self._append(Event("undo", replaces=(event.id,), annotator=self.annotator))
            raise
        self.displaced[event.id] = Displaced(
            [misfit for misfit in self.misfits() if _identity(misfit) not in misfits],
            len(np.setdiff1d(categorised, self._categorised())),
        )
        return event

    def misfits(self) -> list[Misfit]:
        return list(self.answers.misfits(self.analysis.folded.vocabulary.ids))

    def _categorised(self) -> Ints:
        """The words that their file has tagged, as they were numbered before any mending."""
        tokens, origins = np.flatnonzero(self.state.given.in_input), self.texts.origins
        return tokens if origins is None else origins[tokens]

    def change_tags(
        self, action: str, names: Sequence[str], description: str | None, upos: str | None
    ) -> Event:
        """As `change_tagset` does, but in this annotator's name."""
        project = Project.open(self.project.path)
        change = self._signed(plan_change(project, action, names, description, upos))
        apply_change(project, change, change)
        self.sync()
        return change

    def undo(self, event_id: str | None = None) -> Event | None:
        """Take back that event, or this annotator's latest. Returns it, if it still counted."""
        self._read_log()
        if event_id:
            event = self.answers.counted.get(event_id)
        else:
            events = reversed(self.answers.counted.values())
            own = (e for e in events if e.annotator == self.annotator and e.kind != "retag")
            event = next(own, None)
        if event:
            undo = self._signed(Event("undo", replaces=(event.id,)))
            if event.kind == "retag":
                revert_change(Project.open(self.project.path), self.answers, event, undo)
                self.sync()
            else:
                self._append(undo)
        return event

    def redo(self, event_id: str) -> Event | None:
        """Let an event that was taken back count again. Returns it, if it was taken back."""
        self._read_log()
        if event_id not in self.answers.taken_back:
            return None
        event = self.answers.by_id[event_id]
        refuse_overtaken(self.answers, event)
        redo = self._signed(Event("redo", replaces=tuple(self.answers.taken_back[event_id])))
        if event.kind == "retag":
            apply_change(Project.open(self.project.path), event, redo)
            self.sync()
        else:
            self._append(redo)
        return event

    def _record(
        self,
        kind: Kind,
        entries: Mapping[str, Entry],
        tokens: Sequence[int] = (),
        tags: Sequence[str] = (),
        replaces: tuple[str, ...] = (),
        details: Mapping[str, Any] | None = None,
    ) -> Event:
        self._read_log()
        places = self._places(tokens)
        if self._submission.seen is not None:
            refuse_unseen(
                self.answers, self._submission.seen, self.annotator, kind, entries, places
            )
        if kind == "answer":
            replaces = self.answers.overridden_by(entries, places)
        if kind in ("answer", "skip"):
            replaces += self.answers.overridden_by((), places, "skip")
        marks = self.answers.anchors.marks(places, tags) if tokens else ()
        event = self._signed(Event(kind, entries, marks, replaces, details=details or {}))
        self._append(event)
        return event

    def _places(self, tokens: Sequence[int]) -> Ints:
        if not all(0 <= token < len(self.texts.corpus) for token in tokens):
            raise TagsproutError("There is no such token.", "Reload the page.")
        return np.array(tokens, np.int64)

    def _key(self, word: str) -> str:
        return self.analysis.folded.vocabulary.words[self.word_id(word)]

    def _tags(self, typed: Iterable[str]) -> tuple[str, ...]:
        tags = tuple(dict.fromkeys(find_tag(tag, self.tagset) for tag in typed))
        if not tags:
            raise TagsproutError("An answer needs a tag.", "Give the word's main tag.")
        return tags

    # Progress

    def effort(self) -> Effort:
        return self.tally.effort()

    def estimate(self) -> Estimate | None:
        return self.tally.estimate()

    def tags_of(self, tokens: Ints) -> Tagging:
        """The tagger's tags, under any answers that it has yet to learn."""
        learned, opinions = self.trainer.checkpoint, self.trainer.suggestions.second_opinions
        return self.state.over(learned.fitted.tagging, learned.evidence, opinions, tokens)


def _about_uses(group: str, again: bool, **flags: bool) -> dict[str, Any]:
    details = {"asked": "again" if again else "uses", "group": group, **flags}
    return {name: value for name, value in details.items() if value}


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]
