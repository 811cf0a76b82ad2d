"""Blocks as HTML. Controls become links and forms, so that they work without scripts."""

import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from string.templatelib import Template

lazy from latex2mathml.converter import convert as convert_to_mathml

from xwins.core import formats
from xwins.ui.content import blocks, controls
from xwins.ui.content.blocks import Block, LinkTarget
from xwins.ui.content.links import Query, apply_changes, format_url
from xwins.ui.markup import Html, render_html
from xwins.ui.renderers import svg

_RECORD = re.compile(r"(\d+(?:–\d+)+)")


@dataclass(frozen=True)
class Location:
    """The page that blocks are rendered on, against which changes to the query are resolved."""

    path: str
    query: Query

    def resolve(self, target: LinkTarget) -> str:
        if isinstance(target, str):
            return target
        return format_url(self.path, apply_changes(self.query, target))

    def render_link(self, target: LinkTarget, label: object, attributes: Template = t"") -> Html:
        """Render a link. One that only changes the query keeps the reader's scroll position."""
        same_page = t"" if isinstance(target, str) else t' rel="nofollow" data-keep-scroll'
        return render_html(t'<a href="{self.resolve(target)}"{same_page}{attributes}>{label}</a>')


def render_blocks(items: Iterable[Block], location: Location) -> Html:
    return render_html([render_block(block, location) for block in items])


def render_block(block: Block, location: Location) -> Html:
    """Render any block but a chart, table or download, which `exhibits` renders with its scope."""
    return render_html(_build_template(block, location))


def _build_template(block: Block, location: Location) -> Template | Html:
    match block:
        case blocks.Markup(html):
            return html
        case blocks.Plot(_, title, figure_json):
            return svg.render_figure(figure_json, title)
        case blocks.Answer(text, detail):
            headline = t"<h1>{_join_records(text)}</h1>"
            return t'<div class="answer">{headline}{build_paragraph(detail, "detail")}</div>'
        case blocks.Heading(text, detail):
            return build_heading(text, detail)
        case blocks.Prose(text):
            return build_paragraph(text, "prose")
        case blocks.Aside(text):
            return build_paragraph(text, "aside")
        case blocks.Note(text, links, is_sticky):
            actions = [t" {location.render_link(target, label)}" for label, target in links.items()]
            return t'<p class="note{" sticky" * is_sticky}" role="status">{text}{actions}</p>'
        case blocks.Formula(latex):
            return t'<div class="formula">{_convert_formula(latex)}</div>'
        case blocks.Figures(values):
            items = [
                t"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in values.items()
            ]
            return t'<dl class="figures">{items}</dl>'
        case blocks.Card(title, wins, text, footnote):
            tone = "lucky" if wins >= 0 else "unlucky"
            return (
                t'<div class="card"><p><b>{title}</b>'
                t'<b class="{tone}">{formats.format_signed(wins)}</b>'
                t"</p><p>{text}</p>{build_paragraph(footnote, 'aside')}</div>"
            )
        case blocks.Links(links, style, current):
            anchors = [
                location.render_link(target, label, _mark_current(label == current))
                for label, target in links.items()
            ]
            return t'<p class="{style}">{anchors}</p>' if links else t""
        case blocks.Pending(label, done_count, total):
            count = f" {int(done_count)} of {total}" if total > 1 else ""
            value = t' value="{done_count}" max="{total}"' if done_count else t""
            return t'<label class="pending">{label}…{count}<progress{value}></progress></label>'
        case blocks.Container():
            return _build_container(block, location)
        case controls.Button(label, changes):
            return location.render_link(changes, label, t' class="button"')
        case controls.Control():
            return _build_control(block, location)
        case blocks.Form():
            return t""
    raise TypeError(f"{type(block).__name__} has no HTML form.")


def build_heading(text: str, detail: str) -> Template:
    return t'<div class="heading"><h2>{text}</h2>{build_paragraph(detail, "aside")}</div>'


def build_paragraph(text: str, css_class: str) -> Template:
    return t'<p class="{css_class}">{_join_records(text)}</p>' if text else t""


def _join_records(text: str) -> list[Template]:
    """Keep a line from breaking inside a record such as 93–69."""
    parts = enumerate(_RECORD.split(text))
    return [t'<span class="record">{part}</span>' if n % 2 else t"{part}" for n, part in parts]


@functools.cache
def _convert_formula(latex: str) -> Html:
    return Html(convert_to_mathml(latex))  # Formulas are the project's own, never a user's text.


def _mark_current(is_current: bool) -> Template:
    return t' aria-current="true"' if is_current else t""


def _build_container(container: blocks.Container, location: Location) -> Template:
    if isinstance(container, blocks.Columns):
        children = list(container.blocks)
        columns = [
            t'<div class="stack" style="flex-grow: {weight}">{render_block(child, location)}</div>'
            for child, weight in zip(
                children, container.weights or [1] * len(children), strict=True
            )
        ]
        return t'<div class="columns">{columns}</div>'
    children_html = render_blocks(container.blocks, location)
    match container:
        case blocks.Details(label=label, is_open=is_open):
            return (
                t'<details class="section"{" open" * is_open}><summary>{label}</summary>'
                t'<div class="stack">{children_html}</div></details>'
            )
        case blocks.Menu(label=label):
            return (
                t'<details class="dropdown"><summary class="button">{label}</summary>'
                t'<div class="stack">{children_html}</div></details>'
            )
    return t'<div class="{type(container).__name__.lower()}">{children_html}</div>'


def _build_control[T](control: controls.Control[T], location: Location) -> Template:
    label = t"" if control.hides_label else t'<span class="label">{control.label}</span>'
    match control:
        case controls.Toggle():
            changes = control.get_changes(not control.value)
            role = t' class="toggle" role="switch" aria-checked="{str(control.value).lower()}"'
            return t"{location.render_link(changes, control.label, role)}"
        case controls.Choice() | controls.MultiChoice():
            field = _build_options(control, location)
        case _:
            field = _build_form(control, location)
    width = t' style="width: {control.width}px"' if control.width else t""
    return t'<div class="control" data-name="{control.name}"{width}>{label}{field}</div>'


def _build_options(control: controls.Choice | controls.MultiChoice, location: Location) -> Template:
    """Render a link for each option. That of a `MultiChoice` adds or removes its option."""
    if isinstance(control, controls.Choice):
        selected = [control.value]
        changes = {value: control.get_changes(value) for value in control.options}
    else:
        selected = list(control.value)
        changes = {
            value: control.get_changes(
                [each for each in selected if each != value] + [value] * (value not in selected)
            )
            for value in control.options
        }
    links = [
        location.render_link(changes[value], text, _mark_current(value in selected))
        for value, text in control.options.items()
    ]
    if control.style != "select":
        css_class = "tabs" if control.style == "tabs" else "chips"
        return t'<div class="{css_class}" role="group" aria-label="{control.label}">{links}</div>'
    texts = [control.options[value] for value in selected if value in control.options]
    summary = ", ".join(texts) or control.placeholder or control.label
    return (
        t'<details class="dropdown"><summary class="field" title="{control.label}">{summary}'
        t'</summary><div class="options">{links}</div></details>'
    )


def _build_form[T](control: controls.Control[T], location: Location) -> Template:
    others = apply_changes(location.query, {**control.changes, control.name: None})
    hidden = [
        t'<input type="hidden" name="{name}" value="{value}">' for name, value in others.items()
    ]
    text, attributes = control.encode(control.value), t""
    match control:
        case controls.Slider(minimum=minimum, maximum=maximum):
            attributes = t' type="number" min="{minimum}" max="{maximum}" step="any"'
        case controls.DatePicker(minimum=minimum, maximum=maximum):
            text = str(control.clamped_value)
            attributes = t' type="date" min="{minimum}" max="{maximum}"'
    is_slider = isinstance(control, controls.Slider | controls.YearRange) or (
        isinstance(control, controls.DatePicker) and control.style == "slider"
    )
    return (
        t'<form class="{"slider" * is_slider}">{hidden}<input class="field" name="{control.name}" '
        t'value="{text}" aria-label="{control.label}"{attributes}>'
        t'<button class="button">Apply</button></form>'
    )
