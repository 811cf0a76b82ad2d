"""Converts between a table's options and its endpoint's query string, within the size limits."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from xwins.core import formats
from xwins.core.errors import UserError
from xwins.core.table_api.options import Option, format_flag, format_value, to_list
from xwins.core.table_api.table import Table

MAX_PARAMETERS = 40
MAX_VALUE_LENGTH = 8000  # A shared league is one value.
MAX_ROWS = 50_000
MAX_SEASONS = 50
TABLES_WITHOUT_SEASON_LIMIT = ("compare", "luck", "regression", "standings", "transitions", "wins")
OPTION_MAXIMUMS = frozendict(simulations=20_000)  # Lower than for commands and functions.


def describe_limits() -> str:
    return (
        f"An address gives up to {MAX_ROWS:,} rows, from up to {OPTION_MAXIMUMS['simulations']:,} "
        f"simulations. It covers up to {MAX_SEASONS} seasons, or any number for "
        f"{formats.format_list(TABLES_WITHOUT_SEASON_LIMIT)}."
    )


def get_endpoint_options(table: Table) -> dict[str, Option]:
    """Return the options that a query string may set, by parameter name."""
    return {name: option for name, option in table.options.items() if not option.local_only}


def to_query_key(name: str) -> str:
    """Return `from` for `from_`, and `next_season` for `next_season` or `next-season`."""
    return name.replace("-", "_").removesuffix("_")


def encode_query(table: Table, options: Mapping[str, object]) -> str:
    """Return the query string for `options`, omitting None and default values."""
    pairs = [
        (to_query_key(name), format_value(item))
        for name, value in options.items()
        if value is not None and value != table.defaults[name]
        for item in (to_list(value) if table.options[name].repeatable else [value])
    ]
    return urlencode(pairs, safe=":,")


def parse_query(table: Table, pairs: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """Return every validated option, given a query string's (key, value) `pairs`.

    A flag with no value is true. Cache busters are ignored.

    Raises:
        UserError: If a key is unknown, a value is invalid, or a size limit is exceeded.
    """
    if len(pairs) > MAX_PARAMETERS or any(len(text) > MAX_VALUE_LENGTH for _, text in pairs):
        raise UserError(
            f"A query takes at most {MAX_PARAMETERS} values, of {MAX_VALUE_LENGTH:,} characters."
        )
    names_by_key = {to_query_key(name): name for name in get_endpoint_options(table)}
    texts_by_name = defaultdict[str, list[str]](list)
    for key, text in pairs:
        if name := names_by_key.get(to_query_key(key)):
            texts_by_name[name].append(text)
        elif not _is_cache_buster(key, text):
            raise UserError(
                f"The {table.name} endpoint has no option {formats.quote_input(key)}; "
                f"use {formats.format_list(list(names_by_key), 'or')}."
            )
    options = table.validate_arguments(
        **{
            name: _combine_values(name, table.options[name], texts)
            for name, texts in texts_by_name.items()
        }
    )
    _check_limits(table, options)
    return options


def _is_cache_buster(key: str, text: str) -> bool:
    """Match `_=1700000000`, or a bare number or timestamp such as `123` or `1/9/2027 13:05`.

    A bare word may be a mistyped flag, so it does not match.
    """
    return key == "_" or (not text and key[:1].isdigit())


def _combine_values(name: str, option: Option, texts: list[str]) -> str | list[str]:
    if option.repeatable:
        return texts
    if len(texts) > 1:
        raise UserError(f"Give {format_flag(name)} only once.")
    return texts[0] or ("true" if option.is_flag else "")


def _check_limits(table: Table, options: Mapping[str, Any]) -> None:
    # With no season, the dates determine the years.
    year_range = options["season"] or f"{options['from_']} {options['through']}"
    years = [int(year) for year in re.findall(r"\b[0-9]{4}\b", year_range)]
    is_limited = table.name not in TABLES_WITHOUT_SEASON_LIMIT
    if is_limited and years and years[-1] - years[0] >= MAX_SEASONS:
        raise UserError(
            f"The {table.name} endpoint covers at most {MAX_SEASONS} seasons. "
            "Request fewer, or use the command."
        )
    for name, maximum in OPTION_MAXIMUMS.items():
        if options.get(name, 0) > maximum:
            raise UserError(f"An endpoint runs at most {maximum:,} {name}.")
