"""Factor analysis by principal components and varimax (section 2.1)."""

from dataclasses import dataclass

import numpy as np

from xwins.core.analysis.transitions.markov import ChiSquare
from xwins.core.arrays import Floats

MIN_EIGENVALUE = 0.8
_MAX_ITERATIONS = 1000
_COLLINEARITY_TOLERANCE = 1e-8


@dataclass(frozen=True)
class Adequacy:
    """Tests of whether variables are correlated enough for factor analysis."""

    kmo: float  # Kaiser–Meyer–Olkin, from 0 to 1.
    bartlett: ChiSquare  # Null hypothesis: the variables are uncorrelated.


def standardize_columns(values: Floats) -> Floats:
    """Convert each column of `values` to z-scores, imputing NaN with the column's mean."""
    centered = np.nan_to_num(values - np.nanmean(values, axis=0))
    return centered / centered.std(axis=0, ddof=1)


def compute_correlations(standardized: Floats, others: Floats | None = None) -> Floats:
    return standardized.T @ (standardized if others is None else others) / (len(standardized) - 1)


def compute_rotated_scores(standardized: Floats) -> Floats:
    """Return varimax-rotated scores of the components with eigenvalues above `MIN_EIGENVALUE`.

    Columns are standardized, sorted by explained variance, and signed so that the loading of
    largest magnitude is positive.
    """
    eigenvalues, vectors = np.linalg.eigh(compute_correlations(standardized))
    retained = eigenvalues > MIN_EIGENVALUE
    loadings = rotate_varimax(vectors[:, retained] * np.sqrt(eigenvalues[retained]))
    loadings = loadings[:, np.argsort(-(loadings**2).sum(axis=0), kind="stable")]
    # Rounding breaks ties between equal loadings in favor of the first variable.
    leaders = np.abs(loadings).round(9).argmax(axis=0)
    loadings = loadings * np.sign(loadings[leaders, np.arange(len(leaders))])
    return standardized @ np.linalg.pinv(loadings).T


def compute_first_component(standardized: Floats) -> Floats:
    """Return the first principal component's z-scores, signed to rise with the first column."""
    eigenvalues, vectors = np.linalg.eigh(compute_correlations(standardized))
    weights = vectors[:, -1] / np.sqrt(eigenvalues[-1])
    return standardized @ (weights if weights[0] >= 0 else -weights)


def rotate_varimax(loadings: Floats) -> Floats:
    """Rotate `loadings` (variable, factor) by pairwise varimax with Kaiser normalization."""
    lengths = np.maximum(np.linalg.norm(loadings, axis=1, keepdims=True), 1e-12)
    rotated = loadings / lengths
    pairs = list(zip(*np.triu_indices(loadings.shape[1], 1), strict=True))
    for _ in range(_MAX_ITERATIONS):
        max_angle = 0.0
        for first, second in pairs:
            # With the two factors as the complex plane, the best angle has a closed form.
            points = rotated[:, first] + 1j * rotated[:, second]
            moment = np.mean(points**4) - np.mean(points**2) ** 2
            angle = float(np.angle(moment)) / 4 if abs(moment) > 1e-12 else 0.0
            points *= np.exp(-1j * angle)
            rotated[:, first], rotated[:, second] = points.real, points.imag
            max_angle = max(max_angle, abs(angle))
        if max_angle < 1e-8:
            return rotated * lengths
    raise ArithmeticError("The varimax rotation did not converge.")


def find_independent_columns(standardized: Floats, tolerance: float) -> list[int]:
    """Select, in order, each column whose 1 − R² on those already selected exceeds `tolerance`."""
    matrix = compute_correlations(standardized)
    retained: list[int] = []
    for column in range(len(matrix)):
        shared = matrix[retained, column]
        if 1 - shared @ np.linalg.solve(matrix[np.ix_(retained, retained)], shared) > tolerance:
            retained.append(column)
    return retained


def compute_adequacy(standardized: Floats) -> Adequacy | None:
    """Compute KMO and Bartlett's test; None with fewer than two linearly independent columns.

    Neither is defined for collinear columns (slugging is batting average plus ISO), so those are
    dropped.
    """
    retained = find_independent_columns(standardized, _COLLINEARITY_TOLERANCE)
    if len(retained) < 2:
        return None
    n, p, r = len(standardized), len(retained), compute_correlations(standardized[:, retained])
    inverse = np.linalg.inv(r)
    partial = inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))
    plain_squares, partial_squares = (np.sum(np.triu(matrix, 1) ** 2) for matrix in (r, partial))
    chi_squared = -(n - 1 - (2 * p + 5) / 6) * np.linalg.slogdet(r)[1]
    return Adequacy(
        float(plain_squares / (plain_squares + partial_squares)),
        ChiSquare(float(chi_squared), p * (p - 1) // 2),
    )
