from typing import Annotated

import typer

from tagsprout.cli.options import ProjectFolder


def command(
    project: ProjectFolder,
    misfits: Annotated[
        bool, typer.Option("--misfits", help="Only those that no longer fit the texts or tags.")
    ] = False,
) -> None:
    """List a project's standing answers, as TSV."""
    from tagsprout.project.listing import AnswerRow, list_answers

    rows = [row for row in list_answers(project) if row.misfit or not misfits]
    for row in [AnswerRow._fields, *rows]:
        print("\t".join(row))
