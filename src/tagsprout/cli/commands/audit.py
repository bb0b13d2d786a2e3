from pathlib import Path
from typing import Annotated

import typer

from tagsprout.cli import options
from tagsprout.cli.console import check_outputs, progress_bar, write_output


@options.with_groups
def command(
    tagged: Annotated[
        list[Path], typer.Argument(metavar="TAGGED...", help="Tagged files or folders.")
    ],
    top: Annotated[int, typer.Option(min=1, help="How many likely errors to list.")] = 100,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a page with plots of drift.")
    ] = None,
    word: Annotated[
        list[str] | None, typer.Option(help="Plot this word's drift. May be repeated.")
    ] = None,
    sections: Annotated[
        int | None, typer.Option(min=2, max=500, help="Measure drift over this many equal parts.")
    ] = None,
    output: options.Output = None,
    *,
    reading: options.Reading,
    settings: options.SettingsFile = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """List the likely errors in a tagged corpus, and the words whose tags drift."""
    import json

    from tagsprout.commands.audit import audit, audit_page
    from tagsprout.formats.settings import read_settings

    check_outputs(output, html, [*tagged, settings])
    given = read_settings(settings)
    with progress_bar() as progress:
        result = audit(
            tagged,
            top=top,
            words=word or (),
            sections=sections,
            reading=reading.following(given),
            orthography=given.orthography,
            seed=seed,
            threads=threads,
            progress=progress,
        )
    if html:
        write_output(html, audit_page(result))
    text = json.dumps(result.to_json(), indent=2) + "\n" if as_json else result.to_tsv()
    write_output(output, text)
