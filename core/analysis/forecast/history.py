"""Features of the two previous seasons, from which each team's prior strength is computed.

Only `Dataset.totals` is read, so a forecast does not depend on which game logs are downloaded.
"""

import dataclasses
import functools
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from xwins.core.arrays import Floats
from xwins.core.cache import cached, compute_digest
from xwins.core.season import Season
from xwins.core.season.dataset import Dataset

# The number of games at which talent and binomial noise contribute equal variance to a record.
REGRESSION_GAMES = 69

_LOG_SPREADS = np.linspace(-1, 3.5, 46)
_TALENT_VARIANCES = np.exp(_LOG_SPREADS)[:, None] / REGRESSION_GAMES
# A mixture prior concentrated at a spread of 1, since most uploaded leagues play baseball.
_LOG_PRIOR = np.log(
    0.98 / 0.1 * np.exp(-0.5 * (_LOG_SPREADS / 0.1) ** 2)
    + 0.02 / 1.5 * np.exp(-0.5 * (_LOG_SPREADS / 1.5) ** 2)
)


def estimate_talent_spread(net_wins: Floats, games: Floats) -> Floats:
    """Return the league's talent variance as a multiple of major-league baseball's.

    It is about 6 in professional basketball. `net_wins` are each team's (last axis) wins minus
    losses in `games` decisions, whose variance is that of talent plus binomial noise.
    """
    is_counted = games > 1  # A single game carries no information about the spread.
    inverse_games = 1 / np.maximum(games, 2)
    variance = _TALENT_VARIANCES + (1 - _TALENT_VARIANCES) * inverse_games[..., None, :]
    deviance = np.square(net_wins * inverse_games)[..., None, :] / variance + np.log(variance)
    log_posterior = _LOG_PRIOR - 0.5 * np.matvec(deviance, is_counted.astype(float))
    posterior = np.exp(log_posterior - log_posterior.max(axis=-1, keepdims=True))
    spread: Floats = np.exp(posterior @ _LOG_SPREADS / posterior.sum(axis=-1))
    return spread


HISTORY_SEASON_COUNT = 2
RECORD_FEATURES = ["expansion", "record", "runs", "runs_the_year_before"]
_COUNTS = ["hits", "home_runs", "walks", "strikeouts"]
COUNT_FEATURES = [*_COUNTS, "batter_age"]

type TeamSeasons = NDArray[np.void]  # A record for each team-season.


@dataclass(frozen=True, eq=False)
class History:
    """Prior-season features, with one row per team of the season being forecast."""

    years: tuple[int, ...]  # The previous seasons that include any of these teams.
    records: Floats  # Columns are `RECORD_FEATURES`.
    counts: Floats | None  # Columns are `COUNT_FEATURES`; None without last season's counts.
    net_wins: Floats  # Last season's wins minus losses.
    games: Floats  # Last season's wins plus losses; 0 for a new team.
    league_runs: float = 0  # Last season's runs scored, summed over teams with valid totals.
    league_games: float = 0  # The games of those teams.
    # The quality of the ages in `counts`. A missing age is replaced by the league mean.
    batter_ages: Literal["known", "estimated", "missing"] = "known"

    @classmethod
    def create_empty(cls, team_count: int) -> History:
        zeros = np.zeros(team_count)
        return cls((), np.zeros((team_count, len(RECORD_FEATURES))), None, zeros, zeros)

    def drop_box_scores(self) -> History:
        return dataclasses.replace(self, counts=None)

    @functools.cached_property
    def fingerprint(self) -> str:
        arrays = (self.records, self.counts, self.net_wins, self.games)
        return compute_digest(
            self.years,
            self.league_runs,
            self.league_games,
            *(array.tobytes() for array in arrays if array is not None),
        )


def build_history(dataset: Dataset, season: Season) -> History:
    """Return the features of the seasons before `season`, matched by franchise."""
    return _build_franchise_history(dataset, season.year, tuple(season.teams["franchise"].tolist()))


@cached
def _build_franchise_history(dataset: Dataset, year: int, franchises: tuple[str, ...]) -> History:
    last, second_last = (
        _select_league_teams(dataset, year - back, franchises) for back in (1, HISTORY_SEASON_COUNT)
    )
    features = _average_by_franchise(last, franchises)
    features["runs_the_year_before"] = _average_by_franchise(second_last, franchises)["runs"]
    # Unless the league has grown, a new franchise code is probably a renamed team.
    is_new = np.isnan(features["games"])
    growth = max(len(franchises) - len(last), 0) if len(last) else 0
    features["expansion"] = is_new * min(growth / max(int(is_new.sum()), 1), 1.0)
    has_counts = len(last) > 0 and not any(
        np.isnan(features[name][~is_new]).any() for name in _COUNTS
    )

    def stack_features(names: list[str]) -> Floats:
        return np.nan_to_num(np.column_stack([features[name] for name in names]))

    return History(
        tuple(int(teams["season"][0]) for teams in (second_last, last) if len(teams)),
        stack_features(RECORD_FEATURES),
        stack_features(COUNT_FEATURES) if has_counts else None,
        net_wins=np.nan_to_num(features["net_wins"]),
        games=np.nan_to_num(features["games"]),
        league_runs=float(last["runs_scored"][last["is_valid"]].sum()),
        league_games=float(last["games"][last["is_valid"]].sum()),
        batter_ages=_classify_batter_ages(dataset, year - 1) if has_counts else "known",
    )


def _classify_batter_ages(dataset: Dataset, year: int) -> Literal["known", "estimated", "missing"]:
    """Return the quality of the ages for `year`. A dataset with no ages at all needs no notice."""
    ages = dataset.load_batter_ages()
    rows = ages[ages["season"] == year]
    if rows.empty and not ages.empty:
        return "missing"
    return "estimated" if "estimated" in rows and rows["estimated"].any() else "known"


def _select_league_teams(dataset: Dataset, year: int, franchises: tuple[str, ...]) -> TeamSeasons:
    """Return the teams of `year` in the same league group (main or other) as `franchises`."""
    teams = _compute_team_differentials(dataset)
    teams = teams[teams["season"] == year]
    return teams[np.isin(teams["main"], teams["main"][np.isin(teams["franchise"], franchises)])]


@cached
def _compute_team_differentials(dataset: Dataset) -> TeamSeasons:
    """Return each team-season's totals minus its opponents', and batter age minus the league's."""
    totals = dataset.totals
    totals = totals[totals["wins"] + totals["losses"] > 0]
    ages = dataset.load_batter_ages().set_index(["season", "team"])["batter_age"]
    age = ages.reindex(pd.MultiIndex.from_frame(totals[["season", "team"]])).set_axis(totals.index)
    age = age.astype(float)

    def subtract_columns(ours: str, theirs: str) -> Floats:
        both = totals.reindex(columns=[ours, theirs]).to_numpy(float, na_value=np.nan)
        return both[:, 0] - both[:, 1]

    columns: dict[str, ArrayLike] = {
        "season": totals["season"],
        "main": totals["main"].to_numpy(bool),
        "franchise": totals["franchise"].to_numpy(str),
        "is_valid": totals["problem"].to_numpy() == "",
        "games": (totals["wins"] + totals["losses"]).to_numpy(float),
        "runs_scored": totals["runs_scored"].to_numpy(float, na_value=0),
        "net_wins": subtract_columns("wins", "losses"),
        "net_runs": subtract_columns("runs_scored", "runs_allowed"),
        **{name: subtract_columns(name, f"{name}_allowed") for name in _COUNTS},
        "batter_age": age - age.groupby([totals["season"], totals["league"]]).transform("mean"),
    }
    return np.asarray(np.rec.fromarrays(list(columns.values()), names=list(columns)))


def _average_by_franchise(teams: TeamSeasons, franchises: tuple[str, ...]) -> dict[str, Floats]:
    """Average the features by franchise, since a club that changed leagues has two rows."""
    names, inverse = np.unique(franchises, return_inverse=True)
    is_selected = np.isin(teams["franchise"], names)
    indices = np.searchsorted(names, teams["franchise"][is_selected])

    def compute_means(values: Floats) -> Floats:
        known = ~np.isnan(values)
        sums, counts = (
            np.bincount(indices[known], each, len(names)) for each in (values[known], None)
        )
        with np.errstate(invalid="ignore"):
            means: Floats = sums / counts
        return means[inverse]

    return {
        name: compute_means(values[is_selected])
        for name, values in _compute_features(teams).items()
    }


def _compute_features(teams: TeamSeasons) -> dict[str, Floats]:
    """Return per-game differentials, shrunk toward zero in proportion to sampling noise."""
    net_wins, games, is_valid = teams["net_wins"], teams["games"], teams["is_valid"]
    net_runs = np.where(is_valid, teams["net_runs"], 0)
    # The league's fitted wins per run makes goals and points comparable with runs.
    wins_per_run = max(net_runs @ net_wins, 0) / max(net_runs @ net_runs, 1)
    sums = {
        "record": net_wins,
        "runs": np.where(is_valid, wins_per_run * net_runs, net_wins),
        **{name: np.where(is_valid, teams[name], np.nan) for name in _COUNTS},
    }
    regressed_games = games + REGRESSION_GAMES / estimate_talent_spread(net_wins, games)
    rates = {name: values / regressed_games for name, values in sums.items()}
    return rates | {name: teams[name] for name in ("net_wins", "games", "batter_age")}
