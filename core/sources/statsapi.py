"""The MLB Stats API: the season in progress, or one that Retrosheet does not have."""

import datetime
import json
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from typing import Any

lazy import pandas as pd

from xwins.core.settings import get_settings
from xwins.core.sources.download import SeasonNotFoundError, SourceError, download_url
from xwins.core.sources.schedule import ScheduledGame, ScheduleSource, SourceSchedule
from xwins.core.sources.score_source import ProgressCallback
lazy from xwins.core.season import BATTING, BOX_SCORE, Season, expand_to_both_sides
lazy from xwins.core.season.line_scores import format_line_score
lazy from xwins.core.sources import clubs

_MIN_INTERVAL_SECONDS = 0.2


def _fetch_json(path: str, **query: str | int) -> Any:
    """Return the decoded response of an endpoint. Invalid JSON raises `ValueError`."""
    url = f"{get_settings().statsapi}/api/v1/{path}"
    return json.loads(download_url(url, _MIN_INTERVAL_SECONDS, query).body)


_BATTING_FIELDS = [
    "atBats", "hits", "doubles", "triples", "homeRuns", "baseOnBalls", "intentionalWalks",
    "hitByPitch", "strikeOuts", "stolenBases", "caughtStealing", "groundIntoDoublePlay",
]  # fmt: skip
_RUNS = ["runs_scored", "runs_allowed"]
_MIN_GAME_COVERAGE = 0.9  # Of a team's, to scale its totals up from.


def _fetch_box_scores(
    year: int, games: Sequence[ScheduledGame], codes: Mapping[int, str], previous: Season | None
) -> pd.DataFrame:
    """Return `BOX_SCORE` for the teams whose totals agree with the runs in `games`.

    A failed request is not an error, because the scores are usable without box scores.
    """
    box_scores = pd.DataFrame(columns=BOX_SCORE, dtype=float)
    if not (played := [game for game in games if game.result]):
        return box_scores
    scores = expand_to_both_sides(pd.DataFrame(played))
    games_played = scores["team"].value_counts()
    for totals, through in _iter_candidate_totals(year, scores["date"].max(), codes, previous):
        covered = scores[scores["date"] <= through].groupby("team")
        runs = covered[_RUNS].sum().drop(box_scores.index, errors="ignore")
        share = covered.size() / games_played
        agree = (totals.reindex(runs.index)[_RUNS] == runs).all(axis=1)
        teams = runs.index[agree & (share[runs.index] >= _MIN_GAME_COVERAGE)]
        box_scores = pd.concat([box_scores, totals.loc[teams, BOX_SCORE].div(share[teams], axis=0)])
        if len(box_scores) == len(games_played):
            break
    return box_scores.dropna(axis=1, how="all")


def _iter_candidate_totals(
    year: int, last_day: pd.Timestamp, codes: Mapping[int, str], previous: Season | None
) -> Iterator[tuple[pd.DataFrame, pd.Timestamp]]:
    """Totals to try, best first, each with the last day that it should cover."""
    try:
        yield _fetch_totals(year, codes, stats="season"), last_day
        # While games are going on, the season's totals run ahead of the results or behind them.
        previous_day = last_day - datetime.timedelta(days=1)
        dates = {"startDate": f"{year}-01-01", "endDate": f"{previous_day:%Y-%m-%d}"}
        yield _fetch_totals(year, codes, stats="byDateRange", **dates), previous_day
    except SourceError, LookupError, TypeError, ValueError, AttributeError:
        pass
    if previous:
        yield previous.teams.reindex(columns=[*_RUNS, *BOX_SCORE]), last_day


def _fetch_totals(year: int, codes: Mapping[int, str], **query: str) -> pd.DataFrame:
    def fetch_group(name: str) -> dict[int, Any]:
        response = _fetch_json(
            "teams/stats", **query, group=name, season=year, sportIds=1, gameType="R"
        )
        return {split["team"]["id"]: split["stat"] for split in response["stats"][0]["splits"]}

    hitting, pitching = fetch_group("hitting"), fetch_group("pitching")
    rows = {
        code: _parse_totals(hitting[number], pitching[number])
        for number, code in codes.items()
        if number in hitting and number in pitching
    }
    totals = pd.DataFrame(rows.values(), list(rows), [*_RUNS, *BOX_SCORE]).astype(float)
    return totals.where(totals >= 0)


def _parse_totals(hitting: Mapping[str, Any], pitching: Mapping[str, Any]) -> dict[str, Any]:
    pitching = {"hitByPitch": pitching.get("hitBatsmen"), **pitching}
    fields = dict(zip(BATTING, _BATTING_FIELDS, strict=True))
    innings, _, thirds = str(pitching.get("inningsPitched", "nan")).partition(".")
    return {
        "runs_scored": hitting["runs"],
        "runs_allowed": pitching["runs"],
        "outs_pitched": 3 * float(innings) + int(thirds or 0),
        **{name: hitting.get(field) for name, field in fields.items()},
        **{f"{name}_allowed": pitching.get(field) for name, field in fields.items()},
    }


type Listing = dict[str, Any]

# Values of `codedGameState`. The rest are scheduled, live or suspended, and so still to play.
_FINAL, _FORFEITED, _POSTPONED, _CANCELLED = ("F", "O"), ("Q", "R"), "D", "C"
_MAKEUP_GRACE_PERIOD = datetime.timedelta(days=7)  # After the last game on the schedule.
# Asking for these alone makes the answer a fraction of the size.
_SCHEDULE_FIELDS = (
    "dates,date,games,gamePk,gameType,gameDate,officialDate,gameNumber,rescheduleGameDate,status,"
    "codedGameState,teams,away,home,team,id,score,isWinner,scheduledInnings,linescore,"
    "currentInning,resumedFromDate,innings,runs,venue,decisions,winner,loser,save,fullName"
)


def _fetch_listings(year: int) -> list[Listing]:
    """Return the latest listing of each game, with `day` and `state` added."""
    response = _fetch_json(
        "schedule",
        sportId=1,
        season=year,
        gameType="R",
        hydrate="linescore,decisions",
        fields=_SCHEDULE_FIELDS,
    )
    listings = [
        game | {"day": day["date"], "state": game["status"]["codedGameState"]}
        for day in response["dates"]
        for game in day["games"]
        if game.get("gameType", "R") == "R"
    ]
    # A postponed game shares its number with its make-up, and a suspended one is listed again
    # on the day it resumes. The latest word counts, though a make-up can be moved earlier.
    listings.sort(key=lambda game: (game["state"] != _POSTPONED, game["day"]))
    latest = {game["gamePk"]: game for game in listings}
    return sorted(
        latest.values(), key=lambda game: (game["officialDate"], game.get("gameNumber", 1))
    )


def _collect_team_ids(games: Sequence[Listing]) -> set[int]:
    return {side["team"]["id"] for game in games for side in _get_sides(game)}


def parse_listings(listings: Sequence[Listing], codes: Mapping[int, str]) -> list[ScheduledGame]:
    games = [
        _parse_listing(listing, codes) for listing in listings if listing["state"] != _CANCELLED
    ]
    dated = [game for game in games if game.date]
    # Some rainouts are never made up, and never marked as cancelled either.
    if dated and all(game.result for game in dated):
        last_day = max(game.date for game in dated if game.date)
        if datetime.datetime.now() - last_day > _MAKEUP_GRACE_PERIOD:
            return dated
    return games


def _parse_listing(listing: Listing, codes: Mapping[int, str]) -> ScheduledGame:
    home, away = _get_sides(listing)
    teams = codes[home["team"]["id"]], codes[away["team"]["id"]]
    state = listing["state"]
    # A listing's own day can be in another time zone, so it counts only for a resumed game.
    resumed = listing["day"] if "resumedFromDate" in listing else None
    if state not in (*_FINAL, *_FORFEITED):
        due = resumed or listing["officialDate"]
        return ScheduledGame(
            _parse_date(listing.get("rescheduleGameDate") if state == _POSTPONED else due), *teams
        )
    if state in _FORFEITED:  # It goes to the declared winner, whatever the score, if any.
        runs = home.get("score", 0), away.get("score", 0)
        result = "W" if home["isWinner"] else "L"
    else:
        runs = home["score"], away["score"]
        result = "W" if runs[0] > runs[1] else "L" if runs[0] < runs[1] else "T"
    innings = listing.get("linescore", {}).get("currentInning") or None
    scheduled = listing.get("scheduledInnings", 9)
    return ScheduledGame(
        _parse_date(listing["officialDate"]),
        *teams,
        *runs,
        result,
        innings,
        extra_innings=innings > scheduled if innings else None,
        ended=_parse_date(resumed),
        park=str(listing["venue"]["id"]) if "id" in listing.get("venue", {}) else None,
        line_score=_parse_line_score(listing, "home"),
        line_score_allowed=_parse_line_score(listing, "away"),
        scheduled_innings=scheduled,
        game_id=str(listing["gamePk"]),
        winning_pitcher=_parse_decision(listing, "winner"),
        losing_pitcher=_parse_decision(listing, "loser"),
        save_pitcher=_parse_decision(listing, "save"),
    )


def _parse_line_score(listing: Listing, side: str) -> str | None:
    innings = listing.get("linescore", {}).get("innings", [])
    return format_line_score(inning.get(side, {}).get("runs") for inning in innings) or None


def _parse_decision(listing: Listing, role: str) -> str | None:
    name: str | None = listing.get("decisions", {}).get(role, {}).get("fullName")
    return name


def _parse_date(text: str | None) -> datetime.datetime | None:
    return datetime.datetime.fromisoformat(text) if text else None


def _get_sides(listing: Listing) -> tuple[Listing, Listing]:
    return listing["teams"]["home"], listing["teams"]["away"]


# A number stays with its franchise through every move and change of name.
FRANCHISES = frozendict({
    108: "ANA", 109: "ARI", 110: "BAL", 111: "BOS", 112: "CHC", 113: "CIN", 114: "CLE",
    115: "COL", 116: "DET", 117: "HOU", 118: "KCR", 119: "LAD", 120: "WSN", 121: "NYM",
    133: "OAK", 134: "PIT", 135: "SDP", 136: "SEA", 137: "SFG", 138: "STL", 139: "TBD",
    140: "TEX", 141: "TOR", 142: "MIN", 143: "PHI", 144: "ATL", 145: "CHW", 146: "FLA",
    147: "NYY", 158: "MIL",
})  # fmt: skip
type _Club = dict[Hashable, Any]  # A row of `clubs.clubs`.
_LEAGUES = frozendict({103: "AL", 104: "NL"})


def _fetch_teams(year: int, team_ids: Collection[int]) -> pd.DataFrame:
    """Return the clubs with MLB's `team_ids`, each id in the column `number`."""
    known = {
        club["franchise"]: club for club in clubs.load_clubs(year).reset_index().to_dict("records")
    }
    if year <= clubs.get_newest_bundled_year():
        rows = {number: known[FRANCHISES[number]] for number in team_ids}
    else:
        listed = {
            team["id"]: team for team in _fetch_json("teams", sportId=1, season=year)["teams"]
        }
        rows = {
            number: _parse_team(listed[number], known.get(FRANCHISES.get(number)))
            for number in team_ids
        }
    teams = pd.DataFrame([row | {"number": number} for number, row in rows.items()])
    return teams.set_index("team").sort_index()


def _parse_team(team: Mapping[str, Any], previous_club: _Club | None) -> _Club:
    # MLB's `teamCode` is Retrosheet's, and changes when a club moves. Until then a club keeps
    # its Baseball-Reference code, which MLB's `abbreviation` often is not (CWS for CHW).
    retrosheet_code = team["teamCode"].upper()
    stayed = previous_club and previous_club["retrosheet_code"] == retrosheet_code
    code = previous_club["team"] if previous_club and stayed else team["abbreviation"].strip()
    return {
        "team": code,
        "name": team["name"].strip(),
        "nickname": team.get("clubName", team["teamName"]).strip(),
        "league": _LEAGUES[team["league"]["id"]],
        "division": team["division"]["name"].split("League")[-1].strip(),
        "franchise": previous_club["franchise"] if previous_club else f"MLB{team['id']}",
        "retrosheet_code": retrosheet_code,
    }


# MLB's terms forbid bulk use, so it does not stand in for all of history: only for the seasons
# with today's thirty franchises.
FIRST_YEAR = 1998


class StatsApi(ScheduleSource):
    key = "statsapi"
    name = "MLB"
    ttl_seconds = 15 * 60

    def can_download(self, year: int) -> bool:
        return year >= FIRST_YEAR

    def download_schedule(
        self, year: int, previous: Season | None, on_progress: ProgressCallback
    ) -> SourceSchedule:
        if not (listed := _fetch_listings(year)):
            raise SeasonNotFoundError
        teams = _fetch_teams(year, _collect_team_ids(listed))
        codes = dict(zip(teams.pop("number").tolist(), teams.index, strict=True))
        games = parse_listings(listed, codes)
        cancelled = sum(game["state"] == "C" for game in listed)
        return SourceSchedule(
            teams.join(_fetch_box_scores(year, games, codes, previous)), games, cancelled
        )
