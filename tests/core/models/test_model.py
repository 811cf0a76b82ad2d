"""Properties that hold for every registered model."""

import numpy as np
import pandas as pd
import pytest

from scripts.luck_spreads import YEARS, compute_luck_spread, compute_pooled_luck
from tests.support import build_season, get_unavailable_reason
from xwins.core.analysis.luck.expected_wins import compute_luck_table
from xwins.core.errors import call_if_available
from xwins.core.models import MODELS
from xwins.core.models.model import Estimate, Model
from xwins.core.season import DateRange, Has, Origin, Season

for_each_model = pytest.mark.parametrize("model", MODELS.values(), ids=list(MODELS))


@pytest.fixture(scope="module")
def loaded_seasons():
    """Shared by the tests, which read more seasons than the store keeps in memory."""
    return {}


@pytest.fixture
def compute_luck(loaded_seasons):
    def compute(dataset, key, years):
        by_year = loaded_seasons.setdefault(dataset.fingerprint, {})
        by_year |= {year: dataset.load_season(year) for year in years if year not in by_year}
        return compute_pooled_luck([by_year[year] for year in years], MODELS[key])

    return compute


@for_each_model
def test_expected_wins_correlate_with_wins(model, sample):
    table = compute_luck_table(sample.load_season(2025), model)
    assert table["expected_wins"].between(0, 162).all()
    assert table["expected_wins"].corr(table["wins"]) > 0.7
    # The article's form moves a team by up to 100 runs, so its mean is only as exact as its noise.
    is_noisy = model.key == "opponent-adjusted"
    assert abs(table["luck"].mean()) < (table["luck"].sem() if is_noisy else 1.5)


@for_each_model
def test_a_model_declines_a_season_without_games(model, sample):
    before_opening_day = DateRange(through=pd.Timestamp("2025-03-01").date())
    assert "No games" in get_unavailable_reason(
        model.estimate, sample.load_season(2025).cut(before_opening_day)
    )


@for_each_model
def test_a_model_is_unavailable_exactly_when_a_feature_is_missing(model, totals):
    season = totals.load_season(2012)
    assert (call_if_available(model.estimate, season) is None) != season.has(*model.needs)


@for_each_model
@pytest.mark.parametrize(
    "scores",
    [[("A", "B", 3, 0)], [("A", "B", 0, 0)], [("A", "B", 101, 99), ("C", "D", 88, 88)]],
    ids=["shutout", "scoreless", "basketball"],
)
def test_every_team_gets_a_share_or_a_reason(model, scores):
    season = build_season(scores)
    if (estimate := call_if_available(model.estimate, season)) is None:
        assert get_unavailable_reason(model.estimate, season).endswith(".")
    else:
        assert sorted([*estimate.share.index, *estimate.declined]) == list(season.teams.index)
        assert estimate.share.between(0, 1).all()


@pytest.mark.parametrize(
    ("key", "error"), [("pythagorean", 3.10), ("pythagorean-183", 3.11), ("pythagenpat", 3.09)]
)
def test_known_errors_from_totals(totals, compute_luck, key, error):
    luck = compute_luck(totals, key, range(1979, 2014))["luck"]
    assert (len(luck), luck.abs().mean()) == (984, pytest.approx(error, abs=0.006))


@pytest.mark.parametrize(
    ("years", "errors"),
    [
        pytest.param(range(1979, 2014), [3.09, 3.83, 2.72], marks=pytest.mark.slow),
        (range(2014, 2026), [3.14, 3.69, 2.76]),
    ],
)
def test_known_errors_from_game_logs(mlb, compute_luck, years, errors):
    keys = ("pythagenpat", "baseruns", "run-distribution")
    actual = [compute_luck(mlb, key, years)["luck"].abs().mean() for key in keys]
    assert actual == pytest.approx(errors, abs=0.006)


def test_the_luck_interval_has_95_percent_coverage(totals, compute_luck):
    table = compute_luck(totals, "pythagenpat", range(1901, 2025))
    assert 0.93 <= (table["luck"].abs() <= table["chance"]).mean() <= 0.97


def test_the_default_luck_spread_is_binomial():
    wins = np.random.default_rng(0).binomial(162, 0.5, 2000)
    teams = pd.DataFrame({"wins": wins, "losses": 162 - wins}).rename(index=str)
    teams = teams.assign(runs_scored=700, runs_allowed=700)
    season = Season.from_totals(2000, teams, Origin("a test"))
    even = Estimate(pd.Series(0.5, teams.index))
    table = compute_luck_table(season, Model("even", "Even", (Has.TOTALS,), lambda _: even))
    assert 0.93 < (table["luck"].abs() <= table["chance"]).mean() < 0.97


@pytest.mark.slow
@for_each_model
def test_committed_spreads_match_history(model, mlb, compute_luck):
    table = compute_luck(mlb, model.key, YEARS)
    assert compute_luck_spread(table) == pytest.approx(model.luck_spread, abs=0.011)
    assert 0.93 <= (table["luck"].abs() <= table["chance"]).mean() <= 0.97
