"""A project's corpus or lexicon in the user's format.

What needs the texts is imported late, since that takes longer than writing a lexicon does.
"""

import logging
import unicodedata
from functools import partial
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from tagsprout.commands.refreshing import open_fresh
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import digest_of
from tagsprout.core.progress import Progress, silent
from tagsprout.formats.decoding import read_text
from tagsprout.formats.table import CONLLU, Format, output_format
from tagsprout.project.folder import Project, read_answers
from tagsprout.project.results import keep_aside
from tagsprout.project.returns.ledger import Ledger
from tagsprout.project.returns.overwriting import guard_output


def export(
    project: str | Path,
    output: str | Path | BinaryIO,
    to: str | None = None,
    *,
    writing_system: str | None = None,
    progress: Progress = silent,
) -> list[Path]:
    """Write a `project` to `output`, a file or a stream of bytes. Returns the files written.

    New answers are taken in first, which `progress` follows. Without the format `to`, the extension
    decides. Several FLEx, ELAN or Toolbox files go into a folder. `writing_system` is the code
    that the words of a LIFT file get, if no input from FLEx shows it.
    """
    opened = Project.open(project)
    target = Path(output) if isinstance(output, str) else output
    format = output_format(to, target)
    # The lexicon that format 1 wrote has no checks.
    opened = open_fresh(project, progress, bool(format.write_lexicon) and not _has_checks(opened))
    opened.mention_changed_inputs()
    ledger, made_from = Ledger(opened.path, exporting=True), _users_files(opened)
    if format.write_back:
        from tagsprout.commands.stored import write_back_texts

        check = partial(_refuse_to_overwrite, opened, ledger)
        return write_back_texts(opened, format, target, check, ledger, made_from)
    if isinstance(target, Path):
        _refuse_to_overwrite(opened, ledger, target)
    if format.write and format is not CONLLU:
        from tagsprout.annotate.notes import with_notes
        from tagsprout.commands.stored import stored_tagging

        texts = opened.read_texts()
        tagging = stored_tagging(opened, texts)
        with ledger.writing(target, format, made_from, (texts.corpus, tagging.authors)) as stream:
            format.write(stream, with_notes(read_answers(opened, texts)), tagging)
    else:
        with ledger.writing(target, format, made_from) as stream:
            _write(opened, format, stream, writing_system)
    return [target] if isinstance(target, Path) else []


def _has_checks(project: Project) -> bool:
    path = project.lexicon_path
    return path.exists() and b"check" in path.read_bytes().partition(b"\n")[0]


def _users_files(project: Project) -> list[Path]:
    """The project's copies of them, and the files themselves."""
    own = [file for file in project.manifest.inputs if file.given or not file.written]
    originals = [project.path / file.origin for file in own if file.origin]
    return [file.path_in(project.path) for file in own] + originals


def _refuse_to_overwrite(project: Project, ledger: Ledger, output: Path) -> None:
    """What we wrote may be written over. An input may not, and any other file is kept aside."""
    if ledger.refuse_if_changed(output) or not output.is_file():
        return
    inputs = project.manifest.inputs
    # An input that has been moved and edited since still has its name.
    names = {PurePosixPath(file.name).name for file in inputs}
    digests = {digest for file in inputs for digest in (file.digest, file.given) if digest}
    if output.name in names or digest_of(output) in digests:
        cause = "This file has the name or the content of an input, so it is left as it is."
        raise TagsproutError(cause, "Give `output=` another name, or delete the file.", output)
    guard_output(output, (), ledger)
    if output.stat().st_size:
        copy = keep_aside(project.path, output)
        logging.getLogger(__name__).info("The earlier %s is kept as %s.", output, copy)


def _write(project: Project, format: Format, stream: BinaryIO, writing_system: str | None) -> None:
    if format.write_lexicon:
        format.write_lexicon(stream, project.lexicon_path.read_bytes())
        return
    from tagsprout.commands import stored

    if format.write_dictionary:
        format.write_dictionary(stream, *stored.dictionary_of(project, writing_system))
        return
    # What format 1 stored has neither stable ids nor citations, so its tags are written afresh.
    text = read_text(project.tagged_path) if _has_checks(project) else stored.conllu_of(project)
    # A CoNLL-U input keeps its spellings in the project, but the format requires NFC.
    stream.write(unicodedata.normalize("NFC", text).encode())
