"""The Forecast page: the race, series and games, added runs, the outlook and daily odds."""

import datetime
import re

import pytest

import xwins
from tests.core.importers.support import build_league_csv, import_dataset, read_case
from tests.core.sources.fixtures import preseason  # noqa: F401
from tests.support import run_command
from tests.support.pages import build_request, open_page
from xwins.core.analysis.forecast.player_values import compute_player_values
from xwins.core.errors import UserError
from xwins.core.season.dataset import FixedDataset
from xwins.core.selection.selection import parse_selection
from xwins.core.text.forecast import WINTER_NOTE, format_odds
from xwins.ui.content.excerpts import build_excerpt
from xwins.ui.sections.projection import build_projection

DAY = "/forecast?season=2024&through=2024-09-20"
PHILLIES = "/forecast?through=2007-09-12&team=PHI"
SPRING = "/forecast?data=upload&team=A"


@pytest.fixture
def league():
    return import_dataset(build_league_csv(list("ABCD"), played=24, to_play=12))


def follow_cell(page, table, link_key="link", **values):
    """Return the page that the link opens, in the first row of `table` that has `values`."""
    rows = page.exhibits[table].rows.to_dict("records")
    row = next(row for row in rows if values.items() <= row.items())
    return page.follow(page.location.resolve(row[link_key]))


def get_odds(page, team):
    """Return the playoff odds of `team` from the All teams tab of `page`."""
    rows = page.pick("tab", "standings").exhibits["forecast"].rows.set_index("team")
    return rows["playoff_odds"].fillna(rows["division_odds"])[team]


def parse_signed(text):
    return float(text.replace("−", "-"))


def test_the_race_of_september_20_2024(mlb):
    page = open_page(DAY).validate_charts()
    assert "Twins led the Tigers by 1 game for the last AL wild card, with 8 to play" in page.answer
    assert re.search(r"Royals 82–72 \+1 L5 .* Twins 81–73 – W1 .* Tigers 80–74 1 L1", page.text)
    assert "The Twins held the tiebreaker over the Royals (7–6), the Tigers (7–6)" in page.text
    assert "Mets at Braves" not in page.text


def test_the_race_previews_its_biggest_series_and_a_tap_assumes_it(mlb):
    page = open_page(f"{DAY}&race=nl-wild-card")
    assert page.exhibits["biggest-series"].title.startswith("The series to watch: Mets at Braves")
    won = follow_cell(page, "biggest-series", result="Mets win")
    assert won.content.query["assume"] == "2024-09-24:NYM"
    assert "These numbers count the assumed games as played." in won.text
    before, after = (
        xwins.forecast(through="2024-09-20", team="NYM", assume=assume)["playoff_odds"].iloc[0]
        for assume in (None, "2024-09-24:NYM")
    )
    assert before < after
    assert won.notes[0].startswith("What if the Mets win on September 24?")
    assert f"Mets {format_odds(before)} → {format_odds(after)}" in won.notes[0]
    mets = next(row for row in won.get_cells("race") if row["Team"] == "Mets")
    assert (mets["Before"], mets["What if"]) == (format_odds(before), format_odds(after))
    assert "assume" not in won.links["Clear"]


def test_the_series_at_shea(mlb):
    page = open_page(f"{PHILLIES}&tab=what-if").validate_charts()
    rows = page.exhibits["series"].rows
    shea = rows[rows["matchup"] == "Sep 14–16: Phillies at Mets"]
    results = ["Phillies sweep 3–0", "Phillies win 2–1", "Mets win 2–1", "Mets sweep 3–0"]
    assert shea["result"].tolist() == results
    assert shea["playoff_odds"].is_monotonic_decreasing
    assert shea["chance"] @ shea["playoff_odds"] == pytest.approx(get_odds(page, "PHI"))
    assert "against the Nationals" in page.charts[0].title  # Four games outweigh three.

    won = follow_cell(page, "series", result="Phillies win 2–1", opponent="NYM")
    assert won.content.query["assume"] == "2007-09-14:PHI,2007-09-15:PHI,2007-09-16:NYM"
    marked = won.exhibits["series"].rows.query("mark != ''")
    assert marked["result"].tolist() == ["Phillies win 2–1"]
    assert "assume" not in follow_cell(won, "series", mark="✓").content.query
    swept = follow_cell(won, "series", result="Mets sweep 3–0")
    assert swept.content.query["assume"] == "2007-09-14:NYM,2007-09-15:NYM,2007-09-16:NYM"


def test_a_doubleheader_can_be_split(mlb):
    page = open_page(f"{DAY}&team=NYM&tab=what-if&part=games")
    assert [row["Game"] for row in page.get_cells("biggest-games")[:3]] == ["Mets at Braves"] * 3
    page = follow_cell(page, "games", "link_won", game_of_day=1)
    page = follow_cell(page, "games", "link_lost", game_of_day=2)
    assert page.content.query["assume"] == "2024-09-30.2:ATL,2024-09-30.1:NYM"
    assert "Braves win on September 30 (game 2)" in page.notes[0]


def test_a_link_with_a_scenario_pins_the_default_day_and_race(mlb):
    page = open_page("/forecast?season=2007")
    assert "so this is its best race" in page.text
    result = page.exhibits["biggest-series"].rows["result"].iloc[0]
    query = follow_cell(page, "biggest-series", result=result).content.query
    assert (query["race"], query["through"]) == ("nl-wild-card", "2007-09-22")


def test_odds_by_final_wins_read_as_the_record_needed(mlb):
    page = open_page(f"{PHILLIES}&tab=what-if&part=wins").validate_charts()
    assert "needed 88 wins, or 12–5 from here, for even odds" in page.charts[0].title
    rows = {row["Final wins"]: row for row in page.get_cells("final-wins")}
    assert rows["89"]["From here"] == "13–4"  # As they did finish.
    assert [row["Playoff odds"] for row in rows.values()].count("<1%") <= 2
    clinched = open_page(f"{DAY}&team=LAD&tab=what-if&part=wins")
    assert clinched.charts[0].title.endswith("with any likely finish")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("assume=2024-09-23:NYM", "So nothing is assumed here."),
        ("adjust=XYZ:40", "Cannot adjust 'XYZ': no team of 2024 has that code. So no team is"),
        ("adjust=NYM:4000", "the limit is 300 either way"),
        ("runs=many", "Cannot read the adjustment 'NYM:many'"),
    ],
)
def test_an_invalid_scenario_is_explained_on_the_page_and_rejected_in_an_embed(mlb, query, message):
    page = open_page(url := f"{DAY}&team=NYM&{query}")
    assert message in page.notes[0]
    assert "In that case" not in page.text
    assert not page.follow(page.links["Clear"]).notes
    with pytest.raises(UserError, match="Cannot"):
        build_excerpt(build_request(url))


def test_a_played_assumption_leaves_the_others(mlb):
    (note,) = open_page(f"{DAY}&team=NYM&assume=2024-09-19:NYM,2024-09-24:NYM").notes
    assert "What if the Mets win on September 24?" in note
    assert "already played on September 19, 2024. The rest still hold." in note


def test_the_slider_sets_one_team_and_keeps_the_others(league):
    page = open_page(f"{SPRING}&tab=what-if&part=runs&adjust=B:-20", league).validate_charts()
    moved = page.pick("runs", 100)
    assert moved.content.query["adjust"] == "A:100,B:-20"
    assert "runs" not in moved.content.query
    assert moved.controls["runs"].value == 100
    assert re.search(r"\+100, or about \d\.\d wins from here", moved.controls["runs"].label)
    assert moved.pick("runs", 0).content.query["adjust"] == "B:-20"
    without_scripts = open_page(f"{SPRING}&tab=what-if&part=runs&adjust=A:5,B:-20&runs=100", league)
    assert (without_scripts.answer, without_scripts.notes) == (moved.answer, moved.notes)
    assert not open_page(f"{SPRING}&adjust=A:0", league).notes


def test_clubs_that_are_in_or_out_are_not_ranked_by_gain(mlb):
    url = "/forecast?through=2024-09-29&tab=what-if&part=runs"
    assert set(open_page(url).exhibits["gains-by-club"].rows["team"]) == {"ARI", "ATL", "NYM"}
    assert "Every place is settled" in open_page(f"{url}&league=AL").text


def test_added_runs_combine_with_assumed_games_and_reach_embeds(mlb):
    url = f"{DAY}&team=NYM&assume=2024-09-24:NYM&adjust=NYM:100"
    page = open_page(url)
    scenario = {"through": "2024-09-20", "team": "NYM", "assume": "2024-09-24:NYM"}
    assumed, both = (
        xwins.forecast(**scenario, adjust=adjust)["playoff_odds"].iloc[0]
        for adjust in (None, "NYM:100")
    )
    assert assumed < both == get_odds(page, "NYM")
    assert get_odds(page.follow(page.links["Clear runs"]), "NYM") == assumed
    assert "the Mets add 100 runs a season" in build_excerpt(build_request(url)).notes[0].text
    series = page.exhibits["biggest-series"]
    scope = page.content.get_scope(series)
    for link in (scope.build_embed_url(series), scope.build_endpoint_url(series.endpoint)):
        assert re.search(r"adjust=NYM(%3A|:)100", link)
        assert "assume=2024-09-24" in link


@pytest.mark.slow
def test_what_detroit_needs_for_75_percent(mlb):
    page = open_page("/forecast?season=2026&team=DET&tab=next-year&part=runs").validate_charts()
    assert re.match(r"The Tigers need \d+ more runs.* of 75%", page.charts[0].title)
    assert "Four more wins would do most" in page.exhibits["gains"].title
    assert page.exhibits["gains-by-club"].rows["gain"].is_monotonic_decreasing
    improved = follow_cell(page, "additions", label="Odds of 75%")
    assert improved.content.query["adjust"].startswith("DET:")
    assert 75 <= float(re.search(r"playoff odds of ([\d.]+)%", improved.answer)[1]) < 77


def test_player_values_agree_with_wins_above_replacement():
    # By convention a regular is worth about 2 wins and an All-Star 4 to 5, at 10 runs a win.
    year, values = compute_player_values(2007)
    assert year == 2007
    assert 15 < values["An average regular"] < 25
    assert 35 < values["An All-Star"] < 55
    assert list(values)[-1] == "Alex Rodriguez"
    assert "An All-Star" not in compute_player_values(1927)[1]


def test_a_fan_is_told_to_root_against_rivals_and_not_for_their_own_team(mlb):
    page = open_page(f"{DAY}&team=NYM")
    assert page.exhibits["rooting-guide"].title.endswith("September 21")
    games = [(row["Root for"], row["To beat"]) for row in page.get_cells("rooting-guide")]
    assert ("Marlins", "Braves") in games
    assert not any("Mets" in game for game in games)


@pytest.mark.slow
def test_each_point_of_the_daily_chart_is_that_days_table(sample):
    first = sample.load_season(2024).date_span[0]
    days = [first + datetime.timedelta(days=offset) for offset in range(-1, 3)]
    team = sample.load_season(2024).teams.index[0]
    url = f"/forecast?data=sample&season=2024&tab=by-day&odds=playoff&teams={team}"
    (line,) = open_page(f"{url}&through={days[-1]}").validate_charts().charts[0].figure["data"]
    assert line["x"] == days
    tables = (xwins.forecast(2024, data="sample", team=team, through=day) for day in days[1:])
    expected = [table["playoff_odds"].iloc[0] for table in tables]
    assert line["y"][1:] == pytest.approx(expected, abs=5e-5)


@pytest.mark.slow
@pytest.mark.parametrize(("ended", "expected"), [("0", False), ("1", True)])
def test_the_daily_headline_has_the_ending_only_on_request(mlb, ended, expected):
    query = f"through=1964-09-20&team=PHI&tab=by-day&ended={ended}&show=collapses&years=1964"
    page = open_page(f"/forecast?{query}")
    assert page.answer.endswith("They won 92.") == expected
    assert page.get_cells("collapses")[0]["Team"] == "Phillies"
    assert "team=PHI" in page.exhibits["collapses"].rows["url"].iloc[0]


def test_the_outlook_is_sorted_by_change():
    page = open_page("/forecast?season=2012&tab=next-year")
    assert "headed for the biggest fall" in page.answer
    rows = {row["Team"]: row for row in page.get_cells("outlook")}
    changes = [parse_signed(row["Change"]) for row in rows.values()]
    assert len(changes) == 30
    assert changes == sorted(changes)
    assert rows["Orioles"]["2012 wins"] == "93"
    assert -12 < parse_signed(rows["Orioles"]["From luck"]) < -10
    assert "Going into 2013, the Orioles" in follow_cell(page, "outlook", team="BAL").answer


@pytest.mark.parametrize("adjust", ["", "TEX:40"])
def test_the_outlook_adds_up_as_shown(adjust):
    page = open_page(f"/forecast?season=2025&team=TEX&tab=next-year&adjust={adjust}")
    first, *items, last = page.validate_charts().get_cells("outlook-sum")
    assert (first["Item"], first["Total"]) == ("2025 wins", "81.0")
    wins = {item["Item"]: parse_signed(item["Wins"]) for item in items}
    assert 81 + sum(wins.values()) == pytest.approx(float(last["Total"]))
    assert f"headed for {float(last['Total']):.0f} wins" in page.answer
    assert wins["Bad luck wearing off"] == pytest.approx(9, abs=0.5)
    assert wins.get("Your change", 0) == pytest.approx(4 * bool(adjust), abs=0.5)
    assert page.text.count("knows nothing") == page.text.count(WINTER_NOTE) == 1


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("/forecast?season=1915&team=CHI&tab=next-year", "The 1915 Whales have no 1916 outlook"),
        ("/forecast?season=1948&team=HG", "The 1948 Homestead Grays have no 1949 outlook"),
        ("/team?season=1899&team=CLV&tab=real", "no 1900 outlook: 1899 is their last"),
        ("/team?season=1948&team=HG&tab=real", "The 1948 Homestead Grays have no 1949 outlook"),
    ],
)
def test_a_club_with_no_next_year_is_given_no_other_clubs(url, expected):
    text = open_page(url).text
    assert expected in text
    assert "headed for" not in text


def test_a_club_that_moved_is_known_by_both_names():
    page = open_page("/forecast?season=2004&team=MON&tab=next-year")
    assert "Going into 2005, the Nationals (the 2004 Expos) were headed for" in page.answer
    assert page.get_cells("outlook-sum")[0]["Total"] == "67.0"


def test_an_outlook_follows_a_club_into_its_new_league():
    text = open_page("/forecast?season=2012&team=HOU&league=NL&tab=next-year").text
    assert "Rangers" in text
    assert "Cardinals" not in text


def test_an_outlook_is_not_set_beside_a_season_of_another_length():
    text = open_page("/forecast?season=1943&team=HG&league=NN2").text
    assert "They went 25–" in text
    assert "real pace over the same number of games" in text


def test_the_page_sets_a_full_outlook_beside_the_real_record():
    page = open_page("/forecast?season=1993&team=MON&tab=next-year")
    assert "They went 74–40." in page.answer
    assert "The outlook is for the full 162 games." in page.notes[0]


def test_records_keep_their_ties(mlb):
    page = open_page("/forecast?season=2016&through=2016-10-02&tab=standings")
    assert "Cubs 103–58–1" in page.text


@pytest.mark.parametrize("tab", ["race", "standings", "what-if"])
def test_a_league_without_playoffs_races_for_first_place(tab):
    page = open_page(f"/forecast?data=upload&tab={tab}", import_dataset(read_case("head-to-head")))
    assert "led the Cedar by 1 game for first place" in page.answer
    assert "playoff odds" not in page.text.lower()
    assert "Playoffs" not in page.text


def test_a_finished_season_opens_at_midseason_beside_what_happened(mlb):
    page = open_page("/forecast?season=2012&team=BAL")
    assert page.answer.startswith("On July 4, 2012, the Orioles were headed for")
    assert page.answer.endswith("They won 93.")
    assert "Going into 2013" in page.pick("tab", "next-year").answer


def test_the_last_day_gives_the_final_standings(mlb, sample):
    text = open_page("/forecast?season=2011&team=BOS&through=2011-09-28").text
    assert "When the season ended on September 28, 2011, the Red Sox had 90 wins" in text
    assert "were out of the race" in text
    assert "June 30" not in text
    later = open_page("/forecast?data=sample&season=2019&through=2019-12-31")
    assert later.answer.startswith("When the season ended")


def test_only_the_last_day_says_how_october_ended(mlb):
    page = open_page("/forecast?season=1987&team=MIN&through=1987-10-04")
    assert "They won the World Series, beating the Cardinals 4–3." in page.text
    assert "entering the 1987 playoffs" in page.exhibits["postseason-odds"].title
    assert page.get_cells("postseason-odds")[-1]["They"] == "won the World Series"
    earlier = open_page("/forecast?season=1987&team=MIN&through=1987-10-03&tab=standings")
    assert "won the World Series" not in earlier.text


@pytest.mark.parametrize("day", ["1981-05-15", "1994-07-01"])
def test_a_forecast_inside_a_strike_year_says_what_it_covers(mlb, day):
    expected = "covers only the games that were played, not the 162 scheduled"
    assert expected in open_page(f"/forecast?team=BOS&through={day}").text
    assert expected in run_command("forecast", "--through", day, "--simulations", 100).err
    summary, note, *_ = build_projection(parse_selection(mlb, {"team": "BOS", "through": day}))
    assert expected in note.text
    assert "They won" not in summary.text  # The Team page says nothing of the days after `through`.


def test_the_second_half_of_1981_explains_the_first_halfs_winner(mlb):
    page = open_page("/forecast?through=1981-09-20&team=CIN")
    dodgers = next(row for row in page.get_cells("race") if row["Team"] == "Dodgers")
    assert (dodgers["Record"], dodgers["Playoffs"]) == ("22–18", "100%")
    assert "Projected" not in dodgers
    assert "The first half's winner is already in." in page.text


def test_the_wild_card_table_separates_both_routes(mlb):
    page = open_page("/forecast?through=2007-09-12&race=nl-wild-card")
    assert list(page.get_cells("race")[0])[-3:] == ["Division", "Wild card", "Playoffs"]
    sections = page.exhibits["race"].rows.set_index("team")["section"]
    assert sections[["MIL", "COL"]].tolist() == ["Division leaders", "Wild card"]
    assert "In the end, the Rockies took the wild card." in page.text


def test_the_page_before_opening_day(preseason):  # noqa: F811
    for tab in ("race", "standings", "what-if", "by-day"):
        text = open_page(f"/forecast?season=2027&tab={tab}").text
        assert "Going into 2027" in text
        assert "Magic number" not in text
        assert "sample league" not in text


@pytest.mark.parametrize("tab", ["race", "standings", "what-if", "next-year"])
def test_the_page_on_a_season_newer_than_lahman(mlb, tab):
    page = open_page(f"/forecast?season=2026&team=NYM&tab={tab}").validate_charts()
    assert re.search(r"the Mets (were|are) headed for \d+ wins", page.answer)
    assert ("ages are estimated" in page.text) == (tab == "next-year")


@pytest.mark.slow
def test_the_track_record_covers_the_scored_seasons(sample):
    dataset = FixedDataset("own", "Own", {year: sample.load_season(year) for year in (2023, 2024)})
    page = open_page("/forecast?tab=track-record", dataset).validate_charts()
    assert [chart.name for chart in page.charts] == ["playoff-calibration", "game-calibration"]
    assert {tuple(exhibit.years) for exhibit in page.exhibits.values()} == {(2023, 2024)}
    assert "teams finished inside their 90% range" in page.text
