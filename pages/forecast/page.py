"""Forecast: who is in the race, where will they finish, and what would it take?"""

from dataclasses import replace

from xwins.core.analysis.forecast.request import (
    ForecastRequest,
    get_forecast_days,
    list_years_to_fetch,
)
from xwins.core.analysis.history.outcomes import find_team_outcome
from xwins.core.errors import Unavailable
from xwins.core.selection.forecast import (
    OUTLOOK_TAB,
    SelectedRace,
    compute_outlook_changes,
    parse_forecast_request,
)
from xwins.core.selection.selection import Selection
from xwins.core.text import forecast as text
from xwins.core.text.history import describe_postseason
from xwins.pages.forecast import by_day, outlook, race, scenario, standings, track_record, what_if
from xwins.ui.content.blocks import Answer, Aside, Blocks, ErrorNote, Links, Note, Row
from xwins.ui.content.controls import Choice, DatePicker
from xwins.ui.content.links import build_url
from xwins.ui.content.page import TEAM_CONTROLS, Page
from xwins.ui.content.sections import apply_scope, catch_errors, fetch_scores, read_tab_bar
from xwins.ui.sections.projection import build_league_outlook_link

_DAY_TABS = frozendict(
    {
        "race": race.build_race_tab,
        "standings": standings.build_standings_tab,
        "what-if": what_if.build_what_if_tab,
    }
)


def build_page(selection: Selection) -> Blocks:
    bar = replace(read_tab_bar(selection, _list_tabs(selection)), changes={"part": None})
    selected = None
    try:
        request = parse_forecast_request(selection)
    except Unavailable as error:
        yield ErrorNote(str(error))
        yield from build_league_outlook_link(selection)
    else:
        selected = yield from catch_errors(_build_lead(selection, request, bar.value))
    yield bar
    yield from catch_errors(_build_tab(selection, selected, bar.value))
    if selected:
        yield Aside(text.describe_batter_ages(selected.request.history))
    if _has_no_earlier_day(selection) and bar.value == OUTLOOK_TAB:
        yield Aside("A forecast from midseason needs dated games, which this data lacks.")
    if selection.has_explicit_team:
        yield Links({"Why is their record what it is?": build_url(selection, "team")})
    else:
        yield Links({"Who has been lucky?": build_url(selection, "")})


def _has_no_earlier_day(selection: Selection) -> bool:
    return selection.whole_season.finished and not get_forecast_days(selection.whole_season)


def _list_tabs(selection: Selection) -> dict[str, str]:
    day_tabs = {"race": "Race", "standings": "All teams", "what-if": "What if"}
    outlook_tab = {OUTLOOK_TAB: f"{selection.year + 1} outlook"}
    return {
        **({} if _has_no_earlier_day(selection) else day_tabs),
        **(outlook_tab if selection.whole_season.finished else {}),
        "by-day": "Day by day",
        "track-record": "Track record",
    }


def _build_lead(
    selection: Selection, request: ForecastRequest, tab: str
) -> Blocks[SelectedRace | None]:
    """Yield the scenario, the answer and its limitations. Return None while they are pending."""
    years = list_years_to_fetch(selection.dataset, request.season.year)
    if (yield from fetch_scores(selection.dataset, years)):
        return None
    with text.prefix_forecast_errors(request):
        selected = yield from scenario.wait_for_race(selection, request)
    if selected:
        yield from scenario.build_scenario_note(selection, selected)
        yield _build_answer(selection, selected, tab)
        footnote = text.describe_batter_ages(request.history)
        yield from (Note(note) for note in text.list_request_notes(request) if note != footnote)
    return selected


def _build_answer(selection: Selection, selected: SelectedRace, tab: str) -> Answer:
    """Describe the selected team, else the outlook's extremes or the selected race."""
    request, forecast = selected.request, selected.forecast
    if not selection.has_explicit_team:
        if selected.race:
            odds = text.describe_race_odds(selected, selected.race)
            return Answer(text.summarize_race(request, selected.race), odds)
        if request.is_outlook:
            changes = compute_outlook_changes(selection, request, forecast)
            if summary := text.summarize_outlook(request, changes):
                return Answer(summary, text.WINTER_NOTE)
    show_ending = tab != "by-day" or selection.query.get("ended") == "1"
    outcome = find_team_outcome(selection.dataset, request.season, request.team)
    return Answer(
        text.summarize_forecast(request, forecast, show_ending),
        describe_postseason(outcome, request.season) or text.describe_win_range(request, forecast),
    )


def _build_tab(selection: Selection, selected: SelectedRace | None, tab: str) -> Blocks:
    if tab == "track-record":
        yield from track_record.build_track_record_tab(selection)
    elif tab == "by-day":
        yield from by_day.build_daily_tab(selection)
    elif selected:
        truncated = selection.replace_date_range(selected.request.season.date_range)
        if tab != OUTLOOK_TAB:
            has_picker = tab == "race" or (tab == "what-if" and not selection.has_explicit_team)
            picker = _build_race_picker(selection, selected) if has_picker else ()
            yield Row([*picker, *_build_day_slider(selection, selected)])
        build = outlook.build_outlook_tab if tab == OUTLOOK_TAB else _DAY_TABS[tab]
        yield from apply_scope(build(truncated, selected), truncated)


def _build_race_picker(selection: Selection, selected: SelectedRace) -> Blocks:
    season = selected.request.season
    names = {key: text.format_race_name(season, each) for key, each in selected.races.items()}
    if len(names) > 1:
        yield Choice(
            "race", "Race", names, value=selected.default_key, changes={"teams": None}, width=170
        ).read(selection)


def _build_day_slider(selection: Selection, selected: SelectedRace) -> Blocks:
    days, day = get_forecast_days(selection.whole_season), selected.request.day
    if not days or days[0] == days[-1]:
        return
    first, default, last = days
    has_default = selection.has_explicit_team or not selection.whole_season.finished
    yield DatePicker(
        "through",
        "After the games of",
        first,
        last,
        "slider",
        value=day or first,
        default=default if has_default else None,
        changes={"race": selected.key} if selected.is_default_view else {},
        key="day",
    )


PAGE = Page(
    "forecast", "Forecast", "Forecast", build_page, (*TEAM_CONTROLS, "through"), is_in_top_menu=True
)
