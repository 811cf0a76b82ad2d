"""The Compare page's charts."""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from xwins.core import formats
from xwins.ui.charts import marks, style


def plot_ranking(
    table: pd.DataFrame, keys: Collection[str], color_index: int, min_span: float
) -> style.Figure:
    """Plot the mae of the `keys` rows of a leaderboard, and its margin against the leader's.

    The axis covers at least `min_span` wins, so that charts side by side can share a scale.
    """
    best = table["mae"].iloc[0]
    table = table[table["model"].isin(keys)]
    errors, margins = table["mae"].to_numpy(), table["margin"].fillna(0).to_numpy()
    lows, highs, color = errors - margins, errors + margins, style.SERIES[color_index]
    colors = [color if is_tied else style.NEUTRAL for is_tied in table["with_leader"]]
    hover = style.build_hover(
        map("{}\noff by {:.2f} wins".format, table["name"], errors, strict=True)
    )
    labels = [
        marks.build_label(high, row, f"{errors[row]:.2f}", xanchor="left", xshift=7)
        for row, high in enumerate(highs.tolist())
    ]
    low = min(lows.min(), best)
    span = max(highs.max() - low, min_span)
    return style.build_figure(
        [
            marks.build_ranges(lows, highs, 0.3),
            marks.build_points(errors, None, {"color": colors, "size": 10}, **hover),
        ],
        12 + 26 * len(table),
        x={"visible": False, "range": [low - 0.06 * span, low + 1.28 * span]},
        y=style.build_row_axis(table["name"].tolist()),
        shapes=[marks.build_rule(best, None, color, 1.5, "dot")],
        annotations=labels,
    )


def plot_disagreements(teams: pd.DataFrame) -> style.Figure:
    """Plot each team-season's range of expected wins, and its actual wins."""
    seasons, codes = teams["season"].tolist(), teams["team"].tolist()
    hover = style.build_team_links(codes, seasons) | style.build_hover(
        f"{row.name}\n{row.wins:.0f} wins" for row in teams.itertuples()
    )
    points = marks.build_points(teams["wins"], None, {"color": style.SERIES[0], "size": 9}, **hover)
    limits = style.pad_range(teams[["lowest", "highest", "wins"]].to_numpy().ravel().tolist())
    return style.build_figure(
        [marks.build_ranges(teams["lowest"], teams["highest"], 0.3), points],
        style.compute_rows_height(len(teams)),
        x=style.build_axis("Wins", showgrid=True, range=limits),
        y=style.build_row_axis(list(map("{} {}".format, seasons, codes, strict=True))),
    )


def plot_yearly_difference(yearly: pd.DataFrame, first: str, second: str) -> style.Figure:
    """Plot bars that point up where the first model was closer, and down where the second was."""
    years, leads = yearly["season"].tolist(), (-yearly["difference"]).tolist()
    limit = 1.3 * max(*map(abs, leads), 0.001)
    hover = style.build_hover(
        f"{year}\n{second if lead < 0 else first} closer by {abs(lead):.2f}"
        for year, lead in zip(years, leads, strict=True)
    )
    return style.build_figure(
        [marks.build_bars(years, leads, [style.SERIES[lead < 0] for lead in leads], **hover)],
        300,
        x=style.build_year_axis(len(years)),
        y=style.build_axis("Wins a team", range=[-limit, limit], **style.ZERO_LINE),
        annotations=[
            marks.build_label(0, y, text, xref="paper", yref="paper")
            for y, text in ((1, f"↑ {first} closer"), (0, f"↓ {second} closer"))
        ],
    )


def plot_error_by_year(errors: pd.DataFrame, names: Mapping[str, str]) -> style.Figure:
    years = errors.index.tolist()
    lines = [
        _build_line(index, name, years, errors[key].tolist(), markers=len(years) <= 40)
        for index, (key, name) in enumerate(names.items())
    ]
    y = style.build_axis("Average miss, in wins", hoverformat=".2f")
    x = style.build_year_axis(len(years))
    return style.add_end_labels(style.build_figure(lines, x=x, y=y, hovermode="x unified"))


def plot_actual_against_expected(teams: pd.DataFrame) -> style.Figure:
    """Plot a point per team-season, about the line on which a perfect model would put them."""
    seasons, wins, expected = (teams[c].tolist() for c in ("season", "wins", "expected_wins"))
    ends = min(wins + expected) - 1, max(wins + expected) + 1
    hover = style.build_team_links(teams["team"], seasons) | style.build_hover(
        f"{season} {name}\n{formats.format_count(won, 'win')}, {earned:.1f} expected"
        for season, name, won, earned in zip(seasons, teams["name"], wins, expected, strict=True)
    )
    marker = {"size": 5 if len(wins) > 100 else 8, "opacity": 0.55, "color": style.SERIES[0]}
    return style.build_figure(
        [marks.build_points(teams["expected_wins"].round(2), wins, marker, **hover)],
        400,
        x=style.build_axis("Expected wins", range=list(ends), showgrid=True),
        y=style.build_axis("Actual wins", range=list(ends)),
        shapes=[marks.build_rule(ends, ends, width=1.5)],
    )


def plot_residuals(
    bands_by_name: Mapping[str, pd.DataFrame], x_title: str, y_title: str
) -> style.Figure:
    lines = [
        _build_line(index, name, bands["band"].tolist(), bands["residual"].tolist(), markers=True)
        | {"error_y": _build_error_bars(bands["high"] - bands["residual"], style.SERIES[index])}
        | style.build_hover(
            f"{name}\n{formats.format_signed(residual, 2)} wins, "
            f"{formats.format_count(teams, 'team')}"
            for residual, teams in zip(bands["residual"], bands["teams"], strict=True)
        )
        for index, (name, bands) in enumerate(bands_by_name.items())
    ]
    values = pd.concat(bands_by_name.values())[["low", "residual", "high"]]
    limits = style.pad_range([0, values.min().min(), values.max().max()])
    y = style.build_axis(y_title, range=limits, **style.ZERO_LINE)
    return style.add_end_labels(style.build_figure(lines, 320, style.build_axis(x_title), y))


def plot_curves(wins: pd.DataFrame, y_title: str) -> style.Figure:
    """Plot a line for each column, against the run differential in the index."""
    differential = wins.index.tolist()
    lines = [
        _build_line(index, name, differential, wins[name].tolist())
        for index, name in enumerate(wins.columns)
    ]
    x = style.build_axis("Run differential", hoverformat="+.0f")
    y = style.build_axis(y_title, hoverformat=".1f")
    return style.add_end_labels(style.build_figure(lines, 420, x, y, hovermode="x unified"))


def plot_error_by_exponent(
    errors: pd.DataFrame, best: tuple[float, float], chosen: tuple[float, float]
) -> style.Figure:
    """Plot `errors`, and mark the `best` and `chosen` pairs of exponent and error."""
    curve = _build_line(0, "Average miss", errors["exponent"].tolist(), errors["mae"].tolist())
    points = [
        marks.build_points(
            [exponent],
            [error],
            {"symbol": symbol, "size": 13, "color": color},
            text=[f"{label} {exponent:g}"],
            textposition=side,
            cliponaxis=False,
        )
        for (exponent, error), label, side, symbol, color in (
            (best, "Best:", "bottom center", "star", style.SERIES[0]),
            (chosen, "Yours:", "top center", "diamond", style.SERIES[1]),
        )
    ]
    highest = max(errors["mae"].max(), chosen[1])
    room = 0.14 * (highest - best[1]) or 0.1
    return style.build_figure(
        [curve | {"hovertemplate": "%{x:.2f}: off by %{y:.3f}<extra></extra>"}, *points],
        x=style.build_axis("Exponent"),
        y=style.build_axis("Average miss, in wins", range=[best[1] - room, highest + room]),
    )


def _build_error_bars(margins: pd.Series, color: str) -> marks.Mark:
    lengths = margins.tolist()
    return {"array": lengths, "arrayminus": lengths, "color": color, "thickness": 1.2, "width": 0}


def _build_line(
    index: int, name: str, x: list[Any], y: list[float], markers: bool = False
) -> dict[str, Any]:
    # A seventh line takes the first one's color, so it must not take its dash as well.
    cycle, style_index = divmod(index, len(style.SERIES))
    dash = style.DASHES[(style_index + cycle * 2) % len(style.DASHES)]
    return {
        "x": x,
        "y": y,
        "name": style.escape_labels([name])[0],
        "mode": "lines+markers" if markers else "lines",
        "line": {"color": style.SERIES[style_index], "dash": dash, "width": 2},
        "marker": {"symbol": style.SYMBOLS[style_index], "size": 6},
    }
