"""Parsing of the Compare page's query parameters. An invalid value gets a default and a note."""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from xwins.core import formats
from xwins.core.analysis.compare.config import ComparisonConfig
from xwins.core.analysis.compare.custom_models import build_formula_model
from xwins.core.analysis.compare.horizon import SAME_SEASON, find_horizon
from xwins.core.analysis.forecast.track_record import list_test_years
from xwins.core.cache import cached, is_private
from xwins.core.errors import UserError
from xwins.core.models import find_model
from xwins.core.models.model import Model
from xwins.core.season.dataset import Dataset
from xwins.core.selection.parsing import find_league, parse_choice, parse_list, parse_years
from xwins.core.selection.team_filter import parse_team_filter

DEFAULT_SEASON_COUNT = 30
MAX_TEAM_SEASONS = 20_000
MAX_UPLOADED_SEASONS = 100  # The results for more might not fit in the memory cache.
PARAMETERS = ("years", "leagues", "league", "models", "formula", "predict", "regress")


@dataclass(frozen=True)
class ComparisonQuery:
    config: ComparisonConfig
    years: list[int]
    leagues: list[str]  # Empty for the main ones.
    notes: tuple[str, ...]  # A line for each value that had to be replaced.
    formula_error: str


@dataclass(frozen=True)
class Preset:
    """One of the comparisons in Luo and Miller's paper on mixtures of Weibulls."""

    label: str
    years: str
    models: str
    published: str


LUO_AND_MILLER = (
    Preset(
        "Mixture against 1.83, 1979–2013",
        "1979-2013",
        "weibull-mixture,pythagorean-183",
        "3.03 for the mixture and 3.09 for the exponent 1.83, and no significant difference",
    ),
    Preset(
        "Mixture against one Weibull, 2004–12",
        "2004-2012",
        "weibull-mixture,weibull",
        "3.11 for the mixture and 4.22 for one Weibull, a significant difference",
    ),
    Preset(
        "The same for 2011",
        "2011-2011",
        "weibull-mixture,weibull",
        "2.89 for the mixture and 4.43 for one Weibull",
    ),
)


def parse_comparison_query(dataset: Dataset, query_params: Mapping[str, str]) -> ComparisonQuery:
    """Parse the `PARAMETERS` in `query_params`. Lists are comma-separated."""
    notes = []

    def parse_values[T](parse: Callable[[str], T], *texts: str) -> list[T]:
        values = []
        for text in filter(str.strip, dict.fromkeys(texts)):
            try:
                values.append(parse(text))
            except UserError as mistake:
                notes.append(str(mistake))
        return values

    ranges = parse_values(
        lambda text: parse_years(dataset, text, allow_gaps=True), query_params.get("years", "")
    )
    leagues = parse_values(
        lambda text: find_league(dataset, ranges[0] if ranges else dataset.years, text),
        *parse_list(query_params.get("leagues", query_params.get("league", ""))),
    )
    leagues = list(dict.fromkeys(leagues))
    horizon = next(iter(parse_values(find_horizon, query_params.get("predict", ""))), SAME_SEASON)
    years = (
        ranges[0]
        if ranges
        else _choose_default_years(dataset, tuple(leagues), horizon.is_predictive)
    )
    if len(bounded := _truncate_years(dataset, years)) < len(years):
        notes.append(
            f"That is more than a page can compare, so this is {formats.format_years(bounded)}."
        )
        truncated = parse_comparison_query(
            dataset, {**query_params, "years": f"{bounded[0]}-{bounded[-1]}"}
        )
        return dataclasses.replace(truncated, notes=(notes[-1], *truncated.notes))
    keys = parse_list(query_params.get("models", ""))
    models = {model.key: model for model in parse_values(find_model, *keys)}
    regress = parse_values(
        lambda text: parse_choice("regress", text, ["1", "0"]), query_params.get("regress", "")
    )
    custom_models, formula_error = _parse_formula_parameter(query_params.get("formula", ""))
    config = ComparisonConfig(
        parse_team_filter(dataset, leagues=leagues, default_years=years),
        selected_models=tuple(models.values()),
        custom_models=custom_models,
        horizon=horizon,
        regressed=regress != ["0"],
    )
    return ComparisonQuery(config, years, leagues, tuple(notes[:3]), formula_error)


def find_preset(dataset: Dataset, query_params: Mapping[str, str]) -> Preset | None:
    """Return the preset that `query_params` matches exactly, or None."""
    supplied = {name: query_params[name] for name in PARAMETERS if query_params.get(name)}
    matches = (p for p in LUO_AND_MILLER if supplied == {"years": p.years, "models": p.models})
    return next(matches, None) if dataset.major_league_history else None


def _parse_formula_parameter(text: str) -> tuple[tuple[Model, ...], str]:
    try:
        return ((build_formula_model(text),) if text.strip() else ()), ""
    except UserError as mistake:
        return (), str(mistake)


def _truncate_years(dataset: Dataset, years: list[int]) -> list[int]:
    if is_private(dataset.fingerprint):
        years = years[-MAX_UPLOADED_SEASONS:]
    if len(dataset.directory) <= MAX_TEAM_SEASONS:
        return years
    teams_since = dataset.directory["season"].value_counts()[years[::-1]].cumsum()
    return years[-max((teams_since <= MAX_TEAM_SEASONS).sum(), 1) :]


@cached
def _choose_default_years(
    dataset: Dataset, leagues: tuple[str, ...], predictive: bool
) -> list[int]:
    """Return the latest seasons, extended to include a season of each of `leagues`."""
    totals = dataset.totals
    teams = totals[totals["league"].isin(leagues) if leagues else totals["main"]]
    # An unfinished season has smaller errors, and is compared only if there is nothing else.
    finished = teams[teams["finished"]] if teams["finished"].any() else teams
    years = sorted(finished["season"].unique().tolist())[-DEFAULT_SEASON_COUNT:]
    if predictive:  # Exclude the forecast's training seasons.
        years = sorted(set(years).intersection(list_test_years(dataset))) or years
    for league in leagues:
        played = teams.loc[teams["league"] == league, "season"]
        years += [] if played.isin(years).any() else [played.max()]
    return [year for year in dataset.years if min(years) <= year <= max(years)]
