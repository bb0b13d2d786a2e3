"""A project's corpus or lexicon in the user's format."""

import hashlib
import logging
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import BinaryIO

import numpy as np

from tagsprout.core.document import Texts
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import refuse_project_files
from tagsprout.core.labels import Source, Tagging
from tagsprout.core.progress import Progress, silent
from tagsprout.formats.conllu.reader import parse_details
from tagsprout.formats.decoding import read_text, write_file
from tagsprout.formats.fieldwork.tagged import TaggedDocument
from tagsprout.formats.pieces import with_taggings
from tagsprout.formats.table import CONLLU, WRITABLE, Format, suffix_of
from tagsprout.project.folder import Project


def export(
    project: str | Path,
    output: str | Path | BinaryIO,
    to: str | None = None,
    *,
    progress: Progress = silent,
) -> list[Path]:
    """Write a `project` to `output`, a file or a stream of bytes. Returns the files written.

    New answers are taken in first, which `progress` follows. Without the format `to`, the extension
    decides. Several FLEx, ELAN or Toolbox files go into a folder.
    """
    from tagsprout.project.building import refresh

    opened = Project.open(project)
    target = Path(output) if isinstance(output, str) else output
    format = _format(to, target)
    refresh(opened, progress=progress)
    opened = Project.open(project)
    if format.write_back:
        return _write_back(opened, format, target)
    if not isinstance(target, Path):
        _write(opened, format, target)
        return []
    _refuse_to_overwrite(opened, target)
    with write_file(target) as file:
        _write(opened, format, file)
    return [target]


def _format(to: str | None, output: Path | BinaryIO) -> Format:
    extension = suffix_of(output)[1:] if isinstance(output, Path) else ""
    name = (to or extension).lower()
    if name == "lexicon":
        name = extension if extension in WRITABLE and WRITABLE[extension].write_lexicon else "tsv"
    for format in WRITABLE.values():
        if format.is_called(name):
            return format
    cause = f"There is no format called {to!r}." if to else "The format is not clear."
    raise TagsproutError(cause, f"Give `to=` one of {', '.join(WRITABLE)}.")


def _refuse_to_overwrite(project: Project, output: Path) -> None:
    """The project keeps no paths, so an input is known by its content."""
    refuse_project_files(output)
    if output.is_file():
        inputs = project.manifest.inputs
        with output.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        # An input that has been edited since still has its name.
        names = {PurePosixPath(each.name).name for each in inputs}
        if output.name in names or any(digest.startswith(each.digest) for each in inputs):
            cause = "This file has the name or the content of an input, so it is left as it is."
            raise TagsproutError(cause, "Give `output=` another name, or delete the file.", output)


def _write(project: Project, format: Format, stream: BinaryIO) -> None:
    if format is CONLLU:
        # A CoNLL-U input keeps its spellings in the project, but the format requires NFC.
        stream.write(unicodedata.normalize("NFC", read_text(project.tagged_path)).encode())
    elif format.write_lexicon:
        format.write_lexicon(stream, project.lexicon_path)
    elif format.write:
        texts = project.read_texts()
        format.write(stream, texts.documents, stored_tagging(project, texts))


def stored_tagging(project: Project, texts: Texts) -> Tagging:
    """The tags of `tagged.conllu`, with their details."""
    tagset, column = project.settings.tagset, 3 if project.settings.column == "upos" else 4
    known = {source.label: source for source in Source}
    changed = TagsproutError(
        "This file no longer matches the project's texts.",
        "Make corrections with `tagsprout annotate`. Delete the file to have it written again.",
        project.tagged_path,
    )
    tags, sources, confidence = [], [], []
    for line in read_text(project.tagged_path).split("\n"):
        cells = line.split("\t")
        if cells[0].isdigit():
            source, chance = parse_details(cells[-1])
            if len(cells) != 10 or cells[column] not in tagset or not source:
                raise changed
            tags.append(tagset.ids[cells[column]])
            sources.append(known.get(source, Source.MODEL))
            confidence.append(chance)
    if len(tags) != len(texts.corpus):
        raise changed
    return Tagging(
        tagset,
        np.array(tags, np.int16),
        np.array(confidence, np.float32),
        np.array(sources, np.int8),
    )


def _write_back(project: Project, format: Format, output: Path | BinaryIO) -> list[Path]:
    files = list(_tagged_files(project, format))
    kind = format.title
    if not files:
        raise TagsproutError(
            f"This project was not made from any {kind} file, so there is none to write back.",
            "Choose another format, such as `to=conllu`.",
            project.path,
        )
    several = f"This project has {len(files)} {kind} files.", "Give `output=` the name of a folder."
    if not isinstance(output, Path):
        if len(files) > 1:
            raise TagsproutError(*several)
        output.write(files[0][1])
        return []
    if len(files) > 1 and output.is_file():
        raise TagsproutError(*several, output)
    into_folder = len(files) > 1 or output.is_dir()
    paths = _paths_in(output, [name for name, _ in files]) if into_folder else [output]
    for path in paths:
        _refuse_to_overwrite(project, path)
    for path, (_, data) in zip(paths, files, strict=True):
        with write_file(path) as file:
            file.write(data)
    if into_folder:
        logging.getLogger(__name__).info("Wrote %d %s file(s) in %s.", len(paths), kind, output)
    return paths


def _tagged_files(project: Project, format: Format) -> Iterator[tuple[str, bytes]]:
    texts = project.read_texts()
    parts = with_taggings(texts.documents, stored_tagging(project, texts))
    for file, (document, tagging) in zip(project.manifest.texts, parts, strict=True):
        if document.format == format.name and format.write_back:
            # Where a person gave a word several tags, the choice among them is a guess.
            unsure = np.asarray(tagging.confidence) < 1
            tagged = TaggedDocument(document, tagging, (tagging.sources == Source.MODEL) | unsure)
            options = file.reading.for_format(format)
            yield file.name, format.write_back(project.copy_of(file), tagged, **options)


def _paths_in(folder: Path, names: list[str]) -> list[Path]:
    """Distinct paths that stay inside the folder, whatever names a project was sent with."""
    paths: dict[str, Path] = {}
    for name in names:
        parts = [part for part in re.split(r"[/\\:]", name.removesuffix(".gz")) if part.strip(".")]
        path = first = folder.joinpath(*parts)
        while str(path).casefold() in paths:
            path = first.with_stem(f"{path.stem}+")
        paths[str(path).casefold()] = path
    return list(paths.values())
