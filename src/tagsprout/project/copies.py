"""A project as one `.zip` file, to send to a colleague. Its results are left to be built again."""

import json
import logging
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import MANIFEST
from tagsprout.formats.office.archives import open_archive
from tagsprout.project.folder import ANSWERS, CATEGORIES, SETTINGS, UNIVERSALS, Project
from tagsprout.project.manifest import Manifest, StoredFile
from tagsprout.project.pending import safe_name
from tagsprout.project.returns.ledger import WRITTEN

# The log goes last, since closing any handle of a file drops the process's locks on it.
_OWN_FILES = (SETTINGS, CATEGORIES, UNIVERSALS, ANSWERS)

logger = logging.getLogger(__name__)


def pack_copy(project: Project, stream: BinaryIO) -> None:
    # Where the originals lie is no business of the colleague's.
    inputs = tuple(replace(file, origin=None) for file in project.manifest.inputs)
    files = [*dict.fromkeys(map(project.copy_of, inputs)), *map(project.path.joinpath, _OWN_FILES)]
    files[:0] = {project.path / _record_of(file) for file in inputs if file.written}
    packing = zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False)
    with packing as archive, project.log.locked():
        manifest = replace(project.manifest, inputs=inputs, basis="", results={})
        archive.writestr(f"{project.name}/{MANIFEST}", manifest.to_json())
        for file in filter(Path.exists, files):
            archive.write(file, project.name / file.relative_to(project.path))


def _record_of(file: StoredFile) -> str:
    """It says which of the tags in our own output are guesses."""
    return f"{WRITTEN}/{file.written}.safetensors"


def unpack_copy(packed: Path, folder: Path) -> None:
    """Fill an empty folder from a zipped project, with only the files that a project has.

    Any encoder that it names is left out, since a build would download or load what it names.
    """
    if not zipfile.is_zipfile(packed):
        raise TagsproutError("This is not a .zip file.", "Ask for a copy of the whole project.")
    with open_archive(packed, ".zip") as data, zipfile.ZipFile(data) as archive:
        members = {PurePosixPath(name.replace("\\", "/")): name for name in archive.namelist()}
        roots = [path.parent for path in members if path.name == MANIFEST]
        roots = [root for root in roots if not set(root.parents) & set(roots)]  # Not its backups.
        if len(roots) != 1:
            cause = f"This file holds {'several projects' if roots else 'no project'}."
            raise TagsproutError(cause, "Ask for a copy of one whole project.")

        def extract(member: PurePosixPath, target: Path) -> None:
            target.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(members[member]) as source, target.open("wb") as file:
                shutil.copyfileobj(source, file)

        for name in (MANIFEST, *_OWN_FILES):
            if roots[0] / name in members:
                extract(roots[0] / name, folder / name)
        for file in Manifest.read(folder).inputs:
            copy = file.path_in(folder)
            # Some systems change a name's Unicode form as they zip it.
            kept = [path for path in members if path.parent == roots[0] / "inputs" / file.digest]
            kept.sort(key=lambda path: (path.name != copy.name, path.name.startswith(".")))
            if not kept or safe_name(PurePosixPath(file.name).name) != copy.name:
                cause = f"This copy lacks {file.name}, or has it under a name that cannot be used."
                raise TagsproutError(cause, "Ask for a new copy.")
            extract(kept[0], copy)
            if roots[0] / _record_of(file) in members:
                extract(roots[0] / _record_of(file), folder / _record_of(file))
    _forget_encoder(folder)
    Project.open(folder, migrate=False).log.read()


def _forget_encoder(folder: Path) -> None:
    if name := Manifest.read(folder).run.encoder:
        # As JSON, since a manifest of an older format must stay so until its project is migrated.
        fields = json.loads((folder / MANIFEST).read_bytes())
        fields["run"]["encoder"] = None
        (folder / MANIFEST).write_text(json.dumps(fields, indent=2) + "\n", "utf-8")
        logger.warning(
            f"This copy was built with the pretrained encoder {name[:100]}, which is left out here,"
            " so that nothing is downloaded. Every answer is kept, but the guesses will differ."
        )
