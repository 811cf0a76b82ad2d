"""Builds a page's content in the test's own process, with every slow result computed."""

import dataclasses
from urllib.parse import parse_qsl, urlsplit

import plotly.graph_objects as go

from xwins.core.sources.catalog import open_dataset
from xwins.pages.site import PAGES
from xwins.ui.content import blocks, controls, tables
from xwins.ui.content.assembly import build_content
from xwins.ui.content.links import apply_changes, format_url
from xwins.ui.content.page import PageRequest
from xwins.ui.renderers.html import Location, render_blocks
from xwins.ui.renderers.pages import render_exhibit


def build_request(url, dataset=None, attachment=None):
    """Return the request for a URL such as `/team?season=2012`, by default of the URL's dataset."""
    parts = urlsplit(url.removeprefix("."))
    query = dict(parse_qsl(parts.query))
    page = next(page for page in PAGES if page.path == parts.path.strip("/"))
    dataset = dataset or open_dataset(query.get("data", "mlb"))
    return PageRequest(page, dataset, query, attachment=attachment)


class BuiltPage:
    def __init__(self, request):
        self.request = request
        self.content = build_content(request)
        self.blocks = list(blocks.walk_blocks(self.content.blocks))
        self.location = Location(request.page.path, self.content.query)
        self.exhibits = {block.name: block for block in self.find_blocks(blocks.Exhibit)}
        assert len(self.exhibits) == len(self.find_blocks(blocks.Exhibit)), "duplicate names"
        for exhibit in self.exhibits.values():
            render_exhibit(exhibit, self.content)

    def find_blocks(self, block_type):
        return [block for block in self.blocks if isinstance(block, block_type)]

    @property
    def answer(self):
        return self.find_blocks(blocks.Answer)[0].text

    @property
    def notes(self):
        return [note.text for note in self.find_blocks(blocks.Note)]

    @property
    def charts(self):
        return self.find_blocks(blocks.Chart)

    @property
    def controls(self):
        """By key, or else by parameter."""
        return {each.key or each.name: each for each in self.find_blocks(controls.Control)}

    @property
    def links(self):
        """The URLs of text links and buttons, by label."""
        targets = {each.label: each.changes for each in self.find_blocks(controls.Button)}
        for block in self.find_blocks(blocks.Links | blocks.Note):
            targets |= block.links
        return {label: self.location.resolve(target) for label, target in targets.items()}

    @property
    def text(self):
        """All that a reader sees but for controls and plots, with single spaces."""
        return " ".join(" ".join(map(self._extract_text, self.blocks)).split())

    def get_cells(self, name):
        """Return the table `name` as shown: a dict of cell texts by heading for each row."""
        order = tables.parse_sort_orders(self.request.query).get(name)
        table, _ = tables.arrange_table(self.exhibits[name], order)
        rows = table.rows.head(table.limit)
        cells = [tables.format_cells(column, rows[column.key]) for column in table.columns]
        headings = [column.heading for column in table.columns]
        return [dict(zip(headings, row, strict=True)) for row in zip(*cells, strict=True)]

    def pick(self, name, value):
        """Return the page after the reader picks `value` in the control `name`."""
        query = apply_changes(self.content.query, self.controls[name].get_changes(value))
        return self.follow(format_url(self.request.page.path, query))

    def follow(self, url):
        return open_page(url, self.request.dataset, self.request.attachment)

    def validate_charts(self):
        """Check every figure against Plotly's schema, and that the static renderer draws it."""
        render_blocks([render_exhibit(chart, self.content) for chart in self.charts], self.location)
        assert all(go.Figure(chart.figure).data for chart in self.charts)
        return self

    def _extract_text(self, block):
        match block:
            case blocks.Table():
                cells = (" ".join(row.values()) for row in self.get_cells(block.name))
                headings = (f"{each.heading} {each.description}" for each in block.columns)
                return " ".join([block.title, block.subtitle, *headings, *cells])
            case blocks.Chart():
                source = self.content.get_scope(block).format_source(block)
                return f"{block.title} {block.subtitle} {source}"
            case blocks.Figures():
                return " ".join(f"{label} {value}" for label, value in block.values.items())
            case blocks.Links():
                return " ".join(block.links)
            case controls.Control() | blocks.Menu() | blocks.Row():
                return ""
        names = ("title", "text", "detail", "footnote", "label", "html")
        fields = {field.name for field in dataclasses.fields(block)}
        return " ".join(getattr(block, name) for name in names if name in fields)


def open_page(url, dataset=None, attachment=None):
    """Build the page, and build it again if it downloaded a season, as the scheduler does."""
    request = build_request(url, dataset, attachment)
    fingerprint = request.fingerprint
    page = BuiltPage(request)
    return page if request.fingerprint == fingerprint else BuiltPage(request)


def open_every_tab(url, dataset=None):
    """Yield the page as it opens, and then on each other tab, with its charts validated."""
    page = open_page(url, dataset)
    yield page.validate_charts()
    if bar := page.controls.get("tab"):
        for tab in bar.options.keys() - {bar.value}:
            yield page.pick("tab", tab).validate_charts()
