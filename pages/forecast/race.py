"""The Race tab: one race's standings, its biggest series, and what it will take."""

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.forecast.races import Race, compute_tiebreakers, get_second_half_start
from xwins.core.analysis.forecast.stakes import Stakes
from xwins.core.season.postseason import describe_tiebreak_rule
from xwins.core.selection.forecast import SelectedRace
from xwins.core.selection.selection import Selection
from xwins.core.text import forecast as text
from xwins.pages.forecast import standings, what_if
from xwins.pages.forecast.scenario import wait_for_stakes
from xwins.pages.forecast.standings import create_odds_column
from xwins.ui.content.blocks import (
    TEAM_COLUMN,
    Aside,
    Block,
    Blocks,
    Column,
    Columns,
    Details,
    Prose,
    Stack,
    Table,
)

_MAX_ROOTING_GAMES = 6
_MAX_VISIBLE_TIEBREAKERS = 3


def build_race_tab(selection: Selection, selected: SelectedRace) -> Blocks:
    if not (race := selected.race):
        yield from standings.build_standings_tab(selection, selected)
        return
    request, season = selected.request, selected.request.season
    rows, name = race.list_standings(selected.contenders), text.format_race_name(season, race)
    is_split = get_second_half_start(season) is not None
    chart = standings.build_wins_chart(
        selection,
        request,
        rows[~rows["leads_division"]],
        race.berth_count,
        race.group if is_split else name,
    )
    table = _build_standings_table(selected, race, rows, name)
    yield Columns([chart, Stack([table, *_build_remarks(selected, race)])], (2, 3))
    if season.finished:
        yield from standings.build_postseason_table(selection, selected)
        return
    stakes = yield from wait_for_stakes(request)
    left = list(what_if.build_series_preview(selection, selected, stakes)) if stakes else []
    right: list[Block] = [_build_magic_numbers(selected, race)] * bool(season.teams["games"].any())
    if stakes and selection.has_explicit_team:
        right += _build_rooting_guide(selection, stakes)
    yield from [Columns([Stack(left), Stack(right)], (2, 3))] if left else right


def _build_standings_table(
    selected: SelectedRace, race: Race, rows: pd.DataFrame, name: str
) -> Table:
    season, has_scenario = selected.request.season, selected.request.has_scenario
    has_started = bool(season.teams["games"].any())
    has_two_routes = len(race.division_leaders) > 0
    is_split = get_second_half_start(season) is not None
    columns = [TEAM_COLUMN]
    if has_started:
        columns += [
            Column("record", "Record", str),
            Column("games_behind", "GB", text.format_games_behind),
            Column(
                "streak", "Streak", text.format_streak, is_optional=has_scenario or has_two_routes
            ),
            Column("last_ten_record", "Last 10", str, is_optional=has_two_routes),
        ]
    if not (season.finished or is_split):  # A projection covers both halves.
        columns.append(Column("projected_record", "Projected", str, is_optional=has_started))
    if has_two_routes:
        routes = {"division_odds": "Division", "wild_card_odds": "Wild card"}
        columns += standings.list_odds_columns(routes, is_optional=has_scenario)
    label = "Playoffs" if race.is_wild_card or is_split else "First place"
    if has_scenario:
        before = selected.baseline.map_column(race.odds_column)
        rows = rows.assign(odds_before=rows["team"].map(before))
        columns.append(create_odds_column("odds_before", "Before"))
    columns.append(create_odds_column(race.odds_column, "What if" if has_scenario else label))
    sections = rows["leads_division"].map({True: "Division leaders", False: "Wild card"})
    return Table(
        "race",
        rows.assign(section=sections),
        columns,
        f"{name}: {race.berth_count} qualify" if race.berth_count > 1 else name,
        "Records are of the second half. The first half's winner is already in." * is_split,
        group_by="section" if rows["leads_division"].any() else "",
    )


def _build_remarks(selected: SelectedRace, race: Race) -> Blocks:
    request, season = selected.request, selected.request.season
    pairs = compute_tiebreakers(season, selected.contenders, request.assumed)
    sentences = text.describe_tiebreakers(season, pairs)
    tiebreakers = Aside(" ".join(sentences) or describe_tiebreak_rule(season.postseason))
    is_long = len(sentences) > _MAX_VISIBLE_TIEBREAKERS
    yield Details([tiebreakers], "Who holds each tiebreaker?") if is_long else tiebreakers
    if not (selected.request.has_scenario or season.finished):
        yield Prose(text.describe_race_ending(season, race))


def _build_magic_numbers(selected: SelectedRace, race: Race) -> Table:
    request, prefix = selected.request, "" if race.is_wild_card else "division_"
    columns = [
        TEAM_COLUMN,
        Column("games_left", "Games left", "d"),
        Column(
            "opponents_strength",
            "Opponents",
            formats.format_share,
            "their expected winning percentage against an average team.",
        ),
        Column(
            f"{prefix}magic_number",
            "Magic number",
            lambda number: f"{number:.0f}" if number else "In",
            "the wins, or rivals' losses, that clinch.",
        ),
        Column(
            f"{prefix}elimination_number",
            "Elimination number",
            lambda number: f"{number:.0f}" if number else "Out",
            "the losses, or rivals' wins, that end its race.",
        ),
    ]
    rows = race.table[race.table["team"].isin(selected.contenders)]
    assumed_games = rows["assumed_wins"] + rows["assumed_losses"]
    return Table(
        "magic-numbers",
        rows.assign(games_left=rows["games_left"] - assumed_games),
        columns,
        "Magic numbers",
        "These numbers count the assumed games as played. The records above do not."
        * bool(request.assumed),
    )


def _build_rooting_guide(selection: Selection, stakes: Stakes) -> Blocks:
    """Yield the next day's games between other teams that move the selected team's odds."""
    games = stakes.build_rooting_guide(selection.team)
    games = games[(games["root_for"] != selection.team) & (games["against"] != selection.team)]
    games = games[games["date"] == games["date"].min()].nlargest(_MAX_ROOTING_GAMES, "swing")
    if games.empty:
        return
    nicknames = selection.season.teams["nickname"]
    columns = [
        Column("root_for", "Root for"),
        Column("against", "To beat"),
        create_odds_column("odds_if_won", f"{selection.nickname} odds if it happens"),
        create_odds_column("odds_if_lost", "If not"),
    ]
    yield Table(
        "rooting-guide",
        games.assign(**{side: games[side].map(nicknames) for side in ("root_for", "against")}),
        columns,
        f"Scoreboard watching for {formats.format_day(games['date'].iloc[0])}",
    )
