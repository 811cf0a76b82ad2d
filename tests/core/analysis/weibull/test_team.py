"""Bootstrap intervals for one team."""

import numpy as np

from xwins.core.analysis.weibull.league import FitConfig, build_fit_table
from xwins.core.analysis.weibull.team import bootstrap_wins


def test_the_bootstrap_interval_is_near_the_binomial_width(sample):
    season = sample.load_season(2025)
    low, high = bootstrap_wins(season, "ALD", FitConfig(1)).interval
    assert low < build_fit_table(season, FitConfig(1))["expected_wins"].iloc[0] < high
    assert 12 < high - low < 2 * 1.96 * np.sqrt(162 / 4)
