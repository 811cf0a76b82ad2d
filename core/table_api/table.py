"""The `@declare_table` decorator: the source of a table's function, command, endpoint and docs."""

import functools
import inspect
import time
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd
from pydantic import BaseModel, ValidationError, create_model

from xwins.core import formats
from xwins.core.cache import cached_on_disk, set_expiry, skip_caching
from xwins.core.errors import Unavailable, UserError
from xwins.core.season.dataset import Dataset
from xwins.core.settings import get_setting_variables
from xwins.core.sources.catalog import DEFAULT_DATA, open_dataset
from xwins.core.table_api.common import FILE_OPTION_NAMES, CommonOptions
from xwins.core.table_api.options import Option, format_flag

type ColumnDescriptions = Mapping[str, str]
type ColumnFormatters = Mapping[str, Callable[[Any], str]]

FINAL_TTL_SECONDS = 24 * 3600  # Sources occasionally revise even a finished season.


class TableResult(NamedTuple):
    rows: pd.DataFrame  # With notes in `attrs["notes"]`.
    is_final: bool  # Whether it depends only on finished seasons that need no download.


@dataclass(frozen=True)
class Table:
    """The declaration of a public table.

    Attributes:
        function: The undecorated function. It takes validated options and is not cached.
        signature: The public signature, in which the common options are expanded.
        options: By parameter name, with the table's own before the common ones.
        columns: The columns that the default options return.
        extra_columns: Further columns, keyed by the flags that select them.
        formatters: Replace the default rounding of these columns in a terminal.
    """

    function: Callable[..., pd.DataFrame]
    signature: inspect.Signature
    options: Mapping[str, Option]
    columns: ColumnDescriptions
    extra_columns: Mapping[str, ColumnDescriptions]
    formatters: ColumnFormatters

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def fingerprint(self) -> str:
        return self.name

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or ""

    @functools.cached_property
    def defaults(self) -> dict[str, Any]:
        return {name: parameter.default for name, parameter in self.signature.parameters.items()}

    @functools.cached_property
    def options_model(self) -> type[BaseModel]:
        fields: dict[str, Any] = {
            name: option.build_field(self.defaults[name]) for name, option in self.options.items()
        }
        return create_model(self.name, **fields)

    @functools.cached_property
    def option_schemas(self) -> dict[str, dict[str, Any]]:
        """The JSON Schema of each option, by parameter name."""
        return self.options_model.model_json_schema()["properties"]

    def get_choices(self, name: str) -> list[str]:
        """Return the values that the option `name` accepts, or [] if it is not an enumeration."""
        return self.option_schemas[name].get("enum", [])

    def describe_range(self, name: str) -> str:
        """Return the bounds of the option `name`, like "1 to 1,000", or "" if it has none."""
        schema = self.option_schemas[name].get("items", self.option_schemas[name])
        return f"{schema['minimum']:,} to {schema['maximum']:,}" if "minimum" in schema else ""

    def validate_arguments(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """Return every option for `compute`, or raise `UserError`. None selects the default."""
        try:
            bound = self.signature.bind(*args, **kwargs)
        except TypeError as error:
            raise UserError(f"{self.name}() {error}.") from None
        values = {name: value for name, value in bound.arguments.items() if value is not None}
        try:
            return dict(self.options_model(**values))
        except ValidationError as error:
            detail = error.errors()[0]
            value = formats.quote_input(str(detail["input"]))
            flag = format_flag(str(detail["loc"][0]))
            raise UserError(f"Invalid value {value} for {flag}. {detail['msg']}.") from None

    def compute(
        self, options: Mapping[str, Any], provisional_ttl_seconds: float = 0
    ) -> TableResult:
        """Compute the table, and set the expiry of the cached call that is running, if any.

        A result that is not final expires after `provisional_ttl_seconds`.
        """
        try:
            rows = self.function(**options)
        except Unavailable:
            skip_caching()  # A later download may supply the data.
            raise
        is_final = rows.attrs.pop("is_final")
        set_expiry(time.time() + (FINAL_TTL_SECONDS if is_final else provisional_ttl_seconds))
        return TableResult(rows, is_final)

    def is_cacheable(self, options: Mapping[str, Any]) -> bool:
        """Whether `options` name major-league seasons, and no file or function of the caller's."""
        if not options["season"] or options["data"] not in (None, DEFAULT_DATA):
            return False
        return all(
            not self.options[name].local_only and isinstance(item, str | int | float)
            for name, value in options.items()
            for item in (value if isinstance(value, tuple) else [value])
            if item is not None and item is not False
        )


def declare_table[**P](
    columns: ColumnDescriptions,
    extra_columns: Mapping[str, ColumnDescriptions] = frozendict(),
    formatters: ColumnFormatters = frozendict(),
) -> Callable[[Callable[P, pd.DataFrame]], Callable[P, pd.DataFrame]]:
    """Turn a function into a public table that validates its arguments and caches its result.

    Each parameter must be `Annotated` with an `Option`, and the last must be
    `**common: Unpack[CommonOptions]`. The declaration is stored as the `table` attribute of the
    decorated function. See `Table` for the parameters.
    """

    def decorate(function: Callable[P, pd.DataFrame]) -> Callable[P, pd.DataFrame]:
        signature, options = _expand_signature(function)
        table = Table(function, signature, options, columns, extra_columns, formatters)

        @functools.wraps(function)
        def wrapper(*args: Any, **kwargs: Any) -> pd.DataFrame:
            values = table.validate_arguments(*args, **kwargs)
            if not table.is_cacheable(values):
                return table.compute(values).rows
            return _compute_rows(
                open_dataset(DEFAULT_DATA), get_setting_variables(), table, values
            ).copy()

        wrapper.__doc__ = _build_docstring(table)
        wrapper.__dict__.update(__signature__=signature, table=table)
        return wrapper

    return decorate


@cached_on_disk
def _compute_rows(
    dataset: Dataset, environment: Mapping[str, str], table: Table, options: Mapping[str, Any]
) -> pd.DataFrame:
    """`dataset` and `environment` only contribute to the cache key."""
    return table.compute(options).rows


def _expand_signature(function: Callable[..., Any]) -> tuple[inspect.Signature, dict[str, Option]]:
    """Replace `**common` with keyword parameters, and split each `Option` from its annotation."""
    *annotated, _ = inspect.signature(function).parameters.values()
    for name, annotation in CommonOptions.__annotations__.items():
        default = False if typing.get_args(annotation)[0] is bool else None
        kind = inspect.Parameter.KEYWORD_ONLY
        annotated.append(inspect.Parameter(name, kind, default=default, annotation=annotation))
    parameters, options = [], {}
    for parameter in annotated:
        python_type, options[parameter.name] = typing.get_args(parameter.annotation)
        parameters.append(parameter.replace(annotation=python_type))
    options |= {name: replace(options[name], local_only=True) for name in FILE_OPTION_NAMES}
    return inspect.Signature(parameters, return_annotation=pd.DataFrame), options


def _build_docstring(table: Table) -> str:
    sections = {
        "Options": {name: option.description for name, option in table.options.items()},
        "Columns": table.columns,
        **{f"Columns with {flags}": columns for flags, columns in table.extra_columns.items()},
    }
    lines = [table.description]
    for title, descriptions in sections.items():
        lines += ["", f"{title}:", *(f"    {name}: {text}" for name, text in descriptions.items())]
    return "\n".join(lines)
