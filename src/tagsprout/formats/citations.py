"""How an export names its texts and sentences, so that they can be cited.

A sentence's id is its file's name, its text's title and its reference, as in `tales-The_dog-7`.
Nothing in it depends on other files, or on the other texts of its own file.
"""

import ntpath
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import regex

from tagsprout.core.document import Document
from tagsprout.core.settings import TagColumn

_LONGEST_PART = 60
_NOT_IN_IDS = regex.compile(r"[^\p{L}\p{M}\p{N}.:_-]+")


@dataclass(frozen=True)
class Layout:
    """How one document, or one passage of it, goes into an export."""

    details: bool = False
    column: TagColumn = "upos"
    label: str = "text"  # What its file is called in ids.
    passage: int = 1  # Later passages cannot know how many sentences came before them.
    ends: bool = True  # It is its file's last passage.
    alone: bool = True  # The export has no other file.
    glossed: Callable[[], bool] = bool  # Whether any document of the export has lemmas or glosses.


class UniqueNames:
    """Gives each name as it is the first time, and then as `name~2`, `name~3` and so on."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def __call__(self, name: str) -> str:
        uses = self._uses[name] = self._uses.get(name, 0) + 1
        return name if uses == 1 else f"{name}~{uses}"


def file_name(document: Document) -> str:
    return one_line(ntpath.basename(document.name))


def file_label(name: str) -> str:
    stem, _, ending = (whole := ntpath.basename(name.removesuffix(".gz"))).rpartition(".")
    return _slug(stem if stem and ending else whole) or "text"


def one_line(text: str) -> str:
    return " ".join(text.split())


def _slug(text: str) -> str:
    return _NOT_IN_IDS.sub("_", unicodedata.normalize("NFC", text))[:_LONGEST_PART].strip("_")


class CitedText(NamedTuple):
    id: str
    title: str


@dataclass(frozen=True, eq=False)
class Citations:
    document: Document
    layout: Layout

    @cached_property
    def texts(self) -> Mapping[int, CitedText]:
        """By the first sentence of each. A later passage may begin in the middle of one."""
        label, unique = self.layout.label, UniqueNames()
        titles = ({0: ""} if self.layout.passage == 1 else {}) | dict(self.document.titles)
        return {
            first: CitedText(unique(_joined(label, _slug(title))), one_line(title))
            for first, title in sorted(titles.items())
        }

    def prefix(self, text: CitedText | None) -> str:
        """What comes before the number of a sentence that has no reference."""
        passage = f"p{self.layout.passage}." if self.layout.passage > 1 else ""
        return f"{text.id if text else self.layout.label}-{passage}"

    def stretches(self) -> Iterator[tuple[CitedText | None, range]]:
        """Each text with its sentences."""
        edges = sorted({0, *self.texts, self.document.corpus.sentence_count})
        return ((self.texts.get(first), range(first, end)) for first, end in pairwise(edges))

    @cached_property
    def ids(self) -> list[str]:
        """By sentence. Those of CoNLL-U are ids already, and stay as they are."""
        references, ids, unique = self.document.references, [], UniqueNames()
        for text, sentences in self.stretches():
            prefix, owner = self.prefix(text), text.id if text else self.layout.label
            for number, sentence in enumerate(sentences, 1):
                if not (reference := references.get(sentence)):
                    ids.append(f"{prefix}{number}")
                elif self.document.format == "conllu":
                    ids.append(reference)
                else:
                    ids.append(unique(_joined(owner, _slug(reference))))
        if references:  # A sentence's number gives way to another's reference.
            ids = [name if references.get(at) else unique(name) for at, name in enumerate(ids)]
        return ids


def _joined(owner: str, part: str) -> str:
    """`dog` and `7` are `dog-7`, but `dog` and `dog.007` are only `dog.007`."""
    if not part or re.match(rf"{re.escape(owner)}(?:$|[.:_-])", part):
        return part or owner
    return f"{owner}-{part}"
