"""The tiebreakers and the proofs of clinching, against plain rules and every possible ending."""

import dataclasses
import itertools

import numpy as np
import pandas as pd
import pytest

from tests.core.analysis.forecast.support import (
    FORMATS,
    ON_RECORD,
    TEAMS,
    ReferenceTiebreaker,
    build_season,
    enumerate_endings,
)
from xwins.core.analysis.forecast.history import History
from xwins.core.analysis.forecast.projection import project_season
from xwins.core.analysis.luck.standings import sort_standings
from xwins.core.models.conditional.replays import replay_season
from xwins.core.season.postseason import (
    SETTLED,
    Alignment,
    Endings,
    Games,
    Postseason,
    TiebreakRule,
    select_qualifiers,
)


@pytest.mark.parametrize("ties", ON_RECORD)
def test_places_follow_the_rules_as_written(ties):
    random, compared = np.random.default_rng(0), 0
    for postseason, rounds in itertools.product(FORMATS, [1, 2, 2, 2, 4]):
        postseason = dataclasses.replace(postseason, ties=ties)
        endings, lists = enumerate_endings(random, rounds, 5)
        places = select_qualifiers(postseason, Alignment.from_teams(TEAMS), endings, random)
        for qualified, games in zip(places.qualified, lists, strict=True):
            try:
                right = ReferenceTiebreaker(
                    ties, games, endings.run_differential[:, 0]
                ).select_qualifiers(postseason)
            except LookupError:
                continue
            assert set(np.flatnonzero(qualified)) == right
            compared += 1
    assert compared > 500


def compute_odds(season, column="playoff_odds", simulations=500):
    table = project_season.uncached(
        season, History.create_empty(len(season.teams)), simulations, include_postseason=False
    ).table
    return table.set_index("team")[column]


@pytest.mark.parametrize("ties", [*ON_RECORD, TiebreakRule.GAME_UNLESS_BOTH_QUALIFY])
def test_what_is_proved_holds_however_the_games_go(ties):
    random, proved = np.random.default_rng(1), 0
    for postseason, open_games in itertools.product(FORMATS, [1, 2, 3, 4, 6]):
        postseason = dataclasses.replace(postseason, ties=ties)
        endings, lists = enumerate_endings(random, 3, open_games)
        season = build_season(lists[0][:-open_games], postseason, lists[0][-open_games:], TEAMS)
        forecast = compute_odds(season).to_numpy()
        qualified = select_qualifiers(
            postseason, Alignment.from_teams(TEAMS), endings, random
        ).qualified
        assert qualified[:, forecast == 1].all()
        assert not qualified[:, forecast == 0].any()
        proved += np.isin(forecast, [0, 1]).sum()
    assert proved > 80


def test_the_wins_of_a_series_fall_in_any_order():
    games = Games(np.zeros(5, int), np.ones(5, int), np.array([0, SETTLED, 1, 0, 0]))
    endings = dataclasses.replace(
        enumerate_endings(np.random.default_rng(0), 1, 1)[0], series_wins=np.array([[1], [0]])
    )
    won = endings.sample_game_results(
        games, np.zeros(6000, int), np.random.default_rng(0).random((5, 6000))
    )
    assert (won.sum(axis=0) == 2).all()
    assert won.mean(axis=1) == pytest.approx([1 / 3, 1, 0, 1 / 3, 1 / 3], abs=0.02)


@pytest.mark.parametrize(("league", "chance"), [("AL", 0.75), ("NL", 0.75**2 * (3 - 2 * 0.75))])
def test_an_early_playoff_is_a_game_or_a_series(league, chance):
    teams = pd.DataFrame({"league": league, "division": ["", ""]})
    level = np.full((2, 20_000), 0.6)
    endings = Endings(
        level, Games.create_empty(), level[:0], level, np.array([[3], [1]]), Games.create_empty()
    )
    rules = Postseason(ties=TiebreakRule.SERIES_OR_GAME)
    places = select_qualifiers(
        rules, Alignment.from_teams(teams), endings, np.random.default_rng(0)
    )
    assert places.won_division.mean(axis=0) == pytest.approx([chance, 1 - chance], abs=0.01)


def test_head_to_head_comes_before_run_differential():
    played = [("Birch", "Alder"), ("Alder", "Cedar", 9), ("Alder", "Cedar", 9)]
    season = build_season(
        [*played, ("Birch", "Cedar"), ("Cedar", "Birch")], Postseason.from_top_records(1)
    )
    assert compute_odds(season).to_dict() == {"Alder": 0, "Birch": 1, "Cedar": 0}
    order = sort_standings(season, season.teams.reset_index())["team"]
    assert order.tolist() == ["Birch", "Alder", "Cedar"]


def test_run_differential_parts_a_split_series_and_nothing_parts_equals():
    assert compute_odds(
        build_season([("A", "B"), ("B", "A", 5)], Postseason.from_top_records(1))
    ).tolist() == [
        0,
        1,
    ]
    level = compute_odds(build_season([("A", "B"), ("B", "A")], Postseason.from_top_records(1)))
    assert level.tolist() == pytest.approx([0.5, 0.5], abs=0.08)


def test_head_to_head_includes_the_simulated_games():
    # If B wins the last game the two are level, and it is their only meeting.
    played = [("A", "C", 9), ("A", "C", 9), ("B", "C"), ("C", "B")]
    season = build_season(played, Postseason.from_top_records(1), [("A", "B")])
    assert compute_odds(season)["B"] == pytest.approx(
        compute_odds(season, "projected_wins")["B"] - 1
    )


def test_replays_break_ties_by_the_same_rule():
    # Every replay ends 1–1 or 2–0 for B, which has the better run differential.
    season = build_season([("A", "B"), ("B", "A", 5)], Postseason.from_top_records(1))
    assert replay_season.uncached(season, "poisson").teams["division_odds"].tolist() == [0, 1]


@pytest.mark.parametrize("due", [[], [("A", "B")]])
def test_nothing_is_certain_on_a_schedule_with_holes(due):
    season = build_season([("A", "B")] * 5, Postseason.from_top_records(1), due)
    assert compute_odds(season).tolist() == [1, 0]
    assert (
        compute_odds(dataclasses.replace(season, has_incomplete_schedule=True))
        .between(0, 1, "neither")
        .all()
    )
