"""The `forecast` and `stakes` tables: odds from simulating the rest of a season."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, Unpack

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.forecast.adjustments import (
    Adjustments,
    estimate_added_wins,
    parse_adjustments,
)
from xwins.core.analysis.forecast.assumptions import (
    Assumptions,
    compute_assumed_results,
    parse_assumptions,
)
from xwins.core.analysis.forecast.history import History, build_history
from xwins.core.analysis.forecast.outlook import (
    build_next_season,
    compute_win_changes,
    get_scheduled_games,
)
from xwins.core.analysis.forecast.projection import (
    DEFAULT_SIMULATIONS,
    MAX_SIMULATIONS,
    Projection,
    is_progress_unknown,
    project_season,
)
from xwins.core.analysis.forecast.request import list_years_to_fetch
from xwins.core.analysis.forecast.stakes import Stakes, compute_stakes
from xwins.core.analysis.luck.ladder import choose_runs_model
from xwins.core.cache import Call
from xwins.core.errors import UserError
from xwins.core.season import Season
from xwins.core.season.dataset import TeamFilter
from xwins.core.selection.franchises import describe_missing_next_season
from xwins.core.table_api.common import CommonOptions, SeasonOption, describe_columns
from xwins.core.table_api.context import TableContext, compute_per_season
from xwins.core.table_api.options import Option, declare_choice, declare_flag, declare_integer
from xwins.core.table_api.table import declare_table
from xwins.core.text.forecast import format_odds, list_notes

AssumeOption = Annotated[
    str | None,
    Option(
        "Give teams their games of a day: 2024-09-24:NYM,2024-09-25:DET. For one game of a "
        "doubleheader, write 2024-09-30.2:NYM.",
        metavar="DATE:TEAM,...",
    ),
]
AdjustOption = Annotated[
    str | None,
    Option("Add net runs per 162 games to teams: TEX:40,HOU:-25.", metavar="TEAM:RUNS,..."),
]
SimulationsOption = Annotated[
    int, declare_integer("How many times to play the rest of the season.", 100, MAX_SIMULATIONS)
]


def _build_odds_formatters(columns: Iterable[str]) -> dict[str, Callable[[Any], str]]:
    """Return formatters for the odds in `columns` that never round to 0 or 1."""
    return {
        name: functools.partial(format_odds, percent=False) for name in columns if "odds" in name
    }


def _reject_start_date(context: TableContext) -> None:
    if context.team_filter.date_range.start:
        raise UserError("A forecast counts every game so far, so it takes no --from.")


def _parse_scenario(
    context: TableContext, seasons: Sequence[Season], assume: str | None, adjust: str | None
) -> tuple[Assumptions, Adjustments]:
    """Validate the values of `--assume` and `--adjust` against `seasons`, and add notes."""
    if not (assume or adjust):
        return (), ()
    if len(seasons) > 1:
        option, subject = ("--assume", "games") if assume else ("--adjust", "teams")
        raise UserError(
            f"{option} is about one season's {subject}, so choose one season and league."
        )
    season, history = seasons[0], build_history(context.dataset, seasons[0])
    assumed, adjusted = (
        parse_assumptions(assume or "", season),
        parse_adjustments(adjust or "", season),
    )
    if game_count := int((compute_assumed_results(season, assumed) != 0).sum()):
        context.notes.append(
            f"This assumes the winner of {formats.format_count(game_count, 'game')}. Odds and "
            "magic numbers follow from that, while records so far and strengths stay as they are."
        )
    changes = [
        f"{each.team} {each.runs:+} runs (about "
        f"{estimate_added_wins(season, history, each.team, each.runs):+.1f} wins in the games left)"
        for each in adjusted
    ]
    if changes:
        context.notes.append(f"This adjusts, per 162 games: {', '.join(changes)}.")
    return assumed, adjusted


def _simulate_seasons[T: (Projection, Stakes)](
    context: TableContext,
    seasons: Sequence[Season],
    create_call: Callable[[Season, History, int, Assumptions, Adjustments], Call[T]],
    simulations: int,
    scenario: tuple[Assumptions, Adjustments],
    is_outlook: bool = False,
) -> list[T]:
    """Run `create_call` for each of `seasons`, and note the limitations of the results."""
    dataset = context.dataset
    results = compute_per_season(
        seasons,
        lambda each: create_call(each, build_history(dataset, each), simulations, *scenario),
    )
    for season in seasons:
        game_count = get_scheduled_games(dataset, season)
        context.notes += list_notes(season, build_history(dataset, season), game_count, is_outlook)
    if (min_count := min(result.simulations for result in results)) < simulations:
        context.notes.append(f"This league is large, so it was simulated {min_count:,} times.")
    return results


FORECAST_COLUMNS = describe_columns(
    "season", "team", "name", "league", "division", "wins", "losses"
) | {
    "games_left": "Still to play.",
    "projected_wins": "The average final total.",
    "low": "The lower end of its 90% range.",
    "high": "The upper end.",
    "division_odds": "Of finishing first. Exactly 0 or 1 only when that is proved.",
    "playoff_odds": "Of qualifying, likewise. Odds are empty for totals with no official result.",
    "strength": "The winning percentage to expect against an average team.",
    "bye_odds": "Of skipping the first round. Empty where no team does.",
    "pennant_odds": "Of winning its league. Empty where all teams share one bracket.",
    "title_odds": "Of winning the World Series, or an own league's knockout.",
    "magic_number": "The wins that would clinch a playoff place, or first place where there are "
    "no playoffs. It is 0 once the team is in, and empty before opening day or once it is out.",
}
NEXT_SEASON_COLUMNS = {
    "last_wins": "The season before. Empty for a new club.",
    "change": "From that to projected_wins. The biggest fall comes first.",
    "change_from_luck": "The part of it that is last season's luck wearing off.",
    "change_from_regression": "The part that is good and bad teams drifting toward .500.",
    "change_from_box_scores": "What last season's hits, home runs, walks and strikeouts add to "
    "its scores.",
    "change_from_earlier_season": "What the season before last adds.",
    "change_from_age": "What the age of its hitters adds.",
    "change_from_adjustment": "What --adjust adds.",
    "change_from_schedule": "The rest: its opponents, and simulation noise. These seven add up to "
    "change.",
}
WINS_COLUMNS = describe_columns("season", "team") | {
    "final_wins": "A total that it reached in the simulations.",
    "chance": "Of finishing with exactly that many.",
    "playoff_odds": "Of qualifying if it does, or of first place where there are no playoffs.",
}


@declare_table(
    FORECAST_COLUMNS,
    {"--next-season": NEXT_SEASON_COLUMNS, "--report wins": WINS_COLUMNS},
    formatters=_build_odds_formatters(FORECAST_COLUMNS),
)
def forecast(
    season: SeasonOption = None,
    *,
    next_season: Annotated[bool, declare_flag("The outlook for the season after.")] = False,
    report: Annotated[
        str, declare_choice("Or the playoff odds by final wins.", ["teams", "wins"])
    ] = "teams",
    assume: AssumeOption = None,
    adjust: AdjustOption = None,
    simulations: SimulationsOption = DEFAULT_SIMULATIONS,
    **common: Unpack[CommonOptions],
) -> pd.DataFrame:
    """Projected wins with a 90% range, and the odds of each place and prize."""
    context = TableContext(season, common)
    dataset, team_filter = context.dataset, context.team_filter
    _reject_start_date(context)
    if next_season and assume:
        raise UserError("--next-season has no dated schedule, so it takes no --assume.")
    if next_season and team_filter.date_range:
        raise UserError("--next-season starts from a whole season, so it takes no --through.")
    context.fetch_scores(list_years_to_fetch(dataset, team_filter.years[-1] + next_season))
    if next_season:
        team_filter = _drop_discontinued_teams(context)
    selected_seasons = team_filter.load_seasons()
    if next_season and (
        unfinished_years := [season.year for season in selected_seasons if not season.finished]
    ):
        raise UserError(f"--next-season needs a season that is over; {unfinished_years[0]} is not.")
    seasons = (
        [build_next_season(dataset, season)[0] for season in selected_seasons]
        if next_season
        else selected_seasons
    )
    scenario = _parse_scenario(context, seasons, assume, adjust)
    finished_years = [
        season.year for season in seasons if season.finished and not is_progress_unknown(season)
    ]
    if finished_years:
        context.notes.append(
            f"No games are left to play in {formats.format_years(finished_years)}, so these are "
            "the final standings. Try --through DATE or --next-season."
        )
    projections = _simulate_seasons(
        context, seasons, project_season.deferred, simulations, scenario, next_season
    )
    tables = [
        _filter_projection(team_filter, season, projection.table)
        for season, projection in zip(selected_seasons, projections, strict=True)
    ]
    if report == "wins":
        rows = (
            table[["season", "team"]].merge(projection.build_wins_table())
            for table, projection in zip(tables, projections, strict=True)
        )
        return context.build_result(pd.concat(rows), WINS_COLUMNS)
    if not next_season:
        return context.build_result(pd.concat(tables), FORECAST_COLUMNS)
    return context.build_result(
        _add_change_columns(context, selected_seasons, seasons, tables, scenario[1]),
        FORECAST_COLUMNS | NEXT_SEASON_COLUMNS,
    )


def _add_change_columns(
    context: TableContext,
    previous_seasons: list[Season],
    seasons: list[Season],
    tables: list[pd.DataFrame],
    adjusted: Adjustments,
) -> pd.DataFrame:
    """Concatenate the projections in `tables`, adding `NEXT_SEASON_COLUMNS`."""
    model = choose_runs_model(context.dataset)
    rows = pd.concat(
        compute_win_changes(
            last, table, model, season, build_history(context.dataset, season), adjusted
        )
        for last, season, table in zip(previous_seasons, seasons, tables, strict=True)
    )
    if years := set(rows.loc[rows["scaled"], "season"]):
        context.notes.append(
            f"For {formats.format_years(years)}, where the season before was of another length, "
            "the change is from that season's pace."
        )
    return rows


def _drop_discontinued_teams(context: TableContext) -> TeamFilter:
    """Return the filter without the teams that do not play the next year, and note them."""
    team_filter, teams = context.team_filter, context.team_filter.teams
    reasons = {
        row: f"The {year} {name} have no {year + 1} outlook: {reason}."
        for row, year, team, name in teams[["season", "team", "name"]].itertuples()
        if (reason := describe_missing_next_season(team_filter.dataset, year, team))
    }
    if len(reasons) == len(teams) == 1:
        raise UserError(*reasons.values())
    if len(reasons) == len(teams):
        raise UserError(
            f"There is no outlook: this data has no next year for these clubs of "
            f"{formats.format_years(team_filter.years)}."
        )
    context.notes += reasons.values()
    return dataclasses.replace(team_filter, teams=teams.drop(index=list(reasons)))


def _filter_projection(
    team_filter: TeamFilter, season: Season, table: pd.DataFrame
) -> pd.DataFrame:
    """Keep the selected teams, matched by franchise if `table` is of the following season."""
    teams = team_filter.filter_rows(season.teams.reset_index().assign(season=season.year))
    if len(teams) == len(season.teams):
        return table
    is_same_year = table["season"].iloc[0] == season.year
    key = "team" if is_same_year else "franchise"
    return table[table[key].isin(teams[key])]


STAKES_COLUMNS = {
    "date": "The day of the game. Empty if it has none, or was postponed.",
    **describe_columns("team", "opponent"),
    "win_chance": "The team's chance of winning it.",
    "odds_if_won": "Its playoff odds if it does, or of first place where there are no playoffs.",
    "odds_if_lost": "And if it loses. Empty where --assume rules that out.",
}


SERIES_COLUMNS = {
    "start_date": "The day of the series' first game left. A game without a date is in no series.",
    **describe_columns("team", "opponent"),
    "games": "How many of its games are left.",
    "series_wins": "How many of those the team wins.",
    "chance": "Of that outcome.",
    "playoff_odds": "The team's odds after it. Empty where --assume rules it out.",
}


@declare_table(
    STAKES_COLUMNS,
    {"--by series": SERIES_COLUMNS},
    formatters=_build_odds_formatters(STAKES_COLUMNS | SERIES_COLUMNS),
)
def stakes(
    season: SeasonOption = None,
    *,
    by: Annotated[
        str, declare_choice("Or a row for each outcome of each series.", ["game", "series"])
    ] = "game",
    assume: AssumeOption = None,
    adjust: AdjustOption = None,
    simulations: SimulationsOption = DEFAULT_SIMULATIONS,
    **common: Unpack[CommonOptions],
) -> pd.DataFrame:
    """What each game left is worth: a row a team and game still to play."""
    context = TableContext(season, common)
    dataset = context.dataset
    _reject_start_date(context)
    context.fetch_scores(list_years_to_fetch(dataset, context.team_filter.years[-1]))
    selected_seasons = context.load_seasons()
    scenario = _parse_scenario(context, selected_seasons, assume, adjust)
    if finished_years := [season.year for season in selected_seasons if season.remaining.empty]:
        context.notes.append(
            f"No games are left to play in {formats.format_years(finished_years)}. "
            "Try --through DATE."
        )
    columns = SERIES_COLUMNS if by == "series" else STAKES_COLUMNS
    if not (seasons := [season for season in selected_seasons if len(season.remaining)]):
        return context.build_result(pd.DataFrame(columns=list(columns)))
    results = _simulate_seasons(context, seasons, compute_stakes.deferred, simulations, scenario)
    tables = (
        (result.series if by == "series" else result.table).assign(season=season.year)
        for season, result in zip(seasons, results, strict=True)
    )
    return context.build_result(context.team_filter.filter_rows(pd.concat(tables)), columns)
