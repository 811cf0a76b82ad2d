"""Figures of projected wins, odds by series, runs, wins and day, and past forecasts' accuracy."""

import datetime
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from xwins.core import escape, formats
from xwins.core.analysis.forecast.adjustments import MAX_RUNS
from xwins.core.selection.selection import Selection
from xwins.core.text.forecast import format_odds
from xwins.ui.charts import marks, style

_PERCENT = {"tickformat": ".0%", "range": [-0.03, 1.03]}
_DAYS = {"tickformat": "%b %-d", "nticks": 5}
_TO_THE_RIGHT: dict[str, Any] = {"xanchor": "left", "xshift": 8}
_TO_THE_LEFT: dict[str, Any] = {"xanchor": "right", "xshift": -8}
_MAX_ROOMY_ROWS = 8
_MIN_CHARTED_RUNS = 150


def map_colors(selection: Selection, teams: Iterable[str]) -> dict[str, str]:
    """Return each team's color. A code that is new in the next season gets the first series'."""
    teams = list(teams)
    known = [team for team in teams if team in selection.season.teams.index]
    return dict.fromkeys(teams, style.SERIES[0]) | style.assign_team_colors(selection, known)


def plot_projected_wins(
    teams: pd.DataFrame, marked_team: str, colors: Mapping[str, str]
) -> style.Figure:
    """Plot each team's 90% range, projection and final wins. Only teams in `colors` are labeled."""
    codes, low, high = (teams[column].tolist() for column in ("team", "low", "high"))
    wins = teams["projected_wins"].round(2).tolist()
    finals = teams["final_wins"].tolist() if "final_wins" in teams else []
    described = zip(teams["name"], teams["projected_record"], low, high, strict=True)
    hover = style.build_hover("{}\nProjected {}, {} to {} wins".format(*row) for row in described)
    team_links = style.build_team_links(codes, teams["season"])
    traces = [
        marks.build_ranges(low, high, 0.45),
        marks.build_points(wins, None, _build_team_markers(codes, colors), **team_links, **hover),
    ]
    if finals:
        cross = {"symbol": "x", "size": 8, "color": style.SERIES[1]}
        hover = style.build_hover(teams["name"] + "\nFinished " + teams["final_record"])
        traces.append(marks.build_points(finals, None, cross, **team_links, **hover))
    labels = []
    for row in sorted(map(codes.index, colors.keys() & codes)):
        totals = [wins[row], *finals[row : row + 1]]
        label = " → ".join(f"{total:.0f}" for total in totals)
        labels.append(marks.build_label(max(high[row], *totals), row, label, **_TO_THE_RIGHT))
    start, end = min(low + finals), max(high + finals)
    return style.build_figure(
        traces,
        style.compute_rows_height(len(teams)) - 30 * (len(teams) > _MAX_ROOMY_ROWS),
        x=style.build_axis("Wins", showgrid=True, range=[start - 1, end + 1 + (end - start) / 4]),
        y=style.build_row_axis(teams["nickname"].tolist(), [team == marked_team for team in codes]),
        annotations=labels,
    )


def plot_series_outcomes(
    series: Sequence[Sequence[Mapping[str, Any]]], marked_row: int, color: str, is_one_team: bool
) -> style.Figure:
    """Plot a row for each of `series`, with a dot per outcome. Only `marked_row` is labeled."""
    traces = []
    for row, outcomes in enumerate(series):
        odds = [round(each["playoff_odds"], 4) for each in outcomes]
        row_color = color if row == marked_row else style.NEUTRAL
        dots = _build_markers([4 + 18 * each["weight"] ** 0.5 for each in outcomes], row_color)
        hover = style.build_hover(
            "{result} ({weight:.0%} likely)\n{playoff_odds:.0%}".format_map(each)
            for each in outcomes
        )
        traces.append(
            marks.build_line(
                odds, [row] * len(odds), row_color, mode="lines+markers", marker=dots, **hover
            )
        )
    best, worst = series[marked_row][0], series[marked_row][-1]
    labels = [
        marks.build_label(outcome["playoff_odds"], marked_row, outcome["record"], **side)
        for outcome, side in ((best, _TO_THE_RIGHT), (worst, _TO_THE_LEFT))
        if best is not worst
    ]
    limits = style.pad_range([value for trace in traces for value in trace["x"]], 0.25)
    ticks = [tick / 100 for tick in range(0, 101, _choose_tick_step(100 * (limits[1] - limits[0])))]
    ticktext = [f"{tick:.0%}" for tick in ticks]
    names = [
        f"{first['dates' if is_one_team else 'nickname']} {first['versus']}" for first, *_ in series
    ]
    return style.build_figure(
        traces,
        50 + 30 * len(names),
        x={"showgrid": True, "range": limits, "tickvals": ticks, "ticktext": ticktext},
        y=style.build_row_axis(names),
        annotations=labels,
        shapes=_build_rules(best["playoff_odds"] - best["change"] if is_one_team else None),
    )


def _choose_tick_step(span: float) -> int:
    """Return a round step that divides `span` into at most six parts."""
    return next((step for step in (1, 2, 5, 10, 25, 50) if span <= 6 * step), 100)


def plot_odds_by_runs(
    curve: pd.DataFrame,
    current: tuple[int, float],
    goals: Sequence[int],
    wins_per_run: float,
    color: str,
) -> style.Figure:
    """Plot odds against runs added, marking `current` (runs, odds) and the runs in `goals`."""
    runs, odds = curve["runs"].tolist(), curve["playoff_odds"].round(4).tolist()
    hover = style.build_hover(
        f"{size:+d} runs, {wins:.0f} wins in all\n{formats.format_odds(value)}"
        for size, wins, value in zip(runs, curve["projected_wins"], odds, strict=True)
    )
    heights = [odds[runs.index(size)] for size in goals]
    traces = [
        marks.build_line(runs, odds, color, 3, **hover),
        marks.build_points(goals, heights, style.RING),
        marks.build_points(current[:1], current[1:], {"size": 14, "color": color}),
    ]
    labels = [
        marks.build_label(size, height, f"{size:+d}", yshift=-8, **_TO_THE_RIGHT)
        for size, height in zip(goals, heights, strict=True)
    ]
    labels += [
        marks.build_label(*current, format_odds(current[1]), True, yshift=10, **_TO_THE_LEFT)
    ]
    start, end = min(runs[0], current[0]), max(_MIN_CHARTED_RUNS, max([current[0], *goals]) + 50)
    ticks = list(range(-MAX_RUNS, MAX_RUNS + 1, 2 * _choose_tick_step((end - start) / 2)))
    ticktext = [
        f"{formats.format_signed(tick, 0)}<br>({formats.format_signed(tick * wins_per_run)})"
        for tick in ticks
    ]
    x = style.build_axis(
        "Runs added (wins)", range=[start - 10, end + 10], tickvals=ticks, ticktext=ticktext
    )
    return style.build_figure(traces, 280, x | style.ZERO_LINE, _PERCENT, annotations=labels)


def plot_odds_by_wins(
    rows: pd.DataFrame, marked_wins: Collection[int | None], color: str
) -> style.Figure:
    """Plot the odds at each final total as a line, and the total's chance as a bar."""
    wins, odds = rows["final_wins"].tolist(), rows["playoff_odds"].round(4).tolist()
    dots = _build_markers([14 if total in marked_wins else 5 for total in wins], color)
    hover = style.build_hover(
        f"{total} wins ({formats.format_odds(chance)} likely)\n{formats.format_odds(value)}"
        for total, chance, value in zip(wins, rows["chance"], odds, strict=True)
    )
    traces = [
        marks.build_bars(wins, rows["chance"].round(4), style.BARS),
        marks.build_line(wins, odds, color, 3, mode="lines+markers", marker=dots, **hover),
    ]
    labels = [
        marks.build_label(total, y, f"{total}: {formats.format_odds(y)}", True, **_TO_THE_LEFT)
        for total, y in zip(wins, odds, strict=True)
        if total in marked_wins
    ]
    x = style.build_axis("Final wins", **style.build_year_axis(len(wins)))
    return style.build_figure(traces, 280, x, _PERCENT, annotations=labels)


def plot_gains(teams: pd.DataFrame, colors: Mapping[str, str]) -> style.Figure:
    """Plot each team's `gain` against its odds. Only teams in `colors` are labeled."""
    codes, names = teams["team"].tolist(), teams["nickname"].tolist()
    odds, gains = teams["playoff_odds"].round(4).tolist(), (100 * teams["gain"]).round(2).tolist()
    hover = style.build_hover(
        f"{name}\n{format_odds(before)} → {format_odds(after)}"
        for name, before, after in teams[["nickname", "playoff_odds", "odds_after"]].to_numpy()
    )
    labels = [
        marks.build_label(x, y, name, yshift=10, **(_TO_THE_RIGHT if x < 0.75 else _TO_THE_LEFT))
        for team, name, x, y in zip(codes, names, odds, gains, strict=True)
        if team in colors
    ]
    return style.build_figure(
        [marks.build_points(odds, gains, _build_team_markers(codes, colors), **hover)],
        300,
        x=style.build_axis("Odds as they are", **_PERCENT),
        y=style.build_axis("Points gained", range=style.pad_range([0, *gains], 0.12)),
        annotations=labels,
    )


def plot_running_total(rows: pd.DataFrame) -> style.Figure:
    """Plot a waterfall of `wins`. The first and last rows have only a `total`."""
    totals, steps = rows["total"].tolist(), rows["wins"].tolist()[1:-1]
    step_rows, end_rows = list(range(1, len(rows) - 1)), [0, len(rows) - 1]
    bars = marks.build_ranges(totals[:-2], totals[1:-1], 0.6, style.map_luck_colors(steps))
    traces = [
        bars | {"y": step_rows} | style.build_hover(rows["reason"].tolist()[1:-1]),
        marks.build_points([totals[0], totals[-1]], end_rows, {"size": 12, "color": style.NEUTRAL}),
    ]
    labels = [
        marks.build_label(totals[row], row, f"{totals[row]:.1f}", True, **_TO_THE_RIGHT)
        for row in end_rows
    ] + [
        marks.build_label(max(totals[row - 1 : row + 1]), row, label, **_TO_THE_RIGHT)
        for row, label in enumerate(map(formats.format_signed, steps), 1)
    ]
    start, end = min(totals), max(totals)
    return style.build_figure(
        traces,
        60 + 26 * len(rows),
        x=style.build_axis("Wins", showgrid=True, range=[start - 1, end + 1 + (end - start) / 3]),
        y=style.build_row_axis(rows["item"].tolist()),
        annotations=labels,
    )


def plot_odds_by_day(
    daily: pd.DataFrame,
    odds: str,
    colors: Mapping[str, str],
    marked_day: datetime.date | None,
    marked_team: str | None,
) -> style.Figure:
    """Plot the column `odds` of `daily` for each team in `colors`, with `marked_team` in bold."""
    lines = []
    for team, color in colors.items():
        rows = daily[daily["team"] == team]
        name = rows["nickname"].iloc[0]
        hover = style.build_hover(f"{name} {format_odds(value)}" for value in rows[odds])
        width = 2 if marked_team is None else 4 if team == marked_team else 1
        line = marks.build_line(rows["date"], rows[odds].round(4), color, width, **hover)
        lines.append(line | {"name": escape.escape_chart_text(name)})
    shapes = _build_rules(marked_day)
    return style.add_end_labels(
        style.build_figure(lines, 380, _DAYS, _PERCENT, hovermode="x unified", shapes=shapes)
    )


def plot_wins_by_day(
    team: pd.DataFrame, color: str, marked_day: datetime.date | None
) -> style.Figure:
    """Plot one team's projected wins inside its 90% range."""
    days, low, high = (team[column].tolist() for column in ("date", "low", "high"))
    wins = team["projected_wins"].round(2)
    band = marks.build_line(
        days + days[::-1], high + low[::-1], width=0, fill="toself", fillcolor=style.BAND
    )
    hover = style.build_hover(
        f"{formats.format_day(day)}\n{projected:.0f} wins, {bottom} to {top}"
        for day, projected, bottom, top in zip(days, wins, low, high, strict=True)
    )
    traces, y = [band, marks.build_line(days, wins, color, 3, **hover)], style.build_axis("Wins")
    return style.build_figure(traces, 280, _DAYS, y, shapes=_build_rules(marked_day))


def plot_calibration(bands: pd.DataFrame, titles: Mapping[str, str], unit: str) -> style.Figure:
    """Plot observed against predicted frequencies, with `chance` as error bars.

    `titles` has the axis titles, by the names of those two columns, the prediction first. The
    column that is the plural of `unit` has each band's size.
    """
    given, happened = (bands[column] for column in titles)
    hover = style.build_hover(
        f"Given {odds:.0%}, happened {share:.0%} of the time\n{formats.format_count(count, unit)}"
        for odds, share, count in zip(given, happened, bands[f"{unit}s"], strict=True)
    )
    errors = {"array": bands["chance"].tolist(), "color": style.SERIES[0], "width": 0}
    dots = {"size": 10, "color": style.SERIES[0]}
    low, high = style.pad_range([*given, *happened], 0.15)
    axis = _PERCENT | {"range": [max(low, -0.03), min(high, 1.03)]}
    x, y = (style.build_axis(title, **axis) for title in titles.values())
    return style.build_figure(
        [marks.build_points(given, happened, dots, error_y=errors, **hover)],
        360,
        x,
        y,
        shapes=[marks.build_rule((0, 1), (0, 1), width=2, dash="dot", layer="below")],
    )


def _build_team_markers(teams: Sequence[str], colors: Mapping[str, str]) -> marks.Mark:
    """Build markers that are large for the teams in `colors`, and small and gray for the rest."""
    sizes = [14 if team in colors else 9 for team in teams]
    return _build_markers(sizes, [colors.get(team, style.NEUTRAL) for team in teams])


def _build_markers(sizes: Sequence[float], colors: marks.Colors) -> marks.Mark:
    # Plotly fades and outlines markers whose sizes vary.
    return {"size": sizes, "color": colors, "opacity": 1, "line": {"width": 0}}


def _build_rules(x: Any) -> list[marks.Mark]:
    """Return a vertical line at the number or date `x`, unless that is None."""
    return [] if x is None else [marks.build_rule(x, layer="below")]
