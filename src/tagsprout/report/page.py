"""Puts the report's parts together."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tagsprout.annotate.answers import Misfit
from tagsprout.annotate.estimate import Estimate
from tagsprout.core.arrays import Floats
from tagsprout.core.document import Texts
from tagsprout.core.labels import Tagging
from tagsprout.core.vocabulary import WordClasses
from tagsprout.evidence.base import Section
from tagsprout.naming.analysis import Analysis
from tagsprout.naming.universals.membership import Membership
from tagsprout.naming.universals.namer import Naming, explain, sample
from tagsprout.pipeline.combiner.blending import Trust
from tagsprout.report import overview, word_map
from tagsprout.report.forecast import FORECAST_KINDS
from tagsprout.report.html.pages import TEMPLATES, direction, render, tag_colours
from tagsprout.report.tagged import TaggedText, largest
from tagsprout.report.tags import tag_cards, tag_classes
from tagsprout.segment.check import check_orthography


def render_report(
    texts: Texts,
    analysis: Analysis,
    tagging: Tagging,
    beliefs: Floats,
    *,
    expected: tuple[float, float, float] | None = None,
    measured: Estimate | None = None,
    trust: Sequence[Trust] = (),
    sections: Sequence[Section] = (),
    misfits: Sequence[Misfit] = (),
) -> str:
    """The page, which names no folder and no time, so that the same input gives the same bytes.

    `beliefs` are folded words x tags. `expected` is the 10th, 50th and 90th percentile of other
    languages' accuracy on like grounds. `sections` come from the sources of evidence.
    """
    space_after = np.concatenate([document.space_after for document in texts.documents])
    text = TaggedText(analysis.corpus, analysis.folded, space_after, tagging)
    classes = tag_classes(text, analysis.clusterings)
    return render(
        TEMPLATES / "report.html",
        files=[Path(document.name).name for document in texts.documents],
        tokens=len(text.corpus),
        types=len(text.folded.vocabulary),
        sentences=text.corpus.sentence_count,
        tags_used=np.count_nonzero(text.tag_counts),
        confidence=float(text.confidence.mean()),
        direction=direction(map(text.word, largest(text.folded.counts, 1000))),
        colours=tag_colours(tagging.tagset.names),
        expected=expected,
        measured=measured,
        sources=overview.sources(text),
        trust=trust,
        forecast_from=[kind for kind in FORECAST_KINDS if any(one.kind == kind for one in trust)],
        beyond_forecast=any(one.kind not in FORECAST_KINDS for one in trust),
        misfits=misfits,
        samples=overview.sample_sentences(text),
        cards=tag_cards(text, classes, beliefs, analysis.morphology),
        naming=_explained(analysis, classes, beliefs),
        learned=analysis.learned is not None,
        labels=word_map.word_map(text, analysis.clusterings, beliefs),
        map_size=(word_map.WIDTH, word_map.HEIGHT),
        transitions=overview.transitions(text),
        doubts=overview.doubts(text, beliefs),
        rules=overview.rule_rows(text, analysis.morphology),
        paradigms=overview.paradigm_rows(analysis.morphology),
        numerals=analysis.morphology.numerals,
        sections=sections,
        visible=_visible,
        orthography=check_orthography(texts.documents, texts.orthography),
    )


def _explained(analysis: Analysis, classes: WordClasses, beliefs: Floats) -> Naming:
    """The universals speak of UPOS. For a tag with no map to it, the namer's beliefs stand in."""
    settings = analysis.settings
    mapped = beliefs @ settings.tagset.to_upos
    in_upos = mapped + (1 - mapped.sum(axis=1, keepdims=True)).clip(0) * analysis.beliefs
    membership = Membership.of_classes(sample(analysis.folded), classes)
    return explain(membership, in_upos, analysis.morphology, analysis.typology)


def _visible(character: str) -> str:
    """A mark on a dotted circle, and the code point of a character that has no ink."""
    kind = unicodedata.category(character)[0]
    if kind in "CZ":
        return f"U+{ord(character):04X}"
    return f"◌{character}" if kind == "M" else character
