"""The Compare page's controls: the contest, the seasons, the models and the reader's formula."""

from xwins.core import expressions, formats
from xwins.core.analysis.compare import custom_models
from xwins.core.analysis.compare.config import ComparisonConfig
from xwins.core.analysis.compare.horizon import NEXT_SEASON, PREDICTIVE_HORIZONS, SAME_SEASON
from xwins.core.models import MODELS
from xwins.core.season import Has
from xwins.core.season.dataset import Dataset
from xwins.core.selection.compare import LUO_AND_MILLER, PARAMETERS, ComparisonQuery
from xwins.core.selection.parsing import get_league_name
from xwins.core.selection.selection import Selection
from xwins.ui.content.blocks import Aside, Blocks, Menu, Prose, Row
from xwins.ui.content.controls import Button, Choice, MultiChoice, TextInput, Toggle
from xwins.ui.content.selection_controls import build_data_control

_CLEAR_PAIR = frozendict(first=None, second=None)  # The two models that go head to head.


def build_controls(selection: Selection, query: ComparisonQuery) -> Blocks:
    dataset, config = selection.dataset, query.config
    years = formats.format_years(range(query.years[0], query.years[-1] + 1))
    model_count = len(config.selected_models)
    models = MultiChoice(
        "models",
        "Models: pick some, or none for all that the data allows",
        {key: model.name for key, model in MODELS.items()},
        value=[model.key for model in config.selected_models],
        default=(),
        style="pills",
        changes=_CLEAR_PAIR,
    )
    options = [models, *_build_presets(dataset), build_data_control(selection)]
    labels = [formats.format_count(model_count, "model") if model_count else ""]
    labels += [] if dataset.major_league_history else [dataset.label]
    yield Row(
        [
            _build_contest_control(config),
            Menu(_build_season_controls(dataset, query), years, "years", stays_open=True),
            Menu(
                options, " · ".join(filter(None, labels)) or "Options", "options", stays_open=True
            ),
        ]
    )
    if config.horizon.is_predictive:
        yield Row(_build_prediction_controls(config))
    if query.leagues:
        names = [get_league_name(dataset, league) for league in query.leagues]
        yield Aside(f"Only teams of: {'; '.join(names)}.")


def build_formula_input(selection: Selection) -> Blocks:
    yield TextInput(
        "formula",
        "Your formula for a team's winning percentage",
        expressions.MAX_LENGTH,
        changes=_CLEAR_PAIR,
        placeholder=custom_models.EXAMPLE_FORMULA,
    ).read(selection)
    yield Aside(
        "RS and RA are runs scored and allowed, G games, RPG both sides' runs per game and LG the "
        "league's runs per team-game. From box scores: AB, H, HR, BB, IBB, HBP, SO, SB, CS, GDP, "
        "doubles and triples; HA, HRA, BBA, SOA, or a name such as doubles_allowed, for the other "
        f"side. Use + - * / ^, brackets, and {', '.join(expressions.FUNCTIONS)}."
    )


def _build_contest_control(config: ComparisonConfig) -> Choice:
    predictive_key = config.horizon.key
    if not config.horizon.is_predictive:
        has_dates = config.list_seasons()[-1].load().has(Has.DATES)
        predictive_key = "half" if has_dates else NEXT_SEASON.key
    return Choice(
        "predict",
        "Contest",
        {SAME_SEASON.key: "Describe", predictive_key: "Predict"},
        value=config.horizon.key,
        default=SAME_SEASON.key,
        style="pills",
        changes=_CLEAR_PAIR | {"regress": None, "exponent": None},
        key="contest",
        hides_label=True,
    )


def _build_prediction_controls(config: ComparisonConfig) -> Blocks:
    yield Choice(
        "predict",
        "What to predict",
        {key: horizon.name for key, horizon in PREDICTIVE_HORIZONS.items()},
        value=config.horizon.key,
        changes={"exponent": None},
        width=240,
        hides_label=True,
    )
    yield Toggle(
        "regress",
        "Pull each toward .500",
        value=config.regressed,
        default=True,
        help="Extreme teams are partly lucky, so any model predicts better when its figures are "
        "moved toward .500. How far is fitted for each model on other team-seasons.",
    )


def _build_season_controls(dataset: Dataset, query: ComparisonQuery) -> Blocks:
    years, first, last = dataset.years[::-1], query.years[0], query.years[-1]
    starts = {f"{year}-{max(year, last)}": str(year) for year in years}
    ends = {f"{min(first, year)}-{year}": str(year) for year in years}
    yield Row(
        Choice("years", label, options, value=f"{first}-{last}", key=label.lower(), width=120)
        for label, options in (("From", starts), ("To", ends))
    )
    codes = [code for code in dataset.directory["league"].unique().tolist() if code]
    if len(codes) > 1:
        yield MultiChoice(
            "leagues",
            "Leagues",
            {code: get_league_name(dataset, code) for code in codes},
            value=query.leagues,
            default=(),
            changes={"league": None},
            placeholder="AL, NL and the early majors" if dataset.major_league_history else "All",
        )


def _build_presets(dataset: Dataset) -> Blocks:
    if not dataset.major_league_history:
        return
    yield Prose("Rerun a comparison from Luo and Miller's paper on mixtures of Weibulls:")
    cleared = dict.fromkeys((*PARAMETERS, *_CLEAR_PAIR, "tab"))
    for preset in LUO_AND_MILLER:
        yield Button(preset.label, cleared | {"years": preset.years, "models": preset.models})
