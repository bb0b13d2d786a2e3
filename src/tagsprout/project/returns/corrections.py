"""A person's changes to our output become answers, which outlast the file and can be undone."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from tagsprout.annotate.answers import Answers
from tagsprout.annotate.events import Event
from tagsprout.annotate.retagging import TagHistory
from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Document
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import digest_of
from tagsprout.core.settings import Orthography
from tagsprout.formats.conllu.checks import has_checks
from tagsprout.formats.conllu.reader import read_details
from tagsprout.formats.wordlists.lexicon import read_lexicon
from tagsprout.formats.words import has_letters
from tagsprout.project.folder import Project
from tagsprout.project.manifest import Manifest
from tagsprout.project.reading import ReadOptions, read_texts
from tagsprout.project.results import BACKUPS, LEXICON, TAGGED, is_changed, keep_aside
from tagsprout.project.returns.alignment import align, word_keys
from tagsprout.project.returns.authorship import Authorship, as_colleagues, as_copy_of, authorship
from tagsprout.project.returns.ledger import Fingerprints, Ledger

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Corrections:
    """Those of one file. Any that it made before are not made again, over a later answer."""

    project: Project
    ledger: Ledger
    answers: Answers
    name: str
    digest: str
    path: Path | None = None  # The user's own file.

    def of_tokens(self, found: Authorship, partners: Ints, also: Bools | bool = False) -> int:
        """From the changed tokens, and those in `also`. Returns how many are new.

        `partners` are the project's tokens, for those of the file.
        """
        answers = self.answers
        names = project_tags(found.corpus, answers.history)
        usable = np.array([*map(bool, names), False])[found.corpus.tags] & (partners >= 0)
        wanted = np.flatnonzero(usable & (found.changed | also))
        tags = {int(partners[at]): names[found.corpus.tags[at]] for at in wanted}
        if not tags:
            return 0
        standing, checks = answers.labels(), answers.labels("check").rows
        for event in self._earlier():
            placed = answers.anchors.place(event.marks).tolist() if event.marks else []
            for token, mark in zip(placed, event.marks, strict=True):
                if tags.get(token) == mark.tag:
                    del tags[token]
        for token, tag in list(tags.items()):
            row, column = standing.rows[token], standing.tagset.ids.get(tag)
            if row >= 0 > checks[token] and column is not None and standing.table[row, column] == 1:
                del tags[token]
        if tags:
            tokens = np.array(list(tags))
            marks = answers.anchors.marks(tokens, list(tags.values()))
            self._log(Event("answer", {}, marks, answers.overridden_by((), tokens)))
        return len(tags)

    def of_words(self, table: Path, encoding: str = "utf-8") -> int:
        """From the changed rows of a lexicon. Returns how many are new."""
        answers, earlier = self.answers, first_format(self.project, LEXICON)
        changed = read_lexicon(table, answers.history.accepted, encoding, ["changed"], earlier)
        made = [*(e.entries for e in self._earlier()), answers.lexicon().entries]
        entries = {
            word: entry
            for word, entry in changed.entries.items()
            if not any(word in before and before[word].tags == entry.tags for before in made)
        }
        if entries:
            replaces = answers.overridden_by(entries, np.zeros(0, np.int64))
            self._log(Event("answer", entries, (), replaces))
        return len(entries)

    def _earlier(self) -> list[Event]:
        """What this file has said since we last wrote it, including what was undone."""
        if self.path is None:
            return []
        written = self.ledger.at(self.path)
        since, keys = written[0].time if written else 0, set(self._keys())
        events = (event for event in self.answers.events if event.time > since)
        return [event for event in events if keys.intersection(event.details.get("keys", ()))]

    def _keys(self) -> list[str]:
        return [self.digest, *(self.ledger.places(self.path) if self.path else ())]

    def _log(self, event: Event) -> None:
        self.project.log.append([replace(event, details={"file": self.name, "keys": self._keys()})])
        self.answers.extend(self.project.log.read(after=len(self.answers.events)))


def project_tags(corpus: Corpus, history: TagHistory) -> list[str]:
    """The tag that each of a file's categories is, or "" if it is not just one."""
    names = corpus.tagset.names
    return [name if history.today(name) else history.tagset.match(name) or "" for name in names]


def strange_tags(found: Authorship, history: TagHistory) -> list[str]:
    """The corrections that are not tags of the project."""
    known = project_tags(found.corpus, history)
    used = np.unique(found.corpus.tags[found.changed]).tolist()
    return [found.corpus.tagset.names[tag] for tag in used if tag >= 0 and not known[tag]]


def first_format(project: Project, name: str) -> Path | None:
    """A result as it was when the project left format 1, whose results had no checks."""
    path = project.path / BACKUPS / "format-1" / name
    return path if path.is_file() else None


class TaggedResults:
    """A project's versions of `tagged.conllu`. Each is read once, for any number of new files."""

    def __init__(self, project: Project) -> None:
        self.project, self.read = project, cache(self._read)

    def _read(self, path: Path) -> tuple[Document, Fingerprints]:
        document = read_tagged_result(self.project, path)
        return document, Fingerprints.of(document, authorship(document).sources)


def against_results(
    results: TaggedResults, document: Document, found: Authorship, recorded: bool = False
) -> Authorship:
    """The changes in a copy of `tagged.conllu` that has no checks, or in an export of format 1."""
    first, latest = first_format(results.project, TAGGED), results.project.tagged_path
    bare = document.format in ("slash", "vertical") and not found.ours
    marked = document.format == "conllu" and found.ours and not has_checks(document.text)
    paths = [first] * (bare or marked) + [latest] * (marked and not recorded)
    for path in filter(None, paths):
        with suppress(TagsproutError):
            old, written = results.read(path)
            if bare:
                return as_copy_of(document, written) or found
            # Its confidences tell that version from any other.
            partners = _partners(document, old.corpus)
            same = read_details(document)[1] == read_details(old)[1][partners]
            if np.mean(same & (partners >= 0)) > 0.9:
                compared = authorship(document, written)
                changed = compared.changed & (same | ~found.guesses)
                sources = np.where(changed, compared.sources, found.sources)
                return replace(compared, sources=sources, changed=changed)
    return found


def from_another_copy(
    results: TaggedResults, document: Document, path: Path, reviewed: bool | None
) -> Authorship | None:
    """Whose tags a file has, if it may be an export that a copy of this project made."""
    if document.format not in ("slash", "vertical") or not (document.corpus.tags >= 0).any():
        return None
    try:
        _, written = results.read(results.project.tagged_path)
    except TagsproutError:
        return None
    return as_colleagues(document, written, path, reviewed)


def _partners(document: Document, old: Corpus) -> Ints:
    return align(word_keys(document.corpus), word_keys(old), document.corpus.offsets)


def partners_by_place(document: Document, original: Document) -> Ints:
    """For two readings of one running text: the one word of `original` under each token, or -1.

    A line of tags makes a word of `-tre`, where the same line without tags had `-` and `tre`.
    """
    corpus = original.corpus
    lettered = np.fromiter(map(has_letters, corpus.vocabulary.words), bool)
    words = np.flatnonzero(lettered[corpus.word_ids])
    starts, ends = original.spans[words].T
    first = ends.searchsorted(document.spans[:, 0], side="right")
    alone = starts.searchsorted(document.spans[:, 1]) == first + 1
    return np.where(alone, np.append(words, -1)[first], -1)


def as_written(project: Project) -> tuple[ReadOptions, Orthography]:
    """How to read a `tagged.conllu` of this project."""
    settings = project.settings
    return ReadOptions("conllu").following(settings), replace(settings.orthography, infer=False)


def read_tagged_result(project: Project, path: Path) -> Document:
    return read_texts(path, *as_written(project)).documents[0]


def edited_results(project: Project) -> Sequence[str]:
    written = Manifest.read(project.path).results
    digests = {name: digest_of(project.path / name) for name in (LEXICON, TAGGED)}
    return [n for n, digest in digests.items() if digest and digest not in written.get(n, [digest])]


def take_in_edits(project: Project, read_answers: Callable[[], Answers]) -> None:
    """Take what was edited in the project's own results as answers, and keep those files aside."""
    for name in edited_results(project):
        path, answers = project.path / name, read_answers()
        told = not is_changed(project.path, name, Manifest.read(project.path))
        copy = keep_aside(project.path, path)
        corrections = Corrections(project, Ledger(project.path), answers, name, copy.parent.name)
        try:
            if name == LEXICON:
                _refuse_if_cut(copy)
                taken = corrections.of_words(copy)
            else:
                document = read_tagged_result(project, copy)
                found = against_results(TaggedResults(project), document, authorship(document))
                partners = _partners(document, answers.anchors.written)
                if not found.ours:
                    raise TagsproutError("It has lost its marks of which tags are guesses.", "")
                taken = corrections.of_tokens(found, partners)
                if strange := strange_tags(found, answers.history):
                    raise TagsproutError(f"The tagset lacks {', '.join(strange[:10])}.", "")
            if told and not taken:
                continue
            outcome = f"Tags taken in from it as answers: {taken:,}."
        except TagsproutError as error:
            give = "--lexicon " * (name == LEXICON)
            line = f"Line {error.line}: " if error.line else ""
            outcome = (
                f"{line}{error.cause} To take its corrections in, mend the copy and give"
                f" `tagsprout induce` {give}{copy}."
            )
        logger.warning(
            f"{path} was edited or damaged, and is written again. A copy is kept as {copy}."
            f" {outcome}"
        )


def _refuse_if_cut(table: Path) -> None:
    """The last row of a cut table would look like one that a person had added."""
    header, *rows = table.read_bytes().split(b"\n")
    if rows and 1 < rows[-1].count(b"\t") <= header.count(b"\t") and b"_" not in rows[-1][-4:-3]:
        raise TagsproutError("Its last row is cut short.", "")
