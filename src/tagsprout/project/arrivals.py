"""Sees from their words which new files are texts that the project has, so that none is doubled.

Our own output gives up its corrections as answers. It becomes an input only for text that is new.
"""

import io
import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

import numpy as np

from tagsprout.annotate.retagging import TagHistory
from tagsprout.core.annotations import BY_SENTENCE
from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.document import Document, Texts
from tagsprout.core.errors import TagsproutError, argument
from tagsprout.core.labels import Source, Tagging
from tagsprout.core.tagset import UNTAGGED, Tagset
from tagsprout.core.vocabulary import word_key
from tagsprout.formats.conllu import write_conllu
from tagsprout.formats.table import FORMATS
from tagsprout.formats.wordlists.categories import propose_tags, read_categories
from tagsprout.project import adding
from tagsprout.project.adding import Arrival
from tagsprout.project.folder import Project, read_answers
from tagsprout.project.manifest import StoredFile
from tagsprout.project.reading import ReadOptions, read_texts
from tagsprout.project.reading.machines import Machines
from tagsprout.project.results import keep_aside
from tagsprout.project.returns.alignment import WindowIndex, align, in_runs, word_keys
from tagsprout.project.returns.authorship import Authorship, Recogniser, by_record, of_input
from tagsprout.project.returns.corrections import (
    Corrections,
    TaggedResults,
    against_results,
    from_another_copy,
    partners_by_place,
    strange_tags,
)
from tagsprout.project.returns.ledger import Ledger, Record
from tagsprout.project.returns.sorting import guessed_words, sort_out
from tagsprout.project.translated import with_translated_texts

logger = logging.getLogger(__name__)

_MOSTLY, _NEARLY_ALL = 0.5, 0.9


@dataclass(eq=False)
class _Text:
    file: StoredFile
    document: Document
    found: Authorship
    arrival: Arrival | None  # None if the project has it already.
    record: Record | None = None
    untouched: bool = False  # It has the very bytes that we wrote.
    exported: bool = False  # By this project.
    repeats: list["_Text"] = field(default_factory=list)  # The texts that our output is of.
    mended: Document | None = None  # With the words that our output has for it.

    @cached_property
    def keys(self) -> Ints:
        return word_keys((self.mended or self.document).corpus)

    @cached_property
    def wording(self) -> bytes | tuple[str, str]:
        """What our output keeps of it. A tier of tags may divide a text into other words."""
        format = self.document.format
        return (format, self.document.text) if FORMATS[format].write_back else self.keys.tobytes()


def take_in(
    project: Project,
    arrivals: Sequence[Arrival],
    machines: Machines,
    reviewed: bool | None = None,
    ask: bool = True,
) -> tuple[Project, Texts]:
    """The project with the arrivals among its inputs, and its texts.

    `reviewed` is `None` where the user has not said whether the tags in them are checked. Unless
    we may `ask`, a file that could be our output then counts as that.
    """
    recogniser = Recogniser([arrival.path for arrival in arrivals], project.path, reviewed is False)
    reviewed = reviewed if ask else bool(reviewed)
    arrivals, lists = sort_out(project, arrivals, recogniser)
    again = [one.file for one in arrivals if one.file == one.earlier]
    tried, arrivals = _with(project, [one for one in arrivals if one.file != one.earlier])
    texts = tried.read_texts(machines)
    by_name = {one.file.name: one for one in arrivals}
    documents = zip(tried.manifest.texts, (texts.unmended or texts).documents, strict=True)
    results = TaggedResults(tried)
    all_texts = [
        _identified(results, file, document, by_name.get(file.name), recogniser, reviewed)
        for file, document in documents
    ]
    for text, mended in zip(all_texts, texts.documents, strict=True):
        text.mended = None if text.found.ours else mended
    all_texts = _pair_versions(project.path, all_texts, again)
    history = TagHistory.of(project.settings.tagset, project.log.read())
    returned = _settle_returns(project, all_texts, history)
    returned += filter(None, (_replaced_export(project, text, history) for text in all_texts))

    settled = [text.arrival for text in all_texts if text.arrival]
    order = {name: at for at, name in enumerate(by_name)}
    kept = settled + [one for one in arrivals if one.file.role != "text"]
    kept.sort(key=lambda one: order.get(one.file.name, len(order)))
    gone = {text.file for text in returned if text.repeats and not text.arrival}
    gone -= {one.earlier for one in kept}
    stored = tuple(file for file in project.manifest.inputs if file not in gone)
    project, arrivals = _with(
        replace(project, manifest=replace(project.manifest, inputs=stored)), kept
    )
    adding.announce(project.path, project.manifest.inputs, arrivals)
    _report_twins(all_texts)
    if _as_read(project) != _as_read(tried):
        texts = project.read_texts(machines)
    _log_corrections(project, texts, returned, lists)
    return with_translated_texts(project, texts, arrivals, again), texts


def _with(project: Project, arrivals: Sequence[Arrival]) -> tuple[Project, list[Arrival]]:
    inputs, named = adding.joined(project.manifest.inputs, arrivals)
    return replace(project, manifest=replace(project.manifest, inputs=inputs)), named


def _as_read(project: Project) -> list[object]:
    return [(file.name, file.digest, file.reading) for file in project.manifest.texts]


def _identified(
    results: TaggedResults,
    file: StoredFile,
    document: Document,
    arrival: Arrival | None,
    recogniser: Recogniser,
    reviewed: bool | None,
) -> _Text:
    project = results.project
    if arrival is None or file.written:
        return _Text(file, document, of_input(project.path, file, document), arrival)
    # The user's own file does not become ours by being given again.
    own = arrival.earlier and arrival.earlier.digest == file.digest
    answer = False if file.ignore_tags else reviewed
    record = None if own else recogniser.recognise(document, arrival.path, file.digest, answer)
    found = by_record(document, record)
    if found.ours or not arrival.earlier:
        found = against_results(results, document, found, recorded=bool(record))
    if not (found.ours or arrival.earlier or file.ignore_tags):
        found = from_another_copy(results, document, arrival.path, reviewed) or found
    ledger = Ledger(project.path)
    known = [record] if record else recogniser.known(arrival.path, file.digest) * found.ours
    exported = any(one.exported and ledger.named(one.name) for one in known)
    untouched = any(one.is_untouched(arrival.path, file.digest) for one in known)
    if record:
        ledger.keep(record)
        arrival = replace(arrival, file=replace(file, written=record.name))
    return _Text(arrival.file, document, found, arrival, record, untouched, exported)


def _shares(new: Sequence[_Text], old: Sequence[_Text]) -> tuple[Ints, Bools, Ints]:
    """For each new token: which old text has it, or -1; whether past doubt; and its own text."""
    keys = [[text.keys for text in texts] for texts in (new, old)]
    mine, theirs = (np.repeat(np.arange(len(each)), list(map(len, each))) for each in keys)
    lengths = [(text.mended or text.document).corpus.lengths for text in new]
    offsets = np.cumsum(np.concatenate([[0], *lengths]))
    partners = align(np.concatenate(keys[0]), np.concatenate(keys[1]), offsets)
    shortest = min(filter(None, map(len, keys[1])), default=0)
    return np.append(theirs, -1)[partners], in_runs(partners, max(shortest, 3), offsets), mine


def _pair_versions(project: Path, texts: list[_Text], again: Sequence[StoredFile]) -> list[_Text]:
    """Find the earlier version of a file that was moved and edited, and drop resaved copies."""
    new = [t for t in texts if t.arrival and not t.arrival.earlier and not t.found.ours]
    plain = {(t.document.format, t.document.text): t for t in reversed(texts) if t not in new}
    gone = []
    for text in new:
        first = plain.setdefault((text.document.format, text.document.text), text)
        whole = FORMATS[text.document.format].streamed and text.file.reading == first.file.reading
        if first is not text and whole and first.file.original_state(project) != "gone":
            logger.info("%s is a copy of %s, and is left out.", text.file.name, first.file.name)
            gone.append(text)
    new, names = [t for t in new if t not in gone], {_base(text.file) for text in new}
    old = [t for t in texts if not t.arrival and not t.found.ours and t.file not in again]
    lost = [t for t in old if t.file.original_state(project) == "gone"]
    if new and (old := [text for text in old if text in lost or _base(text.file) in names]):
        which, sure, own = _shares(new, old)
        for at, text in enumerate(new):
            loose, solid = (
                np.bincount(which[(own == at) & tokens], minlength=len(old))
                for tokens in (which >= 0, sure)
            )
            earlier = old[best := int(loose.argmax())]
            named, size = _base(earlier.file) == _base(text.file), len(earlier.keys)
            shared = (loose if named and size < 30 else solid)[best] / max(size, 1)
            alike = earlier.document.format == text.document.format and earlier not in gone
            if text.arrival and alike and (named or earlier in lost) and shared > _MOSTLY:
                file = replace(text.arrival.file, name=text.arrival.path.name)
                file = replace(file, ignore_tags=file.ignore_tags or earlier.file.ignore_tags)
                if file.reading == ReadOptions():
                    file = replace(file, reading=replace(earlier.file.reading, encoding="utf-8"))
                text.arrival = Arrival(text.arrival.path, file, earlier.file)
                gone.append(earlier)
    return [text for text in texts if text not in gone]


def _report_twins(texts: Sequence[_Text]) -> None:
    """Where both files are still there, only the user knows which version is to stay."""
    own = [text for text in texts if not text.found.ours]
    new = [text for text in own if text.arrival and not text.arrival.earlier]
    if new and (old := [text for text in own if text not in new]):
        which, sure, mine = _shares(new, old)
        for at, text in enumerate(new):
            shared = np.bincount(which[(mine == at) & sure], minlength=len(old))
            twin = old[int(shared.argmax())]
            if shared.max() > _NEARLY_ALL * len(twin.keys):
                logger.warning(
                    f"{text.file.name} repeats the text of {twin.file.name}, and both are kept. If"
                    " it is a later version, take the earlier out with `tagsprout inputs PROJECT"
                    f" remove {argument(twin.file.name)}`."
                )


def _base(file: StoredFile) -> str:
    return PurePosixPath(file.name).name


def _settle_returns(project: Project, texts: list[_Text], history: TagHistory) -> list[_Text]:
    """Our outputs, each with the texts that it repeats. `texts` is left with what is an input."""
    # Output that came in before its own text gives way to it.
    others_came = any(text.arrival and not text.found.ours for text in texts)
    returned = [
        text
        for text in sorted(texts, key=lambda text: text.arrival is not None)
        if text.found.ours and (text.arrival or (others_came and text.document.tokenised))
    ]
    known = [text for text in texts if text not in returned]
    renewed: list[_Text] = []
    by_words = {other.wording: at for at, other in reversed([*enumerate(known)])}
    windows = WindowIndex(*(text.keys for text in texts)) if len(returned) > 1 else None
    for text in returned:
        corpus = text.document.corpus
        shortest = min(filter(None, (len(other.keys) for other in known)), default=0)
        # Each of many files mostly has the very words of one text, and so needs no search.
        same = by_words.get(text.wording)
        related = not windows or windows.may_share_half(text.keys, corpus.offsets, shortest, True)
        if known and len(corpus) and (related or same is not None):
            if same is None:
                which, sure, _ = _shares([text], known)
            else:
                which, sure = np.full(len(corpus), same), np.ones(len(corpus), bool)
            counts = np.bincount(which[sure], minlength=len(known))
            sizes = np.array([len(other.keys) for other in known])
            excerpt = counts.sum() >= _NEARLY_ALL * len(corpus)
            repeated = (counts > 0) & (excerpt | (counts >= _MOSTLY * sizes))
            form = FORMATS[text.document.format]
            if not form.write:  # We only ever write such a file from one of its own kind.
                repeated &= [other.document.format == form.name for other in known]
            text.repeats = [other for other, is_so in zip(known, repeated, strict=True) if is_so]
        if not text.repeats:
            # An export that lies among the texts does not bring back one that was taken out.
            idle = text.exported and not text.found.changed.any() and not text.file.reviewed
            if idle and text.arrival and text.arrival.in_folder and not text.arrival.earlier:
                logger.info("%s is an earlier export, and is left out.", text.arrival.path)
                texts.remove(text)
                text.arrival = None
            else:
                known.append(text)
            continue
        texts.remove(text)
        strange = [] if text.file.ignore_tags else strange_tags(text.found, history)
        # Of two people's corrected copies, only one can take the original's place.
        if (
            text.arrival
            and text.repeats[0] not in renewed
            and _is_newer_version(text, bool(strange))
        ):
            renewed.append(earlier := text.repeats[0])
            given = earlier.file.given or earlier.file.digest
            file = replace(earlier.file, digest=text.file.digest, given=given)
            file = replace(file, written=text.file.written, reviewed=False)
            with text.file.path_in(project.path).open("rb") as stream:
                adding.copy_in(project.path, file.role, file.name, text.arrival.path, stream)
            before = earlier.arrival.earlier if earlier.arrival else earlier.file
            earlier.arrival = Arrival(text.arrival.path, file, before)
            continue
        if strange and FORMATS[text.document.format].write_back:
            text.found = _in_project_tags(project, text.found, history)
            strange = strange_tags(text.found, history)
        if strange and text.arrival:
            raise TagsproutError(
                f"The project's tagset lacks {', '.join(strange[:10])}.",
                "Correct that in the file, or add it with `tagsprout tagset PROJECT add`.",
                text.arrival.path,
            )
        shared = np.append(repeated, False)[which].astype(np.int64)
        fresh = 2 * np.add.reduceat(shared, corpus.offsets[:-1]) < corpus.lengths
        if text.exported:  # The user's own file may have lost these sentences since.
            theirs = text.found.changed | (text.found.sources == Source.INPUT) | (corpus.tags < 0)
            fresh &= np.logical_or.reduceat(theirs, corpus.offsets[:-1])
        if fresh.any():
            texts.append(_new_part(project, text, fresh))
        if text.arrival and not text.untouched:
            keep_aside(project.path, text.file.path_in(project.path))
    return returned + [old for text in returned if (old := _earlier_output(project, text))]


def _is_newer_version(text: _Text, has_categories: bool) -> bool:
    """Whether it is our copy of the user's own field file, with more changed than tags."""
    if len(text.repeats) > 1 or not FORMATS[text.document.format].write_back:
        return False
    earlier, record = text.repeats[0], text.record
    new, old = text.document, earlier.document
    if new.format != old.format or text.untouched:
        return False
    if record and not earlier.file.given and earlier.file.digest not in record.made_from:
        return False  # The user's file has moved on since.
    notes = (*BY_SENTENCE, "glosses", "lemmas", "morphemes")
    same = all(getattr(new.annotations, name) == getattr(old.annotations, name) for name in notes)
    return has_categories or not same or new.text.split() != old.text.split()


def _new_part(project: Project, text: _Text, sentences: Bools) -> _Text:
    """The sentences that the project lacks, as a file of their own."""
    found, column, whole = text.found, project.settings.column, io.BytesIO()
    sure = np.ones(len(found.corpus), np.float32)
    tagging = Tagging(found.corpus.tagset, found.corpus.tags, sure, found.sources)
    write_conllu(whole, [text.document], tagging, details=True, column=column)
    blocks = re.findall(rb"(?m)(?:^#.*\n)*(?:^[0-9].*\n)+", whole.getvalue())
    part = io.BytesIO(b"".join(b + b"\n" for b, new in zip(blocks, sentences, strict=True) if new))
    name = f"{PurePosixPath(text.file.name).stem}-new.conllu"
    arrival = adding.copy_in(project.path, "text", name, Path("-"), part)
    file = replace(arrival.file, reviewed=text.file.reviewed, ignore_tags=text.file.ignore_tags)
    return _Text(file, text.document, found, replace(arrival, file=file))


def _earlier_output(project: Project, text: _Text) -> _Text | None:
    """Our output that this takes the place of, if that must go or has a review to hand on."""
    earlier = text.arrival.earlier if text.arrival else None
    if not earlier or not (
        text.repeats or (earlier.reviewed and earlier.digest != text.file.digest)
    ):
        return None
    document = _read(project, earlier)
    found = of_input(project.path, earlier, document)
    return (
        _Text(earlier, document, found, None, repeats=text.repeats or [text])
        if found.ours
        else None
    )


def _replaced_export(project: Project, text: _Text, history: TagHistory) -> _Text | None:
    """The corrected export that this takes the place of, with the tags that it had gained."""
    earlier = text.arrival.earlier if text.arrival else None
    if (
        not (text.arrival and earlier and earlier.given)
        or text.arrival.file.digest == earlier.digest
    ):
        return None
    if not earlier.path_in(project.path).exists():
        return None
    document = _read(project, earlier)
    found = _in_project_tags(project, of_input(project.path, earlier, document), history)
    sources = found.sources.copy()
    with suppress(TagsproutError):  # A category that the user has now deleted must not come back.
        first = _read(project, replace(earlier, digest=earlier.given)).corpus
        partners = align(word_keys(found.corpus), word_keys(first), found.corpus.offsets)
        sources[np.append(first.tags >= 0, False)[partners] & ~found.changed] = Source.MODEL
    logger.warning(
        "%s takes the place of an export that you corrected. That one's tags stay, but any other"
        " edits that were made only there are now only in %s.",
        text.arrival.path.name,
        keep_aside(project.path, project.copy_of(earlier)),
    )
    found = Authorship(found.corpus, sources, np.zeros_like(found.changed))
    return _Text(earlier, document, found, None, repeats=[text])


def _read(project: Project, file: StoredFile) -> Document:
    reading, orthography = file.reading.following(project.settings), project.settings.orthography
    return read_texts(project.copy_of(file), reading, orthography).documents[0]


def _in_project_tags(project: Project, found: Authorship, history: TagHistory) -> Authorship:
    """With each of the user's own categories as the project's tag, where it stands for one."""
    path, corpus = project.categories_path, found.corpus
    table = read_categories(path, history.accepted) if path.exists() else {}

    def renamed(name: str) -> str:
        row = table.get(word_key(name))
        tags = row.tags if row else propose_tags(name, history.tagset)
        return tags[0] if len(tags) == 1 and not history.today(name) else name

    names = list(map(renamed, corpus.tagset.names))
    tagset = Tagset.of(sorted(set(names)))
    tags = np.array([*(tagset.ids[name] for name in names), UNTAGGED], corpus.tags.dtype)
    return replace(found, corpus=corpus.with_tags(tagset, tags[corpus.tags]))


def _log_corrections(
    project: Project, texts: Texts, returned: Sequence[_Text], lists: Sequence[Arrival]
) -> None:
    if not returned and not lists:
        return
    answers, ledger = read_answers(project, texts), Ledger(project.path)
    corpus, firsts = answers.anchors.written, answers.anchors.firsts
    keys, places = word_keys(corpus), {d.name: at for at, d in enumerate(texts.documents)}

    def corrections(file: StoredFile, arrival: Arrival | None) -> Corrections:
        path = arrival.path if arrival else project.path / (file.origin or "")
        return Corrections(project, ledger, answers, file.name, file.digest, path)

    for arrival in lists:
        file = arrival.file
        copy = file.path_in(project.path)
        taken = corrections(file, arrival).of_words(copy, file.reading.encoding)
        if file.role == "text":
            keep_aside(project.path, copy)
        guesses = 0 if file.reviewed and file.role == "lexicon" else len(guessed_words(copy))
        news = ", and the rows that people gave serve as a lexicon" * (file.role == "lexicon")
        _tell(arrival, news, taken, guesses)
    # What the project had goes first, so that what has just come overrides it.
    for text in sorted(returned, key=lambda text: text.arrival is not None):
        file, found = text.file, text.found
        if file.ignore_tags and text.arrival and found.changed.any():
            logger.info("%s has corrections, but its tags are ignored.", text.arrival.path)
        if file.ignore_tags or not (text.arrival or text.repeats):
            continue
        numbers = [places.get(other.file.name) for other in text.repeats or [text]]
        spans = [np.arange(firsts[at], firsts[at + 1]) for at in numbers if at is not None]
        tokens = np.concatenate(spans) if len(spans) == len(numbers) else np.arange(len(keys))
        partners = align(word_keys(found.corpus), keys[tokens], found.corpus.offsets)
        apart = partners < 0
        originals = [texts.documents[at] for at in numbers if at is not None]
        if [(one.format, one.text) for one in originals] == [text.wording]:
            partners = np.where(apart, partners_by_place(text.document, *originals), partners)
            apart = (partners < 0) & found.changed
        partners = np.append(tokens, -1)[partners]
        # The review of a new text stays with that text, as its own tags do.
        also = found.guesses & (file.reviewed and bool(text.repeats))
        if not text.exported:  # A colleague's file may have a person's tags that we lack.
            lacking = (corpus.tags < 0) & ~answers.tokens_ever_tagged()
            also |= (found.sources >= Source.INPUT) & lacking[partners]
        taken = corrections(file, text.arrival).of_tokens(found, partners, also)
        if text.arrival:
            news = ", and its text is not added again" if text.repeats else ""
            _tell(text.arrival, news, taken, 0 if file.reviewed else int(found.guesses.sum()))
            if strange := strange_tags(found, answers.history):
                logger.info("Its corrections to %s are kept as categories.", ", ".join(strange))
            if text.repeats and apart.any():
                logger.info(
                    f"{apart.sum():,} of its words are not in those texts. Whole new sentences are"
                    " added, but a word must be changed in your own file, or in the annotator."
                )


def _tell(arrival: Arrival, news: str, taken: int, guesses: int) -> None:
    rest = f" Its {guesses:,} unchanged guesses stay guesses, unless you give `reviewed=`."
    logger.info(
        "%s",
        f"{arrival.path} is Tagsprout's own output{news}. Tags taken in as answers: {taken:,}."
        + rest * bool(guesses),
    )
