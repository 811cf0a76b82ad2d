"""Formatting of numbers, dates, names and lists for sentences."""

import datetime
import itertools
import re
from collections.abc import Iterable, Sequence
from typing import SupportsFloat

_MAX_QUOTED_LENGTH = 40
_LEADING_ARTICLE = re.compile(r"(the|el|la|los|las|le|les|os|il|gli|der|das|het) ", re.IGNORECASE)
# A city whose name begins with an article, followed by a nickname: "the Los Angeles Angels".
_CITY_AND_NICKNAME = re.compile(
    r"(Los (Angeles|Alamos|Altos|Gatos)|Las (Vegas|Cruces)|El (Paso|Cajon)|La (Crosse|Jolla)) \S"
)
# "St. Mary's", "Joe's Pizza" and "St. Paul", but not "A's" or "St. Louis Stars".
_POSSESSIVE_OR_SAINT = re.compile(r"[^\W\d]{2}['’]s\b|^(St\.?|Saint) \S+$")


def add_article(team_name: str, capitalize: bool = False) -> str:
    """Return `the Orioles`, or `team_name` unchanged if it takes no article (`Los Niños`).

    With `capitalize`, an added article is `The`, for the start of a sentence.
    """
    has_article = _LEADING_ARTICLE.match(team_name) and not _CITY_AND_NICKNAME.match(team_name)
    if has_article or _POSSESSIVE_OR_SAINT.search(team_name):
        return team_name
    return f"{'The' if capitalize else 'the'} {team_name}"


def format_count(number: SupportsFloat, noun: str, plural: str = "") -> str:
    """Return `number`, rounded, with `noun` in agreement: `1 win`, `1,200 wins`."""
    rounded = round(float(number))
    return f"{rounded:,} {noun if rounded == 1 else plural or noun + 's'}"


def format_signed(number: float, digits: int = 1) -> str:
    """Return `+2.5` or `−0.3`. A number that rounds to zero has no sign."""
    magnitude = f"{abs(number):.{digits}f}"
    return magnitude if float(magnitude) == 0 else ("+" if number > 0 else "−") + magnitude


def format_record(wins: float, losses: float, ties: float = 0) -> str:
    """Return `93–69`, with `ties` only if nonzero. Excel would parse a hyphen as a date."""
    return f"{wins:.0f}–{losses:.0f}" + (f"–{ties:.0f}" if ties else "")


def format_share(winning_share: float) -> str:
    """Return a winning percentage from 0 to 1 in baseball's notation: `.574`."""
    return f"{winning_share:.3f}".removeprefix("0")


def format_odds(probability: float) -> str:
    """Return an estimated `probability` as `34%`, clamped to `<1%` and `>99%`."""
    if probability <= 0.005:
        return "<1%"
    return ">99%" if probability >= 0.995 else f"{probability:.0%}"


def format_ordinal(number: int) -> str:
    """Return `1st`, `12th` or `23rd`."""
    last_digit = 0 if number % 100 in (11, 12, 13) else number % 10
    return f"{number:,}" + {1: "st", 2: "nd", 3: "rd"}.get(last_digit, "th")


def format_day(date: datetime.date) -> str:
    """Return the month and day: `August 12`."""
    return f"{date:%B} {date.day}"


def format_list(items: Sequence[str], conjunction: str = "and") -> str:
    """Return `a, b and c`."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def format_years(seasons: Iterable[int]) -> str:
    """Return the years with consecutive ones collapsed into ranges: `1884 and 1901–2025`."""
    ranges = []
    indexed_years = enumerate(sorted(set(seasons)))
    for _, consecutive in itertools.groupby(indexed_years, lambda pair: pair[1] - pair[0]):
        first, *rest = (year for _, year in consecutive)
        ranges.append(f"{first}–{rest[-1]}" if rest else str(first))
    return format_list(ranges)


def quote_input(text: str) -> str:
    """Return user input in quotes, truncated to `_MAX_QUOTED_LENGTH` characters."""
    is_too_long = len(text) > _MAX_QUOTED_LENGTH
    return repr(text[: _MAX_QUOTED_LENGTH - 1] + "…" if is_too_long else text)
