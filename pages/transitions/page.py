"""Fuzzy transition matrix: what becomes of teams like this, and what drives it?"""

from dataclasses import dataclass, replace

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.transitions import chain as chain_tables
from xwins.core.analysis.transitions.backtest import run_backtest
from xwins.core.analysis.transitions.chain import Chain, fit_chain
from xwins.core.analysis.transitions.outlook import (
    StateOutlook,
    build_outlook_table,
    find_next_record,
)
from xwins.core.errors import Unavailable
from xwins.core.models import MODELS
from xwins.core.selection.forecast import OUTLOOK_TAB
from xwins.core.selection.selection import Selection
from xwins.core.selection.transitions import build_team_outlook
from xwins.core.text import transitions as text
from xwins.core.text.captions import format_period, format_team_title
from xwins.pages.transitions import charts, factors
from xwins.pages.transitions.settings import Settings, read_settings
from xwins.ui.charts import style
from xwins.ui.content.blocks import (
    Answer,
    Block,
    Blocks,
    Chart,
    Column,
    Columns,
    Details,
    Download,
    Heading,
    Links,
    Prose,
    Stack,
    Table,
    map_blocks,
)
from xwins.ui.content.controls import Button, Choice
from xwins.ui.content.links import build_url
from xwins.ui.content.page import TEAM_CONTROLS, Page
from xwins.ui.content.sections import Tab, apply_scope, catch_errors, read_tab_bar, wait_for

_STATE_COLUMNS = (
    Column("name", "State"),
    Column("wins", "Wins", str, "where it is the likeliest state, per 162 games."),
    Column("peak", "Peak", ".0f", "where a team is wholly in it."),
    Column("average_wins", "Average", ".0f", is_optional=True),
    Column("seasons", "Seasons", ",d"),
    Column(
        "long_run",
        "Long run",
        text.format_percent,
        "the share of years that any team spends in it.",
        style="odds",
    ),
)
_SEASON_COLUMNS = (
    Column("season", "Season"),
    Column("name", "Team", style="team"),
    Column("record", "W–L", str),
    Column("next_record", "Next year", str),
    Column(
        "change",
        "Change",
        lambda wins: formats.format_signed(wins, 0),
        "in wins per 162 games.",
        style="signed",
    ),
)
_BACKTEST_COLUMNS = (
    Column("predictor", "Odds from"),
    Column("rmse", "Typical miss", ".2f", "root mean square, in wins per 162 games."),
    Column("right_state", "Right state", ".1%", "how often the likeliest state came true."),
    Column(
        "ranked_probability_score",
        "Odds error",
        ".4f",
        "the ranked probability score, which is 0 for perfect odds.",
    ),
)
_MAX_SEASON_ROWS = 40


@dataclass(frozen=True)
class _Context:
    selection: Selection
    settings: Settings
    chain: Chain
    outlook: StateOutlook | None  # None if the team is in no state.

    @property
    def team_title(self) -> str:
        return format_team_title(self.selection.season, self.selection.team)


def build_page(selection: Selection) -> Blocks:
    settings, controls = read_settings(selection)
    try:
        chain = fit_chain(selection.dataset, settings.scope, settings.config)
    except Unavailable as reason:
        yield Answer("These seasons cannot say what becomes of teams like this.", str(reason))
        yield controls
        yield Links({"See this page on the simulated sample league": "./transitions?data=sample"})
        return
    outlook = yield from catch_errors(_build_answer(selection, chain))
    bar = read_tab_bar(selection, {key: label for key, (label, _) in _TABS.items()})
    yield bar
    yield controls
    # The factors are fitted on single seasons, not on the chain's pairs.
    is_paired = bar.value != "factors"
    sample = text.describe_sample(chain) if is_paired else formats.format_years(settings.years)
    source = f"{selection.dataset.label}: {sample}."

    def set_source(block: Block) -> Block:
        if not isinstance(block, Chart):
            return block
        return replace(block, source=f"{source} {block.source}".strip())

    tab = catch_errors(_TABS[bar.value][1](_Context(selection, settings, chain, outlook)))
    yield from apply_scope(map_blocks(tab, set_source), years=settings.years)
    links = {"Was their record earned?": build_url(selection, "team")}
    if not selection.season.finished:
        links["Where will they finish?"] = build_url(selection, "forecast")
    elif outlook and not outlook.no_next_year_reason:
        label = f"The {selection.year + 1} forecast, which also weighs runs and earlier seasons"
        links[label] = build_url(selection, "forecast", tab=OUTLOOK_TAB)
    yield Links(links)


def _build_answer(selection: Selection, chain: Chain) -> Blocks[StateOutlook]:
    season, outlook = selection.season, build_team_outlook(selection, chain)
    title = format_team_title(season, selection.team)
    if season.finished:
        next_record = find_next_record(selection.dataset, season, selection.team)
        detail = text.describe_next_season(title, outlook, next_record)
    else:
        detail = "This takes their record so far as if it were a whole season's."
    yield Answer(
        text.describe_outlook(title, format_period(season), outlook, season.finished), detail
    )
    return outlook


def _build_matrix(context: _Context) -> Blocks:
    chain, settings, outlook = context.chain, context.settings, context.outlook
    cells = chain_tables.build_matrix_table(chain, settings.confidence)
    keys = charts.list_cell_keys(cells)
    labels = map("{} → {}".format, cells["from_name"], cells["to_name"], strict=True)
    picker = Choice(
        "transition",
        "The seasons behind a cell",
        dict(zip(keys, labels, strict=True)),
        is_clearable=True,
        placeholder="Pick a cell",
        width=260,
    ).read(context.selection)
    # With no cell picked, the example is the likeliest move from the team's state.
    row = outlook.state if outlook else 0
    likeliest_key = f"{row + 1}-{chain.matrix[row].argmax() + 1}"
    example_key = context.selection.read_choice("transition", keys, likeliest_key)
    cell = cells.iloc[keys.index(example_key)]
    seasons = formats.format_count(round(chain.counts[cell["from_state"] - 1].sum()), "season")
    example = Chart(
        "fuzzy-number",
        charts.plot_fuzzy_number(cell),
        text.describe_fuzzy_odds(cell),
        f"The matrix's outlined cell, up close. Odds from {seasons} are not exact, so each is a "
        f"triangle: the tip is the best guess, and the base its "
        f"{settings.confidence:.0%} interval.",
    )
    matrix = Chart(
        "matrix",
        charts.plot_matrix(cells, keys.index(example_key)),
        text.describe_matrix(chain),
        f"Find a team's row by its {'expected ' * chain.config.expected}wins per 162 games, and "
        "read its odds across. The wider a triangle, the less sure the odds; ± is in percentage "
        "points.",
    )
    yield Columns([Stack([*_build_next_year(context), example]), matrix], weights=(2, 3))
    yield picker
    if picker.value:
        yield from _build_cell_seasons(context, cell)
    yield Details([Prose(text.describe_dependence(chain))], "Does this year bear on the next?")
    yield Download(
        "transitions", "Download every cell's odds and interval", lambda: cells, settings.endpoint
    )


def _build_next_year(context: _Context) -> Blocks:
    if outlook := context.outlook:
        is_blended = outlook.memberships.max() < 0.995
        yield Chart(
            "next-year",
            charts.plot_next_year(outlook, style.get_team_color(context.selection)),
            text.describe_direction(context.team_title, outlook),
            "Their record lies between two rows of the matrix, so these odds blend both."
            if is_blended
            else "These odds are their row of the matrix.",
        )


def _build_cell_seasons(context: _Context, cell: pd.Series) -> Blocks:
    chain, transition = context.chain, (int(cell["from_state"]), int(cell["to_state"]))
    title = text.describe_transition(chain, transition)
    subtitle = "Here each season counts only in its likeliest state." * chain.config.weighted
    if (seasons := chain_tables.build_transition_seasons_table(chain, transition)).empty:
        yield Heading(title, subtitle)
        return
    table = Table("seasons", seasons, _SEASON_COLUMNS, title, subtitle, limit=_MAX_SEASON_ROWS)
    regression = factors.build_cell_regression(context.selection, context.settings, transition)
    yield Columns([table, Stack(catch_errors(regression))])


def _build_states(context: _Context) -> Blocks:
    chain, outlook = context.chain, context.outlook
    states = chain_tables.build_states_table(chain)
    histogram = chain_tables.build_wins_histogram(chain)
    chart = Chart(
        "partition",
        charts.plot_partition(histogram, states, outlook, context.team_title),
        text.describe_memberships(context.team_title, outlook) if outlook else "The states",
        "No single win turns a team from one kind into another, so states overlap. A team belongs "
        "to each by the height of its triangle. Gray bars show how common each win total is.",
    )
    note = "The peaks run from the worst record to the best, with equally many seasons between."
    yield Columns([chart, Stack([Table("states", states, _STATE_COLUMNS), Prose(note)])], (3, 2))


def _build_flow(context: _Context) -> Blocks:
    chain = context.chain
    state = context.outlook.state if context.outlook else chain.config.states - 1
    yield Chart(
        "flow",
        charts.plot_flow(chain, state),
        text.describe_flow(chain),
        "Each ribbon is as wide as the number of teams that went from a state (left) to next "
        f"year's (right). Colors and percentages follow the {chain.names[state].lower()} teams.",
    )


def _build_years_ahead(context: _Context) -> Blocks:
    outlook = context.outlook or build_team_outlook(context.selection, context.chain)  # Raises.
    table, names = build_outlook_table(outlook), context.chain.names
    chart = Chart(
        "years-ahead",
        charts.plot_years_ahead(table, names),
        text.describe_convergence(context.team_title, table),
        "The matrix, applied year after year, as if only a team's latest season mattered.",
    )
    columns = [
        Column("year", "Year"),
        *(
            Column(name, name, text.format_percent, style="odds", is_optional=len(names) > 5)
            for name in names
        ),
        Column("wins", "Wins", ".0f", "the average that these odds give, per 162 games."),
    ]
    yield Columns([chart, Table("outlook", table, columns)])


def _build_expected_wins(context: _Context) -> Blocks:
    yield from catch_errors(_build_backtest(context))
    basis = None if context.chain.config.expected else "expected"
    yield Button(f"Use {basis or 'actual'} wins on this page", {"basis": basis})


def _build_backtest(context: _Context) -> Blocks:
    dataset, config = context.selection.dataset, context.chain.config
    call = run_backtest.deferred(dataset, context.settings.scope, config.states, config.weighted)
    if not (backtest := (yield from wait_for(call, "Foretelling every season"))):
        return
    chart = Chart(
        "misses",
        charts.plot_backtest(backtest.table),
        text.describe_backtest(backtest),
        "The typical miss in foretelling next year's wins. The gap between the first two has a "
        f"standard error of {backtest.standard_error:.2f}.",
    )
    method = Prose(
        f"Expected wins are what a team's runs earned, by {MODELS[dataset.default_model].name}. "
        f"Each of {backtest.team_seasons:,} team-seasons in {backtest.years[0]}–"
        f"{backtest.years[1]} was foretold with states and a matrix made only from earlier seasons."
    )
    yield Columns([chart, Stack([Table("backtest", backtest.table, _BACKTEST_COLUMNS), method])])


_TABS: frozendict[str, Tab[[_Context]]] = frozendict(
    matrix=("The matrix", _build_matrix),
    states=("States", _build_states),
    flow=("Flow", _build_flow),
    outlook=("Years ahead", _build_years_ahead),
    expected=("Expected wins", _build_expected_wins),
    factors=("What wins", lambda context: factors.build_tab(context.selection, context.settings)),
)
PAGE = Page(
    "transitions",
    "Fuzzy transitions",
    "Fuzzy transition matrix",
    build_page,
    TEAM_CONTROLS,
    requires_team=True,
)
