"""Each play's change in win probability and in expected runs.

A half-inning's first play starts, and its last play ends, at the figures of `compute_half_innings`.
So the plays of a half-inning sum exactly to that half-inning.
"""

import numpy as np
import pandas as pd
import pyarrow as pa

from xwins.core.analysis.luck.win_probability import (
    REGULATION_INNINGS,
    HalfInnings,
    compute_half_innings,
    compute_state_win_probabilities,
)
from xwins.core.arrays import Floats, compute_cumcount
from xwins.core.cache import cached_on_disk
from xwins.core.season import Season
from xwins.core.sources.plays import PlayFile

_BASE_STATE_COUNT, _OUTS_PER_HALF = 8, 3
_COUNT_COLUMNS = ["pa", "outs_pre", "outs_post", "runs", "runs_to_end"]


def compute_play_values(season: Season, table: pa.Table) -> pd.DataFrame:
    """Return a row per play and side, for the rows of `season.games` that `table` covers.

    `table` is from `reduce_archive`. A game is skipped unless its plays give its line score.

    Returns:
        In playing order: the columns of `table` but gid; row (of `season.games`); and from the side
        of that row's team, is_batting, is_bottom, lead (before the play), chance (win probability
        after it), wpa (the change in that), run_value (runs plus the change in run expectancy) and
        is_ruling (`wpa` includes the game's being called or forfeited).
    """
    plays, halves = _sort_plays(table), compute_half_innings(season)
    distributions, values = (
        _estimate_state_distributions(plays),
        _match_plays(season, halves, plays),
    )
    del plays
    half_indices, runs, state = (values[key].to_numpy() for key in ("half_id", "runs", "state"))
    is_first = np.diff(half_indices, prepend=-1) > 0
    is_last, played = np.roll(is_first, -1), half_indices[is_first]
    is_batting, is_bottom = halves.batting[half_indices], halves.bottom[half_indices]
    # A season has about 400,000 rows here, so integers are narrow and floats change in place.
    sign = np.where(is_batting, np.int8(1), np.int8(-1))
    lead = halves.lead.astype(np.int16)[half_indices] - sign * values["runs_to_end"].to_numpy()
    half = 2 * (halves.inning - 1).astype(np.int16)[half_indices] + is_bottom

    before = compute_state_win_probabilities(season, distributions, state, half, sign * lead)
    np.subtract(1, before, out=before, where=~is_batting)
    half_end = halves.win_probability[played]
    before[is_first] = half_end - halves.probability_change[played]
    after = np.roll(before, -1)
    after[is_last] = half_end
    # With no more runs to come, the table gives a game's result unless rain or a forfeit did.
    last_half, last_lead = half[is_last], (sign * lead + runs)[is_last]
    on_field = compute_state_win_probabilities(
        season, np.ones((1, 1)), np.zeros_like(last_half), last_half, last_lead
    )
    is_ruling = is_last.copy()
    is_ruling[is_last] = ~np.isclose(
        on_field, np.where(is_batting[is_last], half_end, 1 - half_end)
    )

    expectancy = (distributions @ np.arange(distributions.shape[1]))[state]
    expectancy[is_first] = halves.mean_runs[played]
    columns = {
        "row": halves.row.astype(np.int32)[half_indices],
        "is_batting": is_batting,
        "is_bottom": is_bottom,
        "lead": lead,
        "chance": after,
        "is_ruling": is_ruling,
        "wpa": np.subtract(after, before, out=before),
        "run_value": sign * (runs + np.roll(expectancy, -1) * ~is_last - expectancy),
    }
    return pd.concat([values, pd.DataFrame(columns, copy=False)], axis="columns")


@cached_on_disk
def compute_starter_lines(season: Season, file: PlayFile) -> pd.DataFrame:
    """Return starter_outs, bullpen_outs and starter_runs, by row of `season.games` that has plays.

    As in a box score, `starter_runs` includes the runners whom he left on base, if they scored.
    """
    plays = compute_play_values(season, file.load())
    plays = plays[~plays["is_batting"]]
    rows, pitcher = plays["row"], plays["pitcher"].cat.codes
    runs, outs = plays["runs"].astype(int), (plays["outs_post"] - plays["outs_pre"]).astype(int)
    is_starter = pitcher == pitcher.groupby(rows).transform("first")
    last_half_id = plays["half_id"].where(is_starter).groupby(rows).transform("max")
    relief = plays[~is_starter & (plays["half_id"] == last_half_id)]
    # His liability falls whenever fewer runners than that are still on base or have scored.
    later_runs = relief.groupby("row")["runs_to_end"]
    runners = later_runs.transform("first") - relief["runs_to_end"]
    runners += np.bitwise_count(relief["bases"].to_numpy())
    inherited_runs = runners.groupby(relief["row"]).min().clip(upper=later_runs.first())
    lines = {
        "starter_outs": outs * is_starter,
        "bullpen_outs": outs * ~is_starter,
        "starter_runs": runs * is_starter,
    }
    table = pd.DataFrame(lines).groupby(rows).sum()
    return table.assign(starter_runs=table["starter_runs"].add(inherited_runs, fill_value=0))


def _sort_plays(table: pa.Table) -> pd.DataFrame:
    """Sort plays by game and number, and add half_id, state and runs_to_end (this play's too)."""
    plays = table.to_pandas(use_threads=False)
    plays = plays.take(np.lexsort((plays["pn"], plays["gid"].cat.codes))).reset_index(drop=True)
    keys = np.column_stack([plays["gid"].cat.codes, plays["inning"], plays["vis_home"]])
    half_id = np.diff(keys, axis=0, prepend=-1).any(axis=1).cumsum() - 1
    runs = plays["runs"].to_numpy(int)
    cumulative_half_runs = np.bincount(half_id, runs).cumsum()[half_id]
    outs = plays["outs_pre"].to_numpy().clip(0, _OUTS_PER_HALF - 1)
    return plays.assign(
        half_id=half_id,
        state=_BASE_STATE_COUNT * outs + plays["bases"].to_numpy(),
        runs_to_end=(cumulative_half_runs - runs.cumsum() + runs).astype(np.int8),
    )


def _match_plays(season: Season, halves: HalfInnings, plays: pd.DataFrame) -> pd.DataFrame:
    """Return the `plays` of each of `halves`, in that order, with its index as `half_id`.

    The line score of a game stopped by rain can end in a 0 for a half-inning that never began. That
    half gets a copy of the side's last play, with no plate appearance, outs or runs.
    """
    starts = np.flatnonzero(np.diff(plays["half_id"], prepend=-1))
    play_counts = np.diff(starts, append=len(plays))
    game_codes = plays["gid"].cat.codes.to_numpy(int)[starts]
    row_codes = plays["gid"].cat.categories.get_indexer(pd.Index(season.games["game_id"]))
    first_ids, end_ids = (game_codes.searchsorted(row_codes, side) for side in ("left", "right"))
    half_ids = first_ids[halves.row] + compute_cumcount(halves.row)
    is_unplayed = half_ids >= end_ids[halves.row]
    half_ids = (half_ids - 2 * is_unplayed).clip(0, len(starts) - 1)

    first_plays = starts[half_ids]
    runs_to_end = plays["runs_to_end"].to_numpy()[first_plays]
    runs = np.where(is_unplayed, 0, runs_to_end)
    is_home_batting = halves.batting == season.games["home"].to_numpy(bool)[halves.row]
    batting_sides = plays["vis_home"].to_numpy()[first_plays]
    differs = (runs != halves.runs) | (batting_sides != is_home_batting)
    row_count = len(season.games)
    is_shortened = season.games["innings"] < season.games["scheduled_innings"]
    unplayed_counts = np.bincount(halves.row, minlength=row_count) - (end_ids - first_ids)
    is_covered = (unplayed_counts == 0) | ((unplayed_counts == 1) & is_shortened.to_numpy())
    is_covered &= (end_ids - first_ids >= 2) & (np.bincount(halves.row, differs, row_count) == 0)

    counts = np.where(is_unplayed, 1, play_counts[half_ids])
    first_indices = starts[half_ids] + play_counts[half_ids] - counts
    counts *= is_covered[halves.row]
    half_indices = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    indices = (
        np.arange(len(half_indices)) + (first_indices - counts.cumsum() + counts)[half_indices]
    )
    matched = plays.drop(columns=["half_id", "gid"]).take(indices)
    matched = matched.reset_index(drop=True).assign(half_id=half_indices)
    matched.loc[is_unplayed[half_indices], _COUNT_COLUMNS] = 0
    return matched


def _estimate_state_distributions(plays: pd.DataFrame) -> Floats:
    """Return the probabilities of 0, 1, 2, … more runs in a half-inning, for each base-out state.

    The sample is the regular season's innings 1–8, which no walk-off truncates.
    """
    is_sampled = plays["is_regular"].to_numpy() & (plays["inning"].to_numpy() < REGULATION_INNINGS)
    state, runs = (plays[column].to_numpy()[is_sampled] for column in ("state", "runs_to_end"))
    counts = np.zeros((_BASE_STATE_COUNT * _OUTS_PER_HALF, runs.max(initial=0) + 1))
    np.add.at(counts, (state, runs), 1)
    counts[counts.sum(axis=1) == 0, 0] = 1  # A state that never occurred.
    return counts / counts.sum(axis=1, keepdims=True)
