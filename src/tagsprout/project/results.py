"""The four files that a project gives its user."""

from pathlib import Path
from typing import BinaryIO

import numpy as np

from tagsprout.core.corpus import Corpus
from tagsprout.core.files import atomic_write
from tagsprout.core.labels import Labels, Source, Tagging
from tagsprout.core.lexicon import Entry, Lexicon
from tagsprout.formats.conllu import write_conllu
from tagsprout.formats.lexicon import write_lexicon
from tagsprout.project.analysis import Analysis
from tagsprout.project.evidence import Evidence
from tagsprout.project.expectation import expected_accuracy
from tagsprout.project.folder import LEXICON, MODEL, REPORT, TAGGED, Project
from tagsprout.project.gathering import read_answers
from tagsprout.project.grow import Growth
from tagsprout.project.reading import Texts
from tagsprout.project.report import render_report
from tagsprout.taggers.model import save_model


def write_results(
    folder: Path,
    project: Project,
    texts: Texts,
    analysis: Analysis,
    evidence: Evidence,
    growth: Growth,
) -> None:
    tagging = _with_checks(growth.tagging, evidence.checks)
    save_model(growth.model, folder / MODEL)
    with atomic_write(folder / TAGGED) as file:
        write_conllu(file, texts.documents, tagging, details=True, column=analysis.settings.column)
    with atomic_write(folder / LEXICON) as file:
        _write_words(file, analysis.folded, tagging)
    report = render_report(
        texts,
        analysis,
        tagging,
        growth.beliefs,
        expected=expected_accuracy(len(texts.corpus), project.run.namer),
        typology=analysis.typology,
        trust=growth.trust,
        coverage=evidence.coverage,
        misfits=list(read_answers(project, texts).misfits(texts.corpus.vocabulary.ids)),
    )
    with atomic_write(folder / REPORT) as file:
        file.write(report.encode())


def _with_checks(tagging: Tagging, checks: Labels | None) -> Tagging:
    """The blind sample is kept from the tagger, but its tags are a person's all the same."""
    if checks is None or not len(tokens := np.flatnonzero(checks.rows >= 0)):
        return tagging
    tags, confidence, sources = map(np.array, (tagging.tags, tagging.confidence, tagging.sources))
    shares = checks.table[checks.rows[tokens]]
    tags[tokens], confidence[tokens] = shares.argmax(axis=1), shares.max(axis=1)
    sources[tokens] = Source.TOKEN_ANSWER
    return Tagging(tagging.tagset, tags, confidence, sources)


def _write_words(file: BinaryIO, corpus: Corpus, tagging: Tagging) -> None:
    """Each word with the tags that its tokens got, commonest word and commonest tag first."""
    names, counts = tagging.tagset.names, corpus.counts
    keys = corpus.word_ids.astype(np.int64) * len(names) + tagging.tags
    pairs, uses = np.unique(keys, return_counts=True)
    words, tags = np.divmod(pairs, len(names))
    order = np.lexsort((-uses, words, -counts[words]))
    found: dict[int, dict[str, float]] = {}
    for word, tag, used in np.column_stack([words, tags, uses])[order].tolist():
        found.setdefault(word, {})[names[tag]] = used
    confidence = np.bincount(corpus.word_ids, tagging.confidence) / counts
    # A word is a person's work only if all of its tokens are.
    sources = np.full(len(counts), max(Source), np.int8)
    np.minimum.at(sources, corpus.word_ids, np.asarray(tagging.sources))
    typed, listed = corpus.vocabulary.typed, list(found)
    entries = {typed[word]: Entry(tuple(has), tuple(has.values())) for word, has in found.items()}
    columns = {
        "count": counts[listed].tolist(),
        "confidence": confidence[listed].round(3).tolist(),
        "source": [Source(source).label for source in sources[listed].tolist()],
    }
    write_lexicon(file, Lexicon(entries), columns)
