"""Runs as mixtures of Weibulls: Luo and Miller, Relieving and Readjusting Pythagoras."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xwins.core.arrays import Floats

LOCATION = -0.5  # Centers each integer score in its bin.
SIDES = ("runs_scored", "runs_allowed")

# The optimizer gives a redundant component a negligible weight or another component's scale.
_MIN_WEIGHT, _MIN_SCALE_RATIO = 0.001, 1.02

_gamma_function = np.vectorize(math.gamma, otypes=[float])


@dataclass(frozen=True)
class Mixtures:
    """A batch of teams' distributions. `scales` and `weights` are (team, side, component)."""

    scales: Floats
    weights: Floats
    shape: Floats  # By team: γ, which is also its Pythagorean exponent.

    @classmethod
    def from_means(cls, runs_scored: float, runs_allowed: float, shape: float) -> Mixtures:
        """Build one team's single Weibulls from its mean runs per game and `shape` (Lemma 2.1)."""
        scales = (np.array([runs_scored, runs_allowed]) - LOCATION) / math.gamma(1 + 1 / shape)
        return cls(scales.reshape(1, 2, 1), np.ones((1, 2, 1)), np.array([shape]))

    def select_teams(self, teams: ArrayLike) -> Mixtures:
        indices = np.asarray(teams, np.intp)
        return Mixtures(self.scales[indices], self.weights[indices], self.shape[indices])

    def sort_components(self) -> Mixtures:
        """Return a copy with each side's components sorted by ascending scale."""
        order = self.scales.argsort(axis=2)
        scales, weights = (np.take_along_axis(v, order, 2) for v in (self.scales, self.weights))
        return Mixtures(scales, weights, self.shape)

    def prune_components(self) -> Mixtures:
        """Return a sorted copy in which negligible and duplicate components have zero weight."""
        ordered = self.sort_components()
        scales, weights = ordered.scales, ordered.weights.copy()
        for low, high in itertools.combinations(range(scales.shape[2]), 2):
            is_duplicate = scales[..., high] < _MIN_SCALE_RATIO * scales[..., low]
            pair = weights[..., [low, high]]
            heavier = np.arange(2) == pair.argmax(axis=2, keepdims=True)
            merged = heavier * pair.sum(axis=2, keepdims=True)
            weights[..., [low, high]] = np.where(is_duplicate[..., None], merged, pair)
        weights[weights <= _MIN_WEIGHT] = 0
        return Mixtures(scales, weights / weights.sum(axis=2, keepdims=True), self.shape)

    def count_effective_parameters(self) -> NDArray[np.intp]:
        """Count each team's parameters, less a scale and a weight for each pruned component."""
        unused = (self.prune_components().weights == 0).sum(axis=(1, 2))
        return count_parameters(self.scales.shape[2]) - 2 * unused

    def compute_win_probability(self) -> Floats:
        """Return each team's probability that runs scored exceed runs allowed (Theorem 2.2)."""
        ratios = self.scales[:, 1, None, :] / self.scales[:, 0, :, None]
        pairs = self.weights[:, 0, :, None] * self.weights[:, 1, None, :]
        return (pairs / (1 + ratios ** self.shape[:, None, None])).sum(axis=(1, 2))

    def compute_densities(self, runs: Floats) -> Floats:
        """Return weighted densities at `runs`, of shape (team, side, component, runs)."""
        gamma, alpha = self.shape[:, None, None, None], self.scales[..., None]
        scaled = (runs - LOCATION) / alpha
        density = gamma / alpha * scaled ** (gamma - 1) * np.exp(-(scaled**gamma))
        return self.weights[..., None] * density

    def compute_bin_probabilities(self, edges: Floats) -> Floats:
        """Return weighted probabilities (team, side, component, bin) for open-ended `edges`."""
        scaled = (edges - LOCATION) / self.scales[..., None]
        survival = np.exp(-(scaled ** self.shape[:, None, None, None]))
        return self.weights[..., None] * -np.diff(survival, prepend=1, append=0)

    def compute_moments(self) -> dict[str, Floats]:
        """Return the mean, variance, skewness and excess kurtosis, each of shape (team, side).

        A mixture's raw moments are the weighted sums of its components'. The paper's Appendix A
        gives instead those of a weighted sum of variables.
        """
        first, second, third, fourth = (
            (self.weights * self.scales**order).sum(axis=2)
            * _gamma_function(1 + order / self.shape)[:, None]
            for order in (1, 2, 3, 4)
        )
        variance = second - first**2
        central_fourth = fourth - 4 * first * third + 6 * first**2 * second - 3 * first**4
        return {
            "mean": first + LOCATION,
            "variance": variance,
            "skewness": (third - 3 * first * second + 2 * first**3) / variance**1.5,
            "excess_kurtosis": central_fourth / variance**2 - 3,
        }


def count_parameters(components: int) -> int:
    """Count the free parameters: each side's scales and all weights but one, and the shape."""
    return 4 * components - 1
