"""The Team page's charts."""

import itertools
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.luck.innings import SIDES
from xwins.core.analysis.luck.ladder import compute_levels, find_step_index, list_steps
from xwins.core.season.line_scores import parse_line_scores
from xwins.core.text.players import format_chance
from xwins.core.text.team_tabs import format_half_inning
from xwins.ui.charts import marks, style

_CHANCE_TICKS = {"tickvals": [0, 0.5, 1], "ticktext": ["0%", "50%", "100%"]}


def plot_breakdown(
    parts: pd.Series, groups: Mapping[str, str], luck: float, highlighted: Collection[str]
) -> style.Figure:
    """Plot each of `groups` above its two sides, and the remainder of `luck`.

    `parts` is from `compute_team_innings`. Only the `highlighted` groups are in color.
    """
    rows = []
    for group, label in groups.items():
        sides = {side: float(parts[f"{side}_{group}"]) for side in SIDES}
        rows.append((label, sum(sides.values()), True, group in highlighted))
        rows += [(side, wins, False, group in highlighted) for side, wins in sides.items()]
    rows.append(("Other", luck - sum(row[1] for row in rows if row[2]), True, False))
    labels, sizes, is_total, is_highlighted = zip(*rows, strict=True)

    def format_labels(texts: Iterable[str]) -> list[str]:
        return [
            f"<b>{text}</b>" if bold else text for text, bold in zip(texts, is_total, strict=True)
        ]

    bars = marks.build_row_bars(
        np.round(sizes, 2),
        np.where(is_highlighted, style.map_luck_colors(sizes), style.BARS).tolist(),
        width=[0.8 if bold else 0.36 for bold in is_total],
        text=format_labels(map(formats.format_signed, sizes)),
        textposition="outside",
        constraintext="none",
        cliponaxis=False,
    )
    low, high = min(*sizes, 0), max(*sizes, 0)
    padding = max(0.26 * (high - low), 0.1)
    limits = [low - padding * (low < 0), high + padding * (high > 0)]
    title = f"<b>Luck {formats.format_signed(luck)}</b> wins in all"
    return style.build_figure(
        [bars],
        55 + 22 * len(rows),
        x=style.build_axis(title, range=limits, **style.ZERO_LINE),
        y=style.build_row_axis(labels) | {"ticktext": format_labels(labels)},
        shapes=[marks.build_rule(y=row - 0.5, color=style.BAND) for row in range(3, len(rows), 3)],
    )


def plot_game(game: pd.Series, curve: pd.DataFrame, color: str) -> style.Figure:
    """Plot a `KeyGame.curve` above the line score of `game`, a row of `Season.games`."""
    halves = curve.to_dict("records")
    x = [0, *(half["inning"] - 0.5 * (not half["bottom"]) for half in halves)]
    y = [0.5, *curve["chance"].round(3).tolist()]
    labels = [f"After the {format_half_inning(half)}: {half['chance']:.0%}" for half in halves]
    x_pairs, y_pairs = (
        itertools.compress(itertools.pairwise(each), curve["is_in_cause"]) for each in (x, y)
    )
    traces = [
        marks.build_line(x, y, **style.build_hover(["First pitch: 50%", *labels])),
        marks.build_segments(x_pairs, y_pairs, color, 4),
    ]
    order = [1, 0] if game["bats_last"] else [0, 1]  # The side that bats first is on top.
    runs = parse_line_scores(pd.Series([game["line_score"], game["line_score_allowed"]]))[order]
    codes = style.escape_labels([game["team"], game["opponent"]][side] for side in order)
    columns = [["", *codes]] + [
        [str(inning), *("x" if np.isnan(each) else f"<b>{each:.0f}</b>" for each in pair)]
        for inning, pair in enumerate(runs.T.tolist(), 1)
    ]
    inning_count = runs.shape[1]
    left = -inning_count / 14
    line_score = {
        "tickvals": [left, *(inning + 0.5 for inning in range(inning_count))],
        "ticktext": ["<br>".join(column) for column in columns],
        "tickangle": 0,
        "range": [left, inning_count + 0.05],
    }
    return style.build_figure(traces, 200, line_score, _CHANCE_TICKS | {"range": [-0.04, 1.04]})


def plot_play(play: pd.Series) -> style.Figure:
    """Plot a row of `PlayerLuck.top_plays` on its game's win-probability curve."""
    innings, chances = play["curve_innings"].round(3), play["curve_chances"]
    step = slice(play["curve_index"] - 1, play["curve_index"] + 1)
    [color] = style.map_luck_colors([play["wpa"]])
    dots = {"mode": "lines+markers", "marker": {"color": color, "size": 8}}
    traces = [
        marks.build_line(innings, chances.round(3)),
        marks.build_line(innings[step], chances[step].round(3), color, 4) | dots,
    ]
    ticks = range(1, int(np.ceil(innings[-1])) + 1, 2)
    label = " → ".join(map(format_chance, chances[step]))
    return style.build_figure(
        traces,
        170,
        x={
            "tickvals": [inning - 0.5 for inning in ticks],
            "ticktext": list(map(formats.format_ordinal, ticks)),
        },
        y=_CHANCE_TICKS | {"range": [-0.05, 1.22]},
        annotations=[marks.build_label(0, 1.12, label, is_bold=True, xanchor="left")],
    )


def plot_progress(games: pd.DataFrame, column: str, y: dict[str, Any], color: str) -> style.Figure:
    """Plot `column` of `compute_running_luck` and its expected value, by game number."""
    lines = [
        _build_game_line(games, column, "Actual", color, "solid"),
        _build_game_line(games, f"expected_{column}", "Expected", style.NEUTRAL, "dot"),
    ]
    figure = style.build_figure(lines, 280, style.build_axis("Game"), y, hovermode="x unified")
    return style.add_end_labels(figure)


def plot_running_luck(
    games_by_name: Mapping[str, pd.DataFrame], color: str, term: str
) -> style.Figure:
    """Plot each team's `compute_running_luck` over the 95% range, the first in `color`."""
    longest = max(games_by_name.values(), key=len)
    styles = zip(games_by_name.items(), (color, style.NEUTRAL), style.DASHES, strict=False)
    lines = [
        _build_game_line(games, "luck", name, color, dash) for (name, games), color, dash in styles
    ]
    figure = style.build_figure(
        [style.build_chance_band(longest["number"].tolist(), longest["chance"].tolist()), *lines],
        x=style.build_axis("Game"),
        y=style.build_axis(f"{term.capitalize()} so far, in wins", **style.ZERO_LINE),
        hovermode="x unified",
    )
    return style.add_end_labels(figure)


def plot_margins(margins: pd.DataFrame) -> style.Figure:
    """Plot `count_results_by_margin`, with wins above the axis and losses below it."""
    wins, losses, ticks = (
        margins["wins"].to_numpy(),
        margins["losses"].to_numpy(),
        list(range(len(margins))),
    )
    bars = []
    for counts, color in ((wins, style.LUCKY), (-losses, style.UNLUCKY)):
        texts = [str(abs(count)) if count else "" for count in counts]
        bars.append(marks.build_bars(ticks, counts, [color, *[style.BARS] * len(ticks[1:])], texts))
    low, high = style.pad_range([-int(losses.max()), int(wins.max())], 0.13)
    y = {"tickvals": [low / 2, high / 2], "ticktext": ["Lost", "Won"], "range": [low, high]}
    return style.build_figure(
        bars,
        250,
        x=style.build_axis("Margin, in runs", tickvals=ticks, ticktext=margins["margin"].tolist()),
        y=y | style.ZERO_LINE | {"showgrid": False},
        barmode="relative",
    )


def plot_similar_teams(teams: pd.DataFrame, later_label: str) -> style.Figure:
    """Plot a line for each of `SimilarTeams.teams`, from its `share` to its `later_share`."""
    shares = teams[["share", "later_share"]].dropna().to_numpy()
    is_worse = shares[:, 1] < shares[:, 0]
    lines = [
        marks.build_segments([(0, 1)] * len(pairs), pairs.tolist(), color)
        for pairs, color in ((shares[is_worse], style.UNLUCKY), (shares[~is_worse], style.LUCKY))
    ]
    return style.build_figure(
        lines,
        320,
        x={"tickvals": [0, 1], "ticktext": ["Then", later_label], "range": [-0.1, 1.2]},
        y=style.build_share_axis("Winning percentage", shares.ravel().tolist()),
    )


def plot_franchise(seasons: pd.DataFrame, selected_year: int, term: str) -> style.Figure:
    """Plot a franchise's luck by season, over its 95% range."""
    years, luck = seasons["season"].tolist(), seasons["luck"].tolist()
    hover = style.build_hover(
        f"{row['season']} {row['name']}\n{formats.format_record(row['wins'], row['losses'])}, "
        f"{term} {formats.format_signed(row['luck'])}"
        for row in seasons.to_dict("records")
    )
    bars = marks.build_bars(years, luck, style.map_luck_colors(luck), **hover)
    return style.build_figure(
        [
            style.build_chance_band(years, seasons["chance"].tolist()),
            bars | style.build_team_links(seasons["team"], years),
        ],
        x=style.build_year_axis(len(years)),
        y=style.build_axis(f"{term.capitalize()}, in wins", **style.ZERO_LINE),
        annotations=[
            marks.build_label(year, value, str(year), ax=0, ay=-22 if value >= 0 else 22)
            for year, value in zip(years, luck, strict=True)
            if year == selected_year
        ],
    )


def plot_ladder(ladder: pd.Series, expected_wins: float) -> style.Figure:
    """Plot a waterfall of `compute_team_ladder`, and bracket the luck from `expected_wins`."""
    levels, wins = compute_levels(ladder), int(ladder["wins"])
    sizes, last_row = np.diff(levels).tolist(), len(levels)
    low, high = min(*levels, expected_wins), max(*levels, expected_wins)
    padding = max(0.27 * (high - low), 0.8)
    path = marks.build_segments(
        zip(levels, levels, strict=True), itertools.pairwise(range(last_row + 1)), width=1
    )
    bars = marks.build_row_bars(
        sizes, style.map_luck_colors(sizes), map(formats.format_signed, sizes)
    )
    ends = marks.build_points(
        [levels[0], wins],
        [0, last_row],
        {"size": 11, "color": style.NEUTRAL},
        text=[f" <b>{levels[0]:.1f}</b> ", f" <b>{wins}</b> "],
        textposition=[
            "middle left" if 2 * end > low + high else "middle right" for end in (levels[0], wins)
        ],
        cliponaxis=False,
    )
    luck, start_index = wins - expected_wins, find_step_index(ladder, expected_wins)
    top, bottom = -0.4 if start_index is None else start_index + 0.5, last_row + 0.45
    shapes = [
        marks.build_rule((expected_wins, wins), bottom, style.map_luck_colors([luck])[0], 3),
        marks.build_rule(expected_wins, (top, bottom), dash="dot"),
        *([] if start_index is None else [marks.build_box(y=(top, last_row - 0.5))]),
    ]
    label = f"Luck {formats.format_signed(luck)}"
    names = [
        "Deserved",
        *(step.name.replace(" and ", "<br>and ") for step in list_steps(ladder)),
        "Real wins",
    ]
    return style.build_figure(
        [path, bars | {"y": list(range(1, last_row)), "base": levels[:-1], "width": 0.55}, ends],
        90 + 38 * len(names),
        x=style.build_axis("Wins", range=[low - padding, high + padding], showgrid=True),
        y=style.build_row_axis(names) | {"ticktext": names, "range": [last_row + 1.1, -0.6]},
        shapes=shapes,
        annotations=[marks.build_label(wins - luck / 2, bottom + 0.4, label, is_bold=True)],
    )


def _build_game_line(
    games: pd.DataFrame, column: str, name: str, color: str, dash: str
) -> marks.Mark:
    return marks.build_line(games["number"], games[column].round(2), color, 2.5, dash) | {
        "name": style.escape_labels([name])[0],
        "mode": "lines" if len(games) > 1 else "markers",
        "hoverinfo": "all",
        "hovertemplate": "%{y:.1f}",
    }
