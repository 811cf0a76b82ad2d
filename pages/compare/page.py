"""Model comparison: which formula describes, which predicts, and which cannot be told apart?"""

from collections.abc import Sequence
from dataclasses import replace

from xwins.core.analysis.compare.comparison import Comparison, ModelResults, compare_models
from xwins.core.analysis.compare.config import ComparisonConfig
from xwins.core.analysis.compare.custom_models import FORMULA_KEY
from xwins.core.analysis.compare.horizon import NEXT_SEASON
from xwins.core.analysis.compare.predictions import read_predictions
from xwins.core.errors import UserError, call_if_available
from xwins.core.importers.dataset import format_caveats
from xwins.core.selection.compare import find_preset, parse_comparison_query
from xwins.core.selection.model_runs import ModelRun, get_ready_models, run_all_models
from xwins.core.selection.selection import Selection
from xwins.core.text import compare as text
from xwins.pages.compare import controls, tabs
from xwins.ui.content.blocks import (
    Answer,
    Aside,
    Blocks,
    Columns,
    Details,
    ErrorNote,
    Form,
    Heading,
    Links,
    Note,
    Pending,
    Prose,
    Stack,
)
from xwins.ui.content.links import build_url
from xwins.ui.content.page import Page
from xwins.ui.content.sections import (
    apply_scope,
    build_on_sample,
    build_tabs,
    catch_errors,
    fetch_scores,
    is_exporting,
)

_MAX_CAVEATS = 3


def build_page(selection: Selection) -> Blocks:
    dataset = selection.dataset
    query = parse_comparison_query(dataset, selection.query)
    config = query.config
    yield from controls.build_controls(selection, query)
    for message in filter(None, (*query.notes, query.formula_error)):
        yield ErrorNote(message, is_user_error=True)
    file_status = ""
    if file := selection.attachment:
        try:
            model = read_predictions(file.contents, dataset, query.years, file.cache_scope)
        except UserError as error:
            yield Note(file_status := f"Your file was not used. {error}")
        else:
            file_status = f"Your file: {model.describe_scoring(config.horizon)}"
            config = replace(config, custom_models=(*config.custom_models, model))
    yield from fetch_scores(dataset, config.required_years)
    comparison = yield from catch_errors(_build_comparison(selection, config))

    # The inputs are far below the answer, so each outcome is repeated beside them.
    yield Heading("Try your own")
    yield Prose(query.formula_error)
    for custom_model in config.custom_models:
        yield Prose(text.describe_custom_model(comparison, custom_model) if comparison else "")
    yield Columns(
        [Stack(controls.build_formula_input(selection)), Stack([Form(), Aside(file_status)])]
    )
    yield Links({"What is each model?": build_url(selection, "methods")})


def _build_comparison(selection: Selection, config: ComparisonConfig) -> Blocks[Comparison | None]:
    """Yield the answer and the tabs for the models that have finished, and return their scores."""
    run = ModelRun(run_all_models(config)) if is_exporting.get() else get_ready_models(config)
    progress = [Pending(run.pending_label, run.done_count, run.total)] * bool(run.pending_label)
    results = run.results
    if not results or not call_if_available(compare_models, results, config.horizon):
        if not results or progress:
            yield Answer("The models are being run.", is_provisional=True)
            yield from progress
            return None
        reason = config.list_seasons()[-1].load().get_unavailable_reason(*config.needs)
        if reason and config.needs:
            yield from build_on_sample(
                selection, str(reason), lambda sample: _build_sample_comparison(sample, config)
            )
            return None
    comparison = compare_models(results, config.horizon)
    contests = [comparison]
    if not config.horizon.is_predictive:
        contests += filter(None, [call_if_available(compare_models, results, NEXT_SEASON)])
    default_key = selection.dataset.default_model
    yield Answer(
        text.format_recommendation(contests, default_key),
        text.describe_equivalent_models(comparison, default_key),
        is_provisional=bool(progress),
    )
    yield from progress
    yield from _build_notes(selection, config, comparison)
    blocks = build_tabs(selection, tabs.TABS)(tabs.Scores(selection, results, contests))
    yield from apply_scope(blocks, years=config.team_filter.years)
    yield _build_method_details(results, contests)
    return comparison


def _build_sample_comparison(sample: Selection, config: ComparisonConfig) -> Blocks:
    yield from _build_comparison(sample, config.replace_dataset(sample.dataset))


def _build_notes(selection: Selection, config: ComparisonConfig, comparison: Comparison) -> Blocks:
    dataset = selection.dataset
    for model in config.custom_models:
        if model.name in comparison.excluded_models:
            yield Note(text.describe_custom_model(comparison, model))
    if any(model.key == FORMULA_KEY for model in config.custom_models):
        yield Aside(f"Your formula: {selection.query['formula']}")
    yield Aside(" ".join(format_caveats(dataset, config.team_filter.years)[-_MAX_CAVEATS:]))
    if preset := find_preset(dataset, selection.query):
        yield Note(f"Luo and Miller published average misses of {preset.published}.")


def _build_method_details(results: ModelResults, contests: Sequence[Comparison]) -> Details:
    comparison = contests[0]
    paragraphs = [
        "A model that sees more of a season describes it better, but that is not foresight.",
        text.format_prediction_note(contests[-1]) if contests[-1].horizon.is_predictive else "",
        text.format_regression_note(results),
        text.format_fitting_note(results.config.team_filter.dataset, comparison),
        text.format_sources(results),
        *text.format_exclusions(comparison),
    ]
    return Details([Prose(" ".join(filter(None, paragraphs)))], text.format_coverage(comparison))


PAGE = Page("compare", "Compare formulas", "Model comparison", build_page)
