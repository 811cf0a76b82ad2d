"""The out-of-sample comparison of expected and actual wins."""

import dataclasses

import numpy as np
import pandas as pd

from tests.support import get_unavailable_reason
from xwins.core.analysis.transitions.backtest import run_backtest
from xwins.core.analysis.transitions.scope import PAPER_SCOPE, SampleScope
from xwins.core.analysis.weibull.league import FitConfig, list_shape_history_calls
from xwins.core.season import Origin, Season
from xwins.core.season.dataset import FixedDataset


def test_both_predictors_beat_the_baseline(totals):
    expected, actual, baseline = run_backtest(totals, PAPER_SCOPE, 5, False).table["rmse"]
    assert max(expected, actual) < 0.85 * baseline


def test_analyses_of_all_seasons_reject_a_dataset_over_their_limits():
    wins = np.random.default_rng(0).binomial(162, 0.5, 1000)
    teams = pd.DataFrame({"wins": wins, "losses": 162 - wins}).rename("T{}".format)
    teams = teams.assign(runs_scored=700, runs_allowed=700)
    season = Season.from_totals(1900, teams, Origin("a test"))
    seasons = {year: dataclasses.replace(season, year=year) for year in range(1900, 2003)}
    dataset = FixedDataset("large", "Large", seasons)
    assert "the limit is 5,000,000" in get_unavailable_reason(
        run_backtest, dataset, SampleScope(1900, 2002), 5, False
    )
    assert "103,000 team-seasons would take too long" in get_unavailable_reason(
        list_shape_history_calls, dataset, FitConfig()
    )
