import datetime

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support import build_season
from xwins.core.analysis.luck.standings import find_all_star_break_end
from xwins.core.errors import UserError
from xwins.core.season import RECORD, DateRange, Has, Origin, Season
from xwins.core.sources.sample import YEARS, compute_true_strengths, get_sample_league

summer_days = st.dates(datetime.date(2025, 3, 25), datetime.date(2025, 10, 1))


def test_totals_are_added_up_with_ties_as_games():
    season = build_season([("A", "B", 5, 2), ("B", "A", 3, 3), ("A", "B", 0, 1)])
    assert season.teams.loc["A", RECORD].tolist() == [3, 1, 1, 1, 8, 6]
    assert season.get_team_games("B")["number"].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        (("A", "A", 1, 0), "playing itself"),
        (("A", "B", -1, 0), "count of runs"),
        (("A", "B", 1.5, 0), "count of runs"),
    ],
)
def test_impossible_games_are_refused(game, cause):
    with pytest.raises(UserError, match=cause):
        build_season([game])


@settings(max_examples=15)
@example(datetime.date(2025, 3, 31))
@example(datetime.date(2025, 4, 1))
@given(summer_days)
def test_a_day_splits_the_season_in_two(day):
    season = get_sample_league().load_season(2025)
    before = season.cut(DateRange(through=day))
    after = season.cut(DateRange(start=day + datetime.timedelta(days=1)))
    assert (before.teams[RECORD] + after.teams[RECORD]).equals(season.teams[RECORD])
    assert 2 * len(before.remaining) == len(after.games)
    assert before.remaining["home"].all()


def test_a_cut_season_cannot_see_ahead():
    played = [("A", "B", 5, 2), ("B", "A", 1, 4)]
    date_range = DateRange(through=datetime.date(2000, 4, 2))
    one, other = (build_season([*played, last]) for last in (("A", "B", 9, 0), ("A", "B", 0, 9)))
    assert one.fingerprint != other.fingerprint
    for table in ("teams", "games", "remaining"):
        assert getattr(one.cut(date_range), table).equals(getattr(other.cut(date_range), table))


def test_an_earlier_day_keeps_its_fingerprint_while_the_season_goes_on(sample):
    season, days = sample.load_season(2025), [datetime.date(2025, month, 1) for month in (5, 6, 7)]
    may, june, july = (DateRange(through=day) for day in days)
    assert season.cut(june).fingerprint != season.cut(july).fingerprint
    assert season.cut(june).cut(may).fingerprint == season.cut(july).cut(may).fingerprint


def test_last_games_count_back_within_each_team():
    season = build_season([("A", "B", 1, 0), ("A", "C", 0, 2), ("A", "C", 0, 3)]).cut(
        DateRange(last=2)
    )
    assert season.teams["losses"].to_dict() == {"A": 2, "B": 1, "C": 0}
    assert not season.has(Has.OPPONENTS)


def test_totals_cannot_be_cut(totals):
    with pytest.raises(UserError, match="no dated games"):
        totals.load_season(2012).cut(DateRange(through=datetime.date(2012, 7, 1)))


def test_more_decisions_than_games_are_refused():
    teams = pd.DataFrame(
        {"games": 1, "wins": 2, "losses": 0, "runs_scored": 3, "runs_allowed": 0}, ["A"]
    )
    with pytest.raises(UserError, match="totals of A do not add up"):
        Season.from_totals(2000, teams, Origin("a test"))


def test_every_season_since_1871_has_totals_and_names(totals):
    assert [season.year for season in totals.load_seasons()] == list(
        range(1871, totals.years[-1] + 1)
    )
    assert set(totals.load_season(1871).teams["league"]) == {"NA"}
    angels = totals.load_season(2016).teams.loc["LAA"]
    assert (angels["name"], angels["nickname"]) == ("Los Angeles Angels", "Angels")
    assert totals.load_season(2012).teams.loc[["BOS", "TOR", "LAA"], "nickname"].tolist() == [
        "Red Sox",
        "Blue Jays",
        "Angels",
    ]


def test_the_sample_league_follows_its_true_strengths(sample):
    scored = pd.concat([sample.load_season(year).teams["runs_scored"] for year in YEARS[-5:]])
    offense = pd.concat([compute_true_strengths(year)["offense"] for year in YEARS[-5:]])
    assert pd.Series(scored.to_numpy()).corr(pd.Series(offense.to_numpy())) > 0.7
    assert (sample.load_season(2025).teams["games"] == 162).all()
    assert sample.load_season(2025).origin.label.endswith("simulated")


def test_a_forfeit_goes_against_the_score(mlb):
    game = mlb.load_season(1971).get_team_games("WSA").iloc[-1]
    assert game[["runs_scored", "runs_allowed", "result"]].tolist() == [7, 5, "L"]


def test_a_finished_season_shows_the_official_record_and_a_cut_one_does_not(mlb):
    season = mlb.load_season(1906)
    assert season.teams.loc["CHC", ["wins", "losses"]].tolist() == [116, 36]
    # The log has a tie with the Athletics where the official record has a win.
    counted = season.cut(DateRange(through=datetime.date(1906, 12, 31))).teams
    assert (season.teams.at["NYY", "wins"], counted.at["NYY", "wins"]) == (90, 89)


def test_a_seven_inning_game_goes_to_extras_in_the_eighth(mlb):
    games = mlb.load_season(2021).get_team_games("NYM")
    assert games.loc[games["extra_innings"], "result"].value_counts().to_dict() == {"W": 11, "L": 7}


def test_the_break_is_found_in_the_schedule(mlb):
    assert find_all_star_break_end(mlb.load_season(2012)) == datetime.date(2012, 7, 13)
    assert find_all_star_break_end(mlb.load_season(2020)) is None


@pytest.mark.slow
def test_every_game_log_loads_and_agrees_with_the_official_records(mlb, data):
    differing, totals = [], mlb.totals.query("main").set_index(["season", "team"])
    for year in sorted(int(path.stem[2:]) for path in (data / "retrosheet").glob("gl[0-9]*.zip")):
        season = mlb.load_season(year)
        official = totals.loc[year]
        assert season.has(Has.OPPONENTS, Has.DATES)
        assert season.teams[["wins", "losses"]].equals(official[["wins", "losses"]])
        counted = season.cut(DateRange(through=datetime.date(year, 12, 31))).teams
        differs = (counted[["wins", "losses"]] != official[["wins", "losses"]]).any(axis=1)
        differing += [f"{year} {team}" for team in counted.index[differs] if year > 1900]
    assert differing == [
        "1901 CLE", "1901 WSH", "1906 NYY", "1906 PHA", "1907 CHC", "1907 STL",
    ]  # fmt: skip
