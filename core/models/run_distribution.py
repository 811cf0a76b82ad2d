"""Expected wins from each team's empirical distributions of runs scored and runs allowed."""

import numpy as np
import pandas as pd

from xwins.core.models.model import Estimate, Model
from xwins.core.season import Has, Season


def _estimate_shares(season: Season) -> Estimate:
    decided = (season.games["result"] != "T").to_numpy()
    runs = season.games[["runs_scored", "runs_allowed"]].to_numpy()[decided]
    # Only the order of scores matters, so ranks keep the table small in any sport.
    scores, ranks = np.unique(runs, return_inverse=True)
    shape = (len(season.teams), len(scores))
    cells = season.team_indices[decided, None] * shape[1] + ranks.reshape(runs.shape)
    scored, allowed = (
        np.bincount(side, minlength=shape[0] * shape[1]).reshape(shape) for side in cells.T
    )
    wins = (scored * (allowed.cumsum(axis=1) - allowed)).sum(axis=1)
    losses = (allowed * (scored.cumsum(axis=1) - scored)).sum(axis=1)
    with np.errstate(invalid="ignore"):
        return Estimate(pd.Series(wins / (wins + losses), season.teams.index))


RUN_DISTRIBUTION = Model(
    key="run-distribution",
    name="Run distribution",
    formula=r"\frac{\#\{(i, j) : RS_i > RA_j\}}{\#\{(i, j) : RS_i \ne RA_j\}}",
    meaning="Pairs every game's runs scored with every game's runs allowed and counts the wins, "
    "so runs wasted in blowouts earn nothing extra.",
    citation="Henry Mann and Donald Whitney, On a Test of Whether one of Two Random Variables is "
    "Stochastically Larger than the Other",
    needs=(Has.SCORES,),
    function=_estimate_shares,
)
