import pandas as pd
import pytest

import xwins
from tests.core.sources import fake_responses
from xwins.core.sources.mlb import get_major_leagues


def test_the_sample_leagues_games_add_up_to_its_standings(sample):
    games, teams = xwins.games(2024, data="sample"), sample.load_season(2024).teams
    assert games.groupby("team")["runs_scored"].sum().to_dict() == teams["runs_scored"].to_dict()
    assert set(games["innings"]) == {9, 10}
    margins = (games["runs_scored"] - games["runs_allowed"]).abs()
    assert set(margins[games["innings"] == 10]) == {1}


@pytest.mark.parametrize(
    ("team", "day", "innings"),
    [
        ("BRO", "1920-05-01", [26]),  # The longest game.
        ("CHW", "1984-05-08", [25]),  # It ended with one out in the bottom of the 25th.
        ("NYY", "1956-04-17", [9]),
        ("ARI", "2021-04-25", [7, 7]),  # Bumgarner's no-hitter that does not count.
    ],
)
def test_game_logs_give_the_innings_of_known_games(mlb, team, day, innings):
    games = xwins.games(int(day[:4]), team=team)
    assert games.loc[games["date"] == day, "innings"].tolist() == innings


def test_mlbs_schedule_gives_innings_and_decisions_where_it_has_them(web):
    answer = fake_responses.build_schedule(2024, days_played=20)
    answer["dates"][0]["games"][0]["linescore"] = {"currentInning": 12}
    answer["dates"][0]["games"][0]["decisions"] = {"winner": {"fullName": "Al Smith"}}
    web.answers |= {fake_responses.SCHEDULE_PATH: answer, fake_responses.STATS_PATH: 404}
    get_major_leagues().fetch(2024)
    innings = xwins.games(2024)["innings"]
    assert innings.dropna().tolist() == [12, 12]
    assert len(innings) == 20 * 30
    games = xwins.games(2024)
    assert games["winning_pitcher"].dropna().tolist() == ["Al Smith"] * 2
    assert games["game_id"].nunique() == 20 * 15


@pytest.mark.parametrize(
    ("header", "expected"),
    [("Innings", [7, 0, 9, 0]), ("Inn", [7, 9, 9, 0])],
)
def test_a_files_empty_innings_are_nine_only_in_baseball_references_column(
    tmp_path, header, expected
):
    rows = [f"2024-05-0{day},A,B,{day},0,{cell}" for day, cell in enumerate([7, "", 8.5, -3], 1)]
    file = tmp_path / "league.csv"
    file.write_text("\n".join([f"date,home,away,home_score,away_score,{header}", *rows]))
    assert xwins.games(file=file, team="A")["innings"].fillna(0).tolist() == expected


def test_innings_are_empty_if_the_data_lacks_them():
    scores = pd.DataFrame({"home": ["A"], "away": ["B"], "home_score": [2], "away_score": [1]})
    assert xwins.games(file=scores)["innings"].isna().tolist() == [True, True]
