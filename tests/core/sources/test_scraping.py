"""Baseball-Reference and FanGraphs, through pybaseball itself."""

import zipfile

import pytest

from tests.core.sources import fake_responses
from tests.core.sources.loopback import ERROR_PAGE, HANG
from tests.support import run_command, run_failing_command, run_table
from xwins.core.sources import updates
from xwins.core.sources.download import SourceError, clear_failures
from xwins.core.sources.mlb import get_major_leagues
from xwins.core.sources.scraping import child, process
from xwins.core.sources.scraping.baseball_reference import parse_games


@pytest.fixture(autouse=True)
def only_pybaseball(web, monkeypatch):
    monkeypatch.setenv("XWINS_SOURCES", "pybaseball")


@pytest.fixture
def pages_of_2023(data):
    with zipfile.ZipFile(data / "bref" / "all-teams-2023-08-12.zip") as archive:
        return {f"/teams/{name[:3]}/2023": archive.read(name) for name in archive.namelist()}


def test_baseball_reference_is_requested_over_https():
    path = "www.baseball-reference.com/teams/NYY/2017-schedule-scores.shtml"
    assert child.replace_base_url(f"http://{path}", mirror="") == f"https://{path}"


def test_the_2017_yankees(web, data):
    web.answers["/teams/NYY/2017"] = (data / "bref" / "NYY_2017-schedule-scores.html").read_bytes()
    with process.open_scraper() as site:
        games = parse_games(
            2017, {"NYY": site.fetch_rows("fetch_team_schedule", year=2017, team="NYY")}
        )
    runs = [(g.runs_scored, g.runs_allowed)[:: 1 if g.team == "NYY" else -1] for g in games]
    assert (len(runs), sum(ours > theirs for ours, theirs in runs)) == (162, 91)
    assert list(map(sum, zip(*runs, strict=True))) == [858, 660]


@pytest.mark.slow
def test_a_season_resumes_where_it_stopped_has_each_game_once_and_leaks_nothing(
    web, pages_of_2023, capfd
):
    web.answers = pages_of_2023 | {"/teams/DET/2023": 429}
    assert "Baseball-Reference is turning requests away" in run_failing_command(
        "fetch", "--season", 2023
    )
    progress = []

    def respond(path, _):
        progress.append(updates.get_fetch_progress(2023))
        return pages_of_2023[path[: len("/teams/DET/2023")]]

    web.answers = {"/": respond}
    clear_failures()
    updates.create_fetch_tasks(get_major_leagues(), [2023], quick=False)[2023].evaluate()
    assert progress == pytest.approx([count / 30 for count in range(30 - len(progress), 30)], 1e-4)
    assert updates.get_fetch_progress(2023) == 0
    table = run_table("forecast", "--season", 2023)
    assert table["wins"].sum() == table["losses"].sum() == 1747
    assert 1747 + table["games_left"].sum() / 2 == 2429  # The pages leave out one Cubs–Reds game.
    assert len(web.requests) == 31
    assert capfd.readouterr() == ("", "")


def test_each_failure_is_named_after_one_request(web, monkeypatch):
    monkeypatch.setattr(process, "DEADLINE_SECONDS", 2.0)
    failures = [(403, "error 403"), (404, "does not have this season"), (500, "error 500")]
    failures += [(ERROR_PAGE, "cannot read"), (b"", "cannot read"), (HANG, "did not answer")]
    with process.open_scraper() as site:  # Shared, because pybaseball takes seconds to import.
        for answer, message in failures:
            web.answers["/"] = answer
            with pytest.raises(SourceError, match=message):
                site.fetch_rows("fetch_team_schedule", year=2012, team="BAL")
    assert len(web.requests) == len(failures)


@pytest.mark.slow
def test_a_failure_ends_in_totals_and_a_note(web):
    web.answers["/"] = ERROR_PAGE
    outcome = run_command("wins", "--season", 2012)
    assert "Baltimore Orioles" in outcome.out
    assert "cannot read" in outcome.err
    assert len(web.requests) == 1


@pytest.mark.slow
def test_fangraphs_joins_the_statistics_when_it_answers(web, data):
    assert "batting_war" not in get_major_leagues().load_statistics()

    def respond(_, query):
        group = "batting" if query["stats"] == "bat" else "pitching"
        return (data / "fangraphs" / f"team_{group}.html").read_bytes()

    web.answers["/leaders"] = respond
    get_major_leagues().fetch_fangraphs()
    teams = get_major_leagues().load_statistics().query("season == 2019").set_index("team")
    assert teams["batting_war"].notna().all()
    assert (teams["wrc_plus"].idxmax(), teams["pitching_war"].idxmax()) == ("HOU", "TBR")


@pytest.mark.slow
def test_each_of_fangraphs_columns_reaches_its_team_and_the_regression(web):
    franchises = {2: "BAL", 24: "MON", 9: "NYY"}
    figures = {
        "bat": {"WAR": 20.5, "wRC+": 100, "Off": -30.5, "BsR": 2.5},
        "pit": {"WAR": 10.5},
    }

    def respond(_, query):
        base_figures = figures[query["stats"]]
        rows = [
            (year, team, [value + team + year % 7 for value in base_figures.values()])
            for year in range(2000, 2013)
            for team in range(1, 31)
        ]
        return fake_responses.build_fangraphs_page(list(base_figures), rows)

    regression = "regression", "--season", "2001-2012"
    assert "for want of FanGraphs' tables" in run_command(*regression).err
    web.answers["/leaders"] = respond
    get_major_leagues().fetch_fangraphs()
    teams = get_major_leagues().load_statistics().query("season == 2002").set_index("team")
    for number, team in franchises.items():
        columns = ["batting_war", "wrc_plus", "offense", "baserunning", "pitching_war"]
        sent = [*figures["bat"].values(), *figures["pit"].values()]
        assert teams.loc[team, columns].tolist() == [value + number for value in sent]
    outcome = run_command(*regression)
    assert (outcome.status, "FanGraphs" in outcome.err) == (0, False)
