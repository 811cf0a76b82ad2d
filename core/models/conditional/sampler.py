"""A Metropolis sampler over every series' run totals, vectorized across chains."""

import functools
import itertools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xwins.core.arrays import Floats, Ints
from xwins.core.errors import Unavailable
from xwins.core.models.conditional.moves import MoveBatch, generate_move_batches
from xwins.core.models.conditional.schedule import SeriesSchedule
from xwins.core.models.conditional.series import SeriesTables
from xwins.core.models.conditional.weights import compute_variance

DRAWS_PER_CHAIN = 100
MAX_STANDARD_ERROR = 0.1  # In wins, over 162 games or fewer.
MAX_R_HAT = 1.05

_MIN_CHAIN_COUNT, _MAX_CHAIN_COUNT = 12, 32
_MIN_STATE_SIZE = 2000  # Series × chains. Below it, NumPy's overhead makes more chains nearly free.
_WARM_UP_DRAWS = 10
_UPDATES_PER_SERIES = 5  # Proposed changes to each series between draws, on the first attempt.
_MIN_UPDATES_PER_DRAW = 120
_MAX_DOUBLINGS = 6
_MAX_UPDATES_PER_DRAW = 200_000
# The half-width of a step's uniform noise, in standard deviations of the target along the move.
_NOISE = 0.8
_MIN_NOISE = 2  # In steps.


@dataclass(frozen=True)
class AllocationSample:
    """Sampled allocations of runs, with convergence diagnostics by team."""

    indices: Ints  # A row for each series and a column for each allocation.
    mean_wins: Floats  # A row for each team.
    standard_error: Floats
    r_hat: Floats


def sample_allocations(
    schedule: SeriesSchedule, tables: SeriesTables, dispersion: float, rng: np.random.Generator
) -> AllocationSample:
    """Sample until `MAX_STANDARD_ERROR` and `MAX_R_HAT` hold for every team.

    Each failed attempt doubles the updates per draw. Raise `Unavailable` after `_MAX_DOUBLINGS`, or
    beyond `_MAX_UPDATES_PER_DRAW`.
    """
    chains = _Chains(schedule, tables, dispersion, rng)
    allowed_error = MAX_STANDARD_ERROR * np.sqrt(np.maximum(schedule.team_games / 162, 1))
    updates_per_draw = max(_UPDATES_PER_SERIES * len(schedule.games), _MIN_UPDATES_PER_DRAW)
    for _ in range(1 + _MAX_DOUBLINGS):
        indices = chains.run(generate_move_batches(schedule, rng), updates_per_draw)
        # Rao–Blackwellization: use each series' exact mean wins given its totals, not a draw.
        wins = schedule.sum_team_wins(map(tables.mean_wins.take, indices), indices.shape[1])
        by_chain = wins.reshape(-1, DRAWS_PER_CHAIN, chains.count)
        error = by_chain.mean(axis=1).std(axis=1, ddof=1) / np.sqrt(chains.count)
        r_hat = compute_split_r_hat(by_chain)
        if (error <= allowed_error).all() and (r_hat <= MAX_R_HAT).all():
            return AllocationSample(indices, wins, error, r_hat)
        if (updates_per_draw := 2 * updates_per_draw) > _MAX_UPDATES_PER_DRAW:
            break
    raise Unavailable("The replays of this schedule did not converge within the time limit.")


def compute_split_r_hat(draws: Floats) -> Floats:
    """Return the Gelman–Rubin statistic on half-chains. `draws` is by team, draw and chain."""
    halves = np.concatenate(np.split(draws, 2, axis=1), axis=2)
    length = halves.shape[1]
    within = halves.var(axis=1, ddof=1).mean(axis=1)
    between = halves.mean(axis=1).var(axis=1, ddof=1)
    epsilon = 1e-9  # A team whose wins are certain has no variance of either kind.
    return np.sqrt(((length - 1) / length * within + between + epsilon) / (within + epsilon))


class _Proposal(NamedTuple):
    """A `MoveBatch` in terms of table indices. Its arrays end in an axis for the chains."""

    series: Ints
    stride: Ints  # The change in each series' index for one step.
    max_step: Ints
    noise: Floats
    # The mean step is `offset` plus these times each series' row and index in the tables.
    row_slope: Floats
    index_slope: Floats
    offset: Floats


class _Chains:
    """Chains (columns) that propose the same cycles with independent step sizes.

    Each move is overrelaxed: it reflects the state about the mode of a normal approximation to the
    target, which mixes about three times as fast as a random walk. The proposal is symmetric, so
    the approximation affects only the speed.
    """

    def __init__(
        self,
        schedule: SeriesSchedule,
        tables: SeriesTables,
        dispersion: float,
        rng: np.random.Generator,
    ) -> None:
        self._tables, self._rng = tables, rng
        games = schedule.games
        self.count = min(max(_MIN_STATE_SIZE // len(games), _MIN_CHAIN_COUNT), _MAX_CHAIN_COUNT)
        start = tables.get_flat_index(games, *schedule.runs.T)
        self._indices = start[:, None].repeat(self.count, axis=1)
        rates = np.maximum(schedule.fit_scoring_rates(), 0.1)
        self._variances = games[:, None] * compute_variance(rates, dispersion)
        # Each series' mean row and column in the tables.
        self._means = games[:, None] * rates
        self._means[:, 0] += start // tables.width - schedule.runs[:, 0]

    def run(self, batches: list[MoveBatch], updates_per_draw: int) -> Ints:
        """Warm up, then return each series' (row's) table index at every draw of every chain."""
        proposals = itertools.cycle(map(functools.cache(self._build_proposal), batches))
        draws = np.empty((len(self._indices), DRAWS_PER_CHAIN, self.count), np.int32)
        for draw_index in range(-_WARM_UP_DRAWS, DRAWS_PER_CHAIN):
            update_count = 0
            while batches and update_count < updates_per_draw:
                self._apply_proposal(proposal := next(proposals))
                update_count += proposal.series.size
            draws[:, max(draw_index, 0)] = self._indices
        return draws.reshape(len(draws), -1)

    def _build_proposal(self, moves: MoveBatch) -> _Proposal:
        runs, width = moves.runs, self._tables.width
        weighted_runs = runs / self._variances[moves.series]
        step_variance = 1 / (runs * weighted_runs).sum(axis=(0, 2))
        max_step = self._tables.padding // np.abs(runs).max(axis=(0, 2))
        noise = np.clip(_NOISE * np.sqrt(step_variance), _MIN_NOISE, max_step + 0.5)
        slopes = -2 * step_variance[:, None] * weighted_runs
        arrays: tuple[NDArray[Any], ...] = (
            runs @ [width, 1],
            max_step,
            noise,
            slopes @ [1, -width],
            slopes[..., 1],
            -(slopes * self._means[moves.series]).sum(axis=(0, 2)),
        )
        # Repeated for each chain, because broadcasting over so short an axis is slow.
        return _Proposal(moves.series, *(each[..., None].repeat(self.count, -1) for each in arrays))

    def _apply_proposal(self, proposal: _Proposal) -> None:
        """Accept or reject each move of `proposal` in each chain."""
        series, stride, max_step, noise, row_slope, index_slope, offset = proposal
        log_weight, current = self._tables.log_weight, self._indices.take(series, axis=0)
        mean_step = (row_slope * (current // self._tables.width) + index_slope * current).sum(0)
        mean_step += offset
        step = np.rint(mean_step + noise * self._rng.uniform(-1, 1, noise.shape)).astype(np.int64)
        step *= np.abs(step) <= max_step
        log_ratio = (log_weight.take(current + stride * step) - log_weight.take(current)).sum(0)
        # The logarithm of a uniform variate is a negated exponential one.
        step *= log_ratio > -self._rng.standard_exponential(step.shape)
        self._indices[series] = current + stride * step
