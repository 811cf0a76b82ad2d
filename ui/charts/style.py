"""Plotly figure builders and the chart palette. Each color reads on both themes."""

import html
import itertools
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from xwins.core import escape, formats
from xwins.core.cache import cached
from xwins.core.season.dataset import Dataset
from xwins.core.selection.selection import Selection
from xwins.ui.charts import club_colors

type Figure = dict[str, Any]  # Plotly's data and layout.

PLOTLY_CONFIG = frozendict(displayModeBar=False, scrollZoom=False, doubleClick=False)
LUCKY = "#2f80d6"
UNLUCKY = "#dd7a14"
NEUTRAL = "#858c96"
BAND = "rgba(133, 140, 150, 0.18)"
BARS = "rgba(133, 140, 150, 0.4)"
# For things that are neither lucky nor unlucky. Pair each with a dash or a symbol.
SERIES = ("#159a82", "#a468c9", "#d1557a", "#9a8a1c", "#4aa8c2", NEUTRAL)
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "x", "star")
RING = {"symbol": "circle-open", "size": 8, "color": NEUTRAL, "line": {"width": 2}}
_CLEAR = "rgba(0, 0, 0, 0)"
_LETTER_WIDTH, _LINE_HEIGHT, _LEADER_LENGTH = 6.5, 16, 10  # In pixels.
AXIS = {
    "fixedrange": True,
    "automargin": True,
    "zeroline": False,
    "gridcolor": BAND,
    "ticklabelstandoff": 4,
    "ticklabeloverflow": "allow",  # Checking each label takes a third of a tall chart's time.
}
# In container coordinates: in paper coordinates, it overlaps the plot if a resize changes its rows.
_LEGEND = {
    "orientation": "h",
    "xref": "container",
    "yref": "container",
    "x": 0,
    "y": 1,
    "yanchor": "top",
    "traceorder": "normal",
    "bgcolor": _CLEAR,
}
ZERO_LINE = {"zeroline": True, "zerolinecolor": NEUTRAL, "zerolinewidth": 1}


def build_figure(
    traces: Sequence[dict[str, Any]],
    height: int = 340,
    x: dict[str, Any] | None = None,
    y: dict[str, Any] | None = None,
    legend: bool = False,
    **layout: Any,
) -> Figure:
    """A figure that scrolls with the page and fits a phone.

    Traces and layout are Plotly's own nested dictionaries (`{"type": "bar", "marker": {…}}`, with
    no `marker_color` shorthand). Only the tests check them.
    """
    x, y = AXIS | {"showgrid": False} | (x or {}), AXIS | (y or {})
    common = {
        "height": height,
        "margin": _estimate_margins(x, y, legend),
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "font": {"family": '"Source Sans", sans-serif', "size": 13},  # site.css gives the color.
        "hoverlabel": {"align": "left", "bgcolor": "#2a313b", "font": {"color": "white"}},
        "dragmode": False,
        # Streamlit hands each new chart to Plotly twice. This says that its data is the same.
        "datarevision": 1,
        "hovermode": "closest",
        "showlegend": legend,
        "legend": _LEGEND,
        "xaxis": x,
        "yaxis": y,
    }
    # It has no template, since with any the browser draws each chart twice.
    return {"data": list(traces), "layout": common | layout}


def build_axis(text: str, **axis: Any) -> dict[str, Any]:
    """Return axis properties with the title `text`."""
    return {"title": {"text": text, "standoff": 8, "font": {"size": 13}}, **axis}


def build_year_axis(seasons: int) -> dict[str, Any]:
    """Return axis properties that keep ticks on whole years, for `seasons` seasons."""
    return {"tickformat": "d", **({"dtick": 1} if seasons < 8 else {})}


def build_share_axis(text: str, shares: Sequence[float]) -> dict[str, Any]:
    """Return an axis that spans `shares`, with ticks in baseball's notation: `.500`."""
    low, high = pad_range(shares or [0.5])
    step = 0.2 if high - low > 0.7 else 0.1 if high - low > 0.3 else 0.05
    ticks = [round(index * step, 2) for index in range(round(1 / step) + 1)]
    labels = list(map(formats.format_share, ticks))
    return build_axis(text, range=[low, high], tickvals=ticks, ticktext=labels)


def build_row_axis(labels: Sequence[str], marked: Iterable[bool] = ()) -> dict[str, Any]:
    """Return a y axis with `labels` at 0, 1, 2… from the top, bold where `marked`."""
    texts = escape_labels(truncate_label(label, 26) for label in labels)
    pairs = itertools.zip_longest(texts, marked)
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": [f"<b>▸ {text}</b>" if mark else text for text, mark in pairs],
        "range": [len(labels) - 0.4, -0.6],
        "showgrid": False,
    }


def pad_range(values: Sequence[float], fraction: float = 0.04) -> list[float]:
    """Return the range of `values`, extended at each end by `fraction` of its length."""
    margin = fraction * (max(values) - min(values)) or 0.5
    return [min(values) - margin, max(values) + margin]


def compute_rows_height(count: int) -> int:
    return 90 + 21 * count


def escape_labels(texts: Iterable[str]) -> list[str]:
    """Escape arbitrary text for Plotly's labels and hover text."""
    return [escape.escape_chart_text(text) for text in texts]


def build_hover(texts: Iterable[str]) -> dict[str, Any]:
    """Return trace properties that show only the plain `texts` on hover."""
    return {
        "hovertext": [text.replace("\n", "<br>") for text in escape_labels(texts)],
        "hoverinfo": "text",
    }


def build_team_links(teams: Iterable[str], seasons: Iterable[int] | None = None) -> dict[str, Any]:
    """Return trace properties that make a click on a point open that team's page."""
    points = zip(teams) if seasons is None else zip(teams, seasons, strict=True)
    return {"meta": "team", "customdata": [list(point) for point in points]}


def build_luck_markers(values: Sequence[float]) -> dict[str, Any]:
    """Return markers that show the sign of luck by direction and by color."""
    arrows = ["triangle-right" if value >= 0 else "triangle-left" for value in values]
    return {"symbol": arrows, "size": 12, "color": map_luck_colors(values)}


def map_luck_colors(values: Iterable[float]) -> list[str]:
    return [LUCKY if value >= 0 else UNLUCKY for value in values]


@cached
def map_club_colors(dataset: Dataset) -> dict[tuple[str, int], str]:
    """Return the main color of each club that has one, by team code and season."""
    if not dataset.major_league_history:
        return {}
    teams = dataset.directory
    teams = teams[
        (teams["season"] >= club_colors.FIRST_YEAR) & teams["league"].isin(club_colors.LEAGUES)
    ]
    rows = zip(*(teams[name].tolist() for name in ("team", "season", "nickname")), strict=True)
    return {
        (team, season): (club_colors.get_club_colors(nickname) or [NEUTRAL])[0]
        for team, season, nickname in rows
    }


def get_team_color(selection: Selection, team: str | None = None) -> str:
    """Return the color of `team`, by default the selected one."""
    team = team or selection.team
    return assign_team_colors(selection, [team])[team]


def assign_team_colors(selection: Selection, teams: Iterable[str]) -> dict[str, str]:
    """Return a color for each team: its own, unless an earlier team's is similar.

    Clubs from before 1901, and those of other leagues, get colors from `SERIES`.
    """
    known_clubs, colors = map_club_colors(selection.dataset), dict[str, str]()

    def count_similar(color: str) -> int:
        return sum(club_colors.are_similar_colors(color, other) for other in colors.values())

    for team in dict.fromkeys(teams):
        nickname = str(selection.season.teams.at[team, "nickname"])
        own = club_colors.get_club_colors(nickname) if (team, selection.year) in known_clubs else []
        colors[team] = min([*own, *SERIES], key=count_similar)
    return colors


def add_end_labels(figure: Figure) -> Figure:
    """Return `figure` with each named line labeled at its right end, and no legend.

    Labels are moved apart where lines end close together. The y axis must be linear.
    """
    layout, traces = figure["layout"], figure["data"]
    lines = [
        (trace, *points[-1])
        for trace in traces
        if "name" in trace and trace.get("showlegend", True) and (points := _list_points(trace))
    ]
    if not lines:
        return figure
    low, high = layout["yaxis"].get("range") or pad_range(
        [y for t in traces for _, y in _list_points(t)]
    )
    height = layout["height"] - layout["margin"]["t"] - layout["margin"]["b"]
    lines.sort(key=lambda line: (high - line[2]) / (high - low))
    depths = [height * (high - y) / (high - low) for _, _, y in lines]
    texts = [truncate_label(html.unescape(trace["name"]), 21) for trace, _, _ in lines]
    last_x = max(x for _, x, _ in lines)
    labels = [
        {
            # Placed by the data, a label would stretch the axis to make room for itself.
            **({"x": 1, "xref": "paper"} if x == last_x else {"x": x}),
            "y": y,
            "text": text,
            "xanchor": "left",
            "ax": _LEADER_LENGTH,
            "ay": round(moved - depth, 1),
            "arrowhead": 0,
            "arrowwidth": 1.5,
            "arrowcolor": trace.get("line", {}).get("color", NEUTRAL),
        }
        for (trace, x, y), text, depth, moved in zip(
            lines, escape_labels(texts), depths, _spread_labels(depths, height), strict=True
        )
    ]
    label_width = _LEADER_LENGTH + 10 + _LETTER_WIDTH * max(map(len, texts))
    labeled = {
        "showlegend": False,
        "annotations": [*layout.get("annotations", ()), *labels],
        "margin": layout["margin"] | {"r": label_width},
        "yaxis": layout["yaxis"] | {"range": [low, high]},
    }
    return {"data": traces, "layout": layout | labeled}


def _list_points(trace: dict[str, Any]) -> list[tuple[Any, float]]:
    pairs = zip(trace.get("x", ()), trace.get("y", ()), strict=False)
    return [(x, float(y)) for x, y in pairs if y is not None and math.isfinite(y)]


def _spread_labels(depths: Sequence[float], height: float) -> list[float]:
    """Move ascending pixel `depths` until they are a line apart and within `height`."""
    down = list(itertools.accumulate(depths, lambda above, depth: max(depth, above + _LINE_HEIGHT)))
    return [min(depth, height - _LINE_HEIGHT * (len(down) - n)) for n, depth in enumerate(down, 1)]


def truncate_label(label: str, max_length: int) -> str:
    return label if len(label) <= max_length else f"{label[: max_length - 8]}…{label[-7:]}"


def _estimate_margins(x: dict[str, Any], y: dict[str, Any], legend: bool) -> dict[str, float]:
    """Return margins that fit the labels, so that Plotly need not draw twice."""

    def split_lines(label: object) -> list[str]:
        return re.sub("</?b>", "", str(label)).split("<br>")

    character_count = max(
        len(line) for label in y.get("ticktext", ["0.000"]) for line in split_lines(label)
    )
    left = 14 + _LETTER_WIDTH * character_count + 26 * ("title" in y)
    line_count = max(len(split_lines(label)) for label in x.get("ticktext", [""]))
    x_margin = x.get("visible", True) * (12 + _LINE_HEIGHT * line_count + 26 * ("title" in x))
    on_top = x.get("side") == "top"
    return {
        "l": left * y.get("visible", True),
        "r": 12,
        "t": max(8, 32 * legend, x_margin * on_top),
        "b": x_margin * (not on_top),
    }


def build_chance_band(x: list[Any], half_widths: list[float]) -> dict[str, Any]:
    """Return a gray trace that spans minus to plus `half_widths` over `x`."""
    return {
        "x": x + x[::-1],
        "y": half_widths + [-value for value in reversed(half_widths)],
        "mode": "lines",
        "fill": "toself",
        "fillcolor": BAND,
        "line": {"width": 0},
        "hoverinfo": "skip",
        "showlegend": False,
    }


def apply_opacity(color: str, opacity: float) -> str:
    """Return the hex `color` as `rgba()`, over which the text of either theme is legible."""
    red, green, blue = bytes.fromhex(color[1:])
    return f"rgba({red}, {green}, {blue}, {opacity:.2f})"
