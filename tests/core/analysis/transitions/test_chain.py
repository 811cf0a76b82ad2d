"""The paper's Tables 2 to 4, and samples that are too small."""

import numpy as np
import pytest

from tests.support import run_failing_command, run_table
from xwins.core.analysis.transitions import markov
from xwins.core.analysis.transitions.chain import ChainConfig, fit_chain
from xwins.core.analysis.transitions.scope import PAPER_SCOPE

COUNTS = [
    [17, 39, 9, 0, 0],
    [44, 345, 147, 89, 1],
    [4, 149, 165, 167, 2],
    [2, 91, 162, 391, 26],
    [0, 0, 5, 24, 7],
]
TABLE_4 = [
    [(0.15, 0.26, 0.37), (0.48, 0.60, 0.72), (0.05, 0.14, 0.22), (0, 0, 0), (0, 0, 0)],
    [(0.05, 0.07, 0.09), (0.51, 0.55, 0.59), (0.20, 0.23, 0.27), (0.11, 0.14, 0.17), (0, 0, 0)],
    [(0, 0.01, 0.02), (0.27, 0.31, 0.35), (0.30, 0.34, 0.38), (0.30, 0.34, 0.39), (0, 0, 0.01)],
    [(0, 0, 0.01), (0.11, 0.14, 0.16), (0.21, 0.24, 0.27), (0.54, 0.58, 0.62), (0.02, 0.04, 0.05)],
    [(0, 0, 0), (0, 0, 0), (0.03, 0.14, 0.25), (0.51, 0.67, 0.82), (0.07, 0.19, 0.32)],
]  # fmt: skip


def test_table_2_and_the_peaks(totals):
    chain = fit_chain(totals, PAPER_SCOPE, ChainConfig())
    shares = chain.seasons["share"]
    assert (len(shares), len(chain.pairs)) == (1902, 1886)
    described = shares.agg(["min", "mean", "median", "max", "std"])
    assert described.tolist() == pytest.approx([0.235, 0.506, 0.512, 0.763, 0.085], abs=0.001)
    peaks = (chain.partition.peaks - shares.mean()) / shares.std()
    assert peaks == pytest.approx([-3.19, -0.68, 0.08, 0.73, 3.03], abs=0.01)
    test = markov.compute_likelihood_ratio(chain.counts)
    assert (round(test.statistic, 1), test.degrees_of_freedom) == (636.3, 16)
    assert markov.compute_goodman_kruskal_gamma(chain.counts) == pytest.approx(0.641, abs=0.001)


def test_tables_3_and_4():
    table = run_table("transitions", "--paper")
    assert table["count"].to_numpy().reshape(5, 5).tolist() == COUNTS
    triangles = table[["low", "probability", "high"]].to_numpy().reshape(5, 5, 3)
    assert triangles == pytest.approx(np.array(TABLE_4), abs=0.01)


def test_counts_weighted_by_membership():
    table = run_table("transitions", "--paper", "--counts", "weighted")
    assert table["probability"][:5].tolist() == pytest.approx(
        [0.24, 0.56, 0.15, 0.05, 0], abs=0.006
    )


def test_too_few_seasons_and_an_empty_state_get_reasons():
    assert "this sample has none" in run_failing_command("transitions", "--season", 2012)
    assert "so that state has no odds" in run_failing_command(
        "transitions", "--season", "2017-2018"
    )
