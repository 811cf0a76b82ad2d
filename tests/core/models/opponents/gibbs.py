"""A Gibbs sampler for Loftus's mixture, which shares no code with the grid."""

import numpy as np


def sample_blame(runs, opposing_rate, own_rate=None, seed=0):
    """Yields each game's mean blame so far, sweep after sweep.

    Each row of the arrays is one chain: a team's games. Without `own_rate`, the team's rate has
    the article's Gamma prior. It averages P(z = 1) and not z, which needs far fewer sweeps.
    """
    rng = np.random.default_rng(seed)
    chains, games = runs.shape
    mean = runs.mean(axis=1, keepdims=True)
    b = 10 / (1 + mean)
    a = 10 - b
    rate = mean if own_rate is None else own_rate
    log_opposing = runs * np.log(opposing_rate) - opposing_rate
    odds_against = np.exp(log_opposing - runs * np.log(rate) + rate)
    p = np.full((chains, 1), 0.5)
    total, sweeps = np.zeros(runs.shape), 0
    while True:
        blame = p / (p + (1 - p) * odds_against)
        z = rng.random(runs.shape) < blame
        blamed = z.sum(axis=1, keepdims=True)
        p = rng.beta(1 + blamed, 1 + games - blamed)
        if own_rate is None:
            rate = rng.gamma(a + (z * runs).sum(axis=1, keepdims=True), 1 / (b + blamed))
            odds_against = np.exp(log_opposing - runs * np.log(rate) + rate)
        total += blame
        sweeps += 1
        yield total / sweeps
