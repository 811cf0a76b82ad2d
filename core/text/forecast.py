"""Sentences of the Forecast page."""

import datetime
from contextlib import AbstractContextManager
from typing import Any

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.forecast.history import History
from xwins.core.analysis.forecast.projection import is_progress_unknown
from xwins.core.analysis.forecast.races import Race, get_second_half_start
from xwins.core.analysis.forecast.request import Forecast, ForecastRequest
from xwins.core.analysis.forecast.track_record import TrackRecord
from xwins.core.cache import cached
from xwins.core.errors import prefix_error
from xwins.core.season import Season
from xwins.core.season.postseason import describe_tiebreak_rule
from xwins.core.selection.forecast import SelectedRace

_ASSUMPTION_PREFIX = "In that case, "

WINTER_NOTE = "The outlook knows nothing of the winter's signings, trades or injuries."
# By the label of an odds column: the berth, and the name of its odds.
_PRIZES = frozendict({
    "Playoffs": ("a playoff place", "playoff odds"),
    "Division": ("their division", "division odds"),
    "First place": ("first place", "first-place odds"),
})  # fmt: skip
_MIN_DISPLAYED_ODDS = 0.001
# Why each season was cut short, and what its odds are of where that too was settled later.
_SHORTENED_SEASONS = {
    1918: ("The war ended the 1918 season on September 2", ""),
    1981: (
        "A strike stopped the 1981 season from June 12 to August 9",
        "Its odds follow the split season, which was agreed that August.",
    ),
    1994: (
        "A strike ended the 1994 season on August 11",
        "There were no playoffs, so its odds are of holding a place on that day.",
    ),
}
_BATTER_AGE_NOTES = {
    "estimated": "Last season's hitters' ages are estimated from the starting lineups.",
    "missing": "The data has no ages for last season's hitters, so the forecast makes no allowance "
    "for young or old lineups.",
}


def format_odds(odds: float, percent: bool = True) -> str:
    """Format `odds` as `34.2%`, or `0.342` without `percent`. Only exact 0 and 1 read as such."""
    if odds in (0, 1):
        return f"{odds:.0%}" if percent else f"{odds:.0f}"
    shown = min(max(odds, _MIN_DISPLAYED_ODDS), 1 - _MIN_DISPLAYED_ODDS)
    prefix = "<" if odds < shown else ">" if odds > shown else ""
    return prefix + (f"{shown:.1%}" if percent else f"{shown:.3f}")


def get_odds_labels(season: Season) -> dict[str, str]:
    """Return the display label of each odds column that applies to `season`."""
    teams, postseason = season.teams, season.postseason
    if len(teams) == 1 or is_progress_unknown(season):
        return {}
    first = {"division_odds": "Division" if season.has_divisions else "First place"}
    # Where only winners qualify, or divisions earn nothing, one figure says it all.
    if not postseason or not (postseason.wild_cards or postseason.per_division > 1):
        return first
    return first | {"playoff_odds": "Playoffs"}


def get_odds_name(season: Season, column: str = "") -> str:
    """Return a name such as `playoff odds` for `column`, or the last of `get_odds_labels`."""
    labels = get_odds_labels(season)
    return _PRIZES[labels[column or list(labels)[-1]]][1]


def describe_batter_ages(history: History) -> str:
    return _BATTER_AGE_NOTES.get(history.batter_ages, "")


def list_notes(season: Season, history: History, scheduled: int | None, outlook: bool) -> list[str]:
    """Return the limitations of a forecast of `season`. Parameters are as in `ForecastRequest`."""
    notes = []
    if scheduled:
        cause, places = _SHORTENED_SEASONS[season.year]
        notes.append(
            f"{cause}. The outlook is for the full {scheduled} games."
            if outlook
            else f"{cause}. With that hindsight, the forecast covers only the games that were "
            f"played, not the {scheduled} scheduled. {places}".strip()
        )
    if ages := describe_batter_ages(history):
        notes.append(ages)
    if is_progress_unknown(season):
        notes.append(
            f"Totals do not say how many games of {season.year} are left, so there are no odds."
        )
    return notes


def list_request_notes(request: ForecastRequest) -> list[str]:
    return list_notes(request.season, request.history, request.scheduled_games, request.is_outlook)


def prefix_forecast_errors(request: ForecastRequest) -> AbstractContextManager[None]:
    return prefix_error(f"There is no forecast for {request.season.year}.")


def summarize_forecast(
    request: ForecastRequest, forecast: Forecast, show_ending: bool = True
) -> str:
    """Return the selected team's projection, with its real result if `show_ending`."""
    season, day = request.season, request.day
    team = forecast.get_team(request.team)
    past = request.is_past
    name = team["nickname"]
    have, are = ("had", "were") if past else ("have", "are")
    if request.former_name:
        name += f" (the {request.former_name})"
    with_article = formats.add_article(team["nickname"]) + name.removeprefix(team["nickname"])
    if season.finished and day:
        return (
            f"When the season ended on {formats.format_day(day)}, {day.year}, {with_article} had "
            f"{formats.format_count(team['wins'], 'win')}{_describe_odds(season, team, have, are)}."
        )
    wins = formats.format_count(team["projected_wins"], "win")
    if request.has_scenario:
        chances = _describe_odds(season, team, "would have", "would be")
        return f"{_ASSUMPTION_PREFIX}{with_article} would be headed for {wins}{chances}."
    if not season.teams["games"].any():
        opening = f"Going into {season.year}, {with_article}"
    elif past and day:
        opening = f"On {formats.format_day(day)}, {day.year}, {with_article}"
    else:
        opening = f"The {season.year} {name}"
    sentence = f"{opening} {are} headed for {wins}{_describe_odds(season, team, have, are)}."
    if not show_ending or "final_wins" not in team:
        return sentence
    result = (
        f"went {team['final_record']}" if team["final_scaled"] else f"won {team['final_wins']:.0f}"
    )
    return f"{sentence} They {result}."


def describe_win_range(request: ForecastRequest, forecast: Forecast) -> str:
    """Return the selected team's strength and 90% range of wins."""
    if is_progress_unknown(request.season):
        return "The data has no games to play, so these are the standings so far."
    if request.season.finished:
        return "No games were left to forecast, so these are the final standings."
    if request.season.has_pending_tiebreak:
        return "The schedule was over, but a tie had still to be played off."
    team = forecast.get_team(request.team)
    looked = get_tense(request, "look", "looked", "would look")
    span = f"{team['low']} to {team['high']}" if team["low"] < team["high"] else team["low"]
    if request.is_outlook:
        return f"Nine times in ten, that ends in {span} wins. {WINTER_NOTE}"
    return (
        f"They {looked} like a {formats.format_share(team['strength'])} team, with "
        f"{formats.format_count(team['games_left'], 'game')} left. Nine times in ten, that ends in "
        f"{span} wins."
    )


def describe_method(request: ForecastRequest, forecast: Forecast) -> str:
    """Return a description of the forecast's inputs and postseason rules."""
    season, projection = request.season, forecast.projection
    sources = []
    if season.teams["games"].any():
        counts = " and box-score counts" if projection.used_box_scores else ""
        sources.append(f"this season's scores{counts}")
    if request.history.years:
        sources.append(f"the totals of {formats.format_years(request.history.years)}")
    blind_spot = "" if request.is_outlook else ", and knows nothing of trades or injuries"
    basis = (
        "Strength is the winning percentage to expect against an average team. It comes from "
        f"{', and '.join(sources)}{blind_spot}."
        if sources
        else "With no games and no earlier seasons to go on, every team counts as average."
    )
    is_synthetic_schedule = season.games.empty and season.remaining["date"].isna().all()
    schedule = " on a balanced schedule" if is_synthetic_schedule else ""
    return (
        f"{basis} The games left are played {projection.simulations:,} times{schedule}. "
        f"{_describe_rules(season)}"
    ).strip()


def _describe_rules(season: Season) -> str:
    if len(season.teams) == 1:
        return "The data has no rivals to finish ahead of, so there are no odds."
    if not season.postseason:
        return f"The data names no playoff places. {describe_tiebreak_rule(season.postseason)}"
    postseason = season.postseason
    rounds = postseason.bracket.describe_rounds() if postseason.bracket else ""
    berths = postseason.describe_berths(season.has_divisions)
    return f"{berths} {describe_tiebreak_rule(postseason)} {rounds}"


def _describe_odds(season: Season, team: pd.Series, have: str, are: str) -> str:
    if not (labels := get_odds_labels(season)):
        return ""
    column = list(labels)[-1]
    prize, race = _PRIZES[labels[column]]
    if team[column] == 1:
        return f", and {have} clinched {prize}"
    if team[column] == 0:
        return f", and {are} out of the race for {prize}"
    return f", with {race} of {format_odds(team[column])}"


def summarize_outlook(request: ForecastRequest, changes: pd.DataFrame) -> str:
    """Return the largest fall and rise in `changes`, from `compute_win_changes`, or ""."""
    known, year = changes.dropna(subset="change"), request.season.year
    if len(known) < 2 or not known["change"].iloc[0] < 0 < known["change"].iloc[-1]:
        return ""
    fall, rise = known.iloc[0], known.iloc[-1]
    falling, rising = (formats.add_article(row["nickname"]) for row in (fall, rise))
    paced = f", against their {year - 1} pace" if fall["scaled"] or rise["scaled"] else ""
    return (
        f"Going into {year}, {falling} {'were' if request.is_past else 'are'} headed for "
        f"the biggest fall, of {formats.format_count(-fall['change'], 'win')}, and "
        f"{rising} for the biggest rise, of {rise['change']:.0f}{paced}."
    )


def describe_errors(errors: pd.DataFrame) -> str:
    """Compare the predictors at the second checkpoint: game 40 in the major leagues."""
    after = sorted(errors["after_game"].unique())[:2][-1]
    rows = errors[errors["after_game"] == after].set_index("model")
    rmse = rows["rmse"]
    return (
        f"After {formats.format_count(after, 'game')}, the forecast missed a team's pace from "
        f"there on by about {rmse['forecast']:.1f} wins per 162 games. Elo missed by "
        f"{rmse['elo']:.1f}, and Pythagenpat by {rmse['pythagenpat']:.1f} "
        f"({formats.format_count(rows['team_seasons']['forecast'], 'team-season')})."
    )


def describe_coverage(record: TrackRecord) -> str:
    forecasts = formats.format_count(record.coverage["team_seasons"].sum(), "forecast")
    return (
        f"In {formats.format_years(record.years)}, teams finished inside their 90% range "
        f"{record.overall_coverage:.0%} of the time, over {forecasts} made on the first of a month."
    )


def format_race_name(season: Season, race: Race) -> str:
    """Return a name such as `AL Central`, `AL wild card` or `First place`."""
    if race.is_wild_card:
        only_way_in = season.postseason and not season.postseason.per_division
        name = "playoff places" if only_way_in else f"{race.group} wild card".strip()
    elif get_second_half_start(season):
        name = f"{race.group}, second half"
    else:
        name = race.group or "first place"
    return name if race.group else name.capitalize()


def format_games(games: float) -> str:
    """Format `games` as `1 game`, `2½ games` or `half a game`."""
    whole, half = divmod(round(2 * abs(games)), 2)
    if not half:
        return formats.format_count(whole, "game")
    return f"{whole}½ games" if whole else "half a game"


def format_games_behind(games: float) -> str:
    """Format `games` as `2.5`, as `–` for zero, or as `+2` for a lead."""
    return f"{'+' * (games < 0)}{abs(games):g}" if games else "–"


def format_streak(streak: float) -> str:
    return f"{'W' if streak > 0 else 'L'}{abs(streak):.0f}"


def summarize_race(request: ForecastRequest, race: Race) -> str:
    """Return the standing of the two teams on either side of the race's cutoff."""
    season, day, past = request.season, request.day, request.is_past
    holder, chaser = race.table.iloc[race.berth_count - 1], race.chaser
    prize = _describe_berth(season, race)
    holder_name, chaser_name = (formats.add_article(row["nickname"]) for row in (holder, chaser))
    if not season.teams["games"].any():
        return (
            f"Going into {season.year}, {holder_name} and {chaser_name} "
            f"{'were' if past else 'are'} the closest rivals for {prize}."
        )
    past, gap = past or season.finished, chaser["games_behind"]
    if gap > 0:
        standing = f"{'led' if past else 'lead'} {chaser_name} by {format_games(gap)}"
    elif gap < 0:  # They have played fewer games.
        standing = f"{'led' if past else 'lead'} {chaser_name} on winning percentage"
    else:
        standing = f"{'were' if past else 'are'} level with {chaser_name}"
    when = f"{formats.format_day(day)}, {day.year}" if day else ""
    opening = formats.add_article(holder["nickname"], capitalize=True)
    if past and when:
        prefix = "When the season ended on" if season.finished else "On"
        opening = f"{prefix} {when}, {holder_name}"
    left = f", with {holder['games_left']} to play" if holder["games_left"] else ""
    return f"{opening} {standing} for {prize}{left}."


def describe_race_odds(selected_race: SelectedRace, race: Race) -> str:
    """Return the contenders' odds, after the reason for the race if it is the default."""
    request, teams = selected_race.request, race.table
    year = request.season.year
    reason = (
        f"The {year} season is over, so this is its best race: the one with the closest finish. "
    )
    if request.season.finished:
        winners = teams.loc[teams[race.odds_column] == 1, "team"]
        names = [format_team(request.season, team, row == 0) for row, team in enumerate(winners)]
        prize = "reached the playoffs" if race.is_wild_card else "finished first"
        return f"{formats.format_list(names)} {prize}." if names else ""
    teams = teams[teams["team"].isin(selected_race.contenders)]
    odds = [
        f"{name} {format_odds(value)}"
        for name, value in zip(teams["nickname"], teams[race.odds_column], strict=True)
    ]
    label = "Playoff odds" if race.is_wild_card else "Odds of first place"
    if request.has_scenario:
        label = _ASSUMPTION_PREFIX + label.lower()
    return f"{reason * selected_race.is_default_view}{label}: {', '.join(odds)}."


def describe_race_ending(season: Season, race: Race) -> str:
    """Return a sentence that names `race.winners`, or "" if there are none yet."""
    if not race.winners:
        return ""
    names = formats.format_list([format_team(season, team) for team in race.winners])
    if not race.is_wild_card:
        return f"In the end, {names} finished first."
    if season.postseason and not season.postseason.per_division:
        return f"In the end, {names} reached the playoffs."
    return f"In the end, {names} took the wild card{'s' * (len(race.winners) > 1)}."


def describe_tiebreakers(season: Season, pairs: pd.DataFrame) -> list[str]:
    """Return a sentence per holder in `pairs`, from `compute_tiebreakers`, most held first."""
    sentences, holders = [], pairs[pairs["holds"]]
    for team in holders["team"].value_counts().index:
        held = holders[holders["team"] == team]
        over = [
            f"{format_team(season, pair['opponent'])} "
            f"({formats.format_record(pair['wins'], pair['losses'])}"
            f"{'' if pair['settled'] else ' so far'})"
            for pair in held.to_dict("records")
        ]
        verb = "held" if season.date_range or season.finished else "hold"
        holder = format_team(season, team, capitalize=True)
        sentences.append(f"{holder} {verb} the tiebreaker over {formats.format_list(over)}.")
    return sentences


def format_team(season: Season, team: str, capitalize: bool = False) -> str:
    """Return a name such as `the Mets` for the code `team`."""
    return formats.add_article(get_nickname(season, team), capitalize)


def get_nickname(season: Season, team: str) -> str:
    return _map_nicknames(season).get(team, team or "others")


@cached
def _map_nicknames(season: Season) -> dict[Any, str]:
    return season.teams["nickname"].to_dict()


def _describe_berth(season: Season, race: Race) -> str:
    if not race.is_wild_card:
        half = " in the second half" if get_second_half_start(season) else ""
        return (f"first place in the {race.group}" if race.group else "first place") + half
    only_way_in = season.postseason and not season.postseason.per_division
    place = "playoff place" if only_way_in else f"{race.group} wild card".strip()
    return f"the last {place}" if race.berth_count > 1 else f"the {place}"


def format_short_day(day: datetime.date) -> str:
    return f"{day:%b} {day.day}"


def format_percentage_points(change: float) -> str:
    """Format a change in a probability as signed percentage points."""
    return formats.format_signed(100 * change)


def get_tense(request: ForecastRequest, present: str, past: str, conditional: str) -> str:
    """Return the form of a verb that suits `request`."""
    if request.has_scenario:
        return conditional
    return past if request.is_past else present


def describe_projected_gap(request: ForecastRequest, pair: pd.DataFrame) -> str:
    """Compare the projected wins of the first row of `pair` with those of the second, if any."""
    wins, names = pair["projected_wins"].round().tolist(), pair["nickname"].tolist()
    verb = f"{get_tense(request, 'are', 'were', 'would be')} headed for"
    verb = "had" if request.season.finished else verb
    opening = formats.add_article(names[0], capitalize=True)
    opening += f" {verb} {formats.format_count(wins[0], 'win')}"
    if len(pair) == 1:
        return opening
    gap = wins[0] - wins[1]
    size = f"{abs(gap):.0f} {'more' if gap > 0 else 'fewer'} than" if gap else "level with"
    return f"{opening}, {size} {formats.add_article(names[1])}"


def describe_wins_chart(request: ForecastRequest, teams: pd.DataFrame, race_name: str) -> str:
    """Return the subtitle of the chart of projected wins for `teams`."""
    if request.season.finished:
        return f"Final {request.season.year} wins{f', {race_name}' * bool(race_name)}."
    scope = f"Projected {request.season.year} wins{f', {race_name}' * bool(race_name)}."
    subtitle = f"{scope} Nine times in ten, a team finishes inside its bar."
    if "final_wins" not in teams:
        return subtitle
    if teams["final_scaled"].any():
        return f"{subtitle} The cross is its real pace over the same number of games."
    return f"{subtitle} The cross is where it did finish."


def describe_largest_move(daily: pd.DataFrame, column: str) -> str:
    """Name the largest gap in `daily` between a team's odds in `column` and its latest odds."""
    latest = daily.groupby("team")[column].transform("last")
    rows = daily.assign(latest=latest, gap=(daily[column] - latest).abs())
    row = rows.nlargest(1, "gap", keep="last").iloc[0]
    odds = row["latest"]
    name = formats.add_article(row["nickname"], capitalize=True)
    if format_odds(row[column]) == format_odds(odds):
        return f"{name} stood at {format_odds(odds)}"
    return (
        f"{name} {'rose' if odds > row[column] else 'fell'} from {format_odds(row[column])} on "
        f"{formats.format_day(row['date'])} to {format_odds(odds)}"
    )


def describe_projection_move(daily: pd.DataFrame) -> str:
    """Compare the first and last projected wins in `daily`, which has one team's rows."""
    first, last = daily["projected_wins"].round().iloc[[0, -1]]
    opening = f"The projection for {formats.add_article(daily['nickname'].iloc[0])}"
    if first == last:
        return f"{opening} stood at {formats.format_count(last, 'win')}, where it began"
    verb = "rose" if last > first else "fell"
    return f"{opening} {verb} from {formats.format_count(first, 'win')} to {last:.0f}"


def describe_playoff_calibration(bands: pd.DataFrame) -> str:
    """Describe the band of `compute_calibration` with the largest miss."""
    band = bands.iloc[int((bands["odds"] - bands["qualified"]).abs().argmax())]
    return (
        f"In the widest miss, teams given {band['odds']:.0%} made the playoffs "
        f"{band['qualified']:.0%} of the time"
    )


def describe_game_calibration(bands: pd.DataFrame) -> str:
    """Describe the highest band of `compute_game_calibration`."""
    band = bands.iloc[-1]
    return (
        f"The biggest home favorites were given {band['win_chance']:.0%}, and won {band['won']:.0%}"
    )
