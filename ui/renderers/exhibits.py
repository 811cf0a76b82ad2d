"""Charts, tables and downloads as HTML, each above its source line and its Share menu."""

import re
from collections.abc import Iterator
from string.templatelib import Template
from urllib.parse import quote, quote_plus

import numpy as np
import pandas as pd
import plotly.io

from xwins.ui.charts import style
from xwins.ui.content import tables
from xwins.ui.content.blocks import Block, Chart, Column, Download, Exhibit, Markup, Plot, Table
from xwins.ui.content.links import build_url
from xwins.ui.content.scope import Scope
from xwins.ui.markup import Html, render_html
from xwins.ui.renderers.html import Location, build_heading, build_paragraph

_TABLE_ROW_PIXELS = 34
_TONES = frozendict({"+": "lucky", "−": "unlucky"})


def render_chart(chart: Chart, scope: Scope) -> list[Block]:
    """Return the chart's header, plot and footer."""
    plot = render_plot(chart, scope)
    header = (
        t'<div class="heading chart-head" data-chart="{chart.name}" '
        t'data-team-url="{build_url(scope.selection, "team")}"><h2>{plot.title}</h2>'
        t"{build_paragraph(chart.subtitle, 'aside')}</div>"
    )
    image_buttons = [
        t'<button data-save-image="{kind}">{label}</button>'
        for kind, label in (("wide", "Wide PNG"), ("square", "Square PNG"), ("svg", "SVG"))
    ]
    footer = _build_footer(chart, scope, scope.format_source(chart), image_buttons, plot.height)
    return [Markup(render_html(header)), plot, Markup(render_html(footer))]


def render_plot(chart: Chart, scope: Scope) -> Plot:
    figure_json = plotly.io.to_json(chart.figure, validate=False)
    return Plot(
        chart.name, scope.format_title(chart), figure_json, chart.figure["layout"]["height"]
    )


def render_table(table: Table, scope: Scope, location: Location) -> Markup:
    grid, caption = render_grid(table, scope, location, is_sortable=len(table.rows) > 2)
    heading = build_heading(scope.format_title(table), table.subtitle) if table.title else t""
    height = _TABLE_ROW_PIXELS * (min(len(table.rows), table.limit) + 1)
    footer = _build_footer(table, scope, caption, _build_data_actions(table, scope), height)
    return Markup(render_html(t'<div class="exhibit">{heading}{grid}{footer}</div>'))


def render_download(download: Download, scope: Scope) -> Markup:
    url = scope.build_download_url(download)
    link = t'<a href="{url}" rel="nofollow" download>{download.label}</a>'
    if download.endpoint is None:
        return Markup(render_html(t'<p class="aside">{link}</p>'))
    actions = _build_data_actions(download, scope)
    return Markup(render_html(_build_footer(download, scope, link, actions, 0)))


def render_grid(
    table: Table, scope: Scope, location: Location, is_sortable: bool
) -> tuple[Html, str]:
    """Return the first `table.limit` rows in the query's order, and the caption for them."""
    order = tables.parse_sort_orders(location.query).get(table.name)
    table, caption = tables.arrange_table(table, order)
    caption += [f"{each.heading}: {each.description}" for each in table.columns if each.description]
    if len(table.rows) > table.limit:
        counts = f"{table.limit:,} of {len(table.rows):,}"
        caption.append(f"Showing {counts} rows. Sorting and the download use all.")
    return _render_rows(table, scope, location, is_sortable), " ".join(caption)


def _render_rows(table: Table, scope: Scope, location: Location, is_sortable: bool) -> Html:
    rows = table.rows.head(table.limit)
    team_seasons = _list_team_seasons(rows, scope)
    cells = [_render_cells(rows, each, team_seasons, scope, location) for each in table.columns]
    selection = scope.selection
    selected = (selection.team, selection.year) if selection.has_explicit_team else None
    is_selected = [pair == selected for pair in team_seasons]
    if all(is_selected):
        is_selected = [False] * len(rows)
    groups = rows[table.group_by].tolist() if table.group_by else [""] * len(rows)
    bodies: dict[str, list[str]] = {}
    for group, is_marked, *row in zip(groups, is_selected, *cells, strict=True):
        opening = '<tr class="selected">' if is_marked else "<tr>"
        bodies.setdefault(group, []).append(f"{opening}{''.join(row)}</tr>")
    body = [
        t"<tbody>{_build_group_row(group, len(cells))}{Html(''.join(lines))}</tbody>"
        for group, lines in bodies.items()
    ]
    head = [_build_header_cell(table, each, location, is_sortable) for each in table.columns]
    label = table.title or table.name.replace("-", " ")
    return render_html(
        t'<div class="table" tabindex="0" role="region" aria-label="{label}">'
        t"<table><thead><tr>{head}</tr></thead>{body}</table></div>"
    )


def _build_group_row(group: str, column_count: int) -> Template:
    row = t'<tr class="group"><th scope="rowgroup" colspan="{column_count}">{group}</th></tr>'
    return row if group else t""


def _build_header_cell(
    table: Table, column: Column, location: Location, is_sortable: bool
) -> Template:
    orders = tables.parse_sort_orders(location.query)
    order = orders.get(table.name)
    label: object = column.heading
    if is_sortable and column.heading:
        encoded = tables.encode_sort_orders(
            {**orders, table.name: tables.get_next_order(column, order)}
        )
        attributes = t' data-focus-id="{table.name}.{column.key}"'
        label = location.render_link({tables.ORDER_PARAMETER: encoded}, label, attributes)
    sort = t""
    if order and order.key == column.key:
        sort = t' aria-sort="{"descending" if order.is_descending else "ascending"}"'
    css_class = _get_cell_class(column, "bar" * (column.style == "bar"))
    return t'<th scope="col" class="{css_class}"{sort}>{label}</th>'


def _get_cell_class(column: Column, *extra: str) -> str:
    classes = ["text" * (not column.format), "optional" * column.is_optional, *extra]
    return " ".join(filter(None, classes))


def _list_team_seasons(rows: pd.DataFrame, scope: Scope) -> list[tuple[str, int]]:
    teams = rows["team"].tolist() if "team" in rows else [""] * len(rows)
    seasons = rows["season"].tolist() if "season" in rows else [scope.selection.year] * len(rows)
    return list(zip(teams, seasons, strict=True))


def _render_cells(
    rows: pd.DataFrame,
    column: Column,
    team_seasons: list[tuple[str, int]],
    scope: Scope,
    location: Location,
) -> list[Html]:
    values = rows[column.key]
    texts = tables.format_cells(column, values)
    contents: list[object] = list(texts)
    if column.style == "team":
        contents = list(_render_team_links(texts, team_seasons, scope))
    elif column.link_key:
        contents = [
            location.render_link(target, text) if pd.notna(target) and target and text else text
            for text, target in zip(texts, rows[column.link_key].tolist(), strict=True)
        ]
    if column.suffix_key:
        contents = [
            t"{content}\N{NO-BREAK SPACE}{suffix}" if suffix else content
            for content, suffix in zip(contents, rows[column.suffix_key].tolist(), strict=True)
        ]
    openings = _render_cell_openings(column, values, texts)
    return [
        Html(f"{opening}{render_html(content)}</td>")
        for opening, content in zip(openings, contents, strict=True)
    ]


def _render_cell_openings(column: Column, values: pd.Series, texts: list[str]) -> list[str]:
    """Return each cell's `<td>` tag. `--size` is the length of a bar or the depth of a shade."""
    css_class = _get_cell_class(column)
    if column.style in ("plain", "team"):
        return [f'<td class="{css_class}">' if css_class else "<td>"] * len(texts)
    sizes = np.nan_to_num(np.abs(values.to_numpy(float, na_value=0)))
    if column.style != "odds":
        sizes /= sizes.max(initial=0) or 1
    return [
        f'<td class="{_get_cell_class(column, column.style, _TONES.get(text[:1], ""))}" '
        f'style="--size:{size:.2f}">'
        for text, size in zip(texts, sizes.tolist(), strict=True)
    ]


def _render_team_links(
    texts: list[str], team_seasons: list[tuple[str, int]], scope: Scope
) -> Iterator[Html]:
    selection = scope.selection
    colors = style.map_club_colors(selection.dataset)
    urls = {
        season: build_url(selection, "team", season=season, team=None, league=None)
        for season in {season for _, season in team_seasons}
    }
    for text, (team, season) in zip(texts, team_seasons, strict=True):
        mark = (
            t' class="team" style="--mark:{color}"'
            if (color := colors.get((team, season)))
            else t""
        )
        yield render_html(t'<a{mark} href="{urls[season]}&amp;team={quote_plus(team)}">{text}</a>')


def _build_data_actions(exhibit: Table | Download, scope: Scope) -> list[Template]:
    actions = [
        t'<a href="{scope.build_download_url(exhibit)}" rel="nofollow" download>Download CSV</a>'
    ]
    if url := exhibit.endpoint and scope.build_endpoint_url(exhibit.endpoint):
        actions.append(t'<a href="{url}" rel="nofollow" data-copy-url>Copy data address</a>')
    return actions


def _build_footer(
    exhibit: Exhibit, scope: Scope, caption: str | Template, actions: list[Template], height: int
) -> Template:
    """Render `caption` beside the Share menu. `height` is the exhibit's own, in pixels."""
    if not isinstance(exhibit, Download) and (url := scope.build_embed_url(exhibit)):
        actions = [*actions, t'<a href="{url}" rel="nofollow" data-embed="{height}">Embed code</a>']
    title = scope.format_standalone_title(exhibit)
    return (
        t'<div class="exhibit-foot" data-block="{exhibit.name}" '
        t'data-title="{_encode_attribute(title)}" data-file="{scope.format_file_stem(exhibit)}">'
        t'<p class="aside">{caption}</p><details class="dropdown share">'
        t'<summary>Share</summary><div class="options">{actions}</div></details></div>'
    )


def _encode_attribute(text: str) -> str:
    """Percent-encode angle brackets: Streamlit drops an attribute that holds `</title` or `-->`."""
    return re.sub("[%<>]", lambda match: quote(match[0]), text)
