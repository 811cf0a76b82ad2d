"""What must hold for any forecast."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import xwins
from tests.core.analysis.forecast.support import cut_season
from tests.core.sources.fixtures import preseason  # noqa: F401
from tests.support import run_failing_command, run_table
from xwins.core.analysis.forecast.games import Schedule
from xwins.core.analysis.forecast.history import History, build_history
from xwins.core.analysis.forecast.outlook import build_next_season
from xwins.core.analysis.forecast.projection import compute_current_qualification, project_season
from xwins.core.analysis.forecast.sampling import MAX_BATCH_SIZE, simulate_games
from xwins.core.season import BOX_SCORE, Origin, Season, expand_to_both_sides
from xwins.core.season.postseason import Postseason
from xwins.core.sources.sample import compute_true_strengths
from xwins.core.text.forecast import format_odds, list_notes


def compute_table(dataset, season, simulations=2000):
    return project_season.uncached(season, build_history(dataset, season), simulations).table


@pytest.mark.parametrize("source", ["sample", "mlb"])
def test_later_scores_change_nothing(source, request):
    dataset = request.getfixturevalue(source)
    real = dataset.load_season(2012)
    games = real.games[real.games["home"]].drop(columns=["result", "number", "starter_name"])
    later = games["date"] > "2012-07-01"
    counts = ["runs_scored", "runs_allowed", *(name for name in BOX_SCORE if name in games)]
    games.loc[later, counts] = np.random.default_rng(0).integers(0, 20, (later.sum(), len(counts)))
    teams = real.teams.assign(
        wins=real.teams["losses"], losses=real.teams["wins"], made_playoffs=True
    )
    other = Season.from_games(
        2012, teams, expand_to_both_sides(games), real.origin, postseason=real.postseason
    )
    assert not other.teams["runs_scored"].equals(real.teams["runs_scored"])
    pd.testing.assert_frame_equal(
        compute_table(dataset, cut_season(real, 7)), compute_table(dataset, cut_season(other, 7))
    )


def test_history_holds_nothing_of_the_season_itself(totals):
    history = build_history(totals, totals.load_season(2012))
    assert history.years == (2010, 2011)
    assert history.net_wins[totals.load_season(2012).teams.index.get_loc("BAL")] == 69 - 93


@pytest.mark.parametrize(
    ("year", "first", "places"),
    [
        (1914, 3, 3),
        (1950, 2, 2),
        (1975, 4, 4),
        (1981, 8, 8),
        (1994, 6, 8),
        (2012, 6, 10),
        (2020, 6, 16),
        (2023, 6, 12),
    ],
)
def test_wins_and_odds_add_up_in_every_format(mlb, year, first, places):
    season = cut_season(mlb.load_season(year), 8, 5)
    table = compute_table(mlb, season)
    games = season.teams["wins"].sum() + len(season.remaining)
    totals = table[["projected_wins", "division_odds", "playoff_odds"]].sum()
    assert totals.tolist() == pytest.approx([games, first, places], abs=1e-5)


@pytest.mark.parametrize(
    "postseason", [Postseason.from_top_records(5), Postseason(2, 1), Postseason()]
)
def test_odds_add_up_in_other_leagues_formats(sample, postseason):
    season = dataclasses.replace(cut_season(sample.load_season(2025), 6), postseason=postseason)
    places = 4 * postseason.per_division + postseason.wild_cards * (
        1 if postseason.one_table else 2
    )
    assert compute_table(sample, season)["playoff_odds"].sum() == pytest.approx(places, abs=1e-5)


def test_simulated_wins_are_binomial_when_strengths_are_known():
    ratings = np.repeat(np.array([[0.4], [0]], np.float32), MAX_BATCH_SIZE, axis=1)
    schedule = Schedule(2, np.zeros(30, int), np.ones(30, int), np.ones(30))
    random, assumed = np.random.default_rng(0), np.zeros(30, np.int8)
    batches = [simulate_games(ratings, 0.2, schedule, assumed, random) for _ in range(10)]
    wins = np.hstack([batch.wins for batch in batches]).T
    assert (wins.sum(axis=1) == 30).all()
    exact = stats.binom.pmf(range(31), 30, stats.logistic.cdf(0.6))
    assert np.bincount(wins[:, 0], minlength=31) / 100_000 == pytest.approx(exact, abs=0.004)


def test_the_noise_table_gives_the_sampling_error_of_independent_seasons():
    game_count, random = 162, np.random.default_rng(0)
    schedule = Schedule(2, np.zeros(game_count, int), np.ones(game_count, int), np.ones(game_count))
    arguments = (
        np.zeros((2, MAX_BATCH_SIZE), np.float32),
        0,
        schedule,
        np.zeros(game_count, np.int8),
    )
    means = [simulate_games(*arguments, random).wins[0].mean() for _ in range(200)]
    standard_error = np.sqrt(game_count / 4 / MAX_BATCH_SIZE)
    assert np.mean(means) == pytest.approx(game_count / 2, abs=standard_error / 4)
    assert np.std(means) == pytest.approx(standard_error, rel=0.15)


def test_only_a_proof_reads_as_certain(sample):
    early, late = (
        compute_table(sample, cut_season(sample.load_season(2025), *day))
        for day in ((7, 1), (9, 25))
    )
    assert early["playoff_odds"].between(0, 1, "neither").all()
    assert {0, 1} <= set(late["playoff_odds"])
    spelled = [format_odds(odds) for odds in (0, 1e-9, 0.342, 0.9996, 1)]
    assert spelled == ["0%", "<0.1%", "34.2%", ">99.9%", "100%"]


def test_strength_is_nearer_the_truth_than_the_record_is(sample):
    ours, records = [], []
    for season in sample.load_seasons(sample.years[2:]):
        table, truth = (
            compute_table(sample, cut_season(season, 6), 500),
            compute_true_strengths(season.year),
        )
        share = 1 / (1 + (truth["defense"] / truth["offense"]).to_numpy() ** 1.85)
        ours += list(table["strength"] - share)
        records += list(table["wins"] / (table["wins"] + table["losses"]) - share)
    assert np.std(ours) < 0.7 * np.std(records)


def test_with_no_games_and_no_history_every_team_is_average(sample):
    season = cut_season(sample.load_season(2025), 3)
    table = project_season(season, History.create_empty(12)).table
    assert table["projected_wins"].to_numpy() == pytest.approx(81, abs=0.4)


def test_next_years_outlook_needs_only_totals(totals):
    season, _ = build_next_season(totals, totals.load_season(2019))
    table = compute_table(totals, season).set_index("team")
    assert table.at["LAD", "strength"] > 0.56 > 0.44 > table.at["DET", "strength"]


def test_the_command(mlb):
    table = run_table("forecast", "--through", "2012-07-01", "--team", "BAL")
    [row] = table.itertuples()
    assert (row.wins, row.losses) == (42, 36)
    assert row.low < row.projected_wins < row.high
    assert "takes no --from" in run_failing_command("forecast", "--from", "2012-07-01")


def test_tables_before_opening_day(preseason):  # noqa: F811
    table = xwins.forecast(2027, simulations=500)
    assert table["magic_number"].isna().all()
    assert table["playoff_odds"].sum() == pytest.approx(12, abs=1e-5)
    assert len(xwins.stakes(2027, simulations=500)) == table["games_left"].sum()


def test_totals_without_an_official_result_have_no_odds():
    teams = pd.DataFrame({"wins": [30, 20], "losses": [20, 30]}, ["A", "B"])
    teams = teams.assign(runs_scored=[250, 200], runs_allowed=[200, 250])
    season = Season.from_totals(
        2025, teams, Origin("a test"), postseason=Postseason.from_top_records(1)
    )
    table = project_season(season, History.create_empty(2)).table
    assert table.filter(regex="odds|number").isna().all(axis=None)
    assert "so there are no odds" in list_notes(season, History.create_empty(2), None, False)[0]
    assert compute_current_qualification(season)["playoff_odds"].tolist() == [1, 0]
