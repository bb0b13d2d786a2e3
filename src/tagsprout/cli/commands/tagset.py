from enum import StrEnum
from typing import Annotated

import typer

from tagsprout.cli.options import ProjectFolder


class Action(StrEnum):
    list = "list"
    add = "add"
    describe = "describe"
    rename = "rename"
    merge = "merge"
    split = "split"


def command(
    project: ProjectFolder,
    action: Annotated[Action, typer.Argument(metavar="[ACTION]")] = Action.list,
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
    from tagsprout.project.folder import Project
    from tagsprout.project.tagsets import change_tagset

    if action is Action.list:
        tagset = Project.open(project).settings.tagset
    else:
        tagset = change_tagset(
            project, action.value, tags or [], description=description, upos=upos
        )
    typer.echo("tag\tupos\tdescription")
    for tag in tagset.tags:
        typer.echo(f"{tag.name}\t{tag.upos or ''}\t{' '.join(tag.description.split())}")
