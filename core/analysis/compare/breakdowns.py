"""Errors by team, year, era, run environment and team quality."""

import numpy as np
import pandas as pd

from xwins.core.analysis.compare.comparison import Comparison
from xwins.core.analysis.compare.leaderboard import build_leaderboard
from xwins.core.analysis.statistics import estimate_mean
from xwins.core.arrays import Floats
from xwins.core.cache import cached

# By first season. The boundaries are not standard, so labels include the years.
MAJOR_LEAGUE_ERAS = {
    1871: "Early years",
    1901: "Dead ball",
    1920: "Live ball",
    1947: "Integration",
    1961: "Expansion",
    1977: "Free agency",
    1994: "Long ball",
    2006: "Drug testing",
    2015: "Statcast",
}
MAX_PLOTTED_POINTS = 3000
_MAX_BANDS = 7
_MIN_TEAMS_PER_BAND = 10


@cached
def build_team_table(comparison: Comparison) -> pd.DataFrame:
    """Return `Comparison.teams` with a column of expected wins for each model key."""
    counts = comparison.teams.select_dtypes(float).columns
    return comparison.teams.astype(dict.fromkeys(counts, int)).join(comparison.expected)


@cached
def sample_actual_and_expected(comparison: Comparison, key: str) -> pd.DataFrame:
    """Return season, team, name, wins and expected_wins, thinned to `MAX_PLOTTED_POINTS`."""
    table = comparison.teams[["season", "team", "name", "wins"]]
    table = table.assign(expected_wins=comparison.expected[key])
    return table.iloc[:: -(-len(table) // MAX_PLOTTED_POINTS)]


@cached
def compute_error_by_year(comparison: Comparison) -> pd.DataFrame:
    """Return mean absolute error, indexed by season, with a column for each model key."""
    return _compute_absolute_errors(comparison).groupby(comparison.teams["season"]).mean()


@cached
def compute_error_by_era(comparison: Comparison, major_leagues: bool) -> pd.DataFrame:
    """Return each model's name, best first, and a column of mean absolute errors per era.

    Column names have the form `Dead ball 1901–1919`. Unless `major_leagues`, eras are decades.
    """
    season = comparison.teams["season"]
    if major_leagues:
        starts = np.array(list(MAJOR_LEAGUE_ERAS))
        era = starts[np.searchsorted(starts, season, side="right") - 1]
    else:
        era = season.to_numpy() // 10 * 10
    labels = {}
    for start in np.unique(era).tolist():
        first, last = season[era == start].agg(["min", "max"])
        name = MAJOR_LEAGUE_ERAS[start] if major_leagues else ""
        labels[start] = f"{name} {first if first == last else f'{first}–{last}'}".strip()
    errors = _compute_absolute_errors(comparison).groupby(era).mean().rename(index=labels).T
    return build_leaderboard(comparison).set_index("model")[["name"]].join(errors)


@cached
def compute_residuals_by_quality(comparison: Comparison, key: str) -> pd.DataFrame:
    """Return wins − expected wins by band of run margin: band, residual, low, high, teams.

    Banding by actual wins would select lucky teams into the top band under any model.
    """
    return _aggregate_by_band(_compute_run_margin(comparison), -comparison.compute_errors(key))


@cached
def compute_residuals_by_run_environment(comparison: Comparison, key: str) -> pd.DataFrame:
    """Return residuals by band of total runs per game, negated for outscored teams.

    Good and bad teams' residuals would otherwise cancel. A positive mean indicates records further
    from .500 than the model predicts.
    """
    teams = comparison.teams
    runs_per_game = (teams["runs_scored"] + teams["runs_allowed"]) / teams["games"]
    side = np.where(_compute_run_margin(comparison) < 0, -1, 1)
    return _aggregate_by_band(runs_per_game.to_numpy(), -comparison.compute_errors(key) * side)


def _compute_absolute_errors(comparison: Comparison) -> pd.DataFrame:
    return comparison.expected.sub(comparison.teams["wins"], axis=0).abs()


def _compute_run_margin(comparison: Comparison) -> Floats:
    teams = comparison.teams
    return ((teams["runs_scored"] - teams["runs_allowed"]) / teams["games"]).to_numpy()


def _aggregate_by_band(position: Floats, residuals: Floats) -> pd.DataFrame:
    count = min(max(len(position) // _MIN_TEAMS_PER_BAND, 1), _MAX_BANDS)
    rows = []
    for band in np.array_split(np.argsort(position, kind="stable"), count):
        rows.append((position[band].mean(), *estimate_mean(residuals[band]), len(band)))
    return pd.DataFrame(rows, columns=["band", "residual", "low", "high", "teams"])
