"""Sentences for the League page."""

import pytest

from xwins.core.analysis.conditional import DEFAULT_WEIGHTS, compute_conditional_wins
from xwins.core.analysis.luck.ending import compute_endings
from xwins.core.analysis.luck.standings import compute_standings
from xwins.core.selection.selection import parse_selection
from xwins.core.text.league import (
    build_league_headline,
    describe_decided_places,
    describe_selected_team,
)


def test_superlative_states_how_many_teams_are_measured(totals):
    selection = parse_selection(totals, {"season": "1943", "league": "NN2"})
    headline = build_league_headline(selection)
    assert "Eagles were the luckiest of the 3 teams in 7 that can be measured" in headline
    rows = selection.filter_league(compute_standings(selection.season, selection.model))
    sentence = describe_selected_team(selection.season, rows, "NE")
    assert sentence.endswith(": the luckiest of 3 teams that can be measured.")


@pytest.mark.slow
def test_decided_places_name_whose_luck(mlb):
    selection = parse_selection(mlb, {"season": "2025"})
    season = selection.season
    rows, replays = (
        compute_standings(season, selection.model),
        compute_conditional_wins(season, DEFAULT_WEIGHTS),
    )
    assert rows.set_index("team").at["CIN", "luck"] == pytest.approx(-1.8, abs=0.05)
    text = describe_decided_places(season, compute_endings(season), replays.table, rows)
    assert "Their own luck gave a playoff place to the Guardians" in text
    assert "Their rivals' luck, not their own, gave a playoff place to the Reds" in text
    assert "Their own luck kept the Rangers" in text


def test_decided_places_follow_the_sign_of_the_displayed_luck(totals):
    selection = parse_selection(totals, {"season": "2025"})
    rows, endings = (
        compute_standings(selection.season, selection.model),
        compute_endings(selection.season),
    )
    reversed_teams = rows[rows["team"].isin(["CIN", "CLE", "TEX", "STL"])]
    odds = reversed_teams["team"].map({"CIN": 0.3, "CLE": 0.1, "TEX": 0.8, "STL": 0.6})
    replays = reversed_teams.assign(division_odds=0.0, wild_card_odds=odds)
    assert describe_decided_places(selection.season, endings, replays, rows).startswith(
        "Their own luck gave a playoff place to the Guardians (10%). "
        "Their rivals' luck, not their own, gave a playoff place to the Reds (30%). "
        "Their own luck kept the Rangers (80%) out of a playoff place. "
        "Their rivals' luck, not their own, kept the Cardinals (60%) out of a playoff place."
    )
