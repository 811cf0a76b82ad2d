"""The All teams tab, and the charts and tables that other tabs share with it."""

from collections.abc import Mapping

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.forecast.request import ForecastRequest
from xwins.core.analysis.history.outcomes import select_season_outcomes
from xwins.core.analysis.luck.standings import limit_to_neighbors
from xwins.core.selection.forecast import SelectedRace, encode_scenario
from xwins.core.selection.selection import Selection
from xwins.core.text import forecast as text
from xwins.pages.forecast import charts
from xwins.pages.forecast.scenario import wait_for_simulation
from xwins.ui.content.blocks import (
    TEAM_COLUMN,
    Blocks,
    Chart,
    Column,
    Columns,
    Details,
    Endpoint,
    Prose,
    Table,
)


def build_standings_tab(selection: Selection, selected: SelectedRace) -> Blocks:
    request = selected.request
    teams = selected.forecast.filter_league(request.league)
    has_started = bool(teams["wins"].any() or teams["losses"].any())
    columns = [
        TEAM_COLUMN,
        *([Column("record", "Record", str)] if has_started else []),
        Column("strength", "Strength", formats.format_share, is_optional=True),
        Column("projected_record", "Projected", str),
        Column("range", "90% range", str, is_optional=has_started),
        *list_odds_columns(text.get_odds_labels(request.season)),
        *list_final_columns(teams),
    ]
    table = Table(
        "forecast",
        teams,
        columns,
        "Projected standings",
        group_by="group",
        endpoint=build_endpoint("forecast", request),
    )
    chart = build_wins_chart(selection, request, teams)
    yield Columns([chart, table], (2, 3))
    yield from build_postseason_table(selection, selected)
    yield build_method_details(selected)


def build_wins_chart(
    selection: Selection,
    request: ForecastRequest,
    teams: pd.DataFrame,
    berth_count: int = 1,
    race_name: str = "",
) -> Chart:
    """Chart the projected wins of `teams`, of which the best `berth_count` win the race."""
    ranked = teams.sort_values("projected_wins", ascending=False, kind="stable")
    if request.season.finished:
        ranked = ranked.drop(columns="final_wins", errors="ignore")
    marked = request.team if selection.has_explicit_team else ""
    codes = ranked["team"].tolist()
    index = codes.index(marked) if marked in codes else berth_count - 1
    rival_index = berth_count if index < berth_count else berth_count - 1
    pair = ranked.iloc[[index, rival_index][: len(codes)]]
    return Chart(
        "projected-wins",
        charts.plot_projected_wins(
            add_link_seasons(selection, limit_to_neighbors(ranked, marked)),
            marked,
            charts.map_colors(selection, pair["team"]),
        ),
        text.describe_projected_gap(request, pair),
        text.describe_wins_chart(request, teams, race_name),
    )


def build_postseason_table(selection: Selection, selected: SelectedRace) -> Blocks:
    request, is_major = selected.request, selection.dataset.major_league_history
    if not (projection := (yield from wait_for_simulation(request, request.postseason_call))):
        return
    table = projection.table
    pennant, title = ("Pennant", "World Series") if is_major else ("Final", "Title")
    labels = {"bye_odds": "Bye", "pennant_odds": pennant, "title_odds": title}
    rounds = {key: label for key, label in labels.items() if table[key].notna().any()}
    is_in_league = table["league"] == request.league if request.league else True
    teams = add_link_seasons(selection, table[is_in_league & (table["playoff_odds"] > 0)])
    if not rounds or teams.empty:
        return
    teams = teams.sort_values([list(rounds)[-1], "playoff_odds"], ascending=False)
    title = f"{'October' if is_major else 'Playoff'} odds, {request.season.year}"
    columns = [TEAM_COLUMN, *list_odds_columns({"playoff_odds": "Playoffs"} | rounds)]
    if (outcomes := select_season_outcomes(selection.dataset, request.season)) is not None:
        title = f"The odds entering the {request.season.year} playoffs, and what happened"
        teams = teams.join(outcomes["postseason"], on="team")
        columns = [TEAM_COLUMN, *list_odds_columns(rounds), Column("postseason", "They")]
    endpoint = build_endpoint("forecast", request)
    yield Table("postseason-odds", teams, columns, title, endpoint=endpoint)


def build_method_details(selected: SelectedRace) -> Details:
    method = text.describe_method(selected.request, selected.forecast)
    return Details([Prose(method)], "How is this forecast made?")


def add_link_seasons(selection: Selection, teams: pd.DataFrame) -> pd.DataFrame:
    """Set `season` to the selected year for teams that played in it: the next may not exist."""
    has_played = teams["team"].isin(selection.season.teams.index)
    return teams.assign(season=teams["season"].mask(has_played, selection.year))


def create_odds_column(key: str, heading: str, is_optional: bool = False) -> Column:
    return Column(key, heading, text.format_odds, style="odds", is_optional=is_optional)


def list_odds_columns(labels: Mapping[str, str], is_optional: bool = False) -> list[Column]:
    return [create_odds_column(key, label, is_optional) for key, label in labels.items()]


def list_final_columns(teams: pd.DataFrame) -> list[Column]:
    return [Column("final_record", "Final", str, is_optional=True)] * ("final_wins" in teams)


def build_endpoint(table: str, request: ForecastRequest, **options: object) -> Endpoint:
    """Return the endpoint of `table` for the day and scenario of `request`."""
    period = {"next_season": True} if request.is_outlook else {"through": request.day}
    return Endpoint(table, {**period, **encode_scenario(request), **options})
