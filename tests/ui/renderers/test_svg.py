"""The static chart puts each mark where its axis says, and keeps labels as text."""

import pytest
from lxml import etree

from xwins.ui.charts import style
from xwins.ui.renderers.svg import render_plot_area


def parse_figure(traces, x, y, **layout):
    figure = style.build_figure(traces, x={"range": x}, y={"range": y}, **layout)
    return etree.fromstring(render_plot_area(figure))


def list_percentages(root, tag, *names):
    return [tuple(float(each.get(name).rstrip("%")) for name in names) for each in root.iter(tag)]


def test_relative_bars_stack_away_from_zero():
    traces = [{"type": "bar", "x": [5], "y": [value], "width": 2} for value in (2, -4, 3)]
    root = parse_figure(traces, [0, 10], [-10, 10], barmode="relative")
    assert list_percentages(root, "rect", "x", "width", "y", "height") == [
        (40, 20, 40, 10),
        (40, 20, 50, 20),
        (40, 20, 25, 15),
    ]


def test_dates_and_gaps_are_placed_on_the_axis():
    trace = {
        "mode": "lines+markers",
        "x": ["2012-04-01", "2012-04-03", "2012-04-05"],
        "y": [0, None, 1],
    }
    root = parse_figure([trace], ["2012-04-01", "2012-04-09"], [0, 4])
    assert list_percentages(root, "circle", "cx", "cy") == [(0, 100), (50, 75)]
    assert next(root.iter("path")).get("d") == "M0.0 100.0M50.0 75.0"


@pytest.mark.parametrize("name", ["<b>x</b>", "A & B <script>", "$x^2$ %{y}"])
def test_labels_stay_text(name):
    figure = style.build_figure(
        [{"type": "bar", "orientation": "h", "x": [1], "y": [0]}], y=style.build_row_axis([name])
    )
    assert name in [each.text for each in etree.fromstring(render_plot_area(figure)).iter("text")]
