"""Puts a project's new results in the place of the old, and loses nothing on the way.

The results change together. They are written to a folder of their own, which one rename marks
as complete; whoever next opens the project finishes moving them into place, if need be. A result
that another program holds open waits in that folder, and is read from there.
"""

import logging
import shutil
from pathlib import Path

from tagsprout.core.errors import FileInUseError
from tagsprout.core.files import MANIFEST, atomic_write, digest_of, replace_file
from tagsprout.project.manifest import Manifest

TAGGED, MODEL, LEXICON, REPORT = "tagged.conllu", "tagger.sprout", "lexicon.tsv", "report.html"
RESULTS = (TAGGED, MODEL, LEXICON, REPORT)
COMPLETE, BACKUPS = ".complete", "backups"


def newest(project: Path, name: str) -> Path:
    """Where the latest version of a result is."""
    waiting = project / COMPLETE / name
    return waiting if waiting.exists() else project / name


def is_changed(project: Path, name: str, manifest: Manifest) -> bool:
    """Whether someone else has written to a result, and we have no copy of what they wrote."""
    digest = digest_of(project / name)
    if digest is None or name not in manifest.results or digest in manifest.results[name]:
        return False
    return not aside_path(project, project / name, digest).exists()


def aside_path(project: Path, file: Path, digest: str) -> Path:
    return project / BACKUPS / digest / file.name


def keep_aside(project: Path, file: Path) -> Path:
    """A copy of a file that is about to be written over."""
    copy = aside_path(project, file, digest_of(file) or "0")
    with file.open("rb") as source, atomic_write(copy) as target:
        shutil.copyfileobj(source, target)
    return copy


def keep_if_changed(project: Path, name: str, manifest: Manifest) -> None:
    if is_changed(project, name, manifest):
        give = "--lexicon " if name == LEXICON else ""
        copy = keep_aside(project, project / name)
        logging.getLogger(__name__).warning(
            f"{project / name} was changed or damaged, and is written again. It is kept as {copy}."
            + f" To take corrections in, give `tagsprout induce` {give}{copy}."
            * (name in (TAGGED, LEXICON))
        )


def move_into_place(project: Path, patient: bool = True) -> FileInUseError | None:
    """Move all that can be moved. Returns the error of any result that cannot."""
    complete, refusal = project / COMPLETE, None
    if not complete.exists():
        return None
    manifest = Manifest.read(newest(project, MANIFEST).parent)
    for file in sorted(complete.iterdir(), key=lambda file: file.name in RESULTS):
        try:
            keep_if_changed(project, file.name, manifest)
            replace_file(file, project / file.name, patient)
        except FileInUseError as error:
            if file.name not in RESULTS:
                raise
            refusal = FileInUseError(
                "Another program has this file open, so it still shows the earlier results.",
                "Close it there. The new results are kept, and the next command puts them here.",
                error.path,
            )
    if not refusal:
        complete.rmdir()
    return refusal
