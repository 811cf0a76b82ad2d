"""Parsing and validation of what-if assumptions, which fix the winners of remaining games."""

import collections
import datetime
import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core import formats
from xwins.core.analysis.forecast.games import build_remaining_schedule
from xwins.core.cache import cached
from xwins.core.errors import UserError
from xwins.core.season import Season

MAX_TEXT_LENGTH = 50_000
MAX_QUOTED_LENGTH = 60
_GAME_OF_DAY = re.compile(r"[1-9][0-9]{0,5}")
# Split only at commas before a date, since a team name may contain one.
_ENTRY_SEPARATOR = re.compile(r",(?=\s*\d+[-/]\d+[-/]\d+(?:\.\d+)?\s*:)")


@dataclass(frozen=True, order=True)
class Assumption:
    """`team` wins its `game_of_day`-th remaining game on `date`, or all of them if that is 0."""

    date: datetime.date
    team: str
    game_of_day: int = 0

    def __str__(self) -> str:
        suffix = f".{self.game_of_day}" if self.game_of_day else ""
        return f"{self.date}{suffix}:{self.team}"


type Assumptions = tuple[Assumption, ...]
type Winners = dict[int, str]  # The winner's code, by row of `Season.remaining`.


@dataclass(frozen=True)
class Calendar:
    """An index of the dated games in `Season.remaining`."""

    dates: dict[int, datetime.date]  # By row.
    rows: dict[tuple[datetime.date, str], list[int]]  # By date and team, in order.

    def find_rows(self, assumption: Assumption) -> list[int]:
        rows, number = self.rows.get((assumption.date, assumption.team), []), assumption.game_of_day
        return rows[number - 1 : number] if number else rows

    def find_winners(self, assumed: Assumptions) -> Winners:
        return {row: each.team for each in assumed for row in self.find_rows(each)}

    def build_assumptions(self, winners: Mapping[int, str]) -> Assumptions:
        """Return the fewest entries that mean `winners`: one for a sweep of a day's games."""
        assumed = set()
        for row, team in winners.items():
            date = self.dates[row]
            rows = self.rows[date, team]
            is_sweep = all(winners.get(each) == team for each in rows)
            assumed.add(Assumption(date, team, 0 if is_sweep else rows.index(row) + 1))
        return tuple(sorted(assumed))


@cached
def build_calendar(season: Season) -> Calendar:
    schedule, codes = build_remaining_schedule(season), season.teams.index.tolist()
    all_dates = season.remaining["date"].to_numpy("datetime64[D]").tolist()
    dates = {row: date for row, date in enumerate(all_dates) if date}
    sides, rows = (
        np.column_stack([schedule.team, schedule.opponent]).tolist(),
        collections.defaultdict(list),
    )
    for row, date in dates.items():
        for team in sides[row]:
            if team < len(codes):
                rows[date, codes[team]].append(row)
    return Calendar(dates, dict(rows))


def parse_assumptions(text: str, season: Season) -> Assumptions:
    """Parse `text`, such as `2024-09-24:NYM,2024-09-30.2:ATL`. A bad entry is a `UserError`."""
    assumed, errors = partition_assumptions(text, season)
    if errors:
        raise UserError(errors[0])
    return assumed


def partition_assumptions(text: str, season: Season) -> tuple[Assumptions, list[str]]:
    """Return the valid assumptions in `text`, sorted, and an error message for each other entry.

    An entry is invalid if it is malformed, matches no remaining game of `season`, or contradicts
    an entry that sorts before it.
    """
    if len(text) > MAX_TEXT_LENGTH:
        return (), [f"Assumptions can take up to {MAX_TEXT_LENGTH:,} characters."]
    if not (text := text.strip(", ")):
        return (), []
    calendar, errors = build_calendar(season), []
    winners: Winners = {}
    for entry in sorted({entry.strip() for entry in _ENTRY_SEPARATOR.split(text)}):
        try:
            winners |= _validate_assumption(season, calendar, _parse_entry(entry, season), winners)
        except UserError as error:
            errors.append(str(error))
    return calendar.build_assumptions(winners), errors


def format_assumptions(assumed: Assumptions) -> str:
    """Return the canonical text of `assumed`, which `parse_assumptions` accepts."""
    return ",".join(map(str, sorted(assumed)))


def assume_winners(
    season: Season, assumed: Assumptions, changes: Mapping[int, str | None]
) -> Assumptions:
    """Return `assumed` with the winner of each dated row in `changes` set, or cleared by None."""
    calendar = build_calendar(season)
    winners = calendar.find_winners(assumed) | dict(changes)
    return calendar.build_assumptions({row: team for row, team in winners.items() if team})


def compute_assumed_results(season: Season, assumed: Assumptions) -> NDArray[np.int8]:
    """Return 1, -1 or 0 per row of `season.remaining`: `team` wins, loses, or is not assumed."""
    results = np.zeros(len(season.remaining), np.int8)
    if assumed:
        winners = build_calendar(season).find_winners(assumed)
        teams = season.remaining["team"].tolist()
        results[list(winners)] = [1 if teams[row] == team else -1 for row, team in winners.items()]
    return results


def find_team_code(season: Season, name: str) -> str | None:
    """Return the code that equals `name`, or the only one that does in another letter case."""
    if name in season.teams.index:
        return name
    matches = [code for code in season.teams.index if code.casefold() == name.casefold()]
    return matches[0] if len(matches) == 1 else None


def _validate_assumption(
    season: Season, calendar: Calendar, assumption: Assumption, earlier: Winners
) -> Winners:
    """Return the winners that `assumption` sets. It must match games and agree with `earlier`."""
    if not (rows := calendar.find_rows(assumption)):
        reason = _describe_missing_game(season, calendar, assumption)
        raise UserError(f"Cannot assume {assumption}: {reason}.")
    for row in rows:
        if (rival := earlier.get(row, assumption.team)) != assumption.team:
            raise UserError(
                f"Cannot assume {assumption}: that game is also given to {rival}, and only one "
                "can win."
            )
    return dict.fromkeys(rows, assumption.team)


def _parse_entry(entry: str, season: Season) -> Assumption:
    game, _, name = (part.strip() for part in entry.partition(":"))
    day, dot, number = game.partition(".")
    try:
        date = datetime.date.fromisoformat(day)
    except ValueError:
        date = None
    if not date or not name or (dot and not _GAME_OF_DAY.fullmatch(number)):
        raise UserError(
            f"Cannot read the assumption {entry[:MAX_QUOTED_LENGTH]!r}. Write a day and its "
            "winner, such as 2024-09-24:NYM, with commas between several. For one game of a "
            "doubleheader, add .1 or .2 to the day."
        )
    if (team := find_team_code(season, name)) is None:
        raise UserError(
            f"Cannot assume a win on {date}: no team of {season.year} has the code "
            f"{name[:MAX_QUOTED_LENGTH]!r}."
        )
    return Assumption(date, team, int(number or 0))


def _describe_missing_game(season: Season, calendar: Calendar, assumption: Assumption) -> str:
    name = formats.add_article(season.teams["name"][assumption.team])
    day = pd.Timestamp(assumption.date)
    date_text = f"{formats.format_day(assumption.date)}, {day.year}"
    if rows := calendar.rows.get((assumption.date, assumption.team)):
        return f"{name} have only {formats.format_count(len(rows), 'game')} to play on {date_text}"
    played = season.get_team_games(assumption.team)
    if "date" in played and (played["date"].dt.normalize() == day).any():
        return f"{name} have already played on {date_text}"
    if len(season.remaining) and season.remaining["date"].isna().all():
        return "the games left have no dates"
    return f"{name} have no game to play on {date_text}"
