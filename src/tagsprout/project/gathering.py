"""What people have said about a project's words, as evidence in today's tags."""

import logging
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from tagsprout.annotate.anchors import Anchors
from tagsprout.annotate.answers import Answers
from tagsprout.annotate.retagging import TagHistory
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Labels
from tagsprout.core.lexicon import Lexicon
from tagsprout.core.tagset import UNTAGGED, Tag, Tagset
from tagsprout.core.vocabulary import word_key
from tagsprout.formats.decoding import find_encoding
from tagsprout.formats.lexicon import read_lexicon
from tagsprout.project.categories import corpus_labels
from tagsprout.project.evidence import Evidence
from tagsprout.project.folder import Project
from tagsprout.project.reading import Texts

# The end of a word's line: nothing but the MISC column follows.
_GUESS = re.compile(r"(?m)TagSource=Model(?<=[\t|]TagSource=Model)(?:\|[^\t\n]*)?$")


def read_answers(project: Project, texts: Texts) -> Answers:
    anchors = Anchors(texts.documents, texts.corpus)
    return Answers(anchors, project.settings.tagset, project.log.read())


def gather_evidence(project: Project, texts: Texts) -> Evidence:
    """The lexicon, the input's own tags and the answers."""
    answers = read_answers(project, texts)
    if misfits := sum(1 for _ in answers.misfits(texts.corpus.vocabulary.ids)):
        logging.getLogger(__name__).info(
            "%s of the answers no longer fit the texts or the tagset. They are kept, and"
            " `tagsprout answers %s --misfits` lists them.",
            f"{misfits:,}",
            project.path,
        )
    corpus = texts.corpus.without_tags() if project.run.ignore_tags else without_guesses(texts)
    given = Evidence(
        lexicon=_stored_lexicon(project, answers.history, corpus),
        input_labels=_input_labels(project, corpus, answers.history),
    )
    return with_answers(given, answers)


def with_answers(evidence: Evidence, answers: Answers) -> Evidence:
    return replace(
        evidence,
        word_answers=answers.lexicon(),
        token_answers=answers.labels(),
        checks=answers.labels("check"),
    )


def without_guesses(texts: Texts) -> Corpus:
    """The corpus, less the tags that our own CoNLL-U marks as a model's and not a person's."""
    tags, first = texts.corpus.tags.copy(), 0
    for document in texts.documents:
        if document.format == "conllu":
            marks = [found.start() for found in _GUESS.finditer(document.text)]
            tags[first + np.searchsorted(document.spans[:, 0], marks) - 1] = UNTAGGED
        first += len(document.corpus)
    if guesses := np.count_nonzero(tags != texts.corpus.tags):
        logging.getLogger(__name__).info(
            "%s tags are marked TagSource=Model, so they count as guesses and are not kept."
            " Where you have corrected one, remove its mark.",
            f"{guesses:,}",
        )
    return texts.corpus.with_tags(texts.corpus.tagset, tags)


def _stored_lexicon(project: Project, history: TagHistory, corpus: Corpus) -> Lexicon:
    path = project.stored("lexicon")
    if path is None:
        return Lexicon()
    accepted = Tagset((*history.tagset.tags, *map(Tag, history.former_names)))
    entries = read_lexicon(path, accepted, project.read_options.encoding).entries
    _refuse_garbled(entries, corpus, project.read_options.encoding, path)
    return Lexicon({word: new for word, old in entries.items() if (new := history.entry(old))})


def _refuse_garbled(words: Iterable[str], corpus: Corpus, encoding: str, path: Path) -> None:
    """Beside legacy texts, a UTF-8 lexicon would lose each word that is not ASCII."""
    codec, used = find_encoding(encoding).codec_info, corpus.vocabulary.ids
    for word in words:
        if word not in used:
            meant = word_key(codec.encode(word, "replace")[0].decode(errors="replace"))
            if meant in used and "?" not in meant:
                raise TagsproutError(
                    f"This lexicon is in UTF-8, so --encoding {encoding} turns '{meant}' into"
                    f" '{word}'.",
                    "Save it as .xlsx, as UTF-8 with a byte order mark, or in the texts' encoding.",
                    path,
                )


def _input_labels(project: Project, corpus: Corpus, history: TagHistory) -> Labels:
    """A tag that was renamed since follows its new name. Others go through the category table."""
    former = Tagset.of(history.former_names)
    rows = corpus.tags_in(former).astype(np.int32)
    renamed = Labels(history.tagset, history.table(former.names), rows)
    others = corpus.with_tags(corpus.tagset, np.where(rows >= 0, UNTAGGED, corpus.tags))
    return renamed.over(corpus_labels(others, history.tagset, project.categories_path))
