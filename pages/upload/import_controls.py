"""Widgets for the fields of an upload's `ImportOptions`. Their values stay out of the URL."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from xwins.core.importers.limits import MAX_TEAMS
from xwins.core.importers.options import VALID_YEARS, AmbiguousInputError, Shape
from xwins.core.importers.roles import ROLES, VALUE_OPTIONS
from xwins.core.importers.upload import Upload
from xwins.ui.state.session import get_upload_state
from xwins.ui.state.widgets import draw_widget

_CLEARABLE: dict[str, Any] = {"is_clearable": True, "width": 170}
# Each of these can change the headers, or which roles are required.
_RESETS_COLUMNS = ("shape", "sheet", "encoding")
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European",
    "mac_roman": "Western, old Mac",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese, Shift JIS",
    "euc_jp": "Japanese, EUC",
    "cp949": "Korean",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
}
_SELECTS: dict[str, tuple[str, Mapping[Any, str]]] = {
    "shape": ("The file has", {shape: shape.label.capitalize() for shape in Shape}),
    "date_order": (
        "Dates are written",
        {"day-first": "Day first", "month-first": "Month first", "year-first": "Year first"},
    ),
    "decimal": ("Decimal mark", {"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"}),
    "stray_years": ("A year that looks mistyped", {"mend": "Mend it", "keep": "Keep it"}),
    "encoding": ("Encoding", _ENCODINGS),
}
_MULTISELECT_LABELS = {
    "game_type": "Types of game that count",
    "final_status": "Statuses of a final score",
}
_MAX_VALUE_OPTIONS = 50
_CHECKBOX_LABELS = {
    "makeups": "Postponed and past games with no score are still to play",
    "skip_bad_rows": "Skip bad rows, and list them",
}
_NUMBERS = {  # A label, a maximum and a placeholder.
    "year": ("Year, if the file has none", VALID_YEARS[-1], "Automatic"),
    "top": ("Teams in the playoffs", MAX_TEAMS, "None"),
}


def draw_controls(upload: Upload, excluded_name: str) -> None:
    """Draw the widget of every option but `top` and `excluded_name`."""
    for names in (["columns"], [*_SELECTS, "sheet", "year"], _MULTISELECT_LABELS, _CHECKBOX_LABELS):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for name in names:
                if name != excluded_name:
                    draw_control(upload, name)


def draw_control(upload: Upload, name: str) -> None:
    """Draw the widget for the option `name`, if it applies to `upload`."""
    table, error, sheet = upload.attempt.table, upload.attempt.error, upload.file.options.sheet
    draw = functools.partial(_draw_option, upload, name)
    if name == "columns":
        _draw_column_selects(upload)
    elif name in _MULTISELECT_LABELS:
        if options := _list_column_values(upload, name):
            draw(st.multiselect, _MULTISELECT_LABELS[name], options=options, width=260)
    elif name in _CHECKBOX_LABELS:
        draw(st.checkbox, _CHECKBOX_LABELS[name])
    elif name in _NUMBERS:
        label, maximum, placeholder = _NUMBERS[name]
        arguments = {"min_value": 1, "max_value": maximum, "placeholder": placeholder}
        draw(st.number_input, label, **arguments, **_CLEARABLE)
    elif name == "sheet":
        if sheet or (table and len(table.sheets) > 1):
            sheets = table.sheets if table else [sheet]
            draw(st.selectbox, "Sheet", options=sheets, placeholder="Automatic", **_CLEARABLE)
    elif not (name == "encoding" and table and table.sheet):
        label, choices = _SELECTS[name]
        is_required = isinstance(error, AmbiguousInputError) and error.option_name == name
        placeholder = "Choose" if is_required else "Automatic"
        draw(st.selectbox, label, options=choices, placeholder=placeholder, **_CLEARABLE)


def _draw_option(
    upload: Upload, name: str, widget: Callable[..., Any], label: str, **arguments: Any
) -> None:
    def set_option(picked: Any) -> None:
        reset: dict[str, Any] = {"columns": {}} if name in _RESETS_COLUMNS else {}
        get_upload_state().queue_options({name: picked, **reset})

    value = getattr(upload.file.options, name)
    if name in _MULTISELECT_LABELS:
        value = list(value)
    draw_widget(widget, label, f"import-{name}", value, set_option, **arguments)


def _list_column_values(upload: Upload, name: str) -> dict[str, str]:
    """Return a label for each value of the column that the option `name` filters."""
    attempt = upload.attempt
    role = next(role for role, option in VALUE_OPTIONS.items() if option == name)
    column = attempt.columns and attempt.columns.by_role.get(role)
    values = attempt.table.cells[column].unique().tolist() if attempt.table and column else []
    selected = getattr(upload.file.options, name)
    return {value: value or "(empty)" for value in (*values[:_MAX_VALUE_OPTIONS], *selected)}


def _draw_column_selects(upload: Upload) -> None:
    table, columns = upload.attempt.table, upload.attempt.columns
    if not (table and columns):
        return

    def assign_role(role: str, header: str | None) -> None:
        assigned = upload.file.options.columns
        others = {other: name for other, name in assigned.items() if name != header}
        get_upload_state().queue_options({"columns": others | {role: header or ""}})

    for role in sorted(columns.available_roles, key=lambda role: role not in columns.missing_roles):
        draw_widget(
            st.selectbox,
            ROLES[role].label,
            f"import-column-{role}",
            columns.by_role.get(role),
            functools.partial(assign_role, role),
            options=list(table.cells),
            placeholder="Choose a column" if role in columns.missing_roles else "None",
            **_CLEARABLE,
        )
