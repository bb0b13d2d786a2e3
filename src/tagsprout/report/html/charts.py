"""A line chart as inline SVG."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from tagsprout.report.html.pages import render, tag_colours

_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 22, 12, 48


def line_chart(
    series: Mapping[str, Sequence[tuple[float, float]]],
    x_label: str,
    y_label: str,
    *,
    log_x: bool = False,
    y_range: tuple[float, float] | None = None,
    x_names: Sequence[str] = (),
    colours: Mapping[str, str] | None = None,
    size: tuple[int, int] = (720, 360),
    dashed: Collection[str] = (),
) -> Markup:
    """A figure with a line through each series' (x, y) points, and a legend.

    `x_names` label the x values 0, 1, 2... A log axis has room for 0. A y of NaN is left out.
    Besides those named, a line is `dashed` where it would hide a stretch of an earlier one.
    """
    lines = {name: [p for p in points if not math.isnan(p[1])] for name, points in series.items()}
    xs = [x for points in lines.values() for x, _ in points] or [0]
    ys = y_range or [y for points in lines.values() for _, y in points] or [0]
    if x_names:
        named = list(enumerate(x_names))[:: math.ceil(len(x_names) * 45 / size[0])]
        x_axis = _Axis(0, max(len(x_names) - 1, 1), _LEFT, size[0] - _RIGHT, named)
    else:
        x_axis = (_log_axis if log_x else _linear_axis)(xs, _LEFT, size[0] - _RIGHT)
    drawn: set[tuple[float, float]] = set()
    dashed = set(dashed)
    for name, points in lines.items():
        if len(drawn.intersection(points)) >= min(2, len(points)):
            dashed.add(name)
        drawn.update(points)
    chart = render(
        Path(__file__).with_name("line_chart.html"),
        lines=lines,
        dashed=dashed,
        colours=colours or tag_colours(lines),
        x=x_axis,
        y=_linear_axis(ys, size[1] - _BOTTOM, _TOP),
        x_label=x_label,
        y_label=y_label,
        size=size,
    )
    return Markup(chart)


@dataclass(frozen=True)
class _Axis:
    """Maps the values from `low` to `high` to the pixels from `start` to `end`."""

    low: float
    high: float
    start: int
    end: int
    ticks: Sequence[tuple[float, str]]
    log: bool = False

    def at(self, value: float) -> float:
        low, high, here = (
            math.log10(max(v, self.low)) if self.log else v for v in (self.low, self.high, value)
        )
        return round(self.start + (self.end - self.start) * (here - low) / (high - low), 1)


def _linear_axis(values: Sequence[float], start: int, end: int) -> _Axis:
    low, high = min(values), max(values)
    high = high if high > low else low + 1
    unit = 10 ** math.floor(math.log10((high - low) / 6))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 6 >= high - low)
    steps = range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
    ticks = [(n * step, f"{n * step:,.10g}") for n in steps]
    return _Axis(ticks[0][0], ticks[-1][0], start, end, ticks)


def _log_axis(values: Sequence[float], start: int, end: int) -> _Axis:
    positive = [value for value in values if value > 0] or [1]
    low, high = min(positive), max(max(positive), 2 * min(positive))
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    round_values = (f * 10.0**p for p in powers for f in ((1, 2, 5) if len(powers) < 6 else (1,)))
    ticks = [(value, f"{value:,.10g}") for value in round_values if low <= value <= high]
    if min(values) <= 0:
        low /= 2
        ticks.insert(0, (0, "0"))
    return _Axis(low, high, start, end, ticks, log=True)
