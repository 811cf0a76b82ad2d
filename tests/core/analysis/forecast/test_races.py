"""Races and recent form, against the historical record."""

import datetime

import pandas as pd
import pytest

from tests.support import build_season
from xwins.core.analysis.forecast.races import compute_recent_form, list_races
from xwins.core.season import DateRange
from xwins.core.season.dataset import FixedDataset
from xwins.core.season.postseason import Postseason
from xwins.core.selection.forecast import parse_forecast_request, select_race
from xwins.core.selection.selection import parse_selection
from xwins.core.text.forecast import format_games


def load_race(dataset, **query):
    selection = parse_selection(dataset, query)
    return select_race(selection, parse_forecast_request(selection))


@pytest.mark.parametrize("berth_count", [1, 2])
def test_level_teams_are_listed_as_their_tiebreak_stands(berth_count):
    # The Bats and Cedar are 2–2. The Bats won their series, but Cedar has the better prospects.
    played = [("The Bats", "Cedar", 2, 1)] * 2 + [("Alder", "The Bats", 9, 0)] * 2
    played += [("Cedar", "Dunes", 9, 0)] * 2 + [("Alder", "Dunes", 9, 0)] * 2
    left = pd.DataFrame(
        [("Cedar", "Dunes")] * 11 + [("Alder", "Dunes")] * 4, columns=["team", "opponent"]
    )
    left = left.assign(home=True, date=pd.Timestamp("2000-05-01"))
    season = build_season(
        played, remaining=left, postseason=Postseason.from_top_records(berth_count)
    )
    request = parse_forecast_request(
        parse_selection(FixedDataset("own", "Own", {2000: season}), {})
    )
    for race in list_races(season, request.forecast_call.result().table):
        assert race.table["nickname"].tolist() == ["Alder", "Bats", "Cedar", "Dunes"]
        assert race.table["playoff_odds"][1] < race.table["playoff_odds"][2]


def test_the_wild_card_table_of_september_20_2024(mlb):
    race = load_race(mlb, through="2024-09-20").race
    assert race.key == "al-wild-card"
    rows = race.table.head(5)[["team", "record", "games_behind", "games_left"]]
    assert rows.to_numpy().tolist() == [
        ["BAL", "86–68", -5, 8],
        ["KCR", "82–72", -1, 8],
        ["MIN", "81–73", 0, 8],
        ["DET", "80–74", 1, 8],
        ["SEA", "79–75", 2, 8],
    ]


def test_streaks_and_the_last_ten(mlb):
    form = compute_recent_form(
        mlb.load_season(2002).cut(DateRange(through=datetime.date(2002, 9, 4)))
    )
    assert form.loc["OAK"].tolist() == [20, "10–0"]
    form = compute_recent_form(
        mlb.load_season(1988).cut(DateRange(through=datetime.date(1988, 4, 29)))
    )
    assert form.loc["BAL"].tolist() == [1, "1–9"]


def test_a_team_is_shown_in_its_own_race(mlb):
    mets = load_race(mlb, through="2024-09-20", team="NYM")
    assert mets.race.key == "nl-wild-card"
    assert {"NYM", "ARI", "ATL"} <= set(mets.contenders)
    assert load_race(mlb, through="2024-09-20", team="HOU").race.key == "al-west"


@pytest.mark.parametrize(
    ("year", "race"), [(1951, "nl"), (1978, "al-east"), (1993, "nl-west"), (2007, "nl-wild-card")]
)
def test_a_finished_season_opens_on_its_best_race(mlb, year, race):
    assert load_race(mlb, season=str(year)).race.key == race
    assert load_race(mlb, season=str(year)).is_default_view


def test_a_split_season_starts_afresh(mlb):
    race = load_race(mlb, through="1981-08-10", team="NYY").race
    assert set(race.table["record"]) <= {"1–0", "0–1", "0–0"}


def test_half_games():
    assert list(map(format_games, (0.5, 1, 2.5))) == ["half a game", "1 game", "2½ games"]


@pytest.mark.parametrize(
    ("day", "team", "winner"), [("1964-07-10", "PHI", "STL"), ("1995-08-02", "CAL", "SEA")]
)
def test_the_ending_includes_the_winner(mlb, day, team, winner):
    selected = load_race(mlb, through=day, team=team)
    assert selected.race.winners == (winner,)
    assert winner in selected.list_charted_teams(show_ending=True)
    assert selected.list_charted_teams(show_ending=False) == selected.contenders


def test_the_wild_card_standings_of_september_12_2007(mlb):
    race = load_race(mlb, through="2007-09-12", race="nl-wild-card").race
    rows = race.list_standings(()).set_index("team")
    assert rows.at["MIL", "leads_division"]
    assert rows.at["CHC", "wild_card_odds"] < 0.03 < 0.4 < rows.at["CHC", "division_odds"]
    assert "CHC" not in race.contenders
    assert race.winners == ("COL",)


def test_the_rooting_guide_skips_a_day_without_stakes(mlb):
    stakes = load_race(mlb, through="2021-09-26", team="PHI").request.stakes_call.result()
    first_game = stakes.build_rooting_guide("PHI").query("root_for == 'PHI'").iloc[0]
    assert stakes.games["date"].min() == pd.Timestamp("2021-09-27")
    assert stakes.build_rooting_guide("PHI")["date"].min() == first_game["date"]
    assert first_game["date"] == pd.Timestamp("2021-09-28")


def test_the_biggest_series_follows_the_selection(mlb):
    selected = load_race(mlb, through="2024-09-20", race="nl-wild-card")
    stakes, contenders = selected.request.stakes_call.result(), selected.contenders
    assert stakes.find_biggest_series(contenders, contenders).team in {"NYM", "ATL"}
    assert stakes.find_biggest_series(["ARI"], contenders).team == "ARI"
    assert stakes.find_biggest_series(["CHW"], ["CHW"]) is None


def test_a_scenario_changes_the_odds_of_a_race_but_not_its_order(mlb):
    before = load_race(mlb, through="2024-09-20", team="DET")
    after = load_race(mlb, through="2024-09-20", team="DET", adjust="DET:100")
    assert after.race.table["team"].tolist() == before.race.table["team"].tolist()
    assert after.contenders == before.contenders
    row, expected = after.race.table.set_index("team").loc["DET"], after.forecast.get_team("DET")
    assert row["playoff_odds"] == expected["playoff_odds"]
    assert row["playoff_odds"] > before.forecast.get_team("DET")["playoff_odds"]
    assert row["games_behind"] == 1
