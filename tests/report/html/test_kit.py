import re
import xml.etree.ElementTree as ET

import pytest

from tagsprout.core.tagset import UPOS
from tagsprout.report.html.charts import line_chart
from tagsprout.report.html.pages import direction, render, tag_colours


def drawn_points(chart):
    return [(float(c.get("cx")), float(c.get("cy"))) for c in ET.fromstring(chart).iter("circle")]


def test_values_are_escaped_and_numbers_formatted(tmp_path):
    template = tmp_path / "page.html"
    template.write_text(
        '{% extends "base.html" %}{% block title %}{{ name }}{% endblock %}'
        "{% block content %}{{ 12345 | thousands }} {{ 0.256 | percent(1) }}{% endblock %}"
    )
    page = render(template, name="<script>")
    assert "<script>" not in page
    assert "<h1>&lt;script&gt;</h1>" in page
    assert "12,345 25.6%" in page


def test_direction_follows_most_letters():
    assert direction(["BBC", "שלום", "עולם", "1984"]) == "rtl"
    assert direction(["𞤀𞤣𞤤𞤢𞤥"]) == "rtl"
    assert direction(["hello", "לא"]) == direction([]) == "ltr"


def test_each_tag_has_a_colour_of_its_own_wherever_it_stands():
    colours = tag_colours([*UPOS.names, *(f"t{n}" for n in range(50))])
    assert len(set(colours.values())) == len(colours)
    assert all(re.fullmatch("#[0-9a-f]{6}", colour) for colour in colours.values())
    assert tag_colours(["VERB"])["VERB"] == colours["VERB"]


def test_a_log_axis_spaces_powers_evenly_and_has_room_for_zero():
    points = [(0, 0), (10, 20), (100, 40), (1000, 60), (2000, float("nan"))]
    xs, ys = zip(*drawn_points(line_chart({"<a>": points}, "x", "y", log_x=True)), strict=True)
    assert len(xs) == 4
    assert xs[0] < xs[1]
    assert xs[2] - xs[1] == pytest.approx(xs[3] - xs[2], abs=0.2)
    assert ys[0] - ys[1] == pytest.approx(ys[2] - ys[3], abs=0.2)
    assert ys[0] > ys[1]


@pytest.mark.parametrize("options", [{}, {"log_x": True}, {"x_names": ["a"] * 6}])
@pytest.mark.parametrize("points", [[], [(5, 0.3)], [(0, 1), (1, 1)]])
def test_few_or_level_points_stay_inside_the_chart(points, options):
    drawn = drawn_points(line_chart({"a": points}, "x", "y", size=(400, 200), **options))
    assert len(drawn) == len(points)
    assert all(0 <= x <= 400 and 0 <= y <= 200 for x, y in drawn)
