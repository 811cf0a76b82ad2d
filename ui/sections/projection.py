"""A forecast in brief, for pages other than Forecast."""

from dataclasses import replace

from xwins.core.analysis.forecast.request import Forecast, ForecastRequest
from xwins.core.errors import Unavailable
from xwins.core.selection.forecast import (
    OUTLOOK_TAB,
    build_forecast_request,
    build_outlook_request,
    compute_outlook_changes,
    find_team_with_outlook,
)
from xwins.core.selection.selection import Selection
from xwins.core.text import forecast as text
from xwins.ui.content.blocks import Blocks, Heading, Links, Note, Prose
from xwins.ui.content.links import DATE_PARAMETERS, build_url
from xwins.ui.content.sections import wait_for

SIMULATION_LABEL = "Playing out the season"


def build_projection(selection: Selection) -> Blocks:
    """Yield the selected team's forecast: for next season if the selected one is finished."""
    is_over = selection.whole_season.finished and not selection.season.date_range.through
    try:
        request = (build_outlook_request if is_over else build_forecast_request)(selection)
    except Unavailable as error:
        yield Prose(str(error))
        yield from build_league_outlook_link(selection)
        return
    if not (forecast := (yield from wait_for_forecast(request))):
        return
    summary = text.summarize_forecast(request, forecast, show_ending=is_over)
    yield Heading(summary, text.describe_win_range(request, forecast))
    if notes := text.list_request_notes(request):
        yield Note(" ".join(notes))
    url = build_url(selection, "forecast", tab=OUTLOOK_TAB if is_over else None)
    yield Links({"What would it take?" if is_over else "The whole forecast": url})


def build_outlook_lead(selection: Selection) -> Blocks:
    """Yield next season's largest rise and fall, if the dataset's latest season is finished."""
    is_latest = selection.year == max(selection.dataset.years)
    if not (is_latest and selection.whole_season.finished) or selection.season.date_range:
        return
    if not (team := find_team_with_outlook(selection)):
        return
    try:
        request = build_outlook_request(replace(selection, team=team))
        forecast = yield from wait_for_forecast(request)
    except Unavailable:
        return
    links = {
        f"The {request.season.year} outlook": build_url(selection, "forecast", tab=OUTLOOK_TAB)
    }
    if forecast:
        changes = compute_outlook_changes(selection, request, forecast)
        yield Prose(text.summarize_outlook(request, changes))
    yield Links(links)


def build_league_outlook_link(selection: Selection) -> Blocks:
    """Yield a link to the other clubs' outlook, for a selected club that has no next season."""
    if team := find_team_with_outlook(selection):
        changes = dict.fromkeys(("league", *DATE_PARAMETERS))
        url = build_url(selection, "forecast", team=team, tab=OUTLOOK_TAB, **changes)
        yield Links({f"The {selection.year + 1} outlook for the clubs that played on": url})


def wait_for_forecast(request: ForecastRequest) -> Blocks[Forecast | None]:
    """Return the forecast, or None while it is pending. Embeds and downloads skip it."""
    with text.prefix_forecast_errors(request):
        return (yield from wait_for(request.forecast_call, SIMULATION_LABEL, is_optional=True))
