"""For the commands that only read a project's results."""

from tagsprout.core.files import File
from tagsprout.core.progress import Progress, silent
from tagsprout.project.folder import Project


def open_fresh(path: File, progress: Progress = silent, anyway: bool = False) -> Project:
    """The project, rebuilt first if it has newer answers. Only then is the pipeline imported."""
    project = Project.open(path)
    if not (anyway or project.stale):
        return project
    from tagsprout.project.building import refresh

    refresh(project, progress, anyway)
    return Project.open(path)
