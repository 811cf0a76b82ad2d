"""The forecast, race and assumptions that a selection's query parameters specify."""

import functools
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from xwins.core.analysis.forecast.adjustments import (
    format_adjustments,
    partition_adjustments,
    replace_adjustment,
)
from xwins.core.analysis.forecast.assumptions import (
    format_assumptions,
    partition_assumptions,
)
from xwins.core.analysis.forecast.history import build_history
from xwins.core.analysis.forecast.outlook import (
    build_next_season,
    compute_win_changes,
    get_scheduled_games,
)
from xwins.core.analysis.forecast.races import (
    Race,
    Standings,
    compute_final_margins,
    find_closest_finish,
    find_closest_race,
    find_team_race,
    list_races,
)
from xwins.core.analysis.forecast.request import (
    Forecast,
    ForecastRequest,
    get_forecast_days,
    get_stretch_run_start,
)
from xwins.core.cache import Call
from xwins.core.errors import Unavailable, UserError
from xwins.core.models import MODELS
from xwins.core.season import DateRange
from xwins.core.selection.franchises import (
    describe_missing_next_season,
    find_franchise_row,
    get_team_row,
)
from xwins.core.selection.selection import QueryChanges, Selection

OUTLOOK_TAB = "next-year"


def build_forecast_request(selection: Selection) -> ForecastRequest:
    """Return the request for the selected season, cut to the `through` parameter.

    Without it, a finished season is cut to midseason, or to its stretch run if no team is selected.
    `from` and `last` are ignored, since a forecast counts every game so far.
    """
    dataset, whole = selection.dataset, selection.whole_season
    through, days = selection.season.date_range.through, get_forecast_days(whole)
    if whole.finished and days and not selection.requested_range.through:
        through = days[1] if selection.has_explicit_team else get_stretch_run_start(whole)
    season = whole.cut(DateRange(through=through))
    outcome = whole if whole.finished else None
    history = build_history(dataset, season)
    scheduled = get_scheduled_games(dataset, season)
    return ForecastRequest(season, history, outcome, selection.team, selection.league, scheduled)


def parse_forecast_request(selection: Selection) -> ForecastRequest:
    """Return `build_forecast_request` with the valid entries of `assume`, `adjust` and `runs`.

    For a finished season, return the outlook instead if its tab is selected or games are undated.
    `runs` sets the selected team's adjustment.
    """
    whole, query = selection.whole_season, selection.query
    is_outlook_tab = query.get("tab", "").casefold() == OUTLOOK_TAB
    errors: list[str] = []
    if whole.finished and (is_outlook_tab or not get_forecast_days(whole)):
        default_team = None if selection.has_explicit_team else find_team_with_outlook(selection)
        request = build_outlook_request(replace(selection, team=default_team or selection.team))
    else:
        request = build_forecast_request(selection)
        assumed, errors = partition_assumptions(query.get("assume", ""), request.season)
        request = replace(request, assumed=assumed)
    adjusted, adjustment_errors = partition_adjustments(
        format_adjust_parameter(selection, request), request.season
    )
    if selection.strict and (errors := errors + adjustment_errors):
        raise UserError(errors[0])
    return replace(request, adjusted=adjusted)


def format_adjust_parameter(selection: Selection, request: ForecastRequest) -> str:
    """Return the `adjust` parameter, in which `runs` replaces the selected team's entry."""
    text = selection.query.get("adjust", "")
    if not (runs := selection.query.get("runs")):
        return text
    others = replace_adjustment(partition_adjustments(text, request.season)[0], request.team, 0)
    return f"{format_adjustments(others)},{request.team}:{runs}"


def build_outlook_request(selection: Selection) -> ForecastRequest:
    """Return the request for the next season, or raise `Unavailable` if the team has none."""
    dataset, year = selection.dataset, selection.year + 1
    if reason := describe_missing_next_season(dataset, selection.year, selection.team):
        raise Unavailable(
            f"The {selection.year} {selection.nickname} have no {year} outlook: {reason}."
        )
    season, played = build_next_season(dataset, selection.whole_season)
    club = get_team_row(dataset, selection.year, selection.team)
    successor = find_franchise_row(dataset, club, year) if played else None
    successor = club if successor is None else successor
    return ForecastRequest(
        season,
        build_history(dataset, season),
        played if played and played.finished else None,
        successor["team"],
        successor["league"] if selection.league else None,
        get_scheduled_games(dataset, season),
        is_outlook=True,
        former_name=""
        if successor["nickname"] == selection.nickname
        else f"{selection.year} {selection.nickname}",
    )


def find_team_with_outlook(selection: Selection) -> str | None:
    """Return the code of the selected league's best team that has a next season, or None."""
    for team in selection.teams["wins"].sort_values(ascending=False).index:
        if not describe_missing_next_season(selection.dataset, selection.year, team):
            return str(team)
    return None


def compute_outlook_changes(
    selection: Selection, request: ForecastRequest, forecast: Forecast
) -> pd.DataFrame:
    """Return `compute_win_changes` from the selected season to the outlook in `forecast`."""
    model = MODELS[selection.dataset.default_model]
    teams = forecast.filter_league(request.league)
    return compute_win_changes(
        selection.whole_season, teams, model, request.season, request.history, request.adjusted
    )


def encode_scenario(request: ForecastRequest) -> dict[str, str | None]:
    """Return the `assume` and `adjust` parameters of `request`. An empty one is None."""
    assume, adjust = format_assumptions(request.assumed), format_adjustments(request.adjusted)
    return {"assume": assume or None, "adjust": adjust or None}


@dataclass(frozen=True)
class SelectedRace:
    """One day's forecast, and the race selected within it."""

    request: ForecastRequest
    forecast: Forecast
    baseline: Forecast  # Without assumptions or adjustments.
    races: dict[str, Race]  # Of the baseline, by key. Empty in an outlook, or with no rivals.
    default_key: str = ""  # The key used without a `race` parameter.
    key: str = ""
    is_default_view: bool = False  # Whether both the race and the day are defaults.
    contenders: tuple[str, ...] = ()  # From the baseline, so that a scenario does not change them.

    @functools.cached_property
    def race(self) -> Race | None:
        """The selected race, with the odds of `forecast`."""
        race = self.races.get(self.key)
        if race is None or not self.request.has_scenario:
            return race
        return replace(race, standings=Standings(self.request.season, self.forecast.table))

    @property
    def odds_column(self) -> str:
        """The column of `Forecast.table` that stakes and curves are odds of."""
        return "playoff_odds" if self.request.season.postseason else "division_odds"

    @functools.cached_property
    def odds(self) -> dict[str, float]:
        """`odds_column` of `forecast`, by team."""
        return self.forecast.map_column(self.odds_column)

    @functools.cached_property
    def pinned_query(self) -> QueryChanges:
        """The day and the race, which a link with a scenario must keep as the season goes on."""
        day = None if self.request.is_outlook else self.request.day
        race = {"race": self.key} if self.is_default_view else {}
        return race | ({"through": str(day)} if day else {})

    def find_closest_team(self) -> str:
        """Return the contender, or else the team, whose baseline odds are nearest to even."""
        odds = self.baseline.filter_league(self.request.league).set_index("team")[self.odds_column]
        return str((odds[list(self.contenders) or odds.index] - 0.5).abs().idxmin())

    def list_charted_teams(self, show_ending: bool) -> tuple[str, ...]:
        """Return the default teams of the daily chart: with `show_ending`, the winners too."""
        winners = self.race.winners if self.race and show_ending else ()
        return tuple(dict.fromkeys((*self.contenders, *winners)))


def list_race_calls(selection: Selection, request: ForecastRequest) -> list[Call[Any]]:
    """Return the simulations that `select_race` evaluates."""
    scenario = request.forecast_call if request.has_scenario else None
    calls = request.baseline.forecast_call, scenario, _create_margins_call(selection, request)
    return [call for call in calls if call]


def select_race(selection: Selection, request: ForecastRequest) -> SelectedRace:
    """Select the `race` parameter's race, else the selected team's, else the closest one."""
    baseline = request.baseline.forecast_call.result()
    forecast = request.forecast_call.result() if request.has_scenario else baseline
    found = [] if request.is_outlook else list_races(request.season, baseline.table, request.league)
    if not found:
        return SelectedRace(request, forecast, baseline, {})
    if final := _create_margins_call(selection, request):
        default = find_closest_finish(found, final.result())
    else:
        team_race = find_team_race(found, request.team) if selection.has_explicit_team else None
        default = team_race or find_closest_race(found)
    races = {race.key: race for race in found}
    key = selection.read_choice("race", races, default.key)
    contenders = races[key].contenders
    if selection.has_explicit_team and request.team in races[key].codes:
        contenders.append(request.team)
    return SelectedRace(
        request,
        forecast,
        baseline,
        races,
        default.key,
        key,
        is_default_view=final is not None and key == default.key,
        contenders=tuple(dict.fromkeys(contenders)),
    )


def _create_margins_call(
    selection: Selection, request: ForecastRequest
) -> Call[dict[str, float]] | None:
    """Return the call of `compute_final_margins`, if they decide the default race."""
    has_choice = selection.has_explicit_team or selection.requested_range.through
    if has_choice or request.is_outlook or not request.outcome:
        return None
    return compute_final_margins.deferred(request.outcome)
