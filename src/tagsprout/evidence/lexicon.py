"""The user's lexicon, whose tags follow any later changes to the tagset."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Source
from tagsprout.core.lexicon import Lexicon
from tagsprout.core.progress import Progress
from tagsprout.core.tagset import Tag, Tagset
from tagsprout.core.vocabulary import word_key
from tagsprout.evidence.base import Evidence, EvidenceSource, Inputs
from tagsprout.formats.decoding import find_encoding
from tagsprout.formats.wordlists.lexicon import read_lexicon
from tagsprout.naming.analysis import Analysis


class LexiconSource(EvidenceSource):
    def __init__(self, inputs: Inputs) -> None:
        self.lexicon = Lexicon()
        for file in inputs.files["lexicon"]:
            history = inputs.answers.history
            accepted = Tagset((*history.tagset.tags, *map(Tag, history.former_names)))
            entries = read_lexicon(file.path, accepted, file.encoding).entries
            _refuse_garbled(entries, inputs.texts.corpus, file.encoding, file.path)
            renamed = ((word, history.entry(entry)) for word, entry in entries.items())
            self.lexicon |= Lexicon({word: entry for word, entry in renamed if entry})

    def evidence(self, analysis: Analysis, progress: Progress) -> Iterator[Evidence]:
        yield Evidence(Source.LEXICON, words=self.lexicon)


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
