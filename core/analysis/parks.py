"""Park factors: runs per game at home over runs per game on the road, pooled and shrunk."""

import collections
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core.arrays import Floats, Ints
from xwins.core.cache import cached, cached_on_disk
from xwins.core.errors import Unavailable, map_available
from xwins.core.season import DateRange, Has, Season
from xwins.core.season.dataset import Dataset

POOLED_SEASON_COUNT = 3

type Pooled = tuple[Season, tuple[Season, ...]]  # The arguments of `build_park_table`.

_SIDES = ("home", "road")
_COUNT_COLUMNS = [
    f"{side}_{count}" for side in _SIDES for count in ("games", "runs_scored", "runs_allowed")
]
# With fewer parks, the prior variance cannot be estimated.
_MIN_PARK_COUNT = 4
# Student's t with 4 degrees of freedom, scaled to a variance of 1.
_STANDARD_T = np.linspace(-20, 20, 2001)
_LOG_PRIOR = -2.5 * np.log1p(_STANDARD_T**2 / 2)


def list_earlier_years(dataset: Dataset, years: Iterable[int]) -> list[int]:
    """List the years of `dataset` that are pooled with any of `years`."""
    candidates = {year - offset for year in years for offset in range(1, POOLED_SEASON_COUNT)}
    return sorted(candidates.intersection(dataset.years))


def load_earlier_seasons(dataset: Dataset, season: Season) -> tuple[Season, ...]:
    """Load the seasons to pool with `season`; none if its date range omits its first games."""
    if season.date_range.start or season.date_range.last:
        return ()
    return tuple(dataset.load_seasons(list_earlier_years(dataset, [season.year])))


def select_pooled_seasons(dataset: Dataset, season: Season) -> Pooled:
    """Return all games through the last day of `season`, and the earlier seasons to pool."""
    season.require(Has.SCORES)
    if season.date_range.start or season.date_range.last:
        season = dataset.load_season(season.year).cut(DateRange(through=season.date_range.through))
    return season, load_earlier_seasons(dataset, season)


def build_pooled_park_table(dataset: Dataset, season: Season) -> pd.DataFrame:
    """Build the park table from the games played through the last day of `season`."""
    return build_park_table(*select_pooled_seasons(dataset, season))


@cached_on_disk
def build_park_table(season: Season, earlier: tuple[Season, ...]) -> pd.DataFrame:
    """Build a row per team, pooling the `earlier` seasons in which its franchise had the same park.

    Columns: season, team, name, nickname, league, park (the most frequent home park, or ""),
    seasons (the number pooled), home_ and road_ games, runs_scored and runs_allowed, run_factor
    (runs per game at home over runs per game on the road) and shrunk_factor.
    """
    park_keys, counts = _count_home_and_road(season)
    pooled, rows_by_key = counts.copy(), collections.defaultdict(list)
    for row, park_key in enumerate(park_keys):
        rows_by_key[park_key].append(row)
    for earlier_counts in map_available(_count_home_and_road, earlier):
        for park_key, team_counts in zip(*earlier_counts, strict=True):
            pooled[rows_by_key[park_key]] += team_counts
    columns = dict(zip((*_COUNT_COLUMNS, "seasons"), pooled.T, strict=True))
    with np.errstate(invalid="ignore", divide="ignore"):
        home, road = (
            (scored + allowed) / games for games, scored, allowed in np.split(pooled.T[:-1], 2)
        )
        factor = home / np.where(road > 0, road, np.nan)
    games, runs, squares = np.sum([_sum_run_moments(each) for each in (season, *earlier)], axis=0)
    relative_variance = (squares / games - (runs / games) ** 2) / ((runs / games) ** 2 or 1)
    sampling_variance = relative_variance * sum(
        1 / columns[f"{side}_games"].clip(min=1) for side in _SIDES
    )
    return pd.DataFrame(
        {
            "season": season.year,
            "team": season.teams.index,
            **{name: season.teams[name].array for name in ("name", "nickname", "league")},
            "park": [park for _, park in park_keys],
            **columns,
            "run_factor": factor,
            "shrunk_factor": shrink_factors(factor, sampling_variance),
        }
    )


def shrink_factors(factors: Floats, sampling_variance: Floats) -> Floats:
    """Shrink `factors` toward 1: the empirical-Bayes posterior mean of their logarithms.

    `sampling_variance` is that of each logarithm. The prior is Student's t, since a normal one
    overshrinks outliers like Denver; its variance is the observed variance in excess of sampling
    variance. A factor that is NaN or 0 becomes 1.
    """
    is_known, result = factors > 0, np.ones(len(factors))
    if is_known.sum() >= _MIN_PARK_COUNT and sampling_variance[is_known].all():
        logs, sampling_variance = np.log(factors[is_known]), sampling_variance[is_known]
        prior_variance = max(
            np.average(logs**2 - sampling_variance, weights=sampling_variance**-2), 0
        )
        grid = _STANDARD_T * np.sqrt(prior_variance)
        weights = _LOG_PRIOR - (logs[:, None] - grid) ** 2 / (2 * sampling_variance[:, None])
        weights = np.exp(weights - weights.max(axis=1, keepdims=True))
        result[is_known] = np.exp(weights @ grid / weights.sum(axis=1))
    return result


def compute_park_multipliers(season: Season, parks: pd.DataFrame) -> Floats:
    """Return, for each row of `season.games`, its park's scoring relative to an average park.

    `parks` is from `build_park_table`. Its factors compare a park with the other parks only, so
    they are rescaled to the mean of all parks. A neutral site gets 1.
    """
    factor, park_count = parks["shrunk_factor"].to_numpy(), len(parks)
    multipliers = factor * park_count / (park_count - 1 + factor)
    home, road = _mask_home_and_road(season)
    hosts = multipliers[season.team_indices], multipliers[season.opponent_indices]
    return np.select([home, road], hosts, 1.0)


def _mask_home_and_road(season: Season) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    home = season.games["home"].to_numpy(float, na_value=np.nan)
    return home == 1, home == 0


@cached
def _sum_run_moments(season: Season) -> Floats:
    """Return the count, sum and sum of squares of total runs over the rows of `season.games`."""
    runs = season.games["runs_scored"].to_numpy(float) + season.games["runs_allowed"].to_numpy()
    return np.array([len(runs), runs.sum(), runs @ runs])


@cached
def _count_home_and_road(season: Season) -> tuple[list[tuple[str, str]], Ints]:
    """Return each team's (franchise, park), and its `_COUNT_COLUMNS` plus a season count of 1."""
    season.require(Has.SCORES)
    games, teams, team_indices = season.games, season.teams, season.team_indices
    if "home" not in games or games["home"].isna().all():
        raise Unavailable(f"This needs each game's home team, which this {season.year} data lacks.")
    home, road = _mask_home_and_road(season)
    counts = [
        np.bincount(team_indices, mask * values, len(teams))
        for mask in (home, road)
        for values in (1, games["runs_scored"].to_numpy(), games["runs_allowed"].to_numpy())
    ]
    primary_parks: dict[int, str] = {}
    if "park" in games:
        known = home & games["park"].notna().to_numpy()
        used = zip(team_indices[known].tolist(), games["park"].to_numpy()[known], strict=True)
        for (team, park), _ in collections.Counter(used).most_common():
            primary_parks.setdefault(team, str(park))
    park_keys = [
        (franchise, primary_parks.get(row, ""))
        for row, franchise in enumerate(teams["franchise"].tolist())
    ]
    return park_keys, np.column_stack([*counts, np.ones(len(teams))]).astype(int)
