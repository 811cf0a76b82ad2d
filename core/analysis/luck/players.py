"""Luck by batter and pitcher: wins added, minus the wins that the same runs usually add."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from xwins.core.analysis.luck.innings import compute_wins_per_run
from xwins.core.analysis.luck.plays import compute_play_values
from xwins.core.arrays import Floats, Ints
from xwins.core.cache import cached_on_disk
from xwins.core.errors import Unavailable
from xwins.core.season import Has, Season
from xwins.core.sources.plays import PlayFile

WPA_FILE = Path(__file__).with_name("wpa.json")  # Written by scripts/fangraphs_check.py.
TOP_PLAY_COUNT = 5
MIN_KEY_PLAYER_WINS = 0.75
_MIN_KEY_PLAYER_COVERAGE = 0.9  # Fraction of the team's games that have plays.
_MIN_TEAM_LUCK = 1.5  # In wins, either way. With less, only an outstanding player is named.
_MIN_OUTSTANDING_WINS = 2.0
_MIN_SECOND_PLAYER_RATIO = 0.7  # The second key player's luck, relative to the first's.


@dataclass(frozen=True)
class PlayerLuck:
    """A season's results from its plays.

    `players` has a row per team, player and role, by descending luck: season, team, nickname,
    player (Retrosheet's id), name, role (batter or pitcher), plate_appearances, wpa, run_value,
    run_wins (the wins that `run_value` usually adds) and luck (`wpa` minus `run_wins`).

    `coverage` is indexed by team: games, and covered_games (those whose plays match their log).

    `top_plays` has each team's `TOP_PLAY_COUNT` rows of `compute_play_values` with the largest
    absolute `wpa`, and their games' team, date, opponent, home, result, runs_scored and
    runs_allowed. `curve_innings` and `curve_chances` are the game's win-probability curve, by
    innings elapsed, and the play ends at its point `curve_index`.
    """

    players: pd.DataFrame
    coverage: pd.DataFrame
    top_plays: pd.DataFrame


@dataclass(frozen=True)
class WpaCorrelation:
    """Pearson correlations of teams' summed `wpa` with FanGraphs' WPA."""

    years: list[int]
    team_seasons: int
    batting: float
    pitching: float


def load_wpa_correlation() -> WpaCorrelation:
    return WpaCorrelation(**json.loads(WPA_FILE.read_text()))


@cached_on_disk
def compute_player_luck(season: Season, file: PlayFile) -> PlayerLuck:
    """Credit each play to its batter and its pitcher, or raise `Unavailable`.

    Where every game has plays, a team's batters and pitchers sum to its hitting and pitching in
    `compute_innings_table`.
    """
    season.require(Has.LINE_SCORES)
    plays = compute_play_values(season, file.load())
    if plays.empty:
        raise Unavailable(f"None of these {season.year} games has plays that match its line score.")
    team_indices = season.team_indices[plays["row"]]
    team_count, covered_rows = len(season.teams), plays["row"].unique()
    coverage = {
        "games": np.bincount(season.team_indices, minlength=team_count),
        "covered_games": np.bincount(season.team_indices[covered_rows], minlength=team_count),
    }
    return PlayerLuck(
        _sum_by_player(season, plays, team_indices),
        pd.DataFrame(coverage, season.teams.index),
        _find_top_plays(season, plays, team_indices),
    )


def find_key_players(result: PlayerLuck, team: str, team_luck: float) -> pd.DataFrame:
    """Return up to two rows of `result.players` for `team`, or none if too few games have plays.

    For an unlucky team, they have the most negative luck. Otherwise they have the most positive,
    among players who added wins: being poor in lost games is also good timing, but no story.
    """
    players, coverage = result.players, result.coverage
    if coverage["covered_games"][team] < _MIN_KEY_PLAYER_COVERAGE * coverage["games"][team]:
        return players.iloc[:0]
    rows, luck = np.flatnonzero(players["team"] == team), players["luck"].to_numpy()
    if team_luck <= -_MIN_TEAM_LUCK:
        rows, luck = rows[::-1][:2], -luck
    else:
        rows = rows[players["wpa"].to_numpy()[rows] >= MIN_KEY_PLAYER_WINS][:2]
    min_wins = MIN_KEY_PLAYER_WINS if abs(team_luck) >= _MIN_TEAM_LUCK else _MIN_OUTSTANDING_WINS
    min_wins = max(min_wins, _MIN_SECOND_PLAYER_RATIO * luck[rows].max(initial=0))
    return players.take(rows[luck[rows] >= min_wins])


def _sum_by_player(season: Season, plays: pd.DataFrame, team_indices: Ints) -> pd.DataFrame:
    is_batting = plays["is_batting"].to_numpy()
    batters, pitchers = (plays[role].cat.codes.to_numpy(np.int32) for role in ("batter", "pitcher"))
    keys = (
        np.where(is_batting, batters, batters.max() + 1 + pitchers) * len(season.teams)
        + team_indices
    )
    last_rows = np.full(keys.max() + 1, -1)
    last_rows[keys] = np.arange(len(keys))
    used_keys = np.flatnonzero(last_rows >= 0)
    last_plays, indices = plays.take(last_rows[used_keys]), used_keys % len(season.teams)
    is_batter = last_plays["is_batting"].to_numpy()
    pa, wpa, run_value = (
        np.bincount(keys, plays[name])[used_keys] for name in ("pa", "wpa", "run_value")
    )
    run_wins = run_value * compute_wins_per_run(season)[indices]
    columns = {
        "season": season.year,
        "team": season.teams.index.take(indices),
        "nickname": season.teams["nickname"].array.take(indices),
        "player": np.where(is_batter, last_plays["batter"], last_plays["pitcher"]),
        "name": np.where(is_batter, last_plays["batter_name"], last_plays["pitcher_name"]),
        "role": np.where(is_batter, "batter", "pitcher"),
        "plate_appearances": pa.astype(int),
        "wpa": wpa,
        "run_value": run_value,
        "run_wins": run_wins,
        "luck": wpa - run_wins,
    }
    return pd.DataFrame(columns).sort_values(
        "luck", ascending=False, kind="stable", ignore_index=True
    )


def _find_top_plays(season: Season, plays: pd.DataFrame, team_indices: Ints) -> pd.DataFrame:
    sizes = plays["wpa"].abs().mask(plays["is_ruling"], 0).to_numpy()
    by_team = (np.flatnonzero(team_indices == index) for index in range(len(season.teams)))
    indices = np.concatenate([each[_find_largest(sizes[each])] for each in by_team])
    rows = plays["row"].to_numpy()
    starts, ends = (np.searchsorted(rows, rows[indices], side) for side in ("left", "right"))
    half_ids, chances = plays["half_id"].to_numpy(), plays["chance"].to_numpy()
    spans = list(map(slice, starts, ends, strict=True))
    top = plays.take(indices).reset_index(drop=True)
    top = top.astype(dict.fromkeys(top.select_dtypes("category"), "str"))
    game_columns = ["team", "date", "opponent", "home", "result", "runs_scored", "runs_allowed"]
    # pandas-stubs omits lists of arrays from the values that `assign` accepts.
    return top.join(season.games[game_columns], on="row").assign(
        curve_innings=[_compute_innings_elapsed(half_ids[span]) for span in spans],  # type: ignore[misc]
        curve_chances=[np.append(0.5, chances[span]) for span in spans],  # type: ignore[misc]
        curve_index=indices - starts + 1,
    )


def _find_largest(sizes: Floats) -> Ints:
    """Return the indices of the `TOP_PLAY_COUNT` largest `sizes`. Ties keep their order."""
    indices = np.flatnonzero(sizes >= np.sort(sizes)[-TOP_PLAY_COUNT:].min(initial=np.inf))
    return indices[np.argsort(-sizes[indices], stable=True)[:TOP_PLAY_COUNT]]


def _compute_innings_elapsed(half_ids: Ints) -> Floats:
    """Return 0, then the innings elapsed after each play of a game, spaced evenly in each half."""
    half = half_ids - half_ids[0]
    return np.append(0, np.cumsum(0.5 / np.bincount(half)[half]))
