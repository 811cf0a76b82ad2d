"""Opponent adjustment: how much was the schedule?"""

from dataclasses import replace
from urllib.parse import urlencode

import pandas as pd

from xwins.core import formats
from xwins.core.analysis import opponents, parks
from xwins.core.analysis.luck.ladder import choose_runs_model
from xwins.core.analysis.luck.standings import limit_to_extremes, limit_to_neighbors, rank_rows
from xwins.core.errors import prefix_error
from xwins.core.models.opponents.loftus import ScoreDistribution
from xwins.core.season import Has
from xwins.core.selection.selection import Selection
from xwins.core.text import opponents as text
from xwins.core.text.captions import format_team_title
from xwins.pages.opponents import charts
from xwins.ui.charts import style
from xwins.ui.content.blocks import (
    TEAM_COLUMN,
    Answer,
    Aside,
    Blocks,
    Chart,
    Column,
    Columns,
    Download,
    Endpoint,
    Heading,
    Links,
    Menu,
    Note,
    Prose,
    Row,
    Stack,
    Table,
    select_game_columns,
)
from xwins.ui.content.controls import Choice
from xwins.ui.content.links import build_url
from xwins.ui.content.page import ALL_CONTROLS, Page
from xwins.ui.content.sections import build_on_sample, build_tabs, fetch_scores, wait_for
from xwins.ui.sections.players import load_starter_innings

_BLAME_DESCRIPTION = "the chance that the team, and not its opponent, was the cause of the score."
_MIN_PARK_SPREAD = 0.005  # Of the shrunk factors. Any less would plot as a column of zeros.
_PROGRESS_LABEL = "Going through the games"
_SIDE_CONTROL = Choice(
    "side",
    "Show",
    {"scored": "Runs scored", "allowed": "Runs allowed"},
    width=150,
    hides_label=True,
)
_SCORES_CONTROL = Choice(
    "scores",
    "How much scores are taken to vary",
    {
        ScoreDistribution.FITTED.value: "As this season's did",
        ScoreDistribution.POISSON.value: "As in the article",
    },
    style="radio",
)
_SRS_COLUMN = Column(
    "srs",
    "Strength",
    lambda runs: formats.format_signed(runs, 2),
    "SRS, or runs a game better than an average team, allowing for the schedule.",
)
_HEAD_TO_HEAD_COLUMNS = (
    TEAM_COLUMN,
    Column("games", "Games", "d", link_key="games_url"),
    Column("wins", "Won", "d", link_key="wins_url"),
    Column("losses", "Lost", "d", link_key="losses_url"),
    _SRS_COLUMN,
)
_OPPOSITION_COLUMNS = (
    TEAM_COLUMN,
    Column("opponents_offense", "Opponents usually score", ".2f"),
    Column("opponents_pitching", "Opponents usually allow", ".2f"),
    Column("schedule_strength", "Opponents' strength", _SRS_COLUMN.format, is_optional=True),
    _SRS_COLUMN,
)
_RATING_COLUMNS = (
    TEAM_COLUMN,
    Column("scored", "Scored", ".2f"),
    Column(
        "offense_rating", "Offense", ".2f", "runs a game on an average team, in an average park."
    ),
    Column("allowed", "Allowed", ".2f"),
    Column("pitching_rating", "Pitching", ".2f", "the same for runs allowed, fielding included."),
)
_PARK_COLUMNS = (
    TEAM_COLUMN,
    Column("seasons", "Seasons", "d"),
    Column("run_factor", "Scoring, home ÷ road", ".3f"),
    Column("shrunk_factor", "Allowing for chance", ".3f"),
)
_RUNS_COLUMNS = (
    TEAM_COLUMN,
    Column("runs_scored", "Scored", ".0f"),
    Column("adjusted_runs_scored", "Adjusted scored", ".0f"),
    Column("runs_allowed", "Allowed", ".0f"),
    Column("adjusted_runs_allowed", "Adjusted allowed", ".0f"),
)
_STARTER_COLUMNS = (
    Column("starter", "Starter"),
    Column("starts", "Starts", "d"),
    Column("runs_allowed", "Team allowed", ".2f"),
    Column("opponents_offense", "Opponents usually score", ".2f", is_optional=True),
    Column("adjusted_runs_allowed", "Adjusted", ".2f"),
)
_METHOD_COLUMNS = (
    TEAM_COLUMN,
    Column("wins", "Wins", "d"),
    Column("expected_wins", "Expected", ".1f"),
    Column("schedule", "Schedule", formats.format_signed, style="signed"),
    Column("balanced", "Without it", ".1f"),
    Column("opponent_adjusted", "By adjusted runs", ".1f"),
)


def build_page(selection: Selection) -> Blocks:
    if reason := selection.season.get_unavailable_reason(Has.SCORES, Has.OPPONENTS):
        yield Answer(f"The schedules of {selection.year} cannot be rated from this data.")
        yield from build_on_sample(selection, str(reason), _build_sample)
    else:
        yield Answer(_describe_schedule(selection))
        yield from build_tabs(selection, _TABS)(selection)
    yield Links(
        {
            "What else shaped their record?": build_url(selection, "team"),
            "Do we reproduce the article?": build_url(selection, "methods", tab="opponents"),
        }
    )


def _build_sample(sample: Selection) -> Blocks:
    yield Heading(_describe_schedule(sample))
    yield from build_tabs(sample, _TABS)(sample)


def _describe_schedule(selection: Selection) -> str:
    with prefix_error(f"The schedules of {selection.year} cannot be rated."):
        return text.describe_schedule(selection.season, selection.team, _load_schedules(selection))


def _load_schedules(selection: Selection) -> pd.DataFrame:
    return opponents.build_schedule_table(selection.season, choose_runs_model(selection.dataset))


def _build_strength(selection: Selection) -> Blocks:
    season, team = selection.season, selection.team
    if (schedules := selection.filter_league(_load_schedules(selection))).empty:
        return
    chart = Chart(
        "schedules",
        charts.plot_schedule_wins(limit_to_extremes(schedules), team),
        text.describe_schedule_extremes(schedules),
        f"Wins that each schedule gave or cost. {text.describe_schedule_caveats(season)}".strip(),
    )
    verb = "played" if season.finished or season.date_range else "have played"
    head_to_head = Table(
        "head-to-head",
        _add_game_links(selection, opponents.build_head_to_head_table(season, team)),
        _HEAD_TO_HEAD_COLUMNS,
        f"Whom the {format_team_title(season, team)} {verb}",
    )
    columns = ["season", "team", "name", "schedule", "srs", "schedule_strength"]
    download = Download(
        "every-schedule",
        "Download every schedule",
        lambda: schedules[columns],
        Endpoint("opponents"),
    )
    yield Columns([chart, Stack([head_to_head, download])])


def _add_game_links(selection: Selection, head_to_head: pd.DataFrame) -> pd.DataFrame:
    """Add a column of URLs for each count, which list its games on the Team page."""
    base_url = build_url(selection, "team", team=selection.team, tab="season")
    urls = [f"{base_url}&{urlencode({'games': f'vs-{code}'})}" for code in head_to_head["team"]]
    return head_to_head.assign(
        games_url=urls,
        wins_url=[f"{url}&result=wins" for url in urls],
        losses_url=[f"{url}&result=losses" for url in urls],
    )


def _build_ratings(selection: Selection) -> Blocks:
    dataset = selection.dataset
    yield from fetch_scores(dataset, parks.list_earlier_years(dataset, [selection.year]))
    pooled = parks.select_pooled_seasons(dataset, selection.season)
    table = opponents.build_ratings_table(selection.season, pooled)
    teams = rank_rows(selection.filter_league(table), "offense_rating")
    axes = {
        "offense_rating": "Offense, in runs a game · better →",
        "pitching_rating": "Pitching, in runs a game · better →",
    }
    color = style.get_team_color(selection)
    title, plain_ranks = text.describe_ratings(selection, teams)
    chart = Chart(
        "offense-and-pitching",
        charts.plot_offense_and_pitching(teams, axes, selection.team, color),
        title,
        f"{plain_ranks} The best teams are at the top right.".strip(),
    )
    ratings = Table("ratings", teams, _RATING_COLUMNS, endpoint=Endpoint("opponents"))
    yield Columns([Stack([chart, Prose(text.describe_park(selection))]), ratings])
    factors = rank_rows(selection.filter_league(parks.build_park_table(*pooled)), "shrunk_factor")
    park_table = Table("parks", factors, _PARK_COLUMNS, endpoint=Endpoint("parks", {"from_": None}))
    if not factors["shrunk_factor"].max() - factors["shrunk_factor"].min() >= _MIN_PARK_SPREAD:
        park_table = replace(park_table, title="No park stands out by more than chance")
        yield Columns([park_table, Stack(())])
        return
    effects = Chart(
        "park-effects",
        charts.plot_park_effects(limit_to_extremes(factors), selection.team),
        text.describe_park_extremes(factors),
        "How much each team's park adds to scoring, allowing for chance.",
    )
    yield Columns([effects, park_table])


def _build_adjusted_runs(selection: Selection) -> Blocks:
    side = (side_control := _SIDE_CONTROL.read(selection)).value
    scores = yield from _read_score_distribution(selection, side_control)
    season = yield from load_starter_innings(selection.season)
    call = opponents.build_opponents_table.deferred(season, scores)
    if (table := (yield from wait_for(call, _PROGRESS_LABEL))) is None:
        return
    teams = rank_rows(selection.filter_league(table), f"adjusted_runs_{side}")
    color, basis = style.get_team_color(selection), text.describe_pitching_basis(season)
    drawn = limit_to_neighbors(teams, selection.team)
    is_selected = (drawn["team"] == selection.team).tolist()
    chart = Chart(
        "adjustments",
        charts.plot_adjustments(drawn, "nickname", side, is_selected, color),
        _add_distribution(text.describe_adjustment(selection, teams, side), scores),
        "The ring is the real total and the arrowhead the adjusted one. What opponents explain is "
        f"taken out, which draws most teams toward average. {basis}",
    )
    endpoint = Endpoint("opponents", {"by": "team", "scores": scores.value})
    yield Columns([chart, Table("adjusted-runs", teams, _RUNS_COLUMNS, endpoint=endpoint)])
    axes = {
        "opponents_offense": "Opponents' runs a game · harder →",
        "opponents_pitching": "Opponents' runs allowed · harder →",
    }
    teams = rank_rows(teams, "schedule_strength")
    opposition = Chart(
        "opposition",
        charts.plot_offense_and_pitching(teams, axes, selection.team, color),
        text.describe_opposition(selection, teams),
        f"Teams at the top right faced the best opponents. {basis}",
    )
    yield Columns([opposition, Table("opponents", teams, _OPPOSITION_COLUMNS, endpoint=endpoint)])


def _build_games(selection: Selection) -> Blocks:
    side = (side_control := _SIDE_CONTROL.read(selection)).value
    scores = yield from _read_score_distribution(selection, side_control)
    season = yield from load_starter_innings(selection.season)
    call = opponents.build_blame_table.deferred(season, scores)
    if (all_games := (yield from wait_for(call, _PROGRESS_LABEL))) is None:
        return
    if (games := all_games[all_games["team"] == selection.team]).empty:
        yield Note("This team has not played.")
        return
    chart = Chart(
        "each-game",
        charts.plot_adjusted_games(games, side, style.get_team_color(selection)),
        _add_distribution(text.describe_highest_score(selection, games, side), scores),
        "Each dot is a game. A score is drawn toward the league's average by as much as the "
        f"opponent explains it. {text.describe_pitching_basis(season)}",
    )
    columns = [
        *(each for each in select_game_columns(games) if not each.key.startswith("runs_")),
        Column(f"runs_{side}", side.capitalize(), "d"),
        Column(f"blame_{side}", "Own doing", ".0%", _BLAME_DESCRIPTION, style="odds"),
        Column(f"adjusted_runs_{side}", "Counts as", ".1f"),
    ]
    options = {"by": "game", "scores": scores.value, "team": selection.team}
    table = Table("games", games, columns, limit=20, endpoint=Endpoint("opponents", options))
    yield Columns([chart, table])


def _build_starters(selection: Selection) -> Blocks:
    selection.season.require(Has.STARTERS)
    scores = yield from _read_score_distribution(selection)
    season = yield from load_starter_innings(selection.season)
    call = opponents.build_starters_table.deferred(season, scores)
    if (table := (yield from wait_for(call, _PROGRESS_LABEL))) is None:
        return
    if (starters := table[table["team"] == selection.team]).empty:
        yield Note("The data names no starters for this team.")
        return
    regulars = opponents.select_regular_starters(starters)
    title = format_team_title(selection.season, selection.team)
    is_best = [index == 0 for index in range(len(regulars))]
    chart = Chart(
        "regular-starters",
        charts.plot_adjustments(
            regulars, "starter", "allowed", is_best, style.get_team_color(selection)
        ),
        _add_distribution(text.describe_best_starter(title, regulars), scores),
        f"Those with {formats.format_count(regulars['starts'].min(), 'start')} or more. Runs "
        "include the bullpen's. The ring is the real average, and the arrowhead allows for the "
        "offenses faced.",
    )
    options = {"by": "starter", "scores": scores.value, "team": selection.team}
    endpoint = Endpoint("opponents", options)
    basis = Aside(text.describe_pitching_basis(season))
    yield Columns(
        [Stack([chart, basis]), Table("starters", starters, _STARTER_COLUMNS, endpoint=endpoint)]
    )


def _build_methods(selection: Selection) -> Blocks:
    scores = yield from _read_score_distribution(selection)
    season, ladder_model = selection.season, choose_runs_model(selection.dataset)
    call = opponents.build_methods_table.deferred(season, selection.model, ladder_model, scores)
    if (table := (yield from wait_for(call, _PROGRESS_LABEL))) is None:
        return
    if (table := selection.filter_league(table)).empty:
        yield Note("No team here has a figure by both methods.")
        return
    chart = Chart(
        "two-methods",
        charts.plot_method_agreement(table, selection.team, style.get_team_color(selection)),
        _add_distribution(text.describe_method_agreement(table), scores),
        "Each dot is a team's expected wins, allowing for opponents in two ways. They agree on "
        f"the line. {text.describe_adjusted_model(selection.model)}".strip(),
    )
    basis = Aside(text.describe_pitching_basis(season))
    yield Columns([Stack([chart, basis]), Table("methods", table, _METHOD_COLUMNS)])


def _read_score_distribution(
    selection: Selection, *other_controls: Choice
) -> Blocks[ScoreDistribution]:
    control = _SCORES_CONTROL.read(selection)
    yield Row([*other_controls, Menu([control], "Assumptions", "assumptions")])
    if control.value == ScoreDistribution.POISSON.value:
        yield Note(
            "Real scores vary more than the article's Poisson ones, so a few blowouts can move "
            "these figures by 100 runs. They predict worse than the league's average does."
        )
    return ScoreDistribution(control.value)


def _add_distribution(title: str, scores: ScoreDistribution) -> str:
    return f"{title}, with Poisson scores" if scores == ScoreDistribution.POISSON else title


_TABS = frozendict(
    strength=("Schedules", _build_strength),
    ratings=("Ratings and parks", _build_ratings),
    runs=("Adjusted runs", _build_adjusted_runs),
    blame=("Each game", _build_games),
    starters=("Starters", _build_starters),
    methods=("Methods", _build_methods),
)
PAGE = Page(
    "opponents",
    "Opponent adjustment",
    "Opponent adjustment",
    build_page,
    ALL_CONTROLS,
    requires_team=True,
    requires_both_sides=True,
)
