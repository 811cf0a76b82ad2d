"""Nearest-neighbor search for similar teams in other seasons, and their later records.

Distance is Euclidean in two winning percentages: actual, and expected from runs.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.history.team_seasons import (
    RowRequest,
    RunningTotals,
    Source,
    list_all_seasons,
    list_season_calls,
    sum_first_games,
)
from xwins.core.analysis.luck.ladder import choose_runs_model, estimate_winning_share
from xwins.core.arrays import Floats
from xwins.core.cache import Call, cached
from xwins.core.errors import Unavailable
from xwins.core.season import Has, Season
from xwins.core.season.dataset import Dataset

MAX_SIMILAR_TEAMS = 25
_MIN_SIMILAR_TEAMS = 3
_MAX_CANDIDATE_FRACTION = 0.1  # Limits the matches in a small dataset.
_MIN_LENGTH_RATIO = 0.85  # Shorter season's games over the longer's.
_RECORD_COLUMNS = ["games", "wins", "losses", "runs_scored", "runs_allowed"]
_NAME_COLUMNS = ["season", "team", "nickname"]


@dataclass(frozen=True)
class SimilarTeams:
    """The teams nearest to a subject team.

    `teams` is sorted by distance. Columns: season, team, nickname; share and record (text) at the
    point of comparison; and later_share and later_record, for the rest of the season or else the
    next one (null if it had no decisions).
    """

    teams: pd.DataFrame
    share: float  # The subject team's winning percentage.
    runs_share: float  # The same, as expected from its runs.
    after_games: int | None  # None for a finished season.
    years: list[int]  # The seasons searched.


def list_start_calls(dataset: Dataset) -> list[Call[RunningTotals]]:
    """Return the slow calls that `find_similar_starts` makes."""
    seasons = list_all_seasons(dataset, True)
    return list_season_calls(dataset, RowRequest(seasons, dataset.default_model, (Source.GAMES,)))


@cached
def find_similar_seasons(dataset: Dataset, season: Season, team: str) -> SimilarTeams:
    """Match a finished season. Uses official totals, so game logs do not affect it."""
    candidates = _list_candidates(dataset, season, team)
    games = season.teams["games"][team]
    length_ratio = np.minimum(candidates["games"], games) / np.maximum(
        candidates["games"], max(games, 1)
    )
    if (length_ratio >= _MIN_LENGTH_RATIO).sum() >= 10 * MAX_SIMILAR_TEAMS:  # Fails for 2020.
        candidates = candidates[length_ratio >= _MIN_LENGTH_RATIO]
    return _find_nearest(dataset, season, team, candidates.dropna(subset="next_wins"), None)


@cached
def find_similar_starts(dataset: Dataset, season: Season, team: str) -> SimilarTeams:
    """Match other teams after the same game count."""
    parts = [call.result() for call in list_start_calls(dataset)]
    games = int(season.teams["games"][team])
    whole, to_date = sum_first_games(parts), sum_first_games(parts, games)
    candidates, rest = _list_candidates(dataset, season, team), whole - to_date
    if not whole["games"][whole.index.isin(_join_next_season(dataset).index)].any():
        raise Unavailable(f"Comparing teams in midseason needs {Has.SCORES.value} in past seasons.")
    starts = to_date[_RECORD_COLUMNS].assign(rest_wins=rest["wins"], rest_losses=rest["losses"])
    candidates = candidates.drop(columns=_RECORD_COLUMNS).join(
        starts[rest["games"] > 0], how="inner"
    )
    return _find_nearest(dataset, season, team, candidates, games)


def _list_candidates(dataset: Dataset, season: Season, team: str) -> pd.DataFrame:
    """Return other seasons' teams with the same `main` flag as `team`, with next records."""
    totals = _join_next_season(dataset)
    this_year = totals["season"] == season.year
    main = totals.loc[this_year & (totals["team"] == team), "main"].all()
    return totals[~this_year & (totals["main"] == main)]


@cached
def _join_next_season(dataset: Dataset) -> pd.DataFrame:
    totals = dataset.totals
    decided = totals["wins"] + totals["losses"] > 0
    usable = totals["finished"] & decided
    following = totals.loc[usable, ["season", "franchise", "wins", "losses"]]
    by_year = following.assign(season=following["season"] - 1).groupby(["season", "franchise"])
    table = totals.loc[usable & (totals["problem"] == "")]
    table = table[[*_NAME_COLUMNS, "franchise", "main", *_RECORD_COLUMNS]]
    return table.join(by_year.sum().add_prefix("next_"), on=["season", "franchise"])


def _find_nearest(
    dataset: Dataset, season: Season, team: str, candidates: pd.DataFrame, after_games: int | None
) -> SimilarTeams:
    def compute_shares(teams: pd.DataFrame) -> Floats:
        runs = teams["runs_scored"], teams["runs_allowed"], teams["games"]
        by_runs = estimate_winning_share(
            season, choose_runs_model(dataset), *(part.to_numpy() for part in runs)
        )
        return np.column_stack([_compute_share(teams, ""), by_runs])

    subject_shares, candidate_shares = (
        compute_shares(season.teams.loc[[team]])[0],
        compute_shares(candidates),
    )
    if np.isnan(subject_shares).any() or season.teams.at[team, "problem"]:
        raise Unavailable("This team lacks the record and runs to be compared by.")
    distance = np.hypot(*(candidate_shares - subject_shares).T)
    count = min(MAX_SIMILAR_TEAMS, int(_MAX_CANDIDATE_FRACTION * np.isfinite(distance).sum()))
    if count < _MIN_SIMILAR_TEAMS:
        raise Unavailable("This data has too few other seasons to find teams like this one.")
    nearest = np.argsort(distance, kind="stable")[:count]
    matches = candidates.iloc[nearest]
    later = "next_" if after_games is None else "rest_"
    teams = matches[_NAME_COLUMNS].assign(
        share=candidate_shares[nearest, 0],
        record=_format_records(matches, ""),
        later_share=_compute_share(matches, later),
        later_record=_format_records(matches, later),
    )
    years = candidates["season"].unique().tolist()
    return SimilarTeams(
        teams.reset_index(drop=True), subject_shares[0], subject_shares[1], after_games, years
    )


def _compute_share(teams: pd.DataFrame, prefix: str) -> pd.Series:
    return teams[f"{prefix}wins"] / (teams[f"{prefix}wins"] + teams[f"{prefix}losses"])


def _format_records(teams: pd.DataFrame, prefix: str) -> pd.Series:
    pairs = zip(teams[f"{prefix}wins"], teams[f"{prefix}losses"], strict=True)
    return pd.Series(
        [formats.format_record(*pair) if sum(pair) > 0 else None for pair in pairs], teams.index
    )
