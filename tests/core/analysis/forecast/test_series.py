"""Odds by series outcome and by final wins, and assumptions about single games."""

import dataclasses
import itertools

import numpy as np
import pandas as pd
import pytest

import xwins
from tests.core.analysis.forecast.support import (
    TEAMS,
    ReferenceTiebreaker,
    build_season,
    build_simulation,
    compute_game_probability,
    cut_season,
)
from xwins.core.analysis.forecast.assumptions import (
    assume_winners,
    compute_assumed_results,
    format_assumptions,
    parse_assumptions,
)
from xwins.core.analysis.forecast.history import build_history
from xwins.core.analysis.forecast.needs import find_wins_needed
from xwins.core.analysis.forecast.projection import build_projection, project_season
from xwins.core.analysis.forecast.stakes import build_stakes, compute_stakes
from xwins.core.errors import UserError
from xwins.core.season.postseason import Postseason, TiebreakRule

LEVELS = np.linspace(0.5, -0.5, 8)[[3, 0, 6, 2, 7, 1, 5, 4]]
# Teams 0 and 1 play two series at the same park, of which only the total is simulated.
REMAINING = [(0, 1), (0, 1), (3, 4), (3, 4), (4, 0), (2, 5), (0, 1)]
DAYS = pd.to_datetime([f"2024-09-{day:02}" for day in (1, 2, 1, 3, 5, 5, 9)])
SERIES = [[0, 1], [2, 3], [4], [5], [6]]


def test_a_small_league_equals_exact_enumeration():
    random, played = np.random.default_rng(1), list(itertools.combinations(range(8), 2)) * 3
    for game in REMAINING:
        played.remove(tuple(sorted(game)))
    played = random.permuted(random.permutation(played), axis=1).tolist()
    postseason = Postseason(1, 1, ties=TiebreakRule.LEAGUE_RECORDS)
    season = build_season(played, postseason, REMAINING, TEAMS)
    season = dataclasses.replace(season, remaining=season.remaining.assign(home=True, date=DAYS))
    chance = np.array([compute_game_probability(LEVELS[a] - LEVELS[b], "H") for a, b in REMAINING])
    won = np.array(list(itertools.product([True, False], repeat=len(REMAINING))))
    weight = np.where(won, chance, 1 - chance).prod(axis=1)
    endings = [[g if w else g[::-1] for g, w in zip(REMAINING, row, strict=True)] for row in won]
    qualifiers = [
        ReferenceTiebreaker(postseason.ties, played + ending, None).select_qualifiers(postseason)
        for ending in endings
    ]
    qualified = np.array([[team in each for team in range(8)] for each in qualifiers])
    winners = np.array(endings)[:, :, 0]

    def assert_matches(row, is_selected):
        assert row.chance == pytest.approx(weight[is_selected].sum(), abs=0.006)
        expected = np.average(qualified[is_selected, row.team], weights=weight[is_selected])
        standard_error = 0.5 / np.sqrt(row.chance * 100_000)
        assert row.playoff_odds == pytest.approx(expected, abs=3.5 * standard_error)
        if row.playoff_odds in (0, 1):
            assert row.playoff_odds == expected

    simulation = build_simulation(season, LEVELS, 100_000)
    projection = build_projection(simulation, include_postseason=False)
    series = build_stakes(simulation, projection).series
    assert len(series) == 2 * sum(len(games) + 1 for games in SERIES)
    assert series["playoff_odds"].between(0.05, 0.95).sum() >= 6
    for row in series.itertuples():
        assert_matches(row, (winners[:, SERIES[row.series]] == row.team).sum(1) == row.series_wins)
    for row in projection.build_wins_table().itertuples():
        final_wins = season.teams["wins"][row.team] + (winners == row.team).sum(axis=1)
        assert_matches(row, final_wins == row.final_wins)


@pytest.mark.parametrize(
    "options",
    [
        {"through": "2024-07-01", "adjust": "DET:60"},
        {"through": "2024-09-20", "assume": "2024-09-24:NYM,2024-09-30.2:ATL"},
        {"through": "1981-06-01"},
        {"through": "1934-09-06"},
    ],
)
def test_outcomes_weighted_by_their_chances_give_todays_odds(mlb, options):
    options = options | {"simulations": 1001}
    today = xwins.forecast(**options).set_index("team")["playoff_odds"]
    series, wins = xwins.stakes(by="series", **options), xwins.forecast(report="wins", **options)
    first_outcomes = series["series_wins"] == series["games"]
    for table, groups in ((series, first_outcomes.cumsum()), (wins, wins["team"])):
        sums = table.assign(odds=table["chance"] * table["playoff_odds"].fillna(0)).groupby(groups)
        assert sums["chance"].sum().to_numpy() == pytest.approx(1)
        expected = today[sums["team"].first()].to_numpy()
        assert sums["odds"].sum().to_numpy() == pytest.approx(expected, abs=1e-8)


def test_the_phillies_at_shea_in_2007(mlb):
    season = cut_season(mlb.load_season(2007), 9, 12)
    history = build_history(mlb, season)
    stakes = compute_stakes(season, history)
    rows = stakes.series.query("team == 'PHI' and opponent == 'NYM'")
    assert rows["series_wins"].tolist() == [3, 2, 1, 0]
    assert rows["playoff_odds"].is_monotonic_decreasing
    first = rows.iloc[0]
    assert (first["start_date"].day, first["end_date"].day, first["home"]) == (14, 16, False)
    (shea,) = (side for side in stakes.list_series(["PHI"]) if side.series == first["series"])
    assumed = shea.assume_wins(season, (), 2)
    assert format_assumptions(assumed) == "2007-09-14:PHI,2007-09-15:PHI,2007-09-16:NYM"
    assert shea.assume_wins(season, assumed, None) == ()
    after = compute_stakes(season, history, 10_000, assumed).series.loc[rows.index]
    assert after["chance"].tolist() == [0, 1, 0, 0]
    assert after["assumed"].all()
    assert after["playoff_odds"].iloc[1] == pytest.approx(rows["playoff_odds"].iloc[1], abs=0.025)

    wins = project_season(season, history).build_wins_table("PHI")
    assert find_wins_needed(wins, 0.5) == 88
    assert find_wins_needed(wins, 1) is None


def test_a_doubleheader_can_be_split(mlb):
    season = cut_season(mlb.load_season(2024), 9, 29)  # Atlanta hosts the Mets twice.
    for text, results in [
        ("2024-09-30:NYM", [-1, -1]),
        ("2024-09-30.2:ATL", [0, 1]),
        ("2024-09-30.2:ATL,2024-09-30.1:NYM", [-1, 1]),
    ]:
        assert compute_assumed_results(season, parse_assumptions(text, season)).tolist() == results
    stakes = compute_stakes(season, build_history(mlb, season), 100)
    assert stakes.table["game_of_day"].tolist() == [1, 1, 2, 2]
    sweep = parse_assumptions("2024-09-30.1:NYM,2024-09-30.2:NYM", season)
    assert format_assumptions(sweep) == "2024-09-30:NYM"
    split = assume_winners(season, sweep, {1: "ATL"})
    assert format_assumptions(split) == "2024-09-30.2:ATL,2024-09-30.1:NYM"
    table = project_season(season, build_history(mlb, season), 100, split).table.set_index("team")
    assert table.loc[["ATL", "NYM", "ARI"], "playoff_odds"].round(6).tolist() == [1, 1, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2024-09-30.3:NYM", "only 2 games to play on September 30"),
        ("2024-09-30.0:NYM", "Cannot read"),
        ("2024-09-30.x:NYM", "Cannot read"),
        ("2024-09-30.1:ATL,2024-09-30:NYM", "also given to ATL"),
    ],
)
def test_an_invalid_game_of_a_doubleheader_names_its_cause(mlb, text, message):
    with pytest.raises(UserError, match=message):
        parse_assumptions(text, cut_season(mlb.load_season(2024), 9, 29))
