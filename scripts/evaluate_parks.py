"""Print the out-of-sample park tables of docs/methods.md: `python -m scripts.evaluate_parks`.

Requires the game logs from 1994 on (`xwins fetch`).
"""

import dataclasses
import datetime

import numpy as np
import pandas as pd

from xwins.core.analysis.forecast.games import build_remaining_schedule, build_results
from xwins.core.analysis.forecast.history import build_history
from xwins.core.analysis.forecast.strength import estimate_strengths
from xwins.core.analysis.luck.ladder import compute_best_base_runs
from xwins.core.analysis.parks import (
    build_park_table,
    build_pooled_park_table,
    compute_park_multipliers,
)
from xwins.core.arrays import Floats
from xwins.core.models.opponents.schedule import compute_run_ratings
from xwins.core.models.pythagorean import compute_pythagenpat_share
from xwins.core.season import DateRange, Season
from xwins.core.season.dataset import Dataset
from xwins.core.sources.mlb import get_major_leagues

YEARS = [year for year in range(1996, 2026) if year != 2020]
PRIOR_GAMES = 69  # Games of .500.


def predict_by_schedule_step(dataset: Dataset, season: Season, park_multipliers: Floats) -> Floats:
    remaining = build_remaining_schedule(season).to_team_games()
    rated = compute_run_ratings(season, compute_best_base_runs(season), park_multipliers).to_numpy()
    games = season.teams["games"].to_numpy()
    share = 0.5 + (compute_pythagenpat_share(*rated.T, 1) - 0.5) * games / (games + PRIOR_GAMES)
    odds = share / (1 - share)
    return remaining.sum_by_team(
        odds[remaining.team] / (odds[remaining.team] + odds[remaining.opponent])
    )


def predict_by_forecast(dataset: Dataset, season: Season, park_multipliers: Floats) -> Floats:
    remaining = build_remaining_schedule(season).to_team_games()
    played = build_results(season)
    played = dataclasses.replace(played, margin=played.margin / park_multipliers)
    return remaining.sum_by_team(
        estimate_strengths(played, build_history(dataset, season)).predict_games(remaining)
    )


def evaluate_win_predictions(dataset: Dataset) -> pd.DataFrame:
    """Compare the mean squared error of wins after June 30, without and with park factors."""
    rows = []
    for full_season in dataset.load_seasons(YEARS):
        season = full_season.cut(DateRange(through=datetime.date(full_season.year, 6, 30)))
        later = full_season.games[
            (full_season.result_dates > f"{full_season.year}-06-30") & ~full_season.tiebreaks
        ]
        won = later["result"].map({"W": 1, "T": 0.5, "L": 0}).groupby(later["team"]).sum()
        won = won[season.teams.index].to_numpy()
        parks = compute_park_multipliers(season, build_pooled_park_table(dataset, season))
        for predict in (predict_by_schedule_step, predict_by_forecast):
            errors = [
                np.mean((predict(dataset, season, park_multipliers) - won) ** 2)
                for park_multipliers in (np.ones(len(parks)), parks)
            ]
            rows.append((predict.__name__, *errors, errors[1] - errors[0]))
    seasons = pd.DataFrame(rows, columns=["by", "without", "with", "change"]).groupby("by")
    return seasons.mean().assign(standard_error=seasons["change"].sem())


def compute_factor_errors(dataset: Dataset) -> pd.DataFrame:
    """Return each predictor's error for the next season's factor, a row per park and season."""
    pairs = []
    for season, following in zip(
        dataset.load_seasons(YEARS), dataset.load_seasons(YEARS[1:]), strict=False
    ):
        if following.year == season.year + 1:
            next_factors = build_park_table(following, ())[["team", "park", "run_factor"]]
            pairs.append(
                build_pooled_park_table(dataset, season).merge(
                    next_factors.rename(columns={"run_factor": "next"})
                )
            )
    parks = pd.concat(pairs).assign(none=1.0)
    return parks[["none", "run_factor", "shrunk_factor"]].sub(parks["next"], axis=0)


def main() -> None:
    errors = compute_factor_errors(get_major_leagues())
    print(f"RMSE over {len(errors)} pairs:", np.sqrt((errors**2).mean()).round(4), sep="\n")
    print(evaluate_win_predictions(get_major_leagues()).round(3))


if __name__ == "__main__":
    main()
