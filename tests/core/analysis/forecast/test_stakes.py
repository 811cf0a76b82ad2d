"""Stakes, what-ifs and magic numbers, against every way in which a small league can end."""

import dataclasses
import datetime
import itertools

import numpy as np
import pandas as pd
import pytest

import xwins
from tests import support
from tests.core.analysis.forecast.support import (
    FORMATS,
    ON_RECORD,
    TEAMS,
    ReferenceTiebreaker,
    build_season,
    build_simulation,
    compute_game_probability,
    enumerate_bracket,
    enumerate_endings,
)
from xwins.core.analysis.forecast.assumptions import (
    Assumption,
    format_assumptions,
    parse_assumptions,
)
from xwins.core.analysis.forecast.history import History, build_history
from xwins.core.analysis.forecast.projection import (
    build_projection,
    project_season,
)
from xwins.core.analysis.forecast.races import compute_tiebreakers
from xwins.core.analysis.forecast.stakes import build_stakes, compute_stakes
from xwins.core.analysis.forecast.timeline import Timeline, compute_daily_odds, split_day_batches
from xwins.core.errors import UserError
from xwins.core.season import DateRange
from xwins.core.season.postseason import Alignment, Postseason, TiebreakRule, select_qualifiers

LEVELS = np.linspace(0.5, -0.5, 8)[[3, 0, 6, 2, 7, 1, 5, 4]]
REMAINING = [(0, 1), (3, 4), (0, 1), (2, 5), (4, 0), (6, 2), (1, 3)]
DAYS = pd.date_range("2024-09-01", periods=len(REMAINING))
EMPTY_HISTORY = History.create_empty(8)


def build_small_league(postseason):
    """Three round robins, of which the games in `DUE` are left."""
    random, played = np.random.default_rng(4), list(itertools.combinations(range(8), 2)) * 3
    for game in REMAINING:
        played.remove(tuple(sorted(game)))
    played = random.permuted(random.permutation(played), axis=1).tolist()
    season = build_season(
        played, dataclasses.replace(postseason, ties=TiebreakRule.LEAGUE_RECORDS), REMAINING, TEAMS
    )
    return dataclasses.replace(
        season, remaining=season.remaining.assign(home=True, date=DAYS)
    ), played


def compute_exact_outcomes(rules, postseason):
    """By team: a place, a bye and the title."""
    qualified = rules.select_qualifiers(postseason)
    if postseason.one_table:
        a, b, c, d, e = rank = list(iter_seeds(rules, qualified))
        tree, resting = ((a, (d, e, "N"), "N"), (b, c, "N"), "N"), {a, b, c}
    else:
        first = rules.select_best({0, 1, 2}, 1) | rules.select_best({3, 4, 5}, 1)
        a, b, c = *iter_seeds(rules, first), *(qualified - first - {6, 7})
        tree, resting, rank = ((a, (b, c, "N"), "N"), (6, 7, "N"), "N"), {a}, list(range(8))
    title = enumerate_bracket(tree, LEVELS, rank)
    return [[team in qualified, team in resting, title.get(team, 0)] for team in range(8)]


def iter_seeds(rules, teams):
    for places in range(len(teams)):
        yield from rules.select_best(teams, places + 1) - rules.select_best(teams, places)


@pytest.mark.parametrize("postseason", [Postseason(1, 1), Postseason.from_top_records(5)])
def test_a_small_league_equals_exact_enumeration(postseason):
    season, played = build_small_league(postseason)
    chance = np.array([compute_game_probability(LEVELS[a] - LEVELS[b], "H") for a, b in REMAINING])
    won = np.array(list(itertools.product([True, False], repeat=len(REMAINING))))
    weight = np.where(won, chance, 1 - chance).prod(axis=1)
    endings = [[g if w else g[::-1] for g, w in zip(REMAINING, row, strict=True)] for row in won]
    rules = (
        ReferenceTiebreaker(TiebreakRule.LEAGUE_RECORDS, played + ending, None)
        for ending in endings
    )
    exact = np.array([compute_exact_outcomes(each, postseason) for each in rules], float)

    def compute_expected(among):
        return np.average(exact, 0, weight * among)

    columns = ["playoff_odds", "bye_odds", "title_odds"]
    simulation = build_simulation(season, LEVELS, 100_000)
    projection = build_projection(simulation)
    table = projection.table[columns].to_numpy()
    assert ((compute_expected(1) > 0.05) & (compute_expected(1) < 0.95)).sum(axis=0).min() >= 2
    assert table == pytest.approx(compute_expected(1), abs=0.006)
    assert (exact[:, table == 1] == 1).all()
    assert not exact[:, table == 0].any()

    found = build_stakes(simulation, projection)
    assert found.games["win_chance"].to_numpy() == pytest.approx(chance, abs=0.006)
    for game in range(len(REMAINING)):
        for ours, among in (
            (found.if_won[game], won[:, game]),
            (found.if_lost[game], ~won[:, game]),
        ):
            assert ours == pytest.approx(compute_expected(among)[:, 0], abs=0.012)
            assert exact[among][:, ours == 1, 0].all()
            assert not exact[among][:, ours == 0, 0].any()

    assumed = (Assumption(DAYS[0].date(), 1), Assumption(DAYS[1].date(), 3))
    simulation = build_simulation(season, LEVELS, 100_000, assumed)
    what_if = build_projection(simulation).table[columns].to_numpy()
    assert what_if == pytest.approx(compute_expected(~won[:, 0] & won[:, 1]), abs=0.006)


@pytest.mark.parametrize("ties", [*ON_RECORD, TiebreakRule.GAME])
def test_magic_and_elimination_numbers_hold_however_the_games_go(ties):
    random, tested = np.random.default_rng(2), 0
    for postseason in FORMATS:
        postseason = dataclasses.replace(postseason, ties=ties)
        endings, lists = enumerate_endings(random, 3, 9)
        season = build_season(lists[0][:-9], postseason, lists[0][-9:], TEAMS)
        table = project_season.uncached(season, EMPTY_HISTORY, 100).table
        places = select_qualifiers(postseason, Alignment.from_teams(TEAMS), endings, random)
        wins = np.rint(endings.share.T * 21) - table["wins"].to_numpy()
        losses = table["games_left"].to_numpy() - wins
        for prefix, placed in (("", places.qualified), ("division_", places.won_division)):
            magic, out = (
                table[[f"{prefix}magic_number", f"{prefix}elimination_number"]].to_numpy().T
            )
            assert placed[wins >= magic].all()
            assert not placed[losses >= out].any()
            tested += ((magic > 0) & (wins >= magic)).any(axis=0).sum()
    assert tested >= 5


@pytest.mark.parametrize(("leader_won_series", "magic"), [(True, 2), (False, 3)])
def test_the_magic_number_is_the_usual_one(leader_won_series, magic):
    # Of ten games: 11, less 6 wins and the rival's 2 losses, and 1 less with the tiebreaker.
    series = (
        [("A", "B"), ("A", "C"), ("B", "C")]
        if leader_won_series
        else [("B", "A"), ("A", "C"), ("A", "C")]
    )
    wins = [("A", "C")] * 4 + [("B", "C")] * 4
    losses = [("C", "A"), ("C", "B")] if leader_won_series else [("C", "B")] * 2
    due = [("A", "C"), ("B", "C")] * 3
    table = project_season.uncached(
        build_season(series + wins + losses, Postseason.from_top_records(1), due),
        History.create_empty(3),
        100,
    ).table
    assert table[["wins", "losses"]].to_numpy()[:2].tolist() == [[6, 1], [5, 2]]
    assert (table.at[0, "magic_number"], table.at[1, "elimination_number"]) == (magic, magic)


def load_day(dataset, day):
    day = datetime.date.fromisoformat(day)
    season = dataset.load_season(day.year).cut(DateRange(through=day))
    return season, build_history(dataset, season)


@pytest.mark.parametrize(
    ("source", "day", "assume"),
    [
        ("sample", "2025-07-01", ""),
        ("mlb", "2024-09-20", "2024-09-24:NYM"),
        ("mlb", "1981-06-01", ""),
    ],
)
def test_each_games_outcomes_average_to_todays_odds(request, source, day, assume):
    season, history = load_day(request.getfixturevalue(source), day)
    arguments = season, history, 1000, parse_assumptions(assume, season)
    today, found = (
        project_season(*arguments).table.set_index("team")["playoff_odds"],
        compute_stakes(*arguments),
    )
    rows = found.table.fillna({"odds_if_won": 0, "odds_if_lost": 0})
    mean = rows.eval("win_chance * odds_if_won + (1 - win_chance) * odds_if_lost")
    assert len(rows) == 2 * len(season.remaining)
    assert mean.to_numpy() == pytest.approx(today[rows["team"]].to_numpy(), abs=1e-8)
    chance = found.games.sort_values("game")[["win_chance"]].to_numpy()
    bystanders = chance * np.nan_to_num(found.if_won) + (1 - chance) * np.nan_to_num(found.if_lost)
    assert np.abs(bystanders - today.to_numpy()).max() < 1e-8


def test_the_races_of_2024(mlb):
    season, history = load_day(mlb, "2024-09-20")
    found = compute_stakes(season, history)
    biggest = found.games.nlargest(3, "swing")
    assert biggest[["team", "opponent"]].to_numpy().tolist() == [["ATL", "NYM"]] * 3
    rooting = found.build_rooting_guide("DET")
    assert {"MIN", "KCR"} <= set(rooting["against"])
    assert "MIN" not in set(rooting["root_for"])
    assert not {"PIT", "LAD"} & {*rooting["root_for"], *rooting["against"]}
    series = compute_tiebreakers(season, ("MIN", "KCR", "DET")).set_index("team").loc["MIN"]
    assert (
        series[["wins", "losses", "holds", "settled"]].to_numpy().tolist()
        == [[7, 6, True, True]] * 2
    )


def test_assumed_games_can_win_a_tiebreaker(mlb):
    season, _ = load_day(mlb, "2024-09-20")
    sweep = parse_assumptions("2024-09-24:NYM,2024-09-30:NYM", season)
    before, after = (
        compute_tiebreakers(season, ("NYM", "ATL"), each).iloc[0] for each in ((), sweep)
    )
    assert before[["wins", "losses", "games_left", "settled"]].tolist() == [5, 5, 3, False]
    assert after[["wins", "losses", "holds", "settled"]].tolist() == [8, 5, True, True]


@pytest.mark.parametrize(
    ("day", "assume"), [("2024-09-20", "2024-09-24:NYM"), ("2007-09-20", "2007-09-30:NYM")]
)
def test_a_what_if_changes_nothing_that_it_does_not_touch(mlb, day, assume):
    season, history = load_day(mlb, day)
    before, after = (
        project_season(season, history, 2000, assumed).table.set_index("team")
        for assumed in ((), parse_assumptions(assume, season))
    )
    assert after.at["NYM", "playoff_odds"] > before.at["NYM", "playoff_odds"]
    assert after["strength"].equals(before["strength"])
    assert (after["projected_wins"] - before["projected_wins"]).abs().gt(1e-9).sum() == 2
    other_league = before["league"] == "AL", ["division_odds", "playoff_odds", "pennant_odds"]
    assert after.loc[other_league].equals(before.loc[other_league])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2024-09-23:NYM", "Mets have no game to play on September 23, 2024"),
        ("2024-09-19:NYM", "Mets have already played on September 19"),
        ("2024-09-24:NYM,2024-09-24:ATL", "also given to ATL"),
        ("2024-09-24:XYZ", "no team of 2024 has the code 'XYZ'"),
        ("2024-09-31:NYM", "Cannot read"),
        ("NYM", "Cannot read"),
        ("9999-12-31:NYM", "no game to play"),
    ],
)
def test_an_assumption_that_cannot_hold_says_why(mlb, text, words):
    with pytest.raises(UserError, match=words):
        parse_assumptions(text, load_day(mlb, "2024-09-20")[0])


def test_assumptions_have_one_spelling(mlb):
    assumed = parse_assumptions(
        "2024-09-25:det, 2024-09-24:NYM,2024-09-24:NYM,", load_day(mlb, "2024-09-20")[0]
    )
    assert format_assumptions(assumed) == "2024-09-24:NYM,2024-09-25:DET"


def test_each_daily_point_is_that_days_table(sample):
    season, history = load_day(sample, "2025-08-20")
    days = (datetime.date(2025, 7, 1), datetime.date(2025, 8, 20))
    daily = compute_daily_odds.uncached(season, history, days)
    columns = ["team", "projected_wins", "low", "high", "division_odds", "playoff_odds"]
    for day, points in daily.groupby("date"):
        table = xwins.forecast(data="sample", through=day)
        assert points[columns].to_numpy().tolist() == table[columns].to_numpy().tolist()
    every_day = sorted(itertools.chain(*split_day_batches(*days)))
    assert every_day == pd.date_range(*days).date.tolist()


@pytest.mark.parametrize(
    "day",
    # Opening day's eve, a suspended game, a split season, and a tiebreak game's eve.
    ["2024-03-19", "2024-07-01", "1981-08-20", "2007-09-30", "1908-09-23"],
)
def test_daily_odds_equal_the_forecast_of_the_cut_season(mlb, day):
    season, history = load_day(mlb, day)
    timeline = Timeline(mlb.load_season(season.year), history)
    day = season.date_range.through
    daily = timeline.project_days([day - datetime.timedelta(days=9), day], 500)
    table = project_season(season, history, 500).table
    columns = ["team", "games_left", "projected_wins", "division_odds", "playoff_odds"]
    assert daily.loc[daily["date"] == day, columns].reset_index(drop=True).equals(table[columns])


def test_a_postponed_game_has_no_date():
    remaining = pd.DataFrame({"team": "A", "opponent": ["B"] * 3, "home": True})
    remaining["date"] = pd.to_datetime(["2000-04-01", "2000-04-02", "2000-04-09"])
    season = support.build_season([("A", "B", 2, 1), ("B", "A", 2, 1)], remaining=remaining)
    games = compute_stakes(season, History.create_empty(2), 500).games
    assert games["date"].dt.day.fillna(0).tolist() == [2, 9, 0]
