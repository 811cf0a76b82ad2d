"""Wins above expectation over the years: every franchise and manager, or one team's managers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.luck import managers
from xwins.core.models import MODELS
from xwins.core.models.model import Model
from xwins.core.selection.selection import Selection
from xwins.core.text import managers as text
from xwins.ui.charts import marks, style
from xwins.ui.content.blocks import (
    Aside,
    Blocks,
    Chart,
    Column,
    Columns,
    Details,
    Download,
    Menu,
    Note,
    Prose,
    Row,
    Stack,
    Table,
)
from xwins.ui.content.controls import Choice, read_year_range
from xwins.ui.content.sections import apply_scope, fetch_scores, wait_for_all

_DEFAULT_SEASON_COUNT = 10
_MAX_ROWS = 30
_ABOVE_COLUMN = Column("above", "Wins above expected", formats.format_signed, style="bar")
_TOTAL_COLUMNS = (
    Column("name", "Name"),
    Column("years", "Years", str, is_optional=True),
    Column("games", "Games", ",d"),
    _ABOVE_COLUMN,
    Column("chance", "Range of chance", "±{:.0f}".format),
)
_STINT_COLUMNS = (
    Column("manager_name", "Manager"),
    Column("wins", "Wins", "d"),
    Column("losses", "Losses", "d"),
    _ABOVE_COLUMN,
)
_SPLIT_NOTE = (
    "A season with several managers is split at the game where each took over. With totals only, "
    "or where a stand-in's games are not known, it is shared by games managed."
)
_PRORATED_NOTE = (
    "The source's records for these managers count other games than the team's does, so they are "
    "left out. The team's figure is shared by games managed."
)


def build_rankings(selection: Selection, by: str, replay_model: Model, weights: Choice) -> Blocks:
    """Rank every "franchise" or "manager" (`by`) over a range of seasons."""
    dataset, league = selection.dataset, selection.league
    years = read_year_range(selection, selection.year - _DEFAULT_SEASON_COUNT + 1, selection.year)
    model = MODELS[dataset.default_model]
    if selection.season.has(*replay_model.needs):
        options = {"replays": "Replays", "formula": model.name}
        basis = Choice("against", "Expect by", options, style="pills").read(selection)
        model = replay_model if basis.value == "replays" else model
        yield Row([years, basis, Menu([weights], "Assumptions", "assumptions")])
    else:
        yield years
    yield from fetch_scores(dataset, years.value)
    if (stints := (yield from _load_stints(selection, years.value, model))) is None:
        return
    if league and (stints := stints[stints["league"] == league]).empty:
        yield Note(f"No {league} team has a figure in {formats.format_years(years.value)}.")
        return
    if (totals := managers.aggregate_stints(stints, by)).empty:
        yield Note("This data names no managers.")
        return
    is_extreme = totals.index.isin(totals.index[[0, -1]])
    chart = _build_chart(selection, stints, totals, by, pd.Series(is_extreme), league)
    table = Table(f"wins-above-expectation-by-{by}", totals, _TOTAL_COLUMNS, limit=_MAX_ROWS)
    exhibits = Columns([Stack([chart, *_build_notes(stints, by)]), table])
    yield from apply_scope([exhibits], years=stints["season"].unique().tolist())


def build_team_managers(selection: Selection) -> Blocks:
    """Show who managed the selected team, and their careers among all managers'."""
    selection = replace(selection, model=selection.history_model)
    dataset, model = selection.dataset, selection.model
    rows = managers.compute_season_stints(dataset, selection.whole_season, model)
    if len(rows):
        rows = rows[rows["team"].eq(selection.team) & rows["manager"].ne("")]
    if rows.empty:
        yield Note("This data names no manager for this team, or gives it no figure.")
        return
    records = {
        side: rows[side].astype("Int64").mask(rows["estimated"]) for side in ("wins", "losses")
    }
    season_table = Table(
        "managers",
        rows.assign(**records),
        _STINT_COLUMNS,
        f"Who managed the {selection.year} {selection.nickname}",
        f"By {model.name}{', over the whole season' * bool(selection.season.date_range)}.",
        years=[selection.year],
        selection=selection,
    )
    season_blocks = [season_table, Aside(_PRORATED_NOTE * bool(rows["estimated"].any()))]
    if (stints := (yield from _load_stints(selection, dataset.years, model))) is None:
        yield from season_blocks
        return
    careers = managers.aggregate_stints(stints, "manager")
    is_selected = careers["manager"].isin(rows["manager"])
    chart = _build_chart(selection, stints, careers, "manager", is_selected)
    tables = [
        *season_blocks,
        Table("careers", careers[is_selected], _TOTAL_COLUMNS, "Whole careers"),
        Download("all-careers", "Download every manager's career", lambda: careers),
    ]
    exhibits = Columns([Stack([chart, *_build_notes(stints, "manager")]), Stack(tables)])
    yield from apply_scope([exhibits], selection, stints["season"].unique().tolist())


def _load_stints(
    selection: Selection, years: Sequence[int], model: Model
) -> Blocks[pd.DataFrame | None]:
    """Return the stints of the seasons computed so far, or None if there are none."""
    calls = managers.defer_stints(selection.dataset, years, model, selection.is_main)
    batch = yield from wait_for_all(calls, "Going through the seasons")
    stints = batch.concat_tables()
    if stints.empty and batch.is_finished:
        yield Note(f"No team has a figure in {formats.format_years(years)}.")
    return None if stints.empty else stints


def _build_chart(
    selection: Selection,
    stints: pd.DataFrame,
    totals: pd.DataFrame,
    by: str,
    is_highlighted: pd.Series[bool],
    league: str | None = None,
) -> Chart:
    years = formats.format_years(stints["season"].unique().tolist())
    scope = f"{league}, {years}" if league else years
    return Chart(
        f"{by}s-against-chance",
        _plot_totals(totals, is_highlighted, by),
        text.format_leader_title(totals[is_highlighted] if is_highlighted.any() else totals, by),
        f"Wins above expectation by {by}, {scope}. {text.describe_outliers(totals, by)}",
        f"{selection.dataset.label}: {text.describe_stint_models(stints)}",
    )


def _build_notes(stints: pd.DataFrame, by: str) -> Blocks:
    method = "Chance alone stays within its range 19 times in 20."
    if by == "manager":
        yield Aside(text.describe_missing_managers(stints))
        method += f" {_SPLIT_NOTE}"
    yield Details([Prose(method)], "How is this counted?")


def _plot_totals(totals: pd.DataFrame, is_highlighted: pd.Series[bool], by: str) -> style.Figure:
    """Plot wins above expectation against games or rank, over the 95% band of chance."""
    above, games = totals["above"].round(1).tolist(), totals["games"].tolist()
    if by == "franchise":  # Their game counts are nearly equal, which would stack the markers.
        x = list(range(1, len(totals) + 1))
        x_axis = style.build_axis("Rank", tickformat="d", range=[0.1, len(totals) + 0.9])
        band = style.build_chance_band(x, totals["chance"].tolist())
    else:
        x, x_axis = games, style.build_axis("Games")
        margin_per_game = float((totals["chance"] / np.sqrt(totals["games"])).median())
        root_games = np.linspace(0, np.sqrt(1.04 * max(games)), 30)
        band = style.build_chance_band(
            (root_games**2).tolist(), (margin_per_game * root_games).tolist()
        )
    marker = {
        "color": style.map_luck_colors(above),
        "size": np.where(is_highlighted, 12, 6).tolist(),
        "opacity": np.where(is_highlighted, 1, 0.45).tolist(),
        "line": {"width": 0},
    }
    hover = style.build_hover(
        f"{row.name}, {row.years}\n{formats.format_signed(wins)} in "
        f"{formats.format_count(count, 'game')}"
        for row, wins, count in zip(totals.itertuples(), above, games, strict=True)
    )
    # Only the highest and the lowest are labeled, since labels between them could overlap.
    extremes = totals.assign(x=x)[is_highlighted].iloc[:: max(is_highlighted.sum() - 1, 1)]
    labels = [
        marks.build_label(row["x"], row["above"], row["name"], yshift=shift)
        | {"xanchor": "right" if row["x"] > max(x) / 2 else "left"}
        for row, shift in zip(extremes.to_dict("records"), (14, -14), strict=False)
    ]
    return style.build_figure(
        [band, marks.build_points(x, above, marker, **hover)],
        380,
        x=x_axis,
        y=style.build_axis("Wins above expectation", **style.ZERO_LINE),
        annotations=labels,
    )
