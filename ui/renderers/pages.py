"""A page in the form that is cached: its tables and text as HTML, its controls and plots as data.

A worker builds it. The serving process then only joins strings or draws widgets.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from string.templatelib import Template

from xwins.core.cache import cached_on_disk
from xwins.core.text.captions import ATTRIBUTION_NOTICES
from xwins.ui.content import blocks
from xwins.ui.content.assembly import Content, build_content
from xwins.ui.content.blocks import Block, Markup, map_blocks, walk_blocks
from xwins.ui.content.links import Query, encode_selection, format_url
from xwins.ui.content.page import Page, PageRequest
from xwins.ui.markup import render_html
from xwins.ui.renderers import exhibits
from xwins.ui.renderers.html import Location


@dataclass(frozen=True)
class RenderedPage:
    title: str
    description: str  # The answer, after any notes that precede it. Empty while it may change.
    query: Query  # With the season and team written out.
    selection_query: Query  # What links to other pages carry.
    latest_day: str  # Of a season in progress, which a copied link must keep meaning.
    is_final: bool  # Whether the URL names its season, which is over and will not change.
    blocks: tuple[Block, ...]

    @property
    def is_pending(self) -> bool:
        return any(isinstance(block, blocks.Pending) for block in walk_blocks(self.blocks))


@cached_on_disk
def render_page(request: PageRequest) -> RenderedPage:
    content = build_content(request)
    rendered = tuple(map_blocks(content.blocks, lambda block: render_exhibit(block, content)))
    selection = content.selection
    season = selection.season
    is_requested_season = request.query.get("season") == str(selection.year)
    is_moving = request.page.date_parameters and not selection.whole_season.finished
    return RenderedPage(
        title=content.title,
        description=_describe_page(rendered),
        query=content.query,
        selection_query=encode_selection(selection),
        latest_day=str(season.date_span[1]) if is_moving and season.date_span else "",
        is_final=is_requested_season and selection.whole_season.finished,
        blocks=rendered,
    )


def _describe_page(items: Sequence[Block]) -> str:
    notes = []
    for block in walk_blocks(items):
        match block:
            case blocks.Note(text):
                notes.append(text)
            case blocks.Answer(text, is_provisional=False):
                return " ".join([*notes, text])
            case blocks.Answer() | blocks.Pending():
                break
    return ""


def render_exhibit(block: Block, content: Content) -> Block:
    """Replace a chart, table or download by blocks that hold no DataFrame. Return others as is."""
    match block:
        case blocks.Chart():
            return blocks.Stack(exhibits.render_chart(block, content.get_scope(block)))
        case blocks.Table():
            location = Location(content.request.page.path, content.query)
            return exhibits.render_table(block, content.get_scope(block), location)
        case blocks.Download():
            return exhibits.render_download(block, content.get_scope(block))
    return block


def build_header(pages: Sequence[Page], current: Page, query: Query, latest_day: str) -> Markup:
    """Build the top menu, whose links carry `query`. Models is its last item but one."""
    *leading, last = (_build_link(page, current, query) for page in pages if page.is_in_top_menu)
    models = [_build_link(page, current, query) for page in pages if not page.is_in_top_menu]
    home = format_url("", {name: value for name, value in query.items() if name != "team"})
    label = "" if current.is_in_top_menu else current.label
    return Markup(
        render_html(
            t'<header class="top"><a class="brand" href="{home}">xwins</a>'
            t'<span class="page-label">{label}</span><nav aria-label="Pages">{leading}'
            t'<details class="dropdown"><summary>Models</summary><div class="options">{models}'
            t"</div></details>{last}</nav>"
            t'<button data-copy-link="{latest_day}">Copy link</button></header>'
        )
    )


def build_footer(pages: Sequence[Page], current: Page, query: Query) -> Markup:
    models = [_build_link(page, current, query) for page in pages if not page.is_in_top_menu]
    notices = [t"<p>{notice}</p>" for notice in ATTRIBUTION_NOTICES]
    return Markup(
        render_html(
            t'<footer><nav class="arrows" aria-label="Models">{models}</nav>{notices}</footer>'
        )
    )


def _build_link(page: Page, current: Page, query: Query) -> Template:
    marker = t' aria-current="page"' if page.path == current.path else t""
    return t'<a href="{format_url(page.path, query)}"{marker}>{page.label}</a>'
