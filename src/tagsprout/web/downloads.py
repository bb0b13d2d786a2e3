"""What a project can be downloaded as. The formats follow from the table of formats."""

import io
import zipfile
from pathlib import Path

from tagsprout.commands.export import export
from tagsprout.formats.office.workbook_writer import write_workbook
from tagsprout.formats.table import WRITABLE, Format, output_format
from tagsprout.project.copies import pack_copy
from tagsprout.project.folder import Project
from tagsprout.project.listing import AnswerRow, list_answers
from tagsprout.project.results import MODEL, REPORT, newest
from tagsprout.web.views import Json


def formats_view(project: Project) -> list[Json]:
    """A format that adds tags to the user's own files is offered only where there are some."""
    used = {document.format for document in project.read_texts().documents}
    return [
        {"name": format.name, "title": format.title, "kind": _kind(format)}
        for format in WRITABLE.values()
        if not format.write_back or format.name in used
    ]


def _kind(format: Format) -> str:
    writers = {
        "own": format.write_back,
        "lexicon": format.write_lexicon,
        "dictionary": format.write_dictionary,
    }
    return next((kind for kind, writer in writers.items() if writer), "corpus")


def make_file(
    project: Project, to: str, scratch: Path, annotator: str, writing_system: str | None
) -> tuple[str, bytes]:
    """A name and its content. `to` is a format, the name of a result, "answers" or "copy"."""
    stream = io.BytesIO()
    if to in (MODEL, REPORT):
        return f"{project.name}-{to}", newest(project.path, to).read_bytes()
    if to == "copy":
        pack_copy(project, stream)
        return "-".join(filter(None, [project.name, annotator])) + ".zip", stream.getvalue()
    if to == "answers":
        write_workbook(stream, "Answers", AnswerRow._fields, list_answers(project.path))
        return f"{project.name}-answers.xlsx", stream.getvalue()
    format = output_format(to, None)
    if not format.write_back:
        export(project.path, stream, to, writing_system=writing_system)
        name = project.name + "-lexicon" * bool(format.write_lexicon)
        return name + (*format.extensions, f".{format.name}")[0], stream.getvalue()
    files = export(project.path, scratch, to)
    if len(files) == 1:
        return f"{files[0].stem}-tagged{files[0].suffix}", files[0].read_bytes()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.write(file, file.relative_to(scratch))
    return f"{project.name}-{format.name}.zip", stream.getvalue()
