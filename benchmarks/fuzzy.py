"""DLAD on the paper's sample."""

from collections.abc import Iterator

from sklearn.linear_model import QuantileRegressor

from benchmarks.timing import Result, check_speedup, measure_median_seconds
from xwins.core.analysis.transitions import dlad
from xwins.core.analysis.transitions.chain import ChainConfig
from xwins.core.analysis.transitions.markov import TriangularNumbers
from xwins.core.analysis.transitions.regression import RegressionConfig, fit_regression
from xwins.core.analysis.transitions.scope import PAPER_SCOPE
from xwins.core.sources.mlb import get_major_leagues


def measure() -> Iterator[Result]:
    for kind in ("ratios", "all"):
        data = fit_regression(
            get_major_leagues(), PAPER_SCOPE, ChainConfig(), RegressionConfig(kind)
        ).observations
        x, y = data.predictors, data.response
        actual_seconds, baseline_seconds = measure_median_seconds(
            lambda x=x, y=y: dlad.fit_dlad(
                TriangularNumbers.from_crisp(x), TriangularNumbers.from_crisp(y)
            ),
            lambda x=x, y=y: QuantileRegressor(alpha=0.5 / len(y)).fit(x, y),
        )
        label = f"DLAD, {len(y):,} seasons and {x.shape[1]} factors"
        yield check_speedup(label, actual_seconds, baseline_seconds, "`QuantileRegressor`", 10)
