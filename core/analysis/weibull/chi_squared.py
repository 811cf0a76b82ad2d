"""Luo and Miller's χ² tests: goodness of fit, and independence of runs scored and allowed."""

import enum
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
lazy from scipy.special import chdtri

from xwins.core.analysis.statistics import SIGNIFICANCE_LEVEL, compute_chi_squared_p_value
from xwins.core.arrays import Floats
from xwins.core.models.weibull.fit import SeasonFit
from xwins.core.models.weibull.likelihood import BIN_COUNT

MIN_GAMES_TO_TEST = 30

_CONFIDENCE_LEVELS = (0.95, 0.99)
_FITTING_ITERATIONS = 60


class Verdict(enum.StrEnum):
    PASSES = "passes"
    BORDERLINE = "borderline"  # Rejected only without the Bonferroni correction.
    FAILS = "fails"
    UNTESTED = "too few games"


TEST_LABELS = frozendict(fit="Goodness of fit", independence="Independence")


def compute_test_columns(fit: SeasonFit) -> dict[str, ArrayLike]:
    """Return the chi2_, df_, p_ and verdict_ columns of each test, for the teams of `fit`."""
    expected = fit.games[:, None, None] * fit.compute_probabilities()
    # The paper subtracts one more degree of freedom than the parameter count implies.
    freedom = 2 * (BIN_COUNT - 1) - 1 - fit.mixtures.count_effective_parameters()
    observed_pairs, expected_pairs, pair_freedom = build_contingency_tables(fit.pairs)
    results = {
        "fit": (_compute_chi_squared(fit.counts, expected), freedom),
        "independence": (_compute_chi_squared(observed_pairs, expected_pairs), pair_freedom),
    }
    columns: dict[str, ArrayLike] = {}
    for key, (statistic, degrees) in results.items():
        testable = (degrees > 0) & (fit.games >= MIN_GAMES_TO_TEST)
        p = np.full(len(statistic), np.nan)
        p[testable] = list(
            map(compute_chi_squared_p_value, statistic[testable], degrees[testable], strict=True)
        )
        columns[f"chi2_{key}"], columns[f"df_{key}"] = statistic, np.maximum(degrees, 0)
        columns[f"p_{key}"] = p
        columns[f"verdict_{key}"] = np.select(
            [~testable, p >= SIGNIFICANCE_LEVEL, p * len(fit.teams) >= SIGNIFICANCE_LEVEL],
            [Verdict.UNTESTED.value, Verdict.PASSES.value, Verdict.BORDERLINE.value],
            Verdict.FAILS.value,
        )
    return columns


def build_contingency_tables(pairs: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each team's observed and expected 12 × 12 tables, and its degrees of freedom.

    `pairs` has shape (team, scored bin, allowed bin). Games are not tied, so the diagonal is
    excluded, with any game whose scores share a bin. Expected counts under quasi-independence
    come from iterative proportional fitting.
    """
    size = BIN_COUNT - 1
    merging = np.eye(BIN_COUNT, size)
    merging[-1, -1] = 1
    off_diagonal = 1 - np.eye(size)
    observed = merging.T @ pairs @ merging * off_diagonal
    row_totals, column_totals = observed.sum(axis=2), observed.sum(axis=1)

    def fit_margin(totals: Floats, other: Floats) -> Floats:
        return totals / np.maximum(other.sum(axis=1, keepdims=True) - other, 1e-12)

    columns = column_totals
    for _ in range(_FITTING_ITERATIONS):
        rows = fit_margin(row_totals, columns)
        columns = fit_margin(column_totals, rows)
    expected = rows[:, :, None] * columns[:, None, :] * off_diagonal
    margins = (row_totals > 0).sum(axis=1) + (column_totals > 0).sum(axis=1)
    return observed, expected, (expected > 0).sum(axis=(1, 2)) - np.maximum(margins - 1, 0)


def compute_critical_values(degrees_of_freedom: float, team_count: int = 1) -> list[float]:
    """Return the χ² critical values at 95% and 99%, Bonferroni-corrected for `team_count`."""
    return [
        float(chdtri(degrees_of_freedom, (1 - level) / team_count)) for level in _CONFIDENCE_LEVELS
    ]


def build_critical_value_table(team: Mapping[str, Any], team_count: int) -> pd.DataFrame:
    """Build a row for each test that applies to `team`, a row of `build_fit_table`."""
    limits = ["alone_95", "alone_99", "bonferroni_95", "bonferroni_99"]
    rows = [
        (
            test,
            *(team[f"{name}_{key}"] for name in ("chi2", "df", "p")),
            *compute_critical_values(team[f"df_{key}"]),
            *compute_critical_values(team[f"df_{key}"], team_count),
        )
        for key, test in TEST_LABELS.items()
        if team[f"verdict_{key}"] != Verdict.UNTESTED
    ]
    return pd.DataFrame(rows, columns=["test", "chi2", "df", "p", *limits])


def build_independence_table(fit: SeasonFit, team: str) -> pd.DataFrame:
    """Build a row for each cell of the contingency table of `team`, in row-major order.

    Columns: runs_scored, runs_allowed, games, expected and residual (Pearson's; NaN where the
    expected count is 0).
    """
    observed, expected, _ = build_contingency_tables(fit.pairs[fit.teams == team])
    labels = [*fit.grid.labels[:-2], f"{fit.grid.edges[-2] + 0.5:.0f}+"]
    return pd.DataFrame(
        {
            "runs_scored": np.repeat(labels, len(labels)),
            "runs_allowed": np.tile(labels, len(labels)),
            "games": observed.ravel().astype(int),
            "expected": expected.ravel(),
            "residual": compute_pearson_residuals(observed, expected).ravel(),
        }
    )


def compute_pearson_residuals(observed: Floats, expected: Floats) -> Floats:
    """Return (observed − expected) / √expected, or NaN where `expected` is 0."""
    return (observed - expected) / np.sqrt(np.where(expected > 0, expected, np.nan))


def _compute_chi_squared(observed: Floats, expected: Floats) -> Floats:
    return np.nansum(compute_pearson_residuals(observed, expected) ** 2, axis=(1, 2))
