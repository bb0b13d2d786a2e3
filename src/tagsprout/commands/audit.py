"""Finding suspect tags with a held-out tagger, and drifting words across sections."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Texts
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import Files
from tagsprout.core.labels import Labels
from tagsprout.core.notebook import html_table
from tagsprout.core.progress import Progress, part_of, silent
from tagsprout.core.settings import Orthography
from tagsprout.core.vocabulary import word_key
from tagsprout.evaluate.drift import Drift, find_drift
from tagsprout.evaluate.folds import split_folds, tagged_sentences
from tagsprout.evaluate.lines import Line, line_of
from tagsprout.evaluate.suspects import SecondOpinion, rank_suspects
from tagsprout.project.reading import (
    BY_EXTENSION,
    NO_SETTINGS,
    ReadOptions,
    find_files,
    read_tagged,
)
from tagsprout.project.reading.places import Place, places_of
from tagsprout.project.returns.authorship import without_guesses
from tagsprout.report.html.charts import line_chart
from tagsprout.report.html.pages import TEMPLATES, direction, render, tag_colours
from tagsprout.taggers.crf_training import CrfOptions, train_crf

log = logging.getLogger(__name__)

FOLDS = 5
QUICK_CRF = CrfOptions(visits=1_500_000, most_epochs=8, learners=1)
BATCH_SENTENCES = 2000  # Bounds the memory of the tagger's probabilities.
DRIFTING_WORDS = 6
MAX_SECTIONS, MIN_SECTIONS, SECTION_TOKENS = 25, 4, 4000
COLUMNS = (
    *("rank", "file", "line", "sentence", "token"),
    *("word", "tag", "suggestion", "score", "reason", "context"),
)


@dataclass(frozen=True)
class LikelyError:
    place: Place
    line: Line
    tag: str
    suggestion: str
    score: float
    reason: str


@dataclass(frozen=True, eq=False)
class Audit:
    corpus: Corpus
    findings: list[LikelyError]  # The likeliest errors first.
    sections: list[str]
    drift: list[Drift]

    def rows(self) -> list[dict[str, Any]]:
        """The findings, with the keys in `COLUMNS`."""
        return [
            {"rank": rank, **asdict(found.place), "word": found.line.word, "tag": found.tag}
            | {"suggestion": found.suggestion, "score": round(found.score, 2)}
            | {"reason": found.reason, "context": str(found.line)}
            for rank, found in enumerate(self.findings, 1)
        ]

    def to_json(self) -> dict[str, Any]:
        drift = [asdict(word) for word in self.drift]
        return {"errors": self.rows(), "sections": self.sections, "drift": drift}

    def to_tsv(self) -> str:
        rows = [["" if row[c] is None else str(row[c]) for c in COLUMNS] for row in self.rows()]
        return "".join("\t".join(row) + "\n" for row in (COLUMNS, *rows))

    def _repr_html_(self) -> str:
        return html_table(COLUMNS, (list(row.values()) for row in self.rows()))


def audit(
    paths: Files,
    *,
    top: int = 100,
    words: Sequence[str] = (),
    sections: int | None = None,
    reviewed: bool | None = None,
    reading: ReadOptions = BY_EXTENSION,
    orthography: Orthography = NO_SETTINGS,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
) -> Audit:
    """Find the likely errors in a tagged corpus, and the words whose tags drift through it.

    Args:
        paths: Tagged files or folders.
        top: How many likely errors to give.
        words: The words whose drift to give. By default, those that drift most.
        sections: How many equal parts to compare. By default the files, if there are a few.
        reviewed: A person has checked every tag. Otherwise our own guesses are left out.
        reading: How to read the files, where their extensions are not enough.
        orthography: The language's letters, sentence ends and case folding.
        seed: The same seed and input give the same result.
        threads: How many to use. By default, one for each core.
        progress: Called with the name of each step and the share of the work that is done.
    """
    files = find_files(paths)
    texts = without_guesses(read_tagged(files, reading, orthography), files, reviewed)
    corpus = texts.corpus
    section_of, names = _sections(texts, sections)
    drift = find_drift(corpus, section_of, DRIFTING_WORDS, [_word_id(corpus, w) for w in words])
    opinion = second_opinion(corpus, texts.orthography, seed, threads, progress)
    suspects = rank_suspects(corpus, opinion, top)
    places = places_of(texts, [suspect.token for suspect in suspects])
    findings = [
        LikelyError(
            place,
            line_of(corpus, suspect.token),
            corpus.tagset.names[corpus.tags[suspect.token]],
            suspect.suggestion,
            suspect.score,
            suspect.reason,
        )
        for suspect, place in zip(suspects, places, strict=True)
    ]
    if drift and not words:
        log.info("Tags drift across the sections for: %s", " ".join(word.word for word in drift))
    return Audit(corpus, findings, names, drift)


def second_opinion(
    corpus: Corpus,
    orthography: Orthography = NO_SETTINGS,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
) -> SecondOpinion:
    """What a CRF trained on the other folds says of each tag. One sentence gets no opinion."""
    opinion = SecondOpinion.blank(len(corpus))
    count = min(FOLDS, len(tagged_sentences(corpus)))
    for number, fold in enumerate(
        split_folds(corpus, count, interleaved=True) if count > 1 else ()
    ):
        tagger = train_crf(
            fold.training,
            Labels.hard(fold.training),
            orthography=orthography,
            options=QUICK_CRF,
            seed=seed,
            threads=threads,
            progress=part_of(progress, number / count, (number + 1) / count),
        )
        sentences = np.arange(fold.test.sentence_count)
        for batch in np.split(sentences, sentences[BATCH_SENTENCES::BATCH_SENTENCES]):
            part = fold.test.select(batch)
            tokens = fold.tokens[fold.test.tokens_of(batch)]
            opinion.record(tokens, part.tags, tagger.probabilities(part))
    return opinion


def _sections(texts: Texts, count: int | None) -> tuple[Ints, list[str]]:
    """Each token's section, and their names. A few files are the sections; else equal parts."""
    size = len(texts.corpus)
    documents = [document for document in texts.documents if len(document.corpus)]
    if count is None and 2 <= len(documents) <= MAX_SECTIONS:
        sizes = [len(document.corpus) for document in documents]
        return np.repeat(np.arange(len(sizes)), sizes), [Path(d.name).name for d in documents]
    count = min(size, count or min(max(size // SECTION_TOKENS, MIN_SECTIONS), MAX_SECTIONS))
    return np.arange(size) * count // size, [str(number + 1) for number in range(count)]


def _word_id(corpus: Corpus, word: str) -> int:
    found = corpus.vocabulary.ids.get(word_key(word), -1)
    if not (corpus.tags[corpus.word_ids == found] >= 0).any():
        cause = f"The corpus has no tagged use of {word!r}."
        raise TagsproutError(cause, "Check the spelling and capitals of `words=`.")
    return found


PLOTTED_TAGS = 5


def audit_page(audit: Audit) -> str:
    colours = tag_colours(audit.corpus.tagset.names)
    return render(
        TEMPLATES / "audit.html",
        audit=audit,
        plots=[(drift, _plot(drift, audit.sections, colours)) for drift in audit.drift],
        colours=colours,
        direction=direction(audit.corpus.vocabulary.words),
    )


def _plot(drift: Drift, sections: Sequence[str], colours: Mapping[str, str]) -> str:
    totals = [sum(uses) or math.nan for uses in zip(*drift.counts.values(), strict=True)]
    series = {
        tag: [(section, 100 * uses / totals[section]) for section, uses in enumerate(counts)]
        for tag, counts in list(drift.counts.items())[:PLOTTED_TAGS]
    }
    numbers = [str(number + 1) for number in range(len(sections))]
    return line_chart(
        series,
        "Section",
        "% of the word's uses",
        y_range=(0, 100),
        x_names=numbers,
        colours=colours,
        size=(500, 240),
    )
