"""The Weibull page's charts."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.weibull.league import MIXTURE_LABELS
from xwins.core.analysis.weibull.team import SIDE_NAMES, BootstrapResult
from xwins.core.arrays import Floats
from xwins.core.models.pythagorean import BASEBALL_EXPONENT
from xwins.ui.charts import marks, style
from xwins.ui.charts.style import apply_opacity

_GREEN, _PURPLE = style.SERIES[:2]
_MAX_RESIDUAL = 3
_GRID_COLUMN_COUNT, _CELL_WIDTH, _CELL_HEIGHT = 5, 0.88, 0.62


def plot_histogram(
    bins: pd.DataFrame, components: int, max_games: float, color: str
) -> style.Figure:
    """Plot one side's rows of `build_histogram_table`, on a y axis that reaches `max_games`."""
    runs, games, fitted, single = (bins[n].tolist() for n in ("runs", "games", "fitted", "single"))
    colors = [apply_opacity(color, 0.7 if count == max(games) else 0.3) for count in games]
    hover = style.build_hover(
        f"{score}: {formats.format_count(count, 'game')}\nThe fit expects {expected:.1f}"
        for score, count, expected in zip(runs, games, fitted, strict=True)
    )
    # The labels point at the downslope, where the space above the curves is free.
    slope = min(int(np.argmax(fitted[:-1])) + 3, len(runs) - 6)
    traces = [marks.build_bars(range(len(runs)), games, colors, **hover)]
    name = "Mixture" if components > 1 else MIXTURE_LABELS[1]
    labels = [_build_label(name, slope + 1, fitted[slope + 1], _GREEN, is_bold=True)]
    if components > 1:
        parts = (bins[f"component_{number + 1}"].tolist() for number in range(components))
        traces += [_build_curve(part, _GREEN, 1.5, "dot") for part in parts]
    if components > 1 and not np.isnan(single[0]):
        traces.append(_build_curve(single, _PURPLE, 2, "dash"))
        label = _build_label(MIXTURE_LABELS[1], slope - 1, single[slope - 1], _PURPLE)
        labels.append(label | {"ax": 8, "ay": -44})
    return style.build_figure(
        [*traces, _build_curve(fitted, _GREEN, 3)],
        height=330,
        x=_build_runs_axis(runs),
        y=style.build_axis("Games", range=[0, max_games * 1.15]),
        annotations=labels,
        bargap=0.12,
    )


def plot_residuals(histogram: pd.DataFrame) -> style.Figure:
    """Plot the Pearson residuals of both sides of `build_histogram_table`."""
    runs = histogram["runs"].unique().tolist()
    traces = [
        {
            "type": "bar",
            "name": SIDE_NAMES[str(side)],
            "x": list(range(len(runs))),
            "y": bins["residual"].round(2).tolist(),
            "marker": {"color": color, "pattern": {"shape": pattern, "fillmode": "overlay"}},
            **style.build_hover(
                f"{score}: {formats.format_count(count, 'game')}, {expected:.1f} expected"
                for score, count, expected in zip(runs, bins["games"], bins["fitted"], strict=True)
            ),
        }
        for (side, bins), color, pattern in zip(
            histogram.groupby("side", sort=False), style.SERIES[2::2], ("", "/"), strict=True
        )
    ]
    limit = np.clip(1.05 * histogram["residual"].abs().max(), _MAX_RESIDUAL, 3 * _MAX_RESIDUAL)
    return style.build_figure(
        traces,
        height=380,
        x=_build_runs_axis(runs),
        y=style.build_axis("Residual", range=[-limit, limit], showgrid=False, **style.ZERO_LINE),
        legend=True,
        shapes=[marks.build_box(y=(-2, 2))],
    )


def plot_score_pairs(pairs: pd.DataFrame) -> style.Figure:
    """Plot `build_independence_table` as a heat map of residuals, labeled with game counts."""
    labels = pairs["runs_scored"].unique().tolist()
    positions = list(range(len(labels)))
    cells = pairs.to_dict("records")
    counts = [
        ""
        if np.isnan(cell["residual"])
        else f"{cell['games'] or '·'}{'▲' * (cell['residual'] > 2)}{'▼' * (cell['residual'] < -2)}"
        for cell in cells
    ]
    hover_texts = [
        f"Scored {cell['runs_scored']}, allowed {cell['runs_allowed']}<br>"
        f"{formats.format_count(cell['games'], 'game')}, {cell['expected']:.1f} expected"
        for cell in cells
    ]
    heatmap = marks.build_heatmap(
        pairs["residual"].round(2).to_numpy().reshape(len(labels), -1).tolist(),
        [(_PURPLE, 0.7), (style.NEUTRAL, 0.08), (_GREEN, 0.7)],
    )
    heatmap |= {"zmin": -_MAX_RESIDUAL, "zmax": _MAX_RESIDUAL, "hoverongaps": False}
    heatmap |= {
        "hovertext": np.reshape(hover_texts, (len(labels), -1)).tolist(),
        "hoverinfo": "text",
    }
    # A heat map's own text ignores the background that shows through its cells.
    row, column = np.divmod(np.arange(len(cells)), len(labels))
    texts = {"mode": "text", "text": counts, "hoverinfo": "skip", "textfont": {"size": 11}}
    axis = {"tickvals": positions, "ticktext": labels, "tickangle": 0, "showgrid": False}
    limits = [-0.5, len(labels) - 0.5]
    return style.build_figure(
        [heatmap, texts | {"x": column.tolist(), "y": row.tolist()}],
        height=380,
        x=style.build_axis("Runs allowed", range=limits, **axis),
        y=style.build_axis("Runs scored", range=limits, **axis),
    )


def plot_resampled_wins(
    resamples: BootstrapResult, row: Mapping[str, Any], color: str
) -> style.Figure:
    """Plot the bootstrap's implied wins, with lines at those in `row`, from `build_fit_table`."""
    counts, edges = np.histogram(resamples.expected_wins, 24)
    centers, top = ((edges[:-1] + edges[1:]) / 2).tolist(), float(counts.max())
    low, high = resamples.interval
    colors = [apply_opacity(color, 0.45) if low <= wins <= high else style.BAND for wins in centers]
    hover = style.build_hover(
        f"About {wins:.1f} wins: {formats.format_count(count, 'refit')}"
        for wins, count in zip(centers, counts, strict=True)
    )
    implied, won = float(row["expected_wins"]), int(row["wins"])
    return style.build_figure(
        [
            marks.build_bars(centers, counts, colors, **hover),
            marks.build_line([implied] * 2, [0, 1.08 * top], _GREEN, 2),
            marks.build_line([won] * 2, [0, 1.22 * top], _PURPLE, 2, "dot"),
        ],
        height=280,
        x=style.build_axis("Wins", range=style.pad_range([*edges, won], 0.08)),
        y={"visible": False, "range": [0, 1.35 * top]},
        annotations=[
            marks.build_label(
                implied, 1.08 * top, f"Implied {implied:.1f}", is_bold=True, yshift=9
            ),
            marks.build_label(won, 1.22 * top, f"Won {won}", is_bold=True, yshift=9),
        ],
        bargap=0.08,
    )


def plot_densities(densities: pd.DataFrame, color: str) -> style.Figure:
    """Plot `Playground.build_density_table`, with runs scored in `color`."""
    runs = densities["runs"].round(3).tolist()
    lines = ((color, "solid", 0.8), (style.NEUTRAL, "dot", 0.4))  # And the height of its label.
    traces, labels = [], []
    for (side, name), (line_color, dash, fraction) in zip(SIDE_NAMES.items(), lines, strict=True):
        values = densities[side].to_numpy().round(4)
        traces.append(marks.build_line(runs, values, line_color, 3, dash))
        index = min(int(np.flatnonzero(values >= fraction * values.max())[-1]), len(runs) * 2 // 3)
        labels.append(_build_label(name, runs[index], float(values[index]), line_color))
    traces[0] |= {"fill": "tozeroy", "fillcolor": apply_opacity(color, 0.15)}
    return style.build_figure(
        traces,
        height=280,
        x=style.build_axis("Runs in a game"),
        y=style.build_axis("Share of games", tickformat=".0%", rangemode="tozero"),
        annotations=labels,
    )


def plot_league_curves(teams: pd.DataFrame, densities: Floats, selected_team: str) -> style.Figure:
    """Plot small multiples of `densities`, offset on one pair of axes for speed."""
    row, column = np.divmod(np.arange(len(teams)), _GRID_COLUMN_COUNT)
    x = column[:, None] + np.linspace(0, _CELL_WIDTH, densities.shape[2])
    scored, allowed = np.moveaxis(densities * _CELL_HEIGHT - row[:, None, None], 1, 0)

    def join_lines(*columns: Any) -> list[float]:
        gaps = np.full(len(teams), np.nan)
        return list(np.column_stack([*columns, gaps]).ravel().round(3).tolist())

    fill = {"fill": "toself", "fillcolor": apply_opacity(_GREEN, 0.4)}
    area_x, area_y = join_lines(x[:, 0], x, x[:, -1]), join_lines(-row, scored, -row)
    codes = teams["team"].tolist()
    labels = style.escape_labels(code if len(code) <= 8 else f"{code[:7]}…" for code in codes)
    names = {
        "mode": "text",
        "x": (column + _CELL_WIDTH / 2).tolist(),
        "y": (-row - 0.14).tolist(),
        "text": [
            f"<b>▸ {label}</b>" if code == selected_team else label
            for code, label in zip(codes, labels, strict=True)
        ],
        **style.build_hover(
            f"{name}\n{expected:.1f} wins implied, {wins} real\nγ = {gamma:.2f}"
            for name, expected, wins, gamma in zip(
                *(teams[key] for key in ("nickname", "expected_wins", "wins", "gamma")), strict=True
            )
        ),
        **style.build_team_links(codes),
    }
    outline = marks.build_line(join_lines(x), join_lines(allowed), _PURPLE, 2, "dot")
    return style.build_figure(
        [marks.build_line(area_x, area_y, width=0) | fill, outline, names],
        height=20 + 100 * int(row[-1] + 1),
        x={"visible": False, "range": [-0.03, _GRID_COLUMN_COUNT]},
        y={"visible": False, "range": [-int(row[-1]) - 0.3, _CELL_HEIGHT + 0.08]},
    )


def plot_shape_history(history: pd.DataFrame, components: int) -> style.Figure:
    """Plot rows of `summarize_shapes`. Missing seasons leave a gap in the lines."""
    years = history["season"].tolist()
    filled = history.set_index("season").reindex(range(years[0], years[-1] + 1))
    dots = {"mode": "lines+markers", "marker": {"size": 3 if len(filled) > 30 else 7}}
    limits = [years[0] - 0.5, years[-1] + 0.5]
    name, gammas = "Mixture" if components > 1 else "Single", filled["gamma"]
    hover = style.build_hover(f"{year}: γ = {gamma:.2f}" for year, gamma in gammas.items())
    quartile_ranges, band = history["high"] - history["low"], apply_opacity(_GREEN, 0.18)
    traces = [
        marks.build_bars(years, quartile_ranges, band, base=history["low"].tolist(), width=1),
        marks.build_line(filled.index, gammas, _GREEN, 2, name=name) | dots | hover,
        marks.build_line(limits, [BASEBALL_EXPONENT] * 2, dash="dash", name=str(BASEBALL_EXPONENT)),
    ]
    if components > 1:
        single = marks.build_line(filled.index, filled["single_gamma"], _PURPLE, 2, "dot")
        traces.append(single | dots | {"name": "Single"})
    means = history["gamma"].tolist()
    extremes = [
        marks.build_label(
            years[index],
            means[index],
            f"{years[index]}: {means[index]:.2f}",
            is_bold=True,
            ax=0,
            ay=offset,
        )
        | {"xanchor": "left" if years[index] < np.mean(limits) else "right"}
        for index, offset in {means.index(min(means)): 62, means.index(max(means)): -30}.items()
    ]
    values = history[["low", "high", "gamma", "single_gamma"]].melt()["value"].dropna().tolist()
    y = style.build_axis("γ", range=style.pad_range([*values, BASEBALL_EXPONENT], 0.08))
    x = {"range": limits, **style.build_year_axis(len(filled))}
    return style.add_end_labels(style.build_figure(traces, 380, x, y, annotations=extremes))


def _build_runs_axis(labels: list[str]) -> dict[str, Any]:
    ticks = {"tickvals": list(range(len(labels))), "ticktext": labels, "tickangle": 0}
    return style.build_axis("Runs in a game", range=[-0.6, len(labels) - 0.4], **ticks)


def _build_label(text: str, x: float, y: float, color: str, is_bold: bool = False) -> marks.Mark:
    """Return an annotation above and to the right of (`x`, `y`), with a leader line in `color`."""
    leader = {"ax": 22, "ay": -28, "arrowwidth": 1.5, "arrowcolor": color}
    return marks.build_label(x, y, text, is_bold, xanchor="left", **leader)


def _build_curve(games: list[float], color: str, width: float, dash: str = "solid") -> marks.Mark:
    """Return a line through the closed bins, and a level dash across the last, open-ended one."""
    *closed, last = (round(count, 2) for count in games)
    x = [*range(len(closed)), None, len(closed) - 0.35, len(closed) + 0.35]
    curve = marks.build_line(x, [*closed, None, last, last], color, width, dash)
    curve["line"]["shape"] = "spline"
    return curve
