"""A table as the reader sees it: its order, its visible columns and its CSV download."""

import functools
import re
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from xwins.ui.content.blocks import Column, Table
from xwins.ui.content.links import Query

ORDER_PARAMETER = "order"
_MIN_ROWS_TO_DROP_CONSTANTS = 3
_NUMBER = re.compile(r"-?\d*\.?\d+")
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class SortOrder:
    key: str
    is_descending: bool


def parse_sort_orders(query: Query) -> dict[str, SortOrder]:
    """Parse `order=standings.-luck,games.date` into orders by table name."""
    parts = (part.partition(".") for part in query.get(ORDER_PARAMETER, "").split(",") if part)
    return {name: SortOrder(key.removeprefix("-"), key.startswith("-")) for name, _, key in parts}


def encode_sort_orders(orders: dict[str, SortOrder | None]) -> str | None:
    parts = (
        f"{name}.{'-' * order.is_descending}{order.key}" for name, order in orders.items() if order
    )
    return ",".join(parts) or None


def get_next_order(column: Column, current: SortOrder | None) -> SortOrder | None:
    """Return the order after a click on `column`: its natural one, the reverse, then none."""
    natural = SortOrder(column.key, is_descending=bool(column.format))
    if current is None or current.key != column.key:
        return natural
    return SortOrder(column.key, not natural.is_descending) if current == natural else None


def arrange_table(table: Table, order: SortOrder | None) -> tuple[Table, list[str]]:
    """Sort `table` by `order`, across its groups, and drop columns that have one value.

    Returns the table and a sentence for each dropped value.
    """
    rows = table.rows
    columns, constants = list(table.columns[:1]), []
    for column in table.columns[1:]:
        values = rows[column.key]
        if len(rows) < _MIN_ROWS_TO_DROP_CONSTANTS or len(values.unique()) > 1 or column.link_key:
            columns.append(column)
        elif text := format_cells(column, values.iloc[:1])[0]:
            constants.append(f"{column.heading}: {text} in every row.")
    table = replace(table, columns=columns)
    is_numeric = {column.key: bool(column.format) for column in columns}
    if order and order.key in is_numeric:
        indices = _sort_indices(rows[order.key], is_numeric[order.key], order.is_descending)
        table = replace(table, rows=rows.iloc[indices], group_by="")
    elif table.group_by:
        group_indices, _ = pd.factorize(rows[table.group_by])
        table = replace(table, rows=rows.iloc[group_indices.argsort(stable=True)])
    return table, constants


def format_cells(column: Column, values: pd.Series) -> list[str]:
    """Return each value's text, which is empty for a null."""
    spec = column.format
    formatter = spec if callable(spec) else f"{{:{spec}}}".format
    cells = zip(values.tolist(), pd.isna(values.array).tolist(), strict=True)
    return ["" if is_null else formatter(value) for value, is_null in cells]


def export_rows(table: Table) -> pd.DataFrame:
    """Return all rows of an arranged table under its headings. Numbers and dates stay unrounded."""
    rows = table.rows
    columns = []
    if table.group_by and any(rows[table.group_by].tolist()):
        columns.append((table.group_by.capitalize(), rows[table.group_by]))
    for column in table.columns:
        values = rows[column.key]
        if pd.api.types.is_bool_dtype(values):
            values = pd.Series(format_cells(column, values), index=rows.index)
        columns.append((column.heading, values))
    headings, series = zip(*columns, strict=True)
    frame = pd.concat([values.reset_index(drop=True) for values in series], axis="columns")
    return frame.set_axis(list(headings), axis="columns")


def _sort_indices(values: pd.Series, is_numeric: bool, is_descending: bool) -> list[int]:
    """Return row positions in sorted order, with blanks last.

    Text in a numeric column sorts by the numbers in it, and a column whose name ends in `record`
    by winning percentage.
    """
    is_record = str(values.name).endswith("record")

    @functools.cache
    def parse_key(text: str) -> str | list[float]:
        if not is_numeric:
            return _DIGITS.sub(lambda digits: digits[0].zfill(12), text.casefold())
        numbers = [float(n) for n in _NUMBER.findall(text.replace("−", "-").replace(",", ""))]
        if is_record and (decision_count := sum(numbers[:2])):
            return [numbers[0] / decision_count, *numbers]
        return numbers

    cells = enumerate(zip(values.tolist(), pd.isna(values.array).tolist(), strict=True))
    keys: dict[int, Any] = {
        index: parse_key(value) if isinstance(value, str) else value
        for index, (value, is_null) in cells
        if not is_null and value != ""
    }
    blanks = [index for index in range(len(values)) if index not in keys]
    return sorted(keys, key=keys.__getitem__, reverse=is_descending) + blanks
