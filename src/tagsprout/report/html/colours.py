"""A colour for each tag, the same on every page."""

import colorsys
from collections.abc import Iterable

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


def tag_colours(names: Iterable[str]) -> dict[str, str]:
    """UPOS tags have fixed colours. Others get hues far from those of the tags next to them."""
    return {name: _UPOS_COLOURS.get(name) or nth_colour(n) for n, name in enumerate(names)}


def nth_colour(position: int) -> str:
    hue = (0.59 + position * _GOLDEN_TURN) % 1
    lightness = 0.3 if 0.1 < hue < 0.55 else 0.43  # Yellow, green and cyan look lighter.
    red, green, blue = (round(255 * part) for part in colorsys.hls_to_rgb(hue, lightness, 0.65))
    return f"#{red:02x}{green:02x}{blue:02x}"
