from typing import Annotated

import typer

from tagsprout.cli.console import progress_bar
from tagsprout.cli.options import ProjectFolder


def command(
    project: ProjectFolder,
    action: Annotated[str, typer.Argument(metavar="[ACTION]")] = "list",
    tags: Annotated[list[str] | None, typer.Argument(metavar="[TAG...]")] = None,
    description: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What the resulting tag means.")
    ] = None,
    upos: Annotated[
        str | None, typer.Option(metavar="TAG", help="The universal tag nearest to it.")
    ] = None,
) -> None:
    """List a project's tags, or change them. Earlier answers follow each change.

    \b
    add NEW
    describe TAG
    rename OLD NEW
    merge OLD... NEW
    split OLD NEW NEW...
    """
    from tagsprout.project.building import refresh
    from tagsprout.project.folder import Project
    from tagsprout.project.tagsets import change_tagset

    if action == "list":
        tagset = Project.open(project).settings.tagset
    else:
        tagset = change_tagset(project, action, tags or [], description=description, upos=upos)
        with progress_bar() as progress:
            refresh(Project.open(project), progress)
    typer.echo("tag\tupos\tdescription")
    for tag in tagset.tags:
        typer.echo(f"{tag.name}\t{tag.upos or ''}\t{' '.join(tag.description.split())}")
