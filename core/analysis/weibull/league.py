"""Many teams' fits: a season's side by side, and γ through history."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from xwins.core.analysis.season_reference import SeasonReference
from xwins.core.analysis.weibull import chi_squared
from xwins.core.arrays import Floats
from xwins.core.cache import Call, cached, cached_on_disk
from xwins.core.errors import Unavailable, call_if_available
from xwins.core.models.weibull.fit import SeasonFit, fit_season
from xwins.core.models.weibull.likelihood import FitMethod
from xwins.core.models.weibull.mixture import SIDES, Mixtures, count_parameters
from xwins.core.season import Season
from xwins.core.season.dataset import Dataset

MIXTURE_LABELS = frozendict({1: "Single Weibull", 2: "Mixture of two", 3: "Mixture of three"})
METHOD_OPTIONS = {
    FitMethod.MLE.value: "Maximum likelihood",
    FitMethod.LEAST_SQUARES.value: "Least squares",
}


@dataclass(frozen=True)
class FitConfig:
    """The component count and loss of a fit. The defaults reproduce the paper."""

    components: int = 2
    method: FitMethod = FitMethod.MLE


PAPER_FIT_CONFIG = FitConfig()


@dataclass(frozen=True)
class TeamFit:
    """One team's part of a `LeagueFit`."""

    league: LeagueFit
    row: dict[str, Any]  # Of `LeagueFit.table`.
    index: int  # Among `league.fit.teams`.

    @property
    def mixture(self) -> Mixtures:
        return self.league.fit.mixtures.select_teams([self.index])


@dataclass(frozen=True)
class LeagueFit:
    """A season's fit, and everything about it that its teams share."""

    config: FitConfig
    fit: SeasonFit
    single: SeasonFit  # With one component, for comparison.
    table: pd.DataFrame  # See `build_fit_table`.

    def get_team(self, team: str) -> TeamFit:
        """Return the fit of `team`, or raise `Unavailable` with the reason that it has none."""
        if reason := self.fit.declined.get(team):
            raise Unavailable(reason)
        row: Any = self.table[self.table["team"] == team].iloc[0].to_dict()
        return TeamFit(self, row, self.fit.teams.tolist().index(team))


@cached_on_disk
def fit_league(season: Season, config: FitConfig) -> LeagueFit:
    fit, single = (fit_season(season, count, config.method) for count in (config.components, 1))
    return LeagueFit(config, fit, single, _tabulate_fit(season, fit, config.components))


@cached
def build_fit_table(season: Season, config: FitConfig) -> pd.DataFrame:
    """Build a row per team of `season`, fitted as `config` specifies.

    Columns: season, team, nickname, wins, losses, expected_wins, gap (wins − expected_wins), gamma,
    log_likelihood, aic, bic, those of `compute_test_columns`, each side's scales, weights and
    moments (as in `runs_scored_scale_1`), and note (why it has no fit, or "").
    """
    return fit_league(season, config).table


def _tabulate_fit(season: Season, fit: SeasonFit, components: int) -> pd.DataFrame:
    teams, mixtures = season.teams, fit.mixtures.sort_components()
    records = teams[["wins", "losses"]].loc[fit.teams].to_numpy()
    expected = fit.mixtures.compute_win_probability() * records.sum(axis=1)
    log_likelihood, parameters = fit.compute_log_likelihood(), count_parameters(components)
    columns = {
        "expected_wins": expected,
        "gap": records[:, 0] - expected,
        "gamma": mixtures.shape,
        "log_likelihood": log_likelihood,
        "aic": 2 * parameters - 2 * log_likelihood,
        "bic": np.log(2 * fit.games) * parameters - 2 * log_likelihood,  # Two scores a game.
        **chi_squared.compute_test_columns(fit),
    }
    moments = mixtures.compute_moments()
    for side_index, side in enumerate(SIDES):
        for index in range(components):
            columns[f"{side}_scale_{index + 1}"] = mixtures.scales[:, side_index, index]
            columns[f"{side}_weight_{index + 1}"] = mixtures.weights[:, side_index, index]
        columns |= {f"{side}_{name}": values[:, side_index] for name, values in moments.items()}
    table = teams[["nickname", "wins", "losses"]].join(pd.DataFrame(columns, fit.teams))
    table["note"] = [fit.declined.get(team, "") for team in teams.index.tolist()]
    table = table.rename_axis("team").reset_index()
    table.insert(0, "season", season.year)
    return table


_SEASONS_PER_CALL = 10  # Keeps each job short, so that others can interleave.
_MAX_TEAM_SEASONS = 10_000  # Each takes milliseconds to fit. Batching bounds the memory.
_HISTORY_COLUMNS = ["season", "teams", "gamma", "low", "high", "single_gamma"]


def compute_normalized_densities(fit: SeasonFit, teams: Iterable[str]) -> Floats:
    """Return the densities of `teams`, of shape (team, side, point), scaled to a maximum of 1."""
    grid = fit.grid
    runs = np.linspace(grid.edges[0] - grid.width * 0.999, grid.edges[-1] + grid.width, 27)
    mixtures = fit.mixtures.select_teams(fit.teams.get_indexer(pd.Index(list(teams))))
    densities = mixtures.compute_densities(runs).sum(axis=2)
    return densities / densities.max()


def list_shape_history_calls(dataset: Dataset, config: FitConfig) -> list[Call[pd.DataFrame]]:
    """Return deferred `summarize_shapes` calls that cover `dataset`, newest seasons first.

    Raises `Unavailable` if it has more than `_MAX_TEAM_SEASONS` team-seasons.
    """
    if (team_season_count := len(dataset.directory)) > _MAX_TEAM_SEASONS:
        raise Unavailable(
            f"Fitting all {team_season_count:,} team-seasons would take too long. The limit is "
            f"{_MAX_TEAM_SEASONS:,}."
        )
    references = (SeasonReference(dataset, year) for year in reversed(dataset.years))
    batches = itertools.batched(references, _SEASONS_PER_CALL, strict=False)
    return [summarize_shapes.deferred(batch, config) for batch in batches]


@cached_on_disk
def summarize_shapes(references: tuple[SeasonReference, ...], config: FitConfig) -> pd.DataFrame:
    """Build a row for each of `references` that has scores.

    Columns: season, teams (the count), gamma (the mean shape), low and high (its quartiles), and
    single_gamma (the mean shape of single Weibulls).
    """
    rows = []
    for season in map(SeasonReference.load, references):
        fit, single = (
            call_if_available(fit_season.uncached, season, components, config.method)
            for components in (config.components, 1)
        )
        if fit and single and len(fit.teams):
            gammas = fit.mixtures.shape
            low, high = np.quantile(gammas, [0.25, 0.75])
            single_mean = single.mixtures.shape.mean()
            rows.append((season.year, len(gammas), gammas.mean(), low, high, single_mean))
    return pd.DataFrame(rows, columns=_HISTORY_COLUMNS)
