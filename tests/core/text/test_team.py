"""Sentences for the Team page."""

import datetime
import re

import pandas as pd
import pytest

from tests.support import build_season
from xwins.core.analysis.conditional import DEFAULT_WEIGHTS, compute_conditional_wins
from xwins.core.analysis.luck import similar_teams
from xwins.core.analysis.luck.ending import compute_endings
from xwins.core.analysis.luck.expected_wins import compute_team_luck
from xwins.core.analysis.luck.ladder import (
    compute_levels,
    compute_team_ladder,
    find_step_index,
    list_steps,
)
from xwins.core.models import MODELS
from xwins.core.models.pythagorean import PYTHAGENPAT
from xwins.core.season import DateRange, Origin, Season
from xwins.core.season.dataset import FixedDataset
from xwins.core.season.postseason import Postseason
from xwins.core.selection.results import can_replay_race, find_endings, summarize_team
from xwins.core.selection.selection import Selection, parse_selection
from xwins.core.text.league import build_league_headline
from xwins.core.text.team import (
    build_team_headline,
    describe_ending,
    describe_luck_effect,
    describe_team_season,
)
from xwins.core.text.team_tabs import describe_game, describe_similar_teams, describe_step


def select_team(dataset, year, team, **query) -> Selection:
    return parse_selection(dataset, {"season": str(year), "team": team, **query})


def build_paragraph(dataset, year, team):
    selection = select_team(dataset, year, team)
    return describe_team_season(selection.season, team, selection.model, summarize_team(selection))


def test_paragraph_for_2023_padres(mlb):
    assert build_paragraph(mlb, 2023, "SDP") == (
        "They went 82–80 with the runs of a 92–70 team. The wins slipped away late in close games, "
        "both at bat and on the mound. They also pitched best in games already decided. They "
        "were 9–23 in one-run games and 2–12 in extra innings. They missed the playoffs by two "
        "games. The Marlins took the playoff place, at 84–78."
    )


@pytest.mark.parametrize(
    ("year", "team", "side"), [(2012, "BAL", "on the mound"), (2016, "TEX", "at bat")]
)
def test_paragraph_names_the_main_reason(mlb, year, team, side):
    paragraph = build_paragraph(mlb, year, team)
    assert re.search(f"The difference came late in close games, [^.]*{side}", paragraph)


@pytest.mark.parametrize(
    ("year", "team", "expected"),
    [
        (
            1876,
            "HAR",
            "They missed the pennant by six games. The White Stockings took it, at 52–14.",
        ),
        (1892, "BRO", "They missed the pennant by nine games. The Beaneaters took it, at 102–48."),
        (1904, "NYG", "They won the pennant, but had no World Series to play in."),
        (1927, "NYY", "They won the pennant, then the World Series, beating the Pirates 4–0."),
        (1949, "BOS", "They missed the pennant by one game. The Yankees took it, at 97–57."),
        (2001, "SEA", "They won their division, then lost the ALCS to the Yankees, 4–1."),
    ],
)
def test_paragraph_ends_with_the_postseason(totals, year, team, expected):
    assert build_paragraph(totals, year, team).endswith(expected)


@pytest.mark.slow
def test_luck_effect_for_2023_padres_and_marlins(mlb):
    season = mlb.load_season(2023)
    endings, replays = compute_endings(season), compute_conditional_wins(season, DEFAULT_WEIGHTS)
    for team, luck, expected in (("SDP", -10, "Luck cost them"), ("MIA", 9, "Luck gave them")):
        sentence = describe_luck_effect(season, endings.loc[team], replays.get_team_row(team), luck)
        assert sentence.startswith(f"{expected} a playoff place")


def test_whole_season_replays_do_not_judge_a_split_season(mlb):
    assert not can_replay_race(select_team(mlb, 1981, "KCR"))
    assert can_replay_race(select_team(mlb, 2012, "KCR"))


@pytest.mark.parametrize(
    ("year", "team", "expected"),
    [
        (1927, "NYY", "They won the pennant."),
        (1949, "BOS", "They missed the pennant by one game."),
        (1962, "NYM", "They finished 10th of 10, 60½ games out of first."),
        (1972, "BOS", "They missed the playoffs by half a game."),
        (1981, "CIN", "They missed the playoffs, which took the winners of each half"),
        (1981, "KCR", "They made the playoffs by winning a half of the split season."),
        (1993, "SFG", "They missed the playoffs by one game."),
        (1994, "MON", "There were no playoffs that year. They had the best record in their"),
        (2012, "BAL", "They made the playoffs as a wild card."),
        (2023, "HOU", "They won their division."),
        (2024, "ARI", "They missed the playoffs on a tiebreaker."),
    ],
)
def test_season_endings(totals, year, team, expected):
    season = totals.load_season(year)
    assert describe_ending(season, compute_endings(season), team).startswith(expected)


def test_partial_season_has_no_ending(sample):
    selection = select_team(sample, 2025, "ALD", last="30")
    assert find_endings(selection) is None
    assert " of their last 30 games, " in build_team_headline(selection)


def test_totals_without_an_official_result_have_no_ending():
    columns = {"wins": [6, 4], "losses": [4, 6], "runs_scored": [50, 40], "runs_allowed": [40, 50]}
    teams = pd.DataFrame(columns, index=["A", "B"])
    season = Season.from_totals(
        2025, teams, Origin("a test"), postseason=Postseason.from_top_records(1)
    )
    dataset = FixedDataset("own", "Own league", {2025: season})
    assert find_endings(select_team(dataset, 2025, "A")) is None
    assert "playoffs" not in build_paragraph(dataset, 2025, "A")


def test_names_get_no_second_article():
    season = build_season(
        [("Los Niños", "St. Mary's", *score) for score in [(2, 1), (2, 1), (0, 9)]]
    )
    headline = build_league_headline(
        parse_selection(FixedDataset("own", "Own league", {2000: season}), {})
    )
    assert headline.startswith("In 2000 Los Niños were the luckiest team")
    assert ". St. Mary's were the unluckiest" in headline
    assert describe_game(season, season.games.iloc[0]) == "the 2–1 win over St. Mary's on April 1"


def test_similar_teams_state_their_period_beside_a_partial_range(totals):
    similar = similar_teams.find_similar_seasons(totals, totals.load_season(2019), "WSN")
    sentence = describe_similar_teams(similar, "Nationals", is_partial_range=True)
    assert sentence.startswith("Over the whole season, the Nationals played .574 ")


def test_similar_teams_in_midseason_state_the_game_count(sample):
    season = sample.load_season(2025).cut(DateRange(through=datetime.date(2025, 6, 1)))
    similar = similar_teams.find_similar_starts(sample, season, "ALD")
    sentence = describe_similar_teams(similar, "Otters", is_partial_range=True)
    assert sentence.startswith(
        f"Over their first {len(season.get_team_games('ALD'))} games, the Otters"
    )


@pytest.mark.parametrize(
    ("key", "expected_index"),
    [("pythagenpat", 2), ("baseruns", 1), ("run-distribution", 3), ("pythagorean-183", None)],
)
def test_ladder_description_uses_the_selected_model_for_luck(sample, key, expected_index):
    season = sample.load_season(2015)
    ladder = compute_team_ladder(season, "ALD", PYTHAGENPAT)
    expected_wins = compute_team_luck(season, "ALD", MODELS[key])["expected_wins"]
    assert find_step_index(ladder, expected_wins) == expected_index
    assert compute_levels(ladder)[-1] == pytest.approx(ladder["wins"])
    assert not any(
        "luck" in f"{step.name} {describe_step(step, ladder)}".lower()
        for step in list_steps(ladder)
    )
