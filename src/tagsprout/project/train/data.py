"""What `train` learns from: tagged files, raw text and a lexicon, brought to one tagset."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from tagsprout.core.arrays import Ints, normalise_rows
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Document
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Labels
from tagsprout.core.lexicon import Lexicon
from tagsprout.core.settings import Settings
from tagsprout.core.tagset import MAX_TAGS, UNTAGGED, UPOS, Tagset
from tagsprout.formats.table import FORMATS
from tagsprout.formats.wordlists.checks import ALL_ROWS, PEOPLES_ROWS
from tagsprout.formats.wordlists.lexicon import read_lexicon
from tagsprout.project.reading import ReadOptions, find_files, read_corpus, read_texts
from tagsprout.project.reading.machines import Machines
from tagsprout.project.returns.authorship import without_guesses
from tagsprout.project.train.splitting import with_unseen_letters

log = logging.getLogger(__name__)

_ENOUGH_COVERAGE = 0.8


@dataclass(frozen=True, eq=False)
class TrainingData:
    corpus: Corpus
    labels: Labels
    raw: Corpus | None
    lexicon: Lexicon
    settings: Settings
    documents: Sequence[Document]  # The tagged files, each with the tags that are learned from.

    def summary(self) -> str:
        tagged = np.count_nonzero(self.labels.rows >= 0)
        amounts = {
            "tagged words": tagged,
            "untagged words": len(self.corpus) + len(self.raw or ()) - tagged,
            "lexicon entries": len(self.lexicon),
        }
        given = ", ".join(f"{count:,} {name}" for name, count in amounts.items() if count)
        return f"{given} and {len(self.corpus.tagset):,} tags"


def read_training_data(
    tagged: Sequence[Path],
    raw: Sequence[Path],
    lexicon_path: Path | None,
    settings: Settings,
    reading: ReadOptions,
    machines: Machines,
    reviewed: bool | None = None,
) -> TrainingData:
    if not tagged and not raw:
        raise TagsproutError("There is no text to train on.", "Name a tagged file or folder.")
    of_tags = reading.format and FORMATS[reading.format].has_tags
    raw_reading = replace(reading, format=None) if of_tags else reading
    column = (reading.column or settings.column).lower()
    if column == "xpos":
        settings, reading = replace(settings, column="xpos"), replace(reading, column="xpos")
    elif column == "upos":
        settings = replace(settings, column="upos")

    files = find_files(tagged or raw)
    texts = read_texts(files, reading, settings.orthography, machines)
    texts = without_guesses(texts, files, reviewed) if tagged else texts
    corpus = texts.corpus if tagged else texts.corpus.without_tags()
    sentence_counts = [document.corpus.sentence_count for document in texts.documents]
    more = read_corpus(raw, raw_reading, texts.orthography, machines) if tagged and raw else None
    orthography = with_unseen_letters(texts.documents, (more or texts).orthography)
    settings = replace(settings, orthography=orthography)

    place = tagged[0] if len(tagged) == 1 else None
    if lexicon_path is None and not (corpus.tags >= 0).any():
        raise TagsproutError(
            f"There are no tags to learn from (CoNLL-U's are read from {settings.column.upper()}).",
            "To grow a tagger from raw text, run `tagsprout induce`. If the file does have tags, "
            "check `format=` and `column=`.",
            place,
        )
    corpus = _in_declared_tags(corpus, settings.tagset, place)
    kinds = ALL_ROWS if reviewed else PEOPLES_ROWS
    read = partial(read_lexicon, encoding=reading.encoding, kinds=kinds)
    lexicon = _read_lexicon(lexicon_path, corpus.tagset, settings.tagset, read)
    tagset = _tagset(corpus.tagset, lexicon, settings.tagset)
    corpus = corpus.with_tags(tagset, corpus.tags_in(tagset))
    documents = _with_tags(texts.documents, corpus) if tagged else []
    corpus, labels = pool_annotations(corpus, sentence_counts)
    data = TrainingData(corpus, labels, more.corpus if more else None, lexicon, settings, documents)
    _check_coverage(data, lexicon_path)
    return data


def _with_tags(documents: Sequence[Document], joined: Corpus) -> list[Document]:
    shares = np.split(joined.tags, np.cumsum([len(document.corpus) for document in documents]))
    return [
        replace(document, corpus=document.corpus.with_tags(joined.tagset, tags))
        for document, tags in zip(documents, shares, strict=False)
    ]


def _in_declared_tags(corpus: Corpus, declared: Tagset, place: Path | None) -> Corpus:
    """A tagset in the settings is binding. Without one, the files' tags are taken as typed."""
    if declared == UPOS:
        return corpus
    names = [declared.match(name) for name in corpus.tagset.names]
    if None in names:
        stray = corpus.tagset.names[names.index(None)]
        cause = f"The tag {stray!r} is not in the tagset; the nearest is {declared.nearest(stray)}."
        raise TagsproutError(cause, "Correct it, or add it to the settings' tagset.", place)
    tagset = Tagset.of(sorted(set(map(str, names))))
    ids = np.array([*(tagset.ids[str(name)] for name in names), UNTAGGED])
    return corpus.with_tags(tagset, ids[corpus.tags])


def _read_lexicon(
    path: Path | None, used: Tagset, declared: Tagset, read: Callable[..., Lexicon]
) -> Lexicon:
    if path is None:
        return Lexicon()
    if declared != UPOS or (used and all(name in UPOS for name in used.names)):
        return read(path, declared)
    # The lexicon may bring tags of its own, but neither another case nor a slip makes one.
    as_typed = read(path, None)
    uses, known = _tag_uses(as_typed), used or UPOS
    new = [name for name in sorted(uses) if not known.match(name)]
    if not used and 2 * len(new) > len(uses):
        return as_typed
    if not used and all(_is_slip(name, uses[name]) for name in new):
        return read(path, UPOS)
    if new:
        log.info("The lexicon brings tags of its own: %s", " ".join(new[:20]))
    return read(path, Tagset.of([*known.names, *new]))


def _is_slip(tag: str, uses: int) -> bool:
    return uses <= 2 and bool(get_close_matches(tag.upper(), UPOS.names, 1, 0.75))


def _tag_uses(lexicon: Lexicon) -> Counter[str]:
    return Counter(tag for entry in lexicon.entries.values() for tag in entry.tags)


def _tagset(used: Tagset, lexicon: Lexicon, declared: Tagset) -> Tagset:
    """The tags that there is evidence for, with the descriptions that the settings give."""
    names = sorted({*used.names, *_tag_uses(lexicon)})
    if len(names) > MAX_TAGS:
        cause = f"The text and the lexicon have {len(names):,} tags, and the limit is {MAX_TAGS:,}."
        raise TagsproutError(cause, "Check that they use the same tagset.")
    plain = Tagset.of(names).tags
    return Tagset(
        tuple(declared.tags[declared.ids[t.name]] if t.name in declared else t for t in plain)
    )


def _check_coverage(data: TrainingData, lexicon_path: Path | None) -> None:
    """With no tagged word, all rests on how much of the text the lexicon covers."""
    if (data.labels.rows >= 0).any():
        return
    texts = [data.corpus, *([data.raw] if data.raw else [])]
    rows = np.concatenate([data.lexicon.rows(text, data.settings.orthography) for text in texts])
    covered = np.mean(rows >= 0)
    if not covered:
        raise TagsproutError(
            "The text has no tags, and uses none of this lexicon's words.",
            "Check that they are in the same language and spelling, or run `tagsprout induce`.",
            lexicon_path,
        )
    if covered < _ENOUGH_COVERAGE:
        log.info(
            f"The lexicon covers {covered:.0%} of the text. With so little, "
            "`tagsprout induce --lexicon` usually gives a better tagger."
        )


def pool_annotations(corpus: Corpus, sentence_counts: Sequence[int]) -> tuple[Corpus, Labels]:
    """The corpus without the sentences that repeat an earlier file's, and everyone's labels.

    `sentence_counts` says how many sentences each file gave. A token keeps its commonest tag, or
    the earliest file's in a tie.
    """
    original = _originals(corpus, sentence_counts)
    kept = np.flatnonzero(original == np.arange(len(original)))
    if len(kept) == len(original):
        return corpus, Labels.hard(corpus)
    pooled = corpus.select(kept)
    tagged = corpus.tags >= 0
    tokens = pooled.tokens_of(np.searchsorted(kept, original))[tagged]
    votes = corpus.tags[tagged]
    tags = pooled.tags.astype(np.int32)
    voted, earliest = np.unique(tokens, return_index=True)
    tags[voted] = votes[earliest]

    disputed = np.unique(tokens[votes != tags[tokens]])
    counted = np.isin(tokens, disputed)
    table = np.zeros((len(disputed), len(corpus.tagset)), np.float32)
    np.add.at(table, (np.searchsorted(disputed, tokens[counted]), votes[counted]), 1)
    rows = np.full(len(pooled), -1, np.int32)
    if len(disputed):
        log.info(
            "The files disagree on %s words of the sentences that they share.", f"{len(disputed):,}"
        )
        rows[disputed] = np.arange(len(disputed))
        tags[disputed] = (table + 0.5 * np.eye(table.shape[1])[tags[disputed]]).argmax(axis=1)
    pooled = pooled.with_tags(corpus.tagset, tags)
    return pooled, Labels(corpus.tagset, normalise_rows(table), rows).over(Labels.hard(pooled))


def _originals(corpus: Corpus, sentence_counts: Sequence[int]) -> Ints:
    """For each sentence, its first copy. A file's nth copy answers to another file's nth."""
    if len(sentence_counts) < 2:
        return np.arange(corpus.sentence_count)
    first: dict[tuple[bytes, int], int] = {}
    original: list[int] = []
    for start, end in pairwise(np.cumsum([0, *sentence_counts]).tolist()):
        copies: Counter[bytes] = Counter()
        for low, high in pairwise(corpus.offsets[start : end + 1].tolist()):
            words = corpus.word_ids[low:high].tobytes()
            copies[words] += 1
            original.append(first.setdefault((words, copies[words]), len(original)))
    return np.array(original)
