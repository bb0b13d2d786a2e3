"""The commands that measure taggers and corpora."""

import json
from pathlib import Path
from typing import Annotated

import typer

import tagsprout
from tagsprout.cli import options
from tagsprout.cli.console import check_output, check_outputs, progress_bar, write_output
from tagsprout.core.errors import TagsproutError
from tagsprout.taggers import METHODS


@options.with_groups
def evaluate(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="The text with its right tags.")],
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
        typer.Option(
            metavar="OTHER",
            help="Compare with a second prediction or, with --folds, a second method.",
        ),
    ] = None,
    train: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="The training text, to score unknown words apart."),
    ] = None,
    folds: Annotated[
        int | None,
        typer.Option(metavar="N", min=2, help="Cross-validate on GOLD, in place of PREDICTED."),
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"The tagger for --folds: {', '.join(METHODS)}."),
    ] = None,
    output: options.Output = None,
    *,
    reading: options.Reading,
    settings: options.SettingsFile = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Score predicted tags or classes against gold tags."""
    other = Path(against) if against else None
    check_outputs(output, html, [gold, predicted, other, *(train or ()), settings])
    given = tagsprout.read_settings(settings)
    reading = reading.following(given)
    if predicted and not folds and not method:
        result = tagsprout.evaluate_tags(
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
            result = tagsprout.cross_validate(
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


@options.with_groups
def audit(
    tagged: Annotated[
        list[Path], typer.Argument(metavar="TAGGED", help="Tagged files or folders.")
    ],
    top: Annotated[
        int, typer.Option(metavar="N", min=1, help="How many likely errors to list.")
    ] = 100,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    html: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Also write a page that plots how words' tags drift across the corpus.",
        ),
    ] = None,
    word: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="Plot this word's drift. May be repeated."),
    ] = None,
    sections: Annotated[
        int | None,
        typer.Option(metavar="N", min=2, max=500, help="Measure drift over this many equal parts."),
    ] = None,
    reviewed: options.Reviewed = None,
    output: options.Output = None,
    *,
    reading: options.Reading,
    settings: options.SettingsFile = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """List the likely errors in a tagged corpus."""
    from tagsprout.commands.audit import audit_page

    check_outputs(output, html, [*tagged, settings])
    given = tagsprout.read_settings(settings)
    with progress_bar() as progress:
        result = tagsprout.audit(
            tagged,
            top=top,
            words=word or (),
            sections=sections,
            reviewed=reviewed,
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


@options.with_groups
def simulate(
    gold: Annotated[list[Path], typer.Argument(metavar="GOLD", help="A tagged corpus.")],
    answers: Annotated[
        str,
        typer.Option(
            metavar="N,N,...",
            help="Score after these numbers of answers; by default from 50 up to every word.",
        ),
    ] = "",
    queues: Annotated[
        str, typer.Option(metavar="NAME,...", help="The orders of questions to compare.")
    ] = "gain,frequency,no-singletons,running-text",
    kind: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="What an answer gives: a word's main tag, all that have a tenth of its uses,"
            " every tag, or those of its tokens.",
        ),
    ] = "main",
    noise: Annotated[float, typer.Option(metavar="SHARE", help="The share of wrong answers.")] = 0,
    tagger: Annotated[
        str,
        typer.Option(
            metavar="NAME", help=f"The tagger that learns: default, lookup, {', '.join(METHODS)}."
        ),
    ] = "default",
    target: Annotated[
        float, typer.Option(metavar="SHARE", help="Estimate the answers that this accuracy takes.")
    ] = 0.98,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", "--plot", metavar="FILE.html", help="Write the plot here."),
    ] = None,
    *,
    reading: options.Reading,
    settings: options.SettingsFile = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Show what answers would gain, simulated from a tagged corpus."""
    check_output(output, [*gold, settings])
    if not all(count.isdecimal() for count in _items(answers)):
        raise TagsproutError(
            f"--answers cannot be {answers!r}.", "Give numbers, as in 50,200,1000."
        )
    plan = tagsprout.Plan(
        tuple(map(int, _items(answers))), _items(queues), kind, noise, tagger, seed, target
    )
    with progress_bar() as progress:
        result = tagsprout.simulate(
            gold, plan, settings=settings, reading=reading, threads=threads, progress=progress
        )
    for row in [result.header, *result.rows()]:
        typer.echo("\t".join(row))
    if result.suggestions:
        typer.echo("\nsuggestion\tright")
    for source, share in result.suggestions.items():
        typer.echo(f"{source}\t{100 * share:.1f}")
    if left := result.outlook:
        typer.echo("\nestimated\ttarget\tmore answers")
        more = "" if left.answers is None else left.answers
        typer.echo(f"{100 * left.accuracy:.1f}\t{100 * left.target:.1f}\t{more}")
    if output is not None:
        write_output(output, result.to_html())


def _items(typed: str) -> tuple[str, ...]:
    return tuple(typed.replace(",", " ").split())
