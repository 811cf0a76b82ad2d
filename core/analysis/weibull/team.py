"""One team's Weibull fit: histogram, parameters, moments and bootstrap intervals."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from xwins.core.analysis.weibull.chi_squared import compute_pearson_residuals
from xwins.core.analysis.weibull.league import (
    MIXTURE_LABELS,
    FitConfig,
    LeagueFit,
    TeamFit,
    fit_league,
)
from xwins.core.arrays import Floats
from xwins.core.cache import cached_on_disk
from xwins.core.errors import Unavailable
from xwins.core.models.weibull import likelihood
from xwins.core.models.weibull.fit import mask_untied_games
from xwins.core.models.weibull.likelihood import BIN_COUNT
from xwins.core.models.weibull.mixture import SIDES, count_parameters
from xwins.core.models.weibull.optimizer import fit_mixtures
from xwins.core.season import Season

SIDE_NAMES = dict(zip(SIDES, ("Runs scored", "Runs allowed"), strict=True))
RESAMPLE_COUNT = 400

_SEED = 183


def build_histogram_table(team_fit: TeamFit) -> pd.DataFrame:
    """Build a row per side and bin, with observed and expected game counts.

    Columns: side, runs, games, fitted, residual, single (one Weibull's, or NaN if that fit did
    not converge), and component_1 onward.
    """
    fit, single = team_fit.league.fit, team_fit.league.single
    counts, game_count = fit.counts[team_fit.index], fit.games[team_fit.index]
    shares = team_fit.mixture.sort_components().compute_bin_probabilities(fit.grid.edges)[0]
    fitted = game_count * shares.sum(axis=1)
    single_shares = single.compute_probabilities()[single.teams == team_fit.row["team"]]
    return pd.DataFrame(
        {
            "side": np.repeat(SIDES, BIN_COUNT),
            "runs": fit.grid.labels * 2,
            "games": counts.ravel().astype(int),
            "fitted": fitted.ravel(),
            "residual": compute_pearson_residuals(counts, fitted).ravel(),
            "single": game_count * single_shares.ravel() if len(single_shares) else np.nan,
            **{
                f"component_{index + 1}": game_count * shares[:, index].ravel()
                for index in range(shares.shape[1])
            },
        }
    )


def build_component_table(team_fit: TeamFit) -> pd.DataFrame:
    """Build a row per unpruned component: side, weight, scale, and note (if at a bound)."""
    mixture = team_fit.mixture.prune_components()
    low, high = team_fit.league.fit.grid.scale_bounds

    def describe_bound(scale: float) -> str:
        ends = {"at the lower limit": low, "at the upper limit": high}
        return "".join(text for text, end in ends.items() if np.isclose(scale, end))

    rows = [
        (SIDE_NAMES[side], weight, scale, describe_bound(scale))
        for side, weights, scales in zip(SIDES, mixture.weights[0], mixture.scales[0], strict=True)
        for weight, scale in zip(weights, scales, strict=True)
        if weight > 0
    ]
    return pd.DataFrame(rows, columns=["side", "weight", "scale", "note"])


def build_moment_table(season: Season, team_fit: TeamFit) -> pd.DataFrame:
    """Build a row per side and source (Real or Fitted), with a column for each moment."""
    fitted = team_fit.mixture.compute_moments()
    games = _select_untied_games(season, team_fit.row["team"])
    rows: list[tuple[object, ...]] = []
    for side_index, side in enumerate(SIDES):
        runs = games[side]
        observed = (runs.mean(), runs.var(), runs.skew(), runs.kurt())
        rows.append((SIDE_NAMES[side], "Real", *observed))
        rows.append(
            (SIDE_NAMES[side], "Fitted", *(moments[0, side_index] for moments in fitted.values()))
        )
    return pd.DataFrame(rows, columns=["side", "source", *fitted])


def build_model_selection_table(leagues: Iterable[LeagueFit], team: str) -> pd.DataFrame:
    """Build the row of `team` in each of `leagues` that fits it, plus curves and parameters."""
    return pd.DataFrame(
        {
            "curves": MIXTURE_LABELS[league.config.components],
            "parameters": count_parameters(league.config.components),
            **league.get_team(team).row,
        }
        for league in leagues
        if team not in league.fit.declined
    )


@dataclass(frozen=True)
class BootstrapResult:
    """Expected and actual wins in each bootstrap resample of a team's games."""

    expected_wins: Floats
    wins: Floats

    @property
    def interval(self) -> Floats:
        return np.quantile(self.expected_wins, [0.025, 0.975])

    @property
    def gap_interval(self) -> Floats:
        return np.quantile(self.wins - self.expected_wins, [0.025, 0.975])


@cached_on_disk
def bootstrap_wins(season: Season, team: str, config: FitConfig) -> BootstrapResult:
    """Refit `RESAMPLE_COUNT` seeded resamples of the games of `team`.

    Raises `Unavailable` if fewer than 99% of the refits converge.
    """
    team_fit = fit_league(season, config).get_team(team)
    games, grid = _select_untied_games(season, team), team_fit.league.fit.grid
    # Resample counts of unique outcomes, so that the cost is independent of season length.
    outcomes = np.column_stack([grid.find_bins(games[list(SIDES)]), games["result"] == "W"])
    unique_outcomes, frequencies = np.unique(outcomes, axis=0, return_counts=True)
    resampled_counts = np.random.default_rng(_SEED).multinomial(
        len(games), frequencies / len(games), RESAMPLE_COUNT
    )
    bin_indicators: Floats = np.eye(BIN_COUNT).take(unique_outcomes[:, :2], axis=0)
    counts = np.einsum("rk,ksb->rsb", resampled_counts, bin_indicators)
    fits = fit_mixtures(counts, grid, config.components, config.method)
    if fits.converged.mean() < 0.99:
        raise Unavailable("Too many of the refits did not converge to give an interval.")
    decision_count = team_fit.row["wins"] + team_fit.row["losses"]
    shares = likelihood.unpack_parameters(fits.vectors).compute_win_probability()
    wins = resampled_counts @ unique_outcomes[:, 2] / len(games)
    return BootstrapResult(
        decision_count * shares[fits.converged], decision_count * wins[fits.converged]
    )


def _select_untied_games(season: Season, team: str) -> pd.DataFrame:
    rows = season.find_team_rows(team)
    return season.games[[*SIDES, "result"]].take(rows[mask_untied_games(season)[rows]])
