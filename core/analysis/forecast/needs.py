"""What it would take: playoff odds as a function of added runs, and of final wins.

Odds are of first place where there are no playoffs. All simulations share their random numbers,
so differences between them have far less noise than the odds themselves.
"""

import bisect
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from xwins.core.analysis.forecast.adjustments import (
    MAX_RUNS,
    Adjustment,
    Adjustments,
    compute_strength_shifts,
)
from xwins.core.analysis.forecast.assumptions import Assumptions
from xwins.core.analysis.forecast.clinching import Berth
from xwins.core.analysis.forecast.history import History
from xwins.core.analysis.forecast.limits import check_cost
from xwins.core.analysis.forecast.projection import DEFAULT_SIMULATIONS, count_outcomes
from xwins.core.analysis.forecast.simulation import Simulation
from xwins.core.analysis.forecast.stakes import check_has_stakes
from xwins.core.arrays import Floats
from xwins.core.cache import cached_on_disk
from xwins.core.season import Season

GOAL_ODDS = (0.5, 0.75, 0.9)
GAIN_RUNS = 40  # About four wins over a full season.
CURVE_RUNS = range(-100, MAX_RUNS + 1, 5)
MIN_CHANCE = 0.002  # The odds of a rarer final win total are too noisy to use.

_SIMULATED_RUNS = range(CURVE_RUNS.start, CURVE_RUNS.stop, 20)


@cached_on_disk
def compute_runs_curve(
    season: Season, history: History, team: str, assumed: Assumptions, others: Adjustments
) -> pd.DataFrame:
    """Return `runs`, `projected_wins` and `playoff_odds` of `team`, a row per `CURVE_RUNS`.

    Rows at `_SIMULATED_RUNS`, and on both sides of each of `GOAL_ODDS`, equal `project_season` with
    that adjustment and those of `others`. The rest are interpolated, the odds in log-odds.
    """
    baseline = _build_baseline(season, history, assumed, len(_SIMULATED_RUNS) + 2 * len(GOAL_ODDS))
    index = season.teams.index.get_loc(team)
    simulated: dict[int, list[Any]] = {}  # By runs: the team's wins and odds.

    def simulate_odds(runs: int) -> float:
        results = _simulate_adjusted(baseline, history, (*others, Adjustment(team, runs)))
        simulated[runs] = [each[index] for each in results]
        return float(simulated[runs][1])

    coarse = {runs: simulate_odds(runs) for runs in _SIMULATED_RUNS}
    for goal in GOAL_ODDS:
        if (enough := next((runs for runs in coarse if coarse[runs] >= goal), 0)) > 0:
            between = [runs for runs in CURVE_RUNS if 0 < enough - runs < _SIMULATED_RUNS.step]
            bisect.bisect_left(between, goal, key=simulate_odds)
    known = sorted(simulated)
    wins, odds = np.array([simulated[runs] for runs in known]).T
    margin = 0.5 / DEFAULT_SIMULATIONS  # The empirical logit, which is finite at 0 and 1.
    log_odds = np.interp(CURVE_RUNS, known, np.log((odds + margin) / (1 - odds + margin)))
    # Clipping keeps odds of exactly 0 or 1 where they are proved, and only there.
    curve = ((1 + 2 * margin) / (1 + np.exp(-log_odds)) - margin).clip(odds.min(), odds.max())
    curve[np.isin(CURVE_RUNS, known)] = odds
    wins = np.interp(CURVE_RUNS, known, wins)
    return pd.DataFrame({"runs": CURVE_RUNS, "projected_wins": wins, "playoff_odds": curve})


@cached_on_disk
def compute_gains(season: Season, history: History, assumed: Assumptions) -> pd.DataFrame:
    """Return a row per team for adding `GAIN_RUNS` to it alone, by descending gain.

    Columns: team, added_wins, playoff_odds (before), odds_after and gain. Teams that have clinched
    or are eliminated are omitted.
    """
    baseline = _build_baseline(season, history, assumed, len(season.teams) + 1)
    proof = Berth.from_playoffs(baseline).proof
    teams = np.flatnonzero(proof.possible & ~proof.clinched)
    codes = season.teams.index.take(teams)
    adjustments = [(), *((Adjustment(team, GAIN_RUNS),) for team in codes)]
    results = np.array([_simulate_adjusted(baseline, history, each) for each in adjustments])
    wins, odds = results[:, 0, teams], results[:, 1, teams]
    columns = {
        "team": codes,
        "added_wins": wins[1:].diagonal() - wins[0],
        "playoff_odds": odds[0],
        "odds_after": odds[1:].diagonal(),
        "gain": odds[1:].diagonal() - odds[0],
    }
    table = pd.DataFrame(columns)
    return table.sort_values("gain", ascending=False, kind="stable", ignore_index=True)


def find_runs_needed(curve: pd.DataFrame, odds: float) -> int | None:
    """Return the least `runs` in `curve` that reach `odds`, or None if none does."""
    runs = curve["runs"].to_numpy()[curve["playoff_odds"].to_numpy() >= odds]
    return int(runs[0]) if len(runs) else None


def find_best_win(curve: pd.DataFrame) -> pd.Series:
    """Return the row of `curve` where the odds rise fastest, with its `gain_per_win`."""
    wins, odds = curve["projected_wins"].to_numpy(), curve["playoff_odds"].to_numpy()
    # A central difference over two simulated intervals, since a shorter one is noisy.
    reach, rows = _SIMULATED_RUNS.step // CURVE_RUNS.step, np.arange(len(curve))
    low, high = (rows - reach).clip(min=0), (rows + reach).clip(max=len(curve) - 1)
    added_wins = wins[high] - wins[low]
    added_odds, slopes = odds[high] - odds[low], np.zeros(len(curve))
    np.divide(added_odds, added_wins, out=slopes, where=added_wins > 0)
    return curve.assign(gain_per_win=slopes).iloc[int(slopes.argmax())]


def find_wins_needed(rows: pd.DataFrame, odds: float) -> int | None:
    """Return the least `final_wins` from which one team's `rows` stay at `odds`, or None.

    `rows` are from `Projection.build_wins_table`. Very rare totals are ignored.
    """
    is_common = rows["chance"].to_numpy() >= MIN_CHANCE
    wins = rows["final_wins"].to_numpy()[is_common]
    is_short = rows["playoff_odds"].to_numpy()[is_common] < odds
    enough = wins[wins > wins[is_short].max(initial=-1)]
    return int(enough[0]) if len(enough) else None


def _build_baseline(
    season: Season, history: History, assumed: Assumptions, run_count: int
) -> Simulation:
    """Return the simulation without adjustments, if it is cheap enough to run `run_count` times."""
    check_has_stakes(season)
    baseline = Simulation.from_season(season, history, DEFAULT_SIMULATIONS, assumed)
    check_cost("Trying each change to a club", baseline.estimate_seconds() * run_count, 0)
    return baseline


def _simulate_adjusted(
    baseline: Simulation, history: History, adjusted: Adjustments
) -> tuple[Floats, Floats]:
    """Return each team's projected wins and odds under `adjusted`."""
    shifts = compute_strength_shifts(baseline.season, history, adjusted)
    outcomes = count_outcomes(replace(baseline, strengths=baseline.strengths.shift(shifts)))
    odds = Berth.from_playoffs(baseline).compute_odds(outcomes.berths["playoff"])
    return baseline.full_segment.wins + outcomes.mean_wins, odds
