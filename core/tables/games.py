"""The `games` table: one row per team and game."""

from typing import Unpack

import pandas as pd

from xwins.core.analysis.luck.innings import compute_game_luck
from xwins.core.season import Has
from xwins.core.table_api.common import CommonOptions, SeasonOption, describe_columns
from xwins.core.table_api.context import TableContext
from xwins.core.table_api.table import declare_table

COLUMNS = describe_columns(
    "season", "date", "team", "opponent", "home", "runs_scored", "runs_allowed", "result"
) | {
    "innings": "How many innings were begun. Like any column, empty if the data lacks it.",
    "game_id": "The source's name for the game, the same in both teams' rows.",
    "line_score": "Its runs by inning: a digit each, (10) for ten or more, x if not played.",
    "line_score_allowed": "The same for its opponent.",
    "starter": "The name of its starting pitcher.",
    "winning_pitcher": "The name of the game's winning pitcher, on either team.",
    "losing_pitcher": "The same for the losing pitcher.",
    "save_pitcher": "The same for the pitcher with the save.",
    "luck": "Half a win for a win, or minus half for a loss, less what the margin is "
    "usually worth. A team's games add up to its luck by Pythagenpat.",
}
_TEXT_COLUMNS = (
    "game_id", "line_score", "line_score_allowed", "starter",
    "winning_pitcher", "losing_pitcher", "save_pitcher",
)  # fmt: skip
_DTYPES = {"innings": "Int64", "date": "datetime64[s]"} | dict.fromkeys(_TEXT_COLUMNS, "str")


@declare_table(COLUMNS)
def games(season: SeasonOption = None, **common: Unpack[CommonOptions]) -> pd.DataFrame:
    """Every game, from each team's side."""
    context = TableContext(season, common)
    rows = pd.concat(
        season.games.assign(
            season=season.year,
            starter=season.games.get("starter_name", season.games.get("starter")),
            luck=compute_game_luck(season),
        )
        for season in context.load_seasons(Has.SCORES)
    )
    rows = context.team_filter.filter_rows(rows.reindex(columns=[*COLUMNS]))
    return context.build_result(rows.astype(_DTYPES))
