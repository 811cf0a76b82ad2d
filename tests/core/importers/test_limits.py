"""The limits that the manual states are the ones that the code applies."""

import re
from pathlib import Path

import numpy as np
import pytest

from xwins.core.analysis.forecast import backtest
from xwins.core.importers import limits
from xwins.core.models.conditional import replays, series
from xwins.core.models.opponents import blame, loftus

DOCUMENTATION = " ".join(
    (Path(__file__).parents[3] / "docs/own-leagues.md").read_text("utf-8").split()
)


def read_documented_limit(phrase):
    """The number that the manual has in place of the #."""
    return int(re.search(phrase.replace("#", "([0-9,]*[0-9])"), DOCUMENTATION)[1].replace(",", ""))


@pytest.mark.parametrize(
    ("phrase", "limit"),
    [
        ("may have # MB", limits.MAX_MEGABYTES),
        ("# rows,", limits.MAX_ROWS),
        ("# columns,", limits.MAX_COLUMNS),
        ("# cells", limits.MAX_CELLS),
        ("# teams and", limits.MAX_TEAMS),
        ("# seasons", limits.MAX_SEASONS),
        ("unpack to # MB", limits.MAX_UNPACKED_BYTES // 2**20),
        ("score may be up to #", limits.MAX_SCORE),
        ("# series", replays.MAX_SERIES),
        ("a score above #", replays.MAX_RUNS),
        ("series is up to # games", series.MAX_SERIES_LENGTH),
        (r"past forecasts \| # teams", backtest.MAX_BACKTEST_TEAMS),
    ],
)
def test_documented_limit_matches_the_constant(phrase, limit):
    assert read_documented_limit(phrase) == limit


@pytest.mark.parametrize("teams", [2, 4, 10, 30, 300, 1000])
def test_opponent_adjustment_accepts_the_documented_game_count(teams):
    random, each = np.random.default_rng(0), 2 * read_documented_limit("at least # games") // teams
    opposing_rates = random.choice(random.normal(4.5, 0.3, teams - 1), each)
    terms = blame.count_scoring_terms(
        random.negative_binomial(4, 0.47, each).astype(float), opposing_rates
    )
    assert terms <= loftus._MAX_TERMS_PER_TEAM
    assert terms * teams <= loftus._MAX_TERMS
