"""Collapses and comebacks, against the odds of every day."""

import datetime

import pytest

from xwins.core.analysis.forecast import collapses
from xwins.core.analysis.forecast.history import build_history
from xwins.core.analysis.forecast.projection import project_season
from xwins.core.analysis.forecast.timeline import compute_daily_odds
from xwins.core.season import DateRange


def test_boston_peaked_on_july_19_1978(mlb):
    boston = collapses.load_turnarounds(mlb, 1978).set_index("team").loc["BOS"]
    assert boston["date"] == datetime.date(1978, 7, 19)
    assert boston["odds"] == pytest.approx(0.934, abs=0.01)  # Standard error: 0.0025.


@pytest.mark.slow
def test_listed_odds_are_the_extremes_of_the_daily_odds(mlb):
    season = mlb.load_season(1995)
    days = tuple(season.result_dates.dt.date.unique())
    odds = compute_daily_odds(season, build_history(mlb, season), days).groupby("team")[
        "playoff_odds"
    ]
    rows = collapses.load_turnarounds(mlb, 1995)
    for comebacks, extremes in ((False, odds.max()), (True, odds.min())):
        listed = collapses.rank_turnarounds(rows, comebacks).set_index("team")["odds"]
        assert listed.to_dict() == extremes[listed.index].to_dict()
    assert collapses.rank_turnarounds(rows, comebacks=False)["team"][0] == "CAL"


@pytest.mark.slow
def test_the_collapses_and_comebacks_of_2011(mlb):
    rows = collapses.load_turnarounds(mlb, 2011)
    fell, rose = (collapses.rank_turnarounds(rows, comebacks) for comebacks in (False, True))
    assert fell["team"].tolist() == ["BOS", "ATL"]
    assert set(rose["team"]) == {"TBR", "STL"}
    assert fell["odds"].min() > 0.95
    assert rose["odds"].max() < 0.05
    season = mlb.load_season(2011)
    that_day = project_season(
        season.cut(DateRange(through=fell["date"][0])), build_history(mlb, season)
    )
    assert fell["odds"][0] == that_day.table.set_index("team").at["BOS", "playoff_odds"]
