"""Triangular fuzzy states (equations 3 to 5) and transitions between them (section 2.3)."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xwins.core.analysis.statistics import compute_chi_squared_p_value
from xwins.core.arrays import Floats
from xwins.core.errors import Unavailable


@dataclass(frozen=True, eq=False)
class TriangularNumbers:
    """An array of triangular fuzzy numbers, each with a `mode` and support [`low`, `high`]."""

    low: Floats
    mode: Floats
    high: Floats

    @classmethod
    def from_crisp(cls, values: Floats) -> TriangularNumbers:
        return cls(values, values, values)

    @property
    def centroid(self) -> Floats:
        """The defuzzified value (equation 7)."""
        return (self.low + self.mode + self.high) / 3


@dataclass(frozen=True, eq=False)
class Partition:
    """Triangular states, each with membership 1 at its own peak and 0 at its neighbors'."""

    peaks: Floats

    @property
    def size(self) -> int:
        return len(self.peaks)

    @property
    def borders(self) -> Floats:
        """The values at which adjacent states have equal membership."""
        return (self.peaks[:-1] + self.peaks[1:]) / 2

    def compute_memberships(self, values: ArrayLike) -> Floats:
        """Return memberships on a new last axis, summing to 1. Values are clipped to the peaks."""
        heights = np.eye(self.size)
        return np.stack([np.interp(np.asarray(values), self.peaks, row) for row in heights], -1)

    def classify(self, values: ArrayLike) -> NDArray[np.intp]:
        """Return the 0-based state of highest membership. A tie goes to the lower state."""
        return np.searchsorted(self.borders, values)

    def to_triangles(self, values: Floats) -> TriangularNumbers:
        """Fuzzify `values` as membership-weighted means of the states' triangles."""
        lows = np.concatenate([self.peaks[:1], self.peaks[:-1]])
        highs = np.concatenate([self.peaks[1:], self.peaks[-1:]])
        memberships = self.compute_memberships(values)
        return TriangularNumbers(memberships @ lows, memberships @ self.peaks, memberships @ highs)


def build_quantile_partition(values: ArrayLike, state_count: int) -> Partition:
    """Place peaks at evenly spaced quantiles of `values`, from the minimum to the maximum."""
    peaks = np.quantile(np.asarray(values, float), np.linspace(0, 1, state_count))
    if not (np.diff(peaks) > 1e-12).all():
        raise Unavailable(f"These records are too much alike to tell {state_count} states apart.")
    return Partition(peaks)


@dataclass(frozen=True)
class ChiSquare:
    statistic: float
    degrees_of_freedom: int

    @property
    def p_value(self) -> float:
        return compute_chi_squared_p_value(self.statistic, self.degrees_of_freedom)


def compute_state_weights(partition: Partition, values: Floats, weighted: bool) -> Floats:
    """Return weights (value, state): memberships if `weighted`, else one-hot in the crisp state."""
    if weighted:
        return partition.compute_memberships(values)
    return np.eye(partition.size)[partition.classify(values)]


def count_transitions(
    partition: Partition, before: Floats, after: Floats, weighted: bool = False
) -> Floats:
    """Count transitions from `before` to `after`, with a row per earlier state (Table 3)."""
    return compute_state_weights(partition, before, weighted).T @ compute_state_weights(
        partition, after, weighted
    )


def compute_fuzzy_matrix(counts: Floats, confidence: float) -> TriangularNumbers:
    """Return p ± z·√(p(1 − p)/n) at `confidence`, clipped to [0, 1] (Table 4).

    Every row of `counts` must have a positive sum.
    """
    n = counts.sum(axis=1, keepdims=True)
    p = counts / n
    spread = NormalDist().inv_cdf((1 + confidence) / 2) * np.sqrt(p * (1 - p) / n)
    return TriangularNumbers(np.maximum(p - spread, 0), p, np.minimum(p + spread, 1))


def compute_likelihood_ratio(counts: Floats) -> ChiSquare:
    """Compute the G² test of independence between the earlier and later states in `counts`."""
    rows, columns = counts.sum(axis=1), counts.sum(axis=0)
    expected = np.outer(rows, columns) / counts.sum()
    is_observed = counts > 0
    g_squared = 2 * np.sum(
        counts[is_observed] * np.log(counts[is_observed] / expected[is_observed])
    )
    freedom = (np.count_nonzero(rows) - 1) * (np.count_nonzero(columns) - 1)
    return ChiSquare(max(float(g_squared), 0.0), int(freedom))


def compute_goodman_kruskal_gamma(counts: Floats) -> float:
    """Return (concordant − discordant) / (concordant + discordant) pairs in `counts`."""
    order = np.sign(np.subtract.outer(np.arange(len(counts)), np.arange(len(counts))))
    net = np.sum(counts * (order @ counts @ order.T))
    untied = np.sum(counts * (np.abs(order) @ counts @ np.abs(order)))
    return float(net / untied) if untied else 0.0


def compute_stationary_distribution(start: Floats, matrix: Floats) -> Floats:
    """Return the limiting distribution of `matrix`. `start` matters only if it is reducible."""
    # The lazy chain (P + I) / 2 has the same stationary distribution, and is aperiodic.
    power = (matrix + np.eye(len(matrix))) / 2
    for _ in range(40):
        power = power @ power
        power /= power.sum(axis=1, keepdims=True)
    return start @ power
