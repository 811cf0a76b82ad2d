"""A page's files: a table as CSV, and the image of a link preview."""

import importlib.resources
import json
import textwrap
from dataclasses import dataclass
from string.templatelib import Template

lazy import resvg_py

from xwins.core import export
from xwins.core.cache import cached
from xwins.core.errors import UserError
from xwins.ui.charts import style
from xwins.ui.content import tables
from xwins.ui.content.blocks import Chart, Download, Table
from xwins.ui.content.excerpts import build_excerpt
from xwins.ui.content.page import PageRequest
from xwins.ui.markup import render_html
from xwins.ui.renderers import exhibits, svg

PREVIEW_WIDTH, PREVIEW_HEIGHT = 1200, 630
_PLOT_LEFT, _PLOT_TOP, _PLOT_WIDTH, _PLOT_HEIGHT = 470, 100, 700, 490
_MAX_PLOT_SCALE = 1.4


@dataclass(frozen=True)
class CsvFile:
    name: str
    contents: bytes


@cached
def render_csv(request: PageRequest, name: str) -> CsvFile:
    """Return the table `name` as the page shows it, with all its rows."""
    excerpt = build_excerpt(request, name)
    match exhibit := excerpt.exhibit:
        case Table():
            order = tables.parse_sort_orders(request.query).get(name)
            rows = tables.export_rows(tables.arrange_table(exhibit, order)[0])
        case Download():
            rows = exhibit.load_rows()
        case _:
            raise UserError(f"The block {name} is a chart, which has no CSV file.")
    stem = excerpt.content.get_scope(exhibit).format_file_stem(exhibit)
    return CsvFile(f"{stem}.csv", export.to_excel_csv(rows))


@cached
def render_preview(request: PageRequest) -> bytes:
    """Return a PNG of the page's answer beside its first chart."""
    excerpt = build_excerpt(request)
    chart, parts = excerpt.exhibit, []
    sentence = " ".join([*excerpt.content.selection.notes, excerpt.answer])
    if isinstance(chart, Chart):
        scope = excerpt.content.get_scope(chart)
        parts = [
            _draw_paragraph(scope.format_standalone_title(chart), _PLOT_LEFT, 52, 20, 58, 2),
            _draw_plot(json.loads(exhibits.render_plot(chart, scope).figure_json)),
            _draw_paragraph(scope.format_source(chart), _PLOT_LEFT, 612, 14, 92, 1, "normal"),
        ]
    document = render_html(
        t'<svg xmlns="http://www.w3.org/2000/svg" width="{PREVIEW_WIDTH}" '
        t'height="{PREVIEW_HEIGHT}" font-family="DejaVu Sans" color="#1d232b" fill="currentColor">'
        t'<rect width="100%" height="100%" fill="#fdfcfa"/>'
        t"{_draw_paragraph(sentence, 40, 76, 30, 21 if parts else 58, 12)}{parts}"
        t'<text x="40" y="596" font-size="34" font-weight="bold" fill="{style.LUCKY}">'
        t"xwins</text></svg>"
    )
    # Matplotlib's fonts are there even on a server that has none of its own.
    fonts = importlib.resources.files("matplotlib") / "mpl-data/fonts/ttf"
    return bytes(resvg_py.svg_to_bytes(svg_string=document, font_dirs=[str(fonts)]))


def _draw_plot(figure: style.Figure) -> Template:
    layout = figure["layout"]
    margin, scale = layout["margin"], min(_MAX_PLOT_SCALE, _PLOT_HEIGHT / layout["height"])
    left = 1.25 * margin["l"]  # The image's font is wider than the page's.
    width = _PLOT_WIDTH / scale - left - 1.25 * margin["r"]
    height = _PLOT_HEIGHT / scale - margin["t"] - margin["b"]
    return (
        t'<g transform="translate({_PLOT_LEFT} {_PLOT_TOP}) scale({scale})">'
        t'<svg x="{left}" y="{margin["t"]}" width="{width}" height="{height}" overflow="visible">'
        t"{svg.render_plot_area(figure)}</svg></g>"
    )


def _draw_paragraph(
    text: str, x: int, y: int, size: int, line_length: int, max_lines: int, weight: str = "bold"
) -> Template:
    printable = "".join(character if character.isprintable() else " " for character in text)
    lines = textwrap.wrap(printable, line_length, max_lines=max_lines, placeholder="…")
    texts = [
        t'<text x="{x}" y="{y + 1.3 * size * index}">{line}</text>'
        for index, line in enumerate(lines)
    ]
    return t'<g font-size="{size}" font-weight="{weight}">{texts}</g>'
