"""Managers' stints, and the team names that label them."""

import pandas as pd
import pytest

from xwins.core.analysis.luck import managers
from xwins.core.models import MODELS
from xwins.core.season.dataset import FixedDataset


def compute_uncached_stints(dataset, years, main=True):
    return managers.compute_stints.uncached(dataset, tuple(years), MODELS["pythagenpat"], main)


@pytest.mark.parametrize("column", ["name", "nickname"])
def test_no_two_clubs_of_any_season_share_a_name(totals, column):
    clubs = totals.directory
    assert clubs["season"].nunique() > 150
    assert clubs[clubs.duplicated(["season", column])].empty
    assert not {"League)", "City", "Citys", "Sox", "Anaheim"} & set(clubs[column])
    assert (clubs[column].str.count(r"\(") == clubs[column].str.count(r"\)")).all()


@pytest.mark.parametrize(
    ("year", "team", "nickname"),
    [
        (1871, "ROK", "Rockford Forest Citys"),
        (1872, "CLE", "Forest Citys"),
        (1876, "HAR", "Dark Blues"),
        (1884, "ALT", "Mountain Citys"),
        (1884, "CPI", "Browns/Stogies"),
        (1884, "BOS", "Boston Reds"),
        (1884, "COR", "Cincinnati Outlaw Reds"),
        (1890, "NYI", "Giants (PL)"),
        (1891, "NYG", "Giants"),
        (1962, "HOU", "Colt .45's"),
        (2005, "TBD", "Devil Rays"),
        (2005, "LAA", "Angels"),
    ],
)
def test_team_nicknames(totals, year, team, nickname):
    assert totals.load_season(year).teams.at[team, "nickname"] == nickname


def test_a_sole_manager_has_his_teams_record(totals):
    eagles = compute_uncached_stints(totals, [1943], main=False).query("team == 'NE'")
    assert eagles[["wins", "losses", "estimated"]].to_numpy().tolist() == [[18, 14, False]]


def test_managers_whose_records_add_up_keep_them(totals):
    astros = compute_uncached_stints(totals, [2004]).query("team == 'HOU'")
    assert astros[["manager_name", "wins", "losses", "estimated"]].to_numpy().tolist() == [
        ["Jimy Williams", 44, 44, False],
        ["Phil Garner", 48, 26, False],
    ]


@pytest.mark.parametrize(
    ("years", "main"), [(range(1920, 1949), False), ([1873, 1890, 1891, 1901, 2025], True)]
)
def test_managers_records_add_up_to_their_teams(totals, years, main):
    stints = compute_uncached_stints(totals, years, main)
    assert stints["estimated"].any()
    added = stints.groupby(["season", "team"])[["wins", "losses"]].sum()
    official = totals.totals.set_index(["season", "team"]).loc[added.index, ["wins", "losses"]]
    pd.testing.assert_frame_equal(added, official, check_dtype=False)


@pytest.mark.parametrize("years", [(2004, 2005), (2005, 2004)])
def test_a_franchise_goes_by_its_latest_name(totals, years):
    ranking = managers.aggregate_stints(
        compute_uncached_stints(totals, years), "franchise"
    ).set_index("franchise")
    assert ranking.at["WSN", "name"] == "Washington Nationals"


def test_a_team_with_no_known_manager_keeps_its_record(sample):
    unmanaged = FixedDataset("own", "Own league", {2025: sample.load_season(2025)})
    stints = compute_uncached_stints(unmanaged, [2025]).set_index("team")
    teams = sample.load_season(2025).teams
    assert stints["wins"].to_dict() == teams["wins"].to_dict()
    assert stints["losses"].to_dict() == teams["losses"].to_dict()
    assert not stints["estimated"].any()


def test_season_newer_than_lahman_has_stints_that_join_careers(mlb):
    stints = compute_uncached_stints(mlb, [2025, 2026])
    newest = stints[stints["season"] == 2026]
    assert (newest["manager_name"] != "").all()
    assert (
        newest.groupby("team")["wins"].sum().to_dict()
        == mlb.load_season(2026).teams["wins"].to_dict()
    )
    careers = managers.aggregate_stints(stints, "manager").set_index("name")
    assert careers.at["Dave Roberts", "years"] == "2025–2026"
