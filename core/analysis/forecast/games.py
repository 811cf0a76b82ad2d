"""Array representations of a season's played and remaining games."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core.arrays import Floats, Ints
from xwins.core.cache import cached
from xwins.core.season import Has, Season, find_indices

SCORE_FEATURES = ["result", "margin"]
_REQUIRED_COUNTS = ["hits", "home_runs", "walks", "strikeouts"]
BOX_SCORE_FEATURES = [*_REQUIRED_COUNTS, "intentional_walks", "stolen_bases", "caught_stealing"]
RowSelector = NDArray[np.bool_] | Ints | slice


@dataclass(frozen=True)
class Schedule:
    """Games as parallel arrays of indices into `Season.teams`.

    An opponent that is unknown or not in the data has the index `team_count`.
    """

    team_count: int
    team: NDArray[np.intp]
    opponent: NDArray[np.intp]
    side: Floats  # 1 if `team` is at home, -1 if away, 0 if neither is known.

    def __len__(self) -> int:
        return len(self.team)

    def take(self, rows: RowSelector) -> Schedule:
        return Schedule(self.team_count, self.team[rows], self.opponent[rows], self.side[rows])

    def sum_by_team(self, values: Floats | Ints | NDArray[np.bool_] | None = None) -> Floats:
        """Return each team's sum of `values`, or row count, over the rows where it is `team`."""
        return np.bincount(self.team, values, self.team_count).astype(float)

    def to_team_games(self) -> Schedule:
        """Expand one row per game to one row per team and game."""
        other = self.take(self.opponent < self.team_count)
        return Schedule(
            self.team_count,
            np.concatenate([self.team, other.opponent]),
            np.concatenate([self.opponent, other.team]),
            np.concatenate([self.side, -other.side]),
        )


@dataclass(frozen=True)
class GameResults:
    """One row per team and played game, in order. No row depends on a later game."""

    schedule: Schedule
    number: NDArray[np.int64]  # 1 for the team's first game.
    result: Floats  # 1, -1, or 0 for a tie.
    margin: Floats
    counts: Floats  # Team minus opponent, by `BOX_SCORE_FEATURES`; 0 without a box score.
    has_box_score: NDArray[np.bool_]  # Whether the game has a box score.

    def take(self, rows: RowSelector) -> GameResults:
        figures = self.result[rows], self.margin[rows], self.counts[rows]
        return GameResults(
            self.schedule.take(rows), self.number[rows], *figures, self.has_box_score[rows]
        )

    def drop_box_scores(self) -> GameResults:
        counts, counted = np.zeros_like(self.counts), np.zeros_like(self.has_box_score)
        return GameResults(self.schedule, self.number, self.result, self.margin, counts, counted)


@cached
def build_results(season: Season) -> GameResults:
    """Convert `season.games` to arrays."""
    games = season.games
    side = np.zeros(len(games))
    if "home" in games:
        side = np.nan_to_num(2 * games["home"].to_numpy(float, na_value=np.nan) - 1)
    schedule = Schedule(
        len(season.teams), season.team_indices, _get_opponent_indices(games, season), side
    )
    counts = _compute_count_differences(games)
    if "hits" not in games and season.has(Has.BOX_SCORES):
        # A season in progress has totals of the counts, but not each game's.
        per_game = (
            _compute_count_differences(season.teams)
            / np.maximum(schedule.sum_by_team(), 1)[:, None]
        )
        counts = per_game[schedule.team]
    has_box_score = ~np.isnan(counts[:, : len(_REQUIRED_COUNTS)]).any(axis=1)
    return GameResults(
        schedule,
        games["number"].to_numpy(),
        (games["result"] == "W").to_numpy().astype(float) - (games["result"] == "L").to_numpy(),
        (games["runs_scored"] - games["runs_allowed"]).to_numpy(float),
        np.nan_to_num(counts) * has_box_score[:, None],
        has_box_score,
    )


def build_remaining_schedule(season: Season) -> Schedule:
    """Convert `season.remaining` to arrays, with one row per game."""
    remaining, team_count = season.remaining, len(season.teams)
    opponent = _get_opponent_indices(remaining, season)
    # A game against an unknown team is listed from the team's side, wherever it is played.
    away = (opponent == team_count) & ("home" in season.games)
    side = np.where(remaining["home"].to_numpy(bool), 1.0, -1.0 * away)
    return Schedule(team_count, find_indices(remaining["team"], season.teams.index), opponent, side)


def _get_opponent_indices(games: pd.DataFrame, season: Season) -> NDArray[np.intp]:
    unknown_index = len(season.teams)
    # Rows that were never paired up would count each game twice.
    if "opponent" not in games or not ("game" in season.games or season.games.empty):
        return np.full(len(games), unknown_index)
    indices = find_indices(games["opponent"], season.teams.index)
    return np.where(indices < 0, unknown_index, indices)


def _compute_count_differences(table: pd.DataFrame) -> Floats:
    allowed = [f"{count}_allowed" for count in BOX_SCORE_FEATURES]
    batting, pitching = (table.reindex(columns=names) for names in (BOX_SCORE_FEATURES, allowed))
    return batting.to_numpy(float, na_value=np.nan) - pitching.to_numpy(float, na_value=np.nan)
