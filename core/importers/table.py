"""Parses the bytes of a CSV file or workbook into a table of text, and locates its header."""

import csv
import io
import itertools
import math
import re
import statistics
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
lazy import chardet

from xwins.core import formats
from xwins.core.errors import UserError
from xwins.core.importers import limits, workbook
from xwins.core.importers.cells import (
    clean_text,
    infer_decimal_mark,
    map_unique,
    normalize_header,
    parse_number,
)

_HEADER_SEARCH_ROWS = 50
_RETROSHEET_WIDTH = 161
_RETROSHEET_NAMES = {
    1: "Date", 4: "Visitor", 5: "Visitor league", 7: "Home", 8: "Home league",
    10: "Visitor score", 11: "Home score", 15: "Awarded to",
}  # fmt: skip
SEPARATORS = frozendict({",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"})
_HEADER_SEARCH_CHARACTERS = 100_000
_CELLS_PER_BATCH = 100_000


@dataclass(frozen=True)
class Header:
    names: list[str]  # Unique and non-empty.
    row: int | None  # Counted from 1; None if the table has no header.
    first_data_row: int
    known_name_count: int


def find_header(rows: list[list[str]], known_names: Collection[str]) -> Header:
    """Choose the row with the most `known_names`, or else the first of median width."""
    if rows and len(rows[0]) == _RETROSHEET_WIDTH and re.fullmatch("[0-9]{8}", rows[0][0]):
        names = [_RETROSHEET_NAMES.get(field + 1, "") for field in range(_RETROSHEET_WIDTH)]
        return Header(_deduplicate_names(names), None, 1, len(_RETROSHEET_NAMES))
    scores = [_count_known_names(row, known_names) for row in rows]
    if best := max(scores, default=0):
        index = scores.index(best)
    else:
        cell_counts = [sum(map(bool, row)) for row in rows]
        median_count = statistics.median_low([count for count in cell_counts if count] or [0])
        index = next((index for index, count in enumerate(cell_counts) if count >= median_count), 0)
    width = max(map(len, rows[index:]), default=0)
    if not rows or (not best and _has_numbers(rows[index])):
        return Header(_deduplicate_names([""] * width), None, index + 1, 0)
    names = _prefix_group_labels(rows[index], rows[index - 1] if index else [])
    # Include columns that most rows have, even if the header row is shorter.
    width = statistics.median_low([len(row) for row in rows[index:] if row] or [0])
    return Header(
        _deduplicate_names(names + [""] * (width - len(names))), index + 1, index + 2, best
    )


def _count_known_names(row: list[str], known_names: Collection[str]) -> int:
    count = len({key for key in map(normalize_header, row) if key in known_names})
    # A data row can contain header names, such as W (a win) or H (home).
    return count if count >= (4 if _has_numbers(row) else 2) else 0


def _has_numbers(row: list[str]) -> bool:
    return any(not math.isnan(parse_number(cell)) for cell in row)


def _prefix_group_labels(names: list[str], above: list[str]) -> list[str]:
    """Prefix repeated names with the label above them: `Home` over `Score` is `Home Score`."""
    if sum(map(bool, above)) < 2:
        return names
    name_counts, group, grouped = Counter(names), "", []
    for name, label in zip(names, above + [""] * len(names), strict=False):
        group = label or group
        grouped.append(
            f"{group} {name}".strip() if name and name_counts[name] > 1 else name or label
        )
    return grouped


def _deduplicate_names(names: list[str]) -> list[str]:
    distinct: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        name = name or f"Column {position}"
        while name in distinct:
            name = f"{name} (column {position})"
        distinct[name] = None
    return list(distinct)


@dataclass(frozen=True, eq=False)
class Table:
    """A file's cells as cleaned text, "" where empty, indexed by spreadsheet row number.

    Empty rows and repeated headers are removed. Column names are as typed, and unique.
    """

    cells: pd.DataFrame
    header_row: int | None
    title: str  # The text above the header row.
    repeated_headers: list[int]
    decimal: str  # The decimal mark, or "" if it cannot be inferred.
    separator: str
    encoding: str  # "" for a workbook.
    sheet: str  # "" for CSV.
    sheets: list[str]

    def parse_numbers(self, column: str) -> pd.Series:
        """The column as floats: NaN where a cell is empty or is not a number."""
        return map_unique(self.cells[column], lambda text: parse_number(text, self.decimal), float)


def read_table(
    contents: bytes,
    known_names: Collection[str],
    encoding: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Parse `contents`, choosing the sheet, separator and header row that fit best.

    `known_names` are normalized headers that identify the header row. `encoding` and `sheet`
    override detection.
    """
    limits.check_size(contents)
    if workbook.is_workbook(contents):
        texts, separators, encoding = workbook.read_sheets(contents), [","], ""
    else:
        text, encoding = _decode_text(contents, encoding)
        texts, separators = {"": text}, list(SEPARATORS)
    layouts = [
        (name, separator, find_header(_read_first_rows(texts[name], separator), known_names))
        for name in _select_sheets(texts, sheet)
        for separator in separators
    ]
    sheet, separator, header = max(
        layouts, key=lambda layout: (layout[2].known_name_count, len(layout[2].names))
    )
    above = _read_first_rows(texts[sheet], separator)[: (header.row or header.first_data_row) - 1]
    cells = _read_cells(texts[sheet], separator, header)
    repeats = _find_repeated_headers(cells)
    cells = cells[~repeats]
    if cells.empty:
        raise UserError("The file has no rows below its header.")
    return Table(
        cells=cells,
        header_row=header.row,
        title=clean_text(" ".join(itertools.chain(*above))),
        repeated_headers=repeats.index[repeats].tolist(),
        decimal=infer_decimal_mark(cells.head(_HEADER_SEARCH_ROWS).to_numpy().ravel())
        or ("." if separator == "," else ""),
        separator=separator,
        encoding=encoding,
        sheet=sheet,
        sheets=[name for name in texts if name and texts[name]],
    )


def _decode_text(contents: bytes, encoding: str | None) -> tuple[str, str]:
    if encoding:
        try:
            return contents.decode(encoding).removeprefix("\ufeff"), encoding
        except LookupError:
            raise UserError(f"There is no encoding {encoding!r}; try utf-8 or cp1252.") from None
        except ValueError:
            raise UserError(f"The file is not in the encoding {encoding}.") from None
    detected = chardet.detect(
        contents,
        max_bytes=limits.MAX_BYTES,
        prefer_superset=True,
        compat_names=False,
        no_match_encoding=None,
    )["encoding"]
    if detected is None:
        raise UserError("The file is not CSV or an Excel workbook. If it is, name its encoding.")
    return contents.decode(detected), detected


def _select_sheets(texts: dict[str, str], sheet: str | None) -> list[str]:
    names = [name for name, text in texts.items() if text.strip()]
    if not names:
        raise UserError("The file is empty.")
    if re.match(r"\s*<(!doctype|html|\?xml|table|div)", texts[names[0]], re.IGNORECASE):
        raise UserError("The file is a web page, whatever its name. Export the table as CSV.")
    if sheet is None or names == [""]:
        return names[: limits.MAX_SEASONS]
    if matches := [
        name for name in names if clean_text(name).casefold() == clean_text(sheet).casefold()
    ]:
        return matches
    raise UserError(f"The workbook has no sheet {sheet!r}; use {formats.format_list(names, 'or')}.")


def _iter_rows(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline=None)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _read_first_rows(text: str, separator: str) -> list[list[str]]:
    rows = itertools.islice(
        _iter_rows(text[:_HEADER_SEARCH_CHARACTERS], separator, False), _HEADER_SEARCH_ROWS
    )
    return [[clean_text(cell) for cell in row] for row in rows]


def _read_cells(text: str, separator: str, header: Header) -> pd.DataFrame:
    text = text.rstrip(" \r\n" + separator)
    lines, width = max(text.count("\n"), text.count("\r")), len(header.names)
    limits.check_count(lines + 2 - header.first_data_row, limits.MAX_ROWS, "rows")
    limits.check_count(width, limits.MAX_COLUMNS, "columns")
    limits.check_count(lines * width, limits.MAX_CELLS, "cells")
    rows = _iter_padded_rows(text, separator, header)
    parts = [pd.DataFrame(columns=header.names, dtype="str")]
    while batch := list(itertools.islice(rows, _CELLS_PER_BATCH // max(width, 1))):
        parts.append(pd.DataFrame(batch, columns=header.names, dtype="str"))
    cells = pd.concat(parts, ignore_index=True)
    cells = pd.DataFrame({name: _clean_column(column) for name, column in cells.items()})
    cells.index += header.first_data_row
    return cells[(cells != "").any(axis=1)]


def _iter_padded_rows(text: str, separator: str, header: Header) -> Iterator[list[str]]:
    width, row_number = len(header.names), 0
    try:
        for row_number, row in enumerate(_iter_rows(text, separator, strict=True), 1):
            if row_number < header.first_data_row:
                continue
            if len(row) == width:
                yield row
            elif "".join(row[width:]).strip():
                raise UserError(
                    f"Row {row_number} has more cells than the header. A name or number with "
                    f"{SEPARATORS[separator]} in it needs quotation marks around it."
                )
            else:
                yield row[:width] + [""] * (width - len(row))
    except csv.Error:
        raise UserError(
            f"Row {row_number + 1} has a quotation mark out of place, or an enormous cell."
        ) from None


def _clean_column(column: pd.Series) -> pd.Series:
    clean = column.str.fullmatch(r"(?:[!-~]+(?: [!-~]+)*)?")
    return column if clean.all() else column.where(clean, map_unique(column[~clean], clean_text))


def _find_repeated_headers(cells: pd.DataFrame) -> pd.Series:
    match_counts = np.zeros(len(cells), int)
    for name in cells.columns:
        typed = re.sub(r" \(column \d+\)$", "", name)
        match_counts += (cells[name].str.lower() == typed.lower()).to_numpy() & bool(
            normalize_header(typed)
        )
    return pd.Series(match_counts, cells.index) * 2 > np.maximum((cells != "").sum(axis=1), 2)
