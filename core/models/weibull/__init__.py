"""Wins from Weibull curves fitted to a team's runs scored and allowed."""

import functools

import pandas as pd

from xwins.core.models.model import Estimate, Model
from xwins.core.models.weibull.fit import fit_season
from xwins.core.season import Has, Season


def _estimate_shares(components: int, season: Season) -> Estimate:
    fit = fit_season(season, components)
    return Estimate(pd.Series(fit.mixtures.compute_win_probability(), fit.teams), fit.declined)


WEIBULL = Model(
    key="weibull",
    name="Weibull",
    formula=r"\frac{\alpha_{RS}^\gamma}{\alpha_{RS}^\gamma + \alpha_{RA}^\gamma}",
    meaning="Fits one curve to a team's runs scored and one to its runs allowed (α is a curve's "
    "scale and γ their shape), then finds how often the first beats the second.",
    citation="Steven J. Miller, A Derivation of the Pythagorean Won-Loss Formula in Baseball",
    needs=(Has.SCORES,),
    function=functools.partial(_estimate_shares, 1),
)
WEIBULL_MIXTURE = Model(
    key="weibull-mixture",
    name="Weibull mixture",
    formula=r"\sum_{i=1}^{2}\sum_{j=1}^{2} c_i\,c'_j\,"
    r"\frac{\alpha_{RS_i}^\gamma}{\alpha_{RS_i}^\gamma + \alpha_{RA_j}^\gamma}",
    meaning="Blends two Weibull curves for runs scored and two for runs allowed (c is each one's "
    "weight), so that quiet days and blowouts can have a curve of their own.",
    citation="Victor Luo and Steven J. Miller, Relieving and Readjusting Pythagoras",
    needs=(Has.SCORES,),
    function=functools.partial(_estimate_shares, 2),
    slow=True,
)
