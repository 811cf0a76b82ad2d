"""Conditional wins: with the same runs, how else could the season have gone?"""

from dataclasses import replace

from xwins.core import formats
from xwins.core.analysis import conditional
from xwins.core.analysis.conditional import ConditionalWins
from xwins.core.analysis.luck.standings import limit_to_neighbors
from xwins.core.errors import UserError, prefix_error
from xwins.core.models.conditional import MODELS_BY_WEIGHTS
from xwins.core.models.conditional.replays import REQUIRED_FEATURES
from xwins.core.selection.selection import Selection
from xwins.core.text import conditional as text
from xwins.core.text.team import build_team_headline
from xwins.pages.conditional import charts
from xwins.ui.charts import style
from xwins.ui.content.blocks import (
    TEAM_COLUMN,
    Answer,
    Blocks,
    Chart,
    Column,
    Columns,
    Details,
    Endpoint,
    Heading,
    Links,
    Prose,
    Row,
    Stack,
    Table,
)
from xwins.ui.content.controls import Choice, TextInput
from xwins.ui.content.links import build_url
from xwins.ui.content.page import ALL_CONTROLS, Page
from xwins.ui.content.sections import build_on_sample, catch_errors, read_tab_bar, wait_for
from xwins.ui.sections.managers import build_rankings

_TABS = frozendict(
    teams="Replays",
    races="The races",
    franchises="Franchises",
    managers="Managers",
    example="How it works",
)
_TEAM_COLUMNS = (
    TEAM_COLUMN,
    Column("wins", "Wins", "d"),
    Column("expected_wins", "Replay average", ".1f"),
    Column("gap", "Gap", formats.format_signed, style="bar"),
    Column("low", "Low", "d", is_optional=True),
    Column("high", "High", "d", is_optional=True),
    Column("percentile", "Better than", formats.format_odds, "this share of its replays."),
)
_EXAMPLE_COLUMNS = (
    Column("team", "Team"),
    Column("runs_scored", "Runs", "d"),
    Column("runs_allowed", "Allowed", "d"),
    Column("wins", "Wins", "d"),
    Column("expected_wins", "Expected", ".3f"),
)


def build_page(selection: Selection) -> Blocks:
    weights = Choice("weights", "Deal out the runs", conditional.WEIGHTS, style="pills").read(
        selection
    )
    tab_bar = read_tab_bar(selection, _TABS)
    tab, replays = tab_bar.value, None
    if reason := selection.season.get_unavailable_reason(*REQUIRED_FEATURES):
        yield Answer(build_team_headline(selection))
    else:
        replays = yield from catch_errors(_build_answer(selection, weights.value, tab))
    yield tab_bar
    if tab == "example":
        yield from _build_example(selection)
    elif tab in ("franchises", "managers"):
        model = MODELS_BY_WEIGHTS[weights.value]
        yield from catch_errors(build_rankings(selection, tab.removesuffix("s"), model, weights))
    elif reason:
        yield from build_on_sample(
            selection, str(reason), lambda sample: _build_sample_tab(sample, weights, tab)
        )
    elif replays:
        yield from _build_replay_tab(selection, replays, weights, tab)
    else:
        yield weights
    yield Links(
        {
            "Why does their record differ?": build_url(selection, "team"),
            "Do we reproduce the paper?": build_url(selection, "methods", tab="conditional"),
        }
    )


def _build_answer(selection: Selection, weights: str, tab: str) -> Blocks[ConditionalWins | None]:
    """Yield the answer, which is the team's luck until the replays are ready, and return them."""
    call = conditional.compute_conditional_wins.deferred(selection.season, weights)
    with prefix_error(f"The {selection.year} season cannot be replayed."):
        is_optional = tab not in ("teams", "races")
        replays = yield from wait_for(call, "Replaying the season", is_optional)
    if replays is None:
        yield Answer(build_team_headline(selection), is_provisional=True)
        return None
    team = replays.get_team_row(selection.team)
    detail = "" if team is None else text.format_replay_range(team)
    yield Answer(text.format_conditional_headline(selection, replays), detail)
    return replays


def _build_sample_tab(sample: Selection, weights: Choice, tab: str) -> Blocks:
    call = conditional.compute_conditional_wins.deferred(sample.season, weights.value)
    if replays := (yield from wait_for(call, "Replaying the season")):
        yield Heading(text.format_conditional_headline(sample, replays))
        yield from _build_replay_tab(sample, replays, weights, tab)


def _build_replay_tab(
    selection: Selection, replays: ConditionalWins, weights: Choice, tab: str
) -> Blocks:
    method = Details([Prose(text.describe_method(selection, replays))], "How exact is this?")
    build = _build_teams if tab == "teams" else _build_races
    endpoint = Endpoint("conditional", {"weights": weights.value})
    yield from build(selection, replays, endpoint, Stack([weights, method]))


def _build_teams(
    selection: Selection, replays: ConditionalWins, endpoint: Endpoint, settings: Stack
) -> Blocks:
    if (team := replays.get_team_row(selection.team)) is None:
        yield settings
    else:
        chart = Chart(
            "replayed-wins",
            charts.plot_win_distribution(replays.get_win_distribution(team), team),
            text.format_distribution_title(selection, team),
            "Share of replays by wins. Those as far out as the real total are colored.",
        )
        yield Columns([chart, settings], weights=(2, 1))
    teams = selection.filter_league(replays.table).sort_values("expected_wins", ascending=False)
    if teams.empty:
        return
    chart = Chart(
        "replay-ranges",
        charts.plot_ranges(limit_to_neighbors(teams, selection.team), selection.team),
        text.format_ranges_title(teams),
        f"Replays of {selection.year}. The bar holds nine in ten, the tick is their average, and "
        "the arrowhead is the real total.",
    )
    table = Table("replays", teams, _TEAM_COLUMNS, endpoint=endpoint)
    yield Columns([chart, table], weights=(2, 3))


def _build_races(
    selection: Selection, replays: ConditionalWins, endpoint: Endpoint, settings: Stack
) -> Blocks:
    season, teams = selection.season, selection.filter_league(replays.table)
    columns = [
        TEAM_COLUMN,
        Column("wins", "Wins", "d"),
        Column("division_odds", "Finishes first", formats.format_odds, style="odds"),
    ]
    if replays.table["wild_card_odds"].any():
        columns.append(Column("wild_card_odds", "Wild card", formats.format_odds, style="odds"))
    if season.date_range or not season.finished:
        columns.append(Column("place", "Place in these games"))
    if selection.whole_season.finished:
        finishes = conditional.label_finishes(selection.whole_season)
        teams = teams.assign(finish=teams["team"].map(finishes))
        columns.append(Column("finish", "Real finish"))
    table = Table("replayed-races", teams, columns, group_by="group", endpoint=endpoint)
    rules = Details([Prose(text.format_playoff_rules(season))], "Who qualifies?")
    if (team := replays.get_team_row(selection.team)) is None:
        yield from (table, settings, rules)
        return
    rivals = replays.table[replays.table["group"] == team["group"]]
    rivals = rivals.sort_values("division_odds", ascending=False, kind="stable")
    is_split = bool(season.postseason and season.postseason.second_half)
    color = style.get_team_color(selection)
    chart = Chart(
        "replayed-race",
        charts.plot_race(limit_to_neighbors(rivals, selection.team), selection.team, color),
        text.format_replay_odds(season, team),
        f"Share of replays of {selection.year} in which each team finishes first."
        + " Each half of this split season has its own winner." * is_split,
    )
    yield Columns([Stack([chart, settings, rules]), table], weights=(2, 3))


def _build_example(selection: Selection) -> Blocks:
    yield Heading(
        "A league of three games",
        "Teams A, B and C meet once each. Change any score; the first number is the first team's.",
    )
    inputs, scores = [], list(conditional.PAPER_SCORES)
    for index, (team, opponent) in enumerate(conditional.EXAMPLE_PAIRS):
        name, label = f"{team}{opponent}".lower(), f"{team} against {opponent}"
        default = "{}-{}".format(*scores[index])
        control = TextInput(name, label, value=default, width=118).read(selection)
        try:
            scores[index] = conditional.parse_score(control.value or default)
        except UserError as error:
            control = replace(control, error=str(error))
        inputs.append(control)
    yield Row(inputs)
    example = conditional.enumerate_example(tuple(scores))
    columns = [
        *(Column(pair, pair, str) for pair in example.seasons.columns[: len(scores)]),
        Column("chance", "Chance", "{:.1%}".format, style="odds"),
        Column("real", "Played", lambda is_real: "real" if is_real else ""),
    ]
    seasons = Table(
        "possible-seasons",
        example.seasons,
        columns,
        f"{formats.format_count(len(example.seasons), 'season')} can give every team these totals",
        "No such season has a tie. Those that spread the runs evenly are the likelier.",
    )
    teams = Table(
        "three-teams",
        example.teams,
        _EXAMPLE_COLUMNS,
        "Expected wins average over them",
        "Each season counts by its chance, so expected wins add up to the games played.",
    )
    yield Columns([seasons, teams])


PAGE = Page(
    "conditional",
    "Conditional wins",
    "Conditional wins",
    build_page,
    ALL_CONTROLS,
    requires_team=True,
    requires_both_sides=True,
)
