"""The user's lexicon, whose tags follow any later changes to the tagset."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

import numpy as np

from tagsprout.annotate.retagging import TagHistory
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Source
from tagsprout.core.lexicon import Entry, Lexicon
from tagsprout.core.progress import Progress
from tagsprout.core.vocabulary import word_key
from tagsprout.evidence.base import Evidence, EvidenceSource, Inputs
from tagsprout.formats.decoding import find_encoding
from tagsprout.formats.wordlists.checks import ALL_ROWS
from tagsprout.formats.wordlists.lexicon import read_lexicon
from tagsprout.naming.analysis import Analysis


class LexiconSource(EvidenceSource):
    """A word that several lexicons list has the tags of them all.

    In a lexicon that we wrote, the changed rows have become answers. Those and the other rows of a
    person's count only for words about which the project knows nothing else.
    """

    def __init__(self, inputs: Inputs) -> None:
        history = inputs.answers.history
        own: dict[str, Entry] = {}
        summaries: dict[str, Entry] = {}
        repeated: dict[str, Entry] = {}
        for file in inputs.files["lexicon"]:
            read = partial(read_lexicon, file.path, history.accepted, file.encoding)
            entries = read(ALL_ROWS if file.reviewed else ["own"]).entries
            _refuse_garbled(entries, inputs.texts.corpus, file.encoding, file.path)
            for word, entry in _today(entries, history).items():
                tags = dict.fromkeys((*own.get(word, entry).tags, *entry.tags))
                own[word] = entry if tuple(tags) == entry.tags else Entry(tuple(tags))
            if not entries:
                summaries |= _today(read(["summary"]).entries, history)
                repeated |= _today(read(["changed", "entry"]).entries, history)
        if summaries:
            corpus = inputs.own_tags
            known = {
                corpus.vocabulary.words[w] for w in np.unique(corpus.word_ids[corpus.tags >= 0])
            }
            known |= {mark.spelling for event in inputs.answers.events for mark in event.marks}
            known = set(map(str.casefold, known))
            repeated |= {w: entry for w, entry in summaries.items() if w.casefold() not in known}
        known = inputs.answers.words_ever_answered() if repeated else set()
        repeated = {word: entry for word, entry in repeated.items() if word.casefold() not in known}
        self.lexicon = Lexicon(repeated | own)
        answered = inputs.answers.lexicon().entries
        if apart := [w for w in answered if w in own and {*own[w].tags} != {*answered[w].tags}]:
            logging.getLogger(__name__).info(
                "These words' answers conflict with the lexicon, and stand: %s%s.",
                ", ".join(apart[:20]),
                f" and {len(apart) - 20:,} more" * (len(apart) > 20),
            )

    def evidence(self, analysis: Analysis, progress: Progress) -> Iterator[Evidence]:
        yield Evidence(Source.LEXICON, words=self.lexicon)


def _today(entries: Mapping[str, Entry], history: TagHistory) -> dict[str, Entry]:
    return {word: new for word, entry in entries.items() if (new := history.entry(entry))}


def _refuse_garbled(words: Iterable[str], corpus: Corpus, encoding: str, path: Path) -> None:
    """Beside legacy texts, a UTF-8 lexicon would lose each word that is not ASCII."""
    codec, used = find_encoding(encoding).codec_info, corpus.vocabulary.ids
    for word in words:
        if word not in used:
            meant = word_key(codec.encode(word, "replace")[0].decode(errors="replace"))
            if meant in used and "?" not in meant:
                raise TagsproutError(
                    f"This lexicon is in UTF-8, so `encoding={encoding}` turns '{meant}' into"
                    f" '{word}'.",
                    "Save it as .xlsx, as UTF-8 with a byte order mark, or in the texts' encoding.",
                    path,
                )
