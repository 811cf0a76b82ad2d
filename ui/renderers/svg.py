"""A Plotly figure as static SVG, for pages without scripts and for preview images.

It covers what the site's charts use: bar, scatter and heatmap traces on one pair of axes, with
shapes and annotations. Horizontal positions are percentages, so the chart fits any width and its
text keeps its size.
"""

import datetime
import functools
import html
import itertools
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string.templatelib import Template
from typing import Any

from xwins.ui.charts import style
from xwins.ui.charts.style import Figure
from xwins.ui.markup import Html, render_html

type Properties = dict[str, Any]

_FONT_SIZE, _LINE_HEIGHT = 13, 16
_DASH_PATTERNS = frozendict(dot="2 4", dash="8 6", longdash="14 8", dashdot="8 4 2 4")
_ANCHORS = frozendict(left="start", right="end")
_SYMBOL_PATHS = frozendict({
    "triangle-right": "M-.25-.55.5 0-.25.55z", "triangle-left": "M.25-.55-.5 0 .25.55z",
    "triangle-up": "M-.55.25 0-.5.55.25z", "triangle-down": "M-.55-.25 0 .5.55-.25z",
    "diamond": "M0-.7.7 0 0 .7-.7 0z", "square": "M-.5-.5h1v1h-1z", "line-ns": "M0-.7V.7",
})  # fmt: skip
_CIRCLE_PATH = "M-.5 0a.5.5 0 1 0 1 0a.5.5 0 1 0-1 0"
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class _Axis:
    properties: Properties
    categories: list[str]
    is_date: bool
    start: float = 0.0
    end: float = 1.0

    def to_number(self, value: Any) -> float:
        if not isinstance(value, str):
            return float(value)
        if self.is_date:
            return datetime.date.fromisoformat(value[:10]).toordinal()
        return self.categories.index(value)

    def to_percent(self, number: float) -> float:
        return 100 * (number - self.start) / (self.end - self.start)

    def list_ticks(self) -> list[tuple[float, str]]:
        """Return each tick's position in data units, and its label."""
        if "tickvals" in self.properties:
            values: list[Any] = self.properties["tickvals"]
            labels = self.properties.get("ticktext", values)
            return list(zip(map(self.to_number, values), map(str, labels), strict=False))
        if self.categories:
            return list(enumerate(self.categories))
        low, high = sorted((self.start, self.end))
        magnitude = 10 ** math.floor(math.log10((high - low) / 6))
        step = next(m * magnitude for m in (1, 2, 5, 10) if m * magnitude >= (high - low) / 6)
        numbers = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
        return [(number, self._format_tick(number)) for number in numbers]

    def _format_tick(self, number: float) -> str:
        if self.is_date:
            day = datetime.date.fromordinal(round(number))
            return f"{day:%b} {day.day}"
        spec = self.properties.get("tickformat", "")
        text = format(number, spec if re.fullmatch(r"\+?\.\d[f%]", spec) else "g")
        return text.replace("-", "−") + self.properties.get("ticksuffix", "")


@dataclass(frozen=True)
class _Bar:
    low: float  # Along the value axis.
    high: float
    center: float  # Along the other axis.
    width: float


@functools.lru_cache(maxsize=32)  # A popular link's charts are drawn for every visitor.
def render_figure(figure_json: str, label: str) -> Html:
    """Render a figure from Plotly's JSON. `label` is its text alternative."""
    figure = json.loads(figure_json)
    layout = figure["layout"]
    margin, height = layout["margin"], layout["height"]
    padding = f"{margin['t']}px {margin['r']}px {margin['b']}px {margin['l']}px"
    return render_html(
        t'<div class="plot" role="img" aria-label="{label}" '
        t'style="height:{height}px;padding:{padding}">{render_plot_area(figure)}</div>'
    )


def render_plot_area(figure: Figure) -> Html:
    """Render an `<svg>` that fills its parent with the axes. Labels overflow into the margins."""
    layout = figure["layout"]
    traces = [
        trace
        for trace in figure["data"]
        if trace.get("type", "scatter") in ("bar", "scatter", "scattergl", "heatmap")
        and {"x", "y"} & trace.keys()
        and trace.get("visible", True) is True
    ]
    canvas = _Canvas(layout, traces)
    parts = [
        *canvas.draw_axes(),
        *(part for shape in layout.get("shapes", ()) for part in canvas.draw_shape(shape)),
        *(part for trace in traces for part in canvas.draw_trace(trace)),
        *(canvas.draw_annotation(annotation) for annotation in layout.get("annotations", ())),
        canvas.draw_legend(),
    ]
    return render_html(
        t'<svg width="100%" height="100%" overflow="visible" font-size="{_FONT_SIZE}" '
        t'fill="currentColor">{parts}</svg>'
    )


def _get_item(value: Any, index: int) -> Any:
    """Return a Plotly property that is either one value or a value per point."""
    return value[index] if isinstance(value, list) else value


def _list_values(trace: Properties, name: str) -> list[Any]:
    return list(trace[name] if name in trace else range(len(trace["y" if name == "x" else "x"])))


class _Canvas:
    def __init__(self, layout: Properties, traces: list[Properties]) -> None:
        self._layout, self._traces = layout, traces
        self._axes = {name: self._detect_axis(name) for name in "xy"}
        self._bars = self._stack_bars()
        self._axes = {name: self._fit_axis(name) for name in "xy"}

    def _detect_axis(self, name: str) -> _Axis:
        values = (value for trace in self._traces for value in _list_values(trace, name))
        texts = list(dict.fromkeys(value for value in values if isinstance(value, str)))
        is_date = bool(texts) and all(map(_ISO_DATE.match, texts))
        return _Axis(self._layout[f"{name}axis"], [] if is_date else texts, is_date)

    def _stack_bars(self) -> dict[int, list[_Bar | None]]:
        """Return the bars of each bar trace, by the trace's `id`."""
        traces = [trace for trace in self._traces if trace.get("type") == "bar"]
        mode = self._layout.get("barmode", "group")
        grouped = [trace for trace in traces if mode == "group" and "base" not in trace]
        totals: dict[tuple[float, bool], float] = defaultdict(float)
        bars: dict[int, list[_Bar | None]] = defaultdict(list)
        for trace in traces:
            across, along = "yx" if trace.get("orientation") == "h" else "xy"
            centers = list(map(self._axes[across].to_number, _list_values(trace, across)))
            gaps = (high - low for low, high in itertools.pairwise(sorted(set(centers))))
            slot = min(gaps, default=1) * (1 - self._layout.get("bargap", 0.2))
            shift = 0.0
            if trace in grouped:
                slot /= len(grouped)
                shift = slot * (grouped.index(trace) - (len(grouped) - 1) / 2)
            for index, (center, length) in enumerate(zip(centers, trace[along], strict=False)):
                if length is None:
                    bars[id(trace)].append(None)
                    continue
                base = _get_item(trace.get("base", 0), index)
                if mode in ("relative", "stack") and "base" not in trace:
                    base = totals[center, length < 0]
                    totals[center, length < 0] += length
                width = _get_item(trace.get("width", slot), index)
                bars[id(trace)].append(_Bar(base, base + length, center + shift, width))
        return bars

    def _fit_axis(self, name: str) -> _Axis:
        axis = self._axes[name]
        numbers: list[float] = []
        for trace in self._traces:
            is_along = (trace.get("orientation") == "h") == (name == "x")
            for bar in filter(None, self._bars.get(id(trace), ())):
                edges = bar.center - bar.width / 2, bar.center + bar.width / 2
                numbers += (bar.low, bar.high) if is_along else edges
            if trace.get("type") != "bar":
                values = [axis.to_number(v) for v in _list_values(trace, name) if v is not None]
                reach = 0.5 * (trace.get("type") == "heatmap")
                numbers += [value + sign * reach for value in values for sign in (-1, 1)]
        numbers += [0] * (axis.properties.get("rangemode") == "tozero")
        start, end = style.pad_range(numbers or [0])
        if axis.properties.get("autorange") == "reversed":
            start, end = end, start
        if None not in (limits := axis.properties.get("range", [None])) and len(set(limits)) == 2:
            start, end = map(axis.to_number, limits)
        return _Axis(axis.properties, axis.categories, axis.is_date, start, end)

    def _locate(self, name: str, value: Any, reference: str = "") -> float:
        """Return a percentage from the left or from the top."""
        axis = self._axes[name]
        is_fraction = reference.endswith(("paper", "domain"))
        percent = 100 * value if is_fraction else axis.to_percent(axis.to_number(value))
        return round(percent if name == "x" else 100 - percent, 2)

    def draw_axes(self) -> Iterator[Template]:
        is_on_top = self._layout["xaxis"].get("side") == "top"
        x_edge, outward = (0, -1) if is_on_top else (100, 1)
        for name, axis in self._axes.items():
            properties = axis.properties
            if not properties.get("visible", True):
                continue
            for number, label in axis.list_ticks():
                position: float = self._locate(name, number)
                if not -0.1 <= position <= 100.1:
                    continue
                ends = (
                    (position, 0.0, position, 100.0)
                    if name == "x"
                    else (0.0, position, 100.0, position)
                )
                if number == 0 and properties.get("zeroline"):
                    yield _draw_line(*ends, {"color": style.NEUTRAL, "width": 1})
                elif properties.get("showgrid", True):
                    yield _draw_line(*ends, {"color": style.BAND, "width": 1})
                if not properties.get("showticklabels", True):
                    continue
                if name == "y":
                    yield _draw_text(label, 0, position, -6, 0, "end")
                else:
                    offset = outward * (4 + _LINE_HEIGHT * (1 + label.count("<br>")) / 2)
                    yield _draw_text(label, position, x_edge, 0, offset)
            title, margin = properties.get("title", {}).get("text"), self._layout["margin"]
            if title and name == "x":
                offset = outward * (margin["t" if is_on_top else "b"] - 12)
                yield _draw_text(title, 50, x_edge, 0, offset)
            elif title:
                text = _draw_text(title, 0, 0, 0, 10 - margin["l"])
                yield t'<svg y="50%" overflow="visible"><g transform="rotate(-90)">{text}</g></svg>'

    def draw_shape(self, shape: Properties) -> Iterator[Template]:
        if shape.get("type") not in ("line", "rect"):
            return
        x0, y0, x1, y1 = (
            self._locate(key[0], shape[key], shape.get(f"{key[0]}ref", ""))
            for key in ("x0", "y0", "x1", "y1")
        )
        line = {"color": style.NEUTRAL, "width": 1} | shape.get("line", {})
        if shape["type"] == "line":
            yield _draw_line(x0, y0, x1, y1, line)
        else:
            yield _draw_rectangle(x0, y0, x1, y1, shape.get("fillcolor", "none"), line)

    def draw_annotation(self, annotation: Properties) -> Template:
        x, y = (self._locate(n, annotation[n], annotation.get(f"{n}ref", "")) for n in "xy")
        has_arrow = annotation.get("showarrow", True)
        dx = annotation.get("xshift", 0) + has_arrow * annotation.get("ax", -10)
        dy = -annotation.get("yshift", 0) + has_arrow * annotation.get("ay", -30)
        dy += {"top": 9, "bottom": -9}.get(annotation.get("yanchor", ""), 0)
        anchor = _ANCHORS.get(annotation.get("xanchor", ""), "middle")
        text = _draw_text(annotation.get("text", ""), x, y, dx, dy, anchor)
        if not has_arrow:
            return text
        color = annotation.get("arrowcolor", style.NEUTRAL)
        arrow = (
            t'<path d="M0 0L{dx * 0.8:.1f} {dy * 0.8:.1f}" stroke="{color}" stroke-width="1.5"/>'
        )
        return t'<svg x="{x}%" y="{y}%" overflow="visible">{arrow}</svg>{text}'

    def draw_legend(self) -> Template:
        entries = [
            t'<tspan fill="{_get_color(trace, 0)}">■</tspan> {html.unescape(trace["name"])}\u2003'
            for trace in self._traces
            if self._layout.get("showlegend") and "name" in trace and trace.get("showlegend", True)
        ]
        return t'<text y="-12">{entries}</text>' if entries else t""

    def draw_trace(self, trace: Properties) -> Iterator[Template]:
        match trace.get("type"):
            case "bar":
                return self._draw_bars(trace)
            case "heatmap":
                return self._draw_heatmap(trace)
        return self._draw_scatter(trace)

    def _draw_bars(self, trace: Properties) -> Iterator[Template]:
        is_horizontal = trace.get("orientation") == "h"
        for index, bar in enumerate(self._bars[id(trace)]):
            if bar is None:
                continue
            along, across = (bar.low, bar.high), (bar.center + s * bar.width / 2 for s in (-1, 1))
            xs, ys = (along, across) if is_horizontal else (across, along)
            (x0, x1), (y0, y1) = (
                [self._locate("x", x) for x in xs],
                [self._locate("y", y) for y in ys],
            )
            yield _draw_rectangle(x0, y0, x1, y1, _get_color(trace, index))
            position = _get_item(trace.get("textposition", "inside"), index)
            if not (text := _get_item(trace.get("text"), index)) or position == "none":
                continue
            sign, x, y = 1 if bar.high >= bar.low else -1, (x0 + x1) / 2, (y0 + y1) / 2
            if position != "outside":
                yield _draw_text(text, x, y)
            elif is_horizontal:
                yield _draw_text(text, x1, y, 4 * sign, 0, "start" if sign > 0 else "end")
            else:
                yield _draw_text(text, x, y1, 0, -10 * sign)

    def _draw_heatmap(self, trace: Properties) -> Iterator[Template]:
        values = [value for row in trace["z"] for value in row if value is not None]
        low, high = (
            trace.get("zmin", min(values, default=0)),
            trace.get("zmax", max(values, default=1)),
        )
        columns, rows = (list(map(self._axes[n].to_number, _list_values(trace, n))) for n in "xy")
        for (row_index, y), (column_index, x) in itertools.product(
            enumerate(rows), enumerate(columns)
        ):
            if (value := trace["z"][row_index][column_index]) is None:
                continue
            fraction = (value - low) / (high - low or 1)
            x0, x1 = (self._locate("x", x + offset) for offset in (-0.48, 0.48))
            y0, y1 = (self._locate("y", y + offset) for offset in (-0.48, 0.48))
            yield _draw_rectangle(x0, y0, x1, y1, _interpolate_color(trace["colorscale"], fraction))
            if "texttemplate" in trace and "text" in trace:
                text = trace["text"][row_index][column_index]
                yield _draw_text(text, (x0 + x1) / 2, (y0 + y1) / 2)

    def _draw_scatter(self, trace: Properties) -> Iterator[Template]:
        pairs = zip(_list_values(trace, "x"), _list_values(trace, "y"), strict=False)
        points = [
            None if None in (x, y) else (self._locate("x", x), self._locate("y", y))
            for x, y in pairs
        ]
        mode = trace.get("mode", "lines")
        if "lines" in mode:
            yield self._draw_path(trace, points)
        for index, point in enumerate(points):
            if point is None or not all(-1 <= percent <= 101 for percent in point):
                continue
            yield from self._draw_error_bars(trace, index, point)
            if "markers" in mode:
                yield _draw_marker(trace, index, *point)
            if "text" in mode and (text := _get_item(trace.get("text"), index)):
                position = _get_item(trace.get("textposition", "middle center"), index)
                dx = 9 * (("right" in position) - ("left" in position))
                dy = 14 * (("bottom" in position) - ("top" in position))
                yield _draw_text(text, *point, dx, dy, {9: "start", -9: "end"}.get(dx, "middle"))

    def _draw_path(self, trace: Properties, points: list[tuple[float, float] | None]) -> Template:
        line = {"color": _get_color(trace, 0), "width": 2} | trace.get("line", {})
        fill, commands = trace.get("fill"), []
        for is_gap, group in itertools.groupby(points, lambda point: point is None):
            run = [] if is_gap else [point for point in group if point]
            if run and fill == "tozeroy":
                run = [(run[0][0], self._locate("y", 0)), *run, (run[-1][0], self._locate("y", 0))]
            step = "H{} V{}" if line.get("shape") == "hv" else "L{} {}"
            commands += [(step if n else "M{} {}").format(*point) for n, point in enumerate(run)]
        fill_color = trace.get("fillcolor", style.BAND) if fill else "none"
        return (
            t'<svg viewBox="0 0 100 100" preserveAspectRatio="none"><path d="{"".join(commands)}" '
            t'fill="{fill_color}" opacity="{trace.get("opacity", 1)}" {_format_stroke(line)} '
            t'vector-effect="non-scaling-stroke"/></svg>'
        )

    def _draw_error_bars(
        self, trace: Properties, index: int, point: tuple[float, float]
    ) -> Iterator[Template]:
        for name in "xy":
            bars = trace.get(f"error_{name}")
            if bars and (above := bars["array"][index]) is not None:
                below = bars.get("arrayminus", bars["array"])[index]
                low, high = (self._locate(name, trace[name][index] + d) for d in (-below, above))
                x, y = point
                ends = (low, y, high, y) if name == "x" else (x, low, x, high)
                color = bars.get("color", _get_color(trace, index))
                yield _draw_line(*ends, {"color": color, "width": bars.get("thickness", 2)})


def _get_color(trace: Properties, index: int) -> str:
    color = trace.get("marker", {}).get("color") or trace.get("line", {}).get("color")
    color = _get_item(color, index)
    return color if isinstance(color, str) else style.NEUTRAL


def _interpolate_color(scale: Sequence[tuple[float, str]], fraction: float) -> str:
    """Return the color at `fraction` of a Plotly color scale of hex or `rgba()` stops."""

    def parse_channels(color: str) -> list[float]:
        numbers = bytes.fromhex(color[1:]) if color[0] == "#" else re.findall(r"[\d.]+", color)
        return [*map(float, numbers), 1.0][:4]

    fraction = min(max(fraction, 0), 1)
    (low, start), (high, end) = next(
        pair for pair in itertools.pairwise(scale) if fraction <= pair[1][0]
    )
    weight = (fraction - low) / (high - low or 1)
    pairs = zip(parse_channels(start), parse_channels(end), strict=True)
    return "rgba({:.0f},{:.0f},{:.0f},{:.2f})".format(*(a + weight * (b - a) for a, b in pairs))


def _format_stroke(line: Properties) -> Template:
    stroke = t'stroke="{line["color"]}" stroke-width="{line["width"]}"'
    pattern = _DASH_PATTERNS.get(line.get("dash", ""))
    return t'{stroke} stroke-dasharray="{pattern}"' if pattern else stroke


def _draw_line(x1: float, y1: float, x2: float, y2: float, line: Properties) -> Template:
    return t'<line x1="{x1}%" y1="{y1}%" x2="{x2}%" y2="{y2}%" {_format_stroke(line)}/>'


def _draw_rectangle(
    x0: float, y0: float, x1: float, y1: float, fill: str, line: Properties | None = None
) -> Template:
    (left, right), (top, bottom) = (
        sorted(min(max(percent, 0), 100) for percent in ends) for ends in ((x0, x1), (y0, y1))
    )
    return (
        t'<rect x="{left}%" y="{top}%" width="{right - left:.2f}%" height="{bottom - top:.2f}%" '
        t'fill="{fill}" {_format_stroke(line) if line else ""}/>'
    )


def _draw_marker(trace: Properties, index: int, x: float, y: float) -> Template:
    marker = trace.get("marker", {})
    symbol, size = (_get_item(marker.get(k, d), index) for k, d in (("symbol", ""), ("size", 6)))
    opacity = _get_item(marker.get("opacity", trace.get("opacity", 1)), index)
    color = _get_color(trace, index)
    if not symbol or symbol == "circle":
        return t'<circle cx="{x}%" cy="{y}%" r="{size / 2}" fill="{color}" opacity="{opacity}"/>'
    is_outline = symbol.endswith("-open") or symbol.startswith("line")
    paint = t'fill="{color}"'
    if is_outline:
        paint = t'fill="none" stroke="{color}" stroke-width="{2 / (size or 1):.2f}"'
    path = _SYMBOL_PATHS.get(symbol.removesuffix("-open"), _CIRCLE_PATH)
    return (
        t'<svg x="{x}%" y="{y}%" overflow="visible">'
        t'<path d="{path}" transform="scale({size})" {paint}/></svg>'
    )


def _draw_text(
    markup: object, x: float, y: float, dx: float = 0, dy: float = 0, anchor: str = "middle"
) -> Template:
    """Draw Plotly's text markup, vertically centered on (`x`%, `y`%) plus an offset in pixels."""
    lines = str(markup).split("<br>")
    top = dy + 0.35 * _FONT_SIZE - _LINE_HEIGHT * (len(lines) - 1) / 2
    texts = [
        t'<text x="{x:.2f}%" y="{y:.2f}%" dx="{dx}" dy="{top + _LINE_HEIGHT * index:.0f}" '
        t'text-anchor="{anchor}"{Html(' font-weight="bold"' * ("<b>" in line))}>'
        t"{html.unescape(re.sub('<[^>]*>', '', line))}</text>"
        for index, line in enumerate(lines)
    ]
    return t"{texts}"
