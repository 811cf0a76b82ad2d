"""Every model's expected wins, aligned on the same team-seasons."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core import formats
from xwins.core.analysis.compare.config import ComparisonConfig
from xwins.core.analysis.compare.horizon import NEXT_SEASON, Horizon
from xwins.core.analysis.compare.season_results import (
    InvalidModelError,
    ModelResult,
    SeasonResults,
    SeasonSummary,
)
from xwins.core.arrays import Floats, Ints
from xwins.core.cache import cached
from xwins.core.errors import Unavailable
from xwins.core.season.dataset import Dataset

MIN_TRAINING_ROWS = 10  # Team-seasons outside the held-out fold.


@dataclass(frozen=True)
class Shrinkage:
    """The team-seasons on which slopes are fitted. Every field has one entry per team-season.

    They include teams that a filter excludes from scoring, so a filter changes no prediction.
    """

    teams: pd.DataFrame  # Has the columns of `Comparison.teams`.
    folds: Ints  # Rows with the same number are held out together.
    is_scored: NDArray[np.bool_]

    def fit_slopes(self, share: Floats) -> Floats:
        """Return each scored row's least-squares slope, in [0, 1], fitted on the other folds."""
        decided, deviation = self.teams["decided"].to_numpy(), share - 0.5
        surplus_wins = self.teams["wins"].to_numpy() - decided / 2
        products = np.bincount(self.folds, deviation * surplus_wins)
        squares = np.bincount(self.folds, deviation**2 * decided)
        slopes = (products.sum() - products) / np.maximum(squares.sum() - squares, 1e-9)
        return np.clip(slopes, 0, 1)[self.folds[self.is_scored]]

    def shrink(self, share: Floats) -> Floats:
        """Return the regressed share of each scored row, given `share` for every row."""
        return np.clip(0.5 + self.fit_slopes(share) * (share[self.is_scored] - 0.5), 0, 1)


def build_shrinkage(teams: pd.DataFrame, is_scored: NDArray[np.bool_]) -> Shrinkage | None:
    """Assign folds by season, or else by row; None if neither leaves `MIN_TRAINING_ROWS`."""
    for folds in (teams["season"].factorize()[0], np.arange(len(teams))):
        if len(folds) - np.bincount(folds).max() >= MIN_TRAINING_ROWS:
            return Shrinkage(teams, folds, is_scored)
    return None


Strings = NDArray[np.object_]


@dataclass(frozen=True)
class ModelResults:
    """A configuration, its seasons, and for each season the results of the finished models."""

    config: ComparisonConfig
    seasons: Sequence[SeasonSummary]
    by_season: Sequence[SeasonResults]
    fingerprint: str


@dataclass(frozen=True, eq=False)
class Comparison:
    """`teams` and `expected` have the same rows, one per scored team-season.

    `teams` has season, team, name and league; the models' inputs games, runs_scored and
    runs_allowed; and the target, wins in `decided` games. `expected` has a column of expected wins
    for each key in `names`. `excluded_teams` has season, team, name and reason.
    """

    horizon: Horizon
    names: Mapping[str, str]
    teams: pd.DataFrame
    expected: pd.DataFrame
    excluded_teams: pd.DataFrame
    excluded_models: Mapping[str, str]  # The reason for each exclusion, by model name.
    mean_slopes: Mapping[str, float]  # By model key; empty if the shares are not regressed.
    shrinkage: Shrinkage | None  # None if the shares are not regressed.
    fingerprint: str

    @property
    def irreducible_error(self) -> float:
        """The mean absolute deviation of a fair coin's wins over the scored games."""
        return float(np.sqrt(self.teams["decided"].to_numpy() / (2 * np.pi)).mean())

    def compute_errors(self, key: str) -> Floats:
        """Return expected minus actual wins for the model `key`."""
        return self.expected[key].to_numpy() - self.teams["wins"].to_numpy()


@cached
def compare_models(model_results: ModelResults, horizon: Horizon) -> Comparison:
    """Score `model_results` on `horizon`; raise `Unavailable` if nothing can be scored.

    `horizon` is the configuration's, or `NEXT_SEASON` if the models ran on whole seasons.
    """
    config = model_results.config
    teams = _build_team_seasons(model_results, horizon)
    is_requested = _build_index(teams).isin(_build_index(config.team_filter.teams))
    reasons = teams.pop("reason").to_numpy(object, copy=True)
    eligible = is_requested & (reasons == "")
    if not eligible.any():
        raise Unavailable(f"There is nothing to compare. {reasons[is_requested][0]}")

    unsupported = config.find_unsupported_models(model_results.seasons)
    shares, excluded_models = {}, {config.names[key]: reason for key, reason in unsupported.items()}
    for key, name in config.names.items():
        if key in unsupported or key not in model_results.by_season[0]:
            continue
        results = (by_key[key] for by_key in model_results.by_season)
        if errors := [result for result in results if isinstance(result, InvalidModelError)]:
            excluded_models[name] = str(errors[-1])
            continue
        share, declined, season_failed = _collect_shares(model_results, key, horizon)
        missing = np.isnan(share) & eligible
        if missing.sum() == eligible.sum():
            excluded_models[name] = declined[missing][-1]
        elif (season_failed := season_failed & eligible).any() and key not in config.required_keys:
            years = formats.format_years(teams["season"][season_failed])
            excluded_models[name] = f"It cannot serve {years}. {declined[season_failed][-1]}"
        else:
            shares[key] = share
            newly_excluded = missing & (reasons == "")
            reasons[newly_excluded] = f"{name} has no figure. " + declined[newly_excluded]
    if not shares and not excluded_models:
        raise Unavailable("No model has been run yet.")
    if not shares:
        name, reason = next(iter(excluded_models.items()))
        raise Unavailable(f"{name} cannot be scored. {reason}")
    if not (scored := is_requested & (reasons == "")).any():
        raise Unavailable("There is no team-season for which all of these models have a figure.")

    excluded_teams = teams[["season", "team", "name"]].assign(reason=reasons)[
        is_requested & ~scored
    ]
    shrinkage, mean_slopes = None, {}
    valid = (reasons == "") & ~np.isnan(np.stack([*shares.values()])).any(axis=0)
    if config.regressed and horizon.is_predictive:
        shrinkage = build_shrinkage(teams[valid], scored[valid])
    for key, share in shares.items():
        if shrinkage:
            mean_slopes[key] = float(shrinkage.fit_slopes(share[valid]).mean())
        shares[key] = shrinkage.shrink(share[valid]) if shrinkage else share[scored]
    teams = teams[scored].reset_index(drop=True)
    return Comparison(
        horizon=horizon,
        names={key: config.names[key] for key in shares},
        teams=teams,
        expected=pd.DataFrame(shares).mul(teams["decided"], axis=0),
        excluded_teams=excluded_teams.reset_index(drop=True),
        excluded_models=excluded_models,
        mean_slopes=mean_slopes,
        shrinkage=shrinkage,
        fingerprint=f"{model_results.fingerprint} {horizon.key}",
    )


def _build_index(teams: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(teams[["season", "team"]])


def _build_team_seasons(model_results: ModelResults, horizon: Horizon) -> pd.DataFrame:
    """Return every team-season, with a nonempty `reason` where no model can be scored."""
    parts = [season.teams for season in model_results.seasons]
    table = pd.DataFrame({name: np.concatenate([p[name] for p in parts]) for name in parts[0]})
    nothing_to_score = "It has no wins or losses to score."
    if horizon == NEXT_SEASON:
        table[["wins", "decided"]] = _lookup_next_season_records(
            model_results.config.team_filter.dataset, table
        )
        nothing_to_score = "Its franchise has no finished season in the year after."
    table.loc[(table["games"] == 0) & (table["reason"] == ""), "reason"] = "It had played no games."
    table.loc[~(table["decided"] > 0) & (table["reason"] == ""), "reason"] = nothing_to_score
    return table.drop(columns="franchise")


def _lookup_next_season_records(dataset: Dataset, teams: pd.DataFrame) -> Floats:
    totals = dataset.totals.loc[dataset.totals["finished"]]
    # A club that changed leagues in midseason has a row for each.
    record = totals.groupby(["season", "franchise"])[["wins", "losses"]].sum()
    after = pd.MultiIndex.from_arrays([teams["season"] + 1, teams["franchise"]])
    return record.reindex(after).to_numpy(float).cumsum(axis=1)


def _collect_shares(
    model_results: ModelResults, key: str, horizon: Horizon
) -> tuple[Floats, Strings, NDArray[np.bool_]]:
    """Return per team-season the model's share, why it is missing, and if its season failed."""
    shares, reasons, season_failed = [], [], []
    for season, by_key in zip(model_results.seasons, model_results.by_season, strict=True):
        teams, entry = season.teams["team"], by_key[key]
        season_failed.append(np.full(len(teams), not isinstance(entry, ModelResult)))
        if isinstance(entry, ModelResult):
            # Same-season scoring must not use a fit that included the team's own record.
            held_out = None if horizon.is_predictive else entry.held_out_share
            shares.append(entry.share if held_out is None else held_out)
            reasons += [entry.declined.get(team, "") for team in teams.tolist()]
        else:
            shares.append(np.full(len(teams), np.nan))
            # Remove the year so that seasons with the same reason are grouped.
            reasons += [str(entry).replace(f"this {season.year} data", "the data")] * len(teams)
    return np.concatenate(shares), np.array(reasons, object), np.concatenate(season_failed)
