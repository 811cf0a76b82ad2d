"""Serializes a DataFrame as CSV, JSON or aligned text."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
lazy import wcwidth

from xwins.core import escape

_WIN_COLUMN_SUFFIXES = (
    "wins",
    "luck",
    "deserved",
    "schedule",
    "sequencing",
    "distribution",
    "timing",
)


def to_csv(table: pd.DataFrame, line_terminator: str = "\n") -> str:
    """Return unrounded CSV, escaping text that a spreadsheet would evaluate as a formula."""
    escaped = table.copy()
    for column in table.select_dtypes(["str", "object", "category"]):
        escaped[column] = table[column].map(_escape_cell)
    return escaped.rename(columns=_escape_cell).to_csv(index=False, lineterminator=line_terminator)


def to_json(table: pd.DataFrame) -> str:
    """Return a JSON array with one unrounded object per row. Missing values are null."""
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return json.dumps(rows, ensure_ascii=False, default=str) + "\n"


SERIALIZERS = frozendict(csv=to_csv, json=to_json)


def to_excel_csv(table: pd.DataFrame) -> bytes:
    """Return CSV with a byte-order mark, without which Excel misreads non-ASCII text."""
    return to_csv(table, "\r\n").encode("utf-8-sig")


def to_text(table: pd.DataFrame, formatters: Mapping[str, Callable[[Any], str]]) -> str:
    """Return aligned columns for a terminal. Numbers are rounded, unless `formatters` has them."""
    # A layout library takes seconds for all seasons; padding takes milliseconds.
    columns = []
    for name, values in table.items():
        formatter = formatters.get(str(name))
        formatted = values.map(formatter, na_action="ignore") if formatter else values
        cells = [str(name), *_format_column(formatted)]
        columns.append(_pad_cells(cells, align_right=pd.api.types.is_numeric_dtype(values)))
    return "".join("  ".join(row).rstrip() + "\n" for row in zip(*columns, strict=True))


def _pad_cells(cells: list[str], align_right: bool) -> list[str]:
    widths = [len(cell) if cell.isascii() else wcwidth.width(cell) for cell in cells]
    column_width = max(widths)
    paddings = [" " * (column_width - width) for width in widths]
    return [
        padding + cell if align_right else cell + padding
        for cell, padding in zip(cells, paddings, strict=True)
    ]


def _format_column(values: pd.Series) -> list[str]:
    if pd.api.types.is_float_dtype(values):
        return _format_values(values, f"{{:z.{_choose_precision(values)}f}}".format)
    if pd.api.types.is_datetime64_dtype(values):
        values = values.dt.date
    # Control characters are escaped, so that a team name cannot send terminal commands.
    return [
        text if text.isprintable() else repr(text)[1:-1] for text in _format_values(values, str)
    ]


def _choose_precision(values: pd.Series) -> int:
    """Return the number of decimal places for a float column."""
    if str(values.name).endswith(_WIN_COLUMN_SUFFIXES):
        return 1
    present = values.dropna()
    magnitude = present.abs().max() if len(present) else 0
    if magnitude <= 1:
        return 3
    if (present % 1 == 0).all():
        return 0
    return 1 if magnitude >= 20 else 2


def _format_values(values: pd.Series, formatter: Callable[[Any], str]) -> list[str]:
    pairs = zip(values.tolist(), values.isna().tolist(), strict=True)
    return ["" if is_missing else formatter(value) for value, is_missing in pairs]


def _escape_cell(value: object) -> object:
    return escape.escape_csv_cell(value) if isinstance(value, str) else value
