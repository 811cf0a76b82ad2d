"""The configuration of a comparison, and the baselines of a predictive one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.compare.horizon import SAME_SEASON, Horizon
from xwins.core.analysis.compare.season_results import SeasonSummary, get_forecast_names
from xwins.core.analysis.forecast.track_record import list_warm_up_years
from xwins.core.analysis.season_reference import SeasonReference
from xwins.core.models import MODELS
from xwins.core.models.model import Estimate, Model
from xwins.core.season import DateRange, Has, Season
from xwins.core.season.dataset import Dataset, TeamFilter


@dataclass(frozen=True)
class ComparisonConfig:
    """With no `selected_models`, every model that supports all of the seasons is compared.

    A selected or custom model is scored wherever it has a result, and restricts the other models
    to the same team-seasons.
    """

    team_filter: TeamFilter
    selected_models: tuple[Model, ...] = ()
    custom_models: tuple[Model, ...] = ()  # From a formula, function or predictions file.
    horizon: Horizon = SAME_SEASON
    regressed: bool = True  # Whether predictions are regressed toward .500 before scoring.

    @property
    def models(self) -> tuple[Model, ...]:
        return self.selected_models or tuple(MODELS.values())

    @property
    def baselines(self) -> tuple[Model, ...]:
        return _BASELINES if self.horizon.is_predictive else ()

    @property
    def names(self) -> dict[str, str]:
        """The display name of every model, baseline and forecast, by key."""
        models = (*self.models, *self.custom_models, *self.baselines)
        return {model.key: model.name for model in models} | get_forecast_names(self.horizon)

    @property
    def required_years(self) -> list[int]:
        """The years whose games are read, including those that warm up Elo."""
        dataset, years = self.team_filter.dataset, self.team_filter.years
        earlier = list_warm_up_years(dataset, years) if self.horizon.is_predictive else []
        return sorted({*years, *earlier})

    @property
    def required_keys(self) -> set[str]:
        return {model.key for model in (*self.selected_models, *self.custom_models)}

    @property
    def needs(self) -> tuple[Has, ...]:
        """The features that the horizon and `selected_models` require of each season."""
        needs = [need for model in self.selected_models for need in model.needs]
        return tuple(dict.fromkeys(needs + ([Has.DATES] if self.horizon.observed_fraction else [])))

    def list_seasons(self) -> list[SeasonReference]:
        """Return the selected teams' seasons by year, each main one before its other leagues."""
        selected, teams = self.team_filter, self.team_filter.teams
        groups = set(zip(teams["season"].tolist(), teams["main"].tolist(), strict=True))
        return [
            SeasonReference(selected.dataset, year, is_main, selected.date_range)
            for year, is_main in sorted(groups, key=lambda group: (group[0], not group[1]))
        ]

    def replace_dataset(self, dataset: Dataset) -> ComparisonConfig:
        """Return this configuration over all main-league seasons of `dataset`."""
        return replace(
            self, team_filter=TeamFilter(dataset, dataset.directory.query("main"), DateRange())
        )

    def find_unsupported_models(self, seasons: Sequence[SeasonSummary]) -> dict[str, str]:
        """Return by key why a model that was not selected cannot run on all of `seasons`."""
        reasons = {}
        for model in () if self.selected_models else self.models:
            lacking = [season for season in seasons if season.missing_features & {*model.needs}]
            if lacking:
                need = next(need for need in model.needs if need in lacking[-1].missing_features)
                years = formats.format_years(season.year for season in lacking)
                reasons[model.key] = f"This needs {need.value}, which the data lacks for {years}."
        return reasons


def _estimate_from_record(season: Season) -> Estimate:
    teams = season.teams
    return Estimate(teams["wins"] / (teams["wins"] + teams["losses"]))


def _estimate_coin_flip(season: Season) -> Estimate:
    return Estimate(pd.Series(0.5, season.teams.index))


_BASELINES = (
    Model("record", "Won–lost record", (Has.TOTALS,), _estimate_from_record),
    Model("coin-flip", "Everyone at .500", (Has.TOTALS,), _estimate_coin_flip),
)
