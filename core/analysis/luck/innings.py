"""Decomposition of luck by side (hitting, pitching), and by either inning or situation.

A half-inning's luck is its change in win probability minus the average win value of its runs.
The ladder decomposes the same luck differently, so the two must not be added together.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from xwins.core.analysis.luck.expected_wins import compute_luck_table, get_valid_row
from xwins.core.analysis.luck.win_probability import (
    REGULATION_INNINGS,
    HalfInnings,
    compute_half_innings,
)
from xwins.core.arrays import Floats, Ints
from xwins.core.cache import cached, cached_on_disk
from xwins.core.models.model import Model
from xwins.core.models.pythagorean import PYTHAGENPAT, compute_pythagenpat_share
from xwins.core.season import Season

CLUTCH_FILE = Path(__file__).with_name("clutch.json")  # Written by scripts/fangraphs_check.py.
LAST_EARLY_INNING = 6
_MAX_CLOSE_LEAD, _MIN_LOPSIDED_LEAD = 2, 4  # In runs, at the start of a half-inning.
_MIN_LINE_SCORE_COVERAGE = 0.9  # Fraction of a team's games.
_RUN_EPSILON = 1e-4  # In runs; avoids 0 / 0 when runs scored equal runs allowed.

SIDES = ("hitting", "pitching")
STAGES = frozendict(early="Innings 1–6", late="Innings 7–9", extra="Extra innings")
SITUATIONS = frozendict(late_close="Late and close", lopsided="Lopsided", rest="The rest")
# The groups of half-innings for each value of the `by` option. A part is `{side}_{group}`.
BREAKDOWNS = frozendict(inning=STAGES, situation=SITUATIONS)


def list_parts(by: str) -> list[str]:
    """Return the six columns of `compute_innings_table` for the key `by` of `BREAKDOWNS`."""
    return [f"{side}_{group}" for side in SIDES for group in BREAKDOWNS[by]]


@cached_on_disk
def compute_innings_table(season: Season) -> pd.DataFrame:
    """Return each team's luck by side and inning, and by side and situation, in wins.

    Columns: season, team, name, nickname, league, franchise, wins, losses, `list_parts` of both
    breakdowns, other (the remainder, mostly from unplayed bottom halves), luck (by Pythagenpat;
    either six parts plus other) and note (why the team has no figures, or ""). Each part by
    situation also has a column with the suffix `_early` (its luck in innings 1–6), `_wpa` (its
    change in win probability) and `_runs`.
    """
    halves, luck = compute_half_innings(season), compute_luck_table(season, PYTHAGENPAT)
    team_indices, team_count = season.team_indices, len(season.teams)
    half_teams = team_indices[halves.row]
    gains = compute_half_inning_luck(halves, compute_wins_per_run(season)[half_teams])
    has_line_score = np.bincount(halves.row, minlength=len(team_indices)) > 0
    line_score_counts = np.bincount(team_indices, has_line_score, team_count)
    game_counts = np.bincount(team_indices, minlength=team_count)
    lacks_line_scores = line_score_counts < _MIN_LINE_SCORE_COVERAGE * game_counts
    note = luck["note"].mask(
        lacks_line_scores & (luck["note"] == ""), "Too many of its games have no line score."
    )
    is_measured, half_sides = (note == "").to_numpy(), ~halves.batting

    def sum_by_part(values: Floats, by: str, groups: Ints, suffix: str = "") -> dict[str, Floats]:
        columns = [column + suffix for column in list_parts(by)]
        flat_indices = (len(BREAKDOWNS[by]) * half_sides + groups) * team_count + half_teams
        sums = np.bincount(flat_indices, values, len(columns) * team_count).reshape(-1, team_count)
        return dict(zip(columns, np.where(is_measured, sums, np.nan), strict=True))

    stages = np.searchsorted([LAST_EARLY_INNING, REGULATION_INNINGS], halves.inning)
    situations = classify_situations(halves)
    parts = {
        **sum_by_part(gains, "inning", stages),
        **sum_by_part(gains, "situation", situations),
        **sum_by_part(gains * (stages == 0), "situation", situations, "_early"),
        **sum_by_part(halves.probability_change, "situation", situations, "_wpa"),
        **sum_by_part(halves.runs, "situation", situations, "_runs"),
    }
    team_columns = ["season", "team", "name", "nickname", "league", "franchise", "wins", "losses"]
    return pd.DataFrame(
        {
            **{column: luck[column].array for column in team_columns},
            **parts,
            "other": luck["luck"].to_numpy()
            - sum(parts[column] for column in list_parts("inning")),
            "luck": luck["luck"].array,
            "note": note.array,
        }
    )


def split_luck(season: Season, model: Model) -> pd.DataFrame:
    """Return `compute_innings_table` with `luck` by `model`.

    The parts do not depend on the model, so `other` absorbs its difference from Pythagenpat.
    """
    table, luck = compute_innings_table(season), compute_luck_table(season, model)["luck"]
    return table.assign(other=table["other"] + (luck - table["luck"]), luck=luck)


def sum_sides(table: pd.DataFrame, by: str) -> dict[str, pd.Series]:
    """Return hitting plus pitching in rows of `split_luck`, for each group of `BREAKDOWNS[by]`."""
    hitting, pitching = SIDES
    return {key: table[f"{hitting}_{key}"] + table[f"{pitching}_{key}"] for key in BREAKDOWNS[by]}


def compute_team_innings(season: Season, team: str) -> pd.Series:
    """Return `team`'s row of `compute_innings_table`, or raise `Unavailable`."""
    return get_valid_row(compute_innings_table(season), season, team)


@cached
def compute_wins_per_run(season: Season) -> Floats:
    """Return Pythagenpat's wins above .500 per run of differential, for each of `Season.teams`."""
    scored, allowed, games, wins, losses = (
        season.teams[column].to_numpy(float)
        for column in ("runs_scored", "runs_allowed", "games", "wins", "losses")
    )
    scored = scored + _RUN_EPSILON * (scored == allowed)
    share_above_500 = compute_pythagenpat_share(scored, allowed, games) - 0.5
    return share_above_500 * (wins + losses) / (scored - allowed)


@cached
def compute_game_luck(season: Season) -> Floats:
    """Return the luck of each row of `Season.games`: its result minus the value of its margin.

    It needs no line scores, and a team's games sum to its luck by Pythagenpat.
    """
    games = season.games
    result = np.select([games["result"] == "W", games["result"] == "L"], [0.5, -0.5], 0.0)
    margin = (games["runs_scored"] - games["runs_allowed"]).to_numpy(float)
    return result - margin * compute_wins_per_run(season)[season.team_indices]


def compute_half_inning_luck(halves: HalfInnings, wins_per_run: Floats | float) -> Floats:
    surplus = np.where(halves.batting, 1, -1) * (halves.runs - halves.mean_runs)
    return halves.probability_change - surplus * wins_per_run


def compute_starting_leads(halves: HalfInnings) -> Floats:
    """Return the team's lead before each half-inning."""
    return halves.lead - np.where(halves.batting, halves.runs, -halves.runs)


def classify_situations(halves: HalfInnings) -> Ints:
    """Return each half-inning's index in `SITUATIONS`."""
    margin = np.abs(compute_starting_leads(halves))
    is_late_close = (halves.inning > LAST_EARLY_INNING) & (margin <= _MAX_CLOSE_LEAD)
    return np.select([is_late_close, margin >= _MIN_LOPSIDED_LEAD], [0, 1], 2)


@dataclass(frozen=True)
class ClutchCorrelation:
    """Correlation of luck by inning with FanGraphs' play-by-play Clutch statistic."""

    first_year: int
    last_year: int
    team_seasons: int
    hitting: float  # Pearson correlation, as is `pitching`.
    pitching: float


def load_clutch_correlation() -> ClutchCorrelation:
    return ClutchCorrelation(**json.loads(CLUTCH_FILE.read_text()))
