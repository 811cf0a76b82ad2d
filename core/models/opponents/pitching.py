"""The runs that each game's pitching was expected to allow: the rates of Loftus's mixture."""

import enum
import itertools

import numpy as np
import pandas as pd

from xwins.core.arrays import Floats
from xwins.core.season import Has, Season

_OUTS_PER_GAME = 27
# Starts at the team's average that are added to each starter's own. Without them, the rate for a
# pitcher's only start would be that game's score. Five is one turn of a rotation.
_PRIOR_START_COUNT = 5


class PitchingBasis(enum.StrEnum):
    """The data from which pitching rates are estimated, from most to least detailed."""

    STARTER_INNINGS = enum.auto()  # Each game's `starter_outs` and `starter_runs`, from plays.
    PITCHER_TOTALS = enum.auto()  # Each pitcher's season totals of outs and runs.
    STARTS = enum.auto()  # The team's runs allowed in each starter's games.
    TEAM_AVERAGE = enum.auto()  # The team's runs allowed per game.


def select_pitching_basis(season: Season) -> PitchingBasis:
    """Return the most detailed basis that `season` supports. A date range uses team averages."""
    if season.date_range or not season.has(Has.STARTERS):
        return PitchingBasis.TEAM_AVERAGE
    if "starter_outs" in season.games:
        return PitchingBasis.STARTER_INNINGS
    return PitchingBasis.PITCHER_TOTALS if season.load_pitchers else PitchingBasis.STARTS


def estimate_pitching_rates(season: Season) -> Floats:
    """Estimate, for each row of `season.games`, the runs per game that its pitching allows.

    The data used is that of `select_pitching_basis`. A game whose starter is unknown gets its
    team's average.
    """
    teams = season.teams
    averages = teams["runs_allowed"].to_numpy(float) / np.maximum(teams["games"].to_numpy(), 1)
    team_rates = averages[season.team_indices]
    if (basis := select_pitching_basis(season)) is PitchingBasis.TEAM_AVERAGE:
        return team_rates
    if basis is PitchingBasis.STARTER_INNINGS:
        rates = _estimate_rates_from_innings(season.games)
    elif (pitchers := season.pitchers) is None:
        rates = _estimate_rates_from_starts(season.games, team_rates)
    else:
        rates = _estimate_rates_from_totals(season.games, pitchers)
    return np.where(np.isfinite(rates), rates, team_rates)


def _estimate_rates_from_innings(games: pd.DataFrame) -> Floats:
    """Mix the season's rates of the starter and the bullpen by their shares of each game's outs."""
    share = games["starter_outs"] / (games["starter_outs"] + games["bullpen_outs"])
    bullpen_runs = games["runs_allowed"] - games["starter_runs"]

    def compute_rate(runs: pd.Series, outs: pd.Series, *keys: str) -> pd.Series:
        groups = [games[key] for key in keys]
        total_runs, total_outs = (each.groupby(groups).transform("sum") for each in (runs, outs))
        return _OUTS_PER_GAME * total_runs / total_outs.clip(lower=1)

    starter = compute_rate(games["starter_runs"], games["starter_outs"], "team", "starter")
    bullpen = compute_rate(bullpen_runs, games["bullpen_outs"], "team")
    return (share * starter + (1 - share) * bullpen).to_numpy(float)


def _estimate_rates_from_starts(games: pd.DataFrame, team_rates: Floats) -> Floats:
    """Shrink the mean runs allowed in each starter's games toward `team_rates`."""
    runs = games["runs_allowed"].astype(float).groupby([games["team"], games["starter"]])
    totals, start_counts = (runs.transform(name).to_numpy(float) for name in ("sum", "count"))
    return (totals + _PRIOR_START_COUNT * team_rates) / (start_counts + _PRIOR_START_COUNT)


def _estimate_rates_from_totals(games: pd.DataFrame, pitchers: pd.DataFrame) -> Floats:
    """Look up the rate of each game's starter; NaN if `pitchers` lists no start for him."""
    keys = zip(pitchers["team"].tolist(), pitchers["pitcher"].tolist(), strict=True)
    pairs = zip(keys, _compute_starter_rates(pitchers).tolist(), strict=True)
    rates = dict(itertools.compress(pairs, pitchers["starts"].tolist()))
    starts = zip(games["team"].tolist(), games["starter"].tolist(), strict=True)
    return np.array([rates.get(start, np.nan) for start in starts])


def _compute_starter_rates(pitchers: pd.DataFrame) -> Floats:
    """Compute the expected runs per 27 outs in a start by each row of `pitchers`.

    The starter's own rate covers his mean outs per start, and his team's bullpen rate the rest.
    """
    games, starts, outs, runs = (
        pitchers[column].to_numpy(float) for column in ("games", "starts", "outs", "runs")
    )
    is_reliever = starts == 0
    outs_per_relief = outs[is_reliever].sum() / max(games[is_reliever].sum(), 1)
    # Totals do not separate starts from relief; assume a start is at least his mean outing.
    starting_outs = np.maximum(outs - outs_per_relief * (games - starts), outs * starts / games)
    starting_outs = np.minimum(starting_outs, _OUTS_PER_GAME * starts)
    relief_outs = np.where(games > starts, outs - starting_outs, 0)
    team_indices = pitchers["team"].factorize()[0]
    runs_per_out = runs / outs.clip(min=1)
    bullpen_runs = np.bincount(team_indices, relief_outs * runs_per_out)
    with np.errstate(invalid="ignore", divide="ignore"):
        bullpen = bullpen_runs / np.bincount(team_indices, relief_outs)
        outs_per_start = starting_outs / starts
    return outs_per_start * runs_per_out + (_OUTS_PER_GAME - outs_per_start) * bullpen[team_indices]
