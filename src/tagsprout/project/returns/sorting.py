"""What can be told of a run's files before they are read as texts: above all, our lexicons."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tagsprout.core.errors import TagsproutError
from tagsprout.formats.table import FORMATS, SPREADSHEET, format_of
from tagsprout.formats.wordlists.checks import RowKind
from tagsprout.formats.wordlists.lexicon import is_our_lexicon, read_lexicon
from tagsprout.project.adding import Arrival
from tagsprout.project.folder import Project
from tagsprout.project.reading import ReadOptions
from tagsprout.project.returns.authorship import Recogniser

logger = logging.getLogger(__name__)

_MANY_GUESSES = 20
_OTHER_WAYS_IN = "Correct a CoNLL-U export instead, or give a LIFT file to `dictionary=`."


def sort_out(
    project: Project, arrivals: Sequence[Arrival], recogniser: Recogniser
) -> tuple[list[Arrival], list[Arrival]]:
    """Those that may be inputs, read as we wrote them if we did, and the lexicons that are ours."""
    kept, lists = [], []
    for arrival in arrivals:
        file, copy = arrival.file, arrival.file.path_in(project.path)
        records = recogniser.known(arrival.path, file.digest) if file.role == "text" else []
        is_table = format_of(copy) is SPREADSHEET or any(r.format == "tsv" for r in records)
        if (file.role == "lexicon" or (file.role == "text" and is_table)) and is_our_lexicon(copy):
            # We write UTF-8, whatever the texts beside it are in.
            arrival = replace(arrival, file=replace(file, reading=ReadOptions()))
            lists.append(arrival)
            if file.role == "text":
                continue
            arrival = _still_reviewed(project.path, arrival)
        elif file.role == "lexicon" and is_our_lexicon(copy, file.reading.encoding):
            lists.append(arrival)
        elif file.role == "lexicon" and not file.reviewed and file != arrival.earlier:
            _refuse_unmarked_guesses(project, arrival)
        elif records and not FORMATS[records[0].format].read:
            if not records[0].is_untouched(arrival.path, file.digest):
                _report_unread_changes(arrival, records[0].format)
            logger.info("%s is Tagsprout's own output, and is left out.", arrival.path)
            continue
        elif records and records[0].reading and not arrival.earlier:
            arrival = replace(
                arrival, file=replace(file, reading=ReadOptions(**records[0].reading))
            )
        kept.append(arrival)
    return kept, lists


def _report_unread_changes(arrival: Arrival, format: str) -> None:
    cause = f"This has changed since Tagsprout wrote it, but {format} is not read as a text."
    error = TagsproutError(cause, _OTHER_WAYS_IN, arrival.path)
    if not arrival.in_folder:
        raise error
    logger.warning("%s", error)


def _listed(path: Path, encoding: str, kinds: Sequence[RowKind]) -> dict[str, tuple[str, ...]]:
    with suppress(TagsproutError):  # The run reports a bad table when it reads it with the tagset.
        entries = read_lexicon(path, None, encoding, kinds, quiet=True).entries
        return {word: entry.tags for word, entry in entries.items()}
    return {}


def guessed_words(path: Path, encoding: str = "utf-8") -> dict[str, tuple[str, ...]]:
    return _listed(path, encoding, ["guess"])


def _still_reviewed(project: Path, arrival: Arrival) -> Arrival:
    """A review stands for a later version of the table that has no new guesses."""
    file, earlier = arrival.file, arrival.earlier
    if earlier and earlier.reviewed and earlier.digest != file.digest:
        before, now = (guessed_words(each.path_in(project)) for each in (earlier, file))
        if now and now.keys() <= before.keys():
            return replace(arrival, file=replace(file, reviewed=True))
    return arrival


def _refuse_unmarked_guesses(project: Project, arrival: Arrival) -> None:
    """Without its last columns, our lexicon is known only by having the model's tags."""
    if guessed := guessed_words(project.lexicon_path):
        file = arrival.file
        entries = _listed(file.path_in(project.path), file.reading.encoding, ["own"])
        shared = entries.keys() & guessed.keys()
        same = sum(entries[word] == guessed[word] for word in shared)
        if same >= max(_MANY_GUESSES, 0.9 * len(shared), len(guessed) / 2):
            raise TagsproutError(
                f"This has {same:,} of the project's guesses, without the columns that mark them.",
                "Give `reviewed=` if every row is checked. Otherwise delete the other rows, or"
                " keep the column `check`.",
                arrival.path,
            )
