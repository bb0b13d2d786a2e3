"""An audit as a page: each drifting word's plot, and the likely errors in their lines."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from tagsprout.evaluate.drift import Drift
from tagsprout.formats.html.charts import line_chart
from tagsprout.formats.html.colours import tag_colours
from tagsprout.formats.html.pages import direction, render
from tagsprout.project.audit.checking import Audit

PLOTTED_TAGS = 5


def audit_page(audit: Audit) -> str:
    colours = tag_colours(audit.corpus.tagset.names)
    return render(
        Path(__file__).with_name("page.html"),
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
