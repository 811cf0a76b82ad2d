"""Blocks as Streamlit elements: controls as widgets, plots in Plotly, and the rest as HTML."""

import functools
import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st

from xwins.core import escape
from xwins.ui import workarounds
from xwins.ui.charts.style import PLOTLY_CONFIG
from xwins.ui.content import blocks, controls
from xwins.ui.content.blocks import Block, Plot, walk_blocks
from xwins.ui.markup import render_html
from xwins.ui.renderers import html
from xwins.ui.state import query_params, widgets

_NEEDS_ELEMENT = (Plot, blocks.Formula, blocks.Form, controls.Control, controls.Button)


def draw_blocks(
    items: Iterable[Block], location: html.Location, draw_form: Callable[[], None] | None = None
) -> None:
    """Draw `items`. Each run of static blocks is one element, which is far cheaper than several."""
    for is_static, run in itertools.groupby(items, _is_static):
        if is_static:
            _draw_html(run, location)
            continue
        for block in run:
            _draw_element(block, location, draw_form)


def _draw_html(items: Iterable[Block], location: html.Location) -> None:
    if markup := html.render_blocks(items, location):
        st.html(render_html(t'<div class="xwins stack">{markup}</div>'))


def _is_static(block: Block) -> bool:
    if isinstance(block, blocks.Note) and block.is_sticky:  # Only a whole element can stick.
        return False
    return not any(isinstance(each, _NEEDS_ELEMENT) for each in walk_blocks([block]))


def _draw_element(
    block: Block, location: html.Location, draw_form: Callable[[], None] | None
) -> None:
    draw_children = functools.partial(draw_blocks, location=location, draw_form=draw_form)
    match block:
        case Plot(name, title, figure_json, height):
            figure = workarounds.EncodedFigure(figure_json, height)
            config = dict(PLOTLY_CONFIG)
            st.plotly_chart(figure, theme=None, config=config, key=f"chart-{name}", alt=title)
        case blocks.Note():
            _draw_html([block], location)
        case blocks.Formula(latex):
            # Inline, because a formula in display mode cannot wrap on a phone.
            wrapping = latex.replace(r"\quad", r"\quad\allowbreak")
            st.markdown(f"$\\displaystyle {wrapping}$")
        case blocks.Form() if draw_form:
            draw_form()
        case controls.Button(label, changes):
            st.button(
                escape.escape_markdown(label), on_click=query_params.update_query, args=[changes]
            )
        case controls.Control():
            _draw_control(block)
        case blocks.Row(children):
            with st.container(horizontal=True, vertical_alignment="bottom"):
                draw_children(children)
        case blocks.Columns(children, weights):
            children = list(children)
            columns = st.columns(list(weights) or len(children))
            for column, child in zip(columns, children, strict=True):
                with column:
                    draw_children([child])
        case blocks.Details(children, label, is_open):
            expander = st.expander(escape.escape_markdown(label), is_open, on_change="rerun")
            if expander.open:
                with expander:
                    draw_children(children)
        case blocks.Menu(children):
            if (popover := _draw_popover(block)).open:  # A closed menu's widgets cost nothing.
                with popover:
                    draw_children(children)
        case blocks.Container(children):
            draw_children(children)


def _draw_popover(menu: blocks.Menu) -> Any:
    key, label_key = f"{menu.name}-menu", f"{menu.name}-menu-label"
    if menu.stays_open and st.session_state.get(label_key) != menu.label:
        # Streamlit closes a popover whose label changes, unless its state is assigned.
        st.session_state[label_key] = menu.label
        st.session_state[key] = st.session_state.get(key, False)
    return st.popover(escape.escape_markdown(menu.label), key=key, on_change="rerun")


def _draw_control(control: controls.Control[Any]) -> None:
    widget, value, arguments = _describe_widget(control)
    if control.help:
        arguments["help"] = control.help
    if control.width:
        arguments["width"] = control.width
    if control.placeholder:
        arguments["placeholder"] = control.placeholder
    if control.hides_label:
        arguments["label_visibility"] = "collapsed"
    widgets.draw_widget(
        widget,
        escape.escape_markdown(control.label),
        f"control-{control.key or control.name}",
        value,
        lambda picked: query_params.update_query(control.get_changes(picked)),
        **arguments,
    )


def _describe_widget(control: controls.Control[Any]) -> tuple[Any, Any, dict[str, Any]]:
    """Return the Streamlit function for `control`, the value to show, and its other arguments."""
    match control:
        case controls.Choice(options=options, style=style):
            value = control.value if control.value in options else None
            if style == "select":
                return (
                    st.selectbox,
                    value,
                    {"options": options, "is_clearable": control.is_clearable},
                )
            arguments: dict[str, Any] = {"options": _escape_labels(options)}
            if style != "radio":
                return st.pills, value, arguments | {"required": True, "wrap": True}
            if control.captions:
                arguments["captions"] = [control.captions.get(option, "") for option in options]
            return st.radio, value, arguments
        case controls.MultiChoice(options=options, style="pills"):
            arguments = {
                "options": _escape_labels(options),
                "selection_mode": "multi",
                "wrap": True,
            }
            return st.pills, list(control.value), arguments
        case controls.MultiChoice(options=options):
            arguments = {"options": options, "max_selections": control.max_count}
            return st.multiselect, list(control.value), arguments
        case controls.Slider(minimum=minimum, maximum=maximum, step=step, format=number_format):
            arguments = {"min_value": minimum, "max_value": maximum}
            return st.slider, control.value, arguments | {"step": step, "format": number_format}
        case controls.YearRange(years=years):
            return st.select_slider, (control.value[0], control.value[-1]), {"options": years}
        case controls.DatePicker(minimum=minimum, maximum=maximum, style=style):
            is_slider = style == "slider"
            arguments = {"min_value": minimum, "max_value": maximum}
            arguments["format"] = "MMM D" if is_slider else "YYYY-MM-DD"
            return st.slider if is_slider else st.date_input, control.clamped_value, arguments
        case controls.TextInput(max_length=max_length):
            return st.text_input, control.value, {"max_chars": max_length}
    return st.toggle, control.value, {}


def _escape_labels(options: Mapping[str, str]) -> dict[str, str]:
    return {value: escape.escape_markdown(label) for value, label in options.items()}
