"""The fuzzy Markov regression of winning percentage on the factors."""

import functools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.transitions import dlad
from xwins.core.analysis.transitions.chain import (
    DEFAULT_CONFIDENCE,
    FULL_SEASON_GAMES,
    ChainConfig,
    fit_chain,
)
from xwins.core.analysis.transitions.factor_analysis import (
    find_independent_columns,
    standardize_columns,
)
from xwins.core.analysis.transitions.factors import Factor, find_factors
from xwins.core.analysis.transitions.markov import TriangularNumbers, build_quantile_partition
from xwins.core.analysis.transitions.scope import SampleScope, select_seasons
from xwins.core.arrays import Floats
from xwins.core.cache import cached_on_disk, compute_digest
from xwins.core.errors import Unavailable
from xwins.core.season.dataset import Dataset

VARIABLE_KINDS = ("all", "counts", "ratios")
RESAMPLE_COUNT = 400
MIN_SEASONS_PER_COEFFICIENT = 2
INTERCEPT, SPREAD = "Intercept", "Error spread"
_COLLINEARITY_TOLERANCE = 0.01  # The minimum 1 − R² of a factor on the earlier ones.


@dataclass(frozen=True)
class RegressionConfig:
    kind: str = "ratios"  # One of `VARIABLE_KINDS`.
    grouping: str = "paper"  # One of `GROUPINGS`.
    transition: tuple[int, int] | None = None  # Restrict to this transition's later seasons.
    fuzzy_response: bool = False  # Fuzzify winning percentage with the states' triangles.


@dataclass(frozen=True, eq=False)
class Observations:
    """The arrays that a bootstrap needs, so that a worker process loads no dataset."""

    predictors: Floats
    response: Floats

    @functools.cached_property
    def fingerprint(self) -> str:
        return compute_digest(
            self.predictors.shape, self.predictors.tobytes(), self.response.tobytes()
        )


@dataclass(frozen=True, eq=False)
class Regression:
    factors: list[Factor]
    observations: Observations
    fit: dlad.DladFit
    wins_per_deviation: float  # Wins per 162 games in one standard deviation of winning percentage.
    notes: tuple[str, ...]
    coverage_note: str  # As in `FactorSet`. It is also the first of `notes`.

    @property
    def team_seasons(self) -> int:
        return len(self.observations.response)

    @property
    def error(self) -> tuple[float, float, float]:
        """The fuzzy error's (spread, low, high).

        For crisp data, step 3 gives zero width, so the median absolute residual is used.
        """
        low, high = self.fit.error_low, self.fit.error_high
        if np.isclose(low, high):
            low, high = -self.fit.median_absolute_residual, self.fit.median_absolute_residual
        return (high - low) / 2, low, high


@cached_on_disk
def fit_regression(
    dataset: Dataset, scope: SampleScope, chain_config: ChainConfig, config: RegressionConfig
) -> Regression:
    """Regress standardized winning percentage on the same season's factors, by DLAD.

    `chain_config` defines the states for `config.transition` and `config.fuzzy_response`. Raises
    `Unavailable` with fewer than `MIN_SEASONS_PER_COEFFICIENT` team-seasons per coefficient.
    """
    factor_set = find_factors(dataset, scope, config.grouping)
    factors, notes = _drop_collinear_factors(factor_set.select_kind(config.kind))
    shares = select_seasons(dataset, scope)["share"].to_numpy(float)[factor_set.rows]
    rows = np.arange(len(shares))
    if config.transition:
        chain = fit_chain(dataset, scope, chain_config)
        next_rows = chain.select_pairs(config.transition)["next_row"].to_numpy()
        rows = np.searchsorted(factor_set.rows, next_rows[np.isin(next_rows, factor_set.rows)])
    if len(rows) < (needed := MIN_SEASONS_PER_COEFFICIENT * (len(factors) + 1)):
        raise Unavailable(
            f"The regression has {len(factors) + 1} coefficients, so it needs at least {needed} "
            f"team-seasons, and this has {len(rows) or 'none'}. {factor_set.coverage_note}".rstrip()
        )
    scores = standardize_columns(shares)
    response = TriangularNumbers.from_crisp(scores[rows])
    if config.fuzzy_response:
        partition = build_quantile_partition(scores, chain_config.states)
        response = partition.to_triangles(scores[rows])
    predictors = np.column_stack([factor.scores[rows] for factor in factors])
    return Regression(
        factors,
        Observations(predictors, response.centroid),
        dlad.fit_dlad(TriangularNumbers.from_crisp(predictors), response),
        FULL_SEASON_GAMES * float(shares.std(ddof=1)),
        tuple(filter(None, (factor_set.coverage_note, *factor_set.notes[config.kind], *notes))),
        factor_set.coverage_note,
    )


@cached_on_disk
def bootstrap_regression(observations: Observations) -> Floats:
    """Return `RESAMPLE_COUNT` rows of bootstrapped coefficients, for any confidence level."""
    return dlad.bootstrap_coefficients(
        observations.predictors, observations.response, RESAMPLE_COUNT
    )


def build_coefficient_table(
    regression: Regression, resamples: Floats | None, confidence: float = DEFAULT_CONFIDENCE
) -> pd.DataFrame:
    """Build a row for the intercept, each factor and the fuzzy error.

    Columns: term, variables, coefficient, low and high, in standard deviations of the response,
    and wins, wins_low and wins_high, per 162 games. Intervals are NaN if `resamples` is None.
    """
    coefficients = regression.fit.coefficients
    intervals = np.full((2, len(coefficients)), np.nan)
    if resamples is not None:
        intervals = np.quantile(resamples, [(1 - confidence) / 2, (1 + confidence) / 2], axis=0)
    # Round, since the solver only approaches coefficients that the penalty sets to zero.
    figures = (
        np.column_stack([np.vstack([coefficients, intervals]), regression.error]).round(7) + 0.0
    )
    in_wins = figures * regression.wins_per_deviation
    return pd.DataFrame(
        {
            "term": [INTERCEPT, *(factor.name for factor in regression.factors), SPREAD],
            "variables": ["", *(factor.variables for factor in regression.factors), ""],
            **dict(zip(("coefficient", "low", "high"), figures, strict=True)),
            **dict(zip(("wins", "wins_low", "wins_high"), in_wins, strict=True)),
        }
    )


def _drop_collinear_factors(factors: list[Factor]) -> tuple[list[Factor], list[str]]:
    """Return `factors` without nearly collinear ones, and a note that names those dropped."""
    retained = find_independent_columns(
        np.column_stack([f.scores for f in factors]), _COLLINEARITY_TOLERANCE
    )
    dropped = [f"“{factor.name}”" for index, factor in enumerate(factors) if index not in retained]
    notes = [f"Left out, as only repeating other factors: {formats.format_list(dropped)}."]
    return [factors[index] for index in retained], notes if dropped else []
