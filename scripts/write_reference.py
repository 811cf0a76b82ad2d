"""Write docs/tables.md from the tables' declarations."""

from collections.abc import Iterable
from pathlib import Path

from xwins.core.table_api.common import CommonOptions
from xwins.core.table_api.options import format_flag
from xwins.core.table_api.table import ColumnDescriptions, Table
from xwins.core.tables.registry import TABLES, load_table

OUTPUT_PATH = Path(__file__).parents[1] / "docs" / "tables.md"
_COMMON_OPTIONS = ["season", *CommonOptions.__annotations__]
_HEADER = """# Tables

Each table is a [function](python.md), a [command](commands.md) and an [address](data-addresses.md),
with the same options and columns.
In Python, `--next-season` is `next_season=True` and `--from` is `from_`.
Odds are fractions of 1. If some team has no figure, a `note` column says why.

<!-- Written by scripts/write_reference.py. -->"""


def render_reference() -> str:
    tables = [load_table(name) for name in TABLES]
    parts = [_HEADER, "## Shared options", _render_options(tables[0], _COMMON_OPTIONS)]
    for table in tables:
        parts += [f"## {table.name}", table.description]
        if specific_options := [name for name in table.options if name not in _COMMON_OPTIONS]:
            parts.append(_render_options(table, specific_options))
        parts.append(_render_columns("Column", table.columns))
        parts += [
            _render_columns(f"With `{flags}`", columns)
            for flags, columns in table.extra_columns.items()
        ]
    return "\n\n".join(parts) + "\n"


def _render_options(table: Table, names: Iterable[str]) -> str:
    rows = ["| Option | Meaning | Values | Default |", "|---|---|---|---|"]
    for name in names:
        option, default = table.options[name], table.defaults[name]
        values = table.describe_range(name) or ", ".join(
            f"`{choice}`" for choice in table.get_choices(name)
        )
        description = option.description + " May be repeated." * option.repeatable
        default_text = f"on; `--no-{name}` turns it off" if default is True else default or ""
        rows.append(f"| `{format_flag(name)}` | {description} | {values} | {default_text} |")
    return "\n".join(rows)


def _render_columns(heading: str, columns: ColumnDescriptions) -> str:
    rows = (f"| `{name}` | {description} |" for name, description in columns.items())
    return "\n".join([f"| {heading} | Meaning |", "|---|---|", *rows])


if __name__ == "__main__":
    OUTPUT_PATH.write_text(render_reference(), "utf-8")
