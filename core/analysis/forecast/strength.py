"""Estimation of team strengths and their covariance from played games and previous seasons.

Each game is a noisy observation of the difference between two strengths. A team's strength is
the weighted mean of its prior and of its observations, each plus the opponent's strength. Weights
decay exponentially with age. This is a Kalman filter with a discount factor, solved in one step.
"""

import functools
import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from xwins.core.analysis.forecast.games import (
    BOX_SCORE_FEATURES,
    SCORE_FEATURES,
    GameResults,
    Schedule,
)
from xwins.core.analysis.forecast.history import (
    COUNT_FEATURES,
    RECORD_FEATURES,
    History,
    estimate_talent_spread,
)
from xwins.core.arrays import Floats, Ints

FIRST_TEST_SEASON = 2010  # This season and later ones were held out of fitting and model selection.
CONSTANTS_PATH = Path(__file__).with_name("constants.json")


@dataclass(frozen=True)
class Constants:
    """Parameters fitted by `scripts/fit_forecast.py`. Weights are in log-odds of a win."""

    score_weights: dict[str, float]  # For games without a box score.
    box_score_weights: dict[str, float]
    record_weights: dict[str, float]  # For previous seasons without box-score counts.
    count_weights: dict[str, float]
    history_games: float  # The prior's weight, in games of the current season.
    average_games: float  # The weight of the league-average prior, for a team without history.
    half_life: float  # Games after which a game counts half as much.
    home_edge: float
    noise: float  # The standard deviation of one game's observation.


@functools.cache
def load_constants() -> Constants:
    return Constants(**json.loads(CONSTANTS_PATH.read_text()))


_CHUNK_CELLS = 50_000  # Steps times pairs of teams, sized for the CPU cache.
_HOME_EDGE_PRIOR_GAMES = 2000  # The weight of the major-league home edge, in team-games.
_MIN_PRIOR_GAMES = 0.1  # Games identify only differences; this keeps the system nonsingular.


@dataclass(frozen=True)
class Strengths:
    """A multivariate normal over log-odds of beating an average team at a neutral park."""

    mean: Floats
    covariance: Floats
    home_edge: float

    def shift(self, log_odds: Floats) -> Strengths:
        """Return a copy with `log_odds` added to each team's mean."""
        return replace(self, mean=self.mean + log_odds)

    def predict_games(self, schedule: Schedule) -> Floats:
        """Return the probability that `team` wins each game, integrated over the strengths."""
        return predict_games_by_step([self], schedule, 0)

    def predict_win_percentages(self, schedule: Schedule) -> Floats:
        """Each team's expected winning percentage over its rows; NaN if it has none."""
        with np.errstate(invalid="ignore"):
            return schedule.sum_by_team(self.predict_games(schedule)) / schedule.sum_by_team()

    def compute_opponent_strengths(self, schedule: Schedule) -> Floats:
        """The mean of `against_average` over each team's opponents; NaN if it has none."""
        opponent_strengths = np.append(self.against_average, 0.5)[schedule.opponent]
        with np.errstate(invalid="ignore"):
            return schedule.sum_by_team(opponent_strengths) / schedule.sum_by_team()

    @property
    def against_average(self) -> Floats:
        """Each team's winning percentage against an average team."""
        return integrate_logistic(self.mean, self.covariance.diagonal())


def predict_games_by_step(
    strengths: Iterable[Strengths], schedule: Schedule, steps: Ints | int
) -> Floats:
    """Return `predict_games` of each game, by the one of `strengths` at its index in `steps`."""
    means, variances, home_edges = stack_strengths(strengths)
    gap = means[steps, schedule.team] - means[steps, schedule.opponent]
    variance = variances[steps, schedule.team] + variances[steps, schedule.opponent]
    return integrate_logistic(gap + home_edges[steps] * schedule.side, variance)


def stack_strengths(strengths: Iterable[Strengths]) -> tuple[Floats, Floats, Floats]:
    """Return means, variances and home edges by step. An added last team is exactly average."""
    rows = [(each.mean, each.covariance.diagonal().copy(), each.home_edge) for each in strengths]
    means, variances, home_edges = map(np.array, zip(*rows, strict=True))
    unknown = np.zeros((len(rows), 1))
    return np.hstack([means, unknown]), np.hstack([variances, unknown]), home_edges


def estimate_strengths(results: GameResults, history: History) -> Strengths:
    """Return the posterior strengths given `results` and the prior from `history`."""
    steps = np.zeros(len(results.result), np.intp)
    return _estimate_steps(results, history, steps, 1, load_constants())[0]


def iter_strengths(
    results: GameResults,
    history: History,
    steps: Ints,
    step_count: int,
    constants: Constants | None = None,
) -> Iterator[Strengths]:
    """Yield, for each step below `step_count`, the strengths from the rows up to that step.

    `steps` has each row's step. This is far faster than calling `estimate_strengths` per step.
    `constants` defaults to the fitted ones; the fitting script passes its own.
    """
    chunk_size = max(_CHUNK_CELLS // results.schedule.team_count**2, 1)
    for start in range(0, step_count, chunk_size):
        count = min(chunk_size, step_count - start)
        rows = np.flatnonzero(steps < start + count)
        chunk_steps = (steps[rows] - start).clip(min=0)
        yield from _estimate_steps(
            results.take(rows), history, chunk_steps, count, constants or load_constants()
        )


def _estimate_steps(
    results: GameResults, history: History, steps: Ints, step_count: int, constants: Constants
) -> list[Strengths]:
    """Solve every step at once. Arrays have shape (steps, teams) or (steps, teams, teams)."""
    schedule, team_count = results.schedule, results.schedule.team_count
    cells = steps * team_count + schedule.team

    def sum_cumulatively(values: Floats | None) -> Floats:
        sums = np.bincount(cells, values, step_count * team_count).reshape(step_count, -1)
        return sums.cumsum(axis=0, dtype=float)

    played, decisions = sum_cumulatively(None), sum_cumulatively(np.abs(results.result))
    spread = estimate_talent_spread(
        np.hstack([sum_cumulatively(results.result), np.tile(history.net_wins, (step_count, 1))]),
        np.hstack([decisions, np.tile(history.games, (step_count, 1))]),
    )
    home_results = results.result * schedule.side
    home_edge = _estimate_home_edge(
        sum_cumulatively(home_results).sum(axis=1),
        sum_cumulatively(home_results**2).sum(axis=1),
        constants,
    )
    # In units of the league's typical margin, so that any sport's scores will do.
    mean_square = sum_cumulatively(results.margin**2).sum(axis=1) / played.sum(axis=1).clip(min=1)
    rms_margin = np.sqrt(mean_square + (mean_square == 0))

    # A game's weight at a step is its weight at the last step, times the `undecay` since.
    decay_rate = np.log(0.5) / constants.half_life
    weight = np.exp(decay_rate * (played[-1, schedule.team] - results.number))
    undecay = np.exp(decay_rate * (played - played[-1]))
    prior_games = np.where(history.games > 0, constants.history_games, constants.average_games)
    prior_games = prior_games / spread[:, None] * np.exp(decay_rate * played)
    prior_games = np.maximum(prior_games, _MIN_PRIOR_GAMES)

    unscaled, margins = _compute_observations(results, constants)
    prior_means = np.sum(list(compute_prior_terms(history, constants).values()), axis=0)
    totals = prior_games * prior_means + undecay * (
        sum_cumulatively(weight * unscaled)
        + sum_cumulatively(weight * margins) / rms_margin[:, None]
        - sum_cumulatively(weight * schedule.side) * home_edge[:, None]
    )
    shape = (step_count, team_count, team_count + 1)
    pairs = np.bincount(cells * (team_count + 1) + schedule.opponent, weight, math.prod(shape))
    meetings = pairs.reshape(shape)[:, :, :team_count].cumsum(axis=0) * undecay[:, :, None]
    evidence = np.eye(team_count) * (undecay * sum_cumulatively(weight) + prior_games)[:, :, None]
    means = np.linalg.solve(evidence - meetings, totals[:, :, None])[:, :, 0]
    # Two teams' decay weights for one game can differ; the minimum keeps the matrix symmetric.
    covariances = constants.noise**2 * np.linalg.inv(evidence - np.minimum(meetings, meetings.mT))
    return list(map(Strengths, means, covariances, home_edge.tolist(), strict=True))


def estimate_fit_cost(team_count: int, row_count: int) -> tuple[float, float]:
    """Return the CPU seconds and peak bytes of one `estimate_strengths` on `row_count` rows."""
    return 2e-7 * row_count + 2e-10 * team_count**3, 300 * row_count + 50 * team_count**2


def _compute_observations(results: GameResults, constants: Constants) -> tuple[Floats, Floats]:
    """Return two terms of each game's estimate of the strength difference, in log-odds.

    The second is from the margin, and is still to be divided by the league's typical margin.
    """
    box_score, score = constants.box_score_weights, constants.score_weights
    result_weight, margin_weight = (
        np.where(results.has_box_score, box_score[name], score[name]) for name in SCORE_FEATURES
    )
    from_counts = results.counts @ np.array([box_score[name] for name in BOX_SCORE_FEATURES])
    return result_weight * results.result + from_counts, margin_weight * results.margin


def compute_prior_terms(history: History, constants: Constants) -> dict[str, Floats]:
    """Return each feature's additive term of the teams' prior means, in log-odds."""
    features = dict(zip(RECORD_FEATURES, history.records.T, strict=True))
    weights = constants.record_weights
    if history.counts is not None:
        features |= dict(zip(COUNT_FEATURES, history.counts.T, strict=True))
        weights = constants.count_weights
    return {name: np.multiply(weights[name], values) for name, values in features.items()}


def _estimate_home_edge(net_home_wins: Floats, decisions: Floats, constants: Constants) -> Floats:
    prior_rate = np.tanh(constants.home_edge / 2)  # Wins minus losses, per home game.
    posterior_rate = (net_home_wins + _HOME_EDGE_PRIOR_GAMES * prior_rate) / (
        decisions + _HOME_EDGE_PRIOR_GAMES
    )
    return 2 * np.arctanh(posterior_rate)


def integrate_logistic(mean: Floats, variance: Floats | float) -> Floats:
    """The probit approximation to the logistic's mean over a normal distribution."""
    return 1 / (1 + np.exp(-mean / np.sqrt(1 + np.pi / 8 * variance)))
