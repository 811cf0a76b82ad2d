"""Single Weibulls from mean runs alone, which illustrate the Pythagorean formula."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from xwins.core.errors import call_if_available
from xwins.core.models.pythagorean import BASEBALL_EXPONENT, compute_pythagorean_share
from xwins.core.models.weibull.fit import fit_season
from xwins.core.models.weibull.likelihood import BASEBALL_GRID
from xwins.core.models.weibull.mixture import LOCATION, SIDES, Mixtures
from xwins.core.season import Season


@dataclass(frozen=True)
class Playground:
    runs_scored: float  # Per game.
    runs_allowed: float
    shape: float
    games: int

    @property
    def max_runs(self) -> float:
        """The upper bound of the sliders for runs per game."""
        return float(max(10, math.ceil(1.5 * max(self.runs_scored, self.runs_allowed))))

    @property
    def max_shape(self) -> float:
        return float(max(BASEBALL_GRID.shape_bounds[1], math.ceil(2 * self.shape)))

    @property
    def win_probability(self) -> float:
        return float(self._mixtures.compute_win_probability()[0])

    @property
    def wins(self) -> float:
        return self.win_probability * self.games

    @property
    def pythagorean_wins(self) -> float:
        """Pythagorean wins with `shape` as the exponent, without the half-run offset."""
        share = compute_pythagorean_share(self.runs_scored, self.runs_allowed, self.shape)
        return float(share) * self.games

    def build_density_table(self, max_runs: float) -> pd.DataFrame:
        """Tabulate both densities up to `max_runs`. Columns: runs, runs_scored, runs_allowed."""
        runs = np.linspace(LOCATION, max_runs, 121)
        densities = self._mixtures.compute_densities(runs)[0, :, 0]
        return pd.DataFrame({"runs": runs, **dict(zip(SIDES, densities, strict=True))})

    @property
    def _mixtures(self) -> Mixtures:
        return Mixtures.from_means(self.runs_scored, self.runs_allowed, self.shape)


AVERAGE_PLAYGROUND = Playground(4.5, 4.5, BASEBALL_EXPONENT, 162)


def build_team_playground(season: Season, team: str) -> Playground | None:
    """Build a playground from the totals of `team`; None if they are empty or unreliable."""
    row = season.teams.loc[[team]].iloc[0]
    if row["problem"] or not (decision_count := int(row["wins"] + row["losses"])):
        return None
    scored, allowed = (round(float(row[side] / row["games"]), 2) for side in SIDES)
    return Playground(scored, allowed, _choose_default_shape(season), decision_count)


def _choose_default_shape(season: Season) -> float:
    """Return baseball's exponent, or the median fitted shape at other scoring levels."""
    fit = call_if_available(fit_season, season, 1)
    if fit and fit.grid != BASEBALL_GRID and len(fit.teams):
        return max(1.0, round(float(np.median(fit.mixtures.shape)), 2))
    return BASEBALL_EXPONENT
