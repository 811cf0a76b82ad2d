"""The outlook tab: next season's projection, item by item, and what it would take."""

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.forecast.outlook import CHANGE_COLUMNS
from xwins.core.selection.forecast import (
    OUTLOOK_TAB,
    SelectedRace,
    compute_outlook_changes,
    encode_scenario,
)
from xwins.core.selection.selection import Selection
from xwins.core.text import forecast as text
from xwins.core.text.forecast_scenarios import describe_change_item, describe_largest_items
from xwins.pages.forecast import charts, needs, standings
from xwins.ui.content.blocks import TEAM_COLUMN, Blocks, Chart, Column, Columns, Table
from xwins.ui.content.controls import Choice
from xwins.ui.content.links import build_url

_PARTS = frozendict(changes="What changes", runs="What it would take", wins="Wins needed")


def build_outlook_tab(selection: Selection, selected: SelectedRace) -> Blocks:
    request = selected.request
    if text.get_odds_labels(request.season):
        part = Choice("part", "Show", _PARTS, style="pills", hides_label=True).read(selection)
        yield part
        if part.value in needs.PARTS:
            yield from needs.PARTS[part.value](selection, selected)
            return
    changes = compute_outlook_changes(selection, request, selected.forecast)
    if selection.has_explicit_team:
        team = changes[changes["team"] == request.team].iloc[0]
        if pd.notna(team["change"]):
            yield _build_items(team, request.season.year)
    chart = standings.build_wins_chart(selection, request, changes)
    yield Columns([chart, _build_changes_table(selection, selected, changes)], (2, 3))
    yield from standings.build_postseason_table(selection, selected)
    yield standings.build_method_details(selected)


def _build_items(team: pd.Series, year: int) -> Columns:
    """Itemize the outlook for `year` from `team`, a row of `compute_win_changes`."""
    start = team["projected_wins"] - team["change"]
    # Rounding the running totals keeps the displayed items adding up exactly.
    totals = np.cumsum([start, *team[list(CHANGE_COLUMNS)].fillna(0)]).round(1)
    items = pd.DataFrame(
        [
            (*describe_change_item(column, wins, year), wins, total)
            for column, wins, total in zip(CHANGE_COLUMNS, np.diff(totals), totals[1:], strict=True)
            if wins
        ],
        columns=["item", "reason", "wins", "total"],
    )
    origin = f"{year - 1} {'pace' if team['scaled'] else 'wins'}"
    ends = [{"item": origin, "total": totals[0]}, {"item": f"{year} outlook", "total": totals[-1]}]
    rows = pd.DataFrame([ends[0], *items.to_dict("records"), ends[1]], columns=items.columns)
    chart = Chart(
        "outlook-items",
        charts.plot_running_total(rows),
        describe_largest_items(items, team["nickname"]),
        f"From {origin} to the {year} outlook.",
    )
    columns = [
        Column("item", "Item"),
        Column("reason", "Why"),
        Column("wins", "Wins", formats.format_signed, style="signed"),
        Column("total", "Total", ".1f"),
    ]
    return Columns([chart, Table("outlook-sum", rows, columns, f"How {year} adds up")], (2, 3))


def _build_changes_table(
    selection: Selection, selected: SelectedRace, changes: pd.DataFrame
) -> Table:
    request, year = selected.request, selected.request.season.year
    pace = "from last year's pace, where the seasons differ in length."
    luck = f"the part of the change that is {selection.year}'s luck wearing off."
    odds = list(text.get_odds_labels(request.season).items())
    columns = [
        TEAM_COLUMN,
        Column("last_wins", f"{selection.year} wins", ".0f"),
        Column("projected_wins", f"{year} outlook", ".0f", link_key="link"),
        Column(
            "change",
            "Change",
            formats.format_signed,
            pace if changes["scaled"].any() else "",
            style="bar",
        ),
        Column("change_from_luck", "From luck", formats.format_signed, luck, style="signed"),
        Column("range", "90% range", str, is_optional=True),
        *standings.list_odds_columns(dict(odds[:-1]), is_optional=True),
        *standings.list_odds_columns(dict(odds[-1:])),
        *standings.list_final_columns(changes),
    ]
    query = {"tab": OUTLOOK_TAB, **encode_scenario(request)}
    links = [
        build_url(selection, "forecast", team=team, **query)
        if team in selection.season.teams.index
        else None
        for team in changes["team"].tolist()
    ]
    return Table(
        "outlook",
        standings.add_link_seasons(selection, changes).assign(link=pd.Series(links, changes.index)),
        columns,
        f"Who {'was due to' if request.is_past else 'will'} fall and rise in {year}",
        "Tap a club's outlook to see how it adds up.",
        endpoint=standings.build_endpoint("forecast", request),
    )
