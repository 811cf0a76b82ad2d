"""What it would take: odds by runs added and by final wins, in a season or before one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.forecast.adjustments import (
    MAX_RUNS,
    Adjustment,
    estimate_added_wins,
    format_adjustments,
    replace_adjustment,
)
from xwins.core.analysis.forecast.needs import (
    GAIN_RUNS,
    GOAL_ODDS,
    MIN_CHANCE,
    find_best_win,
    find_runs_needed,
    find_wins_needed,
)
from xwins.core.analysis.forecast.player_values import compute_player_values
from xwins.core.selection.forecast import OUTLOOK_TAB, SelectedRace, encode_scenario
from xwins.core.selection.selection import QueryChanges, Selection
from xwins.core.text import forecast_scenarios as text
from xwins.core.text.forecast import format_odds, format_percentage_points, get_odds_name
from xwins.pages.forecast import charts
from xwins.pages.forecast.standings import add_link_seasons, build_endpoint, create_odds_column
from xwins.ui.content.blocks import (
    TEAM_COLUMN,
    Aside,
    Blocks,
    Chart,
    Column,
    Columns,
    Prose,
    Stack,
    Table,
)
from xwins.ui.content.controls import Slider
from xwins.ui.content.links import build_url
from xwins.ui.content.sections import wait_for

_SETTLED_ODDS = 0.005
_MIN_SLIDER_RUNS, _SLIDER_STEP = -100, 5


def _build_runs(selection: Selection, selected: SelectedRace) -> Blocks:
    request = selected.request
    if selection.has_explicit_team:
        runs = next((each.runs for each in request.adjusted if each.team == request.team), 0)
        yield _build_slider(selection, selected, runs)
        curve = yield from wait_for(
            request.create_curve_call(request.team), "Trying every addition"
        )
        if curve is not None:
            yield from _build_curve(selection, selected, curve, runs)
    gains = yield from wait_for(request.gains_call, "Improving each club in turn")
    if gains is not None:
        yield from _build_gains(selection, selected, gains)


def _build_adjustment_link(selected: SelectedRace, team: str, runs: int) -> QueryChanges:
    adjusted = replace_adjustment(selected.request.adjusted, team, runs)
    return {**selected.pinned_query, "runs": None, "adjust": format_adjustments(adjusted) or None}


def _build_slider(selection: Selection, selected: SelectedRace, runs: int) -> Slider[int]:
    """Build the slider, which writes `adjust`. Only a form without scripts submits `runs`."""
    request, minimum = selected.request, min(_MIN_SLIDER_RUNS, runs - runs % _SLIDER_STEP)
    values = range(minimum, MAX_RUNS + 1, _SLIDER_STEP)
    return Slider(
        "runs",
        text.format_slider_label(request, runs),
        minimum,
        MAX_RUNS,
        _SLIDER_STEP,
        "%+d runs",
        value=runs,
        changes_by_value={
            str(value): _build_adjustment_link(selected, request.team, value) for value in values
        },
    )


def _build_curve(
    selection: Selection, selected: SelectedRace, curve: pd.DataFrame, runs: int
) -> Blocks:
    request, team = selected.request, selected.request.team
    odds_name = get_odds_name(request.season)
    wins_per_run = estimate_added_wins(request.season, request.history, team, 1)
    needed = {odds: find_runs_needed(curve, odds) for odds in GOAL_ODDS}
    goals = {
        "Even odds" if odds == 0.5 else f"Odds of {odds:.0%}": size
        for odds, size in needed.items()
        if size is not None and size > 0
    }
    current = runs, selected.odds[team]
    color = charts.map_colors(selection, [team])[team]
    chart = Chart(
        "odds-by-runs",
        charts.plot_odds_by_runs(curve, current, list(goals.values()), wins_per_run, color),
        text.describe_runs_needed(request, needed),
        f"{request.season.year} {odds_name} by runs added. "
        + text.describe_best_win(find_best_win(curve).to_dict()),
    )
    sizes, caption = dict(goals), ""
    if selection.dataset.major_league_history:
        year, values = compute_player_values(selection.year)
        sizes |= {label: round(value) for label, value in values.items()}
        caption = f"Players are {year} hitters, over 162 games, in a bench player's place."
    rows = pd.DataFrame(sorted(sizes.items(), key=lambda item: item[1]), columns=["label", "runs"])
    rows = rows.assign(
        wins=wins_per_run * rows["runs"],
        odds=np.interp(rows["runs"], curve["runs"], curve["playoff_odds"]),
        link=rows["runs"].map(lambda size: _build_adjustment_link(selected, team, size)),
        mark=np.where(rows["runs"] == runs, "✓", ""),
    )
    columns = [
        Column("label", "Try", link_key="link", suffix_key="mark"),
        Column("runs", "Runs", "+d"),
        Column("wins", "Wins", formats.format_signed),
        Column("odds", odds_name.capitalize(), formats.format_odds, style="odds"),
    ]
    table = Table("additions", rows, columns, "What it would take", caption)
    yield Columns([chart, table], (3, 2)) if len(rows) else chart


def _build_gains(selection: Selection, selected: SelectedRace, gains: pd.DataFrame) -> Blocks:
    request = selected.request
    teams = selected.baseline.filter_league(request.league)[["team", "season", "nickname"]]
    rows = add_link_seasons(selection, gains.merge(teams, on="team"))
    if rows.empty:
        yield Prose("Every place is settled, so no addition would change a club's odds.")
        return
    view = {"tab": OUTLOOK_TAB if request.is_outlook else "what-if", "part": "runs"}

    def build_team_url(team: str) -> str | None:
        if team not in selection.season.teams.index:
            return None
        adjusted = (Adjustment(team, GAIN_RUNS),)
        scenario = encode_scenario(replace(request, adjusted=adjusted))
        return build_url(selection, "forecast", team=team, **view, **scenario)

    scope = f"{GAIN_RUNS} more runs{'' if request.is_outlook else ' a season, from here on'}"
    marked = [request.team] * selection.has_explicit_team
    chart = Chart(
        "gains",
        charts.plot_gains(rows, charts.map_colors(selection, [*marked, rows["team"].iloc[0]])),
        text.describe_largest_gain(request, rows.iloc[0].to_dict()),
        f"Each club's gain in {request.season.year} {get_odds_name(request.season)} if it alone "
        f"had {scope}.{' Your own changes are left out.' * bool(request.adjusted)}",
    )
    columns = [
        TEAM_COLUMN,
        create_odds_column("playoff_odds", "As they are"),
        Column("odds_after", f"With {GAIN_RUNS} runs", format_odds, link_key="link"),
        Column("gain", "Points", format_percentage_points, style="bar"),
    ]
    table = Table(
        "gains-by-club",
        rows.assign(link=rows["team"].map(build_team_url)),
        columns,
        f"What {GAIN_RUNS} runs would buy each club",
        "Tap a club's new odds to try other amounts.",
    )
    yield Columns([chart, table])


def _build_wins(selection: Selection, selected: SelectedRace) -> Blocks:
    request, forecast = selected.request, selected.forecast
    code = request.team if selection.has_explicit_team else selected.find_closest_team()
    team, rows = forecast.get_team(code), forecast.projection.build_wins_table(code)
    rows = rows[rows["chance"] >= MIN_CHANCE]
    even_wins, safe_wins = (find_wins_needed(rows, odds) for odds in (0.5, 0.9))
    odds_name = get_odds_name(request.season)
    chart = Chart(
        "odds-by-wins",
        charts.plot_odds_by_wins(
            rows, (even_wins, safe_wins), charts.map_colors(selection, [code])[code]
        ),
        text.describe_wins_needed(request, team, even_wins, safe_wins),
        f"{request.season.year} {odds_name} by final wins. The bars are each total's chance.",
    )
    # Of the totals that settle the question, only the nearest on each side is listed.
    total_count = len(rows)
    is_in, is_out = rows["playoff_odds"] > 1 - _SETTLED_ODDS, rows["playoff_odds"] < _SETTLED_ODDS
    if not (is_in.all() or is_out.all()):
        is_repeat = is_in & is_in.shift(fill_value=False) | is_out & is_out.shift(
            -1, fill_value=False
        )
        rows = rows[~is_repeat]
    records = [text.format_remaining_record(team, total) for total in rows["final_wins"].tolist()]
    columns = [
        Column("final_wins", "Final wins", "d"),
        *([] if request.is_outlook else [Column("record", "From here", str)]),
        Column("chance", "Chance", formats.format_odds),
        Column("playoff_odds", odds_name.capitalize(), formats.format_odds, style="odds"),
    ]
    table = Table(
        "final-wins",
        rows.assign(record=records)[::-1],
        columns,
        f"How {formats.add_article(team['nickname'])} could finish {request.season.year}",
        "Beyond these totals, the outcome is all but certain." * (len(rows) < total_count),
        endpoint=build_endpoint("forecast", request, report="wins"),
    )
    hint = Aside("" if selection.has_explicit_team else "Pick a team, above, to see another.")
    yield Columns([Stack([chart, hint]), table], (3, 2))


PARTS = frozendict(wins=_build_wins, runs=_build_runs)
