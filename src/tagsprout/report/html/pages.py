"""Pages from Jinja templates that extend `base.html`.

A tag has the same colour on every page.
"""

import colorsys
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import islice
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_KIT = Path(__file__).parent
TEMPLATES = _KIT.parent / "templates"
_SECTIONS = _KIT.parents[1] / "evidence"  # Each source keeps its template beside its module.
# Related tags have related hues. All are dark enough for text on white, and for white on them.
_UPOS_COLOURS = {
    "NOUN": "#2563b0",
    "PROPN": "#3b3f9e",
    "PRON": "#0f7f99",
    "VERB": "#c93a32",
    "AUX": "#b85c0a",
    "ADJ": "#2b8236",
    "DET": "#667a12",
    "NUM": "#0c7a66",
    "ADV": "#b8308a",
    "ADP": "#7d44bd",
    "CCONJ": "#8f6b00",
    "SCONJ": "#85502e",
    "PART": "#a3526b",
    "INTJ": "#8a1c4a",
    "PUNCT": "#6b7280",
    "SYM": "#46606e",
    "X": "#3d3d3d",
}
_GOLDEN_TURN = 0.381966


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


def tag_colours(names: Iterable[str]) -> dict[str, str]:
    """UPOS tags have fixed colours. Others get hues far from those of the tags next to them."""
    return {name: _UPOS_COLOURS.get(name) or nth_colour(n) for n, name in enumerate(names)}


def nth_colour(position: int) -> str:
    hue = (0.59 + position * _GOLDEN_TURN) % 1
    lightness = 0.3 if 0.1 < hue < 0.55 else 0.43  # Yellow, green and cyan look lighter.
    red, green, blue = (round(255 * part) for part in colorsys.hls_to_rgb(hue, lightness, 0.65))
    return f"#{red:02x}{green:02x}{blue:02x}"
