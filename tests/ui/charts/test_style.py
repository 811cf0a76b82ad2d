"""Teams' colors, and the labels at the ends of lines."""

import itertools
import tomllib

import numpy as np
import plotly.graph_objects as go
import pytest

from tests.support.browser import ROOT
from xwins.core.selection.selection import parse_selection
from xwins.core.sources.catalog import open_dataset
from xwins.ui.charts import style


def select_season(year, data="mlb", **query):
    return parse_selection(open_dataset(data), {"season": str(year), **query})


def compute_contrast(*colors):
    """WCAG 2's ratio."""
    parts = np.array([list(bytes.fromhex(color[1:])) for color in colors]) / 255
    linear = np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
    darker, lighter = sorted(linear @ [0.2126, 0.7152, 0.0722] + 0.05)
    return lighter / darker


@pytest.mark.parametrize("year", [1950, 1969, 2025])
def test_every_club_has_its_own_color_which_reads_on_both_themes(totals, year):
    themes = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())["theme"]
    view = select_season(year)
    for team, theme in itertools.product(view.teams.index, ("light", "dark")):
        color = style.get_team_color(view, team)
        assert color not in style.SERIES, team
        assert compute_contrast(color, themes[theme]["backgroundColor"]) >= 3, team


def test_rivals_of_one_color_are_told_apart_and_the_first_keeps_its_own(totals):
    view = select_season(2012)
    colors = style.assign_team_colors(view, ["CIN", "STL"])
    assert colors["CIN"] == style.get_team_color(view, "CIN")
    red, _, blue = bytes.fromhex(colors["STL"][1:])
    assert blue > red


def test_other_clubs_do_not_borrow_a_namesakes_color(totals):
    for view in (
        select_season(1884),
        select_season(1943, league="NAL"),
        select_season(2025, "sample"),
    ):
        assert {style.get_team_color(view, team) for team in view.teams.index} == {style.SERIES[0]}


@pytest.mark.parametrize("end", [0, 0.5, 1])
def test_lines_that_end_together_get_labels_apart_and_inside_the_chart(end):
    lines = [{"x": [1, 2, 3], "y": [0.5, end, None], "name": name} for name in "abcde"]
    figure = style.add_end_labels(style.build_figure(lines, y={"range": [0, 1]}))
    layout = go.Figure(figure).layout
    height = layout.height - layout.margin.t - layout.margin.b
    depths = [(1 - label.y) * height + label.ay for label in layout.annotations]
    assert [label.text for label in layout.annotations] == list("abcde")
    assert min(np.diff(depths)) >= 15
    assert 0 <= depths[0] < depths[-1] <= height
