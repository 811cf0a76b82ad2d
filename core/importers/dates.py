"""Parses the text of a date under each possible order of day, month and year."""

import datetime
import re
from collections.abc import Iterable
from typing import NamedTuple

from xwins.core.importers.cells import fold_text
from xwins.core.importers.options import DATE_ORDERS

_MONTHS = [
    "jan ene gen", "feb fev", "mar mrz mrt maa", "apr abr avr", "may mai mei mag", "jun juin giu",
    "jul juil lug", "aug ago aou", "sep set", "oct okt out ott", "nov", "dec dez dic",
]  # fmt: skip
_MONTH_NUMBERS = {
    prefix: month for month, prefixes in enumerate(_MONTHS, 1) for prefix in prefixes.split()
}
_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
TIME_OF_DAY = r"(?i)[T, ]+(at |@ )?[0-9]{1,2}(:[0-9]{2}| ?[ap]m\b).*$"
_BRACKETS = re.compile(r"\(.*?\)")
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)
_YEARS = range(1800, 3000)
_LEAP_YEAR = 2000
_MAX_TEXT_LENGTH = 200  # Bounds the regex time on columns of long notes.

DateParts = tuple[int | None, int, int]  # Year, month and day.


class ParsedDate(NamedTuple):
    """A valid calendar day. `year` and `weekday` (0 is Monday) are None if not written."""

    year: int | None
    month: int
    day: int
    weekday: int | None = None


def parse_date(text: str) -> dict[str, ParsedDate]:
    """Return the date in `text` for each of `DATE_ORDERS` under which it is valid."""
    if len(text) > _MAX_TEXT_LENGTH:
        return {}
    text = _BRACKETS.sub("", fold_text(re.sub(TIME_OF_DAY, "", text))).strip()
    names = re.findall("[a-z]{3,}", text)
    weekday = next((_WEEKDAYS.index(name[:3]) for name in names if name[:3] in _WEEKDAYS), None)
    months = (_MONTH_NUMBERS.get(name[:3]) or _MONTH_NUMBERS.get(name[:4]) for name in names)
    month = next(filter(None, reversed(list(months))), None)  # "mar" is also Spanish for Tuesday.
    digits = re.findall("[0-9]+", text)
    if any(len(group) > 13 for group in digits):
        return {}
    if re.fullmatch(r"[0-9]{5,}([.,][0-9]+)?", text):
        candidates = dict.fromkeys(DATE_ORDERS, _parse_serial_date(digits[0]))
    elif month:
        candidates = _parse_named_month(month, digits)
    else:
        candidates = _parse_numeric_date(digits, east_asian=bool(re.search("[月월]", text)))
    return {
        order: ParsedDate(*parts)._replace(weekday=weekday)
        for order, parts in candidates.items()
        if parts and _is_valid_date(*parts)
    }


def is_unambiguous_date(text: str) -> bool:
    """Return whether `text` can only be a date, unlike `5-3` or `45001`."""
    return bool(re.search(r"[a-z月월]|[0-9]+([-/.])[0-9]+\1[0-9]", text) and parse_date(text))


def filter_years_by_weekdays(days: Iterable[ParsedDate], years: Iterable[int]) -> list[int]:
    """Return the `years` in which every one of `days` falls on its weekday.

    Each day's `year` is an offset from the candidate year.
    """
    days = list(days)
    return [year for year in years if all(_is_weekday_match(day, year) for day in days)]


def _parse_serial_date(digits: str) -> DateParts | None:
    """Parse YYYYMMDD, a spreadsheet serial number or a Unix timestamp."""
    if len(digits) == 8:
        return int(digits[:4]), int(digits[4:6]), int(digits[6:])
    if len(digits) == 5:
        day = _SPREADSHEET_EPOCH + datetime.timedelta(int(digits))
    elif len(digits) in (10, 13):  # Seconds or milliseconds since 1970.
        day = datetime.date(1970, 1, 1) + datetime.timedelta(seconds=int(digits[:10]))
    else:
        return None
    return day.year, day.month, day.day


def _parse_named_month(month: int, digits: list[str]) -> dict[str, DateParts | None]:
    parts: DateParts | None = None
    if len(digits) == 1:
        parts = None, month, int(digits[0])
    elif len(digits) == 2:
        day, year = digits[::-1] if len(digits[0]) == 4 else digits
        parts = _expand_year(year), month, int(day)
    return dict.fromkeys(DATE_ORDERS, parts)


def _parse_numeric_date(digits: list[str], east_asian: bool) -> dict[str, DateParts | None]:
    if len(digits) not in (2, 3):
        return {}
    numbers = [int(group) for group in digits]
    if east_asian or len(digits[0]) == 4:
        year = _expand_year(digits[0]) if len(digits) == 3 else None
        parts = year, numbers[-2], numbers[-1]
        return dict.fromkeys(DATE_ORDERS, parts)
    year = _expand_year(digits[2]) if len(digits) == 3 else None
    candidates: dict[str, DateParts | None] = {
        "day-first": (year, numbers[1], numbers[0]),
        "month-first": (year, numbers[0], numbers[1]),
    }
    if len(digits) == 3 and len(digits[0]) == 2:
        candidates["year-first"] = _expand_year(digits[0]), numbers[1], numbers[2]
    return candidates


def _expand_year(digits: str) -> int:
    """Expand two digits to the latest matching year that is at most ten years ahead."""
    if len(digits) != 2:
        return int(digits)
    latest = datetime.date.today().year + 10
    return latest - (latest - int(digits)) % 100


def _is_valid_date(year: int | None, month: int, day: int) -> bool:
    try:
        return datetime.date(_LEAP_YEAR if year is None else year, month, day).year in _YEARS
    except ValueError, OverflowError:
        return False


def _is_weekday_match(day: ParsedDate, year: int) -> bool:
    year += day.year or 0
    return _is_valid_date(year, day.month, day.day) and day.weekday in (
        None,
        datetime.date(year, day.month, day.day).weekday(),
    )
