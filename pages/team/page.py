"""Team: why is this team's record not what it earned, and what did that cost?"""

import contextlib

import pandas as pd

from xwins.core.analysis.luck.innings import BREAKDOWNS
from xwins.core.errors import Unavailable
from xwins.core.selection.history import list_similar_searches
from xwins.core.selection.results import TeamSummary, can_replay_race, summarize_team
from xwins.core.selection.selection import Selection
from xwins.core.text import team as text
from xwins.core.text import team_tabs as tab_text
from xwins.core.text.league import describe_model_gap
from xwins.pages.team import charts, comparisons, games, models, players
from xwins.ui.content.blocks import (
    Answer,
    Block,
    Blocks,
    Chart,
    Columns,
    Heading,
    Links,
    LinkTarget,
    Prose,
    Stack,
)
from xwins.ui.content.controls import Choice
from xwins.ui.content.links import build_url, format_url
from xwins.ui.content.page import ALL_CONTROLS, Page
from xwins.ui.content.sections import Tab, build_tabs, catch_errors, is_exporting

_FIRST_YEAR_OF_BULLPENS = 1960  # Before that, starters often finished their games.
_BREAKDOWN_LABELS = frozendict(situation="By situation", inning="By inning")
_RELATED_PAGES = frozendict(
    conditional="How else could it have gone?",
    opponents="How hard was the schedule?",
    transitions="How do such teams rise and fall?",
)


def build_page(selection: Selection) -> Blocks:
    summary = summarize_team(selection)
    pending, key_players = _collect_blocks(players.describe_key_players(selection))
    paragraph = text.describe_team_season(
        selection.season, selection.team, selection.model, summary, key_players
    )
    yield Answer(text.build_team_headline(selection), paragraph)
    tabs: dict[str, Tab[[Selection]]] = {
        "margins": ("Why", lambda selection: _build_reasons(selection, summary)),
        "key-games": ("Players and games", _build_players_and_games),
        "season": ("Game by game", games.build_season),
        "real": ("For real?", comparisons.build_outlook),
        "models": ("Deserved", lambda selection: models.build_deserved(selection, summary)),
        "history": ("History", comparisons.build_history),
    }
    default_tab = "real" if summary.luck is None else "margins"
    yield from build_tabs(selection, tabs, default_tab)(selection)
    yield Links({label: build_url(selection, path) for path, label in _RELATED_PAGES.items()})
    yield from pending


def _collect_blocks[T](blocks: Blocks[T]) -> tuple[list[Block], T]:
    """Run `blocks` to its end, and return what it yielded and its return value."""
    collected = []
    try:
        while True:
            collected.append(next(blocks))
    except StopIteration as stop:
        return collected, stop.value


def _build_players_and_games(selection: Selection) -> Blocks:
    blocks = list(catch_errors(players.build_players(selection)))
    key_games = catch_errors(games.build_key_games(selection))
    # Without plays, `blocks` is a line on what they would add.
    has_players = any(isinstance(block, Columns) for block in blocks)
    yield from (*blocks, *key_games) if has_players else (*key_games, *blocks)


def _build_reasons(selection: Selection, summary: TeamSummary) -> Blocks:
    """Yield the chart of the main reason beside its rarity, and then the close games."""
    luck = summary.luck
    searches = list_similar_searches(selection, luck)
    links: dict[str, LinkTarget] = {
        label: format_url("history", query) for label, query in searches.items()
    }
    if luck is None:
        yield Links(links)
    else:
        if can_replay_race(selection):
            links["Did luck decide the race?"] = {"tab": "models"}
        if summary.innings is None:
            chart, *details = models.build_ladder(selection, luck["expected_wins"])
        else:
            chart, details = Stack(_build_breakdown(selection, summary, summary.innings, luck)), []
        context = Stack([*_build_rarity(selection, luck), Links(links)])
        yield Columns([chart, context], weights=(3, 2))
        yield from details
    if summary.situations is not None and len(summary.situations):
        yield from games.build_records(selection, summary.situations)


def _build_breakdown(
    selection: Selection, summary: TeamSummary, innings: pd.Series, luck: pd.Series
) -> Blocks:
    by = Choice("by", "Split", _BREAKDOWN_LABELS, style="pills", hides_label=True).read(selection)
    subtitle = ["Wins gained or lost by when the runs came."]
    if by.value == "situation":
        title = tab_text.describe_main_cause(summary.causes, luck)
        highlighted = [cause.situation for cause in summary.causes]
        subtitle.append("Late and close: the 7th on, within two runs. Lopsided: four or more.")
    else:
        title = tab_text.describe_largest_inning_part(innings)
        side, stage = tab_text.find_largest_inning_part(innings)
        highlighted = [stage]
        if (side, stage) == ("pitching", "late") and selection.year >= _FIRST_YEAR_OF_BULLPENS:
            subtitle.append("Late pitching is mostly the bullpen.")
    if model_gap := describe_model_gap(selection.model):
        subtitle.append(f"Other {model_gap}")
    figure = charts.plot_breakdown(innings, BREAKDOWNS[by.value], luck["luck"], highlighted)
    yield Chart("reason", figure, title, " ".join(subtitle))
    yield by


def _build_rarity(selection: Selection, luck: pd.Series) -> Blocks:
    yield Heading("How unusual is it?")
    season, rank = selection.season, ""
    if not (selection.model.slow or text.is_typical_luck(luck) or is_exporting.get()):
        with contextlib.suppress(Unavailable):
            if (history := (yield from comparisons.wait_for_luck_history(selection))) is not None:
                is_whole_season = season.finished and not season.date_range
                rank = text.describe_historical_rank(history, luck, is_whole_season)
    yield Prose(f"{rank} {text.describe_rarity(luck)}".strip())


PAGE = Page(
    "team",
    "Team",
    "Team explorer",
    build_page,
    ALL_CONTROLS,
    requires_team=True,
    is_in_top_menu=True,
)
