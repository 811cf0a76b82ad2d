"""A season's forecasts on many days, each equal to `project_season` of the cut season.

Cutting a `Season` takes longer than simulating it, so the days share one set of arrays.
"""

import datetime
import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core.analysis.forecast.games import (
    GameResults,
    Schedule,
    build_remaining_schedule,
    build_results,
)
from xwins.core.analysis.forecast.history import History
from xwins.core.analysis.forecast.projection import DEFAULT_SIMULATIONS, simulate_qualification
from xwins.core.analysis.forecast.segments import Segment
from xwins.core.analysis.forecast.simulation import Simulation
from xwins.core.analysis.forecast.strength import Strengths, iter_strengths
from xwins.core.arrays import Ints
from xwins.core.cache import cached_on_disk
from xwins.core.season import DateRange, Has, Season
from xwins.core.season.postseason import Games
from xwins.core.season.rows import convert_to_schedule

_DAYS_PER_WEEK = 7
_DAYS_PER_BATCH = 14

type Dates = NDArray[np.datetime64]


@dataclass(frozen=True)
class Timeline:
    """A season with dated games, as it stood at the end of any day."""

    season: Season
    history: History

    @functools.cached_property
    def results(self) -> GameResults:
        results = build_results(self.season)
        # Counts that are known only as season totals are not known on an earlier day.
        return results if "hits" in self.season.games else results.drop_box_scores()

    @functools.cached_property
    def result_dates(self) -> Dates:
        return self.season.result_dates.to_numpy("datetime64[D]")

    def find_steps(self, days: Sequence[datetime.date]) -> Ints:
        """Return, per row of `results`, the index of the first of the sorted `days` to count it."""
        return np.searchsorted(np.array(days, "datetime64[D]"), self.result_dates)

    def count_record(self, team: int, day: datetime.date) -> list[int]:
        """Return the wins, losses and ties through `day` of the team with the index `team`."""
        is_counted = (self.results.schedule.team == team) & (
            self.result_dates <= np.datetime64(day)
        )
        return [int((self.results.result[is_counted] == each).sum()) for each in (1, -1, 0)]

    def iter_strengths(self, days: Sequence[datetime.date]) -> Iterator[Strengths]:
        return iter_strengths(self.results, self.history, self.find_steps(days), len(days))

    def project_days(
        self, days: Sequence[datetime.date], simulations: int = DEFAULT_SIMULATIONS
    ) -> pd.DataFrame:
        """Return a row per team and day, by date.

        Columns: date, season, team, nickname, league, division and those of
        `simulate_qualification`.
        """
        days, teams = sorted(days), self.season.teams
        forecasts = [
            simulate_qualification(self._build_simulation(day, strengths, simulations))
            for day, strengths in zip(days, self.iter_strengths(days), strict=True)
        ]
        rows = np.tile(np.arange(len(teams)), len(days))
        return pd.DataFrame(
            {
                "date": np.repeat(np.array(days, object), len(teams)),
                "season": self.season.year,
                "team": teams.index.take(rows),
                **{
                    name: teams[name].array.take(rows)
                    for name in ("nickname", "league", "division")
                },
                **{
                    name: np.concatenate([each[name] for each in forecasts])
                    for name in forecasts[0]
                },
            }
        )

    def _build_simulation(
        self, day: datetime.date, strengths: Strengths, simulations: int
    ) -> Simulation:
        season, is_played = self.season, self.result_dates <= np.datetime64(day)
        is_split = season.postseason and season.postseason.second_half
        remaining = self._list_remaining(np.datetime64(day))
        is_ending = is_played.all() or not len(remaining) or season.tiebreaks[is_played].any()
        if is_split or is_ending or not season.has(Has.OPPONENTS):
            return Simulation.from_season(_cut_to_day(season, day), self.history, simulations)
        played = self.results.take(np.flatnonzero(is_played))
        schedule, game_count = played.schedule, len(remaining)
        wins, losses = (schedule.sum_by_team(played.result == result) for result in (1, -1))
        won = schedule.take((played.result > 0) & (schedule.opponent < schedule.team_count))
        current = replace(
            season.current_ending,
            games=Games.from_winners(won.team, won.opponent),
            run_differential=schedule.sum_by_team(played.margin)[:, None],
            playoff=Games.create_empty(),
        )
        whole = Segment(
            wins, losses, remaining, np.arange(game_count), np.zeros(game_count, np.int8)
        )
        return Simulation(season, whole, [whole], current, played, strengths, simulations)

    def _list_remaining(self, day: np.datetime64) -> Schedule:
        """Return the games left after `day`, in the order that `Season.cut` gives them."""
        schedule, start_dates, result_dates = self._all_games
        later = np.flatnonzero(result_dates > day)
        dates = np.where(start_dates > day, start_dates, result_dates)[later]
        unplayed = np.arange(len(result_dates), len(schedule))
        return schedule.take(np.append(later[np.argsort(dates, kind="stable")], unplayed))

    @functools.cached_property
    def _all_games(self) -> tuple[Schedule, Dates, Dates]:
        """The played games and then the remaining ones; and the played ones' start and end."""
        season = self.season
        games = season.games.filter(["team", "opponent", "home", "game"]).reset_index(drop=True)
        played = convert_to_schedule(games[~season.tiebreaks].assign(date=0))  # Not sorted by date.
        rows = played.index.to_numpy()
        listed = pd.concat([played, season.remaining.assign(date=0)], ignore_index=True)
        start_dates = season.games["date"].to_numpy("datetime64[D]")
        schedule = build_remaining_schedule(replace(season, remaining=listed))
        return schedule, start_dates[rows], self.result_dates[rows]


@cached_on_disk
def compute_daily_odds(
    season: Season, history: History, days: tuple[datetime.date, ...]
) -> pd.DataFrame:
    """A row per team after each of these days, equal to that day's `project_season`.

    Columns: date, team, nickname, league, division, projected_wins, low, high, division_odds and
    playoff_odds.
    """
    table = Timeline(season, history).project_days(days)
    return table.drop(columns=["season", "games_left", "projected_losses"])


def split_day_batches(first: datetime.date, last: datetime.date) -> list[tuple[datetime.date, ...]]:
    """Split the days from `first` to `last` into batches. The first ones cover a day a week."""
    days = pd.date_range(first, last).date.tolist()
    weekly, others = (
        days[::_DAYS_PER_WEEK],
        [day for index, day in enumerate(days) if index % _DAYS_PER_WEEK],
    )
    return [
        batch
        for subset in (weekly, others)
        for batch in itertools.batched(subset, _DAYS_PER_BATCH, strict=False)
    ]


def _cut_to_day(season: Season, day: datetime.date) -> Season:
    """Cut `season` to `day`, unless that is its latest day: a cut drops the box-score totals."""
    is_today = not season.finished and season.date_span and day >= season.date_span[1]
    return season if is_today else season.cut(DateRange(through=day))
