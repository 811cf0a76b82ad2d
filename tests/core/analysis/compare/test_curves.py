"""The search for the best exponent."""

import pytest

from xwins.core.analysis.compare import curves
from xwins.core.analysis.compare.comparison import compare_models
from xwins.core.analysis.compare.leaderboard import build_leaderboard
from xwins.core.selection.compare import parse_comparison_query
from xwins.core.selection.model_runs import run_all_models


def assert_exponent_errors_match_leaderboard(dataset, query):
    config = parse_comparison_query(dataset, query).config
    comparison = compare_models(run_all_models(config), config.horizon)
    expected = build_leaderboard(comparison).set_index("model").at["pythagorean", "mae"]
    assert curves.compute_exponent_error(comparison, 2) == pytest.approx(expected)
    assert curves.search_exponents(comparison).best_mae <= expected


@pytest.mark.parametrize("filters", [{}, {"leagues": "AL"}, {"regress": "0"}], ids=str)
def test_the_exponent_search_applies_the_same_regression_as_the_leaderboard(totals, filters):
    query = {"years": "2011-2012", "predict": "next", "models": "pythagorean"} | filters
    assert_exponent_errors_match_leaderboard(totals, query)


def test_the_exponent_search_is_regressed_for_the_second_half(sample):
    query = {"years": "2024-2025", "predict": "half", "models": "pythagorean"}
    assert_exponent_errors_match_leaderboard(sample, query)
