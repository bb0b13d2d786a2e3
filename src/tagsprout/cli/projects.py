"""The commands that build a project and work on it."""

import contextlib
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import tagsprout
from tagsprout.cli import options
from tagsprout.cli.compiling import compiling_ahead
from tagsprout.cli.console import (
    announce_project,
    progress_bar,
    refuse_binary_on_screen,
)
from tagsprout.core.errors import OnlyCopyError, TagsproutError, argument

Port = Annotated[
    int, typer.Option(metavar="N", min=0, max=65535, help="The page's port; 0 takes any free one.")
]
Browser = Annotated[bool, typer.Option(help="Open the page in a browser.")]


def demo(output: options.ProjectOutput = Path("demo")) -> None:
    """Build a sample project from Python's own English help text."""
    with compiling_ahead(), progress_bar() as progress:
        project = tagsprout.demo(output, progress)
    announce_project(project.path)


@options.with_groups
def induce(
    context: typer.Context,
    output: options.ProjectOutput,
    texts: Annotated[
        list[Path] | None,
        typer.Argument(metavar="TEXT", help="Files, folders, or - for standard input."),
    ] = None,
    lexicon: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A table of words and tags, never overruled."),
    ] = None,
    dictionary: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Headwords and categories, as LIFT, Toolbox or a table."),
    ] = None,
    hints: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Another tagger's tags for the same text."),
    ] = None,
    translation: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="A translation of the texts, matched by id, verse or line."
        ),
    ] = None,
    translation_language: Annotated[
        str | None,
        typer.Option(
            metavar="CODE",
            help="The translations' language, if it is misjudged: en, fr, es, pt, ru or id.",
        ),
    ] = None,
    translation_tagger: Annotated[
        Path | None,
        typer.Option(
            metavar="MODEL",
            help="A model from `train`, for translations and glosses in any other language.",
        ),
    ] = None,
    translations: Annotated[
        bool | None, typer.Option(help="Learn from translations, as a new project does.")
    ] = None,
    glosses: Annotated[
        bool | None, typer.Option(help="Learn from glosses, as a new project does.")
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Also learn from a pretrained model such as XLM-R, given by its Hugging Face name"
            " or its folder.",
        ),
    ] = None,
    encoder_classifier: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The classifier that any encoder but XLM-R base needs."),
    ] = None,
    namer: options.Namer = "learned",
    ignore_tags: Annotated[
        bool | None,
        typer.Option(
            "--ignore-tags/--keep-tags", help="Ignore or use the tags that these texts have."
        ),
    ] = None,
    reviewed: options.Reviewed = None,
    *,
    reading: options.Reading,
    letters: options.Letters = "",
    settings: options.SettingsFile = None,
    tagset: Annotated[
        str | None,
        typer.Option(metavar="input", help="Take the files' own categories as the tags."),
    ] = None,
    seed: options.Seed = 0,
    machines: options.CoresOrDask,
) -> None:
    """Tag your texts and train a tagger, with no labels needed.

    This makes a project folder, or adds to one and rebuilds it. The project remembers its inputs
    and options, so give only what is new. You can repeat --lexicon, --dictionary, --hints and
    --translation.
    """
    typed = options.typed(context)
    with compiling_ahead(machines.threads), progress_bar() as progress:
        project = tagsprout.induce(
            texts or (),
            output,
            lexicon=lexicon,
            dictionary=dictionary,
            hints=hints,
            translation=translation,
            translation_language=translation_language,
            translation_tagger=translation_tagger,
            translations=translations,
            glosses=glosses,
            encoder=encoder,
            encoder_classifier=encoder_classifier,
            namer=namer if "namer" in typed else None,
            ignore_tags=ignore_tags,
            reviewed=reviewed,
            settings=settings,
            tagset=tagset,
            letters=letters,
            reading={name: value for name, value in vars(reading).items() if name in typed},
            seed=seed if "seed" in typed else None,
            machines=machines,
            progress=progress,
        )
    announce_project(project.path)


def inputs(
    project: options.ProjectFolder,
    action: Annotated[str, typer.Argument(metavar="ACTION", help="list or remove.")] = "list",
    names: Annotated[
        list[str] | None, typer.Argument(metavar="NAME", help="The files to remove, as listed.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", "--yes", help="Remove even the only copy of a file.")
    ] = False,
) -> None:
    """List the files that a project is built from, or remove some.

    Removing a file deletes the project's copy of it, and keeps your answers.
    """
    if (action, bool(names)) not in (("list", False), ("remove", True)):
        raise TagsproutError("That is not an action.", "Give none, or `remove` and some names.")
    if names:
        try:
            with progress_bar() as progress:
                tagsprout.remove_inputs(project, names, force=force, progress=progress)
        except OnlyCopyError as error:
            if not sys.stdin.isatty():
                raise
            typer.confirm(f"{error.cause} Delete it?", abort=True, err=True)
            inputs(project, action, names, force=True)
        return
    typer.echo("name\trole\tread with\toriginal\tstate")
    defaults = vars(tagsprout.ReadOptions())
    for one in tagsprout.list_inputs(project):
        how = [f"--{k} {v}" for k, v in vars(one.reading).items() if v != defaults[k]]
        how += ["--ignore-tags"] * one.ignore_tags + ["--reviewed"] * one.reviewed
        typer.echo(f"{one.name}\t{one.role}\t{' '.join(how)}\t{one.original or ''}\t{one.state}")


class Order(StrEnum):
    gain = "gain"
    frequency = "frequency"


def annotate(
    project: options.ProjectFolder,
    port: Port = 0,
    terminal: Annotated[
        bool, typer.Option("--terminal", help="Ask in this terminal, not in a browser.")
    ] = False,
    annotator: Annotated[
        str, typer.Option(metavar="NAME", help="Sign your answers with this name, for `merge`.")
    ] = "",
    queue: Annotated[
        Order,
        typer.Option(
            help="gain asks first about the words and uses that should help most."
            " frequency asks only about words, commonest first."
        ),
    ] = Order.gain,
    singletons: Annotated[
        bool, typer.Option("--singletons/--skip-singletons", help="Ask about words used once.")
    ] = True,
    browser: Browser = True,
) -> None:
    """Improve the tags by answering questions about words."""
    if terminal:
        from tagsprout.cli.terminal import Terminal
        from tagsprout.session.session import Session

        with progress_bar() as progress:
            session = Session(project, annotator, queue.value, singletons, progress)
        with session:
            Terminal(session).run()
            typer.echo("Every answer is saved. Writing the results...", err=True)
    else:
        with contextlib.ExitStack() as opening:

            def ready(address: str) -> None:
                opening.close()
                _announce(address)

            tagsprout.annotate_project(
                project,
                annotator=annotator,
                queue=queue.value,
                singletons=singletons,
                port=port,
                browser=browser and sys.stdout.isatty(),
                ready=ready,
                progress=opening.enter_context(progress_bar()),
            )
    typer.echo(f"The results in {project} are up to date.", err=True)


def open_folder(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Where projects are kept, or one project.")
    ] = Path(),
    port: Port = 0,
    browser: Browser = True,
) -> None:
    """Do the whole job in a browser.

    There you add texts, build a project, annotate it, search it and download the results.
    """
    tagsprout.open_folder(
        folder, port=port, browser=browser and sys.stdout.isatty(), ready=_announce
    )


def _announce(address: str) -> None:
    typer.echo(address)
    typer.echo("Open that address, and leave this running. Press Ctrl+C here to finish.", err=True)


def export(
    project: options.ProjectFolder,
    to: Annotated[
        str | None, typer.Option("--to", metavar="FORMAT", help=options.OUTPUT_FORMATS)
    ] = None,
    output: options.Output = None,
    writing_system: options.WritingSystem = None,
) -> None:
    """Write a project's corpus or lexicon in your own format."""
    target = sys.stdout.buffer if output is None or str(output) == "-" else output
    refuse_binary_on_screen(to, output)
    with progress_bar() as progress:
        tagsprout.export(project, target, to, writing_system=writing_system, progress=progress)


def answers(
    project: options.ProjectFolder,
    misfits: Annotated[
        bool,
        typer.Option("--misfits", help="List only those that no longer fit the texts or tags."),
    ] = False,
) -> None:
    """List a project's answers, mended words and notes, as TSV."""
    from tagsprout.formats.office.tables import as_cell
    from tagsprout.project.listing import AnswerRow

    rows = [row for row in tagsprout.list_answers(project) if row.misfit or not misfits]
    for row in [AnswerRow._fields, *rows]:
        print("\t".join([*row[:-1], as_cell(row[-1])]))  # The last is a note, in any words.


def tagset(
    project: options.ProjectFolder,
    action: Annotated[str, typer.Argument(metavar="ACTION")] = "list",
    tags: Annotated[list[str] | None, typer.Argument(metavar="TAG")] = None,
    description: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What the resulting tag means.")
    ] = None,
    upos: Annotated[
        str | None, typer.Option(metavar="TAG", help="The universal tag nearest to it.")
    ] = None,
) -> None:
    """List a project's tags, or change them. Earlier answers follow each change.

    \b
    ACTION is one of:
      add NEW
      describe TAG
      rename OLD NEW
      merge OLD... NEW
      split OLD NEW NEW...
    """
    from tagsprout.project.building import refresh

    if action == "list":
        tagset = tagsprout.Project.open(project).settings.tagset
    else:
        tagset = tagsprout.change_tagset(
            project, action, tags or [], description=description, upos=upos
        )
        with progress_bar() as progress:
            refresh(tagsprout.Project.open(project), progress)
    typer.echo("tag\tupos\tdescription")
    for tag in tagset.tags:
        typer.echo(f"{tag.name}\t{tag.upos or ''}\t{' '.join(tag.description.split())}")


SHOWN = 20


def merge(
    project: options.ProjectFolder,
    others: Annotated[
        list[Path], typer.Argument(metavar="OTHER", help="Other annotators' projects.")
    ],
) -> None:
    """Add colleagues' answers to a project, and show their agreement."""
    with progress_bar() as progress:
        merger = tagsprout.merge(project, others, progress)
    typer.echo(f"Added {merger.added:,} entries to the log of {project}.")
    for pair in merger.agreements:
        typer.echo(
            f"{pair.first} and {pair.second} agree on {pair.agreement:.1%} of {pair.items:,}"
            f" {pair.level}: kappa {pair.kappa:.3f}"
        )
    typer.echo(f"Open disagreements: {len(merger.disputes):,}")
    for dispute in merger.disputes[:SHOWN]:
        votes = "; ".join(f"{who}: {' '.join(tags)}" for who, tags in dispute.votes)
        typer.echo(f"  {dispute.word}{'' if dispute.token is None else ' (one token)'}\t{votes}")
    if merger.disputes:
        typer.echo(f"Settle them under Team in `tagsprout annotate {argument(project)}`.", err=True)
