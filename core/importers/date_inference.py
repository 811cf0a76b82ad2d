"""Infers each row's date and season, and detects mistyped years."""

import datetime
import re

import numpy as np
import pandas as pd

from xwins.core.importers import dates, limits
from xwins.core.importers.cells import fold_text, map_unique, parse_number
from xwins.core.importers.dates import ParsedDate
from xwins.core.importers.options import DATE_ORDERS, VALID_YEARS, AmbiguousInputError
from xwins.core.importers.rows import ImportRows, format_row_numbers, format_truncated_list

_DAYS_PER_YEAR = 365.25
_MAX_GAP_DAYS = 45
_OPENING_PERIOD = pd.Timedelta(days=7)
_MIN_SORTED_SHARE = 0.8
_MIN_NEIGHBOR_RATIO = 4
_MAX_ISOLATED_ROWS, _MIN_SEASON_ROWS = 2, 10
_UNDATED = ["", "tbd", "tba", "-", "?", "na", "n/a"]
_YEAR = re.compile(r"(?<![0-9])(?:18[5-9]|19[0-9]|20[0-9])[0-9](?![0-9])")
_OFF_SEASON_MONTHS = 2
_CALENDAR_CYCLE_YEARS = 28


def _compute_year_offsets(
    rows: ImportRows, days: pd.Series, seasons: pd.Series, is_confirmed: pd.Series
) -> pd.Series:
    """Return the years to add to each date. Rows where `is_confirmed` is true get 0."""
    if seasons.nunique() == 1:
        return seasons * 0
    suggested = _infer_season_from_neighbors(days, seasons)
    suggested = suggested.fillna(_infer_nearest_season(days, seasons)).mask(is_confirmed)
    return (_apply_stray_year_option(rows, "date", suggested) - seasons).fillna(0).astype(int)


def _correct_seasons(rows: ImportRows, named: pd.Series, by_date: pd.Series) -> pd.Series:
    """Correct `named` where an isolated row is dated within another season."""
    is_isolated = named.map(named.value_counts()) <= _MAX_ISOLATED_ROWS
    others = named[~is_isolated].groupby(by_date)
    season_by_year = others.first()[(others.nunique() == 1) & (others.size() >= _MIN_SEASON_ROWS)]
    suggested = by_date.map(season_by_year).reindex(named.index).where(is_isolated)
    return _apply_stray_year_option(rows, "season", suggested).fillna(named).astype(int)


def _apply_stray_year_option(rows: ImportRows, role: str, suggested: pd.Series) -> pd.Series:
    """Return `suggested` if the option `stray_years` is "mend", and otherwise all NaN.

    If the option is unset, rows with a suggested season raise `AmbiguousInputError` or are skipped.
    """
    is_stray, action = suggested.notna(), rows.options.stray_years
    if action == "mend":
        rows.warn(is_stray, "The year looks mistyped in", "It is changed to fit the other games.")
        return suggested
    if action is None and rows.options.skip_bad_rows:
        rows.reject(is_stray, "has a year that looks mistyped", role)
    elif action is None and is_stray.any():
        first, *others = is_stray.index[is_stray]
        raise AmbiguousInputError(
            f"The {role} “{rows.cells[role][first]}” in row {first} looks mistyped: the game "
            f"would fit the {suggested[first]:.0f} season."
            + (f" The same goes for {format_row_numbers(others)}." if others else ""),
            "stray_years",
        )
    return suggested * np.nan


def _infer_season_from_neighbors(days: pd.Series, seasons: pd.Series) -> pd.Series:
    """In a file sorted by date, suggest the surrounding season for a short run of rows."""
    steps = days.diff().dropna().dt.days
    if max((steps >= 0).mean(), (steps <= 0).mean()) < _MIN_SORTED_SHARE:
        return pd.Series(np.nan, days.index)
    run = (seasons != seasons.shift()).cumsum()
    runs = days.groupby(run).agg(["first", "last", "size"])
    runs["season"] = seasons.groupby(run).first()
    before, after = runs.shift(1), runs.shift(-1)
    surrounding = before["season"].fillna(after["season"])
    moved = (surrounding - runs["season"]) * _DAYS_PER_YEAR
    gaps = [runs["first"] - before["last"], runs["last"] - after["first"]]
    is_distant = [(gap.dt.days + moved).abs() > _MAX_GAP_DAYS for gap in gaps]
    is_short = runs["size"] * _MIN_NEIGHBOR_RATIO <= before["size"].add(after["size"], fill_value=0)
    is_enclosed = after["season"].fillna(surrounding) == surrounding
    return run.map(surrounding.where(is_short & is_enclosed & ~is_distant[0] & ~is_distant[1]))


def _infer_nearest_season(days: pd.Series, seasons: pd.Series) -> pd.Series:
    """Suggest the nearest full season for an isolated row dated in midseason."""
    spans = days.groupby(seasons).agg(["min", "max", "size"])
    full = spans[spans["size"] >= _MIN_SEASON_ROWS]
    suggested = pd.Series(np.nan, days.index)
    if not full.empty:
        for row in seasons.index[seasons.map(spans["size"]) <= _MAX_ISOLATED_ROWS]:
            year = seasons[row]
            nearest = full.index[np.abs(full.index - year).argmin()]
            moved = days[row] + pd.DateOffset(years=int(nearest - year))
            if full["min"][nearest] + _OPENING_PERIOD < moved <= full["max"][nearest]:
                suggested[row] = nearest
    return suggested


def extract_years(text: str) -> list[int]:
    """Return the distinct years in `text`, such as a title or a file name."""
    return list(dict.fromkeys(map(int, _YEAR.findall(text))))


def infer_dates_and_seasons(rows: ImportRows, file_name: str) -> pd.DataFrame:
    """Return each row's `season`, and `date` (NaT if empty) if the file has dates."""
    seasons = _parse_season_column(rows)
    parsed = _parse_date_column(rows)
    if parsed is None:
        timing = pd.DataFrame(index=rows.cells.index)
        timing["season"] = _infer_file_year(rows, file_name, []) if seasons is None else seasons
    else:
        timing = _resolve_years(rows, parsed, seasons, file_name)
    timing = timing.loc[rows.cells.index]
    if "season" in rows.cells:
        timing = timing.assign(season=_split_named_seasons(rows, timing))
    limits.check_count(timing["season"].nunique(), limits.MAX_SEASONS, "seasons")
    rows.seasons = timing["season"]
    return timing


def _parse_season_column(rows: ImportRows) -> pd.Series | None:
    text = rows.get_text("season")
    if (text == "").all():
        return None
    seasons = map_unique(text, _parse_season, float)
    rows.reject(seasons.isna() & (text != ""), "has a season that is not a year", "season")
    # A season is often entered only in its first row.
    return None if seasons.isna().all() else seasons.ffill().bfill().astype(int)


def _split_named_seasons(rows: ImportRows, timing: pd.DataFrame) -> pd.Series:
    """Return `timing["season"]`, renumbered from 1 if a year has several named seasons.

    `Spring 2025` and `Fall 2025` are ordered by their first dates, or without dates by file order.
    """
    labels = rows.get_text("season").replace("", np.nan).ffill().bfill().fillna("").astype("str")
    words = map_unique(labels, lambda label: re.sub(r"[\W0-9]", "", fold_text(label)))
    if not (words[words != ""].groupby(timing["season"]).nunique() > 1).any():
        return timing["season"]
    ordered = timing.assign(words=words, label=labels).sort_values(
        [column for column in ("season", "date") if column in timing], kind="stable"
    )
    numbers = ordered.groupby(["season", "words"], sort=False).ngroup() + 1
    meanings = [
        f"{number} is “{label}”"
        for number, label in ordered["label"].groupby(numbers).first().items()
    ]
    rows.notes.append(
        f"A year has several seasons, so they are numbered: {format_truncated_list(meanings)}."
    )
    return numbers


def _parse_season(text: str) -> float:
    """Parse `2024`, `2023-24` or `Season 3`. Return NaN for anything else."""
    found = re.search("[0-9]{4}", fold_text(text)) or re.search("[0-9]+", fold_text(text))
    value = parse_number(text, "," if "." in text else ".")
    value = float(found[0]) if found and np.isnan(value) else value
    return value if value.is_integer() and int(value) in VALID_YEARS else np.nan


def _parse_date_column(rows: ImportRows) -> pd.DataFrame | None:
    """Return the fields of `ParsedDate` for each dated row, or None if none is dated."""
    text = rows.get_text("date").str.replace(dates.TIME_OF_DAY, "", regex=True)
    text = text[~text.str.lower().isin(_UNDATED)]
    codes, distinct = text.factorize()
    candidates = {cell: dates.parse_date(cell) for cell in map(str, distinct.tolist())}
    order = rows.options.date_order or _infer_date_order(candidates, text)
    days = [
        by_order.get(order, (None,) * len(ParsedDate._fields)) for by_order in candidates.values()
    ]
    parsed = pd.DataFrame(days, columns=ParsedDate._fields, dtype=float).take(codes)
    parsed.index = text.index
    rows.reject(parsed["day"].isna(), "has a date that cannot be read", "date")
    if any(
        len({*by_order.values()}) > 1 or 0 < len(by_order) < 3 for by_order in candidates.values()
    ):
        rows.notes.append(f"Dates are read with the {order.replace('-', ' ')}.")
    return parsed.dropna(subset="day") if parsed["day"].notna().any() else None


def _infer_date_order(candidates: dict[str, dict[str, ParsedDate]], text: pd.Series) -> str:
    """Return the order that parses the most dates into the fewest years. Raise on a tie."""

    def score_order(order: str) -> tuple[int, int]:
        days = [by_order[order] for by_order in candidates.values() if order in by_order]
        return len(days), -len({day.year for day in days})

    best = max(map(score_order, DATE_ORDERS))
    orders = [order for order in DATE_ORDERS if score_order(order) == best]
    for cell, by_order in candidates.items():
        if len(days := list({by_order[order]: 0 for order in orders if order in by_order})) > 1:
            first, second = (
                f"{datetime.date(2000, day.month, 1):%B} {day.day}" for day in days[:2]
            )
            raise AmbiguousInputError(
                f"The date “{cell}” in row {(text == cell).idxmax()} could be {first} or {second}.",
                "date_order",
            )
    return orders[0]


def _resolve_years(
    rows: ImportRows, parsed: pd.DataFrame, seasons: pd.Series | None, file_name: str
) -> pd.DataFrame:
    """Complete and correct the years in `parsed`, and return each row's `date` and `season`."""
    opening_month = _infer_opening_month(parsed)
    next_year = (parsed["month"] < opening_month).astype(int)
    if (yearless := parsed["year"].isna()).any():
        known: pd.Series | int
        if seasons is not None:
            known = seasons
        elif yearless.all():
            days = parsed.assign(year=next_year).drop_duplicates().itertuples(index=False)
            known = _infer_file_year(rows, file_name, [_to_parsed_date(day) for day in days])
        else:
            known = (parsed["year"] - next_year).ffill().bfill()
        parsed = parsed.assign(year=parsed["year"].fillna(known + next_year))
    by_date = (parsed["year"] - next_year).astype(int)
    confirmed = by_date == (np.nan if seasons is None else seasons.reindex(by_date.index))
    shift = _compute_year_offsets(rows, _build_dates(parsed), by_date, confirmed)
    parsed = parsed.assign(year=parsed["year"] + shift)
    days = _build_dates(parsed)
    rows.reject(days.dt.month != parsed["month"], "has a day that its year lacks", "date")
    timing = days.to_frame("date").reindex(rows.cells.index)
    if seasons is None:
        seasons = (by_date + shift).reindex(timing.index).ffill().bfill().astype(int)
        if opening_month > 1:
            rows.notes.append("A season runs over New Year, and is named for the year it began in.")
    else:
        seasons = _correct_seasons(rows, seasons, by_date + shift)
    return timing.assign(season=seasons)


def _build_dates(parsed: pd.DataFrame) -> pd.Series:
    """Combine year, month and day. February 29 of a common year overflows into March."""
    months = (parsed["year"] - 1970) * 12 + parsed["month"] - 1
    first_days = months.to_numpy(np.int64).astype("datetime64[M]")
    days = first_days + (parsed["day"].to_numpy(np.int64) - 1).astype("timedelta64[D]")
    return pd.Series(days.astype("datetime64[s]"), parsed.index)


def _to_parsed_date(day: tuple[float, ...]) -> ParsedDate:
    year, month, day_of_month, weekday = day
    return ParsedDate(
        int(year), int(month), int(day_of_month), None if np.isnan(weekday) else int(weekday)
    )


def _infer_opening_month(parsed: pd.DataFrame) -> int:
    """Return 1, or if seasons span New Year, the month after the longest break."""
    months = np.unique(parsed["month"]).astype(int)
    breaks = np.diff(months, prepend=months[-1] - 12) - 1
    one_calendar_year = parsed["year"].nunique() == 1 and parsed["year"].notna().all()
    if one_calendar_year or breaks[0] >= _OFF_SEASON_MONTHS or breaks.max() < _OFF_SEASON_MONTHS:
        return 1
    return int(months[breaks.argmax()])


def _infer_file_year(rows: ImportRows, file_name: str, days: list[ParsedDate]) -> int:
    """Return the year of a file whose rows have none, consistent with any weekdays."""
    if year := rows.options.year:
        has_weekdays = any(day.weekday is not None for day in days)
        if has_weekdays and not dates.filter_years_by_weekdays(days, [year]):
            raise AmbiguousInputError(f"The dates do not fall on their weekdays in {year}.", "year")
        return year
    sources = {
        "sheet's name": rows.table.sheet,
        "file's name": file_name,
        "title": rows.table.title,
    }
    for source, text in sources.items():
        if years := dates.filter_years_by_weekdays(days, extract_years(text)):
            rows.notes.append(f"The rows name no year, so {years[0]} is taken from the {source}.")
            return years[0]
    today = datetime.date.today().year
    recent = dates.filter_years_by_weekdays(days, range(today, today - _CALENDAR_CYCLE_YEARS, -1))
    if not recent:
        raise AmbiguousInputError(
            "The dates name no year, and their weekdays fit no one year.", "year"
        )
    explanation = ", the latest that its weekdays fit" if recent[0] != today else ""
    rows.warnings.append(f"The file names no year, so it is shown as {recent[0]}{explanation}.")
    return recent[0]


def fill_dates(rows: ImportRows, timing: pd.DataFrame, played: pd.Series) -> pd.DataFrame:
    """Give each played game with no date the previous row's, as under a merged cell."""
    if "date" not in timing or not (undated := played & timing["date"].isna()).any():
        return timing
    rows.notes.append(
        f"The date from above is used for {format_row_numbers(timing.index[undated])}."
    )
    return timing.assign(date=timing["date"].mask(undated, timing["date"].ffill().bfill()))
