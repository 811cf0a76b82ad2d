"""Your league: the part of the page that needs no file. `form` draws the rest."""

import functools
import io

import pandas as pd

from xwins.core.importers import limits
from xwins.core.importers.options import Shape
from xwins.core.selection.selection import Selection
from xwins.core.sources.catalog import list_published_names
from xwins.core.text.upload import PRIVACY_NOTICE, TEMPLATES
from xwins.ui.content.blocks import (
    Answer,
    Aside,
    Blocks,
    Details,
    Download,
    Form,
    Grid,
    Heading,
    Links,
    Markup,
    Prose,
    Stack,
)
from xwins.ui.content.links import format_url
from xwins.ui.content.page import Page
from xwins.ui.markup import render_html

_SHAPE_DESCRIPTIONS = {
    Shape.GAMES: "Both teams and both scores. This allows every page. Leave the scores of "
    "unplayed games empty, and they become the forecast's schedule.",
    Shape.TEAM_GAMES: "A team, its runs scored and its runs allowed. One team's schedule from "
    "Baseball-Reference (“Get table as CSV”) works as it is.",
    Shape.TOTALS: "A row per team, with wins, losses, runs scored and runs allowed. This gives "
    "expected wins and luck.",
}


def build_page(selection: Selection) -> Blocks:
    if selection.attachment:  # The form then gives the answer.
        yield Form()
        if "share" not in selection.query:
            yield Details(_build_templates(), "What a file can look like")
        return
    yield Answer(
        "Upload your league's scores or standings, and every page works on it.", PRIVACY_NOTICE
    )
    yield Markup(render_html(t'<noscript><p class="note">Uploads need JavaScript.</p></noscript>'))
    yield Form()
    if names := list_published_names():
        yield Heading("Leagues published here")
        yield Links({name: format_url("", {"data": name}) for name in names})
    yield Heading("Three kinds of file work")
    yield from _build_templates()


def _read_template(csv_text: str) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(csv_text), dtype=str)


def _build_templates() -> Blocks:
    yield Grid(
        Stack(
            [
                Markup(render_html(t"<h3>{shape.label.capitalize()}</h3>")),
                Prose(description),
                Download(
                    f"{shape}-template",
                    f"Template: {shape.label}",
                    functools.partial(_read_template, TEMPLATES[shape]),
                ),
            ]
        )
        for shape, description in _SHAPE_DESCRIPTIONS.items()
    )
    yield Aside(
        "The usual column names are recognized, in any order. Dates, seasons, leagues and "
        f"divisions are optional. A file may have up to {limits.MAX_ROWS:,} rows and "
        f"{limits.MAX_TEAMS:,} teams."
    )


PAGE = Page("upload", "Your league", "Your league", build_page, is_in_top_menu=True)
