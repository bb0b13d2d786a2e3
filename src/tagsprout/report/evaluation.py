"""An evaluation as a page, with a confusion matrix whose cells open example lines."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus
from tagsprout.evaluate.evaluation import NO_TAG, Evaluation, figures, percent
from tagsprout.evaluate.lines import Line, line_of
from tagsprout.evaluate.measures import contingency
from tagsprout.report.html.pages import TEMPLATES, direction, render, tag_colours

MAX_SIDE = 40  # The matrix keeps this many of the commonest tags.
EXAMPLES = 12
WORDS = 8


@dataclass(frozen=True)
class Cell:
    count: int
    share: float  # Of its gold tag's tokens.
    words: list[tuple[str, int]]
    lines: list[Line]


def evaluation_page(evaluation: Evaluation) -> str:
    gold, predicted = evaluation.gold, evaluation.predicted
    table = contingency(gold.tags, predicted.tags, len(predicted.tagset))
    column_names = dict(enumerate(predicted.tagset.names)) | {table.shape[1] - 1: NO_TAG}
    rows, columns = _sides(table, named=evaluation.tags is not None)
    column_of = np.where(predicted.tags < 0, table.shape[1] - 1, predicted.tags)
    cells = {}
    for row in rows:
        tokens = np.flatnonzero(gold.tags == row)
        for column in columns:
            if table[row, column]:
                cells[row, column] = _cell(gold, tokens[column_of[tokens] == column], len(tokens))
    return render(
        TEMPLATES / "evaluation.html",
        figures=list(figures(evaluation)),
        scores=evaluation.tags,
        rows={row: gold.tagset.names[row] for row in rows},
        columns={column: column_names[column] for column in columns},
        cells=cells,
        left_out=table.sum() - sum(cell.count for cell in cells.values()),
        colours=tag_colours(dict.fromkeys([*gold.tagset.names, *column_names.values()])),
        direction=direction(gold.vocabulary.words),
        percent=percent,
    )


def _sides(table: Ints, named: bool) -> tuple[list[int], list[int]]:
    """The rows and columns to show, ordered so that the best matches lie on the diagonal."""
    if named:
        columns = _commonest(np.append(table.sum(axis=1), 0) + table.sum(axis=0))
        columns.sort(key=lambda tag: tag == len(table))  # That of no prediction has no row.
        return [tag for tag in columns if tag < len(table) and table[tag].any()], columns
    rows, columns = _commonest(table.sum(axis=1)), _commonest(table.sum(axis=0))
    return rows, sorted(columns, key=lambda column: table[rows, column].argmax())


def _commonest(counts: Ints) -> list[int]:
    return np.argsort(-counts, kind="stable")[: min(MAX_SIDE, np.count_nonzero(counts))].tolist()


def _cell(corpus: Corpus, tokens: Ints, row_total: int) -> Cell:
    """Its examples are spread evenly through the corpus."""
    words = Counter(corpus.word_ids[tokens].tolist()).most_common(WORDS)
    shown = tokens[np.linspace(0, len(tokens) - 1, min(EXAMPLES, len(tokens))).astype(int)]
    return Cell(
        len(tokens),
        len(tokens) / row_total,
        [(corpus.vocabulary.typed[word], count) for word, count in words],
        [line_of(corpus, token) for token in shown.tolist()],
    )
