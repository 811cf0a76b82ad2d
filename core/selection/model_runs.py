"""Running the models of a comparison, on every season that it covers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from xwins.core import jobs
from xwins.core.analysis.compare.comparison import ModelResults
from xwins.core.analysis.compare.config import ComparisonConfig
from xwins.core.analysis.compare.season_results import (
    SeasonResults,
    SeasonSummary,
    compute_forecast_results,
    get_forecast_names,
    run_models,
    summarize_season,
)
from xwins.core.cache import Call, compute_digest
from xwins.core.errors import Unavailable
from xwins.core.models.model import Model
from xwins.core.season import Has

# The keys of models that join the comparison together, and their call for each season.
type _Batch = tuple[list[str], list[Call[SeasonResults]]]


@dataclass(frozen=True)
class ModelRun:
    """The results of the finished batches, and the progress of the first unfinished one."""

    results: ModelResults | None  # None until the seasons are loaded.
    pending_label: str = ""  # Empty once every batch has finished.
    done_count: int = 0
    total: int = 0


def run_all_models(config: ComparisonConfig) -> ModelResults:
    """Return the results of every model, computed as by `jobs.run_all`."""
    results = get_ready_models(config, jobs.run_all).results
    assert results
    return results


def get_ready_models(
    config: ComparisonConfig, run: Callable[..., jobs.BatchResult[Any]] = jobs.get_ready
) -> ModelRun:
    """Return the models for which `run` has every season's result.

    The formulas come with the seasons' summaries, which saves loading each season again. After
    that, only the first unfinished batch is requested, so that quicker models are shown sooner.
    """
    formulas = (*filter(_is_formula, config.models), *config.baselines)
    summary_calls = [
        summarize_season.deferred(season, formulas, config.horizon.observed_fraction)
        for season in config.list_seasons()
    ]
    summaries: jobs.BatchResult[SeasonSummary] = run(summary_calls, "Loading the seasons")
    if not summaries.is_finished:
        return ModelRun(None, "Loading the seasons", summaries.done_count, summaries.total)
    for error in summaries.errors.values():
        raise Unavailable(str(error))
    seasons = list(summaries.results.values())
    by_season = [dict(season.formula_results) for season in seasons]
    fingerprint = compute_digest(
        config.team_filter.dataset.fingerprint,
        config.team_filter.teams.index.to_numpy().tobytes(),
        (list(config.names), sorted(config.required_keys), config.regressed),
        [call.key for call in summary_calls],
    )
    for keys, calls in _iterate_batches(config, seasons):
        batch = run(calls)
        if not batch.is_finished:
            label = f"Adding {config.names[keys[0]]}" + f" and {len(keys) - 1} more" * bool(
                keys[1:]
            )
            results = ModelResults(config, seasons, by_season, fingerprint)
            return ModelRun(results, label, batch.done_count, batch.total)
        for index, entries in batch.results.items():
            by_season[index] |= entries
        for index, error in batch.errors.items():
            reason = error if isinstance(error, Unavailable) else Unavailable(str(error))
            by_season[index] |= dict.fromkeys(keys, reason)
        fingerprint = compute_digest(fingerprint, batch.errors, [call.key for call in calls])
    return ModelRun(ModelResults(config, seasons, by_season, fingerprint))


def _is_formula(model: Model) -> bool:
    """A model of the schedule solves for all teams at once, which takes ten times as long."""
    return not model.slow and Has.OPPONENTS not in model.needs


def _iterate_batches(
    config: ComparisonConfig, seasons: Sequence[SeasonSummary]
) -> Iterator[_Batch]:
    """Yield the other models, fastest first. Each of the user's has its own cache entries."""
    dataset, horizon, references = config.team_filter.dataset, config.horizon, config.list_seasons()

    def build_batch(*models: Model) -> _Batch:
        fraction = horizon.observed_fraction
        calls = [run_models.deferred(season, models, fraction) for season in references]
        return [model.key for model in models], calls

    unsupported = config.find_unsupported_models(seasons)
    models = [
        each for each in config.models if each.key not in unsupported and not _is_formula(each)
    ]
    yield from map(build_batch, config.custom_models)
    if schedule_models := [model for model in models if not model.slow]:
        yield build_batch(*schedule_models)
    if horizon.is_predictive:
        calls = [
            compute_forecast_results.deferred(dataset, season, horizon) for season in references
        ]
        yield list(get_forecast_names(horizon)), calls
    if slow_models := [model for model in models if model.slow]:
        yield build_batch(*slow_models)
