"""What a person did. A project's log is a list of these, and only ever grows."""

import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from tagsprout.core.lexicon import Entry

Kind = Literal["answer", "check", "skip", "unsure", "undo", "redo", "retag", "note", "mend"]


class Mark(NamedTuple):
    """A tag for one token, tied to its characters and not to its number."""

    tag: str
    document: str
    digest: str  # Of the document's text, which `start` and `end` point into.
    start: int
    end: int
    spelling: str
    # The words on each side, which find the token again after its text is edited.
    before: str
    after: str


@dataclass(frozen=True)
class Event:
    """One action, which one undo takes back.

    - `answer`: `entries` by word, `marks` on tokens, or both for a word answered in token mode.
      If the queue asked about uses, or for a second look, `details` says so: see `asked`.
      `details` has `asked` where the queue asked about `"uses"`, or asked `"again"`.
    - `check`: a mark from the blind sample, which is never trained on.
    - `skip`, `unsure`: the words of `entries` leave the queue. So do the uses that a `skip` marks,
      whose `details` say if the person was `unsure`. An `unsure` mark is of the blind sample.
    - `undo`: the events in `replaces` no longer count.
    - `redo`: the undos in `replaces` no longer count.
    - `retag`: `entries` gives the tags that take the place of each old tag, and `details` has
      all that is needed to take the change back.
    - `note`: `details` has a remark on the word in `entries`, or on the token in `marks`.
    - `mend`: `details` has a split, a join or a spelling, for all uses or for those in `marks`.

    An answer overrides only those named in `replaces`, which its giver could see. Answers given
    in ignorance of each other both stand, and may disagree.
    """

    kind: Kind
    entries: Mapping[str, Entry] = field(default_factory=dict)
    marks: tuple[Mark, ...] = ()
    replaces: tuple[str, ...] = ()
    annotator: str = ""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    time: float = field(default_factory=time.time)
    details: Mapping[str, Any] = field(default_factory=dict)  # JSON values, by kind.

    @property
    def asked(self) -> Literal["uses", "again"] | None:
        """The question about uses, or the second look, that this is a reply to."""
        return self.details.get("asked")


def undos_in_force(events: Sequence[Event]) -> dict[str, list[str]]:
    """Each event that is taken back, with the undos of it that no redo has cancelled."""
    redone = {undo for event in events if event.kind == "redo" for undo in event.replaces}
    undos: dict[str, list[str]] = {}
    for event in events:
        if event.kind == "undo" and event.id not in redone:
            for target in event.replaces:
                undos.setdefault(target, []).append(event.id)
    return undos
