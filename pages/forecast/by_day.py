"""The Day by day tab: one season's odds over time, and the greatest collapses and comebacks."""

import datetime

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.forecast import collapses
from xwins.core.analysis.forecast.races import MAX_CONTENDERS, compute_weekly_change
from xwins.core.analysis.forecast.request import get_daily_span, get_forecast_days
from xwins.core.analysis.forecast.timeline import compute_daily_odds, split_day_batches
from xwins.core.season import DateRange, Has
from xwins.core.selection.forecast import SelectedRace, build_forecast_request
from xwins.core.selection.selection import Selection
from xwins.core.text import forecast as text
from xwins.pages.forecast import charts
from xwins.pages.forecast.scenario import wait_for_race
from xwins.pages.forecast.standings import create_odds_column
from xwins.ui.charts import style
from xwins.ui.content.blocks import (
    TEAM_COLUMN,
    Aside,
    Block,
    Blocks,
    Chart,
    Column,
    Columns,
    Download,
    Prose,
    Row,
    Stack,
    Table,
)
from xwins.ui.content.controls import Choice, MultiChoice, Toggle, read_year_range
from xwins.ui.content.links import build_url
from xwins.ui.content.sections import apply_scope, build_on_sample, fetch_scores, wait_for_all

_PARTS = frozendict(season="This season", collapses="Collapses", comebacks="Comebacks")
_FIRST_COLLAPSE_YEAR = 1901
_COLLAPSE_LIMIT = 15


def build_daily_tab(selection: Selection) -> Blocks:
    whole = selection.whole_season
    if not whole.teams["games"].any():
        yield Prose("No games have been played yet, so there are no days to chart.")
        return
    if get_forecast_days(whole) is None:
        reason = whole.get_unavailable_reason(Has.DATES) or "This needs games with dates."
        yield from build_on_sample(selection, str(reason), build_daily_tab)
        return
    part = Choice("show", "Show", _PARTS, style="pills", hides_label=True).read(selection)
    yield part
    if part.value != "season":
        yield from _build_turnarounds(selection, part.value)
    elif selected := (yield from wait_for_race(selection, build_forecast_request(selection))):
        yield from _build_season(selection, selected)


def _build_season(selection: Selection, selected: SelectedRace) -> Blocks:
    request, whole = selected.request, selection.whole_season
    first, last = get_daily_span(whole)
    day = min(max(request.day or first, first), last)
    labels = text.get_odds_labels(request.season)
    kinds = {column.removesuffix("_odds"): labels[column] for column in reversed(labels)}
    kind, is_ended = next(iter(kinds), ""), False
    controls: list[Block] = []
    if len(kinds) > 1 and selected.race:
        default = selected.race.odds_column.removesuffix("_odds")
        odds = Choice("odds", "Odds of", kinds, value=default, style="pills", hides_label=True)
        controls.append(odds := odds.read(selection))
        kind = odds.value
    if day < last:
        label = "See how it ended" if whole.finished else "Up to today"
        controls.append(ended := Toggle("ended", label).read(selection))
        is_ended = ended.value
    yield Row(controls)

    end = last if is_ended else day
    # The batches are those of the whole season, so that every `through` shares them.
    batches = [days for days in split_day_batches(first, last) if min(days) <= end]
    calls = [compute_daily_odds.deferred(whole, request.history, days) for days in batches]
    batch = yield from wait_for_all(calls, "Forecasting day by day")
    if not batch.results:
        if batch.is_finished:
            raise batch.errors[0]
        return
    daily = pd.concat(batch.results.values()).sort_values("date", kind="stable")
    daily = daily[daily["date"] <= end].reset_index(drop=True)
    marked_day = day if is_ended else None
    blocks: list[Block] = []
    if kind:
        blocks += _build_odds(selection, selected, daily, f"{kind}_odds", marked_day)
    if selection.has_explicit_team or not kind:
        blocks.append(_build_wins_chart(selection, daily, marked_day))
    if batch.is_finished:
        rows = selection.filter_league(daily)
        blocks.append(Download("forecast-by-day", "Download every team's daily odds", lambda: rows))
    date_range = DateRange() if is_ended else request.season.date_range
    yield from apply_scope(blocks, selection.replace_date_range(date_range))


def _build_odds(
    selection: Selection,
    selected: SelectedRace,
    daily: pd.DataFrame,
    column: str,
    marked_day: datetime.date | None,
) -> Blocks:
    request = selected.request
    picker = MultiChoice(
        "teams",
        "Teams",
        dict(request.season.teams["nickname"].sort_values()),
        value=selected.list_charted_teams(show_ending=marked_day is not None),
        max_count=2 * MAX_CONTENDERS,
    ).read(selection)
    if not picker.value or not request.day:
        yield picker
        return
    rows = daily[daily["team"].isin(picker.value)]
    is_charted = selection.has_explicit_team and selection.team in picker.value
    has_scenario = any(map(selection.query.get, ("assume", "adjust", "runs")))
    colors = style.assign_team_colors(selection, [*[selection.team] * is_charted, *picker.value])
    chart = Chart(
        "odds-by-day",
        charts.plot_odds_by_day(
            rows, column, colors, marked_day, selection.team if is_charted else None
        ),
        text.describe_largest_move(
            rows[rows["team"] == selection.team] if is_charted else rows, column
        ),
        f"{selection.year} {text.get_odds_name(request.season, column)}, day by day."
        + (" These odds leave out what is assumed or added." if has_scenario else ""),
    )
    changes = compute_weekly_change(rows, column, request.day)
    columns = [
        TEAM_COLUMN,
        create_odds_column("week_before", "A week before"),
        create_odds_column(column, formats.format_day(request.day)),
        Column("change", "Points", text.format_percentage_points, style="signed"),
    ]
    tables = [Table("weekly-change", changes, columns, "The change in a week")] * bool(len(changes))
    yield Columns([chart, Stack([picker, *tables])], (3, 2))


def _build_wins_chart(
    selection: Selection, daily: pd.DataFrame, marked_day: datetime.date | None
) -> Chart:
    rows = daily[daily["team"] == selection.team]
    return Chart(
        "wins-by-day",
        charts.plot_wins_by_day(rows, style.get_team_color(selection), marked_day),
        text.describe_projection_move(rows),
        f"Projected {selection.year} wins, day by day, with the 90% range.",
    )


def _build_turnarounds(selection: Selection, kind: str) -> Blocks:
    """Yield the greatest of `kind`, which is "collapses" or "comebacks"."""
    dataset = selection.dataset
    first_year = _FIRST_COLLAPSE_YEAR if dataset.major_league_history else None
    yield (control := read_year_range(selection, first_year))
    years = control.value[::-1]
    yield from fetch_scores(dataset, years)
    calls = [collapses.load_turnarounds.deferred(dataset, year) for year in years]
    batch = yield from wait_for_all(calls, "Going through the seasons")
    found = batch.concat_tables()
    rows = collapses.rank_turnarounds(found, kind == "comebacks") if len(found) else found
    if rows.empty:
        if batch.is_finished:
            yield Prose(f"No finished season with dated games here had any {kind}.")
        return
    query = {"league": None, "tab": "by-day", "ended": 1}
    urls = [
        build_url(selection, "forecast", season=season, team=team, through=day, **query)
        for season, team, day in zip(rows["season"], rows["team"], rows["date"], strict=True)
    ]
    covered = sorted(set(found["season"].tolist()))
    columns = [
        Column("season", "Season", "d"),
        TEAM_COLUMN,
        Column("date", "On", text.format_short_day, link_key="url"),
        Column("record", "Record", str, is_optional=True),
        create_odds_column("odds", "Playoff odds"),
        Column("final_record", "Final", str),
    ]
    yield Table(
        kind,
        rows.assign(url=urls),
        columns,
        f"The greatest {kind}, {formats.format_years(range(covered[0], covered[-1] + 1))}",
        "Each team on the day that its odds were furthest from how it finished. Tap the day to "
        "see its season. Without playoffs, the odds are of first place.",
        limit=_COLLAPSE_LIMIT,
        years=covered,
    )
    if omitted := formats.format_years(years[index] for index in batch.errors):
        yield Aside(f"Left out, as undated or not played to the end: {omitted}.")
