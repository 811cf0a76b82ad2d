"""Replays against Annis's examples and brute-force enumeration, and their cost limits."""

import itertools
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from tests.core.models.conditional.leagues import (
    build_ring_season,
    enumerate_win_pmf,
    generate_scores,
    simulate_season,
)
from tests.support import build_season, get_unavailable_reason, run_failing_command
from xwins.core.analysis.conditional import PAPER_SCORES, enumerate_example
from xwins.core.models.conditional.published import THREE_TEAM_GAMES
from xwins.core.models.conditional.replays import compute_expected_wins, replay_season
from xwins.core.models.conditional.weights import DEFAULT_DISPERSION

SHAPE_BY_WEIGHTS = {"poisson": None, "fitted": 1 / DEFAULT_DISPERSION}


def test_the_three_team_example():
    chances = enumerate_example(PAPER_SCORES).seasons["chance"]
    assert chances.round(3).tolist() == [0.581, 0.291, 0.116, 0.012]
    wins = replay_season(build_season(THREE_TEAM_GAMES), "poisson").teams["expected_wins"]
    assert wins.round(3).tolist() == [1.872, 1.0, 0.128]


@pytest.mark.parametrize(("scored", "allowed", "wins"), [(2, 1, 1.0), (20, 10, 1.95)])
def test_the_two_game_examples(scored, allowed, wins):
    season = build_season([("A", "B", scored, 0), ("A", "B", 0, allowed)])
    assert round(replay_season(season, "poisson").teams.at["A", "expected_wins"], 2) == wins


@pytest.mark.parametrize("weights", SHAPE_BY_WEIGHTS)
@pytest.mark.parametrize("seed", range(12))
def test_enumeration_gives_the_exact_distribution(seed, weights):
    scores = generate_scores(seed)
    expected = enumerate_win_pmf(scores, SHAPE_BY_WEIGHTS[weights])
    actual = replay_season(build_season(scores), weights).win_chances.reindex(
        columns=range(expected.shape[1])
    )
    assert actual.fillna(0).to_numpy() == pytest.approx(expected, abs=1e-9)


def test_tied_games_and_their_runs_are_excluded():
    with_tie = replay_season(build_season([*THREE_TEAM_GAMES, ("A", "B", 9, 9)]), "poisson")
    assert with_tie.teams["expected_wins"].round(3).tolist() == [1.872, 1.0, 0.128]


def test_replays_are_deterministic_and_conserve_wins_and_berths(sample):
    season = sample.load_season(2025)
    first, again = (replay_season.uncached(season, "fitted") for _ in range(2))
    assert first.teams.equals(again.teams)
    totals = first.teams[["expected_wins", "division_odds", "wild_card_odds"]].sum()
    assert totals.tolist() == pytest.approx([season.teams["wins"].sum(), 4, 2])
    means = first.win_chances @ first.win_chances.columns.to_numpy()
    assert means.to_numpy() == pytest.approx(first.teams["expected_wins"], abs=0.25)


def test_compute_expected_wins_equals_the_full_replay(sample, empty_cache):
    season = sample.load_season(2020)
    alone = compute_expected_wins(season, "fitted")
    assert not replay_season.deferred(season, "fitted").is_saved
    assert alone.to_dict() == replay_season(season, "fitted").teams["expected_wins"].to_dict()


def test_too_many_pairs_are_refused():
    pairs = [(a, b) for a in range(130) for b in range(a)]
    season = simulate_season(pairs, 4.5, np.random.default_rng(0))
    assert "too large" in get_unavailable_reason(replay_season, season, "fitted")


@pytest.mark.parametrize(
    ("team_count", "meeting_count", "score", "message"),
    [
        (10, 67, (600, 3), "MB to replay, and the limit is 200 MB"),
        (80, 1, (600, 3), "too much memory"),
        (2, 4000, (5, 4), "4,000 games a team"),
    ],
)
def test_a_costly_league_is_refused_before_allocating(team_count, meeting_count, score, message):
    pairs = list(itertools.combinations(range(team_count), 2)) * meeting_count
    season = build_season(
        [(f"T{a}", f"T{b}", *score[:: (-1) ** index]) for index, (a, b) in enumerate(pairs)]
    )
    tracemalloc.start()
    try:
        assert message in get_unavailable_reason(replay_season.uncached, season, "fitted")
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < 250_000_000


def test_a_ring_of_a_thousand_teams_is_refused():
    reason = get_unavailable_reason(replay_season, build_ring_season(1000), "fitted")
    assert "very long chains of opponents" in reason


def test_a_short_link_that_needs_gigabytes_is_refused():
    link = Path(__file__).with_name("heavy-link.txt").read_text().strip()
    assert "MB to replay, and the limit is 200 MB" in run_failing_command(
        "conditional", "--data", link
    )


def test_the_series_limit_counts_series_and_not_pairs():
    pairs = list(itertools.combinations(range(91), 2)) * 2  # 4,095 pairs.
    season = simulate_season(pairs, 100, np.random.default_rng(0))  # One game per series.
    assert "8,000 series" in get_unavailable_reason(replay_season, season, "poisson")
