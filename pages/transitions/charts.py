"""The Fuzzy transitions page's charts."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.transitions.chain import FULL_SEASON_GAMES, Chain
from xwins.core.analysis.transitions.outlook import StateOutlook
from xwins.core.text.transitions import format_percent
from xwins.ui.charts import marks, style
from xwins.ui.charts.style import apply_opacity

# Worse and better are not unlucky and lucky, so they have colors of their own.
_BETTER, _WORSE = style.SERIES[:2]
_TEXT_TRACE = {"mode": "text", "hoverinfo": "skip"}
_AREA_TRACE = {"mode": "lines", "fill": "toself", "hoverinfo": "skip", "line": {"width": 0}}
_TRIANGLE_TRACE = _AREA_TRACE | {"fillcolor": _BETTER, "line": {"color": _BETTER, "width": 1}}
_HIDDEN_AXIS = {"visible": False}
_ABBREVIATIONS = frozendict(Average="Avg.")
_FLOW_GAP = 0.05  # Between states, as a fraction of the ribbons' total width.


def list_cell_keys(cells: pd.DataFrame) -> list[str]:
    """Return the `transition` parameter of each row of `build_matrix_table`."""
    return list(map("{}-{}".format, cells["from_state"], cells["to_state"], strict=True))


def plot_next_year(outlook: StateOutlook, color: str) -> style.Figure:
    """Plot a bar for the probability of each state next year, with the best state on top."""
    chain, odds = outlook.chain, outlook.odds[::-1].tolist()
    labels = map("{}, {} wins".format, chain.names[::-1], chain.win_ranges[::-1], strict=True)
    colors = [color if share == max(odds) else apply_opacity(color, 0.4) for share in odds]
    return _plot_bars(list(labels), odds, list(map(format_percent, odds)), colors)


def plot_backtest(scores: pd.DataFrame) -> style.Figure:
    errors = scores["rmse"].tolist()
    colors = [_BETTER if error == min(errors) else style.BARS for error in errors]
    texts = [f"{error:.2f}" for error in errors]
    return _plot_bars(_wrap_labels(scores["predictor"], 18), errors, texts, colors, row_height=52)


def plot_fuzzy_number(cell: pd.Series) -> style.Figure:
    """Plot the triangle in `cell`, a row of `build_matrix_table`, with its corners labeled."""
    corners = [float(cell[name]) for name in ("low", "probability", "high")]
    low, mode, high = corners
    margin = 0.45 * (high - low) or 0.05
    labels = [
        marks.build_label(mode, 1, f"{mode:.1%}", is_bold=True, yshift=11),
        marks.build_label(low, 0, f"{low:.1%}", xanchor="right", xshift=-6, yshift=9),
        marks.build_label(high, 0, f"{high:.1%}", xanchor="left", xshift=6, yshift=9),
    ]
    return style.build_figure(
        [_TRIANGLE_TRACE | {"x": [*corners, low], "y": [0, 1, 0, 0]}],
        100,
        x=_HIDDEN_AXIS | {"range": [low - margin, high + margin]},
        y=_HIDDEN_AXIS | {"range": [-0.05, 1.3]},
        annotations=labels if high > low else labels[:1],
    )


def plot_matrix(cells: pd.DataFrame, outlined_index: int) -> style.Figure:
    """Plot `build_matrix_table` as a heat map with a triangle in each cell.

    A click sets `transition`. The cell in row `outlined_index` of `cells` is outlined.
    """
    size = int(cells["to_state"].max())
    x, y = cells["to_state"].to_numpy() - 1, cells["from_state"].to_numpy() - 1
    low, odds, high = (cells[column].to_numpy() for column in ("low", "probability", "high"))
    names, ranges = (cells[column].tolist()[:size] for column in ("to_name", "to_wins"))
    positions = list(range(size))

    def to_grid(values: Any) -> list[list[Any]]:
        return np.reshape(values, (size, size)).tolist()

    hover = style.build_hover(
        f"{names[row]} → {names[column]}\n{format_percent(p)}, "
        f"between {lower:.1%} and {upper:.1%}\n{formats.format_count(count, 'season')}"
        for row, column, p, lower, upper, count in zip(
            y, x, odds, low, high, cells["count"], strict=True
        )
    )
    heatmap = marks.build_heatmap(
        to_grid(odds.round(3)), [(style.NEUTRAL, 0.04), (style.NEUTRAL, 0.4)]
    )
    heatmap |= {"zmin": 0, "hoverinfo": "text", "hovertext": to_grid(hover["hovertext"])}
    heatmap |= {"meta": {"sets": "transition"}, "customdata": to_grid(list_cell_keys(cells))}
    # All triangles share a scale, on which the widest fills its cell.
    margins = np.maximum(odds - low, high - odds)
    scale, has_width = 0.42 / max(margins.max(), 1e-9), high > low
    left, right = x - scale * (odds - low), x + scale * (high - odds)
    corners_x = np.column_stack([left, x, right, left, np.full(len(x), np.nan)])
    corners_y = y[:, None] + np.array([0.2, -0.08, 0.2, 0.2, np.nan])
    triangles = {
        name: corners[has_width].round(3).ravel().tolist()
        for name, corners in (("x", corners_x), ("y", corners_y))
    }
    percents = style.escape_labels(map(format_percent, odds))
    odds_labels = {
        "y": (y - 0.26 * has_width).tolist(),
        "text": [f"<b>{text}</b>" if p else "–" for text, p in zip(percents, odds, strict=True)],
        "textfont": {"size": 15},
    }
    margin_labels = {
        "y": (y + 0.34).tolist(),
        "text": [f"±{100 * m:.{int(m < 0.0095)}f}" if m else "" for m in margins],
        "textfont": {"size": 11},
    }
    axis = {"tickvals": positions, "tickangle": 0, "showgrid": False}
    # On a phone, more than five columns are too narrow for whole names in bold.
    headings = [f"<b>{name}</b>" if size <= 5 else _ABBREVIATIONS.get(name, name) for name in names]
    column, row = int(x[outlined_index]), int(y[outlined_index])
    outline = {"x0": column - 0.48, "x1": column + 0.48, "y0": row - 0.48, "y1": row + 0.48}
    return style.build_figure(
        [
            heatmap,
            _TRIANGLE_TRACE | triangles,
            *(_TEXT_TRACE | {"x": x.tolist()} | each for each in (odds_labels, margin_labels)),
        ],
        60 + 74 * size,
        x=style.build_axis(
            "Next year",
            **axis,
            ticktext=headings,
            tickfont={"size": 12},
            side="top",
            range=[-0.5, size - 0.5],
        ),
        y=axis
        | {"ticktext": list(map("<b>{}</b><br>{}<br>wins".format, names, ranges, strict=True))}
        | {"tickfont": {"size": 12}, "range": [size - 0.5, -0.5]},
        shapes=[{"type": "rect", **outline, "line": {"color": _BETTER, "width": 2}}],
    )


def plot_partition(
    histogram: pd.DataFrame, states: pd.DataFrame, outlook: StateOutlook | None, team_title: str
) -> style.Figure:
    """Plot each state's triangle over `histogram`, with a dot for each of a team's memberships."""
    peaks, names = states["peak"].tolist(), states["name"].tolist()
    hover = style.build_hover(
        f"{min_wins}–{max_wins} wins: {formats.format_count(seasons, 'season')}"
        for min_wins, max_wins, seasons in histogram.itertuples(index=False)
    )
    centers = (histogram["min_wins"] + histogram["max_wins"]) / 2
    bar_heights = 0.9 * histogram["seasons"] / histogram["seasons"].max()
    traces, labels, shapes = [marks.build_bars(centers, bar_heights, style.BAND, **hover)], [], []
    memberships = outlook.memberships.tolist() if outlook else [1] * len(peaks)
    for state, color in enumerate(_list_state_colors(len(peaks))):
        span, width = slice(max(state - 1, 0), state + 2), 3 if memberships[state] else 1
        traces.append(marks.build_line(peaks[span], np.eye(len(peaks))[state, span], color, width))
        # The middle peaks are close together, so their names alternate between two heights.
        labels.append(
            marks.build_label(peaks[state], 1, names[state], yshift=10 + 15 * (state % 2))
        )
    if outlook:
        wins, shares = FULL_SEASON_GAMES * outlook.share, [each for each in memberships if each]
        texts = {"text": [f"<b>{each:.0%}</b>" for each in shares], "textposition": "middle right"}
        marker = {"size": 9, "color": style.NEUTRAL}
        traces.append(marks.build_points([wins] * len(shares), shares, marker, **texts))
        shapes.append(marks.build_rule(wins, (-0.04, 1), width=2, dash="dot"))
        labels.append(marks.build_label(wins, -0.09, team_title, is_bold=True))
    y = style.build_axis("Membership", range=[-0.15, 1.17], tickvals=[0, 0.5, 1])
    return style.build_figure(
        traces,
        x=style.build_axis("Wins per 162 games"),
        y=y | {"ticktext": ["0%", "50%", "100%"]},
        annotations=labels,
        shapes=shapes,
        bargap=0.08,
    )


def plot_flow(chain: Chain, highlighted_state: int) -> style.Figure:
    """Plot ribbons from each state to next year's, best on top, as filled scatter traces."""
    shares, size = chain.counts / chain.counts.sum(), chain.config.states
    gaps = _FLOW_GAP * np.arange(size)
    # The lower edge of each ribbon at its two ends, by (from, to) state.
    starts = shares.cumsum().reshape(size, size) - shares + gaps[:, None]
    ends = shares.T.cumsum().reshape(size, size).T - shares + gaps
    x = np.linspace(0, 1, 21)
    easing = x * x * (3 - 2 * x)
    colors = _list_state_colors(size)
    traces = []
    for start, end in sorted(np.argwhere(shares), key=lambda pair: pair[0] == highlighted_state):
        lower = starts[start, end] + easing * (ends[start, end] - starts[start, end])
        outline = np.concatenate([lower, lower[::-1] + shares[start, end]])
        fill = apply_opacity(colors[end], 0.7) if start == highlighted_state else style.BAND
        points = {"x": [*x.round(2), *x[::-1].round(2)], "y": outline.round(4).tolist()}
        traces.append(_AREA_TRACE | points | {"fillcolor": fill})
    shapes, labels = [], []
    odds = style.escape_labels(map(format_percent, chain.matrix[highlighted_state]))
    for state, (name, color) in enumerate(zip(chain.names, colors, strict=True)):
        left = f"<b>{name}</b>" if state == highlighted_state else name
        for edge, outward, bottom, height, text in (
            (0, -1, starts[state, 0], shares[state].sum(), left),
            (1, 1, ends[0, state], shares[:, state].sum(), f"{name} <b>{odds[state]}</b>"),
        ):
            outer_edge = edge + 0.02 * outward
            shapes.append(marks.build_box((edge, outer_edge), (bottom, bottom + height), color))
            labels.append(
                {"x": outer_edge, "y": bottom + height / 2, "text": text, "showarrow": False}
                | {"xanchor": "left" if edge else "right", "xshift": 4 * outward}
            )
    return style.build_figure(
        traces,
        420,
        x=_HIDDEN_AXIS | {"range": [-0.02, 1.02]},
        y=_HIDDEN_AXIS | {"range": [-0.02, 1.02 + gaps[-1]]},
        shapes=shapes,
        annotations=labels,
        margin={"l": 62, "r": 92, "t": 8, "b": 8},
    )


def plot_years_ahead(outlook: pd.DataFrame, names: Sequence[str]) -> style.Figure:
    """Plot a bar for each row of `build_outlook_table`, split by the probability of each state."""
    years, middle = outlook["year"].tolist(), (len(names) - 1) / 2
    traces = [
        marks.build_row_bars(
            outlook[name],
            apply_opacity(color, 0.3 + 0.5 * (state / middle - 1) ** 2),
            text=[f"{name}<br>{odds:.0%}" if odds >= 0.15 else "" for odds in outlook[name]],
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            **style.build_hover(
                f"{year}: {format_percent(odds)} {name.lower()}"
                for year, odds in zip(years, outlook[name], strict=True)
            ),
        )
        for state, (name, color) in enumerate(
            zip(names, _list_state_colors(len(names)), strict=True)
        )
    ]
    return style.build_figure(
        traces,
        20 + 44 * len(years),
        x=_HIDDEN_AXIS | {"range": [0, 1]},
        y=style.build_row_axis(years),
        barmode="stack",
        bargap=0.12,
    )


def plot_coefficients(terms: pd.DataFrame) -> style.Figure:
    """Plot rows of `build_coefficient_table` in wins, with their intervals unless those are NaN."""
    terms = terms.sort_values("wins", ascending=False, kind="stable")
    wins, known = terms["wins"].tolist(), terms.dropna()
    colors = [_BETTER if value >= 0 else _WORSE for value in wins]
    points = marks.build_points(
        wins,
        None,
        {"size": 9, "color": colors},
        text=list(map(formats.format_signed, wins)),
        textposition="top center",
        cliponaxis=False,
        **style.build_hover(map("{}\n{}".format, terms["term"], terms["variables"], strict=True)),
    )
    faded = [apply_opacity(color, 0.6) for color in colors]
    limit = 1.15 * max(terms[["wins", "wins_low", "wins_high"]].abs().max().max(), 1)
    return style.build_figure(
        [marks.build_ranges(known["wins_low"], known["wins_high"], 0.12, faded), points],
        60 + 40 * len(wins),
        x=style.build_axis("Wins per 162 games", range=[-limit, limit], **style.ZERO_LINE),
        y=style.build_row_axis(terms["term"].tolist())
        | {"ticktext": _wrap_labels(terms["term"], 22), "range": [len(wins) - 0.5, -0.8]},
    )


def plot_loadings(block: pd.DataFrame) -> style.Figure:
    """Plot one block's rows of `build_loadings_table`, with a column for each factor."""
    factors, variables = (block[column].unique().tolist() for column in ("factor", "variable"))
    values = block["loading"].to_numpy().reshape(len(factors), -1).T.tolist()
    columns, rows = list(range(len(factors))), list(range(len(variables)))
    stops = [(_WORSE, 0.7), (style.NEUTRAL, 0), (_BETTER, 0.7)]
    heatmap = marks.build_heatmap(values, stops) | {"zmin": -1, "zmax": 1}
    labels = {
        "x": columns * len(variables),
        "y": [row for row in rows for _ in factors],
        "text": [formats.format_signed(value, 2) for row in values for value in row],
    }
    x = {
        "tickvals": columns,
        "ticktext": _wrap_labels(factors, 36 // len(factors)),
        "tickangle": 0,
        "tickfont": {"size": 11},
        "side": "top",
        "range": [-0.5, len(factors) - 0.5],
    }
    y = style.build_row_axis(variables) | {"ticktext": _wrap_labels(variables, 16)}
    return style.build_figure([heatmap, _TEXT_TRACE | labels], 60 + 34 * len(rows), x, y)


def _plot_bars(
    labels: list[str],
    values: list[float],
    texts: list[str],
    colors: list[str],
    row_height: int = 28,
) -> style.Figure:
    return style.build_figure(
        [marks.build_row_bars(values, colors, texts)],
        12 + row_height * len(values),
        x=_HIDDEN_AXIS | {"range": [0, 1.2 * max(values)]},
        y=style.build_row_axis(labels) | {"ticktext": labels},
    )


def _list_state_colors(state_count: int) -> list[str]:
    signs = np.sign(np.arange(state_count) - (state_count - 1) / 2).astype(int)
    return [(style.NEUTRAL, _BETTER, _WORSE)[sign] for sign in signs]


def _wrap_labels(labels: Iterable[str], width: int) -> list[str]:
    lines = (textwrap.wrap(label, width, break_long_words=False) for label in labels)
    return ["<br>".join(style.escape_labels(label)) for label in lines]
