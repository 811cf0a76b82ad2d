"""Standings with expected records, and their ordering for tables and charts."""

import datetime
from collections.abc import Iterable

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.luck.expected_wins import compute_luck_table
from xwins.core.analysis.luck.situations import build_score_masks, count_decisions
from xwins.core.arrays import Floats
from xwins.core.cache import cached, cached_on_disk
from xwins.core.models.model import Model
from xwins.core.season import Has, Season, find_indices
from xwins.core.season.postseason import Postseason, rank_by_record

MAX_CHART_ROWS = 40

_FIRST_ALL_STAR_GAME = 1933
_DIVISION_ORDER = frozendict(East=0, Central=1, West=2)
_RECORD_COLUMNS = frozendict(one_run="one_run_record", extra_innings="extra_inning_record")


@cached_on_disk
def compute_standings(season: Season, model: Model) -> pd.DataFrame:
    """Return `compute_luck_table` in standings order, with columns for display.

    Added columns: group (league and division), winning_share, games_behind, run_differential, and
    as text record, expected_record and, if game data allows, one_run_record and
    extra_inning_record. Runs are NaN for a team whose `problem` is set.
    """
    table = compute_luck_table(season, model)
    if (has_problem := (season.teams["problem"] != "").to_numpy()).any():
        # These teams' runs are from other games than their records.
        runs = {side: table[side].mask(has_problem) for side in ("runs_scored", "runs_allowed")}
        table = table.assign(**runs)
    wins, losses, expected = (table[key].to_numpy() for key in ("wins", "losses", "expected_wins"))
    decisions, leader_net_wins = wins + losses, np.zeros(len(table))
    for members in season.alignment.divisions:
        leader_net_wins[members] = (wins - losses)[members].max()
    expected_records = _format_records(expected.round(), decisions - expected.round())
    columns = {
        "winning_share": wins / np.where(decisions > 0, decisions, np.nan),
        "games_behind": (leader_net_wins - wins + losses) / 2,
        "run_differential": table["runs_scored"] - table["runs_allowed"],
        "record": _format_records(wins, losses, table["ties"]),
        "expected_record": pd.Series(expected_records).mask(np.isnan(expected)),
    }
    if season.has(Has.SCORES):
        masks = build_score_masks(season)
        for split, column in _RECORD_COLUMNS.items():
            if split in masks:
                columns[column] = _format_records(*count_decisions(season, [masks[split]])[:, 0])
    return sort_standings(season, pd.concat([table, pd.DataFrame(columns)], axis="columns"))


def sort_standings(
    season: Season, table: pd.DataFrame, primary_key: Floats | None = None
) -> pd.DataFrame:
    """Sort `table` by league and division, and add their label as the column `group`.

    Within a group, rows descend by `primary_key` if given, then by winning percentage, and then
    follow the season's tiebreakers.
    """
    teams = season.teams
    finish = teams.filter(["won_division", "made_playoffs"]).to_numpy(float, na_value=0).sum(axis=1)
    # Without game scores, the official rank is the only tiebreaker.
    official = teams.reindex(columns=["division_rank"]).to_numpy(float, na_value=np.nan)[:, 0]
    rank = rank_by_record(
        season.postseason or Postseason(), season.alignment, season.current_ending
    )
    tiebreaks = np.array([-finish, official, rank])[:, find_indices(table["team"], teams.index)]
    with np.errstate(invalid="ignore"):
        share = table["wins"].to_numpy() / (table["wins"].to_numpy() + table["losses"].to_numpy())
    league, division = (table[name].to_numpy(str) for name in ("league", "division"))
    division_order = [_DIVISION_ORDER.get(name, len(_DIVISION_ORDER)) for name in division]
    keys = [
        league,
        division_order,
        division,
        -(share if primary_key is None else primary_key),
        -share,
        *tiebreaks,
    ]
    table = table.assign(group=np.strings.strip(league + " " + division))
    return table.take(np.lexsort(keys[::-1])).reset_index(drop=True)


def rank_rows(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """Return the rows of `table` in descending order of `column`, without those with NaN."""
    values = table[column].to_numpy(float)
    return table.take(np.argsort(-values, kind="stable")[: np.count_nonzero(~np.isnan(values))])


def limit_to_extremes(ranked: pd.DataFrame) -> pd.DataFrame:
    """Return at most `MAX_CHART_ROWS` rows of `ranked`, half from each end."""
    half = MAX_CHART_ROWS // 2
    return ranked if len(ranked) <= MAX_CHART_ROWS else pd.concat([ranked[:half], ranked[-half:]])


def limit_to_neighbors(ranked: pd.DataFrame, team: str) -> pd.DataFrame:
    """Return at most `MAX_CHART_ROWS` consecutive rows of `ranked`, centered on `team`."""
    team_index = int(np.argmax(ranked["team"].to_numpy() == team))
    start = max(min(team_index - MAX_CHART_ROWS // 2, len(ranked) - MAX_CHART_ROWS), 0)
    return ranked.iloc[start : start + MAX_CHART_ROWS]


@cached
def find_all_star_break_end(season: Season) -> datetime.date | None:
    """Return the first game day after July's longest gap, if that exceeds two days."""
    if not season.has(Has.DATES) or season.year < _FIRST_ALL_STAR_GAME:
        return None
    days = pd.DatetimeIndex(season.games["date"].unique())
    july = days[days.month == 7]
    gaps = np.diff(july) / np.timedelta64(1, "D")
    return july[gaps.argmax() + 1].date() if len(gaps) and gaps.max() > 2 else None


def _format_records(*counts: Iterable[float]) -> list[str]:
    return list(map(formats.format_record, *counts, strict=True))
