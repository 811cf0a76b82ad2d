"""Teams that missed the playoffs from the best odds, and those that made them from the worst.

A full forecast of every day would be slow. A normal approximation screens the days in rounds of
increasing precision, and only those that may be a team's peak get the full forecast.
"""

import datetime
import itertools
import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core import formats
from xwins.core.analysis.forecast.history import History, build_history
from xwins.core.analysis.forecast.limits import check_cost
from xwins.core.analysis.forecast.outlook import get_scheduled_games
from xwins.core.analysis.forecast.projection import project_final_standings
from xwins.core.analysis.forecast.strength import (
    estimate_fit_cost,
    integrate_logistic,
    stack_strengths,
)
from xwins.core.analysis.forecast.timeline import Timeline
from xwins.core.arrays import Floats, Ints
from xwins.core.cache import cached, cached_on_disk
from xwins.core.errors import Unavailable
from xwins.core.season import Has, Season
from xwins.core.season.dataset import Dataset
from xwins.core.season.postseason import Postseason, TiebreakRule, select_qualifiers

_COLUMN_TYPES = {
    "date": "object", "season": "int64", "team": "str", "nickname": "str", "odds": "float64",
    "record": "str", "qualified": "bool", "final_record": "str",
}  # fmt: skip
_TEAMS_PER_OUTCOME = 2
_DRAWS_BY_ROUND = (150, 1200, 8000)
_STANDARD_ERRORS = 2  # The days share their draws, so their differences are far less noisy.
_MAX_DAYS_PER_TEAM = 2
_CHUNK_CELLS = 350_000  # Teams times draws times days.
_SCREENING_SECONDS_PER_TEAM = 5e-5  # Per day.
_TIEBREAK_VARIANCE = 0.01  # In wins squared: splits exact ties evenly.
_MIN_PEAK_ODDS = 0.47  # An approximate peak below this cannot reach the even odds of a listing.


@cached
def load_turnarounds(dataset: Dataset, year: int) -> pd.DataFrame:
    """Return `find_turnarounds` for `year`, which must be dated and played to its end."""
    season = dataset.load_season(year)
    season.require(Has.DATES)
    if not season.finished:
        raise Unavailable(f"The {year} season is not over.")
    if get_scheduled_games(dataset, season):
        raise Unavailable(f"The {year} season was cut short.")
    return find_turnarounds(season, build_history(dataset, season))


@cached_on_disk
def find_turnarounds(season: Season, history: History) -> pd.DataFrame:
    """Return the peak odds of the teams that missed, and the lowest of those that qualified.

    There are up to `_TEAMS_PER_OUTCOME` rows of each kind, without teams whose odds clearly never
    favored the other outcome. Columns: date, season, team, nickname, odds, record (on that date),
    qualified and final_record. Without playoffs, odds are of first place.
    """
    timeline, teams = Timeline(season, history), season.teams
    days = np.unique(timeline.result_dates).tolist()
    seconds, memory_bytes = estimate_fit_cost(len(teams), len(season.games))
    seconds += _SCREENING_SECONDS_PER_TEAM * len(teams)
    memory_bytes += 80 * len(days) * len(teams) ** 2
    check_cost("Finding this season's collapses", seconds * len(days), memory_bytes)
    outcome = _get_odds(project_final_standings(season))
    if np.isnan(outcome).any():
        raise Unavailable("The data has no rivals to finish ahead of.")
    if not np.isin(outcome, [0, 1]).any():
        raise Unavailable(f"The {season.year} season ended in a tie.")
    is_candidate = _screen_days(_NormalWins.from_timeline(timeline, days), outcome)
    days, rows = [days[index] for index in np.flatnonzero(is_candidate.any(axis=1))], []
    odds = (
        _get_odds(timeline.project_days(days)).reshape(len(days), -1) if days else np.zeros((0, 0))
    )
    for team in np.flatnonzero(is_candidate.any(axis=0)).tolist():
        peak, final = np.abs(odds[:, team] - outcome[team]).argmax(), teams.iloc[team]
        rows.append(
            (
                days[peak],
                season.year,
                final.name,
                final["nickname"],
                odds[peak, team],
                formats.format_record(*timeline.count_record(team, days[peak])),
                outcome[team] == 1,
                formats.format_record(final["wins"], final["losses"], final["ties"]),
            )
        )
    return pd.DataFrame(rows, columns=list(_COLUMN_TYPES)).astype(_COLUMN_TYPES)


def rank_turnarounds(rows: pd.DataFrame, comebacks: bool) -> pd.DataFrame:
    """Return collapses from odds of 50% or more, or `comebacks` from less, largest first."""
    chosen = rows[(rows["qualified"] == comebacks) & ((rows["odds"] < 0.5) == comebacks)]
    return chosen.sort_values("odds", ascending=comebacks, kind="stable", ignore_index=True)


def _get_odds(table: pd.DataFrame) -> Floats:
    return table["playoff_odds"].fillna(table["division_odds"]).to_numpy(float)


def _screen_days(wins: _NormalWins, outcome: Floats) -> NDArray[np.bool_]:
    """Return a mask with shape (days, teams) of where the odds may be furthest from `outcome`."""
    is_candidate = np.tile(np.isin(outcome, [0, 1]), (len(wins.means), 1))
    for draw_count in _DRAWS_BY_ROUND:
        days, distance = np.flatnonzero(is_candidate.any(axis=1)), np.zeros(is_candidate.shape)
        distance[days] = np.abs(wins.approximate_odds(days, draw_count) - outcome)
        distance *= is_candidate
        peak: Floats = np.max(distance, axis=0)
        is_last_round = draw_count == _DRAWS_BY_ROUND[-1]
        margin = _STANDARD_ERRORS * np.sqrt((peak * (1 - peak) + 1 / draw_count) / draw_count)
        is_candidate &= (distance >= peak - margin) & (peak + margin >= _MIN_PEAK_ODDS)
        for teams in (np.flatnonzero(outcome == 0), np.flatnonzero(outcome == 1)):
            ranked = teams[np.argsort(-peak[teams], kind="stable")]
            leaders, others = ranked[:_TEAMS_PER_OUTCOME], ranked[_TEAMS_PER_OUTCOME:]
            cutoff = np.inf if is_last_round else (peak - margin)[leaders].min(initial=1)
            is_candidate[:, others] &= peak[others] >= cutoff
    rank = np.argsort(np.argsort(-distance, axis=0, kind="stable"), axis=0)
    return is_candidate & (rank < _MAX_DAYS_PER_TEAM)


@dataclass(frozen=True)
class _NormalWins:
    """Per day, a multivariate normal approximation to the teams' final winning percentages."""

    season: Season
    means: Floats  # Shape (days, teams).
    factors: Floats  # Cholesky factors of the covariances, with shape (days, teams, teams).

    @classmethod
    def from_timeline(cls, timeline: Timeline, days: list[datetime.date]) -> _NormalWins:
        season, team_count = timeline.season, len(timeline.season.teams)
        games = timeline.results.take(~season.tiebreaks)
        schedule, steps = games.schedule, timeline.find_steps(days)[~season.tiebreaks]

        def sum_cumulatively(values: Floats | NDArray[np.bool_]) -> Floats:
            sums = np.bincount(steps * team_count + schedule.team, values, len(days) * team_count)
            return sums.reshape(len(days), -1).cumsum(axis=0)

        wins, ties = sum_cumulatively(games.result > 0), sum_cumulatively(games.result == 0)
        sides = sum_cumulatively(schedule.side)
        game_counts = np.maximum(schedule.sum_by_team() - ties, 1)
        shape = (len(days), team_count, team_count + 1)
        cells = np.ravel_multi_index((steps, schedule.team, schedule.opponent), shape)
        meetings = np.bincount(cells, minlength=math.prod(shape)).reshape(shape).cumsum(axis=0)
        strengths, identity = list(timeline.iter_strengths(days)), np.eye(team_count)
        mean, variance, home_edge = stack_strengths(strengths)
        chances = integrate_logistic(
            mean[:, :-1, None] - mean[:, None], variance[:, :-1, None] + variance[:, None]
        )
        expected = (meetings[-1] - meetings) * chances
        variances = expected * (1 - chances)
        # This is both the covariance of the results and the derivative of wins by strength.
        laplacian = identity * variances.sum(axis=2, keepdims=True) - variances[:, :, :-1]
        covariances = laplacian @ np.array([each.covariance for each in strengths]) @ laplacian
        covariances += laplacian + _TIEBREAK_VARIANCE * identity
        means = wins + expected.sum(axis=2) + (sides[-1] - sides) * home_edge[:, None] / 4
        return cls(
            season, means / game_counts, np.linalg.cholesky(covariances) / game_counts[:, :, None]
        )

    def approximate_odds(self, days: Ints, draw_count: int) -> Floats:
        """Return playoff odds with shape (`days`, teams). All days use the same random draws."""
        season, team_count = self.season, len(self.season.teams)
        # The sampled wins are continuous, so no tiebreak rule applies. This one is the cheapest.
        postseason = replace(season.postseason or Postseason(), ties=TiebreakRule.GAME)
        random, odds = np.random.default_rng(0), [np.zeros((0, team_count))]
        half = random.standard_normal((team_count, draw_count // 2), np.float32)
        draws = np.hstack([half, -half])
        chunk_size = max(_CHUNK_CELLS // draws.size, 1)
        for chunk in map(list, itertools.batched(days, chunk_size, strict=False)):
            factors = self.factors[chunk].transpose(1, 0, 2).reshape(-1, team_count)
            shares = factors.astype(np.float32) @ draws
            shares += self.means[chunk].T.reshape(-1, 1).astype(np.float32)
            endings = replace(season.current_ending, share=shares.reshape(team_count, -1))
            qualified = select_qualifiers(postseason, season.alignment, endings, random).qualified.T
            counts = qualified.reshape(team_count, len(chunk), -1).sum(axis=2, dtype=np.int16)
            odds.append(counts.T / draw_count)
        return np.vstack(odds)
