"""Damped Fisher scoring within bounds, on many independent problems at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xwins.core.arrays import Floats
from xwins.core.models.weibull import likelihood
from xwins.core.models.weibull.likelihood import BASEBALL_GRID, FitMethod, Grid, estimate_shape
from xwins.core.models.weibull.mixture import LOCATION, Mixtures

MAX_ITERATIONS = 400

# A problem converges when its predicted gain falls below the tolerance, which grows with each
# iteration so that fits on a flat ridge (two near-equal components) terminate.
_INITIAL_TOLERANCE, _TOLERANCE_GROWTH, _MAX_TOLERANCE = 1e-7, 1.3, 1e-3
_INITIAL_DAMPING, _MIN_DAMPING, _BOUND_DAMPING = 0.2, 1e-6, 1e30


class OptimizeResult(NamedTuple):
    """The final parameter vector, loss and convergence flag of each problem."""

    vectors: Floats
    loss: Floats
    converged: NDArray[np.bool_]


class _Iterate(NamedTuple):
    vectors: Floats
    loss: Floats
    negative_gradient: Floats
    information: Floats


def minimize_loss(
    starts: Floats, counts: Floats, grid: Grid, method: FitMethod, max_iterations: int
) -> OptimizeResult:
    """Minimize the loss from each row of `starts`, by damped Fisher scoring within bounds.

    `counts` has shape (problem, side, bin). Problems are independent, and solved as one batch.
    """
    problem_count, size = starts.shape
    low, high = likelihood.compute_bounds(grid, (size + 1) // 4)
    current = _evaluate_loss(np.clip(starts, low, high), counts, grid, method)
    result = OptimizeResult(
        current.vectors.copy(), current.loss.copy(), np.zeros(problem_count, bool)
    )
    rows, damping = np.arange(problem_count), np.full(problem_count, _INITIAL_DAMPING)
    for iteration in range(max_iterations):
        step, predicted_gain = _compute_step(current, damping, low, high)
        trial = _evaluate_loss((current.vectors + step).clip(low, high), counts, grid, method)
        gain = current.loss - trial.loss
        fallback_factor = np.where(gain > 0.25 * predicted_gain, 1, 4)
        damping_factor = np.where(gain > 0.6 * predicted_gain, 0.25, fallback_factor)
        damping = (damping * damping_factor).clip(min=_MIN_DAMPING)
        if len(rejected := np.flatnonzero(~(gain > 0))):
            for new, old in zip(trial, current, strict=True):
                new[rejected] = old[rejected]
        current = trial

        result.vectors[rows], result.loss[rows] = current.vectors, current.loss
        is_converged = predicted_gain < min(
            _INITIAL_TOLERANCE * _TOLERANCE_GROWTH**iteration, _MAX_TOLERANCE
        )
        if is_converged.any():
            result.converged[rows[is_converged]] = True
            active = np.flatnonzero(~is_converged)
            rows, counts, damping = rows[active], counts[active], damping[active]
            current = _Iterate(*(values[active] for values in current))
        if not len(rows):
            break
    return result


def _compute_step(
    current: _Iterate, damping: Floats, low: Floats, high: Floats
) -> tuple[Floats, Floats]:
    """Return the Levenberg–Marquardt step, and the decrease in loss that it predicts."""
    # A parameter at an active bound is fixed by very large damping.
    is_bounded = np.where(
        current.negative_gradient < 0, current.vectors <= low, current.vectors >= high
    )
    system = current.information.copy()
    np.einsum("nii->ni", system)[:] += np.where(is_bounded, _BOUND_DAMPING, damping[:, None])
    step = np.linalg.solve(system, current.negative_gradient[..., None])[..., 0]
    return step, (step * (current.negative_gradient + damping[:, None] * step)).sum(axis=1) / 2


def _evaluate_loss(vectors: Floats, counts: Floats, grid: Grid, method: FitMethod) -> _Iterate:
    """Evaluate the loss, its negative gradient and the Fisher information at `vectors`."""
    probabilities, jacobian = likelihood.compute_probabilities_and_jacobian(vectors, grid)
    loss, negative_gradient, curvature = likelihood.compute_loss(method, counts, probabilities)
    slopes = (jacobian @ negative_gradient[..., None])[..., 0]
    blocks = (jacobian * curvature[:, :, None]) @ jacobian.swapaxes(2, 3)

    # The two sides share only their last parameter, the shape.
    problem_count, size = vectors.shape
    side_size = size // 2
    gradient, matrix = np.empty((problem_count, size)), np.zeros((problem_count, size, size))
    gradient[:, :side_size], gradient[:, side_size:] = slopes[:, 0, :side_size], slopes[:, 1]
    gradient[:, -1] += slopes[:, 0, side_size]
    matrix[:, :side_size, :side_size] = blocks[:, 0, :side_size, :side_size]
    matrix[:, side_size:, side_size:] = blocks[:, 1]
    matrix[:, :side_size, -1] = matrix[:, -1, :side_size] = blocks[:, 0, side_size, :side_size]
    matrix[:, -1, -1] += blocks[:, 0, side_size, side_size]
    return _Iterate(vectors, loss, gradient, matrix)


MAX_COMPONENTS = 3

_BATCH_SIZE = 128  # Teams. Larger batches exceed the CPU cache, and are no faster.
_MIN_GAIN = 1e-4  # A component that adds less log-likelihood gets zero weight.

# Initial values of a new component: (offset from the mean log-scale × shape, weight). Local
# optima differ in which tail the new component fits on each side.
_RARE_LOW, _LOW, _HIGH, _RARE_HIGH = (-1.5, 0.08), (-1.5, 0.3), (1.3, 0.1), (2.8, 0.03)
_STARTS = np.array(
    [
        (_LOW, _LOW),
        (_RARE_LOW, _RARE_LOW),
        (_RARE_HIGH, _RARE_HIGH),
        (_RARE_LOW, _HIGH),
        (_HIGH, _RARE_LOW),
        (_HIGH, _HIGH),
    ]
)
_SHAPE_MULTIPLIER = 1.4  # Each added component narrows the others, so the shape rises.
# Three components also have trimodal optima, far from any two-component fit. These initial
# scales are relative to the geometric mean scale, for baseball's variance.
_TRIMODAL_SCALES = np.array([(0.4, 0.9, 1.7), (0.45, 1.1, 2.2)])
_TRIMODAL_WEIGHTS = np.array([(0.25, 0.45, 0.3), (0.35, 0.5, 0.15)])


def fit_mixtures(
    counts: Floats,
    grid: Grid,
    components: int,
    method: FitMethod,
    max_iterations: int = MAX_ITERATIONS,
) -> OptimizeResult:
    """Fit a mixture to each team's binned runs. Its loss never exceeds a smaller mixture's.

    Args:
        counts: Game counts, of shape (team, side, bin).
        grid: The bins and parameter bounds.
        components: The number of Weibulls on each side, from 1 to `MAX_COMPONENTS`.
        max_iterations: The limit for each start, after which it counts as not converged.
    """
    scaled = counts * (likelihood.NORMALIZED_GAME_COUNT / counts.sum(axis=2, keepdims=True))
    batches = []
    for offset in range(0, max(len(counts), 1), _BATCH_SIZE):
        batch = scaled[offset : offset + _BATCH_SIZE]
        best = minimize_loss(
            initialize_single_weibull(batch, grid), batch, grid, method, max_iterations
        )
        for _ in range(1, components):
            best = _add_component(best, batch, grid, method, max_iterations)
        batches.append(best)
    return OptimizeResult(*map(np.concatenate, zip(*batches, strict=True)))


def initialize_single_weibull(counts: Floats, grid: Grid) -> Floats:
    """Return each team's initial one-component vector, by the method of moments."""
    shares, runs = counts / counts.sum(axis=2, keepdims=True), grid.centers - LOCATION
    means = (shares * runs).sum(axis=2)
    variation = np.sqrt((shares * (runs / means[..., None] - 1) ** 2).sum(axis=2).mean(axis=1))
    shape = estimate_shape(variation).clip(*grid.shape_bounds)
    return np.log(np.column_stack([means * (1 + 0.2 / shape[:, None]), shape]))


def initialize_mixtures(vectors: Floats, grid: Grid) -> Floats:
    """Extend `vectors` by one component, giving initial values of shape (team, start, vector)."""
    smaller = likelihood.unpack_parameters(vectors)
    starts = [
        _insert_component(smaller, start[:, 0], start[:, 1], _SHAPE_MULTIPLIER) for start in _STARTS
    ]
    if smaller.scales.shape[2] == 2:
        steep = np.full(len(vectors), 0.8 * grid.shape_bounds[1])
        spread = BASEBALL_GRID.shape_bounds[1] / grid.shape_bounds[1]
        for relative_scales, weights in zip(_TRIMODAL_SCALES, _TRIMODAL_WEIGHTS, strict=True):
            scales = np.exp(_compute_mean_log_scale(smaller)) * relative_scales**spread
            starts.append(Mixtures(scales, np.broadcast_to(weights, scales.shape), steep))
    return np.stack([likelihood.pack_parameters(start) for start in starts], axis=1)


def _add_component(
    smaller: OptimizeResult, counts: Floats, grid: Grid, method: FitMethod, max_iterations: int
) -> OptimizeResult:
    """Refit `smaller` with one more component, keeping each team's best start."""
    starts = initialize_mixtures(smaller.vectors, grid)
    team_count, start_count, size = starts.shape
    candidates = minimize_loss(
        starts.reshape(-1, size), counts.repeat(start_count, axis=0), grid, method, max_iterations
    )
    best_starts = candidates.loss.reshape(team_count, start_count).argmin(axis=1)
    best_indices = best_starts + start_count * np.arange(team_count)
    best = OptimizeResult(*(values[best_indices] for values in candidates))

    no_better = best.loss > smaller.loss - _MIN_GAIN
    padded = _insert_component(
        likelihood.unpack_parameters(smaller.vectors), np.zeros(2), np.full(2, 1e-30), 1
    )
    best.vectors[no_better] = likelihood.pack_parameters(padded)[no_better]
    best.loss[no_better] = smaller.loss[no_better]
    best.converged[no_better] = smaller.converged[no_better]
    return best


def _insert_component(
    old: Mixtures, offset: Floats, weight: Floats, shape_multiplier: float
) -> Mixtures:
    """Add a component of `weight` at `offset` to each side, preserving the mean log-scale."""
    new_weight, distance = weight[:, None], offset[:, None] / old.shape[:, None, None]
    new_scale = _compute_mean_log_scale(old) + distance
    log_scales = np.concatenate([new_scale, np.log(old.scales)], axis=2) - new_weight * distance
    weights = [np.broadcast_to(new_weight, new_scale.shape), old.weights * (1 - new_weight)]
    return Mixtures(
        np.exp(log_scales), np.concatenate(weights, axis=2), old.shape * shape_multiplier
    )


def _compute_mean_log_scale(mixtures: Mixtures) -> Floats:
    return (mixtures.weights * np.log(mixtures.scales)).sum(axis=2, keepdims=True)
