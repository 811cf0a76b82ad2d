"""The run-distribution model against brute-force counting."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import build_season
from xwins.core.models import MODELS


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), min_size=1, max_size=25))
def test_run_distribution_counts_every_pairing(scores):
    season = build_season([("A", "B", *score) for score in scores])
    decided = [score for score in scores if score[0] != score[1]]
    pairs = [(ours[0], theirs[1]) for ours, theirs in itertools.product(decided, decided)]
    won = [scored > allowed for scored, allowed in pairs if scored != allowed]
    estimate = MODELS["run-distribution"].estimate(season)
    assert estimate.share.get("A") == (pytest.approx(np.mean(won)) if won else None)
