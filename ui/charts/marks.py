"""Builders of Plotly traces, shapes and labels.

Coordinates may be lists, arrays or Series. Keyword `properties` are Plotly's own, and override the
defaults. A trace shows nothing on hover unless it is given `style.build_hover`.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from xwins.ui.charts import style

type Mark = dict[str, Any]
type Values = ArrayLike | Sequence[Any]
type Colors = str | Sequence[str]  # One for all, or one for each value.


def build_line(
    x: Values,
    y: Values,
    color: str = style.NEUTRAL,
    width: float = 1.5,
    dash: str = "solid",
    **properties: Any,
) -> Mark:
    line = {"color": color, "width": width, "dash": dash}
    return _build_trace(x, y, mode="lines", line=line) | properties


def build_segments(
    x_pairs: Iterable[Iterable[Any]],
    y_pairs: Iterable[Iterable[Any]],
    color: str = style.NEUTRAL,
    width: float = 1.5,
) -> Mark:
    """Return one trace of separate lines, each with its coordinates in `x_pairs` and `y_pairs`."""
    x, y = ([value for pair in pairs for value in (*pair, None)] for pairs in (x_pairs, y_pairs))
    return build_line(x, y, color, width)


def build_points(x: Values, y: Values | None, marker: Mark, **properties: Any) -> Mark:
    """Return markers, labeled if `properties` has `text`. With no `y`, each is in its own row."""
    mode = "markers+text" if "text" in properties else "markers"
    return _build_trace(x, y, mode=mode, marker=marker) | properties


def build_bars(
    x: Values, y: Values | None, colors: Colors, texts: Iterable[str] = (), **properties: Any
) -> Mark:
    """Return vertical bars, with the plain `texts` at their ends."""
    trace = _build_trace(x, y, type="bar", marker={"color": colors})
    if labels := style.escape_labels(texts):
        trace |= {"text": labels, "textposition": "outside", "cliponaxis": False}
    return trace | properties


def build_row_bars(
    lengths: Values, colors: Colors, texts: Iterable[str] = (), **properties: Any
) -> Mark:
    """Return a horizontal bar for each row of `style.build_row_axis`."""
    return build_bars(lengths, None, colors, texts, orientation="h") | properties


def build_ranges(starts: Values, ends: Values, width: float, colors: Colors = style.BARS) -> Mark:
    """Return a bar from start to end in each row. `width` is a fraction of a row's height."""
    base = np.asarray(starts, float)
    return build_row_bars(np.asarray(ends, float) - base, colors, base=base.tolist(), width=width)


def build_arrows(
    starts: Values, ends: Values, colors: Colors = (), **properties: Any
) -> list[Mark]:
    """Return an arrow from a ring in each row, by default colored by direction.

    `properties` apply to the rings and the arrowheads.
    """
    head = style.build_luck_markers((np.asarray(ends, float) - np.asarray(starts, float)).tolist())
    head["color"] = colors or head["color"]
    return [
        build_ranges(starts, ends, 0.15, head["color"]),
        build_points(starts, None, style.RING, **properties),
        build_points(ends, None, head, **properties),
    ]


def build_heatmap(rows: Sequence[Sequence[float]], stops: Sequence[tuple[str, float]]) -> Mark:
    """Return a cell for each value in `rows`. `stops` are evenly spaced (color, opacity) pairs."""
    scale = [[n / (len(stops) - 1), style.apply_opacity(*stop)] for n, stop in enumerate(stops)]
    cells = {"z": rows, "colorscale": scale, "showscale": False, "xgap": 2, "ygap": 2}
    return _build_trace(range(len(rows[0])), range(len(rows)), type="heatmap") | cells


def build_rule(
    x: float | tuple[float, float] | None = None,
    y: float | tuple[float, float] | None = None,
    color: str = style.NEUTRAL,
    width: float = 1,
    dash: str = "solid",
    **properties: Any,
) -> Mark:
    """Return a line for `shapes`. Each of `x` and `y` is a value, two ends, or None for all."""
    line = {"color": color, "width": width, "dash": dash}
    return {"type": "line", **_build_span("x", x), **_build_span("y", y), "line": line} | properties


def build_box(
    x: tuple[float, float] | None = None,
    y: tuple[float, float] | None = None,
    color: str = style.BAND,
    **properties: Any,
) -> Mark:
    """Return a filled rectangle for `shapes`, behind the traces. None spans the whole axis."""
    fill = {"fillcolor": color, "line": {"width": 0}, "layer": "below"}
    return {"type": "rect", **_build_span("x", x), **_build_span("y", y), **fill} | properties


def build_label(x: Any, y: float, text: str, is_bold: bool = False, **properties: Any) -> Mark:
    """Return the plain `text` for `annotations`, with a leader line if `properties` has `ax`."""
    [label] = style.escape_labels([text])
    leader = {"arrowhead": 0, "arrowwidth": 1, "arrowcolor": style.NEUTRAL}
    arrow = leader if "ax" in properties else {"showarrow": False}
    return {"x": x, "y": y, "text": f"<b>{label}</b>" if is_bold else label, **arrow} | properties


def _build_trace(x: Values, y: Values | None, **properties: Any) -> Mark:
    x_values = np.asarray(x).tolist()
    y_values = list(range(len(x_values))) if y is None else np.asarray(y).tolist()
    return {"x": x_values, "y": y_values, "hoverinfo": "skip"} | properties


def _build_span(axis: str, span: float | tuple[float, float] | None) -> Mark:
    if span is None:
        return {f"{axis}0": 0, f"{axis}1": 1, f"{axis}ref": "paper"}
    start, end = span if isinstance(span, tuple) else (span, span)
    return {f"{axis}0": start, f"{axis}1": end}
