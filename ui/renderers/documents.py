"""Whole HTML documents: a page's first paint, and an embed."""

import base64
import functools
import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from string.templatelib import Template

import plotly

from xwins.core import formats
from xwins.core.cache import cached_on_disk
from xwins.core.text.captions import ATTRIBUTION_NOTICES
from xwins.ui import streamlit_assets
from xwins.ui.charts.style import PLOTLY_CONFIG
from xwins.ui.content import tables
from xwins.ui.content.blocks import Block, Chart, Note, Plot, Table
from xwins.ui.content.excerpts import Excerpt, build_excerpt
from xwins.ui.content.links import Query, format_url
from xwins.ui.content.page import PageRequest
from xwins.ui.markup import Html, render_html
from xwins.ui.renderers import exhibits
from xwins.ui.renderers.html import Location, build_heading, build_paragraph, render_blocks

STATIC_DIRECTORY = Path(__file__).parents[1] / "static"
# Plotly's basic build draws bars and lines at a quarter of the size. Both names hold a version.
(_BASIC_PLOTLY,) = (STATIC_DIRECTORY / "plotly").glob("*.js")
_BASIC_PLOTLY_URL = f"embed/scripts/{_BASIC_PLOTLY.name}"
_FULL_PLOTLY_URL = f"embed/scripts/plotly-for-python-{plotly.__version__}.min.js"
PLOTLY_FILES = frozendict({
    _BASIC_PLOTLY_URL: _BASIC_PLOTLY,
    _FULL_PLOTLY_URL: Path(plotly.__file__).parent / "package_data/plotly.min.js",
})  # fmt: skip
_MAX_LISTED_PARAMETERS = 5
_REFRESH_SECONDS = 3


@dataclass(frozen=True)
class Embed:
    body: Html
    title: str
    query: Query  # The parameters that it depends on.
    script_url: str = ""


@functools.cache
def _read_static(*names: str) -> Html:
    source = "".join((STATIC_DIRECTORY / name).read_text("utf-8") for name in names)
    return Html(streamlit_assets.substitute_selectors(source))


def render_page_document(
    title: str,
    metadata: Mapping[str, str],
    blocks: Iterable[Block],
    location: Location,
    starts_app: bool,
    is_pending: bool,
) -> Html:
    """Render a page that is complete without scripts.

    Args:
        metadata: Open Graph properties and other `<meta>` values, by name.
        starts_app: Load Streamlit, which replaces the static page once it has drawn the same.
        is_pending: Results are still being computed, so without the app the page reloads itself.
    """
    tags = [
        t'<meta {"property" if name.startswith("og:") else "name"}="{name}" content="{value}">'
        for name, value in metadata.items()
    ]
    refresh = t'<meta http-equiv="refresh" content="{_REFRESH_SECONDS}">' if is_pending else t""
    app = t"{streamlit_assets.render_head_tags()}<noscript>{refresh}</noscript>"
    return render_html(
        t'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
        t'<meta name="viewport" content="width=device-width, initial-scale=1">{tags}'
        t'<link rel="icon" href="./favicon.png"><link rel="service-desc" href="./api/openapi.json">'
        t"{app if starts_app else refresh}"
        t"<style>{streamlit_assets.render_font_face()}{_read_static('site.css')}</style></head>"
        t'<body><div id="static-page"><main class="xwins stack">{render_blocks(blocks, location)}'
        t'</main></div><div id="root"></div>'
        t"<script>{{{_read_static('navigation.js', 'sharing.js')}}}</script></body></html>"
    )


@cached_on_disk
def render_embed(request: PageRequest, name: str | None) -> Embed:
    """Render the page's answer over its exhibit `name`, by default its first chart."""
    excerpt = build_excerpt(request, name)
    content, exhibit = excerpt.content, excerpt.exhibit
    query = content.get_used_query()
    if isinstance(exhibit, Table) and (order := request.query.get(tables.ORDER_PARAMETER)):
        query[tables.ORDER_PARAMETER] = order
    texts = [note.text for note in excerpt.notes]
    if not exhibit and request.page.controls:
        texts.append("There is no chart.")
    if unused := [formats.quote_input(each) for each in request.query if each not in query]:
        listed = formats.format_list(unused[:_MAX_LISTED_PARAMETERS])
        texts.append(f"This embed ignores {listed} in its address.")
    location = Location(request.page.path, query)
    exhibit_html, source, script_url = _build_exhibit(excerpt, location)
    is_of_majors = (
        (exhibit and exhibit.selection) or content.selection
    ).dataset.major_league_history
    notices = " ".join(ATTRIBUTION_NOTICES) if exhibit and is_of_majors else ""
    body = render_html(
        t"{render_blocks(map(Note, texts), location)}<h1>{excerpt.answer}</h1>{exhibit_html}"
        t"{_build_embed_footer(source, format_url(request.page.path, query), notices)}"
    )
    return Embed(body, excerpt.answer, query, script_url)


def render_embed_error(message: str, page_url: str) -> Embed:
    return Embed(
        render_html(t"<h1>{message}</h1>{_build_embed_footer('', page_url, '')}"), message, {}
    )


def render_embed_document(embed: Embed, theme: str) -> Html:
    """Its URLs are relative to the site's base, so it works under any base path."""
    scripts = t""
    if embed.script_url:
        scripts = (
            t'<script defer src="{embed.script_url}"></script>'
            t'<script type="module">{_read_static("embed.js")}</script>'
        )
    return render_html(
        t'<!doctype html><html lang="en" class="{theme}"><head><meta charset="utf-8">'
        t'<base href="../" target="_blank"><meta name="viewport" content="width=device-width">'
        t'<meta name="robots" content="noindex"><link rel="icon" href="data:,">'
        t"<title>{embed.title}</title><style>{_read_static('site.css')}</style>{scripts}</head>"
        t'<body><main class="xwins stack embed">{embed.body}</main></body></html>'
    )


@functools.cache
def build_embed_policy() -> str:
    """Return the Content-Security-Policy, under which only Plotly and our one script run."""
    script_hash = base64.b64encode(hashlib.sha256(_read_static("embed.js").encode()).digest())
    return (
        f"default-src 'none'; script-src 'self' 'sha256-{script_hash.decode()}'; "
        "style-src 'unsafe-inline'; img-src data:; base-uri 'self'"
    )


def _build_exhibit(excerpt: Excerpt, location: Location) -> tuple[Template, str, str]:
    """Return the exhibit's HTML, its source line, and the URL of the script that it needs."""
    exhibit = excerpt.exhibit
    if not isinstance(exhibit, Chart | Table):
        return t"", "", ""
    scope = excerpt.content.get_scope(exhibit)
    heading = build_heading(scope.format_standalone_title(exhibit), exhibit.subtitle)
    source = scope.format_source(exhibit)
    if isinstance(exhibit, Table):
        grid, caption = exhibits.render_grid(exhibit, scope, location, is_sortable=False)
        return t"{heading}{grid}{build_paragraph(caption, 'aside')}", source, ""
    plot: Plot = exhibits.render_plot(exhibit, scope)
    is_basic = all(
        each.get("type", "scatter") in ("scatter", "bar") for each in exhibit.figure["data"]
    )
    figure = (
        t'<figure style="--height: {plot.height}px" role="img" '
        t'aria-label="{plot.title}"><div data-figure="{plot.figure_json}" '
        t'data-config="{json.dumps(dict(PLOTLY_CONFIG))}">'
        t"{render_blocks([plot], location)}</div></figure>"
    )
    return t"{heading}{figure}", source, _BASIC_PLOTLY_URL if is_basic else _FULL_PLOTLY_URL


def _build_embed_footer(source: str, page_url: str, notices: str) -> Template:
    return (
        t'<footer><p>{source} <a href="{page_url}">Open in xwins →</a></p>'
        t"<p><small>{notices}</small></p></footer>"
    )
