"""The luck ladder: a decomposition of actual minus deserved wins into named steps.

Its levels are the wins by schedule-adjusted BaseRuns, BaseRuns, Pythagenpat, the run
distribution and the record. A step is the difference between consecutive levels. A season has
only the levels that its data supports.
"""

import json
import math
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from xwins.core.analysis.luck.expected_wins import compute_luck_table, get_valid_row
from xwins.core.arrays import Floats
from xwins.core.cache import cached
from xwins.core.errors import call_if_available
from xwins.core.intervals import compute_margin_of_error, compute_p_value
from xwins.core.models.baseruns import compute_base_runs, estimate_base_runs
from xwins.core.models.model import Model
from xwins.core.models.opponents.schedule import compute_balanced_runs
from xwins.core.models.pythagorean import (
    PYTHAGENPAT,
    PYTHAGOREAN_FITTED,
    compute_pythagenpat_share,
    compute_pythagorean_share,
    fit_exponent,
)
from xwins.core.models.run_distribution import RUN_DISTRIBUTION
from xwins.core.season import Has, Season
from xwins.core.season.dataset import Dataset

STEPS_FILE = Path(__file__).with_name("steps.json")
_FITTED_CONSTANTS = json.loads(STEPS_FILE.read_text())
_RUN_COLUMNS = ["runs_scored", "runs_allowed"]
_UNFITTED = frozendict(spread=math.nan, carry_over=math.nan)  # Until the script has run.


@dataclass(frozen=True)
class LadderStep:
    """One step of the ladder. `scripts/ladder_constants.py` fits its constants."""

    key: str  # Its key in steps.json.
    column: str  # Its column in `compute_ladder_table`.
    name: str
    meaning: str
    spread: float  # Standard deviation in wins, divided by the square root of decisions.
    carry_over: float  # Regression slope of a franchise's next season on this one.

    def compute_tail_probability(self, wins: float, decisions: int) -> float:
        """Return the one-sided probability of a step of `wins` or more in `decisions` games."""
        return compute_p_value(wins, float(compute_margin_of_error(self.spread, decisions))) / 2


def _create_step(key: str, name: str, meaning: str, column: str = "") -> LadderStep:
    return LadderStep(key, column or key, name, meaning, **_FITTED_CONSTANTS.get(key, _UNFITTED))


SCHEDULE = _create_step(
    "schedule", "Schedule", "Playing weaker or stronger teams than the others did."
)
SEQUENCING = _create_step("sequencing", "Sequencing", "Hits bunched into rallies, or scattered.")
DISTRIBUTION = _create_step(
    "distribution", "Distribution", "Steady scoring, or runs wasted in blowouts."
)
TIMING = _create_step("timing", "Timing", "Scoring in the games where it was needed.")
STEPS = frozendict({step.column: step for step in (SCHEDULE, SEQUENCING, DISTRIBUTION, TIMING)})

# Substitutes for a season without box scores, and for one without game scores.
ESTIMATED_SEQUENCING = _create_step(
    "estimated_sequencing", "Sequencing", SEQUENCING.meaning, "sequencing"
)
UNDIVIDED = _create_step(
    "undivided", "Distribution and timing", "How the runs fell into games.", "luck"
)


def list_steps(table: pd.DataFrame | pd.Series) -> list[LadderStep]:
    """Return the steps that sum to `above_deserved` in a row or rows of `compute_ladder_table`."""
    steps = [step for step in STEPS.values() if np.any(pd.notna(table[step.column]))]
    if np.any(table["estimated"]):
        steps = [ESTIMATED_SEQUENCING if step is SEQUENCING else step for step in steps]
    return steps if TIMING in steps else [*steps, UNDIVIDED]


def choose_runs_model(dataset: Dataset) -> Model:
    """Return the ladder's runs-to-wins model: Pythagenpat, or the fitted exponent by default.

    The fitted exponent is the default model of datasets from sports that Pythagenpat does not fit.
    """
    return PYTHAGOREAN_FITTED if dataset.default_model == PYTHAGOREAN_FITTED.key else PYTHAGENPAT


def estimate_winning_share(
    season: Season, model: Model, scored: ArrayLike, allowed: ArrayLike, games: ArrayLike
) -> Floats:
    """Return the winning percentage for run totals. `model` is from `choose_runs_model`."""
    if model.key == PYTHAGOREAN_FITTED.key:
        return compute_pythagorean_share(scored, allowed, fit_exponent(season))
    return compute_pythagenpat_share(scored, allowed, games)


@cached
def compute_ladder_table(season: Season, model: Model = PYTHAGENPAT) -> pd.DataFrame:
    """Return each team's ladder, in wins. `model` is from `choose_runs_model`.

    Columns: season, team, name, nickname, league, franchise, wins, losses, deserved, the keys of
    `STEPS` (NaN if the data cannot give the step), luck (distribution plus timing), above_deserved
    (the sum of all steps), sequencing_offense, sequencing_defense, estimated (whether BaseRuns was
    estimated from basic totals) and note (why the team has no figures, or "").
    """
    luck, teams = compute_luck_table(season, model), season.teams
    wins, games = (teams[column].to_numpy(float) for column in ("wins", "games"))
    decisions = (luck["wins"] + luck["losses"]).where(luck["luck"].notna()).to_numpy(float)

    def estimate_wins(scored: Floats, allowed: Floats) -> Floats:
        return estimate_winning_share(season, model, scored, allowed, games) * decisions

    runs, base_runs = _stack_runs(teams), _stack_runs(compute_best_base_runs(season))
    has_base_runs = ~np.isnan(base_runs).any(axis=0)
    base_runs = np.where(has_base_runs, base_runs, runs)
    by_counts, by_runs = estimate_wins(*base_runs), estimate_wins(*runs)
    by_schedule = by_distribution = np.full(len(teams), np.nan)
    deserved_runs = pd.DataFrame(base_runs.T, teams.index, _RUN_COLUMNS)
    if (balanced := call_if_available(compute_balanced_runs, season, deserved_runs)) is not None:
        by_schedule = estimate_wins(*_stack_runs(balanced))
    if paired := call_if_available(RUN_DISTRIBUTION.estimate, season):
        by_distribution = paired.share.reindex(teams.index).to_numpy(float) * decisions
    levels = [by_schedule, by_counts, by_runs, by_distribution, wins]
    steps = dict(zip(STEPS, np.diff(levels, axis=0), strict=True))
    sequencing = np.where(has_base_runs, steps[SEQUENCING.column], np.nan)
    # The split depends on which side is substituted first, so average both orders.
    order_gap = estimate_wins(runs[0], base_runs[1]) - estimate_wins(base_runs[0], runs[1])
    offense = (sequencing + order_gap) / 2
    deserved = np.where(np.isnan(by_schedule), by_counts, by_schedule)
    team_columns = ["season", "team", "name", "nickname", "league", "franchise", "wins", "losses"]
    return pd.DataFrame(
        {
            **{column: luck[column].array for column in team_columns},
            "deserved": deserved,
            **steps | {SEQUENCING.column: sequencing},
            "luck": wins - by_runs,
            "above_deserved": wins - deserved,
            "sequencing_offense": offense,
            "sequencing_defense": sequencing - offense,
            "estimated": has_base_runs & (not season.has(Has.BOX_SCORES)),
            "note": luck["note"].array,
        }
    )


def compute_team_ladder(season: Season, team: str, model: Model) -> pd.Series:
    """Return `team`'s row of `compute_ladder_table`, or raise `Unavailable`."""
    return get_valid_row(compute_ladder_table(season, model), season, team)


def compute_levels(row: pd.Series) -> list[float]:
    """Return deserved wins, and the wins after each of `list_steps`, for `compute_team_ladder`."""
    return list(accumulate((row[step.column] for step in list_steps(row)), initial=row["deserved"]))


def find_step_index(row: pd.Series, wins: float) -> int | None:
    """Return the index in `list_steps(row)` of the last step that begins at `wins`, or None."""
    starts = enumerate(compute_levels(row)[:-1])
    return max((index for index, start in starts if abs(start - wins) < 1e-6), default=None)


def compute_best_base_runs(season: Season) -> pd.DataFrame:
    """Return BaseRuns scored and allowed: from box scores, or basic totals, or NaN."""
    if season.has(Has.BOX_SCORES):
        return compute_base_runs(season)
    if season.has(Has.BASIC_COUNTS):
        return estimate_base_runs(season)
    return pd.DataFrame(np.nan, season.teams.index, _RUN_COLUMNS)


def _stack_runs(runs: pd.DataFrame) -> Floats:
    return np.array([runs[side].to_numpy(float) for side in _RUN_COLUMNS])
