"""Formulas of runs scored, runs allowed and games, with a fixed or a fitted exponent."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from xwins.core.arrays import Floats
from xwins.core.cache import cached
from xwins.core.models.model import BINOMIAL_LUCK_SPREAD, Estimate, Model
from xwins.core.season import Has, Season

# (runs scored, runs allowed, games, league runs per team-game) -> winning percentage.
type Formula = Callable[[Floats, Floats, Floats, Any], Floats]

BASEBALL_EXPONENT = 1.83
# By model key, for callers that have runs but no season: curves, running totals, capped scores.
FORMULAS: dict[str, Formula] = {}


def compute_pythagorean_share(
    runs_scored: ArrayLike, runs_allowed: ArrayLike, exponent: ArrayLike
) -> Floats:
    """Return RS^x / (RS^x + RA^x) for x = `exponent`, or 0.5 where RS + RA is 0."""
    scored, allowed = np.asarray(runs_scored, float), np.asarray(runs_allowed, float)
    with np.errstate(all="ignore"):
        share = 1 / (1 + (allowed / scored) ** np.asarray(exponent, float))
    return np.where(scored + allowed == 0, 0.5, share)


def compute_pythagenpat_share(
    runs_scored: ArrayLike, runs_allowed: ArrayLike, games: ArrayLike
) -> Floats:
    exponent = _compute_runs_per_game(runs_scored, runs_allowed, games) ** 0.287
    return compute_pythagorean_share(runs_scored, runs_allowed, exponent)


def estimate_from_runs(season: Season, runs: pd.DataFrame) -> Estimate:
    """Apply Pythagenpat to `runs`, which has adjusted `runs_scored` and `runs_allowed` by team."""
    games = season.teams["games"].to_numpy()
    share = compute_pythagenpat_share(runs["runs_scored"], runs["runs_allowed"], games)
    return Estimate(pd.Series(share, runs.index))


def compute_league_runs_per_game(season: Season) -> float:
    """Return mean runs per team-game, over the teams with no data `problem`."""
    teams = season.teams
    is_valid = teams["problem"].to_numpy() == ""
    runs = (
        teams["runs_scored"].to_numpy(float)[is_valid]
        + teams["runs_allowed"].to_numpy(float)[is_valid]
    )
    return float(runs.sum() / max(2 * teams["games"].to_numpy()[is_valid].sum(), 1))


def _compute_runs_per_game(
    runs_scored: ArrayLike, runs_allowed: ArrayLike, games: ArrayLike
) -> Floats:
    return np.add(runs_scored, runs_allowed, dtype=float) / np.maximum(games, 1)


def _compute_pythagenport_share(
    scored: Floats, allowed: Floats, games: Floats, league_rate: Any
) -> Floats:
    # Clamped at 1, since a lower rate (possible only with ties) can make the exponent negative.
    runs_per_game = np.maximum(_compute_runs_per_game(scored, allowed, games), 1)
    return compute_pythagorean_share(scored, allowed, 1.5 * np.log10(runs_per_game) + 0.45)


def _compute_linear_share(
    scored: Floats, allowed: Floats, games: Floats, league_rate: Any
) -> Floats:
    beta = BASEBALL_EXPONENT / np.maximum(4 * league_rate * games, 1e-9)
    return np.clip(0.5 + beta * (scored - allowed), 0, 1)


def _compute_weibull_means_share(
    scored: Floats, allowed: Floats, games: Floats, league_rate: Any
) -> Floats:
    return compute_pythagorean_share(scored + games / 2, allowed + games / 2, BASEBALL_EXPONENT)


def _apply_formula(key: str, season: Season) -> Estimate:
    teams = season.teams
    scored, allowed, games = (
        teams[column].to_numpy(float) for column in ("runs_scored", "runs_allowed", "games")
    )
    share = FORMULAS[key](scored, allowed, games, compute_league_runs_per_game(season))
    return Estimate(pd.Series(share, teams.index))


def _register_formula(key: str, compute_share: Formula, **metadata: Any) -> Model:
    FORMULAS[key] = compute_share
    return Model(
        key, needs=(Has.TOTALS,), function=functools.partial(_apply_formula, key), **metadata
    )


PYTHAGOREAN = _register_formula(
    "pythagorean",
    lambda scored, allowed, *_: compute_pythagorean_share(scored, allowed, 2),
    name="Pythagorean 2",
    formula=r"\frac{RS^2}{RS^2 + RA^2}",
    meaning="The original: wins are to losses as runs scored squared are to runs allowed squared.",
    citation="Bill James, Baseball Abstract",
    used_by="ESPN",
)
PYTHAGOREAN_183 = _register_formula(
    "pythagorean-183",
    lambda scored, allowed, *_: compute_pythagorean_share(scored, allowed, BASEBALL_EXPONENT),
    name="Pythagorean 1.83",
    formula=r"\frac{RS^{1.83}}{RS^{1.83} + RA^{1.83}}",
    meaning="The Pythagorean formula with the single exponent that has fit major-league history.",
    citation="Baseball-Reference, pythWL",
    used_by="Baseball-Reference",
)
PYTHAGENPORT = _register_formula(
    "pythagenport",
    _compute_pythagenport_share,
    name="Pythagenport",
    formula=r"\frac{RS^x}{RS^x + RA^x},\quad x = 1.5\log_{10}\frac{RS + RA}{G} + 0.45",
    meaning="An earlier way of letting the exponent grow with scoring.",
    citation="Clay Davenport, Pythagenport",
)
PYTHAGENPAT = _register_formula(
    "pythagenpat",
    lambda scored, allowed, games, _: compute_pythagenpat_share(scored, allowed, games),
    name="Pythagenpat",
    formula=r"\frac{RS^x}{RS^x + RA^x},\quad x = \left(\frac{RS + RA}{G}\right)^{0.287}",
    meaning="The Pythagorean formula with an exponent that grows with scoring, so that it suits "
    "dead-ball seasons and slugfests alike.",
    citation="David Smyth and Patriot, Pythagenpat",
    used_by="FanGraphs",
)
LINEAR = _register_formula(
    "linear",
    _compute_linear_share,
    name="Linear",
    formula=r"\frac12 + \frac{1.83\,(RS - RA)}{4\,G \times \text{league runs per team-game}}",
    meaning="A straight line: about ten runs of run differential make one win.",
    citation="Michael Jones and Linda Tappin, The Pythagorean Theorem of Baseball and "
    "Alternative Models",
)
WEIBULL_MEANS = _register_formula(
    "weibull-means",
    _compute_weibull_means_share,
    name="Weibull from averages",
    formula=r"\frac{(RS/G + \frac12)^{1.83}}{(RS/G + \frac12)^{1.83} + (RA/G + \frac12)^{1.83}}",
    meaning="What the Pythagorean formula becomes when it is derived from Weibull-shaped scoring.",
    citation="Steven J. Miller, A Derivation of the Pythagorean Won-Loss Formula in Baseball",
)


# The prior standard deviation of the exponent's logarithm.
_PRIOR_SD_WITH_SCORES, _PRIOR_SD_WITH_TOTALS = 0.25, 0.5
_PRIOR_GAME_COUNT = 8  # The weight, in team-games, of the prior on the variance of margins.
# Given run totals, a record has less than binomial variance, so its likelihood weighs more.
_LIKELIHOOD_WEIGHT = (BINOMIAL_LUCK_SPREAD / PYTHAGENPAT.luck_spread) ** 2
_Z_GRID = np.linspace(-5, 5, 1001)


@cached
def fit_exponent(season: Season) -> float:
    """Fit the exponent x of RS^x / (RS^x + RA^x) to the records of all teams."""
    return float(_compute_posterior_exponents(season, np.ones((1, len(season.teams))))[0])


def _compute_posterior_exponents(season: Season, included: Floats) -> Floats:
    """Return exp(E[log x]) for each fit, under a normal prior on log x set by league scoring.

    `included` has a row per fit and a column per team: 1 if the record is in the likelihood.
    """
    scored, allowed, wins, losses = (
        season.teams[name].to_numpy(float)
        for name in ("runs_scored", "runs_allowed", "wins", "losses")
    )
    is_valid = (season.teams["problem"].to_numpy() == "") & (scored * allowed > 0)
    prior_sd = _PRIOR_SD_WITH_SCORES if season.has(Has.SCORES) else _PRIOR_SD_WITH_TOTALS
    log_exponents = np.log(_compute_prior_exponent(season)) + prior_sd * _Z_GRID
    log_odds = np.outer(np.exp(log_exponents), np.log(scored[is_valid] / allowed[is_valid]))
    log_loss = np.logaddexp(0, -log_odds) * (wins + losses)[is_valid] + log_odds * losses[is_valid]
    log_posterior = -_LIKELIHOOD_WEIGHT * (included[:, is_valid] @ log_loss.T) - _Z_GRID**2 / 2
    weights = np.exp(log_posterior - log_posterior.max(axis=1, keepdims=True))
    return np.exp(weights @ log_exponents / weights.sum(axis=1))


def _compute_prior_exponent(season: Season) -> float:
    """With normal margins of deviation σ and mean score μ, x = 4μ / (σ√(2π)) near .500."""
    mean = max(compute_league_runs_per_game(season), 0.1)
    # The prior variance of a score is 1.5 times its mean, so that of a margin is 3 times.
    sum_of_squares, degrees_of_freedom = _PRIOR_GAME_COUNT * 3 * mean, _PRIOR_GAME_COUNT
    if not season.games.empty:
        margins = (season.games["runs_scored"] - season.games["runs_allowed"]).to_numpy(float)
        counts, totals = np.bincount(season.team_indices), np.bincount(season.team_indices, margins)
        sum_of_squares += margins @ margins - (totals**2 / np.maximum(counts, 1)).sum()
        degrees_of_freedom += len(margins) - int(np.count_nonzero(counts))
    return float(4 * mean / np.sqrt(2 * np.pi * sum_of_squares / degrees_of_freedom))


def _estimate_fitted(season: Season) -> Estimate:
    teams = season.teams
    share = compute_pythagorean_share(
        teams["runs_scored"], teams["runs_allowed"], fit_exponent(season)
    )
    return Estimate(pd.Series(share, teams.index))


def _estimate_held_out(season: Season) -> Estimate:
    """Estimate each team's share with an exponent fitted to the other teams' records."""
    teams = season.teams
    exponents = _compute_posterior_exponents(season, 1 - np.eye(len(teams)))
    share = compute_pythagorean_share(teams["runs_scored"], teams["runs_allowed"], exponents)
    return Estimate(pd.Series(share, teams.index))


PYTHAGOREAN_FITTED = Model(
    key="pythagorean-fitted",
    name="Fitted Pythagorean",
    formula=r"\frac{RS^x}{RS^x + RA^x},\quad x \text{ fitted to the season's records}",
    meaning="The Pythagorean formula with the exponent that suits this league and season, so that "
    "it also works for softball, basketball or hockey.",
    citation="Bill James, Baseball Abstract",
    needs=(Has.TOTALS,),
    function=_estimate_fitted,
    held_out_function=_estimate_held_out,
)
