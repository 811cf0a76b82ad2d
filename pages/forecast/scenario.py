"""What every tab needs for a scenario: its simulations, and the note that states it."""

from xwins.core.analysis.forecast.adjustments import partition_adjustments
from xwins.core.analysis.forecast.assumptions import partition_assumptions
from xwins.core.analysis.forecast.request import ForecastRequest
from xwins.core.analysis.forecast.stakes import Stakes
from xwins.core.cache import Call
from xwins.core.selection.forecast import (
    SelectedRace,
    format_adjust_parameter,
    list_race_calls,
    select_race,
)
from xwins.core.selection.selection import QueryChanges, Selection
from xwins.core.text import forecast_scenarios as text
from xwins.core.text.forecast import get_odds_labels
from xwins.ui.content.blocks import Blocks, Note
from xwins.ui.content.sections import wait_for
from xwins.ui.sections.projection import SIMULATION_LABEL

_NO_ASSUMPTIONS: QueryChanges = frozendict(assume=None)
_NO_ADJUSTMENTS: QueryChanges = frozendict(adjust=None, runs=None)


def wait_for_race(selection: Selection, request: ForecastRequest) -> Blocks[SelectedRace | None]:
    for call in list_race_calls(selection, request):
        if (yield from wait_for_simulation(request, call)) is None:
            return None
    return select_race(selection, request)


def wait_for_stakes(request: ForecastRequest) -> Blocks[Stakes | None]:
    """Return the stakes, or None if they are pending or there are no games or odds."""
    if request.season.remaining.empty or not get_odds_labels(request.season):
        return None
    return (yield from wait_for_simulation(request, request.stakes_call))


def wait_for_simulation[T](request: ForecastRequest, call: Call[T]) -> Blocks[T | None]:
    """Return the result of `call`, inline if `request` is cheap.

    A progress bar would replace the page after every tap, and lose the reader's scroll position.
    """
    return call.result() if request.is_cheap else (yield from wait_for(call, SIMULATION_LABEL))


def build_scenario_note(selection: Selection, selected: SelectedRace) -> Blocks:
    """Yield the scenario, its effect and any invalid entries, with a link to clear it."""
    request = selected.request
    assume = "" if request.is_outlook else selection.query.get("assume", "")
    adjust = format_adjust_parameter(selection, request)
    _, assumption_errors = partition_assumptions(assume, request.season)
    _, adjustment_errors = partition_adjustments(adjust, request.season)
    sentences = [
        text.describe_scenario(request),
        text.describe_odds_changes(selected) if request.has_scenario else "",
        text.describe_invalid_entries(assumption_errors, "game", bool(request.assumed)),
        text.describe_invalid_entries(adjustment_errors, "change", bool(request.adjusted)),
    ]
    links: dict[str, QueryChanges] = {"Clear": {**_NO_ASSUMPTIONS, **_NO_ADJUSTMENTS}}
    if request.assumed and request.adjusted:
        links |= {"Clear games": _NO_ASSUMPTIONS, "Clear runs": _NO_ADJUSTMENTS}
    if any(sentences):
        yield Note(" ".join(filter(None, sentences)), links, is_sticky=True)
