from pathlib import Path
from typing import Annotated

import typer

from tagsprout.cli import options
from tagsprout.cli.console import write_output
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import refuse_to_overwrite


def command(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="From `train --method brill`.")],
    load: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write to -o a copy of the model with these rules."),
    ] = None,
    output: options.Output = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Print a Brill tagger's rules in plain words, or load edited ones."""
    from tagsprout.commands.rules import rules_text, with_rules
    from tagsprout.taggers.model import load_model, save_model

    refuse_to_overwrite(output, [model, load])
    if load is None:
        text = rules_text(load_model(model))
        write_output(output, text)
    elif output is None:
        raise TagsproutError("--load makes a new model.", "Name it with -o.")
    else:
        save_model(with_rules(load_model(model), load, encoding), output)
