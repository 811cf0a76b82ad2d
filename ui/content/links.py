"""Relative URLs between pages."""

from collections.abc import Mapping
from urllib.parse import urlencode

from xwins.core.selection.selection import Selection
from xwins.core.sources.catalog import DEFAULT_DATA

type Query = Mapping[str, str]

DATE_PARAMETERS = ("from", "through", "last")
SELECTION_PARAMETERS = ("season", "league", "team", "model", *DATE_PARAMETERS)


def build_url(selection: Selection, path: str, **changes: object) -> str:
    """Return the URL of the page at `path` ("" is League) for `selection`.

    `changes` set query parameters, and None removes one. Dates are dropped for another season.
    """
    query = encode_selection(selection)
    if str(changes.get("season", selection.year)) != str(selection.year):
        query = apply_changes(query, dict.fromkeys(DATE_PARAMETERS))
    return format_url(path, apply_changes(query, changes))


def encode_selection(selection: Selection) -> dict[str, str]:
    """Return the query parameters that all pages share, without those at their defaults."""
    dataset, dates = selection.dataset, selection.requested_range
    values = {
        "data": None if dataset.key == DEFAULT_DATA else dataset.key,
        "season": selection.year,
        "league": selection.league,
        "team": selection.team if selection.has_explicit_team else None,
        "model": None if selection.model.key == dataset.default_model else selection.model.key,
        "from": dates.start,
        "through": dates.through,
        "last": dates.last,
    }
    return apply_changes({}, values)


def apply_changes(query: Query, changes: Mapping[str, object]) -> dict[str, str]:
    """Return `query` with `changes` applied. None removes a parameter."""
    return {name: str(value) for name, value in {**query, **changes}.items() if value is not None}


def format_url(path: str, query: Query) -> str:
    return f"./{path}?{urlencode(query)}".removesuffix("?")
