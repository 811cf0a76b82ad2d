"""Each paper's published figures, beside the same figures computed from the data."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from xwins.core.analysis.conditional import PAPER_SCORES, enumerate_example
from xwins.core.analysis.luck.expected_wins import compute_luck_table
from xwins.core.analysis.opponents import add_starter_innings, build_opponents_table
from xwins.core.analysis.transitions import markov, scope
from xwins.core.analysis.transitions.chain import ChainConfig, fit_chain
from xwins.core.analysis.transitions.factors import find_factors
from xwins.core.analysis.transitions.regression import RegressionConfig, fit_regression
from xwins.core.cache import cached_on_disk
from xwins.core.errors import call_if_available, map_available
from xwins.core.models.conditional import CONDITIONAL, published
from xwins.core.models.model import Model
from xwins.core.models.opponents.loftus import ScoreDistribution
from xwins.core.models.pythagorean import PYTHAGOREAN_183
from xwins.core.models.weibull import WEIBULL, WEIBULL_MIXTURE
from xwins.core.models.weibull.fit import fit_season
from xwins.core.season.dataset import Dataset
from xwins.core.sources.plays import PlayFile


class Figure(NamedTuple):
    """A figure's label, its published and computed values, and the decimal digits to show."""

    figure: str
    published: float
    computed: float  # NaN without the game scores that it needs.
    digits: int


def join_published_conditional_wins(dataset: Dataset) -> pd.DataFrame | None:
    """Join Annis's published wins with the luck table; None if any season lacks scores."""
    tables = map_available(
        lambda year: compute_luck_table(dataset.load_season(year), CONDITIONAL), published.YEARS
    )
    is_complete = len(tables) == len(published.YEARS)
    return published.build_published_table().merge(pd.concat(tables)) if is_complete else None


def _iter_conditional_figures(dataset: Dataset) -> Iterator[Figure]:
    three_teams = enumerate_example(PAPER_SCORES)
    chances = zip(published.THREE_TEAM_TABLE_CHANCES, three_teams.seasons["chance"], strict=True)
    for number, (printed, computed) in enumerate(chances, 1):
        yield Figure(f"Three teams: chance of season {number}", printed, computed, 3)
    for team, computed in three_teams.teams[["team", "expected_wins"]].to_numpy():
        yield Figure(f"Three teams: {team}'s wins", published.THREE_TEAM_WINS[team], computed, 3)
    for (scored, allowed), printed in published.TWO_GAME_WINS.items():
        two_games = enumerate_example(((scored, 0), (0, allowed)), (("A", "B"),) * 2)
        computed = two_games.teams["expected_wins"].iloc[0]
        yield Figure(f"Two games, {scored}–{allowed} in all: wins", printed, computed, 2)

    table, all_rows = join_published_conditional_wins(dataset), published.build_published_table()
    computed = np.nan if table is None else table["expected_wins"]
    all_rows = all_rows.assign(ours=computed)
    is_shown = all_rows["misprint"] | (all_rows["franchise"] + all_rows["season"].astype(str)).isin(
        ["NYY1998", "SEA2001", "DET2003", "BOS2004"]
    )
    for row in all_rows[is_shown].sort_values(["misprint", "season"]).to_dict("records"):
        note = " (misprinted)" * row["misprint"]
        team = row["franchise"].replace("WSN", "MON")
        yield Figure(f"{row['season']} {team}: wins{note}", row["published"], row["ours"], 1)
    close_count = (
        np.nan if table is None else ((all_rows["ours"] - all_rows["published"]).abs() <= 1).sum()
    )
    yield Figure("1998–2004: teams within a win of its table", len(all_rows), close_count, 0)


_PUBLISHED_RATIO_SLOPES = {
    "Getting on base": 0.599,
    "Hitting for power": 0.38,
    "Giving up runs": -0.598,
    "Hits falling in": -0.364,
    "Fielding cleanly": 0.09,
}


def _iter_fuzzy_figures(dataset: Dataset) -> Iterator[Figure]:
    chain = fit_chain(dataset, scope.PAPER_SCOPE, ChainConfig())
    factoring = find_factors(dataset, scope.PAPER_SCOPE, "paper")
    regression, rotated = (
        fit_regression(dataset, scope.PAPER_SCOPE, ChainConfig(), RegressionConfig("ratios", each))
        for each in ("paper", "found")
    )
    shares = chain.seasons["share"]
    peaks = (chain.partition.peaks - shares.mean()) / shares.std()
    names = [factor.name for factor in regression.factors]
    slopes = dict(zip(names, regression.fit.coefficients[1:], strict=True))
    power_index = np.argmax([factor.loadings.get("ISO", 0) for factor in rotated.factors])
    gamma = markov.compute_goodman_kruskal_gamma(chain.counts)
    rows: list[tuple[Any, ...]] = [
        ("Team-seasons", 1902, len(shares), 0),
        ("Mean winning percentage", 0.506, shares.mean(), 3),
        ("Its standard deviation", 0.085, shares.std(), 3),
        ("Lowest peak, standardized", -3.19, peaks[0], 2),
        ("Highest peak, standardized", 3.03, peaks[-1], 2),
        ("Pairs of seasons", 1886, len(chain.pairs), 0),
        ("Odds of awful to weak", 0.60, chain.matrix[0, 1], 2),
        ("Odds of great to strong", 0.67, chain.matrix[4, 3], 2),
        ("G²", 636, markov.compute_likelihood_ratio(chain.counts).statistic, 0),
        ("Gamma", 0.486, gamma, 3),
        ("Kaiser–Meyer–Olkin measure", 0.73, factoring.adequacy["all"].kmo, 2),
        *(
            (f"Ratio model: {name.lower()}", value, slopes.get(name, np.nan), 2)
            for name, value in _PUBLISHED_RATIO_SLOPES.items()
        ),
        (
            "Ratio model: hitting for power, by rotated factors",
            _PUBLISHED_RATIO_SLOPES["Hitting for power"],
            rotated.fit.coefficients[1 + power_index],
            2,
        ),
        ("Ratio model: error spread (we use the median miss)", 0.295, regression.error[0], 2),
    ]
    return (Figure(*row) for row in rows)


OPPONENTS_YEAR = 2012
_PUBLISHED_OPPONENT_FIGURES = {  # Column: (label, digits, Baltimore, Cincinnati).
    "opponents_offense": ("opponents' runs scored", 2, 4.45, 4.22),
    "opponents_pitching": ("opponents' runs allowed", 2, 4.25, 4.43),
    "adjusted_runs_scored": ("adjusted runs scored", 0, 780.47, 652.19),
    "adjusted_runs_allowed": ("adjusted runs allowed", 0, 646.63, 566.0),
}


def _iter_opponent_figures(dataset: Dataset) -> Iterator[Figure]:
    season = dataset.load_season(OPPONENTS_YEAR)
    with_innings = add_starter_innings(season)
    estimated, actual = (
        call_if_available(build_opponents_table, each, ScoreDistribution.POISSON)
        for each in (season, with_innings)
    )
    tables = {
        ", usual innings": estimated,
        ", real innings": None if with_innings is season else actual,
    }
    for index, team in enumerate(("BAL", "CIN")):
        for column, (name, digits, *values) in _PUBLISHED_OPPONENT_FIGURES.items():
            variants = {"": estimated} if column == "opponents_offense" else tables
            for suffix, table in variants.items():
                computed = np.nan if table is None else table.set_index("team")[column][team]
                label = f"{OPPONENTS_YEAR} {team}: {name}{suffix}"
                yield Figure(label, values[index], computed, digits)


WEIBULL_YEARS = range(1979, 2014)


def _iter_weibull_figures(dataset: Dataset) -> Iterator[Figure]:
    def compute_errors(model: Model, first: int, last: int) -> pd.Series:
        seasons = dataset.load_seasons(range(first, last + 1))
        luck = map_available(lambda season: compute_luck_table(season, model)["luck"], seasons)
        return pd.concat(luck).abs() if len(luck) == len(seasons) else pd.Series([np.nan])

    fit = call_if_available(fit_season, dataset.load_season(2011), 2)
    gammas = pd.Series(fit.mixtures.shape if fit else [np.nan])
    mixture = compute_errors(WEIBULL_MIXTURE, 2011, 2011)
    yield Figure("2011, mixture: average miss", 2.89, mixture.mean(), 2)
    yield Figure("2011, mixture: its standard deviation", 2.34, mixture.std(), 2)
    yield Figure("2011, mixture: average γ", 1.83, gammas.mean(), 2)
    yield Figure("2011, mixture: γ's standard deviation", 0.18, gammas.std(), 2)
    for label, model, first, last, value in (
        ("2011, one Weibull", WEIBULL, 2011, 2011, 4.43),
        ("2004–12, mixture", WEIBULL_MIXTURE, 2004, 2012, 3.11),
        ("2004–12, one Weibull", WEIBULL, 2004, 2012, 4.22),
        ("1979–2013, mixture", WEIBULL_MIXTURE, 1979, 2013, 3.03),
        ("1979–2013, exponent 1.83", PYTHAGOREAN_183, 1979, 2013, 3.09),
    ):
        yield Figure(f"{label}: average miss", value, compute_errors(model, first, last).mean(), 2)


_FIGURES_BY_PAPER = frozendict(
    weibull=_iter_weibull_figures,
    conditional=_iter_conditional_figures,
    opponents=_iter_opponent_figures,
    fuzzy=_iter_fuzzy_figures,
)


@cached_on_disk
def build_reproduction_table(paper: str, dataset: Dataset, plays: PlayFile | None) -> pd.DataFrame:
    """Build a row for each `Figure` of `paper`, computed from the major-league `dataset`.

    `plays` is the stored file that the figures use, if any. It only keys the cache.
    """
    return pd.DataFrame(_FIGURES_BY_PAPER[paper](dataset))
