"""Keeps any command's output from taking the place of a person's work."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import refuse_to_overwrite
from tagsprout.project.returns.ledger import Ledger, projects_near

_USERS = Ledger()


def guard_output(
    output: Path | None, inputs: Iterable[Path | None], ledger: Ledger = _USERS
) -> None:
    """Stop if `output` is an input, of this run or of a project near it, or a corrected output."""
    refuse_to_overwrite(output, inputs)
    if output is None or not output.is_file() or ledger.refuse_if_changed(output):
        return
    for project in filter(None, [ledger.project, *projects_near([output])]):
        if output.stat().st_size and output.resolve() in _originals(project):
            raise TagsproutError(
                f"This file is an input of the project {project}, so it is left as it is.",
                "Give `output=` another name, or delete the file.",
                output,
            )


def _originals(project: Path) -> list[Path]:
    from tagsprout.project.manifest import Manifest

    with suppress(TagsproutError, OSError):
        inputs = Manifest.read(project).inputs
        return [(project / file.origin).resolve() for file in inputs if file.origin]
    return []
