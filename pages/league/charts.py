"""The League page's charts."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core import formats
from xwins.core.analysis.luck.standings import MAX_CHART_ROWS
from xwins.core.arrays import Floats
from xwins.ui.charts import marks, style

_PATTERNS = ("", "/", ".", "x")
_HEIGHT = 380
_MAX_LABEL_LENGTH = 24  # In an own league, a team's code can be its whole name.
# In pixels. Labels are placed for the plot area of a phone, which is the narrowest.
_AREA_WIDTH, _AREA_HEIGHT, _LETTER_WIDTH, _LINE_HEIGHT, _MARKER_RADIUS = 265, 315, 6.5, 12, 5
_LABEL_DIRECTIONS = frozendict({
    "middle right": (1, 0), "middle left": (-1, 0), "top center": (0, 1), "bottom center": (0, -1),
    "top left": (-1, 1), "top right": (1, 1), "bottom left": (-1, -1), "bottom right": (1, -1),
})  # fmt: skip


def plot_luck(
    ranked: pd.DataFrame, colors: Sequence[str], highlighted: Collection[str]
) -> style.Figure:
    """Plot luck against expected wins, for rows of `compute_standings` in descending luck.

    The extremes and the `highlighted` teams are named. Others show their code if it fits.
    """
    teams, x, y = (ranked[key].tolist() for key in ("team", "expected_wins", "luck"))
    chance = ranked["chance"].median()
    x_range, y_range = style.pad_range(x, 0.1), style.pad_range([*y, chance, -chance], 0.08)
    named = {teams[0], teams[-1], *highlighted}
    is_named = np.array([team in named for team in teams])
    codes, nicknames = (
        [style.truncate_label(text, _MAX_LABEL_LENGTH) for text in ranked[key].tolist()]
        for key in ("team", "nickname")
    )
    # Each team's labels, in order of preference.
    choices = [
        [f"{nickname} {formats.format_signed(luck)}", code] if team in named else [code]
        for team, code, nickname, luck in zip(teams, codes, nicknames, y, strict=True)
    ]
    pixels = np.column_stack(
        [np.interp(x, x_range, [0, _AREA_WIDTH]), np.interp(y, y_range, [0, _AREA_HEIGHT])]
    )
    zero_line = np.interp(0, y_range, [0, _AREA_HEIGHT])
    labels, positions = _choose_labels(pixels, choices, is_named, float(zero_line))
    pairs = zip(style.escape_labels(labels), is_named, strict=True)
    texts = [f"<b>{text}</b>" if is_bold and text else text for text, is_bold in pairs]
    records = zip(ranked["name"].tolist(), ranked["record"].tolist(), x, y, strict=True)
    points = marks.build_points(
        np.round(x, 2),
        np.round(y, 2),
        {"color": list(colors), "size": np.where(is_named, 12, 8).tolist(), "opacity": 1},
        text=texts,
        textposition=positions,
        textfont={"size": np.where(is_named, 13, 11).tolist()},
        cliponaxis=False,
        **style.build_team_links(teams),
        **style.build_hover(
            f"{name}\n{record}, {expected:.1f} wins expected ({formats.format_signed(luck)})"
            for name, record, expected, luck in records
        ),
    )
    return style.build_figure(
        [style.build_chance_band(x_range, [chance, chance]), points],
        _HEIGHT,
        x=style.build_axis("Expected wins", range=x_range),
        y=style.build_axis("Luck, in wins", range=y_range, showgrid=False, **style.ZERO_LINE),
    )


def _choose_labels(
    points: Floats, choices: Sequence[Sequence[str]], is_required: NDArray[np.bool_], line_y: float
) -> tuple[list[str], list[str]]:
    """Return a label and a `textposition` for each of `points`, which are in pixels.

    The label is the first of its `choices` that overlaps no marker or label, if possible off the
    horizontal line at `line_y`. If none fits, a required label is the last, and another is "".
    """
    centers, half_sizes = points, np.full_like(points, _MARKER_RADIUS - 1)
    names, directions = list(_LABEL_DIRECTIONS), np.array(list(_LABEL_DIRECTIONS.values()))
    labels, positions = [""] * len(points), names[:1] * len(points)
    for index in np.argsort(~is_required, stable=True)[:MAX_CHART_ROWS].tolist():
        for label in choices[index]:
            half_size = np.array([_LETTER_WIDTH * len(label), _LINE_HEIGHT]) / 2
            candidates = points[index] + directions * (half_size + _MARKER_RADIUS + 1)
            overlaps = np.abs(candidates[:, None] - centers) < half_size + half_sizes
            is_outside = np.abs(candidates[:, 0] - _AREA_WIDTH / 2) > _AREA_WIDTH / 2 - half_size[0]
            costs = overlaps.all(axis=2).sum(axis=1) + len(centers) * is_outside
            costs = costs + 0.5 * (np.abs(candidates[:, 1] - line_y) < half_size[1])
            if costs.min() < 1:
                break
        if is_required[index] or costs.min() < 1:
            labels[index], positions[index] = label, names[costs.argmin()]
            centers = np.vstack([centers, candidates[costs.argmin()]])
            half_sizes = np.vstack([half_sizes, half_size])
    return labels, positions


def plot_stacked_parts(
    teams: pd.DataFrame, parts: Mapping[str, str], total: str, highlighted_team: str | None
) -> style.Figure:
    """Plot a row per team, with positive parts stacked to the right and negative ones to the left.

    `parts` maps columns of `teams` to labels, and the column `total` is shown beside each name.
    """
    bars, names = [], teams["name"].tolist()
    for (part, label), color, shape in zip(parts.items(), style.SERIES, _PATTERNS, strict=False):
        bar = marks.build_row_bars(teams[part].round(2), color, name=label)
        bar["marker"]["pattern"] = {"shape": shape, "size": 6, "fillmode": "overlay"}
        hover = style.build_hover(
            f"{name}\n{label} {formats.format_signed(wins)}"
            for name, wins in zip(names, teams[part], strict=True)
        )
        bars.append(bar | hover | style.build_team_links(teams["team"]))
    totals = zip(teams["nickname"], teams[total], strict=True)
    labels = [f"{name} {formats.format_signed(wins)}" for name, wins in totals]
    return style.build_figure(
        bars,
        style.compute_rows_height(len(teams)) + 20,
        x=style.build_axis("Wins", showgrid=True, **style.ZERO_LINE),
        y=style.build_row_axis(labels, teams["team"] == highlighted_team),
        legend=True,
        barmode="relative",
    )
