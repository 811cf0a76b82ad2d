"""The HTML page at `/api`, which documents the table endpoints."""

import functools
from collections.abc import Mapping
from string.templatelib import Template

from xwins.core.table_api import query
from xwins.core.table_api.common import CommonOptions
from xwins.core.table_api.table import Table
from xwins.core.tables.registry import TABLES, load_table
from xwins.core.text.captions import ATTRIBUTION_NOTICES
from xwins.ui.markup import Html, render_html

_COMMON_OPTIONS = ("season", *CommonOptions.__annotations__)
_STYLE = Html(
    "body{max-width:46rem;margin:auto;padding:1rem;font:1rem/1.45 system-ui,sans-serif}"
    "h2{margin:1.4rem 0 0;font-size:1.15rem}h2+p{margin:.2rem 0}dd{margin:0 0 .4rem 1rem}"
    "code{overflow-wrap:anywhere}summary{cursor:pointer}footer{margin-top:2rem;font-size:.8rem}"
)


@functools.cache
def render_index_page(api_url: str) -> str:
    """Return the page. `api_url` is the URL of `/api/` relative to the page."""
    tables = [load_table(name) for name in TABLES]
    common_options = _render_definitions(_describe_options(tables[0], common=True))
    example = "luck.csv?season=2012&team=BAL"
    return render_html(
        t'<!doctype html><html lang="en"><meta charset="utf-8">'
        t"<title>Data addresses · xwins</title>"
        t'<meta name="viewport" content="width=device-width,initial-scale=1">'
        t'<meta name="color-scheme" content="light dark"><style>{_STYLE}</style>'
        t'<h1>Data addresses</h1><p>Every table of <a href="{api_url}../">xwins</a> has an address '
        t"that ends in <code>.csv</code> or <code>.json</code>, such as "
        t'<a href="{api_url}{example}"><code>api/{example}</code></a>. Give it to a spreadsheet\'s '
        t"<code>IMPORTDATA</code>, or to <code>pandas.read_csv</code>. There is also an "
        t'<a href="{api_url}openapi.json">OpenAPI description</a>.</p>'
        t"<p>{query.describe_limits()}</p><h2>Options of every table</h2>{common_options}"
        t"{[_render_table_section(table) for table in tables]}"
        t"<footer>{[t'<p>{notice}</p>' for notice in ATTRIBUTION_NOTICES]}</footer></html>"
    )


def _render_table_section(table: Table) -> Template:
    sections = {"Options": _describe_options(table, common=False), "Columns": table.columns}
    details = [
        t"<details><summary>{title}</summary>{_render_definitions(descriptions)}</details>"
        for title, descriptions in sections.items()
        if descriptions
    ]
    return t"<h2>{table.name}</h2><p>{table.description}</p>{details}"


def _describe_options(table: Table, common: bool) -> dict[str, str]:
    """Return the common or the table-specific options' descriptions, keyed like `season=YEAR`."""
    descriptions = {}
    for name, option in query.get_endpoint_options(table).items():
        if (name in _COMMON_OPTIONS) == common:
            choices = ["true", "false"] if option.is_flag else table.get_choices(name)
            placeholder = "|".join(choices) or option.metavar or "TEXT"
            descriptions[f"{query.to_query_key(name)}={placeholder}"] = option.description
    return descriptions


def _render_definitions(descriptions: Mapping[str, str]) -> Template:
    items = [t"<dt><code>{term}</code></dt><dd>{text}</dd>" for term, text in descriptions.items()]
    return t"<dl>{items}</dl>"
