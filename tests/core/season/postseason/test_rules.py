"""The rules of each era, against what happened."""

import datetime

import pytest

from xwins.core.analysis.forecast.history import History
from xwins.core.analysis.forecast.projection import project_final_standings, project_season
from xwins.core.analysis.luck.standings import compute_standings
from xwins.core.models import MODELS
from xwins.core.season import DateRange
from xwins.core.season.postseason import build_major_league_format, describe_tiebreak_rule

OFFICIAL = {"division_odds": "won_division", "playoff_odds": "made_playoffs"}
DAYS_LEFT = (1, 2, 3, 5, 10)
EXCEPTIONS = {1994: "A strike ended the season, and nobody qualified."}


def load_day(mlb, day):
    day = datetime.date.fromisoformat(day)
    return mlb.load_season(day.year).cut(DateRange(through=day))


def compute_table(season, simulations=2000, include_postseason=False):
    history = History.create_empty(len(season.teams))
    projection = project_season.uncached(season, history, simulations, (), (), include_postseason)
    return projection.table.set_index("team")


def compute_finish_from_games(season):
    """The finish, with nothing of the official one to go by."""
    return project_final_standings(season.cut(DateRange(through=season.date_span[1]))).set_index(
        "team"
    )


@pytest.mark.parametrize(
    ("day", "column", "odds"),
    [
        ("2022-10-04", "division_odds", {"ATL": 1, "NYM": 0}),
        ("2023-10-01", "division_odds", {"HOU": 1, "TEX": 0}),
        ("2024-09-30", "playoff_odds", {"ATL": 1, "NYM": 1, "ARI": 0}),
        ("2025-09-27", "playoff_odds", {"HOU": 0, "CLE": 1, "DET": 1}),
        ("2005-10-02", "division_odds", {"NYY": 1, "BOS": 0}),
        ("2020-09-27", "playoff_odds", {"MIL": 1, "SFG": 0}),
    ],
)
def test_ties_settled_on_record(mlb, day, column, odds):
    assert compute_table(load_day(mlb, day))[column][list(odds)].to_dict() == odds


@pytest.mark.parametrize(
    ("holder", "rival", "column"), [("CIN", "NYM", "playoff_odds"), ("TOR", "NYY", "division_odds")]
)
def test_the_holder_of_a_tie_misses_only_if_it_loses_and_its_rival_wins(mlb, holder, rival, column):
    table = compute_table(load_day(mlb, "2025-09-27"), 10_000)
    wins = table["projected_wins"] - table["wins"]
    misses = (1 - wins[holder]) * wins[rival]  # One in four, between equal teams.
    assert table.at[holder, column] == pytest.approx(1 - misses, abs=0.01)


@pytest.mark.parametrize(("day", "left"), [("2018-09-29", 1), ("2018-09-30", 0)])
def test_tiebreak_games_are_never_games_left(mlb, day, left):
    season = load_day(mlb, day)
    table = compute_table(season).loc[["CHC", "MIL", "COL", "LAD"]]
    assert not season.finished
    assert (table["games_left"] == left).all()
    assert table["division_odds"].between(0.35, 0.65).all()


def test_a_playoff_series_goes_on_from_where_it_stands(mlb):
    days = ["1951-09-30", "1951-10-01", "1951-10-02", "1951-10-03"]
    giants = [compute_table(load_day(mlb, day)).at["NYG", "division_odds"] for day in days]
    assert giants == pytest.approx([0.5, 0.75, 0.5, 1], abs=0.07)
    assert compute_table(load_day(mlb, days[0]))["magic_number"][["NYG", "BRO"]].isna().all()


def compute_royals_lead(season):
    order = compute_standings(season, MODELS["pythagenpat"])["team"].tolist()
    return order.index("DET") - order.index("KCR")


def test_the_standings_put_the_holder_of_a_tie_first(mlb):
    assert compute_royals_lead(mlb.load_season(2024)) == 1
    assert compute_royals_lead(load_day(mlb, "2024-09-30")) == 1


def test_without_the_games_level_teams_stand_in_their_official_order(totals):
    assert compute_royals_lead(totals.load_season(2024)) == 1


def test_a_suspended_game_counts_from_the_day_it_ended(mlb):
    def list_meetings(games):
        pair = games["team"].isin(["DET", "OAK"]) & games["opponent"].isin(["DET", "OAK"])
        return games[pair & (games["team"] == "DET")]["date"].dt.strftime("%m-%d").tolist()

    may = load_day(mlb, "2019-05-23")
    assert may.teams.loc["OAK", ["wins", "losses"]].tolist() == [25, 25]
    assert list_meetings(may.remaining) == ["09-06"]
    assert list_meetings(load_day(mlb, "2019-05-18").remaining) == ["05-19"]
    assert "05-19" not in list_meetings(load_day(mlb, "2019-09-05").games)
    assert "05-19" in list_meetings(load_day(mlb, "2019-09-06").games)


@pytest.mark.parametrize(
    ("year", "words"),
    [(1951, "best of three"), (1978, "one game"), (2005, "qualify anyway"), (2020, "last 20")],
)
def test_the_rule_is_told_by_era(year, words):
    assert words in describe_tiebreak_rule(build_major_league_format(year))


@pytest.mark.slow
def test_the_games_give_the_official_qualifiers(mlb):
    differing = {}
    for year in range(1901, 2026):
        season = mlb.load_season(year)
        table = compute_finish_from_games(season)
        for odds, official in OFFICIAL.items():
            if (wrong := table[odds] != season.teams[official].astype(float)).any():
                differing[year] = table[odds][wrong].to_dict()
    assert differing.keys() == EXCEPTIONS.keys(), differing


def count_later_results(then, season):
    """Each team's later wins and losses, but for games that broke a tie."""
    later = season.games[
        (season.result_dates.dt.date > then.date_range.through) & ~season.tiebreaks
    ]
    results = (later[later["result"] == result]["team"].value_counts() for result in "WL")
    return [counts.reindex(season.teams.index, fill_value=0) for counts in results]


@pytest.mark.slow
def test_history_contradicts_no_proof(mlb):
    for year in sorted(set(range(1901, 2026)) - set(EXCEPTIONS)):
        season = mlb.load_season(year)
        has_byes = year >= 2012
        final = compute_table(season, 100, True) if has_byes else None
        # Before wild cards, a proof is one comparison, so the seasons share the days among them.
        for days in DAYS_LEFT if year > 1994 or year == 1981 else [DAYS_LEFT[year % 5]]:
            then = season.cut(DateRange(through=season.date_span[1] - datetime.timedelta(days)))
            table = compute_table(then, 100, has_byes)
            for odds, official in OFFICIAL.items():
                proved = table[odds][table[odds].isin([0, 1])]
                assert (proved == season.teams[official][proved.index]).all(), (year, days)
            for prefix, official in (("division_", "won_division"), ("", "made_playoffs")):
                placed, (wins, losses) = (
                    season.teams[official].astype(bool),
                    count_later_results(then, season),
                )
                assert placed[wins >= table[f"{prefix}magic_number"]].all(), (year, days)
                assert not placed[losses >= table[f"{prefix}elimination_number"]].any(), (
                    year,
                    days,
                )
            if (proved := table["bye_odds"].isin([0, 1])).any():
                assert table["bye_odds"][proved].equals(final["bye_odds"][proved]), (year, days)


@pytest.mark.slow
def test_every_tiebreak_game_was_between_level_teams(mlb):
    endings = [mlb.load_season(year).current_ending for year in range(1901, 2026)]
    assert sum(len(ending.playoff.team) for ending in endings) == 22
    for ending in endings:
        assert (ending.share[ending.playoff.team] == ending.share[ending.playoff.opponent]).all()
