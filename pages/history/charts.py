"""The History page's charts."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.history.october import Rate
from xwins.ui.charts import marks, style

_CHAMPION_COLOR = style.SERIES[3]
_MATCH_COLOR = style.SERIES[0]
_GRID_STEP = 0.004  # Unlabeled points closer than this, about a pixel, are drawn once.
_LABEL_COUNT = 3
_HEIGHT, _AREA_HEIGHT, _LINE_HEIGHT = 400, 338, 17  # In pixels.
_AXIS_COLUMNS = ("expected_share", "winning_share")
_POINT_COLUMNS = ["season", "team", "nickname", "wins", "losses", "luck", "postseason"]


def plot_team_seasons(
    everyone: pd.DataFrame, matches: pd.DataFrame | None, listed: pd.DataFrame
) -> style.Figure:
    """Every team-season by expected and real winning percentage, with `listed` on top."""
    shares = [everyone[name].to_numpy() for name in _AXIS_COLUMNS]
    extremes = [float(np.nanmin(shares)), float(np.nanmax(shares))]
    x, y = (
        style.build_share_axis(f"{kind} winning percentage", extremes)
        for kind in ("Expected", "Real")
    )
    limits = x["range"]
    champions = everyone[everyone["won_title"].to_numpy(bool, na_value=False)]
    listed = listed[listed["luck"].notna()]
    symbols = np.where(listed["won_title"].to_numpy(bool, na_value=False), "star", "circle")
    marker = {
        "symbol": symbols.tolist(),
        "size": np.where(symbols == "star", 13, 9).tolist(),
        "color": style.map_luck_colors(listed["luck"]),
    }
    traces = [
        _build_cloud(everyone, style.BARS),
        *([] if matches is None else [_build_cloud(matches, _MATCH_COLOR)]),
        marks.build_line(limits, limits, width=1),
        _build_points(champions, {"symbol": "star", "size": 7, "color": _CHAMPION_COLOR}),
        _build_points(listed, marker),
    ]
    labels = _build_labels(listed.head(_LABEL_COUNT), limits)
    return style.build_figure(traces, _HEIGHT, x, y, annotations=labels)


def _build_cloud(rows: pd.DataFrame, color: str) -> marks.Mark:
    expected, real = (rows[name].to_numpy() for name in _AXIS_COLUMNS)
    cells = np.round((expected + 1j * real) / _GRID_STEP)
    points = np.round(np.unique(cells[~np.isnan(cells)]) * _GRID_STEP, 3)
    return marks.build_points(points.real, points.imag, {"size": 4, "color": color})


def _build_points(rows: pd.DataFrame, marker: marks.Mark) -> marks.Mark:
    columns = [rows[name].tolist() for name in _POINT_COLUMNS]
    hover = style.build_hover(
        f"{year} {nickname}\n{formats.format_record(wins, losses)}, luck "
        f"{formats.format_signed(luck)}" + (f"\n{ending}" if isinstance(ending, str) else "")
        for year, _, nickname, wins, losses, luck, ending in zip(*columns, strict=True)
    )
    x, y = (rows[name].to_numpy().round(4) for name in _AXIS_COLUMNS)
    return marks.build_points(
        x, y, marker, **hover, **style.build_team_links(columns[1], columns[0])
    )


def _build_labels(rows: pd.DataFrame, limits: Sequence[float]) -> list[marks.Mark]:
    """Label `rows` from the top down, each at least a line below the last on its side."""
    low, span = limits[0], limits[1] - limits[0]
    labels, min_depths = [], {True: 0.0, False: 0.0}
    columns = [rows[name].tolist() for name in (*_AXIS_COLUMNS, "season", "nickname")]
    for x, y, year, nickname in sorted(
        zip(*columns, strict=True), key=lambda row: (-row[1], -row[0])
    ):
        # Lucky teams are labeled above the cloud, and so are any too near the right edge.
        is_above = y >= x or x > low + 0.75 * span
        anchor, x_shift, y_shift = ("right", -30, -34) if is_above else ("left", 30, 14)
        if is_above and x < low + 0.35 * span:  # No room to the left.
            anchor, x_shift, y_shift = "center", 0, -70
        depth = _AREA_HEIGHT * (1 - (y - low) / span)
        label_depth = max(depth + y_shift, min_depths[is_above])
        min_depths[is_above] = label_depth + _LINE_HEIGHT
        text, y_shift = f"{year} {nickname}", round(label_depth - depth)
        labels.append(marks.build_label(x, y, text, xanchor=anchor, ax=x_shift, ay=y_shift))
    return labels


def plot_bars(
    labels: Sequence[str],
    values: Sequence[float],
    format_value: Callable[[float], str],
    axis_title: str,
) -> style.Figure:
    hover = style.build_hover(
        f"{label} {format_value(value)}" for label, value in zip(labels, values, strict=True)
    )
    return style.build_figure(
        [marks.build_row_bars(values, style.map_luck_colors(values), **hover)],
        style.compute_rows_height(len(labels)) - 30,
        x=style.build_axis(axis_title, showgrid=True, side="top", **style.ZERO_LINE),
        y=style.build_row_axis(labels),
    )


def plot_rates(rates: Mapping[str, Rate]) -> style.Figure:
    """A row per rate, with its 95% range, against the 50% of a coin flip."""
    lows, highs = zip(*(rate.interval for rate in rates.values()), strict=True)
    points = marks.build_points(
        [rate.share for rate in rates.values()],
        None,
        {"size": 10, "color": _MATCH_COLOR},
        text=[f"{rate.share:.0%} of {rate.total}" for rate in rates.values()],
        textposition="top center",
    )
    limits = style.pad_range([0.5, *lows, *highs], 0.15)
    return style.build_figure(
        [marks.build_ranges(lows, highs, 0.05, _MATCH_COLOR), points],
        210,
        x=style.build_axis("Series won", tickformat=".0%", range=limits),
        y=style.build_row_axis(list(rates)),
        shapes=[marks.build_rule(x=0.5, dash="dot")],
    )
