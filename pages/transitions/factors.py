"""What goes with winning: the regression, and the factors in it."""

import functools
import itertools

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.transitions import factors, regression
from xwins.core.analysis.transitions.regression import RegressionConfig
from xwins.core.arrays import Floats
from xwins.core.errors import prefix_error
from xwins.core.selection.selection import Selection
from xwins.core.text import transitions as text
from xwins.pages.transitions import charts
from xwins.pages.transitions.settings import Settings
from xwins.ui.content.blocks import (
    Aside,
    Blocks,
    Chart,
    Column,
    Columns,
    Details,
    Download,
    Heading,
    Menu,
    Row,
    Stack,
    Table,
)
from xwins.ui.content.controls import Choice
from xwins.ui.content.sections import catch_errors, wait_for

_format_thousandths = functools.partial(formats.format_signed, digits=3)
_CONTROLS = (
    ("variables", "Statistics", {"ratios": "Ratios", "counts": "Counts", "all": "All"}),
    ("groups", "Grouped", {"paper": "As in the paper", "found": "By this sample"}),
    ("response", "Wins as", {"crisp": "Numbers", "fuzzy": "Triangles"}),
)
_COEFFICIENT_COLUMNS = (
    Column("term", "Factor"),
    Column("variables", "Made of", is_optional=True),
    Column(
        "coefficient",
        "Coefficient",
        _format_thousandths,
        "in standard deviations of winning percentage.",
    ),
    Column("low", "Low", _format_thousandths),
    Column("high", "High", _format_thousandths),
)
_ADEQUACY_COLUMNS = (
    Column("variables", "Statistics"),
    Column(
        "kmo",
        "KMO",
        ".2f",
        "Kaiser–Meyer–Olkin, from 0 to 1; over 0.6, the statistics share enough to be factored.",
    ),
    Column("chi_squared", "Bartlett", ",.0f", "the χ² test of whether they are related at all."),
    Column("degrees_of_freedom", "Degrees of freedom", "d"),
    Column("p_value", "p", lambda p: "<0.0001" if p < 0.0001 else f"{p:.4f}"),
)


def build_tab(selection: Selection, settings: Settings) -> Blocks:
    """Yield the regression on every season of the sample, and the loadings of its factors."""
    config, menu = _read_config(selection, None)
    yield menu
    call = factors.find_factors.deferred(selection.dataset, settings.scope, config.grouping)
    if not (factor_set := (yield from wait_for(call, "Finding the factors"))):
        return
    yield from catch_errors(_build_regression(selection, settings, config))
    yield Heading(
        "What each factor is made of",
        "Loadings say how closely each statistic follows each factor, from −1 to +1.",
    )
    loadings = factors.build_loadings_table(factor_set, config.kind)
    blocks = [rows for _, rows in loadings.groupby("block", sort=False)]
    for pair in itertools.batched(blocks, 2, strict=False):
        stacks = [Stack(_build_loadings(rows, factor_set.coverage_note)) for rows in pair]
        yield Columns([*stacks, Stack(())][:2])
    yield Download("loadings", "Download every loading", lambda: loadings)
    tests = Table("factor-tests", factors.build_adequacy_table(factor_set), _ADEQUACY_COLUMNS)
    yield Details([tests], "Tests of the factor analysis")


def build_cell_regression(
    selection: Selection, settings: Settings, transition: tuple[int, int]
) -> Blocks:
    """Yield the regression on the seasons that followed `transition`."""
    config, menu = _read_config(selection, transition)
    yield menu
    yield from _build_regression(selection, settings, config)


def _read_config(
    selection: Selection, transition: tuple[int, int] | None
) -> tuple[RegressionConfig, Row]:
    controls = [Choice(*arguments, style="pills").read(selection) for arguments in _CONTROLS]
    kind, grouping, response = (control.value for control in controls)
    menu = Menu(controls, "Change the regression", "regression", stays_open=True)
    return RegressionConfig(kind, grouping, transition, response == "fuzzy"), Row([menu])


def _build_regression(selection: Selection, settings: Settings, config: RegressionConfig) -> Blocks:
    arguments = selection.dataset, settings.scope, settings.config, config
    call = regression.fit_regression.deferred(*arguments)
    if not (fitted := (yield from wait_for(call, "Fitting the regression"))):
        return
    resamples = yield from catch_errors(_wait_for_resamples(fitted))
    table = regression.build_coefficient_table(fitted, resamples, settings.confidence)
    chart = Chart(
        "factors",
        charts.plot_coefficients(table[table["variables"] != ""]),
        text.describe_regression(fitted),
        f"Each dot is the wins {'the next year ' * bool(config.transition)}that come with one "
        "standard deviation more of a factor, the others staying equal; each bar is its "
        f"{settings.confidence:.0%} interval.",
        fitted.coverage_note,
    )
    spread = (
        "The error spread is half the width of the fuzzy error."
        if config.fuzzy_response
        else "The error spread is the median miss, which is our reading of the paper."
    )
    details = [
        Table("regression", table, _COEFFICIENT_COLUMNS),
        Aside(" ".join([spread, *fitted.notes])),
    ]
    if config.transition:
        yield chart
        yield Details(details, "Coefficients, and what was left out")
    else:
        yield Columns([chart, Stack(details)])


def _wait_for_resamples(fitted: regression.Regression) -> Blocks[Floats | None]:
    call = regression.bootstrap_regression.deferred(fitted.observations)
    with prefix_error("There are no intervals."):
        return (yield from wait_for(call, "Working out the intervals"))


def _build_loadings(rows: pd.DataFrame, source: str) -> Blocks:
    name = rows["block"].iloc[0].replace(" ", "-")
    yield Chart(name, charts.plot_loadings(rows), text.describe_loadings(rows), source=source)
    terms = [term for term in rows["variable"].unique() if term in text.GLOSSARY]
    yield Aside(" ".join(f"{term}: {text.GLOSSARY[term]}." for term in terms))
