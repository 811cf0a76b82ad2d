"""Models that adjust expected wins for the strength of opponents."""

import functools

import pandas as pd

from xwins.core.models.model import Estimate, Model
from xwins.core.models.opponents.loftus import ScoreDistribution, compute_adjusted_runs
from xwins.core.models.opponents.schedule import compute_balanced_runs
from xwins.core.models.pythagorean import (
    BASEBALL_EXPONENT,
    compute_pythagorean_share,
    estimate_from_runs,
)
from xwins.core.season import Has, Season


def _estimate_from_blame(distribution: ScoreDistribution, season: Season) -> Estimate:
    runs = compute_adjusted_runs(season, distribution)
    share = compute_pythagorean_share(runs["runs_scored"], runs["runs_allowed"], BASEBALL_EXPONENT)
    return Estimate(pd.Series(share, runs.index))


def _estimate_from_schedule(season: Season) -> Estimate:
    return estimate_from_runs(season, compute_balanced_runs(season, season.teams))


_build_blame_model = functools.partial(
    Model,
    formula=r"\text{Pythagorean 1.83 on } "
    r"\allowbreak G \bar R + \sum_i (R_i - \bar R)\,P(\text{blame}_i)",
    citation="Stephen Loftus, Adjusting Expected Wins for Quality of Opponent",
    needs=(Has.SCORES, Has.OPPONENTS),
)
OPPONENT_ADJUSTED_FITTED = _build_blame_model(
    key="opponent-adjusted-fitted",
    name="Opponent-adjusted",
    meaning="Asks of every score whether the team or its opponent was responsible, and counts only "
    "the team's part. Scores are taken to vary as much as the league's really do. Starters count "
    "for their usual innings, with or without plays.",
    function=functools.partial(_estimate_from_blame, ScoreDistribution.FITTED),
)
OPPONENT_ADJUSTED = _build_blame_model(
    key="opponent-adjusted",
    name="Poisson opponent-adjusted",
    meaning="The article's own form, with Poisson scores. Real scores vary more than those, so a "
    "few blowouts can move it by several wins. Starters count for their usual innings.",
    function=functools.partial(_estimate_from_blame, ScoreDistribution.POISSON),
)
SCHEDULE_ADJUSTED = Model(
    key="schedule-adjusted",
    name="Schedule-adjusted",
    formula=r"\text{Pythagenpat on } RS \cdot \frac{\bar d_\text{all}}{\bar d_\text{faced}},\ "
    r"RA \cdot \frac{\bar o_\text{all}}{\bar o_\text{faced}},\quad E[R_{ij}] = o_i\,d_j",
    meaning="Rates every offense (o) and defense (d), then asks how the team would have done had "
    "it played every other team equally often. It rates real runs, so its gap to Pythagenpat is "
    "not the luck ladder's schedule figure, which rates BaseRuns.",
    citation="M. J. Maher, Modelling Association Football Scores",
    needs=(Has.SCORES, Has.OPPONENTS),
    function=_estimate_from_schedule,
)
MODELS_BY_DISTRIBUTION = frozendict(fitted=OPPONENT_ADJUSTED_FITTED, poisson=OPPONENT_ADJUSTED)


def is_opponent_adjusted(model: Model) -> bool:
    """Return whether `model`'s expected wins already exclude the effect of the schedule."""
    return model.key in {SCHEDULE_ADJUSTED.key, OPPONENT_ADJUSTED.key, OPPONENT_ADJUSTED_FITTED.key}
