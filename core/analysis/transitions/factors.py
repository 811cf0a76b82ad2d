"""Reduction of team statistics to named factors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.transitions import factor_analysis
from xwins.core.analysis.transitions.factor_analysis import Adequacy
from xwins.core.analysis.transitions.scope import SampleScope, select_seasons
from xwins.core.analysis.transitions.variables import (
    BLOCKS,
    FANGRAPHS_COLUMNS,
    Variable,
    VariableBlock,
)
from xwins.core.arrays import Floats, Ints
from xwins.core.cache import cached_on_disk
from xwins.core.errors import Unavailable
from xwins.core.season.dataset import Dataset

GROUPINGS = ("paper", "found")
MIN_TEAM_SEASONS = 50  # Must exceed the variable count for a full-rank correlation matrix.
_MIN_COVERAGE = 0.5  # Fraction of the sample. Missing values are imputed with the mean.
_MIN_FANGRAPHS_COVERAGE = 0.95  # Missing values are unfetched seasons, so few are imputed.
_MIN_MAIN_LOADING = 0.5
_MIN_MATCH_CORRELATION = 0.95  # A rotated factor this close to a paper's group takes its name.
_REQUIREMENT = "The regression needs each team's full batting, pitching and fielding statistics"


@dataclass(frozen=True, eq=False)
class Factor:
    name: str
    kind: str  # counts or ratios.
    side: str  # batting, pitching or fielding.
    variables: str  # Its main variables; "low" marks a negative loading.
    loadings: dict[str, float]  # Its correlation with each variable of its block, by name.
    scores: Floats  # Standardized, one for each of `FactorSet.rows`.


@dataclass(frozen=True, eq=False)
class FactorSet:
    factors: tuple[Factor, ...]
    adequacy: dict[str, Adequacy]  # By block, such as "batting ratios", and for "all".
    notes: dict[str, tuple[str, ...]]  # By kind: the variables excluded or imputed.
    rows: Ints  # Ascending indices of the sample's team-seasons that have statistics.
    coverage_note: str  # Names the seasons that are newer than the statistics, or "".

    def select_kind(self, kind: str) -> list[Factor]:
        return [factor for factor in self.factors if kind in ("all", factor.kind)]


@cached_on_disk
def find_factors(dataset: Dataset, scope: SampleScope, grouping: str) -> FactorSet:
    """Extract factors from the statistics of the team-seasons in `scope`.

    `grouping` is "paper" for the groups of Table 1, or "found" for varimax-rotated components.
    Seasons newer than `dataset.statistics()` are excluded, and named in `coverage_note`.
    """
    statistics = dataset.load_statistics()
    seasons = select_seasons(dataset, scope)[["season", "team"]]
    if statistics is None:
        raise Unavailable(f"{_REQUIREMENT}, which only the major-league data has.")
    # Game logs are published before season statistics, so the newest seasons may have none.
    is_newer = seasons["season"] > statistics["season"].max()
    coverage_note = ""
    if is_newer.any():
        newer_years = formats.format_years(seasons.loc[is_newer, "season"])
        coverage_note = (
            f"The regression leaves out {newer_years}, for which this data has no full team "
            "statistics yet."
        )
    table = seasons[~is_newer].merge(statistics, how="left")
    if table["games"].hasnans:
        missing_years = formats.format_years(table.loc[table["games"].isna(), "season"])
        raise Unavailable(f"{_REQUIREMENT}, which some of these teams lack in {missing_years}.")
    if len(table) < MIN_TEAM_SEASONS:
        raise Unavailable(
            f"Finding factors needs at least {MIN_TEAM_SEASONS} team-seasons, and this sample has "
            f"{len(table)}. {coverage_note}".rstrip()
        )
    values = {v: _extract_values(table, v) for block in BLOCKS for v in _list_variables(block)}
    usable = {
        variable: factor_analysis.standardize_columns(column)
        for variable, column in values.items()
        if _is_usable(variable, column)
    }
    extracted: list[Factor] = []
    iterate_factors = _iter_paper_factors if grouping == "paper" else _iter_rotated_factors
    tests = {"all": factor_analysis.compute_adequacy(np.column_stack(list(usable.values())))}
    for block in BLOCKS:
        if block_values := {v: usable[v] for v in _list_variables(block) if v in usable}:
            extracted += iterate_factors(block, block_values)
            tests[f"{block.side} {block.kind}"] = factor_analysis.compute_adequacy(
                np.column_stack([*block_values.values()])
            )
    notes = {
        kind: tuple(_iter_notes(kind, values, set(usable), table["season"]))
        for kind in ("all", "counts", "ratios")
    }
    adequacy = {name: test for name, test in tests.items() if test}
    return FactorSet(tuple(extracted), adequacy, notes, np.flatnonzero(~is_newer), coverage_note)


def build_loadings_table(factor_set: FactorSet, kind: str) -> pd.DataFrame:
    """Columns: block, factor, variable and loading."""
    rows = [
        (f"{factor.side} {factor.kind}", factor.name, variable, loading)
        for factor in factor_set.select_kind(kind)
        for variable, loading in factor.loadings.items()
    ]
    return pd.DataFrame(rows, columns=["block", "factor", "variable", "loading"])


def build_adequacy_table(factor_set: FactorSet) -> pd.DataFrame:
    """Columns: variables, kmo, and Bartlett's chi_squared, degrees_of_freedom and p_value."""
    rows = [
        (name, test.kmo, (chi := test.bartlett).statistic, chi.degrees_of_freedom, chi.p_value)
        for name, test in factor_set.adequacy.items()
    ]
    columns = ["variables", "kmo", "chi_squared", "degrees_of_freedom", "p_value"]
    return pd.DataFrame(rows, columns=columns)


def _list_variables(block: VariableBlock) -> list[Variable]:
    return [variable for group in block.groups for variable in group.variables]


def _extract_values(table: pd.DataFrame, variable: Variable) -> Floats:
    if variable.column not in table:
        return np.full(len(table), np.nan)
    values = table[variable.column].to_numpy(float)
    return values / table["games"].to_numpy(float) if variable.per_game else values


def _is_usable(variable: Variable, values: Floats) -> bool:
    known = values[~np.isnan(values)]
    min_coverage = (
        _MIN_FANGRAPHS_COVERAGE if variable.column in FANGRAPHS_COLUMNS else _MIN_COVERAGE
    )
    return len(known) >= min_coverage * len(values) and bool(np.ptp(known) > 0)


def _iter_paper_factors(block: VariableBlock, usable: dict[Variable, Floats]) -> Iterator[Factor]:
    for group in block.groups:
        if members := [variable for variable in group.variables if variable in usable]:
            scores = factor_analysis.compute_first_component(
                np.column_stack([usable[v] for v in members])
            )
            loadings = _compute_loadings(usable, scores)
            listed = ", ".join(_format_signed_name(v.name, loadings[v.name]) for v in members)
            yield Factor(group.name, block.kind, block.side, listed, loadings, scores)


def _iter_rotated_factors(block: VariableBlock, usable: dict[Variable, Floats]) -> Iterator[Factor]:
    paper_factors = list(_iter_paper_factors(block, usable))
    for scores in factor_analysis.compute_rotated_scores(np.column_stack(list(usable.values()))).T:
        loadings = _compute_loadings(usable, scores)
        ranked = sorted(loadings, key=lambda name: -round(abs(loadings[name]), 9))
        main = [name for name in ranked if abs(loadings[name]) >= _MIN_MAIN_LOADING] or ranked[:1]
        signed = [_format_signed_name(name, loadings[name]) for name in main]
        matching_names = (
            f.name
            for f in paper_factors
            if factor_analysis.compute_correlations(f.scores, scores) >= _MIN_MATCH_CORRELATION
        )
        listed = formats.format_list(signed[:2])
        name = next(
            matching_names, listed if listed[1].isupper() else listed[0].upper() + listed[1:]
        )
        yield Factor(name, block.kind, block.side, ", ".join(signed), loadings, scores)


def _compute_loadings(usable: dict[Variable, Floats], scores: Floats) -> dict[str, float]:
    return {
        v.name: float(factor_analysis.compute_correlations(column, scores))
        for v, column in usable.items()
    }


def _format_signed_name(name: str, loading: float) -> str:
    return name if loading >= 0 else f"low {name}"


def _iter_notes(
    kind: str, values: dict[Variable, Floats], usable: set[Variable], years: pd.Series
) -> Iterator[str]:
    blocks = [block for block in BLOCKS if kind in ("all", block.kind)]
    variables = dict.fromkeys(variable for block in blocks for variable in _list_variables(block))
    excluded = [variable for variable in variables if variable not in usable]
    if names := [v.name for v in excluded if v.column in FANGRAPHS_COLUMNS]:
        listed = formats.format_list(names)
        yield f"Left out, for want of FanGraphs' tables for these seasons: {listed}."
    if names := [v.name for v in excluded if v.column not in FANGRAPHS_COLUMNS]:
        yield f"Left out, as mostly unrecorded or never varying: {formats.format_list(names)}."
    for variable in variables:
        if variable in usable and (is_missing := np.isnan(values[variable])).any():
            yield (
                f"{formats.format_count(is_missing.sum(), 'team-season')} in "
                f"{formats.format_years(years[is_missing])} had no figure for {variable.name}, so "
                "the sample's average stands in."
            )
