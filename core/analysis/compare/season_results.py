"""One season's part of a comparison: its scoring totals, and each model's result."""

import copy
import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core.analysis.compare.horizon import Horizon
from xwins.core.analysis.forecast.backtest import PREDICTORS
from xwins.core.analysis.forecast.outlook import build_next_season
from xwins.core.analysis.forecast.track_record import predict_rest_of_season
from xwins.core.analysis.season_reference import SeasonReference
from xwins.core.arrays import Floats
from xwins.core.cache import cached_on_disk
from xwins.core.errors import Unavailable
from xwins.core.models.model import Estimate, Model
from xwins.core.season import DateRange, Has, Season
from xwins.core.season.dataset import Dataset

_INPUT_COLUMNS = ["games", "runs_scored", "runs_allowed"]


@dataclass(frozen=True)
class SeasonSummary:
    """What a comparison needs of a season, with the results of the quickest models."""

    year: int
    source: str
    missing_features: frozenset[Has]  # Empty if the season cannot be scored at all.
    # The columns of `Comparison.teams`, franchise, and reason: why a team cannot be scored, or "".
    teams: Mapping[str, NDArray[Any]]
    formula_results: SeasonResults


@dataclass(frozen=True)
class ModelResult:
    """One model's winning percentages in the order of `Season.teams`; NaN where it declined."""

    share: Floats
    declined: Mapping[str, str]
    held_out_share: Floats | None = None  # From `Model.held_out_function`, if the model has one.


class InvalidModelError(Unavailable):
    """An error in the model rather than in one season's data, so no season is scored."""


SeasonResults = dict[str, ModelResult | Unavailable]  # By model key.


@cached_on_disk
def summarize_season(
    reference: SeasonReference, formulas: tuple[Model, ...], observed_fraction: float | None
) -> SeasonSummary:
    season = reference.load()
    teams, team_count = season.teams, len(season.teams)
    columns: dict[str, NDArray[Any]] = {"season": np.full(team_count, season.year)}
    columns["team"] = teams.index.to_numpy(object)
    columns |= {name: teams[name].to_numpy(object) for name in ("name", "league", "franchise")}
    if error := _get_scoring_error(season, observed_fraction):
        columns |= dict.fromkeys((*_INPUT_COLUMNS, "wins", "decided"), np.zeros(team_count))
        columns["reason"] = np.full(team_count, str(error), object)
    else:
        columns |= _compute_scoring_totals(season, observed_fraction)
        columns["reason"] = teams["problem"].to_numpy(object)
    missing = frozenset(feature for feature in Has if not error and not season.has(feature))
    results = run_models.uncached(reference, formulas, observed_fraction)
    return SeasonSummary(season.year, season.origin.label, missing, columns, results)


def _compute_scoring_totals(season: Season, observed_fraction: float | None) -> dict[str, Floats]:
    """Return by team the `_INPUT_COLUMNS` totals, and the `wins` in `decided` games to score."""
    if observed_fraction is None:
        columns = {name: season.teams[name].to_numpy(float) for name in (*_INPUT_COLUMNS, "wins")}
        return columns | {"decided": columns["wins"] + season.teams["losses"].to_numpy()}
    games = season.games
    later = (games["date"] > _get_cutoff_date(season, observed_fraction)).to_numpy()
    weights = {
        "games": ~later,
        "runs_scored": games["runs_scored"].to_numpy() * ~later,
        "runs_allowed": games["runs_allowed"].to_numpy() * ~later,
        "wins": (games["result"] == "W").to_numpy() & later,
        "decided": (games["result"] != "T").to_numpy() & later,
    }
    return {
        name: np.bincount(season.team_indices, values, len(season.teams)).astype(float)
        for name, values in weights.items()
    }


def _truncate_season(season: Season, observed_fraction: float | None) -> Season:
    """Cut `season` on the day when `observed_fraction` of its games had been played."""
    if reason := _get_scoring_error(season, observed_fraction):
        raise reason
    if observed_fraction is None:
        return season
    return season.cut(DateRange(through=_get_cutoff_date(season, observed_fraction).date()))


def _align_estimate(season: Season, estimate: Estimate) -> ModelResult:
    return ModelResult(
        estimate.share.reindex(season.teams.index).to_numpy(float), estimate.declined
    )


def _get_scoring_error(season: Season, observed_fraction: float | None) -> Unavailable | None:
    """Return the error that prevents scoring any model on `season`, or None."""
    if observed_fraction is None:
        return season.get_unavailable_reason()
    unfinished = None if season.finished else Unavailable("The season is not over yet.")
    return season.get_unavailable_reason(Has.DATES) or unfinished


def _get_cutoff_date(season: Season, observed_fraction: float) -> pd.Timestamp:
    return season.games["date"].iloc[int(observed_fraction * (len(season.games) - 1))]


def _run_model(season: Season, model: Model, observed_fraction: float | None) -> ModelResult:
    result = _align_estimate(season, model.estimate(_truncate_season(season, observed_fraction)))
    if observed_fraction is not None or model.held_out_function is None:
        return result
    held_out = _align_estimate(season, model.held_out_function(season)).share
    declined = np.isnan(result.share)
    return dataclasses.replace(result, held_out_share=np.where(declined, np.nan, held_out))


@cached_on_disk
def run_models(
    reference: SeasonReference, models: tuple[Model, ...], observed_fraction: float | None
) -> SeasonResults:
    """Run `models` on the first `observed_fraction` of the season's games, or on all of them."""
    season = reference.load()
    by_key: SeasonResults = {}
    for model in models:
        try:
            by_key[model.key] = _run_model(season, model, observed_fraction)
        except Unavailable as reason:
            by_key[model.key] = copy.copy(reason)
    return by_key


def get_forecast_names(horizon: Horizon) -> dict[str, str]:
    """Return the forecasts' names by key. Regressed Pythagenpat cannot predict the next season."""
    keys = ["forecast", "elo", *(["pythagenpat-regressed"] if horizon.observed_fraction else [])]
    return {key: PREDICTORS[key] for key in keys if horizon.is_predictive}


@cached_on_disk
def compute_forecast_results(
    dataset: Dataset, reference: SeasonReference, horizon: Horizon
) -> SeasonResults:
    """Run the forecasts of `get_forecast_names`, which also read earlier seasons of `dataset`."""
    season = reference.load()
    if horizon.observed_fraction:
        shares = predict_rest_of_season(
            dataset, _truncate_season(season, horizon.observed_fraction)
        )
    else:
        shares = _predict_next_season_shares(dataset, season)
    by_key: SeasonResults = {}
    for key in get_forecast_names(horizon):
        declined = dict.fromkeys(shares.index[shares[key].isna()], "It has no games to come.")
        by_key[key] = _align_estimate(season, Estimate(shares[key], declined))
    if lacking := season.get_unavailable_reason(Has.SCORES):
        by_key["elo"] = lacking
    return by_key


def _predict_next_season_shares(dataset: Dataset, season: Season) -> pd.DataFrame:
    if season.date_range:  # The outlook would see the games that were cut.
        raise Unavailable("Next year's outlook needs the whole of this season.")
    unplayed, _ = build_next_season(dataset, season)
    shares = predict_rest_of_season(dataset, unplayed).groupby(unplayed.teams["franchise"]).mean()
    return shares.reindex(season.teams["franchise"]).set_axis(season.teams.index)
