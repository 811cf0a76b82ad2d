"""League: who has been lucky this season?"""

from dataclasses import replace
from itertools import compress, product
from urllib.parse import urlencode

import numpy as np
import pandas as pd

from xwins.core.analysis.conditional import DEFAULT_WEIGHTS, compute_conditional_wins
from xwins.core.analysis.history.outcomes import list_champions, select_season_outcomes
from xwins.core.analysis.luck.innings import BREAKDOWNS, SIDES, split_luck, sum_sides
from xwins.core.analysis.luck.ladder import choose_runs_model, compute_ladder_table, list_steps
from xwins.core.analysis.luck.standings import compute_standings, limit_to_extremes, rank_rows
from xwins.core.errors import call_if_available
from xwins.core.formats import format_count, format_signed
from xwins.core.models.pythagorean import PYTHAGENPAT
from xwins.core.season import Has
from xwins.core.selection.parsing import get_league_name, list_leagues
from xwins.core.selection.results import can_replay_race, find_endings
from xwins.core.selection.selection import Selection
from xwins.core.text import league as text
from xwins.pages.league import charts
from xwins.ui.charts import style
from xwins.ui.content.blocks import (
    LUCK_COLUMN,
    TEAM_COLUMN,
    Answer,
    Aside,
    Blocks,
    Chart,
    Column,
    Columns,
    Endpoint,
    Heading,
    Links,
    Note,
    Prose,
    Stack,
    Table,
)
from xwins.ui.content.controls import Choice
from xwins.ui.content.links import DATE_PARAMETERS, build_url
from xwins.ui.content.page import ALL_CONTROLS, Page
from xwins.ui.content.sections import (
    apply_scope,
    build_on_sample,
    build_tabs,
    catch_errors,
    wait_for,
)
from xwins.ui.sections import players, projection

_FINISH_MARKS = ("★", "✓", "=")  # In the order of `list_finish_labels`.
_STANDINGS_COLUMNS: tuple[Column, ...] = (
    Column("record", "W–L", str),
    Column("games_behind", "GB", "g", is_optional=True),
    Column("expected_record", "Expected", str),
    LUCK_COLUMN,
    Column("one_run_record", "1-run", str, link_key="one_run_link"),
    Column("extra_inning_record", "Extras", str, is_optional=True, link_key="extra_innings_link"),
    Column("run_differential", "Run diff.", lambda runs: format_signed(runs, 0)),
    Column("runs_scored", "Runs", ".0f", is_optional=True),
    Column("runs_allowed", "Allowed", ".0f", is_optional=True),
    Column("postseason", "Postseason"),
)
# On a phone, these make room for the postseason.
_SECONDARY_KEYS = ("one_run_record", "run_differential")
_BREAKDOWN_LABELS = frozendict(inning="By inning", situation="By situation")
_SIDE_HEADINGS = frozendict(hitting="Hit", pitching="Pitch")
_GROUP_HEADINGS = frozendict(
    early="1–6",
    late="7–9",
    extra="extra",
    late_close="late, close",
    lopsided="lopsided",
    rest="rest",
)


def build_page(selection: Selection) -> Blocks:
    if (table := call_if_available(compute_standings, selection.season, selection.model)) is None:
        yield from catch_errors(_build_answer(selection, None))
        yield Links({"See the forecast": build_url(selection, "forecast")})
        return
    yield from _build_answer(selection, selection.filter_league(table))
    tabs = {
        "standings": ("Standings", _build_standings),
        "innings": ("When it came", _build_innings),
        "players": ("Players", players.build_league_players),
        "why": ("Deserved", _build_deserved),
    }
    yield from build_tabs(selection, tabs)(selection)
    yield from _build_other_league_links(selection)


def _build_answer(selection: Selection, table: pd.DataFrame | None) -> Blocks:
    headline = text.build_league_headline(selection)
    if table is None:
        yield Answer(headline)
    elif selection.has_explicit_team:
        yield Answer(headline, text.describe_selected_team(selection.season, table, selection.team))
        yield Links({f"The {selection.nickname} in full": build_url(selection, "team")})
    else:
        outcomes = select_season_outcomes(selection.dataset, selection.season)
        yield Answer(headline, text.describe_champion(outcomes, table, selection.model))


def _get_highlighted_team(selection: Selection) -> str | None:
    return selection.team if selection.has_explicit_team else None


def _build_standings(selection: Selection) -> Blocks:
    table = selection.filter_league(compute_standings(selection.season, selection.model))
    outcomes = select_season_outcomes(selection.dataset, selection.season)
    if not (ranked := rank_rows(table, "luck")).empty:
        chart = _build_luck_chart(selection, ranked, outcomes)
        if outlook := list(projection.build_outlook_lead(selection)):
            yield Columns([chart, Stack([Heading("Next year"), *outlook])], weights=(3, 2))
        else:
            yield chart
        if can_replay_race(selection):
            yield Links({"Which races did luck decide?": {"tab": "why"}})
    yield _build_standings_table(selection, table, outcomes)
    if any(table["note"].tolist()):
        unmeasured = table[table["note"] != ""]
        title = f"No figure for {format_count(len(unmeasured), 'team')}"
        yield Table("unmeasured", unmeasured, [TEAM_COLUMN, Column("note", "Why")], title)


def _build_luck_chart(
    selection: Selection, ranked: pd.DataFrame, outcomes: pd.DataFrame | None
) -> Chart:
    teams, luck = ranked["team"].tolist(), ranked["luck"].to_numpy()
    is_outlier = np.abs(luck) > ranked["chance"].to_numpy()
    highlighted = [selection.team] * selection.has_explicit_team
    if is_outlier.sum() <= text.MAX_NAMED_OUTLIERS:
        highlighted += compress(teams, is_outlier)
    highlighted += list_champions(outcomes)
    club_colors = style.map_club_colors(selection.dataset)
    pairs = zip(teams, style.map_luck_colors(luck), strict=True)
    colors = [club_colors.get((team, selection.year), fallback) for team, fallback in pairs]
    return Chart(
        "luck",
        charts.plot_luck(ranked, colors, highlighted),
        text.describe_outliers(list(compress(ranked["nickname"].tolist(), is_outlier)), len(teams)),
        f"Wins above or below what {selection.model.name} expects. Chance alone keeps 19 teams in "
        "20 in the gray band.",
    )


def _build_standings_table(
    selection: Selection, table: pd.DataFrame, outcomes: pd.DataFrame | None
) -> Table:
    teams, team_column, columns = table["team"].tolist(), TEAM_COLUMN, _STANDINGS_COLUMNS
    url = build_url(selection, "team", team=None, league=None, tab="season")
    team_urls = [f"{url}&{urlencode({'team': team})}" for team in teams]
    cells = {
        f"{key}_link": [f"{each}&games={key}" for each in team_urls]
        for key in ("one_run", "extra_innings")
    }
    if (endings := find_endings(selection)) is not None:
        rows = endings.index.get_indexer(pd.Index(table["team"]))
        first, qualified = (endings[key].to_numpy()[rows] for key in ("first", "qualified"))
        cases = [(first == 1) & (qualified == 1), qualified == 1, qualified > 0]
        cells["mark"] = np.select(cases, _FINISH_MARKS, "").tolist()
        pairs = zip(_FINISH_MARKS, text.list_finish_labels(selection.season), strict=True)
        legend = ", ".join(f"{mark} {label}" for mark, label in pairs if mark in cells["mark"])
        team_column = replace(team_column, description=legend and f"{legend}.", suffix_key="mark")
    if outcomes is not None and (
        results := text.map_postseason_results(selection.season, outcomes)
    ):
        cells["postseason"] = [results.get(team, "") for team in teams]
        columns = tuple(
            replace(column, is_optional=True) if column.key in _SECONDARY_KEYS else column
            for column in columns
        )
    table = pd.concat([table, pd.DataFrame(cells, table.index)], axis="columns")
    return Table(
        "standings",
        table,
        [team_column, *(column for column in columns if column.key in table)],
        group_by="group",
        limit=400,
        endpoint=Endpoint("standings"),
    )


def _build_decided_places(selection: Selection) -> Blocks:
    if (endings := find_endings(selection)) is None or not can_replay_race(selection):
        return
    yield Heading("The places that luck decided")
    call = compute_conditional_wins.deferred(selection.season, DEFAULT_WEIGHTS)
    if replays := (yield from wait_for(call, "Replaying the season", is_optional=True)):
        odds = selection.filter_league(replays.table)
        table = compute_standings(selection.season, selection.model)
        yield Prose(text.describe_decided_places(selection.season, endings, odds, table))
        yield Links({"Every race, replayed": build_url(selection, "conditional", tab="races")})


def _build_innings(selection: Selection) -> Blocks:
    selection.season.require()  # Before the first game, the sample league is no substitute.
    if reason := selection.season.get_unavailable_reason(Has.SCORES):
        yield from build_on_sample(selection, str(reason), _build_innings)
        return
    table = selection.filter_league(split_luck(selection.season, selection.model))
    if (ranked := rank_rows(table.dropna(subset="other"), "luck")).empty:
        yield Note("No team here has enough line scores to split its luck by inning.")
        return
    control = Choice("by", "Split", _BREAKDOWN_LABELS, style="pills", hides_label=True)
    yield (control := control.read(selection))
    by = control.value
    figure = charts.plot_stacked_parts(
        limit_to_extremes(ranked.assign(**sum_sides(ranked, by))),
        BREAKDOWNS[by],
        "luck",
        _get_highlighted_team(selection),
    )
    subtitle = "Wins gained or lost by when the runs came: a run counts for more in a close game."
    is_default_model = selection.model.key == PYTHAGENPAT.key  # The `innings` table takes no model.
    columns = [TEAM_COLUMN]
    for side, group in product(SIDES, BREAKDOWNS[by]):
        heading = f"{_SIDE_HEADINGS[side]} {_GROUP_HEADINGS[group]}"
        columns.append(
            Column(
                f"{side}_{group}",
                heading,
                format_signed,
                style="signed",
                is_optional=group == "rest",
            )
        )
    model_gap = text.describe_model_gap(selection.model)
    columns.append(Column("other", "Other", format_signed, model_gap, is_optional=is_default_model))
    columns.append(Column("luck", "Luck", format_signed, style="signed"))
    endpoint = Endpoint("innings", {"by": by}) if is_default_model else None
    chart = Chart("innings", figure, text.describe_largest_group(ranked, by), subtitle)
    yield Columns([chart, Table("parts", ranked, columns, endpoint=endpoint)], weights=(2, 3))
    yield Aside(text.describe_measured_teams(table["other"]))


def _build_deserved(selection: Selection) -> Blocks:
    yield from catch_errors(_build_decided_places(selection))
    model = choose_runs_model(selection.dataset)
    table = selection.filter_league(compute_ladder_table(selection.season, model))
    if (ranked := rank_rows(table, "above_deserved")).empty:
        return
    steps = list_steps(ranked)
    names = {step.column: step.name for step in steps}
    figure = charts.plot_stacked_parts(
        limit_to_extremes(ranked), names, "above_deserved", _get_highlighted_team(selection)
    )
    columns = [
        TEAM_COLUMN,
        Column("wins", "Wins", "d", is_optional=True),
        Column("deserved", "Deserved", ".1f", is_optional=True),
        *(
            Column(step.column, step.name, format_signed, step.meaning, style="signed")
            for step in steps
        ),
    ]
    exhibits = [
        Chart(
            "deserved",
            figure,
            text.describe_ladder_leader(ranked),
            "Deserved wins look deeper than runs: at hits, walks and outs, and at the schedule, "
            "as far as the data has them.",
        ),
        Table("luck-ladder", ranked, columns, endpoint=Endpoint("luck")),
    ]
    # The ladder has its own model, which its source line and file name must give.
    yield from apply_scope([Columns(exhibits, weights=(2, 3))], replace(selection, model=model))
    yield Aside(text.describe_measured_teams(table["above_deserved"]))


def _build_other_league_links(selection: Selection) -> Blocks:
    dataset = selection.dataset
    codes = [code for code, is_main in list_leagues(dataset, selection.year).items() if not is_main]
    if codes and not selection.league:
        cleared = dict.fromkeys(("team", *DATE_PARAMETERS))
        yield Prose("Not counted here: the Negro Leagues.")
        yield Links(
            {
                get_league_name(dataset, code): build_url(selection, "", league=code, **cleared)
                for code in codes
            }
        )


PAGE = Page("", "League", "League", build_page, ALL_CONTROLS, is_in_top_menu=True)
