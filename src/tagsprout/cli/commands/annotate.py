from enum import StrEnum
from typing import Annotated

import typer

from tagsprout.cli.console import progress_bar
from tagsprout.cli.options import ProjectFolder


class Order(StrEnum):
    gain = "gain"
    frequency = "frequency"


def command(
    project: ProjectFolder,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 0,
    terminal: Annotated[bool, typer.Option("--terminal", help="Ask here, line by line.")] = False,
    annotator: Annotated[
        str, typer.Option(metavar="NAME", help="Who answers, for when answers are merged.")
    ] = "",
    queue: Annotated[Order, typer.Option(help="The order of the words.")] = Order.gain,
    singletons: Annotated[
        bool, typer.Option("--singletons/--skip-singletons", help="Ask about words used once.")
    ] = True,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Improve the tagger by answering about one word at a time."""
    import contextlib
    import sys
    import threading
    import webbrowser

    from tagsprout.session.session import Session

    def start() -> Session:
        with progress_bar() as progress:
            return Session(project, annotator, queue.value, singletons, progress)

    if terminal:
        from tagsprout.cli.terminal import Terminal

        with start() as session:
            Terminal(session).run()
            typer.echo("Every answer is saved. Writing the results...", err=True)
    else:
        from tagsprout.web.server import Server, listen

        with listen(port) as listener, start() as session:
            server = Server(session, listener)
            typer.echo(server.url)
            typer.echo("Open that address to annotate. Press Ctrl+C here to finish.", err=True)
            if browser and sys.stdout.isatty() and _has_desktop():
                threading.Thread(
                    target=webbrowser.open, args=[server.single_use_url], daemon=True
                ).start()
            with contextlib.suppress(KeyboardInterrupt):
                server.run()
            typer.echo("Every answer is saved. Writing the results...", err=True)
    typer.echo(f"The results in {project} are up to date.", err=True)


def _has_desktop() -> bool:
    """Without one, `webbrowser` would take over the terminal with a text browser."""
    import os
    import sys

    return sys.platform in ("win32", "darwin") or bool(
        {"DISPLAY", "WAYLAND_DISPLAY"} & {*os.environ}
    )
