"""The rows being imported: their cells by role, validation, and the log of skipped rows."""

import enum
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.importers import limits, roles
from xwins.core.importers.cells import fold_text, has_ambiguous_mark, map_unique, parse_number
from xwins.core.importers.options import DECIMAL_MARKS, AmbiguousInputError, ImportOptions
from xwins.core.importers.roles import ROLES
from xwins.core.importers.table import Table

_MAX_LISTED_ITEMS = 5
_MAX_CAVEAT_REASONS = 3
SUMMARY_LABEL = re.compile(
    r"\W*((grand |sub|league |lg |season )?(totals?|averages?|avg)|sum|summe|gesamt|totale?s?|"
    r"all teams|合計|合计|計|总计|平均|합계|계|평균)\W*$"
)


class SkipEffect(enum.StrEnum):
    """How a skipped row affects its season."""

    NONE = enum.auto()  # The row is neither a game nor a team.
    UNCOUNTED = enum.auto()  # The season is complete without the row.
    OVERDUE = enum.auto()  # The schedule lacks a game that may be rescheduled.
    MISSING = enum.auto()  # The season lacks a game or team that should count.


@dataclass
class ImportRows:
    """The mutable state of one import.

    `cells` has the rows not yet skipped, indexed by row number, with a column for each role.
    """

    table: Table
    columns: dict[str, str]
    options: ImportOptions
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        cells = self.table.cells
        self.cells = pd.DataFrame({role: cells[name] for role, name in self.columns.items()})
        self.seasons = pd.Series(dtype=float)  # By row number, once inferred.
        self._row_warnings: list[tuple[pd.Index, str, str]] = []  # From `warn`.
        repeats = pd.Index(self.table.repeated_headers, int)
        self._skipped = [_build_skip_log(repeats, "It repeats the header.", SkipEffect.NONE)]

    @property
    def team_roles(self) -> tuple[str, ...]:
        return self._game_roles[:2]

    @property
    def score_roles(self) -> tuple[str, ...]:
        return ("score",) if "score" in self.columns else self._game_roles[2:]

    @property
    def _game_roles(self) -> tuple[str, ...]:
        return roles.HOME_AND_AWAY if "home" in self.columns else roles.TEAM_AND_OPPONENT

    def get_text(self, role: str) -> pd.Series:
        """Return the cells with `role`, or empty strings if no column has it."""
        return self.cells[role] if role in self.cells else pd.Series("", self.cells.index, "str")

    def map_text(self, role: str, function: Callable[[str], Any], dtype: Any = "str") -> pd.Series:
        """Apply `function` to the cells of `get_text`."""
        if role in self.cells:
            return map_unique(self.cells[role], function, dtype)
        return pd.Series(function(""), self.cells.index, dtype)

    def match(self, pattern: re.Pattern[str], *column_roles: str) -> pd.Series:
        """Return whether any of a row's folded cells with `column_roles` starts with `pattern`."""
        matches = (
            self.map_text(role, lambda text: bool(pattern.match(fold_text(text))), bool)
            for role in column_roles
        )
        return pd.Series(np.any([each.to_numpy() for each in matches], axis=0), self.cells.index)

    def has_word(self, role: str, words: Collection[str]) -> pd.Series:
        """Return whether each folded cell with `role` is one of `words`."""
        return self.map_text(role, lambda text: fold_text(text) in words, bool)

    def skip(
        self, mask: pd.Series, reason: str | pd.Series, effect: SkipEffect = SkipEffect.NONE
    ) -> None:
        """Drop the rows in `mask`, and log `reason` and `effect` for each."""
        if (rows := self._select_rows(mask)).size:
            self._skipped.append(_build_skip_log(rows, reason, effect))
            self.cells = self.cells.drop(rows)

    def warn(self, mask: pd.Series, prefix: str, consequence: str) -> None:
        """Attach a warning to the seasons of the rows in `mask`.

        It reads "{prefix} rows 5 and 8. {consequence}".
        """
        if (rows := self._select_rows(mask)).size:
            self._row_warnings.append((rows, prefix, consequence))
            self.warnings.append(f"{prefix} {format_row_numbers(rows)}. {consequence}")

    def reject(self, mask: pd.Series, problem: str, quoted_role: str | None = None) -> None:
        """Raise `AmbiguousInputError` for the rows in `mask`, or with `skip_bad_rows` skip them.

        `problem` completes "Row 5 …", and the cell with `quoted_role` follows it.
        """
        if not (rows := self._select_rows(mask)).size:
            return
        reasons = pd.Series(problem, rows, "str")
        if quoted_role:
            reasons += ": “" + self.cells.loc[rows, quoted_role].str.slice(0, 40) + "”"
        if not self.options.skip_bad_rows:
            others = f" The same goes for {format_row_numbers(rows[1:])}." if rows.size > 1 else ""
            raise AmbiguousInputError(f"Row {rows[0]} {reasons.iloc[0]}.{others}", "skip_bad_rows")
        self.skip(mask, "It " + reasons + ".", SkipEffect.MISSING)

    @property
    def skipped(self) -> pd.DataFrame:
        return pd.concat(self._skipped).sort_index().rename_axis("row").reset_index()

    def collect_caveats(self) -> tuple[dict[int, str], set[int]]:
        """Return each season's warnings, and the years whose schedules lack skipped games.

        A row with no season takes the previous row's.
        """
        seasons = self.seasons.reindex(self.table.cells.index).ffill().bfill()
        sentences: dict[int, list[str]] = {}
        incomplete_years = set()
        skipped = self.skipped
        skipped = skipped[skipped["effect"] != SkipEffect.NONE]
        for year, rows in skipped.groupby(skipped["row"].map(seasons)):
            sentences[int(year)] = describe_skipped_rows(rows, _MAX_CAVEAT_REASONS)
            if (rows["effect"] != SkipEffect.UNCOUNTED).any():
                incomplete_years.add(int(year))
        for row_numbers, prefix, consequence in self._row_warnings:
            years = seasons.loc[row_numbers]
            for year in years.dropna().unique():
                sentence = f"{prefix} {format_row_numbers(row_numbers[years == year])}."
                sentences.setdefault(int(year), []).append(f"{sentence} {consequence}")
        return {year: " ".join(lines) for year, lines in sentences.items()}, incomplete_years

    def _select_rows(self, mask: pd.Series) -> pd.Index:
        rows = mask.index[mask]
        return rows.intersection(self.cells.index).sort_values() if rows.size else rows


def _build_skip_log(rows: pd.Index, reason: str | pd.Series, effect: SkipEffect) -> pd.DataFrame:
    return pd.DataFrame({"reason": pd.Series(reason, rows, "str"), "effect": effect.value})


def describe_skipped_rows(skipped: pd.DataFrame, max_reasons: int = 8) -> list[str]:
    """Return a line for each of the `max_reasons` most frequent reasons in `skipped`."""
    by_reason = sorted(skipped.groupby("reason").indices.items(), key=lambda pair: -len(pair[1]))
    rows = skipped["row"].to_numpy()
    lines = [
        f"Skipped {format_row_numbers(rows[indices])}. {reason}"
        for reason, indices in by_reason[:max_reasons]
    ]
    if others := sum(len(indices) for _, indices in by_reason[max_reasons:]):
        lines.append(f"Skipped {formats.format_count(others, 'more row')} for other reasons.")
    return lines


def format_row_numbers(rows: Iterable[int]) -> str:
    """Format row numbers as `row 5` or `rows 5, 8 and 9`."""
    numbers = [str(row) for row in rows]
    return f"{'row' if len(numbers) == 1 else 'rows'} {format_truncated_list(numbers)}"


def format_truncated_list(items: Sequence[str]) -> str:
    """Join the first items into a phrase that ends with the count of the rest."""
    if len(items) <= _MAX_LISTED_ITEMS + 1:
        return formats.format_list(items)
    return formats.format_list(
        [*items[:_MAX_LISTED_ITEMS], f"{len(items) - _MAX_LISTED_ITEMS:,} more"]
    )


def parse_numbers(rows: ImportRows, role: str) -> pd.Series:
    """Return the column with `role` as floats, NaN where a cell is not a number."""
    decimal = _resolve_decimal_mark(rows, rows.get_text(role))
    return rows.map_text(role, lambda cell: parse_number(cell, decimal), float)


def validate_counts(
    rows: ImportRows, role: str, values: pd.Series, maximum: int, mask: pd.Series | bool = True
) -> None:
    """Reject the rows in `mask` whose value is not an integer from 0 to `maximum`."""
    label = ROLES[role].label.lower().partition(",")[0]
    rows.reject(mask & (rows.get_text(role) == ""), f"has nothing for {label}")
    for is_invalid, problem in [
        (values.isna(), "something other than a number"),
        (values < 0, "a negative number"),
        (values != np.floor(values), "a fraction"),
        (values > maximum, f"more than {maximum:,}"),
    ]:
        rows.reject(mask & is_invalid, f"has {problem} for {label}", role)


def _resolve_decimal_mark(rows: ImportRows, text: pd.Series) -> str:
    if rows.options.decimal:
        return DECIMAL_MARKS[rows.options.decimal]
    distinct = text.unique().tolist()
    if not (ambiguous := next(filter(has_ambiguous_mark, distinct), None)):
        return rows.table.decimal
    if any(cell.isdecimal() and len(cell) == 3 for cell in distinct):  # 1.024 beside 987.
        return "," if "." in ambiguous else "."
    if not rows.table.decimal:
        raise AmbiguousInputError(
            f"The mark in “{ambiguous}”, in row {(text == ambiguous).idxmax()}, could group "
            "thousands or start a fraction.",
            "decimal",
        )
    return rows.table.decimal


def unify_spellings(rows: ImportRows, *roles: str) -> int:
    """Give names that differ only in case, accents or periods their most frequent spelling.

    Applies across the columns with `roles`, and returns the number of distinct names.
    """
    if not (present := [role for role in roles if role in rows.cells]):
        return 0
    for role in present:
        too_long = rows.cells[role].str.len() > limits.MAX_NAME_LENGTH
        rows.reject(too_long, f"has a name of over {limits.MAX_NAME_LENGTH} letters", role)
    cells = pd.concat([rows.cells[role] for role in present])
    spellings = cells[cells != ""].value_counts().index.tolist()
    canonical_by_key: dict[str, str] = {}
    canonical_by_name = {
        name: canonical_by_key.setdefault(normalize_name(name), name) for name in spellings
    }
    if changed := [
        f"“{name}” as “{canonical}”"
        for name, canonical in canonical_by_name.items()
        if name != canonical
    ]:
        rows.notes.append(f"Spellings are joined: {format_truncated_list(changed)}.")
        for role in present:
            rows.cells[role] = rows.map_text(role, lambda name: canonical_by_name.get(name, name))
    return len(canonical_by_key)


def normalize_name(name: str) -> str:
    """Return a key that is equal for two spellings of one name."""
    return re.sub(r"\.(?![0-9])", "", fold_text(name).replace("’", "'")) or name
