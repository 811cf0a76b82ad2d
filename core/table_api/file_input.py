"""Resolves a table's data options to a named dataset, or to an imported file or DataFrame."""

import dataclasses
import os
import re
from pathlib import Path
from typing import Any

import pandas as pd

from xwins.core.errors import UserError
from xwins.core.importers.dataset import ImportedLeague, format_caveats
from xwins.core.importers.limits import check_size, read_file
from xwins.core.importers.options import VALID_YEARS, AmbiguousInputError, ImportOptions, Shape
from xwins.core.season.dataset import Dataset
from xwins.core.sources.catalog import DEFAULT_DATA, open_dataset
from xwins.core.table_api.common import CommonOptions
lazy from xwins.core.importers.columns import map_columns
lazy from xwins.core.importers.date_inference import extract_years
lazy from xwins.core.importers.league import import_league, read_league_table
lazy from xwins.core.importers.rows import describe_skipped_rows
lazy from xwins.core.text.upload import (
    describe_columns,
    describe_contents,
    describe_format,
    list_assumptions,
)

_OPTION_HINTS = {
    "columns": "Name columns with --column ROLE=HEADER, like --column runs_allowed=RA; "
    "an empty HEADER means none.",
    "shape": "Add --shape games if each game has one row, or --shape team-games if each team "
    "lists its own.",
    "game_type": "Add --game-type VALUE for each type that counts. An empty cell always counts.",
    "final_status": "Add --final-status VALUE for each such status. An empty cell counts too.",
    "date_order": "Add --date-order day-first, month-first or year-first.",
    "decimal": "Add --decimal point or --decimal comma.",
    "year": "Give the right one with --year.",
    "stray_years": "Add --stray-years mend if that is meant, or --stray-years keep.",
    "skip_bad_rows": "Correct the file, or add --skip-bad-rows.",
}


def load_dataset(shared: CommonOptions, season: str) -> tuple[Dataset, bool, list[str]]:
    """Return the dataset, whether it is an imported league, and notes on its import."""
    arguments: dict[str, Any] = {**shared, "columns": _parse_column_options(shared["column"])}
    settings: dict[str, Any] = {
        field.name: arguments.get(field.name) for field in dataclasses.fields(ImportOptions)
    }
    if shared["file"] is not None:
        if shared["data"]:
            raise UserError("Give --data or --file, not both.")
        settings["shape"] = settings["shape"] and Shape(settings["shape"])
        options = ImportOptions(**settings)
        dataset, notes = _import_file(
            *read_file_argument(shared["file"]), options, season, shared["explain"]
        )
        return dataset, True, notes
    if shared["explain"] or any(settings.values()):
        raise UserError("Options that say how to read a file need --file.")
    dataset = open_dataset(shared["data"] or DEFAULT_DATA)
    if not isinstance(dataset, ImportedLeague):
        return dataset, False, []
    years = [int(year) for year in re.findall("[0-9]{1,4}", season)] or dataset.years
    return dataset, True, format_caveats(dataset, range(min(years), max(years) + 1))


def read_file_argument(file: object) -> tuple[bytes, str]:
    """Return the bytes and name of a path, or of a DataFrame converted to CSV."""
    if isinstance(file, str | os.PathLike):
        return read_file(Path(file).expanduser()), Path(file).name
    if not isinstance(file, pd.DataFrame):
        raise UserError(f"A file is a path or a DataFrame, not a {type(file).__name__}.")
    labeled = any(file.index.names) or not pd.api.types.is_integer_dtype(file.index)
    contents = file.convert_dtypes().to_csv(index=labeled).encode()
    check_size(contents)
    return contents, "DataFrame"


def _parse_column_options(pairs: Any) -> dict[str, str]:
    if invalid := [pair for pair in pairs if "=" not in pair]:
        raise UserError(f"--column takes ROLE=HEADER, like runs_allowed=RA, not {invalid[0]!r}.")
    return {role: header.strip() for role, _, header in (pair.partition("=") for pair in pairs)}


def _import_file(
    contents: bytes, name: str, options: ImportOptions, season: str, explain: bool
) -> tuple[Dataset, list[str]]:
    table = read_league_table(contents, options)
    # If the file has no year anywhere, the requested season supplies it.
    has_no_year = not options.year and not extract_years(f"{name} {table.sheet} {table.title}")
    if has_no_year and season.isdecimal() and len(season) == 4 and int(season) in VALID_YEARS:
        options = dataclasses.replace(options, year=int(season))
    try:
        result = import_league(table, map_columns(table, options), name, options)
    except AmbiguousInputError as error:
        raise UserError(f"{error} {_OPTION_HINTS[error.option_name]}") from None
    lines = [*list_assumptions(result), *describe_skipped_rows(result.skipped), *result.warnings]
    if result.has_overdue_games:
        lines.append("If the games without a score will be made up, add --makeups.")
    if explain:
        lines[:0] = [
            describe_contents(result.dataset),
            describe_format(result),
            describe_columns(result),
        ]
    return result.dataset, lines
