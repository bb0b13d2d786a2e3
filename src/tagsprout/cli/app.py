"""The `tagsprout` command. Commands import their work lazily, so that `--help` is quick."""

import atexit
import gc
import logging
import os
import re
import sys

import typer

from tagsprout.cli import classes, projects, queries, reading, scores, taggers
from tagsprout.cli.options import with_windows_paths
from tagsprout.core.errors import TagsproutError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.callback()
def tagsprout() -> None:
    """Grow a part-of-speech tagger from raw text in any language.

    Start with `tagsprout open myfolder`, which does the whole job in a browser. For one command's
    options, give it --help.
    """


# In the order that a new user meets them.
app.command("open")(projects.open_folder)
for command in (
    *(projects.demo, projects.induce, projects.annotate, projects.export),
    reading.read,
    queries.search,
    *(taggers.tag, taggers.train, scores.evaluate, scores.audit),
    *(classes.cluster, classes.name, taggers.rules),
    *(projects.inputs, projects.answers, projects.tagset, projects.merge, scores.simulate),
):
    app.command()(with_windows_paths(command))


_FLAGS = {"output": "-o", "training": "--train", "words": "--word", "counts": "--answers"}


def _with_flags(message: str) -> str:
    """The library's messages name a parameter as `name=` or `name=value`, in backquotes."""

    def flag(found: re.Match[str]) -> str:
        return f"{_FLAGS.get(found[1], '--' + found[1].replace('_', '-'))} {found[2]}".rstrip()

    return re.sub(r"`([a-z_]+)=([^`\s]*)`", flag, message)


class _Messages(logging.Handler):
    """Looks up standard error each time, since a progress bar replaces it while it runs."""

    def emit(self, record: logging.LogRecord) -> None:
        print(_with_flags(record.getMessage()), file=sys.stderr)


def main() -> None:
    # Our own threads do the parallel work, and BLAS's would make sums depend on their number.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Importing, compiling and reading make many objects that last, so old ones are seldom searched.
    gc.set_threshold(3000, 1000)
    atexit.register(gc.freeze)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    logger = logging.getLogger("tagsprout")
    logger.addHandler(_Messages())
    logger.setLevel(logging.INFO)
    try:
        app(prog_name="tagsprout", windows_expand_args=False)
    except TagsproutError as error:
        sys.exit(_with_flags(f"Error: {error}"))
    except OSError as error:
        cause = f"{error.strerror or error}."
        sys.exit(f"Error: {TagsproutError(cause, 'Check the path and the disk.', error.filename)}")
