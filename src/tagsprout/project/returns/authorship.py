"""Whose each tag of a file is: the model's, or a person's."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Document, Texts
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import digest_of
from tagsprout.core.labels import Source
from tagsprout.core.tagset import UNTAGGED, Tagset
from tagsprout.formats.conllu.checks import has_checks, read_checks
from tagsprout.formats.conllu.reader import read_details
from tagsprout.formats.words import GUESS_MARK
from tagsprout.project.manifest import StoredFile
from tagsprout.project.returns.alignment import align, align_tagged, in_runs
from tagsprout.project.returns.ledger import (
    Fingerprints,
    Ledger,
    Record,
    our_tags_of,
    projects_near,
)

logger = logging.getLogger(__name__)

# A file that is not where we wrote it is ours if it has this share of our guesses, or all but a
# few. With under half it is a person's own work. In between it could be either, so we ask.
SURELY_OURS, FEW_CHANGES, SURELY_THEIRS = 0.98, 3, 0.5
# A treebank of the same text is far commoner than our CoNLL-U without its comments.
SURELY_A_TREEBANK = 0.9
_FEW_WORDS = 16  # So few count as shared even if they are in no run.


@dataclass(frozen=True, eq=False)
class Authorship:
    corpus: Corpus  # With every tag of the file, those that are marked as guesses included.
    sources: Ints  # A changed tag is `INPUT`.
    changed: Bools
    ours: bool = True  # Whether we wrote the file.

    @property
    def guesses(self) -> Bools:
        return (self.sources == Source.MODEL) & (self.corpus.tags >= 0)

    def keeping(self, tokens: Bools) -> Corpus:
        tags = np.where(tokens, self.corpus.tags, UNTAGGED)
        if not self.ours or np.array_equal(tags, self.corpus.tags):
            return self.corpus.with_tags(self.corpus.tagset, tags)
        used = Tagset.of([self.corpus.tagset.names[tag] for tag in np.unique(tags[tags >= 0])])
        return self.corpus.with_tags(used, replace(self.corpus, tags=tags).tags_in(used))


def authorship(
    document: Document, written: Fingerprints | None = None, whole: bool = True
) -> Authorship:
    """From the file's own marks, or from what was `written`: the `whole` of it, or its start."""
    corpus, ours = document.corpus, our_tags_of(document)
    checked, unchanged = read_checks(document), np.zeros(len(corpus), bool)
    if written and not checked:
        return _compared(document, written, whole)
    sources = np.full(len(corpus), Source.INPUT, np.int8)
    if ours:
        guesses = [at for at, tag in ours.items() if tag.endswith(GUESS_MARK)]
        guesses = [at for at in guesses if corpus.tags[at] < 0]
        sources[guesses] = Source.MODEL
        return Authorship(_with_our_tags(document, guesses), sources, unchanged)
    if not checked and not _has_details(document):
        return Authorship(corpus, sources, unchanged, ours=False)
    labels, confidence = read_details(document)
    for source in Source:
        sources[labels == source.label] = source
    if not checked:
        if "pos_checks" in document.text:  # We wrote another column than the one that was read.
            return Authorship(corpus, np.full_like(sources, Source.INPUT), unchanged, ours=False)
        sources[(confidence < 1) & (labels != "")] = Source.MODEL
        return Authorship(corpus, sources, unchanged)
    sources[checked.guessed] = Source.MODEL
    changed = (checked.changed | checked.confirmed) & (corpus.tags >= 0)
    if written and checked.bare.any():
        compared = _compared(document, written, whole)
        changed |= checked.bare & compared.changed & (sources == Source.MODEL)
        sources[checked.bare & compared.guesses & (labels == "")] = Source.MODEL
    return Authorship(corpus, np.where(changed, Source.INPUT, sources), changed)


def _has_details(document: Document) -> bool:
    return document.format == "conllu" and "TagSource=" in document.text


def _compared(document: Document, written: Fingerprints, whole: bool) -> Authorship:
    now, offsets = Fingerprints.of(document), document.corpus.offsets
    partners = align_tagged(now.words, written.words, _both(now), _both(written), offsets)
    if not whole:
        return Authorship(document.corpus, now.sources, np.zeros(len(partners), bool))
    new, category = partners < 0, now.tags != written.tags[partners]
    marked = (now.our_tags != 0) & (now.our_tags != written.our_tags[partners])
    ours = our_tags_of(document)
    # A guess of ours that has only moved, or come from another of our files, is still marked.
    doubtful = np.zeros(len(new), bool)
    doubtful[[at for at, tag in ours.items() if tag.endswith(GUESS_MARK)]] = True
    marked &= ~(new & doubtful)
    shown = (now.our_tags != 0) & ((marked & ~category) | (now.tags == 0))
    changed = ((new | category) & (now.tags != 0)) | marked
    sources = np.where(new | (doubtful & (now.tags == 0)), Source.MODEL, written.sources[partners])
    if _has_details(document):
        sources = authorship(document).sources
        changed &= ~(new & (sources == Source.MODEL))
    corpus = _with_our_tags(document, np.flatnonzero(shown).tolist())
    return Authorship(corpus, np.where(changed, Source.INPUT, sources), changed)


def _both(tokens: Fingerprints) -> Ints:
    return tokens.tags.astype(np.uint32) << 16 | tokens.our_tags


def _with_our_tags(document: Document, tokens: Sequence[int]) -> Corpus:
    corpus, ours = document.corpus, our_tags_of(document)
    if not tokens:
        return corpus
    names = [ours[token].removesuffix(GUESS_MARK).strip() or "_" for token in tokens]
    tagset = Tagset.of(sorted({*corpus.tagset.names, *names} - {"_"}))
    tags = corpus.tags_in(tagset).copy()
    tags[tokens] = [tagset.ids.get(name, UNTAGGED) for name in names]
    return corpus.with_tags(tagset, tags)


@dataclass(frozen=True)
class Recogniser:
    """Looks for files in the records of a project, and of the projects near them."""

    paths: Sequence[Path]
    project: Path | None = None
    # They are said to hold our guesses, so they may be like any output that the user has had.
    unreviewed: bool = False
    _known: dict[object, list[Record]] = field(default_factory=dict, compare=False, repr=False)

    @cached_property
    def _ledgers(self) -> list[Ledger]:
        own = self.project and self.project.resolve()
        near = [project for project in projects_near(self.paths) if project != own]
        return [Ledger(project) for project in (own, *near)]

    @cached_property
    def _users(self) -> list[Record]:
        return Ledger.users_records()

    def known(self, path: Path, digest: str | None) -> list[Record]:
        """The records of a file that has the bytes, or else the path, of one that we wrote."""
        if (path, digest) not in self._known:
            self._known[path, digest] = self._look_up(path, digest)
        return self._known[path, digest]

    def _look_up(self, path: Path, digest: str | None) -> list[Record]:
        same, placed = [], []
        for ledger in self._ledgers:
            here = ledger.at(path) if path.is_file() else []
            for record in here + ledger.records:
                if record.is_untouched(path, digest) and digest not in record.made_from:
                    same.append(record)
            placed += [record for record in here if digest not in record.made_from]
        return same[:1] or placed

    def recognise(
        self, document: Document, path: Path, digest: str | None, reviewed: bool | None
    ) -> Record | None:
        """The record of the output that this document is, with or without corrections."""
        if not ((document.corpus.tags >= 0).any() or our_tags_of(document)):
            return None
        checked = document.format == "conllu" and has_checks(document.text)
        if checked and not ((checks := read_checks(document)) and checks.bare.any()):
            return None
        known = self.known(path, digest) or [r for r in self._users if r.went_to(path, digest)]
        known = [record for record in known if record.format == document.format and record.tokens]
        if known and known[0].is_untouched(path, digest):
            return known[0]
        keyed = ((ledger, {digest, *ledger.places(path)}) for ledger in self._ledgers)
        others = [
            record
            for ledger, keys in keyed
            for record in ledger.records
            if record.format == document.format
            and ledger.inputs_by_run[record.run].isdisjoint(keys)
        ]
        if self.unreviewed:
            kind = (record for record in self._users if record.format == document.format)
            others += [record for record in kind if digest not in record.made_from]
        if not (known or others):
            return None
        now, offsets, best = Fingerprints.of(document), document.corpus.offsets, None
        for record in known or others:
            kept, guesses = _guesses_kept(now, offsets, record.tokens) if record.tokens else (0, 0)
            if record.checked and not (known or checked or _has_details(document)):
                guesses *= guesses > 5 * FEW_CHANGES and kept >= SURELY_A_TREEBANK * guesses
            if guesses and (best is None or kept > best[0]):
                best = kept, guesses, record
        if best is None or not (known or best[0] >= SURELY_THEIRS * best[1]):
            return None
        kept, guesses, record = best
        sure = known or checked or now.our_tags.any() or _nearly_all(kept, guesses)
        if reviewed is None and not sure:
            raise TagsproutError(
                f"This has the text of a file that Tagsprout wrote, and {kept / guesses:.0%} of its"
                " guesses.",
                "Give `reviewed=` if every tag is a person's, or `unreviewed=` if it is that file"
                " with corrections.",
                path,
            )
        if not record.digest and not reviewed:
            raise TagsproutError(
                "Tagsprout wrote this file, and it is too long for any changes to be found.",
                "Give `reviewed=` if every tag is a person's, or tag the text again as CoNLL-U"
                " with `details=`, and correct that.",
                path,
            )
        return _with_other_parts(now, offsets, record, others) if record.digest else record


def _with_other_parts(
    now: Fingerprints, offsets: Ints, record: Record, others: Sequence[Record]
) -> Record:
    """A file may join several outputs, or repeat one. What is left over is looked for again."""
    written = record.tokens
    while written:
        paired = np.append(0, np.cumsum(align(now.words, written.words, offsets) >= 0))
        lengths = np.diff(offsets)
        left = 2 * np.diff(paired[offsets]) < lengths
        if not left.any() or (left.all() and written is not record.tokens):
            break
        now = Fingerprints(*(column[np.repeat(left, lengths)] for column in now))
        offsets, written, most = np.append(0, np.cumsum(lengths[left])), None, FEW_CHANGES
        for other in others:
            kept, guesses = _guesses_kept(now, offsets, other.tokens) if other.tokens else (0, 0)
            if other.digest and kept > most and kept >= SURELY_THEIRS * guesses:
                best, written, most = other, other.tokens, kept
        record = record.followed_by(best) if written else record
    return record


def _nearly_all(kept: int, guesses: int) -> bool:
    return kept >= min(SURELY_OURS * guesses, guesses - FEW_CHANGES)


def as_copy_of(document: Document, written: Fingerprints) -> Authorship | None:
    """For a file with no record, if it has nearly all the guesses of one that was `written`."""
    kept, guesses = _guesses_kept(Fingerprints.of(document), document.corpus.offsets, written)
    plain = (written.sources == Source.MODEL).any() and guesses > 5 * FEW_CHANGES
    return authorship(document, written) if plain and _nearly_all(kept, guesses) else None


def as_colleagues(
    document: Document, written: Fingerprints, path: Path, reviewed: bool | None
) -> Authorship | None:
    """For a bare file with no record, if it has most of the guesses that we have last `written`.

    Another copy of the project may have written it. That copy's guesses differ from ours, so no
    difference can be taken for a correction.
    """
    kept, guesses = _guesses_kept(Fingerprints.of(document), document.corpus.offsets, written)
    if guesses <= 5 * FEW_CHANGES or kept < SURELY_THEIRS * guesses:
        return None
    found = authorship(document, written)
    if not found.guesses.any():
        return None
    if found.changed.any() and not reviewed:
        raise TagsproutError(
            f"This has the project's own text and {kept / guesses:.0%} of its guesses, and no"
            " record says which tags are a person's.",
            "Give `reviewed=` if they all are. If another copy of the project wrote it, give it to"
            " that copy, and then `tagsprout merge` that.",
            path,
        )
    return found


def _guesses_kept(now: Fingerprints, offsets: Ints, written: Fingerprints) -> tuple[int, int]:
    """How many of the guesses in the text that both have are unchanged, and how many there are."""
    size, shorter = len(written.words), min(len(now.words), len(written.words))
    if shorter >= 2 * _FEW_WORDS and not written.windows.may_share_half(now.words, offsets, size):
        return 0, 0
    partners = align(now.words, written.words, offsets)
    shared, overlap = np.flatnonzero(partners >= 0), int(in_runs(partners, size, offsets).sum())
    if 2 * max(overlap, len(shared) * (len(shared) < _FEW_WORDS)) < shorter:
        return 0, 0
    then = _both(written)[partners[shared]]
    guessed = (written.sources[partners[shared]] == Source.MODEL) & (then != 0)
    counted = guessed if guessed.any() else np.ones(len(shared), bool)
    return int(np.sum((_both(now)[shared] == then) & counted)), int(counted.sum())


def by_record(document: Document, record: Record | None) -> Authorship:
    if record is None:
        return authorship(document)
    return authorship(document, record.tokens, bool(record.digest))


def of_input(project: Path, file: StoredFile, document: Document) -> Authorship:
    if not file.written:
        return authorship(document)
    if record := Ledger(project).named(file.written):
        return by_record(document, record)
    if our_tags_of(document):
        return authorship(document)
    # The record is lost, but the corrections are in the log.
    nothing = np.zeros(len(document.corpus), np.int8)
    return Authorship(document.corpus, nothing, nothing > 0)


def authorships(
    documents: Sequence[Document], files: Sequence[Path], reviewed: bool | None, ask: bool = True
) -> Iterator[Authorship]:
    """For files that are read outside a project. Unless we may `ask`, a doubtful one is ours."""
    recogniser = Recogniser(files, unreviewed=reviewed is False)
    reviewed = reviewed if ask else bool(reviewed)
    for path, document in zip(files, documents, strict=True):
        yield by_record(document, recogniser.recognise(document, path, digest_of(path), reviewed))


def without_guesses(texts: Texts, files: Sequence[Path], reviewed: bool | None) -> Texts:
    """The texts of these files, with only the tags that are a person's."""
    documents, guesses = [], 0
    everyone = authorships(texts.documents, files, reviewed)
    for document, found in zip(texts.documents, everyone, strict=True):
        if found.ours:
            dropped = found.guesses & (not reviewed)
            guesses += int(dropped.sum())
            document = replace(document, corpus=found.keeping(~dropped))
        documents.append(document)
    if documents == list(texts.documents):
        return texts
    corpus = Corpus.join([document.corpus for document in documents])
    if guesses:
        cause = f"{guesses:,} tags are Tagsprout's own guesses, and are left out."
        remedy = "If a person has checked them all, give `reviewed=`."
        if not (corpus.tags >= 0).any():
            raise TagsproutError(f"{cause} There are no others.", remedy, files[0])
        logger.info("%s %s", cause, remedy)
    return replace(texts, documents=tuple(documents), corpus=corpus)
