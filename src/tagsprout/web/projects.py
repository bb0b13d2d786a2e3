"""The requests of the projects page: the list, a project's files, its jobs and its downloads."""

import json
from collections.abc import AsyncIterator
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from starlette.types import Receive, Scope, Send

from tagsprout.commands.demo import demo_text
from tagsprout.commands.read import is_dictionary
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import is_project
from tagsprout.core.progress import Progress
from tagsprout.formats.decoding import read_text
from tagsprout.formats.table import EXTENSIONS, READABLE, suffix_of
from tagsprout.project.copies import unpack_copy
from tagsprout.project.folder import Project
from tagsprout.project.manifest import Manifest, Role
from tagsprout.project.merging import merge
from tagsprout.project.pending import safe_name
from tagsprout.project.reading import ReadOptions
from tagsprout.project.results import REPORT, newest
from tagsprout.session.drafts import count_drafts
from tagsprout.web import downloads, previews, settings
from tagsprout.web.guards import MAX_FILE_BYTES, attachment, page
from tagsprout.web.jobs import Job, Work, notices
from tagsprout.web.messages import explain
from tagsprout.web.shelf import Desk, Shelf, checked_name
from tagsprout.web.views import Json

Text = Annotated[str, Body(embed=True)]

_ONLY_TEXTS = (".flextext", ".eaf", ".conllu", ".conll", ".conllx", ".conllup", ".usfm")
# A report may have come with someone else's project, so it runs nothing and loads nothing.
_REPORT_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
)


def add_projects(app: FastAPI, shelf: Shelf) -> None:
    async def annotator(scope: Scope, receive: Receive, send: Send) -> None:
        await shelf.desk(scope["path_params"]["project"]).annotator(scope, receive, send)

    app.state.shelf = shelf
    app.get("/")(lambda: page("projects/main.js", "projects/projects.css"))
    app.include_router(_ROUTES)
    app.mount("/projects/{project}", annotator)


def _shelf(request: Request) -> Shelf:
    return request.app.state.shelf


OpenShelf = Annotated[Shelf, Depends(_shelf)]


def _desk(shelf: OpenShelf, project: str) -> Desk:
    return shelf.desk(project)


async def _upload(shelf: OpenShelf, request: Request) -> AsyncIterator[Path]:
    with shelf.scratch() as scratch:
        with (scratch / "arriving").open("wb") as file:
            async for block in request.stream():
                file.write(block)
        yield scratch / "arriving"


OpenDesk = Annotated[Desk, Depends(_desk)]
Upload = Annotated[Path, Depends(_upload)]
_ROUTES = APIRouter(prefix="/api")

# The folder


@_ROUTES.get("/projects")
def list_projects(shelf: OpenShelf) -> Json:
    return {
        "folder": str(shelf.folder),
        "single": is_project(shelf.folder),
        "annotator": shelf.annotator,
        "projects": [_summary(shelf.desk(name)) for name in shelf.projects()],
        "formats": [(format.name, format.title) for format in READABLE.values()],
        "extensions": list(EXTENSIONS),
        "largest": MAX_FILE_BYTES,
    }


def _summary(desk: Desk) -> Json:
    try:
        project = desk.pending.project()
        changed = project.log.path.stat().st_mtime
        facts = {"texts": len(project.manifest.texts), "changed": changed}
    except (TagsproutError, OSError) as error:
        return {"name": desk.path.name, "problem": explain(error)}
    return {"name": desk.path.name, **facts}


@_ROUTES.post("/projects")
def create_project(shelf: OpenShelf, name: Text, sample: Annotated[bool, Body()] = False) -> Json:
    name = shelf.create(name)
    if sample:
        with shelf.scratch() as scratch:
            (scratch / "sample").write_text(demo_text(), encoding="utf-8")
            shelf.desk(name).pending.add("python-help.txt", "text", scratch / "sample")
    return {"name": name}


@_ROUTES.put("/projects")
def open_copy(shelf: OpenShelf, name: str, copy: Upload) -> Json:
    with notices() as said:
        return {"name": shelf.create(name, copy), "notices": said}


@_ROUTES.post("/annotator")
def set_annotator(shelf: OpenShelf, name: Text) -> None:
    shelf.annotator = name


@_ROUTES.post("/quit")
def stop_serving(shelf: OpenShelf) -> None:
    shelf.finish()


# A project's files


@_ROUTES.get("/project")
def project_state(desk: OpenDesk) -> Json:
    job = desk.job and desk.job.view()  # First, so that what follows is no older than its end.
    built, changes = desk.pending.built(), desk.pending.changes()
    files = []
    for name, new in (built | changes).items():
        old = built.get(name)
        state = "built" if new == old else "new" if not old else "removed" if not new else "changed"
        if old and new and old.digest != new.digest:
            state = "replaced"
        files.append(asdict(new or built[name]) | {"state": state})
    is_built = any(file.role == "text" for file in built.values())
    manifest = Manifest.read(desk.path)
    return {
        "files": files,
        "built": is_built,
        "stale": is_built and desk.stale,
        "waiting": len(changes) + len(desk.pending.options()),
        "basis": str(hash((manifest.basis, manifest.inputs, manifest.run))),
        "job": job,
    }


@_ROUTES.put("/file")
def add_file(desk: OpenDesk, name: str, arrived: Upload, role: Role | None = None) -> Json:
    arrived = arrived.rename(arrived.with_name(safe_name(name)))
    role = _role_of(arrived, role or "text")
    with desk.idle():
        return {"name": desk.pending.add(name, role, arrived).name, "role": role}


def _role_of(file: Path, asked: Role) -> Role:
    """A file that can only be one thing is taken as that, whichever button it was added with."""
    if suffix_of(file) == ".zip":
        raise TagsproutError(
            "A .zip file cannot be added.",
            "If it is a colleague's copy, merge it under “Colleagues”. Otherwise unpack it, and"
            " add the files that it holds.",
            file,
        )
    if is_dictionary(file):
        return "dictionary"
    return "text" if asked == "dictionary" and suffix_of(file) in _ONLY_TEXTS else asked


@_ROUTES.post("/file")
def change_file(
    desk: OpenDesk,
    name: Text,
    role: Annotated[Role, Body()],
    reading: ReadOptions,
    ignore_tags: Annotated[bool, Body()],
    reviewed: Annotated[bool, Body()],
) -> None:
    with desk.idle():
        fields = {"ignore_tags": ignore_tags, "reviewed": reviewed}
        desk.pending.change(name, role=role, reading=reading, **fields)


@_ROUTES.post("/file/{action}")
def withdraw_file(desk: OpenDesk, action: Literal["remove", "revert"], name: Text) -> None:
    with desk.idle():
        getattr(desk.pending, action)(name)


@_ROUTES.get("/file")
def preview_file(desk: OpenDesk, name: str) -> Json:
    return previews.preview(desk.pending.project(), desk.pending.named(name))


@_ROUTES.get("/file/copy")
def download_file(desk: OpenDesk, name: str) -> Response:
    copy = desk.pending.project().copy_of(desk.pending.named(name))
    return attachment(copy.name, copy.read_bytes())


# Its settings


@_ROUTES.get("/settings")
def show_settings(desk: OpenDesk) -> Json:
    return settings.settings_view(desk.pending.project())


@_ROUTES.post("/settings")
def change_settings(desk: OpenDesk, changes: Annotated[Json, Body()]) -> None:
    with desk.idle():
        settings.change_settings(desk.pending.project(), changes)


@_ROUTES.post("/options")
def change_options(desk: OpenDesk, options: settings.Options) -> None:
    with desk.idle():
        desk.pending.choose(**options.model_dump(exclude_unset=True))


@_ROUTES.get("/orthography")
def show_orthography(desk: OpenDesk) -> list[Json]:
    return settings.orthography_view(desk.pending.project())


@_ROUTES.post("/variants")
def mark_variants(
    shelf: OpenShelf, desk: OpenDesk, pairs: Annotated[list[tuple[str, str]], Body(embed=True)]
) -> None:
    project = desk.pending.project()
    desk.start("respell", partial(settings.mark_variants, project, pairs, shelf.annotator))


@_ROUTES.get("/categories")
def show_categories(desk: OpenDesk) -> Json:
    return settings.categories_view(desk.pending.project())


@_ROUTES.post("/categories")
def change_category(desk: OpenDesk, category: Text, tags: Annotated[list[str], Body()]) -> None:
    with desk.idle():
        settings.change_category(desk.pending.project(), category, tags)


# Slow work


@_ROUTES.post("/job/{kind}")
def start_job(desk: OpenDesk, kind: Literal["build", "adopt", "update", "open"]) -> None:
    def open_session(progress: Progress) -> None:
        desk.annotator.open(progress)

    work: dict[str, Work] = {
        "build": desk.pending.build,
        "adopt": partial(desk.pending.build, own_tagset=True),
        "update": desk.update,
        "open": open_session,
    }
    desk.start(kind, work[kind])


@_ROUTES.post("/cancel")
def cancel_job(desk: OpenDesk) -> None:
    if desk.job:
        desk.job.cancel()


@_ROUTES.put("/merge")
def merge_copy(
    shelf: OpenShelf, desk: OpenDesk, colleague: str, copy: Upload, sure: bool = False
) -> Json:
    """Answers that were given under no name go by `colleague`."""
    with ExitStack() as stack:
        theirs = stack.enter_context(shelf.scratch()) / "copy" / checked_name(colleague)
        theirs.mkdir(parents=True)
        unpack_copy(copy, theirs)
        return _start_merging(desk, theirs, sure, stack)


@_ROUTES.post("/merge")
def merge_neighbour(
    shelf: OpenShelf, desk: OpenDesk, other: Text, sure: Annotated[bool, Body()] = False
) -> Json:
    return _start_merging(desk, shelf.desk(other).path, sure, ExitStack())


def _start_merging(desk: Desk, theirs: Path, sure: bool, tidying: ExitStack) -> Json:
    """A merge cannot be undone, so one with what may be another language's project is queried."""
    ours, others = ({text.digest for text in Manifest.read(p).texts} for p in (desk.path, theirs))
    if not sure and ours.isdisjoint(others):
        return {"unrelated": True}
    with desk.idle():
        desk.job = Job("merge", partial(_merge, desk, theirs, tidying.pop_all()))
    return {"unrelated": False}


def _merge(desk: Desk, theirs: Path, tidying: ExitStack, progress: Progress) -> Json:
    with tidying:
        merger = merge(desk.path, theirs, progress)
    agreements = list(map(asdict, merger.agreements))
    return {"added": merger.added, "agreements": agreements, "disputes": len(merger.disputes)}


# Results


@_ROUTES.get("/report")
def show_report(desk: OpenDesk) -> Response:
    """Without the lines that tell what to type in a terminal."""
    hiding = "<style>.terminal, header .brand { display: none; }</style></head>"
    report = read_text(newest(desk.path, REPORT)).replace("</head>", hiding, 1)
    return HTMLResponse(report, headers={"Content-Security-Policy": _REPORT_POLICY})


@_ROUTES.get("/exports")
def list_exports(desk: OpenDesk) -> list[Json]:
    return downloads.formats_view(Project.open(desk.path))


@_ROUTES.get("/drafts")
def unfinished_drafts(desk: OpenDesk) -> int:
    """Only a session knows which drafts are of words that the texts still have."""
    session = desk.annotator.session
    if not session:
        return count_drafts(desk.path)
    with session.lock:
        return len(session.queue("drafts"))


@_ROUTES.get("/export")
def download_export(
    shelf: OpenShelf, desk: OpenDesk, to: str, writing_system: str = ""
) -> Response:
    project = Project.open(desk.path)
    with shelf.scratch() as scratch, notices() as said:
        file = downloads.make_file(project, to, scratch, shelf.annotator, writing_system or None)
    response = attachment(*file)
    about_the_file = [notice for notice in said if scratch.name not in notice]
    response.headers["X-Tagsprout-Notices"] = json.dumps(about_the_file[:10])
    return response
