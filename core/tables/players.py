"""The `players` table: luck by batter and pitcher."""

from typing import Unpack

import pandas as pd

from xwins.core import jobs
from xwins.core.analysis.luck.players import compute_player_luck
from xwins.core.season import Has
from xwins.core.sources import plays
from xwins.core.table_api.common import CommonOptions, SeasonOption, describe_columns
from xwins.core.table_api.context import TableContext, compute_per_season
from xwins.core.table_api.table import declare_table
from xwins.core.text.players import describe_missing_plays

PLAYERS_COLUMNS = describe_columns("season", "team") | {
    "player": "Retrosheet's id.",
    "name": "The player's name.",
    "role": "batter or pitcher. A player who did both has a row for each.",
    "plate_appearances": "Times at bat, or batters faced.",
    "wpa": "Wins added: how far his plays moved the team's chance of winning.",
    "run_value": "Runs added, or for a pitcher runs saved, against an average player.",
    "luck": "`wpa` minus the wins that `run_value` usually adds. It measures timing, not blame.",
}


@declare_table(PLAYERS_COLUMNS)
def players(season: SeasonOption = None, **common: Unpack[CommonOptions]) -> pd.DataFrame:
    """Luck by batter and pitcher.

    A team's batters and pitchers add up to its hitting and pitching in `innings`, wherever every
    game has plays. It needs Retrosheet's plays, which are a download of 6 to 10 MB a season.
    """
    context = TableContext(season, common)
    seasons = context.load_seasons(Has.LINE_SCORES)
    years = [each.year for each in seasons if plays.can_have_plays(each)]
    due_years = filter(plays.is_fetch_due, years)
    tasks = [jobs.IOTask(plays.fetch_plays, (year,), plays.LANE) for year in due_years]
    jobs.run_all(tasks, "Fetching plays")
    results = compute_per_season(
        seasons, lambda each: compute_player_luck.deferred(each, plays.find_plays(each))
    )
    for each, result in zip(seasons, results, strict=True):
        coverage = result.coverage.reset_index().assign(season=each.year)
        context.notes.append(
            describe_missing_plays(context.team_filter.filter_rows(coverage), each.year)
        )
    rows = context.team_filter.concat_rows(result.players for result in results)
    return context.build_result(rows, PLAYERS_COLUMNS)
