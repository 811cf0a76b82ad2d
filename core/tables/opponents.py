"""The `opponents` and `parks` tables: runs adjusted for opponents and ballparks."""

from typing import Annotated, Unpack

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.opponents import (
    add_starter_innings,
    build_blame_table,
    build_rated_opponents_table,
    build_starters_table,
)
from xwins.core.analysis.parks import (
    build_park_table,
    list_earlier_years,
    load_earlier_seasons,
    select_pooled_seasons,
)
from xwins.core.cache import Call
from xwins.core.models.opponents.loftus import ScoreDistribution
from xwins.core.season import Has, Season
from xwins.core.table_api.common import CommonOptions, SeasonOption, describe_columns
from xwins.core.table_api.context import TableContext, compute_per_season
from xwins.core.table_api.options import declare_choice
from xwins.core.table_api.table import declare_table
from xwins.core.text.opponents import list_pitching_notes

TEAM_COLUMNS = describe_columns("season", "team") | {
    "opponents_offense": "The runs a game that its opponents usually scored.",
    "opponents_pitching": "The runs a game that the pitching it faced usually allowed.",
    "adjusted_runs_scored": "Each score counted as far as the team, not its opponent, caused it.",
    "adjusted_runs_allowed": "The same, for runs allowed.",
    "srs": "Runs a game better than an average team, allowing for the schedule.",
    "schedule_strength": "The opponents' average srs.",
    "offense_rating": "The runs a game it would score on an average team, in an average park.",
    "pitching_rating": "The runs a game it would allow to one, fielding included.",
    "shrunk_factor": "Its park's, as in `parks`. Empty, and left out, if home teams are unknown.",
    "pitching_basis": "The pitching rates used: starter_innings (from plays), pitcher_totals, "
    "starts or team_average.",
}
GAME_COLUMNS = describe_columns(
    "date", "home", "opponent", "result", "runs_scored", "runs_allowed"
) | {
    "number": "1 for the team's first game.",
    "starter_name": "Its starting pitcher.",
    "blame_*": "The chance that the team caused what it scored, and what it allowed.",
}
STARTER_COLUMNS = {
    "nickname": "The team's.",
    "starter": "The pitcher. His figures are means over his starts, the bullpen's runs included.",
    "starts": "Games started.",
    "blame": "The chance that the team caused what it allowed.",
} | describe_columns("runs_allowed")
_TABLES_BY_ROW_TYPE = {"game": build_blame_table, "starter": build_starters_table}


@declare_table(TEAM_COLUMNS, {"--by game": GAME_COLUMNS, "--by starter": STARTER_COLUMNS})
def opponents(
    season: SeasonOption = None,
    *,
    by: Annotated[
        str,
        declare_choice("A row per team, game or starting pitcher.", ["team", *_TABLES_BY_ROW_TYPE]),
    ] = "team",
    scores: Annotated[
        str,
        declare_choice(
            "Scores vary as the season's did, or are the article's Poisson.",
            map(str, ScoreDistribution),
        ),
    ] = "fitted",
    **common: Unpack[CommonOptions],
) -> pd.DataFrame:
    """Opponents' strength, runs adjusted for it, SRS, and ratings that allow for parks."""
    context = TableContext(season, common)
    score_model = ScoreDistribution(scores)
    if by == "team":
        _fetch_pooled_seasons(context)

    def build_call(season: Season) -> Call[pd.DataFrame]:
        if by == "team":
            return build_rated_opponents_table.deferred(
                season, select_pooled_seasons(context.dataset, season), score_model
            )
        return _TABLES_BY_ROW_TYPE[by].deferred(season, score_model)

    seasons = list(map(add_starter_innings, context.load_seasons(Has.SCORES, Has.OPPONENTS)))
    rows = context.team_filter.concat_rows(compute_per_season(seasons, build_call))
    context.notes += list_pitching_notes(seasons)
    return context.build_result(rows, TEAM_COLUMNS if by == "team" else None)


PARK_COLUMNS = describe_columns("season", "team") | {
    "park": "Where it played most of its home games, if the data says.",
    "run_factor": "Runs a game by both sides in its home games, over the same on the road.",
    "shrunk_factor": "That, drawn toward 1 by as much as it is noise.",
    "seasons": "How many seasons are pooled, here and in the counts that follow.",
    "home_games": "Games at home.",
    "home_runs_scored": "Runs that it scored at home.",
    "home_runs_allowed": "Runs that it allowed at home.",
    "road_games": "Games on the road.",
    "road_runs_scored": "Runs that it scored on the road.",
    "road_runs_allowed": "Runs that it allowed on the road.",
}


@declare_table(
    PARK_COLUMNS, formatters=dict.fromkeys(("run_factor", "shrunk_factor"), "{:.3f}".format)
)
def parks(season: SeasonOption = None, **common: Unpack[CommonOptions]) -> pd.DataFrame:
    """How much each team's park adds to scoring.

    A season is pooled with the two before it, if they were in the same park. No game after
    `through` counts, and none before `from`.
    """
    context = TableContext(season, common)
    if not common["from_"]:
        _fetch_pooled_seasons(context)
    rows = context.compute_rows(
        lambda season: build_park_table.deferred(
            season, load_earlier_seasons(context.dataset, season)
        ),
        Has.SCORES,
    )
    return context.build_result(rows, PARK_COLUMNS)


def _fetch_pooled_seasons(context: TableContext) -> None:
    """Download the earlier seasons that park factors pool, and note those without scores."""
    dataset = context.dataset
    years = list_earlier_years(dataset, context.team_filter.years)
    context.fetch_scores(years, quick=True)
    if missing_years := [
        season.year for season in dataset.load_seasons(years) if not season.has(Has.SCORES)
    ]:
        context.notes.append(
            f"Park factors leave out {formats.format_years(missing_years)}: no game scores."
        )
