"""Methods: what is each model, and do we reproduce its paper?"""

import functools

from xwins.core import formats
from xwins.core.analysis.luck.players import load_wpa_correlation
from xwins.core.analysis.papers import build_reproduction_table
from xwins.core.errors import call_if_available
from xwins.core.models import MODELS
from xwins.core.season import Has
from xwins.core.selection.selection import Selection, parse_selection
from xwins.core.sources.mlb import get_major_leagues
from xwins.core.sources.plays import find_plays
from xwins.core.text import methods as text
from xwins.core.text import team_tabs
from xwins.core.text.methods import PAPERS
from xwins.core.text.players import NOT_BLAME, describe_wpa_correlation
from xwins.ui.content.blocks import (
    Answer,
    Aside,
    Blocks,
    Column,
    Columns,
    Formula,
    Heading,
    Links,
    Note,
    Prose,
    Stack,
    Table,
)
from xwins.ui.content.links import build_url
from xwins.ui.content.page import Page
from xwins.ui.content.sections import Tab, build_tabs, catch_errors, fetch_scores, wait_for
from xwins.ui.sections.players import fetch_plays

_FIGURE_COLUMNS = (
    Column("figure", "Figure"),
    Column("published", "Published", str),
    Column("computed", "Ours", str),
)


def build_page(selection: Selection) -> Blocks:
    yield Answer(
        f"There are {len(MODELS)} ways here to say what a team should have won, and "
        f"{len(PAPERS)} papers to check them against.",
        "A model gives each team an expected winning percentage. Over the games that it won or "
        "lost, that makes its expected wins. Luck is real wins minus expected wins.",
    )
    tabs: dict[str, Tab[[Selection]]] = {
        "models": ("Every model", _build_models),
        "innings": ("Where luck falls", _build_innings),
    }
    for key, paper in PAPERS.items():
        tabs[key] = (paper.label, functools.partial(_build_paper, key))
    yield from build_tabs(selection, tabs)(selection)


def _build_models(selection: Selection) -> Blocks:
    yield Aside("RS and RA are runs scored and allowed, and G is games played.")
    for model in MODELS.values():
        users = f" Used by {model.used_by}." if model.used_by else ""
        footnote = f"{model.citation}.{users} Its key is {model.key}, and it needs "
        description = [
            Heading(model.name),
            Prose(model.meaning),
            Aside(f"{footnote}{model.needs[-1].value}."),
        ]
        yield Columns([Stack(description), Formula(model.formula)])
    yield Links({"Which is best?": build_url(selection, "compare")})


def _build_innings(selection: Selection) -> Blocks:
    by_inning = [
        Heading("Luck by inning and situation"),
        *map(Prose, team_tabs.INNING_METHOD_PARAGRAPHS),
        Prose(team_tabs.describe_clutch_correlation()),
    ]
    by_player = [
        Heading("Luck by player"),
        Prose(text.PLAYER_METHOD),
        Prose(NOT_BLAME),
        Prose(describe_wpa_correlation(load_wpa_correlation())),
    ]
    yield Columns([Stack(by_inning), Stack(by_player)])
    yield Links({"See it at work": build_url(selection, "team")})


def _build_paper(key: str, selection: Selection) -> Blocks:
    paper = PAPERS[key]
    description = [
        Heading(paper.label, f"{paper.citation}."),
        Prose(paper.idea),
        Heading("Where we differ, and why"),
        *map(Prose, paper.differences),
        Links({"See it at work": build_url(selection, paper.page)}),
    ]
    yield Columns([Stack(description), Stack(catch_errors(_build_reproduction(key)))])


def _build_reproduction(key: str) -> Blocks:
    dataset, paper = get_major_leagues(), PAPERS[key]  # Whichever data the reader selected.
    if (yield from fetch_scores(dataset, paper.years)):
        return
    plays = None
    if paper.uses_plays:
        season = dataset.load_season(paper.years[0])
        if (yield from fetch_plays(season)):
            return
        plays = call_if_available(find_plays, season)
    call = build_reproduction_table.deferred(key, dataset, plays)
    if (figures := (yield from wait_for(call, "Working out our figures"))) is None:
        return
    if figures["computed"].hasnans:
        seasons = dataset.load_seasons(paper.years)
        years = formats.format_years(each.year for each in seasons if not each.has(Has.SCORES))
        needed = f"game scores of {years}" if years else f"plays of {paper.years[0]}"
        yield Note(f"Our missing figures need the {needed}.")
    yield Table(
        f"{key}-figures",
        text.format_figures(figures),
        _FIGURE_COLUMNS,
        "Its figures, and ours",
        selection=parse_selection(dataset, {}),
    )


PAGE = Page("methods", "Methods", "Methods", build_page)
