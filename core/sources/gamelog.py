"""Retrosheet's game-log format: a headerless CSV with 161 fields and a row per game."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from xwins.core.season import BATTING
from xwins.core.sources.arrow_io import parse_csv

# Fields are numbered from 1, as in Retrosheet's own guide. Pairs are (visitor, home).
_DATE, _GAME_OF_DAY, _OUTS, _COMPLETION, _FORFEIT = 1, 2, 12, 14, 15
_TEAM, _RUNS, _PUTOUTS, _STARTER, _STARTER_NAME = (4, 7), (10, 11), (44, 72), (102, 104), (103, 105)
_PARK, _LINE_SCORE, _REMARKS = 17, (20, 21), 160
_MANAGER, _MANAGER_NAME = (90, 92), (91, 93)
_DECISIONS = frozendict(winning_pitcher=95, losing_pitcher=97, save_pitcher=99)  # Names.
_LINEUP = (range(106, 133, 3), range(133, 160, 3))
_COUNTS = [(field, field + 28) for field in (22, 23, 24, 25, 26, 31, 32, 30, 33, 34, 35, 36)]
_FIELDS = [str(field) for field in range(1, 162)]
SEVEN_INNING_DOUBLEHEADERS = (np.datetime64("2020-08-01"), np.datetime64("2021-12-31"))


def parse_gamelog(text: bytes) -> pa.Table:
    """Return the columns of `Season.games`, with Retrosheet's team codes, or raise `ValueError`."""
    text_fields = [_DATE, _GAME_OF_DAY, _COMPLETION, _FORFEIT, _PARK, _REMARKS]
    text_fields += [*_TEAM, *_STARTER, *_STARTER_NAME, *_LINE_SCORE, *_DECISIONS.values()]
    number_fields = [_OUTS, *_RUNS, *_PUTOUTS, *(field for pair in _COUNTS for field in pair)]
    log = _read_fields(text, text_fields, number_fields)
    dates = pc.strptime(log[_DATE], "%Y%m%d", "ms")  # Parquet has no seconds.
    ended = pc.strptime(pc.utf8_slice_codeunits(log[_COMPLETION], 0, 8), "%Y%m%d", "ms")
    outs = _parse_counts(log[_OUTS])
    innings = np.where(outs > 0, np.ceil(outs / 6), np.nan)
    scheduled = _compute_scheduled_innings(log, dates)
    extra_innings = pa.array(innings > scheduled, mask=np.isnan(innings))
    home_batted_first = pc.match_substring(log[_REMARKS], "HTBF").fill_null(False)
    id_parts = log[_TEAM[1]], log[_DATE], log[_GAME_OF_DAY]
    game_ids = pc.binary_join_element_wise(*id_parts, pa.scalar("", pa.large_string()))
    decisions = {
        name: pc.if_else(pc.equal(log[field], "(none)"), None, log[field])
        for name, field in _DECISIONS.items()
    }

    def build_side(side: int, other_side: int) -> pa.Table:
        scored, allowed = _parse_counts(log[_RUNS[side]]), _parse_counts(log[_RUNS[other_side]])
        columns = {
            "game": np.arange(len(dates), dtype=np.int32),
            "game_id": game_ids,
            "date": dates,
            "ended": ended,
            "team": log[_TEAM[side]],
            "opponent": log[_TEAM[other_side]],
            "home": np.full(len(dates), bool(side)),
            "runs_scored": scored,
            "runs_allowed": allowed,
            "result": _compute_results(scored - allowed, log[_FORFEIT], bool(side)),
            "innings": innings,
            "extra_innings": extra_innings,
            "park": log[_PARK],
            "line_score": log[_LINE_SCORE[side]],
            "line_score_allowed": log[_LINE_SCORE[other_side]],
            "bats_last": pc.invert(home_batted_first) if side else home_batted_first,
            "scheduled_innings": scheduled.astype(np.int8),
            "starter": log[_STARTER[side]],
            "starter_name": log[_STARTER_NAME[side]],
            "opposing_starter": log[_STARTER[other_side]],
            "outs_pitched": _parse_counts(log[_PUTOUTS[side]]),
            **decisions,
        }
        for name, fields in zip(BATTING, _COUNTS, strict=True):
            columns[name] = _parse_counts(log[fields[side]])
            columns[f"{name}_allowed"] = _parse_counts(log[fields[other_side]])
        return pa.table(columns)

    return _interleave_sides([build_side(0, 1), build_side(1, 0)])


def parse_managers(text: bytes) -> pd.DataFrame:
    """Return a row per team and game: `team`, `result`, and the manager's `retroID` and `name`."""
    log = _read_fields(text, [_FORFEIT, *_TEAM, *_MANAGER, *_MANAGER_NAME], [*_RUNS])
    runs = [_parse_counts(log[field]) for field in _RUNS]
    sides = [
        pa.table({
            "team": log[_TEAM[side]],
            "result": _compute_results(runs[side] - runs[1 - side], log[_FORFEIT], bool(side)),
            "retroID": log[_MANAGER[side]],
            "name": log[_MANAGER_NAME[side]],
        })
        for side in (0, 1)
    ]  # fmt: skip
    return _interleave_sides(sides).to_pandas(use_threads=False)


def parse_lineups(text: bytes) -> pd.DataFrame:
    """Return a row per game and starting batter: `team` and the batter's `retroID`."""
    log = _read_fields(text, [*_TEAM, *_LINEUP[0], *_LINEUP[1]], [])
    slots = [
        pa.table({"team": log[_TEAM[side]], "retroID": log[field]})
        for side in (0, 1)
        for field in _LINEUP[side]
    ]
    return pa.concat_tables(slots).to_pandas(use_threads=False)


def _interleave_sides(sides: list[pa.Table]) -> pa.Table:
    """Return each game's row of the visitors' table, and then its row of the home teams'."""
    return pa.concat_tables(sides).take(np.arange(2 * len(sides[0])).reshape(2, -1).T.ravel())


def _read_fields(
    text: bytes, text_fields: list[int], number_fields: list[int]
) -> dict[int, pa.Array]:
    types = {str(field): pa.large_string() for field in text_fields}
    types |= {str(field): pa.float32() for field in number_fields}
    options = pyarrow.csv.ConvertOptions(
        include_columns=list(types), column_types=types, null_values=[""], strings_can_be_null=True
    )
    log = parse_csv(text, options, _FIELDS)
    return {int(field): log[field].combine_chunks() for field in types}


def _parse_counts(field: pa.Array) -> NDArray[np.float32]:
    """Convert unknown counts, which are blank or negative in the log, to NaN."""
    values = field.to_numpy(zero_copy_only=False)
    return np.where(values < 0, np.nan, values)


def _compute_results(margin: NDArray[np.float32], forfeit: pa.Array, home: bool) -> pa.Array:
    """Return W, L or T. `forfeit` overrides `margin`: V or H is the winner, and T no decision."""
    ruling = pc.index_in(forfeit, pa.array(list("VTH" if home else "HTV")))
    outcome = pc.coalesce(ruling, pa.array(np.sign(margin) + 1, pa.int32(), from_pandas=True))
    if outcome.null_count:
        raise ValueError("a game has no score")
    return pa.array(list("LTW"), pa.large_string()).take(outcome)


def _compute_scheduled_innings(log: dict[int, pa.Array], dates: pa.Array) -> NDArray[np.int64]:
    days, (first, last) = dates.to_numpy(), SEVEN_INNING_DOUBLEHEADERS
    doubleheader = pc.not_equal(log[_GAME_OF_DAY], "0").fill_null(False)
    in_one_day = np.asarray(pc.and_(doubleheader, log[_COMPLETION].is_null()))
    return np.where(in_one_day & (days >= first) & (days <= last), 7, 9)
