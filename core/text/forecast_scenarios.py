"""Sentences about what-ifs: assumed games, added runs, series, and the itemized outlook."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.forecast.adjustments import estimate_added_wins
from xwins.core.analysis.forecast.assumptions import Assumption
from xwins.core.analysis.forecast.request import ForecastRequest
from xwins.core.season import Season
from xwins.core.selection.forecast import SelectedRace
from xwins.core.text.forecast import (
    format_odds,
    format_short_day,
    format_team,
    get_nickname,
    get_odds_labels,
    get_odds_name,
    get_tense,
)

type Row = Mapping[Any, Any]

_MIN_LISTED_CHANGE = 0.005
_MAX_LISTED_CHANGES = 4
_NOTHING_LEFT = {"game": "So nothing is assumed here", "change": "So no team is changed here"}
SERIES_NOTE = (
    "The odds after a rare result are good to a few points. They also count that winning hints at "
    "a better team. An assumed result does not, so a tap tends to move the odds a little less."
)


def describe_scenario(request: ForecastRequest) -> str:
    """Return a question such as `What if the Mets win on September 24?`, or "" for no scenario."""
    season = request.season
    clauses = [
        f"{format_team(season, each.team)} {'add' if each.runs > 0 else 'lose'} "
        f"{formats.format_count(abs(each.runs), 'run')}{' a season' * (not request.is_outlook)} "
        f"({_describe_wins(request, each.team, each.runs)})"
        for each in request.adjusted
    ]
    by_team = sorted(request.assumed, key=lambda assumption: assumption.team)
    clauses += [
        f"{format_team(season, team)} win on {formats.format_list(list(map(_format_game, games)))}"
        for team, games in itertools.groupby(by_team, lambda assumption: assumption.team)
    ]
    return f"What if {'; '.join(clauses)}?" if clauses else ""


def _format_game(assumption: Assumption) -> str:
    number = f" (game {assumption.game_of_day})" if assumption.game_of_day else ""
    return formats.format_day(assumption.date) + number


def _describe_wins(request: ForecastRequest, team: str, runs: int) -> str:
    wins = abs(estimate_added_wins(request.season, request.history, team, runs))
    return f"about {wins:.1f} wins{' from here' * (not request.is_outlook)}"


def describe_odds_changes(selected: SelectedRace) -> str:
    """Return the largest changes from the baseline odds, such as `Mets 71.0% → 98.2%`."""
    season = selected.request.season
    if not (labels := get_odds_labels(season)):
        return ""
    column, label = list(labels.items())[-1]
    before, after = selected.baseline.map_column(column), selected.forecast.map_column(column)
    moves = {team: abs(after[team] - before[team]) for team in before}
    phrases = [
        f"{get_nickname(season, team)} {format_odds(before[team])} → {format_odds(after[team])}"
        for team in sorted(moves, key=moves.__getitem__, reverse=True)[:_MAX_LISTED_CHANGES]
        if moves[team] >= _MIN_LISTED_CHANGE
    ]
    return f"{label}: {', '.join(phrases)}." if phrases else "No team's odds move by half a point."


def describe_invalid_entries(errors: list[str], noun: str, has_valid: bool) -> str:
    """Return a notice for the `errors` of one parameter, whose entries are each a `noun`."""
    if not errors:
        return ""
    others = formats.format_count(len(errors) - 1, f"other {noun}")
    more = f" {others} cannot be used either." if len(errors) > 1 else ""
    return f"{errors[0]}{more} {'The rest still hold' if has_valid else _NOTHING_LEFT[noun]}."


def format_rounded_odds(odds: float) -> str:
    """Format `odds` from few simulations as `34%`. Only exact 0 and 1 read as such."""
    return format_odds(odds) if odds in (0, 1) else formats.format_odds(odds)


def format_opponent(season: Season, game: Row) -> str:
    """Return `at Mets` or `v. Mets`, for a row with `home` and `opponent`."""
    return f"{'v.' if game['home'] else 'at'} {get_nickname(season, game['opponent'])}"


def format_matchup(season: Season, game: Row) -> str:
    """Return `Mets at Braves`, for a row with `team`, `home` and `opponent`."""
    team, opponent = (get_nickname(season, game[side]) for side in ("team", "opponent"))
    return f"{opponent} at {team}" if game["home"] else f"{team} at {opponent}"


def format_series_dates(series: Row) -> str:
    """Return `Sep 13`, `Sep 14–16` or `Aug 31–Sep 2`."""
    start, end = series["start_date"], series["end_date"]
    if start == end:
        return format_short_day(start)
    last_day = end.day if start.month == end.month else format_short_day(end)
    return f"{format_short_day(start)}–{last_day}"


def format_series_result(season: Season, outcome: Row) -> str:
    """Return `Mets sweep`, `Mets win 2–1` or `Split 2–2`, for a row of `Stakes.series`."""
    wins, losses = outcome["series_wins"], outcome["games"] - outcome["series_wins"]
    if wins == losses:
        return f"Split {formats.format_record(wins, losses)}"
    winner = get_nickname(season, outcome["team" if wins > losses else "opponent"])
    if outcome["games"] == 1:
        return f"{winner} win"
    record = formats.format_record(max(wins, losses), min(wins, losses))
    return f"{winner} {'win' if wins and losses else 'sweep'} {record}"


def describe_series_stakes(season: Season, outcomes: Sequence[Row]) -> str:
    """Describe the range of odds over `outcomes`, one team's rows of its biggest series."""
    series, odds = outcomes[0], [outcome["playoff_odds"] for outcome in outcomes]
    team, opponent = (format_team(season, series[side]) for side in ("team", "opponent"))
    low, high = format_rounded_odds(min(odds)), format_rounded_odds(max(odds))
    if low == high:
        return f"No result here moves {team} from {low}"
    kind = "game" if series["games"] == 1 else "series"
    subject = f"The {format_series_dates(series)} {kind} against {opponent}"
    if series["games"] == 1:
        return f"{subject} would leave {team} at {high} with a win, or {low} with a loss"
    return f"{subject} could leave {team} anywhere from {low} to {high}"


def format_slider_label(request: ForecastRequest, runs: int) -> str:
    team = format_team(request.season, request.team)
    label = f"Runs added to {team}{', per 162 games' * (not request.is_outlook)}"
    if not runs:
        return label
    wins = _describe_wins(request, request.team, runs)
    return f"{label}: {formats.format_signed(runs, 0)}, or {wins}"


def describe_runs_needed(request: ForecastRequest, needed: Mapping[float, int | None]) -> str:
    """Name the first odds in `needed`, which maps odds to runs, that the team has not reached."""
    team = format_team(request.season, request.team, capitalize=True)
    name = get_odds_name(request.season)
    for odds, runs in needed.items():
        goal = f"even {name}" if odds == 0.5 else f"{name} of {odds:.0%}"
        if runs is None:
            return f"No likely addition gives {format_team(request.season, request.team)} {goal}"
        if runs > 0:
            size = f"{runs} more runs{' a season' * (not request.is_outlook)}"
            verb = "needed" if request.is_past else "need"
            wins = _describe_wins(request, request.team, runs)
            return f"{team} {verb} {size}, {wins}, for {goal}"
    return f"{team} {'had' if request.is_past else 'have'} {goal} or better with no additions"


def describe_best_win(best: Row) -> str:
    """Describe the result of `find_best_win`, or return "" if no win buys a point."""
    if not round(100 * best["gain_per_win"]):
        return ""
    return (
        f"A win is worth most around {best['projected_wins']:.0f} wins, where it buys "
        f"{formats.format_count(100 * best['gain_per_win'], 'point')}."
    )


def describe_largest_gain(request: ForecastRequest, gain: Row) -> str:
    """Describe the first row of the gains table."""
    wins = gain["added_wins"]
    size = "Four more wins" if round(wins) == 4 else f"An extra {wins:.1f} wins"
    return (
        f"{size} would do most for {format_team(request.season, gain['team'])}: from "
        f"{format_odds(gain['playoff_odds'])} to {format_odds(gain['odds_after'])}"
    )


def describe_wins_needed(
    request: ForecastRequest, team: pd.Series, even_wins: int | None, safe_wins: int | None
) -> str:
    """Name the totals that give `team`, a row of `Forecast.table`, odds of 50% and of 90%."""
    name, odds_name = team["nickname"], get_odds_name(request.season)
    if even_wins is None:
        return f"No likely finish gives {formats.add_article(name)} even {odds_name}"
    subject = formats.add_article(name, capitalize=True)
    goal = f"{'get in' if odds_name == 'playoff odds' else 'finish first'} nine times in ten"
    if safe_wins == even_wins <= team["low"]:
        return f"{subject} would {goal}, or more, with any likely finish"
    size = formats.format_count(even_wins, "win")
    if team["wins"] + team["losses"]:
        size += f", or {format_remaining_record(team, even_wins)} from here,"
    opening = f"{subject} {get_tense(request, 'need', 'needed', 'would need')} {size}"
    if safe_wins == even_wins:
        return f"{opening} to {goal}"
    return f"{opening} for even odds" + (f", and {safe_wins} to {goal}" if safe_wins else "")


def format_remaining_record(team: pd.Series, final_wins: int) -> str:
    wins = final_wins - team["wins"]
    return formats.format_record(wins, team["games_left"] - wins)


def describe_change_item(column: str, wins: float, year: int) -> tuple[str, str]:
    """Return the name and explanation of one of `CHANGE_COLUMNS` in the outlook for `year`."""

    def choose_word(if_gain: str, if_loss: str) -> str:
        return if_gain if wins > 0 else if_loss

    return {
        "change_from_luck": (
            f"{choose_word('Bad', 'Good')} luck wearing off",
            f"They won {choose_word('fewer', 'more')} games than their runs earned.",
        ),
        "change_from_regression": (
            "The pull toward .500",
            choose_word("Clubs that get outscored", "Clubs that outscore their opponents")
            + f" tend to {choose_word('improve', 'slip')}.",
        ),
        "change_from_box_scores": (
            "What box scores show",
            f"Their hits, walks and homers, for and against, were {choose_word('better', 'worse')} "
            "than their runs.",
        ),
        "change_from_earlier_season": (
            f"The {year - 2} season",
            f"They were {choose_word('above', 'below')} average then, and that still counts.",
        ),
        "change_from_age": (
            choose_word("A young lineup", "An old lineup"),
            choose_word("Young hitters tend to improve.", "Older hitters tend to decline."),
        ),
        "change_from_adjustment": (
            "Your change",
            f"The runs that you {choose_word('added', 'took away')}.",
        ),
        "change_from_schedule": ("The schedule", "Their opponents, and whatever is left over."),
    }[column]


def describe_largest_items(items: pd.DataFrame, nickname: str) -> str:
    """Name the largest gain and loss among `items`, which has `item` and `wins`."""
    team, ranked = formats.add_article(nickname), items.sort_values("wins").to_dict("records")
    clauses = [
        f"{item['item'][0].lower()}{item['item'][1:]} {verb} "
        f"{formats.format_count(abs(item['wins']), 'win')}"
        for rows, verb, sign in ((ranked[-1:], "adds", 1), (ranked[:1], "costs", -1))
        for item in rows
        if round(sign * item["wins"]) > 0
    ]
    return f"For {team}, {', and '.join(clauses) or 'nothing changes by a whole win'}"
