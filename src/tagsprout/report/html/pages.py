"""Pages from Jinja templates that extend `base.html`."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import islice
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_KIT = Path(__file__).parent
TEMPLATES = _KIT.parent / "templates"
_SECTIONS = _KIT.parents[1] / "evidence"  # Each source keeps its template beside its module.


def render(template: Path, **values: object) -> str:
    """Fill in a template, which can use those in its own folder and the kit's.

    Every value is escaped. The filters `thousands` (12,345) and `percent` (50%) format numbers.
    """
    return _environment(template.parent).get_template(template.name).render(values)


def direction(words: Iterable[str]) -> str:
    """The `dir` attribute for running text: that of most letters in its first thousand words."""
    kinds = [unicodedata.bidirectional(letter) for word in islice(words, 1000) for letter in word]
    return "rtl" if kinds.count("R") + kinds.count("AL") > kinds.count("L") else "ltr"


@cache
def _environment(folder: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([folder, _KIT, _SECTIONS]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["thousands"] = lambda number: f"{int(number):,}"
    environment.filters["percent"] = lambda share, places=0: f"{share:.{places}%}"
    return environment
