"""Which of the texts' own tags count, and where the answers about words disagree with them."""

from collections.abc import Iterator

import numpy as np

from tagsprout.annotate.answers import Answers, Misfit
from tagsprout.core.arrays import Bools
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Texts
from tagsprout.core.labels import Labels, Source
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UNTAGGED
from tagsprout.project.folder import Project
from tagsprout.project.returns.authorship import of_input


def own_tags(project: Project, texts: Texts, answers: Answers) -> tuple[Corpus, Bools | None]:
    """The corpus with only a person's tags, and those that merely repeat a word's entry."""
    files, corpus, raw = project.manifest.texts, texts.corpus, texts.unmended or texts
    origins = np.arange(len(corpus)) if texts.origins is None else texts.origins
    found = [of_input(project.path, *pair) for pair in zip(files, raw.documents, strict=True)]
    sizes = [len(one.corpus) for one in found]
    ignored = np.repeat([file.ignore_tags for file in files], sizes)[origins]
    if not any(one.ours for one in found):
        return corpus.with_tags(corpus.tagset, np.where(ignored, UNTAGGED, corpus.tags)), None
    whole = Corpus.join([one.corpus for one in found])
    mended_away = (corpus.tags < 0) & (raw.corpus.tags[origins] >= 0)
    corpus = corpus.with_tags(whole.tagset, np.where(mended_away, UNTAGGED, whole.tags[origins]))
    sources = np.concatenate([one.sources for one in found])
    reviewed = np.repeat([file.reviewed for file in files], sizes)
    sources = np.where(reviewed & (sources == Source.MODEL), Source.INPUT, sources)[origins]
    # The log has the last word on what it was told, since that may have been undone or revised.
    words, spellings = answers.words_ever_answered(), corpus.vocabulary.words
    answered = np.array([word.casefold() in words for word in spellings], bool)[corpus.word_ids]
    single = (sources == Source.TOKEN_ANSWER) | np.concatenate([one.changed for one in found])[
        origins
    ]
    dropped = np.where(single, answers.tokens_ever_tagged(), answered & (sources < Source.INPUT))
    tags = np.where(ignored | dropped | (sources == Source.MODEL), UNTAGGED, corpus.tags)
    return corpus.with_tags(corpus.tagset, tags), sources < Source.INPUT


def conflicts(
    answers: Answers, own: Labels, folded: Corpus, orthography: Orthography
) -> Iterator[Misfit]:
    """The answers about words that leave out a tag which the texts give to one of their uses."""
    lexicon = answers.lexicon()
    if not lexicon or not (own.rows >= 0).any():
        return
    rows, words = lexicon.rows(folded, orthography), list(lexicon.entries)
    tokens = np.flatnonzero((rows >= 0) & (own.rows >= 0) & (answers.labels().rows < 0))
    pairs = np.column_stack([rows[tokens], own.rows[tokens]])
    pairs, counts = np.unique(pairs, axis=0, return_counts=True)
    apart = ~(lexicon.table(own.tagset)[pairs[:, 0]] * own.table[pairs[:, 1]]).any(axis=1)
    uses: dict[str, list[str]] = {}
    for (word, row), count in zip(pairs[apart].tolist(), counts[apart].tolist(), strict=True):
        tag = own.tagset.names[own.table[row].argmax()]
        uses.setdefault(words[word], []).append(f"{count:,} as {tag}")
    for word, tagged in uses.items():
        reason = (
            f"It conflicts with the texts' own tags for its uses, which stand: {', '.join(tagged)}."
        )
        event = answers.by_word[word][-1]
        yield Misfit(event, word, event.entries[word].tags, reason)
