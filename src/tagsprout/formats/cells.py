"""Lines, cells and tags of a passage, found for all its tokens at once."""

from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Passage
from tagsprout.core.kernels import kernel
from tagsprout.core.spans import intern_spans
from tagsprout.core.tagset import MAX_TAGS, UNTAGGED, Tagset


@dataclass(frozen=True, eq=False)
class Lines:
    """Line `i` is `spans[i]`, and its tabs stand at `tabs[first_tab[i]:][:tab_count[i]]`."""

    spans: Ints
    tabs: Ints
    first_tab: Ints
    tab_count: Ints

    @classmethod
    def of(cls, codes: Ints) -> "Lines":
        marks = np.flatnonzero(codes <= ord("\n"))
        spans, tabs = np.empty((len(marks) + 1, 2), np.int64), np.empty(len(marks) + 1, np.int64)
        firsts = np.empty(len(marks) + 2, np.int64)
        count = _find_lines(codes, marks, spans, tabs, firsts)
        return cls(
            spans[:count], tabs[: firsts[count] + 1], firsts[:count], np.diff(firsts[: count + 1])
        )

    def cells(self, lines: Ints, column: int) -> Ints:
        """The spans of one column of those lines; empty where a line has too few."""
        starts, ends = self.spans.take(lines, axis=0).T
        tab = self.first_tab.take(lines) + column
        if column:
            starts = np.minimum(self.tabs.take(tab - 1, mode="clip") + 1, ends)
        return np.column_stack([starts, np.minimum(self.tabs.take(tab, mode="clip"), ends)])


def trim(codes: Ints, spans: Ints, unwanted: Bools) -> Ints:
    """The spans without the characters at their edges that are `unwanted`, by code point."""
    trimmed = np.array(spans, np.int32, order="C")
    _trim(codes, trimmed, unwanted)
    return trimmed


def offsets_of(groups: Ints) -> Ints:
    """Sentence offsets, from a number for each token that changes when the sentence does."""
    return np.append(np.flatnonzero(np.diff(groups, prepend=-1)), len(groups))


def with_tag_cells(corpus: Corpus, codes: Ints, cells: Ints, passage: Passage) -> Corpus:
    """The corpus with the tags in those cells. `_` or nothing is no tag."""
    spellings, ids = intern_spans(codes, cells)
    typed = [spelling.strip() for spelling in spellings.words]
    names = sorted(set(typed) - {"_", ""})
    # No real tagset is many times the size of the vocabulary that it tags.
    if len(names) > min(MAX_TAGS, 100 + 3 * len(corpus.vocabulary)):
        cause = (
            f"There are {len(names):,} different tags for {len(corpus.vocabulary):,} different "
            f"words; the limit is {MAX_TAGS:,} tags."
        )
        raise passage.error(0, cause, "Check whether the word and tag columns are swapped.")
    tagset = Tagset.of(names)
    tags = np.array([tagset.ids.get(name, UNTAGGED) for name in typed], np.int16)
    return corpus.with_tags(tagset, tags[ids])


@kernel
def _find_lines(codes: Ints, marks: Ints, spans: Ints, tabs: Ints, firsts: Ints) -> int:
    """Sorts the tabs and line breaks among `marks`, and returns the number of lines."""
    line = tab = spans[0, 0] = firsts[0] = 0
    for at in marks:
        tabs[tab] = at
        tab += codes[at] == 9
        if codes[at] == 10:
            spans[line, 1], spans[line + 1, 0], firsts[line + 1] = at, at + 1, tab
            line += 1
    spans[line, 1] = tabs[tab] = len(codes)
    firsts[line + 1] = tab
    return line + 1


@kernel
def _trim(codes: Ints, spans: Ints, unwanted: Bools) -> None:
    for row in range(len(spans)):
        while spans[row, 0] < spans[row, 1] and unwanted[codes[spans[row, 0]]]:
            spans[row, 0] += 1
        while spans[row, 0] < spans[row, 1] and unwanted[codes[spans[row, 1] - 1]]:
            spans[row, 1] -= 1
