"""The Opponent adjustment page's charts."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from xwins.core import formats
from xwins.ui.charts import marks, style


def plot_schedule_wins(teams: pd.DataFrame, selected_team: str) -> style.Figure:
    wins = teams["schedule"].tolist()
    colors, title = style.map_luck_colors(wins), "← harder · wins · easier →"
    return _plot_team_bars(teams, wins, formats.format_signed, colors, title, selected_team)


def plot_park_effects(teams: pd.DataFrame, selected_team: str) -> style.Figure:
    percents = (100 * (teams["shrunk_factor"] - 1)).tolist()
    return _plot_team_bars(
        teams,
        percents,
        lambda percent: f"{formats.format_signed(percent, 0)}%",
        [style.SERIES[percent < 0] for percent in percents],
        "← pitcher's park · % of runs · hitter's →",
        selected_team,
    )


def plot_offense_and_pitching(
    teams: pd.DataFrame, axes: Mapping[str, str], selected_team: str, color: str
) -> style.Figure:
    """Plot a point per team. `axes` titles two columns: runs scored and allowed per game."""
    (x_column, x_title), (y_column, y_title) = axes.items()
    x, y = teams[x_column].round(3).tolist(), teams[y_column].round(3).tolist()
    hover = style.build_hover(
        map("{}\n{:.2f} scored, {:.2f} allowed".format, teams["name"], x, y, strict=True)
    )
    return style.build_figure(
        [_build_team_points(teams, x, y, selected_team, color) | hover],
        380,
        x=style.build_axis(x_title, showgrid=True, range=style.pad_range(x or [0], 0.12)),
        y=style.build_axis(y_title, range=style.pad_range(y or [0], 0.1)[::-1]),
    )


def plot_method_agreement(teams: pd.DataFrame, selected_team: str, color: str) -> style.Figure:
    """Plot the two adjusted win totals of `build_methods_table` against each other."""
    x, y = teams["balanced"].round(2).tolist(), teams["opponent_adjusted"].round(2).tolist()
    hover = style.build_hover(map("{}\n{:.1f} and {:.1f}".format, teams["name"], x, y, strict=True))
    limits = style.pad_range(x + y, 0.1)
    return style.build_figure(
        [_build_diagonal(limits), _build_team_points(teams, x, y, selected_team, color) | hover],
        380,
        x=style.build_axis("Wins without the schedule", showgrid=True, range=limits),
        y=style.build_axis("Wins by adjusted runs", range=limits),
    )


def plot_adjustments(
    rows: pd.DataFrame, label_column: str, side: str, is_marked: Sequence[bool], color: str
) -> style.Figure:
    """Plot an arrow from each row's real to its adjusted runs on `side`, in `color` if marked."""
    labels, real, adjusted = (
        rows[column].tolist() for column in (label_column, f"runs_{side}", f"adjusted_runs_{side}")
    )
    digits = 0 if max(real) >= 50 else 2
    hover = style.build_hover(
        f"{label}\n{before:.{digits}f} real, {after:.{digits}f} adjusted"
        for label, before, after in zip(labels, real, adjusted, strict=True)
    )
    colors = [color if mark else style.NEUTRAL for mark in is_marked]
    limits = style.pad_range(real + adjusted)
    return style.build_figure(
        marks.build_arrows(real, adjusted, colors, **hover),
        max(style.compute_rows_height(len(labels)) - 30, 220),
        x=style.build_axis(f"Runs {side}", showgrid=True, side="top", range=limits),
        y=style.build_row_axis(labels, is_marked),
    )


def plot_adjusted_games(games: pd.DataFrame, side: str, color: str) -> style.Figure:
    """Plot each game's adjusted runs on `side` against its real ones."""
    real = games[f"runs_{side}"].tolist()
    adjusted = games[f"adjusted_runs_{side}"].round(2).tolist()
    hover = style.build_hover(
        f"Game {number}, against {opponent}\n"
        f"{formats.format_count(runs, 'run')} {side}, {share:.0%} their own doing"
        for number, opponent, runs, share in zip(
            games["number"], games["opponent"], real, games[f"blame_{side}"], strict=True
        )
    )
    points = marks.build_points(real, adjusted, {"size": 8, "opacity": 0.45, "color": color})
    limits, highest = style.pad_range(real + adjusted), max(real)
    counted = adjusted[real.index(highest)]
    return style.build_figure(
        [_build_diagonal(limits), points | hover],
        380,
        x=style.build_axis(f"Runs {side} in the game", range=limits),
        y=style.build_axis("Runs that it counts as", range=limits),
        annotations=[
            marks.build_label(highest, counted, f"{counted:.1f}", is_bold=True, yshift=-14),
            marks.build_label(highest, highest, "Counts in full", xanchor="right", xshift=-24),
        ],
    )


def _build_diagonal(limits: list[float]) -> marks.Mark:
    return marks.build_line(limits, limits, width=1, dash="dash")


def _plot_team_bars(
    teams: pd.DataFrame,
    values: list[float],
    format_value: Callable[[float], str],
    colors: list[str],
    title: str,
    selected_team: str,
) -> style.Figure:
    """Plot a labeled bar per team. All but the first, last and selected ones are faded."""
    is_selected = (teams["team"] == selected_team).tolist()
    limit = 1.35 * max(*map(abs, values), 0.5)
    fills = [
        color if is_team or index in (0, len(values) - 1) else style.apply_opacity(color, 0.4)
        for index, (color, is_team) in enumerate(zip(colors, is_selected, strict=True))
    ]
    hover = style.build_team_links(teams["team"]) | style.build_hover(teams["name"])
    return style.build_figure(
        [marks.build_row_bars(values, fills, map(format_value, values), **hover)],
        style.compute_rows_height(len(teams)) - 30,
        x=style.build_axis(title, range=[-limit, limit], side="top", **style.ZERO_LINE),
        y=style.build_row_axis(teams["nickname"].tolist(), is_selected),
    )


def _build_team_points(
    teams: pd.DataFrame, x: list[float], y: list[float], selected_team: str, color: str
) -> marks.Mark:
    """Return points that name the selected team, and those with the extremes of `x` − `y`."""
    is_selected = (teams["team"] == selected_team).tolist()
    gaps = [first - second for first, second in zip(x, y, strict=True)]
    extremes = (min(gaps), max(gaps)) if gaps else ()
    names = style.escape_labels(teams["nickname"])
    marker = {
        "color": [color if is_team else style.BARS for is_team in is_selected],
        "size": [14 if is_team else 8 for is_team in is_selected],
        "opacity": 1,
        "line": {"width": 0},
    }
    texts = [
        f"<b>{name}</b>" if is_team else name * (gap in extremes)
        for name, is_team, gap in zip(names, is_selected, gaps, strict=True)
    ]
    sides = ["top center" if is_team else "bottom center" for is_team in is_selected]
    points = marks.build_points(x, y, marker, text=texts, textposition=sides, cliponaxis=False)
    return points | style.build_team_links(teams["team"])
