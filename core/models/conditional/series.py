"""Lookup tables for a series given its two run totals, with individual games marginalized out.

The weight of totals (a, b) over n games is the coefficient of uᵃvᵇ in G(u, v)ⁿ, where
G = Σ f(x) f(y) uˣvʸ over x ≠ y. The terms with x > y are the first side's wins.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from xwins.core.arrays import Floats, Ints
from xwins.core.errors import Unavailable
from xwins.core.models.conditional.schedule import SeriesSchedule
from xwins.core.models.conditional.weights import compute_score_pmf, compute_upper_quantile

MAX_SERIES_LENGTH = 13
_SMALL_LEAGUE_RUNS = 100  # If no team has more, every possible total is tabulated.
_MAX_MULTIPLICATIONS = 10_000_000
_MIN_PADDING = 8
MAX_TABLE_BYTES = 200_000_000
_WORKING_TABLE_COUNT = 5  # Arrays the size of `log_weight` that `_build_tables` holds at once.


@dataclass(frozen=True)
class SeriesTables:
    """Flattened tables, in which one index encodes a series' length and its two run totals.

    A run for the first side adds `width` to the index, and one for the second side adds 1.
    Totals up to `padding` runs out of range have a valid index, with zero weight.
    """

    lengths: Ints
    width: int
    padding: int
    log_weight: Floats
    mean_wins: Floats  # The first side's.
    win_survival: Floats  # Row k: the chance that the first side won more than k games.

    def get_flat_index(self, games: Ints, first_runs: Ints, second_runs: Ints) -> Ints:
        table = np.searchsorted(self.lengths, games)
        return (table * self.width + first_runs) * self.width + second_runs

    def get_run_totals(self, indices: Ints) -> tuple[Ints, Ints]:
        """Return the first and the second side's runs at `indices`."""
        return indices // self.width % self.width, indices % self.width

    def draw_wins(self, games: int, indices: Ints, rng: np.random.Generator) -> Ints:
        """Sample the first side's wins in a series of `games` games, once for each of `indices`."""
        survival = self.win_survival[:games].take(indices, axis=1)
        return (survival > rng.random(len(indices))).sum(axis=0, dtype=np.int8)

    def get_win_pmf(self, games: int, indices: Ints) -> Floats:
        """Return the probability of exactly k first-side wins (row k) at each of `indices`."""
        at_least = np.zeros((games + 2, len(indices)))
        at_least[0], at_least[1:-1] = 1, self.win_survival[:games].take(indices, axis=1)
        return at_least[:-1] - at_least[1:]


def tabulate_series(
    games: SeriesSchedule, dispersion: float
) -> tuple[SeriesSchedule, SeriesTables]:
    """Group `games` into the longest series within `_MAX_MULTIPLICATIONS`, and tabulate them.

    Longer series make the sampler more efficient and leave its target distribution unchanged.
    Raise `Unavailable`, before allocating, if the tables would exceed `MAX_TABLE_BYTES`.
    """
    pairs = games.pairs
    highest_rate = pairs.fit_scoring_rates().max()
    max_possible_runs = int(min(games.runs_scored.max(), games.runs_allowed.max()))

    def compute_run_limit(length: int) -> int:
        if max_possible_runs <= _SMALL_LEAGUE_RUNS:
            return max_possible_runs
        likely = compute_upper_quantile(length * highest_rate, dispersion / length)
        return min(max_possible_runs, max(likely, int(games.runs.max()) + length - 1))

    max_length = min(int(pairs.games.max()), MAX_SERIES_LENGTH)
    limits = [compute_run_limit(length) for length in range(1, max_length + 1)]
    products = itertools.accumulate(
        (length // 2 + 1) * limits[0] * limit**2 for length, limit in enumerate(limits[1:], 2)
    )
    schedule = games.group_into_series(1 + sum(total <= _MAX_MULTIPLICATIONS for total in products))
    lengths = np.unique(schedule.games)
    observed_maxima = [
        schedule.runs[schedule.games <= n].max(initial=0) for n in range(1, lengths[-1] + 1)
    ]
    limits = [max(limit, int(runs)) for limit, runs in zip(limits, observed_maxima, strict=False)]
    # The mean cancels once totals are fixed; using the league's avoids underflow.
    score_pmf = compute_score_pmf(games.runs_per_game, dispersion, limits[0])
    return schedule, _build_tables(score_pmf, limits, lengths)


def _build_tables(score_pmf: Floats, limits: list[int], lengths: Ints) -> SeriesTables:
    padding = max(_MIN_PADDING, limits[-1] // 4)
    width = limits[-1] + 1 + padding
    table_bytes = 8 * (len(limits) + _WORKING_TABLE_COUNT) * len(lengths) * width**2
    if table_bytes > MAX_TABLE_BYTES:
        raise Unavailable(
            f"Scores this high and this varied would take {table_bytes / 1e6:,.0f} MB to replay, "
            f"and the limit is {MAX_TABLE_BYTES / 1e6:,.0f} MB."
        )
    weight = np.zeros((len(lengths), width, width))
    win_survival = np.zeros((len(limits), *weight.shape))
    ordered_weights = [np.ones((1, 1))]  # Entry k: the weight of k wins and then the losses.
    for length, limit in enumerate(limits, 1):
        winning = [_convolve_win(t, score_pmf, limit) for t in ordered_weights[(length - 1) // 2 :]]
        ordered_weights = [table.T for table in winning[::-1][: (length + 1) // 2]] + winning
        if length in lengths:
            table = np.searchsorted(lengths, length)
            at_least = np.zeros((limit + 1, limit + 1))
            for wins in range(length, -1, -1):
                if wins < length:
                    win_survival[wins, table, : limit + 1, : limit + 1] = at_least
                at_least += math.comb(length, wins) * ordered_weights[wins]
            weight[table, : limit + 1, : limit + 1] = at_least
    with np.errstate(divide="ignore"):
        log_weight = np.log(weight).ravel()
    win_survival /= np.where(weight > 0, weight, 1)
    survival = win_survival.reshape(len(limits), -1)
    return SeriesTables(lengths, width, padding, log_weight, survival.sum(axis=0), survival)


def _convolve_win(table: Floats, score_pmf: Floats, limit: int) -> Floats:
    """Convolve `table` with one first-side win. An FFT is too imprecise for the tails."""
    size, input_size = limit + 1, len(table)
    table = np.ascontiguousarray(table)
    # `partial_sums` is indexed by the first side's total, and sums over new scores above `losing`.
    partial_sums, result = np.zeros((size, input_size)), np.zeros((size, size))
    for losing in range(len(score_pmf) - 2, -1, -1):
        winning = losing + 1
        partial_sums[winning : winning + input_size] += score_pmf[winning] * table[: size - winning]
        result[winning:, losing : losing + input_size] += (
            score_pmf[losing] * partial_sums[winning:, : size - losing]
        )
    return result
