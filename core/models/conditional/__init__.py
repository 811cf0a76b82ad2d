"""Conditional wins: expected wins given every team's run totals (Annis)."""

import functools

from xwins.core.models.conditional.replays import REQUIRED_FEATURES, compute_expected_wins
from xwins.core.models.model import Estimate, Model
from xwins.core.season import Season

_CITATION = (
    "David H. Annis, Approximate Conditional Inference for Evaluating Managerial Performance"
)
_MEAN_WINS = r"E[W \mid \text{all } RS, RA],\quad P(\text{scores}) \propto \prod "


def _estimate_shares(weights: str, season: Season) -> Estimate:
    decided = season.teams["wins"] + season.teams["losses"]
    return Estimate(compute_expected_wins(season, weights) / decided)


CONDITIONAL = Model(
    key="conditional",
    name="Poisson conditional",
    formula=_MEAN_WINS + r"\frac{1}{x!}",
    meaning="Average wins when the season is replayed with every team's runs dealt out afresh. "
    "It takes scoring to be steadier than it is, so good teams tend to look unlucky.",
    citation=_CITATION,
    needs=REQUIRED_FEATURES,
    function=functools.partial(_estimate_shares, "poisson"),
    slow=True,
)
CONDITIONAL_FITTED = Model(
    key="conditional-fitted",
    name="Conditional wins",
    formula=_MEAN_WINS + r"\frac{\Gamma(x + r)}{x!\,\Gamma(r)}",
    meaning="Average wins when the season is replayed with every team's runs dealt out afresh, "
    "and blowouts as common as they really were. The league's wins equal its losses.",
    citation=_CITATION,
    needs=REQUIRED_FEATURES,
    function=functools.partial(_estimate_shares, "fitted"),
    slow=True,
)
MODELS_BY_WEIGHTS = frozendict(fitted=CONDITIONAL_FITTED, poisson=CONDITIONAL)
