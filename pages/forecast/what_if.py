"""The What if tab: each series and game left, with links that assume a result."""

import math
from collections.abc import Collection
from typing import Any

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.forecast.assumptions import Assumptions, assume_winners, format_assumptions
from xwins.core.analysis.forecast.stakes import MIN_SWING, SeriesSide, Stakes
from xwins.core.selection.forecast import (
    SelectedRace,
    encode_scenario,
)
from xwins.core.selection.selection import QueryChanges, Selection
from xwins.core.text import forecast_scenarios as text
from xwins.core.text.forecast import (
    format_odds,
    format_short_day,
    get_nickname,
    get_odds_name,
)
from xwins.pages.forecast import charts, needs
from xwins.pages.forecast.scenario import wait_for_stakes
from xwins.pages.forecast.standings import build_endpoint
from xwins.ui.content.blocks import (
    Aside,
    Block,
    Blocks,
    Chart,
    Column,
    Columns,
    Links,
    Prose,
    Row,
    Stack,
    Table,
)
from xwins.ui.content.controls import Choice, Toggle
from xwins.ui.content.links import build_url

_PARTS = frozendict(series="Series", games="Single games", wins="Wins needed", runs="A trade")
_CONTENDERS = "race"  # The value of `games-of` for all of the race's contenders.
_SERIES_LIMIT = 8
_GAME_LIMIT = 40
_BIGGEST_GAME_LIMIT = 6
_ASSUMED_MARK = "✓"
_TAP_GUIDE = f"Tap a result to assume it, and one marked {_ASSUMED_MARK} to take it back."


def build_what_if_tab(selection: Selection, selected: SelectedRace) -> Blocks:
    if not selected.race:
        yield Prose("The data has no rivals to finish ahead of, so nothing is at stake.")
        return
    if selected.request.season.remaining.empty:
        yield Prose("No games are left on the schedule. Pick an earlier day.")
        return
    yield (part := Choice("part", "Show", _PARTS, style="pills", hides_label=True).read(selection))
    if part.value in needs.PARTS:
        yield from needs.PARTS[part.value](selection, selected)
        return
    if not (stakes := (yield from wait_for_stakes(selected.request))):
        return
    nicknames = selection.teams["nickname"].sort_values()
    options = {_CONTENDERS: "The contenders", **dict(zip(nicknames.index, nicknames, strict=True))}
    default = selection.team if selection.has_explicit_team else _CONTENDERS
    whose = Choice("games-of", "Games of", options, value=default, width=200).read(selection)
    teams = selected.contenders if whose.value == _CONTENDERS else (whose.value,)
    toggle = Toggle("all", "Show every game left").read(selection)
    outcomes = stakes.list_series(teams) if part.value == "series" else []
    if outcomes:
        controls = Row([whose, toggle] if len(outcomes) > _SERIES_LIMIT else [whose])
        chart, table = _build_series(selection, selected, outcomes, teams, toggle.value)
        yield Columns([Stack([chart, controls]), Stack([table, Aside(text.SERIES_NOTE)])])
        return
    games = stakes.table[stakes.table["team"].isin(teams)].dropna(subset="date")
    yield Row([whose, toggle] if len(games) > _GAME_LIMIT else [whose])
    listing: Block = Prose("Giving a game a winner needs its date, and no game left here has one.")
    if not games.empty:
        is_listed = games.index.isin(games.index[:_GAME_LIMIT]) | games["assumed"] | toggle.value
        listing = _build_games_table(selected, games[is_listed], teams)
    yield Columns([listing, Stack(_build_biggest_games(selected, stakes, teams))], (3, 2))


def _build_series(
    selection: Selection,
    selected: SelectedRace,
    all_series: list[SeriesSide],
    teams: Collection[str],
    shows_all: bool,
) -> tuple[Chart, Table]:
    request, season = selected.request, selected.request.season
    listed = [
        _describe_outcomes(selected, series)
        for index, series in enumerate(all_series)
        if index < _SERIES_LIMIT or series.outcomes[0]["assumed"] or shows_all
    ]
    rows = pd.DataFrame([outcome for outcomes in listed for outcome in outcomes])
    odds_name, is_one_team = get_odds_name(season), len(teams) == 1
    heading = f"{get_nickname(season, *teams)} odds" if is_one_team else "Their odds"
    columns = [
        *_list_outcome_columns(),
        *([] if is_one_team else [Column("nickname", "For the")]),
        Column("playoff_odds", heading, text.format_rounded_odds, style="odds"),
        Column("change", "Points", lambda gap: formats.format_signed(100 * gap, 0), style="signed"),
    ]
    table = Table(
        "series",
        rows,
        columns,
        f"{odds_name.capitalize()} after each result",
        _TAP_GUIDE,
        group_by="matchup",
        limit=len(rows),
        endpoint=build_endpoint("stakes", request, by="series", team=",".join(teams)),
    )
    charted = [
        [outcome for outcome in outcomes if not math.isnan(outcome["playoff_odds"])]
        for outcomes in listed[:_SERIES_LIMIT]
    ]
    biggest = max(range(len(charted)), key=lambda row: all_series[row].swing)
    team = all_series[biggest].team
    chart = Chart(
        "series-stakes",
        charts.plot_series_outcomes(
            charted, biggest, charts.map_colors(selection, [team])[team], is_one_team
        ),
        text.describe_series_stakes(season, charted[biggest]),
        f"{odds_name.capitalize()} after each result. Larger dots are likelier."
        + " The line is the odds before any of them." * is_one_team,
    )
    return chart, table


def build_series_preview(selection: Selection, selected: SelectedRace, stakes: Stakes) -> Blocks:
    """Yield the outcomes of the upcoming series that matters most to the race, if any does."""
    request, season = selected.request, selected.request.season
    is_in_race = selection.has_explicit_team and selection.team in selected.contenders
    teams = [selection.team] if is_in_race else selected.contenders
    if not (biggest := stakes.find_biggest_series(teams, selected.contenders)):
        return
    rows, series = pd.DataFrame(_describe_outcomes(selected, biggest)), biggest.outcomes[0]
    sides = {"playoff_odds": series["team"]}
    if rows["opponent_odds"].max() - rows["opponent_odds"].min() >= MIN_SWING:
        sides["opponent_odds"] = series["opponent"]
    odds_columns = [
        Column(key, get_nickname(season, team), text.format_rounded_odds, style="odds")
        for key, team in sides.items()
    ]
    yield Table(
        "biggest-series",
        rows,
        [*_list_outcome_columns(), *odds_columns],
        f"The series to watch: {text.format_matchup(season, series)}, "
        f"{text.format_series_dates(series)}",
        f"{get_odds_name(season).capitalize()} after each result. Tap one to assume it.",
        endpoint=build_endpoint("stakes", request, by="series", team=series["team"]),
    )
    query = {"tab": "what-if", "race": selected.key, **encode_scenario(request)}
    yield Links({"Every series left": build_url(selection, "forecast", **query)})


def _list_outcome_columns() -> list[Column]:
    return [
        Column("result", "Result", link_key="link", suffix_key="mark"),
        Column("chance", "Chance", formats.format_odds),
    ]


def _describe_outcomes(selected: SelectedRace, series: SeriesSide) -> list[dict[str, Any]]:
    """Return `series.outcomes` with display columns and links."""
    request, season, first = selected.request, selected.request.season, series.outcomes[0]
    dates = text.format_series_dates(first)
    labels = {
        "nickname": get_nickname(season, series.team),
        "matchup": f"{dates}: {text.format_matchup(season, first)}",
        "dates": dates,
        "versus": text.format_opponent(season, first),
    }
    described = []
    for row in series.outcomes:
        wins, is_assumed = row["series_wins"], row["assumed"] and row["chance"] > 0
        assumed = series.assume_wins(season, request.assumed, None if is_assumed else wins)
        columns = {
            "result": text.format_series_result(season, row),
            "record": formats.format_record(wins, row["games"] - wins),
            "weight": row["chance"],
            "chance": row["chance"] if row["chance"] and not row["assumed"] else math.nan,
            "change": row["playoff_odds"] - selected.odds[series.team],
            "link": _build_assumption_link(selected, assumed),
            "mark": _ASSUMED_MARK * is_assumed,
        }
        described.append(row | labels | columns)
    return described


def _build_assumption_link(selected: SelectedRace, assumed: Assumptions) -> QueryChanges:
    return {**selected.pinned_query, "assume": format_assumptions(assumed) or None}


def _build_games_table(
    selected: SelectedRace, games: pd.DataFrame, teams: Collection[str]
) -> Table:
    """Build the table of `games`, which are rows of `Stakes.table`."""
    request, season = selected.request, selected.request.season
    described = []
    for game in games.to_dict("records"):
        number = f" ({game['game_of_day']})" if game["game_of_day"] else ""
        game["nickname"] = get_nickname(season, game["team"])
        game["matchup"] = text.format_opponent(season, game) + number
        game["win_chance"] = None if game["assumed"] else game["win_chance"]
        for result, side in (("won", "team"), ("lost", "opponent")):
            winner = None if game["assumed"] else game[side]
            is_assumable = game[side] in season.teams.index
            changes = {game["game"]: winner} if is_assumable else {}
            assumed = assume_winners(season, request.assumed, changes)
            game[f"link_{result}"] = _build_assumption_link(selected, assumed) if changes else None
            is_assumed = game["assumed"] and pd.notna(game[f"odds_if_{result}"])
            game[f"mark_{result}"] = _ASSUMED_MARK * is_assumed
        described.append(game)
    columns = [
        Column("date", "Day", format_short_day),
        *([Column("nickname", "Team")] if len(teams) > 1 else []),
        Column("matchup", "Opponent"),
        Column("win_chance", "Chance to win", formats.format_odds, is_optional=len(teams) > 1),
        Column(
            "odds_if_won", "With a win", format_odds, link_key="link_won", suffix_key="mark_won"
        ),
        Column(
            "odds_if_lost", "With a loss", format_odds, link_key="link_lost", suffix_key="mark_lost"
        ),
    ]
    owner = f"{get_nickname(season, *teams)} " if len(teams) == 1 else "The contenders' "
    return Table(
        "games",
        pd.DataFrame(described),
        columns,
        f"{owner}{get_odds_name(season)}, game by game",
        f"Tap the odds to assume that result, and any marked {_ASSUMED_MARK} to take it back.",
        limit=len(described),
        endpoint=build_endpoint("stakes", request, team=",".join(teams)),
    )


def _build_biggest_games(selected: SelectedRace, stakes: Stakes, teams: Collection[str]) -> Blocks:
    request, season = selected.request, selected.request.season
    games = stakes.games[stakes.games["team"].isin(teams) | stakes.games["opponent"].isin(teams)]
    games = games[games["swing"] >= MIN_SWING].nlargest(_BIGGEST_GAME_LIMIT, "swing")
    if games.empty:
        return
    columns = [
        Column("date", "Day", format_short_day),
        Column("matchup", "Game"),
        Column(
            "swing",
            "At stake",
            lambda swing: f"{100 * swing:.0f}",
            f"points of {get_odds_name(season)} between winning and losing, for both teams.",
        ),
    ]
    matchups = [text.format_matchup(season, game) for game in games.to_dict("records")]
    yield Table(
        "biggest-games",
        games[["date", "swing"]].assign(matchup=matchups),
        columns,
        "The biggest games left",
        endpoint=build_endpoint("stakes", request),
    )
