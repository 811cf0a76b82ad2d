"""Bin a season's scores, and fit a Weibull mixture to each team."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core import formats
from xwins.core.arrays import Floats
from xwins.core.cache import cached
from xwins.core.models.weibull import likelihood
from xwins.core.models.weibull.likelihood import BIN_COUNT, FitMethod, Grid, choose_grid
from xwins.core.models.weibull.mixture import SIDES, Mixtures
from xwins.core.models.weibull.optimizer import MAX_ITERATIONS, fit_mixtures
from xwins.core.season import Has, Season

MIN_GAMES = 10


@dataclass(frozen=True)
class SeasonFit:
    """Fitted mixtures, a row for each of `teams`. `declined` maps every other team to a reason."""

    teams: pd.Index
    grid: Grid
    pairs: Floats  # Games by team, bin of runs scored and bin of runs allowed.
    mixtures: Mixtures
    declined: dict[str, str]

    @property
    def counts(self) -> Floats:
        """Game counts, of shape (team, side, bin)."""
        return compute_marginal_counts(self.pairs)

    @property
    def games(self) -> Floats:
        return self.pairs.sum(axis=(1, 2))

    def compute_probabilities(self) -> Floats:
        """Return the fitted probabilities, of shape (team, side, bin)."""
        return self.mixtures.compute_bin_probabilities(self.grid.edges).sum(axis=2)

    def compute_log_likelihood(self) -> Floats:
        logs = np.log(np.maximum(self.compute_probabilities(), likelihood.MIN_PROBABILITY))
        return (self.counts * logs).sum(axis=(1, 2))


@cached
def fit_season(
    season: Season,
    components: int,
    method: FitMethod = FitMethod.MLE,
    max_iterations: int = MAX_ITERATIONS,
) -> SeasonFit:
    """Fit `components` Weibulls to each side of every team's untied games, by `method`."""
    season.require(Has.SCORES)
    is_untied = mask_untied_games(season)
    runs = np.column_stack([season.games[side].to_numpy()[is_untied] for side in SIDES])
    team_indices = season.team_indices[is_untied]
    grid = choose_grid(runs, team_indices)
    scored, allowed = grid.find_bins(runs).T
    shape = (len(season.teams), BIN_COUNT, BIN_COUNT)
    cells = np.ravel_multi_index((team_indices, scored, allowed), shape)
    pairs = np.bincount(cells, minlength=np.prod(shape)).reshape(shape).astype(float)

    counts = compute_marginal_counts(pairs)
    reasons = _validate_counts(counts, season.teams["problem"].tolist())
    eligible = np.flatnonzero(reasons == "")
    result = fit_mixtures(counts[eligible], grid, components, method, max_iterations)
    reasons[eligible[~result.converged]] = "The search for its best fit did not converge."
    is_fitted = reasons == ""
    return SeasonFit(
        season.teams.index[is_fitted],
        grid,
        pairs[is_fitted],
        likelihood.unpack_parameters(result.vectors[result.converged]),
        dict(zip(season.teams.index[~is_fitted], reasons[~is_fitted], strict=True)),
    )


def mask_untied_games(season: Season) -> NDArray[np.bool_]:
    """Mask the rows of `season.games` that are neither ties nor forfeits with an equal score."""
    games = season.games
    has_equal_score = games["runs_scored"].to_numpy() == games["runs_allowed"].to_numpy()
    return (games["result"] != "T").to_numpy() & ~has_equal_score


def compute_marginal_counts(pairs: Floats) -> Floats:
    """Sum joint counts (team, scored bin, allowed bin) to marginal ones (team, side, bin)."""
    return np.stack([pairs.sum(axis=2), pairs.sum(axis=1)], axis=1)


def _validate_counts(counts: Floats, problems: list[str]) -> NDArray[np.object_]:
    """Return the reason that each team cannot be fitted, or "" if it can."""

    def validate_team(games: float, scored_bins: int, allowed_bins: int) -> str:
        if games < MIN_GAMES:
            played = formats.format_count(games, "win or loss", "wins and losses")
            return f"A curve needs at least {MIN_GAMES} games to fit, and it has {played}."
        if min(scored_bins, allowed_bins) < 2:
            side = "scored" if scored_bins < 2 else "allowed"
            return f"Its runs {side} fall in the same bin every game, so there is no spread to fit."
        return ""

    teams = zip(problems, counts[:, 0].sum(axis=1), (counts > 0).sum(axis=2).tolist(), strict=True)
    return np.array(
        [problem or validate_team(games, *bins) for problem, games, bins in teams], object
    )
