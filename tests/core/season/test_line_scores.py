"""Line scores and parks, from each source."""

import json

import numpy as np
import pandas as pd

from tests.core.sources.fake_responses import build_listing
from xwins.core.season.line_scores import format_line_score, parse_line_scores
from xwins.core.sources.statsapi import parse_listings


def test_line_score_round_trip_and_invalid_text():
    lines = pd.Series([format_line_score([0, 12, 3, None]), "1?0", None, "2"], dtype="str")
    assert lines[0] == "0(12)3x"
    unknown = [np.nan] * 3
    expected = [[0, 12, 3], unknown, unknown, [2, np.nan, np.nan]]
    np.testing.assert_array_equal(parse_line_scores(lines), expected)


def test_mlbs_line_score_and_venue(data):
    recorded = json.loads((data / "statsapi" / "linescore.json").read_text())
    score = [recorded["teams"][side]["runs"] for side in ("home", "away")]
    (listed,) = build_listing(1, "2024-05-01", score=score, linescore=recorded, venue={"id": 2})[
        "games"
    ]
    (game,) = parse_listings([listed | {"state": "F"}], {110: "BAL", 111: "BOS"})
    runs = parse_line_scores(pd.Series([game.line_score, game.line_score_allowed]))
    assert (np.nansum(runs, axis=1).tolist(), runs.shape, game.park) == (score, (2, 9), "2")


def test_game_logs_have_parks_and_know_who_batted_last(mlb):
    assert set(mlb.load_season(2023).get_team_games("COL").query("home")["park"]) == {"DEN02"}
    games = mlb.load_season(2020).games
    assert (games["home"] & ~games["bats_last"]).any()
    assert games.loc[games["line_score"].str.endswith("x"), "bats_last"].all()


def test_the_sample_leagues_lines_follow_the_rules(sample):
    games = sample.load_season(2025).games.query("home")
    home, away = (parse_line_scores(games[side]) for side in ("line_score", "line_score_allowed"))
    assert (np.nansum(home, axis=1) == games["runs_scored"]).all()
    assert (np.nansum(away, axis=1) == games["runs_allowed"]).all()
    ahead_without_the_ninth = home[:, :8].sum(axis=1) > away[:, :9].sum(axis=1)
    assert (np.isnan(home[:, 8]) == ahead_without_the_ninth).all()
    level = np.nansum(home[:, :9], axis=1) == away[:, :9].sum(axis=1)
    assert (level == games["extra_innings"]).all()
