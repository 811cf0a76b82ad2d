"""Forecasts of past seasons beside their outcomes, for the forecast and its baselines."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from xwins.core.analysis.forecast.games import (
    GameResults,
    build_remaining_schedule,
    build_results,
)
from xwins.core.analysis.forecast.history import REGRESSION_GAMES, History
from xwins.core.analysis.forecast.limits import check_cost
from xwins.core.analysis.forecast.projection import project_final_standings
from xwins.core.analysis.forecast.strength import (
    Strengths,
    estimate_fit_cost,
    iter_strengths,
    load_constants,
    predict_games_by_step,
)
from xwins.core.analysis.forecast.timeline import Timeline
from xwins.core.arrays import Floats, Ints, compute_cumcount
from xwins.core.cache import cached, cached_on_disk
from xwins.core.errors import Unavailable
from xwins.core.models.pythagorean import compute_pythagenpat_share
from xwins.core.season import Has, Season

PREDICTORS = {
    "forecast": "xwins forecast",
    "forecast-scores-only": "xwins forecast, from scores only",
    "elo": "Elo",
    "pythagenpat-regressed": "Regressed Pythagenpat",
    "pythagenpat": "Pythagenpat as it stands",
}
GAME_PREDICTORS = {"forecast": "xwins forecast", "elo": "Elo", "home": "Home advantage alone"}
REQUIRED_FEATURES = (Has.SCORES, Has.DATES)
ELO_WARM_UP_SEASONS = 3  # After this many, the initial rating is negligible.

_LOG_ODDS_PER_POINT = math.log(10) / 400
_ELO_K = 4 * _LOG_ODDS_PER_POINT
_ELO_HOME_EDGE = 24 * _LOG_ODDS_PER_POINT
_ELO_CARRYOVER = 2 / 3
_MIN_SEASON_FRACTION = 0.975  # Of the median game count: 158 of 162.
MAX_BACKTEST_TEAMS = 200  # Strengths are refitted per team, so the cost is quartic.
_ODDS_SIMULATIONS = 2000
_FITS_PER_TEAM = 8


def compute_regressed_pythagenpat(
    runs_scored: Floats, runs_allowed: Floats, games: Floats
) -> Floats:
    """Pythagenpat with 69 games of .500 added."""
    share = compute_pythagenpat_share(runs_scored, runs_allowed, games)
    return (share * games + REGRESSION_GAMES / 2) / (games + REGRESSION_GAMES)


@cached
def compute_opening_elo(season: Season, warm_up_seasons: tuple[Season, ...]) -> Floats:
    """Return Elo ratings in log-odds before the first game. `warm_up_seasons` are oldest first."""
    carried: dict[str, float] = {}
    for past in warm_up_seasons:
        franchises = past.teams["franchise"].tolist()
        ratings = np.array([carried.get(franchise, 0.0) for franchise in franchises])
        games = build_results(past)
        (final,) = iter_elo(ratings, games, np.zeros(len(games.result), np.intp), 1)
        carried = dict(zip(franchises, (final.mean * _ELO_CARRYOVER).tolist(), strict=True))
    return np.array([carried.get(franchise, 0.0) for franchise in season.teams["franchise"]])


def iter_elo(
    ratings: Floats, games: GameResults, steps: Ints, step_count: int
) -> Iterator[Strengths]:
    """Yield `ratings` after each step's `games`, each weighted by ln(1 + margin).

    `steps` has each row's step, as in `iter_strengths`.
    """
    schedule = games.schedule
    rows = np.flatnonzero(schedule.team < schedule.opponent)  # One per game, unknown teams too.
    rows = rows[np.argsort(steps[rows], kind="stable")]
    weights = _ELO_K * np.log1p(np.abs(games.margin))
    edges, scores = _ELO_HOME_EDGE * schedule.side, (games.result + 1) / 2
    columns = (schedule.team, schedule.opponent, edges, scores, weights)
    updates = zip(*(column[rows].tolist() for column in columns), strict=True)
    rating, no_covariance = [*ratings.tolist(), 0.0], np.zeros((len(ratings), len(ratings)))
    for count in np.bincount(steps[rows], minlength=step_count)[:step_count].tolist():
        for team, opponent, edge, score, weight in itertools.islice(updates, count):
            change = weight * (score - 1 / (1 + math.exp(rating[opponent] - rating[team] - edge)))
            rating[team] += change
            rating[opponent] -= change
            rating[-1] = 0.0
        yield Strengths(np.array(rating[:-1]), no_covariance, _ELO_HOME_EDGE)


def predict_win_percentages(
    season: Season, history: History, warm_up_seasons: Sequence[Season]
) -> pd.DataFrame:
    """Return each team's (index) remaining winning percentage by each predictor (column).

    `warm_up_seasons` initialize Elo, oldest first.
    """
    remaining = build_remaining_schedule(season).to_team_games()
    steps = np.zeros(len(season.games), np.intp)
    predictors = _list_predictors(season, history, tuple(warm_up_seasons), steps, 1)
    shares = [next(each).predict_win_percentages(remaining) for each in predictors]
    runs = season.teams[["runs_scored", "runs_allowed", "games"]].to_numpy(float).T
    shares += [compute_regressed_pythagenpat(*runs), compute_pythagenpat_share(*runs)]
    return pd.DataFrame(dict(zip(PREDICTORS, shares, strict=True)), index=season.teams.index)


@cached_on_disk
def backtest_win_percentages(
    season: Season,
    history: History,
    warm_up_seasons: tuple[Season, ...],
    after_games: tuple[int, ...],
) -> pd.DataFrame:
    """Return one row per full-season team and game number in `after_games`.

    Columns: season, team, after_game, games_left, actual (the winning percentage in those games)
    and each of `PREDICTORS`. A season shorter than `max(after_games)` has no rows.
    """
    check_scorable(season)
    check_cost("Scoring so many checkpoints", 0, 50 * len(after_games) * len(season.games))
    games, order = build_results(season), _rank_games_chronologically(season)
    schedule, played = games.schedule, games.schedule.sum_by_team().astype(int)
    is_full = (played >= _MIN_SEASON_FRACTION * np.median(played)) & (played > max(after_games))
    # A checkpoint is an index into `by_team`, which lists each team's rows in chronological order.
    by_team = np.lexsort([order, schedule.team])
    team = schedule.team[by_team]
    number = compute_cumcount(team) + 1
    checkpoints = np.flatnonzero(np.isin(number, after_games) & is_full[team])
    checkpoint_rows = by_team[checkpoints]
    checkpoint_order = order[checkpoint_rows]
    chronological = np.lexsort([checkpoint_rows, checkpoint_order])
    checkpoints, checkpoint_order = checkpoints[chronological], checkpoint_order[chronological]
    moments, step = np.unique_inverse(checkpoint_order)
    team, number = team[checkpoints], number[checkpoints]

    # These have an entry per checkpoint and later game of its team.
    entry = np.repeat(np.arange(len(checkpoints)), played[team] - number)
    later = by_team[checkpoints[entry] + 1 + compute_cumcount(entry)]
    is_scorable = (~season.tiebreaks & (games.result != 0))[later]
    entry, later = entry[is_scorable], later[is_scorable]
    predictors = _list_predictors(
        season, history, warm_up_seasons, np.searchsorted(moments, order), max(len(moments), 1)
    )
    chances = [
        predict_games_by_step(each, schedule.take(later), step[entry]) for each in predictors
    ]
    games_left = np.bincount(entry, minlength=len(checkpoints))
    actual, *shares = (
        np.bincount(entry, values, len(checkpoints)) / np.maximum(games_left, 1)
        for values in (games.result[later] > 0, *chances)
    )

    runs = season.games[["runs_scored", "runs_allowed"]].to_numpy(float)[by_team]
    totals = np.vstack([[0, 0], runs.cumsum(axis=0)])
    scored, allowed = (totals[checkpoints + 1] - totals[checkpoints + 1 - number]).T
    so_far = scored, allowed, number.astype(float)
    shares += [compute_regressed_pythagenpat(*so_far), compute_pythagenpat_share(*so_far)]
    columns = {
        "season": season.year,
        "team": season.teams.index.take(team),
        "after_game": number,
        "games_left": games_left,
        "actual": actual,
    }
    table = pd.DataFrame(columns | dict(zip(PREDICTORS, shares, strict=True)))
    return table[games_left > 0]


@cached_on_disk
def backtest_monthly_odds(season: Season, history: History) -> pd.DataFrame:
    """Return the forecast on the first of each month, in the middle 80% of the season.

    Columns: season, team, month, low, high, playoff_odds, final_wins and made_playoffs.
    """
    check_scorable(season)
    first, last = season.games["date"].quantile([0.1, 0.9], interpolation="nearest")
    if not (days := pd.date_range(first, last, freq="MS", normalize=True).date.tolist()):
        raise Unavailable(f"The {season.year} season is too short to forecast month by month.")
    final = project_final_standings(season)
    table = Timeline(season, history).project_days(days, _ODDS_SIMULATIONS)
    return table[["season", "team", "low", "high", "playoff_odds"]].assign(
        month=[day.month for day in table["date"]],
        final_wins=np.tile(final["wins"], len(days)),
        made_playoffs=np.tile(final["playoff_odds"], len(days)),
    )


def check_scorable(season: Season) -> None:
    if not season.finished:
        raise Unavailable("Forecasts can be scored only on a season that is over.")
    if len(season.teams) > MAX_BACKTEST_TEAMS:
        raise Unavailable(
            f"Scoring past forecasts is too slow for more than {MAX_BACKTEST_TEAMS} teams."
        )
    season.require(*REQUIRED_FEATURES)
    # Strengths are refitted once a day for single games, and twice per team and checkpoint.
    fit_count = max(season.games["date"].nunique(), _FITS_PER_TEAM * len(season.teams))
    seconds, memory_bytes = estimate_fit_cost(len(season.teams), len(season.games))
    check_cost("Scoring past forecasts", fit_count * seconds, memory_bytes)


def _rank_games_chronologically(season: Season) -> Ints:
    """Return a rank per row of `season.games`, equal for both sides of a game."""
    games = season.games
    within_day = games["game"] if "game" in games else games["number"]
    return games.groupby([season.result_dates, within_day]).ngroup().to_numpy().astype(np.int64)


def _list_predictors(
    season: Season,
    history: History,
    warm_up_seasons: tuple[Season, ...],
    steps: Ints,
    step_count: int,
) -> list[Iterator[Strengths]]:
    """Return the first three `PREDICTORS`' strengths at each step, as in `iter_strengths`."""
    games = build_results(season)
    return [
        iter_strengths(games, history, steps, step_count),
        iter_strengths(games.drop_box_scores(), history.drop_box_scores(), steps, step_count),
        iter_elo(compute_opening_elo(season, warm_up_seasons), games, steps, step_count),
    ]


@cached_on_disk
def backtest_games(
    season: Season, history: History, warm_up_seasons: tuple[Season, ...]
) -> pd.DataFrame:
    """Return one row per decided game, from the home side if that is known.

    Columns: season, team, opponent, won, and each of `GAME_PREDICTORS`' win probability from the
    games of earlier days. `warm_up_seasons` initialize Elo.
    """
    check_scorable(season)
    games, count = build_results(season), len(season.teams)
    schedule = games.schedule
    first_side = np.where(schedule.side, schedule.side > 0, schedule.team < schedule.opponent)
    scored = (first_side | (schedule.opponent == count)) & (games.result != 0)
    began, ended = (
        days.to_numpy("datetime64[D]") for days in (season.games["date"], season.result_dates)
    )
    days, day = np.unique_inverse(began)
    steps = np.searchsorted(days, ended, side="right")  # A result counts from the next day.
    forecast, _, elo = _list_predictors(season, history, warm_up_seasons, steps, len(days))
    home_only = Strengths(np.zeros(count), np.zeros((count, count)), load_constants().home_edge)
    table = season.games.reindex(columns=["team", "opponent"]).assign(
        won=games.result > 0,
        forecast=predict_games_by_step(forecast, schedule, day),
        elo=predict_games_by_step(elo, schedule, day),
        home=home_only.predict_games(schedule),
    )
    table.insert(0, "season", season.year)
    return table[scored].reset_index(drop=True)
