"""The MLB Stats API: each kind of game, and whole seasons from recordings."""

import json

import pytest

from tests.core.sources import fake_responses
from tests.core.sources.fake_responses import SCHEDULE_PATH, STATS_PATH, TEAMS_PATH, build_listing
from tests.support import run_table
from tests.support.pages import open_every_tab, open_page
from xwins.core.season import Has
from xwins.core.sources import clubs
from xwins.core.sources.mlb import get_major_leagues
from xwins.core.sources.statsapi import _BATTING_FIELDS
from xwins.pages.site import PAGES

YEAR = clubs.get_newest_bundled_year() + 1
DAY, NEXT_DAY, LATER = (f"{YEAR}-05-0{day}" for day in (1, 2, 9))
GAME = ["date", "team", "opponent", "home", "runs_scored", "runs_allowed", "result"]


@pytest.fixture(autouse=True)
def only_mlb(web, monkeypatch):
    monkeypatch.setenv("XWINS_SOURCES", "statsapi")
    web.answers |= {TEAMS_PATH: fake_responses.build_teams(YEAR), STATS_PATH: 404}


def fetch_season(web, year, *dates):
    def respond(_, query):
        text, fields = (
            json.dumps({"dates": dates * (query["season"] == str(year))}),
            query["fields"],
        )
        # As MLB does, leave out every field that was not asked for.
        requested = set(fields.split(","))
        return json.loads(
            text, object_hook=lambda part: {k: part[k] for k in requested & set(part)}
        )

    web.answers[SCHEDULE_PATH] = respond
    get_major_leagues().fetch(year)
    return get_major_leagues().load_season(year)


def load_recording(data, name):
    return json.loads((data / "statsapi" / f"{name}.json").read_bytes())


@pytest.mark.parametrize(
    ("listings", "played", "to_play"),
    [
        pytest.param([build_listing(1, DAY, "O")], [DAY], [], id="just ended"),
        pytest.param(
            [build_listing(1, DAY, "D", None, rescheduleGameDate=NEXT_DAY)],
            [],
            [NEXT_DAY],
            id="postponed",
        ),
        pytest.param(
            [build_listing(1, DAY, "D", None), build_listing(1, NEXT_DAY)],
            [NEXT_DAY],
            [],
            id="made up",
        ),
        pytest.param([build_listing(1, DAY, "C", None)], [], [], id="cancelled"),
        pytest.param([build_listing(1, DAY, "U")], [], [DAY], id="suspended"),
        pytest.param(
            [build_listing(1, DAY), build_listing(1, NEXT_DAY, officialDate=DAY)],
            [DAY],
            [],
            id="resumed",
        ),
        pytest.param([build_listing(1, DAY, "I")], [], [DAY], id="live"),
        pytest.param(
            [build_listing(1, DAY), build_listing(2, DAY, gameNumber=2)],
            [DAY, DAY],
            [],
            id="doubleheader",
        ),
    ],
)
def test_each_kind_of_game(web, listings, played, to_play):
    season = fetch_season(web, YEAR, *listings, build_listing(9, LATER, "S", None))
    assert season.teams.loc["BAL", ["wins", "runs_scored"]].tolist() == [
        len(played),
        5 * len(played),
    ]
    assert season.get_team_games("BAL")["date"].astype(str).tolist() == played
    assert season.remaining["date"].astype(str).tolist() == [*to_play, LATER]


@pytest.mark.parametrize(("runs", "used"), [(5, True), (6, False)])
def test_box_score_totals_count_only_if_their_runs_agree(web, runs, used):
    def respond(_, query):
        both = (runs, 3) if query["group"] == "hitting" else (3, runs)
        counts = dict.fromkeys(_BATTING_FIELDS, 1) | {
            "atBats": 33,
            "hits": 8,
            "inningsPitched": "9.0",
        }
        splits = [
            {"team": {"id": 110 + index}, "stat": counts | {"runs": n}}
            for index, n in enumerate(both)
        ]
        return {"stats": [{"splits": splits}]}

    web.answers[STATS_PATH] = respond
    season = fetch_season(web, YEAR, build_listing(1, DAY), build_listing(9, LATER, "S", None))
    assert season.has(Has.BOX_SCORES) == used


def test_2024_is_retrosheets_game_for_game(web, data, monkeypatch):
    actual = fetch_season(web, 2024, *load_recording(data, "schedule_2024_final")["dates"])
    monkeypatch.setenv("XWINS_SOURCES", "retrosheet")
    monkeypatch.setenv("XWINS_GAMELOGS", str(data / "retrosheet"))
    expected = get_major_leagues().load_season(2024)
    assert (actual.origin.label, expected.origin.label, len(actual.games)) == (
        "MLB",
        "Retrosheet",
        2 * 2429,
    )
    assert (
        actual.games[GAME].value_counts().to_dict() == expected.games[GAME].value_counts().to_dict()
    )
    assert sorted(actual.result_dates) == sorted(expected.result_dates)  # Three were suspended.


@pytest.mark.slow
def test_2024_as_of_august_13_works_on_every_page(web, data):
    earlier = [
        day
        for day in load_recording(data, "schedule_2024_final")["dates"]
        if day["date"] < "2024-08-13"
    ]
    season = fetch_season(
        web, 2024, *earlier, *load_recording(data, "schedule_2024_from_aug13")["dates"]
    )
    assert len(season.games) // 2 + len(season.remaining) == 2430
    assert len(season.remaining) == 646
    table = run_table("forecast", "--season", 2024)
    assert set(table["wins"] + table["losses"] + table["games_left"]) == {162}
    for page in PAGES:
        text = open_page(f"/{page.path}?season=2024&team=BAL&years=2023-2024").text
        assert ("2024 through August 12, from MLB" in text) == bool(page.controls)
    assert "so far" in open_page("/?season=2024").text


@pytest.mark.slow
@pytest.mark.parametrize("days", [0, 1])
def test_a_season_with_no_games_or_one_day_works_on_every_page(web, days):
    season = fetch_season(web, YEAR, *fake_responses.build_schedule(YEAR, days)["dates"])
    assert get_major_leagues().default_year == YEAR - (days == 0)
    assert len(season.remaining) == 15 * (162 - days)
    # `test_mlb` opens every tab of a season with no games.
    for url in (f"/{page.path}?season={YEAR}&team=BAL" for page in PAGES if page.controls):
        for drawn in open_every_tab(url) if days else [open_page(url)]:
            assert " nan" not in drawn.text
    assert "headed for" in open_page(f"/forecast?season={YEAR}&team=BAL").text
    assert ("No games have been played yet" in open_page(f"/?season={YEAR}").text) == (days == 0)


def test_a_newer_season_becomes_the_default_with_its_names_and_history(web, data):
    fake_responses.serve_season(web, YEAR, 162)
    web.answers[TEAMS_PATH] = load_recording(data, "teams_2026")
    assert f"The {YEAR} White Sox won" in open_page("/team?team=CHW").text
    table = run_table("wins", "--season", f"2004-{YEAR}", "--team", "MON")
    assert table["team"].tolist()[:: len(table) - 1] == ["MON", "WSN"]
    assert table["name"].iloc[-1] == "Washington Nationals"
