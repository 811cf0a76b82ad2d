"""Widgets that show a value which the server holds, and report only what the reader picks.

With every rerun the browser sends all its widgets' values, and Streamlit treats any that differs
from the server's as a pick. But the browser may just be behind. So the server never changes a
widget's value or options: it draws a new widget under the next version of its key.
"""

import collections
from collections.abc import Callable, Collection, Mapping
from typing import Any

import streamlit as st

# Streamlit keeps every key's options until the session ends, so the versions wrap around.
_KEY_VERSION_COUNT = 8


def draw_widget(
    widget: Callable[..., Any],
    label: str,
    name: str,
    value: Any,
    on_pick: Callable[[Any], None],
    options: Collection[Any] | None = None,
    is_clearable: bool = False,
    **arguments: Any,
) -> None:
    """Draw `widget`, such as `st.selectbox`. `options` are values, or map values to labels."""
    key, labels = _resolve_key(name, value, _build_labels(options or ()))
    reported = value

    def report_pick() -> None:
        nonlocal reported
        if not _is_same_value(picked := st.session_state.get(key, reported), reported):
            reported = picked
            on_pick(picked)

    if is_clearable:  # Streamlit lets a widget be cleared only if it starts out empty.
        st.session_state[key] = value
    arguments |= _build_value_argument(None if is_clearable else value, widget, labels)
    if options is not None:
        arguments |= {"options": list(labels), "format_func": labels.__getitem__}
    widget(label, key=key, on_change=report_pick, **arguments)


def _resolve_key(name: str, value: Any, labels: dict[Any, str]) -> tuple[str, dict[Any, str]]:
    """Return the key and labels of the widget that already shows `value`, or of a new one."""
    version, previous_labels = st.session_state.get(f"version-{name}", (0, {}))
    key = f"{name}-{version}"
    if list(previous_labels.items()) == list(labels.items()):
        labels = previous_labels  # One copy serves every version.
        if key in st.session_state and _is_same_value(st.session_state[key], value):
            return key, labels
    version = (version + 1) % _KEY_VERSION_COUNT
    st.session_state[f"version-{name}"] = version, labels
    return f"{name}-{version}", labels


def _is_same_value(first: Any, second: Any) -> bool:
    are_lists = isinstance(first, list) and isinstance(second, list)
    return set(first) == set(second) if are_lists else bool(first == second)


def _build_value_argument(
    value: Any, widget: Callable[..., Any], options: Collection[Any]
) -> dict[str, Any]:
    """Unlike a value in the session state, an argument holds if the widget's script loads late."""
    if widget in (st.selectbox, st.radio):
        return {"index": None if value is None else list(options).index(value)}
    if widget in (st.pills, st.multiselect):
        return {"default": value}
    return {"value": value}


def _build_labels(options: Collection[Any]) -> dict[Any, str]:
    if not isinstance(options, Mapping):
        return {option: str(option) for option in options}
    # Streamlit tells options apart by their labels, so equal labels get their values appended.
    counts = collections.Counter(options.values())
    return {key: text if counts[text] == 1 else f"{text} ({key})" for key, text in options.items()}
