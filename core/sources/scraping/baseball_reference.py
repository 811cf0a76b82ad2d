"""A season from Baseball-Reference's team pages, on which every game appears twice."""

import collections
import contextlib
import datetime
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from xwins.core.cache import storage
from xwins.core.sources.download import SourceError
from xwins.core.sources.schedule import ScheduledGame, ScheduleSource, SourceSchedule
from xwins.core.sources.score_source import ProgressCallback
from xwins.core.sources.scraping.process import open_scraper
lazy from xwins.core.season import Season
lazy from xwins.core.sources import clubs
lazy from xwins.core.sources.gamelog import SEVEN_INNING_DOUBLEHEADERS

type Page = list[dict[str, Any]]

_PAGE_TTL_SECONDS = 3 * 3600  # For taking up an interrupted fetch of a season in progress.
_MAX_TEAMS = 40
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
_WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
_DATE = re.compile(r"(\w{3})\w*, (\w{3}) (\d+)(?: \((\d)\))?")  # Saturday, Jun 3 (2)


class BaseballReference(ScheduleSource):
    key = "pybaseball"
    name = "Baseball-Reference"
    is_slow = True
    ttl_seconds = 6 * 3600  # Its pages change once a day.
    backoff_seconds = 3600  # As long as one of its bans lasts.

    def can_download(self, year: int) -> bool:
        return True

    def download_schedule(
        self, year: int, previous: Season | None, on_progress: ProgressCallback
    ) -> SourceSchedule:
        pages = _fetch_pages(year, on_progress)
        for team in pages:  # Sound or not, they are of no more use.
            storage.remove_entry(_get_page_entry(year, team))
        return SourceSchedule(clubs.match_clubs(year, pages), parse_games(year, pages))


def parse_games(year: int, pages: Mapping[str, Page]) -> list[ScheduledGame]:
    """Return each game of `pages` once, in order. A page that has its result takes precedence."""
    played: dict[tuple[Any, ...], ScheduledGame] = {}
    to_play: dict[tuple[Any, ...], ScheduledGame] = {}
    for team, page in pages.items():
        for key, game in _parse_page(year, team, page):
            if not game.result:
                if game.team == team:
                    to_play[key] = game
            elif played.setdefault(key, game) != game:
                raise SourceError("has pages that disagree about a game")
    games = to_play | played
    return [games[key] for key in sorted(games)]


def _fetch_pages(year: int, on_progress: ProgressCallback) -> dict[str, Page]:
    known_teams = clubs.load_clubs(year).index.tolist()
    # A club may have moved since Lahman's last season, so its opponents' pages give its code.
    team_queue = known_teams if year <= clubs.get_newest_bundled_year() else ["NYY"]
    pages: dict[str, Page] = {}
    with open_scraper() as site:
        for team in team_queue:
            cached_page = _load_cached_page(year, team)
            page = cached_page or site.fetch_rows("fetch_team_schedule", year=year, team=team)
            games = [game for _, game in _parse_page(year, team, page)]
            if not cached_page:
                storage.write_entry(_get_page_entry(year, team), json.dumps(page).encode())
            pages[team] = page
            sides = {side for game in games for side in (game.team, game.opponent)}
            team_queue += sorted(sides - set(team_queue))
            if len(team_queue) > _MAX_TEAMS:
                raise SourceError("names more teams than there are")
            on_progress(len(pages) / max(len(known_teams), len(team_queue)))
    return pages


def _load_cached_page(year: int, team: str) -> Page | None:
    entry = _get_page_entry(year, team)
    with contextlib.suppress(ValueError, LookupError, TypeError):
        page: Page = json.loads(storage.read_entry(entry) or b"")
        finished = all(game.result for _, game in _parse_page(year, team, page))
        if finished or storage.get_entry_age(entry) < _PAGE_TTL_SECONDS:
            return page
    return None


def _parse_page(
    year: int, team: str, page: Page
) -> Iterator[tuple[tuple[Any, ...], ScheduledGame]]:
    """Yield each game with a key that is equal on both teams' pages, or raise `ValueError`."""
    meetings: collections.Counter[tuple[object, str]] = collections.Counter()
    for row in page:
        date_match = _DATE.match(row["Date"])
        if not date_match or row["Tm"] != team or not re.fullmatch(r"[A-Z0-9]{2,4}", row["Opp"]):
            raise ValueError(f"not a game of {team}'s")
        day = datetime.datetime(year, _MONTHS.index(date_match[2]) + 1, int(date_match[3]))
        if _WEEKDAYS[day.weekday()] != date_match[1]:  # The rows do not name the year.
            raise ValueError(f"not a day of {year}")
        meetings[day, row["Opp"]] += 1
        step = -1 if row["Home_Away"] == "@" else 1
        home, away = (team, row["Opp"])[::step]
        game = ScheduledGame(day, home, away)
        if row["W/L"]:
            scored, allowed = (int(row["R"]), int(row["RA"]))[::step]
            result = "LTW"[::step]["LTW".index(row["W/L"][0])]
            first, last = SEVEN_INNING_DOUBLEHEADERS
            scheduled = 7 if date_match[4] and first <= day.date() <= last else 9
            innings = int(row["Inn"])
            game = ScheduledGame(
                day, home, away, scored, allowed, result, innings, innings > scheduled
            )
        yield (day, meetings[day, row["Opp"]], home, away), game


def _get_page_entry(year: int, team: str) -> str:
    return f"pybaseball/pages/{year}-{team}.json"
