"""BaseRuns from box scores and from season totals."""

import pytest

from xwins.core.analysis.luck.expected_wins import compute_luck_table
from xwins.core.models import MODELS
from xwins.core.models.baseruns import compute_base_runs
from xwins.core.season import Has, Season


def test_base_runs_sum_to_actual_runs(sample):
    season = sample.load_season(2024)
    total = season.teams["runs_scored"].sum()
    assert compute_base_runs(season).sum().tolist() == pytest.approx([total, total])


@pytest.mark.parametrize(("missing", "served"), [(0.05, True), (0.2, False)])
def test_a_few_missing_box_scores_are_scaled_up_but_many_are_not(sample, missing, served):
    whole = sample.load_season(2024)
    lost = whole.games["game"] % round(1 / missing) == 0
    games = whole.games.assign(hits=whole.games["hits"].mask(lost))
    season = Season.from_games(2024, whole.teams[["name"]], games, whole.origin)
    assert season.has(Has.BOX_SCORES) == served
    if served:
        assert season.teams["hits"].to_numpy() == pytest.approx(whole.teams["hits"], rel=0.03)


def test_estimated_base_runs_for_the_2012_orioles(totals):
    table = compute_luck_table(totals.load_season(2012), MODELS["baseruns-estimated"]).set_index(
        "team"
    )
    assert table.at["BAL", "expected_wins"] == pytest.approx(80.2, abs=0.05)
