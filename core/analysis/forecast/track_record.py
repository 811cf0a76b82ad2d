"""Backtest summaries over seasons: error against baselines, interval coverage and calibration."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from xwins.core.analysis.forecast.backtest import (
    ELO_WARM_UP_SEASONS,
    GAME_PREDICTORS,
    PREDICTORS,
    REQUIRED_FEATURES,
    backtest_games,
    backtest_monthly_odds,
    backtest_win_percentages,
    predict_win_percentages,
)
from xwins.core.analysis.forecast.history import build_history
from xwins.core.analysis.forecast.strength import FIRST_TEST_SEASON
from xwins.core.cache import Call, cached
from xwins.core.intervals import Z_95
from xwins.core.season import Has, Season
from xwins.core.season.dataset import Dataset

DEFAULT_CHECKPOINTS = (20, 40, 81, 120)

_FULL_SEASON = 162
_MIN_FULL_SEASON_GAMES = 140  # Shorter seasons use scaled checkpoints.
_COIN_FLIP_VARIANCE = 0.245  # Of one game, between teams as unequal as baseball's.
_ODDS_BINS = [0, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 1]
_GAME_PROBABILITY_BINS = [0, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 1]


@dataclass(frozen=True)
class TrackRecord:
    errors: pd.DataFrame  # From `compute_errors`.
    coverage: pd.DataFrame  # From `compute_coverage`.
    calibration: pd.DataFrame  # From `compute_calibration`.
    years: list[int]

    @property
    def overall_coverage(self) -> float:
        """The fraction of all forecasts whose 90% range contained the final wins."""
        return float(np.average(self.coverage["inside"], weights=self.coverage["team_seasons"]))


@cached
def list_test_years(dataset: Dataset) -> list[int]:
    """Return the finished seasons of `dataset` that were held out of fitting."""
    totals = dataset.totals
    years = sorted(totals.loc[totals["finished"], "season"].unique().tolist())
    return [year for year in years if year >= FIRST_TEST_SEASON or not dataset.major_league_history]


def list_warm_up_years(dataset: Dataset, years: Sequence[int]) -> list[int]:
    """Return the seasons whose scores initialize Elo for `years`."""
    required = {year - back for year in years for back in range(1, ELO_WARM_UP_SEASONS + 1)}
    return sorted(required.intersection(dataset.years))


def get_default_checkpoints(dataset: Dataset, years: Sequence[int]) -> tuple[int, ...]:
    """Return `DEFAULT_CHECKPOINTS`, scaled down if the seasons in `years` are short."""
    totals = dataset.totals
    totals = totals[totals["season"].isin(years) & totals["main"]]
    length = np.nan_to_num(totals.groupby("season")["games"].median().max())
    if length >= _MIN_FULL_SEASON_GAMES:
        return DEFAULT_CHECKPOINTS
    return tuple(
        sorted({max(round(after * length / _FULL_SEASON), 1) for after in DEFAULT_CHECKPOINTS})
    )


def predict_rest_of_season(dataset: Dataset, season: Season) -> pd.DataFrame:
    """Return each team's remaining winning percentage by each of `PREDICTORS` (columns)."""
    return predict_win_percentages(
        season, build_history(dataset, season), _load_warm_up_seasons(dataset, season)
    )


def create_percentage_backtest_call(
    dataset: Dataset, season: Season, after_games: tuple[int, ...]
) -> Call[pd.DataFrame]:
    history, earlier = build_history(dataset, season), _load_warm_up_seasons(dataset, season)
    return backtest_win_percentages.deferred(season, history, earlier, after_games)


def create_monthly_backtest_call(dataset: Dataset, season: Season) -> Call[pd.DataFrame]:
    return backtest_monthly_odds.deferred(season, build_history(dataset, season))


def create_game_backtest_call(dataset: Dataset, season: Season) -> Call[pd.DataFrame]:
    return backtest_games.deferred(
        season, build_history(dataset, season), _load_warm_up_seasons(dataset, season)
    )


@cached
def backtest_season_games(dataset: Dataset, year: int) -> pd.DataFrame:
    """Return `backtest_games` for `year`."""
    season = dataset.load_season(year)
    season.require(*REQUIRED_FEATURES)
    return create_game_backtest_call(dataset, season).result()


@cached
def backtest_season(dataset: Dataset, year: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return `backtest_win_percentages` and `backtest_monthly_odds` for `year`."""
    season = dataset.load_season(year)
    after_games = get_default_checkpoints(dataset, list_test_years(dataset))
    season.require(*REQUIRED_FEATURES)
    percentages = create_percentage_backtest_call(dataset, season, after_games)
    return percentages.result(), create_monthly_backtest_call(dataset, season).result()


@cached
def build_track_record(dataset: Dataset, years: tuple[int, ...]) -> TrackRecord:
    """Summarize `backtest_season` over `years`, which must be non-empty and all scorable."""
    scored = [backtest_season(dataset, year) for year in years]
    shares, monthly = (pd.concat(tables, ignore_index=True) for tables in zip(*scored, strict=True))
    tables = (compute_errors(shares), compute_coverage(monthly), compute_calibration(monthly))
    return TrackRecord(*tables, monthly["season"].unique().tolist())


def compute_errors(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Aggregate `forecasts`, from `backtest_win_percentages`, by predictor and checkpoint.

    Columns: model, name, after_game, team_seasons, rmse (in wins per 162 games), avoidable_error
    (its square, less what coin flips alone would give), versus_elo (that, less Elo's) and
    versus_elo_standard_error.
    """
    errors = forecasts[list(PREDICTORS)].sub(forecasts["actual"], axis=0).astype(float)
    squared = (_FULL_SEASON * errors) ** 2
    binomial_variance = (
        _FULL_SEASON**2 * _COIN_FLIP_VARIANCE / forecasts["games_left"].astype(float)
    )
    checkpoints = forecasts["after_game"]
    versus_elo = squared.sub(squared["elo"], axis=0).groupby(checkpoints)
    columns = {
        "team_seasons": squared.groupby(checkpoints).count(),
        "rmse": np.sqrt(squared.groupby(checkpoints).mean()),
        "avoidable_error": squared.sub(binomial_variance, axis=0).groupby(checkpoints).mean(),
        "versus_elo": versus_elo.mean(),
        "versus_elo_standard_error": versus_elo.sem(),
    }
    table = pd.DataFrame({name: values.unstack() for name, values in columns.items()})
    table = table.rename_axis(["model", "after_game"]).reset_index()
    table.insert(1, "name", table["model"].map(PREDICTORS))
    return table


def pivot_errors(errors: pd.DataFrame) -> pd.DataFrame:
    """Return avoidable error with one row per predictor `name` and one column per checkpoint."""
    table = errors.pivot(index="name", columns="after_game", values="avoidable_error")
    return table.reindex(list(PREDICTORS.values())).rename(columns=str).reset_index()


def compute_coverage(monthly: pd.DataFrame) -> pd.DataFrame:
    """Aggregate `monthly` to month, team_seasons and the fraction `inside` the 90% range."""
    inside = monthly["final_wins"].between(monthly["low"], monthly["high"])
    return inside.groupby(monthly["month"]).agg(team_seasons="size", inside="mean").reset_index()


def compute_calibration(monthly: pd.DataFrame) -> pd.DataFrame:
    """Bin `monthly` by playoff odds: forecasts, mean `odds`, and the fraction `qualified`.

    `chance` is the half-width of the 95% interval of `qualified` under perfect calibration. A
    team's forecasts in one season share an outcome, so each team-season counts once.
    """
    monthly = monthly.dropna(subset="playoff_odds")
    band = pd.cut(monthly["playoff_odds"], _ODDS_BINS, include_lowest=True, labels=False)
    table = monthly.groupby(band).agg(
        forecasts=("playoff_odds", "size"),
        odds=("playoff_odds", "mean"),
        qualified=("made_playoffs", "mean"),
    )
    teams = monthly.assign(band=band).drop_duplicates(["band", "season", "team"])["band"]
    variance = table["odds"] * (1 - table["odds"]) / teams.value_counts()
    return table.assign(chance=Z_95 * np.sqrt(variance)).reset_index(drop=True)


def compute_log_losses(forecasts: pd.DataFrame) -> pd.DataFrame:
    """From the rows of `backtest_games`, a row per predictor.

    Columns: model, name, games, log_loss (a coin's is 0.693), versus_elo (that, less Elo's) and
    versus_elo_standard_error.
    """
    chances = forecasts[list(GAME_PREDICTORS)]
    losses = -chances.where(forecasts["won"], 1 - chances, axis=0).apply(np.log)
    versus_elo = losses.sub(losses["elo"], axis=0)
    columns = {
        "name": pd.Series(GAME_PREDICTORS),
        "games": losses.count(),
        "log_loss": losses.mean(),
        "versus_elo": versus_elo.mean(),
        "versus_elo_standard_error": versus_elo.sem(),
    }
    return pd.DataFrame(columns).reset_index(names="model")


def compute_game_calibration(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Bin `forecasts` by probability: games, mean `win_chance`, and the fraction `won`.

    `chance` is the half-width of the 95% interval of `won` under perfect calibration.
    """
    table = forecasts.groupby(
        pd.cut(forecasts["forecast"], _GAME_PROBABILITY_BINS, labels=False)
    ).agg(games=("won", "size"), win_chance=("forecast", "mean"), won=("won", "mean"))
    variance = table["win_chance"] * (1 - table["win_chance"]) / table["games"]
    return table.assign(chance=Z_95 * np.sqrt(variance)).reset_index(drop=True)


def _load_warm_up_seasons(dataset: Dataset, season: Season) -> tuple[Season, ...]:
    earlier = dataset.load_seasons(list_warm_up_years(dataset, [season.year]))
    return tuple(past for past in earlier if past.has(Has.SCORES))
