"""The Conditional wins page's charts."""

import pandas as pd

from xwins.core import formats
from xwins.ui.charts import marks, style


def plot_win_distribution(chances: pd.DataFrame, team: pd.Series) -> style.Figure:
    """Plot the probability of each win total, coloring the tail from the actual one outward."""
    wins, real, side = chances["wins"].tolist(), int(team["wins"]), 1 if team["gap"] >= 0 else -1
    [color], top = style.map_luck_colors([side]), float(chances["chance"].max())
    colors = [color if side * (total - real) >= 0 else style.BARS for total in wins]
    hover = style.build_hover(
        f"{formats.format_count(total, 'win')}: {1000 * chance:,.1f} in 1,000"
        for total, chance in zip(wins, chances["chance"], strict=True)
    )
    return style.build_figure(
        [marks.build_bars(wins, chances["chance"], colors, **hover)],
        280,
        x=style.build_axis("Wins", range=[wins[0] - 2, wins[-1] + 2], tickformat="d"),
        y=style.build_axis("Share of replays", tickformat=".0%", range=[0, 1.15 * top]),
        shapes=[marks.build_rule(real, (0, 1.02 * top), color, 2, "dot")],
        annotations=[marks.build_label(real, 1.08 * top, f"Real: {real}", is_bold=True)],
        bargap=0.1,
    )


def plot_ranges(teams: pd.DataFrame, selected_team: str) -> style.Figure:
    """Plot a row per team, with its 90% range, mean and actual wins."""
    hover = style.build_team_links(teams["team"]) | style.build_hover(
        f"{team.name}\n{team.wins} wins; replays give {team.low} to {team.high}"
        for team in teams.itertuples()
    )
    tick = {"symbol": "line-ns", "size": 9, "line": {"color": style.NEUTRAL, "width": 2}}
    arrowheads = style.build_luck_markers(teams["gap"].tolist())
    ends = teams[["low", "high", "wins"]].to_numpy()
    return style.build_figure(
        [
            marks.build_ranges(teams["low"], teams["high"], 0.35),
            marks.build_points(teams["expected_wins"].round(2), None, tick, **hover),
            marks.build_points(teams["wins"], None, arrowheads, **hover),
        ],
        style.compute_rows_height(len(teams)) - 30,
        x=style.build_axis(
            "Wins", showgrid=True, side="top", range=[int(ends.min()) - 2, int(ends.max()) + 2]
        ),
        y=style.build_row_axis(teams["nickname"].tolist(), teams["team"] == selected_team),
    )


def plot_race(teams: pd.DataFrame, selected_team: str, color: str) -> style.Figure:
    """Plot each team's share of replays in first place, with `selected_team` in `color`."""
    odds, is_selected = teams["division_odds"].tolist(), (teams["team"] == selected_team).tolist()
    colors = [color if each else style.BARS for each in is_selected]
    return style.build_figure(
        [marks.build_row_bars(odds, colors, map(formats.format_odds, odds))],
        20 + 30 * len(teams),
        x={"visible": False, "range": [0, 1.2 * max(odds) or 1]},
        y=style.build_row_axis(teams["nickname"].tolist(), is_selected),
    )
