"""A project's texts with the words that people have split, joined or respelled.

The files stay as they are. Each ruling names tokens as they are written there, and so it can be
undone in any order, and serves texts that come later.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tagsprout.annotate.anchors import NOWHERE, Anchors
from tagsprout.annotate.events import Event, undos_in_force
from tagsprout.core.casing import first_words
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Texts
from tagsprout.core.errors import TagsproutError
from tagsprout.core.settings import Orthography
from tagsprout.core.vocabulary import word_key
from tagsprout.project.answer_log import AnswerLog
from tagsprout.taggers.splitting.mending import (
    Change,
    Mender,
    apply,
    cased,
    joined_form,
    written_forms,
)
from tagsprout.taggers.splitting.words import Words, extended

MOST_WORDS = 10
LONGEST_WORD = 200


def standing_mends(log: AnswerLog) -> list[Event]:
    events = log.read(kinds=("mend", "undo", "redo")) if log.path.is_file() else []
    undone = undos_in_force(events)
    return [event for event in events if event.kind == "mend" and event.id not in undone]


def mender_of(mends: Sequence[Event], orthography: Orthography) -> Mender | None:
    """The rulings that are for all uses."""
    rules = {
        tuple(event.details["tokens"]): words
        for event, words in zip(mends, _words_today(mends), strict=True)
        if event.details["everywhere"]
    }
    return Mender(orthography, rules) if rules else None


def _words_today(mends: Sequence[Event]) -> list[Words]:
    """Each ruling's words, as later rulings on those very words leave them."""
    found: list[Words] = []
    for event in mends:
        tokens, words = event.details["tokens"], tuple(event.details["words"])
        if event.details["everywhere"] and len(tokens) == 1:
            for at, earlier in enumerate(found):
                if tokens[0] in earlier and 1 in (len(words), len(mends[at].details["tokens"])):
                    found[at] = sum((words if w == tokens[0] else (w,) for w in earlier), ())
        found.append(words)
    return found


def mend_texts(texts: Texts, mends: Sequence[Event]) -> Texts:
    """The texts with just these mends, whatever mends they had."""
    applied = tuple(event.id for event in mends)
    if applied == texts.mends:
        return texts
    texts = texts.unmended or texts
    if not mends:
        return texts
    anchors = Anchors(texts.documents, texts.corpus)
    mender = mender_of(mends, texts.orthography) or Mender(texts.orthography, {})
    once = _single_uses(anchors, mends)
    documents, origins = [], []
    standards: dict[int, str] = {}
    size = 0
    for document, first, own in zip(texts.documents, anchors.firsts, once, strict=False):
        mended, came_from = apply(document, mender.find(document, own))
        documents.append(mended)
        origins.append(came_from + first)
        if mended.amendments:
            standards |= {size + at: word for at, word in mended.amendments.standards.items()}
        size += len(came_from)
    corpus = Corpus.join([document.corpus for document in documents])
    vocabulary, ids = extended(corpus.vocabulary, list(standards.values()))
    word_ids = corpus.word_ids.copy()
    word_ids[list(standards)] = ids
    return replace(
        texts,
        documents=tuple(documents),
        corpus=corpus.with_words(vocabulary, word_ids),
        mends=applied,
        unmended=texts,
        origins=np.concatenate(origins),
    )


def _single_uses(anchors: Anchors, mends: Sequence[Event]) -> list[dict[int, Change]]:
    """By document. Any later ruling that was made at the same place replaces one."""
    found: list[dict[int, Change]] = [{} for _ in anchors.documents]
    for event, words in zip(mends, _words_today(mends), strict=True):
        places = anchors.place(event.marks)
        if (places == NOWHERE).any() or (np.diff(places) != 1).any():
            continue
        at = int(anchors.document_of(places[0]))
        document, first = anchors.documents[at], int(places[0] - anchors.firsts[at])
        end = first + len(places)
        found[at] = {f: one for f, one in found[at].items() if one.end <= first or f >= end}
        low, high = document.written[1].searchsorted([first, end]).tolist()
        tokens = written_forms(document, low, high)
        sentences = document.corpus.sentence_of(np.array([first, end - 1]))
        whole = (
            document.written[1][[low, high]].tolist() == [first, end] and len(set(sentences)) == 1
        )
        if (
            whole
            and len(tokens) == len(event.details["tokens"])
            and not event.details["everywhere"]
        ):
            found[at][first] = Change(end, tokens, cased(tokens, words))
    return found


def describe_mend(event: Event) -> tuple[str, str, Words]:
    """What kind of ruling it is, the tokens as they are written, and the words that they became."""
    tokens, words = tuple(event.details["tokens"]), tuple(event.details["words"])
    kind = "join" if len(tokens) > 1 else "split" if len(words) > 1 else "variant"
    return "unmend" if tokens == words else kind, " ".join(tokens), words


class Stretch(NamedTuple):
    """The written tokens behind some neighbouring words of the mended texts."""

    tokens: Words
    form: str  # As one token.
    keys: Words  # As a ruling names them: without a capital that only opens the sentence.
    unmended: range  # Their words before any mending.
    mended: range  # And now.
    words: Words

    @classmethod
    def behind(cls, texts: Texts, first: int, last: int) -> "Stretch":
        read = texts.unmended or texts
        origins = np.arange(len(texts.corpus)) if texts.origins is None else texts.origins
        inside = 0 <= first <= last < len(origins)
        if not inside or len(set(texts.corpus.sentence_of(np.array([first, last])))) > 1:
            raise TagsproutError("These words are not in one sentence.", "Choose others.")
        anchors = Anchors(read.documents, read.corpus)
        at = int(anchors.document_of(origins[first]))
        document, shift = read.documents[at], int(anchors.firsts[at])
        offsets = document.written[1] + shift
        low, high = offsets.searchsorted(origins[[first, last]], side="right") - np.array([1, 0])
        start, stop = origins.searchsorted(offsets[[low, high]]).tolist()
        end = int(origins[stop]) if stop < len(origins) else len(read.corpus)
        tokens = written_forms(document, low, int(offsets.searchsorted(end)))
        if not tokens:
            raise TagsproutError("This token is split in its own file.", "Change it there.")
        keys, lower = list(map(word_key, tokens)), word_key(texts.orthography.lower(tokens[0]))
        if first_words(document.corpus)[offsets[low] - shift] and keys[0][1:] == lower[1:]:
            keys[0] = lower
        form = joined_form(document, int(offsets[low]) - shift, tokens)
        words = tuple(texts.corpus.words(start, stop))
        return cls(tokens, form, tuple(keys), range(offsets[low], end), range(start, stop), words)

    def uses(self, texts: Texts) -> int:
        mender = Mender(texts.orthography, {self.keys: self.keys})
        return sum(len(mender.find(one)) for one in (texts.unmended or texts).documents)

    def ruling(self, texts: Texts, typed: Sequence[str], everywhere: bool) -> Event:
        """The event that makes these tokens those words."""
        words = tuple(word_key(" ".join(word.split())) for word in typed)
        if not 0 < len(words) <= MOST_WORDS or not all(0 < len(w) <= LONGEST_WORD for w in words):
            remedy = f"Give 1 to {MOST_WORDS} words, of at most {LONGEST_WORD} letters."
            raise TagsproutError("A token cannot become that.", remedy)
        if any(unicodedata.category(letter) in ("Cc", "Cs") for word in words for letter in word):
            raise TagsproutError("A word cannot hold a control character.", "Type it again.")
        if words == self.words and (not everywhere or words == self.tokens):
            raise TagsproutError("That changes nothing.", "Type the words as they should be.")
        if len(self.tokens) > 1 < len(words) and words != tuple(map(word_key, self.tokens)):
            raise TagsproutError("Joined tokens cannot be split elsewhere.", "Put them back first.")
        lower = (word_key(texts.orthography.lower(words[0])), *words[1:])
        opens = self.keys[0] != word_key(self.tokens[0]) and cased(self.tokens, lower) == words
        details: dict[str, Any] = {
            "tokens": self.keys,
            "words": lower if opens else words,
            "everywhere": everywhere,
        }
        read = texts.unmended or texts
        places = np.array(self.unmended)
        marks = Anchors(read.documents, read.corpus).marks(places, [""] * len(places))
        return Event("mend", marks=marks, details=details)
