from pathlib import Path
from typing import Annotated

import typer

from tagsprout.cli import options
from tagsprout.cli.console import check_outputs, progress_bar, write_output
from tagsprout.core.errors import TagsproutError


@options.with_groups
def command(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="The right tags.")],
    predicted: Annotated[
        Path | None,
        typer.Argument(
            metavar="PREDICTED", help="A tagged file, a file of classes, a project or a model."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a confusion matrix here.")
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="OTHER", help="A second prediction or, with --folds, a method."),
    ] = None,
    train: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="The training text, to score unknown words apart."),
    ] = None,
    folds: Annotated[
        int | None, typer.Option(min=2, help="Cross-validate on GOLD, in place of PREDICTED.")
    ] = None,
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help="The tagger to cross-validate: crf, ...")
    ] = None,
    output: options.Output = None,
    *,
    reading: options.Reading,
    settings: options.SettingsFile = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Score predicted tags or classes against gold tags."""
    import json

    from tagsprout.commands.evaluate import cross_validate, evaluate_tags
    from tagsprout.formats.settings import read_settings

    other = Path(against) if against else None
    check_outputs(output, html, [gold, predicted, other, *(train or ()), settings])
    given = read_settings(settings)
    reading = reading.following(given)
    if predicted and not folds and not method:
        result = evaluate_tags(
            gold,
            predicted,
            against=other,
            training=train or (),
            reading=reading,
            orthography=given.orthography,
            seed=seed,
        )
    elif folds and not predicted and not train:
        with progress_bar() as progress:
            result = cross_validate(
                gold,
                folds,
                method or "crf",
                against=against,
                reading=reading,
                orthography=given.orthography,
                seed=seed,
                threads=threads,
                progress=progress,
            )
    else:
        raise TagsproutError(
            "Give either PREDICTED or --folds.", "--train goes with one, --method with the other."
        )
    if html:
        from tagsprout.report.evaluation import evaluation_page

        write_output(html, evaluation_page(result))
    text = json.dumps(result.to_json(), indent=2) + "\n" if as_json else str(result)
    write_output(output, text)
