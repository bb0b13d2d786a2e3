from pathlib import Path

from tagsprout.cli import options
from tagsprout.cli.console import announce_project, progress_bar


def command(output: options.ProjectOutput = Path("demo")) -> None:
    """Run `induce` on the prose of Python's own help, which needs no download."""
    from tagsprout.commands.demo import demo

    with progress_bar() as progress:
        project = demo(output, progress)
    announce_project(project.path)
