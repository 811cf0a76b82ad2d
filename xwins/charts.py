"""The dashboard's charts, as Plotly figures.

Each function returns its page's first chart, or that of the tab `tab`, or the chart named `block`.
It takes a season and the tables' common options (`team`, `through`, `file`…). Any other option is
one of the page's query parameters.
"""

import textwrap
from collections.abc import Mapping
from typing import Any

import plotly.graph_objects as go

from xwins.core import escape, formats
from xwins.core.errors import Unavailable, UserError
from xwins.core.table_api.common import CommonOptions
from xwins.core.table_api.context import TableContext
from xwins.core.table_api.options import to_list
from xwins.core.tables.registry import load_table
from xwins.pages.site import PAGES
from xwins.ui.content.assembly import Content
from xwins.ui.content.blocks import Chart
from xwins.ui.content.excerpts import build_excerpt
from xwins.ui.content.page import Page, PageRequest
from xwins.ui.content.scope import Scope
from xwins.ui.content.sections import is_exporting

# A font size in pixels, and the characters per line at Plotly's default width.
_TITLE_STYLE, _CAPTION_STYLE = (17, 72), (12, 105)
_LINE_SPACING = 1.3
_PADDING_PIXELS = 14


def league(season: int | None = None, **options: Any) -> go.Figure:
    """Every team's luck against its expected wins. Its options include `model`."""
    return _build_chart("league", season, options)


def team(season: int | None = None, *, team: str, **options: Any) -> go.Figure:
    """Where one team's wins came from. Its options include `model`."""
    return _build_chart("team", season, options | {"team": team})


def forecast(season: int | None = None, **options: Any) -> go.Figure:
    """Projected wins, with their ranges. Its options include `race`, `assume` and `adjust`."""
    return _build_chart("forecast", season, options)


def history(season: int | str | range | None = None, **options: Any) -> go.Figure:
    """The team-seasons of a range of years. Its options include `where`, `sort` and `first`."""
    return _build_chart("history", season, options)


def conditional(season: int | None = None, *, team: str, **options: Any) -> go.Figure:
    """A team's wins in replays of the season with the same runs. Its options include `weights`."""
    return _build_chart("conditional", season, options | {"team": team})


def opponents(season: int | None = None, **options: Any) -> go.Figure:
    """What each team's schedule was worth."""
    return _build_chart("opponents", season, options)


def weibull(season: int | None = None, *, team: str, **options: Any) -> go.Figure:
    """A team's runs under their curves. Its options include `side`, `components` and `method`."""
    return _build_chart("weibull", season, options | {"team": team})


def transitions(season: int | None = None, *, team: str, **options: Any) -> go.Figure:
    """A team's states, and the odds of each next year. Its options include `states` and `years`."""
    return _build_chart("transitions", season, options | {"team": team})


def compare(season: int | str | range | None = None, **options: Any) -> go.Figure:
    """Each model's average miss. Its options include `models`, `formula` and `predict`."""
    return _build_chart("compare", season, options)


def _build_chart(slug: str, season: object, options: dict[str, Any]) -> go.Figure:
    page = next(page for page in PAGES if page.slug == slug)
    name = options.pop("block", None)
    page_names = [key for key in options if key not in CommonOptions.__annotations__]
    page_query = {key: text for key in page_names if (text := _encode_option(options.pop(key)))}
    request = _build_request(page, season, options, page_query)

    excerpt = build_excerpt(request, name)
    if notes := excerpt.content.selection.notes:  # A page substitutes a value; a function fails.
        raise UserError(notes[0])
    if not isinstance(chart := excerpt.exhibit, Chart):
        if chart:
            raise UserError(f"The block {formats.quote_input(chart.name)} is a table, not a chart.")
        raise Unavailable(" ".join([excerpt.answer, *(note.text for note in excerpt.notes)]))
    figure = _add_captions(chart, excerpt.content.get_scope(chart))
    dates = request.query.keys() & {"from", "through"}
    _reject_unused_options(excerpt.content, [*page_query, *sorted(dates)])
    return figure


def _encode_option(value: object) -> str:
    """Return `value` as a query parameter's text, which is empty for None."""
    if isinstance(value, Mapping):
        return ",".join(f"{key}:{item}" for key, item in value.items())
    if isinstance(value, range):
        return f"{value.start}-{value.stop - 1}"
    return ",".join(str(int(item) if isinstance(item, bool) else item) for item in to_list(value))


def _build_request(
    page: Page, season: object, options: Mapping[str, object], page_query: Mapping[str, str]
) -> PageRequest:
    common: Any = load_table("wins").validate_arguments(season, **options)
    season_text = common["season"]
    context = TableContext(season_text, common)
    years = context.team_filter.years
    takes_range = page.slug in ("compare", "history")
    if season_text and len(years) > 1 and not takes_range:
        raise UserError(f"This chart is of one season, not of {formats.format_years(years)}.")
    values = {
        "years": season_text and takes_range and f"{years[0]}-{years[-1]}",
        "season": years[-1],
        "team": common["team"] and context.team_filter.teams["team"].iloc[-1],
        "league": ",".join(common["league"] or ()),
        "from": common["from_"],
        "through": common["through"],
    }
    query = {key: str(value) for key, value in values.items() if value}
    return PageRequest(page, context.dataset, {**query, **page_query})


def _reject_unused_options(content: Content, names: list[str]) -> None:
    """Raise `UserError` for any of `names` that the page does not read, such as a misspelling."""
    with is_exporting.set(True):
        # The page is lazy, and may read a parameter only after the chart.
        while unused := [name for name in names if name not in content.get_used_query()]:
            if next(content.blocks, None) is None:
                listed = formats.format_list(list(map(formats.quote_input, unused)), "or")
                raise UserError(f"This view of {content.request.page.name} has no option {listed}.")


def _add_captions(chart: Chart, scope: Scope) -> go.Figure:
    """Return the chart's figure with the title, subtitle and source line of its saved image."""
    title, title_height = _wrap_text(scope.format_standalone_title(chart), *_TITLE_STYLE)
    subtitle, subtitle_height = _wrap_text(chart.subtitle, *_CAPTION_STYLE)
    source, source_height = _wrap_text(f"xwins · {scope.format_source(chart)}", *_CAPTION_STYLE)
    figure = go.Figure(chart.figure)
    margin, caption_font = figure.layout.margin, {"size": _CAPTION_STYLE[0]}
    top = title_height + subtitle_height + 2 * _PADDING_PIXELS
    bottom = source_height + _PADDING_PIXELS
    figure.add_annotation(
        text=source,
        name="source",
        font=caption_font,
        align="left",
        showarrow=False,
        xref="paper",
        yref="paper",
        x=0,
        y=0,
        xanchor="left",
        yanchor="top",
        xshift=_PADDING_PIXELS - margin.l,
        yshift=-margin.b,
    )
    return figure.update_layout(
        title={
            "text": title,
            "font": {"size": _TITLE_STYLE[0]},
            "subtitle": {"text": subtitle, "font": caption_font},
            "x": 0,
            "y": 1,
            "yanchor": "top",
            "pad": {"l": _PADDING_PIXELS, "t": 2 * _PADDING_PIXELS},
        },
        template="plotly_white",
        margin={"t": margin.t + top, "b": margin.b + bottom},
        height=figure.layout.height + top + bottom,
    )


def _wrap_text(text: str, font_size: int, line_length: int) -> tuple[str, int]:
    """Return `text` escaped and with line breaks, since Plotly adds none, and its pixel height."""
    lines = textwrap.wrap(text, line_length, break_on_hyphens=False)
    markup = "<br>".join(map(escape.escape_chart_text, lines))
    return markup, round(len(lines) * font_size * _LINE_SPACING)
