"""The columns of `Season.teams` and `Season.games`, and their validation and aggregation."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from xwins.core.arrays import compute_cumcount
from xwins.core.cache import compute_digest
from xwins.core.errors import UserError

IDENTITY = ["name", "nickname", "league", "division", "franchise"]
RECORD = ["games", "wins", "losses", "ties", "runs_scored", "runs_allowed"]
BATTING = [
    "at_bats", "hits", "doubles", "triples", "home_runs", "walks", "intentional_walks",
    "hit_by_pitch", "strikeouts", "stolen_bases", "caught_stealing", "double_plays",
]  # fmt: skip
PITCHING = [f"{count}_allowed" for count in BATTING]
BOX_SCORE = [*BATTING, *PITCHING, "outs_pitched"]


_MIN_BOX_SCORE_COVERAGE = 0.9  # Of a team's games, to scale its totals up from.
_ESSENTIAL_COUNTS = ["at_bats", "hits", "at_bats_allowed", "hits_allowed"]
_COUNTS, _RESULTS = pd.Index(BOX_SCORE), pd.Index(["W", "L", "T"])
NO_GAMES = pd.DataFrame(
    {"team": "", "number": 0, "runs_scored": 0, "runs_allowed": 0, "result": ""}, index=[0]
).iloc[:0]
NO_REMAINING = pd.DataFrame(
    {"team": "", "opponent": "", "home": False, "date": pd.NaT}, index=[0]
).iloc[:0]


def expand_to_both_sides(games: pd.DataFrame) -> pd.DataFrame:
    """Convert a row per game, from the side of `team`, to a row per team and game.

    `games` requires team, opponent, runs_scored and runs_allowed, and may have any other column of
    `Season.games`.
    """
    pairs = [("team", "opponent"), ("runs_scored", "runs_allowed"), ("starter", "opposing_starter")]
    pairs.append(("line_score", "line_score_allowed"))
    swapped_names = dict(pairs + list(zip(BATTING, PITCHING, strict=True)))
    team_rows = games.assign(game=np.arange(len(games)))
    opponent_rows = team_rows.rename(
        columns=swapped_names | {new: old for old, new in swapped_names.items()}
    )
    for side in {"home", "bats_last"} & set(games):
        opponent_rows[side] = ~opponent_rows[side]
    if "result" in games:
        opponent_rows["result"] = opponent_rows["result"].replace({"W": "L", "L": "W"})
    return pd.concat([team_rows, opponent_rows]).sort_values(
        "game", kind="stable", ignore_index=True
    )


def select_game_columns(games: pd.DataFrame, *extra_columns: str) -> pd.DataFrame:
    """Select the columns of `games` that identify a game to a reader, and `extra_columns`."""
    columns = [
        "number",
        "date",
        "home",
        "opponent",
        "result",
        "runs_scored",
        "runs_allowed",
        *extra_columns,
    ]
    return games[[column for column in columns if column in games]]


def find_indices(codes: pd.Series, teams: pd.Index) -> NDArray[np.intp]:
    """Return the index of each of `codes` in `teams`, or -1. Faster than `Index.get_indexer`."""
    values, value_set = (
        pa.array(each.array if isinstance(each.dtype, pd.StringDtype) else each.array.astype("str"))
        for each in (codes, teams)
    )
    return pc.index_in(values, value_set).fill_null(-1).to_numpy().astype(np.intp)


def fill_identity_columns(teams: pd.DataFrame) -> pd.DataFrame:
    """Add defaults for the missing `IDENTITY` columns. A duplicate code raises `UserError`."""
    if not teams.index.is_unique:
        raise UserError(f"The team {teams.index[teams.index.duplicated()][0]} is listed twice.")
    if {*IDENTITY, "problem"} <= set(teams.columns.tolist()):
        return teams.rename_axis("team")
    defaults: dict[str, Any] = {
        "name": teams.index,
        "nickname": _derive_nicknames(teams),
        "franchise": teams.index,
    }
    defaults |= dict.fromkeys(("league", "division", "problem"), "")
    missing = {column: value for column, value in defaults.items() if column not in teams}
    return teams.assign(**missing).rename_axis("team")


def _derive_nicknames(teams: pd.DataFrame) -> list[str]:
    """Strip a leading "The" from each name, unless that would make two names equal."""
    names = [str(name) for name in teams.get("name", teams.index)]
    stripped_names = [re.sub(r"(?i)^the +(?=\S)", "", name) for name in names]
    return stripped_names if len(set(stripped_names)) == len(set(names)) else names


def replace_columns(teams: pd.DataFrame, columns: dict[str, Any]) -> pd.DataFrame:
    other_columns = teams.loc[:, [name not in columns for name in teams.columns.tolist()]]
    return pd.concat([other_columns, pd.DataFrame(columns, index=teams.index)], axis=1)


def validate_games(year: int, games: pd.DataFrame, teams: pd.Index) -> pd.DataFrame:
    """Return `games` sorted by date, with `result` and `number`, or raise `UserError`."""
    if "date" in games and not games["date"].is_monotonic_increasing:
        games = games.sort_values("date", kind="stable")
    team_indices = find_indices(games["team"], teams)
    if (team_indices < 0).any():
        raise UserError(
            f"The {year} games name an unknown team: {games['team'][team_indices < 0].iloc[0]}."
        )
    runs = {side: games[side].to_numpy(float) for side in ("runs_scored", "runs_allowed")}
    if not all(((side >= 0) & (side == np.floor(side))).all() for side in runs.values()):
        raise UserError(f"The {year} games include a score that is not a count of runs.")
    if "opponent" in games and (games["team"] == games["opponent"]).any():
        raise UserError(f"The {year} games include a team playing itself.")
    columns: dict[str, Any] = {side: values.astype(np.int64) for side, values in runs.items()}
    if "result" not in games:
        margin = np.sign(columns["runs_scored"] - columns["runs_allowed"])
        columns["result"] = pd.array(["L", "T", "W"], dtype="str").take(margin + 1)
    columns["number"] = compute_cumcount(team_indices) + 1
    return games.reset_index(drop=True).assign(**columns)


def sum_by_team(games: pd.DataFrame, teams: pd.Index) -> dict[str, NDArray[Any]]:
    """Sum the `RECORD` columns of `games` for each of `teams`.

    `BOX_SCORE` columns are included, scaled to all games, if every team has enough box scores.
    """
    team_indices = find_indices(games["team"], teams)

    def sum_values(values: Any = None) -> NDArray[Any]:
        return np.bincount(team_indices, values, minlength=len(teams))

    results = find_indices(games["result"], _RESULTS)
    columns = {
        "games": sum_values(),
        **{
            name: sum_values(results == index)
            for index, name in enumerate(("wins", "losses", "ties"))
        },
        **{side: sum_values(games[side].to_numpy()) for side in ("runs_scored", "runs_allowed")},
    }
    columns = {name: values.astype(np.int64) for name, values in columns.items()}
    if set(_ESSENTIAL_COUNTS) <= set(games.columns.tolist()):
        counts = games.reindex(columns=_COUNTS).to_numpy(float, na_value=np.nan).T
        missing = np.isnan(counts)
        counted = ~missing[_COUNTS.isin(_ESSENTIAL_COUNTS)].any(axis=0)
        if (sum_values(counted) >= _MIN_BOX_SCORE_COVERAGE * columns["games"]).all():
            scale = columns["games"] / sum_values(counted).clip(min=1)
            # A count that was not recorded in its day counts as 0.
            counts = np.where(missing | ~counted, 0, counts)
            columns |= {
                name: sum_values(row) * scale for name, row in zip(BOX_SCORE, counts, strict=True)
            }
    return columns


def convert_to_schedule(games: pd.DataFrame) -> pd.DataFrame:
    """Convert rows of `Season.games` to rows of `Season.remaining`, preferring the home side's."""
    schedule = games.reindex(columns=NO_REMAINING.columns)
    home = schedule["home"].to_numpy(bool, na_value=False)
    row_indices = np.arange(len(games))
    if "game" in games:
        row_indices = np.argsort(~home, kind="stable")
        row_indices = row_indices[
            np.unique(games["game"].to_numpy()[row_indices], return_index=True)[1]
        ]
    row_indices = row_indices[np.argsort(schedule["date"].to_numpy()[row_indices], kind="stable")]
    schedule["home"], schedule["opponent"] = home, schedule["opponent"].astype("str")
    return schedule.take(row_indices)


def hash_table(table: pd.DataFrame) -> str:
    row_hashes = pd.util.hash_pandas_object(table, index=False).to_numpy() if len(table) else b""
    return compute_digest(table.columns.tolist(), bytes(row_hashes))
