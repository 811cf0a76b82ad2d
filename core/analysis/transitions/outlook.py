"""One team's state memberships, and its state probabilities in later years."""

import functools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from xwins.core.analysis.transitions.chain import FULL_SEASON_GAMES, Chain
from xwins.core.arrays import Floats
from xwins.core.season import Season
from xwins.core.season.dataset import Dataset

YEARS_AHEAD = 6
LONG_RUN = "Long run"


@dataclass(frozen=True, eq=False)
class StateOutlook:
    chain: Chain
    year: int
    wins: int
    losses: int
    share: float  # Actual or expected winning percentage, as `chain.config` specifies.
    no_next_year_reason: str  # Why the team has no next season, or "".

    @property
    def state(self) -> int:
        """The 0-based state of highest membership."""
        return int(self.chain.partition.classify(self.share))

    @functools.cached_property
    def memberships(self) -> Floats:
        return self.chain.partition.compute_memberships(self.share)

    @property
    def odds(self) -> Floats:
        """The probability of each state next year."""
        return self.memberships @ self.chain.matrix


def find_next_record(dataset: Dataset, season: Season, team: str) -> tuple[int, int] | None:
    """Return the franchise's wins and losses in the next year; None unless that is finished."""
    totals = dataset.totals[dataset.totals["season"] == season.year + 1]
    is_franchise = totals["franchise"] == season.teams["franchise"][team]
    for wins, losses in totals.loc[
        is_franchise & totals["finished"], ["wins", "losses"]
    ].to_numpy():
        if wins + losses:
            return int(wins), int(losses)
    return None


def build_outlook_table(outlook: StateOutlook) -> pd.DataFrame:
    """Build a row for the team's season, each of `YEARS_AHEAD` years and the long run.

    Columns: year, a probability under each state's name, and wins (the mean, per 162 games).
    """
    chain = outlook.chain
    later = [
        outlook.odds @ np.linalg.matrix_power(chain.actual_matrix, n) for n in range(YEARS_AHEAD)
    ]
    odds = np.vstack([outlook.memberships, later, chain.long_run])
    years = [
        f"Year {ahead + 1}" if ahead and outlook.no_next_year_reason else str(outlook.year + ahead)
        for ahead in range(YEARS_AHEAD + 1)
    ]
    return pd.DataFrame(
        {
            "year": [*years, LONG_RUN],
            **dict(zip(chain.names, odds.T, strict=True)),
            "wins": [FULL_SEASON_GAMES * outlook.share, *(odds[1:] @ chain.mean_wins)],
        }
    )
