"""Analyses that would exceed the time or memory limit are refused before they start."""

import pandas as pd

from tests.support import build_season, get_unavailable_reason
from xwins.core.analysis.forecast.history import History
from xwins.core.analysis.forecast.limits import MAX_BYTES, check_cost
from xwins.core.analysis.forecast.outlook import build_next_season
from xwins.core.analysis.forecast.projection import project_season
from xwins.core.season import Origin, Season
from xwins.core.season.dataset import FixedDataset


def test_the_message_names_the_exceeded_limit():
    assert "1,000 MB of memory, and the limit is 500" in get_unavailable_reason(
        check_cost, "It", 1, 2 * MAX_BYTES
    )
    assert "90 seconds, and the limit is 60" in get_unavailable_reason(check_cost, "It", 90, 1)


def test_an_outlook_with_a_huge_schedule_is_refused():
    columns = ["wins", "losses", "runs_scored", "runs_allowed"]
    season = Season.from_totals(2025, pd.DataFrame(10**9, ["A", "B"], columns), Origin("a test"))
    dataset = FixedDataset("own", "Own", {2025: season})
    assert "2 teams and 2,000,000,000 games" in get_unavailable_reason(
        build_next_season, dataset, season
    )


def test_one_long_series_among_many_matchups_is_refused():
    codes = [f"T{index}" for index in range(700)]
    pairs = [(host, visitor) for host in codes for visitor in codes if host != visitor]
    remaining = pd.DataFrame(pairs + [pairs[0]] * 70_000, columns=["team", "opponent"])
    remaining = remaining.assign(home=True, date=pd.NaT)
    season = build_season([(code, "X", 2, 1) for code in codes], remaining=remaining)
    assert "MB of memory, and the limit" in get_unavailable_reason(
        project_season, season, History.create_empty(701)
    )
