"""Reads another tagger's output on our text as weak labels for our tokens.

That output may split, order or cover the text otherwise, so both texts are read as their characters
alone, without spaces. We follow them side by side, step over a small difference such as `du` for
`de le`, and after a large one look our place up afresh.
"""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Texts
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Labels
from tagsprout.core.progress import Progress
from tagsprout.core.tagset import UPOS, Tagset
from tagsprout.evidence.base import Evidence, EvidenceSource, Inputs, WeakLabels
from tagsprout.formats.conllu.reader import read_details
from tagsprout.formats.wordlists.categories import propose_tags
from tagsprout.naming.analysis import Analysis

LEAST_OVERLAP = 0.5
LEVELS = 20  # Confidences are rounded to this many, so that tokens share rows.
ANCHOR = 16  # Characters that must match to find a place anywhere.
STEP = 5  # Characters that must match to find a place close ahead.
REACH = 24
_QUOTES = str.maketrans(dict.fromkeys("‘’ʼ`", "'") | dict.fromkeys("“”„«»", '"'))


class HintSource(EvidenceSource):
    def __init__(self, inputs: Inputs) -> None:
        corpus, tagset = inputs.texts.corpus, inputs.settings.tagset
        self.hints = []
        for file in inputs.files["hints"]:
            with file.matching():
                self.hints.append(match_hints(file.read(), file.path, corpus, tagset))

    def evidence(self, analysis: Analysis, progress: Progress) -> Iterator[Evidence]:
        for hints in self.hints:
            yield Evidence(weak_labels=hints)


def match_hints(texts: Texts, path: Path, corpus: Corpus, tagset: Tagset = UPOS) -> WeakLabels:
    """The hints in `texts` may split the words otherwise, and cover more or less than `corpus`."""
    theirs = texts.corpus
    tags = _upos_tags(theirs, tagset, path)
    alignment = align(corpus, theirs)
    partners = alignment.partners
    found = np.append(tags, -1)[partners]
    if alignment.overlap < LEAST_OVERLAP or (found < 0).all():
        raise TagsproutError(
            f"These hints are for a different text. They begin “{_opening(theirs)}”, "
            f"and the text begins “{_opening(corpus)}”.",
            "Run the other tagger on this text, and give its output to `hints=`.",
            path,
        )
    confidence = np.concatenate([read_details(document)[1] for document in texts.documents])
    return hints_of(f"the hints in {path.name}", found, confidence[partners])


def hints_of(name: str, tags: Ints, confidence: Floats) -> WeakLabels:
    """From each token's UPOS id, or -1, and a confidence. What it lacks goes to the other tags."""
    sure = np.arange(2, LEVELS + 1)[:, None, None] / LEVELS
    identity = np.eye(len(UPOS))
    table = sure * identity + (1 - sure) * (1 - identity) / (len(UPOS) - 1)
    level = np.rint(confidence * LEVELS).clip(2, LEVELS).astype(np.int32) - 2
    rows = np.where(tags >= 0, level * len(UPOS) + tags, -1).astype(np.int32)
    return WeakLabels(name, Labels(UPOS, table.reshape(-1, len(UPOS)).astype(np.float32), rows))


def _upos_tags(theirs: Corpus, tagset: Tagset, path: Path) -> Ints:
    """Their tags as UPOS ids, by the project's own map or else by their usual meaning."""
    own = {tag.name: tag.upos for tag in tagset.tags}
    names = theirs.tagset.names
    meanings = [own.get(name) or next(iter(propose_tags(name, UPOS)), "") for name in names]
    tags = np.array([*(UPOS.ids.get(meaning, -1) for meaning in meanings), -1])[theirs.tags]
    tagged = np.count_nonzero(theirs.tags >= 0)
    if not tagged:
        remedy = "Give `hints=` CoNLL-U with a UPOS column, word/TAG as .pos, or columns as .vert."
        raise TagsproutError("These hints have no tags.", remedy, path)
    if np.count_nonzero(tags >= 0) < tagged / 2:
        unknown = [name for name, meaning in zip(names, meanings, strict=True) if not meaning]
        raise TagsproutError(
            f"Most of these hints' tags are not UPOS: {', '.join(unknown[:5])}.",
            "Have the other tagger write UPOS, or map its tags to UPOS in the settings' tagset.",
            path,
        )
    return tags


def _opening(corpus: Corpus) -> str:
    return " ".join(corpus.words(0, 6))[:60]


def _plain(word: str) -> str:
    """Without what taggers change in passing: case, spaces and the style of quotes."""
    plain = unicodedata.normalize("NFKD", word.casefold()).translate(_QUOTES).replace("''", '"')
    return "".join(plain.split()) or " "


class _Characters:
    def __init__(self, corpus: Corpus) -> None:
        words = [_plain(word) for word in corpus.vocabulary.words]
        self.tokens = [words[word] for word in corpus.word_ids.tolist()]
        self.text = "".join(self.tokens)
        self.lengths = np.array([len(word) for word in words])[corpus.word_ids]
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.is_mark: Bools = ~np.array([any(map(str.isalnum, w)) for w in words])[corpus.word_ids]

    @cached_property
    def _index(self) -> tuple[Ints, Ints]:
        hashes = np.fromiter((hash(self.text[at : at + ANCHOR]) for at in self.starts), np.int64)
        order = np.argsort(hashes, kind="stable")
        return hashes[order], self.starts[order]

    def find(self, anchor: str, after: int) -> int:
        """Where a token starts with `anchor`, past `after` if there is a choice; or -1."""
        hashes, starts = self._index
        key = hash(anchor)
        places = starts[hashes.searchsorted(key) : hashes.searchsorted(key, "right")]
        return int(places[places.searchsorted(after) % len(places)]) if len(places) else -1


@dataclass(frozen=True, eq=False)
class HintOverlap:
    partners: Ints  # For each of our tokens, the one of theirs that covers most of it, or -1.
    overlap: float  # The share of the shorter text that is in both, less what chance would find.


def align(ours: Corpus, theirs: Corpus) -> HintOverlap:
    our, their = _Characters(ours), _Characters(theirs)
    places, jumps = _follow(our, their)
    found = places >= 0
    partners = np.full(len(ours), -1)
    partners[found] = _widest(their.starts, places[found], (places + our.lengths)[found])
    # The full stop that we split off their `Mr.` is no noun, and neither is a word a full stop.
    partners[our.is_mark != their.is_mark[partners]] = -1
    matched = our.lengths[found].sum() - ANCHOR * jumps
    return HintOverlap(partners, float(matched / min(len(our.text), len(their.text))))


def _follow(our: _Characters, their: _Characters) -> tuple[Ints, int]:
    """Where each of our tokens starts in their characters, or -1; and how often we looked it up."""
    places = np.full(len(our.tokens), -1)
    start = cursor = jumps = 0
    missed = 0  # Characters since the last match.
    for index, token in enumerate(our.tokens):
        place = -1
        if not missed and their.text.startswith(token, cursor):
            place = cursor
        elif missed <= REACH:
            ahead = our.text[start : start + max(STEP, len(token))]
            place = their.text.find(ahead, cursor, cursor + REACH + len(ahead))
        if place < 0:
            place = their.find(our.text[start : start + ANCHOR], cursor)
            place = place if place >= 0 and their.text.startswith(token, place) else -1
            jumps += place >= 0
        start += len(token)
        if place < 0:
            missed += len(token)
        else:
            places[index], cursor, missed = place, place + len(token), 0
    return places, jumps


def _widest(token_starts: Ints, starts: Ints, ends: Ints) -> Ints:
    """The token that covers most of each span."""
    first = np.searchsorted(token_starts, starts, "right") - 1
    last = np.searchsorted(token_starts, ends) - 1
    for span in np.flatnonzero(last > first):
        edges = [starts[span], *token_starts[first[span] + 1 : last[span] + 1], ends[span]]
        first[span] += np.diff(edges).argmax()
    return first
