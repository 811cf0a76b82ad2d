"""The binned likelihood of Luo and Miller's section 3, for a batch of parameter vectors.

A vector holds, for runs scored and then for runs allowed, the logarithms of the scales and the
log-odds of each weight against the last; it ends with the logarithm of the shape.
"""

import enum
import functools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xwins.core.arrays import Floats
from xwins.core.models.weibull.mixture import LOCATION, Mixtures

BIN_COUNT = 13

_BASEBALL_MEAN_RANGE = (2.0, 8.0)  # Mean runs per game that use the paper's grid.


@dataclass(frozen=True)
class Grid:
    """`BIN_COUNT` bins of integer scores, open at both ends, and the parameter bounds for them."""

    first: int  # The highest score in the first bin.
    width: int
    scale_bounds: tuple[float, float]
    shape_bounds: tuple[float, float]

    @property
    def edges(self) -> Floats:
        """The boundaries between adjacent bins, in runs."""
        return self.first + 0.5 + self.width * np.arange(BIN_COUNT - 1.0)

    @functools.cached_property
    def log_edges(self) -> Floats:
        """The logarithm of each edge's distance from `LOCATION`."""
        return np.log(self.edges - LOCATION)

    @property
    def centers(self) -> Floats:
        """The midpoint of each bin, taking the open bins to have the same `width`."""
        return np.append(self.edges - self.width / 2, self.edges[-1] + self.width / 2)

    @property
    def labels(self) -> list[str]:
        tops = [self.first + self.width * step for step in range(BIN_COUNT - 1)]
        inner = [f"{top - self.width + 1}–{top}" if self.width > 1 else f"{top}" for top in tops]
        return [f"≤{self.first}" if self.first else "0", *inner[1:], f"{tops[-1] + 1}+"]

    def find_bins(self, runs: ArrayLike) -> NDArray[np.intp]:
        return np.searchsorted(self.edges, runs)


# The paper's bins and bounds, plus an upper scale bound, since larger scales are unidentifiable.
BASEBALL_GRID = Grid(first=0, width=1, scale_bounds=(2.0, 30.0), shape_bounds=(1.0, 4.0))


def choose_grid(runs: NDArray[np.int64], team_indices: NDArray[np.intp]) -> Grid:
    """Return `BASEBALL_GRID`, or for other scoring levels a grid scaled to `runs`.

    `runs` has shape (game, side), and `team_indices` gives the team of each game.
    """
    if not len(runs) or _BASEBALL_MEAN_RANGE[0] <= runs.mean() <= _BASEBALL_MEAN_RANGE[1]:
        return BASEBALL_GRID
    low, high = np.quantile(runs, [0.02, 0.98])
    width = max(1, math.ceil((high - low) / (BIN_COUNT - 2)))
    first = max(width - 1, round((low + high - width * (BIN_COUNT - 2)) / 2))

    compact_indices = np.unique(team_indices, return_inverse=True)[1]
    totals = np.stack([np.bincount(compact_indices, side - LOCATION) for side in runs.T], axis=1)
    means = totals / np.bincount(compact_indices)[:, None]
    shape = float(
        np.clip(estimate_shape(((runs - LOCATION) / means[compact_indices]).std()), 1.0, 40.0)
    )
    # The margins match those between the paper's bounds and a typical baseball fit.
    scales = (means.min() * math.exp(-1.8 / shape), means.max() * math.exp(3.0 / shape))
    return Grid(first, width, scales, (shape / 2, shape * 2.5))


def estimate_shape(variation: ArrayLike) -> Floats:
    """Approximate the Weibull shape for a coefficient of `variation` (Justus's formula)."""
    return np.maximum(variation, 1e-3) ** -1.086


NORMALIZED_GAME_COUNT = 162  # So that one tolerance suits any season length.

_MAX_LOG_ODDS = 12.0
MIN_PROBABILITY = 1e-100
# Maps survival at the edges to bin probabilities, except for the first bin's constant 1.
_DIFFERENCES = np.eye(BIN_COUNT - 1, BIN_COUNT, 1) - np.eye(BIN_COUNT - 1, BIN_COUNT)


class FitMethod(enum.Enum):
    MLE = "mle"
    LEAST_SQUARES = "least-squares"


def pack_parameters(mixtures: Mixtures) -> Floats:
    log_odds = np.log(mixtures.weights[..., :-1] / mixtures.weights[..., -1:])
    sides = np.concatenate([np.log(mixtures.scales), log_odds], axis=2)
    return np.column_stack([sides[:, 0], sides[:, 1], np.log(mixtures.shape)])


def unpack_parameters(vectors: Floats) -> Mixtures:
    log_scales, weights = _split_parameters(vectors)
    return Mixtures(np.exp(log_scales), weights, np.exp(vectors[:, -1]))


def compute_bounds(grid: Grid, components: int) -> tuple[Floats, Floats]:
    """Return the lower and upper bounds of a vector with `components` per side."""
    low, high = (
        np.array(2 * ([scale] * components + [log_odds] * (components - 1)) + [shape])
        for scale, log_odds, shape in zip(
            np.log(grid.scale_bounds),
            (-_MAX_LOG_ODDS, _MAX_LOG_ODDS),
            np.log(grid.shape_bounds),
            strict=True,
        )
    )
    return low, high


def compute_probabilities_and_jacobian(vectors: Floats, grid: Grid) -> tuple[Floats, Floats]:
    """Return probabilities (vector, side, bin) and their Jacobian (vector, side, parameter, bin).

    A side's Jacobian has only its own parameters and the shape, on which alone it depends.
    """
    log_alpha, weights = _split_parameters(vectors)
    vector_count, _, components = weights.shape
    gamma = np.exp(vectors[:, -1])[:, None, None, None]
    log_hazard = (grid.log_edges - log_alpha[..., None]) * gamma
    hazard = np.exp(log_hazard)
    survival = weights[..., None] * np.exp(-hazard)
    slope = survival * hazard

    edge_values = np.empty((vector_count, 2, 2 * components + 1, BIN_COUNT - 1))
    mixed = edge_values[:, :, -1] = _sum_components(survival)
    edge_values[:, :, :components] = slope * gamma
    shared: Floats = weights[..., :-1, None] * mixed[:, :, None]
    edge_values[:, :, components:-2] = survival[:, :, :-1] - shared
    edge_values[:, :, -2] = -_sum_components(slope * log_hazard)
    bin_values = (edge_values.reshape(-1, BIN_COUNT - 1) @ _DIFFERENCES).reshape(
        *edge_values.shape[:3], BIN_COUNT
    )
    bin_values[:, :, -1, 0] += 1
    return bin_values[:, :, -1].clip(min=MIN_PROBABILITY), bin_values[:, :, :-1]


def compute_loss(
    method: FitMethod, counts: Floats, probabilities: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return each problem's loss, and its negative gradient and curvature in `probabilities`.

    Each side's `counts` must sum to `NORMALIZED_GAME_COUNT`.
    """
    if method is FitMethod.MLE:
        loss = -counts * np.log(probabilities)
        negative_gradient, curvature = counts / probabilities, NORMALIZED_GAME_COUNT / probabilities
    else:
        # Equation 3.1, scaled to the likelihood's curvature under uniform bin probabilities.
        curvature = np.full_like(probabilities, NORMALIZED_GAME_COUNT * BIN_COUNT)
        residuals = counts / NORMALIZED_GAME_COUNT - probabilities
        loss, negative_gradient = curvature * residuals**2 / 2, curvature * residuals
    return loss.reshape(len(loss), 2 * BIN_COUNT).sum(axis=1), negative_gradient, curvature


def _split_parameters(vectors: Floats) -> tuple[Floats, Floats]:
    components = (vectors.shape[1] + 1) // 4
    sides = vectors[:, :-1].reshape(len(vectors), 2, 2 * components - 1)
    odds = np.ones((len(vectors), 2, components))
    odds[..., :-1] = np.exp(sides[..., components:])
    return sides[..., :components], odds / _sum_components(odds)[..., None]


def _sum_components(values: Floats) -> Floats:
    # NumPy's own sum is slow along so short an axis.
    return sum((values[:, :, index] for index in range(1, values.shape[2])), values[:, :, 0])
