"""Fit the forecast's constants.json on 1955–2009: `python -m scripts.fit_forecast`.

The forecast is made at eight points of every season, and its constants are set by least squares
on each team's winning percentage from there on. Needs those seasons' game logs (`xwins fetch`).
"""

import dataclasses
import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares, minimize_scalar

from xwins.core.analysis.forecast.games import (
    BOX_SCORE_FEATURES,
    SCORE_FEATURES,
    GameResults,
    Schedule,
    build_results,
)
from xwins.core.analysis.forecast.history import (
    COUNT_FEATURES,
    RECORD_FEATURES,
    History,
    build_history,
)
from xwins.core.analysis.forecast.sampling import group_matchups
from xwins.core.analysis.forecast.strength import (
    CONSTANTS_PATH,
    FIRST_TEST_SEASON,
    Constants,
    Strengths,
    iter_strengths,
)
from xwins.core.season import Has
from xwins.core.sources.mlb import get_major_leagues

# Intentional walks were first recorded in 1955. Strikes cut 1981 and 1994 short.
YEARS = [year for year in range(1955, FIRST_TEST_SEASON) if year not in (1981, 1994)]
AFTER_GAMES = (0, 10, 20, 40, 60, 81, 100, 120)


@dataclass(frozen=True)
class Outcome:
    """The games after one forecast, and each team's winning percentage in them."""

    later: Schedule  # The distinct matchups.
    counts: NDArray[np.intp]  # The games of each.
    games_left: NDArray[np.float64]
    share: NDArray[np.float64]

    def compute_excess_wins(self, chances: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return each team's wins above those expected from the matchups' `chances`."""
        return self.share * self.games_left - self.later.sum_by_team(self.counts * chances)


@dataclass(frozen=True)
class Case:
    """The inputs of one season's forecasts, one per `AFTER_GAMES`, and their outcomes."""

    games: GameResults
    steps: NDArray[np.intp]  # Per row of `games`, the first forecast that counts it.
    history: History
    outcomes: list[Outcome]


def build_case(year: int) -> Case:
    dataset = get_major_leagues()
    season = dataset.load_season(year)
    if lacking := season.get_unavailable_reason(Has.SCORES):
        sys.exit(str(lacking))
    games, row_counts = build_results(season), np.array(AFTER_GAMES) * len(season.teams)
    steps, outcomes = np.searchsorted(row_counts, np.arange(len(games.number)), "right"), []
    for step in range(len(AFTER_GAMES)):
        later = games.take((steps > step) & (games.result != 0))
        left = later.schedule.sum_by_team()
        share = later.schedule.sum_by_team(later.result > 0) / left
        matchups, matchup = group_matchups(later.schedule)
        outcomes.append(Outcome(matchups, np.bincount(matchup), left, share))
    return Case(games, steps, build_history(dataset, season), outcomes)


def iter_forecasts(
    cases: Sequence[Case], constants: Constants
) -> Iterator[tuple[Strengths, Outcome]]:
    for case in cases:
        strengths = iter_strengths(
            case.games, case.history, case.steps, len(AFTER_GAMES), constants
        )
        yield from zip(strengths, case.outcomes, strict=True)


def fit_means(constants: Constants, fields: Sequence[str], cases: Sequence[Case]) -> Constants:
    """Return `constants` with `fields` fitted by least squares on winning percentages."""

    def compute_residuals(values: NDArray[np.float64]) -> NDArray[np.float64]:
        trial = _replace_fields(constants, fields, values)
        return np.concatenate(
            [
                outcome.compute_excess_wins(strengths.predict_games(outcome.later))
                / np.sqrt(outcome.games_left)
                for strengths, outcome in iter_forecasts(cases, trial)
            ]
        )

    best = least_squares(
        compute_residuals, _flatten_fields(constants, fields), x_scale="jac", ftol=1e-6
    )
    return _replace_fields(constants, fields, best.x)


def fit_uncertainty(constants: Constants, cases: Sequence[Case]) -> Constants:
    """Return `constants` with `noise` fitted by maximum likelihood, net of binomial noise."""
    parts = []
    for strengths, outcome in iter_forecasts(cases, constants):
        chances = strengths.predict_games(outcome.later)
        game_variances = outcome.counts * chances * (1 - chances)
        # How each team's wins move with each team's strength.
        slopes = np.diag(outcome.later.sum_by_team(game_variances))
        np.subtract.at(slopes, (outcome.later.team, outcome.later.opponent), game_variances)
        strength_variance = (
            np.einsum("ij,jk,ik->i", slopes, strengths.covariance, slopes) / constants.noise**2
        )
        residual = outcome.compute_excess_wins(chances)
        parts.append([residual, outcome.later.sum_by_team(game_variances), strength_variance])
    residual, binomial_variance, strength_variance = np.hstack(parts)

    def compute_deviance(noise: float) -> float:
        variance = binomial_variance + noise**2 * strength_variance
        return float(np.sum(residual**2 / variance + np.log(variance)))

    return dataclasses.replace(
        constants, noise=float(minimize_scalar(compute_deviance, bounds=(0, 10)).x)
    )


def fit_constants(years: Sequence[int]) -> Constants:
    cases = [build_case(year) for year in years]
    home_results = np.concatenate([case.games.result * case.games.schedule.side for case in cases])
    constants = Constants(
        score_weights=dict.fromkeys(SCORE_FEATURES, 0.7),
        box_score_weights=dict.fromkeys(SCORE_FEATURES, 0.7)
        | dict.fromkeys(BOX_SCORE_FEATURES, 0.0),
        record_weights=dict.fromkeys(RECORD_FEATURES, 0.0),
        count_weights=dict.fromkeys([*RECORD_FEATURES, *COUNT_FEATURES], 0.0),
        history_games=100.0,
        average_games=70.0,
        half_life=100.0,
        home_edge=float(np.log(np.sum(home_results > 0) / np.sum(home_results < 0))),
        noise=2.0,
    )
    scores_only = [
        dataclasses.replace(
            case, games=case.games.drop_box_scores(), history=case.history.drop_box_scores()
        )
        for case in cases
    ]
    no_history = [
        dataclasses.replace(case, history=History.create_empty(case.games.schedule.team_count))
        for case in scores_only
    ]
    everything = ["box_score_weights", "count_weights", "history_games", "half_life"]
    constants = fit_means(constants, everything, cases)
    constants = fit_means(constants, ["score_weights", "record_weights"], scores_only)
    constants = fit_means(constants, ["average_games"], no_history)
    return fit_uncertainty(constants, [*cases, *scores_only, *no_history])


def _flatten_fields(constants: Constants, fields: Sequence[str]) -> list[float]:
    parts = [getattr(constants, field) for field in fields]
    return [
        value for part in parts for value in (part.values() if isinstance(part, dict) else [part])
    ]


def _replace_fields(
    constants: Constants, fields: Sequence[str], values: NDArray[np.float64]
) -> Constants:
    supply = iter(values.tolist())
    changes = {}
    for field in fields:
        old = getattr(constants, field)
        changes[field] = (
            {name: next(supply) for name in old} if isinstance(old, dict) else next(supply)
        )
    return dataclasses.replace(constants, **changes)


if __name__ == "__main__":
    exact = json.dumps(dataclasses.asdict(fit_constants(YEARS)))
    rounded = json.loads(exact, parse_float=lambda number: float(f"{float(number):.4g}"))
    CONSTANTS_PATH.write_text(json.dumps(rounded, indent=2) + "\n")
